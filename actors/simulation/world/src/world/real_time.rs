//! What goes by real time and not by steps: the timelines that ask for it, and frame systems.

use std::sync::Arc;

use fourfold_core::{Error, ErrorCode, Result, catching};
use fourfold_profiling::Zone;
use serde::{Deserialize, Serialize};

use super::{Command, World};
use crate::blending;

pub(crate) type FrameSystem = (Arc<str>, Arc<dyn Fn(&mut World, f32) -> Result<()> + Send + Sync>);

/// So many real seconds have passed for the timelines that are part of the state.
#[derive(Serialize, Deserialize)]
pub(crate) struct RealTimePassed(pub(crate) f64);

impl Command for RealTimePassed {
    const NAME: &'static str = "RealTimePassed";

    fn apply(self, world: &mut World) -> Result<()> {
        fourfold_core::require!(self.0 >= 0.0 && self.0.is_finite(), "{} s cannot pass", self.0);
        world.play_in_real_time(self.0, false)
    }
}

impl World {
    /// Calls `system` between steps at about the frame rate, with the real seconds since its last call. It also runs during a
    /// pause, in the past and in a replay. It takes the place of any other with its name, and is in no snapshot.
    ///
    /// It is for what is only shown, so it may change only what is [transient](crate::Transient). Changing the state ends the
    /// run, as an error or a panic does.
    pub fn add_frame_system(
        &mut self,
        name: &str,
        system: impl Fn(&mut World, f32) -> Result<()> + Send + Sync + 'static,
    ) {
        self.remove_frame_system(name);
        self.frame_systems.push((name.into(), Arc::new(system)));
    }

    /// Stops calling a frame system, and returns whether there was one of that name.
    pub fn remove_frame_system(&mut self, name: &str) -> bool {
        self.frame_systems.extract_if(.., |(known, _)| **known == *name).count() > 0
    }

    /// Whether real time matters to the state, and whether it does to what is only shown.
    pub(crate) fn needs_real_time(&mut self) -> (bool, bool) {
        let playing = self.animation.playing_in_real_time(&self.graph);
        let has = |transient: bool| playing.iter().any(|node| node.is_transient() == transient);
        (has(false), has(true) || !self.frame_systems.is_empty())
    }

    fn play_in_real_time(&mut self, seconds: f64, transient: bool) -> Result<()> {
        let reduced = self.is_motion_reduced();
        for node in
            self.animation.playing_in_real_time(&self.graph).into_iter().filter(|it| it.is_transient() == transient)
        {
            self.animation.advance_in_real_time(&mut self.graph, node, seconds, reduced);
        }
        if !transient {
            blending::show_blends(&mut self.graph, &mut self.physics);
        }
        self.sync();
        self.animation.post_events(&mut self.graph);
        self.deliver_events().and_then(|()| self.finish_animations())
    }

    pub(crate) fn play_transient_timelines(&mut self, seconds: f64) -> Result<()> {
        self.play_in_real_time(seconds, true)
    }

    pub(crate) fn run_frame_systems(&mut self, seconds: f32) -> Result<()> {
        for (name, system) in self.frame_systems.clone() {
            let _zone = Zone::new(&name);
            self.log_changes();
            let before = self.revision();
            let outcome = catching(|| system(self, seconds)).and_then(|()| self.conclude_call()).and_then(|()| {
                let message = "it changed the state, and may change only transient nodes and resources";
                (self.revision() == before)
                    .then_some(())
                    .ok_or_else(|| Error::new(ErrorCode::InvalidApplicationState, message))
            });
            outcome.map_err(|error| error.context(format_args!("the frame system {name:?}")))?;
        }
        Ok(())
    }
}
