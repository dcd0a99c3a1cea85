//! A column by slot, for values that most nodes leave as they are.

use crate::poses::Block;

/// A value for every slot. A cluster takes no room until one of its values is not the usual one.
#[derive(Clone, Debug, Default)]
pub struct PagedColumn<T> {
    pages: Vec<Option<Box<Block<T>>>>,
    usual: T,
}

impl<T: Copy + PartialEq> PagedColumn<T> {
    pub const fn new(usual: T) -> Self {
        Self { pages: Vec::new(), usual }
    }

    #[inline]
    pub fn get(&self, slot: u32) -> &T {
        match self.pages.get(slot as usize / 64) {
            Some(Some(page)) => &page[slot as usize % 64],
            _ => &self.usual,
        }
    }

    #[inline]
    pub fn get_mut(&mut self, slot: u32) -> &mut T {
        let index = slot as usize / 64;
        if index >= self.pages.len() {
            self.pages.resize(index + 1, None);
        }
        &mut self.pages[index].get_or_insert_with(|| Box::new([self.usual; _]))[slot as usize % 64]
    }

    #[inline]
    pub fn set(&mut self, slot: u32, value: T) {
        if *self.get(slot) != value {
            *self.get_mut(slot) = value;
        }
    }

    /// Frees the clusters that have no slot under `count`.
    pub fn truncate(&mut self, count: usize) {
        self.pages.truncate(count.div_ceil(64));
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&*self.pages) + self.pages.iter().flatten().count() * size_of::<Block<T>>()
    }
}
