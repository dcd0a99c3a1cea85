//! Taking pictures of a run at an exact rate of simulated time.

use std::path::Path;

use fourfold_core::require;

use super::video::Video;
use crate::driver::Request;
use crate::{Error, ErrorCode, Options, Result, Runtime};

/// A time this near to a step's end, in steps, is that end.
const TOLERANCE: f64 = 1e-6;

/// Makes the folder, unless it has the pictures of an earlier run, which would be lost or mixed with these.
fn prepare(folder: &Path) -> Result<()> {
    let unusable = |error| Error::new(ErrorCode::Io, format!("cannot write in {}", folder.display())).caused_by(error);
    std::fs::create_dir_all(folder).map_err(unusable)?;
    let is_frame = |name: &str| name.strip_suffix(".png").is_some_and(|it| it.len() >= 6 && it.parse::<u64>().is_ok());
    let mut names = std::fs::read_dir(folder).map_err(unusable)?.flatten().map(|entry| entry.file_name());
    require!(
        !names.any(|name| name.to_str().is_some_and(is_frame)),
        "{} has numbered pictures already. Move them, or name another folder",
        folder.display()
    );
    Ok(())
}

/// Returns whether all of the steps ran.
fn advance(runtime: &mut Runtime, steps: u64) -> Result<bool> {
    runtime.driver.call(|reply| Request::Allow(steps, reply))?;
    runtime.driver.call(|reply| {
        Request::Call(Box::new(|simulation| {
            reply.send(Ok(!simulation.has_allowance_left()));
            Ok(None)
        }))
    })
}

/// Starts the run, and takes it to its end. Picture `n` shows the moment `n / fps` from the start, between two steps if need be.
pub(super) fn write(runtime: &mut Runtime, options: &Options) -> Result<()> {
    let step = runtime.query(|world| world.time().fixed_step())?;
    let rate = options.fps.unwrap_or(step.recip());
    require!((0.001..=10_000.0).contains(&rate), "the rate of {rate} pictures a second is not from 0.001 to 10,000");
    options.frames.as_deref().map(prepare).transpose()?;
    // No frame is drawn but those that are asked for.
    runtime.main_view()?.set_visible(false);
    advance(runtime, 0).and_then(|_| runtime.start())?;
    let (view, mut video, mut taken) = (runtime.main_view()?.id(), None, 0);
    for number in 0_u64.. {
        let moment = number as f64 / rate / step;
        let goal = (moment - TOLERANCE).ceil().max(0.0) as u64;
        let short_of_goal = Some(goal as f64 - moment).filter(|&steps| steps > TOLERANCE);
        // The last step comes alone, so that the picture has the poses from just before it.
        if goal > taken + 1 && !advance(runtime, goal - taken - 1)? {
            break;
        }
        runtime.driver.change_view(view, |change| change.hold_at = Some(1.0 - short_of_goal.unwrap_or(0.0) as f32));
        runtime.view(view)?.settle()?;
        let has_arrived = goal == std::mem::replace(&mut taken, goal) || advance(runtime, 1)?;
        if !has_arrived || (number > 0 && short_of_goal.is_none() && runtime.is_finished()) {
            break;
        }
        let picture = runtime.screenshot()?;
        options.frames.iter().try_for_each(|folder| picture.save_frame(&folder.join(format!("{number:06}.png"))))?;
        if let Some(file) = options.video.as_deref().filter(|_| number == 0) {
            video = Some(Video::begin(file, picture.size(), rate)?);
        }
        video.iter_mut().try_for_each(|video| video.add(&picture))?;
    }
    runtime.driver.change_view(view, |change| change.hold_at = Some(1.0));
    advance(runtime, u64::MAX)?;
    video.map_or(Ok(()), Video::finish)
}
