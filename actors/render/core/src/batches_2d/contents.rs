//! What has been built for each node's 2D content. Most nodes that look alike share one set of primitives.

use std::ops::Range;

use fourfold_core::{Recent, SlotSet};
use fourfold_scene2d::DrawList2d;
use smallvec::SmallVec;

use super::Item2d;
use super::source::{PrimitiveSource, Rest};

/// A run of the arena, with what culling needs of it and the art whose resources it holds.
#[derive(Default)]
pub(super) struct Content {
    pub(super) item: Option<Item2d>,
    pub(super) run: Range<u32>,
    pub(super) arts: SmallVec<[DrawList2d; 1]>,
    /// Kept under a mask, since a scroll view's bar restyles all that is in it.
    pub(super) rest: Option<Box<Rest>>,
}

#[derive(Default)]
struct Entry {
    content: Content,
    users: u32,
    /// It changes when the entry is freed.
    generation: u32,
}

/// Contents by number, each for as long as a node has it.
#[derive(Default)]
pub(super) struct Contents {
    entries: Vec<Entry>,
    free: Vec<u32>,
    /// By slot, for those in `held`.
    numbers: Vec<u32>,
    pub(super) held: SlotSet,
    /// By the address of their art: the number and the generation of some entries, and the rest of what each was made from.
    recent: Box<Recent<(u32, u32, Rest)>>,
}

impl Contents {
    /// That of a slot which has one.
    #[inline]
    pub(super) fn at(&self, slot: u32) -> &Content {
        &self.entries[self.numbers[slot as usize] as usize].content
    }

    #[inline]
    pub(super) fn get(&self, slot: u32) -> Option<&Content> {
        self.held.contains(slot).then(|| self.at(slot))
    }

    /// The number of a content that is known to be made from these, which now has one more user.
    pub(super) fn share(&mut self, source: &PrimitiveSource<'_>, rest: &Rest) -> Option<u32> {
        let art = source.only_art()?;
        let (number, generation, known) = self.recent.entry(art.primitives().as_ptr()).as_ref()?;
        let entry = &mut self.entries[*number as usize];
        (entry.generation == *generation && known == rest && entry.content.arts[0] == *art).then(|| {
            entry.users += 1;
            *number
        })
    }

    /// Returns its number. With `rest`, other nodes may come to share it.
    pub(super) fn add(&mut self, content: Content, rest: Option<Rest>) -> u32 {
        let number = self.free.pop().unwrap_or_else(|| {
            self.entries.push(Entry::default());
            self.entries.len() as u32 - 1
        });
        let entry = &mut self.entries[number as usize];
        if let Some(rest) = rest {
            *self.recent.entry(content.arts[0].primitives().as_ptr()) = Some((number, entry.generation, rest));
        }
        (entry.content, entry.users) = (content, 1);
        number
    }

    /// Gives a slot another content or none. Returns its old one, if that now has no user.
    pub(super) fn assign(&mut self, slot: u32, number: Option<u32>) -> Option<Content> {
        let old = self.held.remove(slot).then(|| self.numbers[slot as usize]);
        if let Some(number) = number {
            self.numbers.resize(self.numbers.len().max(slot as usize + 1), 0);
            self.numbers[slot as usize] = number;
            self.held.insert(slot);
        }
        let entry = &mut self.entries[old? as usize];
        entry.users -= 1;
        (entry.users == 0).then(|| {
            self.free.extend(old);
            entry.generation = entry.generation.wrapping_add(1);
            std::mem::take(&mut entry.content)
        })
    }

    /// The run of a slot's content, if no other slot has that.
    pub(super) fn take_own_run(&mut self, slot: u32) -> Range<u32> {
        let number = self.held.contains(slot).then(|| self.numbers[slot as usize]);
        let own = number.map(|number| &mut self.entries[number as usize]).filter(|entry| entry.users == 1);
        own.map(|entry| std::mem::take(&mut entry.content.run)).unwrap_or_default()
    }
}
