//! Shapes, paints, sprites, wide lines and masks, against areas and colours that are known beforehand.

mod atlas;
mod groups;
mod large;
mod layering;
mod packing;
mod shader_paints;
mod sharing;
mod svg;
mod text;
#[cfg(target_os = "linux")]
mod web_formats;

use std::f32::consts::PI;

use fourfold::prelude::*;
use fourfold::{
    Atlas, Cap, ErrorCode, FillRule, Filter, Flipbook, GpuApi, Gradient, ImagePaint, Join, Mask, Path, PointCloud,
    Polyline, Rect, Result, Stroke, StrokeAlign, Texture, Wrap,
};

use crate::render::page_2d::*;
use crate::rig::Rig;
use crate::support::*;

#[test]
fn a_shape_covers_its_area_wherever_it_is_and_at_any_zoom() -> Result<()> {
    let mut page_2d = Page2d::new()?;
    for zoom in [1e-4, 1.0, 1e4] {
        let place = Transform::at(0.3, -0.7, 0.0).rotation(Quat::from_rotation_z(0.4)).scale(Vec3::splat(zoom));
        page_2d.show((place, Shape2d::filled(Path::circle(20.0 / zoom)?, Color::WHITE)))?.assert_area(400.0 * PI);
    }
    let page = page_2d.show((Transform::at(0.25, 0.0, 0.0), square(20.0, RED)))?;
    page.assert_has(&[(-10, 0, [255, 0, 0, 191]), (0, 9, RED), (0, 10, CLEAR), (10, 0, [255, 0, 0, 64])]);
    // The top of a circle that is a thousand pages across.
    let huge = (Transform::at(0.0, -32_000.0, 0.0).scale(Vec3::splat(32_000.0)), Path::circle(1.0)?);
    let page = page_2d.show((huge.0, Shape2d::filled(huge.1, Color::WHITE)))?;
    page.assert_has(&[
        (-32, -2, WHITE),
        (0, -2, WHITE),
        (31, -2, WHITE),
        (-32, 1, CLEAR),
        (0, 1, CLEAR),
        (31, 1, CLEAR),
    ]);
    let hair = Shape2d::stroked(Path::line(Vec2::new(-15.0, -20.0), Vec2::new(15.0, 20.0))?, 0.2, Color::WHITE);
    page_2d.show(hair)?.assert_area(10.0);
    Ok(())
}

#[test]
fn strokes_have_the_areas_of_their_alignments_caps_joins_and_dashes() -> Result<()> {
    let mut page_2d = Page2d::new()?;
    let (line, frame) = (Path::line(Vec2::X * -20.0, Vec2::X * 20.0)?, Path::rectangle(30.0, 30.0)?);
    let (retraced, tiny) =
        (Path::polygon([Vec2::X * -20.0, Vec2::X * 20.0, Vec2::ZERO])?, Path::rectangle(10.0, 10.0)?);
    let wide = || Stroke::new(8.0);
    for (path, stroke, area) in [
        (&line, wide(), 320.0),
        (&line, wide().cap(Cap::Square), 384.0),
        (&line, wide().cap(Cap::Round), 320.0 + 16.0 * PI),
        (&line, wide().dashed([6.0, 4.0], 0.0), 192.0),
        (&retraced, Stroke::new(9.0), 360.0),
        (&tiny, Stroke::new(40.0).join(Join::Round), 100.0 + 800.0 + 400.0 * PI),
        (&frame, wide().join(Join::Miter), 960.0),
        (&frame, wide().join(Join::Bevel), 928.0),
        (&frame, wide().join(Join::Round), 896.0 + 16.0 * PI),
        (&frame, wide().align(StrokeAlign::Inside), 900.0 - 196.0),
        (&frame, wide().align(StrokeAlign::Outside), 46.0 * 46.0 - 900.0),
    ] {
        page_2d.show(Shape2d::stroked(path.clone(), stroke, Color::WHITE))?.assert_area(area);
    }
    Ok(())
}

#[test]
fn paths_that_are_empty_or_cross_themselves_draw_by_their_fill_rule() -> Result<()> {
    let mut page_2d = Page2d::new()?;
    let bow = Path::polygon([[-20.0, -20.0], [20.0, 20.0], [20.0, -20.0], [-20.0, 20.0]].map(Vec2::from))?;
    let star = Path::polygon((0..5).map(|corner| Vec2::from_angle(corner as f32 * PI * 0.8) * 28.0))?;
    page_2d.show(Shape2d::filled(bow, Color::WHITE))?.assert_area(800.0);
    page_2d.show(Shape2d::filled(star.clone(), Color::WHITE))?.assert_has(&[(0, 0, WHITE), (15, 0, WHITE)]);
    let holed = Shape2d::filled(star.with_fill_rule(FillRule::EvenOdd), Color::WHITE);
    page_2d.show(holed)?.assert_has(&[(0, 0, CLEAR), (15, 0, WHITE)]);
    for path in [Path::default(), Path::line(Vec2::ONE, Vec2::ONE)?] {
        page_2d.show(Shape2d::filled(path, Color::WHITE).stroke(2.0, Color::WHITE))?.assert_area(0.0);
    }
    Ok(())
}

#[test]
fn content_that_cannot_be_drawn_is_refused_with_its_cause() -> Result<()> {
    let (mut world, disc, code) = (World::new(), Path::circle(1.0)?, ErrorCode::InvalidValue);
    assert_refused(Path::polygon([Vec2::ZERO, Vec2::NAN, Vec2::ONE]), code, "finite");
    assert_refused(world.spawn(Shape2d::stroked(disc.clone(), f32::NAN, Color::WHITE)), code, "width");
    let backwards = Gradient::radial(Vec2::ZERO, 1.0, [(1.0, Color::WHITE), (0.0, Color::BLACK)]);
    assert_refused(world.spawn(Shape2d::filled(disc, backwards)), code, "in order");
    assert_refused(world.spawn(Sprite::new(quarters()).frame(1)), code, "no frame 1");
    assert_refused(world.spawn(Sprite::new(quarters()).nine_slice([1.0; 4], 1.0)), code, "borders");
    assert_refused(Polyline::new([Vec3::ZERO, Vec3::INFINITY]), code, "point 1");
    assert_refused(world.spawn(Text::new("a", 0.0)), code, "size");
    assert_eq!(world.node_count(), 0);
    Ok(())
}

#[test]
fn paints_mix_in_srgb_and_are_alike_on_vulkan_and_opengl() -> Result<()> {
    for api in [GpuApi::Vulkan, GpuApi::Gl] {
        let mut page_2d = Page2d::with(|builder| builder.gpu_api(api))?;
        let (sheet, greys) = (Path::rectangle(64.0, 64.0)?, [(0.0, Color::BLACK), (1.0, Color::WHITE)]);
        let grey = |share: f32| [(share * 255.0) as u8, (share * 255.0) as u8, (share * 255.0) as u8, 255];
        let (origin, linear) = (Vec2::splat(0.5), Gradient::linear(Vec2::X * 0.5, Vec2::X * 10.5, greys));
        for (gradient, expected) in [
            (linear.clone(), [(-9, 0, 0.0), (5, 7, 0.5), (13, 0, 1.0)]),
            (linear.clone().spread(Wrap::Repeat), [(-9, 0, 0.1), (5, 7, 0.5), (13, 0, 0.3)]),
            (linear.spread(Wrap::Mirror), [(-9, 0, 0.9), (5, 7, 0.5), (13, 0, 0.7)]),
            (Gradient::radial(origin, 20.0, greys), [(3, 4, 0.25), (-10, 0, 0.5), (25, 0, 1.0)]),
            (Gradient::conic(origin, 0.0, greys), [(0, 9, 0.25), (-9, 0, 0.5), (9, -9, 0.875)]),
        ] {
            let page = page_2d.show(Shape2d::filled(sheet.clone(), gradient))?;
            page.assert_has(&expected.map(|(x, y, share)| (x, y, grey(share))));
        }
        let image = ImagePaint::new(quarters(), Rect::new(-8.0, -8.0, 16.0, 16.0));
        let page = page_2d.show(Shape2d::filled(sheet, image))?;
        page.assert_has(&[(-4, 4, RED), (4, 4, GREEN), (-4, -4, BLUE), (12, 4, RED)]);
        let dots = PointCloud::new([Vec3::ZERO])?.size(20.0);
        page_2d.show((dots, Mask::rect(Rect::new(0.0, 0.0, 30.0, 30.0))?))?.assert_area(25.0 * PI);
    }
    Ok(())
}

#[test]
fn a_sprite_shows_its_frame_about_its_anchor_and_keeps_its_borders() -> Result<()> {
    let mut page_2d = Page2d::new()?;
    let sprite = Sprite::new(quarters()).size(20.0, 20.0);
    page_2d.show(sprite.clone())?.assert_has(&[(-5, 5, RED), (5, 5, GREEN), (-5, -5, BLUE), (10, 0, CLEAR)]);
    let hung = sprite.clone().anchor(0.0, 0.0).flip(true, false);
    page_2d.show(hung)?.assert_has(&[(5, -5, GREEN), (15, -5, RED), (5, 0, CLEAR)]);
    page_2d.show(sprite.tint(color([0, 255, 0, 128])))?.assert_has(&[(5, -5, [0, 255, 0, 128])]);
    let smooth = Atlas::grid(quarters().filter(Filter::Linear), 2, 2);
    page_2d.show(Sprite::new(smooth).frame(2).size(20.0, 20.0))?.assert_has(&[(9, 9, BLUE), (-10, -10, BLUE)]);

    let texels = [RED, GREEN, RED, GREEN, BLUE, GREEN, RED, GREEN, RED].concat();
    let framed = Sprite::new(Texture::from_rgba(Size::new(3, 3), texels)?).size(50.0, 30.0).nine_slice([1.0; 4], 4.0);
    let page = page_2d.show(framed)?;
    page.assert_has(&[(21, 11, RED), (20, 11, GREEN), (20, 10, BLUE), (-25, 0, GREEN), (-21, -11, BLUE)]);
    page.assert_area(1500.0);
    Ok(())
}

#[test]
fn a_flipbook_keeps_simulated_time_and_a_timeline_recolours_a_shape() -> Result<()> {
    let sprite = Sprite::new(Atlas::grid(quarters(), 2, 2));
    let (mut rig, looping) = Rig::with((sprite.clone(), Flipbook::new(1..4, 10.0)));
    let once = rig.edit(|world| world.spawn((sprite, Flipbook::new(1..4, 10.0).once())));
    let shape = rig.edit(|world| world.spawn(square(1.0, RED)));
    rig.edit(|world| world.spawn(Timeline::from(Tween::to(shape, Property::COLOR, color(BLUE), 0.2))));
    for expected in [[2, 2], [3, 3], [1, 3], [2, 3]] {
        rig.steps(6);
        assert_eq!([looping, once].map(|node| rig.world().get::<Sprite>(node).unwrap().frame), expected);
    }
    assert_eq!(rig.world().get::<Shape2d>(shape)?, &square(1.0, BLUE));
    Ok(())
}

#[test]
fn wide_lines_and_points_keep_their_pixels_at_any_distance_and_blend_once_at_a_joint() -> Result<()> {
    let mut page_2d = Page2d::new()?;
    for distance in [2.0, 200.0] {
        let mut from_afar = |content: (Option<Polyline>, Option<PointCloud>)| {
            page_2d.scene(move |world| {
                world.spawn(Camera::perspective().fov(PI / 2.0))?;
                world.spawn((Transform::at(0.0, 0.0, -distance).scale(Vec3::splat(distance / 32.0)), content)).map(drop)
            })
        };
        let bend = [Vec3::X * -20.0, Vec3::ZERO, Vec3::Y * 20.0];
        let page = from_afar((Some(Polyline::new(bend)?.width(6.0).color(Color::WHITE.alpha(0.5))), None))?;
        page.assert_has(&[(-10, 1, [255, 255, 255, 128]), (-2, 1, [255, 255, 255, 128]), (-10, 3, CLEAR)]);
        let page = from_afar((
            None,
            Some(PointCloud::colored(bend.into_iter().zip([RED, GREEN, BLUE].map(color)))?.size(10.0)),
        ))?;
        page.assert_has(&[(-20, 0, RED), (0, 0, GREEN), (0, 20, BLUE)]);
        page.assert_area(75.0 * PI);
    }
    Ok(())
}

#[test]
fn masks_nest_follow_their_nodes_and_stop_at_their_limit_with_a_warning() -> Result<()> {
    let mut page_2d = Page2d::new()?;
    let page = page_2d.scene(|world| {
        let disc = world.spawn((Transform::at(5.0, 0.0, 0.0), Mask::path(Path::circle(20.0)?)))?;
        let quadrant = Mask::rect(Rect::new(0.0, 0.0, 50.0, 50.0))?;
        let turned = world.spawn((Parent(disc), Transform::IDENTITY.rotation(Quat::from_rotation_z(2.0)), quadrant))?;
        world.spawn((Parent(turned), square(200.0, RED))).map(drop)
    })?;
    page.assert_area(100.0 * PI);
    page.assert_has(&[(-5, 3, RED), (10, 3, CLEAR)]);

    let fade = Gradient::linear(Vec2::X * -16.0, Vec2::X * 16.0, [(0.0, Color::WHITE.alpha(0.0)), (1.0, Color::WHITE)]);
    let faded = Mask::shape(Shape2d::filled(Path::rectangle(32.0, 32.0)?, fade));
    page_2d.show((faded, square(64.0, RED)))?.assert_area(512.0);
    let by_image = Mask::sprite(Sprite::new(quarters()).size(20.0, 20.0)).by_luminance();
    page_2d.show((by_image, square(64.0, RED)))?.assert_has(&[(5, -5, RED), (5, 5, [255, 0, 0, 182]), (15, 0, CLEAR)]);

    for (depth, area) in [(16, 25.0 * 25.0), (17, 0.0)] {
        let page = page_2d.scene(move |world| {
            let mut parent = None;
            for level in 0..depth {
                let side = 40.0 - level as f32;
                parent = Some(Parent(world.spawn((parent, Mask::rect(Rect::new(-20.0, -20.0, side, side))?))?));
            }
            world.spawn((parent, square(64.0, RED))).map(drop)
        })?;
        page.assert_area(area);
    }
    assert!(next(&mut page_2d.runtime, &page_2d.warnings)?.contains("more than 16 masks"));
    Ok(())
}

#[test]
fn shapes_sprites_and_text_in_any_order_take_one_draw_call() -> Result<()> {
    let draw_calls = |count: usize| {
        let mut world = crate::render::pictures::dark_world();
        for index in 0..count {
            world.spawn(square(1.0 + index as f32 / 100.0, RED))?;
            world.spawn(Sprite::new(quarters()))?;
            world.spawn(Text::new(index.to_string(), 1.0))?;
        }
        let mut runtime = drawn(world, Mode::MainThread).start()?;
        until(&mut runtime, |runtime| Some(runtime.stats()).filter(|stats| stats.frames > 0).map(|it| it.draw_calls))
    };
    assert_eq!(draw_calls(200)?, draw_calls(0)? + 1);
    Ok(())
}
