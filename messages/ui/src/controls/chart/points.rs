//! The points of a series, kept so that a copy with a few more points shares all the rest.

use std::collections::VecDeque;
use std::fmt;
use std::iter::{Map, RepeatN, Zip, repeat_n};
use std::ops::{Index, Range};
use std::sync::Arc;

use fourfold_core::measure;
use glam::DVec2;
use serde::ser::SerializeSeq;
use serde::{Deserialize, Serialize, Serializer};

use super::NUMBER_LIMIT;

const BLOCK: usize = 32;
type Block = [DVec2; BLOCK];
/// Memory is counted by runs of this many blocks, so that the count is quick and small.
const RUN: usize = 32;

#[derive(Clone, Default)]
struct Blocks {
    list: VecDeque<Arc<Block>>,
    /// How many have been dropped from its start.
    dropped: usize,
    /// Whether a point that cannot be drawn has ever been in one of them.
    may_be_unsound: bool,
}

/// The points of a [`Series`](super::Series), in order. A chart is copied on its way to each view and into the history, so
/// clones share all but their latest few.
#[derive(Clone, Default, Deserialize)]
#[serde(from = "Vec<DVec2>")]
pub struct SeriesPoints {
    blocks: Arc<Blocks>,
    /// How many points at the start have been dropped. It is less than a block.
    dropped: usize,
    /// Those that do not yet fill a block.
    latest: Vec<DVec2>,
}

fn is_sound(point: &DVec2) -> bool {
    point.abs().cmple(DVec2::splat(NUMBER_LIMIT)).all()
}

impl SeriesPoints {
    /// How many there are.
    pub fn len(&self) -> usize {
        self.blocks.list.len() * BLOCK + self.latest.len() - self.dropped
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The one at a place, counted from the oldest.
    pub fn get(&self, index: usize) -> Option<&DVec2> {
        let (index, list) = (index.checked_add(self.dropped)?, &self.blocks.list);
        match list.get(index / BLOCK) {
            Some(block) => Some(&block[index % BLOCK]),
            None => self.latest.get(index - list.len() * BLOCK),
        }
    }

    /// The oldest.
    pub fn front(&self) -> Option<&DVec2> {
        self.get(0)
    }

    /// The latest.
    pub fn back(&self) -> Option<&DVec2> {
        self.get(self.len().checked_sub(1)?)
    }

    /// All of them, from the oldest.
    pub fn iter(&self) -> <&Self as IntoIterator>::IntoIter {
        self.into_iter()
    }

    /// Adds one at the end.
    pub fn push_back(&mut self, point: DVec2) {
        self.latest.push(point);
        if let Ok(block) = Block::try_from(&self.latest[..]) {
            let blocks = Arc::make_mut(&mut self.blocks);
            blocks.list.push_back(Arc::new(block));
            blocks.may_be_unsound |= !block.iter().all(is_sound);
            self.latest.clear();
        }
    }

    /// Takes out the oldest.
    pub fn pop_front(&mut self) -> Option<DVec2> {
        let oldest = *self.front()?;
        self.dropped += 1;
        if self.dropped == BLOCK {
            let blocks = Arc::make_mut(&mut self.blocks);
            blocks.list.pop_front();
            blocks.dropped += 1;
            self.dropped = 0;
        }
        Some(oldest)
    }

    /// Takes out all of them.
    pub fn clear(&mut self) {
        *self = Self::default();
    }

    /// The first that is not finite, or is too large to draw.
    pub(super) fn first_unsound(&self) -> Option<&DVec2> {
        let suspects = if self.blocks.may_be_unsound { self.len() } else { self.latest.len().min(self.len()) };
        (self.len() - suspects..self.len()).map(|index| &self[index]).find(|point| !is_sound(point))
    }
}

impl Index<usize> for SeriesPoints {
    type Output = DVec2;

    fn index(&self, index: usize) -> &DVec2 {
        self.get(index).unwrap_or_else(|| panic!("a series of {} points has no point {index}", self.len()))
    }
}

impl<'a> IntoIterator for &'a SeriesPoints {
    type Item = &'a DVec2;
    type IntoIter = Map<Zip<RepeatN<Self>, Range<usize>>, fn((Self, usize)) -> &'a DVec2>;

    fn into_iter(self) -> Self::IntoIter {
        repeat_n(self, self.len()).zip(0..self.len()).map(|(points, index)| &points[index])
    }
}

impl Extend<DVec2> for SeriesPoints {
    fn extend<I: IntoIterator<Item = DVec2>>(&mut self, points: I) {
        points.into_iter().for_each(|point| self.push_back(point));
    }
}

impl FromIterator<DVec2> for SeriesPoints {
    fn from_iter<I: IntoIterator<Item = DVec2>>(points: I) -> Self {
        let mut all = Self::default();
        all.extend(points);
        all
    }
}

impl From<Vec<DVec2>> for SeriesPoints {
    fn from(points: Vec<DVec2>) -> Self {
        points.into_iter().collect()
    }
}

impl PartialEq for SeriesPoints {
    fn eq(&self, other: &Self) -> bool {
        let is_shared = Arc::ptr_eq(&self.blocks, &other.blocks) && self.dropped == other.dropped;
        if is_shared { self.latest == other.latest } else { self.len() == other.len() && self.iter().eq(other.iter()) }
    }
}

impl fmt::Debug for SeriesPoints {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.iter()).finish()
    }
}

impl Serialize for SeriesPoints {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Blocks { list, dropped, .. } = &*self.blocks;
        if measure::note_shared(&self.blocks, list.capacity() * size_of::<Arc<Block>>()) {
            // The first block of each run stands for it.
            for first in list.iter().skip(dropped.next_multiple_of(RUN) - dropped).step_by(RUN) {
                measure::note_shared(first, RUN * size_of::<Block>());
            }
            return self.latest.serialize(serializer);
        }
        let mut all = serializer.serialize_seq(Some(self.len()))?;
        self.iter().try_for_each(|point| all.serialize_element(point))?;
        all.end()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_holds_what_a_plain_queue_does_and_leaves_its_clones_alone() {
        let (mut points, mut plain, mut clones) = (SeriesPoints::default(), VecDeque::new(), Vec::new());
        // Runs of pushes and of pops, with lengths that cross the blocks' ends at many places and often empty it.
        for round in 0..200_u32 {
            for at in 0..round * 37 % 101 {
                let point = DVec2::new(round.into(), at.into());
                points.push_back(point);
                plain.push_back(point);
            }
            (0..round * 53 % 97).for_each(|_| assert_eq!(points.pop_front(), plain.pop_front()));
            assert_eq!((points.len(), points.back(), points.get(plain.len())), (plain.len(), plain.back(), None));
            clones.push((points.clone(), plain.clone()));
        }
        for (points, plain) in clones {
            assert!(points.iter().eq(&plain) && points == plain.iter().copied().collect());
            assert_eq!(fourfold_core::codec::encode(&points).unwrap(), fourfold_core::codec::encode(&plain).unwrap());
        }
    }

    #[test]
    fn a_point_that_cannot_be_drawn_is_found_until_it_is_dropped() {
        let mut points = SeriesPoints::from(vec![DVec2::INFINITY]);
        for _ in 0..3 * BLOCK {
            assert_eq!(points.first_unsound(), Some(&DVec2::INFINITY));
            points.push_back(DVec2::ONE);
        }
        points.pop_front();
        assert_eq!(points.first_unsound(), None);
    }
}
