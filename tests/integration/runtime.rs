//! Modes, handles, hosts and whole programs.

pub(crate) mod command;
pub(crate) mod handle;
pub(crate) mod hosts;
pub(crate) mod lifecycle;
pub(crate) mod many_nodes;
pub(crate) mod modes;
pub(crate) mod rest;
pub(crate) mod stages;
pub(crate) mod twin;
pub(crate) mod views;
