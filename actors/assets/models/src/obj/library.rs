//! The materials of MTL files. The conversions are the inverse of Blender's exporter's.

use std::collections::{BTreeMap, BTreeSet};

use fourfold_core::{Color, Result};
use fourfold_import::{Import, decode_text, refusal, rejection};
use fourfold_scene3d::{AlphaMode, Material};

use super::geometry::Attributes;
use super::maps::{MapLine, MapReader, Role};
use super::{numbers, split, statements};
use crate::Model;
use crate::formats::plain_material;
use crate::pictures::{by_path_or_name, optional};

const FILE_LIMIT: usize = 256;

struct Entry {
    plain: Material,
    maps: BTreeMap<Role, MapLine>,
    /// Its pictures are read when they are first wanted.
    mapped: Option<Material>,
}

#[derive(Default)]
pub(super) struct Library {
    files: BTreeSet<String>,
    materials: BTreeMap<String, Entry>,
    maps: MapReader,
}

fn set(material: &mut Material, keyword: &str, values: &[f32]) -> Result<()> {
    let color = match *values {
        [grey] => Color::linear(grey, grey, grey),
        [r, g, b] | [r, g, b, _] => Color::linear(r, g, b),
        _ => return Err(refusal(format!("it has {} numbers", values.len()))),
    };
    let (color, share) = (Some(color).filter(|color| color.is_valid()), values[0].clamp(0.0, 1.0));
    let color = color.ok_or_else(|| refusal("it is negative"))?;
    match keyword {
        "Kd" => material.color = color.alpha(material.color.a),
        "Ke" => material.emissive = color,
        "Ns" => material.roughness = 1.0 - (values[0] / 1000.0).min(1.0).sqrt(),
        "Pr" => material.roughness = share,
        "Pm" => material.metallic = share,
        "Pc" if share > 0.0 => material.extensions_mut().clearcoat = share,
        "Pcr" if material.extensions().clearcoat > 0.0 => material.extensions_mut().clearcoat_roughness = share,
        "d" => material.color.a = share,
        // Some exporters write 1 for solid.
        "Tr" => material.color.a = if share < 1.0 { 1.0 - share } else { 1.0 },
        _ => {}
    }
    material.alpha_mode = if material.color.a < 1.0 { AlphaMode::Blend } else { AlphaMode::Opaque };
    Ok(())
}

impl Library {
    /// Names may have spaces in them, as well as between them.
    pub(super) fn read(&mut self, import: &Import<'_>, names: &str, model: &mut Model) -> Result<()> {
        for name in names.split_inclusive(".mtl ").map(|name| name.trim().trim_matches('"')) {
            if self.files.len() > FILE_LIMIT {
                return Err(rejection(format!("it names more than the limit of {FILE_LIMIT} libraries")));
            }
            if self.files.insert(name.into()) {
                let found = by_path_or_name("", name, |path| Ok((path.to_owned(), import.read(path)?)));
                let (path, bytes) = optional(model, found)?.unwrap_or_default();
                self.parse(&path, &decode_text(&bytes), model);
            }
        }
        Ok(())
    }

    fn parse(&mut self, file: &str, text: &str, model: &mut Model) {
        let (folder, mut current) = (&file[..file.rfind(['/', '\\']).map_or(0, |end| end + 1)], None::<&mut Entry>);
        for (line, statement) in statements(text) {
            match (split(&statement), current.as_deref_mut()) {
                (("newmtl", name), _) => {
                    let entry = Entry { plain: plain_material(false), maps: BTreeMap::new(), mapped: None };
                    current = Some(self.materials.entry(name.into()).insert_entry(entry).into_mut());
                }
                ((keyword @ ("Kd" | "Ke" | "Ns" | "Pr" | "Pm" | "Pc" | "Pcr" | "d" | "Tr"), rest), Some(entry)) => {
                    if let Err(error) = numbers::<f32>(rest).and_then(|values| set(&mut entry.plain, keyword, &values))
                    {
                        model.add_omission(format!("{file}: line {line}: {keyword} is left out: {error}"));
                    }
                }
                ((keyword, rest), Some(entry)) if !rest.is_empty() => match Role::of(keyword) {
                    Some(role) => _ = entry.maps.insert(role, MapLine::parse(folder, rest)),
                    // The ambient colour has no use here, and its map is most often the diffuse one again.
                    None if keyword != "map_Ka"
                        && (keyword.starts_with("map_") || matches!(keyword, "disp" | "decal" | "refl")) =>
                    {
                        model.add_omission(format!("maps of the kind {keyword:.40} are left out"));
                    }
                    None => {}
                },
                _ => {}
            }
        }
    }

    pub(super) fn material(
        &mut self,
        import: &Import<'_>,
        name: &str,
        part: Attributes,
        model: &mut Model,
    ) -> Result<Material> {
        // A comment after a name need not begin with a space.
        let name = if self.materials.contains_key(name) { name } else { name.split(" #").next().unwrap_or_default() };
        let Some(entry) = self.materials.get_mut(name) else {
            if !name.is_empty() {
                model.add_omission(format!("no library has the material {name:?}"));
            }
            return Ok(plain_material(part.has_colors));
        };
        if part.has_uvs && entry.mapped.is_none() {
            entry.mapped = Some(self.maps.apply(entry.plain.clone(), &entry.maps, import, model)?);
        }
        Ok(entry.mapped.as_ref().filter(|_| part.has_uvs).unwrap_or(&entry.plain).clone())
    }
}
