//! Whole frames on wgpu's no-op back end: all of the engine's CPU work and none of the GPU's.
//!
//! With `SCREENSHOT=file.png` the frames are drawn on a real adapter, and one is saved to check what is in view.

use std::sync::Arc;

use bevy::asset::RenderAssetUsages;
use bevy::camera::RenderTarget;
use bevy::core_pipeline::tonemapping::Tonemapping;
use bevy::prelude::*;

use bevy::render::render_resource::{Extent3d, TextureDimension, TextureFormat, TextureUsages};
use bevy::render::renderer::{
    RenderAdapter, RenderAdapterInfo, RenderDevice, RenderInstance, RenderQueue, WgpuWrapper,
};
use bevy::render::settings::RenderCreation;
use bevy::render::view::screenshot::{Screenshot, save_to_disk};
use bevy::render::{Render, RenderApp, RenderPlugin, RenderSystems};
use bevy::sprite::SpriteAlphaMode;
use bevy::tasks::block_on;
use bevy::window::ExitCondition;
use bevy::world_serialization::WorldInstanceReady;

use crate::{STEP, Spins, finish, is_tuned, spin};

const FOX: &str = "gltf/Fox/Fox.glb";
const RUN_CLIP: usize = 2;

pub fn spinning_cubes(count: usize) -> App {
    let mut app = cubes(count);
    app.add_systems(Update, spin);
    app
}

pub fn still_cubes(count: usize) -> App {
    cubes(count)
}

fn cubes(count: usize) -> App {
    let (mut app, target) = drawing_app();
    let world = app.world_mut();
    let mesh = world.add_asset(Mesh::from(Cuboid::from_length(1.0)));
    let material = world.add_asset::<StandardMaterial>(StandardMaterial::default());
    for position in grid(count) {
        world.spawn((
            Mesh3d(mesh.clone()),
            MeshMaterial3d(material.clone()),
            Transform::from_translation(position),
            Spins,
        ));
    }
    look_at_grid(world, count, target);
    app
}

pub fn running_foxes(count: usize) -> App {
    let (mut app, target) = drawing_app();
    let world = app.world_mut();
    let scene = world.load_asset(GltfAssetLabel::Scene(0).from_asset(FOX));
    let (graph, run) = AnimationGraph::from_clip(world.load_asset(GltfAssetLabel::Animation(RUN_CLIP).from_asset(FOX)));
    let graph = world.add_asset(graph);
    for (index, position) in grid(count).enumerate() {
        let graph = graph.clone();
        let start_running = move |ready: On<WorldInstanceReady>,
                                  mut commands: Commands,
                                  children: Query<&Children>,
                                  mut players: Query<&mut AnimationPlayer>| {
            for child in children.iter_descendants(ready.entity) {
                if let Ok(mut player) = players.get_mut(child) {
                    player.play(run).repeat().seek_to(index as f32 * 0.001);
                    commands.entity(child).insert(AnimationGraphHandle(graph.clone()));
                }
            }
        };
        let transform = Transform::from_translation(position).with_scale(Vec3::splat(0.01));
        world.spawn((WorldAssetRoot(scene.clone()), transform)).observe(start_running);
    }
    look_at_grid(world, count, target);

    let mut playing = world.query::<&AnimationGraphHandle>();
    for _ in 0..10_000 {
        app.update();
        if playing.iter(app.world()).count() == count {
            return app;
        }
    }
    panic!("{FOX} did not load: set FOURFOLD_CORPUS to the folder that holds it");
}

#[derive(Component)]
struct Drifts;

pub fn moving_sprites(count: usize) -> App {
    let (mut app, target) = drawing_app();
    let world = app.world_mut();
    let image = world.add_asset(Image::default());
    for i in 0..count {
        let (x, y) = ((i % 400) as f32 * 2.5 - 600.0, (i / 400 % 250) as f32 * 2.5 - 312.0);
        let mut node = world.spawn((Transform::from_xyz(x, y, 0.0), Drifts));
        let (image, custom_size) = (image.clone(), Some(Vec2::splat(4.0)));
        if is_tuned() {
            node.insert(SpriteMesh { image, custom_size, alpha_mode: SpriteAlphaMode::Blend, ..default() });
        } else {
            node.insert(Sprite { image, custom_size, ..default() });
        }
    }
    world.spawn((Camera2d, Msaa::Off, target));
    app.add_systems(Update, |mut sprites: Query<&mut Transform, With<Drifts>>| {
        sprites.par_iter_mut().for_each(|mut at| at.translation.x += 10.0 * STEP.as_secs_f32());
    });
    app
}

fn grid_side(count: usize) -> usize {
    (count as f32).sqrt().ceil() as usize
}

fn grid(count: usize) -> impl Iterator<Item = Vec3> {
    let side = grid_side(count);
    let centred = move |cell: usize| (cell as f32 - side as f32 / 2.0) * 2.0;
    (0..count).map(move |i| Vec3::new(centred(i % side), 0.0, centred(i / side)))
}

fn look_at_grid(world: &mut World, count: usize, target: RenderTarget) {
    let height = grid_side(count) as f32 * 3.0;
    world.spawn((
        Camera3d::default(),
        Projection::from(PerspectiveProjection { far: height * 2.0, ..default() }),
        Transform::from_xyz(0.0, height, 0.0).looking_at(Vec3::ZERO, Vec3::NEG_Z),
        Tonemapping::Reinhard,
        Msaa::Off,
        target,
    ));
    world.spawn((DirectionalLight::default(), Transform::from_xyz(1.0, 2.0, 1.0).looking_at(Vec3::ZERO, Vec3::Y)));
}

fn drawing_app() -> (App, RenderTarget) {
    let screenshot = std::env::var("SCREENSHOT").ok();
    let render_creation = if screenshot.is_some() { default() } else { no_op_device() };
    let assets = std::env::var("FOURFOLD_CORPUS").unwrap_or_default();
    let mut app = App::new();
    app.add_plugins(
        DefaultPlugins
            .set(WindowPlugin { primary_window: None, exit_condition: ExitCondition::DontExit, ..default() })
            .set(AssetPlugin { file_path: assets, ..default() })
            .set(RenderPlugin { render_creation, synchronous_pipeline_compilation: true, ..default() }),
    );
    if screenshot.is_some() {
        app.sub_app_mut(RenderApp).add_systems(Render, wait_for_gpu.in_set(RenderSystems::Cleanup));
    }
    finish(&mut app);

    let size = Extent3d { width: 1280, height: 720, depth_or_array_layers: 1 };
    let mut image =
        Image::new_uninit(size, TextureDimension::D2, TextureFormat::Rgba8UnormSrgb, RenderAssetUsages::RENDER_WORLD);
    image.texture_descriptor.usage |= TextureUsages::RENDER_ATTACHMENT;
    let image = app.world_mut().add_asset(image);
    if let Some(path) = screenshot {
        let image = image.clone();
        app.add_systems(Update, move |mut commands: Commands, mut frame: Local<u32>| {
            *frame += 1;
            if *frame == 100 {
                commands.spawn(Screenshot::image(image.clone())).observe(save_to_disk(path.clone()));
            }
        });
    }
    (app, image.into())
}

/// Keeps two frames in flight at most, as fourfold does.
fn wait_for_gpu(device: Res<RenderDevice>, queue: Res<RenderQueue>, mut earlier: Local<Option<wgpu::SubmissionIndex>>) {
    if let Some(frame) = earlier.replace(queue.submit([])) {
        device.poll(wgpu::PollType::Wait { submission_index: Some(frame), timeout: None }).expect("the device works");
    }
}

fn no_op_device() -> RenderCreation {
    let mut descriptor = wgpu::InstanceDescriptor::new_without_display_handle();
    descriptor.backends = wgpu::Backends::NOOP;
    descriptor.backend_options.noop.enable = true;
    let instance = wgpu::Instance::new(descriptor);
    let adapter = block_on(instance.request_adapter(&default())).expect("the no-op adapter exists");
    // The no-op adapter claims no capability for any format, so use the guaranteed ones.
    let unusable = wgpu::Features::TEXTURE_ADAPTER_SPECIFIC_FORMAT_FEATURES | wgpu::Features::all_experimental_mask();
    let wanted = wgpu::DeviceDescriptor {
        required_features: adapter.features() - unusable,
        // A desktop GPU's. Bevy sizes tables by the limits, and the no-op adapter's are in the billions.
        required_limits: wgpu::Limits {
            max_bind_groups: 8,
            max_immediate_size: 256,
            max_sampled_textures_per_shader_stage: 1024,
            max_samplers_per_shader_stage: 1024,
            max_storage_buffers_per_shader_stage: 64,
            max_storage_textures_per_shader_stage: 64,
            max_binding_array_elements_per_shader_stage: 500_000,
            max_binding_array_sampler_elements_per_shader_stage: 4096,
            max_storage_buffer_binding_size: 1 << 30,
            max_buffer_size: 1 << 30,
            ..default()
        },
        ..default()
    };
    let (device, queue) = block_on(adapter.request_device(&wanted)).expect("the no-op device exists");
    RenderCreation::manual(
        device.into(),
        RenderQueue(Arc::new(WgpuWrapper::new(queue))),
        RenderAdapterInfo(WgpuWrapper::new(adapter.get_info())),
        RenderAdapter(Arc::new(WgpuWrapper::new(adapter))),
        RenderInstance(Arc::new(WgpuWrapper::new(instance))),
    )
}
