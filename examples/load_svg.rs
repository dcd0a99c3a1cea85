//! Turns an SVG into nodes. An element with an id becomes a node with that name, which a program can move or listen to.

use fourfold::prelude::*;
use fourfold::{Drawing, Result};

/// `Drawing::load` reads the same from a file.
const PLAN: &str = r##"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 400 240">
  <rect width="400" height="240" rx="16" fill="#f4f1ea"/>
  <path d="M110 150H290" stroke="#5c677d" stroke-width="10"/>
  <rect id="tank" x="40" y="50" width="90" height="130" rx="14" fill="#3a86ff"/>
  <path id="valve" d="M180 130l50 40v-40l-50 40z" fill="#ff6b4a"/>
  <circle id="pump" cx="320" cy="150" r="38" fill="#2ec4b6"/>
  <text x="200" y="215" font-size="16" text-anchor="middle" fill="#333c4d">Click a part to switch it off</text>
</svg>"##;

fn main() -> Result<()> {
    let mut world = World::new();
    world.spawn(Camera::fit(440.0, 280.0))?;
    world.spawn_drawing(&Drawing::from_svg(PLAN)?, ())?;
    for part in world.select("[name=tank], [name=valve], [name=pump]")? {
        world.on(part, move |world, _: &Click| world.set_opacity(part, 1.25 - world.opacity(part)?))?;
    }
    Runtime::builder(world).options(Options::from_args()).run()
}
