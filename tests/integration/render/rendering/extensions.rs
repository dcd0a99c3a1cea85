//! Glass, coats, cloth, films and brushed metal, against energy conservation and closed forms.

use fourfold::prelude::*;
use fourfold::{Filter, Mipmaps, Panorama, Result, Texture};

use super::*;

#[test]
fn in_a_white_furnace_no_layer_makes_or_loses_light() -> Result<()> {
    type Layer = fn(Material) -> Material;
    let layers: [(&str, Layer); 8] = [
        ("index", |it| it.ior(2.2)),
        ("specular", |it| it.specular(0.4, Color::WHITE)),
        ("transmission", |it| it.transmission(1.0)),
        ("volume", |it| it.transmission(1.0).thickness(0.5).dispersion(2.0)),
        ("clear coat", |it| it.clearcoat(1.0, 0.3)),
        ("sheen", |it| it.sheen(Color::WHITE, 0.5)),
        ("iridescence", |it| it.iridescence(1.0, 400.0)),
        ("anisotropy", |it| it.anisotropy(0.8, 0.5)),
    ];
    let mut studio = Studio::new()?;
    let mut faults = Vec::new();
    for (name, layer) in layers {
        let picture = studio.shoot(move |world| {
            for cell in 0..8 {
                let base = Material::new(Color::WHITE).metallic((cell / 4) as f32).roughness((cell % 4) as f32 / 3.0);
                world.spawn((
                    Mesh::sphere(0.45),
                    layer(base),
                    Transform::at((cell % 4) as f32 - 1.5, (cell / 4) as f32 - 0.5, 0.0),
                ))?;
            }
            let panorama = Panorama::from_pixels(Size::new(8, 4), vec![Vec3::splat(0.5); 32])?;
            world.set_environment(Environment::default().panorama(panorama).backdrop(0.0))
        })?;
        // Under a film, glTF takes the most that any channel mirrors from all three.
        let sound = if name == "iridescence" { 0.47 } else { 0.485 }..0.515;
        faults.extend(reds(&picture).find(|red| !sound.contains(red)).map(|red| (name, red)));
    }
    assert_eq!(faults, []);
    Ok(())
}

#[test]
fn glass_passes_what_fresnel_leaves_absorbs_by_beers_law_and_bends_by_snells() -> Result<()> {
    let mut studio = Studio::new()?;
    let glass = || Material::glass().thickness(1.0);
    for (pane, expected) in [
        (Material::glass(), [0.96; 3]),
        (Material::glass().ior(2.0), [8.0 / 9.0; 3]),
        (glass().attenuation(Color::linear(1.0, 0.5, 0.8), 0.5), [0.96, 0.96 * 0.25, 0.96 * 0.64]),
    ] {
        let picture = studio.shoot(move |world| {
            world.spawn(card(4.0, [0.0; 3], Material::unlit(Color::WHITE)))?;
            world.spawn(card(2.0, [0.0, 0.0, 2.0], pane)).map(drop)
        })?;
        assert_sees(&picture, [0.0, 0.0], expected);
    }
    // Light that meets it at 60 degrees turns by 24.7, so in a unit it moves 0.418 aside.
    let picture = studio.shoot(move |world| {
        world.spawn(card(4.0, [2.0, 0.0, -4.0], Material::unlit(Color::WHITE)))?;
        let tilted = Transform::IDENTITY.rotation(Quat::from_rotation_y(60_f32.to_radians()));
        world.spawn((Mesh::rectangle(6.0, 2.0), tilted, glass())).map(drop)
    })?;
    assert_eq!([0.3, 0.53].map(|x| seen(&picture, x, 0.0).x > 0.5), [false, true]);
    Ok(())
}

#[test]
fn black_velvet_shows_its_sheen_and_a_coat_mirrors_as_glass_does() -> Result<()> {
    let picture = Studio::new()?.shoot(|world| {
        let black = || Material::new(Color::BLACK).specular(0.0, Color::WHITE);
        world.spawn(card(1.0, [-1.0, 0.0, 0.0], black().sheen(BLUE, 0.8)))?;
        world.spawn(card(1.0, [1.0, 0.0, 0.0], black().clearcoat(1.0, 0.0)))?;
        world.set_environment(Environment::default().ambient(Color::WHITE, Color::WHITE))
    })?;
    assert!(seen(&picture, -1.0, 0.0).z > 0.1 && seen(&picture, -1.0, 0.0).x < 0.01);
    assert_grey(&picture, [1.0, 0.0], 0.04);
    Ok(())
}

#[test]
fn a_texture_without_mipmaps_keeps_its_own_pixels_when_it_is_small() -> Result<()> {
    let stripes = (0..256 * 256).flat_map(|pixel| if pixel % 2 == 0 { [255; 4] } else { [0, 0, 0, 255] });
    let stripes = Texture::from_rgba(Size::new(256, 256), stripes.collect())?;
    let picture = Studio::new()?.shoot(move |world| {
        let plain = stripes.clone().min_filter(Filter::Nearest, Mipmaps::Off);
        world.spawn(card(1.03, [-1.0, 0.0, 0.0], Material::unlit(Color::WHITE).color_map(stripes)))?;
        world.spawn(card(1.03, [1.0, 0.0, 0.0], Material::unlit(Color::WHITE).color_map(plain))).map(drop)
    })?;
    assert_grey(&picture, [-1.0, 0.0], 0.5);
    assert!([0.7, 0.9, 1.1, 1.3].iter().all(|&x| [0.0, 1.0].contains(&seen(&picture, x, 0.0).x)));
    Ok(())
}
