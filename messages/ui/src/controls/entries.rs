//! Controls that take a number or text.

use std::borrow::Cow;
use std::ops::RangeInclusive;

use fourfold_core::{Result, require, setters};
use serde::{Deserialize, Serialize};

use super::Control;

/// A control for a number in a range, which emits `ValueChanged`. With a label, it shows that and its value.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
#[must_use]
pub struct Slider {
    /// Its name.
    pub label: String,
    /// Its value. One outside the range is shown at the nearer end.
    pub value: f32,
    /// The least value.
    pub min: f32,
    /// The greatest value.
    pub max: f32,
    /// The user's values are whole steps from the least. At zero they are any, and a key moves a hundredth of the way.
    pub step: f32,
}

impl Slider {
    /// One that is at the start of its range.
    pub fn new(label: impl Into<String>, range: RangeInclusive<f32>) -> Self {
        Self { label: label.into(), value: *range.start(), min: *range.start(), max: *range.end(), step: 0.0 }
    }

    setters! {
        /// Sets its value.
        value: f32;
        /// Sets the step between the user's values.
        step: f32;
    }

    /// The nearest value that the user can give it.
    #[doc(hidden)]
    pub fn fit(&self, value: f32) -> f32 {
        let (min, step) = (f64::from(self.min), f64::from(self.step));
        let stepped = if step > 0.0 { (min + ((f64::from(value) - min) / step).round() * step) as f32 } else { value };
        stepped.clamp(self.min, self.max)
    }

    /// How far a key moves it.
    #[doc(hidden)]
    pub fn stride(&self) -> f32 {
        if self.step > 0.0 { self.step } else { (self.max - self.min) / 100.0 }
    }

    /// How far along it is, from 0 to 1.
    #[doc(hidden)]
    pub fn share(&self) -> f32 {
        ((self.value - self.min) / (self.max - self.min)).clamp(0.0, 1.0)
    }

    pub(super) fn check(&self) -> Result<()> {
        let Self { value, min, max, step, .. } = *self;
        require!(min < max && (max - min).is_finite(), "the slider's range {min} to {max} is empty or not finite");
        require!(value.is_finite(), "the slider's value {value} is not finite");
        require!(step >= 0.0 && step.is_finite(), "the slider's step {step} is negative or not finite");
        Ok(())
    }
}

/// A control for one line of text, with selection, undo, the clipboard and input methods. It emits `TextChanged`, and
/// `Activated` on Enter.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
#[must_use]
pub struct TextInput {
    /// Its text.
    pub text: String,
    /// What it shows while it is empty, which is also its name.
    pub placeholder: String,
    /// The most characters that the user may put in it: 1,024 by default, and never over 16,384.
    pub limit: usize,
}

impl TextInput {
    /// An empty one.
    pub fn new(placeholder: impl Into<String>) -> Self {
        Self { text: String::new(), placeholder: placeholder.into(), limit: 1024 }
    }

    setters! {
        /// Sets its text.
        text: impl Into<String> => Into::into;
        /// Sets the most characters that the user may put in it.
        limit: usize;
    }
}

/// A control for many lines of text, which wrap and scroll. It is edited as a [`TextInput`] is, and emits `TextChanged`. Enter
/// begins a line, and Control with Enter emits `Activated`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
#[must_use]
pub struct TextArea {
    /// Its text.
    pub text: String,
    /// What it shows while it is empty, which is also its name.
    pub placeholder: String,
    /// The most characters that the user may put in it: 16,384 by default, and never more.
    pub limit: usize,
    /// How far it is scrolled, in logical pixels.
    pub offset: f32,
}

impl TextArea {
    /// An empty one.
    pub fn new(placeholder: impl Into<String>) -> Self {
        Self { text: String::new(), placeholder: placeholder.into(), limit: super::CHARACTER_LIMIT, offset: 0.0 }
    }

    setters! {
        /// Sets its text.
        text: impl Into<String> => Into::into;
        /// Sets the most characters that the user may put in it.
        limit: usize;
    }
}

/// What the controls that are typed into have in common.
pub struct Entry<'a> {
    pub text: Cow<'a, str>,
    /// The most characters that it takes.
    pub room: usize,
    pub has_lines: bool,
}

impl<'a> Entry<'a> {
    pub(super) fn of(control: &'a Control) -> Option<Self> {
        let (text, limit) = match control {
            Control::TextInput(TextInput { text, limit, .. }) | Control::TextArea(TextArea { text, limit, .. }) => {
                (text.into(), *limit)
            }
            Control::NumberField(field) => (field.text().into(), 64 + field.unit.len()),
            _ => return None,
        };
        Some(Self { text, room: limit.min(super::CHARACTER_LIMIT), has_lines: matches!(control, Control::TextArea(_)) })
    }
}
