//! Shapes, paints, masks, sprites and text in a 2D scene. Scroll to zoom in as far as you like, and drag the shapes.

use std::f32::consts::{PI, TAU};

use fourfold::prelude::*;
use fourfold::{
    Atlas, Bundle, Cap, FillRule, Filter, Flipbook, Gradient, ImagePaint, Join, Mask, Path, PathOperation, PointCloud,
    Polyline, Rect, Result, Span, Stroke, TextAlign, Texture,
};

const PALETTE: [u32; 5] = [0xff6b4a, 0xffc145, 0x35c9a5, 0x3f9bff, 0xb07cff];

fn hue(index: usize) -> Color {
    Color::hex(PALETTE[index % PALETTE.len()])
}

fn rainbow() -> Vec<(f32, Color)> {
    (0..=5).map(|stop| (stop as f32 / 5.0, hue(stop))).collect()
}

/// Puts something in a cell of the grid, over a caption.
fn exhibit(world: &mut World, cell: u32, caption: &str, content: impl Bundle) -> Result<NodeId> {
    let at = Vec3::new((cell % 6) as f32 * 200.0 - 500.0, 235.0 - (cell / 6) as f32 * 220.0, 0.0);
    world.spawn((Transform::from(at - Vec3::Y * 98.0), Text::new(caption, 15.0).color(Color::hex(0x98a3b8))))?;
    world.spawn((Transform::from(at), Draggable::new(), content))
}

fn main() -> Result<()> {
    let mut world = World::new();
    world.spawn((Camera::fit(1280.0, 720.0), Orbit::facing(Vec3::ZERO)))?;
    world.set_environment(Environment::default().background(Color::hex(0x1b2130), Color::hex(0x10131a)))?;
    shapes(&mut world)?;
    images(&mut world)?;
    lettering(&mut world)?;
    Runtime::builder(world).title("Vectors").options(Options::from_args()).run()
}

fn shapes(world: &mut World) -> Result<()> {
    let linear = Gradient::linear(Vec2::splat(-60.0), Vec2::splat(60.0), [(0.0, hue(3)), (1.0, hue(4))]);
    exhibit(
        world,
        0,
        "Linear",
        Shape2d::filled(Path::rounded_rectangle(130.0, 130.0, [40.0, 10.0, 40.0, 10.0])?, linear),
    )?;
    let glow = [(0.0, Color::WHITE), (0.35, hue(1)), (1.0, hue(0))];
    let radial = Gradient::focal(Vec2::new(-25.0, 30.0), 0.0, Vec2::ZERO, 70.0, glow);
    exhibit(world, 1, "Radial", Shape2d::filled(Path::circle(70.0)?, radial))?;
    let conic = Shape2d::filled(Path::ring(70.0, 40.0)?, Gradient::conic(Vec2::ZERO, 0.0, rainbow()));
    exhibit(world, 2, "Conic", (conic, Motion::turning(Vec3::Z * 0.8)))?;

    let pentagram = Path::polygon((0..5).map(|corner| Vec2::from_angle(PI / 2.0 + corner as f32 * TAU * 0.4) * 75.0))?;
    let outline = Stroke::new(4.0).join(Join::Round);
    exhibit(
        world,
        3,
        "Even-odd",
        Shape2d::filled(pentagram.with_fill_rule(FillRule::EvenOdd), hue(1)).stroke(outline, Color::WHITE),
    )?;
    let dashes = Stroke::new(9.0).cap(Cap::Round).dashed([22.0, 16.0, 0.0, 16.0], 0.0);
    exhibit(world, 4, "Dashes", Shape2d::stroked(Path::regular_polygon(6, 70.0)?, dashes, hue(2)))?;
    let cog = Path::star(12, 78.0, 48.0)?.combine(PathOperation::Intersect, &Path::circle(68.0)?, 0.01)?;
    let cog = cog.combine(PathOperation::Subtract, &Path::circle(24.0)?, 0.01)?;
    exhibit(world, 5, "Boolean", (Shape2d::filled(cog, hue(0)), Motion::turning(Vec3::Z * -0.5))).map(drop)
}

/// An image whose texels come from their places, each from -1 to 1 within a square frame.
fn paint(side: u32, frames: u32, texel: impl Fn(Vec2, u32) -> Color) -> Result<Texture> {
    let place = |x: u32, y: u32| (Vec2::new((x % side) as f32, y as f32) + 0.5) / side as f32 * 2.0 - 1.0;
    let texels = (0..side).flat_map(|y| (0..side * frames).map(move |x| (x, y)));
    Texture::from_rgba(
        Size::new(side * frames, side),
        texels.flat_map(|(x, y)| texel(place(x, y), x / side).to_srgb_bytes()).collect(),
    )
}

fn images(world: &mut World) -> Result<()> {
    let chequer = paint(2, 1, |at, _| if at.x * at.y > 0.0 { hue(3) } else { Color::WHITE })?.filter(Filter::Nearest);
    let tiles = ImagePaint::new(chequer, Rect::new(0.0, 0.0, 28.0, 28.0));
    exhibit(world, 6, "Image paint", Shape2d::filled(Path::sector(72.0, 0.5, TAU - 1.0)?, tiles))?;

    let coin = paint(24, 8, |at, frame| {
        let reach = (at / Vec2::new((frame as f32 * PI / 8.0).cos().abs().max(0.15), 1.0)).length();
        hue(usize::from(reach < 0.7)).alpha(f32::from(reach < 0.95))
    })?;
    let sprite = Sprite::new(Atlas::grid(coin.filter(Filter::Nearest), 8, 1)).size(132.0, 132.0);
    exhibit(world, 7, "Flipbook", (sprite, Flipbook::new(0..8, 10.0)))?;
    let bead = paint(64, 1, |at, _| {
        hue(4).mix(Color::WHITE, at.length().powi(12).min(1.0)).alpha(((1.0 - at.length()) * 32.0).clamp(0.0, 1.0))
    })?;
    exhibit(world, 8, "Nine-slice", Sprite::new(bead).size(160.0, 100.0).nine_slice([31.0; 4], 1.0))?;

    let window = exhibit(world, 9, "Path clip", Mask::path(Path::star(6, 80.0, 48.0)?))?;
    let wheel = Parent(world.spawn((Parent(window), Motion::turning(Vec3::Z * 0.6)))?);
    for stripe in 0..10 {
        let place = Transform::at(stripe as f32 * 18.0 - 81.0, 0.0, 0.0);
        world.spawn((wheel, place, Shape2d::filled(Path::rectangle(14.0, 180.0)?, hue(stripe))))?;
    }

    let spiral = |share: f32| (Vec2::from_angle(share * TAU * 3.0) * (8.0 + 66.0 * share)).extend(0.0);
    let shares = (0..=200).map(|piece| piece as f32 / 200.0);
    exhibit(
        world,
        10,
        "Wide line",
        Polyline::colored(shares.map(|it| (spiral(it), hue(2).mix(hue(4), it))))?.width(8.0),
    )?;
    let seed = |seed: usize| {
        ((Vec2::from_angle(seed as f32 * 2.39996) * (seed as f32).sqrt() * 4.3).extend(0.0), hue(seed / 60))
    };
    exhibit(world, 11, "Points", (PointCloud::colored((0..300).map(seed))?.size(5.0), Motion::turning(Vec3::Z * 0.2)))
        .map(drop)
}

fn lettering(world: &mut World) -> Result<()> {
    let rich = Text::new("Text is shaped, kerned and wrapped, and its spans may be ", 21.0)
        .span(Span::new("bold").weight(750.0).color(hue(1)))
        .span(Span::new(", "))
        .span(Span::new("italic").italic(true).color(hue(2)))
        .span(Span::new(" or "))
        .span(Span::new("underlined").underline(true).color(hue(3)))
        .span(Span::new(". It is drawn from its curves, so it is sharp at any size."));
    world.spawn((Transform::at(-400.0, -225.0, 0.0), rich.wrap(350.0).line_height(1.4).align(TextAlign::Justify)))?;

    let circle = Path::arc(64.0, PI, -TAU)?;
    let ring = Text::new("text can follow any path • round and round • ", 19.0).anchor(0.0, 0.0).along(circle, 0.0);
    world.spawn((Transform::at(-70.0, -230.0, 0.0), ring, Motion::turning(Vec3::Z * 0.3)))?;

    let letters =
        world.spawn((Transform::at(320.0, -230.0, 0.0), Mask::text(Text::new("fourfold", 120.0).weight(800.0))))?;
    let colors = Shape2d::filled(Path::circle(270.0)?, Gradient::conic(Vec2::ZERO, 0.0, rainbow()));
    world.spawn((Parent(letters), colors, Motion::turning(Vec3::Z * 0.5))).map(drop)
}
