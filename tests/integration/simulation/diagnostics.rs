//! Warnings of what does nothing, and the development checks.

use fourfold::glam::Affine3A;
use fourfold::prelude::*;
use fourfold::{Effects, Highlight, Instances, Mask, Path, Result, Section, Stepper, WarningCode};

use crate::render::page_2d::{RED, quarters, square};

type Build = fn(&mut World) -> Result<NodeId>;

fn warnings(build: Build, checks: bool, steps: u64) -> Result<Vec<(WarningCode, String)>> {
    let mut world = World::new();
    world.set_development_checks(checks);
    build(&mut world)?;
    let (mut stepper, mut told) = (Stepper::new(world), Vec::new());
    for _ in 0..steps {
        stepper.step(1)?;
        told.extend(stepper.take_warnings().into_iter().map(|it| (it.code, it.message)));
    }
    Ok(told)
}

fn copies() -> Instances {
    Instances::new([Transform::IDENTITY]).unwrap()
}

#[test]
fn what_would_do_nothing_is_warned_of_once_by_name() -> Result<()> {
    let cases: [(Build, &str); 11] = [
        (
            |world| world.spawn(copies()).and_then(|root| world.spawn((Parent(root), Mesh::sphere(1.0)))),
            "a Mesh on their own node",
        ),
        (|world| world.spawn((Sprite::new(quarters()), Material::default())), "a Material does nothing"),
        (|world| world.spawn((Material::default(), Text::new("a", 1.0))), "a Material does nothing"),
        (|world| world.spawn(Effects::default()), "without a Camera"),
        (|world| world.spawn((square(1.0, RED), Highlight::new(Color::WHITE))), "a Highlight outlines meshes"),
        (|world| world.spawn((square(1.0, RED), Section::plane(Vec3::ZERO, Vec3::X))), "a Section cuts meshes"),
        (|world| world.spawn((Mesh::sphere(1.0), Mask::path(Path::circle(1.0)?))), "a Mask cuts 2D content"),
        (|world| world.spawn((Emitter::new(1.0), copies())), "Instances do nothing to an Emitter"),
        (
            |world| {
                let joint = world.spawn(())?;
                world.spawn((Skin::new([joint], [Affine3A::IDENTITY]), copies()))
            },
            "a skinned mesh",
        ),
        (
            |world| {
                let body = world.spawn(Body::kinematic_position())?;
                world.body_mut(body)?.apply_impulse(Vec3::X).map(|()| body)
            },
            "driven by its position",
        ),
        (
            |world| {
                let body = world.spawn(Body::kinematic_position())?;
                world.body_mut(body)?.set_velocity(Vec3::X).map(|()| body)
            },
            "driven by its position",
        ),
    ];
    for (build, words) in cases {
        let told = warnings(build, false, 70)?;
        assert!(matches!(&*told, [(WarningCode::Ignored, only)] if only.contains(words)), "{told:?} for {words}");
    }
    let in_two_parts: Build = |world| {
        world.spawn(Effects::default()).and_then(|node| world.insert(node, Camera::perspective()).map(|()| node))
    };
    assert_eq!(warnings(in_two_parts, true, 70)?, []);
    Ok(())
}

fn picture(byte: u8) -> Texture {
    Texture::from_rgba(Size::new(128, 128), vec![byte; 1 << 16]).unwrap()
}

fn each_step(world: &mut World, system: fn(&mut World, NodeId) -> Result<()>) -> Result<NodeId> {
    let node = world.spawn(())?;
    world.add_system("careless", Priority::UPDATE, move |world| system(world, node));
    Ok(node)
}

#[test]
fn the_development_checks_find_leaks_waste_stale_references_and_singular_transforms() -> Result<()> {
    let cases: [(Build, &str); 6] = [
        (|world| each_step(world, |world, _| world.spawn(()).map(drop)), "count of nodes keeps rising"),
        (
            |world| {
                each_step(world, |world, _| {
                    world.on_any(|_, _: &Click| Ok(()));
                    Ok(())
                })
            },
            "count of listeners keeps rising",
        ),
        (
            |world| {
                each_step(world, |world, node| world.set(node, Sprite::new(picture((world.time().step() / 30) as u8))))
            },
            "new textures",
        ),
        (
            |world| world.spawn(Sprite::new(picture(1))).and(world.spawn(Material::default().color_map(picture(1)))),
            "loaded twice",
        ),
        (
            |world| {
                let camera = world.spawn(Camera::perspective())?;
                world.spawn(Sprite::new(Texture::of_camera(camera, Size::new(8, 8))?))?;
                world.despawn(camera).map(|()| camera)
            },
            "a camera that is gone",
        ),
        (|world| world.spawn(Transform::IDENTITY.scale(Vec3::new(1.0, 0.0, 1.0))), "singular"),
    ];
    for (build, words) in cases {
        let told = warnings(build, true, 2000)?;
        assert!(matches!(&*told, [(WarningCode::Suspicious, only)] if only.contains(words)), "{told:?} for {words}");
        assert_eq!(warnings(build, false, 400)?, []);
    }
    Ok(())
}
