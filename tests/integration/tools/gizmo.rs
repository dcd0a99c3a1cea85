//! The editor: selecting, and dragging the gizmo.

use std::f32::consts::FRAC_PI_2;
use std::sync::Mutex;
use std::sync::mpsc::channel;

use fourfold::prelude::*;
use fourfold::tools::Editor;
use fourfold::ui::Ruler;
use fourfold::{Harness, InputEvent, PointerButton, Recording, Result, Target, Up};

use crate::support::*;

/// A metre is 100 pixels, and the origin is at this one.
const MIDDLE: Vec2 = Vec2::new(640.0, 360.0);

fn at(x: f32, y: f32) -> Vec2 {
    MIDDLE + Vec2::new(x, -y) * 100.0
}

/// Two cubes, at the origin and 3 m to its left, seen square on.
fn desk() -> Result<(World, [NodeId; 2])> {
    let mut world = World::new();
    world.spawn((Camera::orthographic(7.2), Transform::at(0.0, 0.0, 10.0)))?;
    let cube = (Mesh::cuboid(0.5, 0.5, 0.5), Material::unlit(Color::hex(0xff00ff)));
    let cubes = [world.spawn(cube.clone())?, world.spawn((cube, Transform::at(-3.0, 0.0, 0.0)))?];
    Editor::new().grid(false).install(&mut world)?;
    Ok((world, cubes))
}

fn transform(harness: &mut Harness, node: NodeId) -> Transform {
    harness.runtime().query(move |world| world.transform(node)).unwrap().unwrap()
}

fn selection(harness: &mut Harness) -> Vec<NodeId> {
    harness.runtime().query(|world| world.selection().collect()).unwrap()
}

fn button(down: bool) -> InputEvent {
    (if down { InputEvent::PointerPressed } else { InputEvent::PointerReleased })(PointerButton::Primary)
}

#[test]
fn a_click_selects_a_drag_moves_and_undo_takes_it_back_in_each_mode_and_the_run_replays() -> Result<()> {
    let folder = tempfile::tempdir().unwrap();
    for &mode in Mode::ALL {
        let ((world, [cube, _]), file) = (desk()?, folder.path().join(mode.name()));
        let mut harness = Harness::with(Runtime::builder(world).mode(mode).record(&file))?;
        harness.click_at(at(0.1, -0.1))?;
        assert_eq!(selection(&mut harness), [cube]);
        harness.drag(at(0.6, 0.0), at(2.1, 0.7))?;
        assert_near(transform(&mut harness, cube).position, Vec3::X * 1.5, 1e-4);
        harness.runtime().step(3)?;
        harness.click("Undo")?;
        assert_eq!(transform(&mut harness, cube), Transform::default());
        harness.press(&[Key::ControlLeft, Key::Y])?;
        assert_near(transform(&mut harness, cube).position, Vec3::X * 1.5, 1e-4);
        harness.runtime().step(3)?;
        let hash = harness.into_runtime().finish()?.state_hash;

        let mut replay = Runtime::builder(desk()?.0).pacing(Pacing::Unpaced).replay(Recording::load(&file)?).start()?;
        replay.resume().and_then(|()| replay.wait())?;
        assert_eq!(replay.finish()?.state_hash, hash, "{mode}");
    }
    Ok(())
}

#[test]
fn it_turns_scales_and_snaps_in_the_worlds_axes_and_a_nodes_own() -> Result<()> {
    let (mut world, [cube, _]) = desk()?;
    let parent =
        world.spawn(Transform::default().rotation(Quat::from_rotation_z(FRAC_PI_2)).scale(Vec3::splat(2.0)))?;
    world.set_parent(cube, parent).and_then(|()| world.set_selection([cube]))?;
    let mut harness = Harness::new(world)?;
    harness.click("Snap")?;
    harness.drag(at(0.6, 0.0), at(1.63, 0.0))?;
    assert_near(transform(&mut harness, cube).position, Vec3::NEG_Y * 0.5, 1e-4);
    harness.click("Undo")?;

    // Its own X is now up the picture, and its Y is to the left.
    harness.click("Local")?;
    harness.drag(at(-0.6, 0.0), at(-1.0, 0.0))?;
    assert_near(transform(&mut harness, cube).position, Vec3::Y * 0.2, 1e-4);
    harness.click("Undo")?;

    harness.click("Turn")?;
    let on_ring = |degrees: f32| MIDDLE + Vec2::from_angle(-degrees.to_radians()) * 83.0;
    harness.drag(on_ring(40.0), on_ring(72.0))?;
    assert!(transform(&mut harness, cube).rotation.abs_diff_eq(Quat::from_rotation_z(30_f32.to_radians()), 1e-4));
    harness.click("Undo")?;

    harness.press(&[Key::Digit3])?;
    harness.drag(at(0.0, 0.6), at(0.0, 1.2))?;
    assert_near(transform(&mut harness, cube).scale, Vec3::new(2.0, 1.0, 1.0), 1e-4);
    assert!(harness.runtime().query(|world| world.undo_names().eq(["Scale"]))?);
    Ok(())
}

#[test]
fn a_box_selects_several_which_move_together_and_escape_gives_a_drag_up() -> Result<()> {
    let (world, cubes) = desk()?;
    let mut harness = Harness::new(world)?;
    harness.send([InputEvent::KeyPressed(Key::ShiftLeft)])?;
    harness.drag(at(-4.0, 1.0), at(1.0, -1.0))?;
    harness.send([InputEvent::KeyReleased(Key::ShiftLeft)])?;
    assert_eq!(selection(&mut harness), cubes);
    harness.drag(at(-1.5, 0.6), at(-1.5, 1.6))?;
    harness.send([InputEvent::PointerMoved(at(-0.9, 1.0)), button(true), InputEvent::PointerMoved(at(3.0, 1.0))])?;
    harness.press(&[Key::Escape])?;
    harness.send([button(false)])?;
    assert_near(transform(&mut harness, cubes[0]).position, Vec3::Y, 1e-4);
    assert_near(transform(&mut harness, cubes[1]).position, Vec3::new(-3.0, 1.0, 0.0), 1e-4);

    harness.runtime().edit(move |world| world.set_selection(cubes))??;
    harness.press(&[Key::Delete])?;
    assert!(!harness.runtime().query(move |world| cubes.iter().any(|&it| world.contains(it)))?);
    harness.press(&[Key::ControlLeft, Key::Z])?;
    assert_near(transform(&mut harness, cubes[0]).position, Vec3::Y, 1e-4);
    Ok(())
}

#[test]
fn a_body_waits_while_it_is_carried_and_falls_when_it_is_let_go() -> Result<()> {
    let (mut world, [cube, _]) = desk()?;
    world
        .insert(cube, (Body::dynamic(), Collider::cuboid(0.5, 0.5, 0.5)))
        .and_then(|()| world.set_selection([cube]))?;
    let mut harness = Harness::new(world)?;
    harness.send([InputEvent::PointerMoved(at(0.0, 0.6)), button(true), InputEvent::PointerMoved(at(0.0, 2.6))])?;
    harness.press(&[Key::Delete]).and_then(|()| harness.press(&[Key::ControlLeft, Key::D]))?;
    assert_eq!(harness.runtime().query(|world| world.iter::<Body>().count())?, 1);
    harness.runtime().step(60)?;
    assert_near(transform(&mut harness, cube).position, Vec3::Y * 2.0, 1e-4);
    harness.send([button(false)])?;
    harness.runtime().step(30)?;
    assert_near(transform(&mut harness, cube).position, Vec3::Y * (2.0 - 9.81 / 8.0), 0.06);
    Ok(())
}

#[test]
fn the_picture_follows_a_drag_while_a_step_is_stuck() -> Result<()> {
    let ((mut world, [cube, _]), (entered, has_entered), (release, is_released)) =
        (desk()?, channel(), channel::<()>());
    let is_released = Mutex::new(is_released);
    world.add_system("slow", Priority::UPDATE, move |_| {
        _ = (entered.send(()), is_released.lock().unwrap().recv_timeout(PATIENCE));
        Ok(())
    });
    world.set_selection([cube])?;
    let (frames, shown) = channel();
    let builder = Runtime::builder(world).mode(Mode::Actors).target(Target::offscreen()).size(Size::new(640, 360));
    let mut runtime = builder
        .on_frame(move |frame| _ = frames.send(frame.world_matrix(cube).map(|it| Vec3::from(it.translation))))
        .start()?;
    next(&mut runtime, &has_entered)?;
    // A metre is 50 pixels here.
    let moves = |x: f32| InputEvent::PointerMoved(Vec2::new(x, 180.0));
    runtime.main_view()?.redraw();
    next(&mut runtime, &shown)?;
    [moves(380.0), button(true), moves(430.0), moves(480.0)].into_iter().try_for_each(|event| runtime.input(event))?;
    until(&mut runtime, |_| shown.try_iter().flatten().find(|place| place.abs_diff_eq(Vec3::X * 2.0, 1e-3)))?;
    assert_eq!(runtime.stats().steps, 0);
    drop(release);
    runtime.input(button(false))?;
    let handle = runtime.handle();
    until(&mut runtime, |_| handle.query(|world| world.undo_names().next().map(drop)).unwrap())?;
    assert_near(runtime.query(move |world| position(world, cube))?, Vec3::X * 2.0, 1e-3);
    Ok(())
}

#[test]
fn the_ruler_measures_between_two_clicks() -> Result<()> {
    let mut harness = Harness::new(desk()?.0)?;
    harness.click("Ruler")?;
    [at(-3.0, 0.0), at(0.2, 0.0)].into_iter().try_for_each(|pixel| harness.click_at(pixel))?;
    assert_eq!(harness.runtime().query(|world| world.iter::<Ruler>().next().unwrap().1.text())?, "3.2 m");
    assert_eq!(selection(&mut harness), []);
    Ok(())
}

#[test]
fn zoom_frames_the_selection_of_2_cm_or_2_km_and_the_view_cube_looks_from_above_with_either_axis_up() -> Result<()> {
    for (size, up) in [(0.02, Up::Y), (2000.0, Up::Z)] {
        let (mut world, place) = (World::new(), Vec3::new(7.0, 3.0, -4.0) * size);
        world.set_up(up)?;
        world.spawn((
            Camera::perspective().clip(size / 100.0, size * 100.0),
            Orbit::around(Vec3::ZERO).angles(0.0, 0.6),
        ))?;
        let ball = world.spawn((Mesh::sphere(size / 2.0), Transform::from(place)))?;
        Editor::new().install(&mut world)?;
        world.set_selection([ball])?;
        let cube = world.find_by_component::<fourfold::ui::ViewCube>().next().unwrap();
        let mut harness = Harness::new(world)?;
        harness.press(&[Key::F])?;
        let await_pixel = |harness: &mut Harness, point: Vec3, is_right: &dyn Fn(Vec2) -> bool| -> Result<()> {
            let began = std::time::Instant::now();
            loop {
                let pixel = harness.send([]).and_then(|()| harness.runtime().main_view()?.to_pixel(point))?;
                if pixel.is_some_and(is_right) {
                    return Ok(());
                }
                assert!(began.elapsed() < PATIENCE, "{point} is at {pixel:?}");
            }
        };
        await_pixel(&mut harness, place, &|pixel| pixel.distance(MIDDLE) < 0.5)?;
        await_pixel(&mut harness, place + up.axis() * size / 2.0, &|pixel| {
            (pixel.x - 640.0).abs() < 0.5 && (100.0..270.0).contains(&pixel.y)
        })?;
        let face = harness.bounds(cube)?.unwrap();
        harness.click_at(face.center() - Vec2::Y * face.size().y * 0.22)?;
        await_pixel(&mut harness, place + up.axis() * size / 2.0, &|pixel| pixel.distance(MIDDLE) < 3.0)?;
    }
    Ok(())
}

#[test]
#[ignore = "needs FOURFOLD_CORPUS"]
fn a_click_on_a_skinned_model_selects_the_node_that_moves_it_which_is_not_called_still() -> Result<()> {
    let mut world = World::new();
    world.spawn((
        Camera::orthographic(720.0).clip(1.0, 999.0),
        Orbit::around(Vec3::Y * 45.0).distance(300.0).angles(FRAC_PI_2, 0.0),
    ))?;
    let fox = world.spawn_model(&Model::load(corpus_file("gltf/Fox/Fox.glb"))?, ())?;
    world.animator_mut(fox)?.play("Walk")?;
    let mesh = world.find_by_component::<Skin>().next().unwrap();
    assert_eq!(world.explain(mesh)?.still, []);
    Editor::new().install(&mut world)?;
    let mut harness = Harness::new(world)?;
    harness.click_at(MIDDLE)?;
    assert_eq!(selection(&mut harness), [fox]);
    Ok(())
}
