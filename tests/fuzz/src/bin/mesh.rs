//! OBJ, STL, PLY and COLLADA. Whatever opens must smooth, spawn and export.

#![no_main]

use fourfold_models::Model;
use fourfold_world::World;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    for model in [".obj", ".stl", ".ply", ".dae"].into_iter().filter_map(|it| fourfold_fuzz::load::<Model>(bytes, it)) {
        World::new().spawn_model(&model.smoothed(0.5), ()).unwrap();
        model.to_glb().unwrap();
    }
});
