//! The keyboard's focus, and what the user does to widgets.

use fourfold_core::{NodeId, Result};
use fourfold_graph::SceneGraph;
use fourfold_ui::Action;

use super::Input;
use crate::physics::Physics;
use crate::widgets::{Activated, Blurred, BoxSelected, Focused, Resized};
use crate::{picking, widgets};

impl Input {
    pub(crate) fn set_focus(&mut self, graph: &mut SceneGraph, node: impl Into<Option<NodeId>>) -> Result<()> {
        let (before, node) = (self.focused(graph), node.into());
        node.map(|node| graph.nodes.slot(node)).transpose()?;
        self.focus = node;
        if before != node {
            before.into_iter().for_each(|node| graph.events.post(Some(node), || Blurred { node }));
            node.into_iter().for_each(|node| graph.events.post(Some(node), || Focused { node }));
        }
        Ok(())
    }

    pub(crate) fn focused(&self, graph: &SceneGraph) -> Option<NodeId> {
        self.focus.filter(|&node| graph.contains(node))
    }

    pub(crate) fn act(&mut self, graph: &mut SceneGraph, physics: &mut Physics, action: &Action) {
        match *action {
            Action::Focus(node) => _ = self.set_focus(graph, node),
            Action::Resize(node, size, pixels) if graph.contains(node) => {
                graph.events.post(Some(node), || Resized { node, size, pixels });
            }
            Action::Activate(node) if widgets::is_workable(graph, node) => {
                graph.events.post(Some(node), || Activated { node })
            }
            Action::Set(node, ref value) if widgets::is_workable(graph, node) => {
                widgets::set_control(graph, node, value)
            }
            Action::Carry(node, ref moves) if widgets::is_workable(graph, node) => {
                self.carry(graph, physics, node, moves)
            }
            Action::Release(_) => self.end_carry(graph, physics),
            Action::Enclose(node, clip_from_world, layers) if widgets::is_workable(graph, node) => {
                let nodes = picking::enclosed(graph, clip_from_world, layers);
                graph.events.post(Some(node), || BoxSelected { node, nodes });
            }
            _ => {}
        }
    }
}
