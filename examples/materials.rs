//! Materials: metal and paint from smooth to rough, a row of glTF's further layers, and a row that each shows one thing more.

use std::f32::consts::TAU;

use fourfold::glam::{Affine2, Vec4};
use fourfold::prelude::*;
use fourfold::shader::{Expr, ShaderGraph};
use fourfold::{
    AlphaMode, Bundle, Highlight, Materials, PointerEnter, PointerLeave, Result, Section, Shadows, Texture, TextureMap,
};

const PITCH: f32 = 2.3;

fn main() -> Result<()> {
    let mut world = World::new();
    world.set_environment(
        Environment::default().background(Color::hex(0x10131a), Color::hex(0x2a303c)).intensity(1.0),
    )?;
    let orbit = Orbit::around(Vec3::new(0.0, 0.2, -0.45)).distance(27.5).angles(0.0, 0.78);
    world.spawn((Camera::perspective().fov(0.39), orbit))?;
    world.spawn(Light::sun().intensity(2.2).shadows(Shadows::new().softness(3.0)))?;
    let slab = Material::new(Color::hex(0x343945)).roughness(0.8);
    world.spawn((Transform::at(0.0, -0.15, -1.2), Mesh::cuboid(14.4, 0.3, 11.8), slab))?;

    let ball = Mesh::sphere(0.8);
    for column in 0..6 {
        let roughness = column as f32 / 5.0;
        let gold = Material::new(Color::hex(0xffd37a)).metallic(1.0);
        for (row, material) in [(-5.6, gold), (-3.3, Material::new(Color::hex(0x1f6fe0)))] {
            exhibit(&mut world, place(column, row), (ball.clone(), material.roughness(roughness)))?;
        }
    }

    let [white, night] = [Color::WHITE, Color::hex(0x0a0618)].map(Material::new);
    let layered = [
        ("Glass", Material::glass().thickness(1.6).dispersion(3.0)),
        ("Frosted", Material::glass().roughness(0.35).thickness(1.6).attenuation(Color::hex(0x60e0b0), 2.0)),
        ("Clear coat", Material::new(Color::hex(0xc01030)).metallic(0.9).roughness(0.5).clearcoat(1.0, 0.0)),
        ("Sheen", night.roughness(1.0).sheen(Color::hex(0xc060ff), 0.55)),
        ("Iridescence", Material::new(Color::hex(0xb0b0b0)).metallic(1.0).roughness(0.2).iridescence(1.0, 330.0)),
        ("Anisotropy", white.metallic(1.0).roughness(0.35).anisotropy(0.7, 0.0)),
    ];
    for (column, (name, material)) in layered.into_iter().enumerate() {
        exhibit(&mut world, place(column, -0.8), (ball.clone(), material))?;
        label(&mut world, place(column, -0.8), name)?;
    }
    // Stripes for the glass to bend.
    for (stripe, color) in (0..19).zip([0xf2f4f8, 0xff6b4a].into_iter().cycle()) {
        let place = Transform::at(stripe as f32 * 0.24 - 6.8, 0.005, -1.3);
        world.spawn((place, Mesh::plane(0.12, 2.2), Material::new(Color::hex(color))))?;
    }

    let front = |column| place(column, 2.6);
    let dimpled = Material::new(Color::hex(0xe8875a)).metallic(1.0).roughness(0.3).normal_map(dimples()?);
    exhibit(&mut world, front(0), (ball.clone(), dimpled))?;
    let glass = Material::new(Color::hex(0x9fe8ff).alpha(0.3)).roughness(0.05).double_sided(true);
    exhibit(&mut world, front(1), (ball.clone(), glass))?;
    world.spawn((
        front(1),
        Mesh::torus(0.36, 0.14),
        Material::new(Color::hex(0xff4f6d)),
        Motion::turning(Vec3::new(0.8, 0.0, 0.5)),
    ))?;
    exhibit(&mut world, front(2), (ball.clone(), lava()?))?;
    exhibit(&mut world, front(3), (ball.clone(), lattice()?, Motion::turning(Vec3::Y * 0.4)))?;

    let layers = [0.8, 0.55, 0.3].map(|radius| Mesh::lathe(&shell(radius)));
    let planet = world.spawn((front(4), Section::wedge([Vec3::Y, Vec3::Z].map(|normal| (Vec3::ZERO, normal)))))?;
    for (layer, color) in layers.into_iter().zip([0x2fa66a, 0xff9a3c, 0xffe066]) {
        world.spawn((Parent(planet), layer?, Material::new(Color::hex(color))))?;
    }
    let rings = [Vec3::X, Vec3::Y, Vec3::Z].into_iter().zip([0.74, 0.58, 0.42]);
    let rings = rings.map(|(axis, radius)| {
        (Mesh::torus(radius, 0.07), Transform::IDENTITY.rotation(Quat::from_rotation_arc(Vec3::Y, axis)))
    });
    let metals = Materials::new(
        [0xe9edf2, 0xffd37a, 0xe8875a].map(|it| Material::new(Color::hex(it)).metallic(1.0).roughness(0.25)),
    );
    exhibit(&mut world, front(5), (Mesh::merged(rings)?, metals, Motion::turning(Vec3::new(0.3, 0.6, 0.2))))?;

    for (column, name) in
        ["Normal map", "Blended", "Node graph", "Cut-out", "Section", "Groups"].into_iter().enumerate()
    {
        label(&mut world, front(column), name)?;
    }
    Runtime::builder(world).title("Materials").options(Options::from_args()).run()
}

fn place(column: usize, row: f32) -> Transform {
    Transform::at((column as f32 - 2.5) * PITCH, 0.8, row)
}

fn label(world: &mut World, place: Transform, name: &str) -> Result<()> {
    let flat =
        Transform::from(place.position.with_y(0.01) + Vec3::Z * 1.05).rotation(Quat::from_rotation_x(-TAU / 4.0));
    world.spawn((flat, Text::new(name, 0.34).color(Color::hex(0xdfe5ef)))).map(drop)
}

/// It is outlined while the pointer is over it.
fn exhibit(world: &mut World, place: Transform, looks: impl Bundle) -> Result<()> {
    let node = world.spawn((place, looks))?;
    world.on(node, move |world, _: &PointerEnter| world.insert(node, Highlight::new(Color::WHITE)))?;
    world.on(node, move |world, _: &PointerLeave| world.remove::<Highlight>(node).map(drop)).map(drop)
}

/// The outline of a hollow ball, up its outside and down its inside.
fn shell(radius: f32) -> Vec<Vec2> {
    let arc = |radius: f32| {
        (0..=24).map(move |step| Vec2::from_angle((step as f32 / 24.0 - 0.5) * TAU / 2.0).max(Vec2::NEG_Y) * radius)
    };
    arc(radius).chain(arc((radius - 0.245).max(0.01)).rev()).collect()
}

fn dimples() -> Result<TextureMap> {
    let texel = |index: u32| {
        let at = Vec2::new((index % 64) as f32 - 31.5, 31.5 - (index / 64) as f32) / 28.0;
        let normal = if at.length() < 1.0 { (-at * 0.7).extend(1.0).normalize() } else { Vec3::Z };
        (normal * 127.5 + 127.5).extend(255.0).to_array().map(|part| part as u8)
    };
    let texture = Texture::from_rgba(Size::new(64, 64), (0..64 * 64).flat_map(texel).collect())?;
    Ok(TextureMap::new(texture).transform(Affine2::from_scale(Vec2::new(20.0, 10.0))))
}

/// Dark rock, with cracks that glow and drift.
fn lava() -> Result<Material> {
    let at = Expr::position() * 4.0 + Expr::from(Vec3::Y * -0.3) * Expr::time();
    let cracks = ((at.noise() + (&at * 2.7).noise() * 0.4) - 0.7).abs().smoothstep(0.09, 0.0);
    let graph = ShaderGraph::surface().emissive(Expr::from(Vec3::new(3.0, 0.55, 0.04)) * cracks).build()?;
    Ok(Material::new(Color::hex(0x1d1816)).roughness(0.7).graph(graph))
}

/// Its holes show in its shadow too.
fn lattice() -> Result<Material> {
    let holes = ((Expr::uv() * Vec2::new(14.0, 7.0)).fract() - 0.5).length().step(0.38);
    let tint = Expr::from(Vec4::new(0.25, 0.9, 0.6, 1.0)).mix(Vec4::new(0.5, 0.25, 1.0, 1.0), Expr::uv().y());
    let graph = ShaderGraph::surface().alpha(holes).color(tint.xyz()).build()?;
    Ok(Material::default().roughness(0.35).alpha_mode(AlphaMode::Mask(0.5)).double_sided(true).graph(graph))
}
