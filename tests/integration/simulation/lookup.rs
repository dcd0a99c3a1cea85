//! Names, tags, ids, layers, metadata and selectors.

use fourfold::prelude::*;
use fourfold::{ErrorCode, Result};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::support::*;

#[test]
fn the_indexes_follow_renames_and_despawns() -> Result<()> {
    let mut world = World::new();
    let a = world.spawn((Name::new("bearing"), Tag::new("hot"), Tag::new("sensor"), StableId::new("b-1")))?;
    let b = world.spawn((Name::new("bearing"), Tag::new("sensor")))?;
    assert_eq!(world.find_by_name("bearing").collect::<Vec<_>>(), [a, b]);
    assert_eq!(world.tags(a)?.collect::<Vec<_>>(), ["hot", "sensor"]);
    assert_refused(world.insert(b, StableId::new("b-1")), ErrorCode::InvalidSceneGraph, "belongs to");

    world.insert(b, Name::new("shaft"))?;
    assert!(world.remove_tag(b, "sensor")?);
    assert_eq!((world.find_by_id("b-1"), world.find_by_tag("sensor").collect::<Vec<_>>()), (Some(a), vec![a]));
    world.despawn(a)?;
    assert_eq!(
        world.find_by_name("bearing").chain(world.find_by_tag("sensor")).chain(world.find_by_id("b-1")).count(),
        0
    );
    assert_eq!(world.find_by_name("shaft").collect::<Vec<_>>(), [b]);
    Ok(())
}

#[test]
fn a_world_has_sixty_four_named_layers() -> Result<()> {
    let mut world = World::new();
    let (gizmos, debris) = (world.layer("gizmos")?, world.layer("debris")?);
    assert_eq!((world.layer("gizmos")?, world.layer("default")?), (gizmos, Layers::DEFAULT));
    let node = world.spawn(debris | Layers::DEFAULT)?;
    assert_eq!(world.layer_names(world.layers(node)?).collect::<Vec<_>>(), ["default", "debris"]);
    (3..64).try_for_each(|number| world.layer(&number.to_string()).map(drop))?;
    assert_refused(world.layer("one more"), ErrorCode::InvalidValue, "64");
    Ok(())
}

#[test]
fn selectors_match_as_in_css() -> Result<()> {
    let mut world = World::new();
    let (mesh, gizmos) = (Mesh::sphere(1.0), world.layer("gizmos")?);
    let motor = world.spawn((StableId::new("motor-01"), Health(1)))?;
    let rotor =
        world.spawn((Parent(motor), mesh.clone(), Tag::new("dynamic"), Body::dynamic(), Name::new("left rötor")))?;
    let blade = world.spawn((Parent(rotor), mesh.clone(), Tag::new("dynamic")))?;
    let arrow = world.spawn((mesh, gizmos))?;
    world.set_visible(blade, false)?;
    world.set_metadata(rotor, "poles", 4)?;
    world.set_metadata(arrow, "poles", "none")?;
    world.set_metadata(blade, "spare", true)?;
    for (selector, expected) in [
        ("*", vec![motor, rotor, blade, arrow]),
        ("Mesh.dynamic[visible=true]", vec![rotor]),
        ("#motor-01 Mesh", vec![rotor, blade]),
        ("#motor-01>Mesh", vec![rotor]),
        (" Health > * > .dynamic ", vec![blade]),
        ("[layer=gizmos], Health", vec![motor, arrow]),
        ("[ name = 'left rötor' ][authority=physics]", vec![rotor]),
        ("[poles]", vec![rotor, arrow]),
        ("[poles=4.0], [spare=true]", vec![rotor, blade]),
        ("[poles=none][enabled]", vec![arrow]),
        ("Unheard, .of", vec![]),
    ] {
        assert_eq!(world.select(selector)?, expected, "{selector}");
    }
    Ok(())
}

#[test]
fn a_bad_selector_says_what_was_expected_and_where() {
    let long = "a ".repeat(600);
    for (selector, words) in [
        ("", "column 1"),
        ("Mesh.", "a tag at column 6"),
        ("Mesh >", "column 7"),
        ("[visible=yes]", "`true` or `false`"),
        ("[name='x]", "closing quote"),
        ("[authority=me]", "an authority"),
        ("[a=b", "`]`"),
        ("Mesh:first", "column 5"),
        (&long, "limit of 1024"),
    ] {
        assert_refused(World::new().select(selector), ErrorCode::InvalidSelector, words);
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(4), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_text_is_a_selector_or_an_error(text in r#"[aé.#*,>='" \[\]]{0,12}"#) {
        let found = World::new().select(&text);
        prop_assert!(found.map_or_else(|error| error.code() == ErrorCode::InvalidSelector, |nodes| nodes.is_empty()));
    }
}
