//! The character: a capsule that walks, and a figure that faces its way and swings its limbs.

use fourfold::Result;
use fourfold::prelude::*;
use serde::{Deserialize, Serialize};

/// How far it has walked, which is where its limbs are in their swing.
#[derive(Clone, Serialize, Deserialize)]
struct Stride(f32);

impl Component for Stride {
    const NAME: &str = "Stride";
}

pub(crate) fn spawn(world: &mut World, feet: Vec3) -> Result<NodeId> {
    let body = (Character::new().mass(70.0), Collider::capsule(0.28, 1.2), Stride(0.0));
    let walker = world.spawn((Transform::from(feet + Vec3::Y * 0.92), body))?;
    let figure = world.spawn((Parent(walker), Transform::at(0.0, -0.9, 0.0).rotation(Quat::from_rotation_y(-1.5))))?;
    let paint = |color| Material::new(Color::hex(color)).roughness(0.8);
    let (skin, shirt, shorts, straw) = (paint(0xc98d62), paint(0xf4f1e8), paint(0x27598c), paint(0xd9bd7a));
    let at = |parent, y| (Parent(parent), Transform::at(0.0, y, 0.0));
    world.spawn((
        Parent(figure),
        Transform::at(0.0, 1.2, 0.0).scale(Vec3::new(1.0, 1.0, 0.66)),
        Mesh::capsule(0.19, 0.28),
        shirt.clone(),
    ))?;
    world.spawn((at(figure, 1.64), Mesh::sphere(0.11), skin.clone()))?;
    world.spawn((at(figure, 1.7), Mesh::cone(0.23, 0.05), straw.clone()))?;
    world.spawn((at(figure, 1.73), Mesh::cylinder(0.105, 0.09), straw))?;
    let mut limbs = Vec::new();
    for side in [-1.0, 1.0] {
        for (across, height, radius, length, clothes, swing) in
            [(0.09, 0.92, 0.06, 0.8, &shorts, side), (0.23, 1.42, 0.04, 0.56, &shirt, -side)]
        {
            let joint = world.spawn((Parent(figure), Transform::at(side * across, height, 0.0)))?;
            world.spawn((at(joint, -length / 2.0 - radius), Mesh::capsule(radius, length), skin.clone()))?;
            world.spawn((at(joint, -length * 0.2), Mesh::capsule(radius * 1.5, length * 0.36), clothes.clone()))?;
            limbs.push((joint, swing));
        }
    }

    world.add_system("stride", Priority::CONSTRAINTS, move |world| {
        let (velocity, delta) = (world.get::<Character>(walker)?.velocity().with_y(0.0), world.time().delta());
        let stride = world.get_mut::<Stride>(walker)?;
        stride.0 += velocity.length() * delta;
        let angle = (stride.0 * 3.0).sin() * 0.2 * velocity.length().min(3.0);
        limbs.iter().try_for_each(|&(joint, swing)| {
            world.update_transform(joint, |it| it.rotation = Quat::from_rotation_x(angle * swing))
        })?;
        if velocity.length() < 0.2 {
            return Ok(());
        }
        let facing = Transform::IDENTITY.looking_at(velocity, Vec3::Y).rotation;
        world.update_transform(figure, |it| it.rotation = it.rotation.rotate_towards(facing, 9.0 * delta))
    });
    world.on_any(move |world, pressed: &KeyPressed| {
        let jumps = pressed.key == Key::Space && world.get::<Character>(walker)?.is_grounded();
        if jumps { world.modify(walker, |it: &mut Character| it.jump(4.0)) } else { Ok(()) }
    });
    Ok(walker)
}
