//! Paints as attributes, and the definitions that those refer to.

use std::f32::consts::TAU;

use base64::prelude::{BASE64_STANDARD, Engine};
use fourfold_core::{Color, Error, ErrorCode, Rect, Result, Size};
use fourfold_scene2d::{Gradient, GradientForm, ImagePaint, Paint};
use fourfold_texture::{Filter, Sampling, Wrap};
use glam::{Vec2, Vec4};
use image::codecs::png::PngEncoder;
use image::{ExtendedColorType, ImageEncoder};

use super::{SvgWriter, matrix, rect_attributes};

/// SVG has no conic gradient, so one is written as this many sectors.
const SECTORS: u16 = 180;

/// Attributes for a colour and its alpha.
pub(super) fn solid(name: &str, opacity: &str, color: Color) -> String {
    let [r, g, b, _] = color.to_srgb_bytes();
    let alpha = if color.a < 1.0 { format!(r#" {opacity}="{}""#, color.a) } else { String::new() };
    format!(r##"{name}="#{r:02x}{g:02x}{b:02x}"{alpha}"##)
}

fn color_at(stops: &[(f32, Color)], place: f32) -> Color {
    let next = stops.partition_point(|stop| stop.0 <= place);
    let (before, after) = (stops[next.saturating_sub(1)], stops[next.min(stops.len() - 1)]);
    let share = if after.0 > before.0 { (place - before.0) / (after.0 - before.0) } else { 0.0 };
    let mixed = Vec4::from(before.1.to_srgb()).lerp(after.1.to_srgb().into(), share);
    Color::srgb(mixed.x, mixed.y, mixed.z).alpha(mixed.w)
}

impl SvgWriter {
    /// The attributes that give a fill or a stroke a paint, across an area.
    pub(super) fn paint(&mut self, name: &str, paint: &Paint, area: Rect) -> Result<String> {
        let id = match paint {
            Paint::Gradient(gradient) => self.gradient(gradient, area),
            Paint::Image(image) => self.pattern(image)?,
            Paint::Shader(_) => {
                self.omit("a shader paint is left out");
                return Ok(format!(r#"{name}="none""#));
            }
            _ => return Ok(solid(name, &format!("{name}-opacity"), paint.tint())),
        };
        Ok(format!(r#"{name}="url(#{id})""#))
    }

    fn gradient(&mut self, gradient: &Gradient, area: Rect) -> String {
        let transform = matrix(gradient.transform);
        let (element, form) = match gradient.form {
            GradientForm::Linear { from, to } => {
                ("linearGradient", format!(r#"x1="{}" y1="{}" x2="{}" y2="{}""#, from.x, from.y, to.x, to.y))
            }
            GradientForm::Radial { center, radius, focus, focal_radius } => {
                let outer = format!(r#"cx="{}" cy="{}" r="{radius}""#, center.x, center.y);
                ("radialGradient", format!(r#"{outer} fx="{}" fy="{}" fr="{focal_radius}""#, focus.x, focus.y))
            }
            GradientForm::Conic { center, start } => return self.sectors(gradient, center, start, area),
            _ => unreachable!("the crates of one release agree on the forms"),
        };
        let spread = match gradient.spread {
            Wrap::Repeat => "repeat",
            Wrap::Mirror => "reflect",
            _ => "pad",
        };
        let stop = |&(at, color): &(f32, Color)| {
            format!(r#"<stop offset="{at}" {}/>"#, solid("stop-color", "stop-opacity", color))
        };
        let stops: String = gradient.stops.iter().map(stop).collect();
        let rest = format!(r#"gradientUnits="userSpaceOnUse" gradientTransform="{transform}" spreadMethod="{spread}""#);
        self.define(|id| format!(r#"<{element} id="{id}" {form} {rest}>{stops}</{element}>"#))
    }

    fn sectors(&mut self, gradient: &Gradient, center: Vec2, start: f32, area: Rect) -> String {
        let area = area.transformed(gradient.transform.inverse());
        let area = area.grown(area.size().max_element() / 10.0);
        let (reach, center) = (area.center().distance(center) + area.size().length(), center - area.min);
        let sector = |index: u16| {
            let turns = |sectors: f32| (f32::from(index) + sectors) / f32::from(SECTORS);
            let color = color_at(&gradient.stops, turns(0.5));
            // A solid one runs on under the next, so that no seam shows.
            let width = if color.a < 1.0 || index + 1 == SECTORS { 1.0 } else { 2.0 };
            let [from, to] = [0.0, width].map(|sectors| {
                let (sine, cosine) = libm::sincosf(start + turns(sectors) * TAU);
                center + Vec2::new(cosine, sine) * reach
            });
            let corners = format!("M{} {}L{} {}L{} {}Z", center.x, center.y, from.x, from.y, to.x, to.y);
            format!(r#"<path d="{corners}" {}/>"#, solid("fill", "fill-opacity", color))
        };
        let (sectors, transform): (String, _) = ((0..SECTORS).map(sector).collect(), matrix(gradient.transform));
        let rest = format!(r#"patternUnits="userSpaceOnUse" patternTransform="{transform}" {}"#, rect_attributes(area));
        self.define(|id| format!(r#"<pattern id="{id}" {rest}>{sectors}</pattern>"#))
    }

    fn pattern(&mut self, paint: &ImagePaint) -> Result<String> {
        let (Size { width, height }, Sampling { wrap, filter, .. }) = (paint.texture.size(), paint.texture.sampling());
        if paint.texture.rgba().is_empty() {
            self.omit("a camera's picture or a live texture is left out");
            return Ok(self.define(|id| format!(r#"<pattern id="{id}"/>"#)));
        }
        if paint.normals.is_some() {
            self.omit("a sprite with a normal map is not lit");
        }
        if paint.region.is_none() && wrap.contains(&Wrap::Mirror) {
            self.omit("an image that is mirrored beyond its edges is repeated");
        }
        let key = (paint.texture.id(), paint.tint.to_srgb_bytes());
        if !self.images.contains_key(&key) {
            let (mut png, rgba) = (Vec::new(), paint.texture.rgba().iter().zip(key.1.into_iter().cycle()));
            let tinted: Vec<u8> = rgba.map(|(&byte, tint)| (u16::from(byte) * u16::from(tint) / 255) as u8).collect();
            let encoded = PngEncoder::new(&mut png).write_image(&tinted, width, height, ExtendedColorType::Rgba8);
            encoded
                .map_err(|error| Error::new(ErrorCode::InvalidValue, "an image cannot be encoded").caused_by(error))?;
            let href = format!("data:image/png;base64,{}", BASE64_STANDARD.encode(png));
            let id = self.define(|id| format!(r#"<image id="{id}" width="{width}" height="{height}" href="{href}"/>"#));
            self.images.insert(key, id);
        }
        let rendering = if filter == Filter::Nearest { "optimizeSpeed" } else { "auto" };
        let image = format!(r##"<use href="#{}" image-rendering="{rendering}"/>"##, self.images[&key]);
        let rest = format!(r#"width="{width}" height="{height}" patternTransform="{}""#, matrix(paint.transform));
        Ok(self.define(|id| format!(r#"<pattern id="{id}" patternUnits="userSpaceOnUse" {rest}>{image}</pattern>"#)))
    }
}
