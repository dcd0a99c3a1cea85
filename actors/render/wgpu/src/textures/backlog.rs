//! Spreads the upload of many large textures over several frames, so that no one frame is late.

use std::collections::VecDeque;

use fourfold_core::{Color, Result};
use fourfold_texture::{Filter, Texture};
use glam::Vec4;

use super::{Role, Writer};
use crate::buffers::Upload;

/// How many bytes of new textures a frame uploads, if it may be late with the rest.
const FRAME_BYTES: usize = 16 << 20;
/// A texture of no more than this is never kept waiting.
const SMALL_BYTES: usize = 1 << 18;

struct Waiting {
    source: Texture,
    role: Role,
    texture: wgpu::Texture,
    next_row: usize,
}

#[derive(Default)]
pub(crate) struct Backlog {
    waiting: VecDeque<Waiting>,
    /// What is left of the frame's bytes, if it has a limit.
    allowance: Option<usize>,
}

/// What stands in for a texture: for a material the mean of some of its texels, and for a sprite nothing.
fn stand_in(source: &Texture, role: Role) -> Option<wgpu::Color> {
    let texels = source.rgba().as_chunks::<4>().0;
    let some = texels.iter().step_by((texels.len() / 1021) | 1);
    let mean = some.clone().map(|texel| Vec4::from(texel.map(f32::from))).sum::<Vec4>() / (255.0 * some.len() as f32);
    let color = match role {
        Role::Color => Color::srgb(mean.x, mean.y, mean.z).alpha(mean.w).into(),
        Role::Data => mean,
        Role::Picture | Role::LinearPicture => return None,
    };
    let [r, g, b, a] = color.to_array().map(f64::from);
    Some(wgpu::Color { r, g, b, a })
}

impl Backlog {
    pub(crate) fn begin_frame(&mut self, may_be_late: bool) {
        self.allowance = may_be_late.then_some(FRAME_BYTES);
    }

    /// Whether the frame uploads a texture at once. Data buffers, which are read by the nearest texel, can have no stand-in.
    pub(super) fn admits(&mut self, source: &Texture) -> bool {
        let (Some(left), bytes) = (&mut self.allowance, source.rgba().len()) else { return true };
        let is_admitted = bytes <= SMALL_BYTES.max(*left) || source.sampling().filter == Filter::Nearest;
        *left = left.saturating_sub(if is_admitted { bytes } else { 0 });
        is_admitted
    }

    pub(super) fn add(&mut self, upload: &mut Upload<'_>, source: &Texture, role: Role, texture: &wgpu::Texture) {
        if let Some(color) = stand_in(source, role) {
            for base_mip_level in 0..texture.mip_level_count() {
                let view = &texture.create_view(&wgpu::TextureViewDescriptor {
                    base_mip_level,
                    mip_level_count: Some(1),
                    ..Default::default()
                });
                let ops = wgpu::Operations { load: wgpu::LoadOp::Clear(color), store: wgpu::StoreOp::Store };
                let color_attachments =
                    &[Some(wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target: None, ops })];
                upload
                    .encoder
                    .begin_render_pass(&wgpu::RenderPassDescriptor { color_attachments, ..Default::default() });
            }
        }
        self.waiting.push_back(Waiting { source: source.clone(), role, texture: texture.clone(), next_row: 0 });
    }

    pub(super) fn retain(&mut self, is_used: impl Fn(&(u64, Role)) -> bool) {
        self.waiting.retain(|it| is_used(&(it.source.id(), it.role)));
    }

    /// Uploads as many rows as the frame may, and returns whether any are left. They go through the encoder, so that they follow
    /// the stand-in.
    pub(super) fn advance(&mut self, upload: &mut Upload<'_>, writer: &mut Writer) -> Result<bool> {
        while let Some(Waiting { source, role, texture, next_row }) = self.waiting.front_mut() {
            let (length, height) = (texture.width() as usize * 4, texture.height() as usize);
            let rows = (self.allowance.unwrap_or(FRAME_BYTES) / length).min(height - *next_row);
            if rows == 0 {
                return Ok(true);
            }
            self.allowance = self.allowance.map(|left| left - rows * length);
            let stride = length.next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT as usize);
            let (rgba, mut padded) =
                (role.stored(&source.rgba()[*next_row * length..][..rows * length]), vec![0; rows * stride]);
            padded
                .chunks_mut(stride)
                .zip(rgba.chunks(length))
                .for_each(|(to, from)| to[..length].copy_from_slice(from));
            let buffer = &upload.gpu.filled("a texture's rows", &padded, wgpu::BufferUsages::COPY_SRC)?;
            let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(stride as u32), ..Default::default() };
            upload.encoder.copy_buffer_to_texture(
                wgpu::TexelCopyBufferInfo { buffer, layout },
                wgpu::TexelCopyTextureInfo {
                    origin: wgpu::Origin3d { x: 0, y: *next_row as u32, z: 0 },
                    ..texture.as_image_copy()
                },
                wgpu::Extent3d { height: rows as u32, ..texture.size() },
            );
            *next_row += rows;
            if *next_row == height {
                writer.fill_levels(upload, texture);
                self.waiting.pop_front();
            }
        }
        Ok(false)
    }
}
