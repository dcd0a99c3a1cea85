//! The animation actor. It holds no state: a [`SampleJob`] is clips and times in, and values out, so it gives the
//! same answer on any thread.

mod clip;
mod job;
mod track;

pub use clip::Clip;
pub use job::{Play, Sample, SampleJob};
pub use track::{Interpolation, Property, Track};
