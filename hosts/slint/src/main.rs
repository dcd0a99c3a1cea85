//! fourfold inside a Slint window. It draws on Slint's own GPU device, or with `--pixels` hands over its frames.

mod input;
mod view;

use std::time::Duration;

use clap::Parser;
use fourfold::prelude::*;
use fourfold::ui::{Layout, TextChanged, TextInput};
use serde::{Deserialize, Serialize};
use slint::ComponentHandle;

slint::slint! {
    import { Button, VerticalBox } from "std-widgets.slint";
    import { Fourfold, FourfoldView } from "view.slint";
    export { Fourfold }

    export component App inherits Window {
        in property <string> status;
        callback drop-crate();
        title: status == "" ? "Viewer" : "Viewer: " + status;
        preferred-width: 900px;
        preferred-height: 500px;

        HorizontalLayout {
            VerticalBox {
                width: 180px;
                alignment: start;
                Button { text: "Drop a crate"; clicked => { drop-crate(); } }
                Text { text: status; wrap: word-wrap; }
            }
            FourfoldView {}
        }
    }
}

#[derive(Parser)]
struct Arguments {
    /// Take each frame as pixels, and have Slint draw with no GPU
    #[arg(long)]
    pixels: bool,
    /// Take 200 ms over each step, to show that the window still answers
    #[arg(long)]
    slow: bool,
    #[command(flatten)]
    options: Options,
}

/// The button sends this, so it never waits for a step.
#[derive(Serialize, Deserialize)]
struct DropCrate;

impl Command for DropCrate {
    const NAME: &'static str = "DropCrate";

    fn apply(self, world: &mut World) -> fourfold::Result<()> {
        let place = Transform::at(world.random().range(1.8..2.6), 3.0, world.random().range(-1.5..0.0));
        let solid = (Mesh::cuboid(0.5, 0.5, 0.5), Body::dynamic(), Collider::cuboid(0.5, 0.5, 0.5));
        world.spawn((Name::new("crate"), place, solid, Material::new(Color::hex(0xffc145)))).map(drop)
    }
}

fn scene(show: impl Fn(String) + Clone + Send + Sync + 'static) -> fourfold::Result<World> {
    let (mut world, paint) = (World::new(), |color| Material::new(Color::hex(color)));
    world.register_command::<DropCrate>()?;
    world.spawn((Camera::perspective(), Orbit::around(Vec3::Y * 0.7).distance(6.0).angles(0.5, 0.35)))?;
    world.spawn(Light::sun())?;
    let floor = (Transform::at(0.0, -0.1, 0.0), Mesh::cuboid(7.0, 0.2, 5.0), Collider::cuboid(7.0, 0.2, 5.0));
    world.spawn((Name::new("floor"), floor, paint(0x55627f)))?;
    world.spawn((Name::new("ball"), Transform::at(0.0, 0.7, 0.0), Mesh::sphere(0.7), paint(0xff6b4a)))?;
    let paddle = (Transform::at(-2.0, 0.15, 0.5), Mesh::cuboid(1.8, 0.3, 0.2), Motion::turning(Vec3::Y));
    world.spawn((Name::new("paddle"), paddle, paint(0xb07cff)))?;
    world.spawn((TextInput::new("A note"), Layout::row().at(12.0, 12.0).width(160.0)))?;

    let show_name = show.clone();
    world.on_any(move |world, click: &Click| {
        world.name(click.node)?.map(String::from).into_iter().for_each(&show_name);
        Ok(())
    });
    world.on_any(move |_, typed: &TextChanged| {
        show(typed.text.clone());
        Ok(())
    });
    Ok(world)
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let Arguments { pixels, slow, options } = Arguments::parse();
    if options.headless {
        return Ok(Runtime::builder(scene(drop)?).options(options).run()?);
    }
    let (target, frames) = if pixels { view::as_pixels()? } else { view::on_shared_device()? };
    let app = App::new()?;
    options.size.into_iter().for_each(|size| app.window().set_size(slint::PhysicalSize::new(size.width, size.height)));
    // Handlers run on the simulation's thread, so they post to Slint's.
    let weak = app.as_weak();
    let mut world = scene(move |status| _ = weak.upgrade_in_event_loop(move |app| app.set_status(status.into())))?;
    if slow {
        world.add_system("slow", Priority::UPDATE, |_| {
            std::thread::sleep(Duration::from_millis(200));
            Ok(())
        });
    }
    let view = view::attach(&app, Runtime::builder(world).options(options).target(target), frames)?;

    let (handle, weak, mut count) = (view.borrow().runtime.handle(), app.as_weak(), 0);
    app.on_drop_crate(move || {
        count += 1;
        let status = handle.send(DropCrate).map_or_else(|error| format!("{error:#}"), |()| format!("crate {count}"));
        weak.unwrap().set_status(status.into());
    });
    app.run()?;
    view::finish(view)
}
