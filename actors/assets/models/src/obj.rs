//! Wavefront OBJ. It uses only what any application's format can. The usual crate for it panics on legal files, and names
//! no line in its errors.

mod geometry;
mod library;
mod maps;

use std::borrow::Cow;
use std::str::FromStr;

use fourfold_core::Result;
use fourfold_import::{Format, Import, decode_text, refusal};
use fourfold_scene3d::MapKind;

use crate::Model;
use crate::formats::within;
use geometry::{Geometry, Kind};
use library::Library;

/// The format of `.obj` models and their `.mtl` materials, by which [`Model`] reads them.
///
/// Each object or group becomes a node. A missing material or picture is an [omission](Model::omissions).
#[derive(Clone, Copy, Debug, Default)]
pub struct Obj;

/// A line without its comment. In a name, such as `Material #1`, a `#` that is part of a word begins none.
fn uncommented(line: &str) -> &str {
    let has_numbers =
        matches!(split(line).0, "v" | "vt" | "vn" | "f" | "l" | "p" | "s" | "Kd" | "Ke" | "Ns" | "d" | "Tr");
    let stands_alone = |at: usize| {
        line[..at].ends_with(char::is_whitespace) && line[at + 1..].chars().next().is_none_or(char::is_whitespace)
    };
    let comment = line.match_indices('#').find(|&(at, _)| at == 0 || has_numbers || stands_alone(at));
    line[..comment.map_or(line.len(), |(at, _)| at)].trim_end()
}

/// Each statement: the number of its line, and its text without its comment.
fn statements(text: &str) -> impl Iterator<Item = (usize, Cow<'_, str>)> {
    let mut lines = (1..).zip(text.lines().flat_map(|line| line.split('\r')).map(|line| uncommented(line.trim())));
    std::iter::from_fn(move || {
        let (number, first) = lines.next()?;
        let mut whole = Cow::Borrowed(first);
        while whole.ends_with('\\') {
            let joined = whole.to_mut();
            joined.pop();
            joined.extend([" ", lines.next().unwrap_or_default().1]);
        }
        Some((number, whole))
    })
}

/// A statement's keyword, and the rest.
fn split(statement: &str) -> (&str, &str) {
    statement.split_once(char::is_whitespace).map_or((statement, ""), |(keyword, rest)| (keyword, rest.trim()))
}

fn numbers<T: FromStr + Copy + Into<f64>>(text: &str) -> Result<Vec<T>> {
    let number = |word: &str| word.parse().ok().filter(|&number: &T| (number.into() as f32).is_finite());
    text.split_whitespace()
        .map(|word| number(word).ok_or_else(|| refusal(format!("{word:.40} is not a finite number"))))
        .collect()
}

impl Format for Obj {
    type Asset = Model;

    const EXTENSIONS: &'static [&'static str] = &["obj"];

    fn import(&self, import: &Import<'_>) -> Result<Model> {
        let (bytes, mut model) = (import.bytes()?, Model::new());
        let (text, mut geometry, mut library) = (decode_text(&bytes), Geometry::default(), Library::default());
        let mut read = 0;
        for (line, statement) in statements(&text) {
            read += statement.len() + 1;
            if line % 4096 == 0 {
                import.advance(0.7 * read as f32 / text.len() as f32)?;
            }
            let done = match split(&statement) {
                ("mtllib", names) => library.read(import, names, &mut model),
                ("curv" | "curv2" | "surf", _) => {
                    model.add_omission("free-form curves and surfaces are left out");
                    Ok(())
                }
                (keyword, rest) => geometry.take(keyword, rest, import, &mut model),
            };
            done.map_err(|error| error.context(format_args!("line {line}")))?;
        }
        geometry.finish(import)?;
        for (index, object) in geometry.objects.iter().enumerate() {
            import.advance(0.7 + 0.3 * index as f32 / geometry.objects.len() as f32)?;
            let part = |((material, kind), corners): (&(String, Kind), &Vec<_>)| {
                let material = library.material(import, material, geometry.attributes(corners), &mut model)?;
                // Scans that have a texture say their colours twice.
                Ok((geometry.mesh(*kind, corners, material.map(MapKind::Color).is_none())?, material))
            };
            let parts = object.parts.iter().map(part).collect::<Result<Vec<_>>>();
            let added = parts
                .and_then(|parts| model.add_node(None, object.name.as_deref(), geometry.origin.transform(), parts));
            within(format_args!("object {}", index + 1), added)?;
        }
        if model.node_count() == 0 { Err(refusal("it has no faces or vertices")) } else { Ok(model) }
    }
}
