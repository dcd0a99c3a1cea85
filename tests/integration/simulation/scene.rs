//! Nodes, transforms and components.

use std::f32::consts::FRAC_PI_2;

use fourfold::glam::{Affine3A, Mat3};
use fourfold::prelude::*;
use fourfold::{ErrorCode, Result, Texture, WarningCode};
use serde::{Deserialize, Serialize};

use crate::rig::Rig;
use crate::support::*;

#[test]
fn a_stale_handle_is_an_error_and_never_names_the_slots_next_node() -> Result<()> {
    let mut world = World::new();
    let old = world.spawn(Health(1))?;
    world.despawn(old)?;
    let new = world.spawn((Health(2), Body::dynamic()))?;
    assert!(world.contains(new) && !world.contains(old) && !world.has::<Health>(old));
    for result in [
        world.get::<Health>(old).map(drop),
        world.set_transform(old, Transform::IDENTITY),
        world.set_parent(new, old),
        world.spawn(Parent(old)).map(drop),
        world.insert(old, Tag::new("x")),
        world.body_mut(old).map(drop),
        world.set_visible(old, false),
        world.on(old, |_, _: &Click| Ok(())).map(drop),
        world.despawn(old),
    ] {
        assert_refused(result, ErrorCode::StaleHandle, "was despawned");
    }
    assert_eq!((world.get(new)?, world.node_count()), (&Health(2), 1));
    Ok(())
}

#[test]
fn a_cycle_is_refused_and_leaves_the_tree_as_it_was() -> Result<()> {
    let mut world = World::new();
    let a = world.spawn(Name::new("base"))?;
    let b = world.spawn(Parent(a))?;
    let c = world.spawn(Parent(b))?;
    assert_refused(world.set_parent(a, c), ErrorCode::InvalidSceneGraph, "\"base\"");
    assert_refused(world.set_parent(c, c), ErrorCode::InvalidSceneGraph, "cycle");
    assert_refused(world.insert(a, Parent(b)), ErrorCode::InvalidSceneGraph, "cycle");
    assert_eq!(world.traverse(a)?.collect::<Vec<_>>(), [a, b, c]);

    world.set_parent(c, a)?;
    world.set_parent(b, a)?;
    assert_eq!(world.children(a)?.collect::<Vec<_>>(), [c, b]);
    world.despawn(a)?;
    assert_eq!(world.node_count(), 0);
    Ok(())
}

#[test]
fn rotation_and_scale_act_about_the_pivot() -> Result<()> {
    let mut world = World::new();
    let place = Transform::at(10.0, 0.0, 0.0).rotation(Quat::from_rotation_z(FRAC_PI_2)).scale(Vec3::splat(2.0));
    let node = world.spawn(place.pivot(Vec3::X))?;
    let matrix = world.world_matrix(node)?;
    assert_near(matrix.transform_point3(Vec3::X), Vec3::new(11.0, 0.0, 0.0), 1e-5);
    assert_near(matrix.transform_point3(Vec3::ZERO), Vec3::new(11.0, -2.0, 0.0), 1e-5);
    Ok(())
}

#[test]
fn world_matrices_are_current_and_the_same_bits_resolved_or_not() -> Result<()> {
    let mut world = World::new();
    let turn = Transform::at(0.3, 1.0, 0.0).rotation(Quat::from_rotation_z(0.37));
    let mut chain = vec![world.spawn(turn)?];
    for index in 0..20 {
        chain.push(world.spawn((turn, Parent(chain[index])))?);
    }
    world.resolve_transforms();
    let (before, version) = (world.world_matrix(chain[20])?, world.transform_version(chain[7])?);
    world.update_transform(chain[7], |transform| transform.position.z = 5.0)?;
    let (lazy, hash) = (world.world_matrix(chain[20])?, world.state_hash());
    assert_near((lazy.translation - before.translation).into(), Vec3::Z * 5.0, 1e-5);
    assert_ne!(world.transform_version(chain[7])?, version);
    world.resolve_transforms();
    assert_eq!((world.world_matrix(chain[20])?, world.state_hash()), (lazy, hash));
    Ok(())
}

#[test]
fn a_chain_deeper_than_any_stack_is_built_drawn_and_despawned() -> Result<()> {
    let mut world = World::new();
    let root = world.spawn(())?;
    let tip = (0..100_000).try_fold(root, |parent, _| world.spawn((Parent(parent), Transform::at(1.0, 0.0, 0.0))))?;
    let mut rig = Rig::new(world);
    rig.watched = Some(tip);
    rig.draw();
    assert_eq!((rig.xs(), position(rig.world(), tip).x), (vec![100_000.0], 100_000.0));
    rig.edit(|world| world.despawn(root));
    assert_eq!(rig.world().node_count(), 0);
    Ok(())
}

#[test]
fn a_local_matrix_takes_the_place_of_the_transform() -> Result<()> {
    let mut world = World::new();
    let sheared = world.spawn(Transform::at(9.0, 9.0, 9.0))?;
    let child = world.spawn((Parent(sheared), Transform::at(0.0, 2.0, 0.0)))?;
    world
        .set_local_matrix(sheared, Affine3A::from_mat3(Mat3::from_cols(Vec3::X, Vec3::new(1.0, 1.0, 0.0), Vec3::Z)))?;
    assert_eq!(position(&world, child), Vec3::new(2.0, 2.0, 0.0));
    world.set_local_matrix(sheared, None)?;
    assert_eq!(position(&world, child), Vec3::new(9.0, 11.0, 9.0));
    Ok(())
}

#[test]
fn a_bad_value_is_refused_by_name_and_changes_nothing() -> Result<()> {
    let mut world = World::new();
    let node = world.spawn((Name::new("crate"), Light::sun(), Body::dynamic()))?;
    let (hash, nan) = (world.state_hash(), f32::NAN);
    for (result, words) in [
        (
            world.set_transform(node, Transform::at(nan, 0.0, 0.0)),
            "(\"crate\"): the position [NaN, 0, 0] is not finite",
        ),
        (world.teleport(node, Transform::IDENTITY.scale(Vec3::INFINITY)), "scale"),
        (world.set_transform(node, Transform::IDENTITY.rotation(Quat::from_array([0.0; 4]))), "rotation"),
        (world.insert(node, (Health(1), Transform::IDENTITY.pivot(Vec3::NAN))), "pivot"),
        (world.set_local_matrix(node, Affine3A::NAN), "matrix"),
        (world.spawn((Health(1), Transform::at(0.0, nan, 0.0))).map(drop), "cannot spawn"),
        (world.spawn(Mesh::sphere(-1.0)).map(drop), "mesh's size"),
        (world.spawn(Collider::cuboid(1.0, 0.0, 1.0)).map(drop), "collider's sizes"),
        (world.spawn(Camera::perspective().fov(60.0)).map(drop), "radians"),
        (world.spawn(Material::default().roughness(2.0)).map(drop), "roughness"),
        (world.spawn(Motion::moving(Vec3::NAN)).map(drop), "velocity"),
        (world.modify(node, |light: &mut Light| light.intensity = -1.0), "intensity"),
        (world.body_mut(node)?.apply_impulse(Vec3::NAN), "Impulse"),
        (world.set_opacity(node, nan), "opacity"),
        (world.set_time_scale(-1.0), "time scale"),
        (world.set_gravity(Vec3::NAN), "gravity"),
        (Mesh::builder(vec![Vec3::ZERO; 3]).indices(vec![0, 1, 3]).build().map(drop), "index 3"),
        (Mesh::builder(vec![Vec3::ZERO; 3]).normals(vec![Vec3::Y]).build().map(drop), "1 normals"),
        (Texture::from_rgba(Size::new(2, 2), vec![0; 4]).map(drop), "16 bytes"),
    ] {
        assert_refused(result, ErrorCode::InvalidValue, words);
    }
    assert_eq!(world.state_hash(), hash);
    Ok(())
}

#[test]
fn move_each_refuses_only_the_node_that_went_wrong() -> Result<()> {
    let mut world = World::new();
    let nodes = [world.spawn(Health(0))?, world.spawn(Health(2))?];
    let moved = world.move_each(|_, health: &mut Health, transform| transform.position.x = 1.0 / health.0 as f32);
    assert_refused(moved, ErrorCode::InvalidValue, "not finite");
    assert_eq!(nodes.map(|node| position(&world, node).x), [0.0, 0.5]);
    Ok(())
}

#[test]
fn iteration_skips_disabled_nodes_and_lookup_does_not() -> Result<()> {
    let mut world = World::new();
    let group = world.spawn(())?;
    let nodes = [world.spawn(Health(1))?, world.spawn((Health(2), Parent(group)))?, world.spawn(Health(3))?];
    world.set_enabled(group, false)?;
    world.iter_mut::<Health>().for_each(|(_, health)| health.0 *= 10);
    assert_eq!(world.iter::<Health>().map(|(_, health)| health.0).collect::<Vec<_>>(), [10, 30]);
    assert_eq!(world.find_by_component::<Health>().collect::<Vec<_>>(), nodes);

    assert_eq!(world.remove::<Health>(nodes[0])?, Health(10));
    assert_refused(world.get::<Health>(nodes[0]), ErrorCode::NotFound, "has no Health");
    world.set_parent(nodes[1], None)?;
    world.get_mut::<Health>(nodes[2])?.0 += 1;
    assert_eq!(world.iter::<Health>().map(|(_, health)| health.0).collect::<Vec<_>>(), [31, 2]);
    Ok(())
}

#[test]
fn a_second_component_of_a_type_replaces_the_first_with_a_warning() {
    let mut rig = Rig::new(World::new());
    let node = rig.edit(|world| world.spawn(Health(1)));
    rig.edit(|world| world.modify(node, |health: &mut Health| health.0 = 2));
    assert_eq!(rig.warnings(), []);
    rig.edit(|world| world.insert(node, Health(3)));
    assert_eq!(rig.warnings().iter().map(|warning| warning.code).collect::<Vec<_>>(), [WarningCode::ComponentReplaced]);
    assert_eq!(rig.world().get::<Health>(node).unwrap(), &Health(3));
}

#[test]
fn two_component_types_cannot_share_a_name() -> Result<()> {
    #[derive(Clone, Serialize, Deserialize)]
    struct Impostor;
    impl Component for Impostor {
        const NAME: &'static str = "Health";
    }
    let mut world = World::new();
    world.spawn(Health(1))?;
    assert_refused(world.spawn(Impostor), ErrorCode::InvalidValue, "named Health");
    Ok(())
}

#[test]
fn the_state_hash_sees_every_kind_of_state() {
    let edits: [fn(&mut World, NodeId) -> Result<()>; 14] = [
        |_, _| Ok(()),
        |world, node| world.teleport(node, Transform::at(f32::MIN_POSITIVE, 0.0, 0.0)),
        |world, node| world.get_mut::<Health>(node).map(|health| health.0 += 1),
        |world, node| world.set_visible(node, false),
        |world, node| world.set_opacity(node, 0.5),
        |world, node| world.insert(node, Tag::new("a")),
        |world, node| world.insert(node, Mesh::sphere(1.0)),
        |world, node| world.insert(node, Mesh::sphere(2.0)),
        |world, node| world.set_metadata(node, "a", 1),
        |world, node| world.body_mut(node)?.set_velocity(Vec3::X * 1e-9),
        |world, _| world.spawn(()).and_then(|node| world.despawn(node)),
        |world, _| world.set_gravity(Vec3::ZERO),
        |world, _| log(world, "a resource"),
        |world, _| {
            world.random().index(2);
            Ok(())
        },
    ];
    let hash = |edit: &fn(&mut World, NodeId) -> Result<()>| {
        let mut world = World::new();
        let node = world.spawn((Health(1), Body::dynamic())).unwrap();
        edit(&mut world, node).unwrap();
        world.state_hash()
    };
    assert_eq!(edits.iter().map(hash).collect::<std::collections::BTreeSet<_>>().len(), edits.len());
    assert_eq!(hash(&edits[6]), hash(&edits[6]));
}
