//! Every test that needs no window.

mod animation;
mod authority;
mod cameras;
mod circus;
mod command;
mod conformance;
mod corpus;
mod events;
mod frames;
mod gltf;
mod handle;
mod handover;
mod hosts;
mod junkyard;
mod lifecycle;
mod lookup;
mod mirror;
mod modes;
mod morphs;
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
