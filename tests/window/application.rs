//! The application under test: a red cube on blue, which each click turns green or red again. It runs in the runtime's
//! own window, in a winit host's, or in eframe's.

use std::process::ExitCode;
use std::sync::mpsc::{Receiver, channel};
use std::sync::{Arc, OnceLock, Weak};
use std::time::Duration;

use fourfold::prelude::*;
use fourfold::winit_030::{self, winit};
use fourfold::{Builder, GpuEvent, Handle, ViewId};
use winit::application::ApplicationHandler;
use winit::dpi::PhysicalSize;
use winit::event::{ElementState, MouseButton, WindowEvent};
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop};
use winit::window::{Window, WindowId};

/// The environment variable that makes the test binary be the application. Its value names the host.
pub(crate) const MARKER: &str = "FOURFOLD_WINDOW_TEST_APPLICATION";
/// In its own window, and each click also drops a ball on the cube.
pub(crate) const WITH_BODIES: &str = "bodies";
pub(crate) const CONTROLS: &str = "controls";
/// In its own window, the cube turns, and it tells its counts of steps and frames, its keys and its clicks. F11 fills the screen, and a
/// line of standard input ends it.
pub(crate) const TURNING: &str = "turning";
/// In its own window, with an icon, a background that is half transparent, and no wait for the display.
pub(crate) const STYLED: &str = "styled";
pub(crate) const HOSTED: &str = "hosted";
#[cfg(feature = "egui")]
pub(crate) const EGUI: &str = "egui";
#[cfg(feature = "egui")]
pub(crate) const EGUI_EDITOR: &str = "egui with the editor";
pub(crate) const HOSTED_TURNING: &str = "hosted and turning";
pub(crate) const LOCKSTEP: &str = "hosted, turning and in lockstep";
pub(crate) const TITLE: &str = "fourfold under test";
pub(crate) const SECOND_TITLE: &str = "a second view";
pub(crate) const NEW_TITLE: &str = "a replacement";
pub(crate) const RED: u32 = 0xd0_20_20;
pub(crate) const GREEN: u32 = 0x20_d0_20;
pub(crate) const BLUE: u32 = 0x10_20_80;

static HANDLE: OnceLock<Handle> = OnceLock::new();

fn cube() -> fourfold::Result<World> {
    let mut world = World::new();
    let (blue, black) = (Color::hex(BLUE), Color::BLACK);
    world.set_environment(Environment::default().background(blue, blue).ambient(black, black))?;
    world.spawn((Camera::orthographic(4.0), Orbit::around(Vec3::ZERO).angles(0.0, 0.0)))?;
    let glow = Material::new(black).emissive(Color::hex(RED));
    let cube = world.spawn((Mesh::cuboid(2.0, 2.0, 2.0), Collider::cuboid(2.0, 2.0, 2.0), glow))?;
    let drops_balls = std::env::var(MARKER).is_ok_and(|kind| kind == WITH_BODIES);
    world.on(cube, move |world, click: &Click| {
        if drops_balls {
            let above = Transform::at(click.point.x, 1.5, click.point.y);
            world.spawn((above, Mesh::sphere(0.2), Body::dynamic(), Collider::sphere(0.2).restitution(0.7)))?;
        }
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
    Ok(world)
}

fn turning(world: &mut World) -> fourfold::Result<()> {
    // It is inside the cube, so it makes frames and changes no pixel.
    world.spawn((Mesh::cuboid(0.5, 0.5, 0.5), Motion::turning(Vec3::Y)))?;
    world.on_any(|_, it: &KeyPressed| {
        println!("key {:?} {}", it.key, it.modifiers.control);
        HANDLE.get().filter(|_| it.key == Key::F11).into_iter().for_each(|handle| {
            handle.set_fullscreen(true);
            // A title that is made from data may hold a NUL.
            handle.set_title(format!("\0{NEW_TITLE}"));
        });
        Ok(())
    });
    world.on_any(|_, it: &Click| {
        println!("click {} {}", it.position, it.modifiers.shift);
        Ok(())
    });
    Ok(())
}

fn tell_counts(handle: Handle) {
    let other = HANDLE.get_or_init(|| handle.clone());
    std::thread::spawn(move || std::io::stdin().lines().next().map(|_| other.edit(World::exit)));
    std::thread::spawn(move || {
        while handle.is_alive() {
            println!("counts {} {}", handle.stats().steps, handle.stats().frames);
            std::thread::sleep(Duration::from_millis(50));
        }
    });
}

/// A host that replaces a window whose surface is lost.
///
/// - The middle button destroys a view's device, and the right one opens a second window.
/// - A press at the top edge moves the window, as one on its title bar would.
/// - M minimises the window, and opens a wide one.
/// - T has each frame read the title, which on Windows sends the window a message as a swapchain may. It then makes each call
///   that waits.
struct Host {
    runtime: Option<Runtime>,
    events: Receiver<(ViewId, GpuEvent)>,
    /// The view whose window has been destroyed.
    orphan: Option<ViewId>,
    first: Weak<Window>,
    is_at_top: bool,
    /// The window whose title each frame reads.
    asked: Arc<OnceLock<Weak<Window>>>,
}

fn open(event_loop: &ActiveEventLoop, title: &str) -> Arc<Window> {
    let attributes = Window::default_attributes().with_title(title).with_inner_size(PhysicalSize::new(320, 240));
    Arc::new(event_loop.create_window(attributes).unwrap())
}

impl ApplicationHandler for Host {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        let window = open(event_loop, TITLE);
        self.first = Arc::downgrade(&window);
        winit_030::add_view(self.runtime.as_mut().unwrap(), window).unwrap();
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, window: WindowId, event: WindowEvent) {
        let runtime = self.runtime.as_mut().unwrap();
        let Some(view) = winit_030::view_of(runtime, window) else { return };
        match event {
            WindowEvent::CloseRequested if runtime.views().count() == 1 => event_loop.exit(),
            WindowEvent::CloseRequested => runtime.remove_view(view).unwrap(),
            WindowEvent::Destroyed => {
                self.orphan = Some(view);
                runtime.view(view).unwrap().set_visible(true);
            }
            WindowEvent::MouseInput { button: MouseButton::Middle, state: ElementState::Pressed, .. } => {
                runtime.view(view).unwrap().simulate_device_loss()
            }
            WindowEvent::MouseInput { button: MouseButton::Right, state: ElementState::Released, .. } => {
                winit_030::add_view(runtime, open(event_loop, SECOND_TITLE)).unwrap();
            }
            WindowEvent::MouseInput { button: MouseButton::Right, .. } => {}
            WindowEvent::CursorMoved { position, .. } => {
                self.is_at_top = position.y < 5.0;
                winit_030::forward(runtime, window, &event).unwrap()
            }
            WindowEvent::MouseInput { state: ElementState::Pressed, .. } if self.is_at_top => {
                self.first.upgrade().unwrap().drag_window().unwrap()
            }
            WindowEvent::KeyboardInput { event, .. } if event.logical_key == "m" && event.state.is_pressed() => {
                self.first.upgrade().unwrap().set_minimized(true);
                let wide = Window::default_attributes().with_inner_size(PhysicalSize::new(500, 200));
                winit_030::add_view(runtime, Arc::new(event_loop.create_window(wide).unwrap())).unwrap();
            }
            WindowEvent::KeyboardInput { event, .. } if event.logical_key == "t" && event.state.is_pressed() => {
                self.asked.get_or_init(|| self.first.clone());
                runtime.step(30).and_then(|()| runtime.screenshot()).and_then(|_| runtime.resume()).unwrap();
                (0..30).for_each(|_| _ = runtime.main_view().unwrap().pick(Vec2::ZERO).unwrap());
                println!("waited");
            }
            event => winit_030::forward(runtime, window, &event).unwrap(),
        }
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        let runtime = self.runtime.as_mut().unwrap();
        winit_030::advance(runtime, event_loop).unwrap();
        let Some(mut view) = self.orphan.map(|view| runtime.view(view).unwrap()) else { return };
        if self.events.try_iter().last().is_some_and(|(_, event)| matches!(event, GpuEvent::Lost(_))) {
            view.set_target(winit_030::target(open(event_loop, NEW_TITLE))).unwrap();
            view.resize(Size::new(320, 240));
            self.orphan = None;
        } else {
            view.redraw();
        }
        event_loop.set_control_flow(ControlFlow::wait_duration(Duration::from_millis(20)));
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        self.runtime.take().unwrap().finish().unwrap();
    }
}

fn host(builder: Builder) -> fourfold::Result<()> {
    let (event_loop, (tell, events)) = (EventLoop::new().unwrap(), channel());
    let proxy = event_loop.create_proxy();
    let builder = builder.on_wake(move || _ = proxy.send_event(())).on_gpu_event(move |view, event| {
        eprintln!("{event:?}");
        _ = tell.send((view, event.clone()));
    });
    let asked = Arc::<OnceLock<Weak<Window>>>::default();
    let window = asked.clone();
    let builder = builder.on_frame(move |_| _ = window.get().and_then(Weak::upgrade).map(|window| window.title()));
    event_loop
        .run_app(&mut Host {
            runtime: Some(builder.start()?),
            events,
            orphan: None,
            first: Weak::new(),
            is_at_top: false,
            asked,
        })
        .unwrap();
    Ok(())
}

pub(crate) fn run(kind: &str) -> ExitCode {
    let world = match kind {
        CONTROLS => crate::controls::world(),
        #[cfg(feature = "egui")]
        EGUI_EDITOR => crate::editor::with_tools(),
        TURNING | HOSTED_TURNING | LOCKSTEP => cube().and_then(|mut world| turning(&mut world).map(|()| world)),
        STYLED => cube().and_then(|mut world| {
            let half = Color::hex(BLUE).alpha(0.5);
            world
                .set_environment(Environment::default().background(half, half).ambient(Color::BLACK, Color::BLACK))
                .map(|()| world)
        }),
        _ => cube(),
    };
    let builder = world.map(|world| Runtime::builder(world).title(TITLE).options(Options::from_args()));
    let ran = builder.and_then(|builder| match kind {
        HOSTED => host(builder),
        LOCKSTEP => host(builder.pacing(Pacing::Lockstep).on_build(tell_counts)),
        HOSTED_TURNING => host(builder.on_build(tell_counts)),
        TURNING => builder.on_build(tell_counts).run(),
        STYLED => {
            let icon = Texture::from_rgba(Size::new(16, 16), [0xff; 1024].into())?;
            // Mesa 22's software driver cannot draw to a transparent window on X11.
            let is_transparent = std::env::var_os("WAYLAND_DISPLAY").is_some();
            builder
                .title(format!("{TITLE}\0"))
                .icon(icon)
                .transparent(is_transparent)
                .present_mode(fourfold::PresentMode::NoVsync)
                .frame_latency(1)
                .run()
        }
        #[cfg(feature = "egui")]
        EGUI | EGUI_EDITOR => crate::in_egui::host(builder),
        _ => builder.run(),
    });
    ran.inspect_err(|error| eprintln!("{error:#}")).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}
