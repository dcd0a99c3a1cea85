//! SVG, for the CSS and the labels that are rewritten before usvg reads it.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| _ = fourfold_fuzz::load::<fourfold_svg::Drawing>(bytes, ".svg"));
