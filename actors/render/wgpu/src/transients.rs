//! The textures that a plan's passes draw to on the way. They are kept from frame to frame while a plan asks for them.

use fourfold_core::Result;
use fourfold_render::{Transient, Use};
use fourfold_scene3d::Blending;
use wgpu::TextureUsages;

use crate::device::{DEPTH, Gpu, LIGHT, PREPASS, TextureShape, texture_bytes};
use crate::pipelines::Pipelines;

/// Without antialiasing there are no samples.
pub(crate) fn make(
    gpu: &Gpu,
    pipelines: &Pipelines,
    Transient { purpose, size }: Transient,
) -> Option<wgpu::TextureView> {
    let sampled =
        |format| TextureShape { samples: pipelines.samples, ..TextureShape::plain(format, TextureUsages::empty()) };
    let read = |format| TextureShape::plain(format, TextureUsages::TEXTURE_BINDING);
    let shape = match purpose {
        Use::Samples(_) | Use::LightSamples if pipelines.samples == 1 => return None,
        Use::Samples(blending) => sampled(pipelines.format_for(blending)),
        Use::LightSamples => sampled(LIGHT),
        Use::Depth { stencil } => sampled(gpu.depth_format(stencil)),
        Use::Encoded => read(pipelines.format_for(Blending::Srgb)),
        Use::ShadowMap | Use::PrepassDepth => read(DEPTH),
        Use::Light => read(LIGHT),
        Use::LightLevels => TextureShape { mips: size.width.max(size.height).max(1).ilog2() + 1, ..read(LIGHT) },
        Use::Prepass => TextureShape::plain(PREPASS, TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_SRC),
    };
    Some(gpu.texture("transient", size, shape).create_view(&Default::default()))
}

/// In the plan's order.
#[derive(Default)]
pub(crate) struct Transients(Vec<(Transient, Option<wgpu::TextureView>)>);

impl Transients {
    /// Returns whether any number now stands for another texture.
    pub(crate) fn update(&mut self, gpu: &Gpu, pipelines: &Pipelines, wanted: &[Transient]) -> Result<bool> {
        if self.0.iter().map(|made| &made.0).eq(wanted) {
            return Ok(false);
        }
        wanted.iter().try_for_each(|wanted| gpu.check_picture(wanted.size))?;
        let mut old = std::mem::take(&mut self.0);
        for &wanted in wanted {
            let kept = old.iter().position(|made| made.0 == wanted).map(|index| old.swap_remove(index));
            self.0.push(kept.unwrap_or_else(|| (wanted, make(gpu, pipelines, wanted))));
        }
        Ok(true)
    }

    pub(crate) fn view(&self, number: Option<usize>) -> Option<&wgpu::TextureView> {
        self.0[number?].1.as_ref()
    }

    pub(crate) fn bytes(&self) -> u64 {
        self.0.iter().filter_map(|made| made.1.as_ref()).map(|view| texture_bytes(view.texture())).sum()
    }
}
