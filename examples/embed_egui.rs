//! Two views of one runtime inside an eframe application, on eframe's own device, beside controls and live statistics.
//! The editor and the inspector can be turned on in the larger view.

use std::error::Error;
use std::f32::consts::FRAC_PI_2;
use std::sync::mpsc::{Sender, channel};

use fourfold::egui_038::{self, View, egui};
use fourfold::prelude::*;
use fourfold::tools::{Editor, Inspector};
use fourfold::{Result, Stats, ViewId};
use serde::{Deserialize, Serialize};

const COLORS: [u32; 5] = [0xff6b4a, 0xffc145, 0x35c9a5, 0x3f9bff, 0xb07cff];

/// What the controls ask of the scene. Sending one waits only for room in the queue.
#[derive(Serialize, Deserialize)]
enum Control {
    Drop(usize),
    Clear,
    Turn(NodeId, f32),
    Pause(bool),
}

impl Command for Control {
    const NAME: &'static str = "Control";

    fn apply(self, world: &mut World) -> Result<()> {
        match self {
            Self::Drop(count) => (0..count).try_for_each(|_| drop_block(world)),
            Self::Clear => world.select(".block")?.into_iter().try_for_each(|block| world.despawn(block)),
            Self::Turn(table, speed) => world.body_mut(table)?.set_angular_velocity(Vec3::Y * speed),
            Self::Pause(paused) => {
                world.set_paused(paused);
                Ok(())
            }
        }
    }
}

fn drop_block(world: &mut World) -> Result<()> {
    let random = world.random();
    let place =
        Transform::from(random.point(Vec3::new(-1.5, 1.0, -1.5), Vec3::new(1.5, 7.0, 1.5))).rotation(random.rotation());
    let paint = Material::new(Color::hex(COLORS[random.index(COLORS.len())]));
    world
        .spawn((
            place,
            Mesh::cuboid(0.6, 0.6, 0.6),
            Collider::cuboid(0.6, 0.6, 0.6),
            paint,
            Body::dynamic(),
            Tag::new("block"),
        ))
        .map(drop)
}

fn scene() -> Result<(World, NodeId, NodeId)> {
    let mut world = World::new();
    world.spawn((Camera::perspective(), Orbit::around(Vec3::Y * 0.5).distance(11.0).angles(0.5, 0.5)))?;
    let above = world.spawn((Camera::orthographic(10.0), Orbit::around(Vec3::ZERO).angles(0.0, FRAC_PI_2)))?;
    world.spawn(Light::sun())?;
    let table =
        world.spawn((Mesh::cuboid(7.0, 0.2, 7.0), Collider::cuboid(7.0, 0.2, 7.0), Body::kinematic_velocity()))?;
    world.register_command::<Control>()?;
    Control::Drop(40).apply(&mut world)?;
    world.on_any(|world, click: &Click| match Editor::is_installed(world) {
        true => Ok(()),
        false => world.body_mut(click.node)?.apply_impulse(Vec3::Y * 1.5),
    });
    world.add_system("remove the fallen", Priority::UPDATE, |world| {
        let fallen =
            world.find_by_tag("block").find(|&block| world.transform(block).is_ok_and(|at| at.position.y < -30.0));
        fallen.map_or(Ok(()), |block| world.despawn(block))
    });
    Ok((world, table, above))
}

fn set_tools(world: &mut World, view: ViewId, is_on: bool) -> Result<()> {
    Inspector::new().only_in(view).open(is_on).install(world)?;
    if is_on { Editor::new().only_in(view).install(world).map(drop) } else { Editor::uninstall(world) }
}

struct App {
    runtime: Option<Runtime>,
    view: View,
    plan: View,
    table: NodeId,
    speed: f32,
    has_tools: bool,
    options: Options,
    outcome: Sender<Result<()>>,
}

fn statistics(ui: &mut egui::Ui, stats: &Stats) {
    egui::Grid::new("statistics").striped(true).show(ui, |ui| {
        for (name, value) in [
            ("Steps", stats.steps.to_string()),
            ("Frames", stats.frames.to_string()),
            ("Step time", format!("{:.2?}", stats.step_time)),
            ("Frame time", format!("{:.2?}", stats.cpu_frame_time)),
            ("Bodies awake", format!("{} of {}", stats.active_bodies, stats.bodies)),
            ("Draw calls", stats.draw_calls.to_string()),
            ("GPU memory", format!("{:.1} MB", (stats.texture_memory + stats.buffer_memory) as f64 / 1e6)),
        ] {
            ui.label(name);
            ui.monospace(value);
            ui.end_row();
        }
    });
}

impl App {
    fn show(&mut self, ui: &mut egui::Ui) -> Result<()> {
        let Some(runtime) = &mut self.runtime else { return Ok(()) };
        let (stats, mut controls) = (runtime.stats(), Vec::new());
        let side = egui::Panel::left("controls").default_size(220.0).show(ui, |ui| {
            ui.heading(format!("fourfold: {}", runtime.mode()));
            ui.horizontal(|ui| {
                controls.extend(ui.button("Drop ten").clicked().then_some(Control::Drop(10)));
                controls.extend(ui.button("Clear").clicked().then_some(Control::Clear));
                let mut paused = stats.paused;
                controls.extend(ui.checkbox(&mut paused, "Pause").changed().then_some(Control::Pause(paused)));
            });
            let turned = ui.add(egui::Slider::new(&mut self.speed, -2.0..=2.0).text("rad/s")).changed();
            controls.extend(turned.then_some(Control::Turn(self.table, self.speed)));
            if ui.checkbox(&mut self.has_tools, "Edit and inspect").changed() {
                let (view, is_on) = (self.view.id(), self.has_tools);
                runtime.edit(move |world| set_tools(world, view, is_on))??;
            }
            ui.separator();
            statistics(ui, &stats);
            ui.separator();
            ui.label("From above");
            ui.allocate_ui(egui::Vec2::splat(ui.available_width()), |ui| self.plan.show(ui, runtime)).inner
        });
        side.inner?;
        controls.into_iter().try_for_each(|control| runtime.handle().send(control))?;
        egui::CentralPanel::default()
            .frame(egui::Frame::NONE)
            .show(ui, |ui| self.view.show(ui, runtime))
            .inner
            .map(drop)
    }
}

impl eframe::App for App {
    // An error is reported again by `conclude`.
    fn logic(&mut self, context: &egui::Context, _: &mut eframe::Frame) {
        let Some(runtime) = &mut self.runtime else { return };
        if egui_038::advance(runtime, context).is_err() || runtime.is_finished() {
            context.send_viewport_cmd(egui::ViewportCommand::Close);
        }
    }

    fn ui(&mut self, ui: &mut egui::Ui, _: &mut eframe::Frame) {
        if self.show(ui).is_err() {
            ui.ctx().send_viewport_cmd(egui::ViewportCommand::Close);
        }
    }

    fn on_exit(&mut self) {
        _ = self.outcome.send(self.runtime.take().map_or(Ok(()), |runtime| runtime.conclude(&self.options)));
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let (options, (world, table, above), (outcome, ended)) = (Options::from_args(), scene()?, channel());
    let builder = Runtime::builder(world).options(options.clone());
    if options.headless {
        return Ok(builder.run()?);
    }
    let size = options.size.map_or([1000.0, 620.0], |size| [size.width as f32, size.height as f32]);
    let viewport = egui::ViewportBuilder::default().with_inner_size(size);
    let native = eframe::NativeOptions { viewport, wgpu_options: egui_038::wgpu_options(), ..Default::default() };
    let (mut builder, mut flags) = (Some(builder), options.clone());
    let create = |context: &eframe::CreationContext<'_>| {
        let gpu = context.wgpu_render_state.as_ref().ok_or("eframe is not drawing with wgpu")?;
        let mut runtime = egui_038::attach(builder.take().ok_or("a second start")?, &context.egui_ctx).start()?;
        let (view, plan) = (View::new(&mut runtime, gpu)?, View::new(&mut runtime, gpu)?);
        runtime.view(plan.id())?.set_camera(above)?;
        let runtime = Some(runtime);
        Ok(Box::new(App { runtime, view, plan, table, speed: 0.0, has_tools: false, options, outcome })
            as Box<dyn eframe::App>)
    };
    match (eframe::run_native("fourfold in egui", native, Box::new(create)), builder) {
        (Err(eframe::Error::WinitEventLoop(_)), Some(builder)) => {
            eprintln!("warning: there is no display to open a window on, so it runs headless");
            (flags.headless, flags.json) = (true, true);
            Ok(builder.options(flags).run()?)
        }
        (Err(error), _) => Err(error.to_string().into()),
        (Ok(()), _) => Ok(ended.try_recv().unwrap_or(Ok(()))?),
    }
}
