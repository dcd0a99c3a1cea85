//! What spares the GPU work and must leave the picture as it is: a depth prepass, occluders and impostors.

use fourfold::{AlphaMode, ErrorCode, Impostor, LevelsOfDetail, Materials, Occluder, Random, Shadows};

use super::*;
use crate::render::page_2d::{quarters, share_unlike};
use crate::support::{assert_refused, fresh_stats};

impl Studio {
    fn with_camera(&mut self, camera: Camera, place: Transform) -> Result<Screenshot> {
        let node = self.camera;
        self.change(move |world| world.set(node, camera).and_then(|()| world.teleport(node, place)))
    }
}

#[test]
fn a_depth_prepass_doubles_the_opaque_draws_and_changes_no_pixel() -> Result<()> {
    let (mut studio, place) = (Studio::antialiased(true)?, Transform::at(0.0, 0.0, 5.0));
    studio.shoot(|world| {
        world.spawn(Light::directional(2.0))?;
        world.spawn((
            Mesh::torus(1.0, 0.5),
            Transform::IDENTITY.rotation(Quat::from_rotation_x(0.7)),
            Material::new(RED),
        ))?;
        world.spawn((Mesh::sphere(0.9), Material::new(GREEN)))?;
        world.spawn(card(1.0, [1.0, 0.0, 2.0], Material::unlit(BLUE.alpha(0.2)).alpha_mode(AlphaMode::Mask(0.5))))?;
        world.spawn(card(1.0, [-0.5, 0.0, 2.0], Material::unlit(BLUE.alpha(0.5)))).map(drop)
    })?;
    let plain = studio.with_camera(Camera::perspective(), place)?;
    assert_eq!(fresh_stats(&mut studio.runtime)?.draw_calls, 4);
    assert!(studio.with_camera(Camera::perspective().depth_prepass(true), place)? == plain);
    assert_eq!(fresh_stats(&mut studio.runtime)?.draw_calls, 7);
    Ok(())
}

#[test]
fn an_occluder_leaves_out_what_is_behind_it_and_changes_no_pixel_from_any_side() -> Result<()> {
    let mut studio = Studio::new()?;
    let wall = studio.runtime.try_edit(|world| {
        world.spawn(Light::sun().shadows(Shadows::new().resolution(256)))?;
        for index in 0..1000 {
            let at = Vec3::new((index % 10) as f32, (index / 10 % 10) as f32, (index / 100) as f32) * 0.5 - 2.25;
            world.spawn((
                Mesh::cuboid(0.12, 0.12, 0.12),
                Transform::from(at),
                Material::lambert(if index % 7 == 0 { RED.alpha(0.5) } else { GREEN }),
            ))?;
        }
        let place = Transform::at(0.2, 0.0, 1.0).rotation(Quat::from_rotation_y(0.3)).scale(Vec3::new(-2.0, 1.0, 1.0));
        world.spawn((Mesh::cuboid(1.5, 3.0, 0.6), Material::lambert(BLUE), place))
    })?;
    let (mut random, mut spared) = (Random::seeded(7), Vec::new());
    for round in 0..24 {
        let turn = if round < 2 {
            Quat::IDENTITY
        } else {
            Quat::from_rotation_y(random.range(0.0..6.3)) * Quat::from_rotation_x(random.range(-1.5..1.5))
        };
        // The last are so near that the near plane cuts the wall, or are inside it.
        let place = Transform::from(Vec3::Z + turn * Vec3::Z * if round < 16 { 6.0 } else { random.range(0.0..1.0) })
            .rotation(turn);
        studio.runtime.edit(move |world| _ = world.remove::<Occluder>(wall))?;
        let plain = studio
            .with_camera(if round % 2 == 0 { Camera::perspective() } else { Camera::orthographic(4.0) }, place)?;
        let all = fresh_stats(&mut studio.runtime)?.instances;
        assert!(
            studio.change(move |world| world.insert(wall, Occluder::cuboid(1.5, 3.0, 0.6)))? == plain,
            "round {round}"
        );
        spared.push(all - fresh_stats(&mut studio.runtime)?.instances);
    }
    // Seen straight on, it covers 5 by 6 columns, each of which has about 6 cubes behind it.
    assert!(spared[0] > 180 && (150..250).contains(&spared[1]), "{spared:?}");
    studio.with_camera(Camera::orthographic(4.0), Transform::at(0.0, 0.0, 7.0))?;
    let cut = studio.change(move |world| world.insert(wall, fourfold::Section::plane(Vec3::ZERO, Vec3::Y)))?;
    assert!(studio.change(move |world| world.remove::<Occluder>(wall).map(drop))? == cut);
    assert_refused(World::new().spawn(Occluder::cuboid(-1.0, 1.0, 1.0)), ErrorCode::InvalidValue, "negative");
    Ok(())
}

#[test]
fn an_impostor_looks_like_its_mesh_and_casts_its_shadow_with_two_triangles() -> Result<()> {
    let parts =
        [(Mesh::cone(0.7, 1.6), Transform::at(0.0, 0.5, 0.0)), (Mesh::sphere(0.5), Transform::at(0.6, -0.6, 0.2))];
    let (mesh, materials) =
        (Mesh::merged(parts)?, [Material::lambert(GREEN), Material::lambert(Color::WHITE).color_map(quarters())]);
    let (impostor, mut studio) = (Impostor::bake(&mesh, &materials, 64)?, Studio::new()?);
    let eighth = std::f32::consts::FRAC_PI_4;
    for (turn, mirror) in
        [(Quat::IDENTITY, 1.0), (Quat::from_rotation_y(3.0 * eighth), -1.0), (Quat::from_rotation_x(eighth), 1.0)]
    {
        let [real, baked] =
            [LevelsOfDetail::new(), LevelsOfDetail::new().impostor(100.0, impostor.clone())].map(|levels| {
                let looks = (mesh.clone(), Materials::new(materials.clone()), levels);
                let build = move |world: &mut World| {
                    let shadows = Shadows::new().reach(20.0).resolution(512);
                    world.spawn((
                        Light::directional(2.5).direction(Vec3::new(1.0, 0.0, -1.0)).shadows(shadows),
                        Transform::IDENTITY,
                    ))?;
                    world.spawn(card(4.0, [0.0, 0.0, -1.5], Material::lambert(Color::WHITE).casts_shadows(false)))?;
                    world
                        .spawn((looks, Transform::at(-0.7, 0.0, 0.0).rotation(turn).scale(Vec3::new(mirror, 1.0, 1.0))))
                        .map(drop)
                };
                (studio.shoot(build).unwrap(), fresh_stats(&mut studio.runtime).unwrap().triangles)
            });
        let unlike = share_unlike(real.0.rgba(), baked.0.rgba(), 48);
        assert!(unlike < 0.04 && baked.1 < 16 && real.1 > 1000, "{unlike} with {} triangles", baked.1);
    }
    let levels = LevelsOfDetail::new().impostor(100.0, Impostor::bake(&mesh, &[Material::unlit(RED)], 16)?);
    let looks = (mesh.clone(), Material::unlit(BLUE), levels);
    assert_sees(&studio.shoot(|world| world.spawn(looks).map(drop))?, [0.0, 0.2], [0.0, 0.0, 1.0]);
    assert_refused(Impostor::bake(&mesh, &materials, 1000), ErrorCode::InvalidValue, "8 to 256");
    Ok(())
}

#[test]
fn the_ground_does_not_cut_an_impostor_that_stands_on_it() -> Result<()> {
    let (crate_, mut studio, above) =
        (Mesh::cuboid(2.0, 2.0, 2.0), Studio::new()?, Quat::from_rotation_x(-std::f32::consts::FRAC_PI_4));
    let impostor = Impostor::bake(&crate_, &[Material::unlit(RED)], 64)?;
    studio.with_camera(Camera::perspective().fov(0.2), Transform::from(above * Vec3::Z * 20.0).rotation(above))?;
    let [real, baked] = [LevelsOfDetail::new(), LevelsOfDetail::new().impostor(500.0, impostor)].map(|levels| {
        let looks = (
            crate_.clone(),
            Material::unlit(RED),
            levels,
            Transform::IDENTITY.rotation(Quat::from_rotation_y(std::f32::consts::FRAC_PI_4)),
        );
        let ground = (Mesh::plane(20.0, 20.0), Material::unlit(BLUE), Transform::at(0.0, -1.0, 0.0));
        reds(&studio.shoot(|world| world.spawn(ground).and(world.spawn(looks)).map(drop)).unwrap()).sum::<f32>()
    });
    assert!((baked / real - 1.0).abs() < 0.03, "{baked} is not {real}");
    Ok(())
}
