//! Packages, and the assets in them.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| fourfold_fuzz::open(bytes));

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, room: usize, seed: u32| {
    fourfold_fuzz::mutate_entry(data, size, room, seed)
});
