//! Text: its metrics, its pictures, and the scripts of the public fonts.

use std::f32::consts::PI;

use fourfold::prelude::*;
use fourfold::ui::Direction;
use fourfold::{ErrorCode, Font, Path, Result, Span, TextAlign};

use crate::render::page_2d::*;
use crate::rig::Rig;
use crate::support::*;

fn width(text: Text) -> f32 {
    text.measure().unwrap().x
}

/// The mean x of what is drawn in a colour.
fn middle_of(page: &Page, paint: [u8; 4]) -> f32 {
    let is_it = |at: &Vec2| page.at(at.x.floor() as i32, at.y.floor() as i32)[..3] == paint[..3];
    let places: Vec<f32> = page.inked().filter(is_it).map(|at| at.x).collect();
    assert!(!places.is_empty(), "nothing is {paint:?}");
    places.iter().sum::<f32>() / places.len() as f32
}

fn in_turn(pieces: [&str; 3], size: f32) -> Text {
    let spans = pieces.into_iter().zip([RED, GREEN, BLUE]).map(|(piece, paint)| Span::new(piece).color(color(paint)));
    spans.fold(Text::new("", size), Text::span)
}

fn font(name: &str) -> Font {
    Font::from_bytes(std::fs::read(corpus_file("fonts").join(format!("{name}-Regular.ttf"))).unwrap()).unwrap()
}

#[test]
fn text_is_kerned_spaced_and_wrapped_alike_at_any_size() -> Result<()> {
    let plain = |content| width(Text::new(content, 100.0));
    assert!(plain("AV") < plain("A") + plain("V") - 3.0);
    assert!((width(Text::new("mmmm", 100.0).letter_spacing(0.1)) - plain("mmmm") - 40.0).abs() < 0.1);
    assert!(width(Text::new("mmmm", 100.0).weight(800.0)) > plain("mmmm"));
    for size in [0.01, 14.0, 5000.0] {
        let text = Text::new("one two\nthree", size).line_height(2.0);
        let lines = |wrap: f32| text.clone().wrap(wrap * size).measure().map(|found| (found.y / size / 2.0).round());
        assert_eq!([lines(100.0)?, lines(3.0)?], [2.0, 3.0]);
    }
    assert_eq!(Text::new("", 10.0).measure()?.x, 0.0);
    Ok(())
}

#[test]
fn letters_have_the_fonts_height_and_sharp_edges_at_each_scale_factor() -> Result<()> {
    for factor in [1.0, 2.0, 4.0] {
        let mut page_2d = Page2d::with(|builder| builder.scale_factor(factor))?;
        let page = page_2d.show(Text::new("H", 40.0 / factor).on_baseline(true))?;
        // Inter's capitals are 1,490 of 2,048 units tall.
        assert_eq!((page.bounds().min.y, page.bounds().max.y), (0.0, 29.0));
        let soft = (-32..32).filter(|&x| (1..255).contains(&page.at(x, 3)[3])).count();
        assert!(soft <= 4, "two stems have four edges, and {soft} pixels are soft");
    }
    Ok(())
}

#[test]
fn lines_align_and_spans_and_paths_place_their_letters() -> Result<()> {
    let mut page_2d = Page2d::new()?;
    let mut bounds = |text: Text| page_2d.show(text.wrap(60.0)).map(|page| page.bounds());
    let short = || Text::new("H", 20.0);
    assert!(bounds(short())?.min.x < -27.0 && bounds(short().align(TextAlign::End))?.max.x > 27.0);
    assert!(bounds(short().align(TextAlign::Center))?.center().x.abs() <= 0.5);
    assert!(bounds(short().direction(Direction::RightToLeft))?.max.x > 27.0);
    let underlined = Text::new("", 20.0).span(Span::new("H").underline(true)).on_baseline(true);
    assert!(bounds(underlined)?.min.y < -1.0);

    let page = page_2d.show(in_turn(["H", "H", "H"], 20.0))?;
    assert!(middle_of(&page, RED) < -10.0 && middle_of(&page, GREEN).abs() < 1.0 && middle_of(&page, BLUE) > 10.0);
    let page =
        page_2d.show(Text::new("HHHHHHHHHH", 12.0).anchor(0.0, 0.0).along(Path::arc(18.0, PI, -2.0 * PI)?, 0.0))?;
    assert!(page.inked().count() > 100 && page.inked().all(|at| (17.0..28.0).contains(&at.length())));
    Ok(())
}

#[test]
fn a_character_that_no_font_has_is_a_box_and_a_damaged_font_is_refused() -> Result<()> {
    assert!(Page2d::new()?.show(Text::new("\u{10fffd}", 40.0))?.area() > 50.0);
    let whole = fourfold_graphics::BUILT_IN_FONTS[0];
    assert_refused(Font::from_bytes(&whole[..whole.len() / 2]), ErrorCode::AssetLoadFailed, "cut off");
    for bytes in [&b""[..], b"<html>Not found</html>"] {
        assert_refused(Font::from_bytes(bytes), ErrorCode::AssetLoadFailed, "not a TrueType or OpenType file");
    }
    // Damage inside the tables must not bring anything down.
    let mut random = fourfold::Random::seeded(6);
    for _ in 0..20 {
        let mut bytes = whole.to_vec();
        for _ in 0..3000 {
            bytes[400 + random.index(whole.len() - 400)] = random.index(256) as u8;
        }
        match Font::from_bytes(bytes) {
            Ok(font) => Rig::with(Text::new("The quick brown fox, 0123456789", 12.0).font(font)).0.run(40),
            Err(error) => assert_eq!(error.code(), ErrorCode::AssetLoadFailed),
        }
    }
    Ok(())
}

#[test]
#[ignore = "needs FOURFOLD_CORPUS"]
fn arabic_joins_and_runs_from_the_right_among_latin() -> Result<()> {
    let (mut page_2d, amiri) = (Page2d::with(|builder| builder.size(Size::new(256, 96)))?, font("Amiri"));
    let arabic = |content: &str| Text::new(content, 40.0).font(amiri.clone());
    assert!(width(arabic("ببب")) < 0.7 * 3.0 * width(arabic("ب")), "joined forms are narrower");
    let page = page_2d.show(in_turn(["عن ", "من ", "في"], 40.0).font(amiri.clone()))?;
    assert!(middle_of(&page, RED) > middle_of(&page, GREEN) && middle_of(&page, GREEN) > middle_of(&page, BLUE));
    let page = page_2d.show(in_turn(["ab ", "من ", "في"], 40.0).font(font("NotoSans")).font(amiri.clone()))?;
    assert!(middle_of(&page, RED) < middle_of(&page, BLUE) && middle_of(&page, BLUE) < middle_of(&page, GREEN));
    assert!(page_2d.show(arabic("من").wrap(240.0))?.bounds().min.x > 60.0);
    Ok(())
}

#[test]
#[ignore = "needs FOURFOLD_CORPUS"]
fn devanagari_forms_conjuncts_and_each_character_comes_from_the_first_font_that_has_it() -> Result<()> {
    let (latin, devanagari) = (font("NotoSans"), font("NotoSansDevanagari"));
    let alone = |content: &str, font: &Font| width(Text::new(content, 1000.0).font(font.clone()));
    assert!(alone("क्ष", &devanagari) < 0.7 * (alone("क", &devanagari) + alone("ष", &devanagari)));
    let both = width(Text::new("Hक", 1000.0).font(latin.clone()).font(devanagari.clone()));
    assert!((both - alone("H", &latin) - alone("क", &devanagari)).abs() < 0.1);

    // The short i is written before the consonant that it follows, which therefore moves along.
    let mut page_2d = Page2d::with(|builder| builder.size(Size::new(128, 96)))?;
    let mut drawn = |content: &str| page_2d.show(Text::new(content, 50.0).font(devanagari.clone()).anchor(1.0, 0.5));
    let (bare, with_vowel) = (drawn("क")?, drawn("कि")?);
    assert!(bare.inked().all(|at| with_vowel.at(at.x.floor() as i32, at.y.floor() as i32)[3] > 100));
    assert!(with_vowel.bounds().min.x < bare.bounds().min.x - 8.0);
    Ok(())
}
