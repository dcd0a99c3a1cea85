//! Textures: pixels, picture files, stacks and live pictures.

mod texture;

pub use texture::{
    ColorSpace, Feed, Filter, LiveTexture, PictureFile, Sampling, StackKind, Texture, TextureStack, Wrap, check_pixels,
};
