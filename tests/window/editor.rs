//! The example `scene_editor`, and the same tools in egui, worked with the mouse and the keys.

use fourfold::prelude::*;
use fourfold::tools::{Editor, Inspector};
use fourfold::ui::Button;
use fourfold::{Harness, Result, ToneMapping};

use crate::application::{BLUE, GREEN};
use crate::desktop::{Desktop, Window, eventually};

/// A green square in the middle of a view of 900 by 600, in which a metre is 100 pixels.
fn square() -> Result<World> {
    let mut world = World::new();
    world.set_environment(Environment::default().background(Color::hex(BLUE), Color::hex(BLUE)))?;
    world.spawn((Camera::orthographic(6.0).tone_mapping(ToneMapping::None), Transform::at(0.0, 9.0, 5.0)))?;
    let looks = (Mesh::rectangle(1.0, 1.0), Material::unlit(Color::hex(GREEN)));
    world.spawn((Name::new("square"), Transform::at(0.0, 9.0, 0.0), looks))?;
    Ok(world)
}

/// With the example's buttons, which do nothing.
pub(crate) fn with_tools() -> Result<World> {
    let mut world = square()?;
    let toolbar = Parent(Editor::new().install(&mut world)?);
    for name in ["Add a box", "Save", "Reopen"] {
        world.spawn((toolbar, Button::new(name)))?;
    }
    Inspector::new().open(true).install(&mut world).map(|()| world)
}

struct User<'a> {
    window: Window<'a>,
    /// It says where each widget is.
    layout: Harness,
}

impl<'a> User<'a> {
    fn at(window: Window<'a>) -> Self {
        let mut layout = Harness::with(Runtime::builder(with_tools().unwrap()).size(Size::new(900, 600))).unwrap();
        layout.click_at(Vec2::new(420.0, 330.0)).unwrap();
        Self { window, layout }
    }

    fn click(&mut self, label: &str) {
        let node = self.layout.find(label).unwrap();
        let middle = self.layout.bounds(node).unwrap().unwrap().center();
        self.window
            .act(&format!("{} sleep 0.1 click 1 sleep 0.1", self.window.to(middle.x as usize, middle.y as usize)));
    }

    /// Waits until the square's middle is at a pixel.
    fn await_square(&self, what: &str, x: usize, y: usize) {
        self.window.await_pixels(
            what,
            &[(x - 42, y + 42, GREEN), (x + 42, y + 42, GREEN), (x - 58, y + 42, BLUE), (x - 42, y + 58, BLUE)],
        );
    }

    /// It leaves the square 1.5 m to the left of where it was.
    fn edit(&mut self) {
        self.await_square("the scene", 450, 300);
        self.window.act(&format!("{} sleep 0.1 click 1", self.window.to(420, 330)));
        self.window.await_other_than("the gizmo", (520, 300, BLUE));
        let [from, to] = [520, 370].map(|x| self.window.to(x, 300));
        self.window.act(&format!("{from} sleep 0.1 mousedown 1 sleep 0.1 {to} sleep 0.1 mouseup 1"));
        self.await_square("the move", 300, 300);

        self.click("position y");
        self.window.act("key ctrl+a key 8 0 0 c m Return");
        self.await_square("the new height", 300, 400);
        self.click("Undo");
        self.await_square("the undo", 300, 300);
    }
}

pub(crate) fn in_the_example(mode: Mode) {
    let (desktop, folder) = (Desktop::start(), tempfile::tempdir().unwrap());
    let file = folder.path().join("a.four.json");
    square().unwrap().to_scene().unwrap().save(&file).unwrap();
    // `cargo test` builds the examples, unless it is given a target.
    let example = std::path::Path::new(env!("CARGO_BIN_EXE_fourfold")).with_file_name("examples/scene_editor");
    let editor = desktop.run(desktop.command(example).arg(&file).args(["--size", "900x600", "--mode", mode.name()]));
    let mut user = User::at(desktop.find_window("Scene editor"));
    user.edit();

    user.click("Save");
    eventually("the save", || {
        let mut saved = World::new();
        saved.open_scene(&Scene::load(&file).unwrap()).unwrap();
        let place = saved.transform(saved.find_by_name("square").next().unwrap()).unwrap().position;
        assert_eq!(saved.nodes().count(), 2);
        place.abs_diff_eq(Vec3::new(-1.5, 9.0, 0.0), 1e-3).then_some(()).ok_or(format!("it is at {place}"))
    });
    user.click("Undo");
    user.await_square("the second undo", 450, 300);
    user.click("Reopen");
    user.await_square("the saved scene", 300, 300);
    user.window.close();
    let (status, _, messages) = editor.finish();
    assert_eq!(status, Some(0), "{messages}");
}

#[cfg(feature = "egui")]
pub(crate) fn in_egui(mode: Mode) {
    let desktop = Desktop::start();
    let application = desktop.launch(crate::application::EGUI_EDITOR, &["--mode", mode.name()], "");
    let mut window = desktop.find_window(crate::application::TITLE);
    window.move_to(0, 0);
    window.act("windowsize --sync WINDOW 1000 600");
    window.origin = (100, 0);
    let mut user = User::at(window);
    user.edit();
    user.window.close();
    let (status, _, messages) = application.finish();
    assert_eq!(status, Some(0), "{messages}");
}
