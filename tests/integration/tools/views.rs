//! Pixels and rays, widgets of one view, Z up, the grid, and debug drawing of a subtree.

use fourfold::prelude::*;
use fourfold::ui::{Layout, OnlyIn, Panel};
use fourfold::{Grid, Harness, Result, Screenshot, Target, Up};

use crate::support::*;

const SIZE: Size = Size::new(160, 120);

fn pictured(world: World) -> Result<Harness> {
    Harness::with(Runtime::builder(world).target(Target::offscreen()).size(SIZE))
}

/// The pixels at which two pictures differ plainly.
fn changed(first: &Screenshot, second: &Screenshot) -> Vec<Vec2> {
    let pairs = first.rgba().chunks(4).zip(second.rgba().chunks(4)).enumerate();
    let differing = pairs.filter(|(_, (a, b))| a.iter().zip(*b).any(|(a, b)| a.abs_diff(*b) > 12));
    differing.map(|(index, _)| Vec2::new((index % 160) as f32, (index / 160) as f32) + 0.5).collect()
}

#[test]
fn each_view_has_its_own_pixels_rays_and_widgets() -> Result<()> {
    let mut world = World::new();
    world.spawn((Camera::perspective().fov(90_f32.to_radians()), Transform::at(0.0, 0.0, 4.0)))?;
    let plan = world.spawn((Camera::orthographic(12.0), Transform::at(1.0, 0.0, 9.0)))?;
    let mut runtime = pictured(world)?.into_runtime();
    let (main, second) = (runtime.main_view()?.id(), runtime.add_view(Target::offscreen(), SIZE)?);
    runtime.view(second)?.set_camera(plan)?;
    let point = Vec3::new(2.0, 1.0, 0.0);
    let mut before = Vec::new();
    for (view, pixel) in [(main, Vec2::new(110.0, 45.0)), (second, Vec2::new(90.0, 50.0))] {
        let mut view = runtime.view(view)?;
        before.push(view.screenshot()?);
        assert_near(view.to_pixel(point)?.unwrap().extend(0.0), pixel.extend(0.0), 1e-3);
        let ray = view.to_ray(pixel)?.unwrap();
        assert_near((point - ray.origin).normalize(), ray.direction, 1e-5);
    }
    assert_eq!(runtime.view(main)?.to_pixel(Vec3::Z * 5.0)?, None);

    let panel = (Panel::new().color(Color::WHITE), Layout::row().size(40.0, 40.0), OnlyIn(second));
    runtime.edit(move |world| world.spawn(panel))??;
    runtime.edit(move |world| world.spawn((Grid, Transform::at(0.0, -1.0, 0.0), OnlyIn(second))))??;
    assert_eq!(changed(&before[0], &runtime.view(main)?.screenshot()?), []);
    assert!(changed(&before[1], &runtime.view(second)?.screenshot()?).len() > 1400);
    Ok(())
}

#[test]
fn a_world_with_z_up_looks_and_falls_as_the_same_one_with_y_up() -> Result<()> {
    let run = |up: Up| -> Result<(Screenshot, Vec3)> {
        let mut world = World::new();
        world.set_up(up)?;
        let turn = up.rotation();
        world.spawn((Camera::perspective(), Orbit::around(turn * Vec3::Y * 0.5).distance(6.0)))?;
        world.spawn(Light::sun().direction(turn * Vec3::new(-0.3, -1.0, -0.5)))?;
        world.spawn(Grid)?;
        let ball = world.spawn((
            Mesh::sphere(0.7),
            Transform::from(turn * Vec3::Y * 2.0).rotation(turn),
            Body::dynamic(),
            Collider::sphere(0.7),
        ))?;
        let mut harness = pictured(world)?;
        harness.runtime().step(20)?;
        harness.drag(Vec2::new(10.0, 10.0), Vec2::new(30.0, 20.0))?;
        Ok((
            harness.runtime().screenshot()?,
            turn.inverse() * harness.runtime().query(move |world| position(world, ball))?,
        ))
    };
    let (y, z) = (run(Up::Y)?, run(Up::Z)?);
    assert_near(z.1, y.1, 1e-5);
    // The grid's second axis has another colour.
    assert!(y.1.y < 1.5 && changed(&y.0, &z.0).len() < 250, "{}", changed(&y.0, &z.0).len());
    Ok(())
}

#[test]
fn the_grid_is_on_the_ground_at_any_scale_and_hidden_by_what_is_above_it() -> Result<()> {
    for metres in [0.02, 2000.0] {
        let mut world = World::new();
        let camera = Camera::perspective().clip(metres / 50.0, metres * 1000.0);
        world.spawn((camera, Orbit::around(Vec3::Y * metres).distance(metres * 6.0).angles(0.3, 0.0)))?;
        world.spawn((Mesh::sphere(metres), Transform::from(Vec3::Y * metres)))?;
        let mut runtime = pictured(world)?.into_runtime();
        let bare = runtime.screenshot()?;
        runtime.edit(|world| world.spawn(Grid))??;
        let lines = changed(&bare, &runtime.screenshot()?);
        assert!(lines.len() > 300, "{}", lines.len());
        assert!(lines.iter().all(|pixel| pixel.y > 59.0 && pixel.distance(Vec2::new(80.0, 60.0)) > 20.0));
    }
    Ok(())
}

#[test]
fn debug_drawing_keeps_to_a_subtree_and_its_markers_to_the_size_of_what_they_mark() -> Result<()> {
    for metres in [0.02, 200.0] {
        let mut world = World::new();
        world.set_gravity(Vec3::ZERO)?;
        world.spawn((
            Camera::orthographic(12.0 * metres).clip(metres, 99.0 * metres),
            Transform::from(Vec3::Z * 9.0 * metres),
        ))?;
        let mut arms = Vec::new();
        for x in [-4.0, 4.0] {
            let (arm, pivot) = (world.spawn(())?, Vec3::X * x * metres);
            let link = |y: f32| {
                (
                    Parent(arm),
                    Body::dynamic(),
                    Collider::sphere(metres / 2.0),
                    Transform::from(pivot + Vec3::Y * y * metres),
                )
            };
            let (upper, lower) = (world.spawn(link(0.6))?, world.spawn(link(-0.6))?);
            world.spawn((Parent(arm), Joint::hinge(upper, lower, pivot, Vec3::Z)))?;
            arms.push(arm);
        }
        let mut runtime = pictured(world)?.into_runtime();
        runtime.step(1)?;
        let bare = runtime.screenshot()?;
        runtime.edit(move |world| world.set_debug_draw(DebugDraw::PHYSICS.within(arms[1])))?;
        let lines = changed(&bare, &runtime.screenshot()?);
        assert!(
            lines.len() > 50 && lines.iter().all(|pixel| pixel.distance(Vec2::new(120.0, 60.0)) < 18.0),
            "{metres}: {lines:?}"
        );
    }
    Ok(())
}
