//! Every test that needs no window.

mod animation;
mod authority;
mod command;
mod conformance;
mod corpus;
mod events;
mod gltf;
mod handle;
mod hosts;
mod junkyard;
mod lifecycle;
mod lookup;
mod mirror;
mod modes;
mod motion;
#[path = "../no_op.rs"]
mod no_op;
mod physics;
mod pictures;
mod playback;
mod plugins;
mod replay;
mod rig;
mod rollback;
mod scene;
mod shuffle;
mod spaces;
mod stages;
mod support;
mod time;
mod views;
