//! The outlines, gradients and points that primitives refer to. They are in a texture, since pixels read many of them, and a
//! software adapter is slow to read a storage buffer.

use std::ops::Range;

use fourfold_core::{Error, ErrorCode, Result, Size};
use fourfold_render::Picture;
use fourfold_scene2d::Word;
use wgpu::{TextureFormat, TextureUsages};

use crate::buffers::Upload;
use crate::device::{Gpu, TextureShape, texture_bytes};

/// As `coverage.wgsl` has it.
const ROW: usize = 2048;

pub(crate) struct Words {
    pub(crate) view: wgpu::TextureView,
}

impl Words {
    pub(crate) fn new(gpu: &Gpu, rows: u32) -> Self {
        let shape =
            TextureShape::plain(TextureFormat::Rgba32Uint, TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_DST);
        let texture = gpu.texture("the outlines, gradients and points", Size::new(ROW as u32, rows), shape);
        Self { view: texture.create_view(&Default::default()) }
    }

    /// Returns whether it took a new texture.
    pub(crate) fn update(&mut self, upload: &mut Upload<'_>, picture: &Picture<'_>) -> Result<bool> {
        let (words, height) = (picture.words, self.view.texture().height());
        let (rows, limit) = (words.len().div_ceil(ROW) as u32, upload.gpu.side_limit());
        if rows <= height {
            picture.stale.words(|run| self.write(upload, words, run));
            return Ok(false);
        }
        if rows > limit {
            let [wanted, most] = [rows, limit].map(|rows| rows as usize * size_of::<[Word; ROW]>());
            let message =
                format!("the outlines, gradients and points take {wanted} bytes, and the GPU holds at most {most}");
            return Err(Error::new(ErrorCode::UnsupportedGpuFeature, message));
        }
        *self = Self::new(upload.gpu, rows.max(height * 5 / 4).min(limit));
        self.write(upload, words, 0..words.len());
        Ok(true)
    }

    fn write(&self, upload: &mut Upload<'_>, words: &[Word], run: Range<usize>) {
        let (mut start, end) = (run.start, run.end.min(words.len()));
        while start < end {
            let (place, next) = ([start % ROW, start / ROW].map(|it| it as u32), end.min((start / ROW + 1) * ROW));
            upload.put_row(self.view.texture(), place, &words[start..next]);
            start = next;
        }
    }

    pub(crate) fn bytes(&self) -> u64 {
        texture_bytes(self.view.texture())
    }
}
