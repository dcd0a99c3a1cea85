//! What a link shows.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use fourfold_core::{Color, Result, Transform};
use fourfold_scene3d::{Material, Mesh};
use fourfold_solver::Shape;
use fourfold_texture::Texture;
use glam::{Affine3A, Vec3};

use super::files::Files;
use super::geometry::{self, Geometry};
use super::xml::Element;
use crate::formats::plain_material;
use crate::pictures::optional;
use crate::{Model, transform_of};

/// What visuals share.
pub(super) struct Looks<'a> {
    named: HashMap<&'a str, &'a Element>,
    /// By the address of its element, each material that has been read.
    read: HashMap<*const Element, Material>,
    ball: Option<Mesh>,
}

fn is_defined(material: &&Element) -> bool {
    material.first("color").or(material.first("texture")).is_some()
}

impl<'a> Looks<'a> {
    /// A material may be defined at the top, or in any link that uses it.
    pub(super) fn of(robot: &'a Element) -> Self {
        let in_links = robot.all("link").flat_map(|link| link.all("visual")).flat_map(|visual| visual.all("material"));
        let all = Vec::from_iter(robot.all("material").chain(in_links).filter(is_defined));
        let named = all.into_iter().rev().filter_map(|material| Some((material.attribute("name")?, material)));
        Self { named: named.collect(), read: HashMap::new(), ball: None }
    }

    fn material(&mut self, element: &Element, files: &Files<'_>, model: &mut Model) -> Result<Material> {
        Ok(match self.read.entry(element) {
            Entry::Occupied(known) => known.get().clone(),
            Entry::Vacant(place) => place.insert(material(element, files, model)?).clone(),
        })
    }
}

fn material(element: &Element, files: &Files<'_>, model: &mut Model) -> Result<Material> {
    let picture = element.first("texture").and_then(|texture| texture.attribute("filename"));
    let texture = picture.map(|name| optional(model, files.load::<Texture>(name))).transpose()?.flatten();
    let parts = element.first("color").map(|color| color.list("rgba")).transpose()?.unwrap_or_default();
    let [r, g, b, a] = [0, 1, 2, 3].map(|part| parts.get(part).map_or(1.0, |part| part.clamp(0.0, 1.0) as f32));
    let plain = Material::new(Color::srgb(r, g, b).alpha(a)).roughness(0.5).double_sided(true);
    Ok(texture.into_iter().fold(plain, |plain, (texture, _)| plain.color_map(texture)))
}

fn mesh_of(shape: &Shape) -> Option<Mesh> {
    match *shape {
        Shape::Cuboid { size } => Some(Mesh::cuboid(size.x, size.y, size.z)),
        Shape::Cylinder { radius, height } => Some(Mesh::cylinder(radius, height)),
        Shape::Capsule { radius, length } => Some(Mesh::capsule(radius, length)),
        _ => None,
    }
}

/// Adds nodes below that of a link. As in ROS, a mesh that has materials of its own keeps them.
pub(super) fn add(
    link: &Element,
    node: usize,
    looks: &mut Looks<'_>,
    files: &mut Files<'_>,
    model: &mut Model,
) -> Result<()> {
    let plain = plain_material(false);
    for visual in link.all("visual") {
        let Some((geometry, place)) = geometry::read(visual, link, files, model)? else { continue };
        let defined = visual
            .first("material")
            .and_then(|own| Some(own).filter(is_defined).or_else(|| looks.named.get(own.attribute("name")?).copied()));
        let given = defined.map_or(Ok(plain.clone()), |element| looks.material(element, files, model))?;
        // About what the mesh of a shape takes, if it shares none.
        let own_bytes = match geometry {
            Geometry::Solid(Shape::Capsule { .. }) => 48 << 10,
            Geometry::Solid(Shape::Cylinder { .. }) => 8 << 10,
            _ => 0,
        };
        let pieces = match geometry {
            Geometry::Solid(Shape::Sphere { radius }) => {
                let ball = looks.ball.get_or_insert_with(|| Mesh::sphere(1.0)).clone();
                [(Affine3A::from_scale(Vec3::splat(radius)), vec![(ball, plain.clone())])].into()
            }
            Geometry::Solid(shape) => {
                [(Affine3A::IDENTITY, Vec::from_iter(mesh_of(&shape).zip(Some(plain.clone()))))].into()
            }
            Geometry::Mesh(pieces) => pieces,
        };
        for (matrix, parts) in pieces.iter() {
            let limit = files.import.limits().nodes;
            if model.node_count() >= limit {
                return Err(fourfold_import::too_many_nodes(limit));
            }
            files.import.expand(512 * (1 + parts.len() as u64) + own_bytes)?;
            let parts =
                parts.iter().map(|(mesh, own)| (mesh.clone(), if *own == plain { &given } else { own }.clone()));
            let (parent, transform): (_, Transform) = match transform_of((place.matrix() * *matrix).into()) {
                (whole, true) => (node, whole),
                _ => (model.add_node(Some(node), None, place, [])?, transform_of((*matrix).into()).0),
            };
            model.add_node(Some(parent), None, transform, parts)?;
        }
    }
    Ok(())
}
