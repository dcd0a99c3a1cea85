//! A camera's effects, and outlines.

use fourfold::prelude::*;
use fourfold::shader::{Expr, ShaderGraph, Uniform};
use fourfold::{
    AmbientOcclusion, Bloom, Depth, DepthOfField, Distortion, Effects, Grading, Highlight, Result, ScreenEffect,
    Stacking, Texture, ToneMapping,
};

use super::*;
use crate::support::until;

fn grey(level: f32) -> Material {
    Material::unlit(Color::linear(level, level, level))
}

impl Studio {
    fn with(&mut self, effects: Effects) -> Result<Screenshot> {
        let camera = self.camera;
        self.change(move |world| {
            world.remove::<Effects>(camera).map(drop).or(Ok(())).and_then(|()| world.insert(camera, effects))
        })
    }
}

#[test]
fn bloom_spreads_only_the_light_over_its_threshold_and_each_pass_is_timed() -> Result<()> {
    let (mut studio, bloom) = (Studio::new()?, Effects::default().bloom(Bloom::default()));
    studio.shoot(|world| world.spawn(card(0.5, [0.0; 3], grey(0.9))).map(drop))?;
    assert_grey(&studio.with(bloom)?, [0.5, 0.0], 0.0);
    let bright = studio
        .shoot(|world| world.spawn((card(0.5, [0.0; 3], grey(20.0)), Motion::turning(Vec3::Z * 0.01))).map(drop))?;
    let glow = [0.4, 0.8, 1.6].map(|x| seen(&bright, x, 0.0).x);
    assert!(glow[0] > glow[1] && glow[1] > glow[2] && glow[2] > 0.005, "{glow:?}");
    studio.runtime.resume()?;
    let names = until(&mut studio.runtime, |it| Some(it.stats().gpu_passes).filter(|all| all.len() > 1))?;
    assert_eq!(names.iter().map(|pass| pass.name).collect::<Vec<_>>(), ["scene", "bloom", "tone mapping", "screen"]);
    Ok(())
}

#[test]
fn grading_tone_mapping_and_custom_effects_follow_their_formulas_and_spare_the_screen() -> Result<()> {
    let mut studio = Studio::new()?;
    studio.shoot(|world| {
        world.spawn((Mesh::rectangle(16.0, 16.0), grey(0.3), Space::Screen))?;
        world.spawn(card(4.0, [0.0, 0.0, 4.0], Material::unlit(Color::linear(0.36, 0.18, 0.0)))).map(drop)
    })?;
    let mut graded = |grading| studio.with(Effects::default().grading(grading));
    assert_sees(&graded(Grading::default().contrast(2.0))?, [0.0, 0.0], [0.72, 0.18, 0.0]);
    assert_sees(
        &graded(Grading::default().gain(GREEN).lift(BLUE.mix(Color::BLACK, 0.9)))?,
        [0.0, 0.0],
        [0.0, 0.18, 0.1],
    );
    let picture = graded(Grading::default().saturation(0.0).vignette(1.0))?;
    assert_grey(&picture, [0.0, 0.0], 0.2126 * 0.36 + 0.7152 * 0.18);
    assert_grey(&picture, [1.95, -1.95], 0.0);
    assert_grey(&picture, [-1.9, 1.9], 0.3);

    const GAIN: Uniform<f32> = Uniform::at::<0>();
    let uv = Expr::screen_uv;
    let graph =
        ShaderGraph::screen((Expr::picture(uv()).xy() * GAIN.expr()).extend(Expr::distance(uv()) / 10.0).extend(1.0))?;
    let custom = Effects::default()
        .then(ScreenEffect::new(graph.clone()).uniform(GAIN, 2.0))
        .then(ScreenEffect::new(graph).uniform(GAIN, 0.25));
    assert_sees(&studio.with(custom)?, [0.0, 0.0], [0.18, 0.09, 0.6]);

    let (camera, _) = (studio.camera, studio.with(Effects::default())?);
    studio.shoot(|world| world.spawn(card(4.0, [0.0; 3], grey(1.0))).map(drop))?;
    for (tone, level) in [(ToneMapping::Gentle, 0.9), (ToneMapping::Neutral, 0.869), (ToneMapping::Aces, 0.673)] {
        assert_grey(
            &studio.change(move |world| world.modify(camera, |it: &mut Camera| it.tone_mapping = tone))?,
            [0.0, 0.0],
            level,
        );
    }
    Ok(())
}

#[test]
fn blurs_soften_only_what_is_out_of_focus_moving_or_jagged() -> Result<()> {
    let mut studio = Studio::new()?;
    let soft = |picture: &Screenshot, half: usize| {
        reds(picture).skip(half * 2048).take(2048).filter(|red| (0.05..0.95).contains(red)).count()
    };
    let sharp = studio.shoot(|world| {
        world.spawn((card(1.0, [0.0, 1.0, 0.0], grey(1.0)), Motion::moving(Vec3::X * 3.75)))?;
        let tilted = Transform::at(0.0, -1.0, 7.0).rotation(Quat::from_rotation_z(0.2));
        world.spawn((Mesh::rectangle(1.0, 1.0), tilted, grey(1.0))).map(drop)
    })?;
    assert_eq!([soft(&sharp, 0), soft(&sharp, 1)], [0, 0]);
    let lens = studio.with(Effects::default().depth_of_field(DepthOfField::at(10.0).blur(0.05)))?;
    assert!(soft(&lens, 0) == 0 && soft(&lens, 1) > 100, "{} {}", soft(&lens, 0), soft(&lens, 1));
    assert!(soft(&studio.with(Effects::default().fxaa(true))?, 1) > 30);
    studio.with(Effects::default().motion_blur(0.1))?;
    studio.runtime.step(2)?;
    let smeared = studio.runtime.screenshot()?;
    // It moves six pixels while the shutter is open, at each of two edges of sixteen.
    assert!((100..=220).contains(&soft(&smeared, 0)) && soft(&smeared, 1) == 0, "{}", soft(&smeared, 0));
    Ok(())
}

#[test]
fn ambient_occlusion_darkens_a_crease_and_leaves_an_open_wall() -> Result<()> {
    let mut studio = Studio::new()?;
    studio.shoot(|world| {
        world.spawn((card(4.0, [0.0; 3], Material::lambert(Color::WHITE)), Light::ambient(0.8)))?;
        world.spawn((Mesh::cuboid(1.0, 4.0, 0.6), Material::lambert(Color::WHITE))).map(drop)
    })?;
    let picture = studio.with(Effects::default().ambient_occlusion(AmbientOcclusion::default()))?;
    assert_grey(&picture, [1.6, 0.0], 0.8);
    assert_grey(&picture, [0.0, 0.0], 0.8);
    assert!(seen(&picture, 0.52, 0.0).x < 0.6);
    Ok(())
}

#[test]
fn each_camera_has_its_own_effects() -> Result<()> {
    let picture = Studio::new()?.shoot(|world| {
        let effects = Effects::default().grading(Grading::default().gain(GREEN));
        let other = world.spawn((Camera::orthographic(1.0), Transform::at(-1.0, 0.0, 5.0), effects))?;
        world.spawn(card(1.5, [-1.0, 0.0, 0.0], grey(0.5)))?;
        world
            .spawn(card(1.5, [1.0, 0.0, 0.0], grey(1.0).color_map(Texture::of_camera(other, Size::new(8, 8))?)))
            .map(drop)
    })?;
    assert_grey(&picture, [-1.0, 0.0], 0.5);
    assert_sees(&picture, [1.0, 0.0], [0.0, 0.5, 0.0]);
    Ok(())
}

#[test]
fn a_highlight_outlines_a_subtree_through_what_hides_it() -> Result<()> {
    let picture = Studio::new()?.shoot(|world| {
        let selected = Parent(world.spawn(Highlight::new(GREEN))?);
        world.spawn((selected, card(2.0, [0.0; 3], grey(0.5))))?;
        world.spawn(card(2.0, [1.0, 0.0, 1.0], grey(0.2))).map(drop)
    })?;
    for (x, expected) in
        [(-1.3, [0.0; 3]), (-1.05, [0.0, 1.0, 0.0]), (-0.9, [0.5; 3]), (1.05, [0.0, 1.0, 0.0]), (1.3, [0.2; 3])]
    {
        assert_sees(&picture, [x, 0.0], expected);
    }
    Ok(())
}

#[test]
fn weighted_layers_are_hidden_by_what_is_stacked_in_front_and_not_by_what_is_behind() -> Result<()> {
    let mut studio = Studio::new()?;
    let camera = studio.camera;
    let picture = studio.shoot(move |world| {
        world.spawn((card(1.0, [-1.0, 0.0, 2.0], Material::unlit(RED)), Stacking::new().depth(Depth::Behind)))?;
        world.spawn((card(1.0, [1.0, 0.0, -2.0], Material::unlit(RED)), Stacking::new().depth(Depth::InFront)))?;
        world.spawn(card(4.0, [0.0; 3], Material::unlit(BLUE.alpha(0.5))))?;
        world.insert(camera, Effects::default().weighted_transparency(true))
    })?;
    assert_sees(&picture, [-1.0, 0.0], [0.5, 0.0, 0.5]);
    assert_sees(&picture, [1.0, 0.0], [1.0, 0.0, 0.0]);
    Ok(())
}

#[test]
fn what_is_on_no_layer_of_the_effects_is_left_as_it_is_and_is_still_hidden() -> Result<()> {
    let mut studio = Studio::new()?;
    let tools = studio.runtime.try_edit(|world| {
        let tools = world.layer("tools")?;
        world.spawn(card(4.0, [0.0; 3], grey(0.5)))?;
        world.spawn((card(1.0, [-1.0, 1.0, 1.0], grey(0.5)), tools))?;
        world.spawn((card(1.0, [1.0, 1.0, 1.0], Material::unlit(RED.alpha(0.5))), tools))?;
        world.spawn((
            Shape2d::filled(fourfold::Path::rectangle(3.0, 1.0)?, BLUE),
            Transform::at(0.0, -1.0, 1.0),
            tools,
        ))?;
        world.spawn(card(0.6, [-1.0, -1.0, 2.0], grey(0.2)))?;
        world.spawn((card(0.6, [1.0, -1.0, -2.0], grey(0.3)), Stacking::new().depth(Depth::InFront))).map(|_| tools)
    })?;
    let picture =
        studio.with(Effects::default().grading(Grading::default().gain(GREEN)).layers(Layers::ALL.without(tools)))?;
    assert_sees(&picture, [0.0, 0.0], [0.0, 0.5, 0.0]);
    assert_grey(&picture, [-1.0, 1.0], 0.5);
    assert_sees(&picture, [1.0, 1.0], [0.5, 0.25, 0.0]);
    assert_sees(&picture, [0.0, -1.0], [0.0, 0.0, 1.0]);
    assert_sees(&picture, [-1.0, -1.0], [0.0, 0.2, 0.0]);
    assert_sees(&picture, [1.0, -1.0], [0.0, 0.3, 0.0]);
    Ok(())
}

#[test]
fn a_contact_shadow_falls_where_geometry_puts_it_and_a_ball_does_not_shade_its_own_lit_side() -> Result<()> {
    let mut studio = Studio::new()?;
    let plain = studio.shoot(|world| {
        world.spawn(Light::directional(3.0).direction(Vec3::new(1.0, 0.0, -1.0)))?;
        world.spawn(card(4.0, [0.0; 3], Material::lambert(Color::WHITE)))?;
        world.spawn((Mesh::sphere(0.7), Transform::at(-1.0, -1.0, 3.0), Material::lambert(Color::WHITE)))?;
        world
            .spawn((Mesh::cuboid(1.0, 1.0, 0.5), Transform::at(0.0, 1.0, 0.25), Material::lambert(Color::WHITE)))
            .map(drop)
    })?;
    let picture = studio.with(Effects::default().contact_shadows(1.2))?;
    let changed = reds(&plain).zip(reds(&picture)).filter(|(before, after)| (before - after).abs() > 0.02).count();
    // It is as long as the box is high, which is 8 pixels, and 16 wide.
    assert!((112..=144).contains(&changed), "{changed}");
    assert_grey(&picture, [0.75, 1.0], 0.0);
    Ok(())
}

#[test]
fn distortion_moves_each_point_as_its_formula_says() -> Result<()> {
    let mut studio = Studio::new()?;
    let ramp = ShaderGraph::surface().color(Expr::from(Vec3::ONE) * Expr::uv().x()).build()?;
    studio.shoot(|world| world.spawn(card(4.0, [0.0; 3], grey(1.0).graph(ramp))).map(drop))?;
    for (amount, fringe) in [(0.6, 0.0), (-0.3, 0.0), (0.0, 0.1)] {
        let picture = studio.with(Effects::default().distortion(Distortion::new(amount).fringe(fringe)))?;
        for at in [Vec2::new(-24.5, 0.5), Vec2::new(8.5, 24.5), Vec2::new(-20.5, -20.5)] {
            let bent = at.x / 64.0 * (1.0 + amount * at.length_squared() / 2048.0) / (1.0 + amount.max(0.0));
            assert_sees(
                &picture,
                (at / 16.0).into(),
                [1.0 + fringe, 1.0, 1.0 - fringe].map(|scale| 0.5 + bent * scale),
            );
        }
    }
    Ok(())
}
