//! Pipelines, each made when a draw first needs it.

mod meshes;
mod recipe;

use fourfold_messages::{Blending, ToneMapping};
use fourfold_render::{Filter, MarkStyle};
use rustc_hash::FxHashMap;
use wgpu::TextureFormat;

use crate::device::Gpu;
use crate::layouts::{self, Layouts};
use crate::shaders::{Addition, Module};
pub(crate) use meshes::{MeshStyle, Purpose};
use recipe::Recipe;

/// An application that keeps making graphs would otherwise keep every pipeline.
const KEPT_LIMIT: usize = 4096;

/// What a pass draws to.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Slate {
    pub(crate) colors: [Option<TextureFormat>; 2],
    pub(crate) depth: Option<TextureFormat>,
    pub(crate) samples: u32,
    /// Whether it blends sRGB numbers.
    pub(crate) encoded: bool,
}

/// What a picture's light asks of the shaders.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(crate) struct Glare {
    /// `None` leaves it for a later pass.
    pub(crate) tone: Option<ToneMapping>,
    pub(crate) panorama: bool,
    pub(crate) shadowed: bool,
    pub(crate) local_lamps: bool,
    pub(crate) rectangles: bool,
    pub(crate) occluded: bool,
}

/// What one triangle over the whole picture draws.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Cover {
    Background,
    Backdrop,
    /// The scene with its effects, under what is on the screen.
    Under,
    Outline,
    Atlas,
    /// Clears depth, and leaves colour.
    Wipe,
    Filter(Filter),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Variant {
    Mesh(MeshStyle, Glare),
    Cover(Cover, Glare),
    Marks(MarkStyle),
    Guides,
    Own,
}

pub(crate) struct Pipelines {
    pub(crate) format: TextureFormat,
    pub(crate) samples: u32,
    pub(crate) layouts: Layouts,
    /// The numbers are of additions.
    modules: FxHashMap<(Module, Option<u64>), wgpu::ShaderModule>,
    variants: FxHashMap<(Variant, Slate, Option<u64>), wgpu::RenderPipeline>,
}

impl Pipelines {
    pub(crate) fn new(gpu: &Gpu, format: TextureFormat, samples: u32) -> Self {
        let (modules, variants) = Default::default();
        Self { format, samples, layouts: Layouts::new(gpu), modules, variants }
    }

    pub(crate) fn format_for(&self, blending: Blending) -> TextureFormat {
        if blending == Blending::Srgb { self.format.remove_srgb_suffix() } else { self.format }
    }

    pub(crate) fn variant(
        &mut self,
        gpu: &Gpu,
        variant: Variant,
        slate: Slate,
        addition: Addition<'_>,
    ) -> &wgpu::RenderPipeline {
        let Self { layouts, modules, variants, .. } = self;
        if variants.len() > KEPT_LIMIT {
            (*modules, *variants) = Default::default();
        }
        let (id, graph) = (addition.id(), addition.graph());
        variants.entry((variant, slate, id)).or_insert_with(|| {
            let _zone = fourfold_profiling::Zone::new("build_pipeline");
            let recipe = Recipe::of(variant, slate);
            let module =
                modules.entry((recipe.module, id)).or_insert_with(|| gpu.module(&recipe.module.source(addition)));
            let maps = layouts::maps(gpu, graph);
            let groups = match recipe.module {
                Module::Marks => vec![Some(&layouts.marks), Some(&layouts.images)],
                Module::Covers | Module::Own => {
                    [&layouts.scene, graph.map_or(&layouts.gap.0, |_| &maps), &layouts.inputs].map(Some).into()
                }
                Module::Meshes(streams) => {
                    let always = [&layouts.scene, &maps, &layouts.inputs].into_iter();
                    always
                        .chain(streams.morphed.then_some(&layouts.shifts))
                        .chain(streams.scattered.then_some(&layouts.swarm))
                        .map(Some)
                        .collect()
                }
            };
            recipe.build(gpu, module, &groups, slate)
        })
    }
}
