//! Selectors.

#![no_main]

use fourfold_world::{Name, Parent, StableId, Tag, World};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let mut world = World::new();
    let top = world.spawn((Name::new("a"), Tag::new("b"))).unwrap();
    world.spawn((Parent(top), StableId::new("c"))).unwrap();
    _ = world.select(text);
});
