//! The animation actor. It holds no state: a [`SampleJob`] is clips, times and weights in, and values out, so it gives
//! the same answer on any thread.

mod clip;
mod clip_set;
mod easing;
mod half_turn;
mod ik;
mod job;
mod property;
mod root;
mod track;

pub use clip::Clip;
pub use clip_set::ClipSet;
pub use easing::Easing;
pub use half_turn::{HalfTurn, HalfTurns};
pub use ik::{Bone, BoneLimit, reach_with_chain, reach_with_two};
pub use job::{AnimatorJob, Pass, Play, Rig, Sample, SampleJob};
pub use property::{Animatable, Channel, Property, ValueKind};
pub use root::{Root, RootDelta};
pub use track::{Interpolation, Track};
