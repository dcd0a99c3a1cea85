//! Pipelines. Those of a window are built in the background, and a frame that lacks one is held back or goes without.

mod churn;
mod key;
mod lazy;
mod meshes;

use std::sync::Arc;

use fourfold_render::{
    BatchKey, Drawn, FeatureSet, Filter, HostDispatcher, MeshScope, MissingPipelines, Phase, PrimitiveStyle, Urgency,
};
use fourfold_scene3d::{Blending, ToneMapping};
use rustc_hash::{FxHashMap, FxHashSet};
use wgpu::TextureFormat;

use crate::MeshShader;
use crate::device::Gpu;
use crate::layouts::{self, Layouts};
use crate::shaders::{Addition, Module};
use churn::Churn;
use key::PipelineKey;
use lazy::Lazy;
pub(crate) use meshes::{MeshStyle, Purpose};

/// An application that keeps making graphs would otherwise keep every pipeline.
const KEPT_LIMIT: usize = 4096;

/// What a pass draws to.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct TargetFormats {
    pub(crate) colors: [Option<TextureFormat>; 2],
    pub(crate) depth: Option<TextureFormat>,
    pub(crate) samples: u32,
    /// Whether it blends sRGB numbers.
    pub(crate) encoded: bool,
}

/// What a picture's light asks of the shaders.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(crate) struct LightingFeatures {
    /// `None` leaves it for a later pass.
    pub(crate) tone: Option<ToneMapping>,
    pub(crate) fog: bool,
    pub(crate) panorama: bool,
    pub(crate) shadowed: bool,
    pub(crate) local_lights: bool,
    pub(crate) rectangles: bool,
    pub(crate) occluded: bool,
    pub(crate) contact: bool,
}

/// What one triangle over the whole picture draws.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum FullScreen {
    Background,
    Backdrop,
    /// The scene with its effects, under what is on the screen.
    Under,

    Atlas,
    /// Clears depth, and leaves colour.
    ClearDepth,
    Filter(Filter),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Variant {
    Mesh(MeshStyle, LightingFeatures),
    FullScreen(FullScreen, LightingFeatures),
    Primitives {
        style: PrimitiveStyle,
        has_several_images: bool,
        fog: bool,
    },
    LitSprites(PrimitiveStyle, LightingFeatures),
    Thumbnail,
    DebugLines,
    Own,
    /// A feature's own geometry.
    Feature(Phase, LightingFeatures),
}

impl Variant {
    /// It in any light.
    fn unlit(self) -> Self {
        match self {
            Self::Mesh(style, _) => Self::Mesh(style, LightingFeatures::default()),
            Self::LitSprites(style, _) => Self::LitSprites(style, LightingFeatures::default()),
            Self::Primitives { style, has_several_images, .. } => {
                Self::Primitives { style, has_several_images, fog: false }
            }
            Self::Feature(phase, _) => Self::Feature(phase, LightingFeatures::default()),
            other => other,
        }
    }

    /// Whether the picture would be garbage without it.
    fn is_essential(self) -> bool {
        matches!(self, Self::FullScreen(..) | Self::Own)
    }
}

/// The number is that of an addition.
type Key = (Variant, TargetFormats, Option<u64>);

struct Entry {
    pipeline: Arc<Lazy<wgpu::RenderPipeline>>,
    /// How urgently it has been asked for in the background.
    asked: Option<Urgency>,
    has_drawn: bool,
}

/// A feature's share of the meshes' pipelines.
struct FeatureShader {
    name: &'static str,
    shader: MeshShader,
    instance_layout: wgpu::BindGroupLayout,
}

/// The pipelines of one back end, and what the frame in hand does about those that are not built.
pub(crate) struct Pipelines {
    pub(crate) format: TextureFormat,
    pub(crate) samples: u32,
    pub(crate) layouts: Layouts,
    /// By their places in the view's list.
    features: FxHashMap<usize, FeatureShader>,
    modules: FxHashMap<(Module, Option<u64>), Arc<Lazy<wgpu::ShaderModule>>>,
    variants: FxHashMap<Key, Entry>,
    /// For each unlit variant, one that is built for some light. It draws while that for a new light is built.
    fallbacks: FxHashMap<Key, wgpu::RenderPipeline>,
    /// The passes for which every batch of the scene has been asked for.
    prepared: FxHashSet<(Purpose, TargetFormats, LightingFeatures)>,
    background: Option<HostDispatcher>,
    missing: MissingPipelines,
    drawn: Drawn,
    churn: Churn,
}

impl Pipelines {
    pub(crate) fn new(gpu: &Gpu, format: TextureFormat, samples: u32) -> Self {
        let (features, modules, variants, fallbacks, prepared, background, missing, drawn, churn) = Default::default();
        let layouts = Layouts::new(gpu);
        Self {
            format,
            samples,
            layouts,
            features,
            modules,
            variants,
            fallbacks,
            prepared,
            background,
            missing,
            drawn,
            churn,
        }
    }

    pub(crate) fn add_mesh_shader(
        &mut self,
        place: usize,
        name: &'static str,
        shader: MeshShader,
        layout: &wgpu::BindGroupLayout,
    ) {
        self.features.insert(place, FeatureShader { name, shader, instance_layout: layout.clone() });
    }

    /// The style of a batch's pipeline. It leaves out the features that the pass does not call, so that they cost it no new one.
    pub(crate) fn mesh_style(&self, key: &BatchKey, purpose: Purpose, mirrored: bool) -> MeshStyle {
        let (mut called, mut discards) = (FeatureSet::default(), false);
        for (place, variant) in key.features.iter() {
            let shader = self.features[&place].shader;
            if shader.has_hooks() || matches!(purpose, Purpose::Feature(own, _) if usize::from(own) == place) {
                called.insert(place, variant);
                discards |= shader.discard.is_some();
            }
        }
        MeshStyle::of(key, purpose, mirrored, called, discards)
    }

    pub(crate) fn build_in_background(&mut self, dispatcher: HostDispatcher) {
        self.background = Some(dispatcher);
    }

    pub(crate) fn format_for(&self, blending: Blending) -> TextureFormat {
        if blending == Blending::Srgb { self.format.remove_srgb_suffix() } else { self.format }
    }

    /// Outside a frame, as for a screenshot, each pipeline is waited for.
    pub(crate) fn begin_frame(&mut self, missing: MissingPipelines) {
        self.missing = missing;
    }

    /// Whether the frame in hand may go without what is slow to make.
    pub(crate) fn may_be_late(&self) -> bool {
        self.missing != MissingPipelines::Wait && self.background.is_some()
    }

    pub(crate) fn end_frame(&mut self) -> Drawn {
        self.missing = MissingPipelines::Wait;
        self.churn.end_frame();
        std::mem::take(&mut self.drawn)
    }

    /// For when the scene has other batches.
    pub(crate) fn forget_preparations(&mut self) {
        self.prepared.clear();
    }

    /// Whether a pass is to [`prepare`](Self::prepare) the batches that are out of view. It says so once.
    pub(crate) fn wants_preparing(
        &mut self,
        purpose: Purpose,
        formats: TargetFormats,
        lighting_features: LightingFeatures,
    ) -> bool {
        self.background.is_some() && self.prepared.insert((purpose, formats, lighting_features))
    }

    /// Has a pipeline built ahead of need.
    pub(crate) fn prepare(&mut self, gpu: &Gpu, variant: Variant, formats: TargetFormats, addition: Addition<'_>) {
        let key = self.define(gpu, variant, formats, addition);
        self.ask(key, Urgency::Eventually);
    }

    /// The pipeline for a draw, unless the frame goes without it.
    pub(crate) fn variant(
        &mut self,
        gpu: &Gpu,
        variant: Variant,
        formats: TargetFormats,
        addition: Addition<'_>,
    ) -> Option<&wgpu::RenderPipeline> {
        let key = self.define(gpu, variant, formats, addition);
        let is_done = self.variants[&key].pipeline.is_done();
        let waits = self.missing == MissingPipelines::Wait
            || self.background.is_none()
            || key.2.is_some_and(|id| self.churn.waits_for(id, is_done));
        let unlit = (variant.unlit(), formats, key.2);
        if !waits && !is_done {
            self.ask(key, Urgency::Now);
            let is_held = self.missing == MissingPipelines::Hold || variant.is_essential();
            self.drawn = self.drawn.max(if is_held { Drawn::Held } else { Drawn::Partial });
            return self.fallbacks.get(&unlit);
        }
        let entry = self.variants.get_mut(&key)?;
        if !std::mem::replace(&mut entry.has_drawn, true) {
            self.fallbacks.insert(unlit, entry.pipeline.wait().clone());
        }
        Some(entry.pipeline.wait())
    }

    fn ask(&mut self, key: Key, urgency: Urgency) {
        let Some((entry, dispatcher)) = self.variants.get_mut(&key).zip(self.background.as_ref()) else { return };
        // One that is wanted now rings the alarm even if it has just been finished.
        if entry.asked < Some(urgency) && (urgency == Urgency::Now || !entry.pipeline.is_done()) {
            entry.asked = Some(urgency);
            let (pipeline, alarm) = (Arc::downgrade(&entry.pipeline), dispatcher.alarm.clone());
            dispatcher.in_background(urgency, move || {
                pipeline.upgrade().iter().for_each(|pipeline| pipeline.work());
                if urgency == Urgency::Now {
                    alarm();
                }
            });
        }
    }

    /// Notes how to build a pipeline, if that is not known.
    fn define(&mut self, gpu: &Gpu, variant: Variant, formats: TargetFormats, addition: Addition<'_>) -> Key {
        let Self { layouts, features, modules, variants, fallbacks, .. } = self;
        if variants.len() > KEPT_LIMIT {
            (*modules, *variants, *fallbacks) = Default::default();
        }
        let (id, graph) = (addition.id(), addition.graph());
        variants.entry((variant, formats, id)).or_insert_with(|| {
            let (key, gpu) = (PipelineKey::of(variant, formats, addition), gpu.clone());
            let mut added: Vec<_> = key.features.iter().map(|(place, _)| (place, &features[&place])).collect();
            added.sort_by_key(|(_, feature)| feature.name);
            let module = modules.entry((key.module, id)).or_insert_with(|| {
                let shaders: Vec<_> = added.iter().map(|(place, feature)| (*place, feature.shader)).collect();
                let (gpu, source) = (gpu.clone(), key.module.source(addition, &shaders));
                Lazy::new(move || gpu.module(&source))
            });
            let streams = if let Module::Meshes(streams, _) = key.module { streams } else { Default::default() };
            let maps =
                layouts::maps(&gpu, layouts::map_slots(graph.is_some() || streams.mapped, streams.overflows), graph);
            let groups = match key.module {
                Module::Primitives => vec![&layouts.primitives, &layouts.images],
                Module::LitSprites => vec![&layouts.primitives, &layouts.images, &layouts.inputs],
                Module::FullScreen | Module::Own => {
                    vec![&layouts.scene, graph.map_or(&layouts.gap.0, |_| &maps), &layouts.inputs]
                }
                Module::Feature => {
                    let Addition::Pipeline(pipeline) = addition else {
                        unreachable!("a feature draws with its pipeline")
                    };
                    let inputs = if pipeline.is_lit() { &layouts.inputs } else { &layouts.gap.0 };
                    vec![&layouts.nodes, pipeline.layout(), inputs, &layouts.offscreen]
                }
                Module::Meshes(streams, _) => [&layouts.scene, &maps, &layouts.inputs]
                    .into_iter()
                    .chain(streams.morphed.then_some(&layouts.shifts))
                    .chain(
                        added
                            .iter()
                            .filter(|(_, it)| it.shader.scope() == MeshScope::Instanced)
                            .map(|(_, it)| &it.instance_layout),
                    )
                    .collect(),
            };
            let (module, groups): (_, Vec<_>) = (module.clone(), groups.into_iter().cloned().collect());
            let own = if let Addition::Pipeline(pipeline) = addition { Some(pipeline.feature) } else { None };
            let features = own.into_iter().chain(added.iter().map(|(_, feature)| feature.name));
            let label = features.fold(key.fragment.unwrap_or(key.vertex).to_owned(), |label, name| {
                format!("{label}, of the render feature `{name}`")
            });
            let pipeline = Lazy::new(move || {
                let _zone = fourfold_profiling::Zone::new("build_pipeline");
                key.build(&gpu, &label, module.wait(), &groups.iter().map(Some).collect::<Vec<_>>(), formats)
            });
            Entry { pipeline, asked: None, has_drawn: false }
        });
        (variant, formats, id)
    }
}
