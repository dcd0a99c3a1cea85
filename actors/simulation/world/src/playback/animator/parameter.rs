//! The values that steer blend trees and state machines.

use std::marker::PhantomData;

use fourfold_core::{Error, ErrorCode, Result, require};
use serde::{Deserialize, Serialize};

/// A named `f32` or `bool` of an animator, which is zero or false until it is set. Make it a constant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Parameter<T>(pub(super) &'static str, PhantomData<T>);

impl<T> Parameter<T> {
    /// The parameter of this name.
    pub const fn new(name: &'static str) -> Self {
        Self(name, PhantomData)
    }
}

impl Parameter<f32> {
    /// Holds while it is more than `value`.
    pub const fn above(self, value: f32) -> Condition {
        Condition { name: self.0, test: Test::Above(value) }
    }

    /// Holds while it is less than `value`.
    pub const fn below(self, value: f32) -> Condition {
        Condition { name: self.0, test: Test::Below(value) }
    }

    /// Holds while it is from `lowest` to `highest`, both included.
    pub const fn within(self, lowest: f32, highest: f32) -> Condition {
        Condition { name: self.0, test: Test::Within([lowest, highest]) }
    }
}

impl Parameter<bool> {
    /// Holds while it has this value.
    pub const fn is(self, value: bool) -> Condition {
        Condition { name: self.0, test: Test::Is(value) }
    }
}

/// A named signal to an animator, which stays set until a transition that waits for it is taken. Make it a constant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Trigger(pub(super) &'static str);

impl Trigger {
    /// The trigger of this name.
    pub const fn new(name: &'static str) -> Self {
        Self(name)
    }
}

/// What a transition waits for. It is made from a [`Parameter`] or a [`Trigger`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Condition {
    pub(super) name: &'static str,
    pub(super) test: Test,
}

impl From<Trigger> for Condition {
    fn from(trigger: Trigger) -> Self {
        Self { name: trigger.0, test: Test::Triggered }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) enum Test {
    Above(f32),
    Below(f32),
    Within([f32; 2]),
    Is(bool),
    Triggered,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) enum Kind {
    Number,
    Switch,
    Trigger,
}

impl Test {
    pub(super) fn kind(self) -> Kind {
        match self {
            Self::Is(_) => Kind::Switch,
            Self::Triggered => Kind::Trigger,
            _ => Kind::Number,
        }
    }

    pub(super) fn check(self) -> Result<()> {
        let [lowest, highest] = match self {
            Self::Above(value) | Self::Below(value) => [value; 2],
            Self::Within(range) => range,
            Self::Is(_) | Self::Triggered => return Ok(()),
        };
        require!(lowest <= highest, "the condition {self:?} can never hold");
        Ok(())
    }

    pub(super) fn passes(self, value: f32) -> bool {
        match self {
            Self::Above(limit) => value > limit,
            Self::Below(limit) => value < limit,
            Self::Within([lowest, highest]) => (lowest..=highest).contains(&value),
            Self::Is(wanted) => (value != 0.0) == wanted,
            Self::Triggered => value != 0.0,
        }
    }
}

/// A trigger that has been used keeps this value to the end of the step, so that every layer sees it.
const SPENT: f32 = -1.0;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Parameters(Vec<(String, Kind, f32)>);

impl Parameters {
    pub(super) fn count(&self) -> usize {
        self.0.len()
    }

    pub(super) fn check(&self) -> Result<()> {
        require!(self.0.iter().all(|(.., value)| value.is_finite()), "a parameter is not finite");
        Ok(())
    }

    /// A parameter's index. One that is new is added.
    pub(super) fn declare(&mut self, name: &str, kind: Kind) -> Result<usize> {
        if self.0.iter().all(|(known, ..)| known != name) {
            self.0.push((name.into(), kind, 0.0));
        }
        self.find(name, kind)
    }

    fn find(&self, name: &str, kind: Kind) -> Result<usize> {
        let index = self.0.iter().position(|(known, ..)| known == name).ok_or_else(|| {
            let names: Vec<_> = self.0.iter().map(|(name, ..)| name).collect();
            Error::new(
                ErrorCode::NotFound,
                format!("no blend or machine of its animator uses {name:?}, only {names:?}"),
            )
        })?;
        require!(self.0[index].1 == kind, "{name:?} is a {:?}, and is used as a {kind:?}", self.0[index].1);
        Ok(index)
    }

    pub(super) fn set(&mut self, name: &str, kind: Kind, value: f32) -> Result<()> {
        require!(value.is_finite(), "the value {value} of {name:?} is not finite");
        self.find(name, kind).map(|index| self.0[index].2 = value)
    }

    pub(super) fn get(&self, index: usize) -> f32 {
        self.0[index].2
    }

    pub(super) fn use_trigger(&mut self, index: usize) {
        self.0[index].2 = SPENT;
    }

    #[inline]
    pub(super) fn spend_triggers(&mut self) {
        for (_, kind, value) in &mut self.0 {
            *value = if *kind == Kind::Trigger && *value == SPENT { 0.0 } else { *value };
        }
    }
}
