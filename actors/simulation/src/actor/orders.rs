//! Commands on their way into the world, now or before a given step.

use std::collections::{BTreeMap, VecDeque};

use fourfold_messages::{Result, WarningCode, catching};

use crate::{Command, World};

type Apply = Box<dyn FnOnce(&mut World) -> Result<()> + Send>;

/// A command of any type, and the step that it is for.
pub struct Order {
    name: &'static str,
    step: Option<u64>,
    apply: Apply,
}

impl Order {
    /// `step` is the count of steps that will have finished when it is applied, or `None` for at once. `ticket` is
    /// dropped when the order is.
    pub fn new<C: Command>(command: C, step: Option<u64>, ticket: impl Send + 'static) -> Self {
        let apply = move |world: &mut World| {
            drop(ticket);
            command.apply(world)
        };
        Self { name: C::NAME, step, apply: Box::new(apply) }
    }

    fn carry_out(self, world: &mut World) -> Result<()> {
        let Self { name, apply, .. } = self;
        let outcome = catching(|| Ok(apply(world))).and_then(|applied| world.conclude_call().map(|()| applied));
        if let Err(error) = outcome.map_err(|error| error.context(format_args!("the command {name}")))? {
            world.warn(WarningCode::CommandFailed, None, format_args!("the command {name} failed: {error:#}"));
        }
        Ok(())
    }
}

/// Orders for later steps. They are input and not state, so they are outside the world and its hash.
#[derive(Default)]
pub(super) struct Orders(BTreeMap<u64, VecDeque<Order>>);

impl Orders {
    pub(super) fn take(&mut self, order: Order, world: &mut World) -> Result<()> {
        let now = world.time.step;
        match order.step {
            Some(step) if step >= now => {
                self.0.entry(step).or_default().push_back(order);
                return Ok(());
            }
            Some(step) => {
                let message =
                    format_args!("the command {} for step {step} came late, and was applied at {now}", order.name);
                world.warn(WarningCode::CommandLate, None, message);
            }
            None => {}
        }
        order.carry_out(world)
    }

    /// Applies the orders for the step that is about to begin, in the order in which they came.
    pub(super) fn carry_out_due(&mut self, world: &mut World) -> Result<()> {
        self.0.remove(&world.time.step).into_iter().flatten().try_for_each(|order| order.carry_out(world))
    }
}
