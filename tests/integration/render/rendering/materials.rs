//! Textures, render state and node materials.

use fourfold::glam::{Affine2, Vec4};
use fourfold::prelude::*;
use fourfold::shader::{Attribute, Expr, ShaderGraph, Uniform};
use fourfold::{
    BlendMode, ColorSpace, Effects, ErrorCode, Filter, LiveTexture, Result, StencilState, StencilTest, Texture,
    TextureMap, TextureStack, UvSet,
};
use serde_json::json;

use super::*;
use crate::support::{assert_refused, until};

fn plain(rgba: [u8; 4]) -> Texture {
    Texture::from_rgba(Size::new(1, 1), rgba.into()).unwrap()
}

fn unlit(graph: ShaderGraph) -> Material {
    Material::unlit(Color::WHITE).graph(graph)
}

#[test]
fn every_srgb_byte_of_a_texture_comes_back_and_a_linear_one_is_not_decoded() -> Result<()> {
    let mut studio = Studio::new()?;
    let bytes: Vec<u8> =
        (0..64 * 64).flat_map(|texel: u32| [texel as u8, (texel / 16) as u8, !texel as u8, 255]).collect();
    let texture = Texture::from_rgba(Size::new(64, 64), bytes.clone())?.filter(Filter::Nearest);
    let mut show = |map: Texture| {
        studio.shoot(|world| world.spawn(card(4.0, [0.0; 3], Material::unlit(Color::WHITE).color_map(map))).map(drop))
    };
    assert!(show(texture)?.rgba().iter().zip(&bytes).all(|(shown, given)| shown.abs_diff(*given) <= 1));
    assert_grey(&show(plain([51, 51, 51, 255]).color_space(ColorSpace::Linear))?, [0.0, 0.0], 0.2);
    // Far away, black and white texels average as light does.
    let checks =
        (0..256 * 256).flat_map(|texel| if (texel + texel / 256) % 2 == 0 { [255; 4] } else { [0, 0, 0, 255] });
    assert_grey(&show(Texture::from_rgba(Size::new(256, 256), checks.collect())?.anisotropy(8))?, [0.0, 0.0], 0.5);
    assert_refused(
        Texture::from_rgba(Size::new(20_000, 1), vec![0; 80_000]),
        ErrorCode::InvalidValue,
        "limit of 16384",
    );
    Ok(())
}

#[test]
fn transparent_layers_mix_from_far_to_near_or_by_weights_in_any_order() -> Result<()> {
    let (mut studio, mut weighed) = (Studio::new()?, Vec::new());
    let camera = studio.camera;
    for order in [[0, 1, 2], [2, 0, 1]] {
        let layers = move |world: &mut World| {
            let layer = |index: usize| {
                card(2.0, [0.0, 0.0, index as f32], Material::unlit([RED, GREEN, BLUE][index].alpha(0.5)))
            };
            order.into_iter().try_for_each(|index| world.spawn(layer(index)).map(drop))
        };
        assert_sees(&studio.shoot(layers)?, [0.0, 0.0], [0.125, 0.25, 0.5]);
        weighed.push(seen(
            &studio.change(move |world| world.insert(camera, Effects::default().weighted_transparency(true)))?,
            0.0,
            0.0,
        ));
        studio.change(move |world| world.remove::<Effects>(camera).map(drop))?;
    }
    assert!(
        weighed[0].distance(weighed[1]) < 0.01
            && weighed[0].x < weighed[0].z
            && (weighed[0].element_sum() - 0.875).abs() < 0.02
    );
    Ok(())
}

#[test]
fn blend_depth_and_stencil_state_do_what_they_say() -> Result<()> {
    let mut studio = Studio::new()?;
    let grey = |level| Material::unlit(Color::linear(level, level, level));
    let mut over = |z: f32, material: Material| {
        studio.shoot(move |world| {
            world.spawn(card(
                1.0,
                [0.0, 0.0, 3.0],
                grey(1.0).color_write(false).depth_write(false).stencil(StencilState::write(7)),
            ))?;
            world.spawn(card(4.0, [0.0; 3], grey(0.5)))?;
            world.spawn(card(4.0, [0.0, 0.0, z], material)).map(drop)
        })
    };
    for (mode, level) in
        [(BlendMode::Add, 0.7), (BlendMode::Subtract, 0.3), (BlendMode::Multiply, 0.1), (BlendMode::Screen, 0.6)]
    {
        assert_grey(&over(1.0, grey(0.2).blend_mode(mode))?, [0.0, 0.0], level);
    }
    assert_grey(&over(-1.0, grey(0.2))?, [0.0, 0.0], 0.5);
    assert_grey(&over(-1.0, grey(0.2).depth_test(false))?, [0.0, 0.0], 0.2);
    let portal = over(1.0, grey(0.2).stencil(StencilState::only(StencilTest::Equal, 7)))?;
    assert_grey(&portal, [0.0, 0.0], 0.2);
    assert_grey(&portal, [1.0, 0.0], 0.5);
    Ok(())
}

#[test]
fn a_map_takes_its_own_coordinates_transform_and_strength() -> Result<()> {
    let picture = Studio::new()?.shoot(|world| {
        let corners = vec![Vec3::new(-0.5, -0.5, 0.0), Vec3::new(0.5, -0.5, 0.0), Vec3::Y];
        let mesh = Mesh::builder(corners)
            .uvs(vec![Vec2::splat(0.25); 3])
            .second_uvs(vec![Vec2::new(0.75, 0.25); 3])
            .build()?;
        let map = TextureMap::new(crate::render::page_2d::quarters());
        let maps = [
            map.clone().strength(0.5),
            map.clone().uv_set(UvSet::Second),
            map.transform(Affine2::from_translation(Vec2::Y * 0.5)),
        ];
        let mut all = [-1.0, 0.0, 1.0].into_iter().zip(maps);
        all.try_for_each(|(x, map)| {
            world
                .spawn((mesh.clone(), Transform::at(x, 0.0, 0.0), Material::unlit(Color::WHITE).color_map(map)))
                .map(drop)
        })
    })?;
    assert_sees(&picture, [-1.0, 0.0], [1.0, 0.5, 0.5]);
    assert_sees(&picture, [0.0, 0.0], [0.0, 1.0, 0.0]);
    assert_sees(&picture, [1.0, 0.0], [0.0, 0.0, 1.0]);
    Ok(())
}

#[test]
fn a_graph_reads_uniforms_attributes_and_time_and_moves_vertices() -> Result<()> {
    const LEVEL: Uniform<f32> = Uniform::at::<3>();
    let mut studio = Studio::new()?;
    let color = LEVEL.expr().extend(Attribute::<f32>::SECOND.expr()).extend(Expr::time());
    let material = unlit(ShaderGraph::surface().color(color).offset(Expr::from(Vec3::Y * 10.0), 10.0).build()?);
    studio.shoot(move |world| {
        let corners = vec![Vec3::new(-0.5, -0.5, 0.0), Vec3::new(0.5, -0.5, 0.0), Vec3::Y];
        let mesh = Mesh::builder(corners).attribute(Attribute::SECOND, vec![0.3_f32; 3]).build()?;
        world.spawn((mesh.clone(), Transform::at(-1.0, -10.0, 0.0), material.clone().uniform(LEVEL, 0.1)))?;
        world.spawn((mesh, Transform::at(1.0, -10.0, 0.0), material.uniform(LEVEL, 0.6))).map(drop)
    })?;
    studio.runtime.step(30)?;
    let picture = studio.runtime.screenshot()?;
    assert_sees(&picture, [-1.0, 0.0], [0.1, 0.3, 0.5]);
    assert_sees(&picture, [1.0, 0.0], [0.6, 0.3, 0.5]);
    assert_eq!(studio.runtime.finish()?.stats.draw_calls, 1);
    Ok(())
}

#[test]
fn every_operation_of_a_graph_agrees_with_the_same_arithmetic_in_rust() -> Result<()> {
    let (x, v) = (Expr::from(0.3_f32), Expr::from(Vec3::new(0.2, 0.4, 0.4)));
    let cases = [
        (x.sin(), 0.3f32.sin()),
        (x.cos(), 0.3f32.cos()),
        (x.exp() / 2.0, 0.3f32.exp() / 2.0),
        (-x.ln() * 0.5, -0.5 * 0.3f32.ln()),
        (x.sqrt(), 0.3f32.sqrt()),
        (x.pow(1.5), 0.3f32.powf(1.5)),
        (x.atan2(0.5), 0.3f32.atan2(0.5)),
        ((&x - 1.0).abs(), 0.7),
        ((&x * 9.0).fract(), 0.7),
        ((&x * 9.0).floor() / 4.0, 0.5),
        (x.mix(0.8, 0.5).clamp(0.1, 0.5), 0.5),
        (x.step(0.2) * x.smoothstep(0.4, 0.2), 0.5),
        (v.length(), 0.6),
        (v.normalize().dot(Vec3::X), 1.0 / 3.0),
        (v.cross(Vec3::X).y(), 0.4),
        (v.noise().step(-0.01) * (1.0 - v.noise().step(1.01)) * v.xz().y(), 0.4),
    ];
    let chosen = |(index, (value, _)): (usize, &(Expr<f32>, f32))| {
        value * (1.0 - ((Expr::uv().x() * 16.0).floor() - index as f32).abs().step(0.5))
    };
    let sum = cases.iter().enumerate().map(chosen).reduce(|a, b| a + b).unwrap();
    let material = unlit(ShaderGraph::surface().color(Expr::from(Vec3::ONE) * sum).build()?);
    let picture = Studio::new()?.shoot(|world| world.spawn(card(4.0, [0.0; 3], material)).map(drop))?;
    cases.iter().enumerate().for_each(|(index, case)| assert_grey(&picture, [index as f32 / 4.0 - 1.875, 0.0], case.1));
    Ok(())
}

#[test]
fn cubes_arrays_and_volumes_are_sampled_by_direction_layer_and_depth() -> Result<()> {
    let layers =
        [0, 51, 102, 153, 204, 255].map(|level| plain([level, level, level, 255]).color_space(ColorSpace::Linear));
    let samples = [
        Expr::sample_stack(&TextureStack::cube(layers.clone())?, Vec3::NEG_Y.into()),
        Expr::sample_stack(&TextureStack::array(layers.clone())?, Vec3::new(0.5, 0.5, 1.0).into()),
        Expr::sample_stack(&TextureStack::volume(layers.clone())?, Vec3::splat(0.5).into()),
    ];
    let material =
        unlit(ShaderGraph::surface().color(samples[0].x().extend(samples[1].x()).extend(samples[2].x())).build()?);
    assert_sees(
        &Studio::new()?.shoot(|world| world.spawn(card(4.0, [0.0; 3], material)).map(drop))?,
        [0.0, 0.0],
        [0.6, 0.2, 0.5],
    );
    assert_refused(
        TextureStack::array([plain([0; 4]), crate::render::page_2d::quarters()]),
        ErrorCode::InvalidValue,
        "texture 1",
    );
    Ok(())
}

#[test]
fn painting_a_live_texture_asks_for_a_frame_during_a_pause_and_outlasts_a_lost_device() -> Result<()> {
    let (mut studio, live) = (Studio::new()?, LiveTexture::new(Size::new(2, 2))?);
    let material = Material::unlit(Color::WHITE).color_map(live.texture().filter(Filter::Nearest));
    live.paint(|rgba| rgba.fill(255));
    assert_grey(&studio.shoot(|world| world.spawn(card(4.0, [0.0; 3], material)).map(drop))?, [1.0, -1.0], 1.0);
    studio.runtime.step(1)?;
    let frames = studio.runtime.stats().frames;
    live.paint_rows(1..2, |rgba| rgba.copy_from_slice(&[255, 0, 0, 255].repeat(2)))?;
    until(&mut studio.runtime, |runtime| (runtime.stats().frames > frames).then_some(()))?;
    let picture = studio.runtime.screenshot()?;
    assert_grey(&picture, [1.0, 1.0], 1.0);
    assert_sees(&picture, [1.0, -1.0], [1.0, 0.0, 0.0]);
    assert!(super::gallery::after_a_loss(&mut studio.runtime)? == picture);
    assert_refused(live.paint_rows(1..3, |_| {}), ErrorCode::InvalidValue, "rows");
    Ok(())
}

#[test]
fn a_stored_graph_comes_back_and_a_faulty_one_is_refused_with_its_node() -> Result<()> {
    let graph = ShaderGraph::surface().roughness(Expr::uv().x() * 0.5).build()?;
    assert_eq!(serde_json::from_value::<ShaderGraph>(json!(graph)).unwrap(), graph);
    for (nodes, words) in [
        (json!([{"Join": [1]}, {"Join": [0]}]), "cycle through node"),
        (json!([{"Call": ["Abs", [7]]}]), "refers to node 7"),
        (json!([{"Constant": [1.0, 2.0]}]), "takes 1 numbers, and node 0 gives 2"),
        (json!([{"Wgsl": "discard;"}]), "unknown variant"),
    ] {
        let error =
            serde_json::from_value::<ShaderGraph>(json!({"nodes": nodes, "outputs": {"Alpha": 0}})).unwrap_err();
        assert!(error.to_string().contains(words), "{error}");
    }
    assert_refused(
        ShaderGraph::screen(Expr::uv().extend(0.0).extend(1.0)),
        ErrorCode::InvalidValue,
        "cannot depend on",
    );
    assert_refused(ShaderGraph::screen(Vec4::NAN.into()), ErrorCode::InvalidValue, "finite");
    let long = (0..100_000).fold(Expr::time(), |sum, _| sum + 1.0);
    assert_refused(ShaderGraph::surface().alpha(long).build(), ErrorCode::InvalidValue, "over 4096 nodes");
    Ok(())
}
