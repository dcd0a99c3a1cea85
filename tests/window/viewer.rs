//! `fourfold view`, at the window.

use fourfold::prelude::*;
use fourfold::{Result, ToneMapping};

use crate::application::{BLUE, GREEN, RED};
use crate::desktop::Desktop;

const PANEL: u32 = 0x181c27;

/// A square of a colour, which its second clip takes from the middle to the right. The second camera looks away.
fn scene(color: u32) -> Result<Scene> {
    let (mut world, camera) = (World::new(), Camera::orthographic(4.0).tone_mapping(ToneMapping::None));
    world.set_environment(Environment::default().background(Color::hex(BLUE), Color::hex(BLUE)))?;
    world.spawn((camera, Transform::at(0.0, 0.0, 5.0)))?;
    world.spawn((camera, Transform::at(0.0, 9.0, 5.0)))?;
    let square = world.spawn((Mesh::rectangle(1.0, 1.0), Material::unlit(Color::hex(color))))?;
    let go = Track::position(0, Interpolation::Step, &[0.0, 500.0, 1000.0], &[Vec3::Y, Vec3::X * 2.0, Vec3::X * 2.0])?;
    world.insert(square, Animator::new([square], [Clip::new("stay", []), Clip::new("go", [go])]))?;
    world.to_scene()
}

pub(crate) fn scrubs_reloads_and_replays() {
    let (desktop, folder) = (Desktop::start(), tempfile::tempdir().unwrap());
    let file = folder.path().join("a.four.json");
    scene(RED).unwrap().save(&file).unwrap();
    let viewer = desktop.fourfold(folder.path(), "view a.four.json --size 640x400 --record run --json");
    let window = desktop.find_window("a.four.json");
    window.await_pixels("the square", &[(320, 200, RED), (520, 200, BLUE)]);
    window.act("mousemove --window WINDOW 100 95 click 1");
    window.await_pixels("the second clip", &[(320, 100, RED), (320, 200, BLUE)]);
    window.act("mousemove --window WINDOW 200 158 click 1");
    window.await_pixels("its second half", &[(520, 200, RED), (320, 100, BLUE)]);

    std::fs::write(&file, "{").unwrap();
    window.await_pixels("the notice", &[(520, 200, RED), (600, 380, PANEL)]);
    scene(GREEN).unwrap().save(&file).unwrap();
    window.await_pixels("the reload", &[(320, 200, GREEN), (600, 380, BLUE), (18, 40, PANEL)]);
    window.act("key i key h key c");
    window.await_pixels(
        "statistics, no panel and the other camera",
        &[(622, 40, PANEL), (18, 40, BLUE), (320, 200, BLUE)],
    );
    window.close();
    let (status, report, messages) = viewer.finish();
    assert!(status == Some(0) && messages.contains("a.four.json: it is cut off"), "{messages}");

    let (status, replayed, messages) =
        desktop.fourfold(folder.path(), "view a.four.json --replay run --headless --json").finish();
    let hash = |report: &str| report.parse::<serde_json::Value>().unwrap()["state_hash"].take();
    assert_eq!(status, Some(0), "{messages}");
    assert_eq!(hash(&replayed), hash(&report));
}

pub(crate) fn scrubs_a_recording() {
    let (desktop, folder) = (Desktop::start(), tempfile::tempdir().unwrap());
    let mut world = World::new();
    world.set_environment(Environment::default().background(Color::hex(BLUE), Color::hex(BLUE))).unwrap();
    world.spawn((Camera::orthographic(6.0).tone_mapping(ToneMapping::None), Transform::at(3.0, -2.0, 5.0))).unwrap();
    world.spawn((Mesh::rectangle(0.4, 0.4), Material::unlit(Color::hex(RED)), Motion::moving(Vec3::X))).unwrap();
    let recorder =
        Runtime::builder(world).pacing(Pacing::Unpaced).step_limit(240).record(folder.path().join("run.rec"));
    let mut runtime = recorder.start().unwrap();
    runtime.wait().and_then(|()| runtime.finish()).unwrap();

    // The square starts at (150, 100), and goes 100 pixels a second.
    let viewer = desktop.fourfold(folder.path(), "view run.rec --size 900x600");
    let window = desktop.find_window("run.rec");
    window.await_pixels("the start", &[(150, 100, RED)]);
    window.act("key space");
    window.await_pixels("the end", &[(150, 100, BLUE), (565, 100, RED)]);
    window.act("mousemove --window WINDOW 308 522 click 1");
    window.await_pixels("the middle", &[(350, 100, RED), (565, 100, BLUE), (30, 400, BLUE)]);

    window.act("mousemove --window WINDOW 350 100 click 1");
    window.await_other_than("the outline", (350, 78, BLUE));
    window.await_other_than("the menu", (540, 560, PANEL));
    window.act("mousemove --window WINDOW 540 560 click 1 sleep 0.2 key Down Return");
    window.await_other_than("the plot", (30, 400, BLUE));
    window.close();
    let (status, _, messages) = viewer.finish();
    assert_eq!(status, Some(0), "{messages}");
}
