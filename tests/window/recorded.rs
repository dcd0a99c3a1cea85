//! Runs that are recorded in a window, and replayed with one or with none.

use fourfold::{Mode, Recording};
use serde_json::Value;
use tempfile::TempDir;

use crate::application::{GREEN, RED, TITLE, WITH_BODIES};
use crate::desktop::{Desktop, Process, Window};

/// Clicks twice, the second time in a pause and through an orbited camera.
fn record<'a>(desktop: &'a Desktop, path: &str) -> (Process, Window<'a>) {
    let application = desktop.launch(WITH_BODIES, &["--size", "320x240", "--json", "--record", path], "vulkan");
    let window = desktop.find_window(TITLE);
    window.await_pixels("the cube", &[(160, 120, RED)]);
    window.act("mousemove --window WINDOW 170 130 click 1");
    window.await_pixels("a click", &[(160, 120, GREEN)]);
    window.act("mousemove --window WINDOW 20 200 mousedown 1 mousemove --window WINDOW 80 200 mouseup 1 sleep 0.5");
    window.act("key space mousemove --window WINDOW 150 140 click 1");
    window.await_pixels("a second click", &[(160, 120, RED)]);
    (application, window)
}

fn replay(desktop: &Desktop, kind: &str, mode: Mode, path: &str) -> Result<Value, String> {
    let arguments = ["--mode", mode.name(), "--headless", "--size", "64x64", "--json", "--replay", path];
    match desktop.launch(kind, &arguments, "vulkan").finish() {
        (Some(0), stdout, _) => Ok(serde_json::from_str(&stdout).unwrap()),
        (status, _, stderr) => Err(format!("{status:?}: {stderr}")),
    }
}

pub(crate) fn replays_in_every_mode() {
    let (desktop, folder) = (Desktop::start(), TempDir::new().unwrap());
    let path = folder.path().join("run.rec").display().to_string();
    let (application, window) = record(&desktop, &path);
    window.close();
    let (status, stdout, stderr) = application.finish();
    assert_eq!(status, Some(0), "{stderr}");
    let recorded: Value = serde_json::from_str(&stdout).unwrap();
    for &mode in Mode::ALL {
        let replayed = replay(&desktop, WITH_BODIES, mode, &path).unwrap();
        for field in ["state_hash", "checksum", "steps", "nodes"] {
            assert_eq!(replayed[field], recorded[field], "{field} in {mode}");
        }
    }
    let player = desktop.launch(WITH_BODIES, &["--size", "320x240", "--replay", &path], "vulkan");
    let window = desktop.find_window(TITLE);
    for what in ["the replay", "the replay from its start again"] {
        window.await_pixels(what, &[(160, 120, GREEN)]);
        // The second click comes just before the end.
        window.await_pixels(what, &[(160, 120, RED)]);
        window.act("sleep 2 mousemove --window WINDOW 20 20 key Home key space");
    }
    window.close();
    assert_eq!(player.finish().0, Some(0));
    let other = replay(&desktop, "own", Mode::Actors, &path).unwrap_err();
    assert!(other.starts_with("Some(1)") && other.contains("diverged in step"), "{other}");
}

pub(crate) fn plays_up_to_a_kill() {
    let (desktop, folder) = (Desktop::start(), TempDir::new().unwrap());
    let path = folder.path().join("run.rec").display().to_string();
    drop(record(&desktop, &path));
    let (recording, replayed) =
        (Recording::load(&path).unwrap(), replay(&desktop, WITH_BODIES, Mode::Actors, &path).unwrap());
    assert!(!recording.is_complete() && recording.steps() > 0 && replayed["steps"] == recording.steps(), "{replayed}");
    // A camera, the cube, and a ball for the first click at least.
    assert!(replayed["nodes"].as_u64() >= Some(3), "{replayed}");
}
