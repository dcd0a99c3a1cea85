//! COLLADA's common materials. Their colours are sRGB, as the viewers of robots show them.

use fourfold_core::{Color, Result};
use fourfold_scene3d::{AlphaMode, Material, Shading};
use fourfold_texture::Texture;
use percent_encoding::percent_decode_str;

use super::{Element, Reader, children, find, numbers};
use crate::formats::plain_material;
use crate::pictures::picture;

fn color(value: Element<'_>) -> Option<Color> {
    let parts = numbers(find(value, "color")?).ok()?;
    let [r, g, b, a] =
        [0, 1, 2, 3].map(|index| parts.get(index).filter(|it| it.is_finite()).map_or(1.0, |it| it.clamp(0.0, 1.0)));
    Some(Color::srgb(r, g, b).alpha(a))
}

fn float(value: Element<'_>) -> Option<f32> {
    numbers(find(value, "float")?).ok()?.first().copied().filter(|it| it.is_finite())
}

/// Exporters disagree on which end is clear, so a material that would not show at all is taken as solid.
fn opacity(shader: Element<'_>) -> f32 {
    let Some(filter) = find(shader, "transparent") else { return 1.0 };
    let ([r, g, b, a], amount) =
        (color(filter).unwrap_or(Color::WHITE).to_srgb(), find(shader, "transparency").and_then(float));
    let (mode, amount) = (filter.attribute("opaque").unwrap_or("A_ONE"), amount.unwrap_or(1.0));
    let share = amount * if mode.starts_with("RGB") { 0.2127 * r + 0.7152 * g + 0.0721 * b } else { a };
    Some(if mode.ends_with("ZERO") { 1.0 - share } else { share })
        .filter(|it| (0.001..0.999).contains(it))
        .unwrap_or(1.0)
}

impl<'a> Reader<'a> {
    /// A texture names a sampler, which names a surface or an image. Some name the image at once.
    fn texture(&mut self, effect: Element<'a>, value: Element<'a>) -> Result<Option<Texture>> {
        let Some(mut name) = find(value, "texture").and_then(|it| it.attribute("texture")) else { return Ok(None) };
        for _ in 0..2 {
            let parameter =
                effect.descendants().find(|it| it.has_tag_name("newparam") && it.attribute("sid") == Some(name));
            let next = parameter.and_then(|it| {
                let named = find(it, "sampler2D/source").or(find(it, "surface/init_from")).and_then(|it| it.text());
                named.or_else(|| find(it, "sampler2D/instance_image")?.attribute("url"))
            });
            name = next.map_or(name, |next| next.trim().trim_start_matches('#'));
        }
        let path =
            self.by_id.get(name).and_then(|&image| find(image, "init_from/ref").or(find(image, "init_from"))?.text());
        let Some(path) = path else {
            self.model.add_omission(format!("the image {name:.80} is left out, since the file gives no path for it"));
            return Ok(None);
        };
        let path = percent_decode_str(path.trim().trim_start_matches("file://")).decode_utf8_lossy();
        picture(self.import, "", &path, &mut self.model)
    }

    pub(super) fn material(&mut self, source: Element<'a>, has_uvs: bool) -> Result<Material> {
        let effect = find(source, "instance_effect").and_then(|instance| self.linked(instance, "url").ok());
        let key = (effect.unwrap_or(source).id(), has_uvs);
        if let Some(known) = self.materials.get(&key) {
            return Ok(known.clone());
        }
        let technique = effect.and_then(|effect| find(effect, "profile_COMMON/technique"));
        let shaders = ["phong", "blinn", "lambert", "constant"].into_iter();
        let shader = shaders.flat_map(|name| technique.into_iter().flat_map(move |it| children(it, name))).next();
        let mut material = plain_material(false);
        if let Some((effect, shader)) = effect.zip(shader) {
            let is_two_sided =
                |it: Element<'_>| it.has_tag_name("double_sided") && it.text().map(str::trim) == Some("1");
            material.double_sided = !self.has_sides || effect.descendants().any(is_two_sided);
            let emission = find(shader, "emission");
            let is_unlit = shader.has_tag_name("constant") && emission.is_some();
            let diffuse = if is_unlit { emission } else { find(shader, "diffuse") };
            material.shading = if is_unlit { Shading::Unlit } else { material.shading };
            let name = |value: Element<'a>| value.attribute("texture");
            let own = diffuse.and_then(|it| find(it, "texture")).and_then(name);
            if technique
                .iter()
                .flat_map(Element::descendants)
                .filter(|it| it.has_tag_name("texture"))
                .any(|it| name(it) != own)
            {
                self.model.add_omission("of a material's maps, only that of its colour is read");
            }
            material.color = diffuse.and_then(color).unwrap_or(material.color);
            material.emissive = emission.filter(|_| !is_unlit).and_then(color).map_or(Color::BLACK, |it| it.alpha(1.0));
            // The width of a Blinn lobe, as a roughness.
            let shininess = find(shader, "shininess").and_then(float).filter(|&it| it > 1.0);
            material.roughness = shininess.map_or(material.roughness, |it| (2.0 / (it + 2.0)).sqrt().sqrt());
            if let Some(texture) = diffuse.filter(|_| has_uvs).map_or(Ok(None), |it| self.texture(effect, it))? {
                let is_cut_out = find(shader, "transparent/texture").is_some();
                material = material.color_map(texture).alpha_mode(if is_cut_out {
                    AlphaMode::Mask(0.5)
                } else {
                    AlphaMode::Opaque
                });
                material.color = Color::WHITE;
            }
            material.color.a = opacity(shader);
            if material.color.a < 1.0 {
                material.alpha_mode = AlphaMode::Blend;
            }
        }
        Ok(self.materials.entry(key).or_insert(material).clone())
    }
}
