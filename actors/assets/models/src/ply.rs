//! PLY meshes and point clouds, as text or binary. The usual crate for it refuses blank lines and comments among the data.

mod header;
mod values;

use std::collections::BTreeMap;

use fourfold_core::{Color, Result};
use fourfold_import::{Import, refusal};
use fourfold_scene3d::{Mesh, MeshBuilder, Vertex};
use fourfold_texture::Texture;
use glam::{Vec2, Vec3};

use crate::Model;
use crate::formats::{plain_material, within};
use crate::pictures::picture;
use crate::polygons::triangulate;
use crate::scans::{ColorScale, Origin};
use header::{Element, Header};
use values::{Row, Values};

const BATCH: usize = 1 << 16;
/// A row of more numbers than this is accounted for by itself.
const LONG_ROW: usize = 16;

#[derive(Default)]
struct Geometry {
    origin: Origin,
    color_scale: ColorScale,
    positions: Vec<Vec3>,
    /// Each of these has one for each position, or none.
    normals: Vec<Vec3>,
    uvs: Vec<Vec2>,
    colors: Vec<Vec3>,
    /// Each face's corners, and where each face ends among them.
    corners: Vec<u32>,
    ends: Vec<usize>,
    /// One for each corner, or none.
    corner_uvs: Vec<Vec2>,
    /// Each of these has one for each face, or none.
    face_colors: Vec<Vec3>,
    face_textures: Vec<u32>,
    edges: Vec<u32>,
}

/// Reads a colour from the rows of an element, if it has one.
fn color_reader(element: &Element) -> Option<impl Fn(&Row) -> Vec3> {
    let names = [["red", "green", "blue"], ["diffuse_red", "diffuse_green", "diffuse_blue"], ["r", "g", "b"]];
    let places = names.into_iter().find_map(|names| element.places(names))?;
    let full = element.properties[places[0]].kind.full();
    Some(move |row: &Row| Vec3::from(places.map(|place| row.number(place))) / full)
}

type RowReader<'a> = Box<dyn FnMut(&mut Geometry, &Row) + 'a>;

fn vertex_reader(element: &Element) -> Result<RowReader<'_>> {
    let position = element.places(["x", "y", "z"]).ok_or_else(|| refusal("it lacks x, y or z"))?;
    let uvs = [["s", "t"], ["u", "v"], ["texture_u", "texture_v"], ["texture_s", "texture_t"]];
    let (normal, uv) = (element.places(["nx", "ny", "nz"]), uvs.into_iter().find_map(|names| element.places(names)));
    let color = color_reader(element);
    Ok(Box::new(move |geometry, row| {
        geometry.positions.push(geometry.origin.offset_of(position.map(|place| row.first(place)).into()));
        geometry.normals.extend(normal.map(|places| Vec3::from(places.map(|place| row.number(place)))));
        geometry.uvs.extend(uv.map(|[u, v]| Vec2::new(row.number(u), 1.0 - row.number(v))));
        geometry.colors.extend(color.as_ref().map(|color| geometry.color_scale.note(color(row))));
    }))
}

/// One that is negative becomes one that no file has.
fn index(value: f64) -> u32 {
    if value < 0.0 { u32::MAX } else { value as u32 }
}

fn face_reader(element: &Element) -> Result<RowReader<'_>> {
    let corners = element.places(["vertex_indices"]).or(element.places(["vertex_index"]));
    let ([corners], uvs) = (corners.ok_or_else(|| refusal("it lacks vertex_indices"))?, element.places(["texcoord"]));
    let (color, texture) = (color_reader(element), element.places(["texnumber"]));
    if element.name == "tristrips" {
        return Ok(Box::new(move |geometry, row| {
            for (number, three) in
                row.list(corners).split(|&it| it < 0.0).flat_map(|strip| strip.windows(3).enumerate())
            {
                geometry.corners.extend([0, 1 + number % 2, 2 - number % 2].map(|corner| index(three[corner])));
                geometry.ends.push(geometry.corners.len());
            }
        }));
    }
    Ok(Box::new(move |geometry, row| {
        geometry.corners.extend(row.list(corners).iter().copied().map(index));
        geometry.ends.push(geometry.corners.len());
        geometry.face_colors.extend(color.as_ref().map(|color| geometry.color_scale.note(color(row))));
        geometry.face_textures.extend(texture.map(|[place]| index(row.first(place))));
        if let Some([uvs]) = uvs {
            geometry
                .corner_uvs
                .extend(row.list(uvs).as_chunks().0.iter().map(|&[u, v]| Vec2::new(u as f32, 1.0 - v as f32)));
            geometry.corner_uvs.resize(geometry.corners.len(), Vec2::ZERO);
        }
    }))
}

impl Geometry {
    fn read(&mut self, element: &Element, values: &mut Values<'_>, import: &Import<'_>) -> Result<()> {
        let mut take: RowReader<'_> = match &*element.name {
            _ if element.count == 0 || element.properties.is_empty() => return Ok(()),
            "vertex" => vertex_reader(element)?,
            "face" | "tristrips" => face_reader(element)?,
            "edge" if let Some(ends) = element.places(["vertex1", "vertex2"]) => {
                Box::new(move |geometry, row| geometry.edges.extend(ends.map(|end| index(row.first(end)))))
            }
            _ => Box::new(|_, _| {}),
        };
        let mut row = Row::default();
        for number in 0..element.count {
            if number % BATCH == 0 {
                import.advance(0.8 * values.progress())?;
                import.reserve((BATCH.min(element.count - number) * size_of::<Vertex>()) as u64)?;
            }
            values
                .read(element, &mut row)
                .map_err(|error| error.context(format_args!("row {number} of {}", element.count)))?;
            if row.len() > LONG_ROW {
                import.reserve((row.len() * size_of::<Vertex>()) as u64)?;
            }
            take(self, &row);
        }
        Ok(())
    }

    /// A mesh whose vertices are copies of these. Without `sources`, they are the file's own.
    fn builder(&self, sources: Option<&[u32]>, has_colors: bool) -> MeshBuilder {
        let (mut positions, found) = (pick(&self.positions, sources), self.positions.iter().find(|it| it.is_finite()));
        positions.iter_mut().filter(|it| !it.is_finite()).for_each(|it| *it = found.copied().unwrap_or_default());
        let mut builder = Mesh::builder(positions);
        if !self.normals.is_empty() {
            builder = builder.normals(pick(&self.normals, sources).into_iter().map(Vec3::normalize_or_zero).collect());
        }
        if !self.uvs.is_empty() {
            builder = builder.uvs(pick(&self.uvs, sources));
        }
        if has_colors && !self.colors.is_empty() {
            builder.colors(self.pick_colors(&self.colors, sources))
        } else {
            builder
        }
    }

    fn pick_colors(&self, all: &[Vec3], sources: Option<&[u32]>) -> Vec<Color> {
        pick(all, sources).into_iter().map(|parts| self.color_scale.color(parts)).collect()
    }

    /// Scanners write points that they missed as numbers that are not finite.
    fn is_found(&self, vertex: u32) -> bool {
        self.positions[vertex as usize].is_finite()
    }

    /// A mesh for the faces of each texture, with its number. Those with one of `textures` have no colours, since scans say them twice.
    fn faces(&self, textures: &[Option<Texture>]) -> Vec<(usize, MeshBuilder)> {
        let spans = [0].iter().chain(&self.ends).zip(&self.ends).map(|(&start, &end)| start..end).enumerate();
        let spans = spans.filter(|(_, span)| self.corners[span.clone()].iter().all(|&it| self.is_found(it)));
        let has_colors = |texture: usize| textures.get(texture).is_none_or(Option::is_none);
        if self.corner_uvs.is_empty() && self.face_colors.is_empty() && self.face_textures.is_empty() {
            let mut indices = Vec::with_capacity(self.corners.len());
            spans
                .for_each(|(_, span)| triangulate(&self.corners[span], |it| self.positions[it as usize], &mut indices));
            return Vec::from_iter(
                (!indices.is_empty()).then(|| (0, self.builder(None, has_colors(0)).indices(indices))),
            );
        }
        // Each triangle's corners, with their faces.
        let mut parts = BTreeMap::<usize, Vec<(u32, u32)>>::new();
        for (face, span) in spans.filter(|(_, span)| span.len() > 2) {
            let part = parts.entry(self.face_textures.get(face).map_or(0, |&it| textures.len().min(it as usize)));
            let own: Vec<_> = span.map(|corner| (corner as u32, face as u32)).collect();
            triangulate(&own, |(corner, _)| self.positions[self.corners[corner as usize] as usize], part.or_default());
        }
        let part = |(texture, own): (usize, Vec<(u32, u32)>)| {
            let (corners, faces): (Vec<_>, Vec<_>) = own.into_iter().unzip();
            let mut builder = self.builder(Some(&pick(&self.corners, Some(&corners))), has_colors(texture));
            if !self.corner_uvs.is_empty() {
                builder = builder.uvs(pick(&self.corner_uvs, Some(&corners)));
            }
            if has_colors(texture) && self.colors.is_empty() && !self.face_colors.is_empty() {
                builder = builder.colors(self.pick_colors(&self.face_colors, Some(&faces)));
            }
            (texture, builder)
        };
        parts.into_iter().filter(|(_, own)| !own.is_empty()).map(part).collect()
    }

    fn points(&self) -> MeshBuilder {
        let found: Vec<_> = (0..self.positions.len() as u32).filter(|&it| self.is_found(it)).collect();
        self.builder(Some(&found), true).points()
    }
}

fn pick<T: Copy>(all: &[T], sources: Option<&[u32]>) -> Vec<T> {
    sources.map_or_else(
        || all.to_vec(),
        |sources| sources.iter().filter_map(|&it| all.get(it as usize).copied()).collect(),
    )
}

pub(crate) fn import(import: &Import<'_>) -> Result<Model> {
    let (bytes, mut geometry, mut model) = (import.bytes()?, Geometry::default(), Model::new());
    let (Header { encoding, elements, textures }, body) = Header::read(&bytes)?;
    let mut values = Values::new(body, encoding);
    for element in &elements {
        within(format_args!("element {:.40}", element.name), geometry.read(element, &mut values, import))?;
    }
    let count = geometry.positions.len();
    if count == 0 {
        return Err(refusal("it has no vertices"));
    }
    if let Some(beyond) = geometry.corners.iter().chain(&geometry.edges).find(|&&index| index as usize >= count) {
        return Err(refusal(format!("index {} is not one of its {count} vertices", beyond.cast_signed())));
    }
    let plain = plain_material(!(geometry.colors.is_empty() && geometry.face_colors.is_empty()));
    let textures = textures.iter().filter(|_| !(geometry.uvs.is_empty() && geometry.corner_uvs.is_empty()));
    let textures = textures.map(|path| picture(import, "", path, &mut model)).collect::<Result<Vec<_>>>()?;
    let lines =
        (!geometry.edges.is_empty()).then(|| (usize::MAX, geometry.builder(Some(&geometry.edges), true).lines()));
    let mut builders: Vec<_> = geometry.faces(&textures).into_iter().chain(lines).collect();
    if builders.is_empty() {
        builders.push((if geometry.colors.is_empty() { 0 } else { usize::MAX }, geometry.points()));
    }
    let place = geometry.origin.transform();
    drop(geometry);
    let part = |(number, builder): (usize, MeshBuilder)| {
        let mapped = textures.get(number).cloned().flatten().map(|texture| plain_material(true).color_map(texture));
        Ok((within("its mesh", builder.build())?, mapped.unwrap_or_else(|| plain.clone())))
    };
    model.add_node(None, None, place, builders.into_iter().map(part).collect::<Result<Vec<_>>>()?)?;
    Ok(model)
}
