//! Notices an application that replaces its shader graphs faster than they are built. Built in the background, none of them
//! would ever be seen.

/// Frames wait for graphs until this many have gone by with no new one.
const CALM_FRAMES: u32 = 120;

#[derive(Default)]
pub(super) struct Churn {
    /// The graphs that the frame before went without, and that this one has yet to ask for.
    awaited: Vec<u64>,
    lacking: Vec<u64>,
    frames_left: u32,
}

impl Churn {
    /// Notes a draw with a graph, and returns whether it is to wait for its pipeline.
    pub(super) fn waits_for(&mut self, graph: u64, is_built: bool) -> bool {
        self.awaited.retain(|&id| id != graph);
        if !is_built && self.frames_left > 0 {
            self.frames_left = CALM_FRAMES;
        } else if !is_built {
            self.lacking.push(graph);
        }
        self.frames_left > 0
    }

    pub(super) fn end_frame(&mut self) {
        self.frames_left = if self.awaited.is_empty() { self.frames_left.saturating_sub(1) } else { CALM_FRAMES };
        self.awaited = std::mem::take(&mut self.lacking);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn waits(graphs: [u64; 4]) -> [bool; 4] {
        let mut churn = Churn::default();
        graphs.map(|graph| (churn.waits_for(graph, false), churn.end_frame()).0)
    }

    #[test]
    fn frames_wait_for_graphs_that_keep_changing_and_not_for_one_that_is_slow_to_build() {
        assert_eq!((waits([1, 2, 3, 4]), waits([1; 4])), ([false, false, true, true], [false; 4]));
    }
}
