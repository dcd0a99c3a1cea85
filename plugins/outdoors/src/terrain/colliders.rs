//! A terrain's colliders: a height field for each rectangle that has one size of cell, and the trunks of its trees.

use fourfold::glam::{Vec2, Vec3, Vec3Swizzles};
use fourfold::{
    Body, BodyKind, Character, Collider, Generated, Name, NodeId, Parent, PhysicsFeature, Result, Shape, Transform,
    World,
};

use crate::{Land, Terrain, Tree};

/// That of the node that has them all below it.
const NAME: &str = "terrain colliders";
/// How many neighbouring trees share a collider.
const TRUNKS: usize = 256;
/// A body whose node is nearer to the ground than this keeps its distance when that is raised.
const REACH: f32 = 5.0;

fn holder_of(world: &World, node: NodeId) -> Option<NodeId> {
    let is_ours =
        |&child: &NodeId| world.has::<Generated>(child) && world.name(child).is_ok_and(|name| name == Some(NAME));
    world.children(node).ok()?.find(is_ours)
}

/// Keeps each terrain's colliders on the layers of its node.
pub(crate) fn follow_layers(world: &mut World) -> Result<()> {
    let mut changed = Vec::new();
    for (node, holder) in world.iter::<Terrain>().filter_map(|(node, _)| Some((node, holder_of(world, node)?))) {
        let layers = world.layers(node)?;
        let is_stale = |&child: &NodeId| world.layers(child).is_ok_and(|own| own != layers);
        changed.extend(world.children(holder)?.take_while(is_stale).map(|child| (child, layers)));
    }
    changed.into_iter().try_for_each(|(child, layers)| world.insert(child, layers))
}

/// Gives a node the colliders of the terrain that it now has, if it has one.
pub(super) fn remake(world: &mut World, node: NodeId) -> Result<()> {
    holder_of(world, node).map_or(Ok(()), |holder| world.despawn(holder))?;
    let Ok(terrain) = world.get::<Terrain>(node) else { return Ok(()) };
    let (land, friction, is_solid) = (terrain.land()?, terrain.friction, terrain.woods.solid);
    // A program without a 3D solver only draws it, and a transient node takes no part in physics.
    if node.is_transient() || !world.solvers().any(|solver| solver.supports(PhysicsFeature::HeightField)) {
        return Ok(());
    }
    let (holder, layers) = (Parent(world.spawn((Parent(node), Generated, Name::new(NAME)))?), world.layers(node)?);
    for (middle, shape) in height_fields(&land) {
        world.spawn((
            holder,
            layers,
            Name::new("ground"),
            Transform::from(middle),
            Collider::new(shape).friction(friction),
        ))?;
    }
    for trees in land.trees().chunks(TRUNKS).filter(|_| is_solid) {
        let origin = trees[0].position;
        let trunk = |tree: &Tree| {
            let length = tree.height * 0.75;
            Shape::capsule(tree.trunk_radius(), length).at(tree.position - origin + Vec3::Y * length / 2.0)
        };
        let trunks = Collider::new(Shape::compound(trees.iter().map(trunk)));
        world.spawn((holder, layers, Name::new("trees"), Transform::from(origin), trunks))?;
    }
    Ok(())
}

/// Lifts the bodies and the characters that stood on a terrain's old land, where the new one is higher. They would be under it.
pub(super) fn lift_buried(world: &mut World, node: NodeId, [old, new]: [&Land; 2]) -> Result<()> {
    let matrix = world.world_matrix(node)?;
    let bodies = world.iter::<Body>().filter(|(_, body)| body.kind == BodyKind::Dynamic).map(|(node, _)| node);
    let lifted = |node: NodeId| {
        let own = matrix.inverse().transform_point3(world.world_matrix(node).ok()?.translation.into());
        let clearance = own.y - old.height_at(own.xz())?;
        let height = new.height_at(own.xz())? + clearance.min(REACH);
        let depth = world.lineage(node).count();
        (clearance > -REACH && height > own.y + 1e-3)
            .then(|| (depth, node, matrix.transform_point3(own.with_y(height))))
    };
    let mut places: Vec<_> = bodies.chain(world.find_by_component::<Character>()).filter_map(lifted).collect();
    // A parent goes first, since it takes its children with it.
    places.sort_by_key(|(depth, ..)| *depth);
    places.into_iter().try_for_each(|(_, node, place)| {
        let above = world.parent(node)?.map_or(Ok(Default::default()), |parent| world.world_matrix(parent))?;
        let mut transform = world.transform(node)?;
        transform.position +=
            above.inverse().transform_vector3(place - Vec3::from(world.world_matrix(node)?.translation));
        world.teleport(node, transform)
    })
}

fn height_fields(land: &Land) -> impl Iterator<Item = (Vec3, Shape)> {
    // Neighbours overlap by the rounding of their coordinates, so that no ray passes between them.
    let overlap = Vec2::splat(land.size().max_element() * f32::EPSILON);
    land.uncovered_parts().map(move |part| {
        let middle = part.min + part.size() / 2.0;
        (
            Vec3::new(middle.x, 0.0, middle.y),
            Shape::height_field(part.size() + overlap, part.samples.x as usize, &part.values),
        )
    })
}
