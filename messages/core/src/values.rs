//! The values of a store or a column, in its order. For a type that many nodes have alike, such as a material, equal values are kept once.

use std::hash::Hasher;
use std::ops::{Index, IndexMut};

use rustc_hash::FxHasher;

use crate::Recent;

/// How a type's equal values are found.
pub struct Sharing<T> {
    hash: fn(&T, &mut FxHasher),
    eq: fn(&T, &T) -> bool,
    clone: fn(&T) -> T,
}

impl<T: Clone + PartialEq> Sharing<T> {
    /// `hash` must tell apart what `==` does not, such as the two zeros, so that sharing changes no bit of the state.
    pub const fn by(hash: fn(&T, &mut FxHasher)) -> Self {
        Self { hash, eq: T::eq, clone: T::clone }
    }
}

impl<T> Clone for Sharing<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Sharing<T> {}

impl<T> Sharing<T> {
    fn hash_of(self, value: &T) -> u64 {
        let mut hasher = FxHasher::default();
        (self.hash)(value, &mut hasher);
        hasher.finish()
    }
}

#[derive(Clone)]
struct Entry<T> {
    value: T,
    /// How many places have it.
    users: u32,
    /// It has none once it may have been written to.
    hash: Option<u64>,
}

/// Values by handle. One that has several users is copied when it is written to.
#[derive(Clone)]
struct Pool<T> {
    sharing: Sharing<T>,
    /// By place.
    handles: Vec<u32>,
    entries: Vec<Option<Entry<T>>>,
    free: Vec<u32>,
    recent: Recent<u32>,
}

impl<T> Pool<T> {
    #[inline]
    fn entry(&self, handle: u32) -> &Entry<T> {
        self.entries[handle as usize].as_ref().expect("a value lasts while a place has it")
    }

    #[inline]
    fn entry_mut(&mut self, handle: u32) -> &mut Entry<T> {
        self.entries[handle as usize].as_mut().expect("a value lasts while a place has it")
    }

    /// Whether enough are alike to be worth finding each by its handle.
    #[inline]
    fn pays(&self) -> bool {
        self.entries.len() - self.free.len() < self.handles.len() * 3 / 4 + 1024
    }

    fn add(&mut self, value: T, hash: Option<u64>) -> u32 {
        let handle = self.free.pop().unwrap_or(self.entries.len() as u32);
        self.entries.resize_with(self.entries.len().max(handle as usize + 1), || None);
        self.entries[handle as usize] = Some(Entry { value, users: 1, hash });
        handle
    }

    fn acquire(&mut self, value: T) -> u32 {
        let hash = self.sharing.hash_of(&value);
        if let Some(handle) = *self.recent.entry(hash)
            && let Some(known) = &mut self.entries[handle as usize]
            && known.hash == Some(hash)
            && (self.sharing.eq)(&known.value, &value)
        {
            known.users += 1;
            return handle;
        }
        let handle = self.add(value, Some(hash));
        *self.recent.entry(hash).insert(handle)
    }

    /// Gives the value, if that was its last user.
    fn let_go(&mut self, handle: u32) -> Option<T> {
        self.entry_mut(handle).users -= 1;
        let unused = self.entries[handle as usize].take_if(|entry| entry.users == 0)?;
        self.free.push(handle);
        Some(unused.value)
    }

    fn release(&mut self, handle: u32) -> T {
        self.let_go(handle).unwrap_or_else(|| (self.sharing.clone)(&self.entry(handle).value))
    }

    fn get_mut(&mut self, place: usize) -> &mut T {
        if self.entry(self.handles[place]).users > 1 {
            let copy = self.release(self.handles[place]);
            self.handles[place] = self.add(copy, None);
        }
        let entry = self.entry_mut(self.handles[place]);
        entry.hash = None;
        &mut entry.value
    }
}

/// It reads and writes as a `Vec` does. All of the values are in `own`, or all are in the pool.
#[derive(Clone)]
pub struct Values<T> {
    own: Vec<T>,
    pool: Option<Box<Pool<T>>>,
}

impl<T> Values<T> {
    pub fn new(sharing: Option<Sharing<T>>) -> Self {
        let pool = |sharing| {
            let (handles, entries, free, recent) = Default::default();
            Box::new(Pool { sharing, handles, entries, free, recent })
        };
        Self { own: Vec::new(), pool: sharing.map(pool) }
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.pool.as_ref().map_or(self.own.len(), |pool| pool.handles.len())
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub fn push(&mut self, value: T) {
        match &mut self.pool {
            Some(pool) => {
                let handle = pool.acquire(value);
                pool.handles.push(handle);
            }
            None => self.own.push(value),
        }
    }

    pub fn replace(&mut self, place: usize, value: T) -> T {
        let Some(pool) = &mut self.pool else { return std::mem::replace(&mut self.own[place], value) };
        let new = pool.acquire(value);
        let old = std::mem::replace(&mut pool.handles[place], new);
        pool.release(old)
    }

    /// As [`Self::replace`], but it does not copy a shared value to return it.
    pub fn set(&mut self, place: usize, value: T) {
        let Some(pool) = &mut self.pool else { return self.own[place] = value };
        let new = pool.acquire(value);
        let old = std::mem::replace(&mut pool.handles[place], new);
        pool.let_go(old);
    }

    /// As [`Self::swap_remove`], but it does not copy a shared value to return it.
    pub fn swap_discard(&mut self, place: usize) {
        let Some(pool) = &mut self.pool else { return drop(self.own.swap_remove(place)) };
        let handle = pool.handles.swap_remove(place);
        pool.let_go(handle);
    }

    pub fn swap(&mut self, a: usize, b: usize) {
        match &mut self.pool {
            Some(pool) => pool.handles.swap(a, b),
            None => self.own.swap(a, b),
        }
    }

    pub fn swap_remove(&mut self, place: usize) -> T {
        let Some(pool) = &mut self.pool else { return self.own.swap_remove(place) };
        let handle = pool.handles.swap_remove(place);
        pool.release(handle)
    }

    /// Takes out the values from a place on.
    pub fn split_off(&mut self, place: usize) -> Self {
        let own = match &mut self.pool {
            Some(pool) => pool.handles.split_off(place).into_iter().map(|handle| pool.release(handle)).collect(),
            None => self.own.split_off(place),
        };
        Self { own, pool: None }
    }

    /// Gives each place a value of its own, from now on.
    pub fn unshared(&mut self) -> &mut Vec<T> {
        if self.pool.is_some() {
            *self = self.split_off(0);
        }
        &mut self.own
    }

    /// Each value that is kept, once.
    pub fn distinct(&self) -> impl Iterator<Item = &T> {
        let pooled = self.pool.iter().flat_map(|pool| pool.entries.iter().flatten());
        self.own.iter().chain(pooled.map(|entry| &entry.value))
    }

    /// The room that the pool takes, apart from its values.
    pub fn pool_bytes(&self) -> usize {
        self.pool.as_ref().map_or(0, |pool| {
            let vacant = pool.free.len() * (size_of::<T>() + size_of::<u32>());
            size_of::<Pool<T>>() + size_of_val(&*pool.handles) + vacant
        })
    }

    pub fn shrink_to_fit(&mut self) {
        self.own.shrink_to_fit();
        self.pool.iter_mut().for_each(|pool| pool.handles.shrink_to_fit());
    }
}

impl<T> Index<usize> for Values<T> {
    type Output = T;

    #[inline]
    fn index(&self, place: usize) -> &T {
        match &self.pool {
            Some(pool) => &pool.entry(pool.handles[place]).value,
            None => &self.own[place],
        }
    }
}

impl<T> IndexMut<usize> for Values<T> {
    #[inline]
    fn index_mut(&mut self, place: usize) -> &mut T {
        if self.pool.as_ref().is_some_and(|pool| !pool.pays()) {
            self.unshared();
        }
        match &mut self.pool {
            Some(pool) => pool.get_mut(place),
            None => &mut self.own[place],
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shared_values_read_as_a_list_does_and_equal_ones_are_kept_once() {
        let mut shared = Values::new(Some(Sharing::by(|it: &f32, hasher| hasher.write_u32(it.to_bits()))));
        let (mut list, mut random) = (Vec::new(), 1_u64);
        for _ in 0..20_000 {
            random = random.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
            let (value, place) =
                ([0.0, -0.0, 1.0, 2.0][(random >> 62) as usize], (random >> 16) as usize % list.len().max(1));
            match random >> 40 & 7 {
                0 if !list.is_empty() => assert_eq!(shared.swap_remove(place), list.swap_remove(place)),
                1 if !list.is_empty() => {
                    assert_eq!(shared.replace(place, value), std::mem::replace(&mut list[place], value))
                }
                2 if !list.is_empty() => (shared[place], list[place]) = (value + 3.0, value + 3.0),
                3 if !list.is_empty() => {
                    shared.set(place, value);
                    list[place] = value;
                }
                4 if list.len() > 500 => _ = (shared.swap_discard(place), list.swap_remove(place)),
                _ => _ = (shared.push(value), list.push(value)),
            }
        }
        assert!(shared.distinct().count() <= 4 + list.iter().filter(|&&value| value >= 3.0).count());
        assert!(shared.unshared().iter().map(|it| it.to_bits()).eq(list.iter().map(|it| it.to_bits())));
    }
}
