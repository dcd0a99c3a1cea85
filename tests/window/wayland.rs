//! The application on Weston, which is itself a window on the X server. It is clicked and seen through that.

use fourfold::Mode;

use crate::application::{BLUE, CONTROLS, GREEN, HOSTED_TURNING, LOCKSTEP, RED, STYLED, TURNING};
use crate::desktop::{Desktop, Window, eventually, is_near};
use crate::progress::frames_in;

const WALLPAPER: u32 = 0x60_60_60;

/// Weston blanks after `idle_seconds` with no input, unless that is zero. Its clients are given no X server.
fn weston(idle_seconds: u32) -> Desktop {
    let mut desktop = Desktop::start();
    let settings = format!(
        "[core]\nidle-time={idle_seconds}\n[shell]\nlocking=false\npanel-position=none\nbackground-color=0xff{WALLPAPER:06x}\n\
         startup-animation=none\nclose-animation=none\n"
    );
    std::fs::write(desktop.folder().join("weston.ini"), settings).unwrap();
    desktop
        .serve("weston", &["--backend=x11-backend.so", "--use-pixman", "--socket=test", "--width=800", "--height=600"]);
    let screen = desktop.find_by_class("weston");
    eventually("Weston's desktop", || {
        // Weston loses the pointer unless it sees it come in. It is left in a corner, where it hides nothing.
        screen.act(&format!("mousemove 0 0 sleep 0.1 {} {}", screen.to(798, 1), screen.to(799, 0)));
        let (left, top) = screen.corner()?;
        is_near(desktop.screen()(left + 400, top + 300), WALLPAPER)
            .then_some(())
            .ok_or_else(|| "it is not drawn".into())
    });
    desktop.on_wayland("test")
}

/// Weston puts a window anywhere, so it is found by the first run of its background that is at least so long.
fn find(desktop: &Desktop, background: u32, length: usize) -> Window<'_> {
    let mut window = desktop.find_by_class("weston");
    window.origin = eventually("the application's picture", || {
        let ((left, top), screen) = (window.corner()?, desktop.screen());
        let begins_run =
            |&(x, y): &(usize, usize)| (0..length).all(|along| is_near(screen(left + x + along, top + y), background));
        (0..600)
            .flat_map(|y| (0..800 - length).map(move |x| (x, y)))
            .find(begins_run)
            .ok_or_else(|| "it is not there".into())
    });
    window
}

pub(crate) fn use_window(mode: Mode, backend: &str) {
    let desktop = weston(0);
    let mut application = desktop.launch(TURNING, &["--mode", mode.name(), "--size", "320x240"], backend);
    let (lines, mut window) = (application.lines(), find(&desktop, BLUE, 300));
    window.await_pixels("the cube", &[(160, 120, RED), (105, 65, RED), (95, 120, BLUE)]);
    window.act(&format!("{} sleep 0.2 keydown shift click 1 keyup shift", window.to(150, 110)));
    assert_eq!(lines.next("click"), "[150, 110] true");
    window.await_pixels("a click", &[(120, 80, GREEN)]);

    window.act("mousemove --window WINDOW 799 0 key F11");
    window.origin = (0, 0);
    window.await_pixels("the whole screen", &[(255, 155, GREEN), (245, 300, BLUE), (795, 595, BLUE)]);
    window.act(&format!("{} click 1", window.to(540, 440)));
    window.await_pixels("a click at the new size", &[(400, 300, RED)]);
}

/// The screen blanks, wakes, and blanks again, and the run ends with a screenshot while it is blank.
pub(crate) fn blank(mode: Mode, backend: &str) {
    let desktop = weston(2);
    let picture = desktop.folder().join("last.png");
    let arguments = ["--mode", mode.name(), "--size", "320x240", "--screenshot", picture.to_str().unwrap()];
    let mut application = desktop.launch(TURNING, &arguments, backend);
    let (lines, screen) = (application.lines(), desktop.find_by_class("weston"));
    let expect = |what, is_drawing: bool| {
        eventually(what, || {
            if is_drawing {
                screen.act("mousemove_relative 1 1");
            }
            let frames = frames_in(30, &lines);
            if (frames > 1) == is_drawing { Ok(()) } else { Err(format!("{frames} frames were drawn")) }
        })
    };
    screen.act(&screen.to(5, 5));
    expect("frames", true);
    expect("the screen to blank", false);
    expect("the screen to wake", true);
    expect("the screen to blank again", false);
    application.send_line();
    let (status, _, stderr) = application.finish();
    assert!(status == Some(0) && image::open(picture).is_ok(), "{stderr}");
}

pub(crate) fn minimise_one_of_two(mode: Mode) {
    let desktop = weston(0);
    let mut application = desktop.launch(HOSTED_TURNING, &["--mode", mode.name()], "vulkan");
    let lines = application.lines();
    find(&desktop, BLUE, 300).act("key m");
    let second = find(&desktop, BLUE, 480);
    eventually("the first window to go", || {
        let screen = desktop.screen();
        let red =
            (0..768).flat_map(|y| (0..1024).map(move |x| (x, y))).filter(|&(x, y)| is_near(screen(x, y), RED)).count();
        if red.abs_diff(100 * 100) < 500 { Ok(()) } else { Err(format!("{red} pixels are red")) }
    });
    assert!(frames_in(90, &lines) > 2);
    second.act(&format!("{} sleep 0.2 click 1", second.to(250, 100)));
    second.await_pixels("a click in the window that is left", &[(220, 70, GREEN)]);
}

pub(crate) fn wait_in_lockstep() {
    let desktop = weston(0);
    let mut application = desktop.launch(LOCKSTEP, &[], "vulkan");
    let lines = application.lines();
    find(&desktop, BLUE, 300).act("key t");
    lines.next("waited");
}

pub(crate) fn copy_and_paste() {
    let desktop = weston(0);
    let application = desktop.launch(CONTROLS, &["--size", "320x240"], "vulkan");
    let mut window = find(&desktop, BLUE, 100);
    // The widgets cover the first 200 pixels of the top rows.
    window.origin.0 = eventually("the shape", || {
        let ((left, top), screen) = (window.corner()?, desktop.screen());
        let edge = (0..=window.origin.0).find(|back| !is_near(screen(left - back, top + 230), BLUE));
        edge.map(|back| window.origin.0 + 1 - back).ok_or_else(|| "it has no left edge".into())
    });
    window.act(&format!(
        "{} sleep 0.2 click 1 sleep 0.2 {} click 1 sleep 0.3 type Abc",
        window.to(190, 16),
        window.to(100, 86)
    ));
    window.await_pixels("the button's work", &[(60, 180, GREEN)]);
    window.act("key ctrl+a ctrl+c sleep 0.5 key End space ctrl+v Return");
    window.await_pixels("the text input's work", &[(60, 180, RED)]);
    // This is the close button of winit's own title bar.
    window.act(&format!(
        "mousemove --window WINDOW {} {} sleep 0.2 click 1",
        window.origin.0 + 302,
        window.origin.1 - 17
    ));
    let (status, _, stderr) = application.finish();
    assert!(status == Some(0) && stderr.contains(r#""Abc Abc""#), "{stderr}");
}

pub(crate) fn show_through() {
    let desktop = weston(0);
    let _application = desktop.launch(STYLED, &["--size", "320x240"], "vulkan");
    // Compositors blend sRGB numbers, so this is half of each.
    let blend = 0x38_40_70;
    find(&desktop, blend, 300).await_pixels("the cube", &[(160, 120, RED), (20, 200, blend)]);
}
