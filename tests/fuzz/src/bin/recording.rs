//! Recordings, through the first steps of their replay.

#![no_main]

use fourfold_world::{Recording, Settings, Simulation, World};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut simulation = Simulation::new(World::new(), Settings::default(), None);
    let started = Recording::from_bytes(bytes).and_then(|it| simulation.replay(it)).and_then(|()| simulation.set_running(true));
    _ = started.is_ok() && (0..8).all(|_| !simulation.is_finished() && fourfold_fuzz::step(&mut simulation));
});

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, room: usize, seed: u32| {
    fourfold_fuzz::mutate_entry(data, size, room, seed)
});
