//! A terrain's colliders: a height field for each rectangle that has one size of cell, and the trunks of its trees.

use fourfold::glam::{Vec2, Vec3};
use fourfold::{Collider, Generated, Name, NodeId, Parent, PhysicsFeature, Result, Shape, Transform, World};

use crate::{Land, Terrain, Tree};

/// That of the node that has them all below it.
const NAME: &str = "terrain colliders";
/// How many neighbouring trees share a collider.
const TRUNKS: usize = 256;

/// Gives a node the colliders of the terrain that it now has, if it has one.
pub(super) fn remake(world: &mut World, node: NodeId) -> Result<()> {
    let is_ours =
        |&child: &NodeId| world.has::<Generated>(child) && world.name(child).is_ok_and(|name| name == Some(NAME));
    let old: Vec<_> = world.children(node)?.filter(is_ours).collect();
    old.into_iter().try_for_each(|child| world.despawn(child))?;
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
