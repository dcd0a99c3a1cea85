//! The overlays of pivots, accelerations, atlases and passes, and the layers that lines are limited to.

use fourfold::{Atlas, Bloom, Effects};

use super::*;
use crate::render::page_2d::quarters;

impl Studio {
    fn overlaid(&mut self, choose: impl FnOnce(&mut DebugDraw)) -> Result<Screenshot> {
        let mut wanted = DebugDraw::NONE;
        choose(&mut wanted);
        self.runtime.set_debug_draw(wanted).and_then(|()| self.runtime.screenshot())
    }
}

/// The box round what is not black.
fn inked(picture: &Screenshot) -> Option<fourfold::Rect> {
    let place = |(index, _)| Vec2::new((index % 64) as f32 - 31.5, 31.5 - (index / 64) as f32) / 16.0;
    fourfold::Rect::enclosing(picture.rgba().chunks(4).enumerate().filter(|(_, pixel)| pixel[..3] != [0; 3]).map(place))
}

#[test]
fn a_pivot_is_marked_where_it_is_and_an_arrow_is_as_long_as_its_acceleration_says() -> Result<()> {
    let mut studio = Studio::new()?;
    studio.shoot(|world| {
        world.spawn(Transform::at(-1.0, 0.0, 0.0).pivot(Vec3::Y))?;
        world.spawn((Transform::at(1.0, 1.0, 0.0), Body::dynamic(), Collider::sphere(0.1))).map(drop)
    })?;
    let marked = inked(&studio.overlaid(|it| it.pivots = true)?).unwrap();
    assert!(
        marked.min.abs_diff_eq(Vec2::new(-1.2, 0.0), 0.1) && marked.max.abs_diff_eq(Vec2::new(-0.8, 1.2), 0.1),
        "{marked:?}"
    );
    assert_eq!(inked(&studio.overlaid(|it| it.accelerations = true)?), None);
    studio.runtime.step(2)?;
    let arrow = inked(&studio.runtime.screenshot()?).unwrap();
    assert!((arrow.size().y - 9.81 / 16.0).abs() < 0.1 && (arrow.max.y - 1.0).abs() < 0.1, "{arrow:?}");
    Ok(())
}

#[test]
fn lines_are_drawn_only_for_the_layers_that_are_asked_for() -> Result<()> {
    let mut studio = Studio::new()?;
    let tools = studio.runtime.try_edit(|world| {
        let (tools, ball) = (world.layer("tools")?, (Mesh::sphere(0.2), Collider::sphere(0.4), Body::dynamic()));
        world.spawn((ball.clone(), Transform::at(-1.0, 0.0, 0.0).pivot(Vec3::X * 0.1)))?;
        world.spawn((ball, Transform::at(1.0, 0.0, 0.0), tools)).map(|_| tools)
    })?;
    assert!(inked(&studio.overlaid(|it| *it = DebugDraw::ALL)?).unwrap().min.x < -1.0);
    let limited = studio.overlaid(|it| {
        *it = DebugDraw::ALL;
        it.layers = tools;
    })?;
    assert!((inked(&limited).unwrap().min.x - 0.6).abs() < 0.1);
    Ok(())
}

#[test]
fn an_atlas_is_shown_whole_and_the_graph_has_a_box_for_each_pass() -> Result<()> {
    let mut studio = Studio::new()?;
    studio.shoot(|world| world.spawn(Sprite::new(Atlas::grid(quarters(), 2, 2)).size(0.1, 0.1)).map(drop))?;
    let picture = studio.overlaid(|it| it.atlases = true)?;
    assert_sees(&picture, [-0.8, -0.8], [0.0, 1.0, 0.0]);
    assert_sees(&picture, [-1.6, -1.6], [0.0, 0.0, 1.0]);

    studio.runtime.main_view()?.resize(Size::new(256, 256));
    let boxes =
        |picture: Screenshot| (0..256).filter(|&y| picture.pixel(245, y) == Some([0x4d, 0xa6, 0xff, 255])).count() / 2;
    assert_eq!(boxes(studio.overlaid(|it| it.render_graph = true)?), 1);
    let camera = studio.camera;
    // The scene, the bloom, tone mapping and the screen.
    assert_eq!(boxes(studio.change(move |world| world.insert(camera, Effects::default().bloom(Bloom::default())))?), 4);
    Ok(())
}
