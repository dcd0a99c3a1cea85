//! What is drawn of many nodes, against a test of each one. The camera's rays are parallel, so its view is a box.

use fourfold::prelude::*;
use fourfold::{Atlas, Result, Texture};
use fourfold_render::Layered;

use crate::rig::Rig;
use crate::support::Health;

const HALF_VIEW: Vec2 = Vec2::new(40.0, 30.0);

fn world_with_camera() -> Result<World> {
    let mut world = World::new();
    world.spawn((Camera::orthographic(HALF_VIEW.y * 2.0), Transform::at(0.0, 0.0, 50.0)))?;
    Ok(world)
}

/// In patches of 64, which cover twice the view each way.
fn patch_place(index: usize) -> Vec3 {
    let (patch, own) = (index / 64, index % 64);
    Vec3::new((patch % 12 * 8 + own % 8) as f32 * 1.63 - 77.7, (patch / 12 * 8 + own / 8) as f32 * 1.63 - 58.3, 0.0)
}

/// Takes a step, and draws its end.
fn drawn_after_step<T>(rig: &mut Rig, look: impl Fn(&fourfold_render::Picture<'_>) -> T) -> T {
    rig.steps(1);
    rig.publish(true);
    rig.render.drain();
    look(&rig.render.frame_views().unwrap().own_picture())
}

/// About a quarter of the nodes must be seen, or the test would prove little.
#[track_caller]
fn assert_all_drawn<T: PartialEq>(step: u32, drawn: &[T], seen: &[T]) {
    assert!(
        (1000..3000).contains(&seen.len()) && drawn == seen,
        "step {step}: {} drawn, of {}",
        drawn.len(),
        seen.len()
    );
}

#[test]
fn the_meshes_that_are_drawn_are_those_whose_spheres_reach_the_view() -> Result<()> {
    let mut world = world_with_camera()?;
    let off_centre =
        Mesh::builder(vec![Vec3::new(5.0, 0.0, 0.0), Vec3::new(7.0, 0.0, 0.0), Vec3::new(6.0, 1.0, 0.0)]).build()?;
    for index in 0..64 * 108 {
        let mesh = if index % 3 == 0 { off_centre.clone() } else { Mesh::cuboid(1.0, 1.0, 1.0) };
        let scale =
            Vec3::new(if index % 411 == 0 { -1.0 } else { 1.0 }, 1.0, 1.0) * if index % 97 == 0 { 9.0 } else { 1.0 };
        let node = world.spawn((Transform::from(patch_place(index)).scale(scale), mesh, Health(index as i32)))?;
        if index % 59 == 0 {
            world.insert(node, fourfold::Layers::NONE)?;
        }
    }
    world.add_system("scatter", Priority::UPDATE, |world| {
        let step = world.time().step() as i32;
        world.move_each(|_, &mut Health(index), transform| match step {
            1 => transform.rotation = Quat::from_rotation_z(index as f32),
            2 | 4 if index % 70 == 0 => transform.position *= Vec3::new(-0.83, 0.61, 1.0),
            3 => transform.position.x += 31.3,
            _ => {}
        })
    });
    let mut rig = Rig::new(world);
    for step in 0..5 {
        let mut drawn = drawn_after_step(&mut rig, |picture| {
            let draws = picture.tiers.iter().flat_map(|tier| &tier.opaque);
            let instances =
                draws.flat_map(|draw| draw.instances.clone().map(|at| (picture.instances[at as usize], draw.mirrored)));
            Vec::from_iter(instances.map(|(instance, mirrored)| (instance.slot, mirrored)))
        });
        drawn.sort_unstable();
        let world = rig.world();
        let seen =
            world.iter_with::<Health, (Mesh, Transform)>().filter_map(|(node, Health(index), (mesh, transform))| {
                let center = transform.matrix().transform_point3(mesh.bounds().center).truncate();
                let reaches = center.abs().cmple(HALF_VIEW + mesh.bounds().radius * transform.scale.y).all();
                (reaches && index % 59 != 0).then_some((node.slot(), transform.scale.x < 0.0))
            });
        let seen = Vec::from_iter(seen);
        assert_all_drawn(step, &drawn, &seen);
    }
    Ok(())
}

#[test]
fn the_sprites_that_are_drawn_are_those_that_reach_the_view_from_far_to_near_and_then_in_order() -> Result<()> {
    let (mut world, atlas) = (world_with_camera()?, Atlas::from(Texture::from_rgba(Size::new(1, 1), vec![255; 4])?));
    for index in 0..64 * 108 {
        let side = if index % 301 == 0 { 14.0 } else { 1.0 };
        world.spawn((
            Transform::from(patch_place(index)),
            Sprite::new(atlas.clone()).size(side, side),
            Health(index as i32),
        ))?;
    }
    world.add_system("scatter", Priority::UPDATE, |world| {
        let step = world.time().step() as i32;
        world.move_each(|_, &mut Health(index), transform| match step {
            1 if index % 211 == 0 => transform.position.z = 1.0,
            2 if index / 500 % 2 == 0 => transform.position.z = -1.0,
            3 => transform.position.x += 31.3,
            4 if index % 70 == 0 => transform.position *= Vec3::new(-0.83, 0.61, 1.0),
            _ => {}
        })
    });
    let mut rig = Rig::new(world);
    for step in 0..5 {
        let drawn = drawn_after_step(&mut rig, |picture| {
            let runs = picture.tiers.iter().flat_map(|tier| &tier.layered).flat_map(|draw| match draw {
                Layered::Primitives(draw) => draw.instances.clone(),
                Layered::Meshes(_) => unreachable!("there are no meshes"),
            });
            Vec::from_iter(runs.map(|at| picture.instances[at as usize].slot))
        });
        let mut seen =
            Vec::from_iter(rig.world().iter_with::<Health, Transform>().filter_map(|(node, &Health(index), it)| {
                let radius = if index % 301 == 0 { 14.0 } else { 1.0 } * std::f32::consts::FRAC_1_SQRT_2;
                it.position.truncate().abs().cmple(HALF_VIEW + radius).all().then_some((
                    it.position.z as i32,
                    index,
                    node.slot(),
                ))
            }));
        seen.sort_unstable();
        let seen = Vec::from_iter(seen.into_iter().map(|(.., slot)| slot));
        assert_all_drawn(step, &drawn, &seen);
    }
    Ok(())
}
