//! A file's joints, with their limits and their ties to each other.

use std::collections::HashMap;

use fourfold_core::Result;
use fourfold_import::refusal;
use fourfold_kinematics::RobotJointKind::{Fixed, Floating, Prismatic, Revolute};
use fourfold_kinematics::{Configuration, Mimic, Pose, RobotJoint, RobotLink};
use glam::DVec3;

use super::xml::Element;
use crate::Model;

/// Exporters write such numbers for a limit that there is not.
const UNLIMITED: f64 = 1e9;

/// One joint, or for a planar or a spherical one three in a row. Their parents are yet to be set.
pub(super) fn read(element: &Element, link: &str, model: &mut Model) -> Result<Vec<RobotJoint>> {
    let (name, kind, origin) = (element.required("name")?, element.required("type")?, element.origin()?);
    let axis = || {
        let given = element.first("axis").map(|axis| axis.numbers("xyz")).transpose()?.flatten();
        given.map_or(DVec3::X, DVec3::from).try_normalize().ok_or_else(|| refusal("its axis is zero"))
    };
    let parts = match kind {
        "fixed" => return Ok(vec![RobotJoint::new(name.into(), Fixed, 0, origin, DVec3::X)]),
        "floating" => return Ok(vec![RobotJoint::new(name.into(), Floating, 0, origin, DVec3::X)]),
        "revolute" | "continuous" => vec![("", Revolute, axis()?)],
        "prismatic" => vec![("", Prismatic, axis()?)],
        "planar" => {
            let normal = axis()?;
            let first = DVec3::AXES[(normal.abs().max_position() + 1) % 3].reject_from_normalized(normal).normalize();
            vec![("_x", Prismatic, first), ("_y", Prismatic, normal.cross(first)), ("_angle", Revolute, normal)]
        }
        "spherical" => vec![("_x", Revolute, DVec3::X), ("_y", Revolute, DVec3::Y), ("_z", Revolute, DVec3::Z)],
        _ => return Err(refusal(format!("its type {kind:.40} is not one of URDF's"))),
    };
    let mut warn = |what: &str| model.add_omission(format!("the joint {name:?} of the link {link:?} {what}"));
    let value = |of: &'static str, key: &str| -> Result<Option<f64>> {
        match element.first(of).map(|it| it.list(key)).transpose()?.as_deref() {
            None | Some([]) => Ok(None),
            Some(&[value]) => Ok(Some(value)),
            Some(_) => Err(refusal(format!("the {key} of <{of}> must be one number"))),
        }
    };
    let range = [value("limit", "lower")?, value("limit", "upper")?].map(Option::unwrap_or_default);
    let limits = match range {
        _ if !matches!(kind, "revolute" | "prismatic") => None,
        [low, high] if low <= -UNLIMITED && high >= UNLIMITED => None,
        [low, high] if low > high || range == [0.0; 2] => {
            warn(&format!("has the limits {low} to {high}, so it is given none"));
            None
        }
        _ => Some(range.map(|limit| limit.clamp(-UNLIMITED, UNLIMITED))),
    };
    let most = [value("limit", "velocity")?, value("limit", "effort")?];
    let is_zero = most.map(|limit| limit.is_some_and(|limit| limit <= 0.0));
    if is_zero != [false; 2] && element.first("mimic").is_none() {
        let which = if is_zero == [true; 2] {
            "speed and effort"
        } else if is_zero[0] {
            "speed"
        } else {
            "effort"
        };
        warn(&format!("has a limit of zero on its {which}, so it is given none"));
    }
    let [max_speed, max_effort] = most.map(|limit| limit.filter(|&limit| limit > 0.0 && limit < UNLIMITED));
    let losses = [value("dynamics", "damping")?, value("dynamics", "friction")?].map(Option::unwrap_or_default);
    if losses.iter().any(|loss| !(0.0..=UNLIMITED).contains(loss)) {
        return Err(refusal(format!("its damping and friction {losses:?} must be finite and not negative")));
    }
    let part = |(index, (suffix, kind, axis))| {
        let origin = if index == 0 { origin } else { Pose::default() };
        let mut joint = RobotJoint::new(format!("{name}{suffix}").into(), kind, 0, origin, axis);
        (joint.limits, joint.max_speed, joint.max_effort, [joint.damping, joint.friction]) =
            (limits, max_speed, max_effort, losses);
        joint
    };
    Ok(parts.into_iter().enumerate().map(part).collect())
}

/// Names the joints whose motors cannot hold the robot's own weight.
pub(super) fn warn_of_weakness(rest: &Configuration<'_>, model: &mut Model) {
    for (joint, needed) in rest.kinematics().joints().zip(rest.holding_efforts().values().map(f64::abs)) {
        if let Some(most) = joint.max_effort.filter(|most| needed > most + joint.friction && joint.mimic.is_none()) {
            let name = &joint.name;
            model.add_omission(format!(
                "the joint {name:?} needs an effort of {needed:.1} at rest, and its limit is {most}, so it will sag"
            ));
        }
    }
}

/// Has each joint with a `<mimic>` follow one that has none.
pub(super) fn tie_mimics(links: &mut [RobotLink], mimics: &[(usize, &Element)], model: &mut Model) -> Result<()> {
    let mut by_name = HashMap::new();
    for (index, joint) in links.iter().enumerate().filter_map(|(index, link)| Some((index, link.joint.as_ref()?))) {
        if by_name.insert(&*joint.name, (index, joint.is_movable())).is_some() {
            return Err(refusal(format!("two joints are named {:?}", joint.name)));
        }
    }
    let mut ties = HashMap::new();
    for &(index, element) in mimics {
        let Some(joint) = links[index].joint.as_ref().filter(|joint| joint.is_movable()) else { continue };
        let (name, link, named) = (&joint.name, &links[index].name, element.attribute("joint").unwrap_or_default());
        let number = |key| element.number(key).map_err(|error| error.context(format_args!("the joint {name:?}")));
        let (multiplier, offset) = (number("multiplier")?.unwrap_or(1.0), number("offset")?.unwrap_or(0.0));
        match by_name.get(named) {
            Some(&(leader, true)) => _ = ties.insert(index, Mimic { leader, multiplier, offset }),
            _ => model.add_omission(format!(
                "the joint {name:?} of the link {link:?} mimics {named:?}, which is no joint that moves, so it moves by itself"
            )),
        }
    }
    for (index, link) in links.iter_mut().enumerate() {
        let (Some(joint), Some(&first)) = (&mut link.joint, ties.get(&index)) else { continue };
        let further = |tie: &Mimic| {
            let next = ties.get(&tie.leader)?;
            let (multiplier, offset) = (tie.multiplier * next.multiplier, tie.multiplier * next.offset + tie.offset);
            Some(Mimic { leader: next.leader, multiplier, offset })
        };
        let last = std::iter::successors(Some(first), further).take(ties.len()).last();
        joint.mimic = last.filter(|tie| !ties.contains_key(&tie.leader));
        if joint.mimic.is_none() {
            return Err(refusal(format!("the joint {:?} mimics a ring of joints that mimic each other", joint.name)));
        }
    }
    Ok(())
}
