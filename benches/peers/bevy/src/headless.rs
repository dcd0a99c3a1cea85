//! Scenarios with no renderer.

use bevy::prelude::*;

use crate::{STEP, Spins, finish, spin};

fn base_app() -> App {
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, TransformPlugin));
    app
}

pub fn spinning_tree(count: usize) -> App {
    let mut app = tree(count);
    app.add_systems(Update, spin);
    finish(&mut app);
    app
}

pub fn still_tree(count: usize) -> App {
    let mut app = tree(count);
    finish(&mut app);
    app
}

fn tree(count: usize) -> App {
    let mut app = base_app();
    let mut nodes: Vec<Entity> = Vec::with_capacity(count);
    for index in 0..count {
        let mut node = app.world_mut().spawn((Transform::from_xyz(1.0, 0.0, 0.0), Spins));
        if index > 0 {
            node.insert(ChildOf(nodes[(index - 1) / 10]));
        }
        nodes.push(node.id());
    }
    app
}

fn pile_positions(count: usize) -> impl Iterator<Item = Transform> {
    let side = (count as f32 / 8.0).sqrt().ceil() as usize;
    let centred = move |cell: usize| (cell as f32 - (side - 1) as f32 / 2.0) * 1.4;
    (0..count).map(move |i| {
        let layer = (i / (side * side)) as f32;
        Transform::from_xyz(centred(i % side), 1.2 + 2.4 * layer, centred(i / side % side))
    })
}

pub fn rapier_pile(count: usize) -> App {
    use bevy_rapier3d::prelude::*;

    let mut app = base_app();
    app.insert_resource(TimestepMode::Fixed { dt: STEP.as_secs_f32(), substeps: 1 })
        .add_plugins(RapierPhysicsPlugin::<NoUserData>::default());
    finish(&mut app);
    let world = app.world_mut();
    world.spawn((RigidBody::Fixed, Collider::cuboid(120.0, 0.5, 120.0), Transform::from_xyz(0.0, -0.5, 0.0)));
    for transform in pile_positions(count) {
        world.spawn((RigidBody::Dynamic, Collider::cuboid(0.5, 0.5, 0.5), Sleeping::disabled(), transform));
    }
    app
}

pub fn avian_pile(count: usize) -> App {
    use avian3d::prelude::*;

    let mut app = base_app();
    app.add_plugins(PhysicsPlugins::default());
    finish(&mut app);
    let world = app.world_mut();
    world.spawn((RigidBody::Static, Collider::cuboid(240.0, 1.0, 240.0), Transform::from_xyz(0.0, -0.5, 0.0)));
    for transform in pile_positions(count) {
        world.spawn((RigidBody::Dynamic, Collider::cuboid(1.0, 1.0, 1.0), SleepingDisabled, transform));
    }
    app
}
