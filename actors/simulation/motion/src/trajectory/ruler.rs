//! Distance along a curve.

/// The distances that a curve has covered at even times.
#[derive(Debug)]
pub(super) struct ArcLengthTable {
    span: f64,
    marks: Vec<f64>,
}

/// By Gauss and Legendre's three points.
fn covered(from: f64, to: f64, speed: impl Fn(f64) -> f64) -> f64 {
    let (middle, half) = (from.midpoint(to), (to - from) / 2.0);
    let aside = half * 0.6_f64.sqrt();
    (5.0 * speed(middle - aside) + 8.0 * speed(middle) + 5.0 * speed(middle + aside)) * half / 9.0
}

impl ArcLengthTable {
    /// No span crosses from one piece into the next, where the speed may jump.
    pub(super) fn new(duration: f64, pieces: usize, speed: impl Fn(f64) -> f64) -> Self {
        let spans = pieces * (256 / pieces).max(8);
        let (span, mut marks) = (duration / spans as f64, vec![0.0]);
        for index in 0..spans {
            marks.push(marks[index] + covered(index as f64 * span, (index + 1) as f64 * span, &speed));
        }
        Self { span, marks }
    }

    pub(super) fn length(&self) -> f64 {
        self.marks[self.marks.len() - 1]
    }

    pub(super) fn distance_at(&self, time: f64, speed: impl Fn(f64) -> f64) -> f64 {
        let index = ((time / self.span) as usize).min(self.marks.len() - 2);
        self.marks[index] + covered(index as f64 * self.span, time, speed)
    }

    pub(super) fn time_at(&self, distance: f64, speed: impl Fn(f64) -> f64) -> f64 {
        let index = self.marks.partition_point(|&mark| mark <= distance).clamp(1, self.marks.len() - 1) - 1;
        let (start, whole) = (index as f64 * self.span, self.marks[index + 1] - self.marks[index]);
        let wanted = distance - self.marks[index];
        if wanted <= 0.0 || wanted >= whole {
            return start + if wanted > 0.0 { self.span } else { 0.0 };
        }
        (0..3).fold(start + self.span * wanted / whole, |time, _| {
            let better = time - (covered(start, time, &speed) - wanted) / speed(time);
            if (start..=start + self.span).contains(&better) { better } else { time }
        })
    }
}
