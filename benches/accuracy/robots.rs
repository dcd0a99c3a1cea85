//! Public robots move from one pose to another and back. Each engine's error is measured, and its speed at that error.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::time::Instant;

use fourfold::prelude::*;
use fourfold::{JointValues, Kinematics, Result, RobotPhysics};
use serde::{Deserialize, Serialize};

/// The time of each of the two moves, and the steps of both.
const SECONDS: f64 = 2.0;
const STEPS: usize = 240;
const SETTLING: usize = 30;
/// MuJoCo is given at most so many substeps. It is asked for each of these errors in metres, or for fourfold's if that is more. The
/// first is about what fourfold's 32-bit positions can tell.
const MOST_SUBSTEPS: u32 = 256;
const ERRORS: [f64; 3] = [1e-7, 1e-5, 2e-3];

#[derive(Serialize)]
struct Task {
    name: &'static str,
    file: PathBuf,
    /// The height at which a free base begins, on a floor. With none the base is fixed.
    height: Option<f32>,
    poses: [Vec<f64>; 2],
}

/// The joints' positions after each 60th of a second, and how many of those were run in a second.
#[derive(Deserialize)]
struct Run {
    positions: Vec<Vec<f64>>,
    rate: f64,
}

fn tasks(folder: &Path) -> [Task; 4] {
    let file = |path: &str| folder.join("example-robot-data/robots").join(path);
    let legs = |bend: f64| [bend, bend, -bend, -bend].into_iter().flat_map(|it| [0.0, it, -2.0 * it]).collect();
    let xarm = [vec![0.0, 0.6, -2.0, 0.0, 0.4, 0.0], vec![1.5, -0.5, -0.9, 1.0, 1.2, -2.0]];
    let panda =
        [vec![0.0, 0.9, 0.0, -0.8, 0.0, 1.7, 0.8, 0.02, 0.02], vec![1.5, -0.6, 0.7, -2.2, -1.0, 2.5, -1.0, 0.02, 0.02]];
    let pendulum = file("double_pendulum_description/urdf/double_pendulum.urdf");
    [
        Task { name: "xArm 6", file: folder.join("xarm/xarm6_robot.urdf"), height: None, poses: xarm },
        Task { name: "Panda", file: file("panda_description/urdf/panda.urdf"), height: None, poses: panda },
        Task { name: "Double pendulum", file: pendulum, height: None, poses: [vec![0.0, 0.0], vec![1.5, -2.0]] },
        Task {
            name: "Solo 12",
            file: file("solo_description/robots/solo12.urdf"),
            height: Some(0.24),
            poses: [legs(0.8), legs(1.1)],
        },
    ]
}

fn named(tree: &Kinematics, values: impl IntoIterator<Item = f64>) -> JointValues {
    tree.joints().map(|joint| joint.name.clone()).zip(values).collect()
}

impl Task {
    /// The furthest that a link was from where it should have been, as seen from the base.
    fn error(&self, tree: &Kinematics, run: &Run) -> Result<f64> {
        let mut worst = if run.positions.len() == STEPS { 0.0 } else { f64::INFINITY };
        for (step, positions) in run.positions.iter().enumerate() {
            let x = 1.0 - ((step + 1) as f64 / 60.0 / SECONDS - 1.0).abs();
            let share = x * x * x * (10.0 - 15.0 * x + 6.0 * x * x);
            let planned = self.poses[0].iter().zip(&self.poses[1]).map(|(start, end)| start + (end - start) * share);
            let [planned, found] = [tree.at(named(tree, planned))?, tree.at(named(tree, positions.iter().copied()))?];
            for ((_, a), (_, b)) in planned.link_poses().zip(found.link_poses()) {
                worst = worst.max((a[0] - b[0]).hypot(a[1] - b[1]).hypot(a[2] - b[2]));
            }
        }
        Ok(worst)
    }

    fn run(&self, model: &Model, copies: usize) -> Result<Run> {
        let (tree, mut world, mut robots) = (model.kinematics()?, World::new(), Vec::new());
        let [start, end] = self.poses.clone().map(|pose| named(tree, pose));
        world.set_paused(true);
        if self.height.is_some() {
            world.spawn((Transform::at(0.0, -0.5, 0.0), Collider::cuboid(60.0, 1.0, 60.0)))?;
        }
        for copy in 0..copies {
            let place = Transform::at((copy % 10) as f32 * 2.5, self.height.unwrap_or(0.0), (copy / 10) as f32 * 2.5);
            let robot = world.spawn_model(model, (place, self.height.map(|_| RobotPhysics::FreeBase)))?;
            world.robot_mut(robot)?.set_positions(&start)?;
            robots.push(robot);
        }
        let (last, (film, frames)) = (robots[copies - 1], std::sync::mpsc::channel());
        world.add_system("read", Priority::LAST, move |world| {
            _ = film.send(world.robot(last)?.positions().values().collect());
            Ok(())
        });
        let mut runtime = Runtime::builder(world).mode(Mode::MainThread).solver_threads(1).start()?;
        runtime.step(SETTLING as u64)?;
        let began = Instant::now();
        for pose in [end, start] {
            let robots = robots.clone();
            runtime.try_edit(move |world| {
                robots.iter().try_for_each(|&it| world.robot_mut(it)?.move_to(&pose, SECONDS).map(drop))
            })?;
            runtime.step(STEPS as u64 / 2)?;
        }
        Ok(Run {
            rate: STEPS as f64 / began.elapsed().as_secs_f64(),
            positions: frames.try_iter().skip(SETTLING).collect(),
        })
    }

    /// The fastest of three.
    fn best_run(&self, model: &Model, copies: usize) -> Result<Run> {
        (0..2).try_fold(self.run(model, copies)?, |best, _| {
            self.run(model, copies).map(|run| if run.rate > best.rate { run } else { best })
        })
    }
}

pub(crate) fn compare(folder: &Path, python: Option<&Path>, filter: &str) -> Result<(), Box<dyn Error>> {
    println!(
        "| Robot | Engine | Substeps | Error, mm | Steps a second, one | With 100 |\n| --- | --- | --- | --- | --- | --- |"
    );
    for task in tasks(folder).iter().filter(|task| task.name.contains(filter)) {
        let model = Model::load(&task.file)?;
        let (name, tree) = (task.name, model.kinematics()?);
        let [one, hundred] = [task.best_run(&model, 1)?, task.best_run(&model, 100)?];
        let error = task.error(tree, &one)?.max(task.error(tree, &hundred)?);
        println!("| {name} | fourfold | | {:.4} | {:.0} | {:.1} |", error * 1e3, one.rate, hundred.rate);

        let Some(python) = python else { continue };
        let joints = Vec::from_iter(tree.joints().map(|joint| &*joint.name));
        let theirs = |substeps: u32, copies: &str| {
            super::run_peer::<Run>(python, ["robots.py", copies], &(task, &joints, substeps))
        };
        let mut tried = Vec::new();
        for substeps in (0..=MOST_SUBSTEPS.ilog2()).map(|power| 1 << power) {
            let run = theirs(substeps, "1")?;
            tried.push((substeps, task.error(tree, &run)?, run.rate));
            if tried[tried.len() - 1].1 <= error.max(ERRORS[0]) {
                break;
            }
        }
        let first_within = |most: f64| tried.iter().position(|it| it.1 <= most.max(error)).unwrap_or(tried.len() - 1);
        let mut rows = ERRORS.map(first_within).to_vec();
        rows.dedup();
        for (substeps, error, rate) in rows.into_iter().map(|row| tried[row]) {
            println!(
                "| | MuJoCo | {substeps} | {:.4} | {rate:.0} | {:.1} |",
                error * 1e3,
                theirs(substeps, "100")?.rate
            );
        }
    }
    Ok(())
}
