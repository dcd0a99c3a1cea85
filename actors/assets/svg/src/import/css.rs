//! Rewrites the CSS that editors write and usvg does not read: custom properties, `light-dark` and the newer forms of colours.

use std::collections::HashMap;
use std::ops::Range;

use color::Srgb;
use data_url::DataUrl;
use fourfold_core::Result;
use fourfold_import::rejection;
use fourfold_scene2d::Font;

/// usvg knows the last four, but drops a declaration in which one function holds another, as `drop-shadow` holds its colour.
const FUNCTIONS: [&str; 13] =
    ["var", "light-dark", "color", "lab", "lch", "oklab", "oklch", "hwb", "env", "rgb", "rgba", "hsl", "hsla"];
/// How deep functions and custom properties may hold each other, and how long a property's value may be.
const DEPTH_LIMIT: u32 = 8;
const VALUE_LIMIT: usize = 1024;

type Properties<'a> = HashMap<&'a str, &'a str>;

/// Where the bracket that is open at the start of a text closes.
fn closing(text: &str, [open, close]: [char; 2]) -> Option<usize> {
    let mut depth = 1;
    text.find(|next| {
        depth += i32::from(next == open) - i32::from(next == close);
        depth == 0
    })
}

/// The custom properties that a style sheet or a `style` attribute sets.
fn properties(css: &str) -> impl Iterator<Item = (&str, &str)> {
    let declarations = css.split([';', '{', '}', '"']).filter_map(|declaration| declaration.split_once(':'));
    declarations
        .map(|(name, value)| (name.trim().trim_start_matches('\''), value.trim()))
        .filter(|it| it.0.starts_with("--") && it.1.len() <= VALUE_LIMIT)
}

/// The parts of a text between the declarations of custom properties. usvg drops all that follows one of those in its rule.
fn without_properties(css: &str) -> Vec<&str> {
    let (mut parts, mut kept, mut start) = (Vec::new(), 0, 0);
    for (end, mark) in css.match_indices([';', '{', '}', '"', '\'']) {
        let name = css[start..end].split_once(':').and_then(|(name, _)| name.trim().strip_prefix("--"));
        // A value with an entity is left whole, since the semicolon is the entity's.
        if !css[start..end].contains('&')
            && name.is_some_and(|name| name.chars().all(|it| it.is_alphanumeric() || matches!(it, '-' | '_')))
        {
            parts.push(&css[kept..start]);
            kept = end + usize::from(mark == ";");
        }
        start = end + 1;
    }
    parts.push(&css[kept..]);
    parts
}

/// The parts of a style sheet that are not for a dark theme.
fn in_light_theme(mut css: &str) -> Vec<&str> {
    let mut parts = Vec::new();
    while let Some((before, rest)) = css.split_once("@media") {
        let (query, body) = rest.split_once('{').unwrap_or((rest, ""));
        parts.push(before);
        css = if query.contains("dark") { closing(body, ['{', '}']).map_or("", |end| &body[end..]) } else { body };
    }
    parts.push(css);
    parts
}

/// A call's first argument, and the rest.
fn split_arguments(arguments: &str) -> (&str, Option<&str>) {
    let mut depth = 0;
    let comma = arguments.find(|next| {
        depth += i32::from(next == '(') - i32::from(next == ')');
        depth == 0 && next == ','
    });
    comma.map_or((arguments.trim(), None), |at| (arguments[..at].trim(), Some(arguments[at + 1..].trim())))
}

struct Rewriter<'a> {
    /// Those of the style sheets, whatever their selectors, and then those of each open element that sets any, with its depth.
    scopes: Vec<(usize, Properties<'a>)>,
    output: String,
    limit: usize,
}

impl<'a> Rewriter<'a> {
    fn rewrite(&mut self, mut css: &'a str, depth: u32) {
        while let Some(open) = css.find('(').filter(|_| self.output.len() <= self.limit) {
            let name =
                css[..open].rsplit(|it: char| !(it.is_ascii_alphanumeric() || it == '-')).next().unwrap_or_default();
            let near = &css[open + 1..css.floor_char_boundary(open + 1 + VALUE_LIMIT)];
            let end = FUNCTIONS.contains(&name).then(|| closing(near, ['(', ')'])).flatten();
            let Some(arguments) =
                end.map(|end| &near[..end]).filter(|it| depth < DEPTH_LIMIT && !it.contains(['"', '<']))
            else {
                self.output += &css[..=open];
                css = &css[open + 1..];
                continue;
            };
            let (start, end) = (open - name.len(), open + arguments.len() + 2);
            self.output += &css[..start];
            match (name, split_arguments(arguments)) {
                ("light-dark", (light, _)) => self.rewrite(light, depth + 1),
                ("var" | "env", (property, fallback)) => {
                    let found = self.scopes.iter().rev().find_map(|(_, scope)| scope.get(property).copied());
                    self.rewrite(found.or(fallback).unwrap_or("inherit"), depth + 1);
                }
                _ => {
                    let written = self.output.len();
                    self.output += &css[start..=open];
                    self.rewrite(arguments, depth + 1);
                    self.output.push(')');
                    if let Ok(found) = color::parse_color(&self.output[written..]) {
                        let it = found.to_alpha_color::<Srgb>().to_rgba8();
                        self.output
                            .replace_range(written.., &format!("#{:02x}{:02x}{:02x}{:02x}", it.r, it.g, it.b, it.a));
                    }
                }
            }
            css = &css[end..];
        }
        self.output += css;
    }
}

/// A part of a file that may hold CSS.
pub(super) struct Styled {
    pub(super) place: Range<usize>,
    /// How many elements it is within, if it is a tag. A style sheet has `None`.
    pub(super) depth: Option<usize>,
}

/// The file with those parts rewritten.
pub(super) fn rewritten(text: &str, parts: &[Styled], limit: u64) -> Result<String> {
    let sheets =
        parts.iter().filter(|part| part.depth.is_none()).flat_map(|part| in_light_theme(&text[part.place.clone()]));
    let scopes = vec![(0, sheets.flat_map(properties).collect())];
    let (mut rewriter, mut done) =
        (Rewriter { scopes, output: String::with_capacity(text.len()), limit: limit as usize }, 0);
    for Styled { place, depth } in parts {
        let css = &text[place.clone()];
        if let Some(depth) = *depth {
            rewriter.scopes.truncate(rewriter.scopes.partition_point(|scope| scope.0 <= depth));
            rewriter.scopes.extend(css.contains("--").then(|| (depth + 1, properties(css).collect())));
        }
        rewriter.output += &text[std::mem::replace(&mut done, place.end)..place.start];
        without_properties(css).into_iter().for_each(|part| rewriter.rewrite(part, 0));
        if rewriter.output.len() > rewriter.limit {
            return Err(rejection(format!("with its custom properties put in, it is over the limit of {limit} bytes")));
        }
    }
    Ok(rewriter.output + &text[done..])
}

/// The fonts that a style sheet holds, by their families.
pub(super) fn embedded_fonts(css: &str) -> impl Iterator<Item = (String, Result<Font>)> {
    css.split("@font-face").skip(1).filter_map(|rule| {
        let (rule, marks) = (rule.split('}').next()?.replace("&quot;", "\""), [' ', '"', '\'', ':', '\n', '\r', '\t']);
        let family = rule.split_once("font-family")?.1.split(';').next()?.trim_matches(marks).to_owned();
        let url = rule
            .split("url(")
            .skip(1)
            .filter_map(|rest| DataUrl::process(rest.split(')').next()?.trim_matches(marks)).ok()?.decode_to_vec().ok())
            .next()?;
        Some((family, Font::from_bytes(url.0)))
    })
}
