//! The viewer's floor for a robot, and its slider for each joint.

use std::f64::consts::PI;

use fourfold::prelude::*;
use fourfold::ui::{Layout, Menu, ScrollView, Selected, Slider, ValueChanged};
use fourfold::{Result, Robot, RobotPhysics};
use serde::{Deserialize, Serialize};

const PHYSICS: [(&str, RobotPhysics); 3] = [
    ("Fixed base", RobotPhysics::FixedBase),
    ("Free base", RobotPhysics::FreeBase),
    ("No dynamics", RobotPhysics::Kinematic),
];
/// The least time that a joint takes to follow its slider.
const SECONDS: f64 = 0.3;
/// The height of a slider with its gap, and how many are shown at once.
const ROW: f32 = 50.0;
const MOST_ROWS: usize = 9;

/// It is on a slider, or with no joint on the menu.
#[derive(Clone, Serialize, Deserialize)]
struct RobotControl {
    robot: NodeId,
    joint: Option<String>,
}

impl Component for RobotControl {
    const NAME: &'static str = "viewer.RobotControl";
}

/// Puts a floor under the lowest of what is drawn or solid.
pub(super) fn add_floor(world: &mut World) -> Result<()> {
    let (low, high) = world.bounds().unwrap_or((Vec3::ZERO, Vec3::ONE));
    let (size, middle) = (low.distance(high).max(0.01), low.midpoint(high));
    let (slab, below) = (Shape::cuboid(4.0 * size, size, 4.0 * size), middle.with_y(low.y - 4.0 * size));
    let solid = world.cast_shape(&slab, below.into(), Vec3::Y, QueryOptions::new())?;
    let top = solid.map_or(low.y, |hit| low.y.min(below.y + size / 2.0 + hit.distance)) - 2e-4 * size;
    let (thickness, paint) = (size / 50.0, Material::new(Color::hex(0x5b6270)).roughness(0.9));
    let floor = world.spawn((Name::new("floor"), Transform::from(middle.with_y(top - thickness / 2.0)), paint))?;
    let solid = Collider::cuboid(40.0 * size, size, 40.0 * size).offset(Vec3::Y * (thickness - size) / 2.0);
    world.insert(floor, (Mesh::cylinder(1.1 * size, thickness), solid.friction(1.0)))
}

pub(super) fn install(world: &mut World) -> Result<()> {
    world.register_component::<RobotControl>()?;
    world.on_any(|world, selected: &Selected| match world.get::<RobotControl>(selected.node) {
        Ok(control) => world.insert(control.robot, PHYSICS[selected.index % PHYSICS.len()].1),
        _ => Ok(()),
    });
    world.on_any(|world, changed: &ValueChanged| {
        let Ok(RobotControl { robot, joint: Some(joint) }) = world.get(changed.node).cloned() else { return Ok(()) };
        let (is_paused, goal) = (world.is_paused(), [(&*joint, changed.value.into())]);
        // The inspector may have removed the robot or the joint.
        _ = world
            .robot_mut(robot)
            .and_then(|mut it| if is_paused { it.set_positions(goal) } else { it.move_to(goal, SECONDS).map(drop) });
        Ok(())
    });
    Ok(())
}

/// Adds the controls of the first robot, if there is one.
pub(super) fn build(world: &mut World, panel: Parent) -> Result<()> {
    let Some((robot, parts)) = world.iter::<Robot>().min_by_key(|&(node, _)| node).map(|(node, it)| (node, it.clone()))
    else {
        return Ok(());
    };
    let (physics, mut menu) = (
        world.get::<RobotPhysics>(robot).copied().unwrap_or_default(),
        Menu::new("Physics", PHYSICS.map(|(name, _)| name)),
    );
    menu.selected = PHYSICS.iter().position(|&(_, known)| known == physics);
    world.spawn((panel, menu, RobotControl { robot, joint: None }))?;
    let joints = Vec::from_iter(parts.kinematics().joints().filter(|joint| joint.mimic.is_none()));
    let is_long = joints.len() > MOST_ROWS;
    let list = is_long
        .then(|| world.spawn((panel, ScrollView::new(), Layout::column().height(MOST_ROWS as f32 * ROW).gap(8.0))));
    let (list, positions) = (list.transpose()?.map_or(panel, Parent), world.robot(robot)?.positions());
    for joint in joints {
        let [low, high] = joint
            .limits
            .filter(|[low, high]| high - low < 1e3)
            .unwrap_or([joint.clamp(-PI), joint.clamp(PI)])
            .map(|it| it as f32);
        if low < high {
            let slider = Slider::new(&*joint.name, low..=high).value((positions[&*joint.name] as f32).clamp(low, high));
            world.spawn((list, slider, RobotControl { robot, joint: Some(joint.name.to_string()) }))?;
        }
    }
    Ok(())
}
