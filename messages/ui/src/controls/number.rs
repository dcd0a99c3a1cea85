//! A control for a number with a unit, and the reading of what is typed into it.

use std::f64::consts::{PI, TAU};
use std::ops::RangeInclusive;

use fourfold_core::{Result, require, setters};
use serde::{Deserialize, Serialize};

/// Units that can be typed for each other, each with its size.
const UNITS: [&[(&str, f64)]; 9] = [
    &[("m", 1.0), ("mm", 1e-3), ("cm", 1e-2), ("km", 1e3), ("um", 1e-6), ("µm", 1e-6), ("in", 0.0254), ("ft", 0.3048)],
    &[("rad", 1.0), ("°", PI / 180.0), ("deg", PI / 180.0), ("turn", TAU)],
    &[("kg", 1.0), ("g", 1e-3), ("t", 1e3), ("lb", 0.453_592_37)],
    &[("s", 1.0), ("ms", 1e-3), ("min", 60.0), ("h", 3600.0)],
    &[("m/s", 1.0), ("mm/s", 1e-3), ("km/h", 1.0 / 3.6), ("mph", 0.44704)],
    &[("rad/s", 1.0), ("°/s", PI / 180.0), ("deg/s", PI / 180.0), ("rpm", TAU / 60.0)],
    &[("N", 1.0), ("kN", 1e3), ("lbf", 4.448_221_615_260_5)],
    &[("Pa", 1.0), ("kPa", 1e3), ("MPa", 1e6), ("bar", 1e5), ("psi", 6_894.757_293_168)],
    &[("Hz", 1.0), ("kHz", 1e3), ("MHz", 1e6)],
];

/// The finite number that some text starts with, and the rest.
pub(super) fn split_number(text: &str) -> Option<(f64, &str)> {
    let text = text.trim();
    let longest = text.bytes().take(40).take_while(|byte| b"0123456789.+-eE".contains(byte)).count();
    let found = (1..=longest).rev().find_map(|end| Some((text[..end].parse::<f64>().ok()?, text[end..].trim_start())));
    found.filter(|(number, _)| number.is_finite())
}

/// A control for a number that is typed, with a unit. It emits `NumberChanged` on Enter, when it loses the keyboard, and for each
/// press of an arrow.
///
/// The user may type another unit of the same kind, such as `25 mm` into a field of metres, or `90 deg` into one of radians. Text that
/// is no such number changes nothing.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
#[must_use]
pub struct NumberField {
    /// Its name, for screen readers and tests. It is not shown.
    pub label: String,
    /// Its value, in its unit.
    pub value: f64,
    /// What is shown after the value.
    pub unit: String,
    /// The least value that the user can give it.
    pub min: Option<f64>,
    /// The greatest.
    pub max: Option<f64>,
    /// How far an arrow moves it, 1 by default. Page Up and Page Down go ten times as far.
    pub step: f64,
    /// The most decimals that are shown, 3 by default and up to 15. The value keeps the rest.
    pub decimals: u8,
}

impl NumberField {
    /// One that has zero, and no unit or range.
    pub fn new(label: impl Into<String>) -> Self {
        Self { label: label.into(), value: 0.0, unit: String::new(), min: None, max: None, step: 1.0, decimals: 3 }
    }

    setters! {
        /// Sets its value.
        value: f64;
        /// Sets its unit.
        unit: impl Into<String> => Into::into;
        /// Sets how far an arrow moves it.
        step: f64;
        /// Sets the most decimals that are shown.
        decimals: u8;
    }

    /// Sets the least and the greatest value that the user can give it.
    pub fn range(self, range: RangeInclusive<f64>) -> Self {
        let [min, max] = [*range.start(), *range.end()].map(|end| Some(end).filter(|end| !end.is_infinite()));
        Self { min, max, ..self }
    }

    /// Its value and its unit, as it shows them.
    pub fn text(&self) -> String {
        let (value, decimals) = (self.value + 0.0, usize::from(self.decimals));
        let plain = format!("{value:.decimals$}");
        let plain = if decimals > 0 { plain.trim_end_matches('0').trim_end_matches('.') } else { &plain };
        let number = match plain {
            "-0" => "0".into(),
            _ if value.abs() >= 1e12 => format!("{value:.decimals$e}"),
            _ => plain.to_owned(),
        };
        format!("{number}{}{}", if self.unit.is_empty() || self.unit == "°" { "" } else { " " }, self.unit)
    }

    /// The value that some typed text means, if it means any. A comma may stand for the decimal point, unless it may as well part
    /// thousands.
    pub fn parse(&self, text: &str) -> Option<f64> {
        let text = match text.trim().split_once(',') {
            Some((whole, rest)) if whole.ends_with("-0") || whole == "0" => format!("{whole}.{rest}"),
            Some((whole, rest)) if rest.bytes().take_while(u8::is_ascii_digit).count() != 3 => {
                format!("{whole}.{rest}")
            }
            _ => text.to_owned(),
        }
        .replace('−', "-");
        let (number, unit) = split_number(&text)?;
        if unit.is_empty() || unit == self.unit {
            return Some(number);
        }
        let size_in = |kind: &[(&str, f64)], unit: &str| kind.iter().find(|it| it.0 == unit).map(|it| it.1);
        UNITS.iter().find_map(|kind| Some(number * size_in(kind, unit)? / size_in(kind, &self.unit)?))
    }

    /// The nearest value that the user can give it.
    #[doc(hidden)]
    pub fn fit(&self, value: f64) -> f64 {
        value.max(self.min.unwrap_or(f64::MIN)).min(self.max.unwrap_or(f64::MAX))
    }

    pub(super) fn check(&self) -> Result<()> {
        let Self { value, min, max, step, decimals, .. } = *self;
        require!(value.is_finite(), "the number field's value {value} is not finite");
        let (min, max) = (min.unwrap_or(f64::MIN), max.unwrap_or(f64::MAX));
        require!(min <= max && min.is_finite() && max.is_finite(), "the number field's range is empty or not finite");
        require!(step > 0.0 && step.is_finite(), "the number field's step {step} is not positive and finite");
        require!(decimals <= 15, "a number field shows at most 15 decimals, not {decimals}");
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn typed_units_are_converted_and_other_text_is_refused() {
        let metres = NumberField::new("").unit("m");
        for (typed, meant) in [("25 mm", 0.025), ("2ft", 0.6096), ("1,5", 1.5), ("0,125", 0.125), (" −3e2 m ", -300.0)]
        {
            assert!((metres.parse(typed).unwrap() - meant).abs() < 1e-12, "{typed}");
        }
        assert_eq!(["", "m", "3 kg", "1,500", "1e999", "NaN", "1.2.3"].map(|typed| metres.parse(typed)), [None; 7]);
        assert!((NumberField::new("").unit("rad").parse("90°").unwrap() - PI / 2.0).abs() < 1e-12);
    }

    #[test]
    fn a_value_is_shown_without_trailing_zeros() {
        let shown = |value, decimals| NumberField::new("").unit("m").value(value).decimals(decimals).text();
        assert_eq!(
            [shown(1.5, 3), shown(100.0, 3), shown(100.0, 0), shown(-1e-9, 3)],
            ["1.5 m", "100 m", "100 m", "0 m"]
        );
    }
}
