//! Groups that are drawn as one picture.

use fourfold::prelude::*;
use fourfold::ui::{Layout, Panel};
use fourfold::{Blending, Drawing, Group2d, GroupBlend, Rect, Result};

use crate::render::page_2d::*;

/// A red square with a blue one over its corner.
fn pair(world: &mut World, group: Group2d) -> Result<NodeId> {
    let root = world.spawn(group)?;
    world.spawn((Parent(root), Transform::at(-5.0, -5.0, 0.0), square(20.0, RED)))?;
    world.spawn((Parent(root), Transform::at(5.0, 5.0, 0.0), square(20.0, BLUE))).map(|_| root)
}

#[test]
fn a_group_fades_as_one_and_follows_its_content_in_every_mode_and_on_both_back_ends() -> Result<()> {
    for (&mode, backend) in Mode::ALL.iter().zip(["gpu", "cpu"].repeat(2)) {
        let mut page_2d = Page2d::with(|builder| builder.mode(mode).backend(backend))?;
        let page = page_2d.scene(|world| pair(world, Group2d::new()).and_then(|root| world.set_opacity(root, 0.5)))?;
        page.assert_has(&[(0, 0, [0, 0, 255, 128]), (-10, -10, [255, 0, 0, 128]), (-10, 10, CLEAR)]);
        page.assert_area(350.0);
        let before = page_2d.runtime.query(World::snapshot)??;
        let last = |world: &World| world.iter::<Shape2d>().last().unwrap().0;
        page_2d.change(move |world| world.despawn(last(world)).map(drop))?.assert_area(200.0);
        assert!(page_2d.change(move |world| world.restore(&before))? == page, "{mode}");
    }
    Ok(())
}

#[test]
fn a_blur_is_a_gaussian_at_any_zoom_and_a_shadow_lies_at_its_offset() -> Result<()> {
    let mut page_2d = Page2d::new()?;
    for zoom in [0.01, 1.0, 100.0] {
        let scaled = Transform::IDENTITY.scale(Vec3::splat(zoom));
        let page = page_2d.show((scaled, square(32.0 / zoom, WHITE), Group2d::new().blur(4.5 / zoom)))?;
        // One standard deviation inside the edge, and one outside.
        for (x, share) in [(11, 0.841), (20, 0.159)] {
            assert!((f32::from(page.at(x, 0)[3]) / 255.0 - share).abs() < 0.03, "{:?} at {zoom}", page.at(x, 0));
        }
    }
    // The view is one standard deviation from the edge, which is 2,000 pixels away.
    let place = Transform::at(-22_000.0, 0.0, 0.0).scale(Vec3::splat(1000.0));
    let magnified = page_2d.show((place, square(40.0, WHITE), Group2d::new().blur(2.0)))?;
    assert!((f32::from(magnified.at(0, 0)[3]) / 255.0 - 0.159).abs() < 0.03, "{:?}", magnified.at(0, 0));
    let shadowed = Group2d::new().shadow(Vec2::new(10.0, -10.0), 0.0, color(GREEN));
    page_2d.show((square(20.0, RED), shadowed))?.assert_has(&[(5, -5, RED), (15, -15, GREEN), (15, 15, CLEAR)]);
    Ok(())
}

#[test]
fn a_widget_below_a_group_casts_its_shadow() -> Result<()> {
    let page = Page2d::new()?.scene(|world| {
        let group = world.spawn(Group2d::new().shadow(Vec2::splat(20.0), 0.0, color(GREEN)))?;
        let card = (Panel::new().color(color(RED)), Layout::column().at(0.0, 0.0).size(20.0, 20.0));
        world.spawn((Parent(group), card)).map(drop)
    })?;
    page.assert_has(&[(-22, 22, RED), (4, -4, GREEN), (20, 22, CLEAR)]);
    Ok(())
}

#[test]
fn exported_groups_reopen_to_the_same_picture_with_no_warning() -> Result<()> {
    let mut page_2d = Page2d::new()?;
    let before = page_2d.scene(|world| {
        world.set_environment(world.environment().blending(Blending::Srgb))?;
        let root = pair(world, Group2d::new().shadow(Vec2::new(6.0, -6.0), 2.0, Color::BLACK))?;
        world.spawn((Parent(root), square(8.0, GREEN), Group2d::new().blend_mode(GroupBlend::Screen)))?;
        world.set_opacity(root, 0.8)
    })?;
    before.assert_has(&[(0, 0, [0, 255, 255, 204])]);
    let export = page_2d.runtime.query(|world| world.export_svg(Rect::new(-32.0, -32.0, 64.0, 64.0)))??;
    let drawing = Drawing::from_svg(&export.text)?;
    assert_eq!([export.omissions.concat(), drawing.omissions().concat()], ["", ""]);
    assert_eq!(
        share_unlike(before.0.rgba(), super::svg::hang(&mut page_2d, drawing)?.0.rgba(), 12),
        0.0,
        "{}",
        export.text
    );
    Ok(())
}

#[test]
fn a_card_keeps_the_order_of_its_parts_as_it_turns() -> Result<()> {
    let mut page_2d = Page2d::with(|builder| builder.backend("cpu"))?;
    for step in 0..12 {
        let page = page_2d.scene(move |world| {
            let place = Transform::at(11.0, 0.0, 100.0).rotation(Quat::from_rotation_y(-0.1 * step as f32));
            let card = Parent(world.spawn((place, square(60.0, WHITE), Group2d::new()))?);
            [-13.0, 7.0, 17.0]
                .into_iter()
                .try_for_each(|at| world.spawn((card, Transform::at(at, at, 0.0), square(9.0, RED))).map(drop))
        })?;
        assert!([-13, 7, 17].iter().all(|&y| (-32..32).any(|x| page.at(x, y) == RED)), "at step {step}");
    }
    Ok(())
}
