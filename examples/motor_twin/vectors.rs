//! Arrows for the torque, the angular velocity and the force on the bearings.

use std::f32::consts::{FRAC_PI_2, TAU};

use fourfold::Result;
use fourfold::prelude::*;
use fourfold::ui::{Edges, Label, Layout, Panel};

use super::machine::{FLYWHEEL_X, smear};
use super::plant::{MOTOR_CONSTANT, RPM, Readings};
use super::{Showing, is_due};

const THICKNESS: f32 = 0.0028;
const HEAD: f32 = 0.022;
const ARC_RADIUS: f32 = 0.084;
/// The length of an arrow for each unit of what it shows.
const RADIANS_A_NEWTON_METRE: f32 = 0.8;
const METRES_A_NEWTON: f32 = 0.0012;
const METRES_AN_RPM: f32 = 0.05 / 3000.0;

#[derive(Clone, Copy)]
struct Arrow {
    root: NodeId,
    shaft: NodeId,
    head: NodeId,
    caption: NodeId,
}

#[derive(Clone, Copy)]
pub(super) struct Vectors {
    root: NodeId,
    torque: Arrow,
    velocity: Arrow,
    force: Arrow,
}

impl Arrow {
    /// It starts at one place, and has its caption at another.
    fn spawn(world: &mut World, parent: Parent, color: u32, [start, aside]: [Vec3; 2]) -> Result<Self> {
        let (root, ink) = (world.spawn((parent, Transform::from(start)))?, Material::unlit(Color::hex(color)));
        let shaft = Mesh::merged([(Mesh::cylinder(THICKNESS, 1.0), Transform::at(0.0, 0.5, 0.0))])?;
        let head = Mesh::merged([(Mesh::cone(3.0 * THICKNESS, HEAD), Transform::at(0.0, HEAD / 2.0, 0.0))])?;
        let plate =
            (Panel::new().color(Color::hex(0x10131a).alpha(0.85)), Layout::row().padding(Edges::axes(8.0, 2.0)));
        let plate = world.spawn((parent, Transform::from(aside), Space::PixelBillboard, plate))?;
        Ok(Self {
            root,
            shaft: world.spawn((Parent(root), shaft, ink.clone()))?,
            head: world.spawn((Parent(root), head, ink))?,
            caption: world.spawn((Parent(plate), Label::new("").color(Color::hex(color)).scale(0.9)))?,
        })
    }

    fn point(self, world: &mut World, vector: Vec3) -> Result<()> {
        let way = Quat::from_rotation_arc(Vec3::Y, vector.normalize_or(Vec3::Y));
        world.update_transform(self.root, |root| root.rotation = way)?;
        world.update_transform(self.shaft, |shaft| shaft.scale.y = vector.length().max(1e-4))?;
        world.update_transform(self.head, |head| head.position.y = vector.length())
    }

    /// Bends it round the shaft, through an angle.
    fn curl(self, world: &mut World, angle: f32) -> Result<()> {
        let turn = |share: f32| Quat::from_rotation_x(share * angle.abs().clamp(0.02, 0.9 * TAU).copysign(angle));
        let points: Vec<_> = (0..=24).map(|at| turn(at as f32 / 24.0) * Vec3::Y * ARC_RADIUS).collect();
        world.set(self.shaft, Mesh::tube(&points, THICKNESS)?)?;
        let onwards = turn(1.0) * Quat::from_rotation_x(FRAC_PI_2.copysign(angle));
        world.teleport(self.head, Transform::from(points[24]).rotation(onwards))
    }

    fn say(self, world: &mut World, text: String) -> Result<()> {
        world.modify(self.caption, |label: &mut Label| label.text = text)
    }
}

pub(super) fn spawn(world: &mut World) -> Result<Vectors> {
    let (root, at) = (world.spawn(())?, Vec3::new);
    let vectors = Vectors {
        root,
        torque: Arrow::spawn(world, Parent(root), 0xffb02e, [at(FLYWHEEL_X, 0.0, 0.0), at(FLYWHEEL_X, 0.125, -0.02)])?,
        velocity: Arrow::spawn(world, Parent(root), 0x8fb4ff, [at(0.232, 0.0, 0.0), at(0.27, 0.035, 0.0)])?,
        force: Arrow::spawn(world, Parent(root), 0xff5fa8, [at(0.222, 0.0, 0.0), at(0.25, -0.125, 0.03)])?,
    };
    world.add_system("vectors", Priority::LAST, move |world| vectors.follow(world));
    Ok(vectors)
}

impl Vectors {
    fn follow(self, world: &mut World) -> Result<()> {
        let Readings { angle, speed, current, bearing_force, .. } = *world.resource()?;
        // Too fast to follow, the force is caught once a turn, as by a stroboscope.
        let has_come_round = (0.0..speed.abs() * world.time().delta()).contains(&(angle - FRAC_PI_2));
        if has_come_round || smear(world)? < 0.5 {
            self.force.point(world, bearing_force * METRES_A_NEWTON)?;
        }
        if is_due(world, 30) {
            self.torque.curl(world, MOTOR_CONSTANT * current * RADIANS_A_NEWTON_METRE)?;
            self.velocity.point(world, Vec3::X * speed / RPM * METRES_AN_RPM)?;
        }
        if is_due(world, 10) {
            let force = world.transform(self.force.head)?.position.y / METRES_A_NEWTON;
            self.force.say(world, format!("Bearing force {force:.0} N"))?;
            self.torque.say(world, format!("Torque {:.2} N m", MOTOR_CONSTANT * current))?;
            self.velocity.say(world, format!("{speed:.0} rad/s"))?;
        }
        Ok(())
    }

    pub(super) fn show(self, world: &mut World) -> Result<()> {
        world.set_visible(self.root, world.resource::<Showing>()?.vectors)
    }
}
