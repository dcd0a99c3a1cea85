//! Primitives, groups, levels of detail, instances, sections, and the id buffer.

use std::f32::consts::PI;

use fourfold::glam::Affine3A;
use fourfold::prelude::*;
use fourfold::{
    AlphaMode, DebugTint, ErrorCode, Instances, LevelsOfDetail, Materials, Rect, Result, Section, SectionCap, UvSet,
};

use super::*;
use crate::support::assert_refused;

fn area(picture: &Screenshot) -> f32 {
    reds(picture).filter(|red| *red > 0.1).count() as f32 / 256.0
}

#[test]
fn swept_primitives_cover_what_their_sizes_say_and_face_outwards() -> Result<()> {
    let mut studio = Studio::new()?;
    let from_above = Transform::IDENTITY.rotation(Quat::from_rotation_x(PI / 2.0));
    let cone = [Vec2::new(0.0, -1.0), Vec2::new(1.0, -1.0), Vec2::Y];
    for (mesh, place, expected) in [
        (Mesh::plane(2.0, 3.0), from_above, 6.0),
        (Mesh::torus(1.2, 0.5), from_above, PI * (1.7 * 1.7 - 0.7 * 0.7)),
        (Mesh::lathe(&cone)?, Transform::IDENTITY, 2.0),
        (Mesh::tube(&[Vec3::NEG_X, Vec3::ZERO, Vec3::X], 0.5)?.with_tangents(UvSet::First), Transform::IDENTITY, 2.0),
        (Mesh::circle(1.0).extruded(3.0)?, from_above, 6.0),
    ] {
        let picture = studio.shoot(move |world| {
            world.spawn(Light::directional(200.0))?;
            world.spawn((mesh, place, Material::lambert(Color::WHITE))).map(drop)
        })?;
        assert!((area(&picture) / expected - 1.0).abs() < 0.04, "{} is not {expected}", area(&picture));
    }
    assert_refused(
        Mesh::builder(vec![Vec3::ZERO; 3]).indices(vec![0, 1, 3]).build(),
        ErrorCode::InvalidValue,
        "index 3",
    );
    let (mut world, joints) = (World::new(), Skin::JOINT_LIMIT + 1);
    let skin = Skin::new(vec![world.spawn(())?; joints], vec![Affine3A::IDENTITY; joints]);
    assert_refused(world.spawn(skin), ErrorCode::InvalidValue, "over the limit of 65536");
    Ok(())
}

#[test]
fn a_merged_mesh_keeps_a_material_for_each_piece_and_instances_are_one_draw() -> Result<()> {
    let mut studio = Studio::new()?;
    let picture = studio.shoot(|world| {
        let mesh = Mesh::merged([-1.0, 0.0, 1.0].map(|x| (Mesh::rectangle(0.5, 0.5), Transform::at(x, 0.0, 0.0))))?;
        world.spawn((mesh, Material::unlit(BLUE), Materials::new([RED, GREEN].map(Material::unlit)))).map(drop)
    })?;
    (0..3).for_each(|piece| assert_sees(&picture, [piece as f32 - 1.0, 0.0], Vec3::AXES[piece].into()));

    let copies = Instances::tinted([(Transform::at(-1.0, 0.0, 0.0), RED), (Transform::at(31.0, 0.0, 0.0), GREEN)])?;
    let picture = studio.shoot(move |world| {
        world.spawn((card(0.5, [0.0, 1.0, 0.0], Material::unlit(Color::WHITE)), copies.clone()))?;
        world.spawn((card(0.5, [-30.0, -1.0, 0.0], Material::unlit(Color::linear(0.5, 0.5, 0.5))), copies)).map(drop)
    })?;
    assert_sees(&picture, [-1.0, 1.0], [1.0, 0.0, 0.0]);
    assert_sees(&picture, [1.0, -1.0], [0.0, 0.5, 0.0]);
    assert_grey(&picture, [0.0, 1.0], 0.0);
    assert!(studio.runtime.main_view()?.pick(Vec2::new(48.0, 48.0))?.is_some());
    Ok(())
}

#[test]
fn a_level_of_detail_follows_the_size_in_the_picture_and_dissolves_without_a_hole() -> Result<()> {
    let mut studio = Studio::new()?;
    // The node's own mesh is 45 pixels across its corners.
    let mut shares = |switch: f32, least: f32| {
        let tinted = |color| {
            let corners = [[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]].map(|it| Vec2::from(it).extend(0.0));
            Mesh::builder(corners.into()).indices(vec![0, 1, 2, 0, 2, 3]).colors(vec![color; 4]).build().unwrap()
        };
        let looks = (
            tinted(RED),
            Material::unlit(Color::WHITE),
            LevelsOfDetail::new().below(switch, tinted(GREEN)).hidden_below(least),
        );
        let picture = studio.shoot(|world| world.spawn(looks).map(drop)).unwrap();
        [0, 1].map(|channel| picture.rgba().chunks(4).filter(|pixel| pixel[channel] > 127).count())
    };
    assert_eq!([shares(30.0, 0.0), shares(50.0, 0.0), shares(90.0, 50.0)], [[1024, 0], [0, 1024], [0, 0]]);
    let [fine, coarse] = shares(41.0, 0.0);
    assert!(fine + coarse == 1024 && fine.min(coarse) > 300, "{fine} {coarse}");
    Ok(())
}

#[test]
fn a_section_cuts_what_is_below_it_and_caps_only_what_is_solid() -> Result<()> {
    let mut studio = Studio::new()?;
    let mut cut = |section: Section| {
        studio.shoot(|world| {
            let parent = Parent(world.spawn((section, Light::ambient(1.0)))?);
            let upright = Transform::IDENTITY.rotation(Quat::from_rotation_x(PI / 2.0));
            world.spawn((parent, upright, Mesh::torus(1.2, 0.6), Material::lambert(RED))).map(drop)
        })
    };
    let capped = cut(Section::plane(Vec3::ZERO, Vec3::Z).cap(SectionCap::Color(GREEN)))?;
    assert_sees(&capped, [1.2, 0.0], [0.0, 1.0, 0.0]);
    assert_grey(&capped, [0.0, 0.0], 0.0);
    assert_grey(&cut(Section::plane(Vec3::ZERO, Vec3::Z).cap(SectionCap::None))?, [1.2, 0.0], 0.0);
    let wedge =
        cut(Section::wedge([Vec3::X, Vec3::Z].map(|normal| (Vec3::ZERO, normal))).cap(SectionCap::Color(GREEN)))?;
    assert_sees(&wedge, [1.2, 0.0], [0.0, 1.0, 0.0]);
    assert_sees(&wedge, [-1.2, 0.0], [1.0, 0.0, 0.0]);
    let halved = cut(Section::plane(Vec3::ZERO, Vec3::X))?;
    assert_grey(&halved, [1.2, 0.0], 0.0);
    assert!(studio.runtime.main_view()?.pick(Vec2::new(51.0, 32.0))?.is_none());
    Ok(())
}

#[test]
fn the_id_buffer_has_the_nearest_mesh_of_each_pixel_and_sees_through_holes() -> Result<()> {
    let mut studio = Studio::new()?;
    let [far, near] = studio.runtime.edit(|world| {
        world.spawn(card(4.0, [0.0, 0.0, 2.0], Material::unlit(RED.alpha(0.1)).alpha_mode(AlphaMode::Mask(0.5))))?;
        Ok::<_, fourfold::Error>([
            world.spawn(card(2.0, [0.0; 3], Material::default()))?,
            world.spawn(card(1.0, [0.0, 0.0, 1.0], Material::new(RED.alpha(0.5))))?,
        ])
    })??;
    let ids = studio.runtime.main_view()?.id_buffer()?;
    assert_eq!([32, 44, 60, 64].map(|x| ids.node_at(x, 32)), [Some(near), Some(far), None, None]);
    assert_eq!(ids.nodes_in(Rect::enclosing([Vec2::ZERO, Vec2::splat(20.0)]).unwrap()), [far].into());
    Ok(())
}

#[test]
fn each_debug_overlay_changes_the_picture_and_goes_again() -> Result<()> {
    let mut studio = Studio::new()?;
    let plain = studio.shoot(|world| {
        world.spawn((
            Light::point(5.0).range(1.5).shadows(fourfold::Shadows::new().resolution(128)),
            Transform::at(0.0, 0.0, 1.2),
        ))?;
        world.spawn((Camera::perspective().clip(0.1, 2.0), Transform::at(0.0, 0.0, 1.0)))?;
        world.spawn((fourfold::ui::Label::new("a"), fourfold::ui::Layout::row().at(2.0, 2.0)))?;
        world.spawn(Mesh::cuboid(1.0, 1.0, 1.0)).map(drop)
    })?;
    let switches: [fn(&mut DebugDraw); 9] = [
        |it| it.bounds = true,
        |it| it.axes = true,
        |it| it.cameras = true,
        |it| it.lights = true,
        |it| it.layout = true,
        |it| it.shadow_atlas = true,
        |it| it.tint = DebugTint::Overdraw,
        |it| it.tint = DebugTint::Batches,
        |it| it.tint = DebugTint::Nodes,
    ];
    for (index, switch) in switches.into_iter().enumerate() {
        let mut wanted = DebugDraw::NONE;
        switch(&mut wanted);
        studio.runtime.set_debug_draw(wanted)?;
        assert!(studio.runtime.screenshot()? != plain, "overlay {index}");
    }
    studio.runtime.set_debug_draw(DebugDraw::NONE)?;
    assert!(studio.runtime.screenshot()? == plain);
    Ok(())
}

#[test]
fn each_point_of_a_mesh_is_one_pixel() -> Result<()> {
    let dots =
        Mesh::builder([-1.0, 0.0, 1.0].map(|x| Vec3::new(x + 1.0 / 32.0, -1.0 / 32.0, 0.0)).into()).points().build()?;
    let picture = Studio::new()?.shoot(|world| world.spawn((dots, Material::new(RED))).map(drop))?;
    assert_sees(&picture, [1.0, 0.0], [1.0, 0.0, 0.0]);
    assert_eq!(reds(&picture).filter(|red| *red > 0.0).count(), 3);
    Ok(())
}

#[test]
fn a_deformed_mesh_has_no_crease_at_the_seams_of_its_texture() -> Result<()> {
    let ring = Mesh::torus(0.7, 0.3);
    let moved = ring.deformed(ring.positions().map(|point| point + Vec3::Y))?;
    let leans =
        ring.vertices().iter().zip(moved.vertices()).map(|(before, after)| before.normal.angle_between(after.normal));
    let most = leans.fold(0.0, f32::max);
    assert!(most < 0.04, "{most}");
    Ok(())
}
