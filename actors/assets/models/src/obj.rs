//! Wavefront OBJ. It uses only what any application's format can. The usual crate for it panics on legal files, and names
//! no line in its errors.

mod geometry;
mod library;

use std::borrow::Cow;

use fourfold_core::{ErrorCode, Result, Transform};
use fourfold_import::{Format, Import, refusal};

use crate::Model;
use geometry::Geometry;
use library::Library;

/// The format of `.obj` models and their `.mtl` materials, for [`Importer::format`](fourfold_import::Importer::format).
///
/// Each object or group becomes a node. A missing material or picture is an [omission](Model::omissions).
#[derive(Clone, Copy, Debug, Default)]
pub struct Obj;

/// Each statement: the number of its line, and its text without its comment.
fn statements(text: &str) -> impl Iterator<Item = (usize, Cow<'_, str>)> {
    let lines = text.trim_start_matches('\u{feff}').lines().flat_map(|line| line.split('\r'));
    let mut lines = (1..).zip(lines).map(|(number, line)| {
        let comment = line.match_indices('#').find(|&(at, _)| at == 0 || line[..at].ends_with(char::is_whitespace));
        (number, line[..comment.map_or(line.len(), |(at, _)| at)].trim())
    });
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

fn numbers(text: &str) -> Result<Vec<f32>> {
    let number = |word: &str| word.parse().ok().filter(|number: &f32| number.is_finite());
    text.split_whitespace()
        .map(|word| number(word).ok_or_else(|| refusal(format!("{word:.40} is not a finite number"))))
        .collect()
}

/// Leaves out a file that is missing or damaged.
fn optional<T>(model: &mut Model, loaded: Result<T>) -> Result<Option<T>> {
    match loaded {
        Err(error) if error.code() != ErrorCode::Io => model.add_omission(format!("a file is left out: {error:#}")),
        loaded => return loaded.map(Some),
    }
    Ok(None)
}

impl Format for Obj {
    type Asset = Model;

    const EXTENSIONS: &'static [&'static str] = &["obj"];

    fn import(&self, import: &Import<'_>) -> Result<Model> {
        let (bytes, mut model) = (import.bytes()?, Model::new());
        // Exporters write names and comments in the system's encoding, which must not cost the geometry.
        let (text, mut geometry, mut library) =
            (String::from_utf8_lossy(&bytes), Geometry::default(), Library::default());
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
                (keyword, rest) => geometry.take(keyword, rest, import),
            };
            done.map_err(|error| error.context(format_args!("line {line}")))?;
        }
        for (index, object) in geometry.objects.iter().enumerate() {
            import.advance(0.7 + 0.3 * index as f32 / geometry.objects.len() as f32)?;
            let part = |((material, kind), corners): (&(String, _), &Vec<_>)| {
                Ok((geometry.mesh(*kind, corners)?, library.material(import, material, &mut model)?))
            };
            let parts = object.parts.iter().map(part).collect::<Result<Vec<_>>>();
            parts.and_then(|parts| model.add_node(None, object.name.as_deref(), Transform::IDENTITY, parts)).map_err(
                |error| {
                    if error.code() == ErrorCode::InvalidValue {
                        refusal(format!("object {}: {error}", index + 1))
                    } else {
                        error
                    }
                },
            )?;
        }
        if model.node_count() == 0 { Err(refusal("it has no faces, or is not text in UTF-8")) } else { Ok(model) }
    }
}
