//! An arm picks boxes off a conveyor with a suction cup, and stacks them on a pallet. A lidar tells it where each box is.
//! Drag the gizmo to lead the arm by hand, or the slider to go back in time. `--urdf FILE` uses another arm, of about a metre's reach.

use std::f32::consts::{FRAC_PI_2, PI};
use std::path::PathBuf;

use clap::Parser;
use fourfold::prelude::*;
use fourfold::ui::{Activated, Axis, Button, Chart, Edges, Gizmo, GizmoMoved, Label, Layout, Length, Panel, Series};
use fourfold::ui::{Slider, ValueChanged};
use fourfold::{Configuration, History, JointTrajectory, JointValues, Lidar, Panorama, PointCloud, RangeScan, Result};
use fourfold::{RobotJointKind, Scanned, Shadows};
use serde::{Deserialize, Serialize};

/// In metres: a box's edge, the cup's length, the middles of the belt's end and of the pallet, and the height of a swing between them.
const BOX: f32 = 0.08;
const CUP: f32 = 0.04;
const PICK: Vec3 = Vec3::new(0.48, 0.14, 0.0);
const PALLET: Vec3 = Vec3::new(0.0, 0.04, 0.46);
const SWING: f32 = 0.34;
const LIDAR: Vec3 = Vec3::new(PICK.x, PICK.y + 0.05, 0.16);
/// Where the cup lets a box go, from the middle of its slot.
const SEAT: Vec3 = Vec3::new(0.0, BOX / 2.0 + 0.0005, 0.0);
const PALLET_LOAD: usize = 12;
const HISTORY_SECONDS: u64 = 30;

#[derive(Parser)]
struct Arguments {
    /// An arm to use in place of the example's own
    #[arg(long, value_name = "FILE")]
    urdf: Option<PathBuf>,
    #[command(flatten)]
    options: Options,
}

/// What the cell is doing, and has done. It is a resource, so the history and recordings have it.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Job {
    is_led_by_hand: bool,
    is_reaching: bool,
    needs_box: bool,
    /// The joint that holds a box to the cup.
    grip: Option<NodeId>,
    pallet: Vec<NodeId>,
    pub(crate) cycles: u32,
    pub(crate) dropped: usize,
}

impl Resource for Job {
    const NAME: &'static str = "Job";
}

/// A six-joint arm, as URDF. Each link is a rod from its joint to the next.
pub(crate) fn own_arm() -> Result<Model> {
    let mut urdf = String::from("<robot name='arm'><link name='link0'/>");
    let links = [
        ("waist", "0 0 1", "0 0 0.03", 0.0, [0.07, 0.22], 150.0),
        ("shoulder", "0 1 0", "0 0 0.22", 0.0, [0.052, 0.38], 150.0),
        ("elbow", "0 1 0", "0 0 0.38", FRAC_PI_2, [0.044, 0.16], 80.0),
        ("forearm", "0 0 1", "0 0 0.16", 0.0, [0.036, 0.2], 25.0),
        ("wrist", "0 1 0", "0 0 0.2", FRAC_PI_2, [0.03, 0.07], 25.0),
        ("flange", "0 0 1", "0 0 0.07", 0.0, [0.024, 0.02], 25.0),
    ];
    for (parent, (name, axis, place, bend, [radius, length], effort)) in links.into_iter().enumerate() {
        let (child, mass) = (parent + 1, 1200.0 * PI * radius * radius * length);
        let (across, along) = (mass * (3.0 * radius * radius + length * length) / 12.0, mass * radius * radius / 2.0);
        let middle = format!("<origin xyz='0 0 {}'/>", length / 2.0);
        let rod = format!("{middle}<geometry><cylinder radius='{radius}' length='{length}'/></geometry>");
        let (hub, roll) = (radius * 1.22, if axis == "0 1 0" { FRAC_PI_2 } else { 0.0 });
        let width = if roll == 0.0 { 0.5 * radius } else { 2.9 * radius };
        urdf += &format!(
            "<joint name='{name}' type='revolute'><parent link='link{parent}'/><child link='link{child}'/><axis xyz='{axis}'/>
               <origin xyz='{place}' rpy='0 {bend} 0'/><limit lower='-3' upper='3' velocity='3' effort='{effort}'/></joint>
             <link name='link{child}'><collision>{rod}</collision>
               <inertial>{middle}<mass value='{mass}'/><inertia ixx='{across}' iyy='{across}' izz='{along}'/></inertial>
               <visual>{rod}<material name='paint'><color rgba='0.98 0.52 0.1 1'/></material></visual>
               <visual><origin rpy='{roll} 0 0'/><geometry><cylinder radius='{hub}' length='{width}'/></geometry>
                 <material name='steel'><color rgba='0.2 0.22 0.26 1'/></material></visual></link>"
        );
    }
    Model::from_urdf(&format!(
        "{urdf}<link name='tool'/><joint name='tool' type='fixed'><parent link='link6'/><child link='tool'/>
           <origin xyz='0 0 0.02' rpy='0 0 {PI}'/></joint></robot>"
    ))
}

fn block(middle: Vec3, [x, y, z]: [f32; 3], color: u32) -> (Transform, Mesh, Material, Collider) {
    let paint = Material::new(Color::hex(color)).roughness(0.8);
    (middle.into(), Mesh::cuboid(x, y, z), paint, Collider::cuboid(x, y, z))
}

/// Where the middle of the nth box on the pallet belongs.
fn slot(index: usize) -> Vec3 {
    let [across, along, up] = [index % 3, index / 3 % 2, index / 6].map(|it| it as f32);
    PALLET + Vec3::new((across - 1.0) * (BOX + 0.012), (up + 0.5) * BOX, (along - 0.5) * (BOX + 0.012))
}

fn feed_box(world: &mut World) -> Result<()> {
    let start = PICK + Vec3::new(world.random().range(-0.04..0.04), BOX / 2.0, -0.85);
    let color = [0xd9a566, 0x35c9a5, 0x3f9bff, 0xe8ecf4][world.random().index(4)];
    world.spawn((block(start, [BOX; 3], color), Body::dynamic().mass(0.5))).map(drop)
}

fn scenery(world: &mut World) -> Result<()> {
    let sky = Environment::default().panorama(Panorama::studio()).intensity(1.1);
    world.set_environment(sky.background(Color::hex(0x2b3447), Color::hex(0x11141c)))?;
    world.spawn(Light::sun().direction(Vec3::new(-0.3, -0.85, -0.4)).shadows(Shadows::new().reach(6.0).cascades(1)))?;
    let orbit = Orbit::around(Vec3::new(0.4, 0.16, -0.24)).distance(2.6).angles(0.95, 0.42);
    world.spawn((Camera::perspective().fov(0.55), orbit))?;
    world.spawn(block(Vec3::new(0.1, -0.02, -0.15), [1.5, 0.04, 1.9], 0x4b5468))?;
    world.spawn(block(Vec3::new(-0.62, 0.14, -0.15), [0.02, 0.28, 1.86], 0xffc145))?;
    world.spawn(block(PALLET / Vec3::new(1.0, 2.0, 1.0), [0.34, PALLET.y, 0.25], 0x9a7448))?;
    world.spawn(block(Vec3::new(PICK.x, 0.06, -0.4), [0.25, 0.12, 1.18], 0x8b95a9))?;
    world.spawn(block(PICK + Vec3::new(0.0, -0.002, 0.11), [0.25, 0.04, 0.14], 0xffc145))?;
    let (place, mesh, paint, belt) = block(PICK - Vec3::new(0.0, 0.01, 0.46), [0.2, 0.02, 1.0], 0x1c2029);
    world.spawn((place, mesh, paint, belt.surface_velocity(Vec3::Z * 0.4))).map(drop)
}

#[derive(Clone)]
struct Cell {
    arm: NodeId,
    /// The link that has the cup, and the turn from its +Z to the way that the cup faces.
    tool: String,
    mount: Quat,
    lidar: NodeId,
    /// Inverse kinematics begins here each time, so that an arm with a spare joint does not drift.
    home: JointValues,
}

impl Cell {
    /// The joints' positions that put the cup's rim on a point, facing down. It is turned by a quarter over the pallet.
    fn reach(&self, from: &Configuration<'_>, point: Vec3) -> Result<JointValues> {
        let turn = Quat::from_rotation_y(if point.z > point.x { -FRAC_PI_2 } else { 0.0 });
        from.inverse_kinematics(&self.tool, facing_down(point, turn, self.mount))
    }

    fn rim(&self, world: &World) -> Result<Vec3> {
        Ok(world.robot(self.arm)?.link_pose(&self.tool)?.matrix().transform_point3(self.mount * Vec3::Z * CUP))
    }

    /// Lifts the cup, swings it across, and lowers it straight onto a point.
    fn travel(&self, world: &mut World, to: Vec3) -> Result<()> {
        let (from, mut trajectory) = (self.rim(world)?, JointTrajectory::new());
        let mut pose = (*world.robot(self.arm)?).clone();
        // It draws back as it rises, so that a box does not rub on the stop.
        let up = from.with_y(SWING) - Vec3::Z * if from.z < from.x { 0.03 } else { 0.0 };
        let (over, mut time) = (to.with_y(SWING), 0.0);
        for (seconds, point) in [(0.7, up), (1.3, over), (0.4, over.lerp(to, 0.6)), (0.4, to)] {
            let from = if point.y == SWING { pose.with(&self.home)? } else { pose.clone() };
            let positions = self.reach(&from, point)?;
            time += pose.least_time_to(&positions)?.max(seconds);
            (pose, trajectory) = (pose.with(&positions)?, trajectory.waypoint(time, positions));
        }
        world.robot_mut(self.arm)?.follow(&trajectory)
    }

    /// The middle of the top of the box at the belt's end, if the lidar sees one there.
    fn waiting_box(&self, world: &World) -> Option<Vec3> {
        let seen = world.get::<RangeScan>(self.lidar).ok()?.points().map(|point| point + LIDAR - PICK);
        let face = Vec::from_iter(seen.filter(|it| it.x.abs() < 0.1 && (it.z - BOX / 2.0).abs() < 0.001));
        Some(PICK + Vec3::new(face.first()?.x.midpoint(face.last()?.x), BOX, 0.0))
    }

    /// Begins the next move, once the last has ended.
    fn work(&self, world: &mut World) -> Result<()> {
        let rim = self.rim(world)?;
        // The next box sets off when the last is clear of the belt, however slow the arm is.
        if rim.y > PICK.y + 2.0 * BOX && std::mem::take(&mut world.resource_mut::<Job>()?.needs_box) {
            feed_box(world)?;
        }
        let mut job = world.resource::<Job>()?.clone();
        if job.is_led_by_hand || world.robot(self.arm)?.is_following() {
            return Ok(());
        }
        if let Some(grip) = job.grip.take_if(|_| rim.distance(slot(job.pallet.len()) + SEAT) < 0.002) {
            job.pallet.push(world.get::<Joint>(grip)?.body);
            job.cycles += 1;
            world.despawn(grip)?;
        } else if std::mem::take(&mut job.is_reaching) {
            let under =
                world.cast_ray(Ray::new(rim + Vec3::Y * 0.002, Vec3::NEG_Y), QueryOptions::new().reach(0.004))?;
            let Some(picked) = under.and_then(|hit| hit.body) else { return world.insert_resource(job) };
            job.grip = Some(world.spawn(Joint::fixed(world.robot(self.arm)?.body(&self.tool)?, picked, rim))?);
            job.needs_box = true;
            if job.pallet.len() == PALLET_LOAD {
                for (index, shipped) in job.pallet.drain(..).enumerate() {
                    job.dropped += usize::from(world.transform(shipped)?.position.distance(slot(index)) > 0.005);
                    world.despawn(shipped)?;
                }
            }
        }
        if let Some(to) = job.grip.map(|_| slot(job.pallet.len()) + SEAT).or_else(|| self.waiting_box(world)) {
            job.is_reaching = job.grip.is_none();
            self.travel(world, to)?;
        }
        world.insert_resource(job)
    }
}

fn facing_down(rim: Vec3, turn: Quat, mount: Quat) -> Transform {
    Transform::from(rim + Vec3::Y * CUP).rotation(turn * Quat::from_rotation_x(FRAC_PI_2) * mount.inverse())
}

fn lead_by_hand(world: &mut World, is_led: bool) -> Result<()> {
    world.forget_future();
    world.set_paused(false);
    world.resource_mut::<Job>().map(|job| job.is_led_by_hand = is_led)
}

/// The charts of the motors' torques, and the controls.
fn panel(world: &mut World, arm: NodeId, joints: Vec<String>) -> Result<()> {
    let place = Layout::column().pinned(Edges { start: Length::Auto, ..16.0.into() }).width(350.0);
    let card = Parent(world.spawn((Panel::new(), place.padding(14.0).gap(10.0)))?);
    let (count, mut charts) = (world.spawn((card, Label::heading("")))?, Vec::new());
    for (title, names) in ["Arm torques", "Wrist torques"].into_iter().zip(joints.chunks(joints.len().div_ceil(2))) {
        let chart = Chart::new(title).x(Axis::new("s").latest(12.0)).y(Axis::new("N m").at_least(-1.0..=1.0));
        let chart = names.iter().fold(chart, |chart, name| chart.series(Series::new(name)));
        charts.push((world.spawn((card, chart, Layout::column().grow(1.0)))?, names.to_vec()));
    }
    let (scrubber, run) = (world.spawn(card)?, world.spawn((card, Button::new("Run").primary(true)))?);
    let show = move |world: &mut World| {
        let (job, behind) = (world.resource::<Job>()?, world.history().end() - world.time().step());
        world.set(count, Label::heading(format!("{} stacked, {} dropped", job.cycles, job.dropped)))?;
        world.set(
            scrubber,
            Slider::new("History, s", -(HISTORY_SECONDS as f32)..=0.0).step(0.1).value(behind as f32 / -60.0),
        )
    };
    world.on(scrubber, move |world, slid: &ValueChanged| {
        let (first, present) = world.history().into_inner();
        world.set_paused(true);
        world.seek(present.saturating_sub((slid.value * -60.0) as u64).max(first)).and_then(|()| show(world))
    })?;
    world.on(run, |world, _: &Activated| lead_by_hand(world, false))?;
    world.add_system("panel", Priority::LAST, move |world| {
        let (now, efforts) = (world.time().elapsed(), world.robot(arm)?.efforts());
        for (chart, names) in &charts {
            world.modify(*chart, |chart: &mut Chart| chart.push(now, names.iter().map(|name| efforts[name])))?;
        }
        show(world)
    });
    show(world)
}

pub(crate) fn build(model: &Model) -> Result<World> {
    let (mut world, tree) = (World::new(), model.kinematics()?);
    // The tool is the last link that the most hinges turn, and no slider moves. A frame with no mass goes before a finger.
    let chains = tree.links().iter().filter_map(|link| Some((link, tree.chain(&link.name).ok()?)));
    let chains = chains.filter(|(_, chain)| chain.iter().all(|joint| joint.kind == RobotJointKind::Revolute));
    let tool = chains.max_by_key(|(link, chain)| (chain.len(), link.inertial.mass == 0.0));
    let (tool, chain) = tool.map(|(link, chain)| (link.name.to_string(), chain)).expect("nothing moves the root");
    let joints = Vec::from_iter(chain.iter().map(|joint| joint.name.to_string()));

    scenery(&mut world).and_then(|()| feed_box(&mut world))?;
    let (arm, dark) = (world.spawn_model(model, ())?, Material::new(Color::hex(0x14171d)));
    // The cup faces away from the last joint.
    let (tip, hand) = (world.robot(arm)?.link(&tool)?, world.robot(arm)?.body(&tool)?);
    let inwards = Vec3::from((world.world_matrix(tip)?.inverse() * world.world_matrix(hand)?).translation);
    let mount = Quat::from_rotation_arc(Vec3::Z, if inwards.length() > 0.01 { -inwards.normalize() } else { Vec3::Z });
    let on_tool = Transform::from(mount * Vec3::Z * CUP / 2.0).rotation(mount * Quat::from_rotation_x(-FRAC_PI_2));
    world.spawn((Parent(tip), on_tool, Mesh::cone(0.028, CUP), dark.clone()))?;
    let lidar = world.spawn((Transform::from(LIDAR), Lidar::new(720).range(0.02, 3.0).rate(20.0)))?;
    world.spawn((Parent(lidar), Transform::at(0.0, -0.01, 0.0), Mesh::cylinder(0.018, 0.05), dark))?;
    world.on(lidar, |world, &Scanned { node, .. }| {
        let points = PointCloud::new(world.get::<RangeScan>(node)?.points().map(|point| point * 0.995))?;
        world.set(node, points.size(3.0).color(Color::hex(0xff3355)))
    })?;

    // Of the ways to reach the belt, it begins with the one that keeps the elbow up.
    let (mut cell, home) = (Cell { arm, tool, mount, lidar, home: JointValues::default() }, PICK.with_y(SWING));
    let (robot, mut ways) = (world.robot(arm)?, Vec::new());
    for lean in [0.0, -1.0, 1.0] {
        let positions = cell.reach(&robot.with(Vec::from_iter(joints.get(1).map(|name| (&**name, lean))))?, home)?;
        ways.push(((robot.with(&positions)?.center_of_mass().y * -200.0) as i32, positions));
    }
    (_, cell.home) = ways.into_iter().min_by_key(|(depth, _)| *depth).expect("there are three");
    world.robot_mut(arm)?.set_positions(&cell.home)?;

    let target = world.spawn((Transform::at(0.3, 0.36, -0.42), Mesh::sphere(0.012), Material::unlit(Color::WHITE)))?;
    let (gizmo, tool) = (world.spawn(Gizmo::of([target]))?, cell.tool.clone());
    world.on(gizmo, move |world, _: &GizmoMoved| {
        let goal = facing_down(world.transform(target)?.position, Quat::IDENTITY, mount);
        let positions = world.robot(arm)?.closest_reach(&tool, goal)?;
        world.robot_mut(arm)?.move_to(positions, 0.3).and_then(|_| lead_by_hand(world, true))
    })?;
    world.insert_resource(Job::default())?;
    world.add_system("work", Priority::UPDATE, move |world| cell.work(world));
    world.set_history(History::new(HISTORY_SECONDS * 60))?;
    panel(&mut world, arm, joints).map(|()| world)
}

fn main() -> Result<()> {
    let Arguments { urdf, options } = Arguments::parse();
    let model = urdf.map_or_else(own_arm, Model::load)?;
    Runtime::builder(build(&model)?).title("Robot cell").options(options).run()
}
