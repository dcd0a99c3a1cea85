//! From text to usvg's tree, with our limits, our fonts, and only the files that are beside it.

use std::collections::BTreeSet;
use std::path::{Component, Path};
use std::sync::{Arc, Mutex, PoisonError};

use fourfold_graphics::{BUILT_IN_FONTS, Face, installed_font};
use fourfold_messages::Result;
use quick_xml::events::Event;
use usvg::fontdb::{Database, ID, Source};
use usvg::{FontResolver, ImageHrefResolver, Options, Tree};

use super::{BYTE_LIMIT, refusal};

/// It need not be installed, so the families after it are never tried.
const BUILT_IN_FAMILY: &str = "Inter";
const DEPTH_LIMIT: u32 = 256;
/// usvg passes over these without a word.
const UNSUPPORTED: [&str; 8] =
    ["animate", "animateMotion", "animateTransform", "flowRoot", "foreignObject", "script", "set", "video"];
/// And these, in an attribute or an inline style.
const IGNORED: [&str; 7] = ["circle(", "ellipse(", "inset(", "non-scaling-stroke", "pathLength", "polygon(", "var(--"];

/// Notes the elements that will be dropped. It also refuses deep nesting, on which the parser would run out of stack.
fn survey(text: &str, omissions: &mut BTreeSet<String>) -> Result<()> {
    let (mut reader, mut depth) = (quick_xml::Reader::from_str(text), 0);
    loop {
        let event = reader.read_event().map_err(|error| refusal("it is not valid XML").caused_by(error))?;
        if let Event::Start(element) | Event::Empty(element) = &event {
            let name = UNSUPPORTED.into_iter().find(|name| element.local_name().as_ref() == *name);
            omissions.extend(name.map(|name| format!("<{name}> is not supported, and is left out")));
            let attributes = element.attributes_raw();
            for word in IGNORED.into_iter().filter(|word| attributes.contains(word)) {
                omissions.insert(format!("{} is not supported, and is ignored", word.trim_end_matches(['(', '-'])));
            }
            let links = element.attributes().flatten().filter(|it| it.key.local_name().as_ref() == "href");
            if element.local_name().as_ref() == "use" && links.into_iter().any(|link| !link.value.starts_with('#')) {
                omissions.insert("a <use> of another file is not supported, and is left out".into());
            }
        }
        match event {
            Event::Start(_) if depth == DEPTH_LIMIT => {
                return Err(refusal(format!("its elements nest more than the limit of {DEPTH_LIMIT} deep")));
            }
            Event::Start(_) => depth += 1,
            Event::End(_) => depth = depth.saturating_sub(1),
            Event::Eof => return Ok(()),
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

pub(super) fn parse(text: &str, folder: Option<&Path>) -> Result<(Tree, BTreeSet<String>)> {
    if text.len() > BYTE_LIMIT {
        return Err(refusal(format!("it is over the limit of {} MiB", BYTE_LIMIT >> 20)));
    }
    let mut omissions = BTreeSet::new();
    survey(text, &mut omissions)?;
    let (omissions, read) = (Mutex::new(omissions), ImageHrefResolver::default_string_resolver());
    let omit = |omission| {
        omissions.lock().unwrap_or_else(PoisonError::into_inner).insert(omission);
        None
    };
    let resolve_string = Box::new(|href: &str, options: &Options<'_>| {
        let is_below =
            Path::new(href).components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir));
        let is_small = |file: std::fs::Metadata| file.is_file() && file.len() <= BYTE_LIMIT as u64;
        let is_allowed = is_below && folder.is_some_and(|folder| folder.join(href).metadata().is_ok_and(is_small));
        let image = is_allowed.then(|| read(href, options)).flatten();
        image.or_else(|| {
            omit(format!("the image {href:?} is left out: it is not one that can be read in the file's folder"))
        })
    });
    let embedded = ImageHrefResolver::default_data_resolver();
    let resolve_data = Box::new(|kind: &str, data: Arc<Vec<u8>>, options: &Options<'_>| {
        embedded(kind, data, options)
            .or_else(|| omit(format!("an embedded image of type {kind:?} cannot be read, and is left out")))
    });
    let options = Options {
        resources_dir: folder.map(Path::to_owned),
        font_family: BUILT_IN_FAMILY.into(),
        font_resolver: fonts(),
        image_href_resolver: ImageHrefResolver { resolve_string, resolve_data },
        max_depth: DEPTH_LIMIT,
        ..Default::default()
    };
    let tree = Tree::from_str(text, &options).map_err(|error| refusal("it is not valid SVG").caused_by(error));
    drop(options);
    Ok((tree?, omissions.into_inner().unwrap_or_else(PoisonError::into_inner)))
}
