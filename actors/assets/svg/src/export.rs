//! Writes shapes, sprites and text as SVG.

mod groups;
mod paints;
mod text;

use std::collections::{BTreeMap, BTreeSet};

use fourfold_core::{NodeId, Rect, Result};
use fourfold_graphics::{Graphic, Mask, Shape2d, Sprite, Text};
use fourfold_path::{Cap, FillRule, Join, Path, Segment, StrokeAlign};
use fourfold_scene2d::Form;
use glam::{Affine2, Vec2};

pub use groups::Holder;

/// An SVG file's text, and what could not be put in it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SvgExport {
    /// The file.
    pub text: String,
    /// What the scene has that is left out or drawn differently.
    pub omissions: Vec<String>,
}

/// What can be written.
#[derive(Clone, Copy)]
#[allow(missing_docs)]
pub enum Content<'a> {
    Shape(&'a Shape2d),
    Sprite(&'a Sprite),
    Text(&'a Text),
}

/// Content, with what the scene says of it. Transforms are to the page, where +Y is up.
#[allow(missing_docs)]
pub struct Item<'a> {
    pub content: Content<'a>,
    pub name: Option<&'a str>,
    pub transform: Affine2,
    pub opacity: f32,
    pub masks: Vec<(NodeId, &'a Mask, Affine2)>,
    /// From the outermost in.
    pub groups: Vec<Holder<'a>>,
}

/// Takes items from the bottom to the top.
#[derive(Default)]
pub struct SvgWriter {
    definitions: String,
    body: String,
    ids: usize,
    /// The groups that have been begun, from the outermost in.
    open: Vec<groups::Open>,
    masks: BTreeMap<NodeId, String>,
    /// By texture and tint.
    images: BTreeMap<(u64, [u8; 4]), String>,
    omissions: BTreeSet<String>,
}

/// Text that stays text in an element or an attribute. XML has no way to write most control characters.
fn escaped(text: &str) -> String {
    let is_barred = |c: char| (c < ' ' && !matches!(c, '\t' | '\n' | '\r')) || matches!(c, '\u{fffe}' | '\u{ffff}');
    quick_xml::escape::escape(text.replace(is_barred, "\u{fffd}")).into_owned()
}

fn matrix(transform: Affine2) -> String {
    let [a, b, c, d, e, f] = transform.to_cols_array();
    format!("matrix({a} {b} {c} {d} {e} {f})")
}

fn path_data(path: &Path) -> String {
    let at = |point: Vec2| format!("{} {}", point.x, point.y);
    let command = |segment: &Segment| match *segment {
        Segment::Move(to) => format!("M{}", at(to)),
        Segment::Line(to) => format!("L{}", at(to)),
        Segment::Quadratic(control, to) => format!("Q{} {}", at(control), at(to)),
        Segment::Cubic(first, second, to) => format!("C{} {} {}", at(first), at(second), at(to)),
        _ => "Z".into(),
    };
    path.segments().iter().map(command).collect()
}

fn rect_attributes(rect: Rect) -> String {
    format!(r#"x="{}" y="{}" width="{}" height="{}""#, rect.min.x, rect.min.y, rect.size().x, rect.size().y)
}

impl Content<'_> {
    /// A box that holds it, unless it is empty.
    pub fn bounds(self) -> Option<Rect> {
        let art = match self {
            Self::Shape(shape) => shape.art(),
            Self::Sprite(sprite) => sprite.art(),
            Self::Text(text) => text.art(),
        };
        art.bounds(false).map(|(low, high)| Rect { min: low.truncate(), max: high.truncate() })
    }
}

impl SvgWriter {
    /// Notes something that is left out.
    pub fn omit(&mut self, what: &str) {
        self.omissions.insert(what.into());
    }

    /// Adds a definition, which is given its id, and returns that.
    fn define(&mut self, element: impl FnOnce(&str) -> String) -> String {
        self.ids += 1;
        let id = format!("d{}", self.ids);
        self.definitions += &(element(&id) + "\n");
        id
    }

    /// Adds an item over those so far.
    pub fn add(&mut self, Item { content, name, transform, opacity, masks, groups }: &Item<'_>) -> Result<()> {
        self.enter(groups, content.bounds().map(|bounds| bounds.transformed(*transform)));
        let name = name.map(|name| format!(r#" aria-label="{}""#, escaped(name))).unwrap_or_default();
        let opacity = if *opacity < 1.0 { format!(r#" opacity="{opacity}""#) } else { String::new() };
        let mut element =
            format!(r#"<g transform="{}"{name}{opacity}>{}</g>"#, matrix(*transform), self.content(*content)?);
        for &(node, mask, placement) in masks {
            let id = self.masks.get(&node).cloned().map_or_else(|| self.mask(mask, placement), Ok)?;
            element = format!(r#"<g mask="url(#{id})">{element}</g>"#);
            self.masks.insert(node, id);
        }
        self.body += &(element + "\n");
        Ok(())
    }

    fn mask(&mut self, mask: &Mask, placement: Affine2) -> Result<String> {
        let (mut parts, mut area) = (String::new(), Vec::new());
        for (shape, sprite, text, inner) in mask.parts() {
            let content = shape.map(Content::Shape).or(sprite.map(Content::Sprite)).or(text.map(Content::Text));
            let Some(content) = content else { continue };
            area.extend(content.bounds().map(|bounds| bounds.transformed(placement * inner)));
            parts += &format!(r#"<g transform="{}">{}</g>"#, matrix(placement * inner), self.content(content)?);
        }
        let area = area.into_iter().reduce(Rect::union).unwrap_or_default();
        let area = rect_attributes(area.grown(area.size().max_element() / 10.0));
        let kind = if mask.is_by_luminance() { "luminance" } else { "alpha" };
        Ok(self.define(|id| {
            format!(r#"<mask id="{id}" maskUnits="userSpaceOnUse" {area} mask-type="{kind}">{parts}</mask>"#)
        }))
    }

    fn content(&mut self, content: Content<'_>) -> Result<String> {
        let area = content.bounds().unwrap_or_default();
        match content {
            Content::Shape(shape) => self.shape(shape, area),
            Content::Text(text) => self.text(text),
            Content::Sprite(sprite) => {
                let mut slices = String::new();
                for primitive in sprite.art().primitives() {
                    let Form::Tile(rect) = primitive.form else { continue };
                    let (place, fill) = (rect_attributes(rect), self.paint("fill", &primitive.paint, rect)?);
                    slices += &format!(r#"<rect {place} transform="{}" {fill}/>"#, matrix(primitive.transform));
                }
                Ok(slices)
            }
        }
    }

    fn shape(&mut self, shape: &Shape2d, area: Rect) -> Result<String> {
        let fill = shape.fill.as_ref().map_or(Ok(r#"fill="none""#.into()), |paint| self.paint("fill", paint, area))?;
        let rule = if shape.path.fill_rule() == FillRule::EvenOdd { "evenodd" } else { "nonzero" };
        let start = format!(r#"<path d="{}" fill-rule="{rule}" {fill}"#, path_data(&shape.path));
        let Some((stroke, paint)) = &shape.stroke else { return Ok(start + "/>") };
        if stroke.align != StrokeAlign::Center {
            // SVG has only centred strokes.
            let outline = shape.path.stroked(stroke, (stroke.width / 500.0).max(f32::MIN_POSITIVE))?;
            return Ok(format!(r#"{start}/><path d="{}" {}/>"#, path_data(&outline), self.paint("fill", paint, area)?));
        }
        let cap = match stroke.cap {
            Cap::Round => "round",
            Cap::Square => "square",
            _ => "butt",
        };
        let join = match stroke.join {
            Join::Round => "round",
            Join::Bevel => "bevel",
            _ => "miter",
        };
        let mut line = format!(
            r#"{} stroke-width="{}" stroke-linecap="{cap}" stroke-linejoin="{join}" stroke-miterlimit="{}""#,
            self.paint("stroke", paint, area)?,
            stroke.width,
            stroke.miter_limit
        );
        if !stroke.dashes.is_empty() {
            let dashes = stroke.dashes.iter().map(f32::to_string).collect::<Vec<_>>().join(" ");
            line += &format!(r#" stroke-dasharray="{dashes}" stroke-dashoffset="{}""#, stroke.dash_offset);
        }
        Ok(format!("{start} {line}/>"))
    }

    /// The file that shows a part of the page, with a pixel to each unit.
    pub fn finish(mut self, page: Rect) -> SvgExport {
        self.enter(&[], None);
        let (Vec2 { x: width, y: height }, Self { definitions, body, omissions, .. }) = (page.size(), self);
        let text = format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{height}\" viewBox=\"{} {} {width} {height}\">\n\
             <defs>\n{definitions}</defs>\n<g transform=\"scale(1 -1)\">\n{body}</g>\n</svg>\n",
            page.min.x, -page.max.y
        );
        SvgExport { text, omissions: omissions.into_iter().collect() }
    }
}
