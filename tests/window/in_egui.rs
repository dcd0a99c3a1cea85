//! The application in an eframe window: a panel 100 points wide with a text field in it, and the view beside it.

use fourfold::egui_038::{self, View, egui};
use fourfold::{Builder, Mode, Runtime};

use crate::application::{BLUE, EGUI, GREEN, RED, TITLE};
use crate::desktop::Desktop;

struct App {
    runtime: Runtime,
    view: View,
    text: String,
    retargeted: bool,
}

impl eframe::App for App {
    fn ui(&mut self, ui: &mut egui::Ui, frame: &mut eframe::Frame) {
        // The rest of the test then runs on a target that has replaced the first.
        if !std::mem::replace(&mut self.retargeted, true) {
            self.view.set_render_state(&mut self.runtime, frame.wgpu_render_state().unwrap()).unwrap();
        }
        egui::Panel::left("side").frame(egui::Frame::NONE).resizable(false).exact_size(100.0).show(ui, |ui| {
            ui.add_sized(ui.available_size(), egui::TextEdit::singleline(&mut self.text));
        });
        egui::CentralPanel::default()
            .frame(egui::Frame::NONE)
            .show(ui, |ui| self.view.show(ui, &mut self.runtime).unwrap());
    }

    fn on_exit(&mut self) {
        println!("{:?}", self.text);
    }
}

pub(crate) fn host(builder: Builder) -> fourfold::Result<()> {
    let viewport = egui::ViewportBuilder::default().with_inner_size([420.0, 240.0]);
    let options = eframe::NativeOptions { viewport, wgpu_options: egui_038::wgpu_options(), ..Default::default() };
    let create = |context: &eframe::CreationContext<'_>| {
        let mut runtime = egui_038::attach(builder, &context.egui_ctx).start()?;
        let view = View::new(&mut runtime, context.wgpu_render_state.as_ref().unwrap())?;
        Ok(Box::new(App { runtime, view, text: String::new(), retargeted: false }) as Box<dyn eframe::App>)
    };
    eframe::run_native(TITLE, options, Box::new(create)).unwrap();
    Ok(())
}

pub(crate) fn use_view(mode: Mode, backend: &str) {
    let desktop = Desktop::start();
    let application = desktop.launch(EGUI, &["--mode", mode.name()], backend);
    let window = desktop.find_window(TITLE);
    window.await_pixels("the cube", &[(260, 120, RED), (205, 65, RED), (195, 120, BLUE)]);

    // Neither the space typed in the panel nor a drag that begins there is the view's.
    window.act("mousemove --window WINDOW 50 120 sleep 0.2 click 1 sleep 0.3 key a space b sleep 0.2");
    window.act("mousedown 1 sleep 0.2 mousemove --window WINDOW 260 120 sleep 0.2 mouseup 1 sleep 0.3 click 1");
    window.await_pixels("a click", &[(260, 120, GREEN), (205, 65, GREEN), (195, 120, BLUE)]);

    window.act("key space windowsize --sync WINDOW 600 400");
    window.await_pixels("the larger view", &[(255, 105, GREEN), (445, 295, GREEN), (245, 200, BLUE)]);
    window.act("mousemove --window WINDOW 120 200 sleep 0.2 mousedown 1 sleep 0.2 mousemove --window WINDOW 220 200 sleep 0.2 mouseup 1");
    window.await_pixels("the orbit", &[(215, 200, GREEN), (200, 200, BLUE)]);

    // egui's zoom doubles the pixels in a point, and the panel's width with them.
    window.act(&["key ctrl+plus sleep 0.05"; 10].join(" "));
    window.await_pixels("the zoom", &[(265, 105, GREEN), (250, 200, BLUE), (400, 95, BLUE)]);

    window.close();
    let (status, stdout, stderr) = application.finish();
    assert_eq!((status, stderr.matches("paused").count()), (Some(0), 1), "{stderr}");
    assert!(stdout.starts_with("\"a b\""), "{stdout}");
}
