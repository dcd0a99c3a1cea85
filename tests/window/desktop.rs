//! Xvfb and Openbox, driven with xdotool. The screen is read from the file that Xvfb keeps it in.

use std::io::{BufRead, BufReader, read_to_string};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use tempfile::TempDir;

use crate::application::MARKER;

/// Only a test that is failing waits this long.
const PATIENCE: Duration = Duration::from_secs(60);

/// Asks until the answer is `Ok`, and panics with the last error if it never is.
fn eventually<T>(what: &str, mut ask: impl FnMut() -> Result<T, String>) -> T {
    let began = Instant::now();
    loop {
        match ask() {
            Ok(answer) => return answer,
            Err(last) => assert!(began.elapsed() < PATIENCE, "gave up waiting for {what}: {last}"),
        }
        std::thread::sleep(Duration::from_millis(25));
    }
}

/// A process that does not outlive the test.
pub(crate) struct Process(Child);

impl Process {
    fn spawn(command: &mut Command) -> Self {
        Self(
            command
                .spawn()
                .unwrap_or_else(|error| panic!("{command:?} did not start: {error}. scripts/test installs it")),
        )
    }

    /// Waits for it to exit, and returns its status, standard output and standard error.
    pub(crate) fn finish(mut self) -> (Option<i32>, String, String) {
        let status = eventually("the application to exit", || self.0.try_wait().unwrap().ok_or("it is running".into()));
        let (stdout, stderr) = (self.0.stdout.take().unwrap(), self.0.stderr.take().unwrap());
        (status.code(), read_to_string(stdout).unwrap(), read_to_string(stderr).unwrap())
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

pub(crate) struct Desktop {
    /// The window manager, then the server.
    processes: Vec<Process>,
    display: String,
    folder: TempDir,
    scale_factor: usize,
}

impl Desktop {
    pub(crate) fn start() -> Self {
        let folder = TempDir::new().unwrap();
        let mut server = Command::new("Xvfb");
        server
            .args("-displayfd 1 -screen 0 1024x768x24 -nolisten tcp -noreset -nocursor -fbdir".split(' '))
            .arg(folder.path());
        let mut server = Process::spawn(server.stdout(Stdio::piped()).stderr(Stdio::null()));
        let number = BufReader::new(server.0.stdout.as_mut().unwrap()).lines().next().expect("Xvfb names its display");
        let mut desktop =
            Self { processes: vec![server], display: format!(":{}", number.unwrap()), folder, scale_factor: 1 };

        let ready = desktop.folder.path().join("ready");
        let mut manager = desktop.command("openbox");
        manager
            .args(["--sm-disable", "--startup"])
            .arg(format!("touch '{}'", ready.display()))
            .stdout(Stdio::null())
            .stderr(Stdio::null());
        desktop.processes.insert(0, Process::spawn(&mut manager));
        eventually("the window manager", || ready.metadata().map_err(|error| error.to_string()));
        desktop
    }

    pub(crate) fn scaled(self, scale_factor: usize) -> Self {
        Self { scale_factor, ..self }
    }

    fn command(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let mut command = Command::new(program);
        command.env("DISPLAY", &self.display).env_remove("WAYLAND_DISPLAY");
        // The user's own settings stay out of it.
        command.env("XDG_CONFIG_HOME", self.folder.path()).env("XDG_RUNTIME_DIR", self.folder.path());
        command
    }

    fn output(&self, program: &str, arguments: &[&str]) -> Result<String, String> {
        let output = self.command(program).args(arguments).output().map_err(|error| format!("{program}: {error}"))?;
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).trim().to_owned();
        if output.status.success() { Ok(text(&output.stdout)) } else { Err(text(&output.stderr)) }
    }

    pub(crate) fn launch(&self, kind: &str, arguments: &[&str], backend: &str) -> Process {
        let mut command = self.command(std::env::current_exe().unwrap());
        self.run(command.args(arguments).env(MARKER, kind).env("WGPU_BACKEND", backend))
    }

    /// Runs the `fourfold` command.
    pub(crate) fn fourfold(&self, folder: &std::path::Path, arguments: &str) -> Process {
        self.run(self.command(env!("CARGO_BIN_EXE_fourfold")).current_dir(folder).args(arguments.split(' ')))
    }

    fn run(&self, command: &mut Command) -> Process {
        command.env("WINIT_X11_SCALE_FACTOR", self.scale_factor.to_string());
        Process::spawn(command.stdout(Stdio::piped()).stderr(Stdio::piped()))
    }

    pub(crate) fn await_no_window(&self, title: &str) {
        eventually("the window to go", || self.output("xdotool", &["search", "--name", title]).map_or(Ok(()), Err));
    }

    pub(crate) fn find_window(&self, title: &str) -> Window<'_> {
        let id = eventually("the window", || self.output("xdotool", &["search", "--onlyvisible", "--name", title]));
        Window { desktop: self, id }
    }
}

pub(crate) struct Window<'a> {
    desktop: &'a Desktop,
    id: String,
}

impl Window<'_> {
    /// Runs xdotool commands, in which `WINDOW` stands for this one.
    pub(crate) fn act(&self, commands: &str) {
        let commands = commands.replace("WINDOW", &self.id);
        self.desktop.output("xdotool", &commands.split(' ').collect::<Vec<_>>()).unwrap();
    }

    /// Closes it as its close button does. A shortcut could be missed while Openbox is reloading the keyboard map.
    pub(crate) fn close(&self) {
        self.desktop.output("wmctrl", &["-i", "-c", &self.id]).unwrap();
    }

    /// Waits until each pixel of the window has its `0xRRGGBB`.
    pub(crate) fn await_pixels(&self, what: &str, expected: &[(usize, usize, u32)]) {
        eventually(what, || {
            let info = self.desktop.output("xwininfo", &["-id", &self.id])?;
            let corner =
                |axis| info.lines().find_map(|line| line.trim().strip_prefix(axis)?.trim().parse::<usize>().ok());
            let (left, top) = corner("Absolute upper-left X:").zip(corner("Absolute upper-left Y:")).ok_or(&info)?;

            // An XWD file: big-endian header fields, a colour map of 12-byte entries, then rows of BGRX.
            let screen = std::fs::read(self.desktop.folder.path().join("Xvfb_screen0")).unwrap();
            let field = |index: usize| u32::from_be_bytes(screen.as_chunks().0[index]) as usize;
            let (pixels, stride) = (&screen[field(0) + field(19) * 12..], field(12));
            expected.iter().try_for_each(|&(x, y, color)| {
                let found = &pixels[(top + y) * stride + (left + x) * 4..][..3];
                let near = found.iter().zip(color.to_le_bytes()).all(|(found, wanted)| found.abs_diff(wanted) <= 3);
                if near { Ok(()) } else { Err(format!("({x}, {y}) is BGR {found:02x?}, not RGB {color:06x}")) }
            })
        });
    }
}
