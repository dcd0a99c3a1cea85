//! Scopes, and stages that are built in the background.

use std::sync::mpsc::{Sender, channel};

use fourfold::prelude::*;
use fourfold::{ErrorCode, Mount, MountOutcome, Result, Scope, WarningCode};

use crate::rig::Rig;
use crate::support::*;

/// A stage of one named body, which says when it is released.
fn stage(
    name: &'static str,
    released: &Sender<&'static str>,
) -> impl FnOnce(&mut World, &mut Scope) -> Result<()> + use<> {
    let released = released.clone();
    move |world, scope| {
        scope.own_node(world.spawn((Name::new(name), Body::dynamic(), Collider::sphere(1.0)))?);
        scope.defer(move |_| _ = released.send(name));
        Ok(())
    }
}

fn outcome(runtime: &mut Runtime, mount: &Mount) -> Result<MountOutcome> {
    until(runtime, |_| mount.outcome().cloned())
}

fn names(runtime: &mut Runtime) -> Result<Vec<String>> {
    runtime.query(|world| world.nodes().map(|node| world.name(node).unwrap().unwrap().to_owned()).collect())
}

#[test]
fn a_scope_releases_each_thing_once_in_reverse_order() -> Result<()> {
    let mut world = World::new();
    world.mount(|world, scope| {
        scope.defer(|world| log(world, format!("first, with {} nodes", world.node_count())).unwrap());
        let parent = scope.own_node(world.spawn(())?);
        let early = scope.own_node(world.spawn(Parent(parent))?);
        world.despawn(early)?;
        scope.own_system(world.add_system("tick", Priority::UPDATE, |world| log(world, "tick")));
        scope.own_listener(world.on_any(|world, _: &fourfold::Attached<Health>| log(world, "heard")));
        scope.defer(|world| log(world, format!("last, with {} nodes", world.node_count())).unwrap());
        Ok(())
    })?;
    world.unmount();
    world.unmount();
    world.spawn(Health(1))?;
    let mut rig = Rig::new(world);
    rig.steps(1);
    assert_eq!(logged(rig.world()), ["last, with 1 nodes", "first, with 0 nodes"]);
    Ok(())
}

#[test]
fn an_older_or_cancelled_stage_never_replaces_a_newer_and_each_is_released_once() -> Result<()> {
    for &mode in Mode::ALL {
        let (tell, released) = channel();
        let mut runtime = Runtime::builder(World::new()).mode(mode).start()?;
        let handle = runtime.handle();
        let held_build = |name| {
            let ((go, gate), install) = (channel::<()>(), stage(name, &tell));
            let build = move |_: &Mount| {
                _ = gate.recv();
                Ok(install)
            };
            handle.mount(build).map(|mount| (mount, go))
        };
        let (first, go) = held_build("first")?;
        drop(go);
        assert!(matches!(outcome(&mut runtime, &first)?, MountOutcome::Mounted));

        let ((older, older_go), (newer, newer_go)) = (held_build("older")?, held_build("newer")?);
        assert_eq!(names(&mut runtime)?, ["first"]);
        drop(newer_go);
        assert!(matches!(outcome(&mut runtime, &newer)?, MountOutcome::Mounted));
        drop(older_go);
        assert!(matches!(outcome(&mut runtime, &older)?, MountOutcome::Cancelled));

        let (unwanted, go) = held_build("unwanted")?;
        unwanted.cancel();
        drop(go);
        assert!(matches!(outcome(&mut runtime, &unwanted)?, MountOutcome::Cancelled));
        assert_eq!(
            (names(&mut runtime)?, runtime.stats().bodies, runtime.stats().colliders),
            (vec!["newer".to_owned()], 1, 1)
        );
        runtime.finish()?;
        assert_eq!(released.try_iter().collect::<Vec<_>>(), ["first", "newer"]);
    }
    Ok(())
}

#[test]
fn a_failed_build_keeps_the_present_stage_and_a_failed_install_leaves_nothing_behind() -> Result<()> {
    let ((tell, released), (warn, warned)) = (channel(), channel());
    let mut runtime = Runtime::builder(World::new()).on_warning(move |warning| _ = warn.send(warning.code)).start()?;
    let [present, unbuilt, partial] = ["present", "unbuilt", "partial"].map(|name| stage(name, &tell));
    runtime.edit(|world| world.mount(present))??;

    let mount = runtime.handle().mount(|_| Model::load("no such.glb").map(|_| unbuilt))?;
    assert!(
        matches!(outcome(&mut runtime, &mount)?, MountOutcome::Failed(error) if error.code() == ErrorCode::AssetLoadFailed)
    );
    assert_eq!(names(&mut runtime)?, ["present"]);

    let broken = |world: &mut World, scope: &mut Scope| partial(world, scope).and_then(|()| world.set_time_scale(-1.0));
    let mount = runtime.handle().mount(|_| Ok(broken))?;
    assert!(matches!(outcome(&mut runtime, &mount)?, MountOutcome::Failed(_)));
    assert_eq!((names(&mut runtime)?.len(), runtime.stats().bodies), (0, 0));
    assert_eq!(released.try_iter().collect::<Vec<_>>(), ["present", "partial"]);
    assert_eq!(warned.try_iter().filter(|&code| code == WarningCode::StageFailed).count(), 2);
    Ok(())
}

#[test]
fn mounting_directly_cancels_a_stage_that_is_being_built() -> Result<()> {
    for &mode in Mode::ALL {
        let mut runtime = Runtime::builder(World::new()).mode(mode).start()?;
        let (release, released) = channel::<()>();
        let older = runtime.handle().mount(move |_| {
            _ = released.recv();
            Ok(|world: &mut World, _: &mut Scope| world.spawn(Name::new("older")).map(drop))
        })?;
        runtime.edit(|world| world.mount(|_, _| Ok(())))??;
        drop(release);
        assert!(matches!(outcome(&mut runtime, &older)?, MountOutcome::Cancelled));
        assert_eq!(runtime.stats().nodes, 0);
    }
    Ok(())
}

#[test]
fn a_stage_hears_of_pauses_and_takes_settings_until_it_is_released_in_every_mode_and_a_replay() -> Result<()> {
    struct Volume(u8);
    let world = || {
        let mut world = World::new();
        log(&mut world, "start")?;
        world.set_paused(true);
        world.on_any(|world, _: &KeyPressed| {
            world.set_paused(true);
            Ok(())
        });
        world.mount(|world, scope| {
            scope.on_pause(world, |world, paused| log(world, if paused { "paused" } else { "running" }));
            scope.on_configure(world, |world, volume: &Volume| log(world, volume.0));
            Ok(())
        })?;
        Ok(world)
    };
    in_each_mode_and_replayed(world, |runtime| {
        runtime.resume().and_then(|()| runtime.resume())?;
        runtime.input(fourfold::InputEvent::KeyPressed(Key::Space))?;
        while !runtime.query(World::is_paused)? {}
        runtime.step(2)?;
        runtime.try_edit(|world| world.configure(Volume(7)))?;
        assert_refused(runtime.edit(|world| world.configure("loud"))?, ErrorCode::NotFound, "no stage takes settings");
        runtime.edit(World::unmount)?;
        runtime.resume().and_then(|()| runtime.pause())?;
        assert_eq!(runtime.query(logged)?, ["start", "running", "paused", "7"]);
        Ok(())
    })
    .map(drop)
}
