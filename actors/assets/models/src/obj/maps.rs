//! The maps of an MTL file's materials. Where glTF's model has two values in one texture, two pictures are joined.

use std::collections::{BTreeMap, HashMap};

use fourfold_core::{Color, Result, Size};
use fourfold_import::Import;
use fourfold_scene3d::{AlphaMode, MapKind, Material, TextureMap};
use fourfold_texture::{Texture, Wrap};
use glam::{Affine2, Vec2, Vec3};

use super::split;
use crate::Model;
use crate::pictures::{picture, undeclared};

/// How high white is in a bump map, as a share of its width.
const BUMP_HEIGHT: f32 = 0.01;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Role {
    Color,
    Alpha,
    Emissive,
    /// Heights, or normals, as Blender and others write them under this name.
    Bump,
    Normal,
    Roughness,
    Metallic,
    Specular,
}

impl Role {
    pub(super) fn of(keyword: &str) -> Option<Self> {
        Some(match &*keyword.to_ascii_lowercase() {
            "map_kd" => Self::Color,
            "map_d" | "map_opacity" => Self::Alpha,
            "map_ke" => Self::Emissive,
            "bump" | "map_bump" => Self::Bump,
            "norm" | "map_kn" | "map_normal" => Self::Normal,
            "map_pr" => Self::Roughness,
            "map_pm" => Self::Metallic,
            "map_ks" => Self::Specular,
            _ => return None,
        })
    }
}

/// A map's line: its options, and then its path.
pub(super) struct MapLine {
    folder: String,
    path: String,
    scale: Vec2,
    offset: Vec2,
    is_clamped: bool,
    strength: f32,
    channel: Option<usize>,
}

impl MapLine {
    pub(super) fn parse(folder: &str, mut line: &str) -> Self {
        let (folder, path, is_clamped, channel) = (folder.into(), String::new(), false, None);
        let mut map = Self { folder, path, scale: Vec2::ONE, offset: Vec2::ZERO, is_clamped, strength: 1.0, channel };
        while let (option, mut rest) = split(line)
            && option.starts_with('-')
            && !rest.is_empty()
        {
            let (most, mut numbers) =
                (if matches!(option, "-s" | "-o" | "-t") { 3 } else { 1 + usize::from(option == "-mm") }, Vec::new());
            // The last word is the path's, whatever it looks like.
            while let (word, after) = split(rest)
                && let Some(number) =
                    word.parse().ok().filter(|it: &f32| it.is_finite() && numbers.len() < most && !after.is_empty())
            {
                numbers.push(number);
                rest = after;
            }
            let word = if numbers.is_empty() && !split(rest).1.is_empty() { split(rest).0 } else { "" };
            line = rest[word.len()..].trim_start();
            let pair = |usual: f32| Vec2::from([0, 1].map(|axis| numbers.get(axis).copied().unwrap_or(usual)));
            match option {
                "-s" => map.scale = pair(1.0),
                "-o" => map.offset = pair(0.0),
                "-bm" => map.strength = pair(1.0).x,
                "-clamp" => map.is_clamped = word == "on",
                "-imfchan" => map.channel = ["r", "g", "b", "m"].iter().position(|name| *name == word),
                _ => {}
            }
        }
        Self { path: line.trim_matches('"').into(), ..map }
    }

    /// The file's V runs up the picture.
    fn place(&self, texture: Texture) -> TextureMap {
        let wrap = if self.is_clamped { Wrap::Clamp } else { Wrap::Repeat };
        let shift = Vec2::new(self.offset.x, 1.0 - self.scale.y - self.offset.y);
        let transform = Affine2::from_translation(shift) * Affine2::from_scale(self.scale);
        TextureMap::new(texture.wrap(wrap, wrap).anisotropy(8)).transform(transform)
    }
}

/// A picture, and one of its channels.
type Channel = Option<(Texture, usize)>;

fn texels(texture: &Texture) -> &[[u8; 4]] {
    texture.rgba().as_chunks().0
}

/// Makes each picture once, however many materials have it.
#[derive(Default)]
pub(super) struct MapReader {
    joined: HashMap<[Channel; 4], Texture>,
    normals: HashMap<Texture, Texture>,
    /// The shares of a channel's texels that are not at its top, and that are at neither end.
    shares: HashMap<(Texture, usize), [f32; 2]>,
}

impl MapReader {
    fn shares(&mut self, texture: &Texture, channel: usize) -> [f32; 2] {
        let share = |range: std::ops::Range<u8>| {
            texels(texture).iter().filter(|texel| range.contains(&texel[channel])).count() as f32
                / texels(texture).len() as f32
        };
        *self.shares.entry((texture.clone(), channel)).or_insert_with(|| [share(0..255), share(32..224)])
    }

    /// A picture of these channels, as large as the largest. One that is not given is white.
    fn join(&mut self, channels: [Channel; 4], import: &Import<'_>) -> Result<Texture> {
        let sources = || channels.iter().flatten();
        if let Some((first, _)) = &channels[0]
            && channels
                .iter()
                .zip(0..)
                .all(|(given, own)| given.as_ref().is_some_and(|it| it.0 == *first && it.1 == own))
        {
            return Ok(first.clone());
        }
        if let Some(known) = self.joined.get(&channels) {
            return Ok(known.clone());
        }
        let size = sources()
            .map(|(texture, _)| texture.size())
            .max_by_key(|size| size.width * size.height)
            .unwrap_or(Size::new(1, 1));
        import.reserve(4 * u64::from(size.width * size.height))?;
        let texel = |index: u32| {
            channels.each_ref().map(|given| {
                let Some((texture, channel)) = given else { return 255 };
                let own = texture.size();
                let (x, y) =
                    (index % size.width * own.width / size.width, index / size.width * own.height / size.height);
                texels(texture)[(y * own.width + x) as usize][*channel]
            })
        };
        let joined = Texture::from_rgba(size, (0..size.width * size.height).flat_map(texel).collect())?;
        Ok(self.joined.entry(channels).or_insert(joined).clone())
    }

    /// A grey picture holds heights. Any other holds normals already.
    fn normals(&mut self, bumps: Texture, import: &Import<'_>) -> Result<Texture> {
        if let Some(known) = self.normals.get(&bumps) {
            return Ok(known.clone());
        }
        let (size @ Size { width, height }, heights) = (bumps.size(), texels(&bumps));
        let at = |x: u32, y: u32| f32::from(heights[(y % height * width + x % width) as usize][0]) / 255.0;
        let texel = |index: u32| {
            let (x, y) = (index % width + width, index / width + height);
            let slope = Vec2::new(at(x - 1, y) - at(x + 1, y), at(x, y + 1) - at(x, y - 1))
                * (0.5 * BUMP_HEIGHT * width as f32);
            (slope.extend(1.0).normalize_or(Vec3::Z) * 127.5 + 128.0).extend(255.0).to_array().map(|part| part as u8)
        };
        let normals = if heights.iter().all(|&[r, g, b, _]| r.abs_diff(g).max(r.abs_diff(b)) < 16) {
            import.reserve(bumps.byte_count() as u64)?;
            Texture::from_rgba(size, (0..width * height).flat_map(texel).collect())?
        } else {
            bumps.clone()
        };
        Ok(self.normals.entry(bumps).or_insert(normals).clone())
    }

    /// Exporters write a map's factor as if there were no map, so the map takes its place.
    pub(super) fn apply(
        &mut self,
        mut material: Material,
        lines: &BTreeMap<Role, MapLine>,
        import: &Import<'_>,
        model: &mut Model,
    ) -> Result<Material> {
        let mut found = BTreeMap::new();
        for (&role, line) in lines {
            let Some(texture) = picture(import, &line.folder, &line.path, model)? else { continue };
            let is_color = matches!(role, Role::Color | Role::Emissive | Role::Specular);
            found.insert(role, (undeclared(&texture, is_color)?, line));
        }
        let color = found.remove(&Role::Color);
        if color.is_some() {
            material.color = Color::WHITE.alpha(material.color.a);
        }
        if let Some((alpha, line)) = found.remove(&Role::Alpha) {
            // A picture that is also the colour's, and has no holes, leaves none.
            let is_in_alpha = self.shares(&alpha, 3)[0] > 0.0 || color.as_ref().is_some_and(|it| it.0 == alpha);
            let channel = line.channel.unwrap_or(if is_in_alpha { 3 } else { 1 });
            if material.alpha_mode == AlphaMode::Opaque {
                let is_cut_out = self.shares(&alpha, channel)[1] < 0.1;
                material.alpha_mode = if is_cut_out { AlphaMode::Mask(0.5) } else { AlphaMode::Blend };
            }
            let [r, g, b] = [0, 1, 2].map(|channel| color.as_ref().map(|it| (it.0.clone(), channel)));
            let joined = self.join([r, g, b, Some((alpha, channel))], import)?;
            material = material.color_map(color.map_or(line, |it| it.1).place(joined));
        } else if let Some((texture, line)) = color {
            material = material.color_map(line.place(texture));
        }
        let pair = [Role::Roughness, Role::Metallic].map(|role| found.remove(&role));
        if let Some((_, line)) = pair.iter().flatten().next() {
            let [rough, metal] = pair
                .each_ref()
                .map(|it| it.as_ref().map(|(texture, line)| (texture.clone(), line.channel.unwrap_or(1))));
            material.roughness = rough.as_ref().map_or(material.roughness, |_| 1.0);
            material.metallic = metal.as_ref().map_or(material.metallic, |_| 1.0);
            material = material.metallic_roughness_map(line.place(self.join([None, rough, metal, None], import)?));
        }
        for (role, (texture, line)) in found {
            material = match role {
                Role::Emissive if material.emissive == Color::BLACK => {
                    material.emissive(Color::WHITE).emissive_map(line.place(texture))
                }
                Role::Emissive => material.emissive_map(line.place(texture)),
                Role::Specular => material.with_map(MapKind::SpecularColor, line.place(texture)),
                _ => material.normal_map(line.place(self.normals(texture, import)?).strength(line.strength)),
            };
        }
        Ok(material)
    }
}
