//! Text as text, a line at a time, so that it can still be searched and edited.

use std::ops::Range;

use fourfold_core::Result;
use fourfold_graphics::{Paragraph, Span, Text};
use glam::{Affine2, Vec2};

use super::paints::solid;
use super::{SvgWriter, escaped, path_data};

/// The pieces of a text that are in some of its bytes.
fn pieces(text: &Text, bytes: Range<usize>) -> String {
    let (own, mut start, mut written) = (Span::new(&text.content), 0, String::new());
    for span in [&own].into_iter().chain(&text.spans) {
        let within = |byte: usize| byte.saturating_sub(start).min(span.content.len());
        let content = span.content[within(bytes.start)..within(bytes.end)].trim_end_matches(['\n', '\r']);
        start += span.content.len();
        let lines = [(span.underline, "underline"), (span.strikethrough, "line-through")];
        let lines: Vec<_> = lines.into_iter().filter_map(|(is_drawn, name)| is_drawn.then_some(name)).collect();
        if !content.is_empty() {
            written += &format!(
                r#"<tspan {} font-size="{}" font-weight="{}" font-style="{}" text-decoration="{}">{}</tspan>"#,
                solid("fill", "fill-opacity", span.color.unwrap_or(text.color)),
                span.size.unwrap_or(text.size),
                span.weight.unwrap_or(text.weight).round(),
                if span.italic.unwrap_or(text.italic) { "italic" } else { "normal" },
                if lines.is_empty() { "none".into() } else { lines.join(" ") },
                escaped(content)
            );
        }
    }
    written
}

impl SvgWriter {
    pub(super) fn text(&mut self, text: &Text) -> Result<String> {
        if !text.fonts.is_empty() || text.spans.iter().any(|span| span.font.is_some()) {
            self.omit("font files are not written, so text that has one takes the reader's fonts");
        }
        let family =
            text.family.as_ref().map(|name| format!("'{}', ", name.replace(['\'', '\\'], ""))).unwrap_or_default();
        let style = format!(
            r#"font-family="{}Inter, sans-serif" text-anchor="middle" letter-spacing="{}" word-spacing="{}" xml:space="preserve" style="font-optical-sizing:none""#,
            escaped(&family),
            text.letter_spacing * text.size,
            text.word_spacing * text.size
        );
        let (paragraph, mut lines) = (Paragraph::new(text), String::new());
        let turned_over = |path: &fourfold_path::Path| path.transformed(Affine2::from_scale(Vec2::new(1.0, -1.0)));
        let along = text.along.as_ref().map(|(path, start)| turned_over(path).map(|path| (path, start))).transpose()?;
        let along = along
            .map(|(path, start)| (self.define(|id| format!(r#"<path id="{id}" d="{}"/>"#, path_data(&path))), start));
        for line in paragraph.lines() {
            // A line is placed by its middle, which does not depend on its direction.
            let (Vec2 { x, y }, pieces) = (text.corner(&paragraph) + line.middle, pieces(text, line.range));
            lines += &match &along {
                Some((id, start)) => format!(
                    r##"<text dy="{y}" {style}><textPath href="#{id}" startOffset="{}">{pieces}</textPath></text>"##,
                    *start + x
                ),
                None => format!(r#"<text x="{x}" y="{y}" {style}>{pieces}</text>"#),
            };
        }
        Ok(format!(r#"<g transform="scale(1 -1)">{lines}</g>"#))
    }
}
