//! Nodes and resources that are drawn and picked, and are in no save, hash, history or recording.

use fourfold::prelude::*;
use fourfold::ui::{Activated, Button};
use fourfold::{ErrorCode, Harness, History, InputEvent, PointCloud, PointerButton, Recording, Result, Transient};
use serde::{Deserialize, Serialize};

use crate::rig::Rig;
use crate::support::*;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Selection(Option<NodeId>);

impl Resource for Selection {
    const NAME: &'static str = "Selection";
    const TRANSIENT: bool = true;
}

/// Thousands of nodes come and go, with or without transient ones among them.
fn churned(has_transients: bool) -> Result<(World, Vec<NodeId>)> {
    let (mut world, mut nodes, mut gizmos) = (World::new(), Vec::<NodeId>::new(), Vec::new());
    for index in 0..4000 {
        let parent = nodes.get(index as usize / 7).copied().filter(|&node| world.contains(node)).map(Parent);
        nodes.push(world.spawn((parent, Health(index), Name::new("part")))?);
        if has_transients {
            let gizmo = world.spawn((Transient, parent, Health(-1), Name::new("part"), Mesh::sphere(0.1)))?;
            world.on(gizmo, |_, _: &Click| Ok(()))?;
            world.insert_resource(Selection(Some(gizmo)))?;
            gizmos.push(gizmo);
            _ = world.despawn(gizmos[index as usize * 2 / 3]);
        }
        if index % 5 == 4 {
            _ = world.despawn(nodes[index as usize - 2]);
        }
    }
    Ok((world, nodes))
}

#[test]
fn they_change_no_id_order_hash_snapshot_or_scene() -> Result<()> {
    let ((plain, ids), (mixed, mixed_ids)) = (churned(false)?, churned(true)?);
    assert!(ids == mixed_ids && mixed.node_count() > plain.node_count() + 500);
    assert_eq!(plain.state_hash(), mixed.state_hash());
    assert!(plain.iter::<Health>().eq(mixed.iter::<Health>().filter(|(node, _)| !node.is_transient())));
    assert!(plain.snapshot()?.to_bytes()? == mixed.snapshot()?.to_bytes()?);
    assert_eq!(plain.export_svg(None)?, mixed.export_svg(None)?);
    assert_eq!(mixed.snapshot()?.world().node_count(), plain.node_count());
    let folder = tempfile::tempdir().unwrap();
    let text = |scene: Scene| {
        scene.save(folder.path().join("a.four")).map(|()| std::fs::read(folder.path().join("a.four")).unwrap())
    };
    assert!(text(plain.to_scene()?)? == text(mixed.to_scene()?)?);
    assert!(text(plain.to_scene_with_state()?)? == text(mixed.to_scene_with_state()?)?);
    assert_eq!(plain.load_snapshot(&mixed.snapshot()?.to_bytes()?)?.world().state_hash(), plain.state_hash());
    Ok(())
}

#[test]
fn they_stay_through_a_seek_and_wait_for_a_parent_that_is_yet_to_come() -> Result<()> {
    let mut rig = Rig::new(moving_world());
    rig.edit(|world| world.set_history(History::new(600)));
    rig.steps(50);
    let part = rig.edit(|world| world.spawn(Transform::at(3.0, 0.0, 0.0)));
    rig.steps(50);
    let (outline, cursor) = rig.edit(|world| {
        world.insert_resource(Selection(Some(part)))?;
        let cursor = world.spawn((Transient, Mesh::sphere(0.1), Health(4)))?;
        world.animate(Tween::to(cursor, Property::X, 1.0, 0.5))?;
        Ok((world.spawn((Transient, Parent(part), Mesh::sphere(1.0)))?, cursor))
    });
    let shown = |rig: &mut Rig, node| {
        rig.publish(true);
        rig.render.drain();
        rig.render.frame_views().unwrap().own_picture();
        rig.render.mirror().opacity(node)
    };
    rig.edit(|world| world.seek(0));
    assert_eq!((rig.world().resource()?, rig.world().get(cursor)?), (&Selection(Some(part)), &Health(4)));
    assert_eq!((shown(&mut rig, outline), shown(&mut rig, cursor)), (Some(0.0), Some(1.0)));
    rig.steps(55);
    assert_eq!((shown(&mut rig, outline), position(rig.world(), outline).x), (Some(1.0), 3.0));
    assert_eq!(position(rig.world(), cursor).x, 1.0);

    rig.edit(|world| world.seek(0).map(|()| world.forget_future()));
    assert!(!rig.world().contains(outline) && rig.world().contains(cursor));
    Ok(())
}

#[test]
fn a_restore_takes_one_whose_parent_it_takes_and_no_listener_counts_their_meshes() -> Result<()> {
    let mut rig = Rig::new(World::new());
    rig.edit(|world| Ok(world.on_any(|world, _: &fourfold::Attached<Mesh>| log(world, "mesh"))));
    let saved = rig.world().snapshot()?;
    let gizmo =
        rig.edit(|world| world.spawn(()).and_then(|pump| world.spawn((Transient, Parent(pump), Mesh::sphere(1.0)))));
    assert!(logged(rig.world()).is_empty());
    rig.edit(|world| world.restore(&saved));
    assert!(!rig.world().contains(gizmo));
    Ok(())
}

#[test]
fn a_command_that_only_lists_them_replays() -> Result<()> {
    #[derive(Serialize, Deserialize)]
    struct Count(NodeId, u8);

    impl Command for Count {
        const NAME: &'static str = "Count";

        fn apply(self, world: &mut World) -> Result<()> {
            let count = match self.1 {
                0 => world.iter::<Health>().count(),
                1 => world.find_by_name("gizmo").count(),
                2 => world.children(self.0)?.count(),
                3 => world.select("Health")?.len(),
                _ => world.node_count(),
            };
            world.get_mut::<Health>(self.0).map(|health| health.0 += count as i32)
        }
    }
    let (folder, mut world) = (tempfile::tempdir().unwrap(), World::new());
    let (path, part) = (folder.path().join("run.rec"), world.spawn(Health(0))?);
    world.register_command::<Count>()?;
    world.set_paused(true);
    let mut program = World::new();
    program.register_command::<Count>().and(program.register_component::<Health>())?;
    world.spawn((Transient, Parent(part), Name::new("gizmo"), Health(1)))?;
    let mut runtime = Runtime::builder(world).record(&path).start()?;
    (0..5).try_for_each(|way| runtime.handle().send(Count(part, way)).and_then(|()| runtime.step(1)))?;
    let hash = runtime.finish()?.state_hash;
    let mut replay = Runtime::builder(program).pacing(Pacing::Unpaced).replay(Recording::load(path)?).start()?;
    replay.wait()?;
    assert_eq!(replay.finish()?.state_hash, hash);
    Ok(())
}

#[test]
fn opening_a_scene_keeps_those_that_hang_from_nothing_in_it() -> Result<()> {
    let mut world = moving_world();
    let (scene, holder) = (world.to_scene_with_state()?, world.nodes().next().unwrap());
    let (grid, outline) = (world.spawn((Transient, Health(1)))?, world.spawn((Transient, Parent(holder)))?);
    let line = world.spawn(Parent(grid))?;
    world.open_scene(&scene)?;
    assert!(line.is_transient() && world.parent(line)? == Some(grid) && !world.contains(outline));
    assert_eq!(world.state_hash(), moving_world().state_hash());
    Ok(())
}

#[test]
fn what_would_tie_the_state_to_one_is_refused() -> Result<()> {
    let mut world = World::new();
    let (part, gizmo) = (world.spawn(())?, world.spawn((Transient, Camera::perspective()))?);
    let invalid = ErrorCode::InvalidValue;
    assert_refused(world.spawn((Transient, Collider::sphere(1.0))), invalid, "its Collider would change what is saved");
    assert_refused(world.insert(gizmo, Timeline::from(Tween::to(part, Property::X, 1.0, 1.0))), invalid, "Timeline");
    assert_refused(world.insert(part, Follow::new(gizmo)), invalid, "its Follow names a transient node");
    assert_refused(world.set_parent(part, gizmo), invalid, "only a transient node can go under");
    assert_refused(world.insert(part, Transient), invalid, "from when it is spawned");
    assert_refused(world.insert(part, fourfold::LivePoints::new()), invalid, "goes on a transient node");
    assert_refused(world.insert(gizmo, StableId::new("gizmo")), invalid, "stable ids are saved");
    assert_refused(world.set_camera(gizmo), invalid, "Give this one to a view");
    world.insert(gizmo, Follow::new(part))
}

#[derive(Serialize, Deserialize)]
struct Scan(NodeId, PointCloud);

impl Command for Scan {
    const NAME: &'static str = "Scan";

    fn apply(self, world: &mut World) -> Result<()> {
        world.set(self.0, self.1)
    }
}

#[test]
fn a_feed_into_one_adds_nothing_to_a_recording_or_a_history() -> Result<()> {
    let folder = tempfile::tempdir().unwrap();
    let run = |scans: u32| {
        let (mut world, path) = (moving_world(), folder.path().join(scans.to_string()));
        let lidar = world.spawn(Transient)?;
        world.set_history(History::new(600))?;
        world.set_paused(true);
        let mut runtime = Runtime::builder(world).record(&path).on_warning(|warning| panic!("{warning}")).start()?;
        for step in 0..20 {
            if step < scans {
                let cloud = PointCloud::new((0..20_000).map(|index| Vec3::new(index as f32, step as f32, 0.0)))?;
                runtime.handle().send(Scan(lidar, cloud.clone()))?;
                runtime.edit(move |world| world.set(lidar, cloud.size(2.0)))??;
            }
            runtime.step(1)?;
        }
        let report = runtime.finish()?;
        Ok::<_, fourfold::Error>((std::fs::read(path).unwrap(), report.stats.history_memory))
    };
    let ((fed, fed_history), (plain, plain_history)) = (run(20)?, run(0)?);
    assert!(fed == plain && fed_history < plain_history + 10_000, "{fed_history} bytes, against {plain_history}");
    Ok(())
}

/// A ball that counts its clicks. The tools are a handle in front of it that moves it, and a button that heals it.
fn bench(has_tools: bool) -> Result<(World, NodeId)> {
    let mut world = World::new();
    world.spawn((Camera::perspective(), Transform::at(0.0, 0.0, 9.0)))?;
    let ball = world.spawn((Mesh::sphere(3.0), Health(0)))?;
    world.on(ball, |world, click: &Click| world.get_mut::<Health>(click.node).map(|health| health.0 += 1))?;
    if has_tools {
        let handle = world.spawn((Transient, Transform::at(0.0, 0.0, 4.0), Mesh::sphere(0.2)))?;
        world.on(handle, move |world, _: &Click| world.update_transform(ball, |it| it.position.y += 0.1))?;
        let button = world.spawn((Transient, Button::new("Heal")))?;
        world.on(button, move |world, _: &Activated| world.get_mut::<Health>(ball).map(|health| health.0 += 100))?;
    }
    Ok((world, ball))
}

#[test]
fn what_the_user_does_with_one_replays_whether_or_not_the_replay_has_it() -> Result<()> {
    let folder = tempfile::tempdir().unwrap();
    let (path, (world, ball)) = (folder.path().join("run.rec"), bench(true)?);
    let mut harness = Harness::with(Runtime::builder(world).size(Size::new(400, 400)).record(&path))?;
    for x in [200.0, 260.0, 200.0] {
        let button = PointerButton::Primary;
        let click = [
            InputEvent::PointerMoved(Vec2::new(x, 200.0)),
            InputEvent::PointerPressed(button),
            InputEvent::PointerReleased(button),
        ];
        click.into_iter().try_for_each(|event| harness.runtime().input(event))?;
        harness.runtime().step(2)?;
        harness.click("Heal")?;
        harness.runtime().step(1)?;
    }
    assert_eq!(harness.get::<Health>(ball)?, Health(301));
    assert_eq!(harness.runtime().query(move |world| position(world, ball).y)?, 0.2);
    let hash = harness.into_runtime().finish()?.state_hash;
    for has_tools in [false, true] {
        let (mut world, _) = bench(has_tools)?;
        // It is in the way of every click, as it was not when they were made.
        world.spawn((Transient, Transform::at(0.0, 0.0, 6.0), Mesh::sphere(2.0)))?;
        let mut replay = Runtime::builder(world).pacing(Pacing::Unpaced).replay(Recording::load(&path)?).start()?;
        replay.wait()?;
        assert_eq!(replay.finish()?.state_hash, hash);
    }
    Ok(())
}
