//! SVG in and out.

use fourfold::prelude::*;
use fourfold::{Blending, Cap, Drawing, ErrorCode, Gradient, Mask, Path, Rect, Result, Span, Stroke, StrokeAlign};
use tempfile::TempDir;

use crate::render::page_2d::*;
use crate::support::*;

fn svg(body: &str) -> String {
    format!(r#"<svg xmlns="http://www.w3.org/2000/svg" width="64" height="64">{body}</svg>"#)
}

pub(super) fn hang(page_2d: &mut Page2d, drawing: Drawing) -> Result<Page> {
    page_2d.scene(move |world| {
        world.set_environment(world.environment().blending(Blending::Srgb))?;
        world.spawn(Camera::fit(drawing.size().x, drawing.size().y))?;
        world.spawn_drawing(&drawing, ()).map(drop)
    })
}

#[test]
#[ignore = "needs FOURFOLD_CORPUS"]
fn the_public_suites_files_are_drawn_like_their_references() -> Result<()> {
    let inside = |folder: std::path::PathBuf| folder.read_dir().into_iter().flatten().map(|it| it.unwrap().path());
    let files = inside(corpus_file("svg")).flat_map(inside).flat_map(inside);
    let files: Vec<_> = files.filter(|file| file.extension().is_some_and(|it| it == "svg")).collect();
    assert!(files.len() >= 32);
    let mut page_2d = Page2d::with(|builder| builder.size(Size::new(500, 500)))?;
    for file in files {
        let reference = image::open(file.with_extension("png")).unwrap().into_rgba8();
        let off = share_unlike(hang(&mut page_2d, Drawing::load(&file)?)?.0.rgba(), &reference, 96);
        assert!(off < 0.002, "{}% of {} is off", off * 100.0, file.display());
    }
    Ok(())
}

#[test]
fn styles_uses_patterns_masks_markers_and_text_are_drawn() -> Result<()> {
    let mut page_2d = Page2d::new()?;
    let mut draw = |body: &str| {
        let drawing = Drawing::from_svg(&svg(body))?;
        assert_eq!(drawing.omissions(), [""; 0], "{body}");
        hang(&mut page_2d, drawing)
    };
    draw(
        r##"<style>.a{fill:red}</style><rect id="r" class="a" width="8" height="8"/><use href="#r" x="60" y="56"/>"##,
    )?
    .assert_has(&[(-28, 28, RED), (30, -28, RED), (0, 0, CLEAR)]);
    let tile =
        r#"<pattern id="p" width="8" height="8" patternUnits="userSpaceOnUse"><rect width="4" height="20"/></pattern>"#;
    draw(&format!(r#"{tile}<rect width="32" height="16" fill="url(#p)"/>"#))?.assert_area(256.0);
    let half = r#"<mask id="m"><rect width="10" height="64" fill="white" opacity="0.5"/></mask>"#;
    draw(&format!(r#"{half}<rect width="64" height="20" mask="url(#m)"/>"#))?.assert_area(100.0);
    let dot = r#"<marker id="m" markerWidth="4" markerHeight="4"><rect width="4" height="4"/></marker>"#;
    draw(&format!(r#"{dot}<path d="M9 9 30 9" marker-start="url(#m)" marker-end="url(#m)"/>"#))?.assert_area(32.0);
    draw(r#"<path d="M8.5 8H20.5V40H8.5ZM20.5 8V40H40.5V8Z"/>"#)?.assert_area(1024.0);
    let halves =
        r#"<clipPath id="c"><rect width="20.5" height="64"/><rect x="20.5" width="19.5" height="64"/></clipPath>"#;
    draw(&format!(r#"{halves}<rect width="64" height="10" clip-path="url(#c)"/>"#))?.assert_has(&[(
        -12,
        28,
        [0, 0, 0, 255],
    )]);
    draw(r#"<rect width="20" height="10" transform="skewX(45)"/>"#)?.assert_area(200.0);
    let letter = draw(r#"<text x="8" y="32" font-size="40">H</text>"#)?.bounds();
    assert_eq!((letter.min.y, letter.max.y), (0.0, 29.0));
    Ok(())
}

#[test]
fn what_is_unsupported_is_named_and_a_bad_file_is_refused() -> Result<()> {
    let folder = TempDir::new().unwrap();
    let load = |text: &str| {
        std::fs::write(folder.path().join("a b.svg"), text).unwrap();
        Drawing::load(folder.path().join("a b.svg"))
    };
    for (body, word) in [
        ("<script/>", "<script>"),
        (r##"<g id="a"><use href="#a"/></g>"##, "cycle"),
        (r#"<g style="vector-effect:non-scaling-stroke"/>"#, "non-scaling"),
        (r#"<image href="data:image/bmp;base64,AAAA"/>"#, "bmp"),
        (r#"<image href="../a.png"/>"#, "../a.png"),
    ] {
        assert!(load(&svg(body))?.omissions().concat().contains(word), "{body}");
    }
    let saved = format!("\u{feff}<?xml version=\"1.0\"?>\r\n<!-- é -->\r\n{}\r\n", svg(r#"<circle id="é" r="4"/>"#));
    let mut world = World::new();
    world.spawn_drawing(&load(&saved)?, ())?;
    assert!(world.find_by_name("é").all(|node| world.has::<Shape2d>(node)) && world.find_by_name("é").count() == 1);

    let deep = svg(&("<g>".repeat(100_000) + &"</g>".repeat(100_000)));
    for (text, cause) in
        [("", "not valid"), ("<html/>", "not valid SVG"), (&saved[..90], "not valid"), (&deep, "256 deep")]
    {
        let code = if text == deep { ErrorCode::UntrustedInputRejected } else { ErrorCode::AssetLoadFailed };
        assert_refused(load(text), code, cause);
        assert_refused(load(text), code, "a b.svg");
    }
    Ok(())
}

#[test]
fn an_exported_scene_imports_to_the_same_picture() -> Result<()> {
    let mut page_2d = Page2d::with(|builder| builder.size(Size::new(128, 128)))?;
    let before = page_2d.scene(|world| {
        let wash = Gradient::radial(Vec2::ZERO, 30.0, [(0.0, color(RED)), (1.0, color(BLUE))]);
        let dashes = Stroke::new(4.0).cap(Cap::Round).dashed([9.0, 7.0], 2.0);
        let star = Shape2d::filled(Path::star(5, 30.0, 14.0)?, wash).stroke(dashes, color(GREEN));
        world.spawn((Transform::at(-28.0, 28.0, 1.0).rotation(Quat::from_rotation_z(0.3)), star))?;
        let edged = square(40.0, WHITE).stroke(Stroke::new(5.0).align(StrokeAlign::Inside), color(RED));
        let cut = world.spawn((Transform::at(0.0, 20.0, 0.0), Mask::path(Path::circle(24.0)?)))?;
        world.spawn((Parent(cut), edged))?;
        world.spawn((Transform::at(40.0, 0.0, 0.0), Sprite::new(quarters()).size(30.0, 20.0)))?;
        let words = Text::new("Hello ", 20.0).span(Span::new("there, you").color(color(GREEN))).wrap(110.0);
        world.spawn((Transform::at(0.0, -36.0, 0.0), words)).map(drop)
    })?;
    let export = page_2d.runtime.query(|world| world.export_svg(Rect::new(-64.0, -64.0, 128.0, 128.0)))??;
    assert_eq!(export.omissions, [""; 0]);
    let after = hang(&mut page_2d, Drawing::from_svg(&export.text)?)?;
    let off = share_unlike(before.0.rgba(), after.0.rgba(), 96);
    assert!(before.area() > 3000.0 && off < 0.002, "{off} of it is off: {}", export.text);
    Ok(())
}

#[test]
fn exported_text_stays_text_and_what_is_left_out_is_named() -> Result<()> {
    let (mut world, hostile) = (World::new(), "\"'></text><script>&amp;]]>\u{1}");
    world.spawn((Name::new(hostile), Text::new(hostile, 10.0).family(hostile).span(Span::new(hostile))))?;
    world.spawn(Mesh::sphere(1.0))?;
    let export = world.export_svg(None)?;
    assert!(export.text.contains("&lt;/text&gt;&lt;script&gt;&amp;amp;"), "{}", export.text);
    assert_eq!(Drawing::from_svg(&export.text)?.omissions(), [""; 0]);
    assert!(export.omissions.concat().contains("meshes"));
    Ok(())
}

#[test]
fn filters_blends_nested_masks_and_the_css_of_editors_are_drawn() -> Result<()> {
    let mut page_2d = Page2d::new()?;
    let all = |style: &str| format!(r#"<rect width="64" height="64" {style}/>"#);
    let half =
        |id: &str, inner: &str| format!(r#"<mask id="{id}" {inner}>{}</mask>"#, all(r#"fill="white" opacity="0.5""#));
    let mut gif = std::io::Cursor::new(Vec::new());
    image::RgbaImage::from_pixel(1, 1, BLUE.into()).write_to(&mut gif, image::ImageFormat::Gif).unwrap();
    let gif = base64::Engine::encode(&base64::prelude::BASE64_STANDARD, gif.get_ref());
    let swap = r#"<filter id="f"><feColorMatrix values="0 0 0 0 0 1 0 0 0 0 0 0 0 0 0 0 0 0 1 0"/></filter>"#;
    for (body, expected) in [
        (format!(r#"<g opacity="0.5">{}{}</g>"#, all(r#"fill="red""#), all(r#"fill="blue""#)), [0, 0, 255, 128]),
        (all(r#"fill="yellow""#) + &all(r#"fill="cyan" style="mix-blend-mode:multiply""#), GREEN),
        (format!("{swap}{}", all(r#"fill="red" filter="url(#f)""#)), GREEN),
        (half("a", "") + &half("b", r#"mask="url(#a)""#) + &all(r#"fill="red" mask="url(#b)""#), [255, 0, 0, 64]),
        (format!(r#"<image width="64" height="64" href="data:image/gif;base64,{gif}"/>"#), BLUE),
        (all(r#"style="fill: light-dark(rgb(0, 255, 0), rgb(9, 9, 9))""#), GREEN),
        (format!("<style>:root{{--ink:blue}}.a{{fill:var(--ink, red)}}</style>{}", all(r#"class="a""#)), BLUE),
        (all(r#"x="-40" style="filter:drop-shadow(rgba(0, 255, 0, 1) 20px 0 0)""#), GREEN),
        (all(r#"style="--tint:255 0 0;fill:rgb(var(--tint))""#), RED),
        (all(r#"style="fill:color(display-p3 1 1 1)""#), WHITE),
    ] {
        let drawing = Drawing::from_svg(&svg(&body))?;
        assert_eq!(drawing.omissions(), [""; 0], "{body}");
        hang(&mut page_2d, drawing)?.assert_has(&[(0, 0, expected)]);
    }
    let rounded = r#"<path d="M12 48C12.01 48 52 18 52.01 18" fill="none" stroke="red" stroke-width="10"/>"#;
    hang(&mut page_2d, Drawing::from_svg(&svg(rounded))?)?.assert_area(500.0);

    let needs = r#"requiredFeatures="http://www.w3.org/TR/SVG11/feature#Extensibility""#;
    let label =
        format!(r#"<foreignObject {needs}><div xmlns="http://www.w3.org/1999/xhtml">Whole</div></foreignObject>"#);
    let diagram = format!(
        r#"<switch>{label}<text y="20">W...</text></switch><switch><g {needs}/><text y="50">No</text></switch>"#
    );
    let [found, expected] =
        [&diagram, r#"<text y="20">Whole</text>"#].map(|it| hang(&mut page_2d, Drawing::from_svg(&svg(it))?));
    assert!(found? == expected?);
    Ok(())
}

#[test]
fn a_file_reads_alike_when_it_is_zipped_or_in_another_encoding() -> Result<()> {
    let (folder, text) = (TempDir::new().unwrap(), svg(r#"<circle id="é" r="4"/>"#));
    let latin = format!(r#"<?xml version="1.0" encoding="ISO-8859-1"?>{text}"#).chars().map(|it| it as u8).collect();
    let mut zipped = Vec::new();
    std::io::copy(&mut flate2::read::GzEncoder::new(text.as_bytes(), flate2::Compression::fast()), &mut zipped)
        .unwrap();
    for bytes in [latin, zipped, format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_be_bytes).collect()] {
        std::fs::write(folder.path().join("a.svgz"), bytes).unwrap();
        let mut world = World::new();
        world.spawn_drawing(&Drawing::load(folder.path().join("a.svgz"))?, ())?;
        assert_eq!(world.find_by_name("é").count(), 1);
    }
    Ok(())
}
