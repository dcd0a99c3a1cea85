//! How much a file may ask for.

/// How much a file may ask for. Each limit is checked before the memory is taken.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub struct FileLimits {
    /// The bytes in one file. The default is 2 GiB.
    pub file_bytes: u64,
    /// The bytes in an SVG file, which takes far more memory than its size. The default is 64 MiB.
    pub svg_bytes: u64,
    /// The pixels in one picture. The default is 16,384 by 8,192.
    pub pixels: u64,
    /// The bytes that one load may make by decompressing and by decoding pictures, and those that opening a scene may
    /// make of primitives and blank textures. The default is
    /// 8 GiB.
    pub unpacked_bytes: u64,
    /// Beyond its first 64 MiB, how many bytes a load may decompress for each that it has read. The default is 256.
    pub expansion: u32,
    /// The nodes in a scene or a model. The default is 8,388,608. An SVG can have a million at most.
    pub nodes: usize,
    /// How deep JSON and XML may nest. The default is 256. Each level takes some of the reading thread's stack.
    pub nesting: u32,
}

impl Default for FileLimits {
    fn default() -> Self {
        Self {
            file_bytes: 2 << 30,
            svg_bytes: 64 << 20,
            pixels: 1 << 27,
            unpacked_bytes: 8 << 30,
            expansion: 256,
            nodes: 1 << 23,
            nesting: 256,
        }
    }
}
