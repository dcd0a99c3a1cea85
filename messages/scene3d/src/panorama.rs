//! Pictures of every direction, which light a scene.

mod cube;
mod radiance;
mod studio;

use std::f32::consts::{PI, TAU};
use std::fmt;
use std::sync::{Arc, LazyLock};

use bytemuck::{cast_slice, pod_collect_to_vec};
use fourfold_core::scene_names;
use fourfold_core::scene_names::TextOr;
use fourfold_core::{Color, FileLimits, Result, Size, content_store, require, two_forms};
use fourfold_texture::PictureFile;
use fourfold_texture::check_pixels;
use glam::{Vec2, Vec3, Vec3A};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use serde_bytes::ByteBuf;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use cube::Cube;
pub use radiance::Radiance;

struct Picture {
    id: u64,
    size: Size,
    pixels: Vec<Vec3>,
    radiance: Radiance,
    /// What it was decoded from, which is what a saved scene holds.
    file: Option<Arc<Vec<u8>>>,
}

/// A picture of every direction, in linear light, for an [`Environment`](crate::Environment). Clones share the data.
///
/// Making one blurs it for every roughness, which takes about a second for a large one, so do that outside a step.
#[derive(Clone)]
pub struct Panorama(Option<Shared>);

#[derive(Clone)]
struct Shared(Arc<Picture>);

impl Panorama {
    /// A grey room with a few soft lamps, which is built in. Its mean luminance is about 0.4.
    pub const fn studio() -> Self {
        Self(None)
    }

    /// From the bytes of an equirectangular picture: a Radiance `.hdr` file, or a PNG, JPEG or WebP, which is taken as
    /// sRGB. `Asset::load` reads the file itself.
    ///
    /// # Errors
    ///
    /// The picture is damaged, or is past the default [`FileLimits`].
    pub fn decode(bytes: &[u8]) -> Result<Self> {
        Self::of_picture(PictureFile::open(Arc::new(bytes.to_vec()), &FileLimits::default())?)
    }

    #[doc(hidden)]
    pub fn of_picture(file: PictureFile) -> Result<Self> {
        let image = file.decode()?;
        let (size, is_linear) = (Size::new(image.width(), image.height()), image.as_flat_samples_f32().is_some());
        let light = |&[r, g, b]: &[f32; 3]| {
            let Color { r, g, b, .. } = if is_linear { Color::linear(r, g, b) } else { Color::srgb(r, g, b) };
            Vec3::new(r, g, b)
        };
        let pixels = image.into_rgb32f().as_chunks().0.iter().map(light).collect();
        Ok(Self(Some(Shared::new(size, pixels, Some(file.bytes))?)))
    }

    /// The file that it was decoded from, or else its content in a content store.
    #[doc(hidden)]
    pub fn file(&self) -> Result<Arc<Vec<u8>>> {
        let picture = self.0.as_ref().and_then(|shared| shared.0.file.clone());
        picture.map_or_else(|| content_store::content_of(self).map(Arc::new), Ok)
    }

    /// From rows of red, green and blue, from straight up to straight down. The middle of a row is -Z, and +X is a
    /// quarter to its right.
    pub fn from_pixels(size: Size, pixels: Vec<Vec3>) -> Result<Self> {
        Ok(Self(Some(Shared::new(size, pixels, None)?)))
    }

    #[doc(hidden)]
    pub fn id(&self) -> u64 {
        self.0.as_ref().map_or(0, |shared| shared.0.id)
    }

    #[doc(hidden)]
    pub fn radiance(&self) -> &Radiance {
        static STUDIO: LazyLock<Radiance> = LazyLock::new(|| Radiance::new(Cube::from_fn(128, studio::light)));
        self.0.as_ref().map_or_else(|| &*STUDIO, |shared| &shared.0.radiance)
    }
}

impl Shared {
    fn new(size: Size, pixels: Vec<Vec3>, file: Option<Arc<Vec<u8>>>) -> Result<Self> {
        check_pixels("a panorama", size)?;
        let (width, height) = (size.width as usize, size.height as usize);
        require!(pixels.len() == width * height, "a panorama of {size} cannot have {} pixels", pixels.len());
        require!(
            pixels.iter().all(|pixel| pixel.is_finite() && pixel.min_element() >= 0.0),
            "a pixel of the panorama is negative or not finite"
        );
        let towards = |way: Vec3A| {
            let share = Vec2::new(libm::atan2f(way.x, -way.z) / TAU + 1.5, libm::acosf(way.y.clamp(-1.0, 1.0)) / PI);
            let at = (share * size.as_vec2() - 0.5).max(Vec2::ZERO);
            cube::bilinear(at, |x, y| pixels[y.min(height - 1) * width + x % width].into())
        };
        // A cube as fine as the picture is halved down to size, so that a small sun keeps all of its light.
        let mut cube = Cube::from_fn((width / 4).next_power_of_two().clamp(32, 2048), towards);
        while cube.side > 512 {
            cube = cube.halved();
        }
        let id = xxh3_64_with_seed(cast_slice(&pixels), size.width.into());
        Ok(Self(Arc::new(Picture { id, size, radiance: Radiance::new(cube), pixels, file })))
    }
}

impl Serialize for Shared {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        content_store::store_content(
            self,
            self.0.id,
            || size_of_val(&*self.0.pixels),
            || (self.0.size, crate::mesh::bytes(&self.0.pixels)),
            serializer,
        )
    }
}

impl<'de> Deserialize<'de> for Shared {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let build = |(size, bytes): (Size, ByteBuf)| Panorama::from_pixels(size, pod_collect_to_vec(&bytes));
        content_store::fetch(deserializer, build)?.0.ok_or_else(|| de::Error::custom("the panorama has no picture"))
    }
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Panorama")]
struct Plain(Option<Shared>);

#[derive(Serialize, Deserialize)]
enum BuiltIn {
    Studio {},
}

impl Panorama {
    fn written(&self) -> TextOr<BuiltIn> {
        let key = |shared: &Shared| TextOr::Text(scene_names::name(|naming| naming.asset(shared.0.id, self)));
        self.0.as_ref().map_or(TextOr::Or(BuiltIn::Studio {}), key)
    }
}

two_forms!(Panorama, Plain, Panorama::written, |written| match written {
    TextOr::Text(key) => scene_names::asset(&key),
    TextOr::Or(BuiltIn::Studio {}) => Ok(Panorama::studio()),
});

impl PartialEq for Panorama {
    fn eq(&self, other: &Self) -> bool {
        self.id() == other.id()
    }
}

impl fmt::Debug for Panorama {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Some(shared) => write!(f, "Panorama({})", shared.0.size),
            None => f.write_str("Panorama(studio)"),
        }
    }
}
