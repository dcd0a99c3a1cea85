//! Which markers a stretch of play crosses.

use std::sync::Arc;

use super::{Entry, Item, Timeline, level};
use crate::playback::clock::{Cycle, LAP_LIMIT};

struct Search {
    seeking: bool,
    laps_left: usize,
    /// Each with the share of the span at which it is crossed.
    found: Vec<(f64, Arc<str>)>,
}

impl Search {
    /// Every level's time is linear in the outermost's, so a share of one's span is that share of all.
    fn visit(&mut self, entries: &[Entry], cycle: Cycle, span: [f64; 2], outset: f32) {
        for [from, to] in cycle.spans(span, outset) {
            let Some(left) = self.laps_left.checked_sub(1) else { return };
            self.laps_left = left;
            for (&Entry { start, ref item }, nested) in level(entries) {
                match *item {
                    Item::Marker { ref name, on_seek } if from < start && start <= to && (on_seek || !self.seeking) => {
                        self.found.push(((start - from) / (to - from), name.clone()));
                    }
                    Item::Nested { cycle, speed, .. } => {
                        let end = start + cycle.total() / f64::from(speed.abs());
                        if from.max(to) >= start && from.min(to) <= end {
                            self.visit(
                                nested,
                                cycle,
                                [from, to].map(|time| cycle.start(speed) + (time - start) * f64::from(speed)),
                                speed,
                            );
                        }
                    }
                    _ => {}
                }
            }
        }
    }
}

impl Timeline {
    /// The markers in a span of its clock, in the order in which they are crossed.
    pub(super) fn markers_in(
        &self,
        span: [f64; 2],
        outset: f32,
        seeking: bool,
    ) -> impl Iterator<Item = Arc<str>> + use<> {
        let mut search = Search { seeking, laps_left: LAP_LIMIT + self.entries.len(), found: Vec::new() };
        search.visit(&self.entries, self.cycle, span, outset);
        search.found.sort_by(|a, b| a.0.total_cmp(&b.0));
        search.found.into_iter().map(|(_, name)| name)
    }
}
