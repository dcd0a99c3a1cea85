//! Every test that needs no window.

mod animation;
mod authority;
mod command;
mod corpus;
mod events;
mod gltf;
mod handle;
mod lifecycle;
mod lookup;
mod mirror;
mod modes;
mod motion;
mod physics;
mod pictures;
mod playback;
mod rig;
mod scene;
mod support;
mod time;
