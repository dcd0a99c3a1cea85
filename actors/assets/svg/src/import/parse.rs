//! From text to usvg's tree, with our limits, our fonts, and only the files in the asset root.

use std::collections::BTreeSet;
use std::io::Read;
use std::sync::{Arc, Mutex, PoisonError};

use fourfold_core::Result;
use fourfold_graphics::{BUILT_IN_FONTS, Face, installed_font};
use fourfold_import::{Bytes, Import, refusal, rejection};
use fourfold_scene2d::Font;
use quick_xml::events::Event;
use usvg::fontdb::{Database, ID, Source};
use usvg::{FontResolver, ImageHrefResolver, Options, Tree};

use super::css::{self, Styled};
use super::labels;
use super::uses::Uses;

/// It need not be installed, so the families after it are never tried.
const BUILT_IN_FAMILY: &str = "Inter";
/// usvg passes over these without a word.
const UNSUPPORTED: [&str; 6] = ["animate", "animateMotion", "animateTransform", "script", "set", "video"];
/// And these, in an attribute or an inline style.
const IGNORED: [&str; 6] = ["circle(", "ellipse(", "inset(", "non-scaling-stroke", "pathLength", "polygon("];

/// The bytes of a file that may be compressed with gzip.
pub(crate) fn unzipped(bytes: Bytes, import: &Import<'_>) -> Result<Bytes> {
    if !bytes.starts_with(&[0x1f, 0x8b]) {
        return Ok(bytes);
    }
    let (limit, mut plain) = (import.limits().svg_bytes.min(import.room()), Vec::new());
    let read = flate2::read::GzDecoder::new(&**bytes).take(limit.saturating_add(1)).read_to_end(&mut plain);
    if read.map_err(|error| refusal("its compressed data is damaged").caused_by(error))? as u64 > limit {
        return Err(rejection(format!("it unpacks to more than the limit of {limit} bytes")));
    }
    import.expand(plain.len() as u64).map(|()| plain.into())
}

/// Notes the elements that will be dropped, and finds what may hold CSS. It also refuses deep nesting, on which the parser would run out of stack.
fn survey(text: &str, limit: u32, omissions: &mut BTreeSet<String>) -> Result<Vec<Styled>> {
    // For each open element, the nearest id at or above it.
    let (mut reader, mut open, mut uses) =
        (quick_xml::Reader::from_str(text), Vec::<Option<usize>>::new(), Uses::default());
    let (mut styled, mut is_in_sheet) = (Vec::new(), false);
    loop {
        let start = reader.buffer_position() as usize;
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
                omissions.insert(format!("{} is not supported, and is ignored", word.trim_end_matches('(')));
            }
            let attribute = |name| element.attributes().flatten().find(|it| it.key.local_name().as_ref() == name);
            holder = attribute("id").and_then(|id| uses.define(holder, &id.value)).or(holder);
            match attribute("href").filter(|_| element.local_name().as_ref() == "use") {
                Some(link) if link.value.starts_with('#') => _ = uses.add(holder, &link.value[1..]),
                Some(_) => _ = omissions.insert("a <use> of another file is not supported, and is left out".into()),
                None => {}
            }
        }
        let place = start..reader.buffer_position() as usize;
        match &event {
            Event::Start(element) | Event::Empty(element) => {
                is_in_sheet = matches!(event, Event::Start(_)) && element.local_name().as_ref() == "style";
                styled.push(Styled { place, depth: Some(open.len()) });
            }
            Event::End(_) => is_in_sheet = false,
            // An entity parts a sheet's text.
            _ if is_in_sheet => match styled.last_mut().filter(|last: &&mut Styled| last.depth.is_none()) {
                Some(sheet) => sheet.place.end = place.end,
                None => styled.push(Styled { place, depth: None }),
            },
            _ => {}
        }
        match event {
            Event::Start(_) if open.len() == limit as usize => {
                return Err(fourfold_import::nested_too_deep(limit));
            }
            Event::Start(_) => open.push(holder),
            Event::End(_) => _ = open.pop(),
            Event::Eof => {
                omissions.extend(uses.omission());
                return Ok(styled);
            }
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

/// The file's own fonts come before those that are installed.
fn fonts(embedded: Vec<(String, Font)>) -> FontResolver<'static> {
    FontResolver {
        select_font: Box::new(move |font, database| {
            let names: Vec<String> = font.families().iter().map(|family| family.to_string().replace('"', "")).collect();
            let is_named = |family: &str| names.first().is_some_and(|name| name.eq_ignore_ascii_case(family));
            let own: Vec<_> = embedded
                .iter()
                .filter(|it| is_named(&it.0))
                .filter_map(|it| face(database, (it.1.bytes().clone(), 0)))
                .collect();
            let unlikeness = |id: &ID| database.face(*id).map(|it| it.weight.0.abs_diff(font.weight()));
            if let Some(own) = own.into_iter().min_by_key(unlikeness) {
                return Some(own);
            }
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
    let text = text.trim_start();
    let styled = survey(text, max_depth, &mut omissions)?;
    let sheets = styled.iter().filter(|part| part.depth.is_none()).map(|part| &text[part.place.clone()]);
    let noted = |(family, font): (String, Result<Font>)| {
        let font =
            font.inspect_err(|error| _ = omissions.insert(format!("the font {family:.80} is left out: {error:#}")));
        Some((family, font.ok()?))
    };
    let own_fonts = sheets.flat_map(css::embedded_fonts).filter_map(noted).collect();
    let text = css::rewritten(text, &styled, import.limits().svg_bytes.saturating_mul(2))?;
    let text = &labels::rewritten(&text, &mut omissions).unwrap_or(text);
    let (omissions, embedded) = (Mutex::new(omissions), ImageHrefResolver::default_data_resolver());
    let omit = |omission| {
        omissions.lock().unwrap_or_else(PoisonError::into_inner).insert(omission);
        None
    };
    let resolve_string = Box::new(|href: &str, options: &Options<'_>| {
        let bytes = match import.read(href).and_then(|bytes| unzipped(bytes, import)) {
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
        font_resolver: fonts(own_fonts),
        image_href_resolver: ImageHrefResolver { resolve_string, resolve_data },
        max_depth,
        ..Default::default()
    };
    let tree = Tree::from_str(text, &options).map_err(|error| refusal("it is not valid SVG").caused_by(error));
    drop(options);
    Ok((tree?, omissions.into_inner().unwrap_or_else(PoisonError::into_inner)))
}
