//! A real screen reader's client and a real input method, each on a session bus of the test's own.

use crate::application::{CONTROLS, GREEN, RED, TITLE};
use crate::desktop::{Desktop, eventually};

fn with_bus() -> Desktop {
    let mut desktop = Desktop::start();
    let (socket, home) = (desktop.folder().join("bus"), desktop.folder().display().to_string());
    let address = format!("unix:path={}", socket.display());
    desktop = desktop
        .with("DBUS_SESSION_BUS_ADDRESS", &address)
        .with("HOME", home)
        .with("LANG", "C.UTF-8")
        .with("LC_ALL", "C.UTF-8");
    desktop.serve("dbus-daemon", &["--session", "--nofork", "--address", &address]);
    eventually("the bus", || socket.metadata().map_err(|error| error.to_string()));
    desktop
}

/// Prints the role and the name of each widget, and presses the button.
const CLIENT: &str = r#"
import pyatspi
def widgets(node):
    return [node] + [below for child in node for below in widgets(child)]
found = [node for application in pyatspi.Registry.getDesktop(0) for node in widgets(application)]
button = next(node for node in found if node.getRole() == pyatspi.ROLE_PUSH_BUTTON)
print([(node.getRoleName(), node.name) for node in found])
button.queryAction().doAction(0)
"#;

pub(crate) fn screen_reader() {
    let mut desktop = with_bus();
    desktop.serve("/usr/libexec/at-spi-bus-launcher", &["--launch-immediately", "--a11y=1", "--screen-reader=1"]);
    let has_bus = [
        "--session",
        "--print-reply",
        "--dest=org.freedesktop.DBus",
        "/",
        "org.freedesktop.DBus.GetNameOwner",
        "string:org.a11y.Bus",
    ];
    eventually("the accessibility bus", || desktop.output("dbus-send", &has_bus));
    let _application = desktop.launch(CONTROLS, &["--size", "320x240"], "vulkan");
    let window = desktop.find_window(TITLE);
    window.await_pixels("the shape", &[(60, 180, RED)]);
    let heard = eventually("the widgets", || desktop.output("/usr/bin/python3", &["-c", CLIENT]));
    for widget in [&format!("('frame', '{TITLE}')"), "('push button', 'Paint')", "('slider', '')", "('entry', 'Name')"]
    {
        assert!(heard.contains(widget), "{heard}");
    }
    window.await_pixels("the button's work", &[(60, 180, GREEN)]);
    desktop.stop_server();
}

/// IBus makes two Korean syllables of six keys. The second is still being composed when the button is clicked.
pub(crate) fn input_method() {
    let mut desktop = with_bus().with("XMODIFIERS", "@im=ibus").with("GSETTINGS_BACKEND", "keyfile");
    desktop
        .output("gsettings", &["set", "org.freedesktop.ibus.engine.hangul", "initial-input-mode", "hangul"])
        .unwrap();
    desktop.serve("ibus-daemon", &["--xim", "--panel=disable", "--emoji-extension=disable"]);
    eventually("the input method", || {
        _ = desktop.output("ibus", &["engine", "hangul"]);
        let found = desktop.output("ibus", &["engine"])? + &desktop.output("xprop", &["-root", "XIM_SERVERS"])?;
        if found.contains("hangul") && found.contains("ibus") { Ok(()) } else { Err(found) }
    });
    let application = desktop.launch(CONTROLS, &["--size", "320x240"], "vulkan");
    let window = desktop.find_window(TITLE);
    window.await_pixels("the shape", &[(60, 180, RED)]);
    window.act(&format!("{} click 1 sleep 1 type --delay 150 gksrmf", window.to(100, 86)));
    window.act(&format!("sleep 0.5 {} click 1", window.to(190, 16)));
    window.await_pixels("the button's work", &[(60, 180, GREEN)]);
    window.act(&format!("{} click 1 sleep 1 type --delay 150 dy", window.to(180, 86)));
    // Enter is sometimes heard before the syllable that it ends, so another key ends that.
    window.act("sleep 0.5 key End sleep 0.5 key Return");
    window.await_pixels("the text input's work", &[(60, 180, RED)]);
    window.close();
    let (status, _, stderr) = application.finish();
    assert!(status == Some(0) && stderr.contains(r#""한글요""#), "{stderr}");
}
