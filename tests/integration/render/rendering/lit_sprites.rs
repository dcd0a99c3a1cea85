//! Sprites that have normal maps.

use std::f32::consts::{FRAC_1_SQRT_2, FRAC_PI_2, PI};

use fourfold::{ErrorCode, Filter, Mask, Rect, Shadows};

use super::*;
use crate::support::assert_refused;

/// White, with quarters that lean right, left, up and down.
fn facets() -> Result<Sprite> {
    let leaning = [[218, 128, 218, 255], [37, 128, 218, 255], [128, 218, 218, 255], [128, 37, 218, 255]];
    let [white, normals] = [vec![255; 16], leaning.concat()]
        .map(|rgba| Texture::from_rgba(Size::new(2, 2), rgba).unwrap().filter(Filter::Nearest));
    Ok(Sprite::new(white).normal_map(normals).size(2.0, 2.0))
}

#[test]
fn each_texel_is_lit_by_lamberts_law_however_the_sprite_is_turned_or_flipped() -> Result<()> {
    let mut studio = Studio::new()?;
    // Where the quarters that face a red light from the right, and a green one from above, come to be.
    for (sprite, turn, red, green) in [
        (facets()?, Quat::IDENTITY, [-0.5, 0.5], [-0.5, -0.5]),
        (facets()?.flip(true, false), Quat::IDENTITY, [-0.5, 0.5], [0.5, -0.5]),
        (facets()?, Quat::from_rotation_y(PI), [-0.5, 0.5], [0.5, -0.5]),
        (facets()?, Quat::from_rotation_z(FRAC_PI_2), [0.5, 0.5], [-0.5, -0.5]),
    ] {
        let picture = studio.shoot(move |world| {
            world.spawn(Light::directional(PI).color(RED).direction(Vec3::NEG_X))?;
            world.spawn(Light::directional(PI).color(GREEN).direction(Vec3::NEG_Y))?;
            world.spawn((sprite, Transform::IDENTITY.rotation(turn))).map(drop)
        })?;
        assert_sees(&picture, red, [FRAC_1_SQRT_2, 0.0, 0.0]);
        assert_sees(&picture, green, [0.0, FRAC_1_SQRT_2, 0.0]);
    }
    Ok(())
}

#[test]
fn lamps_layers_shadows_and_masks_apply_and_its_neighbours_stay_unlit() -> Result<()> {
    let picture = Studio::new()?.shoot(|world| {
        let (other, plain) = (world.layer("other")?, Sprite::new(facets()?.atlas));
        world.spawn(Light::ambient(1.0).layers(other))?;
        world.spawn(Light::directional(2.0).color(RED).direction(Vec3::NEG_Z).shadows(Shadows::new().reach(20.0)))?;
        world.spawn((Light::point(25.0).color(BLUE), Transform::at(0.5, 0.5, 5.0)))?;
        world.spawn(card(0.6, [-0.5, 0.5, 11.0], Material::default()))?;
        world.spawn((facets()?, Mask::rect(Rect::new(-1.0, 0.0, 2.0, 1.0))?))?;
        world.spawn((plain.size(0.5, 0.5), Transform::at(1.5, 0.0, 0.0))).map(drop)
    })?;
    assert_sees(&picture, [0.5, 0.5], [2.0 / PI * FRAC_1_SQRT_2, 0.0, FRAC_1_SQRT_2 / PI]);
    assert_eq!(seen(&picture, -0.5, 0.5).x, 0.0);
    assert_grey(&picture, [0.5, -0.5], 0.0);
    assert_grey(&picture, [1.5, 0.0], 1.0);
    let odd = facets()?.normal_map(Texture::from_rgba(Size::new(1, 1), vec![0; 4])?);
    assert_refused(World::new().spawn(odd), ErrorCode::InvalidValue, "normal map is not 2x2");
    assert_refused(World::new().spawn(Mask::sprite(facets()?)), ErrorCode::InvalidValue, "normal map");
    Ok(())
}
