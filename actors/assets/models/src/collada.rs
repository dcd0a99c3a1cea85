//! The static meshes of a COLLADA file, with their materials. The model is in metres, with +Y up.

mod geometry;
mod material;

use std::collections::HashMap;
use std::f32::consts::FRAC_1_SQRT_2;

use fourfold_core::{Result, Transform};
use fourfold_import::{Import, decode_xml, refusal, rejection};
use fourfold_scene3d::{Material, Mesh};
use glam::{Mat4, Quat, Vec3};
use quick_xml::events::Event;
use roxmltree::{Document, Node, NodeId, ParsingOptions};

use crate::formats::{plain_material, within};
use crate::{Model, transform_of};
use geometry::Part;

/// An element of a file.
type Element<'a> = Node<'a, 'a>;

fn children<'a>(element: Element<'a>, name: &'static str) -> impl Iterator<Item = Element<'a>> {
    element.children().filter(move |child| child.tag_name().name() == name)
}

/// The first element at a path of names below another.
fn find<'a>(element: Element<'a>, path: &'static str) -> Option<Element<'a>> {
    path.split('/').try_fold(element, |element, name| children(element, name).next())
}

/// Some exporters write decimal commas, and `1.#IND` and its like for what is not a number.
fn numbers(element: Element<'_>) -> Result<Vec<f32>> {
    let odd = |word: &str| if word.contains("1.#") { Some(f32::NAN) } else { word.replace(',', ".").parse().ok() };
    let number = |word: &str| word.parse().ok().or_else(|| odd(word));
    let words = element.text().unwrap_or_default().split_whitespace();
    words.map(|word| number(word).ok_or_else(|| refusal(format!("{word:.40} is not a number")))).collect()
}

struct Reader<'a> {
    import: &'a Import<'a>,
    model: Model,
    by_id: HashMap<&'a str, Element<'a>>,
    /// SketchUp writes each side of a face by itself. Other programs are careless about which way faces wind.
    has_sides: bool,
    /// What has been made of each geometry with a set of texture coordinates, and of each effect and source.
    geometries: HashMap<(NodeId, Option<&'a str>), Vec<Part<'a>>>,
    materials: HashMap<(NodeId, bool), Material>,
    sources: HashMap<NodeId, std::rc::Rc<geometry::Source>>,
}

impl<'a> Reader<'a> {
    /// The element that an attribute names.
    fn linked(&self, element: Element<'a>, attribute: &str) -> Result<Element<'a>> {
        let link = element.attribute(attribute).unwrap_or_default();
        let found = self.by_id.get(link.trim_start_matches('#')).copied();
        found.ok_or_else(|| refusal(format!("<{}> names {link:.80}, which the file lacks", element.tag_name().name())))
    }

    fn matrix(node: Element<'a>) -> Result<Mat4> {
        node.children().try_fold(Mat4::IDENTITY, |matrix, step| {
            let name @ ("matrix" | "translate" | "rotate" | "scale") = step.tag_name().name() else {
                return Ok(matrix);
            };
            let next = match (name, &numbers(step)?[..]) {
                ("matrix", rows) if rows.len() == 16 => Mat4::from_cols_slice(rows).transpose(),
                ("translate", &[x, y, z]) => Mat4::from_translation(Vec3::new(x, y, z)),
                ("scale", &[x, y, z]) => Mat4::from_scale(Vec3::new(x, y, z)),
                ("rotate", &[x, y, z, degrees]) => {
                    let (sine, cosine) = libm::sincosf(degrees.to_radians() / 2.0);
                    let turn = |axis: Vec3| Mat4::from_quat(Quat::from_vec4((axis * sine).extend(cosine)));
                    Vec3::new(x, y, z).try_normalize().map_or(Mat4::IDENTITY, turn)
                }
                (_, values) => return Err(refusal(format!("<{name}> cannot have {} numbers", values.len()))),
            };
            Ok(matrix * next)
        })
    }

    /// They come with a skin's transform of them.
    fn parts_of(&mut self, instance: Element<'a>) -> Result<(Mat4, Vec<(Mesh, Material)>)> {
        let (mut geometry, mut shape) = (self.linked(instance, "url")?, Mat4::IDENTITY);
        for _ in 0..2 {
            if let Some(deformer) = find(geometry, "skin").or(find(geometry, "morph")) {
                self.model.add_omission("skins and morph targets are left out, so their meshes are still");
                let rows = find(deformer, "bind_shape_matrix").map(numbers).transpose()?.filter(|it| it.len() == 16);
                shape *= rows.map_or(Mat4::IDENTITY, |rows| Mat4::from_cols_slice(&rows).transpose());
                geometry = self.linked(deformer, "source")?;
            }
        }
        let bindings = find(instance, "bind_material/technique_common").into_iter().flat_map(|it| it.children());
        let bindings: HashMap<_, _> = bindings.filter_map(|it| Some((it.attribute("symbol")?, it))).collect();
        let inputs = bindings.values().flat_map(|&binding| children(binding, "bind_vertex_input"));
        let set = inputs.filter_map(|input| input.attribute("input_set")).min();
        let parts = self.geometry(geometry, set)?;
        let part = |Part { mesh, symbol, has_uvs, has_colors }| {
            let bound = bindings.get(symbol).and_then(|&binding| self.linked(binding, "target").ok());
            let source = bound.or_else(|| self.by_id.get(symbol).copied().filter(|it| it.has_tag_name("material")));
            Ok((mesh, source.map_or_else(|| Ok(plain_material(has_colors)), |it| self.material(it, has_uvs))?))
        };
        Ok((shape, parts.into_iter().map(part).collect::<Result<_>>()?))
    }

    /// Adds a scene's nodes, parents first.
    fn add_nodes(&mut self, scene: Element<'a>, root: usize) -> Result<()> {
        let limits = *self.import.limits();
        let mut waiting: Vec<_> = children(scene, "node").map(|node| (node, root, 0)).collect();
        waiting.reverse();
        while let Some((node, parent, depth)) = waiting.pop() {
            if depth > limits.nesting || self.model.node_count() >= limits.nodes {
                let (nodes, nesting) = (limits.nodes, limits.nesting);
                return Err(rejection(format!(
                    "its nodes are over the limit of {nodes}, or hold each other over {nesting} deep"
                )));
            }
            // Instances of instances can make far more than the file has.
            let name = node.attribute("name").or(node.attribute("id"));
            self.import.expand((64 * (4 + node.children().count()) + name.map_or(0, str::len)) as u64)?;
            let added =
                within(format_args!("node {:.80}", name.unwrap_or_default()), self.add_node(node, name, parent))?;
            for child in node.children().rev() {
                match child.tag_name().name() {
                    "node" => waiting.push((child, added, depth + 1)),
                    "instance_node" => match self.linked(child, "url") {
                        Ok(other) => waiting.push((other, added, depth + 1)),
                        Err(error) => self.model.add_omission(format!("a node is left out: {error}")),
                    },
                    _ => {}
                }
            }
        }
        Ok(())
    }

    fn add_node(&mut self, node: Element<'a>, name: Option<&str>, parent: usize) -> Result<usize> {
        let ((transform, is_exact), mut parts) = (transform_of(Self::matrix(node)?), Vec::new());
        if !is_exact || find(node, "skew").or(find(node, "lookat")).is_some() {
            self.model.add_omission("a node's shear, <skew> or <lookat> is left out");
        }
        let mut shaped = Vec::new();
        for instance in children(node, "instance_geometry").chain(children(node, "instance_controller")) {
            let (shape, own) = self.parts_of(instance)?;
            self.import.expand(256 * (1 + own.len() as u64))?;
            if shape == Mat4::IDENTITY { parts.extend(own) } else { shaped.push((transform_of(shape).0, own)) }
        }
        let added = self.model.add_node(Some(parent), name, transform, parts)?;
        shaped.into_iter().try_for_each(|(shape, own)| self.model.add_node(Some(added), None, shape, own).map(drop))?;
        Ok(added)
    }
}

/// The parser would run out of stack.
fn check_nesting(text: &str, limit: u32) -> Result<()> {
    let (mut reader, mut depth) = (quick_xml::Reader::from_str(text), 0_u32);
    loop {
        match reader.read_event().map_err(|error| refusal("it is not valid XML").caused_by(error))? {
            Event::Start(_) if depth == limit => {
                return Err(fourfold_import::nested_too_deep(limit));
            }
            Event::Start(_) => depth += 1,
            Event::End(_) => depth = depth.saturating_sub(1),
            Event::Eof => return Ok(()),
            _ => {}
        }
    }
}

/// From the file's units and axes to ours.
fn upright(root: Element<'_>) -> Transform {
    let metres =
        find(root, "asset/unit").and_then(|unit| unit.attribute("meter")?.trim().replace(',', ".").parse().ok());
    let rotation = match find(root, "asset/up_axis").and_then(|axis| axis.text()).map(str::trim) {
        Some("Z_UP") => Quat::from_xyzw(-FRAC_1_SQRT_2, 0.0, 0.0, FRAC_1_SQRT_2),
        Some("X_UP") => Quat::from_xyzw(0.0, 0.0, FRAC_1_SQRT_2, FRAC_1_SQRT_2),
        _ => Quat::IDENTITY,
    };
    Transform::IDENTITY.rotation(rotation).scale(Vec3::splat(metres.filter(|it: &f32| it.is_normal()).unwrap_or(1.0)))
}

pub(crate) fn import(import: &Import<'_>) -> Result<Model> {
    let bytes = import.bytes()?;
    let text = decode_xml(&bytes);
    check_nesting(&text, import.limits().nesting)?;
    let document = Document::parse_with_options(text.trim_start().trim_end_matches('\0'), ParsingOptions::default());
    let document = document.map_err(|error| refusal("it is not valid XML").caused_by(error))?;
    let root = Some(document.root_element()).filter(|root| root.tag_name().name() == "COLLADA");
    let root = root.ok_or_else(|| refusal("it is XML, but not COLLADA"))?;
    let mut by_id = HashMap::new();
    // Exporters give a node the id of its geometry or its material. It is those that are then named.
    let [others, nodes] =
        [false, true].map(|is_node| root.descendants().filter(move |it| it.has_tag_name("node") == is_node));
    others.chain(nodes).for_each(|element| _ = element.attribute("id").map(|id| by_id.entry(id).or_insert(element)));
    let tool = find(root, "asset/contributor/authoring_tool").and_then(|tool| tool.text());
    let has_sides = tool.is_some_and(|tool| tool.contains("SketchUp"));
    let (model, geometries, materials, sources) = Default::default();
    let mut reader = Reader { import, model, by_id, has_sides, geometries, materials, sources };
    let chosen = find(root, "scene/instance_visual_scene").and_then(|instance| reader.linked(instance, "url").ok());
    let scene =
        chosen.or(find(root, "library_visual_scenes/visual_scene")).ok_or_else(|| refusal("it has no visual scene"))?;
    for (library, what) in
        [("library_animations", "animations"), ("library_lights", "lights"), ("library_cameras", "cameras")]
    {
        if find(root, library).is_some_and(|library| library.first_element_child().is_some()) {
            reader.model.add_omission(format!("its {what} are left out"));
        }
    }
    let top = reader.model.add_node(None, scene.attribute("name"), upright(root), [])?;
    reader.add_nodes(scene, top)?;
    Ok(reader.model)
}
