//! The pointer in the scene: what it is over, what it pressed, and what has captured it.

use fourfold_messages::{Aim, NodeId, PointerButton, Ray, Result, Sight};
use glam::{Vec2, Vec3};
use serde::{Deserialize, Serialize};

use super::events::{Touchpoint, is_pointer_heard};
use super::{
    Click, DoubleClick, Drag, DragEnd, DragStart, Draggable, Pinch, PointerDown, PointerEnter, PointerLeave,
    PointerMove, PointerUp, Rotate, Wheel,
};
use crate::{Event, Pick, World};

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Press {
    pub(super) button: PointerButton,
    pub(super) aim: Aim,
    pub(super) pick: Option<Pick>,
    dragging: bool,
}

/// It depends on the display, and on who listens, so it is stored but is outside the state hash.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Pointing {
    pub(super) aim: Option<Aim>,
    pub(super) ray: Option<Ray>,
    /// The last thing that it was over.
    latest: Option<Pick>,
    /// What it is over, and the ancestors of that.
    hovered: Vec<NodeId>,
    press: Option<Press>,
    captor: Option<NodeId>,
}

impl Pointing {
    pub(super) fn persistent(&self) -> Self {
        let persistent = |pick: Option<Pick>| pick.filter(|pick| !pick.node.is_transient());
        Self {
            latest: persistent(self.latest),
            hovered: self.hovered.iter().copied().filter(|node| !node.is_transient()).collect(),
            press: self.press.map(|press| Press { pick: persistent(press.pick), ..press }),
            captor: self.captor.filter(|node| !node.is_transient()),
            ..*self
        }
    }

    /// Whether it is over a transient node, or holds one.
    pub(crate) fn is_on_transient(&self) -> bool {
        let pressed = self.press.and_then(|press| press.pick).map(|pick| pick.node);
        self.hovered.iter().copied().chain(pressed).chain(self.captor).any(NodeId::is_transient)
    }
}

impl World {
    /// Has the pointer's events go to a node, wherever the pointer goes, until the button that is down comes up. The
    /// drag does not steer the camera meanwhile. With no button down it does nothing.
    pub fn capture_pointer(&mut self, node: NodeId) -> Result<()> {
        self.nodes.slot(node)?;
        self.input.pointing.captor = self.input.pointing.press.map(|_| node);
        Ok(())
    }

    /// Ends a capture early.
    pub fn release_pointer(&mut self) {
        self.input.pointing.captor = None;
    }

    pub(crate) fn is_pointer_held(&self) -> bool {
        let Pointing { hovered, press, captor, .. } = &self.input.pointing;
        let would_grab = match press {
            Some(press) => self.draggable(press).is_some(),
            None => hovered.iter().any(|&node| self.has::<Draggable>(node)),
        };
        would_grab || captor.is_some_and(|node| self.contains(node))
    }

    /// What is under the pointer. It is not looked for unless something depends on it.
    fn target(&self, aim: &Aim) -> Option<Pick> {
        if !is_pointer_heard(&self.events) && self.stores.each::<Draggable>().next().is_none() {
            return None;
        }
        let widget =
            aim.widget.filter(|&(node, _)| self.is_workable(node)).map(|(node, at)| self.pick_widget(node, at));
        self.pick(aim.sight).filter(|_| aim.widget.is_none() || widget.is_some()).or(widget)
    }

    fn pick_widget(&self, node: NodeId, at: Vec2) -> Pick {
        let point = at.extend(0.0);
        Pick { node, body: self.body_above(node.slot()), point, local_point: point, node_point: point }
    }

    /// Where the pointer is for a node that it need not be over.
    fn beside(&self, node: NodeId, aim: &Aim) -> Option<Pick> {
        self.nodes.slot(node).ok()?;
        let pointing = &self.input.pointing;
        let known = pointing.press.and_then(|press| press.pick).or(pointing.latest).filter(|pick| pick.node == node);
        let through = known.map_or(Vec3::ZERO, |pick| pick.node_point);
        let on_widget = || self.pick_widget(node, aim.widget.map_or(through.truncate(), |(_, at)| at));
        Some(self.pick_beside(node, through, &aim.sight).unwrap_or_else(on_widget))
    }

    fn captor_or_target(&self, aim: &Aim) -> Option<Pick> {
        self.input.pointing.captor.and_then(|node| self.beside(node, aim)).or_else(|| self.target(aim))
    }

    fn tell<E: Event>(&mut self, pick: Option<Pick>, aim: &Aim, event: impl FnOnce(Touchpoint) -> E) {
        if let Some(pick) = pick.filter(|_| self.events.is_heard::<E>()) {
            let (Aim { kind, pressure, modifiers, .. }, position) = (*aim, aim.sight.on_screen.unwrap_or_default());
            let ray = self.ray_in(aim.sight, None).unwrap_or(Sight::through(position));
            self.events.post(Some(pick.node), || event(Touchpoint { pick, ray, kind, pressure, position, modifiers }));
        }
    }

    fn hover(&mut self, pick: Option<Pick>, aim: &Aim) {
        let lineage = pick.into_iter().flat_map(|pick| self.nodes.hierarchy.lineage(pick.node.slot()));
        let now: Vec<NodeId> = lineage.map(|slot| self.nodes.id(slot)).collect();
        let before = std::mem::take(&mut self.input.pointing.hovered);
        let kept = before.iter().rev().zip(now.iter().rev()).take_while(|(a, b)| a == b).count();
        let as_seen_by = |world: &Self, node| match pick {
            Some(pick) if pick.node == node => Some(pick),
            _ => world.beside(node, aim),
        };
        for &node in &before[..before.len() - kept] {
            self.tell(as_seen_by(self, node), aim, PointerLeave::at);
        }
        for &node in now[..now.len() - kept].iter().rev() {
            self.tell(as_seen_by(self, node), aim, PointerEnter::at);
        }
        (self.input.pointing.hovered, self.input.pointing.latest) = (now, pick.or(self.input.pointing.latest));
    }

    pub(super) fn move_pointer(&mut self, aim: Option<Aim>) {
        // A snapshot may have brought back a press that has since ended.
        if aim.is_some_and(|aim| !aim.is_pressed) {
            self.lift_pointer(None, None);
        }
        self.input.pointing.ray = aim.and_then(|aim| self.ray_in(aim.sight, None));
        let (before, press) = (std::mem::replace(&mut self.input.pointing.aim, aim), self.input.pointing.press);
        let Some(aim) = aim else { return before.into_iter().for_each(|before| self.hover(None, &before)) };
        self.carry_grab(&aim.sight);
        let is_watched = self.events.is_heard::<PointerMove>()
            || self.events.is_heard::<PointerEnter>()
            || self.events.is_heard::<PointerLeave>()
            || (press.is_none() && self.stores.each::<Draggable>().next().is_some());
        let pick = if is_watched { self.captor_or_target(&aim) } else { None };
        self.hover(pick, &aim);
        self.tell(pick, &aim, PointerMove::at);
        if let Some(Press { button, pick: Some(pressed), dragging: true, .. }) = press {
            self.tell(self.beside(pressed.node, &aim), &aim, |at| Drag::at(at, button));
        }
    }

    pub(super) fn press_pointer(&mut self, button: PointerButton, aim: Aim) {
        if !aim.is_pressed {
            self.lift_pointer(None, None);
        }
        let pick = self.captor_or_target(&aim);
        self.input.pointing.press.get_or_insert(Press { button, aim, pick, dragging: false });
        self.tell(pick, &aim, |at| PointerDown::at(at, button));
    }

    pub(super) fn begin_drag(&mut self) {
        let Some(press) = self.input.pointing.press.as_mut().filter(|press| !press.dragging) else { return };
        press.dragging = true;
        let press = *press;
        self.tell(press.pick.filter(|pick| self.contains(pick.node)), &press.aim, |at| DragStart::at(at, press.button));
        if let Some(node) = self.grab(&press) {
            self.input.pointing.captor = press.pick.map(|pick| pick.node).or(Some(node));
        }
    }

    /// With no button, it ends the press whichever that was.
    pub(super) fn lift_pointer(&mut self, button: Option<PointerButton>, aim: Option<Aim>) {
        let press = self.input.pointing.press.filter(|press| button.is_none_or(|button| button == press.button));
        let aim = aim.or(self.input.pointing.aim).or(press.map(|press| press.aim));
        if let Some((button, aim)) = button.or(press.map(|press| press.button)).zip(aim) {
            self.tell(self.captor_or_target(&aim), &aim, |at| PointerUp::at(at, button));
            if let Some(Press { pick: Some(pressed), dragging: true, .. }) = press {
                self.tell(self.beside(pressed.node, &aim), &aim, |at| DragEnd::at(at, button));
            }
        }
        if press.is_some() {
            (self.input.pointing.press, self.input.pointing.captor) = (None, None);
            self.let_go();
        }
    }

    pub(super) fn click(&mut self, button: PointerButton, aim: &Aim, double: bool) {
        let pick = self.target(aim);
        self.tell(pick, aim, |at| Click::at(at, button));
        self.tell(pick.filter(|_| double), aim, |at| DoubleClick::at(at, button));
    }

    pub(super) fn turn_wheel(&mut self, notches: Vec2, aim: &Aim) {
        self.input.scrolled += notches;
        let pick = self.events.is_heard::<Wheel>().then(|| self.captor_or_target(aim)).flatten();
        self.tell(pick, aim, |at| Wheel::at(at, notches));
    }

    pub(super) fn gesture(&mut self, scale: f32, angle: f32, aim: &Aim) {
        self.input.gesture += Vec2::new(libm::logf(scale), angle);
        let pick = self.captor_or_target(aim);
        self.tell(pick.filter(|_| scale != 1.0), aim, |at| Pinch::at(at, scale));
        self.tell(pick.filter(|_| angle != 0.0), aim, |at| Rotate::at(at, angle));
    }
}
