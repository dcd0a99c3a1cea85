//! State machines.

use std::sync::Arc;

use fourfold_animation::Clip;
use fourfold_core::{Error, ErrorCode, NodeId, Result, require};
use fourfold_graph::Event;
use serde::{Deserialize, Serialize};

use super::active_clip::{ActiveClip, Source};
use super::layer::LayerId;
use super::parameter::{Condition, Parameters, Test};
use super::tree::BlendTree;

/// A state machine took a transition. It is emitted on the animator's node, in the step in which the cross-fade begins.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct StateEntered {
    /// The animator's node.
    pub node: NodeId,
    /// The machine's layer.
    pub layer: LayerId,
    /// The state's name.
    pub state: Arc<str>,
}

impl Event for StateEntered {}

/// A clip or a blend, with a name that transitions know it by.
#[derive(Clone, Debug)]
#[must_use]
pub struct State {
    name: Arc<str>,
    tree: BlendTree,
    looping: bool,
    speed: f32,
}

impl State {
    /// A state that loops a clip or a blend.
    pub fn new(name: &str, tree: impl Into<BlendTree>) -> Self {
        Self { name: name.into(), tree: tree.into(), looping: true, speed: 1.0 }
    }

    /// Has it play once, and hold its last pose.
    pub fn once(self) -> Self {
        Self { looping: false, ..self }
    }

    /// Sets what the animator's speed is multiplied by in it.
    pub fn speed(self, speed: f32) -> Self {
        Self { speed, ..self }
    }
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
enum Exit {
    AnyTime,
    After(f32),
    AtEnd,
}

/// A way from one state to another, which is taken as soon as all its conditions hold.
#[derive(Clone, Debug)]
#[must_use]
pub struct Transition {
    from: Option<String>,
    to: String,
    conditions: Vec<Condition>,
    exit: Exit,
    fade: f32,
    interruptible: bool,
}

impl Transition {
    /// From one state to another, with a cut.
    pub fn new(from: &str, to: &str) -> Self {
        Self { from: Some(from.into()), ..Self::from_any(to) }
    }

    /// To a state from any other.
    pub fn from_any(to: &str) -> Self {
        Self { from: None, to: to.into(), conditions: Vec::new(), exit: Exit::AnyTime, fade: 0.0, interruptible: true }
    }

    /// Adds a condition.
    pub fn when(mut self, condition: impl Into<Condition>) -> Self {
        self.conditions.push(condition.into());
        self
    }

    /// Has it wait until the state that it leaves has played this many of its own seconds.
    pub fn after(self, seconds: f32) -> Self {
        Self { exit: Exit::After(seconds), ..self }
    }

    /// Has it wait until the state that it leaves has played through once.
    pub fn at_end(self) -> Self {
        Self { exit: Exit::AtEnd, ..self }
    }

    /// Has it cross-fade over this many seconds.
    pub fn fade(self, seconds: f32) -> Self {
        Self { fade: seconds, ..self }
    }

    /// Lets no other transition begin until its cross-fade has ended.
    pub fn uninterruptible(self) -> Self {
        Self { interruptible: false, ..self }
    }
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Route {
    from: Option<usize>,
    pub(super) to: usize,
    /// Each with its parameter's index.
    tests: Vec<(usize, Test)>,
    exit: Exit,
    pub(super) fade: f32,
    pub(super) interruptible: bool,
}

impl Route {
    pub(super) fn use_triggers(&self, parameters: &mut Parameters) {
        self.tests
            .iter()
            .filter(|(_, test)| *test == Test::Triggered)
            .for_each(|&(index, _)| parameters.use_trigger(index));
    }
}

/// States, and the transitions between them. It starts in its first state. In each step it takes at most one
/// transition, the first in the list that can be taken. Any number of animators can run it.
#[derive(Clone, Debug)]
pub struct StateMachine {
    states: Vec<State>,
    transitions: Vec<Transition>,
}

impl StateMachine {
    /// A machine of these states and transitions.
    ///
    /// # Errors
    ///
    /// There is no state, two have one name, a transition names an unknown one, or a time is negative or not finite.
    pub fn new(
        states: impl IntoIterator<Item = State>,
        transitions: impl IntoIterator<Item = Transition>,
    ) -> Result<Self> {
        let machine = Self { states: states.into_iter().collect(), transitions: transitions.into_iter().collect() };
        require!(!machine.states.is_empty(), "a state machine needs a state");
        for (index, State { name, speed, .. }) in machine.states.iter().enumerate() {
            require!(machine.find(name)? == index, "two states are named {name:?}");
            require!(speed.is_finite(), "the speed of the state {name:?} is not finite");
        }
        machine.routes(&mut Parameters::default())?;
        Ok(machine)
    }

    fn find(&self, name: &str) -> Result<usize> {
        self.states.iter().position(|state| *state.name == *name).ok_or_else(|| {
            let names: Vec<_> = self.states.iter().map(|state| &state.name).collect();
            Error::new(ErrorCode::NotFound, format!("there is no state {name:?}, only {names:?}"))
        })
    }

    fn routes(&self, parameters: &mut Parameters) -> Result<Vec<Route>> {
        let mut route = |&Transition { ref from, ref to, ref conditions, exit, fade, interruptible }: &Transition| {
            for seconds in [fade, if let Exit::After(seconds) = exit { seconds } else { 0.0 }] {
                require!(seconds >= 0.0 && seconds.is_finite(), "its {seconds} s are negative or not finite");
            }
            let mut test = |&Condition { name, test }| {
                test.check().and(parameters.declare(name, test.kind())).map(|at| (at, test))
            };
            let (from, tests) =
                (from.as_ref().map(|from| self.find(from)).transpose()?, conditions.iter().map(&mut test));
            Ok(Route { from, to: self.find(to)?, tests: tests.collect::<Result<_>>()?, exit, fade, interruptible })
        };
        let routes = self.transitions.iter().map(|transition| {
            route(transition)
                .map_err(|error: Error| error.context(format_args!("the transition to {:?}", transition.to)))
        });
        routes.collect()
    }

    pub(super) fn resolve(&self, clips: &[Clip], parameters: &mut Parameters) -> Result<Machine> {
        let routes = self.routes(parameters)?;
        let states = self.states.iter().map(|State { name, tree, looping, speed }| {
            let source =
                tree.resolve(clips, parameters).map_err(|error| error.context(format_args!("the state {name:?}")))?;
            Ok(Stop { name: name.clone(), source, looping: *looping, speed: *speed })
        });
        Ok(Machine { states: states.collect::<Result<_>>()?, routes })
    }
}

#[derive(Debug, Serialize, Deserialize)]
struct Stop {
    name: Arc<str>,
    source: Source,
    looping: bool,
    speed: f32,
}

/// A state machine whose names have been found in one animator.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Machine {
    states: Vec<Stop>,
    routes: Vec<Route>,
}

impl Machine {
    pub(super) fn check(&self, state: usize, bounds: super::Bounds) -> Result<()> {
        let mut named = self.routes.iter().map(|route| route.to).chain([state]);
        require!(named.all(|state| state < self.states.len()), "a state machine names a state that it lacks");
        for Route { tests, fade, .. } in &self.routes {
            let is_sound = *fade >= 0.0 && fade.is_finite() && tests.iter().all(|test| test.0 < bounds.parameters);
            require!(is_sound, "a transition's fade or conditions are not sound");
        }
        (0..self.states.len()).try_for_each(|state| self.active_clip(state, 0.0).check(bounds))
    }

    pub(super) fn name(&self, state: usize) -> &Arc<str> {
        &self.states[state].name
    }

    pub(super) fn clips(&self) -> impl Iterator<Item = usize> {
        self.states.iter().flat_map(|state| state.source.clips())
    }

    pub(super) fn active_clip(&self, state: usize, fade: f32) -> ActiveClip {
        let Stop { source, looping, speed, .. } = &self.states[state];
        ActiveClip::new(source.clone(), *looping, *speed, fade)
    }

    /// The transition to take from a state, which `voice` plays.
    pub(super) fn route(&self, state: usize, voice: &ActiveClip, parameters: &Parameters) -> Option<&Route> {
        self.routes.iter().find(|route| {
            let is_time = match route.exit {
                Exit::AnyTime => true,
                Exit::After(seconds) => voice.has_played(seconds.into()),
                Exit::AtEnd => voice.has_played(voice.length()),
            };
            route.from.map_or(route.to != state, |from| from == state)
                && is_time
                && route.tests.iter().all(|&(index, test)| test.passes(parameters.get(index)))
        })
    }
}
