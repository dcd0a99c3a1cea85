//! What the host does to the world during a replay. The recording has the edits that count, so these last only until the next step.

use fourfold_core::{Result, WarningCode};

use super::{Player, Role};
use crate::world::{Keyframe, World};

impl Player {
    /// It is made and not refused, since a host that built its scene by edits needs the ids that they give.
    pub(in crate::actor) fn edit<R>(
        &mut self,
        world: &mut World,
        make: impl FnOnce(&mut World) -> Result<R>,
    ) -> Result<R> {
        if self.role != Role::Replay || self.opening.is_some() {
            return make(world);
        }
        let (hash, code_added) = (world.state_hash(), world.changes.code_added);
        let before = self.unedited.is_none().then(|| Keyframe::of(world));
        let outcome = make(world);
        if world.changes.code_added != code_added {
            // A recording holds no code, so the replay needs this edit as the run did.
            self.unedited = None;
        } else if world.state_hash() != hash {
            self.unedited = self.unedited.take().or(before);
        }
        outcome
    }

    /// Puts the world back on the recorded course.
    pub(in crate::actor) fn undo_edits(&mut self, world: &mut World) -> Result<()> {
        let Some(unedited) = self.unedited.take() else { return Ok(()) };
        // Before the first step they are most likely those that the recording has too.
        if self.position > 0 && !std::mem::replace(&mut self.has_warned_of_edit, true) {
            let message = "an edit changed the world during a replay. It is undone, as later ones will be";
            world.graph.warn(WarningCode::Ignored, None, message);
        }
        unedited.restore(world)
    }
}
