//! The features that one back end has made, and the calls to them.

use std::marker::PhantomData;

use fourfold_core::{NodeId, Result, Warning, require};
use fourfold_render::{Draw, FeatureInfo, MeshScope, Phase, Picture};

use super::draw::Drawing;
use super::prepare::Preparation;
use super::reflect::Declared;
use super::{DrawContext, InstanceBuffers, MeshDraw, MeshShader, PrepareContext, RenderFeature, ViewDevice, named};
use crate::buffers::Upload;
use crate::device::Gpu;
use crate::draws::Draws;
use crate::own_code;
use crate::pipelines::Pipelines;
use crate::shaders::{Addition, Module, Streams};
use crate::timer::Timer;
use crate::uniforms::Globals;

const INSTANCE_BYTES: u64 = size_of::<[glam::Vec4; 4]>() as u64;

/// A feature of a type that the caller does not know.
trait AnyFeature: Send {
    fn prepare(&mut self, preparation: Preparation<'_>) -> Result<()>;
    /// With meshes, draws what comes after them.
    fn draw(&self, drawing: Drawing<'_>, after: Option<&MeshDraw>);
    fn instances(&self, node: NodeId) -> Option<InstanceBuffers<'_>>;
    fn buffer_bytes(&self) -> u64;
}

impl<F: RenderFeature> AnyFeature for F {
    fn prepare(&mut self, preparation: Preparation<'_>) -> Result<()> {
        named::<F, _>(|| RenderFeature::prepare(self, &mut PrepareContext(preparation, PhantomData)))
    }

    fn draw(&self, drawing: Drawing<'_>, after: Option<&MeshDraw>) {
        let context = &mut DrawContext(drawing, PhantomData);
        named::<F, _>(|| match after {
            Some(meshes) => self.after_meshes(context, meshes),
            None => RenderFeature::draw(self, context),
        });
    }

    fn instances(&self, node: NodeId) -> Option<InstanceBuffers<'_>> {
        named::<F, _>(|| RenderFeature::instances(self, node))
    }

    fn buffer_bytes(&self) -> u64 {
        RenderFeature::buffer_bytes(self)
    }
}

/// The back end's share of a [`FeatureInfo`].
pub(crate) struct Factory {
    pub(crate) mesh_shader: Option<MeshShader>,
    make: fn(&ViewDevice) -> Result<Box<dyn AnyFeature>>,
}

impl Factory {
    pub(super) const fn of<F: RenderFeature>() -> Self {
        Self { mesh_shader: F::MESH_SHADER, make: |device| Ok(Box::new(named::<F, _>(|| F::new(device))?)) }
    }

    pub(crate) fn in_info(info: &FeatureInfo) -> &'static Self {
        info.backend.downcast_ref().expect("features are described by this back end")
    }
}

/// A feature that has been made, with what its mesh shader declares.
struct Made {
    feature: Box<dyn AnyFeature>,
    declared: Declared,
}

impl Made {
    /// Refuses instances that wgpu would, with no word of whose they are.
    fn check_instances(&self, picture: &Picture<'_>, place: usize) -> Result<()> {
        for node in picture.feature_nodes(place).map(|node| node.id) {
            let Some(InstanceBuffers { instances, bind_group }) = self.feature.instances(node) else { continue };
            let (count, room) =
                (picture.instance_count(place, node.slot()).unwrap_or(0), instances.size() / INSTANCE_BYTES);
            require!(
                u64::from(count) <= room,
                "it counts {count} instances for {node}, whose buffer has room for {room}"
            );
            require!(
                bind_group.is_some() || self.declared.bindings.is_empty(),
                "its mesh shader has bindings, and it gave no bind group for {node}"
            );
        }
        Ok(())
    }
}

fn check_mesh_shader(shader: MeshShader, name: &str) -> Result<Declared> {
    let (instanced, wgsl) = (shader.scope() == MeshScope::Instanced, own_code::without_bom(shader.wgsl));
    require!(
        shader.data_len > 0 || !wgsl.contains("feature_data("),
        "its WGSL calls `feature_data`, so give `MeshShader::data` a count"
    );
    let source = Module::Meshes(Streams { instanced, ..Streams::default() }, 0).source(Addition::None, &[(0, shader)]);
    Declared::in_source(&source, wgsl.len(), name, instanced.then_some(3))
}

/// Each feature is made when a picture first has one of its nodes.
#[derive(Default)]
pub(crate) struct FeatureInstances {
    /// By their places in the view's list.
    made: Vec<Option<Made>>,
    /// Those places, in the order of the features' names.
    order: Vec<usize>,
    pub(crate) warnings: Vec<Warning>,
}

impl FeatureInstances {
    pub(crate) fn prepare(
        &mut self,
        upload: &mut Upload<'_>,
        pipelines: &mut Pipelines,
        picture: &Picture<'_>,
        mut timer: Option<&mut Timer>,
    ) -> Result<()> {
        if picture.stale.features || self.made.len() != picture.features.len() {
            self.made.truncate(if picture.stale.features { 0 } else { usize::MAX });
            self.made.resize_with(picture.features.len(), || None);
            self.order = (0..self.made.len()).collect();
            self.order.sort_by_key(|&place| picture.features[place].info.name);
        }
        for index in 0..self.order.len() {
            let (feature, timer) = (self.order[index], timer.as_deref_mut());
            let prepared = self.make(upload.gpu, pipelines, picture, feature).and_then(|()| {
                let Some(made) = &mut self.made[feature] else { return Ok(()) };
                made.feature.prepare(Preparation {
                    upload: upload.reborrow(),
                    picture,
                    timer,
                    warnings: &mut self.warnings,
                    feature,
                })?;
                let is_instanced = picture.features[feature].info.scope == Some(MeshScope::Instanced);
                if is_instanced { made.check_instances(picture, feature) } else { Ok(()) }
            });
            prepared.map_err(|error| {
                error.context(format_args!("the render feature `{}`", picture.features[feature].info.name))
            })?;
        }
        Ok(())
    }

    /// Makes a feature that the picture needs, after checking its mesh shader and giving that to the pipelines.
    fn make(&mut self, gpu: &Gpu, pipelines: &mut Pipelines, picture: &Picture<'_>, place: usize) -> Result<()> {
        if self.made[place].is_some() || picture.features[place].nodes.is_empty() {
            return Ok(());
        }
        let info = picture.features[place].info;
        let (factory, name) = (Factory::in_info(info), info.name);
        require!(
            info.reflection.is_none() || !info.phases.contains(&Phase::Offscreen),
            "it has both a reflection and an offscreen phase"
        );
        let declared =
            factory.mesh_shader.map(|shader| check_mesh_shader(shader, name)).transpose()?.unwrap_or_default();
        for (other, made) in
            picture.features.iter().zip(&self.made).filter_map(|(other, made)| Some((other.info.name, made.as_ref()?)))
        {
            let shared =
                declared.names.iter().find(|name| made.declared.names.contains(name)).map_or("", String::as_str);
            require!(
                shared.is_empty(),
                "its mesh shader has the name `{shared}`, and so has that of the feature `{other}`"
            );
        }
        let device = ViewDevice { gpu: gpu.clone(), feature: name, instance_layout: declared.layout(gpu, name) };
        factory
            .mesh_shader
            .into_iter()
            .for_each(|shader| pipelines.add_mesh_shader(place, name, shader, &device.instance_layout));
        self.made[place] = Some(Made { feature: (factory.make)(&device)?, declared });
        Ok(())
    }

    pub(crate) fn instances(&self, feature: usize, node: NodeId) -> Option<InstanceBuffers<'_>> {
        self.made[feature].as_ref()?.feature.instances(node)
    }

    pub(crate) fn buffer_bytes(&self) -> u64 {
        self.made.iter().flatten().map(|made| made.feature.buffer_bytes()).sum()
    }
}

impl<'a> Draws<'a> {
    /// The features that have something to draw in a phase, in order.
    pub(crate) fn features_in(&self, phase: Phase) -> impl Iterator<Item = usize> + use<'a> {
        let (picture, order) = (self.picture, &self.features.order);
        order.iter().copied().filter(move |&place| {
            (picture.view.is_some() || phase == Phase::Overlay) && picture.features[place].draws_in(phase)
        })
    }

    /// Has each feature draw its share of a phase. `globals` is an offset among them.
    pub(crate) fn draw_features(&mut self, phase: Phase, globals: u32) {
        self.features_in(phase).for_each(|feature| self.draw_feature(feature, phase, globals, None));
    }

    /// Lets each feature that applies to a draw follow it.
    pub(crate) fn after_meshes(&mut self, draw: &Draw) {
        let key = self.picture.key(draw);
        let phase = if key.is_opaque() { Phase::Opaque } else { Phase::Transparent };
        for &feature in self.features.order.iter().take_while(|_| key.features.bits() != 0) {
            if let Some(variant) = key.features.variant(feature) {
                self.draw_feature(
                    feature,
                    phase,
                    Globals::offset(key.tier),
                    Some(&MeshDraw { draw: draw.clone(), variant }),
                );
            }
        }
    }

    pub(crate) fn draw_feature(&mut self, feature: usize, phase: Phase, globals: u32, after: Option<&MeshDraw>) {
        let Some(made) = &self.features.made[feature] else { return };
        let draws = Draws {
            pass: &mut *self.pass,
            pipelines: &mut *self.pipelines,
            bound: std::mem::take(&mut self.bound),
            ..*self
        };
        made.feature.draw(Drawing { draws, feature, phase, globals }, after);
        self.bind_scene(globals);
    }
}
