//! Made-up sensors, each on a thread of its own.

use std::f32::consts::TAU;
use std::thread;
use std::time::Duration;

use fourfold::prelude::*;
use fourfold::{Handle, LivePoints, PointCloud, Result};

use super::yard::{FENCE, GAUGES, MAST, Readings};

const BEAMS: usize = 100;
const POINTS_A_TURN: usize = 2000;

/// What the sensors keep time by. A headless run outpaces the wall's.
#[derive(Clone, Copy)]
pub(crate) enum Clock {
    Wall,
    Simulated,
}

/// Calls `sample` with the time of each sample as that comes, until the runtime ends.
fn sample_at(rate: f64, handle: &Handle, clock: Clock, mut sample: impl FnMut(f64) -> Result<()>) -> Result<()> {
    let mut count = 0.0;
    while handle.is_alive() {
        let now = match clock {
            Clock::Wall => handle.stats().real_time.as_secs_f64(),
            Clock::Simulated => handle.stats().simulation_time,
        };
        while count / rate <= now && handle.is_alive() {
            sample(count / rate)?;
            count += 1.0;
        }
        thread::sleep(Duration::from_millis(1));
    }
    Ok(())
}

pub(crate) fn feed_gauges(handle: &Handle, clock: Clock, gauges: [NodeId; GAUGES]) -> Result<()> {
    sample_at(1000.0, handle, clock, |time| {
        let level = |index: f64| 4.0 + 2.4 * (3.0 * time - 0.45 * index).sin() + 0.4 * (11.0 * time + index).sin();
        handle.send(Readings(std::array::from_fn(|index| (gauges[index], level(index as f64) as f32))))
    })
}

/// Each scan is 200,000 points on the ground and the fence, from the top of the mast.
pub(crate) fn feed_lidar(handle: &Handle, clock: Clock, lidar: &LivePoints) -> Result<()> {
    let slopes: [f32; BEAMS] = std::array::from_fn(|beam| -0.5 * (1.0 - beam as f32 / BEAMS as f32).powi(2) - 0.05);
    sample_at(10.0, handle, clock, |time| {
        let sway = 1.0 + 0.03 * time.sin() as f32;
        let points = (0..POINTS_A_TURN).flat_map(|turn| {
            let heading = Vec2::from_angle(turn as f32 / POINTS_A_TURN as f32 * TAU);
            let fence = (FENCE / heading.abs()).min_element();
            slopes.map(|slope| {
                let reach = fence.min((0.05 - MAST) / (slope * sway));
                Vec3::new(heading.x, slope * sway, heading.y) * reach
            })
        });
        lidar.set(PointCloud::new(points)?.size(1.0).color(Color::hex(0x35c9a8)))
    })
}
