//! Robots in the Unified Robot Description Format. The model stands with +Y up, and its links keep the file's frames.

mod collisions;
mod files;
mod geometry;
mod inertials;
mod joints;
mod links;
mod visuals;
mod xml;

use std::sync::Arc;

use fourfold_core::{Result, Up};
use fourfold_import::{Import, decode_xml, refusal};
use fourfold_kinematics::{Kinematics, transform_of};

use crate::formats::within;
use crate::{Model, RobotParts};
use files::Files;

pub(crate) fn import(import: &Import<'_>) -> Result<Model> {
    let robot = xml::parse(&decode_xml(&import.bytes()?), import)?;
    if robot.name != "robot" {
        return Err(refusal(format!("it is XML, but not URDF: it has <{:.40}> in place of <robot>", robot.name)));
    }
    let (mut model, mut files) = (Model::new(), Files::new(import, &robot));
    let ((mut links, elements), mut placed) = (links::read(&robot, &mut model)?, Vec::new());
    for link in &links {
        let on_parent = link.joint.as_ref().map(|joint| (joint.parent, transform_of(joint.pose(0.0))));
        let (parent, transform) = on_parent.unzip();
        let upright = fourfold_core::Transform::IDENTITY.rotation(Up::Z.rotation().conjugate());
        let name = Some(&*link.name).filter(|name| !name.is_empty());
        within("a link", model.add_node(parent, name, transform.unwrap_or(upright), []))?;
    }
    let solids = elements.iter().flatten().flat_map(|link| link.all("collision"));
    collisions::check_count(solids.count())?;
    let mut looks = visuals::Looks::of(&robot);
    for (index, element) in elements.iter().enumerate().filter_map(|(index, it)| Some((index, (*it)?))) {
        import.advance(index as f32 / links.len() as f32)?;
        let place = format_args!("the link {:?}", links[index].name);
        within(place, visuals::add(element, index, &mut looks, &mut files, &mut model))?;
        let is_scenery = collisions::is_scenery(&links, index);
        let colliders = within(place, collisions::read(&robot, element, is_scenery, &mut files, &mut model))?;
        placed.extend(colliders.into_iter().map(|collider| (index, collider)));
    }
    inertials::weigh(&mut links, &mut model);

    let kinematics = within("the robot", Kinematics::new(links))?;
    let rest = kinematics.rest_positions();
    for ((link, joint), position) in kinematics.movable().zip(rest.values()) {
        Arc::make_mut(&mut model.nodes)[link].transform = transform_of(joint.pose(position));
    }
    let rest = kinematics.at(rest)?;
    joints::warn_of_weakness(&rest, &mut model);
    let colliders = collisions::with_exceptions(&rest, placed, import)?;
    model.robot = Some(Arc::new(RobotParts { kinematics: Arc::new(kinematics), colliders }));
    Ok(model)
}
