//! The world, its subsystems, its history and its files.

pub(crate) mod all_motion;
pub(crate) mod authority;
pub(crate) mod components;
pub(crate) mod crowds;
mod diagnostics;
pub(crate) mod events;
mod extensions;
pub(crate) mod frames;
pub(crate) mod history;
pub(crate) mod lookup;
pub(crate) mod motion;
mod particle_fields;
pub(crate) mod particles;
pub(crate) mod physics;
pub(crate) mod picking;
pub(crate) mod plugins;
pub(crate) mod random_calls;
pub(crate) mod random_world;
mod real_time;
pub(crate) mod replay;
pub(crate) mod rollback;
pub(crate) mod scene;
pub(crate) mod scene_files;
pub(crate) mod shuffle;
mod solvers;
pub(crate) mod time;
pub(crate) mod transient;
