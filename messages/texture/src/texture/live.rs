//! Textures that the host paints as the scene runs.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use fourfold_core::Wakers;
use fourfold_core::{Result, Size, WakeFn, require};
use image::{RgbaImage, imageops};
use parking_lot::Mutex;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::{Pixels, check_pixels};
use crate::Texture;

struct LiveState {
    rgba: Vec<u8>,
    /// Counts the paintings.
    version: u64,
    /// By row, the version that last painted it.
    rows: Vec<u64>,
}

pub struct LivePixels(Mutex<LiveState>, Wakers);

impl LivePixels {
    /// Calls `waker` at each painting, for as long as it lives.
    pub fn watch(&self, waker: &Arc<WakeFn>) {
        self.1.add(waker);
    }

    pub(super) fn is_painted(&self) -> bool {
        self.0.lock().version > 0
    }

    /// A copy of its bytes, unless it has never been painted.
    pub(super) fn picture(&self) -> Option<Vec<u8>> {
        self.is_painted().then(|| self.0.lock().rgba.clone())
    }

    /// Shows the run of rows that holds all that were painted since a version, if any were, and moves that version on.
    pub fn changes(&self, since: &mut u64, take: impl FnOnce(Range<u32>, &[u8])) {
        let LiveState { rgba, version, rows, .. } = &*self.0.lock();
        let (seen, stride) = (std::mem::replace(since, *version), rgba.len() / rows.len());
        if seen < *version
            && let Some((first, last)) =
                rows.iter().position(|&row| row > seen).zip(rows.iter().rposition(|&row| row > seen))
        {
            take(first as u32..last as u32 + 1, &rgba[first * stride..(last + 1) * stride]);
        }
    }
}

/// Pixels that any thread can paint, for a video, a chart or a canvas. Clones share them.
///
/// Painting asks for a frame, also during a pause, and uploads only the rows that it names. The pixels are for display
/// alone: they are in no hash, history or recording, and picking takes them as opaque. A scene file and a snapshot's bytes
/// hold the picture as it was when they were made.
#[derive(Clone)]
pub struct LiveTexture {
    live_pixels: Arc<LivePixels>,
    texture: Texture,
    is_bottom_up: bool,
    byte_limit: usize,
}

impl LiveTexture {
    /// A clear one, of up to 64 MiB, which is 4,096 pixels square.
    pub fn new(size: Size) -> Result<Self> {
        Self::with_limit(size, 64 << 20)
    }

    /// A clear one that may take more memory than that, or less, now and when it is [resized](Self::resized).
    pub fn with_limit(size: Size, byte_limit: usize) -> Result<Self> {
        static MADE: AtomicU64 = AtomicU64::new(0);
        check_pixels("a texture", size)?;
        let bytes = size.width as usize * size.height as usize * 4;
        require!(
            bytes <= byte_limit,
            "a live texture of {size} is over the limit of {byte_limit} bytes. `with_limit` raises that"
        );
        let rgba = vec![0; bytes];
        let sheet = LiveState { rgba, version: 0, rows: vec![0; size.height as usize] };
        let (live_pixels, id) = (
            Arc::new(LivePixels(Mutex::new(sheet), Wakers::default())),
            xxh3_64_with_seed(b"live", MADE.fetch_add(1, Ordering::Relaxed)),
        );
        let pixels = Pixels {
            id,
            feed: None,
            live_pixels: Some(live_pixels.clone()),
            size,
            rgba: Default::default(),
            blocks: None,
            file: None,
            needs_file: false,
        };
        Ok(Self { live_pixels, texture: Texture::of(pixels), is_bottom_up: false, byte_limit })
    }

    /// Has its painter count rows from the bottom, and get the lowest first, as OpenGL and some cameras do.
    #[must_use]
    pub fn bottom_up(self) -> Self {
        Self { is_bottom_up: true, ..self }
    }

    /// Another of a new size, with its limit and its order of rows, which shows its picture stretched until it is painted. A
    /// texture's size is part of the state, so give the new [`texture`](Self::texture) to what showed the old.
    pub fn resized(&self, size: Size) -> Result<Self> {
        let (resized, old) = (Self::with_limit(size, self.byte_limit)?, self.texture.size());
        if let Some(picture) =
            self.live_pixels.picture().and_then(|rgba| RgbaImage::from_raw(old.width, old.height, rgba))
        {
            resized.paint(|rgba| {
                rgba.copy_from_slice(&imageops::resize(
                    &picture,
                    size.width,
                    size.height,
                    imageops::FilterType::Triangle,
                ))
            });
        }
        Ok(Self { is_bottom_up: self.is_bottom_up, ..resized })
    }

    /// The texture that shows it, for a material, a sprite or a widget.
    pub fn texture(&self) -> Texture {
        self.texture.clone()
    }

    /// Changes its rows of red, green, blue and alpha bytes, top row first by default. A frame that needs it waits meanwhile, so do
    /// slow work beforehand.
    pub fn paint(&self, paint: impl FnOnce(&mut [u8])) {
        self.paint_within(0..self.texture.size().height as usize, paint);
    }

    /// The same for a run of rows.
    ///
    /// # Errors
    ///
    /// The run passes the last row.
    pub fn paint_rows(&self, rows: Range<u32>, paint: impl FnOnce(&mut [u8])) -> Result<()> {
        let height = self.texture.size().height;
        require!(
            rows.start <= rows.end && rows.end <= height,
            "the rows {rows:?} are not among the texture's {height}"
        );
        self.paint_within(rows.start as usize..rows.end as usize, paint);
        Ok(())
    }

    fn paint_within(&self, run: Range<usize>, paint: impl FnOnce(&mut [u8])) {
        let (mut sheet, stride) = (self.live_pixels.0.lock(), self.texture.size().width as usize * 4);
        let LiveState { rgba, version, rows } = &mut *sheet;
        let run = if self.is_bottom_up { rows.len() - run.end..rows.len() - run.start } else { run };
        *version += 1;
        rows[run.clone()].fill(*version);
        let bytes = &mut rgba[run.start * stride..run.end * stride];
        let flip = |bytes: &mut [u8]| {
            let mut rows = bytes.chunks_mut(stride);
            while let Some((first, last)) = rows.next().zip(rows.next_back()).filter(|_| self.is_bottom_up) {
                first.swap_with_slice(last);
            }
        };
        flip(bytes);
        paint(bytes);
        flip(bytes);
        drop(sheet);
        self.live_pixels.1.wake();
    }
}

impl fmt::Debug for LiveTexture {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "LiveTexture({})", self.texture.size())
    }
}
