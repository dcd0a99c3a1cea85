//! The textures that a plan's passes draw to on the way. They are kept from frame to frame while a plan asks for them.

use fourfold_messages::{Blending, Result, Size};
use fourfold_render::{Transient, Use};
use wgpu::{BindingResource, TextureUsages};

use crate::device::{Gpu, TextureShape, texture_bytes};
use crate::pipelines::{DEPTH, Pipelines};

struct Made {
    wanted: Transient,
    /// Without antialiasing there are no samples.
    view: Option<wgpu::TextureView>,
    /// How a later pass reads it.
    group: Option<wgpu::BindGroup>,
}

impl Made {
    fn new(gpu: &Gpu, pipelines: &Pipelines, wanted: Transient) -> Self {
        let sampled =
            |format| TextureShape { samples: pipelines.samples, ..TextureShape::plain(format, TextureUsages::empty()) };
        let made = match wanted.purpose {
            Use::Depth => Some(("depth", sampled(DEPTH))),
            Use::Samples(blending) => {
                (pipelines.samples > 1).then(|| ("multisampled", sampled(pipelines.format_for(blending))))
            }
            Use::Encoded => Some((
                "encoded",
                TextureShape::plain(pipelines.format_for(Blending::Srgb), TextureUsages::TEXTURE_BINDING),
            )),
            Use::ShadowMap => Some(("shadow map", TextureShape::plain(DEPTH, TextureUsages::TEXTURE_BINDING))),
        };
        let view = made.map(|(label, shape)| gpu.texture(label, wanted.size, shape).create_view(&Default::default()));
        let group = view.as_ref().filter(|_| matches!(wanted.purpose, Use::ShadowMap | Use::Encoded)).map(|view| {
            if wanted.purpose == Use::Encoded {
                return gpu.bind_group(&pipelines.layouts.encoded, [BindingResource::TextureView(view)]);
            }
            let sampler = gpu.device.create_sampler(&wgpu::SamplerDescriptor {
                mag_filter: wgpu::FilterMode::Linear,
                min_filter: wgpu::FilterMode::Linear,
                compare: Some(wgpu::CompareFunction::GreaterEqual),
                ..Default::default()
            });
            gpu.bind_group(
                &pipelines.layouts.shadow,
                [BindingResource::TextureView(view), BindingResource::Sampler(&sampler)],
            )
        });
        Self { wanted, view, group }
    }
}

pub(crate) struct Transients {
    /// In the plan's order.
    made: Vec<Made>,
    /// A shadow map of one texel, for a picture that has none.
    no_shadows: Made,
}

impl Transients {
    pub(crate) fn new(gpu: &Gpu, pipelines: &Pipelines) -> Self {
        let no_shadows = Made::new(gpu, pipelines, Transient { purpose: Use::ShadowMap, size: Size::new(1, 1) });
        Self { made: Vec::new(), no_shadows }
    }

    pub(crate) fn update(&mut self, gpu: &Gpu, pipelines: &Pipelines, wanted: &[Transient]) -> Result<()> {
        if self.made.iter().map(|made| &made.wanted).eq(wanted) {
            return Ok(());
        }
        let mut old = std::mem::take(&mut self.made);
        for &wanted in wanted {
            gpu.check_picture(wanted.size)?;
            let kept = old.iter().position(|made| made.wanted == wanted).map(|index| old.swap_remove(index));
            self.made.push(kept.unwrap_or_else(|| Made::new(gpu, pipelines, wanted)));
        }
        Ok(())
    }

    pub(crate) fn view(&self, number: usize) -> Option<&wgpu::TextureView> {
        self.made[number].view.as_ref()
    }

    pub(crate) fn group(&self, number: usize) -> Option<&wgpu::BindGroup> {
        self.made[number].group.as_ref()
    }

    pub(crate) fn shadow_group(&self, number: Option<usize>) -> Option<&wgpu::BindGroup> {
        number.map_or(self.no_shadows.group.as_ref(), |number| self.group(number))
    }

    pub(crate) fn bytes(&self) -> u64 {
        self.made.iter().filter_map(|made| made.view.as_ref()).map(|view| texture_bytes(view.texture())).sum()
    }
}
