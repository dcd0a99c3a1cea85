//! The pictures that a model's file names.

use fourfold_core::{Color, ErrorCode, Result};
use fourfold_import::Import;
use fourfold_texture::{ColorSpace, Texture};

use crate::Model;

/// Leaves out a file that is missing or damaged.
pub(crate) fn optional<T>(model: &mut Model, loaded: Result<T>) -> Result<Option<T>> {
    match loaded {
        Err(error) if error.code() != ErrorCode::Io => model.add_omission(format!("a file is left out: {error:#}")),
        loaded => return loaded.map(Some),
    }
    Ok(None)
}

/// Reads a file from a path below `folder`. Exporters write paths from their own machines, so it also tries the last part alone.
pub(crate) fn by_path_or_name<T>(folder: &str, path: &str, read: impl Fn(&str) -> Result<T>) -> Result<T> {
    let is_absolute = path.contains(':') || path.starts_with(['/', '\\']);
    read(&if is_absolute { path.into() } else { format!("{folder}{path}") }).or_else(|error| {
        let name = path.rsplit_once(['/', '\\']).filter(|_| error.code() != ErrorCode::Io);
        name.and_then(|(_, name)| read(&format!("{folder}{name}")).ok()).ok_or(error)
    })
}

pub(crate) fn picture(import: &Import<'_>, folder: &str, path: &str, model: &mut Model) -> Result<Option<Texture>> {
    let texture = optional(model, by_path_or_name(folder, path, |path| import.load::<Texture>(path)))?;
    Ok(texture.map(|texture| texture.anisotropy(8)))
}

/// The picture with bytes that are right as they stand for a colour, or for data. That of an EXR file says that its own are sRGB.
pub(crate) fn undeclared(texture: &Texture, is_color: bool) -> Result<Texture> {
    let convert: fn(f32) -> f32 = match (texture.declared_space(), is_color) {
        (Some(ColorSpace::Srgb), false) => |part| Color::srgb(part, 0.0, 0.0).r,
        (Some(ColorSpace::Linear), true) => |part| Color::linear(part, 0.0, 0.0).to_srgb()[0],
        _ => return Ok(texture.clone()),
    };
    let table: [u8; 256] = std::array::from_fn(|byte| (convert(byte as f32 / 255.0) * 255.0).round() as u8);
    let texel = |&[r, g, b, a]: &[u8; 4]| [table[usize::from(r)], table[usize::from(g)], table[usize::from(b)], a];
    Texture::from_rgba(texture.size(), texture.rgba().as_chunks().0.iter().flat_map(texel).collect())
}
