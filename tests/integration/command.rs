//! The command-line contract, through the `fourfold` command.

use std::process::{Command, Output};

use fourfold::Mode;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::gltf::{triangle, write};

/// A folder that holds `model.gltf`.
struct Desk(TempDir);

impl Desk {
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
    let desk = Desk::new();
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
fn inspect_reports_what_was_imported() {
    let report = expect(&mut Desk::new().command("inspect model.gltf --json"), 0, "");
    assert_eq!(
        report,
        json!({ "nodes": 2, "triangles": 1, "joints_per_skin": [], "animations": [{ "name": "drift", "duration": 2.0 }] })
    );
}

#[test]
fn wrong_usage_exits_with_2_and_a_refused_input_with_1() {
    let desk = Desk::new();
    std::fs::write(desk.0.path().join("cut.gltf"), &triangle().to_string()[..90]).unwrap();
    for (arguments, status, words) in [
        ("view", 2, "<FILE>"),
        ("view model.gltf --mode fast", 2, "split-simulation"),
        ("view model.gltf --size 0x0", 2, "at least one pixel"),
        ("view model.gltf --size big", 2, "1280x720"),
        ("view gone.glb", 1, "cannot load gone.glb: the file cannot be read"),
        ("inspect cut.gltf --json", 1, "cannot load cut.gltf: it is not valid glTF: EOF"),
        ("view model.gltf --size 99999x9", 1, "over the limit"),
        ("view model.gltf --headless --steps 1 --size 9x9 --screenshot gone/out.png", 1, "cannot write gone/out.png"),
    ] {
        assert_eq!(expect(&mut desk.command(arguments), status, words), Value::Null);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn with_no_display_it_says_so_runs_briefly_and_prints_its_report() {
    let report = expect(&mut Desk::new().command("view model.gltf --size 64x64"), 0, "so it runs headless");
    assert_eq!(report["steps"], 180);
}

#[cfg(target_os = "linux")]
#[test]
fn with_no_adapter_it_says_what_to_install_and_fails_only_if_a_picture_was_asked_for() {
    let desk = Desk::new();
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
    let desk = Desk::new();
    let mut command = desk.command("view model.gltf --headless --steps 1 --size 64x64 --screenshot out.png");
    command.env("VK_DRIVER_FILES", "none.json").env("VK_ICD_FILENAMES", "none.json");
    expect(command.env_remove("WGPU_BACKEND"), 0, "draws with OpenGL");
    expect(command.env("WGPU_BACKEND", "vulkan"), 1, "that WGPU_BACKEND names");
}
