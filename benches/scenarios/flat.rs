//! 2D content and widgets. The sprites are placed and moved as the Bevy peer's are, and the shapes and glyphs likewise.

use std::f32::consts::PI;
use std::time::Instant;

use fourfold::glam::Affine2;
use fourfold::prelude::*;
use fourfold::ui::{Button, Checkbox, Label, Layout, Slider, Theme};
use fourfold::{Bundle, Mask, Path, Result, ScreenOrigin, Target, Texture};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::{measure, scenes};

#[derive(Clone, Serialize, Deserialize)]
struct Drifts;

impl Component for Drifts {
    const NAME: &'static str = "Drifts";
}

fn drifting<B: Bundle>(count: usize, content: impl Fn(usize) -> B) -> Result<World> {
    let mut world = scenes::drawn_world()?;
    world.spawn(Camera::screen(ScreenOrigin::Center))?;
    for index in 0..count {
        let place = Transform::at((index % 400) as f32 * 2.5 - 600.0, (index / 400 % 250) as f32 * 2.5 - 312.0, 0.0);
        world.spawn((place, content(index), Drifts))?;
    }
    world.add_system("drift", Priority::UPDATE, |world| {
        let way = 10.0 * world.time().delta();
        world.par_move_each(|_, _: &mut Drifts, transform| transform.position.x += way)
    });
    Ok(world)
}

pub(crate) fn sprites(count: usize) -> Result<World> {
    let sprite =
        Sprite::new(Texture::from_rgba(Size::new(1, 1), vec![255; 4])?).size(4.0, 4.0).tint(Color::WHITE.alpha(0.5));
    drifting(count, |_| sprite.clone())
}

pub(crate) fn shapes(count: usize) -> Result<World> {
    let paths = [Path::circle(3.0)?, Path::star(5, 4.0, 2.0)?, Path::rounded_rectangle(6.0, 4.0, [1.0; 4])?];
    drifting(count, |index| Shape2d::filled(paths[index % 3].clone(), Color::hex(0x3f9bff)).stroke(0.5, Color::WHITE))
}

/// Thin lines right across the view, and one wave with a hundred points for each of them.
pub(crate) fn strokes(count: usize) -> Result<World> {
    let mut world = drifting(0, |_| ())?;
    for index in 0..count {
        let end = Vec2::from_angle(index as f32 / count as f32 * PI) * Vec2::new(620.0, 350.0);
        world.spawn((Shape2d::stroked(Path::line(-end, end)?, 1.5, Color::WHITE), Drifts))?;
    }
    let wave = (0..count * 100).map(|index| index as f32 / (count * 100) as f32);
    let wave =
        Path::polyline(wave.map(|share| Vec2::new(share * 1200.0 - 600.0, (share * 90.0).sin() * share * 300.0)))?;
    world.spawn((Shape2d::stroked(wave, 2.0, Color::hex(0x3f9bff)), Drifts))?;
    Ok(world)
}

/// A shape that fills the view, seen through a mask of that many discs.
pub(crate) fn clips(count: usize) -> Result<World> {
    let (mut world, side) = (drifting(0, |_| ())?, count.isqrt().max(1));
    let (disc, pitch) = (Mask::path(Path::circle(300.0 / side as f32)?), Vec2::new(1200.0, 680.0) / side as f32);
    let place =
        |index: usize| (Vec2::new((index % side) as f32, (index / side) as f32) + 0.5 - side as f32 / 2.0) * pitch;
    let discs = (1..count).map(|index| disc.clone().transformed(Affine2::from_translation(place(index))));
    let mask =
        world.spawn((discs.fold(disc.clone().transformed(Affine2::from_translation(place(0))), Mask::and), Drifts))?;
    world.spawn((Parent(mask), Shape2d::filled(Path::rectangle(1280.0, 720.0)?, Color::hex(0x3f9bff))))?;
    Ok(world)
}

/// Each glyph is a node, and moves by itself.
pub(crate) fn glyphs(count: usize) -> Result<World> {
    drifting(count, |index| Text::new(char::from(b'a' + (index % 26) as u8), 8.0))
}

/// Rows of fifty that fill the view, and the label that is to change.
fn fill(world: &mut World, count: usize) -> Result<NodeId> {
    world.set_theme(Theme::dark().scale(0.25))?;
    let page = Parent(world.spawn(Layout::column().pinned(0.0).gap(0.0))?);
    let (mut row, label) = (page, world.spawn((page, Label::new("Step 0")))?);
    for index in 2..count {
        match index % 4 {
            _ if index % 50 == 2 => {
                world.spawn((page, Layout::row().height(28.0))).inspect(|&node| row = Parent(node))?
            }
            0 => world.spawn((row, Button::new(format!("Go {index}"))))?,
            1 => world.spawn((row, Checkbox::new("On")))?,
            2 => world.spawn((row, Slider::new("", 0.0..=1.0)))?,
            _ => world.spawn((row, Label::new(format!("No. {index}"))))?,
        };
        if index == 3 {
            world.set_parent(label, row.0)?;
        }
    }
    Ok(label)
}

pub(crate) fn changing_widgets(count: usize) -> Result<World> {
    let mut world = World::new();
    let label = fill(&mut world, count)?;
    world.add_system("count", Priority::UPDATE, move |world| {
        let text = format!("Step {}", world.time().step());
        world.modify(label, |label: &mut Label| label.text = text)
    });
    Ok(world)
}

pub(crate) fn widgets(count: usize, options: &Options) -> Result<Value> {
    let mut figures = measure::frames(changing_widgets(count)?, options)?;

    // A hidden view lays nothing out until it is asked what is at a pixel.
    let mut runtime = Runtime::builder(World::new()).mode(Mode::MainThread).target(Target::blank()).build()?;
    runtime.main_view()?.set_visible(false);
    runtime.edit(move |world| fill(world, count))??;
    let began = Instant::now();
    runtime.main_view()?.pick(Vec2::ZERO)?;
    figures["first_layout_ms"] = json!(measure::rounded(began.elapsed().as_secs_f64() * 1e3));
    Ok(figures)
}
