//! Shortcuts into a band of many curves, so that a pixel need not read all those that are right of it.
//!
//! Only the heights of such a curve's ends matter, and where one curve ends the next begins. So all that are right of a place come
//! down to a few upright lines. A band is cut into cells of equal width, and each cell has a list of those lines and of the curves
//! that reach into it from the right, and then the place in the band to go on from.

use std::collections::{BTreeMap, BinaryHeap};

use super::Word;

/// A curve as a band lists it: its start and its control point, and then its end and its least and greatest x.
pub(super) type Listed = [[f32; 4]; 2];

const CURVES_PER_CELL: usize = 4;
const FEWEST_CURVES: usize = 12;
/// A cell whose list would be longer uses that of the cell to its right.
const LONGEST_LIST: usize = 32;
const FAR_RIGHT: f32 = 1e30;

/// A number whose order is that of the height.
fn ordered(value: f32) -> i32 {
    let bits = (value + 0.0).to_bits().cast_signed();
    bits ^ (bits >> 31 & i32::MAX)
}

/// By height, how many more of some curves end there than start there.
#[derive(Default)]
struct Ends {
    counts: BTreeMap<i32, (f32, i32)>,
    /// How many lines they make.
    lines: usize,
}

impl Ends {
    fn add(&mut self, height: f32, change: i32) {
        let (_, count) = self.counts.entry(ordered(height)).or_insert((height, 0));
        self.lines = self.lines + (*count + change).max(0) as usize - (*count).max(0) as usize;
        *count += change;
        if *count == 0 {
            self.counts.remove(&ordered(height));
        }
    }

    fn as_lines(&self) -> impl Iterator<Item = Listed> {
        let heights = |sign: i32| self.counts.values().flat_map(move |&(y, count)| (0..count * sign).map(move |_| y));
        heights(-1)
            .zip(heights(1))
            .map(|(from, to)| [[FAR_RIGHT, from, FAR_RIGHT, from], [FAR_RIGHT, to, FAR_RIGHT, FAR_RIGHT]])
    }
}

pub(super) fn words_of(curve: Listed) -> [Word; 2] {
    curve.map(|word| word.map(f32::to_bits))
}

/// Adds a band's table, if it needs one, and returns its place or else zero. The band is at `start` in the words, and runs from
/// right to left.
///
/// The table's first word is the least x, the cells to a unit and their count. Each cell's word is the start and the end of its
/// list, and the place to go on from.
pub(super) fn add_table(words: &mut Vec<Word>, (band, start): (&[Listed], usize), [low, high]: [f32; 2]) -> u32 {
    let [[_, [.., right]], .., [_, [.., left]]] = *band else { return 0 };
    let (table, count) = (words.len(), band.len() / CURVES_PER_CELL);
    let density = count as f32 / (right - left);
    if band.len() < FEWEST_CURVES || !density.is_finite() {
        return 0;
    }
    words.push([left.to_bits(), density.to_bits(), count as u32, 0]);
    words.resize(table + 1 + count, [start as u32; 4]);
    let (mut ends, mut reaching, mut next) = (Ends::default(), BinaryHeap::new(), 0);
    for cell in (0..count - 1).rev() {
        // It allows for rounding in the shader's choice of a cell.
        let edge = left + (cell as f32 + 1.01) / density + left.abs().max(right.abs()) * 1e-6;
        while let Some(&[_, [.., least, _]]) = band.get(next).filter(|[_, [.., greatest]]| *greatest > edge) {
            reaching.push((ordered(least), next));
            next += 1;
        }
        while let Some(&(_, index)) = reaching.peek().filter(|(least, _)| *least > ordered(edge)) {
            let [[_, from, ..], [_, to, ..]] = band[index];
            ends.add(from.clamp(low, high), -1);
            ends.add(to.clamp(low, high), 1);
            reaching.pop();
        }
        let (first, length) = (words.len(), ends.lines + reaching.len());
        let known = words[table + 2 + cell];
        let known_length = (known[1] - known[0]) as usize / 2 + next - (known[2] as usize - start) / 2;
        words[table + 1 + cell] = if length > LONGEST_LIST || length + 2 > known_length {
            known
        } else {
            // They are marked as far right, since the list is not in order.
            let reaching = reaching
                .iter()
                .map(|&(_, index)| band[index])
                .map(|[first, [x, y, least, _]]| [first, [x, y, least, FAR_RIGHT]]);
            words.extend(ends.as_lines().chain(reaching).flat_map(words_of));
            [first, words.len(), start + 2 * next, 0].map(|place| place as u32)
        };
    }
    table as u32
}
