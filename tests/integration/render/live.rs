//! What reaches the picture, and what the host can read, without waiting for a step.

use std::sync::mpsc::{Receiver, Sender, channel};

use fourfold::prelude::*;
use fourfold::{LiveMesh, LivePoints, PointCloud, Result, SceneCopy, ScreenOrigin};

use crate::render::page_2d::{BLUE, CLEAR, GREEN, Page, Page2d, RED, color};
use crate::support::*;

/// Has each step say that it has begun, and then wait until it is let go.
fn hold_steps(world: &mut World) -> (Receiver<()>, Sender<()>) {
    let ((begin, begun), (release, released)) = (channel(), channel());
    let released = std::sync::Mutex::new(released);
    world.add_system("hold", Priority::LAST, move |_| {
        _ = begin.send(());
        _ = released.lock().unwrap().recv();
        Ok(())
    });
    (begun, release)
}

fn dot(x: f32, paint: [u8; 4]) -> Result<PointCloud> {
    Ok(PointCloud::new([Vec3::new(x, 10.0, 0.0)])?.size(8.0).color(color(paint)))
}

fn streams(world: &mut World, (points, mesh): (LivePoints, LiveMesh)) -> Result<[NodeId; 2]> {
    world.spawn(Camera::screen(ScreenOrigin::Center))?;
    Ok([world.spawn(points)?, world.spawn((Transform::at(0.0, -12.0, 0.0), mesh, Material::unlit(color(BLUE))))?])
}

#[test]
fn live_points_and_meshes_are_drawn_and_picked_as_they_last_were_in_every_mode() -> Result<()> {
    for &mode in Mode::ALL {
        let (mut page_2d, points, mesh) =
            (Page2d::with(|builder| builder.mode(mode))?, LivePoints::new(), LiveMesh::new());
        let pair = (points.clone(), mesh.clone());
        let nodes = page_2d.runtime.edit(|world| streams(world, pair))??;
        let hash = page_2d.runtime.query(World::state_hash)?;
        assert_eq!(Page(page_2d.runtime.screenshot()?).area(), 0.0);
        for (x, paint, width) in [(-20.0, RED, 10.0), (20.0, GREEN, 50.0)] {
            let frames = page_2d.runtime.stats().frames;
            points.set(dot(x, paint)?)?;
            mesh.set(Mesh::rectangle(width, 8.0));
            until(&mut page_2d.runtime, |runtime| (runtime.stats().frames > frames).then_some(()))?;
            let edge = if width > 40.0 { BLUE } else { CLEAR };
            let page = Page(page_2d.runtime.screenshot()?);
            page.assert_has(&[(x as i32, 10, paint), (-x as i32, 10, CLEAR), (0, -12, BLUE), (20, -12, edge)]);
            let mut picked = |x: f32, y: f32| page_2d.runtime.main_view()?.pick(Vec2::new(32.0 + x, 32.0 - y));
            let picks = [picked(x, 10.0)?, picked(-x, 10.0)?, picked(20.0, -12.0)?].map(|pick| pick.map(|it| it.node));
            assert_eq!(picks, [Some(nodes[0]), None, (edge == BLUE).then_some(nodes[1])], "{mode}");
        }
        points.set(None)?;
        mesh.set(None);
        assert_eq!(
            (Page(page_2d.runtime.screenshot()?).area(), page_2d.runtime.query(World::state_hash)?),
            (0.0, hash)
        );
    }
    Ok(())
}

#[test]
fn a_new_cloud_is_drawn_and_a_picture_is_had_in_the_middle_of_a_step() -> Result<()> {
    for mode in [Mode::Actors, Mode::SplitSimulation] {
        let (mut page_2d, points) = (Page2d::with(|builder| builder.mode(mode))?, LivePoints::new());
        let pair = (points.clone(), LiveMesh::new());
        let (begun, release) = page_2d.runtime.edit(|world| streams(world, pair).map(|_| hold_steps(world)))??;
        page_2d.runtime.screenshot()?;
        page_2d.runtime.resume()?;
        next(&mut page_2d.runtime, &begun)?;
        points.set(dot(5.0, RED)?)?;
        let mut request = page_2d.runtime.main_view()?.request_screenshot();
        Page(until(&mut page_2d.runtime, |_| request.try_take().unwrap())?).assert_has(&[(5, 10, RED)]);
        assert_eq!(page_2d.runtime.stats().steps, 0);
        drop(release);
    }
    Ok(())
}

#[test]
fn a_watch_has_the_latest_finished_step_while_the_next_is_under_way() -> Result<()> {
    for &mode in &Mode::ALL[1..] {
        let mut world = World::new();
        let cart = world.spawn((Name::new("cart"), Motion::moving(Vec3::X * 60.0)))?;
        let load = world.spawn((Parent(cart), Transform::at(0.0, 2.0, 0.0), Health(3), Mesh::sphere(1.0)))?;
        let (begun, release) = hold_steps(&mut world);
        let mut runtime = Runtime::builder(world).mode(mode).pacing(Pacing::Unpaced).build()?;
        let watch = runtime.handle().watch(|world| SceneCopy::of(world).with::<Health>(world))?;
        runtime.start()?;
        for step in 0..3 {
            next(&mut runtime, &begun)?;
            let scene = watch.latest().expect("it was asked for before the start");
            assert_eq!((scene.time().step(), scene.roots().collect::<Vec<_>>()), (step, vec![cart]));
            assert_near(scene.world_matrix(load)?.translation.into(), Vec3::new(step as f32, 2.0, 0.0), 1e-5);
            assert_eq!(
                (scene.name(cart)?, scene.parent(load)?, scene.get(load)?),
                (Some("cart"), Some(cart), &Health(3))
            );
            assert!(scene.get::<Mesh>(load).is_err());
            release.send(()).unwrap();
        }
        drop(release);
    }
    Ok(())
}

#[test]
fn a_watch_follows_steps_and_edits_in_every_mode_and_ends_when_it_is_dropped() -> Result<()> {
    for &mode in Mode::ALL {
        let ((tell, told), mut world) = (channel(), World::new());
        world.set_paused(true);
        let mut runtime = Runtime::builder(world).mode(mode).start()?;
        let watch = runtime.handle().watch(move |world| {
            _ = tell.send(());
            (world.time().step(), world.node_count())
        })?;
        runtime.step(4)?;
        assert_eq!(watch.latest().as_deref(), Some(&(4, 0)));
        runtime.edit(|world| world.spawn(()))??;
        assert_eq!(watch.latest().as_deref(), Some(&(4, 1)));
        drop(watch);
        runtime.step(1)?;
        told.try_iter().for_each(drop);
        assert_eq!(told.try_recv(), Err(std::sync::mpsc::TryRecvError::Disconnected));
    }
    Ok(())
}

#[test]
fn a_new_answer_wakes_the_host_only_if_the_last_was_read() -> Result<()> {
    let ((wake, woken), mut world) = (channel(), World::new());
    world.set_paused(true);
    let mut runtime = Runtime::builder(world).on_wake(move || _ = wake.send(())).start()?;
    let (handle, watch) = (runtime.handle(), runtime.handle().watch(World::node_count)?);
    let mut is_woken_by_an_edit = || {
        handle.query(|_| ())?;
        runtime.advance()?;
        woken.try_iter().for_each(drop);
        // Watches are refreshed before an edit is answered.
        handle.try_edit(|world| world.spawn(())).map(|_| woken.try_recv().is_ok())
    };
    assert!(!is_woken_by_an_edit()?);
    assert_eq!(watch.latest().as_deref(), Some(&1));
    handle.try_edit(|world| world.spawn(()))?;
    assert!(woken.try_recv().is_ok());
    assert!(!is_woken_by_an_edit()?);
    Ok(())
}

#[test]
fn a_live_texture_counts_rows_from_the_bottom_if_asked_and_keeps_its_picture_when_resized() -> Result<()> {
    use fourfold::{ErrorCode, LiveTexture};

    use crate::render::page_2d::{BLUE, Page2d, RED};

    let (live, mut page) = (LiveTexture::new(Size::new(2, 8))?.bottom_up(), Page2d::new()?);
    live.paint(|rgba| rgba.copy_from_slice(&RED.repeat(16)));
    live.paint_rows(0..4, |rgba| rgba.copy_from_slice(&BLUE.repeat(8)))?;
    for texture in [live.texture(), live.resized(Size::new(30, 50))?.texture()] {
        page.show(Sprite::new(texture).size(64.0, 64.0))?.assert_has(&[(0, 24, RED), (0, -24, BLUE)]);
    }
    let large = Size::new(4097, 4096);
    crate::support::assert_refused(live.resized(large), ErrorCode::InvalidValue, "limit of 67108864 bytes");
    let mut world = World::new();
    world.spawn(Sprite::new(LiveTexture::with_limit(large, 65 << 20)?.texture()))?;
    World::new().load_snapshot(&world.snapshot()?.to_bytes()?).map(drop)
}
