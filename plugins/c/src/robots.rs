//! A robot's joints, by their names.

use std::ffi::c_char;

use fourfold::commands::SetJointPositions;
use fourfold::{Error, ErrorCode, JointValues, Result};

use crate::boundary::{FourfoldStatus, Output, guarded, invalid, list, text};
use crate::handles::{FourfoldNode, FourfoldRuntime, Instance, node_id};

/// Positions that the joints' servos go to and hold, within the limits of the robot's file.
pub const FOURFOLD_JOINT_POSITIONS: u32 = 0;
/// Speeds that they hold.
pub const FOURFOLD_JOINT_VELOCITIES: u32 = 1;
/// Torques or forces that their motors apply.
pub const FOURFOLD_JOINT_EFFORTS: u32 = 2;
/// Positions that they are put at, as from the encoders of a real robot. Setting these costs a recording only its own data.
pub const FOURFOLD_JOINT_READINGS: u32 = 3;

unsafe fn names(joints: *const *const c_char, count: usize) -> Result<Vec<String>> {
    unsafe { list(joints, count, "joints") }?.iter().map(|&name| Ok(unsafe { text(name, "joints") }?.into())).collect()
}

fn unknown(kind: u32) -> Error {
    invalid(format!("there is no kind {kind} of values for joints"))
}

/// Commands some joints of a robot, which is the node that `fourfold_spawn_file` gave for a URDF file. `kind` is one of
/// `FOURFOLD_JOINT_*`. World call.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fourfold_set_joints(
    runtime: FourfoldRuntime,
    robot: FourfoldNode,
    kind: u32,
    joints: *const *const c_char,
    count: usize,
    values: *const f64,
) -> FourfoldStatus {
    guarded(|| {
        let (instance, robot, names) = (Instance::of(runtime)?, node_id(robot)?, unsafe { names(joints, count) }?);
        let values =
            JointValues::from_iter(names.into_iter().zip(unsafe { list(values, count, "values") }?.iter().copied()));
        match kind {
            FOURFOLD_JOINT_POSITIONS => instance.edit(move |world| world.robot_mut(robot)?.command_positions(values)),
            FOURFOLD_JOINT_VELOCITIES => instance.edit(move |world| world.robot_mut(robot)?.command_velocities(values)),
            FOURFOLD_JOINT_EFFORTS => instance.edit(move |world| world.robot_mut(robot)?.command_efforts(values)),
            FOURFOLD_JOINT_READINGS => {
                let checked = instance.query(move |world| world.robot(robot)?.with(&values).map(|_| values))?;
                instance.send(SetJointPositions::new(robot, checked))
            }
            _ => Err(unknown(kind)),
        }
    })
}

/// Reads what some joints of a robot are doing. `kind` is one of `FOURFOLD_JOINT_*`. World call.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fourfold_get_joints(
    runtime: FourfoldRuntime,
    robot: FourfoldNode,
    kind: u32,
    joints: *const *const c_char,
    count: usize,
    values: *mut f64,
) -> FourfoldStatus {
    guarded(|| {
        let (instance, robot, names) = (Instance::of(runtime)?, node_id(robot)?, unsafe { names(joints, count) }?);
        let output = Output::of_many(values, count, "values")?;
        let all = instance.query(move |world| match kind {
            FOURFOLD_JOINT_POSITIONS | FOURFOLD_JOINT_READINGS => Ok(world.robot(robot)?.positions()),
            FOURFOLD_JOINT_VELOCITIES => Ok(world.robot(robot)?.velocities()),
            FOURFOLD_JOINT_EFFORTS => Ok(world.robot(robot)?.efforts()),
            _ => Err(unknown(kind)),
        })?;
        let lacking = |name| Error::new(ErrorCode::NotFound, format!("the robot has no joint {name:?} that moves"));
        let found = names.iter().map(|name| all.get(name).ok_or_else(|| lacking(name))).collect::<Result<Vec<_>>>()?;
        unsafe { output.put(found) };
        Ok(())
    })
}
