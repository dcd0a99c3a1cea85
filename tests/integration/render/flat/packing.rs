//! Small images that the renderer gathers into atlases by itself.

use fourfold::Result;
use fourfold::prelude::*;

use crate::render::page_2d::*;
use crate::support::fresh_stats;

fn shade(index: u32) -> [u8; 4] {
    [index as u8, 255 - index as u8, (index / 256 * 200) as u8, 255]
}

fn place(index: u32) -> (i32, i32) {
    (index as i32 % 16 * 4 - 30, index as i32 / 16 % 16 * 4 - 30)
}

/// Sprites of 4 pixels from images of many sizes, each of one colour.
fn scatter(world: &mut World, first: u32) -> Result<()> {
    (first..first + 256).try_for_each(|index| {
        let (size, (x, y)) = (Size::new(1 + index * 7 % 200, 1 + index * 13 % 90), place(index));
        let image = Texture::from_rgba(size, shade(index).repeat((size.width * size.height) as usize))?;
        world.spawn((Sprite::new(image).size(4.0, 4.0), Transform::at(x as f32, y as f32, 0.0))).map(drop)
    })
}

#[test]
fn hundreds_of_images_take_a_few_draws_show_nothing_of_each_other_and_are_freed() -> Result<()> {
    let (mut page, mut memory) = (Page2d::new()?, Vec::new());
    for first in [0, 256, 0, 256] {
        let picture = page.scene(move |world| scatter(world, first))?;
        for index in first..first + 256 {
            let (x, y) = place(index);
            picture.assert_has(&[(x - 2, y - 2, shade(index)), (x + 1, y + 1, shade(index))]);
        }
        // Without atlases they would be 32.
        let stats = fresh_stats(&mut page.runtime)?;
        assert!(
            stats.draw_calls <= 3 && stats.texture_memory < 24 << 20,
            "{} in {}",
            stats.draw_calls,
            stats.texture_memory
        );
        page.scene(|_| Ok(()))?;
        memory.push(fresh_stats(&mut page.runtime)?.texture_memory);
    }
    assert!(memory.iter().all(|&bytes| bytes < 1 << 20), "{memory:?}");
    Ok(())
}
