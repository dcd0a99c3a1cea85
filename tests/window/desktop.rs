//! Xvfb and Openbox, driven with xdotool. The screen is read from the file that Xvfb keeps it in. Wayland and Windows run
//! inside it, as Weston and Wine.

use std::cell::Cell;
use std::io::{BufRead, BufReader, Write, read_to_string};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant};

use tempfile::TempDir;

use crate::application::MARKER;

/// Only a test that is failing waits this long.
const PATIENCE: Duration = Duration::from_secs(60);

/// Asks until the answer is `Ok`, and panics with the last error if it never is.
pub(crate) fn eventually<T>(what: &str, mut ask: impl FnMut() -> Result<T, String>) -> T {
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
    pub(crate) fn spawn(command: &mut Command) -> Self {
        Self(
            command
                .spawn()
                .unwrap_or_else(|error| panic!("{command:?} did not start: {error}. scripts/test installs it")),
        )
    }

    pub(crate) fn send_line(&mut self) {
        writeln!(self.0.stdin.as_mut().unwrap()).unwrap();
    }

    /// Follows its standard output.
    pub(crate) fn lines(&mut self) -> Lines {
        let (tell, lines) = channel();
        let output = BufReader::new(self.0.stdout.take().unwrap());
        std::thread::spawn(move || output.lines().map_while(Result::ok).try_for_each(|line| tell.send(line)));
        Lines(lines)
    }

    /// Waits for it to exit, and returns its status, standard output and standard error.
    pub(crate) fn finish(mut self) -> (Option<i32>, String, String) {
        let status = eventually("the application to exit", || self.0.try_wait().unwrap().ok_or("it is running".into()));
        let stdout = self.0.stdout.take().map(|stdout| read_to_string(stdout).unwrap());
        (status.code(), stdout.unwrap_or_default(), read_to_string(self.0.stderr.take().unwrap()).unwrap())
    }
}

pub(crate) struct Lines(Receiver<String>);

impl Lines {
    /// What follows a prefix in the next line that has it.
    pub(crate) fn next(&self, prefix: &str) -> String {
        let began = Instant::now();
        let mut lines = std::iter::from_fn(|| self.0.recv_timeout(PATIENCE.saturating_sub(began.elapsed())).ok());
        let found = lines.find_map(|line| Some(line.strip_prefix(prefix)?.trim().to_owned()));
        found.unwrap_or_else(|| panic!("no line began with {prefix:?}"))
    }

    pub(crate) fn skip_waiting(&self) {
        self.0.try_iter().for_each(drop);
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
    /// What each program is given besides.
    environment: Vec<(&'static str, String)>,
    /// The folder of the programs that were built for Windows, if those are to run.
    windows_build: Option<PathBuf>,
    wayland_socket: Option<&'static str>,
}

thread_local! {
    /// Whether a program of the latest desktop crashed.
    static DESKTOP_CRASHED: Cell<bool> = const { Cell::new(false) };
}

/// Runs a test, and again if it fails after a program of its desktop has crashed, which is never the application. Weston 10's
/// software renderer now and then has a segmentation fault.
pub(crate) fn run_until_the_desktop_survives(test: &dyn Fn()) {
    for _ in 0..2 {
        DESKTOP_CRASHED.set(false);
        match catch_unwind(AssertUnwindSafe(test)) {
            Err(_) if DESKTOP_CRASHED.get() => eprintln!("The desktop crashed, so the test starts again."),
            outcome => return outcome.unwrap_or_else(|panic| resume_unwind(panic)),
        }
    }
    test();
}

impl Drop for Desktop {
    fn drop(&mut self) {
        // A process that a signal ended has no code.
        let has_crashed =
            |process: &mut Process| process.0.try_wait().is_ok_and(|it| it.is_some_and(|it| it.code().is_none()));
        DESKTOP_CRASHED.set(self.processes.iter_mut().any(has_crashed));
    }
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
        let mut desktop = Self {
            processes: vec![server],
            display: format!(":{}", number.unwrap()),
            folder,
            environment: Vec::new(),
            windows_build: None,
            wayland_socket: None,
        };

        let ready = desktop.folder.path().join("ready");
        // With no binding for the mouse, Openbox grabs no click, and each goes straight to the window.
        let settings = desktop.folder.path().join("openbox.xml");
        std::fs::write(&settings, "<openbox_config><mouse/></openbox_config>").unwrap();
        let mut manager = desktop.command("openbox");
        manager
            .arg("--config-file")
            .arg(settings)
            .args(["--sm-disable", "--startup"])
            .arg(format!("touch '{}'", ready.display()))
            .stdout(Stdio::null())
            .stderr(Stdio::null());
        desktop.processes.insert(0, Process::spawn(&mut manager));
        eventually("the window manager", || ready.metadata().map_err(|error| error.to_string()));
        desktop
    }

    pub(crate) fn scaled(self, scale_factor: usize) -> Self {
        self.with("WINIT_X11_SCALE_FACTOR", scale_factor.to_string())
    }

    pub(crate) fn with(mut self, variable: &'static str, value: impl Into<String>) -> Self {
        self.environment.push((variable, value.into()));
        self
    }

    /// The application is then given that socket, and no X server.
    pub(crate) fn on_wayland(mut self, socket: &'static str) -> Self {
        self.wayland_socket = Some(socket);
        self
    }

    pub(crate) fn under_wine(mut self, build: &Path) -> Self {
        self.windows_build = Some(build.into());
        self
    }

    pub(crate) fn folder(&self) -> &Path {
        self.folder.path()
    }

    /// Starts a program that lasts as long as the desktop.
    pub(crate) fn serve(&mut self, program: &str, arguments: &[&str]) {
        let server = Process::spawn(self.command(program).args(arguments).stdout(Stdio::null()).stderr(Stdio::null()));
        self.processes.insert(0, server);
    }

    /// Asks the latest server to end, which lets it end its own children. A kill would leave those running.
    pub(crate) fn stop_server(&mut self) {
        let mut server = self.processes.remove(0);
        self.output("sh", &["-c", &format!("kill {}", server.0.id())]).unwrap();
        eventually("the server to end", || server.0.try_wait().unwrap().ok_or("it runs".to_owned()));
    }

    pub(crate) fn command(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let mut command = Command::new(program);
        command.env("DISPLAY", &self.display).env_remove("WAYLAND_DISPLAY");
        // The user's own settings stay out of it.
        command.env("XDG_CONFIG_HOME", self.folder.path()).env("XDG_RUNTIME_DIR", self.folder.path());
        command.env("WINIT_X11_SCALE_FACTOR", "1").envs(self.environment.iter().cloned());
        command
    }

    pub(crate) fn output(&self, program: &str, arguments: &[&str]) -> Result<String, String> {
        let output = self.command(program).args(arguments).output().map_err(|error| format!("{program}: {error}"))?;
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).trim().to_owned();
        if output.status.success() { Ok(text(&output.stdout)) } else { Err(text(&output.stderr)) }
    }

    /// An empty `backend` leaves the choice to the application.
    pub(crate) fn launch(&self, kind: &str, arguments: &[&str], backend: &str) -> Process {
        let mut command = if self.windows_build.is_some() {
            self.wine("window.exe")
        } else {
            self.command(std::env::current_exe().unwrap())
        };
        self.run(
            command.args(arguments).env(MARKER, kind).envs((!backend.is_empty()).then_some(("WGPU_BACKEND", backend))),
        )
    }

    pub(crate) fn wine(&self, program: &str) -> Command {
        let mut command = self.command("wine");
        command.arg(self.windows_build.as_ref().unwrap().join(program));
        command
    }

    /// Runs the `fourfold` command.
    pub(crate) fn fourfold(&self, folder: &Path, arguments: &str) -> Process {
        self.run(self.command(env!("CARGO_BIN_EXE_fourfold")).current_dir(folder).args(arguments.split(' ')))
    }

    pub(crate) fn run(&self, command: &mut Command) -> Process {
        if let Some(socket) = self.wayland_socket {
            command.env("WAYLAND_DISPLAY", socket).env_remove("DISPLAY");
        }
        Process::spawn(command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()))
    }

    pub(crate) fn await_no_window(&self, title: &str) {
        eventually("the window to go", || self.output("xdotool", &["search", "--name", title]).map_or(Ok(()), Err));
    }

    pub(crate) fn find_window(&self, title: &str) -> Window<'_> {
        self.find("--name", title)
    }

    pub(crate) fn find_by_class(&self, class: &str) -> Window<'_> {
        self.find("--class", class)
    }

    fn find(&self, property: &str, value: &str) -> Window<'_> {
        let id = eventually("the window", || self.output("xdotool", &["search", "--onlyvisible", property, value]));
        Window { desktop: self, id, origin: (0, 0) }
    }

    /// An XWD file has big-endian header fields, a colour map of 12-byte entries, then rows of BGRX.
    pub(crate) fn screen(&self) -> impl Fn(usize, usize) -> u32 + use<> {
        let screen = std::fs::read(self.folder.path().join("Xvfb_screen0")).unwrap();
        let field = |index: usize| u32::from_be_bytes(screen.as_chunks().0[index]) as usize;
        let (start, stride) = (field(0) + field(19) * 12, field(12));
        move |x, y| u32::from_le_bytes(*screen[start + y * stride + x * 4..].first_chunk().unwrap()) & 0xff_ffff
    }
}

pub(crate) struct Window<'a> {
    desktop: &'a Desktop,
    pub(crate) id: String,
    /// Where pixels are counted from.
    pub(crate) origin: (usize, usize),
}

pub(crate) fn is_near(color: u32, other: u32) -> bool {
    color.to_le_bytes().into_iter().zip(other.to_le_bytes()).all(|(one, other)| one.abs_diff(other) <= 3)
}

impl Window<'_> {
    /// Runs xdotool commands, in which `WINDOW` stands for this one.
    pub(crate) fn act(&self, commands: &str) {
        let commands = commands.replace("WINDOW", &self.id);
        self.desktop.output("xdotool", &commands.split(' ').collect::<Vec<_>>()).unwrap();
    }

    /// Moves it, and waits until it is there. xdotool's own wait can end earlier, and a click would then miss.
    pub(crate) fn move_to(&self, x: usize, y: usize) {
        self.act(&format!("windowmove WINDOW {x} {y}"));
        eventually("the window to move", || {
            // The place may be that of its frame.
            let (left, top) = self.corner()?;
            let has_arrived = (x..x + 8).contains(&left) && (y..y + 32).contains(&top);
            has_arrived.then_some(()).ok_or_else(|| format!("it is at {left}, {top}"))
        });
    }

    /// Closes it as its close button does. A shortcut could be missed while Openbox is reloading the keyboard map.
    pub(crate) fn close(&self) {
        self.desktop.output("wmctrl", &["-i", "-c", &self.id]).unwrap();
    }

    /// Where it is on the screen.
    pub(crate) fn corner(&self) -> Result<(usize, usize), String> {
        let info = self.desktop.output("xwininfo", &["-id", &self.id])?;
        let corner = |axis| info.lines().find_map(|line| line.trim().strip_prefix(axis)?.trim().parse::<usize>().ok());
        let (left, top) = corner("Absolute upper-left X:").zip(corner("Absolute upper-left Y:")).ok_or(&info)?;
        Ok((left + self.origin.0, top + self.origin.1))
    }

    /// The command that moves the pointer to a pixel.
    pub(crate) fn to(&self, x: usize, y: usize) -> String {
        format!("mousemove --window WINDOW {} {}", self.origin.0 + x, self.origin.1 + y)
    }

    /// Waits until a pixel no longer has a colour.
    pub(crate) fn await_other_than(&self, what: &str, (x, y, color): (usize, usize, u32)) {
        eventually(what, || {
            let ((left, top), screen) = (self.corner()?, self.desktop.screen());
            if is_near(screen(left + x, top + y), color) {
                Err(format!("({x}, {y}) is still {color:06x}"))
            } else {
                Ok(())
            }
        });
    }

    /// Waits until each pixel of the window has its `0xRRGGBB`.
    pub(crate) fn await_pixels(&self, what: &str, expected: &[(usize, usize, u32)]) {
        eventually(what, || {
            let ((left, top), screen) = (self.corner()?, self.desktop.screen());
            expected.iter().try_for_each(|&(x, y, color)| {
                let found = screen(left + x, top + y);
                if is_near(found, color) { Ok(()) } else { Err(format!("({x}, {y}) is {found:06x}, not {color:06x}")) }
            })
        });
    }
}
