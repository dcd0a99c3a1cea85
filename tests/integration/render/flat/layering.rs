//! The order of drawing, the spaces, the cameras and viewports. Picking must find what each picture shows.

use std::f32::consts::PI;

use fourfold::prelude::*;
use fourfold::ui::{Layout, Length, Viewport};
use fourfold::{AlphaMode, Blending, Depth, GpuApi, Projection, Rect, Result, ScreenOrigin, Stacking, Texture};

use crate::render::page_2d::*;

fn slab(paint: [u8; 4]) -> (Mesh, Material) {
    (Mesh::cuboid(20.0, 20.0, 0.1), Material::unlit(color(paint)))
}

/// The name of what is picked at a place, from the middle with +Y up.
fn picked(page_2d: &mut Page2d, x: f32, y: f32) -> Result<Option<String>> {
    let pick = page_2d.runtime.main_view()?.pick(Vec2::new(32.0 + x, 32.0 - y))?;
    page_2d.runtime.query(move |world| world.name(pick?.node).ok()?.map(str::to_owned))
}

#[test]
fn content_is_layered_by_layer_depth_order_and_tree_and_picked_as_it_is_seen() -> Result<()> {
    let (mut page_2d, plain) = (Page2d::new()?, Stacking::new());
    // The first is red and at z = 0. The second is green, and may be a solid mesh.
    for (first, z, second, is_solid, top) in [
        (plain, 0.0, plain, false, GREEN),
        (plain.order(1), 0.0, plain, false, RED),
        (plain.order(1), 1.0, plain, false, GREEN),
        (plain, -1.0, plain, false, RED),
        (plain.layer(1), 1.0, plain.order(9), false, RED),
        (plain.layer(1), 1.0, plain, true, GREEN),
        (plain, -1.0, plain, true, RED),
        (plain.depth(Depth::Ignored), 1.0, plain, true, RED),
        (plain.depth(Depth::InFront), 1.0, plain, true, RED),
        (plain, 1.0, plain.depth(Depth::Behind), true, RED),
    ] {
        let page = page_2d.scene(move |world| {
            world.spawn((Name::new("first"), first, square(20.0, RED)))?;
            let content = (is_solid.then(|| slab(GREEN)), (!is_solid).then(|| square(20.0, GREEN)));
            world.spawn((Name::new("second"), Transform::at(0.0, 0.0, z), second, content)).map(drop)
        })?;
        assert_eq!(page.at(0, 0), top, "{first:?}, {z}, {second:?}");
        assert_eq!(picked(&mut page_2d, 0.0, 0.0)?.unwrap(), if top == RED { "first" } else { "second" });
    }
    Ok(())
}

#[test]
fn a_blended_mesh_goes_between_the_shapes_behind_it_and_before_it_as_light_or_as_srgb() -> Result<()> {
    for (api, antialias) in [(GpuApi::Vulkan, true), (GpuApi::Gl, true), (GpuApi::Vulkan, false)] {
        let mut page_2d = Page2d::with(|builder| builder.gpu_api(api).antialias(antialias))?;
        page_2d.scene(|world| {
            world.spawn((Transform::at(0.0, 0.0, 2.0), square(8.0, [10, 100, 200, 255])))?;
            let (mesh, glass) = slab([0, 255, 0, 128]);
            world.spawn((Transform::at(0.0, 0.0, 1.0), mesh, glass.alpha_mode(AlphaMode::Blend)))?;
            world.spawn((Transform::at(0.0, -24.0, 0.0), square(16.0, [0, 0, 255, 128])))?;
            world.spawn((Transform::at(0.0, 0.0, -1.0), square(40.0, RED))).map(drop)
        })?;
        // Half of the light is 188 in sRGB.
        for (blending, half) in [(Blending::Srgb, 128), (Blending::Linear, 188)] {
            let page = page_2d.change(move |world| world.set_environment(world.environment().blending(blending)))?;
            page.assert_has(&[(0, 0, [10, 100, 200, 255]), (7, 0, [half, half, 0, 255]), (15, 0, RED)]);
            page.assert_has(&[(0, -18, [half, 0, half, 255]), (0, -28, [0, 0, 255, 128])]);
        }
    }
    Ok(())
}

#[test]
fn each_space_puts_a_sprite_where_it_says_and_upright() -> Result<()> {
    let mut page_2d = Page2d::new()?;
    // The camera looks along -X from 32 units, where a unit is a pixel.
    let camera = Transform::at(32.0, 0.0, 0.0).rotation(Quat::from_rotation_y(PI / 2.0));
    for (space, place, middle, side) in [
        (Space::Screen, Transform::at(12.0, 10.0, 0.0), [-20, 22], 16.0),
        (Space::Viewport, Transform::at(12.0, 10.0, 0.0), [-20, 22], 16.0),
        (Space::Camera, Transform::at(20.0, 0.0, -64.0), [10, 0], 8.0),
        (Space::Billboard, Transform::at(-32.0, 20.0, 0.0), [0, 10], 8.0),
        (Space::CylindricalBillboard, Transform::at(-32.0, 20.0, 0.0), [0, 10], 8.0),
        (Space::PixelBillboard, Transform::at(-32.0, 20.0, 0.0), [0, 10], 16.0),
        (Space::Plane, Transform::at(0.0, 0.0, 6.0).rotation(camera.rotation), [-6, 0], 16.0),
        (Space::World, Transform::at(0.0, 0.0, 6.0).rotation(camera.rotation), [-6, 0], 16.0),
    ] {
        let page = page_2d.scene(move |world| {
            world.spawn((camera, Camera::perspective().fov(PI / 2.0)))?;
            let holder = world.spawn((space, place))?;
            world.spawn((Parent(holder), Name::new("it"), Sprite::new(quarters()).size(16.0, 16.0))).map(drop)
        })?;
        let ([x, y], center) = (middle, Vec2::from(middle.map(|it| it as f32)));
        assert_eq!(page.bounds(), Rect::around(center, Vec2::splat(side)), "{space:?}");
        page.assert_has(&[(x - 2, y + 1, RED), (x + 1, y + 1, GREEN), (x - 2, y - 2, BLUE)]);
        assert!(picked(&mut page_2d, center.x + side / 2.0 - 1.0, center.y)?.is_some(), "{space:?}");
        assert_eq!(picked(&mut page_2d, center.x + side / 2.0 + 1.0, center.y)?, None, "{space:?}");
    }
    Ok(())
}

#[test]
fn each_projection_maps_a_square_where_its_geometry_says() -> Result<()> {
    let mut page_2d = Page2d::with(|builder| builder.scale_factor(2.0))?;
    let any = |projection| Camera::orthographic(1.0).projection(projection);
    let custom = fourfold::glam::camera::rh::proj::directx::orthographic(0.0, 16.0, 0.0, 32.0, 0.0, 10.0);
    for (camera, expected) in [
        (Camera::screen(ScreenOrigin::TopLeft), Rect::new(-24.0, 16.0, 8.0, 8.0)),
        (Camera::screen(ScreenOrigin::BottomLeft), Rect::new(-24.0, -24.0, 8.0, 8.0)),
        (any(Projection::Screen { origin: ScreenOrigin::Center, physical: true }), Rect::new(4.0, 4.0, 4.0, 4.0)),
        (Camera::fit(32.0, 8.0), Rect::new(8.0, 8.0, 8.0, 8.0)),
        (
            any(Projection::Oblique { height: 64.0, slant: Vec2::X * 2.0, distance: 1.0 }),
            Rect::new(12.0, 4.0, 4.0, 4.0),
        ),
        (any(Projection::Custom(custom)), Rect::new(-16.0, -24.0, 16.0, 8.0)),
    ] {
        let page = page_2d.scene(move |world| {
            world.spawn(camera)?;
            world.spawn((Transform::at(6.0, 6.0, -5.0), Name::new("it"), square(4.0, RED))).map(drop)
        })?;
        assert_eq!(page.bounds(), expected, "{camera:?}");
        assert!(picked(&mut page_2d, expected.center().x, expected.center().y)?.is_some(), "{camera:?}");
    }
    Ok(())
}

#[test]
fn a_split_screen_shows_and_picks_each_cameras_layers() -> Result<()> {
    for &mode in Mode::ALL {
        let mut page_2d = Page2d::with(|builder| builder.mode(mode))?;
        let page = page_2d.scene(|world| {
            world.spawn(Camera::perspective().layers(Layers::NONE))?;
            let halves = Parent(world.spawn(Layout::row().pinned(0.0).gap(0.0))?);
            for (name, paint) in [("left", RED), ("right", GREEN)] {
                let layer = world.layer(name)?;
                let camera = world.spawn(Camera::screen(ScreenOrigin::Center).layers(layer))?;
                world.spawn((Name::new(name), layer, square(10.0, paint)))?;
                let half = Layout::column().size(Length::Percent(50.0), Length::Percent(100.0));
                world.spawn((halves, Viewport::new(camera).background(color(BLUE)), half))?;
            }
            Ok(())
        })?;
        page.assert_has(&[(-21, 4, RED), (-22, 0, BLUE), (0, 0, BLUE), (20, -5, GREEN), (16, 5, BLUE)]);
        assert_eq!(picked(&mut page_2d, -16.0, 0.0)?.unwrap(), "left");
        assert_eq!(picked(&mut page_2d, 16.0, 0.0)?.unwrap(), "right");
    }
    Ok(())
}

#[test]
fn a_cameras_picture_is_a_texture_in_the_same_frame_and_never_shows_itself() -> Result<()> {
    let mut page_2d = Page2d::new()?;
    let page = page_2d.scene(|world| {
        world.spawn(Camera::screen(ScreenOrigin::Center))?;
        world.set_environment(world.environment().blending(Blending::Srgb))?;
        let wide = world.spawn(Camera::fit(128.0, 128.0))?;
        world.spawn((StableId::new("far"), Transform::at(48.0, 48.0, 0.0), square(32.0, RED)))?;
        let feed = Texture::of_camera(wide, Size::new(32, 32))?;
        world.spawn((Transform::at(-16.0, 0.0, 0.0), Sprite::new(feed))).map(drop)
    })?;
    assert_eq!(page.bounds(), Rect::new(-8.0, 8.0, 8.0, 8.0));
    let page =
        page_2d.change(|world| world.teleport(world.find_by_id("far").unwrap(), Transform::at(-48.0, -48.0, 0.0)))?;
    assert_eq!(page.bounds(), Rect::new(-32.0, -16.0, 8.0, 8.0));
    page.assert_has(&[(-28, -12, RED)]);
    Ok(())
}
