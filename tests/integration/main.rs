//! Every test that needs no window, in folders by actor.

mod animation;
mod assets;
mod conformance;
mod input;
#[path = "../no_op.rs"]
mod no_op;
mod render;
mod rig;
mod runtime;
mod simulation;
mod support;
mod tools;
