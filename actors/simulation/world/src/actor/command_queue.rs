//! Commands on their way into the world, now or before a given step.

use std::collections::{BTreeMap, VecDeque};

use fourfold_core::{Result, WarningCode, catching};

use crate::world::{AnyCommand, Command, World};

/// A command of any type, and the step that it is for.
pub struct QueuedCommand {
    command: Box<dyn AnyCommand>,
    step: Option<u64>,
    ends_stay: bool,
    _ticket: Box<dyn Send>,
}

impl QueuedCommand {
    /// `step` is the count of steps that will have finished when it is applied, or `None` for at once. `ticket` is
    /// dropped when the order is.
    pub fn new<C: Command>(command: C, step: Option<u64>, ticket: impl Send + 'static) -> Self {
        Self { command: Box::new(command), step, ends_stay: C::ENDS_STAY, _ticket: Box::new(ticket) }
    }
}

/// The error is that of a panic or of a handler. The command's own is a warning.
pub(super) fn carry_out(command: Box<dyn AnyCommand>, world: &mut World) -> Result<()> {
    let name = command.name();
    let outcome = catching(|| Ok(command.run(world))).and_then(|applied| world.conclude_call().map(|()| applied));
    world.note_outside_call();
    if let Err(error) = outcome.map_err(|error| error.context(format_args!("the command {name}")))? {
        world.graph.warn(WarningCode::CommandFailed, None, format_args!("the command {name} failed: {error:#}"));
    }
    Ok(())
}

/// Orders that wait. They are input and not state, so they are outside the world and its hash.
#[derive(Default)]
pub(super) struct CommandQueue {
    by_step: BTreeMap<u64, VecDeque<QueuedCommand>>,
    /// Those that came while the world was in its past, and about how much memory they hold.
    held: VecDeque<QueuedCommand>,
    held_bytes: usize,
}

impl CommandQueue {
    /// Keeps an order, or gives back its command if that is to be applied now.
    pub(super) fn take(&mut self, order: QueuedCommand, world: &mut World) -> Option<Box<dyn AnyCommand>> {
        let is_early = order.step.is_some_and(|step| step >= *world.history().end());
        if world.is_in_past() && !order.command.acts_in_past() && !is_early {
            self.held_bytes += size_of::<QueuedCommand>() + order.command.bytes() + 16;
            self.held.push_back(order);
            return None;
        }
        match order.step {
            Some(step) if step >= world.graph.time.step() => {
                self.by_step.entry(step).or_default().push_back(order);
                return None;
            }
            Some(step) => warn_of_lateness(&order, step, world),
            None => {}
        }
        Some(order.command)
    }

    pub(super) fn has_waiting(&self) -> bool {
        !(self.by_step.is_empty() && self.held.is_empty())
    }

    pub(super) fn held(&self) -> usize {
        self.held.len()
    }

    /// Whether the latest to be held is one that does not wait.
    pub(super) fn skips_waiting(&self) -> bool {
        self.held.back().is_some_and(|order| order.ends_stay)
    }

    pub(super) fn held_bytes(&self) -> usize {
        self.held_bytes
    }

    /// The oldest order that has waited for the present, once the world is there.
    pub(super) fn next_held(&mut self, world: &World) -> Option<QueuedCommand> {
        let order = self.held.pop_front_if(|_| !world.is_in_past())?;
        if self.held.is_empty() {
            (self.held, self.held_bytes) = Default::default();
        }
        Some(order)
    }

    /// The next command for the step that is about to begin, or for one that a restore has jumped over.
    pub(super) fn next_due(&mut self, world: &mut World) -> Option<Box<dyn AnyCommand>> {
        loop {
            let mut due = self.by_step.first_entry().filter(|due| *due.key() <= world.graph.time.step())?;
            let (step, order) = (*due.key(), due.get_mut().pop_front()?);
            if due.get().is_empty() {
                due.remove();
            }
            if world.is_in_past() && !order.command.acts_in_past() {
                self.held.push_back(order);
                continue;
            }
            if step < world.graph.time.step() {
                warn_of_lateness(&order, step, world);
            }
            return Some(order.command);
        }
    }
}

fn warn_of_lateness(order: &QueuedCommand, step: u64, world: &mut World) {
    let (name, now) = (order.command.name(), world.graph.time.step());
    world.graph.warn(
        WarningCode::CommandLate,
        None,
        format_args!("the command {name} for step {step} came late, and was applied at {now}"),
    );
}
