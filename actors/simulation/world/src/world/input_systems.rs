//! What tools need to work beside an application: the user's input without a listener, and events that stay their own.

use std::any::Any;
use std::sync::Arc;

use fourfold_core::{NodeId, Result, catching, require};
use fourfold_protocol::{EditCommand, Key, Modifiers, PointerButton, ResolvedInput};
use fourfold_ui::Action;

use super::World;
use crate::input::{GamepadPressed, GamepadReleased, KeyPressed, KeyReleased, Typed};
use crate::picking::Pick;

pub(crate) type InputSystem = (Arc<str>, Arc<dyn Fn(&mut World, &UserInput) -> Result<()> + Send + Sync>);

/// What the user has done that no widget took, as an [input system](World::add_input_system) hears it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum UserInput {
    /// A key went down.
    Key(Key, Modifiers),
    /// A shortcut, such as that for undo.
    Edit(EditCommand),
    /// A click of the primary button on the scene, with what it met.
    Click(Option<Pick>, Modifiers),
}

impl World {
    /// Calls `system` with the user's keys, shortcuts and clicks, after the listeners have had them. It takes the place of any other with
    /// its name.
    ///
    /// Unlike a listener it is in no snapshot, and it hears the live user during a replay, when it must not change the state. At other
    /// times a recording holds the state that it leaves.
    pub fn add_input_system(
        &mut self,
        name: &str,
        system: impl Fn(&mut World, &UserInput) -> Result<()> + Send + Sync + 'static,
    ) {
        self.remove_input_system(name);
        self.input_systems.push((name.into(), Arc::new(system)));
    }

    /// Stops calling an input system, and returns whether there was one of that name.
    pub fn remove_input_system(&mut self, name: &str) -> bool {
        self.input_systems.extract_if(.., |(known, _)| **known == *name).count() > 0
    }

    /// Whether a runtime is playing a recording in it.
    pub fn is_replaying(&self) -> bool {
        self.controls.is_replaying
    }

    /// Keeps the events on and below a transient node from the world's listeners and subscriptions, but for those of keys and gamepads.
    /// An application's `on_any` then does not hear a tool's buttons.
    pub fn isolate_events(&mut self, node: NodeId) -> Result<()> {
        self.graph.nodes.slot(node)?;
        require!(
            node.is_transient(),
            "{} is not transient, so its events cannot be isolated",
            self.graph.describe(node)
        );
        self.isolated.retain(|&other| other != node && self.graph.contains(other));
        self.isolated.push(node);
        Ok(())
    }

    pub(super) fn is_isolated(&self, node: Option<NodeId>, event: &dyn Any) -> bool {
        let is_of_keys = event.is::<KeyPressed>()
            || event.is::<KeyReleased>()
            || event.is::<Typed>()
            || event.is::<GamepadPressed>()
            || event.is::<GamepadReleased>();
        let node = node.filter(|&node| node.is_transient() && !is_of_keys && !self.isolated.is_empty());
        // One that has been despawned since may have been a tool's.
        node.is_some_and(|node| {
            !self.contains(node)
                || self
                    .graph
                    .nodes
                    .hierarchy
                    .lineage(node.slot())
                    .any(|slot| self.isolated.contains(&self.graph.nodes.id(slot)))
        })
    }

    /// What input systems hear of an input, if there are any.
    pub(crate) fn user_input(&self, input: &ResolvedInput) -> Option<UserInput> {
        match *input {
            _ if self.input_systems.is_empty() => None,
            ResolvedInput::Key { key, down: true, modifiers } => Some(UserInput::Key(key, modifiers)),
            ResolvedInput::Edit(command) => Some(UserInput::Edit(command)),
            ResolvedInput::Click { button: PointerButton::Primary, aim, .. }
                if aim.widget.is_none() || aim.sees_through =>
            {
                Some(UserInput::Click(self.pick(aim.sight), aim.modifiers))
            }
            _ => None,
        }
    }

    pub(crate) fn run_input_systems(&mut self, input: &UserInput) -> Result<()> {
        self.input_systems.clone().into_iter().try_for_each(|(name, system)| {
            let outcome = catching(|| system(self, input)).and_then(|()| self.conclude_call());
            outcome.map_err(|error| error.context(format_args!("the input system {name:?}")))
        })
    }

    /// During a replay, applies what the live user does to a tool's widget.
    pub(crate) fn act_beside_replay(&mut self, action: &Action) -> Result<()> {
        let is_tools = |node: Option<NodeId>| self.is_isolated(node, &());
        let is_allowed = match *action {
            Action::Focus(node) => [node, self.input.focus].into_iter().all(|it| it.is_none() || is_tools(it)),
            Action::Carry(..) | Action::Release(_) => false,
            _ => is_tools(action.node()),
        };
        if is_allowed {
            self.input.act(&mut self.graph, &mut self.physics, action);
        }
        self.conclude_call()
    }
}
