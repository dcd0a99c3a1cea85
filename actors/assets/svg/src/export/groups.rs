//! Groups, as `<g>` elements round the items that they hold.

use fourfold_core::{NodeId, Rect};
use fourfold_scene2d::{DropShadow, Group2d};
use glam::Affine2;

use super::{SvgWriter, rect_attributes};

/// A group that holds an item. Its transform is to the page.
#[derive(Clone)]
#[allow(missing_docs)]
pub struct Holder<'a> {
    pub node: NodeId,
    pub look: &'a Group2d,
    pub transform: Affine2,
    pub opacity: f32,
}

/// A group that has been begun. Its tag is written when it ends, since its filter needs its bounds.
pub(super) struct Open {
    node: NodeId,
    /// On the page.
    look: Group2d,
    opacity: f32,
    bounds: Option<Rect>,
    /// What the body had before it.
    before: String,
}

/// A name in the form that CSS has.
fn hyphenated(name: &str) -> String {
    let parts = name
        .chars()
        .enumerate()
        .flat_map(|(at, it)| (at > 0 && it.is_uppercase()).then_some('-').into_iter().chain([it.to_ascii_lowercase()]));
    parts.collect()
}

impl SvgWriter {
    /// Ends and begins groups until just these are open, and has those hold some bounds.
    pub(super) fn enter(&mut self, groups: &[Holder<'_>], bounds: Option<Rect>) {
        let kept = self.open.iter().zip(groups).take_while(|(open, wanted)| open.node == wanted.node).count();
        (kept..self.open.len()).for_each(|_| self.end_group());
        for &Holder { node, look, transform, opacity } in &groups[kept..] {
            if !look.svg_filters().is_empty() {
                self.omit("the filters and the nested masks of a drawing are left out");
            }
            let scale = transform.matrix2.determinant().abs().sqrt();
            let mut own = Group2d::new().blur(look.blur * scale).blend_mode(look.blend_mode);
            if let Some(DropShadow { offset, blur, color, .. }) = look.shadow {
                own = own.shadow(transform.transform_vector2(offset), blur * scale, color);
            }
            self.open.push(Open { node, look: own, opacity, bounds: None, before: std::mem::take(&mut self.body) });
        }
        self.add_bounds(bounds);
    }

    fn add_bounds(&mut self, bounds: Option<Rect>) {
        self.open
            .last_mut()
            .into_iter()
            .for_each(|open| open.bounds = open.bounds.into_iter().chain(bounds).reduce(Rect::union));
    }

    fn end_group(&mut self) {
        let Some(Open { look, opacity, bounds, before, .. }) = self.open.pop() else { return };
        let (bounds, mut primitives) = (look.bounds(bounds), String::new());
        if look.blur > 0.0 {
            primitives += &format!(r#"<feGaussianBlur stdDeviation="{}"/>"#, look.blur);
        }
        if let Some(DropShadow { offset, blur, color, .. }) = look.shadow {
            let ([r, g, b, _], [x, y]) = (color.to_srgb_bytes(), offset.to_array());
            let flood = format!(r#"flood-color="rgb({r},{g},{b})" flood-opacity="{}""#, color.a.min(1.0));
            primitives += &format!(r#"<feDropShadow dx="{x}" dy="{y}" stdDeviation="{blur}" {flood}/>"#);
        }
        let filter = bounds.filter(|_| !primitives.is_empty()).map(rect_attributes).map(|area| {
            let units = r#"filterUnits="userSpaceOnUse" color-interpolation-filters="sRGB""#;
            format!(
                r#" filter="url(#{})""#,
                self.define(|id| format!(r#"<filter id="{id}" {units} {area}>{primitives}</filter>"#))
            )
        });
        // With no group above it, it blends with nothing.
        let mode =
            hyphenated(&format!("{:?}", if self.open.is_empty() { Default::default() } else { look.blend_mode }));
        let (content, filter) = (std::mem::replace(&mut self.body, before), filter.unwrap_or_default());
        self.body += &format!(
            "<g opacity=\"{opacity}\" style=\"isolation:isolate;mix-blend-mode:{mode}\"{filter}>\n{content}</g>\n"
        );
        self.add_bounds(bounds);
    }
}
