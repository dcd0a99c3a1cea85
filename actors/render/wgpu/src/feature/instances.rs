//! The features that one back end has made, and the calls to them.

use std::marker::PhantomData;

use fourfold_core::{NodeId, Result, Warning};
use fourfold_render::{Draw, FeatureInfo, MeshScope, Phase, Picture};

use super::draw::Drawing;
use super::prepare::Preparation;
use super::reflect::group_entries;
use super::{DrawContext, InstanceBuffers, MeshDraw, MeshShader, PrepareContext, RenderFeature, ViewDevice};
use crate::buffers::Upload;
use crate::device::Gpu;
use crate::draws::Draws;
use crate::pipelines::Pipelines;
use crate::shaders::{Addition, Module, Streams};
use crate::timer::Timer;
use crate::uniforms::Globals;
use crate::{layouts, own_code};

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
        RenderFeature::prepare(self, &mut PrepareContext(preparation, PhantomData))
    }

    fn draw(&self, drawing: Drawing<'_>, after: Option<&MeshDraw>) {
        let context = &mut DrawContext(drawing, PhantomData);
        match after {
            Some(meshes) => self.after_meshes(context, meshes),
            None => RenderFeature::draw(self, context),
        }
    }

    fn instances(&self, node: NodeId) -> Option<InstanceBuffers<'_>> {
        RenderFeature::instances(self, node)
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
        Self { mesh_shader: F::MESH_SHADER, make: |device| Ok(Box::new(F::new(device)?)) }
    }

    pub(crate) fn in_info(info: &FeatureInfo) -> &'static Self {
        info.backend.downcast_ref().expect("features are described by this back end")
    }
}

/// Checks a feature's mesh shader and gives it to the pipelines, and then makes the feature.
fn make(gpu: &Gpu, pipelines: &mut Pipelines, place: usize, info: &FeatureInfo) -> Result<Box<dyn AnyFeature>> {
    let (factory, mut entries) = (Factory::in_info(info), Vec::new());
    if let Some(shader) = factory.mesh_shader {
        let instanced = shader.scope() == MeshScope::Instanced;
        let source =
            Module::Meshes(Streams { instanced, ..Streams::default() }, 0).source(Addition::None, &[(place, shader)]);
        let own_bytes = own_code::without_bom(shader.wgsl).len();
        entries = group_entries(&own_code::parse(&source, info.name)?, own_bytes, instanced.then_some(3))?;
    }
    let device = ViewDevice { gpu: gpu.clone(), feature: info.name, instance_layout: layouts::layout(gpu, &entries) };
    factory
        .mesh_shader
        .into_iter()
        .for_each(|shader| pipelines.add_mesh_shader(place, info.name, shader, &device.instance_layout));
    (factory.make)(&device)
}

/// Each feature is made when a picture first has one of its nodes.
#[derive(Default)]
pub(crate) struct FeatureInstances {
    /// By their places in the view's list.
    made: Vec<Option<Box<dyn AnyFeature>>>,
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
        for &feature in &self.order {
            let (made, info) = (&mut self.made[feature], picture.features[feature].info);
            let named = |error: fourfold_core::Error| error.context(format_args!("the render feature `{}`", info.name));
            if made.is_none() && !picture.features[feature].nodes.is_empty() {
                *made = Some(make(upload.gpu, pipelines, feature, info).map_err(named)?);
            }
            let (timer, warnings) = (timer.as_deref_mut(), &mut self.warnings);
            let preparation = Preparation { upload: upload.reborrow(), picture, timer, warnings, feature };
            made.as_mut().map_or(Ok(()), |made| made.prepare(preparation)).map_err(named)?;
        }
        Ok(())
    }

    pub(crate) fn instances(&self, feature: usize, node: NodeId) -> Option<InstanceBuffers<'_>> {
        self.made[feature].as_ref()?.instances(node)
    }

    pub(crate) fn buffer_bytes(&self) -> u64 {
        self.made.iter().flatten().map(|made| made.buffer_bytes()).sum()
    }
}

impl<'a> Draws<'a> {
    /// The features that have something to draw in a phase, in order.
    pub(crate) fn features_in(&self, phase: Phase) -> impl Iterator<Item = usize> + use<'a> {
        let (picture, order) = (self.picture, &self.features.order);
        order.iter().copied().filter(move |&place| picture.view.is_some() && picture.features[place].draws_in(phase))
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
        let draws = Draws { pass: &mut *self.pass, pipelines: &mut *self.pipelines, ..*self };
        made.draw(Drawing { draws, feature, phase, globals }, after);
        self.bind_scene(globals);
    }
}
