//! STL, as text or binary. The usual crate for it refuses comments, facets without normals and files of several solids.

use std::collections::HashMap;

use fourfold_core::{Color, Result, Transform};
use fourfold_import::{Import, decode_text, refusal, rejection};
use fourfold_scene3d::{Mesh, Vertex};
use glam::Vec3;

use crate::Model;
use crate::formats::{plain_material, within};

const HEADER_BYTES: usize = 84;
const FACET_BYTES: usize = 50;
/// Progress is told, and memory accounted for, after each this many facets or lines.
const BATCH: usize = 1 << 16;

/// Triangles that share their equal corners. The file's normals are not read, since the winding says the same.
#[derive(Default)]
struct Solid {
    known: HashMap<([u32; 3], Option<[u8; 3]>), u32>,
    positions: Vec<Vec3>,
    colors: Vec<Option<[u8; 3]>>,
    indices: Vec<u32>,
}

impl Solid {
    fn add(&mut self, position: Vec3, color: Option<[u8; 3]>) {
        let index = *self.known.entry(((position + 0.0).to_array().map(f32::to_bits), color)).or_insert_with(|| {
            self.positions.push(position);
            self.colors.push(color);
            self.positions.len() as u32 - 1
        });
        self.indices.push(index);
    }

    fn finish(self, name: &str, import: &Import<'_>, model: &mut Model) -> Result<()> {
        let Self { known, positions, colors, indices } = self;
        drop(known);
        if indices.is_empty() {
            return Ok(());
        }
        if model.node_count() == import.limits().nodes {
            return Err(rejection(format!("it has more than the limit of {} nodes", model.node_count())));
        }
        import.reserve((positions.len() * size_of::<Vertex>() + size_of_val(&*indices)) as u64)?;
        let (mut mesh, has_colors) = (Mesh::builder(positions).indices(indices), colors.iter().any(Option::is_some));
        if has_colors {
            let color = |bytes: Option<[u8; 3]>| bytes.map(|[r, g, b]| Color::hex(u32::from_be_bytes([0, r, g, b])));
            mesh = mesh.colors(colors.into_iter().map(|it| color(it).unwrap_or(plain_material(false).color)).collect());
        }
        let parts = [(within("its mesh", mesh.build())?, plain_material(has_colors))];
        model.add_node(None, Some(name.trim()).filter(|name| !name.is_empty()), Transform::IDENTITY, parts).map(drop)
    }
}

/// A facet's colour. Magics gives the whole part's in the header, and uses the bits the other way round from other programs.
fn facet_color(bits: u16, of_part: Option<[u8; 3]>) -> Option<[u8; 3]> {
    let [low, middle, high] = [0, 5, 10].map(|shift| ((bits >> shift & 31) * 255 / 31) as u8);
    match (of_part, bits >> 15 == 1) {
        (Some(_), false) => Some([low, middle, high]),
        (None, true) => Some([high, middle, low]),
        _ => of_part,
    }
}

fn binary(header: &[u8], facets: &[[u8; FACET_BYTES]], import: &Import<'_>, model: &mut Model) -> Result<()> {
    let of_part = header.windows(9).find_map(|window| window.strip_prefix(b"COLOR=")?.try_into().ok());
    // Some programs write that header, and leave every facet's bits at zero.
    let has_colors = facets.iter().any(|facet| facet[48..] != [0; 2]);
    // MeshLab writes Magics' header and order, with the last bit the other way round.
    let flip = u16::from(of_part == Some([0x7f; 3]) && facets.iter().all(|facet| facet[49] >= 0x80)) << 15;
    let mut solid = Solid { indices: Vec::with_capacity(3 * facets.len()), ..Solid::default() };
    for (number, facet) in facets.iter().enumerate() {
        if number % BATCH == 0 {
            import.advance(0.8 * number as f32 / facets.len() as f32)?;
        }
        let color =
            if has_colors { facet_color(u16::from_le_bytes([facet[48], facet[49]]) ^ flip, of_part) } else { of_part };
        for corner in facet[12..48].as_chunks::<4>().0.as_chunks::<3>().0 {
            solid.add(corner.map(f32::from_le_bytes).into(), color);
        }
    }
    solid.finish("", import, model)
}

fn text(text: &str, import: &Import<'_>, model: &mut Model) -> Result<()> {
    let (mut solid, mut name, mut corners, mut read) = (Solid::default(), "", Vec::new(), 0);
    let lines = text.lines().flat_map(|line| line.split('\r'));
    for (number, line) in (1..).zip(lines) {
        read += line.len();
        if number % BATCH == 0 {
            import.advance(0.8 * read as f32 / text.len() as f32)?;
        }
        let line = line.split('#').next().unwrap_or_default().trim();
        let mut words = line.split_whitespace();
        while let Some(word) = words.next() {
            let is = |keyword| word.eq_ignore_ascii_case(keyword);
            if is("vertex") {
                let mut next = || words.next()?.replace(',', ".").parse().ok().filter(|it: &f32| it.is_finite());
                let corner = (|| Some(Vec3::new(next()?, next()?, next()?)))();
                corners.push(
                    corner.ok_or_else(|| refusal(format!("line {number}: a vertex needs three finite numbers")))?,
                );
            } else if is("endsolid") {
                break;
            } else if is("endloop") {
                let mut triangles = Vec::new();
                crate::polygons::triangulate(&corners, |corner| corner, &mut triangles);
                triangles.into_iter().for_each(|corner| solid.add(corner, None));
                corners.clear();
            } else if is("solid") && line.starts_with(word) {
                std::mem::take(&mut solid).finish(name, import, model)?;
                name = line[word.len()..].split(" facet ").next().unwrap_or_default();
                name.split_whitespace().for_each(|_| _ = words.next());
            }
        }
    }
    if !corners.is_empty() {
        return Err(refusal("it is cut off in the middle of a facet"));
    }
    solid.finish(name, import, model)
}

fn is_text(start: &[u8]) -> bool {
    let start = decode_text(start).to_ascii_lowercase();
    start.contains("outer loop") || !start.contains('\0')
}

pub(crate) fn import(import: &Import<'_>) -> Result<Model> {
    let (bytes, mut model) = (import.bytes()?, Model::new());
    let (header, body) = bytes.split_at(HEADER_BYTES.min(bytes.len()));
    let count = header.get(80..).and_then(|count| count.try_into().ok()).map(u32::from_le_bytes);
    // A binary file's header may begin as a text does. The count that text would make is far more than it has room for.
    let facets = body.as_chunks::<FACET_BYTES>().0;
    match count.map(|count| count as usize) {
        Some(count) if count <= facets.len() => {
            binary(header, if count == 0 { facets } else { &facets[..count] }, import, &mut model)?;
        }
        Some(count) if !is_text(&bytes[..bytes.len().min(512)]) => {
            return Err(refusal(format!("it is cut off: it has {} of its {count} facets", facets.len())));
        }
        _ => text(&decode_text(&bytes), import, &mut model)?,
    }
    if model.node_count() == 0 { Err(refusal("it has no facets")) } else { Ok(model) }
}
