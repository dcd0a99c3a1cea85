//! Scenes in JSON.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| fourfold_fuzz::open(bytes));

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, room: usize, seed: u32| {
    fourfold_fuzz::mutate_json(data, size, room, seed)
});
