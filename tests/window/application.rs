//! The application under test: a red cube on blue, which each click turns green or red again. It runs in the runtime's
//! own window, in a winit host's, or in eframe's.

use std::process::ExitCode;
use std::sync::Arc;

use fourfold::Builder;
use fourfold::prelude::*;
use fourfold::winit_030::{self, winit};
use winit::application::ApplicationHandler;
use winit::dpi::PhysicalSize;
use winit::event::{ElementState, MouseButton, WindowEvent};
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::window::{Window, WindowId};

/// The environment variable that makes the test binary be the application. Its value names the host.
pub(crate) const MARKER: &str = "FOURFOLD_WINDOW_TEST_APPLICATION";
pub(crate) const HOSTED: &str = "hosted";
#[cfg(feature = "egui")]
pub(crate) const EGUI: &str = "egui";
pub(crate) const TITLE: &str = "fourfold under test";
pub(crate) const RED: u32 = 0xd0_20_20;
pub(crate) const GREEN: u32 = 0x20_d0_20;
pub(crate) const BLUE: u32 = 0x10_20_80;

fn builder() -> fourfold::Result<Builder> {
    let mut world = World::new();
    let (blue, black) = (Color::hex(BLUE), Color::BLACK);
    world.set_environment(Environment::default().background(blue, blue).ambient(black, black))?;
    world.spawn((Camera::orthographic(4.0), Orbit::around(Vec3::ZERO).angles(0.0, 0.0)))?;
    let glow = Material::new(black).emissive(Color::hex(RED));
    let cube = world.spawn((Mesh::cuboid(2.0, 2.0, 2.0), Collider::cuboid(2.0, 2.0, 2.0), glow))?;
    world.on(cube, |world, click: &Click| {
        world.modify(click.node, |material: &mut Material| {
            material.emissive = Color::hex(if material.emissive == Color::hex(RED) { GREEN } else { RED });
        })
    })?;
    world.on_any(|world, pressed: &KeyPressed| {
        if pressed.key == Key::Space {
            world.set_paused(true);
            eprintln!("paused");
        }
        Ok(())
    });
    Ok(Runtime::builder(world).title(TITLE).options(Options::from_args()))
}

/// The middle button destroys the GPU's device.
struct Host(Option<Builder>, Option<Runtime>);

impl ApplicationHandler for Host {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        let attributes = Window::default_attributes().with_title(TITLE).with_inner_size(PhysicalSize::new(320, 240));
        let window = Arc::new(event_loop.create_window(attributes).unwrap());
        self.1 = Some(winit_030::attach(self.0.take().unwrap(), window).start().unwrap());
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let runtime = self.1.as_mut().unwrap();
        match event {
            WindowEvent::CloseRequested => event_loop.exit(),
            WindowEvent::MouseInput { button: MouseButton::Middle, state: ElementState::Pressed, .. } => {
                runtime.simulate_device_loss()
            }
            event => winit_030::forward(runtime, &event).unwrap(),
        }
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        winit_030::advance(self.1.as_mut().unwrap(), event_loop).unwrap();
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        self.1.take().unwrap().finish().unwrap();
    }
}

fn host(builder: Builder) -> fourfold::Result<()> {
    let event_loop = EventLoop::new().unwrap();
    let proxy = event_loop.create_proxy();
    let builder = builder.on_wake(move || _ = proxy.send_event(())).on_gpu_event(|event| eprintln!("{event:?}"));
    event_loop.run_app(&mut Host(Some(builder), None)).unwrap();
    Ok(())
}

pub(crate) fn run(kind: &str) -> ExitCode {
    let ran = builder().and_then(|builder| match kind {
        HOSTED => host(builder),
        #[cfg(feature = "egui")]
        EGUI => crate::in_egui::host(builder),
        _ => builder.run(),
    });
    ran.inspect_err(|error| eprintln!("{error:#}")).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}
