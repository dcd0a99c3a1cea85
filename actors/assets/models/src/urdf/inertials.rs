//! The masses of links, and their repair.

use fourfold_core::Result;
use fourfold_import::refusal;
use fourfold_kinematics::{Inertial, RobotJointKind, RobotLink};
use glam::{DMat3, DVec3, Vec3};

use super::xml::Element;
use crate::Model;

/// An inertia that is short by less than this share of its trace has only been rounded.
const ROUNDING: f64 = 0.005;
/// In kilograms for each cubic metre of the box round a link, for a file that gives no masses.
const DENSITY: f64 = 250.0;
/// About how many of a mesh's corners that box is fitted to.
const SAMPLES: usize = 512;

pub(super) fn read(link: &Element, name: &str, model: &mut Model) -> Result<Inertial> {
    let Some(element) = link.first("inertial") else { return Ok(Inertial::ZERO) };
    let number = |of: &'static str, key: &str| {
        Ok(element.first(of).map(|it| it.number(key)).transpose()?.flatten().unwrap_or(0.0))
    };
    let mass = number("mass", "value")?;
    if mass < 0.0 {
        return Err(refusal(format!("its mass {mass} is negative")));
    }
    let parts: Result<Vec<f64>> = ["xx", "xy", "xz", "xy", "yy", "yz", "xz", "yz", "zz"]
        .iter()
        .map(|it| number("inertia", &format!("i{it}")))
        .collect();
    let mut inertial = Inertial { mass, center: DVec3::ZERO, inertia: DMat3::from_cols_slice(&parts?) };
    let shortfall = inertial.shortfall();
    if shortfall > ROUNDING * inertial.trace() + 1e-15 {
        model.add_omission(format!(
            "the link {name:?} has an inertia that no body can have, so each of its moments is raised by {shortfall:.2e} kg m²"
        ));
    }
    inertial.inertia += DMat3::IDENTITY * shortfall;
    Ok(inertial.placed(element.origin()?))
}

/// A solid box round what a link shows.
fn from_shape(model: &Model, link: usize, first_visual: usize) -> Inertial {
    let (mut low, mut high) = (Vec3::INFINITY, Vec3::NEG_INFINITY);
    let visuals = || model.nodes()[first_visual..].iter();
    for node in visuals() {
        let above = node.parent.filter(|&parent| parent >= first_visual).map(|parent| &model.nodes()[parent]);
        if above.unwrap_or(node).parent == Some(link) {
            let matrix = above.map_or_else(Default::default, |it| it.transform.matrix()) * node.transform.matrix();
            for point in node
                .parts
                .iter()
                .flat_map(|(mesh, _)| mesh.positions().step_by(mesh.positions().len() / SAMPLES + 1))
                .map(|it| matrix.transform_point3(it))
            {
                (low, high) = (low.min(point), high.max(point));
            }
        }
    }
    if !(high - low).is_finite() {
        return Inertial::ZERO;
    }
    let size = (high - low).as_dvec3();
    let (mass, squares) = (DENSITY * size.element_product(), size * size);
    let inertia = DMat3::from_diagonal((squares.element_sum() - squares) * mass / 12.0);
    Inertial { mass, center: low.midpoint(high).as_dvec3(), inertia }
}

/// Says which bodies have no mass. If none that moves has any, it gives them masses by their size.
pub(super) fn weigh(links: &mut [RobotLink], model: &mut Model) {
    // By link, the first link of its body.
    let mut bodies = Vec::new();
    for (index, link) in links.iter().enumerate() {
        let fixed = link.joint.as_ref().filter(|joint| joint.kind == RobotJointKind::Fixed);
        bodies.push(fixed.map_or(index, |joint| bodies[joint.parent]));
    }
    let mut masses = vec![0.0; links.len()];
    links.iter().zip(&bodies).for_each(|(link, &body)| masses[body] += link.inertial.mass);
    let (count, has_masses) = (links.len(), masses[1..].iter().any(|&mass| mass > 0.0));
    if bodies.iter().all(|&body| body == 0) {
        return;
    }
    for (index, link) in
        links.iter_mut().enumerate().filter(|(index, link)| masses[bodies[*index]] == 0.0 && !link.name.is_empty())
    {
        if !has_masses {
            link.inertial = from_shape(model, index, count);
        }
        let (name, mass) = (&link.name, link.inertial.mass);
        if mass > 0.0 {
            model.add_omission(format!("the link {name:?} has no mass, so it is given {mass:.3} kg for its size"));
        } else if index > 0 && bodies[index] == index {
            model.add_omission(format!("the link {name:?} moves and has no mass, so it is given a negligible one"));
        }
    }
}
