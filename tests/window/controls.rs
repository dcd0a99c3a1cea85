//! A button, a slider, a text input and a shape to drag, at more than one scale factor.

use fourfold::prelude::*;
use fourfold::ui::{Activated, Button, Layout, Slider, TextInput, Theme};
use fourfold::{Path, Result, ScreenOrigin};

use crate::application::{BLUE, CONTROLS, GREEN, RED, TITLE};
use crate::desktop::Desktop;

/// In logical pixels, the widgets are 200 wide, with their middles 16, 51 and 86 down. The button turns the shape green,
/// and Enter in the text input tells what the widgets hold.
pub(crate) fn world() -> Result<World> {
    let (mut world, blue) = (World::new(), Color::hex(BLUE));
    world.set_environment(Environment::default().background(blue, blue))?;
    world.set_theme(Theme::dark().accent(Color::hex(GREEN)))?;
    world.spawn(Camera::screen(ScreenOrigin::TopLeft))?;
    let disc = Shape2d::filled(Path::circle(30.0)?, Color::hex(RED));
    let disc = world.spawn((Transform::at(60.0, 180.0, 0.0), disc, Draggable::new()))?;
    let column = Parent(world.spawn(Layout::column().width(200.0))?);
    let button = world.spawn((column, Button::new("Paint")))?;
    let slider = world.spawn((column, Slider::new("", 0.0..=4.0).step(1.0)))?;
    let input = world.spawn((column, TextInput::new("Name")))?;
    world.on(button, move |world, _: &Activated| {
        world.modify(disc, |disc: &mut Shape2d| disc.fill = Some(Color::hex(GREEN).into()))
    })?;
    world.on(input, move |world, _: &Activated| {
        eprintln!("{} and {:?}", world.get::<Slider>(slider)?.value, world.get::<TextInput>(input)?.text);
        world.modify(disc, |disc: &mut Shape2d| disc.fill = Some(Color::hex(RED).into()))
    })?;
    world.set_paused(true);
    Ok(world)
}

pub(crate) fn work(mode: Mode, scale: usize) {
    let desktop = Desktop::start().scaled(scale);
    let size = format!("{}x{}", 320 * scale, 240 * scale);
    let application = desktop.launch(CONTROLS, &["--mode", mode.name(), "--size", &size], "vulkan");
    let window = desktop.find_window(TITLE);
    let to = |x: usize, y: usize| format!("mousemove --window WINDOW {} {}", x * scale, y * scale);
    let expect = |what, pixels: &[(usize, usize, u32)]| {
        window
            .await_pixels(what, &pixels.iter().map(|&(x, y, color)| (x * scale, y * scale, color)).collect::<Vec<_>>())
    };
    expect("the shape", &[(88, 180, RED), (92, 180, BLUE)]);
    window.act(&format!("{} click 1", to(190, 16)));
    expect("the button's work", &[(60, 180, GREEN)]);
    window.act(&format!("{} mousedown 1 {} mouseup 1", to(9, 51), to(150, 130)));
    expect("the slider's filled track", &[(125, 51, GREEN)]);

    window.act(&format!("{} sleep 0.3 mousedown 1 {} {} mouseup 1", to(70, 180), to(150, 150), to(260, 120)));
    expect("the dragged shape", &[(222, 120, GREEN), (278, 120, GREEN), (282, 120, BLUE), (60, 180, BLUE)]);

    window.act(&format!("{} click 1 sleep 0.3 type Abc", to(100, 86)));
    window.act("key BackSpace ctrl+a ctrl+c sleep 0.5 key End space ctrl+v Return");
    expect("the text input's work", &[(250, 120, RED)]);
    window.close();
    let (status, _, stderr) = application.finish();
    assert!(status == Some(0) && stderr.contains(r#"3 and "Ab Ab""#), "{stderr}");
}
