//! The generator, patches, height images and colliders.

use std::collections::HashMap;

use fourfold::{Random, Stepper};
use fourfold_outdoors::{Cover, Land, Outdoors, Patch, Species};

use super::*;

/// The region, with patches that overlap, touch, and lie on a mountainside and at the edge.
pub(crate) fn patched_region() -> Terrain {
    let terrain = Terrain::region(7).woods(Woods::new(0)).grass(0.0).water(None);
    let rough = Patch::new(Vec2::new(900.0, -500.0), Vec2::new(120.0, 90.0)).roughness(2.0);
    let over_it = Patch::new(Vec2::new(960.0, -470.0), Vec2::new(60.0, 60.0)).cell(0.5).roughness(0.5).blend(15.0);
    let coarser = Patch::new(Vec2::new(1010.0, -520.0), Vec2::new(30.0, 30.0)).cell(10.0).roughness(1.0).blend(20.0);
    let beside = Patch::new(Vec2::new(750.0, -500.0), Vec2::new(50.0, 50.0)).cell(6.25).roughness(3.0);
    let corner = Patch::new(Vec2::splat(3950.0), Vec2::splat(100.0)).level(3.0);
    [rough, over_it, coarser, beside, corner].into_iter().fold(terrain, Terrain::patch)
}

fn lattice(count: u32, low: Vec2, high: Vec2) -> impl Iterator<Item = Vec2> {
    (0..count * count).map(move |index| {
        low + (high - low) * Vec2::new((index % count) as f32, (index / count) as f32) / (count - 1) as f32
    })
}

fn digest(land: &Land) -> u64 {
    let heights = lattice(200, Vec2::splat(-4000.0), Vec2::splat(4000.0)).map(|place| land.height_at(place).unwrap());
    let trees = land.trees().iter().flat_map(|tree| [tree.position.x, tree.position.y, tree.position.z, tree.height]);
    heights
        .chain(trees)
        .fold(0xcbf2_9ce4_8422_2325, |hash, number| (hash ^ u64::from(number.to_bits())).wrapping_mul(0x100_0000_01b3))
}

/// A scene file holds only the seed, so the land of a seed is part of its format. This must never change.
#[test]
fn a_seed_gives_the_same_land_each_time_and_another_seed_gives_other_land() -> Result<()> {
    let made = |seed| Terrain::region(seed).land().map(|land| digest(&land));
    assert_eq!(
        [made(1)?, made(1)?, digest(&*region().land()?)],
        [2_232_137_039_379_034_182, 2_232_137_039_379_034_182, 9_907_050_587_254_075_036]
    );
    assert_ne!(made(1)?, made(1 << 32 | 1)?);
    Ok(())
}

#[test]
fn every_region_has_each_kind_of_ground_a_flat_airfield_a_fine_beach_and_a_river_that_descends_between_banks()
-> Result<()> {
    for (seed, size, cells) in [
        (7, 8000.0, 320),
        (0, 8000.0, 320),
        (2, 8000.0, 320),
        (u64::MAX, 8000.0, 320),
        (3, 2000.0, 128),
        (4, 30_000.0, 64),
    ] {
        let (land, scale) = (Terrain::sized_region(seed, size, cells).land()?, size / 8000.0);
        let (marks, mut covers) = (land.landmarks().unwrap(), HashMap::<_, u32>::new());
        lattice(300, Vec2::splat(size * -0.499), Vec2::splat(size * 0.499))
            .for_each(|place| *covers.entry(land.cover_at(place).unwrap()).or_default() += 1);
        assert!(covers.len() == 8 && covers.values().all(|&count| count > 30), "{seed}: {covers:?}");
        assert!(marks.summit.y > 750.0 * scale, "{seed}: {marks:?}");
        assert!(
            lattice(30, marks.runway.min, marks.runway.max)
                .all(|place| (land.height_at(place).unwrap() - 22.0 * scale).abs() < 1e-4)
        );
        assert_eq!(
            [marks.beach, marks.lake].map(|it| land.cover_at(flat(it))),
            [Some(Cover::Beach), Some(Cover::Water)],
            "{seed}"
        );
        assert!(land.cell_at(flat(marks.beach)).unwrap() <= 2.5 * scale);
        assert!(
            lattice(2, land.size() / -2.001, land.size() / 2.001)
                .all(|corner| land.height_at(corner) < Some(-10.0 * scale))
        );

        let river = land.river();
        assert!(
            river.windows(2).all(|pair| pair[1].position.y < pair[0].position.y)
                && river[river.len() - 1].position.y == 0.0
        );
        let mut world = World::new();
        world.spawn(Terrain::sized_region(seed, size, cells))?;
        for point in river.iter().skip(4).filter(|point| point.position.y > 1.0 * scale) {
            assert!(
                world.water_at(point.position).is_some_and(|water| water.depth > 0.5 * scale),
                "{seed}: dry at {}",
                point.position
            );
            // Its water must end at a bank, and not in the air.
            for side in [-1.0, 1.0] {
                let across = (1..)
                    .map_while(|step| world.water_at(point.position + Vec3::X * side * step as f32 * 0.25 * scale));
                assert!(across.last().unwrap().depth < 0.2 * scale, "{seed}: no bank at {}", point.position);
            }
        }
    }
    Ok(())
}

#[test]
fn there_are_24000_trees_of_four_species_on_the_ground_in_woods_and_none_where_they_are_excluded() -> Result<()> {
    let land = region().land()?;
    assert_eq!(land.trees().len(), 24_000);
    for species in [Species::Spruce, Species::Pine, Species::Oak, Species::Birch] {
        assert!(land.trees().iter().filter(|tree| tree.species == species).count() > 1000, "{species:?}");
    }
    let covers: Vec<_> = land.trees().iter().map(|tree| land.cover_at(flat(tree.position)).unwrap()).collect();
    assert!(covers.iter().all(|cover| matches!(cover, Cover::Forest | Cover::Meadow)));
    assert!(covers.iter().filter(|&&cover| cover == Cover::Forest).count() > 22_000);
    assert!(land.trees().iter().all(|tree| land.height_at(flat(tree.position)) == Some(tree.position.y)));

    let (first, second) = (flat(land.trees()[9000].position), flat(land.trees()[20_000].position));
    let cleared = region()
        .woods(Woods::default().clearing(first, Vec2::splat(200.0)))
        .patch(Patch::new(second, Vec2::splat(80.0)).level(40.0))
        .land()?;
    let is_within =
        |tree: &fourfold_outdoors::Tree, middle: Vec2, half| (flat(tree.position) - middle).abs().max_element() < half;
    assert!(
        cleared.trees().len() == 24_000
            && !cleared.trees().iter().any(|tree| is_within(tree, first, 100.0) || is_within(tree, second, 40.0))
    );

    let (mut world, tree) = (World::new(), land.trees()[9000]);
    world.spawn(region())?;
    let hit =
        world.cast_ray(Ray::new(tree.position + Vec3::new(-2.0, 5.0, 0.0), Vec3::X), QueryOptions::new())?.unwrap();
    assert!((hit.distance - 2.0 + tree.trunk_radius()).abs() < 2e-3);
    Ok(())
}

#[test]
fn heights_and_ray_casts_agree_on_patches_and_exactly_on_their_seams() -> Result<()> {
    let (terrain, mut world, mut random) = (patched_region(), World::new(), Random::seeded(1));
    let land = terrain.land()?;
    world.spawn(terrain)?;
    // These have every edge and corner of the base's cells there, and so every seam, and then the lines of the finest patch.
    let on_lines = lattice(81, Vec2::new(650.0, -700.0), Vec2::new(1150.0, -200.0)).chain(lattice(
        65,
        Vec2::new(900.0, -525.0),
        Vec2::new(925.0, -500.0),
    ));
    let beach_and_corner = lattice(57, Vec2::new(150.0, 2600.0), Vec2::new(850.0, 3300.0)).chain(lattice(
        17,
        Vec2::splat(3800.0),
        Vec2::splat(4000.0),
    ));
    let anywhere: Vec<_> =
        (0..4000).map(|_| flat(random.point(Vec3::new(650.0, 0.0, -700.0), Vec3::new(1150.0, 0.0, -200.0)))).collect();
    for place in on_lines.chain(beach_and_corner).chain(anywhere) {
        let ground = world.ground_at(at_height(place, 0.0)).unwrap();
        for way in [Vec3::NEG_Y, -land.normal_at(place).unwrap(), Vec3::new(0.1, -1.0, 0.1).normalize()] {
            let hit = world.cast_ray(Ray::new(ground - way * 3.0, way), QueryOptions::new())?;
            let is_at_edge = place.max_element() == 4000.0 && way != Vec3::NEG_Y;
            assert!(
                is_at_edge || hit.is_some_and(|hit| ((hit.distance - 3.0) * hit.normal.dot(way)).abs() < 4e-3),
                "{hit:?} at {place} along {way}"
            );
        }
        // There is no step at a seam.
        let beside = [Vec2::X, Vec2::Y, Vec2::NEG_X, Vec2::NEG_Y]
            .into_iter()
            .filter_map(|way| land.height_at(place + way * 1e-3));
        assert!(beside.into_iter().all(|height| (height - ground.y).abs() < 5e-3), "a step at {place}");
    }
    let cells = [(880.0, -500.0), (960.0, -470.0), (750.0, -500.0), (0.0, 0.0)]
        .map(|place| land.cell_at(place.into()).unwrap());
    assert_eq!(cells, [25.0 / 16.0, 25.0 / 64.0, 6.25, 25.0]);
    assert_eq!(land.height_at(Vec2::splat(3950.0)), Some(3.0));
    Ok(())
}

#[test]
fn a_ball_rolls_and_a_character_walks_over_a_patchs_seams_without_catching() -> Result<()> {
    // A plane that falls by one in twenty along X.
    let slope = Terrain::from_image(height_image(65, 65, |at| 1.0 - at.x), 640.0, -16.0..16.0).woods(Woods::new(0));
    let mut world = World::new();
    world.spawn(slope.patch(Patch::new(Vec2::new(20.0, 0.0), Vec2::splat(10.0)).cell(0.7).blend(4.0)))?;
    let start = Vec3::new(0.05, 1.0, 0.0).normalize() * 0.5;
    let ball =
        world.spawn((Transform::from(start), Body::dynamic(), Collider::sphere(0.5).density(500.0).friction(1.0)))?;
    let walker = world.spawn((
        Transform::at(0.0, 0.92, 3.0),
        Character::new().walk(Vec3::X * 3.0),
        Collider::capsule(0.3, 1.2),
    ))?;
    let mut stepper = Stepper::new(world);
    stepper.step(960)?;
    // A rolling ball gains five sevenths of what a sliding one would.
    let rolled = 0.5 * 5.0 / 7.0 * 9.81 * (0.05 / 1.0025) * 16.0 * 16.0;
    let [ball, walker] = [ball, walker].map(|node| stepper.world().transform(node).unwrap().position);
    assert!(ball.distance(start + Vec3::new(rolled, -0.05 * rolled, 0.0)) < 0.25, "{ball}, and not {rolled} along");
    assert!(walker.distance(Vec3::new(48.0, 0.9 - 2.4, 3.0)) < 0.1, "{walker}");
    Ok(())
}

#[test]
fn a_height_image_keeps_its_sixteen_bits_and_its_shape_and_follows_its_node() -> Result<()> {
    let level = |at: Vec2| 0.2 + 0.3 * at.x + 0.001 * at.y;
    let terrain = Terrain::from_image(height_image(201, 101, level), 2000.0, 100.0..1100.0);
    let survey =
        Patch::new(Vec2::new(500.0, 0.0), Vec2::new(40.0, 20.0)).image(height_image(5, 5, |at| at.y), 520.0..530.0);
    let (land, mut world) = (terrain.land()?, World::new());
    assert_eq!(land.size(), Vec2::new(2000.0, 1000.0));
    for share in lattice(23, Vec2::ZERO, Vec2::ONE) {
        assert!((land.height_at((share - 0.5) * land.size()).unwrap() - 100.0 - 1000.0 * level(share)).abs() < 0.01);
    }
    assert_eq!(land.height_at(Vec2::new(0.0, 501.0)), None);
    let node = world.spawn((
        terrain.patch(survey),
        Transform::at(0.0, -500.0, 0.0).rotation(Quat::from_rotation_y(std::f32::consts::FRAC_PI_2)),
    ))?;
    let (point, down) = (Vec3::new(5.0, 100.0, -500.0), |world: &World, from| {
        world.cast_ray(Ray::new(from, Vec3::NEG_Y), QueryOptions::new())
    });
    assert!(
        (world.ground_at(point).unwrap().y - 27.5).abs() < 0.01
            && (down(&world, point)?.unwrap().point.y - 27.5).abs() < 0.01
    );
    world.modify(node, |terrain: &mut Terrain| terrain.patches[0] = terrain.patches[0].clone().level(510.0))?;
    assert!((down(&world, point)?.unwrap().point.y - 10.0).abs() < 0.01);
    _ = world.remove::<Terrain>(node)?;
    assert_eq!((world.node_count(), world.ground_at(point)), (1, None));
    Ok(())
}

#[test]
fn what_is_impossible_or_past_a_limit_is_refused_with_its_cause_and_spawns_nothing() -> Result<()> {
    let (patch, blank) = (Patch::new(Vec2::ZERO, Vec2::splat(100.0)), |width, height| {
        Texture::from_rgba(Size::new(width, height), vec![0; (width * height * 4) as usize])
    });
    let with = |patch: Patch| Terrain::region(1).patch(patch);
    let mut world = World::new();
    for (terrain, words) in [
        (Terrain::sized_region(1, 0.0, 320), "longer side must be from 1 to 100000"),
        (Terrain::sized_region(1, f32::NAN, 320), "not NaN"),
        (Terrain::sized_region(1, 1e9, 320), "longer side"),
        (Terrain::sized_region(1, 8000.0, 0), "from 64 to 1,024 cells"),
        (Terrain::sized_region(1, 8000.0, u32::MAX), "from 64 to 1,024 cells"),
        (with(Patch::new(Vec2::new(3990.0, 0.0), Vec2::splat(100.0))), "patch 0: with its middle at"),
        (with(Patch::new(Vec2::ZERO, Vec2::new(-1.0, 5.0))), "must be positive"),
        (with(patch.clone().cell(0.0)), "its cell 0 is under"),
        (with(patch.clone().cell(f32::NAN)), "its cell NaN"),
        (with(patch.clone().blend(0.0)), "its blend"),
        (with(patch.clone().blend(1e30).cell(0.1)), "over the limit of 4000000"),
        (with(patch.clone().level(f32::INFINITY)), "not within the limit"),
        (with(Patch::new(Vec2::ZERO, Vec2::splat(7000.0))), "over the limit of 4000000"),
        (vec![patch; 16].into_iter().fold(Terrain::region(1), Terrain::patch), "16 patches are over the limit of 15"),
        (Terrain::region(1).woods(Woods::new(u32::MAX)), "over the limit of 500000"),
        (Terrain::from_image(blank(1, 9)?, 10.0, 0.0..1.0), "has no cell"),
        (Terrain::from_image(blank(4098, 2)?, 10.0, 0.0..1.0), "over the limit of 4097 pixels"),
        (Terrain::from_image(blank(9, 9)?, -10.0, 0.0..1.0), "longer side"),
        (Terrain::from_image(blank(9, 9)?, 10.0, 0.0..f32::NAN), "black or white"),
    ] {
        assert_refused(terrain.land(), words);
        assert_refused(world.spawn(terrain), words);
    }
    assert_eq!(world.node_count(), 0);
    Ok(())
}

#[test]
fn what_stands_on_ground_that_is_raised_rises_with_it() -> Result<()> {
    let (yard, mut world) = (Patch::new(Vec2::ZERO, Vec2::splat(40.0)), World::new());
    let land = world.spawn(plain(200.0, 10.0))?;
    let holder = Parent(world.spawn(Transform::IDENTITY.rotation(Quat::from_rotation_x(1.0)))?);
    let place = Transform::from(Quat::from_rotation_x(-1.0) * Vec3::Y * 10.5).rotation(Quat::from_rotation_x(-1.0));
    let crate_ = world.spawn((holder, place, Body::dynamic(), Collider::cuboid(1.0, 1.0, 1.0)))?;
    let mut stepper = Stepper::new(world);
    stepper.step(120)?;
    stepper.edit(|world| world.set(land, plain(200.0, 10.0).patch(yard.level(13.0))))?;
    stepper.step(120)?;
    let found = stepper.world().world_matrix(crate_)?.translation;
    assert!(found.distance((Vec3::Y * 13.5).into()) < 0.01, "{found}");
    Ok(())
}

#[test]
fn the_ground_of_a_tilted_terrain_is_straight_below_and_a_huge_cell_gets_its_tree() -> Result<()> {
    let mut world = World::new();
    let terrain = plain(100_000.0, 500.0).woods(Woods::new(1));
    assert_eq!(terrain.land()?.trees().len(), 1);
    world.spawn((terrain, Transform::IDENTITY.rotation(Quat::from_rotation_x(0.02))))?;
    let expected = Vec3::new(0.0, 500.0 / 0.02_f32.cos() - 100.0 * 0.02_f32.tan(), 100.0);
    assert!(world.ground_at(Vec3::Z * 100.0).unwrap().distance(expected) < 1e-3);
    Ok(())
}
