//! One plugin, on the public API alone, that brings one of each thing that can be extended.

use std::sync::mpsc::channel;

use fourfold::backend::{Backend, Drawn, FrameViews, MissingPipelines};
use fourfold::commands::Teleport;
use fourfold::gpu::{RenderGraph, RenderPass};
use fourfold::plugins::*;
use fourfold::prelude::*;
use fourfold::shader::{Expr, ShaderGraph};
use fourfold::ui::{Theme, ValueChanged};
use fourfold::{Capabilities, ErrorCode, Folder, Format, Harness, Import, Path, Recording, Result, Scope, Transient};
use serde::{Deserialize, Serialize};

use crate::render::pictures::{assert_sees, builder, dark_world};
use crate::support::*;

/// A back end that fills its picture with the count of the meshes in view.
struct Counter;

impl Backend for Counter {
    fn capabilities(&self) -> Capabilities {
        Capabilities::default()
    }

    fn draw(&mut self, _: &mut FrameViews<'_>, _: MissingPipelines) -> Result<Drawn> {
        Ok(Drawn::Whole)
    }

    fn capture(&mut self, views: &mut FrameViews<'_>) -> Result<Vec<u8>> {
        let Size { width, height } = views.size();
        Ok(vec![views.own_picture().meshes().count() as u8; (4 * width * height) as usize])
    }
}

/// A file with a cube's side.
struct Cube;

impl Format for Cube {
    type Asset = Model;
    const EXTENSIONS: &[&str] = &["cube"];

    fn import(&self, import: &Import<'_>) -> Result<Model> {
        let (side, mut model) = (f32::from(import.bytes()?[0]), Model::new());
        model
            .add_node(None, None, Transform::IDENTITY, [(Mesh::cuboid(side, side, side), Material::default())])
            .map(|_| model)
    }
}

#[derive(Clone, Serialize, Deserialize)]
struct Rise(f32);

impl Component for Rise {
    const NAME: &str = "Rise";
}

#[derive(Clone, Serialize, Deserialize)]
struct Dial(f32);

impl Component for Dial {
    const NAME: &str = "Dial";
}

impl CustomControl for Dial {
    const SIZE: Vec2 = Vec2::splat(16.0);

    fn label(&self) -> String {
        "Dial".into()
    }

    fn shapes(&self, _: &Theme) -> Result<Vec<Shape2d>> {
        Ok(vec![Shape2d::filled(Path::circle(6.0)?, Color::linear(self.0 / 8.0, 0.0, 0.0))])
    }

    fn point(&mut self, at: Vec2) -> Option<f32> {
        self.0 = at.x.round();
        Some(self.0)
    }

    fn press(&mut self, key: Key) -> Option<f32> {
        self.point(Vec2::X * (self.0 + (key == Key::ArrowUp).then_some(1.0)?))
    }
}

struct Everything;

impl Plugin for Everything {
    fn manifest(&self) -> Manifest {
        Manifest::new("everything", "1.0.0")
    }

    fn install(&self, world: &mut World, scope: &mut Scope, grants: &mut Grants) -> Result<()> {
        let (camera, mut graph) = (world.camera().unwrap(), RenderGraph::new());
        graph.add(RenderPass::new("swap", "fn pixel(uv: vec2f) -> vec4f { return first_input(uv).bgra; }"));
        grants.require::<RenderPasses>()?.set_graph(world, camera, graph)?;
        grants.require::<Backends>()?.register(world, "counter", |_| Ok(Counter))?;
        grants.require::<Solvers>()?.register(world, &fourfold_box2d::BOX2D)?;
        grants.require::<Controls>()?.register::<Dial>(world, scope)?;
        grants.require::<StoredTypes>()?.component::<Health>(world)?;
        let marker = world.spawn(Name::new("marker"))?;
        grants.require::<ComputeJobs>()?.add(world, "square", move |compute, handle| {
            let wgsl = "@group(0) @binding(0) var<storage, read_write> it: f32; @compute @workgroup_size(1) fn main() { it *= it; }";
            let value = compute.buffer(&[3.0_f32])?;
            compute.pass("square", wgsl)?.dispatch([1; 3], &[value.binding()])?;
            handle.send(Teleport::new(marker, Transform::at(value.read()?[0], 0.0, 0.0)))
        })?;
        Revocable.install(world, scope, grants)
    }
}

/// The five that can be uninstalled.
struct Revocable;

impl Plugin for Revocable {
    fn manifest(&self) -> Manifest {
        Manifest::new("revocable", "1.0.0")
    }

    fn install(&self, world: &mut World, scope: &mut Scope, grants: &mut Grants) -> Result<()> {
        grants.require::<AssetFormats>()?.add(world, scope, Cube);
        grants.require::<ShaderNodes>()?.add(world, scope, "halve", |color: Expr<Vec3>| color * 0.5)?;
        grants.require::<AnimationSystems>()?.add::<Rise>(world, scope, |world, node| {
            let rise = world.get::<Rise>(node)?.0 * world.time().delta();
            world.update_transform(node, |it| it.position.y += rise)
        })?;
        grants.require::<Tools>()?.add(world, scope, "ruler", |world, scope| {
            scope.own_node(world.spawn((Transient, Name::new("ruler")))?);
            Ok(())
        })?;
        let diagnostics = grants.require::<Diagnostics>()?;
        diagnostics.add_figure(world, scope, "living", |world| world.iter::<Health>().count() as f64);
        diagnostics.add_check(world, scope, "health", |world| {
            world.iter::<Health>().filter(|it| it.1.0 < 0).map(|it| (Some(it.0), "it is negative".into())).collect()
        });
        Ok(())
    }
}

fn extended() -> Result<World> {
    let mut world = dark_world();
    world.install_plugins(&[&Everything])?;
    let red =
        ShaderGraph::surface().color(ShaderNodes::call::<_, Vec3>(&world, "halve", Expr::from(Vec3::X))?).build()?;
    world.spawn((Mesh::rectangle(1.0, 1.0), Material::unlit(Color::WHITE).graph(red), Rise(6.0), Health(-1)))?;
    let board = world.spawn(PhysicsWorld::new_2d().solver("box2d"))?;
    world.spawn((Parent(board), Body::dynamic(), Collider::circle(0.5)))?;
    let dial = world.spawn(Dial(0.0))?;
    world.on(dial, |world, it: &ValueChanged| log(world, it.value))?;
    world.register_resource::<Log>().map(|()| world)
}

#[test]
fn one_plugin_brings_one_of_each_in_every_mode_and_in_a_replay() -> Result<()> {
    let folder = tempfile::tempdir().unwrap();
    for &mode in Mode::ALL {
        let (path, (tell, told)) = (folder.path().join(mode.name()), channel());
        let mut harness = Harness::with(
            builder(extended()?).mode(mode).record(&path).on_warning(move |it| _ = tell.send(it.to_string())),
        )?;
        let marker =
            harness.runtime().handle().watch(|world| position(world, world.select("[name=marker]").unwrap()[0]).x)?;
        until(harness.runtime(), |_| marker.latest().filter(|x| **x == 9.0))?;
        harness.click_at(Vec2::new(11.0, 8.0)).and_then(|()| harness.press(&[Key::ArrowUp]))?;
        let mut runtime = harness.into_runtime();
        runtime.step(10)?;
        let picture = runtime.screenshot()?;
        assert_sees(&picture, [0.0, 1.3], [0.0, 0.0, 0.5]);
        assert_sees(&picture, [-1.5, 1.5], [0.5, 0.0, 0.0]);
        assert_eq!(
            (runtime.query(logged)?, runtime.stats().figures),
            (vec!["3".to_owned(), "4".into()], vec![("living", 1.0)])
        );
        let hash = runtime.finish()?.state_hash;
        let told: Vec<_> = told.try_iter().collect();
        assert!(matches!(&*told, [only] if only.contains("health: it is negative")), "{told:?}");

        let replay = builder(extended()?)
            .backend("counter")
            .pacing(Pacing::Unpaced)
            .on_warning(|_| {})
            .replay(Recording::load(&path)?);
        let mut replay = replay.start()?;
        replay.resume().and_then(|()| replay.wait())?;
        assert_eq!((replay.screenshot()?.rgba()[0], replay.finish()?.state_hash), (1, hash));
    }
    Ok(())
}

#[test]
fn what_is_revocable_goes_with_its_plugin_and_the_rest_pins_it() -> Result<()> {
    let (mut world, folder) = (World::new(), tempfile::tempdir().unwrap());
    std::fs::write(folder.path().join("one.cube"), [4]).unwrap();
    let load = |world: &World| AssetFormats::importer(world, Folder::new(folder.path())).load::<Model>("one.cube");
    world.install_plugins(&[&Revocable])?;
    let hash = world.state_hash();
    assert_eq!(load(&world)?.bounds().unwrap().1, Vec3::splat(2.0));
    Tools::activate(&mut world, "ruler")?;
    assert_eq!(
        (Tools::active(&world), world.select("[name=ruler]")?.len(), world.state_hash()),
        (Some("ruler"), 1, hash)
    );
    assert_refused(ShaderNodes::call::<_, f32>(&world, "halve", Expr::time()), ErrorCode::InvalidValue, "other inputs");

    world.uninstall_plugin("revocable")?;
    assert!(load(&world).is_err() && world.select("[name=ruler]")?.is_empty());
    assert_eq!(Tools::names(&world).chain(ShaderNodes::names(&world)).count(), 0);
    assert_refused(extended()?.uninstall_plugin("everything"), ErrorCode::PluginRefused, "not revocable");
    let late = Runtime::builder(dark_world()).start()?.try_edit(|world| world.install_plugins(&[&Everything]));
    assert_refused(late, ErrorCode::PluginRefused, "before the runtime is built");
    Ok(())
}

#[test]
fn a_control_fits_its_layout_and_shows_an_edit_and_being_disabled_during_a_pause() -> Result<()> {
    use fourfold::ui::{Disabled, Layout};

    let mut world = extended()?;
    let large = world.spawn((Dial(8.0), Layout::row().at(32.0, 32.0).size(32.0, 32.0)))?;
    let placed = world.spawn((Dial(8.0), Layout::row().at(0.0, 40.0)))?;
    let mut harness = Harness::with(builder(world).on_warning(|_| {}))?;
    assert_eq!(harness.bounds(placed)?.unwrap().size().round(), Dial::SIZE);
    harness.click_at(Vec2::new(56.0, 48.0))?;
    assert_eq!(harness.get::<Dial>(large)?.0, 4.0);
    // This is 10 pixels from its middle. The camera's pass swaps red and blue only in the scene.
    let mut after = |edit: fn(&mut World, NodeId) -> Result<()>, red: f32| {
        harness.runtime().try_edit(move |world| edit(world, large))?;
        harness.runtime().screenshot().map(|picture| assert_sees(&picture, [1.6, -1.0], [red, 0.0, 0.0]))
    };
    after(|world, node| world.modify(node, |dial: &mut Dial| dial.0 = 6.0), 0.75)?;
    after(|world, node| world.insert(node, Disabled), 0.3)?;
    after(|world, node| world.remove::<Disabled>(node).map(drop), 0.75)
}
