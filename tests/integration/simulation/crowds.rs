//! What is done for many nodes at once gives what doing it for each would.

use std::collections::BTreeSet;

use fourfold::Result;
use fourfold::prelude::*;
use fourfold_core::{Hierarchy, SlotSet};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::render::page_2d::{BLUE, CLEAR, GREEN, Page2d, RED, color, square};

const SLOTS: u32 = 200;

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(9), failure_persistence: None, ..Default::default() })]

    #[test]
    fn a_change_reaches_each_descendant_once_and_after_its_parent_whatever_their_slots(
        links in prop::collection::vec((0..SLOTS, prop::option::weighted(0.9, 0..SLOTS)), 0..500),
        changed in prop::collection::btree_set(0..SLOTS, 0..40),
    ) {
        let (mut tree, mut dirty, mut visited) = (Hierarchy::default(), SlotSet::default(), BTreeSet::new());
        tree.grow(SLOTS as usize);
        for (slot, parent) in links {
            if parent.is_none_or(|parent| tree.lineage(parent).all(|above| above != slot)) {
                tree.set_parent(slot, parent);
            }
        }
        let below: BTreeSet<_> = (0..SLOTS).filter(|&slot| tree.lineage(slot).any(|it| changed.contains(&it))).collect();
        changed.iter().for_each(|&slot| dirty.insert(slot));
        tree.propagate(&mut dirty, |slot, parent| {
            assert_eq!(parent, tree.parent(slot));
            assert!(parent.is_none_or(|parent| visited.contains(&parent) == below.contains(&parent)));
            assert!(visited.insert(slot));
        });
        prop_assert_eq!((visited, dirty.len()), (below, 0));
    }

    #[test]
    fn a_matrix_has_the_bits_of_glams(turn in prop::array::uniform3(-7.0..7.0_f32)) {
        let rotation = Quat::from_scaled_axis(turn.into());
        prop_assert_eq!(Transform::IDENTITY.rotation(rotation).matrix(), fourfold::glam::Affine3A::from_quat(rotation));
    }
}

/// A tile for each pixel of the page, and as many again above it. Few change at a time, and they are far apart.
#[test]
fn a_few_changes_all_over_a_large_scene_show_and_nothing_else_does() -> Result<()> {
    let home = |index: usize| Vec3::new((index % 64) as f32 - 31.5, (index / 64) as f32 - 31.5, 0.0);
    let (mut page_2d, tile) = (Page2d::with(|builder| builder.antialias(false))?, Mesh::cuboid(1.0, 1.0, 0.1));
    let paint = |index: usize| [RED, GREEN, BLUE][index % 3];
    let tile = move |index| (Transform::from(home(index)), tile.clone(), Material::unlit(color(paint(index))));
    let nodes =
        page_2d.runtime.edit(move |world| (0..8192).map(|it| world.spawn(tile(it))).collect::<Result<Vec<_>>>())??;
    page_2d.change(|world| world.spawn(Camera::screen(fourfold::ScreenOrigin::Center)).map(drop))?;
    let mut expected: Vec<_> = (0..4096).map(paint).collect();

    for (round, first) in [3, 17, 29, 41, 53].into_iter().enumerate() {
        let chosen: Vec<usize> = (first..4096).step_by(61).collect();
        chosen.iter().for_each(|&it| expected[it] = [CLEAR, paint(it + 4096), paint(it), CLEAR, CLEAR][round]);
        let nodes = nodes.clone();
        let page = page_2d.change(move |world| {
            chosen.into_iter().try_for_each(|index| match round {
                0 => world.teleport(nodes[index], Transform::at(500.0, 0.0, 0.0)),
                1 => world.teleport(nodes[index + 4096], Transform::from(home(index) + Vec3::Z)),
                2 => world.teleport(nodes[index], Transform::from(home(index)).scale(Vec3::new(-1.0, 1.0, 1.0))),
                3 => world.insert(nodes[index], Layers::NONE),
                _ => world.despawn(nodes[index]),
            })
        })?;
        for (index, wanted) in expected.iter().enumerate() {
            assert_eq!(page.at(index as i32 % 64 - 32, index as i32 / 64 - 32), *wanted, "round {round}, tile {index}");
        }
    }
    Ok(())
}

#[test]
fn a_blended_mesh_keeps_its_turn_among_like_shapes() -> Result<()> {
    let page = Page2d::new()?.scene(|world| {
        let sheet = Parent(world.spawn(Space::Plane)?);
        world.spawn((sheet, square(30.0, RED)))?;
        let glass = Material::unlit(color(GREEN)).alpha_mode(fourfold::AlphaMode::Blend);
        world.spawn((sheet, Mesh::cuboid(20.0, 20.0, 0.0), glass))?;
        world.spawn((sheet, square(10.0, BLUE))).map(drop)
    })?;
    assert_eq!([12, 7, 2].map(|x| page.at(x, 0)), [RED, GREEN, BLUE]);
    Ok(())
}
