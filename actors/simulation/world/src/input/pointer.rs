//! The pointer in the scene: what it is over, what it pressed, and what has captured it.

use fourfold_core::{NodeId, Result};
use fourfold_graph::{Event, SceneGraph};
use fourfold_protocol::{PickRay, PointerButton, PointerTarget};
use fourfold_scene3d::Ray;
use glam::{Vec2, Vec3};
use serde::{Deserialize, Serialize};

use super::Input;
use super::dragging::{Draggable, draggable_under};
use super::events::{
    Click, DoubleClick, Drag, DragEnd, DragStart, Pinch, PointerDown, PointerEnter, PointerInfo, PointerLeave,
    PointerMove, PointerUp, Rotate, Wheel, is_pointer_heard,
};
use super::touches::Contact;
use crate::physics::Physics;
use crate::picking::{Pick, Picking};
use crate::{frames, picking, widgets};

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Press {
    pub(super) button: PointerButton,
    pub(super) aim: PointerTarget,
    pub(super) pick: Option<Pick>,
    dragging: bool,
}

/// It depends on the display, and on who listens, so it is stored but is outside the state hash.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Pointing {
    pub(super) aim: Option<PointerTarget>,
    pub(super) ray: Option<Ray>,
    /// The last thing that it was over.
    latest: Option<Pick>,
    /// What it is over, and the ancestors of that.
    hovered: Vec<NodeId>,
    press: Option<Press>,
    captor: Option<NodeId>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) touches: Vec<Contact>,
}

impl Pointing {
    pub(super) fn persistent(&self) -> Self {
        let persistent = |pick: Option<Pick>| pick.filter(|pick| !pick.node.is_transient());
        Self {
            latest: persistent(self.latest),
            hovered: self.hovered.iter().copied().filter(|node| !node.is_transient()).collect(),
            press: self.press.map(|press| Press { pick: persistent(press.pick), ..press }),
            captor: self.captor.filter(|node| !node.is_transient()),
            touches: self.touches.iter().map(|it| Contact { pick: persistent(it.pick), ..*it }).collect(),
            ..*self
        }
    }

    /// Whether it is over a transient node, or holds one.
    pub(crate) fn is_on_transient(&self) -> bool {
        let pressed = self.press.and_then(|press| press.pick).map(|pick| pick.node);
        let touched = self.touches.iter().filter_map(|it| Some(it.pick?.node));
        self.hovered.iter().copied().chain(pressed).chain(touched).chain(self.captor).any(NodeId::is_transient)
    }
}

impl Input {
    pub(crate) fn capture_pointer(&mut self, graph: &mut SceneGraph, node: NodeId) -> Result<()> {
        graph.nodes.slot(node)?;
        self.pointing.captor = self.pointing.press.map(|_| node);
        Ok(())
    }

    pub(crate) fn release_pointer(&mut self) {
        self.pointing.captor = None;
    }

    pub(crate) fn is_pointer_held(&self, graph: &SceneGraph) -> bool {
        let Pointing { hovered, press, captor, touches, .. } = &self.pointing;
        let would_grab = match press {
            Some(press) => draggable_under(graph, press).is_some(),
            None => hovered.iter().any(|&node| graph.has::<Draggable>(node)),
        };
        would_grab || touches.iter().any(|it| it.is_captured) || captor.is_some_and(|node| graph.contains(node))
    }

    /// Where the pointer is for a node that it need not be over.
    fn beside(&self, graph: &SceneGraph, physics: &Physics, node: NodeId, aim: &PointerTarget) -> Option<Pick> {
        graph.nodes.slot(node).ok()?;
        let pointing = &self.pointing;
        let known = pointing.press.and_then(|press| press.pick).or(pointing.latest).filter(|pick| pick.node == node);
        let through = known.map_or(Vec3::ZERO, |pick| pick.node_point);
        let on_widget = || pick_widget(graph, node, aim.widget.map_or(through.truncate(), |(_, at)| at));
        Some(picking::pick_beside(graph, physics, node, through, &aim.sight).unwrap_or_else(on_widget))
    }

    fn captor_or_target(
        &self,
        graph: &SceneGraph,
        physics: &Physics,
        picking: &Picking,
        aim: &PointerTarget,
    ) -> Option<Pick> {
        self.pointing
            .captor
            .and_then(|node| self.beside(graph, physics, node, aim))
            .or_else(|| target(graph, physics, picking, aim))
    }

    fn hover(&mut self, graph: &mut SceneGraph, physics: &Physics, pick: Option<Pick>, aim: &PointerTarget) {
        let lineage = pick.into_iter().flat_map(|pick| graph.nodes.hierarchy.lineage(pick.node.slot()));
        let now: Vec<NodeId> = lineage.map(|slot| graph.nodes.id(slot)).collect();
        let before = std::mem::take(&mut self.pointing.hovered);
        let kept = before.iter().rev().zip(now.iter().rev()).take_while(|(a, b)| a == b).count();
        let hit_on = |node| pick.filter(|pick| pick.node == node);
        for &node in &before[..before.len() - kept] {
            post_at(
                graph,
                physics,
                hit_on(node).or_else(|| self.beside(graph, physics, node, aim)),
                aim,
                PointerLeave::at,
            );
        }
        for &node in now[..now.len() - kept].iter().rev() {
            post_at(
                graph,
                physics,
                hit_on(node).or_else(|| self.beside(graph, physics, node, aim)),
                aim,
                PointerEnter::at,
            );
        }
        (self.pointing.hovered, self.pointing.latest) = (now, pick.or(self.pointing.latest));
    }

    pub(super) fn move_pointer(
        &mut self,
        graph: &mut SceneGraph,
        physics: &mut Physics,
        picking: &Picking,
        aim: Option<PointerTarget>,
    ) {
        // A snapshot may have brought back a press that has since ended.
        if aim.is_some_and(|aim| !aim.is_pressed) {
            self.lift_pointer(graph, physics, picking, None, None);
        }
        self.pointing.ray = aim.and_then(|aim| frames::ray_in(graph, physics, aim.sight, None));
        let (before, press) = (std::mem::replace(&mut self.pointing.aim, aim), self.pointing.press);
        let Some(aim) = aim else {
            return before.into_iter().for_each(|before| self.hover(graph, physics, None, &before));
        };
        self.carry_grab(graph, physics, &aim.sight);
        let is_watched = graph.events.is_heard::<PointerMove>()
            || graph.events.is_heard::<PointerEnter>()
            || graph.events.is_heard::<PointerLeave>()
            || (press.is_none() && graph.stores.each::<Draggable>().next().is_some());
        let pick = if is_watched { self.captor_or_target(graph, physics, picking, &aim) } else { None };
        self.hover(graph, physics, pick, &aim);
        post_at(graph, physics, pick, &aim, PointerMove::at);
        if let Some(Press { button, pick: Some(pressed), dragging: true, .. }) = press {
            post_at(graph, physics, self.beside(graph, physics, pressed.node, &aim), &aim, |at| Drag::at(at, button));
        }
    }

    pub(super) fn press_pointer(
        &mut self,
        graph: &mut SceneGraph,
        physics: &mut Physics,
        picking: &Picking,
        button: PointerButton,
        aim: PointerTarget,
    ) {
        if !aim.is_pressed {
            self.lift_pointer(graph, physics, picking, None, None);
        }
        let pick = self.captor_or_target(graph, physics, picking, &aim);
        self.pointing.press.get_or_insert(Press { button, aim, pick, dragging: false });
        post_at(graph, physics, pick, &aim, |at| PointerDown::at(at, button));
    }

    pub(super) fn begin_drag(&mut self, graph: &mut SceneGraph, physics: &mut Physics) {
        let Some(press) = self.pointing.press.as_mut().filter(|press| !press.dragging) else { return };
        press.dragging = true;
        let press = *press;
        post_at(graph, physics, press.pick.filter(|pick| graph.contains(pick.node)), &press.aim, |at| {
            DragStart::at(at, press.button)
        });
        if let Some(node) = self.begin_grab(graph, physics, &press) {
            self.pointing.captor = press.pick.map(|pick| pick.node).or(Some(node));
        }
    }

    /// With no button, it ends the press whichever that was.
    pub(super) fn lift_pointer(
        &mut self,
        graph: &mut SceneGraph,
        physics: &mut Physics,
        picking: &Picking,
        button: Option<PointerButton>,
        aim: Option<PointerTarget>,
    ) {
        let press = self.pointing.press.filter(|press| button.is_none_or(|button| button == press.button));
        let aim = aim.or(self.pointing.aim).or(press.map(|press| press.aim));
        if let Some((button, aim)) = button.or(press.map(|press| press.button)).zip(aim) {
            post_at(graph, physics, self.captor_or_target(graph, physics, picking, &aim), &aim, |at| {
                PointerUp::at(at, button)
            });
            if let Some(Press { pick: Some(pressed), dragging: true, .. }) = press {
                post_at(graph, physics, self.beside(graph, physics, pressed.node, &aim), &aim, |at| {
                    DragEnd::at(at, button)
                });
            }
        }
        if press.is_some() {
            (self.pointing.press, self.pointing.captor) = (None, None);
            self.end_grab(graph, physics);
        }
    }

    pub(super) fn turn_wheel(
        &mut self,
        graph: &mut SceneGraph,
        physics: &Physics,
        picking: &Picking,
        notches: Vec2,
        aim: &PointerTarget,
    ) {
        self.scrolled += notches;
        let pick =
            graph.events.is_heard::<Wheel>().then(|| self.captor_or_target(graph, physics, picking, aim)).flatten();
        post_at(graph, physics, pick, aim, |at| Wheel::at(at, notches));
    }

    pub(super) fn note_gesture(
        &mut self,
        graph: &mut SceneGraph,
        physics: &Physics,
        picking: &Picking,
        scale: f32,
        angle: f32,
        aim: &PointerTarget,
    ) {
        self.gesture += Vec2::new(libm::logf(scale), angle);
        let pick = self.captor_or_target(graph, physics, picking, aim);
        post_at(graph, physics, pick.filter(|_| scale != 1.0), aim, |at| Pinch::at(at, scale));
        post_at(graph, physics, pick.filter(|_| angle != 0.0), aim, |at| Rotate::at(at, angle));
    }
}

/// What is under the pointer. It is not looked for unless something depends on it.
pub(super) fn target(graph: &SceneGraph, physics: &Physics, picking: &Picking, aim: &PointerTarget) -> Option<Pick> {
    if !is_pointer_heard(&graph.events) && graph.stores.each::<Draggable>().next().is_none() {
        return None;
    }
    let widget = aim
        .widget
        .filter(|&(node, _)| widgets::is_workable(graph, node))
        .map(|(node, at)| pick_widget(graph, node, at));
    picking.pick(graph, physics, aim.sight).filter(|_| aim.widget.is_none() || widget.is_some()).or(widget)
}

pub(super) fn pick_widget(graph: &SceneGraph, node: NodeId, at: Vec2) -> Pick {
    let point = at.extend(0.0);
    Pick { node, body: picking::body_above(graph, node.slot()), point, local_point: point, node_point: point }
}

pub(super) fn post_at<E: Event>(
    graph: &mut SceneGraph,
    physics: &Physics,
    pick: Option<Pick>,
    aim: &PointerTarget,
    event: impl FnOnce(PointerInfo) -> E,
) {
    if let Some(pick) = pick.filter(|_| graph.events.is_heard::<E>()) {
        let (PointerTarget { kind, pressure, tilt, modifiers, .. }, position) =
            (*aim, aim.sight.on_screen.unwrap_or_default());
        let ray = frames::ray_in(graph, physics, aim.sight, None).unwrap_or(PickRay::through(position));
        graph
            .events
            .post(Some(pick.node), || event(PointerInfo { pick, ray, kind, pressure, tilt, position, modifiers }));
    }
}

pub(super) fn click(
    graph: &mut SceneGraph,
    physics: &Physics,
    picking: &Picking,
    button: PointerButton,
    aim: &PointerTarget,
    double: bool,
) {
    let pick = target(graph, physics, picking, aim);
    post_at(graph, physics, pick, aim, |at| Click::at(at, button));
    post_at(graph, physics, pick.filter(|_| double), aim, |at| DoubleClick::at(at, button));
}
