//! Nodes with equal content share it in the scene and in the renderer, and each can still change alone.

use fourfold::prelude::*;
use fourfold::{Atlas, Result, Texture};

use crate::render::page_2d::*;

#[test]
fn a_change_to_one_of_many_equal_sprites_shapes_or_meshes_shows_on_that_one_alone() -> Result<()> {
    let atlas = Atlas::from(Texture::from_rgba(Size::new(1, 1), WHITE.to_vec())?);
    let (mut page, place) = (Page2d::new()?, |index: i32| (index % 15 * 4 - 28, index / 15 * 4 - 28));
    let paint = move |world: &mut World, node, kind, paint| match kind {
        0 => world.insert(node, Sprite::new(atlas.clone()).size(4.0, 4.0).tint(color(paint))),
        1 => world.insert(node, square(4.0, paint)),
        _ => world.insert(node, (Mesh::rectangle(4.0, 4.0), Material::unlit(color(paint)))),
    };
    page.scene(|_| Ok(()))?;
    let at = move |index| Transform::at(place(index).0 as f32, place(index).1 as f32, 0.0);
    let nodes =
        page.runtime.try_edit(move |world| (0..225).map(|index| world.spawn(at(index))).collect::<Result<Vec<_>>>())?;
    let mut expected = [CLEAR; 225];
    for (every, wanted) in [(1, RED), (7, GREEN), (2, BLUE), (5, CLEAR), (1, GREEN), (11, RED)] {
        let (nodes, paint) = (nodes.clone(), paint.clone());
        let picture = page.change(move |world| {
            (0..225).step_by(every).try_for_each(|index| match wanted {
                CLEAR if index % 3 == 0 => world.remove::<Sprite>(nodes[index]).map(drop),
                CLEAR if index % 3 == 1 => world.remove::<Shape2d>(nodes[index]).map(drop),
                CLEAR => world.remove::<Mesh>(nodes[index]).map(drop),
                _ => paint(world, nodes[index], index % 3, wanted),
            })
        })?;
        expected.iter_mut().step_by(every).for_each(|color| *color = wanted);
        picture.assert_has(&Vec::from_iter(
            (0..).zip(expected).map(|(index, color)| (place(index).0, place(index).1, color)),
        ));
    }
    Ok(())
}
