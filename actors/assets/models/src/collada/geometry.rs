//! A COLLADA geometry's primitives, as meshes.

use std::collections::HashMap;
use std::rc::Rc;

use fourfold_core::{Color, Result};
use fourfold_import::refusal;
use fourfold_scene3d::{Mesh, Vertex};
use glam::{Vec2, Vec3};

use super::{Element, Reader, children, find, numbers};
use crate::formats::within;
use crate::polygons::triangulate;

#[derive(Clone)]
pub(super) struct Part<'a> {
    pub(super) mesh: Mesh,
    /// What a node binds a material to.
    pub(super) symbol: &'a str,
    pub(super) has_uvs: bool,
    pub(super) has_colors: bool,
}

/// An array of vectors.
pub(super) struct Source {
    numbers: Vec<f32>,
    stride: usize,
}

/// A source, and where its index is among those of a corner.
struct Input(Rc<Source>, usize);

impl Input {
    fn read(&self, corner: &[u32]) -> Option<Vec3> {
        let Self(source, offset) = self;
        let parts =
            source.numbers.get((corner[*offset] as usize).checked_mul(source.stride)?..)?.get(..source.stride)?;
        Some([0, 1, 2].map(|axis| parts.get(axis).copied().unwrap_or_default()).into())
    }
}

fn count_of(element: Element<'_>, attribute: &str) -> Option<usize> {
    element.attribute(attribute)?.trim().parse::<u16>().ok().map(usize::from)
}

/// One that is negative, which stands for none, becomes one that no source has.
fn indices(element: Element<'_>) -> Result<Vec<u32>> {
    let index = |word: &str| word.parse::<i64>().map(|it| u32::try_from(it).unwrap_or(u32::MAX));
    let words = element.text().unwrap_or_default().split_whitespace();
    words.map(|word| index(word).map_err(|_| refusal(format!("{word:.40} is not an index")))).collect()
}

impl<'a> Reader<'a> {
    pub(super) fn geometry(&mut self, geometry: Element<'a>, set: Option<&'a str>) -> Result<Vec<Part<'a>>> {
        if let Some(known) = self.geometries.get(&(geometry.id(), set)) {
            return Ok(known.clone());
        }
        let (mesh, mut parts) = (find(geometry, "mesh"), Vec::new());
        if mesh.is_none() {
            self.model.add_omission("splines and other geometry that is no mesh are left out");
        }
        for primitive in
            mesh.into_iter().flat_map(|mesh| mesh.children()).filter(|it| find(*it, "p").or(find(*it, "ph")).is_some())
        {
            let id = geometry.attribute("id").unwrap_or_default();
            parts.extend(within(format_args!("geometry {id:.80}"), self.primitive(primitive, set))?);
        }
        Ok(self.geometries.entry((geometry.id(), set)).or_insert(parts).clone())
    }

    fn source(&mut self, source: Element<'a>) -> Result<Rc<Source>> {
        if let Some(known) = self.sources.get(&source.id()) {
            return Ok(known.clone());
        }
        let (accessor, mut numbers) =
            (find(source, "technique_common/accessor"), find(source, "float_array").map_or(Ok(Vec::new()), numbers)?);
        numbers.drain(..accessor.and_then(|it| count_of(it, "offset")).unwrap_or(0).min(numbers.len()));
        let stride = accessor.and_then(|it| count_of(it, "stride")).unwrap_or(3).max(1);
        Ok(self.sources.entry(source.id()).or_insert(Rc::new(Source { numbers, stride })).clone())
    }

    /// The first input of each meaning, or the texture coordinates of `set`, and how many indices a corner has.
    fn inputs(&mut self, primitive: Element<'a>, set: Option<&str>) -> Result<(HashMap<&'a str, Input>, usize)> {
        let (mut found, mut width) = (HashMap::new(), 1);
        for input in children(primitive, "input") {
            let offset = count_of(input, "offset").unwrap_or(0);
            width = width.max(offset + 1);
            let own = match input.attribute("semantic") {
                Some("VERTEX") => children(self.linked(input, "source")?, "input").take(16).collect(),
                _ => vec![input],
            };
            for input in own {
                let meaning = input.attribute("semantic").unwrap_or_default();
                let is_bound = meaning == "TEXCOORD" && set.is_some() && input.attribute("set") == set;
                if is_bound
                    || (matches!(meaning, "POSITION" | "NORMAL" | "TEXCOORD" | "COLOR") && !found.contains_key(meaning))
                {
                    found.insert(meaning, Input(self.source(self.linked(input, "source")?)?, offset));
                }
            }
        }
        Ok((found, width))
    }

    fn primitive(&mut self, primitive: Element<'a>, set: Option<&str>) -> Result<Option<Part<'a>>> {
        let ((inputs, width), kind) = (self.inputs(primitive, set)?, primitive.tag_name().name());
        let position = inputs.get("POSITION").ok_or_else(|| refusal("it has no positions"))?;
        let holed = children(primitive, "ph").filter_map(|polygon| find(polygon, "p"));
        if find(primitive, "ph").is_some() {
            self.model.add_omission("the holes in polygons are filled");
        }
        let lists = children(primitive, "p").chain(holed).map(indices).collect::<Result<Vec<_>>>()?;
        let (mut known, mut corners, mut positions, mut all) = (HashMap::new(), Vec::new(), Vec::new(), Vec::new());
        for list in &lists {
            let mut run = Vec::new();
            for corner in list.chunks_exact(width) {
                let number = *known.entry(corner).or_insert(corners.len() as u32);
                if number as usize == corners.len() {
                    let beyond = || refusal(format!("index {} is beyond its positions", corner[position.1]));
                    positions.push(position.read(corner).ok_or_else(beyond)?);
                    corners.push(corner);
                }
                run.push(number);
            }
            let mut face = |face: &[u32]| triangulate(face, |corner| positions[corner as usize], &mut all);
            match kind {
                "triangles" => run.chunks_exact(3).for_each(face),
                "polylist" => {
                    let (counts, mut rest) = (find(primitive, "vcount").map_or(Ok(Vec::new()), indices)?, &run[..]);
                    counts.into_iter().map_while(|count| rest.split_off(..count as usize)).for_each(face);
                    break;
                }
                "polygons" => face(&run),
                "trifans" => all.extend(run.windows(3).flat_map(|it| [run[0], it[1], it[2]])),
                "tristrips" => {
                    all.extend(run.windows(3).enumerate().flat_map(|(n, it)| [it[0], it[1 + n % 2], it[2 - n % 2]]))
                }
                "linestrips" => all.extend(run.windows(2).flatten()),
                _ => all.extend(run.chunks_exact(2).flatten()),
            }
        }
        if all.is_empty() {
            return Ok(None);
        }
        self.import.reserve((corners.len() * size_of::<Vertex>()) as u64)?;
        let values = |meaning| {
            let input = inputs.get(meaning)?;
            Some(corners.iter().map(|corner| input.read(corner).filter(|it| it.is_finite()).unwrap_or_default()))
        };
        let mut builder = Mesh::builder(positions).indices(all);
        if let Some(normals) = values("NORMAL") {
            builder = builder.normals(normals.collect());
        }
        if let Some(uvs) = values("TEXCOORD") {
            builder = builder.uvs(uvs.map(|uv| Vec2::new(uv.x, 1.0 - uv.y)).collect());
        }
        if let Some(colors) = values("COLOR") {
            builder = builder.colors(colors.map(|it| Color::srgb(it.x, it.y, it.z)).collect());
        }
        let mesh = if kind.starts_with("line") { builder.lines() } else { builder }.build()?;
        let (symbol, [has_uvs, has_colors]) = (
            primitive.attribute("material").unwrap_or_default(),
            ["TEXCOORD", "COLOR"].map(|it| inputs.contains_key(it)),
        );
        Ok(Some(Part { mesh, symbol, has_uvs, has_colors }))
    }
}
