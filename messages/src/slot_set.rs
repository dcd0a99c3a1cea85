//! A set of slots that costs nothing when empty and is always visited in ascending order.

/// A growing bit set that counts its members and can be drained while it is being edited.
#[derive(Clone, Debug, Default)]
pub struct SlotSet {
    words: Vec<u64>,
    len: usize,
    /// No word before this one has a member.
    first_word: usize,
}

#[inline]
fn place(slot: u32) -> (usize, u64) {
    (slot as usize / 64, 1 << (slot % 64))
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
        let (word, bit) = place(slot);
        self.words.get(word).is_some_and(|bits| bits & bit != 0)
    }

    #[inline]
    pub fn insert(&mut self, slot: u32) {
        let (word, bit) = place(slot);
        if word >= self.words.len() {
            self.words.resize(word + 1, 0);
        }
        self.first_word = if self.len == 0 { word } else { self.first_word.min(word) };
        self.len += usize::from(self.words[word] & bit == 0);
        self.words[word] |= bit;
    }

    /// Returns whether the slot was a member.
    #[inline]
    pub fn remove(&mut self, slot: u32) -> bool {
        let found = self.contains(slot);
        if found {
            let (word, bit) = place(slot);
            self.words[word] &= !bit;
            self.len -= 1;
        }
        found
    }

    /// Removes and returns the lowest member.
    #[inline]
    pub fn pop(&mut self) -> Option<u32> {
        if self.len == 0 {
            return None;
        }
        while self.words[self.first_word] == 0 {
            self.first_word += 1;
        }
        let bits = &mut self.words[self.first_word];
        let slot = self.first_word as u32 * 64 + bits.trailing_zeros();
        *bits &= *bits - 1;
        self.len -= 1;
        Some(slot)
    }

    /// Adds the members of `other`.
    pub fn union(&mut self, other: &Self) {
        if other.is_empty() {
            return;
        }
        self.words.resize(self.words.len().max(other.words.len()), 0);
        self.first_word = if self.len == 0 { other.first_word } else { self.first_word.min(other.first_word) };
        for (word, added) in self.words.iter_mut().zip(&other.words).skip(other.first_word) {
            self.len += (added & !*word).count_ones() as usize;
            *word |= added;
        }
    }

    /// Calls `visit` with each member.
    #[inline]
    pub fn for_each(&self, mut visit: impl FnMut(u32)) {
        let (mut left, mut word) = (self.len, self.first_word);
        while left > 0 {
            let mut bits = self.words[word];
            while bits != 0 {
                visit(word as u32 * 64 + bits.trailing_zeros());
                bits &= bits - 1;
                left -= 1;
            }
            word += 1;
        }
    }

    pub fn clear(&mut self) {
        if self.len > 0 {
            self.words[self.first_word..].fill(0);
            self.len = 0;
        }
    }
}
