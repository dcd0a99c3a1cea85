//! Commands on their way into the world, now or before a given step.

use std::collections::{BTreeMap, VecDeque};

use fourfold_messages::{Result, WarningCode, catching};

use crate::commands::AnyCommand;
use crate::{Command, World};

/// A command of any type, and the step that it is for.
pub struct Order {
    command: Box<dyn AnyCommand>,
    step: Option<u64>,
    _ticket: Box<dyn Send>,
}

impl Order {
    /// `step` is the count of steps that will have finished when it is applied, or `None` for at once. `ticket` is
    /// dropped when the order is.
    pub fn new(command: impl Command, step: Option<u64>, ticket: impl Send + 'static) -> Self {
        Self { command: Box::new(command), step, _ticket: Box::new(ticket) }
    }
}

/// The error is that of a panic or of a handler. The command's own is a warning.
pub(super) fn carry_out(command: Box<dyn AnyCommand>, world: &mut World) -> Result<()> {
    let name = command.name();
    let outcome = catching(|| Ok(command.run(world))).and_then(|applied| world.conclude_call().map(|()| applied));
    world.past.disturbed = true;
    if let Err(error) = outcome.map_err(|error| error.context(format_args!("the command {name}")))? {
        world.warn(WarningCode::CommandFailed, None, format_args!("the command {name} failed: {error:#}"));
    }
    Ok(())
}

/// Orders for later steps. They are input and not state, so they are outside the world and its hash.
#[derive(Default)]
pub(super) struct Orders(BTreeMap<u64, VecDeque<Order>>);

impl Orders {
    /// Keeps an order, or gives back its command if that is to be applied now.
    pub(super) fn take(&mut self, order: Order, world: &mut World) -> Option<Box<dyn AnyCommand>> {
        let now = world.time.step;
        match order.step {
            Some(step) if step >= now => {
                self.0.entry(step).or_default().push_back(order);
                return None;
            }
            Some(step) => warn_of_lateness(&order, step, world),
            None => {}
        }
        Some(order.command)
    }

    /// The next command for the step that is about to begin, or for one that a restore has jumped over.
    pub(super) fn next_due(&mut self, world: &mut World) -> Option<Box<dyn AnyCommand>> {
        let mut due = self.0.first_entry().filter(|due| *due.key() <= world.time.step)?;
        let (step, order) = (*due.key(), due.get_mut().pop_front()?);
        if due.get().is_empty() {
            due.remove();
        }
        if step < world.time.step {
            warn_of_lateness(&order, step, world);
        }
        Some(order.command)
    }
}

fn warn_of_lateness(order: &Order, step: u64, world: &mut World) {
    let (name, now) = (order.command.name(), world.time.step);
    world.warn(
        WarningCode::CommandLate,
        None,
        format_args!("the command {name} for step {step} came late, and was applied at {now}"),
    );
}
