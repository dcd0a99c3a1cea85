//! Showing a scene's numbers in its units, and reading those that a user types.

use std::fmt;

use fourfold_core::{Error, ErrorCode, Result};

use crate::Units;

/// What a number measures.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Quantity {
    /// A length.
    Length,
    /// A mass.
    Mass,
    /// A time.
    Time,
    /// An angle.
    Angle,
    /// A length in a unit of time.
    Speed,
    /// An angle in a unit of time.
    AngularSpeed,
    /// A change of speed in a unit of time.
    Acceleration,
}

/// A number with its unit. It prints with the precision that it is given, as in `{:.1}`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Measurement {
    /// The number.
    pub value: f32,
    /// What follows it, such as `mm/s`.
    pub symbol: String,
}

impl fmt::Display for Measurement {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.value.fmt(f)?;
        write!(f, "{}{}", if self.symbol.starts_with('°') { "" } else { " " }, self.symbol)
    }
}

impl Units {
    /// The size of the unit in which a quantity is shown, in the one that calls take.
    fn shown_size(&self, quantity: Quantity) -> f64 {
        let (time, angle) = (self.time.size(), self.angle.size());
        match quantity {
            Quantity::Length | Quantity::Mass => 1.0,
            Quantity::Time => time,
            Quantity::Angle => angle,
            Quantity::Speed => 1.0 / time,
            Quantity::AngularSpeed => angle / time,
            Quantity::Acceleration => 1.0 / (time * time),
        }
    }

    /// The unit in which a quantity is shown.
    pub fn symbol(&self, quantity: Quantity) -> String {
        let (length, time, angle) = (self.length.symbol(), self.time.symbol(), self.angle.symbol());
        match quantity {
            Quantity::Length => length.into(),
            Quantity::Mass => self.mass.symbol().into(),
            Quantity::Time => time.into(),
            Quantity::Angle => angle.into(),
            Quantity::Speed => format!("{length}/{time}"),
            Quantity::AngularSpeed => format!("{angle}/{time}"),
            Quantity::Acceleration => format!("{length}/{time}²"),
        }
    }

    /// A number as calls give it, in the unit in which it is shown.
    pub fn show(&self, quantity: Quantity, value: f32) -> Measurement {
        Measurement { value: (f64::from(value) / self.shown_size(quantity)) as f32, symbol: self.symbol(quantity) }
    }

    /// A number that is typed as it would be shown, with or without its unit, as calls take it.
    ///
    /// # Errors
    ///
    /// It is not a finite number, or has another unit.
    pub fn parse(&self, quantity: Quantity, text: &str) -> Result<f32> {
        let (text, symbol) = (text.trim(), self.symbol(quantity));
        let number = text.strip_suffix(&symbol).unwrap_or(text).trim_end().parse::<f64>().ok();
        let value = number.map(|number| (number * self.shown_size(quantity)) as f32).filter(|it| it.is_finite());
        value.ok_or_else(|| Error::new(ErrorCode::InvalidValue, format!("{text:?} is not a number of {symbol}")))
    }
}
