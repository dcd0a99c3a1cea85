//! What is simulated: a DC motor and its speed controller, a rotor in bearings, sprung mounts, and heat.

use std::f32::consts::TAU;

use fourfold::glam::Mat3;
use fourfold::prelude::*;
use fourfold::{Pid, Result};
use serde::{Deserialize, Serialize};

/// Radians a second in one revolution a minute.
pub(crate) const RPM: f32 = TAU / 60.0;

pub(crate) const SUPPLY: f32 = 48.0;
pub(crate) const CURRENT_LIMIT: f32 = 30.0;
pub(crate) const RESISTANCE: f32 = 0.4;
pub(crate) const INDUCTANCE: f32 = 0.002;
/// Newton metres for each ampere, and volts for each radian a second.
pub(crate) const MOTOR_CONSTANT: f32 = 0.12;
pub(crate) const GAINS: [f32; 3] = [0.3, 2.4, 0.004];

pub(crate) const ROTOR_MASS: f32 = 4.0;
pub(crate) const ROTOR_INERTIA: f32 = 0.012;
/// The fan's torque for each radian a second.
pub(crate) const WINDAGE: f32 = 0.001;
pub(crate) const HOUSING_MASS: f32 = 10.0;
/// Of the four mounts together.
pub(crate) const STIFFNESS: f32 = 80_000.0;
pub(crate) const DAMPING: f32 = 210.0;

/// Each is the sound value and then the faulty one. This is how far the rotor's centre of mass is from its axis.
pub(crate) const ECCENTRICITY: [f32; 2] = [0.02e-3, 0.25e-3];
pub(crate) const BEARING_TORQUE: [f32; 2] = [0.02, 0.3];
pub(crate) const LOAD_TORQUE: [f32; 2] = [0.0, 1.2];

pub(crate) const AMBIENT: f32 = 20.0;
/// Each is the kelvins that a watt raises it by, and its time constant, which is a hundredth of a real motor's.
pub(crate) const WINDING_HEAT: [f32; 2] = [1.1, 12.0];
pub(crate) const BEARING_HEAT: [f32; 2] = [0.9, 8.0];

/// What the operator has asked for.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Settings {
    pub(crate) rpm: f32,
    pub(crate) imbalance: bool,
    pub(crate) friction: bool,
    pub(crate) load: bool,
}

impl Resource for Settings {
    const NAME: &'static str = "Settings";
}

/// In SI units, and degrees Celsius.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Readings {
    pub(crate) angle: f32,
    pub(crate) speed: f32,
    pub(crate) voltage: f32,
    pub(crate) current: f32,
    /// Of the housing on its mounts.
    pub(crate) displacement: f32,
    /// What the rotor does to the bearings.
    pub(crate) bearing_force: Vec3,
    pub(crate) winding_temperature: f32,
    pub(crate) bearing_temperature: f32,
}

impl Resource for Readings {
    const NAME: &'static str = "Readings";
}

#[derive(Clone, Serialize, Deserialize)]
struct Controller(Pid);

impl Resource for Controller {
    const NAME: &'static str = "Controller";
}

/// The shaft lies along X, through the origin.
#[derive(Clone, Copy)]
pub(super) struct Plant {
    /// The physics world, whose node can be moved without disturbing it.
    pub(super) bench: NodeId,
    pub(super) housing: NodeId,
    pub(super) rotor: NodeId,
    bearings: NodeId,
    mounts: NodeId,
}

pub(super) fn spawn(world: &mut World) -> Result<Plant> {
    let physics = PhysicsWorld::new_3d().sleep(None);
    let sag = (HOUSING_MASS + ROTOR_MASS) * physics.gravity.length() / STIFFNESS;
    let bench = world.spawn(physics)?;
    let body = |mass, moments| (Parent(bench), Body::dynamic().mass(mass).inertia(Mat3::from_diagonal(moments)));
    let housing = world.spawn(body(HOUSING_MASS, Vec3::new(0.05, 0.08, 0.08)))?;
    let rotor = world.spawn(body(ROTOR_MASS, Vec3::new(ROTOR_INERTIA, 0.04, 0.04)))?;
    let mounts = world.spawn(Joint::slider(None, housing, Vec3::ZERO, Vec3::Y).sprung(STIFFNESS, DAMPING, sag))?;
    let bearings = world.spawn(Joint::hinge(housing, rotor, Vec3::ZERO, Vec3::X))?;
    let plant = Plant { bench, housing, rotor, bearings, mounts };

    let [kp, ki, kd] = GAINS;
    world.insert_resource(Controller(Pid::new(kp, ki, kd)))?;
    world.insert_resource(Readings {
        winding_temperature: AMBIENT,
        bearing_temperature: AMBIENT,
        ..Readings::default()
    })?;
    plant.set(world, Settings { rpm: 3000.0, imbalance: false, friction: false, load: false })?;
    world.add_system("drive", Priority::FORCES, move |world| plant.drive(world));
    world.add_system("measure", Priority::SENSORS, move |world| plant.measure(world));
    Ok(plant)
}

impl Plant {
    pub(super) fn set(self, world: &mut World, settings: Settings) -> Result<()> {
        let heavy_side = Vec3::Y * ECCENTRICITY[usize::from(settings.imbalance)];
        world.modify(self.rotor, |body: &mut Body| *body = body.center_of_mass(heavy_side))?;
        // A joint's motor with no speed is a brake, which is how dry friction acts.
        let braking = BEARING_TORQUE[usize::from(settings.friction)] + LOAD_TORQUE[usize::from(settings.load)];
        world.modify(self.bearings, |joint: &mut Joint| *joint = joint.motor(0.0, braking))?;
        world.insert_resource(settings)
    }

    fn drive(self, world: &mut World) -> Result<()> {
        let (dt, wanted) = (world.time().delta(), world.resource::<Settings>()?.rpm * RPM);
        let Readings { speed, current, .. } = *world.resource()?;
        let (emf, headroom) = (MOTOR_CONSTANT * speed, RESISTANCE * CURRENT_LIMIT);
        let Controller(pid) = world.resource_mut()?;
        *pid = pid.output_limits((emf - headroom).max(-SUPPLY), (emf + headroom).min(SUPPLY));
        let voltage = pid.update(wanted, speed, dt)?;

        // L di/dt = V - R i - K w, by the implicit method.
        let current = (INDUCTANCE * current + dt * (voltage - emf)) / (INDUCTANCE + dt * RESISTANCE);
        world.body_mut(self.rotor)?.apply_torque(Vec3::X * (MOTOR_CONSTANT * current - WINDAGE * speed))?;
        let readings = world.resource_mut::<Readings>()?;
        (readings.voltage, readings.current) = (voltage, current);
        Ok(())
    }

    fn measure(self, world: &mut World) -> Result<()> {
        let (dt, bearings, mounts) = (world.time().delta(), world.joint(self.bearings)?, world.joint(self.mounts)?);
        let rubbing = BEARING_TORQUE[usize::from(world.resource::<Settings>()?.friction)] * bearings.speed.abs();
        let pointer = world.transform(self.rotor)?.rotation * Vec3::Y;
        let it = world.resource_mut::<Readings>()?;
        (it.angle, it.speed) = (Vec2::new(pointer.y, pointer.z).to_angle(), bearings.speed);
        (it.displacement, it.bearing_force) = (mounts.position, -bearings.force);
        let warm = |temperature: &mut f32, watts: f32, [rise, lag]: [f32; 2]| {
            *temperature += (AMBIENT + watts * rise - *temperature) * dt / lag;
        };
        warm(&mut it.winding_temperature, RESISTANCE * it.current * it.current, WINDING_HEAT);
        warm(&mut it.bearing_temperature, rubbing, BEARING_HEAT);
        Ok(())
    }
}
