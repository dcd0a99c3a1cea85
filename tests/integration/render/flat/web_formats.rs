//! Fonts and pictures that the formats' own tools have packed, and colour emoji.

use std::process::Command;

use fourfold::prelude::*;
use fourfold::{ErrorCode, Font, Result};

use crate::render::page_2d::*;
use crate::support::{assert_refused, corpus_file};

fn run(command: &mut Command) {
    let output = command.output().expect("scripts/test installs it");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}

#[test]
#[ignore = "reads the public test files"]
fn a_woff2_font_draws_as_the_font_that_it_was_packed_from() -> Result<()> {
    let folder = tempfile::tempdir().unwrap();
    let [plain, packed] = ["ttf", "woff2"].map(|ending| folder.path().join("font").with_extension(ending));
    std::fs::copy(corpus_file("fonts/Amiri-Regular.ttf"), &plain).unwrap();
    run(Command::new("woff2_compress").arg(&plain));
    let mut page = Page2d::new()?;
    let [expected, found] = [&plain, &packed].map(|file| page.show(Text::new("Agé سلام", 14.0).font(Font::load(file)?)));
    assert!(expected? == found.inspect(|it| assert!(it.area() > 50.0))?);
    std::fs::write(&packed, &std::fs::read(&packed).unwrap()[..9000]).unwrap();
    assert_refused(Font::load(&packed), ErrorCode::AssetLoadFailed, "WOFF");
    Ok(())
}

#[test]
#[ignore = "reads the public test files"]
fn emoji_have_their_own_colours_from_pictures_and_from_layers_whatever_the_texts() -> Result<()> {
    let mut page = Page2d::new()?;
    let [pictured, layered] = [("CBDT", "😀"), ("COLR", "🥳")].map(|(table, face)| {
        let font = Font::load(corpus_file(format!("svg-suite/fonts/NotoColorEmoji{table}.subset.ttf")))?;
        page.show(Text::new(face, 40.0).color(color(BLUE)).font(font))
    });
    let (pictured, layered) = (pictured?, layered?);
    for face in [&pictured, &layered] {
        let yellow =
            face.0.rgba().chunks(4).filter(|it| it[0] > 220 && it[1] > 160 && it[2] < 110 && it[3] > 200).count();
        assert!(yellow > 500 && (42.0..50.0).contains(&face.bounds().size().x), "{yellow} in {:?}", face.bounds());
    }
    assert!(pictured.bounds().center().distance(layered.bounds().center()) < 2.0);
    Ok(())
}

#[cfg(feature = "avif")]
#[test]
fn what_libavif_packs_decodes_to_the_picture_that_it_was_given() -> Result<()> {
    let folder = tempfile::tempdir().unwrap();
    let [source, packed] = ["source.png", "packed.avif"].map(|name| folder.path().join(name));
    image::RgbaImage::from_fn(61, 35, |x, y| [4 * x as u8, 7 * y as u8, 200 - 2 * (x + y) as u8, 255 - x as u8].into())
        .save(&source)
        .unwrap();
    for options in
        ["--lossless", "-y 420", "-y 422 -d 10 -r limited --cicp 1/13/1", "-y 444 -d 12 --cicp 1/13/9", "--premultiply"]
    {
        run(Command::new("avifenc")
            .args(["--min", "0", "--max", "0"])
            .args(options.split(' '))
            .args([&source, &packed]));

        assert_eq!(share_unlike(Texture::load(&packed)?.rgba(), Texture::load(&source)?.rgba(), 5), 0.0, "{options}");
    }
    let bytes = std::fs::read(&packed).unwrap();
    assert_refused(Texture::decode(&bytes[..bytes.len() - 40]), ErrorCode::AssetLoadFailed, "AVIF");
    Ok(())
}
