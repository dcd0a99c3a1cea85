//! How far a turning application has got, by the counts that it prints.

use crate::desktop::Lines;

/// Its counts of steps and of frames, from now.
pub(crate) fn counts(lines: &Lines) -> (u64, u64) {
    lines.skip_waiting();
    let line = lines.next("counts");
    let (steps, frames) = line.split_once(' ').unwrap();
    (steps.parse().unwrap(), frames.parse().unwrap())
}

/// Waits for so many more steps, and gives the number of frames that were drawn meanwhile.
pub(crate) fn frames_in(steps: u64, lines: &Lines) -> u64 {
    let before = counts(lines);
    crate::desktop::eventually("steps", || match counts(lines) {
        now if now.0 >= before.0 + steps => Ok(now.1 - before.1),
        now => Err(format!("there were {} of {steps}", now.0 - before.0)),
    })
}
