//! One step of every timeline. Clocks advance and values are sampled in parallel, and are then applied in the store's order.

use std::ops::Range;
use std::sync::Arc;

use fourfold_core::{NodeId, Workers};
use fourfold_graph::{Nodes, SceneGraph};

use super::Timeline;
use super::plan::Cursor;
use super::player::{StartValues, TemporaryNode, is_lost};
use crate::playback::channels::Change;
use crate::playback::{Animation, MarkerReached, PendingEvent};

/// How many timelines a thread takes at a time.
const CHUNK: usize = 512;

/// A timeline's cursors, and what they were made from.
struct Kept {
    outset: Arc<StartValues>,
    cursors: Range<usize>,
    has_markers: bool,
}

/// What one timeline did in the step.
struct Advanced {
    node: NodeId,
    before: f64,
    span: [f64; 2],
    /// Its speed, if its clock began in this step.
    first_speed: f32,
    is_over: bool,
    /// `None` if it has yet to read the values that it starts from.
    sampled: Option<Sampled>,
}

struct Sampled {
    /// Its run of the chunk's.
    changes: Range<usize>,
    has_markers: bool,
    is_spent: bool,
}

/// The work on some neighbours in the store.
///
/// With many timelines, the time goes in fetching their plans from all over memory. So from one step to the next it keeps, side by
/// side, the cursors of those that are still in their places. No result depends on what it has kept.
#[derive(Default)]
pub(in crate::playback) struct TimelineChunk {
    kept: Vec<Kept>,
    cursors: Vec<Cursor>,
    advanced: Vec<Advanced>,
    changes: Vec<Change>,
}

impl TimelineChunk {
    fn advance(&mut self, (nodes, timelines): (&[NodeId], &mut [Timeline]), scene: &Nodes, delta: f64, reduced: bool) {
        let mut count = 0;
        self.changes.clear();
        for (&node, timeline) in nodes.iter().zip(timelines) {
            if timeline.real_time || !(timeline.is_playing() && scene.is_active(node.slot())) {
                continue;
            }
            let clock = timeline.clock();
            let (before, first_speed) = (clock.now(), if clock.fresh { timeline.speed } else { 0.0 });
            let span = timeline.advance(delta, reduced);
            let sampled =
                timeline.player.outset.as_ref().map(|outset| self.sample(count, timeline, outset, before, scene));
            count += usize::from(sampled.is_some());
            self.advanced.push(Advanced { node, before, span, first_speed, is_over: timeline.has_run_out(), sampled });
        }
        self.forget_from(count);
    }

    fn forget_from(&mut self, index: usize) {
        if let Some(first) = self.kept.get(index) {
            self.cursors.truncate(first.cursors.start);
            self.kept.truncate(index);
        }
    }

    #[inline]
    fn sample(
        &mut self,
        index: usize,
        timeline: &Timeline,
        outset: &Arc<StartValues>,
        before: f64,
        scene: &Nodes,
    ) -> Sampled {
        let (plan, places) =
            (|| outset.plan(timeline), [before, timeline.clock().now()].map(|time| timeline.cycle.place(time)));
        if !self.kept.get(index).is_some_and(|kept| Arc::ptr_eq(&kept.outset, outset)) {
            self.forget_from(index);
            let (start, has_markers) = (self.cursors.len(), plan().has_markers);
            self.cursors.extend(plan().lanes.iter().map(|lane| plan().cursor(lane, places[1].1)));
            self.kept.push(Kept { outset: outset.clone(), cursors: start..self.cursors.len(), has_markers });
        }
        let (Kept { cursors, has_markers, .. }, start) = (&self.kept[index], self.changes.len());
        for (lane, cursor) in self.cursors[cursors.clone()].iter_mut().enumerate() {
            if scene.live(cursor.node).is_some() && !is_lost(&timeline.player.lost, cursor.node, cursor.channel) {
                let sample = cursor.value(places).unwrap_or_else(|| {
                    *cursor = plan().cursor(&plan().lanes[lane], places[1].1);
                    plan().value(&plan().lanes[lane], places)
                });
                self.changes.push((cursor.node, cursor.channel, sample));
            }
        }
        let changes = start..self.changes.len();
        let is_spent = changes.is_empty() && !cursors.is_empty() && !timeline.awaits_markers(*has_markers);
        Sampled { changes, has_markers: *has_markers, is_spent }
    }
}

impl Animation {
    pub(in crate::playback) fn advance_timelines(&mut self, graph: &mut SceneGraph, workers: &Workers, reduced: bool) {
        let (delta, scene) = (graph.time.fixed_step(), &graph.nodes);
        let (nodes, timelines) = graph.stores.get_mut::<Timeline>().map(|store| store.slices_mut()).unwrap_or_default();
        let mut chunks = std::mem::take(&mut self.timeline_chunks);
        chunks.resize_with(nodes.len().div_ceil(CHUNK), TimelineChunk::default);
        let tasks = chunks.iter_mut().zip(nodes.chunks(CHUNK).zip(timelines.chunks_mut(CHUNK)));
        workers.for_each(tasks, |(chunk, timelines)| chunk.advance(timelines, scene, delta, reduced));
        for TimelineChunk { advanced, changes, .. } in &mut chunks {
            advanced.drain(..).for_each(|advanced| self.apply_timeline(graph, advanced, changes));
        }
        self.timeline_chunks = chunks;
    }

    /// The nodes whose timelines are playing in real time.
    pub(crate) fn playing_in_real_time(&mut self, graph: &SceneGraph) -> Vec<NodeId> {
        let all = graph.stores.each::<Timeline>().take(if self.may_have_real_time { usize::MAX } else { 0 });
        let mut playing: Vec<_> = all.filter(|(_, it)| it.real_time && it.is_playing()).map(|(node, _)| node).collect();
        self.may_have_real_time = !playing.is_empty();
        playing.retain(|node| graph.nodes.is_active(node.slot()));
        playing
    }

    /// Plays one of those on, between two steps.
    pub(crate) fn advance_in_real_time(&mut self, graph: &mut SceneGraph, node: NodeId, seconds: f64, reduced: bool) {
        let Some(timeline) = graph.stores.component_mut::<Timeline>(node.slot()) else { return };
        let clock = timeline.clock();
        let (before, first_speed) = (clock.now(), if clock.fresh { timeline.speed } else { 0.0 });
        let (span, is_over) = (timeline.advance(seconds, reduced), timeline.has_run_out());
        self.apply_timeline(graph, Advanced { node, before, span, first_speed, is_over, sampled: None }, &[]);
    }

    fn apply_timeline(&mut self, graph: &mut SceneGraph, advanced: Advanced, changes: &[Change]) {
        let Advanced { node, before, span, first_speed, is_over, sampled } = advanced;
        let (has_markers, is_spent) = match sampled {
            Some(Sampled { changes: own, has_markers, is_spent }) => {
                self.write_channels(graph, changes[own].iter().copied(), true);
                (has_markers, is_spent)
            }
            None => self.show_timeline(graph, node, Some(before)),
        };
        if has_markers && let Some(timeline) = graph.stores.component::<Timeline>(node.slot()) {
            let markers = timeline.markers_in(span, first_speed, false);
            self.pending_events.extend(markers.map(|name| PendingEvent::Marker(MarkerReached { node, name })));
        }
        if is_over || (is_spent && graph.has::<TemporaryNode>(node)) {
            self.ended.push(node);
        }
    }
}
