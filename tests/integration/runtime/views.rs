//! Several views of one runtime.

use std::sync::mpsc::channel;

use fourfold::prelude::*;
use fourfold::{ErrorCode, InputEvent, PointerButton, Result, Screenshot, Target, ViewId};

use crate::render::page_2d::share_unlike;
use crate::support::*;

const SIZE: Size = Size::new(64, 64);
const RED: [u8; 4] = [0xc0, 0x60, 0, 0xff];
const GREEN: [u8; 4] = [0, 0xc0, 0x60, 0xff];

/// A red cube before the world's camera, and a green one before a second camera, whose node is returned.
fn two_scenes() -> Result<(World, NodeId)> {
    let (mut world, mut camera) = (World::new(), None);
    world.set_environment(Environment::default().ambient(Color::BLACK, Color::BLACK))?;
    for (name, color, place) in [("red", 0xc06000, Vec3::ZERO), ("green", 0x00c060, Vec3::Y * 50.0)] {
        camera = Some(world.spawn((Camera::orthographic(4.0), Orbit::around(place).angles(0.0, 0.0)))?);
        let glow = Material::new(Color::BLACK).emissive(Color::hex(color));
        let cube = (Mesh::cuboid(2.0, 2.0, 2.0), Collider::cuboid(2.0, 2.0, 2.0));
        let cube = world.spawn((Transform::from(place), cube, glow))?;
        world.on(cube, move |world, _: &Click| log(world, name))?;
    }
    world.set_paused(true);
    Ok((world, camera.unwrap()))
}

fn middle(picture: Screenshot) -> [u8; 4] {
    picture.pixel(picture.size().width / 2, picture.size().height / 2).unwrap()
}

fn send(runtime: &mut Runtime, view: ViewId, events: &[InputEvent]) -> Result<()> {
    events.iter().try_for_each(|event| runtime.view(view)?.input(event.clone()))
}

#[test]
fn each_view_has_its_own_camera_size_steering_and_clicks() -> Result<()> {
    let (press, release) =
        (InputEvent::PointerPressed(PointerButton::Primary), InputEvent::PointerReleased(PointerButton::Primary));
    for &mode in Mode::ALL {
        let (world, camera) = two_scenes()?;
        let mut runtime = drawn(world, mode).target(Target::offscreen()).start()?;
        let first = runtime.main_view()?.id();
        runtime.step(3)?;
        let second = runtime.add_view(Target::offscreen(), Size::new(32, 48))?;
        assert_eq!(middle(runtime.view(second)?.screenshot()?), RED);

        let hash = runtime.query(World::state_hash)?;
        runtime.view(second)?.set_camera(camera)?;
        let pictures = [runtime.view(first)?.screenshot()?, runtime.view(second)?.screenshot()?];
        assert_eq!(
            pictures.clone().map(|picture| (picture.size(), middle(picture))),
            [(SIZE, RED), (Size::new(32, 48), GREEN)]
        );

        send(&mut runtime, second, &[InputEvent::Scrolled(3.0)])?;
        assert_ne!(runtime.view(second)?.screenshot()?, pictures[1]);
        assert_eq!(
            (runtime.view(first)?.screenshot()?, runtime.query(World::state_hash)?),
            (pictures[0].clone(), hash)
        );

        send(&mut runtime, second, &[InputEvent::PointerMoved(Vec2::new(16.0, 24.0)), press.clone(), release.clone()])?;
        send(&mut runtime, first, &[InputEvent::PointerMoved(Vec2::splat(32.0)), press.clone(), release.clone()])?;
        assert_eq!(runtime.query(logged)?, ["green", "red"]);

        runtime.edit(move |world| world.despawn(camera))??;
        assert_eq!(middle(runtime.view(second)?.screenshot()?), RED);
    }
    Ok(())
}

#[test]
fn removing_a_view_frees_its_memory_and_its_keys_and_the_world_runs_on() -> Result<()> {
    for &mode in Mode::ALL {
        let mut runtime = Runtime::builder(moving_world()).mode(mode).pacing(Pacing::Lockstep).start()?;
        for _ in 0..3 {
            let view = runtime.add_view(no_op_target(), SIZE)?;
            runtime.view(view)?.input(InputEvent::KeyPressed(Key::W))?;
            runtime.step(4)?;
            assert!(runtime.stats().buffer_memory > 0 && runtime.query(|world| world.input().key_held(Key::W))?);
            runtime.remove_view(view)?;
            runtime.step(4)?;
            let stats = runtime.stats();
            assert_eq!((stats.buffer_memory, stats.texture_memory, stats.snapshot_buffers), (0, 0, 0));
            assert!(!runtime.query(|world| world.input().key_held(Key::W))?);
            assert_refused(runtime.view(view), ErrorCode::StaleHandle, "was removed");
        }
        assert_refused(runtime.add_view(Target::none(), SIZE), ErrorCode::InvalidValue, "needs a target");
    }
    Ok(())
}

#[test]
fn in_lockstep_every_view_draws_every_step_and_one_that_is_hidden_holds_up_none() -> Result<()> {
    for &mode in Mode::ALL {
        let (show, shown) = channel();
        let builder = drawn(moving_world(), mode).pacing(Pacing::Lockstep).step_limit(50);
        let mut runtime = builder.on_frame(move |frame| _ = show.send((frame.view(), frame.step()))).build()?;
        runtime.add_view(no_op_target(), SIZE)?;
        let hidden = runtime.add_view(no_op_target(), SIZE)?;
        runtime.view(hidden)?.set_visible(false);
        let views: Vec<_> = runtime.views().collect();
        runtime.start()?;
        runtime.wait()?;
        runtime.finish()?;
        let frames: Vec<_> = shown.try_iter().filter(|&(_, step)| step > 0).collect();
        let steps = |view| frames.iter().filter(|frame| frame.0 == view).map(|frame| frame.1).collect::<Vec<_>>();
        assert_eq!(views.into_iter().map(steps).collect::<Vec<_>>(), [(1..=50).collect(), (1..=50).collect(), vec![]]);
    }
    Ok(())
}

#[test]
fn a_late_word_that_one_view_lost_the_focus_leaves_the_keys_of_another_held() -> Result<()> {
    let mut runtime = drawn(moving_world(), Mode::Actors).start()?;
    let (first, second) = (runtime.main_view()?.id(), runtime.add_view(no_op_target(), SIZE)?);
    send(&mut runtime, first, &[InputEvent::KeyPressed(Key::A)])?;
    send(&mut runtime, second, &[InputEvent::KeyPressed(Key::B)])?;
    send(&mut runtime, first, &[InputEvent::FocusLost])?;
    assert_eq!(runtime.query(|world| [Key::A, Key::B].map(|key| world.input().key_held(key)))?, [false, true]);
    Ok(())
}

/// Widgets that fill the view, over many turning cubes, with a second camera 50 km from the first.
fn crowd_and_panel() -> Result<(World, NodeId)> {
    use fourfold::ui::{Button, Layout};
    let (mut world, mut camera) = (World::new(), None);
    for middle in [Vec3::ZERO, Vec3::X * 50_000.0] {
        camera = Some(world.spawn((Camera::orthographic(40.0), Transform::from(middle + Vec3::Z * 20.0)))?);
        for index in 0..2500 {
            let place = middle + Vec3::new((index % 50 - 25) as f32, (index / 50 - 25) as f32, 0.0);
            world.spawn((Transform::from(place), Mesh::cuboid(0.7, 0.7, 0.7), Motion::turning(Vec3::Y * 9.0)))?;
        }
    }
    let panel = world.spawn(Layout::column().width(fourfold::ui::Length::Percent(50.0)))?;
    world.spawn((Parent(panel), Button::new("Go")))?;
    world.set_paused(true);
    Ok((world, camera.unwrap()))
}

#[test]
fn views_that_share_a_scene_show_what_each_would_alone_and_hold_it_once() -> Result<()> {
    let sizes = [Size::new(160, 120), Size::new(240, 90)];
    let start = |mode, size| -> Result<_> {
        let (world, camera) = crowd_and_panel()?;
        Ok((drawn(world, mode).target(Target::offscreen()).size(size).start()?, camera))
    };
    let (mut alone, mut memory) = (Vec::new(), 0);
    for size in sizes {
        let (mut runtime, camera) = start(Mode::MainThread, size)?;
        if size == sizes[1] {
            runtime.main_view()?.set_camera(camera)?;
        }
        alone.push((0..3).map(|_| runtime.step(2).and_then(|_| runtime.screenshot())).collect::<Result<Vec<_>>>()?);
        runtime.step(1)?;
        memory = until(&mut runtime, |runtime| Some(runtime.stats().buffer_memory).filter(|&bytes| bytes > 0))?;
    }
    for &mode in Mode::ALL {
        let (mut runtime, camera) = start(mode, sizes[0])?;
        let views = [runtime.main_view()?.id(), runtime.add_view(Target::offscreen(), sizes[1])?];
        runtime.view(views[1])?.set_camera(camera)?;
        for round in 0..3 {
            runtime.step(2)?;
            for (&view, pictures) in views.iter().zip(&alone) {
                let unlike = share_unlike(runtime.view(view)?.screenshot()?.rgba(), pictures[round].rgba(), 2);
                assert!(unlike < 0.001, "{unlike} of {view:?} is unlike in round {round} of {mode}");
            }
            if round == 1 {
                assert!(runtime.stats().buffer_memory < memory * 3 / 2, "{:?}, against {memory}", runtime.stats());
            }
        }
        runtime.remove_view(views[0])?;
        assert!(share_unlike(runtime.view(views[1])?.screenshot()?.rgba(), alone[1][2].rgba(), 2) < 0.001);
    }
    Ok(())
}

#[test]
fn a_view_that_is_removed_in_mid_frame_takes_no_change_from_another() -> Result<()> {
    let mut runtime = drawn(moving_world(), Mode::Actors).continuous(true).frame_rate(1000.0).start()?;
    let shape = Shape2d::filled(fourfold::Path::circle(0.2)?, Color::WHITE);
    for _ in 0..200 {
        let (view, shape) = (runtime.add_view(no_op_target(), SIZE)?, shape.clone());
        runtime.view(view)?.screenshot()?;
        runtime.try_edit(|world| world.spawn(shape))?;
        runtime.remove_view(view)?;
    }
    until(&mut runtime, |runtime| (runtime.stats().instances >= 201).then_some(()))
}

#[test]
fn a_texture_that_only_a_hidden_view_still_held_goes_with_that_view() -> Result<()> {
    let (mut world, texture) = (World::new(), fourfold::Texture::from_rgba(Size::new(512, 512), vec![9; 1 << 20])?);
    world.spawn((Camera::perspective(), Transform::at(0.0, 0.0, 5.0)))?;
    let ball = world.spawn((Mesh::sphere(1.0), Material::default().color_map(texture)))?;
    let mut runtime = drawn(world, Mode::Actors).start()?;
    let hidden = runtime.add_view(no_op_target(), SIZE)?;
    runtime.view(hidden)?.screenshot()?;
    runtime.view(hidden)?.set_visible(false);
    let full = until(&mut runtime, |runtime| Some(runtime.stats().texture_memory).filter(|&bytes| bytes > 1 << 20))?;
    runtime.try_edit(move |world| world.despawn(ball))?;
    runtime.screenshot()?;
    runtime.remove_view(hidden)?;

    until(&mut runtime, |runtime| (runtime.stats().texture_memory + (1 << 20) < full).then_some(()))
}

#[test]
fn every_view_of_a_lost_device_hears_of_it_though_nothing_moves() -> Result<()> {
    for &mode in Mode::ALL {
        let (tell, told) = channel();
        let builder = drawn(two_scenes()?.0, mode).target(Target::offscreen());
        let mut runtime = builder.on_gpu_event(move |view, event| _ = tell.send((view, event.clone()))).start()?;
        let views = [runtime.main_view()?.id(), runtime.add_view(Target::offscreen(), SIZE)?];
        until(&mut runtime, |runtime| (runtime.stats().frames >= 2).then_some(()))?;
        runtime.view(views[1])?.simulate_device_loss();
        let events = (0..4).map(|_| next(&mut runtime, &told)).collect::<Result<Vec<_>>>()?;
        for view in views {
            let own = Vec::from_iter(events.iter().filter(|event| event.0 == view).map(|event| &event.1));
            assert!(matches!(own[..], [fourfold::GpuEvent::Lost(_), fourfold::GpuEvent::Restored(_)]), "{events:?}");
            assert_eq!(middle(runtime.view(view)?.screenshot()?), RED);
        }
    }
    Ok(())
}
