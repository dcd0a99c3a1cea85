//! The keys that work a player.

use fourfold_core::Result;
use fourfold_protocol::Key;

use super::{Player, keyframes};
use crate::debug_draw::DebugDraw;
use crate::world::World;

impl Player {
    pub(in crate::actor) fn press(&mut self, world: &mut World, key: Key) -> Result<()> {
        let (here, scale) = (self.goal.max(self.position), world.time_scale());
        let goal = match key {
            Key::ArrowLeft => here.saturating_sub(1),
            Key::ArrowRight => here + 1,
            Key::PageUp => here.saturating_sub(keyframes::INTERVAL),
            Key::PageDown => here + keyframes::INTERVAL,
            Key::Home => 0,
            Key::End => u64::MAX,
            Key::ArrowDown => return world.set_time_scale((scale / 2.0).max(1.0 / 64.0)),
            Key::ArrowUp => return world.set_time_scale((scale * 2.0).clamp(1.0 / 64.0, 16.0)),
            Key::Space => {
                world.set_paused(!world.is_paused());
                return Ok(());
            }
            Key::D => {
                let is_off = world.debug_draw() == DebugDraw::NONE;
                world.set_debug_draw(if is_off { DebugDraw::PHYSICS } else { DebugDraw::NONE });
                return Ok(());
            }
            _ => return Ok(()),
        };
        self.seek(world, goal.min(self.recording.steps()))
    }
}
