//! What a desktop application expects of its window, on X11.

use crate::application::{BLUE, HOSTED, NEW_TITLE, RED, STYLED, TITLE, TURNING};
use crate::desktop::{Desktop, eventually};

pub(crate) fn keys_and_fullscreen() {
    let desktop = Desktop::start();
    let mut application = desktop.launch(TURNING, &["--size", "320x240"], "vulkan");
    let (lines, window) = (application.lines(), desktop.find_window(TITLE));
    window.await_pixels("the cube", &[(160, 120, RED)]);
    window.act("mousemove --window WINDOW 150 110 keydown shift click 1 keyup shift");
    assert_eq!(lines.next("click"), "[150, 110] true");
    // 83 is the place of the keypad's 4, and 86 that of its plus.
    window.act("key 83 Num_Lock 83 keydown ctrl key 86 keyup ctrl");
    let keys = [(); 5].map(|()| lines.next("key"));
    let keys = [0, 1, 2, 4].map(|index| &keys[index]);
    assert_eq!(keys, ["ArrowLeft false", "NumLock false", "Numpad4 false", "NumpadAdd true"]);
    window.act("key F11");
    desktop.find_window(NEW_TITLE).await_pixels("the whole screen", &[(1020, 764, BLUE), (310, 384, BLUE)]);
}

pub(crate) fn icon_and_present_mode() {
    let desktop = Desktop::start();
    let application = desktop.launch(STYLED, &["--size", "320x240"], "vulkan");
    let window = desktop.find_window(TITLE);
    window.await_pixels("the picture", &[(160, 120, RED), (20, 20, BLUE)]);
    let icon = desktop.output("xprop", &["-id", &window.id, "32c", "=$0 $1", "_NET_WM_ICON"]).unwrap();
    assert!(icon.ends_with("=16 16"), "{icon}");
    window.close();
    assert_eq!(application.finish().0, Some(0));

    let (status, _, stderr) = desktop.launch(STYLED, &[], "gl").finish();
    assert!(status == Some(1) && stderr.contains("lacks the present mode NoVsync"), "{stderr}");
}

pub(crate) fn options_in_a_host() {
    let desktop = Desktop::start();
    let picture = desktop.folder().join("last.png");
    let application =
        desktop.launch(HOSTED, &["--size", "500x400", "--json", "--screenshot", picture.to_str().unwrap()], "vulkan");
    let window = desktop.find_window(TITLE);
    window.await_pixels("the size that was asked for", &[(155, 105, RED), (145, 200, BLUE), (495, 395, BLUE)]);
    window.close();
    let (status, stdout, stderr) = application.finish();
    assert!(status == Some(0) && stdout.matches("state_hash").count() == 1, "{stdout}{stderr}");
    assert_eq!(
        eventually("the screenshot", || image::image_dimensions(&picture).map_err(|it| it.to_string())),
        (500, 400)
    );

    let (status, _, stderr) = desktop.launch(HOSTED, &["--headless"], "vulkan").finish();
    assert!(status != Some(0) && stderr.contains("`--headless` was given"), "{stderr}");
}
