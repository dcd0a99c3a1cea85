//! Each reason that `World::explain` gives.

use fourfold::prelude::*;
use fourfold::{Authority, Axes, Harness, Layers, Result, Why};

use crate::support::*;

/// A unit cube at the origin, below a node called "shelf", and a camera 5 m along +Z.
struct Room {
    world: World,
    camera: NodeId,
    shelf: NodeId,
    cube: NodeId,
}

fn room() -> Result<Room> {
    let mut world = World::new();
    let camera = world.spawn((Camera::perspective().clip(0.1, 100.0), Transform::at(0.0, 0.0, 5.0)))?;
    let shelf = world.spawn(Name::new("shelf"))?;
    let cube = world.spawn((Parent(shelf), Mesh::cuboid(1.0, 1.0, 1.0)))?;
    Ok(Room { world, camera, shelf, cube })
}

type Change = fn(&mut Room) -> Result<()>;

fn place(room: &mut Room, x: f32, y: f32, z: f32) -> Result<()> {
    room.world.set_transform(room.cube, Transform::at(x, y, z))
}

fn add_body(room: &mut Room, body: Body) -> Result<()> {
    room.world.insert(room.cube, (body, Collider::cuboid(1.0, 1.0, 1.0)))
}

#[test]
fn each_cause_of_being_unseen_is_the_only_one_named_and_the_picture_agrees() -> Result<()> {
    let cases: [(Why, &str, Change); 17] = [
        (Why::Disabled, "shelf", |it| it.world.set_enabled(it.shelf, false)),
        (Why::Hidden, "shelf", |it| it.world.set_visible(it.shelf, false)),
        (Why::Hidden, "It is hidden", |it| it.world.set_visible(it.cube, false)),
        (Why::Transparent, "opacity", |it| it.world.set_opacity(it.shelf, 0.0)),
        (Why::ZeroScale, "shelf", |it| it.world.set_transform(it.shelf, Transform::default().scale(Vec3::ZERO))),
        (Why::NoMesh, "no mesh", |it| it.world.remove::<Mesh>(it.cube).map(drop)),
        (Why::NoCamera, "no camera", |it| it.world.despawn(it.camera)),
        (Why::WrongLayer, "pipes", |it| {
            let pipes = it.world.layer("pipes")?;
            it.world.insert(it.cube, pipes)?;
            it.world.modify(it.camera, |camera: &mut Camera| camera.layers = Layers::DEFAULT)
        }),
        (Why::OutsideView, "behind", |it| place(it, 0.0, 0.0, 9.0)),
        (Why::OutsideView, "far distance", |it| place(it, 0.0, 0.0, -200.0)),
        (Why::OutsideView, "right", |it| place(it, 20.0, 0.0, 0.0)),
        (Why::OutsideView, "below", |it| place(it, 0.0, -20.0, 0.0)),
        (Why::TooSmall, "pixel", |it| it.world.set_transform(it.cube, Transform::default().scale(Vec3::splat(1e-4)))),
        (Why::AroundCamera, "inside", |it| {
            it.world.set_transform(it.cube, Transform::default().scale(Vec3::splat(30.0)))
        }),
        (Why::FacingAway, "faces away", |it| {
            it.world
                .insert(it.cube, (Mesh::rectangle(1.0, 1.0), Transform::default().rotation(Quat::from_rotation_y(3.0))))
        }),
        (Why::Covered, "wall", |it| {
            it.world.spawn((Name::new("wall"), Mesh::cuboid(3.0, 3.0, 0.1), Transform::at(0.0, 0.0, 2.0))).map(drop)
        }),
        (Why::Covered, "crate", |it| it.world.spawn((Name::new("crate"), Mesh::cuboid(2.0, 2.0, 2.0))).map(drop)),
    ];
    let red_pixels = |Room { mut world, cube, .. }: Room| -> Result<usize> {
        world.insert(cube, Material::unlit(Color::hex(0xff0000)))?;
        let builder = Runtime::builder(world).target(fourfold::Target::offscreen()).size(Size::new(64, 36));
        let picture = Harness::with(builder.on_warning(|_| {}))?.runtime().screenshot()?;
        Ok(picture.rgba().chunks(4).filter(|pixel| pixel[0] > 150 && pixel[1] < 80).count())
    };
    let plain = room()?;
    assert_eq!(plain.world.explain(plain.cube)?.unseen, []);
    assert!(red_pixels(plain)? > 30);
    for (why, words, change) in cases {
        let mut room = room()?;
        change(&mut room)?;
        let found = room.world.explain(room.cube)?;
        assert_eq!(Vec::from_iter(found.unseen.iter().map(|it| it.why)), [why], "{found}");
        assert!(found.to_string().contains(words), "{found}");
        assert_eq!(red_pixels(room)?, 0, "{found}");
    }
    Ok(())
}

#[test]
fn what_is_only_partly_out_of_sight_is_in_view() -> Result<()> {
    let changes: [Change; 4] = [
        |it| place(it, 0.0, 2.3, 0.0),
        |it| it.world.spawn((Mesh::cuboid(0.3, 3.0, 0.1), Transform::at(0.0, 0.0, 2.0))).map(drop),
        |it| it.world.spawn((Mesh::cuboid(3.0, 3.0, 0.1), Material::glass(), Transform::at(0.0, 0.0, 2.0))).map(drop),
        |it| it.world.spawn((Parent(it.shelf), Mesh::sphere(1.0), Transform::at(50.0, 0.0, 0.0))).map(drop),
    ];
    for change in changes {
        let mut room = room()?;
        change(&mut room)?;
        assert_eq!([room.world.explain(room.cube)?.unseen, room.world.explain(room.shelf)?.unseen], [[], []]);
    }
    Ok(())
}

#[test]
fn the_view_is_that_which_the_user_has_steered() -> Result<()> {
    let Room { mut world, camera, cube, .. } = room()?;
    world.insert(camera, Orbit::facing(Vec3::ZERO).distance(5.0))?;
    let mut harness = Harness::new(world)?;
    let is_outside = |harness: &mut Harness| {
        harness.runtime().query(move |world| world.explain(cube).unwrap().has(Why::OutsideView))
    };
    assert!(!is_outside(&mut harness)?);
    harness.drag(Vec2::new(100.0, 300.0), Vec2::new(1200.0, 300.0))?;
    assert!(is_outside(&mut harness)?);
    Ok(())
}

#[test]
fn each_cause_of_being_still_is_named_and_the_node_is_still() -> Result<()> {
    let cases: [(Why, &str, Change); 11] = [
        (Why::NoBody, "no body", |_| Ok(())),
        (Why::NoBody, "a collider and no body", |it| it.world.insert(it.cube, Collider::sphere(1.0))),
        (Why::Disabled, "shelf", |it| {
            add_body(it, Body::dynamic()).and_then(|()| it.world.set_enabled(it.shelf, false))
        }),
        (Why::NotDynamic, "static", |it| add_body(it, Body::fixed())),
        (Why::NotDynamic, "no velocity", |it| add_body(it, Body::kinematic_velocity())),
        (Why::NoGravity, "gravity", |it| add_body(it, Body::dynamic().gravity_scale(0.0))),
        (Why::Locked, "locked", |it| add_body(it, Body::dynamic().lock_translation(Axes::ALL))),
        (Why::Asleep, "asleep", |it| {
            it.world.spawn((Collider::cuboid(9.0, 1.0, 9.0), Transform::at(0.0, -1.0, 0.0)))?;
            add_body(it, Body::dynamic())
        }),
        (Why::Jointed, "at its limit", |it| {
            let frame = it.world.spawn(Body::fixed())?;
            add_body(it, Body::dynamic())?;
            it.world.spawn(Joint::hinge(frame, it.cube, Vec3::NEG_X, Vec3::Z).limits(-0.2, 0.2)).map(drop)
        }),
        (Why::OtherOwner, "Manual", |it| it.world.insert(it.cube, (Motion::turning(Vec3::Y), Authority::Manual))),
        (Why::NotPlaying, "not playing", |it| {
            it.world.insert(it.cube, Animator::new([it.cube], [slide()]))?;
            it.world.animator_mut(it.cube)?.set_speed(0.0).map(drop)
        }),
    ];
    for (why, words, change) in cases {
        let mut room = room()?;
        change(&mut room)?;
        super::step(&mut room.world, 200)?;
        let (found, before) = (room.world.explain(room.cube)?, room.world.transform(room.cube)?);
        assert_eq!(Vec::from_iter(found.still.iter().map(|it| it.why)), [why], "{found}");
        assert!(found.to_string().contains(words), "{found}");
        super::step(&mut room.world, 1)?;
        assert!(room.world.transform(room.cube)?.matrix().abs_diff_eq(before.matrix(), 1e-5), "{found}");
    }

    let mut room = room()?;
    room.world.insert(room.shelf, Motion::turning(Vec3::Y))?;
    assert_eq!(room.world.explain(room.cube)?.still, []);
    room.world.set_paused(true);
    assert!(room.world.explain(room.cube)?.has(Why::Paused));
    Ok(())
}
