//! The shape of a `<visual>` or a `<collision>`.

use std::rc::Rc;

use fourfold_core::{ErrorCode, Result, Transform, Up};
use fourfold_import::refusal;
use fourfold_kinematics::transform_of;
use fourfold_solver::Shape;
use glam::{DVec3, Vec3};

use super::files::{Files, Piece};
use super::xml::Element;
use crate::Model;

pub(super) enum Geometry {
    Solid(Shape),
    Mesh(Rc<[Piece]>),
}

/// It comes with its place on the link. One that is unknown, missing or empty is left out, with a warning.
pub(super) fn read(
    element: &Element,
    link: &Element,
    files: &mut Files<'_>,
    model: &mut Model,
) -> Result<Option<(Geometry, Transform)>> {
    let (place, empty) = (transform_of(element.origin()?), Element::default());
    let shape = element.first("geometry").and_then(|geometry| geometry.children.first()).unwrap_or(&empty);
    let size = |key| Ok::<_, fourfold_core::Error>(shape.number(key)?.unwrap_or(0.0) as f32);
    let solid = |shape: Shape, least: f32, place| {
        (least > 0.0).then_some((Geometry::Solid(shape), place)).ok_or_else(|| refusal("it has no size"))
    };
    // Ours are along Y, and the file's along Z.
    let along_z = place.rotation(place.rotation * Up::Z.rotation());
    let found = match shape.name.rsplit(':').next().unwrap_or_default() {
        "box" => {
            let size = DVec3::from(shape.numbers("size")?.unwrap_or_default()).as_vec3();
            solid(Shape::cuboid(size.x, size.y, size.z), size.min_element(), place)
        }
        "sphere" => solid(Shape::sphere(size("radius")?), size("radius")?, place),
        "cylinder" => {
            solid(Shape::cylinder(size("radius")?, size("length")?), size("radius")?.min(size("length")?), along_z)
        }
        "capsule" => solid(Shape::capsule(size("radius")?, size("length")?.abs()), size("radius")?, along_z),
        "mesh" => {
            let scale = match shape.list("scale")?[..] {
                [alike] => Vec3::splat(alike as f32),
                _ => shape.numbers("scale")?.map_or(Vec3::ONE, |scale| DVec3::from(scale).as_vec3()),
            };
            let name = shape.required("filename").and_then(|name| match scale.element_product().is_normal() {
                true => Ok(name),
                false => Err(refusal("it has no size")),
            });
            let pieces = name.and_then(|name| files.mesh(name, element.name == "visual", model));
            pieces.map(|pieces| (Geometry::Mesh(pieces), place.scale(scale)))
        }
        "" => Err(refusal("it has no shape")),
        other => Err(refusal(format!("<{other:.40}> is no shape of URDF's"))),
    };
    match found {
        Err(error) if matches!(error.code(), ErrorCode::AssetLoadFailed | ErrorCode::MissingFeature) => {
            let (link, kind) = (link.required("name")?, &element.name);
            model.add_omission(format!("a <{kind}> of the link {link:?} is left out: {error:#}"));
            Ok(None)
        }
        found => found.map(Some),
    }
}
