//! What a ray finds, by each kind of test.

use fourfold::prelude::*;
use fourfold::{CustomHitTest, HitTest, Mask, Path, Polyline, Random, Result, Texture};
use serde::{Deserialize, Serialize};

use crate::render::page_2d::{CLEAR, RED, square};
use crate::support::*;

fn down(x: f32, y: f32) -> Ray {
    Ray::new(Vec3::new(x, y, 100.0), Vec3::NEG_Z)
}

fn found(world: &World, x: f32, y: f32) -> Option<NodeId> {
    world.pick(down(x, y)).map(|pick| pick.node)
}

#[test]
fn a_node_is_hit_by_its_geometry_its_bounds_its_collider_or_not_at_all() -> Result<()> {
    let mut world = World::new();
    let ball = world.spawn((Transform::at(10.0, 0.0, 0.0).scale(Vec3::splat(2.0)), Mesh::sphere(1.0)))?;
    let ring = world.spawn(Shape2d::filled(Path::ring(2.0, 1.0)?, Color::WHITE))?;
    let pick = world.pick(down(10.0, 0.0)).unwrap();
    assert_near(pick.point, Vec3::new(10.0, 0.0, 2.0), 0.02);
    assert_near(pick.node_point, Vec3::Z, 0.01);
    let probe = |world: &World| [(11.9, 1.9), (10.0, 0.0), (0.0, 0.0), (1.5, 0.0)].map(|(x, y)| found(world, x, y));
    assert_eq!(probe(&world), [None, Some(ball), None, Some(ring)]);
    [ball, ring].into_iter().try_for_each(|node| world.insert(node, HitTest::Bounds))?;
    assert_eq!(probe(&world), [Some(ball), Some(ball), Some(ring), Some(ring)]);
    world.insert(ball, HitTest::None)?;
    world.insert(ring, (HitTest::Collider, Collider::sphere(0.5)))?;
    assert_eq!(probe(&world), [None, None, Some(ring), None]);
    Ok(())
}

#[test]
fn the_pointer_passes_through_clear_pixels_masks_and_hidden_nodes() -> Result<()> {
    let mut world = World::new();
    let back = world.spawn(square(100.0, RED))?;
    let half = Texture::from_rgba(Size::new(2, 1), [RED, CLEAR].concat())?;
    let front = world.spawn(Sprite::new(half).size(4.0, 4.0))?;
    assert_eq!(found(&world, 1.0, 0.0), Some(front));
    world.insert(front, HitTest::Alpha(0.5))?;
    assert_eq!([found(&world, -1.9, 1.9), found(&world, 1.0, 0.0)], [Some(front), Some(back)]);
    world.insert(front, Mask::path(Path::circle(2.0)?))?;
    assert_eq!([found(&world, -1.9, 1.9), found(&world, -1.0, 0.0)], [Some(back), Some(front)]);
    world.set_visible(front, false)?;
    assert_eq!(found(&world, -1.0, 0.0), Some(back));
    assert!(world.pick(Ray::new(Vec3::NAN, Vec3::Z)).is_none() && world.pick(Ray::new(Vec3::Z, Vec3::ZERO)).is_none());
    Ok(())
}

#[test]
fn a_wide_line_is_hit_within_its_pixels() -> Result<()> {
    let mut world = World::new();
    world.spawn(Camera::fit(128.0, 72.0))?;
    world.spawn(Polyline::new([Vec3::NEG_X * 9.0, Vec3::X * 9.0])?.width(12.0))?;
    let mut harness = fourfold::Harness::new(world)?;
    let mut is_hit = |y: f32| harness.runtime().main_view()?.pick(Vec2::new(640.0, y)).map(|pick| pick.is_some());
    assert_eq!([is_hit(365.0)?, is_hit(372.0)?], [true, false]);
    Ok(())
}

#[derive(Clone, Serialize, Deserialize)]
struct Floor;

impl Component for Floor {
    const NAME: &'static str = "Floor";
}

impl CustomHitTest for Floor {
    fn hit(&self, ray: Ray) -> Option<f32> {
        Some(-ray.origin.z / ray.direction.z)
    }
}

#[test]
fn a_custom_test_competes_by_distance() -> Result<()> {
    let mut world = World::new();
    world.register_hit_test::<Floor>()?;
    let (floor, ball) = (world.spawn((Floor, Transform::at(0.0, 0.0, 0.5)))?, world.spawn(Mesh::sphere(1.0))?);
    assert_eq!([found(&world, 0.0, 0.0), found(&world, 0.95, 0.0)], [Some(ball), Some(floor)]);
    assert_near(world.pick(down(1e3, 0.0)).unwrap().point, Vec3::new(1e3, 0.0, 0.5), 1e-3);
    Ok(())
}

#[test]
fn the_index_agrees_with_a_plain_search_as_nodes_come_move_and_go() -> Result<()> {
    let (mut world, mut random, mut cubes, mut hits) = (World::new(), Random::seeded(6), Vec::new(), 0);
    let (holder, cube) = (world.spawn(())?, Mesh::cuboid(2.0, 2.0, 2.0));
    for _ in 0..600 {
        let place = Transform::from(random.point(Vec3::splat(-10.0), Vec3::splat(10.0)));
        match random.index(8) {
            0 if !cubes.is_empty() => world.despawn(cubes.swap_remove(random.index(cubes.len())))?,
            1..=3 if !cubes.is_empty() => world.set_transform(cubes[random.index(cubes.len())], place)?,
            4 => world.set_transform(holder, Transform::from(place.position / 4.0))?,
            kind => cubes.push(world.spawn(((kind % 2 == 0).then_some(Parent(holder)), place, cube.clone()))?),
        }
        let aim = random.point(Vec3::splat(-10.0), Vec3::splat(10.0));
        let crossed = cubes.iter().filter(|&&cube| (position(&world, cube) - aim).truncate().abs().max_element() < 1.0);
        let nearest = crossed.max_by(|&&a, &&b| position(&world, a).z.total_cmp(&position(&world, b).z));
        assert_eq!(found(&world, aim.x, aim.y).as_ref(), nearest);
        hits += usize::from(nearest.is_some());
    }
    assert!(hits > 100);
    Ok(())
}
