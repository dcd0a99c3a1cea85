//! Copies small images into shared pages, so that one draw call can read many of them.

use fourfold_core::{Rect, Size};
use fourfold_scene2d::ImagePaint;
use fourfold_texture::{LiveTexture, Texture};
use glam::{Affine2, UVec2};
use rustc_hash::FxHashMap;

use crate::Stale;

const PAGE_SIDE: u32 = 1024;
/// The sides of the smallest cell and of the largest image.
const SMALLEST: u32 = 16;
const LARGEST: u32 = 256;

/// A rectangle of a page. Each side is a power of two, and its corner a multiple of that, so it stays apart in the smaller levels.
#[derive(Clone, Copy)]
struct Cell {
    page: usize,
    corner: UVec2,
    size: UVec2,
}

#[derive(Default)]
pub(super) struct Packer {
    /// Each with how many images it holds.
    pages: Vec<Option<(LiveTexture, u32)>>,
    free: Vec<Cell>,
    /// By the id of its texture, where each image that could be packed is, and how many primitives use it. One that is drawn from
    /// its own texture stays so.
    images: FxHashMap<u64, (Option<Cell>, u32)>,
}

fn can_be_packed(image: &ImagePaint) -> bool {
    let (texture, Size { width, height }) = (&image.texture, image.texture.size());
    super::resources::region_within(image).is_some()
        && width.max(height) <= LARGEST
        && !texture.rgba().is_empty()
        && texture.declared_space().is_none()
        && image.normals.is_none()
}

impl Packer {
    fn take_cell(&mut self, size: UVec2) -> Cell {
        let fitting = (0..self.free.len())
            .filter(|&it| self.free[it].size.cmpge(size).all())
            .min_by_key(|&it| self.free[it].size.element_product());
        let mut cell = fitting.map(|index| self.free.swap_remove(index)).unwrap_or_else(|| {
            let page = self.pages.iter().position(Option::is_none).unwrap_or(self.pages.len());
            self.pages.resize_with(self.pages.len().max(page + 1), || None);
            self.pages[page] =
                Some((LiveTexture::new(Size::new(PAGE_SIDE, PAGE_SIDE)).expect("a page is within the limit"), 0));
            Cell { page, corner: UVec2::ZERO, size: UVec2::splat(PAGE_SIDE) }
        });
        for axis in [1, 0] {
            while cell.size[axis] > size[axis] {
                cell.size[axis] /= 2;
                self.free.push(Cell { corner: cell.corner + UVec2::AXES[axis] * cell.size, ..cell });
            }
        }
        cell
    }

    fn pack(&mut self, texture: &Texture) -> Cell {
        let Size { width, height } = texture.size();
        let cell = self.take_cell(UVec2::new(width, height).map(|side| side.max(SMALLEST).next_power_of_two()));
        let (page, count) = self.pages[cell.page].as_mut().expect("a free cell's page exists");
        *count += 1;
        let (start, length) = (cell.corner.x as usize * 4, width as usize * 4);
        let copy = |rows: &mut [u8]| {
            for (to, from) in rows.chunks_mut(PAGE_SIDE as usize * 4).zip(texture.rgba().chunks(length)) {
                to[start..start + length].copy_from_slice(from);
            }
        };
        page.paint_rows(cell.corner.y..cell.corner.y + height, copy).expect("a cell is within its page");
        cell
    }

    /// The same paint from a page, if it is in one.
    fn moved(&self, image: &ImagePaint) -> Option<ImagePaint> {
        let cell = self.images.get(&image.texture.id())?.0?;
        let (Rect { min, max }, corner, sampling) = (image.region?, cell.corner.as_vec2(), image.texture.sampling());
        let mut moved = image.clone().region(Rect { min: min + corner, max: max + corner });
        moved.texture =
            self.pages[cell.page].as_ref()?.0.texture().filter(sampling.filter).anisotropy(sampling.anisotropy);
        Some(moved.transform(image.transform * Affine2::from_translation(-corner)))
    }

    /// Counts a user, and gives its paint if that is in a page. An image that is new goes into one if the draws are `crowded`.
    pub(super) fn acquire(&mut self, image: &ImagePaint, crowded: bool) -> Option<ImagePaint> {
        let id = can_be_packed(image).then(|| image.texture.id())?;
        let (cell, users) =
            self.images.get(&id).copied().unwrap_or_else(|| (crowded.then(|| self.pack(&image.texture)), 0));
        self.images.insert(id, (cell, users + 1));
        self.moved(image)
    }

    /// Returns what [`acquire`](Self::acquire) did.
    pub(super) fn release(&mut self, image: &ImagePaint, stale: &mut Stale) -> Option<ImagePaint> {
        let id = can_be_packed(image).then(|| image.texture.id())?;
        let moved = self.moved(image);
        let (_, users) = self.images.get_mut(&id)?;
        *users -= 1;
        if *users == 0
            && let Some(cell) = self.images.remove(&id)?.0
        {
            self.free.push(cell);
            stale.images = true;
            let page = &mut self.pages[cell.page];
            page.iter_mut().for_each(|(_, count)| *count -= 1);
            if page.take_if(|(_, count)| *count == 0).is_some() {
                self.free.retain(|free| free.page != cell.page);
            }
        }
        moved
    }

    /// The ids of the textures that are in pages.
    pub(super) fn packed(&self) -> impl Iterator<Item = u64> {
        self.images.iter().filter(|(_, (cell, _))| cell.is_some()).map(|(id, _)| *id)
    }
}
