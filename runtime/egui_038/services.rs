//! Has egui do what a view wants: the clipboard, the input method, the cursor and accessibility.

use egui::accesskit::{self, ActionRequest, Node};
use egui::{CursorGrab, CursorIcon, Response, ViewportCommand};
use glam::Vec2;

use crate::accesskit_025::Tree;
use crate::{Result, ViewMut};

#[derive(Default)]
pub(super) struct Services {
    is_locked: bool,
    compositions_ended: u32,
    tree: Tree,
    nodes: Vec<(accesskit::NodeId, Node)>,
}

impl Services {
    pub(super) fn serve(&mut self, response: &Response, view: &mut ViewMut<'_>) -> Result<()> {
        let (context, rect, wishes) = (&response.ctx, response.rect, view.wishes());
        let point = |pixel: Vec2| rect.min + egui::vec2(pixel.x, pixel.y) / context.pixels_per_point();
        view.take_copied().into_iter().for_each(|text| context.copy_text(text));
        if wishes.over_text && response.hovered() {
            context.set_cursor_icon(CursorIcon::Text);
        }
        if let Some(caret) = wishes.caret.filter(|_| response.has_focus()) {
            let (rect, purpose) = (egui::Rect::from_min_max(point(caret.min), point(caret.max)), Default::default());
            let should_interrupt_composition = self.compositions_ended != wishes.compositions_ended;
            let ime = egui::output::IMEOutput { purpose, rect, cursor_rect: rect, should_interrupt_composition };
            context.output_mut(|output| output.ime = Some(ime));
        }
        self.compositions_ended = wishes.compositions_ended;
        if std::mem::replace(&mut self.is_locked, wishes.lock_pointer) != wishes.lock_pointer {
            let held = if cfg!(target_os = "macos") { CursorGrab::Locked } else { CursorGrab::Confined };
            context.send_viewport_cmd(ViewportCommand::CursorGrab(if self.is_locked {
                held
            } else {
                CursorGrab::None
            }));
            context.send_viewport_cmd(ViewportCommand::CursorVisible(!self.is_locked));
        }
        if context.accesskit_node_builder(response.id, |_| ()).is_none() {
            return Ok(());
        }

        // egui keeps the children of its nodes itself, so the widgets go into its tree side by side.
        if let Some(update) = self.tree.update(view) {
            self.nodes = update.nodes;
        }
        for (ours, node) in self.nodes.iter().skip(1) {
            let (id, mut node) = (response.id.with(ours.0), node.clone());
            node.clear_children();
            let scale = accesskit::Affine::scale(f64::from(context.pixels_per_point()).recip());
            node.set_transform(accesskit::Affine::translate((f64::from(rect.min.x), f64::from(rect.min.y))) * scale);
            context.accesskit_node_builder(id, |theirs| *theirs = node);
            let is_its = |event: &egui::Event| match event {
                egui::Event::AccessKitActionRequest(request) if request.target_node == id.accesskit_id() => {
                    Some(ActionRequest { target_node: *ours, ..request.clone() })
                }
                _ => None,
            };
            let requests: Vec<_> = context.input(|input| input.events.iter().filter_map(is_its).collect());
            requests.iter().try_for_each(|request| self.tree.perform(view, request))?;
        }
        Ok(())
    }
}
