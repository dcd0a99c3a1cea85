//! What a scene's numbers measure.

use fourfold_core::{Result, require};
use serde::{Deserialize, Serialize};

macro_rules! unit {
    ($(#[$doc:meta])* $name:ident in $base:literal { $($case:ident $symbol:literal $size:expr),* } $($custom:ident)?) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
        #[non_exhaustive]
        pub enum $name {
            $(#[doc = concat!("Written `", $symbol, "`.")] $case,)*
            $(#[doc = concat!("This many ", $base, ".")] $custom(f64),)?
        }

        impl $name {
            #[doc = concat!("How many ", $base, " one of it is.")]
            pub const fn size(self) -> f64 {
                match self {
                    $(Self::$case => $size,)*
                    $(Self::$custom(size) => size,)?
                }
            }

            /// What to write after a number.
            pub const fn symbol(self) -> &'static str {
                match self {
                    $(Self::$case => $symbol,)*
                    $(Self::$custom(_) => "units",)?
                }
            }

            #[doc = concat!("A number of these, in ", $base, ".")]
            pub const fn to_si(self, amount: f32) -> f32 {
                (amount as f64 * self.size()) as f32
            }

            #[doc = concat!("A number of ", $base, ", in these.")]
            pub const fn from_si(self, amount: f32) -> f32 {
                (amount as f64 / self.size()) as f32
            }
        }
    };
}

unit! {
    /// A unit of length.
    ///
    /// ```
    /// # use fourfold_solver::LengthUnit;
    /// let unit = LengthUnit::Millimetre;
    /// assert_eq!((unit.to_si(250.0), unit.from_si(0.5), unit.symbol()), (0.25, 500.0, "mm"));
    /// ```
    LengthUnit in "metres" { Metre "m" 1.0, Centimetre "cm" 0.01, Millimetre "mm" 0.001 } Custom
}
unit! {
    /// A unit of mass.
    MassUnit in "kilograms" { Kilogram "kg" 1.0, Gram "g" 0.001 } Custom
}
unit! {
    /// A unit in which to show times. Calls always take seconds.
    TimeUnit in "seconds" { Second "s" 1.0, Millisecond "ms" 0.001 }
}
unit! {
    /// A unit in which to show angles. Calls always take radians.
    AngleUnit in "radians" { Radian "rad" 1.0, Degree "°" std::f64::consts::PI / 180.0 }
}

/// The units of a physics world. Forces, densities and the like follow from those of length and mass.
///
/// The solver's tolerances, and every default that has a size, are converted to them.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Units {
    /// What one unit of position is.
    pub length: LengthUnit,
    /// What one unit of mass is.
    pub mass: MassUnit,
    /// For showing times.
    pub time: TimeUnit,
    /// For showing angles.
    pub angle: AngleUnit,
}

impl Default for Units {
    fn default() -> Self {
        Self::SI
    }
}

impl Units {
    /// Metres, kilograms, seconds and radians.
    pub const SI: Self = Self::new(LengthUnit::Metre, MassUnit::Kilogram);
    /// Millimetres and kilograms.
    pub const MILLIMETRES: Self = Self::new(LengthUnit::Millimetre, MassUnit::Kilogram);

    /// These units of length and mass, with seconds and radians.
    pub const fn new(length: LengthUnit, mass: MassUnit) -> Self {
        Self { length, mass, time: TimeUnit::Second, angle: AngleUnit::Radian }
    }

    /// Sets the units of times and angles for [`show`](Self::show) and [`parse`](Self::parse).
    #[must_use]
    pub const fn shown_in(self, time: TimeUnit, angle: AngleUnit) -> Self {
        Self { time, angle, ..self }
    }

    pub(crate) fn check(&self) -> Result<()> {
        for size in [self.length.size(), self.mass.size()] {
            require!((1e-6..=1e6).contains(&size), "a unit of {size} metres or kilograms is not from 1e-6 to 1e6");
        }
        Ok(())
    }
}
