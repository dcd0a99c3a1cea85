//! The animation actor. It holds no state: a [`SampleJob`] is clips, times and weights in, and values out, so it gives
//! the same answer on any thread.

mod clip;
mod easing;
mod half_turn;
mod ik;
mod job;
mod property;
mod repertoire;
mod root;
mod track;

pub use clip::Clip;
pub use easing::Easing;
pub use half_turn::{HalfTurn, HalfTurns};
pub use ik::{Bone, BoneLimit, reach_with_chain, reach_with_two};
pub use job::{Figure, Pass, Play, Rig, Sample, SampleJob};
pub use property::{Animatable, Channel, Property, ValueKind};
pub use repertoire::Repertoire;
pub use root::{Root, Stride};
pub use track::{Interpolation, Track};
