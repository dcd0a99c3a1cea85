//! Small numbers for what primitives share.

use std::hash::Hash;

use rustc_hash::FxHashMap;

/// Values by number, each for as long as it has a user.
pub(super) struct Numbered<K, V> {
    /// Each with how many users it has.
    numbers: FxHashMap<K, (u32, u32)>,
    values: Vec<Option<V>>,
    vacant: Vec<u32>,
}

impl<K, V> Default for Numbered<K, V> {
    fn default() -> Self {
        Self { numbers: FxHashMap::default(), values: Vec::new(), vacant: Vec::new() }
    }
}

impl<K: Clone + Eq + Hash, V: Clone> Numbered<K, V> {
    pub(super) fn len(&self) -> usize {
        self.numbers.len()
    }

    pub(super) fn get(&self, number: u32) -> Option<&V> {
        self.values.get(number as usize)?.as_ref()
    }

    pub(super) fn values(&self) -> impl Iterator<Item = &V> {
        self.values.iter().flatten()
    }

    /// Returns its number, and whether that is new.
    pub(super) fn acquire(&mut self, key: &K, value: &V) -> (u32, bool) {
        if let Some((number, users)) = self.numbers.get_mut(key) {
            *users += 1;
            return (*number, false);
        }
        let number = self.vacant.pop().unwrap_or(self.values.len() as u32);
        self.values.resize(self.values.len().max(number as usize + 1), None);
        self.values[number as usize] = Some(value.clone());
        self.numbers.insert(key.clone(), (number, 1));
        (number, true)
    }

    /// Returns its number, if that has just been freed.
    pub(super) fn release(&mut self, key: &K) -> Option<u32> {
        let (number, users) = self.numbers.get_mut(key)?;
        *users -= 1;
        let number = (*users == 0).then_some(*number)?;
        self.values[number as usize] = None;
        self.vacant.push(number);
        self.numbers.remove(key).map(|_| number)
    }
}
