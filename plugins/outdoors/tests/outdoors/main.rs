//! The outdoors, checked against closed forms and against the engine's own ray casts and pictures.

mod files;
mod land;
mod pictures;
mod water;
mod weather;

use std::fmt::Debug;
use std::sync::LazyLock;

use fourfold::prelude::*;
use fourfold::{ErrorCode, Result};
use fourfold_outdoors::{Terrain, Woods};
use image::{ImageBuffer, ImageFormat, Luma};

/// Its land is made once for all the tests.
fn region() -> Terrain {
    static REGION: LazyLock<Terrain> = LazyLock::new(|| {
        let terrain = Terrain::region(7);
        terrain.land().map(|_| terrain).unwrap()
    });
    REGION.clone()
}

/// A 16-bit PNG. `level` is given each pixel's place, from 0 to 1 each way.
fn height_image(width: u32, height: u32, level: impl Fn(Vec2) -> f32) -> Texture {
    let pixel = |x, y| {
        Luma([
            (level(Vec2::new(x as f32 / (width - 1) as f32, y as f32 / (height - 1) as f32)) * 65_535.0).round() as u16
        ])
    };
    let mut bytes = std::io::Cursor::new(Vec::new());
    ImageBuffer::from_fn(width, height, pixel).write_to(&mut bytes, ImageFormat::Png).unwrap();
    Texture::decode(bytes.get_ref()).unwrap()
}

/// Level ground with nothing on it.
fn plain(side: f32, height: f32) -> Terrain {
    Terrain::from_image(height_image(33, 33, |_| 0.0), side, height..height).woods(Woods::new(0)).grass(0.0)
}

fn flat(point: Vec3) -> Vec2 {
    Vec2::new(point.x, point.z)
}

fn at_height(place: Vec2, height: f32) -> Vec3 {
    Vec3::new(place.x, height, place.y)
}

#[track_caller]
fn assert_refused<T: Debug>(result: Result<T>, words: &str) {
    let error = result.unwrap_err();
    assert!(error.code() == ErrorCode::InvalidValue && format!("{error:#}").contains(words), "{error:#}");
}
