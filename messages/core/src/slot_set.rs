//! A set of slots that costs nothing when empty and is always visited in ascending order.

use std::ops::Range;

/// Some of 64 neighbouring slots. Work on many slots goes a cluster at a time.
#[derive(Clone, Copy, Debug, Default)]
pub struct Cluster {
    /// Its first slot, over 64.
    pub index: usize,
    pub bits: u64,
}

impl Cluster {
    pub const WIDTH: u32 = u64::BITS;

    #[inline]
    pub const fn of(slot: u32) -> Self {
        Self { index: slot as usize / 64, bits: 1 << (slot % 64) }
    }

    #[inline]
    pub const fn contains(self, slot: u32) -> bool {
        let other = Self::of(slot);
        self.index == other.index && self.bits & other.bits != 0
    }

    /// All the slots that it could have.
    pub const fn span(self) -> Range<usize> {
        self.index * 64..self.index * 64 + 64
    }

    /// Where each member is within it, from 0 to 63.
    #[inline(always)]
    pub fn places(mut self) -> impl Iterator<Item = usize> {
        std::iter::from_fn(move || {
            let place = (self.bits != 0).then(|| self.bits.trailing_zeros() as usize % 64)?;
            self.bits &= self.bits - 1;
            Some(place)
        })
    }

    /// Its members that are not in `other`, which has the same index.
    #[inline]
    #[must_use]
    pub const fn without(self, other: Self) -> Self {
        Self { bits: self.bits & !other.bits, ..self }
    }

    /// Removes and returns its lowest run of members that has no gap.
    #[inline]
    pub fn pop_run(&mut self) -> Option<Range<usize>> {
        let start = (self.bits != 0).then(|| self.bits.trailing_zeros())?;
        let (first, length) = (self.span().start + start as usize, (self.bits >> start).trailing_ones());
        self.bits &= self.bits.wrapping_add(1 << start);
        Some(first..first + length as usize)
    }
}

impl Iterator for Cluster {
    type Item = u32;

    #[inline]
    fn next(&mut self) -> Option<u32> {
        let slot = (self.bits != 0).then(|| self.index as u32 * 64 + self.bits.trailing_zeros())?;
        self.bits &= self.bits - 1;
        Some(slot)
    }
}

/// A growing bit set that counts its members and can be drained while it is being edited.
#[derive(Clone, Debug, Default)]
pub struct SlotSet {
    words: Vec<u64>,
    len: usize,
    /// No word before this one has a member.
    first_word: usize,
}

impl SlotSet {
    #[inline]
    pub fn len(&self) -> usize {
        self.len
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    #[inline]
    pub fn contains(&self, slot: u32) -> bool {
        self.among(Cluster::of(slot)).bits != 0
    }

    /// Those of a cluster that are members.
    #[inline]
    pub fn among(&self, Cluster { index, bits }: Cluster) -> Cluster {
        Cluster { index, bits: self.words.get(index).map_or(0, |word| word & bits) }
    }

    /// The members in the first cluster that has any, from the one with this index on.
    #[inline]
    pub fn cluster_from(&self, index: usize) -> Option<Cluster> {
        let start = if self.len == 0 { self.words.len() } else { index.max(self.first_word) };
        let index = start + self.words.get(start..)?.iter().position(|&bits| bits != 0)?;
        Some(Cluster { index, bits: self.words[index] })
    }

    /// Its members, in clusters that are not empty.
    #[inline]
    pub fn clusters(&self) -> impl Iterator<Item = Cluster> {
        let (mut left, mut from) = (self.len, 0);
        std::iter::from_fn(move || {
            let cluster = if left > 0 { self.cluster_from(from)? } else { return None };
            (left, from) = (left - cluster.bits.count_ones() as usize, cluster.index + 1);
            Some(cluster)
        })
    }

    /// Calls `visit` with each member.
    #[inline]
    pub fn for_each(&self, visit: impl FnMut(u32)) {
        self.clusters().flatten().for_each(visit);
    }

    pub fn intersects(&self, other: &Self) -> bool {
        !other.is_empty() && self.clusters().any(|cluster| other.among(cluster).bits != 0)
    }

    #[inline]
    fn word_to_add_to(&mut self, index: usize) -> &mut u64 {
        if index >= self.words.len() {
            self.words.resize(index + 1, 0);
        }
        self.first_word = if self.len == 0 { index } else { self.first_word.min(index) };
        &mut self.words[index]
    }

    #[inline]
    pub fn insert(&mut self, slot: u32) {
        let Cluster { index, bits } = Cluster::of(slot);
        let word = self.word_to_add_to(index);
        self.len += usize::from(std::mem::replace(word, *word | bits) & bits == 0);
    }

    #[inline]
    pub fn insert_cluster(&mut self, Cluster { index, bits }: Cluster) {
        if bits != 0 {
            let word = self.word_to_add_to(index);
            self.len += (!std::mem::replace(word, *word | bits) & bits).count_ones() as usize;
        }
    }

    /// Adds the members of `other`.
    pub fn union(&mut self, other: &Self) {
        other.clusters().for_each(|cluster| self.insert_cluster(cluster));
    }

    /// Returns whether the slot was a member.
    #[inline]
    pub fn remove(&mut self, slot: u32) -> bool {
        let found = self.contains(slot);
        if found {
            let Cluster { index, bits } = Cluster::of(slot);
            self.words[index] &= !bits;
            self.len -= 1;
        }
        found
    }

    pub fn remove_cluster(&mut self, cluster: Cluster) {
        let Cluster { index, bits } = self.among(cluster);
        if bits != 0 {
            self.words[index] &= !bits;
            self.len -= bits.count_ones() as usize;
        }
    }

    /// Lends out its words up to the last that has a member, with the index of the first that has one. `remove` may only clear bits.
    pub(crate) fn remove_in_words(&mut self, remove: impl FnOnce(usize, &mut [u64])) {
        let Some((first, last)) = self.cluster_from(0).zip(self.clusters().last()) else { return };
        let words = &mut self.words[..=last.index];
        remove(first.index, words);
        self.len = words[first.index..].iter().filter(|&&word| word != 0).map(|word| word.count_ones() as usize).sum();
    }

    /// Removes the members of `other`.
    pub fn subtract(&mut self, other: &Self) {
        other.clusters().for_each(|cluster| self.remove_cluster(cluster));
    }

    /// Makes a slot a member or not.
    #[inline]
    pub fn set(&mut self, slot: u32, is_member: bool) {
        if is_member { self.insert(slot) } else { _ = self.remove(slot) }
    }

    /// Removes and returns the lowest member.
    #[inline]
    pub fn pop(&mut self) -> Option<u32> {
        let mut cluster = self.cluster_from(0)?;
        let slot = cluster.next();
        (self.first_word, self.words[cluster.index], self.len) = (cluster.index, cluster.bits, self.len - 1);
        slot
    }

    pub fn clear(&mut self) {
        if self.len > 0 {
            self.words[self.first_word..].fill(0);
            self.len = 0;
        }
    }
}
