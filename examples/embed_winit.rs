//! A host that owns its event loop and its window, and lends the window to a runtime.

use std::error::Error;
use std::sync::Arc;

use fourfold::prelude::*;
use fourfold::ui::{Layout, Toggle, Toggled};
use fourfold::winit_030::{self, Accessibility, winit};
use winit::application::ApplicationHandler;
use winit::dpi::PhysicalSize;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::window::{Window, WindowId};

struct Host {
    runtime: Option<Runtime>,
    accessibility: Option<Accessibility>,
    options: Options,
    outcome: Result<(), Box<dyn Error>>,
}

impl ApplicationHandler for Host {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        let Some(runtime) = &mut self.runtime else { return };
        let Size { width, height } = self.options.size.unwrap_or(Size::new(960, 600));
        let attributes = Window::default_attributes().with_inner_size(PhysicalSize::new(width, height));
        // Screen readers must be joined before the window is first shown.
        let window = event_loop.create_window(attributes.with_visible(false)).map(Arc::new);
        self.outcome = window.map_err(Box::from).and_then(|window| {
            winit_030::add_view(runtime, window.clone())?;
            self.accessibility = Some(Accessibility::new(runtime, event_loop, window.clone())?);
            window.set_visible(true);
            Ok(runtime.start()?)
        });
    }

    // A run that has failed gives its error again when it is concluded.
    fn window_event(&mut self, event_loop: &ActiveEventLoop, window: WindowId, event: WindowEvent) {
        let Some(runtime) = &mut self.runtime else { return };
        self.accessibility.iter_mut().for_each(|accessibility| accessibility.forward(&event));
        if winit_030::forward(runtime, window, &event).is_err() || event == WindowEvent::CloseRequested {
            event_loop.exit();
        }
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        let Some(runtime) = &mut self.runtime else { return };
        let advanced = winit_030::advance(runtime, event_loop)
            .and_then(|()| self.accessibility.iter_mut().try_for_each(|accessibility| accessibility.update(runtime)));
        if advanced.is_err() || runtime.is_finished() || self.outcome.is_err() {
            event_loop.exit();
        }
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        if let Some(runtime) = self.runtime.take().filter(|_| self.outcome.is_ok()) {
            self.outcome = runtime.conclude(&self.options).map_err(Box::from);
        }
    }
}

fn scene() -> fourfold::Result<World> {
    let mut world = World::new();
    world.spawn((Camera::perspective(), Orbit::around(Vec3::Y * 1.5).distance(9.0)))?;
    world.spawn(Light::sun())?;
    world.spawn((Transform::at(0.0, -0.1, 0.0), Mesh::cuboid(7.0, 0.2, 7.0), Collider::cuboid(7.0, 0.2, 7.0)))?;
    for (level, color) in [0x3f9bff, 0x35c9a5, 0xffc145, 0xff6b4a].into_iter().enumerate() {
        let place = Transform::at(0.0, 0.4 + level as f32, 0.0).rotation(Quat::from_rotation_y(0.3 * level as f32));
        let shape = (Mesh::cuboid(1.2, 0.8, 1.2), Collider::cuboid(1.2, 0.8, 1.2));
        let block = world.spawn((place, shape, Material::new(Color::hex(color)), Body::dynamic()))?;
        world.on(block, |world, click: &Click| {
            world.body_mut(click.node)?.apply_impulse_at(click.ray.direction * 6.0, click.point)
        })?;
    }
    let pause = world.spawn((Toggle::new("Pause"), Layout::row().at(16.0, 16.0)))?;
    world.on(pause, |world, toggled: &Toggled| {
        world.set_paused(toggled.on);
        Ok(())
    })?;
    Ok(world)
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut options = Options::from_args();
    let builder = Runtime::builder(scene()?).options(options.clone());
    // With no window to lend, the runtime's own runner does the rest.
    let Some(event_loop) = (!options.headless).then(EventLoop::new).and_then(Result::ok) else {
        if !std::mem::replace(&mut options.headless, true) {
            eprintln!("warning: there is no display to open a window on, so it runs headless");
            options.json = true;
        }
        return Ok(builder.options(options).run()?);
    };
    let proxy = event_loop.create_proxy();
    let runtime = builder.on_wake(move || _ = proxy.send_event(())).build()?;
    let mut host = Host { runtime: Some(runtime), accessibility: None, options, outcome: Ok(()) };
    event_loop.run_app(&mut host)?;
    host.outcome
}
