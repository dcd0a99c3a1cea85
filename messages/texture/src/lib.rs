//! Textures: pixels, picture files, stacks and live pictures.

mod texture;

pub use texture::{
    BlockFormat, Blocks, ColorSpace, Feed, Filter, LiveTexture, Mipmaps, PictureFile, Sampling, StackKind, Texture,
    TextureStack, Wrap, check_pixels,
};
