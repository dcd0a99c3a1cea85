//! The materials of MTL files. The conversions are the inverse of Blender's exporter's.

use std::collections::{BTreeMap, BTreeSet};

use fourfold_core::{Color, Result};
use fourfold_import::{Import, refusal, rejection};
use fourfold_scene3d::{AlphaMode, Material};
use fourfold_texture::Texture;

use super::{numbers, optional, split, statements};
use crate::Model;

const FILE_LIMIT: usize = 256;

#[derive(Default)]
pub(super) struct Library {
    files: BTreeSet<String>,
    /// Each with the path of its picture, until that is first wanted.
    materials: BTreeMap<String, (Material, Option<String>)>,
}

fn plain() -> Material {
    Material::new(Color::linear(0.8, 0.8, 0.8)).roughness(0.5).double_sided(true)
}

/// The name in a map's line, after such options as `-s 1 1 1` and `-clamp on`.
fn without_options(mut line: &str) -> &str {
    while let Some((word, rest)) = line.split_once(char::is_whitespace)
        && (word.starts_with('-') || word.parse::<f32>().is_ok() || matches!(word, "on" | "off"))
    {
        line = rest.trim_start();
    }
    line
}

fn set(material: &mut Material, keyword: &str, values: &[f32]) -> Result<()> {
    let color = match *values {
        [grey] => Color::linear(grey, grey, grey),
        [r, g, b] => Color::linear(r, g, b),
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
        "d" => material.color.a = share,
        // Some exporters write 1 for solid.
        _ => material.color.a = if share < 1.0 { 1.0 - share } else { 1.0 },
    }
    material.alpha_mode = if material.color.a < 1.0 { AlphaMode::Blend } else { AlphaMode::Opaque };
    Ok(())
}

impl Library {
    /// Names may have spaces in them, as well as between them.
    pub(super) fn read(&mut self, import: &Import<'_>, names: &str, model: &mut Model) -> Result<()> {
        for name in names.split_inclusive(".mtl ").map(str::trim) {
            if self.files.len() > FILE_LIMIT {
                return Err(rejection(format!("it names more than the limit of {FILE_LIMIT} libraries")));
            }
            if self.files.insert(name.into()) {
                let bytes = optional(model, import.read(name))?.unwrap_or_default();
                self.parse(name, &String::from_utf8_lossy(&bytes), model);
            }
        }
        Ok(())
    }

    fn parse(&mut self, file: &str, text: &str, model: &mut Model) {
        let (folder, mut current): (_, Option<&mut (Material, _)>) =
            (&file[..file.rfind(['/', '\\']).map_or(0, |end| end + 1)], None);
        for (line, statement) in statements(text) {
            match (split(&statement), current.as_deref_mut()) {
                (("newmtl", name), _) => {
                    current = Some(self.materials.entry(name.into()).insert_entry((plain(), None)).into_mut())
                }
                (("map_Kd", rest), Some((_, map))) => *map = Some(format!("{folder}{}", without_options(rest))),
                ((keyword @ ("Kd" | "Ke" | "Ns" | "Pr" | "Pm" | "d" | "Tr"), rest), Some((material, _))) => {
                    if let Err(error) = numbers(rest).and_then(|values| set(material, keyword, &values)) {
                        model.add_omission(format!("{file}: line {line}: {keyword} is left out: {error}"));
                    }
                }
                ((keyword, _), _) if keyword.starts_with("map_") || matches!(keyword, "bump" | "norm" | "disp") => {
                    model.add_omission("maps other than map_Kd are left out");
                }
                _ => {}
            }
        }
    }

    pub(super) fn material(&mut self, import: &Import<'_>, name: &str, model: &mut Model) -> Result<Material> {
        let Some((material, map)) = self.materials.get_mut(name) else {
            if !name.is_empty() {
                model.add_omission(format!("no library has the material {name:?}"));
            }
            return Ok(plain());
        };
        if let Some(map) = map.take().map(|path| optional(model, import.load::<Texture>(&path))).transpose()?.flatten()
        {
            material.color = Color::WHITE.alpha(material.color.a);
            *material = material.clone().color_map(map.anisotropy(8));
        }
        Ok(material.clone())
    }
}
