//! Real windows, with real clicks. Each test starts an X server and a window manager of its own, and runs this
//! binary again as the application.

mod application;
mod assistive;
mod controls;
mod desktop;
mod editor;
#[cfg(feature = "egui")]
mod in_egui;
mod progress;
mod recorded;
mod settings;
mod viewer;
mod wayland;
mod wine;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use fourfold::Mode;
use libtest_mimic::{Arguments, Trial};

use application::{BLUE, GREEN, RED};
use desktop::Desktop;

type Test = Box<dyn Fn() + Send>;

fn main() -> ExitCode {
    if let Ok(kind) = std::env::var(application::MARKER) {
        return application::run(&kind);
    }
    let trial = |name: String, test: Test| {
        Trial::test(name, move || {
            desktop::run_until_the_desktop_survives(&test);
            Ok(())
        })
        .with_ignored_flag(!cfg!(target_os = "linux"))
    };
    let cases = Mode::ALL.iter().map(|&mode| (mode, "vulkan")).chain([(Mode::Actors, "gl")]);
    let mut trials: Vec<_> = cases
        .clone()
        .map(|(mode, backend)| {
            trial(
                format!("a_window_is_used_and_closed::{mode}::{backend}"),
                Box::new(move || use_window(Desktop::start(), mode, backend)),
            )
        })
        .collect();
    for &mode in Mode::ALL {
        trials.push(trial(
            format!("a_hosts_window_survives_resizes_and_a_lost_device::{mode}"),
            Box::new(move || survive(Desktop::start(), mode, "vulkan")),
        ));
        trials.push(trial(
            format!("a_second_window_comes_and_goes_and_a_destroyed_one_is_replaced::{mode}"),
            Box::new(move || change_windows(mode)),
        ));
    }
    for (mode, scale) in Mode::ALL.iter().flat_map(|&mode| [(mode, 1), (mode, 2)]) {
        let name = format!("a_button_a_slider_a_text_input_and_a_drag_work::{mode}::scale_{scale}");
        trials.push(trial(name, Box::new(move || controls::work(mode, scale))));
    }
    for (mode, backend) in cases.clone() {
        let name = format!("wayland::a_window_is_clicked_and_fills_the_screen::{mode}::{backend}");
        trials.push(trial(name, Box::new(move || wayland::use_window(mode, backend))));
        let name = format!("wayland::steps_and_the_exit_go_on_while_the_screen_is_blank::{mode}::{backend}");
        trials.push(trial(name, Box::new(move || wayland::blank(mode, backend))));
    }
    for &mode in Mode::ALL {
        let name = format!("wayland::a_window_draws_while_another_is_minimised::{mode}");
        trials.push(trial(name, Box::new(move || wayland::minimise_one_of_two(mode))));
    }
    for &mode in Mode::ALL {
        trials.push(trial(
            format!("a_scene_is_edited_saved_and_reopened::{mode}"),
            Box::new(move || editor::in_the_example(mode)),
        ));
        #[cfg(feature = "egui")]
        trials.push(trial(format!("a_scene_is_edited_in_egui::{mode}"), Box::new(move || editor::in_egui(mode))));
    }
    let singles: [(&str, fn()); 8] = [
        ("wayland::picks_and_screenshots_return_in_lockstep", wayland::wait_in_lockstep),
        ("wayland::text_is_copied_and_pasted_with_no_x_server", wayland::copy_and_paste),
        ("wayland::the_desktop_shows_through_a_transparent_window", wayland::show_through),
        ("modifiers_the_keypad_fullscreen_and_the_title_work", settings::keys_and_fullscreen),
        ("a_window_has_its_icon_and_its_present_mode_or_is_refused", settings::icon_and_present_mode),
        ("a_host_gets_what_the_options_promise_or_an_error", settings::options_in_a_host),
        ("an_at_spi_client_reads_the_widgets_and_presses_a_button", assistive::screen_reader),
        ("ibus_types_korean_and_a_click_elsewhere_keeps_it", assistive::input_method),
    ];
    trials.extend(singles.map(|(name, test)| trial(name.into(), Box::new(test))));
    if let Some(build) = std::env::var_os(wine::BUILD) {
        let build: &Path = PathBuf::from(build).leak();
        let desktop = move || Desktop::start().under_wine(build);
        for &mode in Mode::ALL {
            let tests: [(&str, Test); 4] = [
                ("a_window_is_used_and_closed", Box::new(move || use_window(desktop(), mode, ""))),
                ("a_hosts_window_survives_resizes_and_a_lost_device", Box::new(move || survive(desktop(), mode, ""))),
                (
                    "a_window_runs_while_it_is_moved_and_answers_while_it_waits",
                    Box::new(move || wine::move_and_wait(build, mode)),
                ),
                (
                    "everything_moves_is_clicked_resized_and_closed",
                    Box::new(move || wine::everything_moves(build, mode)),
                ),
            ];
            trials.extend(tests.map(|(name, test)| trial(format!("wine::{name}::{mode}"), test)));
        }
    }
    #[cfg(feature = "egui")]
    trials.extend(cases.map(|(mode, backend)| {
        trial(
            format!("a_view_in_egui_takes_only_its_own_input::{mode}::{backend}"),
            Box::new(move || in_egui::use_view(mode, backend)),
        )
    }));
    trials.push(trial("a_run_with_clicks_replays_in_every_mode".into(), Box::new(recorded::replays_in_every_mode)));
    trials.push(trial("the_viewer_scrubs_reloads_and_replays".into(), Box::new(viewer::scrubs_reloads_and_replays)));
    trials.push(trial("the_viewer_scrubs_a_recording".into(), Box::new(viewer::scrubs_a_recording)));
    trials.push(trial("a_killed_run_plays_up_to_the_kill".into(), Box::new(recorded::plays_up_to_a_kill)));
    trials.push(trial("a_window_with_no_adapter_says_what_to_install".into(), Box::new(no_adapter)));
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}

/// The camera sees four units from bottom to top, and the cube is two across.
fn use_window(desktop: Desktop, mode: Mode, backend: &str) {
    let application = desktop.launch("own", &["--mode", mode.name(), "--size", "320x240", "--json"], backend);
    let window = desktop.find_window(application::TITLE);
    window.await_pixels("the cube", &[(160, 120, RED), (105, 65, RED), (95, 120, BLUE), (160, 55, BLUE)]);

    window.act("mousemove --window WINDOW 20 20 click 1");
    window.act("mousemove --window WINDOW 160 120 click 1");
    window.await_pixels("one click on the cube", &[(160, 120, GREEN), (20, 20, BLUE)]);

    window.act("windowsize --sync WINDOW 500 400");
    window.await_pixels(
        "the larger picture",
        &[(155, 105, GREEN), (345, 295, GREEN), (145, 200, BLUE), (495, 395, BLUE)],
    );

    // A click must be aimed with the new size, and be handled during a pause.
    window.act("key space mousemove --window WINDOW 340 290 click 1");
    window.await_pixels("a second click", &[(250, 200, RED)]);

    // An eighth of a turn shows the cube's diagonal.
    window.act("mousemove --window WINDOW 20 200 mousedown 1 mousemove --window WINDOW 120 200 mouseup 1");
    window.await_pixels("the orbit", &[(115, 200, RED), (100, 200, BLUE)]);

    window.act("windowminimize --sync WINDOW");
    window.act("windowactivate --sync WINDOW");
    window.await_pixels("the restored window", &[(115, 200, RED), (100, 200, BLUE)]);

    window.close();
    let (status, stdout, stderr) = application.finish();
    assert_eq!(status, Some(0), "{stderr}");
    assert!(stderr.contains("paused") && !stderr.contains("panicked"), "{stderr}");
    let report: serde_json::Value = serde_json::from_str(&stdout).unwrap();
    assert!(report["mode"] == mode.name() && report["frames"].as_u64() >= Some(5), "{report}");
}

fn survive(desktop: Desktop, mode: Mode, backend: &str) {
    let application = desktop.launch(application::HOSTED, &["--mode", mode.name()], backend);
    let window = desktop.find_window(application::TITLE);
    window.await_pixels("the cube", &[(160, 120, RED), (20, 20, BLUE)]);

    let storm: Vec<_> =
        (0..200).map(|n| format!("windowsize WINDOW {} {}", 1 + n * 37 % 600, 1 + n * 53 % 450)).collect();
    window.act(&storm.join(" "));
    window.act("windowsize WINDOW 500 400");
    window.await_pixels("the last size", &[(155, 105, RED), (145, 200, BLUE), (495, 395, BLUE)]);

    window.act("mousemove --window WINDOW 20 20 click 2 sleep 0.2 mousemove --window WINDOW 250 200 click 1");
    window.await_pixels("a click on the new device", &[(155, 105, GREEN), (145, 200, BLUE)]);

    window.close();
    let (status, _, stderr) = application.finish();
    assert_eq!(
        (status, stderr.matches("Lost(").count(), stderr.matches("Restored(").count()),
        (Some(0), 1, 1),
        "{stderr}"
    );
}

fn change_windows(mode: Mode) {
    let desktop = Desktop::start();
    let application = desktop.launch(application::HOSTED, &["--mode", mode.name()], "vulkan");
    let first = desktop.find_window(application::TITLE);
    first.await_pixels("the cube", &[(160, 120, RED)]);
    first.move_to(20, 40);
    first.act("mousemove --window WINDOW 20 20 click 3");
    let second = desktop.find_window(application::SECOND_TITLE);
    second.move_to(500, 400);
    second.await_pixels("the second view", &[(160, 120, RED), (85, 120, BLUE)]);

    second.act("mousemove --window WINDOW 160 120 click 1");
    second.act("mousemove --window WINDOW 20 200 mousedown 1 mousemove --window WINDOW 80 200 mouseup 1");
    second.await_pixels("its own orbit", &[(85, 120, GREEN)]);
    first.await_pixels("the click, and no orbit", &[(160, 120, GREEN), (85, 120, BLUE)]);
    second.close();
    desktop.await_no_window(application::SECOND_TITLE);

    // This destroys the window under its surface, without asking.
    first.act("windowclose WINDOW");
    let replacement = desktop.find_window(application::NEW_TITLE);
    replacement.await_pixels("the picture to return", &[(160, 120, GREEN), (20, 20, BLUE)]);
    replacement.close();
    let (status, _, stderr) = application.finish();
    assert!(status == Some(0) && stderr.contains("Lost(") && stderr.contains("Restored("), "{stderr}");
}

fn no_adapter() {
    // Linux has no Metal, so this leaves wgpu no back end.
    let desktop = Desktop::start();
    let (status, _, stderr) = desktop.launch("own", &[], "metal").finish();
    assert!(status == Some(1) && stderr.contains("mesa-vulkan-drivers") && !stderr.contains("panicked"), "{stderr}");
}
