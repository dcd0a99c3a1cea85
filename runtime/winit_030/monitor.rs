//! The refresh rate of the monitor that a window is on.

use std::time::{Duration, Instant};

use winit::monitor::MonitorHandle;
use winit::window::Window;

/// A monitor can be set to another rate, and asking for that is slow.
const RECHECK: Duration = Duration::from_secs(1);

pub(super) fn refresh_rate(monitor: &MonitorHandle) -> Option<f64> {
    monitor.refresh_rate_millihertz().map(in_hertz).filter(|rate| (20.0..=1000.0).contains(rate))
}

/// Windows rounds a rate down to a whole number, so that 59.94 Hz is 59 and 143.86 is 143. A limit that is under the true rate
/// would drop a frame every second.
fn in_hertz(millihertz: u32) -> f64 {
    let above = millihertz / 1000 + 1;
    let is_usual = |hertz: u32| hertz.is_multiple_of(5) || hertz.is_multiple_of(12);
    let is_rounded = millihertz.is_multiple_of(1000) && is_usual(above) && !is_usual(above - 1);
    if is_rounded { f64::from(above) / 1.001 } else { f64::from(millihertz) / 1e3 }
}

/// Follows a window from monitor to monitor. On Wayland it is on none until it has shown a frame.
#[derive(Default)]
pub(super) struct MonitorWatch {
    checked: Option<(MonitorHandle, Instant)>,
    rate: Option<f64>,
}

impl MonitorWatch {
    /// The rate, if it has changed.
    pub(super) fn poll(&mut self, window: &Window) -> Option<f64> {
        let monitor = window.current_monitor()?;
        if self.checked.as_ref().is_some_and(|(known, when)| *known == monitor && when.elapsed() < RECHECK) {
            return None;
        }
        let rate = refresh_rate(&self.checked.insert((monitor, Instant::now())).0);
        rate.filter(|_| std::mem::replace(&mut self.rate, rate) != rate)
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_rate_that_was_rounded_down_is_restored_and_any_other_is_kept() {
        let rates = [(23_000, 23.976), (59_000, 59.94), (119_000, 119.88), (143_000, 143.856), (60_000, 60.0)];
        for (told, rate) in
            rates.into_iter().chain([(59_951, 59.951), (75_000, 75.0), (144_000, 144.0), (165_000, 165.0)])
        {
            assert!((super::in_hertz(told) - rate).abs() < 1e-3, "{told}");
        }
    }
}
