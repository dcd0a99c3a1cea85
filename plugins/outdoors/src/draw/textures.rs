//! Making textures and buffers.

use bytemuck::NoUninit;
use fourfold::glam::{UVec2, Vec4};
use fourfold::gpu::ViewDevice;
use fourfold::wgpu_30::wgpu::util::{BufferInitDescriptor, DeviceExt, TextureDataOrder};
use fourfold::wgpu_30::wgpu::{self, TextureFormat};

/// A picture of four numbers to a pixel, top row first.
#[derive(Clone)]
pub(super) struct Picture {
    pub(super) size: UVec2,
    pub(super) pixels: Vec<Vec4>,
}

impl Picture {
    pub(super) fn from_fn(size: UVec2, mut pixel: impl FnMut(UVec2) -> Vec4) -> Self {
        Self {
            size,
            pixels: (0..size.element_product())
                .map(|index| pixel(UVec2::new(index % size.x, index / size.x)))
                .collect(),
        }
    }

    pub(super) fn get(&self, at: UVec2) -> Vec4 {
        let at = at.min(self.size - 1);
        self.pixels[(at.y * self.size.x + at.x) as usize]
    }

    pub(super) fn halved(&self) -> Self {
        let mean = |at: UVec2| {
            [UVec2::ZERO, UVec2::X, UVec2::Y, UVec2::ONE].map(|corner| self.get(at * 2 + corner)).iter().sum::<Vec4>()
                / 4.0
        };
        Self::from_fn((self.size / 2).max(UVec2::ONE), mean)
    }

    pub(super) fn encode(&self, format: TextureFormat, bytes: &mut Vec<u8>) {
        let channels = usize::from(format.components());
        let numbers = self.pixels.iter().flat_map(|pixel| pixel.to_array().into_iter().take(channels));
        match format {
            TextureFormat::Rgba16Float | TextureFormat::Rg16Float => {
                bytes.extend(numbers.flat_map(|it| half::f16::from_f32(it).to_le_bytes()))
            }
            _ => bytes.extend(numbers.map(|it| (it * 255.0 + 0.5) as u8)),
        }
    }
}

/// The bytes of a texture, ready for any device.
pub(super) struct Texels {
    size: UVec2,
    layers: u32,
    levels: u32,
    format: TextureFormat,
    bytes: Vec<u8>,
}

impl Texels {
    /// With mipmaps. Several pictures are an array.
    pub(super) fn new(layers: &[Picture], format: TextureFormat) -> Self {
        let (size, mut bytes) = (layers[0].size, Vec::new());
        let levels = size.max_element().ilog2() + 1;
        for layer in layers {
            layer.encode(format, &mut bytes);
            let smaller = std::iter::successors(Some(layer.halved()), |level| Some(level.halved()));
            smaller.take(levels as usize - 1).for_each(|level| level.encode(format, &mut bytes));
        }
        Self { size, layers: layers.len() as u32, levels, format, bytes }
    }

    /// With one level.
    pub(super) fn plain(size: UVec2, format: TextureFormat, bytes: Vec<u8>) -> Self {
        Self { size, layers: 1, levels: 1, format, bytes }
    }

    pub(super) fn upload(&self, device: &ViewDevice) -> wgpu::TextureView {
        let descriptor = wgpu::TextureDescriptor {
            label: Some("outdoors"),
            size: wgpu::Extent3d { width: self.size.x, height: self.size.y, depth_or_array_layers: self.layers },
            mip_level_count: self.levels,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format: self.format,
            usage: wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::COPY_DST,
            view_formats: &[],
        };
        let texture = device.wgpu().create_texture_with_data(
            device.queue(),
            &descriptor,
            TextureDataOrder::LayerMajor,
            &self.bytes,
        );
        texture.create_view(&Default::default())
    }
}

/// About how much memory a texture takes.
pub(super) fn texture_bytes(view: &wgpu::TextureView) -> u64 {
    let texture = view.texture();
    let first = texture.format().theoretical_memory_footprint(texture.size());
    if texture.mip_level_count() > 1 { first * 4 / 3 } else { first }
}

/// A buffer that never changes.
pub(super) fn fixed_buffer<T: NoUninit>(device: &ViewDevice, usage: wgpu::BufferUsages, values: &[T]) -> wgpu::Buffer {
    device.wgpu().create_buffer_init(&BufferInitDescriptor {
        label: Some("outdoors"),
        contents: bytemuck::cast_slice(values),
        usage,
    })
}

pub(super) fn uniform_buffer<T>(device: &ViewDevice) -> wgpu::Buffer {
    let usage = wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::COPY_DST;
    device.wgpu().create_buffer(&wgpu::BufferDescriptor {
        label: Some("outdoors"),
        size: size_of::<T>() as u64,
        usage,
        mapped_at_creation: false,
    })
}

pub(super) fn sampler(device: &ViewDevice, mode: wgpu::AddressMode) -> wgpu::Sampler {
    device.wgpu().create_sampler(&wgpu::SamplerDescriptor {
        address_mode_u: mode,
        address_mode_v: mode,
        mag_filter: wgpu::FilterMode::Linear,
        min_filter: wgpu::FilterMode::Linear,
        mipmap_filter: wgpu::MipmapFilterMode::Linear,
        ..Default::default()
    })
}
