//! Rewrites the text that editors write in forms that SVG 1.1 lacks: the HTML labels of draw.io and Mermaid, and Inkscape's flowed text.
//! It becomes plain lines of one style. Lines are broken by an estimate of their widths.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::ops::Range;

use quick_xml::escape::escape;
use roxmltree::{Document, Node, ParsingOptions};

/// The mean width of a letter and the distance between lines, in ems.
const LETTER: f32 = 0.5;
const LEADING: f32 = 1.2;
/// Browsers have this feature, and draw.io shows a notice in a reader that lacks it.
const EXTENSIBILITY: &str = "http://www.w3.org/TR/SVG11/feature#Extensibility";
const BREAKS: [&str; 12] = ["br", "div", "p", "li", "tr", "h1", "h2", "h3", "h4", "h5", "h6", "flowPara"];

fn is(node: Node<'_, '_>, name: &str) -> bool {
    node.tag_name().name() == name
}

fn style<'a>(node: Node<'a, '_>, property: &str) -> Option<&'a str> {
    let declarations = node.attribute("style")?.split(';').filter_map(|it| it.split_once(':'));
    declarations.filter(|(name, _)| name.trim() == property).map(|(_, value)| value.trim()).next_back()
}

fn pixels(text: Option<&str>) -> Option<f32> {
    text?.trim_end_matches("px").parse().ok().filter(|it: &f32| it.is_finite())
}

fn add_paragraphs(node: Node<'_, '_>, paragraphs: &mut Vec<String>) {
    let is_break = BREAKS.contains(&node.tag_name().name());
    let end = |paragraphs: &mut Vec<String>, even_if_empty: bool| {
        if is_break && (even_if_empty || paragraphs.last().is_some_and(|it| !it.trim().is_empty())) {
            paragraphs.push(String::new());
        }
    };
    end(paragraphs, false);
    paragraphs
        .last_mut()
        .zip(node.text().filter(|_| node.is_text()))
        .into_iter()
        .for_each(|(last, text)| *last += text);
    node.children().filter(|child| !is(*child, "style")).for_each(|child| add_paragraphs(child, paragraphs));
    end(paragraphs, is(node, "flowPara") && !node.has_children());
}

/// An element's text, in lines of at most about so many letters.
fn lines(element: Node<'_, '_>, letters: f32) -> Vec<String> {
    let (mut paragraphs, mut lines) = (vec![String::new()], Vec::<String>::new());
    add_paragraphs(element, &mut paragraphs);
    paragraphs.pop_if(|last| last.trim().is_empty());
    for paragraph in paragraphs {
        let mut length = 0;
        lines.push(String::new());
        for word in paragraph.split_ascii_whitespace() {
            if length > 0 && (length + 1 + word.chars().count()) as f32 > letters {
                lines.push(String::new());
                length = 0;
            }
            lines.last_mut().into_iter().for_each(|line| line.extend([if length > 0 { " " } else { "" }, word]));
            length += usize::from(length > 0) + word.chars().count();
        }
    }
    lines
}

/// A `<text>` whose first line stands at `y`.
fn text(attributes: &str, lines: &[String], [x, y]: [f32; 2], size: f32) -> String {
    let mut text = format!("<text {attributes}>");
    for (number, line) in lines.iter().enumerate() {
        _ = write!(text, r#"<tspan x="{x}" y="{}">{}</tspan>"#, y + number as f32 * LEADING * size, escape(line));
    }
    text + "</text>"
}

fn attributes(node: Node<'_, '_>) -> String {
    let own = node.attributes().filter(|it| it.namespace().is_none() && !matches!(it.name(), "x" | "y"));
    own.map(|it| format!(r#"{}="{}" "#, it.name(), escape(it.value()))).collect()
}

/// `stand_in` is the `<text>` beside it, which has its place and its style, and only the start of its words.
fn label(object: Node<'_, '_>, stand_in: Option<Node<'_, '_>>) -> Option<String> {
    let innermost = |property| object.descendants().filter_map(|node| style(node, property)).next_back();
    let frame = object.first_element_child()?;
    let size = pixels(stand_in.and_then(|it| it.attribute("font-size")))
        .or(pixels(innermost("font-size")))
        .filter(|&it| it > 0.0)
        .unwrap_or(14.0);
    let [x, y, width, height] = ["x", "y", "width", "height"].map(|name| pixels(object.attribute(name)));
    let width = pixels(style(frame, "width")).or(width);
    let room = width.filter(|_| !matches!(innermost("white-space"), Some("nowrap" | "pre")));
    let lines =
        Some(lines(object, room.map_or(f32::MAX, |room| room / (LETTER * size)))).filter(|lines| !lines.is_empty())?;
    let share = |property| {
        style(frame, property).map(|it| if it.ends_with("center") { 0.5 } else { f32::from(it.ends_with("end")) })
    };
    let rise = |share: f32| share * (lines.len() - 1) as f32 * LEADING * size;
    if let Some(stand_in) = stand_in {
        let [x, y] = ["x", "y"].map(|name| pixels(stand_in.attribute(name)).unwrap_or(0.0));
        return Some(text(&attributes(stand_in), &lines, [x, y - rise(share("align-items").unwrap_or(0.0))], size));
    }
    let is_centred = innermost("text-align") == Some("center") || style(frame, "display") == Some("table-cell");
    let (across, down) = (share("justify-content").unwrap_or(if is_centred { 0.5 } else { 0.0 }), share("align-items"));
    let left = x.unwrap_or(0.0) + pixels(style(frame, "margin-left")).unwrap_or(0.0) + across * width.unwrap_or(0.0);
    let (top, down) = match (pixels(style(frame, "padding-top")), down) {
        (Some(top), Some(down)) => (top, down),
        _ if is_centred => (y.unwrap_or(0.0) + height.unwrap_or(0.0) / 2.0, 0.5),
        _ => (y.unwrap_or(0.0), 0.0),
    };
    let mut own = format!(
        r#"font-size="{size}" stroke="none" text-anchor="{}""#,
        ["start", "middle", "end"][(2.0 * across) as usize]
    );
    for (property, attribute) in [
        ("color", "fill"),
        ("font-family", "font-family"),
        ("font-weight", "font-weight"),
        ("font-style", "font-style"),
    ] {
        innermost(property).into_iter().for_each(|value| _ = write!(own, r#" {attribute}="{}""#, escape(value)));
    }
    Some(text(&own, &lines, [left, top + (0.95 - down * LEADING) * size - rise(down)], size))
}

fn flowed(root: Node<'_, '_>) -> Option<String> {
    let region = root.descendants().find(|it| is(*it, "rect"))?;
    let [x, y, width] = ["x", "y", "width"].map(|name| pixels(region.attribute(name)).unwrap_or(0.0));
    let first = root.children().find(|it| is(*it, "flowPara"));
    let inherited = |property| first.and_then(|it| style(it, property)).or(style(root, property));
    let size = pixels(inherited("font-size")).unwrap_or(12.0);
    let across = [("middle", 0.5), ("end", 1.0)]
        .into_iter()
        .find(|it| Some(it.0) == inherited("text-anchor"))
        .map_or(0.0, |it| it.1);
    let own = format!(r#"style="{}""#, escape(first.and_then(|it| it.attribute("style")).unwrap_or_default()));
    Some(format!(
        "<g {}>{}</g>",
        attributes(root),
        text(&own, &lines(root, width / (LETTER * size)), [x + across * width, y + 0.9 * size], size)
    ))
}

/// The file with its labels rewritten, unless it has none.
pub(super) fn rewritten(source: &str, omissions: &mut BTreeSet<String>) -> Option<String> {
    if !["foreignObject", "flowRoot", EXTENSIBILITY].iter().any(|word| source.contains(word)) {
        return None;
    }
    let document =
        Document::parse_with_options(source, ParsingOptions { allow_dtd: true, ..Default::default() }).ok()?;
    let mut changes: Vec<(Range<usize>, String)> = Vec::new();
    for node in document.descendants() {
        if changes.last().is_some_and(|(place, _)| node.range().start < place.end) {
            continue;
        }
        let sibling = node.next_sibling_element().filter(|_| node.parent().is_some_and(|it| is(it, "switch")));
        let is_label = is(node, "foreignObject") && !node.has_attribute("requiredExtensions");
        if is(node, "flowRoot") {
            let written = flowed(node);
            omissions.extend(
                written.is_none().then(|| "text that flows in a shape other than a rectangle is left out".into()),
            );
            changes.push((node.range(), written.unwrap_or_default()));
        } else if is_label && sibling.is_none_or(|it| is(it, "text")) {
            let written = label(node, sibling);
            let is_styled = |it: Node<'_, '_>| {
                ["b", "i", "u", "font", "table", "img", "sub", "sup"].contains(&it.tag_name().name())
            };
            if node.descendants().any(is_styled)
                || (written.is_none() && node.descendants().any(|it| style(it, "backdrop-filter").is_some()))
            {
                omissions.insert("of the HTML in a <foreignObject>, only the words are drawn, in one style".into());
            }
            changes.push((node.range(), written.unwrap_or_default()));
        } else if let Some(feature) =
            node.attribute_node("requiredFeatures").filter(|it| it.value() == EXTENSIBILITY && !is_label)
        {
            changes.push((feature.range(), String::new()));
        }
    }
    let (mut output, mut done) = (String::with_capacity(source.len()), 0);
    for (place, new) in changes {
        output.extend([source.get(std::mem::replace(&mut done, place.end)..place.start)?, &new]);
    }
    Some(output + &source[done..])
}
