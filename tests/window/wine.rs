//! Programs that were built for Windows, under Wine. `scripts/check-platforms` builds them.

use std::path::Path;

use fourfold::Mode;

use crate::application::{HOSTED_TURNING, RED, TITLE};
use crate::desktop::{Desktop, eventually};
use crate::progress::frames_in;

/// The environment variable that names the folder of those programs.
pub(crate) const BUILD: &str = "FOURFOLD_WINDOWS_BUILD";

/// A click pauses it, and the window is resized and closed. Its recording then plays to the same state.
pub(crate) fn everything_moves(build: &Path, mode: Mode) {
    let desktop = Desktop::start().under_wine(build);
    let run = |arguments: &[&str]| {
        let mut command = desktop.wine("everything_moves.exe");
        desktop.run(command.current_dir(desktop.folder()).args(["--mode", mode.name(), "--json"]).args(arguments))
    };
    let (application, window) =
        (run(&["--size", "480x320", "--record", "run.rec"]), desktop.find_window("Everything moves"));
    let accent = fourfold::ui::Theme::dark().accent.to_srgb_bytes();
    window.await_pixels("the pause button", &[(40, 85, u32::from_be_bytes(accent) >> 8)]);
    window.move_to(20, 40);
    window.act("mousemove --window WINDOW 40 85 click 1 windowsize --sync WINDOW 700 500");
    let mut before = Vec::new();
    eventually("a still picture of the new size", || {
        window.act("sleep 1");
        let ((left, top), screen) = (window.corner()?, desktop.screen());
        let now: Vec<_> =
            (150..500).flat_map(|y| (300..700).map(move |x| (x, y))).map(|(x, y)| screen(left + x, top + y)).collect();
        let is_still = now.last() != Some(&0) && now == std::mem::replace(&mut before, now.clone());
        is_still.then_some(()).ok_or_else(|| "it moves, or its corner is black".into())
    });
    window.close();
    let [live, replayed] =
        [application.finish(), run(&["--headless", "--replay", "run.rec"]).finish()].map(|(status, stdout, stderr)| {
            assert_eq!(status, Some(0), "{stderr}");
            serde_json::from_str::<serde_json::Value>(&stdout).unwrap()["state_hash"].clone()
        });
    assert_eq!(live, replayed);
}

pub(crate) fn move_and_wait(build: &Path, mode: Mode) {
    let desktop = Desktop::start().under_wine(build);
    let mut application = desktop.launch(HOSTED_TURNING, &["--mode", mode.name()], "");
    let (lines, window) = (application.lines(), desktop.find_window(TITLE));
    window.await_pixels("the cube", &[(160, 120, RED)]);
    let before = window.corner();
    window.act("mousemove --window WINDOW 100 2 sleep 0.3 mousedown 1 sleep 0.5 mousemove_relative 30 30 sleep 0.5");
    assert!(window.corner() != before && frames_in(90, &lines) > 5);
    window.act("mouseup 1 sleep 0.3 key t");
    lines.next("waited");
    window.close();
    let (status, _, stderr) = application.finish();
    assert_eq!(status, Some(0), "{stderr}");
}
