//! From text to usvg's tree, with our limits, our fonts, and only the files in the asset root.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex, PoisonError};

use fourfold_core::Result;
use fourfold_graphics::{BUILT_IN_FONTS, Face, installed_font};
use fourfold_import::{Import, refusal, rejection};
use quick_xml::events::Event;
use usvg::fontdb::{Database, ID, Source};
use usvg::{FontResolver, ImageHrefResolver, Options, Tree};

use super::uses::Uses;

/// It need not be installed, so the families after it are never tried.
const BUILT_IN_FAMILY: &str = "Inter";
/// usvg passes over these without a word.
const UNSUPPORTED: [&str; 8] =
    ["animate", "animateMotion", "animateTransform", "flowRoot", "foreignObject", "script", "set", "video"];
/// And these, in an attribute or an inline style.
const IGNORED: [&str; 7] = ["circle(", "ellipse(", "inset(", "non-scaling-stroke", "pathLength", "polygon(", "var(--"];

/// Notes the elements that will be dropped. It also refuses deep nesting, on which the parser would run out of stack.
fn survey(text: &str, limit: u32, omissions: &mut BTreeSet<String>) -> Result<()> {
    // For each open element, the nearest id at or above it.
    let (mut reader, mut open, mut uses) =
        (quick_xml::Reader::from_str(text), Vec::<Option<usize>>::new(), Uses::default());
    loop {
        let event = reader.read_event().map_err(|error| {
            let line = text.bytes().take(reader.error_position() as usize).filter(|&byte| byte == b'\n').count() + 1;
            refusal(format!("it is not valid XML, at line {line}")).caused_by(error)
        })?;
        let mut holder = open.last().copied().flatten();
        if let Event::Start(element) | Event::Empty(element) = &event {
            let name = UNSUPPORTED.into_iter().find(|name| element.local_name().as_ref() == *name);
            omissions.extend(name.map(|name| format!("<{name}> is not supported, and is left out")));
            let attributes = element.attributes_raw();
            for word in IGNORED.into_iter().filter(|word| attributes.contains(word)) {
                omissions.insert(format!("{} is not supported, and is ignored", word.trim_end_matches(['(', '-'])));
            }
            let attribute = |name| element.attributes().flatten().find(|it| it.key.local_name().as_ref() == name);
            holder = attribute("id").and_then(|id| uses.define(holder, &id.value)).or(holder);
            match attribute("href").filter(|_| element.local_name().as_ref() == "use") {
                Some(link) if link.value.starts_with('#') => _ = uses.add(holder, &link.value[1..]),
                Some(_) => _ = omissions.insert("a <use> of another file is not supported, and is left out".into()),
                None => {}
            }
        }
        match event {
            Event::Start(_) if open.len() == limit as usize => {
                return Err(rejection(format!("its elements nest more than the limit of {limit} deep")));
            }
            Event::Start(_) => open.push(holder),
            Event::End(_) => _ = open.pop(),
            Event::Eof => return uses.check(),
            _ => {}
        }
    }
}

/// The face in the database, which takes it in if it is new.
fn face(database: &mut Arc<Database>, (file, index): Face) -> Option<ID> {
    let find = |database: &Database| {
        let is_it = |source: &Source| matches!(source, Source::Binary(known) if std::ptr::eq((**known).as_ref(), (*file).as_ref()));
        database.faces().find(|face| face.index == index && is_it(&face.source)).map(|face| face.id)
    };
    find(database).or_else(|| {
        Arc::make_mut(database).load_font_source(Source::Binary(file.clone()));
        find(database)
    })
}

fn fonts() -> FontResolver<'static> {
    FontResolver {
        select_font: Box::new(|font, database| {
            let names: Vec<String> = font.families().iter().map(|family| family.to_string().replace('"', "")).collect();
            let names = names.iter().map(String::as_str).take_while(|name| *name != BUILT_IN_FAMILY);
            let italic = font.style() != usvg::FontStyle::Normal;
            let installed = installed_font(&names.collect::<Vec<_>>(), font.weight().into(), italic, None);
            face(database, installed.unwrap_or_else(|| (Arc::new(BUILT_IN_FONTS[usize::from(italic)]), 0)))
        }),
        select_fallback: Box::new(|wanted, tried, database| {
            let installed = installed_font(&["sans-serif", "serif"], 400.0, false, Some(wanted));
            face(database, installed.unwrap_or_else(|| (Arc::new(BUILT_IN_FONTS[0]), 0)))
                .filter(|id| !tried.contains(id))
        }),
    }
}

pub(super) fn parse(text: &str, import: &Import<'_>) -> Result<(Tree, BTreeSet<String>)> {
    let (mut omissions, max_depth) = (BTreeSet::new(), import.limits().nesting);
    survey(text, max_depth, &mut omissions)?;
    let (omissions, embedded) = (Mutex::new(omissions), ImageHrefResolver::default_data_resolver());
    let omit = |omission| {
        omissions.lock().unwrap_or_else(PoisonError::into_inner).insert(omission);
        None
    };
    let resolve_string = Box::new(|href: &str, options: &Options<'_>| {
        let bytes = match import.read(href) {
            Ok(bytes) => bytes,
            Err(error) => return omit(format!("the image {href:?} is left out: {error:#}")),
        };
        let is_small = bytes.len() as u64 <= import.limits().svg_bytes;
        // This type has usvg tell the kind from the bytes.
        let image = (is_small || image::guess_format(&bytes).is_ok()).then(|| embedded("text/plain", bytes, options));
        image.flatten().or_else(|| omit(format!("the image {href:?} is left out: it is not one that can be read")))
    });
    let resolve_data = Box::new(|kind: &str, data: Arc<Vec<u8>>, options: &Options<'_>| {
        embedded(kind, data, options)
            .or_else(|| omit(format!("an embedded image of type {kind:?} cannot be read, and is left out")))
    });
    let options = Options {
        font_family: BUILT_IN_FAMILY.into(),
        font_resolver: fonts(),
        image_href_resolver: ImageHrefResolver { resolve_string, resolve_data },
        max_depth,
        ..Default::default()
    };
    let tree = Tree::from_str(text, &options).map_err(|error| refusal("it is not valid SVG").caused_by(error));
    drop(options);
    Ok((tree?, omissions.into_inner().unwrap_or_else(PoisonError::into_inner)))
}
