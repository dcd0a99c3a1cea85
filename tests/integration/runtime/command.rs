//! The command-line contract, through the `fourfold` command.

use std::process::{Command, Output};

use fourfold::Mode;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::assets::gltf::{triangle, write};

/// A folder that holds `model.gltf`.
struct ModelFolder(TempDir);

impl ModelFolder {
    fn new() -> Self {
        let folder = TempDir::new().unwrap();
        write(folder.path(), triangle().to_string());
        Self(folder)
    }

    /// The command, on a machine with no display.
    fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_fourfold"));
        command.current_dir(self.0.path()).args(arguments.split(' '));
        command.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY").env_remove("FOURFOLD_MODE");
        command
    }
}

/// Checks the status and that standard error has the words, and returns what standard output has as JSON.
#[track_caller]
fn expect(command: &mut Command, status: i32, words: &str) -> Value {
    let Output { status: found, stdout, stderr } = command.output().unwrap();
    let (stdout, stderr) = (String::from_utf8_lossy(&stdout), String::from_utf8_lossy(&stderr));
    assert_eq!(found.code(), Some(status), "{stderr}");
    assert!(stderr.contains(words) && !stderr.contains("panicked"), "{stderr}");
    assert!(stdout.lines().count() <= 1, "{stdout}");
    serde_json::from_str(&stdout).unwrap_or_default()
}

#[test]
fn view_runs_exactly_the_steps_asked_for_with_one_result_and_one_picture_in_every_mode() {
    let desk = ModelFolder::new();
    let mut results = Vec::new();
    for mode in Mode::ALL {
        let mut command = desk.command("view model.gltf --headless --steps 3 --size 90x60 --screenshot out.png --json");
        let report = expect(command.env("FOURFOLD_MODE", mode.name()), 0, "");
        assert_eq!((&report["mode"], &report["steps"]), (&json!(mode.name()), &json!(3)));
        assert!(report["frames"].as_u64() > Some(0) && report["checksum"].is_u64() && report["state_hash"].is_string());
        let picture = image::open(desk.0.path().join("out.png")).unwrap().into_rgb8();
        assert_eq!(picture.dimensions(), (90, 60));
        assert!(picture.pixels().filter(|pixel| pixel[1] > 150 && pixel[0] < 100).count() > 200);
        results.push((report["state_hash"].clone(), picture));
    }
    assert!(results.iter().all(|result| *result == results[0]));
    let mut flag_and_variable = desk.command("view model.gltf --headless --steps 0 --json --mode main-thread");
    assert_eq!(expect(flag_and_variable.env("FOURFOLD_MODE", "actors"), 0, "")["mode"], "main-thread");
}

#[test]
fn the_lockstep_flag_gives_each_step_a_frame() {
    let desk = ModelFolder::new();
    let mut command =
        desk.command("view model.gltf --headless --lockstep --steps 40 --size 90x60 --screenshot out.png --json");
    let frames = expect(&mut command, 0, "")["frames"].as_u64().unwrap();
    assert!((40..=42).contains(&frames), "{frames} frames");
}

#[test]
fn inspect_reports_what_was_imported() {
    let report = expect(&mut ModelFolder::new().command("inspect model.gltf --json"), 0, "");
    assert_eq!(
        report,
        json!({ "nodes": 2, "triangles": 1, "joints_per_skin": [], "animations": [{ "name": "drift", "duration": 2.0 }] })
    );
}

impl ModelFolder {
    /// What `view` shows after some steps, and what `inspect` says of triangles, skins and clips.
    fn look_at(&self, file: &str) -> (image::RgbaImage, Value) {
        expect(self.command("view --headless --steps 20 --size 120x90 --screenshot out.png").arg(file), 0, "");
        let mut contents = expect(self.command("inspect --json").arg(file), 0, "");
        contents["nodes"].take();
        (image::open(self.0.path().join("out.png")).unwrap().into_rgba8(), contents)
    }

    fn assert_converts(&self, original: &str) {
        let (expected, mut last) = (self.look_at(original), original);
        assert!(expected.0.pixels().any(|pixel| pixel != expected.0.get_pixel(0, 0)));
        for next in ["a.four.json", "pâté en croûte/b.four", "further/c.four.json"] {
            expect(self.command("convert").args([last, next]), 0, "");
            assert!(self.look_at(next) == expected, "{next}");
            last = next;
        }
        let read = |name| std::fs::read(self.0.path().join(name)).unwrap();
        assert!(read("a.four.json") == read("further/c.four.json"));
    }
}

#[test]
fn convert_keeps_the_picture_of_a_model_and_of_a_drawing_through_both_formats_and_folders() {
    ModelFolder::new().assert_converts("model.gltf");
    let (desk, drawing) = (
        ModelFolder::new(),
        r#"<svg xmlns="http://www.w3.org/2000/svg" width="12" height="9"><path d="M1 1H7V8Z" fill="teal"/></svg>"#,
    );
    std::fs::write(desk.0.path().join("plan.svg"), drawing).unwrap();
    desk.assert_converts("plan.svg");
    expect(&mut desk.command("convert a.four.json back.svg"), 0, "");
    assert!(crate::render::page_2d::share_unlike(&desk.look_at("back.svg").0, &desk.look_at("plan.svg").0, 2) == 0.0);
}

#[test]
#[ignore = "needs FOURFOLD_CORPUS"]
fn convert_keeps_the_picture_of_a_skinned_and_textured_model() {
    ModelFolder::new().assert_converts(crate::support::corpus_file("gltf/Fox/Fox.glb").to_str().unwrap());
}

#[test]
fn root_lets_a_file_name_one_above_its_folder() {
    let (desk, scene) = (
        ModelFolder::new(),
        r#"{"format": "four-scene", "version": "1.0", "assets": {"a": "../model.gltf"}, "scene": {"children": [{"instance": "a"}]}}"#,
    );
    std::fs::create_dir(desk.0.path().join("levels")).unwrap();
    std::fs::write(desk.0.path().join("levels/a.four.json"), scene).unwrap();
    expect(&mut desk.command("inspect levels/a.four.json"), 1, "../model.gltf: it is outside the asset root");
    assert_eq!(expect(&mut desk.command("inspect levels/a.four.json --root . --json"), 0, "")["triangles"], 1);
}

#[cfg(unix)]
#[test]
fn a_save_that_is_killed_or_runs_out_of_room_leaves_the_old_file() {
    let (desk, scene) = (ModelFolder::new(), concat!(env!("CARGO_MANIFEST_DIR"), "/examples/wrecking_ball.four.json"));
    expect(&mut desk.command("convert model.gltf old.four.json"), 0, "");
    let before = std::fs::read(desk.0.path().join("old.four.json")).unwrap();
    // Writing past the limit kills the process, or fails if that signal is ignored.
    for (prelude, status) in [("", None), ("trap '' XFSZ;", Some(1))] {
        let script = format!("{prelude} ulimit -c 0; ulimit -f 1; exec \"$0\" convert \"$1\" old.four.json");
        let mut shell = Command::new("sh");
        shell.current_dir(desk.0.path()).args(["-c", &script, env!("CARGO_BIN_EXE_fourfold"), scene]);
        assert_eq!(shell.output().unwrap().status.code(), status);
        assert!(std::fs::read(desk.0.path().join("old.four.json")).unwrap() == before);
    }
}

#[test]
fn wrong_usage_exits_with_2_and_a_refused_input_with_1() {
    let desk = ModelFolder::new();
    std::fs::write(desk.0.path().join("cut.gltf"), &triangle().to_string()[..90]).unwrap();
    let flawed = r#"{"format": "four-scene", "version": "1.0", "scene": {"children": [{"opacity":  2}]}}"#;
    std::fs::write(desk.0.path().join("flawed.four.json"), flawed).unwrap();
    std::fs::write(desk.0.path().join("newer.four.json"), flawed.replace("1.0", "2.0")).unwrap();
    for (arguments, status, words) in [
        ("view", 2, "<FILE>"),
        ("view model.gltf --mode fast", 2, "split-simulation"),
        ("view model.gltf --size 0x0", 2, "at least one pixel"),
        ("view model.gltf --size big", 2, "1280x720"),
        ("view gone.glb", 1, "cannot load gone.glb: the file cannot be read"),
        ("inspect cut.gltf --json", 1, "cannot load cut.gltf: it is not valid glTF: EOF"),
        ("convert model.gltf", 2, "<OUTPUT>"),
        ("convert model.gltf out.fbx", 2, "must end in .four.json, .four, .glb or .svg"),
        ("convert model.gltf out.svg", 1, "model.gltf has no shapes"),
        ("convert cut.gltf out.four", 1, "cannot load cut.gltf"),
        ("view newer.four.json", 1, "cannot load newer.four.json: it is in the newer format 2.0"),
        ("view flawed.four.json", 1, "cannot open flawed.four.json: line 1, column 80: opacity: "),
        ("inspect model.gltf --max-nodes 1", 1, "more than the limit of 1 nodes"),
        ("inspect model.gltf --max-bytes 9", 1, "over the limit of 9 bytes"),
        ("view model.gltf --size 99999x9", 1, "over the limit"),
        ("view model.gltf --headless --steps 1 --size 9x9 --screenshot gone/out.png", 1, "cannot write gone/out.png"),
    ] {
        assert_eq!(expect(&mut desk.command(arguments), status, words), Value::Null);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn with_no_display_it_says_so_runs_briefly_and_prints_its_report() {
    let report = expect(&mut ModelFolder::new().command("view model.gltf --size 64x64"), 0, "so it runs headless");
    assert_eq!(report["steps"], 180);
}

#[cfg(target_os = "linux")]
#[test]
fn with_no_adapter_it_says_what_to_install_and_fails_only_if_a_picture_was_asked_for() {
    let desk = ModelFolder::new();
    let bare = |arguments: &str, status| {
        // Linux has no Metal, so this leaves wgpu no back end.
        expect(desk.command(arguments).env("WGPU_BACKEND", "metal"), status, "mesa-vulkan-drivers")
    };
    let report = bare("view model.gltf --headless --steps 5 --json", 0);
    assert_eq!((&report["steps"], &report["frames"]), (&json!(5), &json!(0)));
    bare("view model.gltf --headless --steps 5 --screenshot out.png", 1);
    assert!(!desk.0.path().join("out.png").exists());
}

#[cfg(target_os = "linux")]
#[test]
fn a_socket_is_open_only_with_the_tracy_feature() -> fourfold::Result<()> {
    let mut runtime =
        fourfold::Runtime::builder(fourfold::World::new()).target(crate::support::no_op_target()).start()?;
    runtime.step(30)?;
    let read = |path| std::fs::read_to_string(path).unwrap_or_default();
    let tables =
        ["/proc/self/net/tcp", "/proc/self/net/tcp6", "/proc/self/net/udp", "/proc/self/net/udp6"].map(read).concat();
    let inodes = tables.lines().filter_map(|row| row.split_whitespace().nth(9));
    let sockets: Vec<String> = inodes.map(|inode| format!("socket:[{inode}]")).collect();
    let mut files = std::fs::read_dir("/proc/self/fd").unwrap().filter_map(|entry| entry.ok()?.path().read_link().ok());
    assert_eq!(
        files.any(|file| sockets.iter().any(|socket| file.as_os_str() == socket.as_str())),
        cfg!(feature = "tracy")
    );
    Ok(())
}

#[cfg(target_os = "linux")]
#[test]
fn with_no_vulkan_driver_it_falls_back_to_opengl_and_says_so_unless_vulkan_was_named() {
    let desk = ModelFolder::new();
    let mut command = desk.command("view model.gltf --headless --steps 1 --size 64x64 --screenshot out.png");
    command.env("VK_DRIVER_FILES", "none.json").env("VK_ICD_FILENAMES", "none.json");
    expect(command.env_remove("WGPU_BACKEND"), 0, "draws with OpenGL");
    expect(command.env("WGPU_BACKEND", "vulkan"), 1, "that WGPU_BACKEND names");
}

#[test]
fn neither_a_recording_nor_a_screenshot_replaces_the_file_that_is_viewed() {
    let desk = ModelFolder::new();
    let before = std::fs::read(desk.0.path().join("model.gltf")).unwrap();
    let view = |flags: &str| desk.command(&format!("view model.gltf --headless --steps 1 --size 8x8 {flags}"));
    expect(&mut view("--record model.gltf --replace-recording"), 1, "is not a recording");
    expect(&mut view("--screenshot model.gltf"), 1, "is not a picture");
    assert_eq!(std::fs::read(desk.0.path().join("model.gltf")).unwrap(), before);
}

#[test]
fn clean_lists_and_removes_the_assets_of_a_scene_that_has_gone() {
    let desk = ModelFolder::new();
    expect(&mut desk.command("convert model.gltf out/model.four.json"), 0, "");
    let clean =
        |flags: &str| String::from_utf8(desk.command(&format!("clean out{flags}")).output().unwrap().stdout).unwrap();
    assert_eq!(clean(""), "");
    std::fs::remove_file(desk.0.path().join("out/model.four.json")).unwrap();
    let listed = clean(" --dry-run");
    assert!(listed.starts_with("out") && listed.lines().all(|path| desk.0.path().join(path).exists()), "{listed}");
    assert_eq!((clean(""), clean("")), (listed, String::new()));
    expect(&mut desk.command("clean nowhere"), 1, "cannot list");
}
