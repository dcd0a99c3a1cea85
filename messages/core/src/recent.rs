//! A cache that finds most repeats among many values, in fixed room and time.

use std::hash::{BuildHasher, Hash};

use rustc_hash::FxBuildHasher;

const ENTRIES: usize = 256;

/// A direct-mapped cache. Several keys share each entry, so the caller checks what it finds there.
#[derive(Clone)]
pub struct Recent<T>([Option<T>; ENTRIES]);

impl<T> Default for Recent<T> {
    fn default() -> Self {
        Self([const { None }; _])
    }
}

impl<T> Recent<T> {
    #[inline]
    pub fn entry(&mut self, key: impl Hash) -> &mut Option<T> {
        &mut self.0[FxBuildHasher.hash_one(key) as usize % ENTRIES]
    }
}
