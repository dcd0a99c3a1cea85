//! The fingers and pens that are down. Each stays with the node that it came down on.

use fourfold_graph::SceneGraph;
use fourfold_protocol::{PointerTarget, TouchPhase};
use glam::Vec2;
use serde::{Deserialize, Serialize};

use super::Input;
use super::events::{TouchBegan, TouchEnded, TouchMoved};
use super::pointer::{pick_widget, post_at, target};
use crate::physics::Physics;
use crate::picking::{self, Pick, Picking};

/// Any more at once are ignored.
const TOUCH_LIMIT: usize = 64;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Contact {
    pub(super) id: u64,
    pub(super) aim: PointerTarget,
    /// Where it came down.
    pub(super) pick: Option<Pick>,
    pub(super) is_captured: bool,
}

impl Contact {
    /// Where it is now for its node.
    fn beside(&self, graph: &SceneGraph, physics: &Physics) -> Option<Pick> {
        let Pick { node, node_point, .. } = self.pick.filter(|pick| graph.contains(pick.node))?;
        let on_widget = || {
            pick_widget(graph, node, self.aim.widget.filter(|it| it.0 == node).map_or(node_point.truncate(), |it| it.1))
        };
        Some(picking::pick_beside(graph, physics, node, node_point, &self.aim.sight).unwrap_or_else(on_widget))
    }

    fn end(self, graph: &mut SceneGraph, physics: &Physics, cancelled: bool) {
        post_at(graph, physics, self.beside(graph, physics), &self.aim, |at| TouchEnded::at(at, self.id, cancelled));
    }
}

impl Input {
    /// The id of each finger or pen that is down, from the first to the latest, and where it is in logical pixels.
    pub fn touches(&self) -> impl Iterator<Item = (u64, Vec2)> {
        self.pointing.touches.iter().filter_map(|it| Some((it.id, it.aim.sight.on_screen?)))
    }

    pub(crate) fn capture_touch(&mut self, id: u64) {
        self.pointing.touches.iter_mut().for_each(|it| it.is_captured |= it.id == id);
    }

    pub(super) fn cancel_touches(&mut self, graph: &mut SceneGraph, physics: &Physics) {
        self.pointing.touches.drain(..).for_each(|contact| contact.end(graph, physics, true));
    }

    pub(super) fn touch(
        &mut self,
        graph: &mut SceneGraph,
        physics: &Physics,
        picking: &Picking,
        (id, phase): (u64, TouchPhase),
        aim: PointerTarget,
    ) {
        let touches = &mut self.pointing.touches;
        let known = touches.iter().position(|it| it.id == id).inspect(|&index| touches[index].aim = aim);
        match (phase, known) {
            (TouchPhase::Began, None) if touches.len() < TOUCH_LIMIT => {
                let pick = target(graph, physics, picking, &aim);
                touches.push(Contact { id, aim, pick, is_captured: false });
                post_at(graph, physics, pick, &aim, |at| TouchBegan::at(at, id));
            }
            (TouchPhase::Moved, Some(index)) => {
                post_at(graph, physics, touches[index].beside(graph, physics), &aim, |at| TouchMoved::at(at, id))
            }
            (TouchPhase::Ended | TouchPhase::Cancelled, Some(index)) => {
                touches.remove(index).end(graph, physics, phase == TouchPhase::Cancelled)
            }
            _ => {}
        }
    }
}
