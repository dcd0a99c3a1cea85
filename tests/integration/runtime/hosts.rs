//! A host's own device, and hosts that hide the view or stop calling.

use std::time::{Duration, Instant};

use fourfold::prelude::*;
use fourfold::wgpu_30::{self, SharedTexture, wgpu};
use fourfold::{ErrorCode, Result, Target};

use crate::support::*;

struct HostGpu {
    adapter: wgpu::Adapter,
    device: wgpu::Device,
    queue: wgpu::Queue,
}

impl HostGpu {
    fn with(required_limits: wgpu::Limits) -> Self {
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle());
        let adapter = pollster::block_on(instance.request_adapter(&Default::default())).unwrap();
        let descriptor = wgpu::DeviceDescriptor { required_limits, ..Default::default() };
        let (device, queue) = pollster::block_on(adapter.request_device(&descriptor)).unwrap();
        Self { adapter, device, queue }
    }

    /// With the least that is said to be enough.
    fn new() -> Self {
        Self::with(wgpu_30::required_limits(wgpu::Limits::downlevel_webgl2_defaults()))
    }

    fn target(&self) -> (Target, SharedTexture) {
        wgpu_30::shared_device(self.adapter.clone(), self.device.clone(), self.queue.clone())
    }

    /// The middle pixel of a output of 64 by 64.
    fn middle(&self, output: &SharedTexture) -> Option<[u8; 4]> {
        let texture = output.texture()?;
        let usage = wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::MAP_READ;
        let buffer = self.device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size: 256 * 64,
            usage,
            mapped_at_creation: false,
        });
        let mut encoder = self.device.create_command_encoder(&Default::default());
        let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(256), ..Default::default() };
        encoder.copy_texture_to_buffer(
            texture.as_image_copy(),
            wgpu::TexelCopyBufferInfo { buffer: &buffer, layout },
            texture.size(),
        );
        encoder.map_buffer_on_submit(&buffer, wgpu::MapMode::Read, .., |_| {});
        self.queue.submit([encoder.finish()]);
        self.device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
        buffer.get_mapped_range(..).unwrap()[256 * 32 + 4 * 32..].first_chunk().copied()
    }
}

const ORANGE: [u8; 4] = [0xc0, 0x60, 0x00, 0xff];

fn orange_ball() -> Result<World> {
    let mut world = World::new();
    world.set_environment(Environment::default().ambient(Color::BLACK, Color::BLACK))?;
    world.spawn((Camera::perspective(), Transform::at(0.0, 0.0, 5.0)))?;
    world.spawn((
        Mesh::sphere(1.0),
        Material::new(Color::BLACK).emissive(Color::hex(0xc06000)),
        Motion::turning(Vec3::Y),
    ))?;
    Ok(world)
}

/// Waits without calling the runtime.
fn wait_without_calling(runtime: &Runtime, done: impl Fn(fourfold::Stats) -> bool) {
    let began = Instant::now();
    while !done(runtime.stats()) {
        assert!(began.elapsed() < PATIENCE, "{} stood still: {:?}", runtime.mode(), runtime.stats());
        std::thread::park_timeout(Duration::from_millis(2));
    }
}

#[test]
fn frames_appear_on_a_hosts_device_and_on_the_one_that_replaces_it() -> Result<()> {
    for &mode in Mode::ALL {
        let (gpu, replacement) = (HostGpu::new(), HostGpu::new());
        let (target, output) = gpu.target();
        let mut runtime = drawn(orange_ball()?, mode).target(target).start()?;
        assert_eq!(until(&mut runtime, |_| gpu.middle(&output))?, ORANGE);
        assert_eq!(runtime.screenshot()?.pixel(32, 32), Some(ORANGE));

        gpu.device.destroy();
        let steps = runtime.stats().steps;
        until(&mut runtime, |runtime| (runtime.stats().steps > steps + 10).then_some(()))?;
        let (target, output) = replacement.target();
        runtime.main_view()?.set_target(target)?;
        assert_eq!(until(&mut runtime, |_| replacement.middle(&output))?, ORANGE);
        runtime.finish()?;
    }
    Ok(())
}

#[test]
fn nothing_is_submitted_to_a_hosts_device_outside_its_calls_and_steps_do_not_wait_for_them() -> Result<()> {
    for mode in [Mode::WorkerRendering, Mode::Actors] {
        let gpu = HostGpu::new();
        let (target, output) = gpu.target();
        let mut runtime = drawn(orange_ball()?, mode).target(target).build()?;
        runtime.main_view()?.set_visible(false);
        runtime.start()?;
        runtime.query(|_| ())?;
        let before = output.texture();
        runtime.main_view()?.resize(Size::new(32, 32));
        runtime.main_view()?.set_visible(true);
        let frames = runtime.stats().frames;
        wait_without_calling(&runtime, |stats| stats.steps > 30);
        assert!(output.texture() == before && runtime.stats().frames <= frames + 3);
        until(&mut runtime, |_| output.texture().filter(|texture| texture.width() == 32))?;
    }
    Ok(())
}

#[test]
fn a_hosts_device_without_storage_buffers_is_refused_with_the_remedy() {
    let (target, _) = HostGpu::with(wgpu::Limits::downlevel_webgl2_defaults()).target();
    assert_refused(
        Runtime::builder(World::new()).target(target).build(),
        ErrorCode::UnsupportedGpuFeature,
        "required_limits",
    );
}

#[test]
fn steps_go_on_in_bounded_memory_while_the_host_makes_no_call() -> Result<()> {
    for mode in [Mode::WorkerRendering, Mode::SplitSimulation, Mode::Actors] {
        let mut world = moving_world();
        world.set_time_scale(50.0)?;
        let runtime = drawn(world, mode).start()?;
        wait_without_calling(&runtime, |stats| stats.steps > 600);
        assert!(runtime.stats().snapshot_buffers <= 8);
    }
    Ok(())
}

#[test]
fn a_hidden_view_draws_nothing_and_a_still_scene_draws_once_while_steps_go_on() -> Result<()> {
    for (mode, hidden) in Mode::ALL.iter().flat_map(|&mode| [(mode, true), (mode, false)]) {
        let mut world = if hidden { moving_world() } else { World::new() };
        world.set_time_scale(20.0)?;
        let mut runtime = drawn(world, mode).build()?;
        until(&mut runtime, |runtime| (runtime.stats().frames == 1).then_some(()))?;
        if hidden {
            runtime.main_view()?.set_visible(false);
        }
        runtime.start()?;
        let stats = until(&mut runtime, |runtime| Some(runtime.stats()).filter(|stats| stats.steps > 200))?;
        // One frame may have been under way as the view was hidden.
        assert!(stats.frames <= 1 + u64::from(hidden) && stats.snapshot_buffers <= 8, "{mode}: {stats:?}");
    }
    Ok(())
}

#[test]
fn lockstep_on_a_hosts_device_draws_every_step_before_it_finishes() -> Result<()> {
    for &mode in Mode::ALL {
        let builder = drawn(orange_ball()?, mode).target(HostGpu::new().target().0);
        let mut runtime = builder.pacing(Pacing::Lockstep).step_limit(12).start()?;
        runtime.wait()?;
        assert_eq!(runtime.finish()?.stats.frames, 12, "{mode}");
    }
    Ok(())
}

#[test]
fn in_lockstep_a_host_never_waits_for_ever_for_frames_that_only_it_can_bring_about() -> Result<()> {
    let in_mode = |mode| {
        let gpu = HostGpu::new();
        let mut runtime = drawn(orange_ball()?, mode).target(gpu.target().0).pacing(Pacing::Lockstep).start()?;
        let mut keys = runtime.handle().subscribe::<KeyPressed>(1)?;
        assert_refused(keys.recv(), ErrorCode::InvalidApplicationState, "cannot wait");
        runtime.step(2)?;
        gpu.device.destroy();
        let before = runtime.stats().steps;
        runtime.step(20)?;
        assert_eq!(runtime.finish()?.stats.steps, before + 20);
        Ok(())
    };
    std::thread::scope(|scope| {
        let hosts: Vec<_> = Mode::ALL.iter().map(|&mode| scope.spawn(move || in_mode(mode))).collect();
        hosts.into_iter().try_for_each(|host| host.join().unwrap())
    })
}

#[test]
fn a_host_that_fills_every_queue_of_a_stuck_simulation_gets_an_error() -> Result<()> {
    let (release, released) = std::sync::mpsc::channel::<()>();
    let (mut world, released) = (World::new(), std::sync::Mutex::new(released));
    world.add_system("hold", Priority::UPDATE, move |_| {
        _ = released.lock().unwrap().recv();
        Ok(())
    });
    let mut runtime = Runtime::builder(world).pacing(Pacing::Unpaced).start()?;
    assert_refused(std::iter::repeat(()).try_for_each(|()| runtime.resume()), ErrorCode::QueueFull, "taken nothing");
    drop(release);
    runtime.finish().map(drop)
}

#[cfg(feature = "egui")]
#[test]
fn a_call_inside_eguis_lock_repaints_and_does_not_deadlock() -> Result<()> {
    use fourfold::egui_038::{self, egui};

    for &mode in Mode::ALL {
        let context = egui::Context::default();
        let mut runtime = egui_038::attach(Runtime::builder(World::new()).mode(mode), &context).build()?;
        for _ in 0..3 {
            let mut output = context.run_ui(Default::default(), |ui| {
                egui_038::advance(&mut runtime, ui.ctx()).unwrap();
                ui.input(|_| runtime.edit(|world| world.spawn(()))).unwrap().unwrap();
                ui.input(|_| runtime.pause()).unwrap();
            });
            output.textures_delta.clear();
            assert!(mode != Mode::MainThread || context.has_requested_repaint());
        }
        assert_eq!(runtime.stats().nodes, 3);
    }
    Ok(())
}

#[test]
fn a_device_without_compute_refuses_particles_on_the_gpu_at_set_up_and_warns_of_later_ones() -> Result<()> {
    let (gpu, emitter, mut world) = (HostGpu::new(), Emitter::new(100.0).on_gpu(true), World::new());
    world.spawn(emitter.clone())?;
    assert_refused(
        Runtime::builder(world).target(gpu.target().0).build(),
        ErrorCode::UnsupportedGpuFeature,
        "compute shaders",
    );
    let (warn, warnings) = std::sync::mpsc::channel();
    let builder =
        Runtime::builder(crate::render::pictures::dark_world()).target(gpu.target().0).size(Size::new(64, 64));
    let mut runtime = builder.on_warning(move |warning| _ = warn.send(warning.to_string())).start()?;
    runtime.edit(|world| world.spawn(emitter))??;
    runtime.step(5)?;
    assert!(next(&mut runtime, &warnings)?.contains("lacks compute shaders"));
    Ok(())
}

#[cfg(feature = "egui")]
#[test]
fn a_dropped_egui_view_frees_its_gpu_memory_and_is_drawn_no_more() -> Result<()> {
    use fourfold::egui_038::{View, egui_wgpu};

    let mut descriptor = wgpu::InstanceDescriptor::new_without_display_handle();
    (descriptor.backends, descriptor.backend_options.noop.enable) = (wgpu::Backends::NOOP, true);
    let (instance, options) = (wgpu::Instance::new(descriptor), fourfold::egui_038::wgpu_options());
    let gpu =
        pollster::block_on(egui_wgpu::RenderState::create(&options, &instance, None, Default::default())).unwrap();
    for &mode in Mode::ALL {
        let mut runtime = Runtime::builder(moving_world()).mode(mode).start()?;
        // More than a runtime can have at once.
        for _ in 0..70 {
            let view = View::new(&mut runtime, &gpu)?;
            runtime.view(view.id())?.resize(Size::new(16, 16));
        }
        let view = View::new(&mut runtime, &gpu)?;
        runtime.view(view.id())?.resize(Size::new(16, 16));
        until(&mut runtime, |runtime| (runtime.stats().buffer_memory > 0).then_some(()))?;
        drop(view);
        assert_eq!(runtime.views().count(), 0);
        until(&mut runtime, |runtime| {
            (runtime.stats().buffer_memory == 0 && runtime.stats().snapshot_buffers == 0).then_some(())
        })?;
        let frames = runtime.stats().frames;
        runtime.step(10)?;
        assert_eq!(runtime.finish()?.stats.frames, frames, "{mode}");
    }
    Ok(())
}

#[test]
fn pipelines_are_built_in_the_background_and_no_screenshot_or_first_frame_lacks_one() -> Result<()> {
    for &mode in Mode::ALL {
        let gpu = HostGpu::new();
        let (target, output) = gpu.target();
        let mut runtime = drawn(orange_ball()?, mode).target(target).start()?;
        assert_eq!(runtime.screenshot()?.pixel(32, 32), Some(ORANGE));
        assert_eq!(until(&mut runtime, |_| gpu.middle(&output))?, ORANGE);
        let veil =
            (Mesh::rectangle(4.0, 4.0), Transform::at(0.0, 0.0, 2.0), Material::unlit(Color::WHITE).double_sided(true));
        runtime.edit(move |world| world.spawn(veil).map(|_| world.set_paused(true)))??;
        // The world is paused, so only the end of the build asks for this frame.
        until(&mut runtime, |_| gpu.middle(&output).filter(|&pixel| pixel == [0xff; 4]))?;
        runtime.finish()?;
    }
    Ok(())
}

#[test]
fn lines_and_points_in_a_scene_with_shadows_are_drawn_while_pipelines_are_built_ahead() -> Result<()> {
    let mut world = orange_ball()?;
    world.spawn(Light::sun().direction(Vec3::Z).shadows(fourfold::Shadows::new()))?;
    let ends = || Mesh::builder(vec![Vec3::new(-2.0, 1.5, 0.0), Vec3::new(2.0, 1.5, 0.0)]);
    world.spawn(ends().lines().build()?)?;
    world.spawn(ends().points().build()?)?;
    let (gpu, (report, errors)) = (HostGpu::new(), std::sync::mpsc::channel());
    gpu.device.on_uncaptured_error(std::sync::Arc::new(move |error: wgpu::Error| _ = report.send(error.to_string())));
    let (target, output) = gpu.target();
    let mut runtime = drawn(world, Mode::Actors).target(target).start()?;
    until(&mut runtime, |_| gpu.middle(&output))?;
    // What nothing needs yet is built between these frames.
    let first = runtime.stats().frames;
    until(&mut runtime, |runtime| (runtime.stats().frames > first + 30).then_some(()))?;
    runtime.finish()?;
    assert_eq!(errors.try_recv().ok(), None);
    Ok(())
}

#[test]
fn an_embedded_runtime_saves_the_screenshot_that_its_options_ask_for_when_it_is_finished_or_dropped() -> Result<()> {
    let folder = tempfile::tempdir().unwrap();
    for is_finished in [true, false] {
        let (mut options, path) = (Options::default(), folder.path().join(format!("{is_finished}.png")));
        (options.screenshot, options.size) = (Some(path.clone()), Some(Size::new(48, 32)));
        let mut runtime = Runtime::builder(orange_ball()?).options(options).start()?;
        runtime.add_view(Target::offscreen(), Size::new(8, 8))?;
        if is_finished {
            drop(runtime.finish()?)
        } else {
            drop(runtime)
        }
        let picture = image::open(path).unwrap().into_rgba8();
        assert_eq!((picture.dimensions(), picture.get_pixel(24, 16).0), ((48, 32), ORANGE));
    }
    Ok(())
}

#[test]
fn a_setting_that_a_host_cannot_be_given_is_refused() {
    let (gpu, builder) = (HostGpu::new(), || Runtime::builder(World::new()));
    let invalid = ErrorCode::InvalidValue;
    assert_refused(builder().fullscreen(true).build(), invalid, "the window that `run` opens");
    assert_refused(builder().frame_latency(0).build(), invalid, "not from 1 to 3");
    let mode = fourfold::PresentMode::NoVsync;
    assert_refused(builder().present_mode(mode).target(gpu.target().0).build(), invalid, "the host's to set");
    let other = if cfg!(target_os = "macos") { fourfold::GpuApi::Dx12 } else { fourfold::GpuApi::Metal };
    let refused = builder().gpu_api(other).target(gpu.target().0).build();
    // The environment's choice wins over the builder's.
    let expected = std::env::var_os("WGPU_BACKEND").is_none().then_some(ErrorCode::RendererInitializationFailed);
    assert_eq!(refused.err().map(|error| error.code()), expected);
}

/// wgpu takes devices of different instances to be equal if they have the same number there.
#[test]
fn each_view_draws_on_its_own_hosts_device_whether_or_not_another_view_has_it() -> Result<()> {
    let (first, second) = (HostGpu::new(), HostGpu::new());
    let (target, output) = first.target();
    let mut runtime = drawn(orange_ball()?, Mode::Actors).target(target).start()?;
    let mut views = vec![(&first, output)];
    for gpu in [&second, &first] {
        let (target, output) = gpu.target();
        runtime.add_view(target, Size::new(64, 64))?;
        views.push((gpu, output));
    }
    for (gpu, output) in views {
        assert_eq!(until(&mut runtime, |_| gpu.middle(&output))?, ORANGE);
    }
    Ok(())
}

#[test]
fn a_large_texture_shows_its_mean_colour_while_frames_go_on_and_then_itself() -> Result<()> {
    let (gpu, mut world) = (HostGpu::new(), crate::render::pictures::dark_world());
    let painted = |size, rgba| Texture::from_rgba(size, rgba).map(|it| Material::unlit(Color::WHITE).color_map(it));
    let card = world.spawn((Mesh::rectangle(4.0, 4.0), painted(Size::new(1, 1), ORANGE.into())?))?;
    let (target, output) = gpu.target();
    let mut runtime = drawn(world, Mode::MainThread).target(target).start()?;
    until(&mut runtime, |_| gpu.middle(&output).filter(|&it| it == ORANGE))?;

    // Its top quarter is white and the rest black, and it is four frames' worth.
    let large = painted(Size::new(4096, 4096), [[255; 4].repeat(1 << 22), [0, 0, 0, 255].repeat(3 << 22)].concat())?;
    runtime.try_edit(move |world| world.set(card, large))?;
    let mut reds = Vec::new();
    until(&mut runtime, |_| gpu.middle(&output).inspect(|it| reds.push(it[0])).filter(|it| it[0] == 0))?;
    reds.dedup();
    assert!(matches!(reds[..], [.., 60..=68, 0]), "{reds:?}");
    Ok(())
}
