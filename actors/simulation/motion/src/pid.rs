//! The PID controller.

use fourfold_core::{Result, require};
use serde::{Deserialize, Serialize};

/// A proportional, integral and derivative controller. Keep it in a component or a resource, so that snapshots hold it.
///
/// The derivative acts on the measurement, so a new setpoint gives no kick, and is zero on the first call. The
/// integral holds still while the output is at a limit that it would push further past.
///
/// ```
/// # use fourfold_motion::Pid;
/// let mut pid = Pid::new(2.0, 0.5, 0.1).output_limits(-10.0, 10.0);
/// assert_eq!(pid.update(100.0, 0.0, 1.0 / 60.0)?, 10.0);
/// # Ok::<(), fourfold_core::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[must_use]
pub struct Pid {
    /// The output for each unit of error.
    pub kp: f32,
    /// The output for each unit of error that has lasted a second.
    pub ki: f32,
    /// The output for each unit a second by which the error grows.
    pub kd: f32,
    limits: Option<[f32; 2]>,
    on_error: bool,
    /// With `ki` in it, so that a change of gain makes no jump.
    integral: f64,
    previous: Option<f32>,
}

impl Pid {
    /// A controller with these gains and no limits.
    pub const fn new(kp: f32, ki: f32, kd: f32) -> Self {
        Self { kp, ki, kd, limits: None, on_error: false, integral: 0.0, previous: None }
    }

    /// Sets the lowest and the highest output.
    pub const fn output_limits(self, lowest: f32, highest: f32) -> Self {
        Self { limits: Some([lowest, highest]), ..self }
    }

    /// Has the derivative act on the error, which follows a moving setpoint more closely.
    pub const fn derivative_on_error(self) -> Self {
        Self { on_error: true, previous: None, ..self }
    }

    /// The integral's share of the output.
    pub fn integral(&self) -> f32 {
        self.integral as f32
    }

    /// Forgets the integral and the last measurement.
    pub fn reset(&mut self) {
        (self.integral, self.previous) = (0.0, None);
    }

    /// The output, `delta` seconds after the last call. With a delta of zero there is no derivative.
    ///
    /// # Errors
    ///
    /// A number is not finite, the delta is negative, or the limits are out of order.
    pub fn update(&mut self, setpoint: f32, measurement: f32, delta: f32) -> Result<f32> {
        let [lowest, highest] = self.limits.unwrap_or([f32::MIN, f32::MAX]);
        require!(lowest <= highest, "the controller's limits {lowest} to {highest} are out of order");
        require!(delta >= 0.0, "the controller's delta {delta} is negative or not a number");
        let error = setpoint - measurement;
        let signal = if self.on_error { error } else { -measurement };
        let slope = self.previous.filter(|_| delta > 0.0).map_or(0.0, |previous| (signal - previous) / delta);
        let (direct, growth) = (f64::from(self.kp * error + self.kd * slope), f64::from(self.ki * error * delta));
        require!(
            (direct + growth).is_finite(),
            "the controller's gains, its setpoint {setpoint} or its measurement {measurement} are not finite"
        );
        let room = [lowest, highest].map(|limit| f64::from(limit) - direct - self.integral);
        self.integral += growth.clamp(room[0].min(0.0), room[1].max(0.0));
        self.previous = Some(signal);
        Ok(((direct + self.integral) as f32).clamp(lowest, highest))
    }
}
