//! The ends of an axis, and the round numbers between them.

use fourfold_ui::AxisRange;

#[derive(Clone, Copy, Debug)]
pub(super) struct Scale {
    low: f64,
    high: f64,
    /// From one tick to the next: 1, 2 or 5 times a power of ten.
    step: f64,
}

impl Scale {
    /// With room for about this many steps. Ends that follow the values are moved out to ticks, so they seldom change.
    pub(super) fn new(range: AxisRange, values: impl Iterator<Item = f64>, steps: f32) -> Self {
        let found = values.map(|value| (value, value)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)));
        let (mut low, mut high, is_loose) = match (range, found) {
            (AxisRange::Fixed(low, high), _) => (low, high, false),
            (AxisRange::Latest(span), found) => {
                let (least, most) = found.unwrap_or_default();
                let high = most.max(least + span);
                (high - span, high, false)
            }
            (AxisRange::AtLeast(low, high), Some((least, most))) => (low.min(least), high.max(most), true),
            (AxisRange::AtLeast(low, high), None) => (low, high, true),
            (_, found) => found.map_or((0.0, 1.0, true), |(least, most)| (least, most, true)),
        };
        if high - low <= (high.abs() * 1e-12).max(1e-200) {
            let margin = if high.abs() < 1e-100 { 1.0 } else { high.abs() / 10.0 };
            (low, high) = (low - margin, high + margin);
        }
        let rough = (high - low) / f64::from(steps.clamp(2.0, 20.0));
        let power = 10_f64.powf(rough.log10().floor());
        let step = [1.0, 2.0, 5.0].into_iter().find(|it| it * power >= rough * 0.999).unwrap_or(10.0) * power;
        if is_loose {
            (low, high) = ((low / step + 1e-6).floor() * step, (high / step - 1e-6).ceil() * step);
        }
        Self { low, high, step }
    }

    /// How far along a value is, from 0 to 1. One that is far outside is brought near enough to draw.
    pub(super) fn share(self, value: f64) -> f32 {
        ((value - self.low) / (self.high - self.low)).clamp(-1e3, 1e3) as f32
    }

    /// Each one's share, and its text.
    pub(super) fn ticks(self) -> impl Iterator<Item = (f32, String)> {
        let [first, last] = [(self.low / self.step - 1e-6).ceil(), (self.high / self.step + 1e-6).floor()];
        let exponent = |value: f64| (value.log10() + 1e-9).floor() as i32;
        let (fine, coarse) = (exponent(self.step), exponent(self.low.abs().max(self.high.abs())));
        (first as i64..=last as i64).map(move |tick| {
            let value = tick as f64 * self.step;
            let text = match tick {
                0 => "0".into(),
                _ if fine > 5 || coarse < -4 => format!("{value:.*e}", (coarse - fine).max(0) as usize),
                _ => format!("{value:.*}", (-fine).max(0) as usize),
            };
            (self.share(value), text)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ticks(range: AxisRange, values: &[f64]) -> String {
        Scale::new(range, values.iter().copied(), 4.0).ticks().map(|(_, text)| text).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn ticks_are_round_numbers_that_cover_what_the_range_asks() {
        assert_eq!(ticks(AxisRange::Fit, &[12.0, 2980.0]), "0 1000 2000 3000");
        assert_eq!(ticks(AxisRange::Fit, &[0.1, 0.3]), "0.10 0.15 0.20 0.25 0.30");
        assert_eq!(ticks(AxisRange::AtLeast(-1.0, 1.0), &[2.5]), "-1 0 1 2 3");
        assert_eq!(ticks(AxisRange::Fixed(0.0, 7.0), &[100.0]), "0 2 4 6");
        assert_eq!(ticks(AxisRange::Latest(4.0), &[86_396.0, 86_400.5]), "86397 86398 86399 86400");
        assert_eq!(ticks(AxisRange::Latest(4.0), &[0.0, 1.0]), "0 1 2 3 4");
        assert_eq!(ticks(AxisRange::Fit, &[0.0, 4e9]), "0 1e9 2e9 3e9 4e9");
    }

    #[test]
    fn no_values_and_equal_values_still_have_a_scale() {
        assert_eq!(ticks(AxisRange::Fit, &[]), "0 0.5 1.0");
        assert_eq!(ticks(AxisRange::Fit, &[0.0]), "-1.0 -0.5 0 0.5 1.0");
        assert_eq!(ticks(AxisRange::Fit, &[100.0; 2]), "90 95 100 105 110");
        for extreme in [1e100, -1e100, 5e-324] {
            assert!(
                (2..10).contains(&Scale::new(AxisRange::Latest(1e-300), [extreme].into_iter(), 4.0).ticks().count())
            );
        }
    }
}
