//! A camera's effects, each with a switch, and two passes in the application's own WGSL.

use std::f32::consts::TAU;

use fourfold::gpu::{PassInput, RenderGraph, RenderPass};
use fourfold::prelude::*;
use fourfold::shader::{Expr, ShaderGraph};
use fourfold::ui::{Label, Layout, Panel, Toggle, Toggled};
use fourfold::{
    AmbientOcclusion, Bloom, DepthOfField, Effects, Grading, Highlight, Instances, Result, ScreenEffect, ToneMapping,
};

fn main() -> Result<()> {
    let mut world = World::new();
    world.set_environment(
        Environment::default().background(Color::hex(0x07080f), Color::hex(0x171a2b)).intensity(0.45),
    )?;
    let orbit = Orbit::around(Vec3::new(-0.8, 1.0, 0.0)).distance(10.5).angles(0.35, 0.3);
    let camera =
        world.spawn((Camera::perspective().fov(0.62).tone_mapping(ToneMapping::Aces), orbit, Effects::default()))?;
    terraces(&mut world)?;
    let jewel = lanterns(&mut world)?;
    switches(&mut world, camera, jewel)?;

    let mut graph = RenderGraph::before_tone_mapping();
    let streaks = graph.add(RenderPass::new("streaks", include_str!("streaks.wgsl")).shrink(4));
    let sum = "fn pixel(uv: vec2f) -> vec4f { return first_input(uv) + second_input(uv); }";
    graph.add(RenderPass::new("add streaks", sum).inputs([PassInput::Picture, streaks.into()]));
    Runtime::builder(world).title("Post-processing").render_graph(camera, graph).options(Options::from_args()).run()
}

/// Columns that rise away from the middle, as instances of one node.
fn terraces(world: &mut World) -> Result<()> {
    let mut columns = Vec::new();
    // The nearest come first, so that what they hide is never shaded.
    for at in (0..27 * 27).rev().map(|cell| Vec2::new((cell % 27 - 13) as f32, (cell / 27 - 18) as f32)) {
        let rise = (at.length() - 3.0).max(0.0) * if at.y > 1.0 { 0.06 } else { 0.34 };
        let height = rise * world.random().range(0.4..1.0) + world.random().range(0.0..0.12);
        let tint = Color::hex(0xb9c2d6).mix(Color::hex(0x7f8aa8), world.random().range(0.0..1.0));
        columns.push((Transform::at(at.x, height - 3.1, at.y), tint));
    }
    world
        .spawn((Mesh::cuboid(0.96, 6.0, 0.96), Material::new(Color::WHITE).roughness(0.4), Instances::tinted(columns)?))
        .map(drop)
}

/// Glowing balls that circle a ring, which is returned.
fn lanterns(world: &mut World) -> Result<NodeId> {
    let carousel = world.spawn((Transform::at(0.0, 1.0, 0.0), Motion::turning(Vec3::Y * 1.2)))?;
    for (index, color) in [0xff5a3c, 0x3cc8ff, 0xffc23c, 0xc05cff, 0x4dffa6].map(Color::hex).into_iter().enumerate() {
        let place = Transform::from(Quat::from_rotation_y(index as f32 * TAU / 5.0) * Vec3::X * 2.4);
        let [r, g, b] = [color.r, color.g, color.b].map(|part| part * 22.0 + 1.0);
        let glow = Material::new(Color::BLACK).emissive(Color::linear(r, g, b));
        world.spawn((Parent(carousel), place, Mesh::sphere(0.16), glow, Light::point(7.0).color(color).range(7.0)))?;
    }
    let chrome = Material::new(Color::hex(0xf2f4f8)).metallic(1.0).roughness(0.18);
    world.spawn((Transform::at(0.0, 1.3, 0.0), Mesh::sphere(0.5), chrome.clone()))?;
    let upright = Transform::at(0.0, 1.3, 0.0).rotation(Quat::from_rotation_x(1.2));
    world.spawn((upright, Mesh::torus(0.95, 0.16), chrome, Motion::turning(Vec3::Y * -0.5)))
}

/// Red and blue part towards the corners.
fn fringes() -> Result<ScreenEffect> {
    let at = |scale: f32| Expr::picture((Expr::screen_uv() - 0.5) * scale + 0.5);
    ShaderGraph::screen(at(1.008).x().extend(at(1.0).y()).extend(at(0.992).z()).extend(1.0)).map(ScreenEffect::new)
}

fn switches(world: &mut World, camera: NodeId, jewel: NodeId) -> Result<()> {
    type Switch = Box<dyn Fn(&mut Effects, bool) + Send + Sync>;
    let (fringes, warm) =
        (fringes()?, Grading::default().gain(Color::linear(1.1, 1.0, 0.92)).saturation(1.15).vignette(0.5));
    let all: [(&str, bool, Switch); 7] = [
        ("Bloom", true, Box::new(|it, on| it.bloom = on.then(Bloom::default))),
        ("Ambient occlusion", true, Box::new(|it, on| it.ambient_occlusion = on.then(AmbientOcclusion::default))),
        (
            "Depth of field",
            true,
            Box::new(|it, on| it.depth_of_field = on.then_some(DepthOfField::at(10.0).blur(0.014))),
        ),
        ("Motion blur", false, Box::new(|it, on| it.motion_blur = on.then_some(0.08))),
        ("Colour grading", true, Box::new(move |it, on| it.grading = on.then_some(warm))),
        ("FXAA", false, Box::new(|it, on| it.fxaa = on)),
        (
            "Colour fringes",
            false,
            Box::new(move |it, on| it.custom = on.then(|| fringes.clone()).into_iter().collect()),
        ),
    ];
    let panel =
        Parent(world.spawn((Panel::new(), Layout::column().at(16.0, 16.0).width(220.0).padding(16.0).gap(10.0)))?);
    world.spawn((panel, Label::heading("Effects")))?;
    for (name, on, switch) in all {
        world.modify(camera, |effects| switch(effects, on))?;
        let toggle = world.spawn((panel, Toggle::new(name).on(on)))?;
        world
            .on(toggle, move |world, toggled: &Toggled| world.modify(camera, |effects| switch(effects, toggled.on)))?;
    }
    let outline = world.spawn((panel, Toggle::new("Outline")))?;
    let highlight = move |world: &mut World, toggled: &Toggled| match toggled.on {
        true => world.insert(jewel, Highlight::new(Color::hex(0xffb020))),
        false => world.remove::<Highlight>(jewel).map(drop),
    };
    world.on(outline, highlight).map(drop)
}
