//! A twin that runs for a shift on live data. One thread feeds readings at 1 kHz through a command, and another streams a
//! lidar's scans ten times a second. The user scrubs through the last five minutes meanwhile, and no reading is lost.
//!
//! Which reading a step sees depends on the clock, so unlike the other examples this one ends differently each time.

mod sensors;
mod yard;

use std::thread;

use fourfold::Result;
use fourfold::prelude::*;

use sensors::Clock;

fn main() -> Result<()> {
    let (options, yard) = (Options::from_args(), yard::build()?);
    let (clock, is_replay) = (if options.headless { Clock::Simulated } else { Clock::Wall }, options.replay.is_some());
    let builder = Runtime::builder(yard.world).title("Sensor feed").options(options);
    // A replay has the readings, which were commands. It has no scans, since those are transient.
    if is_replay {
        return builder.run();
    }
    let connect = move |handle: fourfold::Handle| {
        let other = handle.clone();
        thread::spawn(move || sensors::feed_gauges(&handle, clock, yard.gauges));
        thread::spawn(move || sensors::feed_lidar(&other, clock, &yard.lidar));
    };
    builder.on_build(connect).run()
}
