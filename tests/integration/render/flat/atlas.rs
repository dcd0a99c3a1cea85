//! Frames of an atlas that are drawn smaller than they are.

use fourfold::prelude::*;
use fourfold::{Atlas, Result, Texture};

use crate::render::pictures::builder;

const SIDE: u32 = 128;

fn texture(side: u32, texel: impl Fn(u32, u32) -> [u8; 4]) -> Result<Texture> {
    Texture::from_rgba(
        Size::new(side, side),
        Vec::from_iter((0..side * side).flat_map(|at| texel(at % side, at / side))),
    )
}

/// Draws one sprite after another on black, with a unit to a pixel, and gives the pixels of each picture.
fn pictures(sprites: impl IntoIterator<Item = (Transform, Sprite)>) -> Result<Vec<Vec<[u8; 4]>>> {
    let mut world = World::new();
    world.set_environment(Environment::default().background(Color::BLACK, Color::BLACK))?;
    world.spawn((Camera::orthographic(SIDE as f32), Transform::at(0.0, 0.0, 5.0)))?;
    world.set_paused(true);
    let mut runtime = builder(world).size(Size::new(SIDE, SIDE)).start()?;
    let draw = |sprite| {
        let node = runtime.try_edit(|world| world.spawn(sprite))?;
        let picture = runtime.screenshot()?;
        runtime.try_edit(move |world| world.despawn(node))?;
        Ok(Vec::from_iter((0..SIDE * SIDE).flat_map(|at| picture.pixel(at % SIDE, at / SIDE))))
    };
    sprites.into_iter().map(draw).collect()
}

#[test]
fn a_frame_shows_nothing_of_its_neighbours_at_any_size() -> Result<()> {
    let mut sprites = Vec::new();
    for (frame, anisotropy) in [(24, 1), (32, 1), (25, 1), (7, 1), (100, 8)] {
        let texel = |x, y| if (x / frame, y / frame) == (1, 1) { [0, 255, 0, 255] } else { [255, 0, 0, 255] };
        let sprite = Sprite::new(Atlas::grid(texture(frame * 3, texel)?.anisotropy(anisotropy), 3, 3)).frame(4);
        for [width, height] in [[55.0; 2], [17.0; 2], [10.0; 2], [5.0; 2], [2.0; 2], [60.0, 3.0]] {
            sprites.push((
                Transform::at(0.3, 0.37, 0.0).rotation(Quat::from_rotation_z(0.2)),
                sprite.clone().size(width, height),
            ));
        }
    }
    for (case, pixels) in pictures(sprites)?.into_iter().enumerate() {
        let [red, green] = [0, 1].map(|part| pixels.iter().map(|pixel| pixel[part]).max());
        assert!(red <= Some(1) && green > Some(200), "case {case} has {red:?} of red and {green:?} of green");
    }
    Ok(())
}

#[test]
fn a_whole_image_shows_nothing_of_its_far_side() -> Result<()> {
    let halves = texture(64, |x, _| if x < 32 { [0, 255, 0, 255] } else { [255, 0, 0, 255] })?;
    let pixels = pictures([(Transform::at(0.3, 0.0, 0.0), Sprite::new(halves).size(10.0, 10.0))])?.remove(0);
    assert_eq!(pixels[(SIDE * SIDE / 2 + SIDE / 2 - 5) as usize][0], 0);
    Ok(())
}

#[test]
fn a_small_frame_is_the_mean_of_its_texels_and_a_slanted_one_stays_sharp_with_anisotropy() -> Result<()> {
    let frame = |texel: fn(u32, u32) -> bool, anisotropy| -> Result<_> {
        let texture = texture(192, |x, y| if texel(x, y) { [255; 4] } else { [0, 0, 0, 255] })?;
        Ok(Sprite::new(Atlas::grid(texture.anisotropy(anisotropy), 3, 3)).frame(4))
    };
    let stripes: fn(u32, u32) -> bool = |x, _| x / 2 % 2 == 0;
    let sprites = [
        frame(|x, y| (x + y) % 2 == 0, 1)?.size(11.0, 11.0),
        frame(stripes, 1)?.size(64.0, 8.0),
        frame(stripes, 8)?.size(64.0, 8.0),
    ];
    let rows = pictures(sprites.map(|sprite| (Transform::IDENTITY, sprite)))?;
    let [checks, blurred, sharp] =
        [0, 1, 2].map(|index| [0, 1, 2, 3].map(|x| rows[index][(SIDE * SIDE / 2 + SIDE / 2 + x) as usize][0]));
    // Half of white is 188 in sRGB.
    assert!(checks.iter().chain(&blurred).all(|grey| grey.abs_diff(188) <= 2), "{checks:?} {blurred:?}");
    assert_eq!(sharp, [255, 255, 0, 0]);
    Ok(())
}
