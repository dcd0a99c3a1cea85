//! Pictures of 2D content on a transparent page of 64 by 64, where a unit is a pixel and alpha is coverage.

use std::sync::mpsc::{Receiver, channel};

use fourfold::prelude::*;
use fourfold::{Builder, Bundle, Filter, Path, Result, ScreenOrigin, Screenshot, Texture};

pub(crate) const RED: [u8; 4] = [255, 0, 0, 255];
pub(crate) const GREEN: [u8; 4] = [0, 255, 0, 255];
pub(crate) const BLUE: [u8; 4] = [0, 0, 255, 255];
pub(crate) const WHITE: [u8; 4] = [255; 4];
pub(crate) const CLEAR: [u8; 4] = [0; 4];

pub(crate) fn color([r, g, b, a]: [u8; 4]) -> Color {
    Color::hex(u32::from_be_bytes([0, r, g, b])).alpha(f32::from(a) / 255.0)
}

pub(crate) fn square(side: f32, paint: [u8; 4]) -> Shape2d {
    Shape2d::filled(Path::rectangle(side, side).unwrap(), color(paint))
}

/// Red and green, over blue and white.
pub(crate) fn quarters() -> Texture {
    Texture::from_rgba(Size::new(2, 2), [RED, GREEN, BLUE, WHITE].concat()).unwrap().filter(Filter::Nearest)
}

pub(crate) struct Page2d {
    pub(crate) runtime: Runtime,
    pub(crate) warnings: Receiver<String>,
}

impl Page2d {
    pub(crate) fn new() -> Result<Self> {
        Self::with(|builder| builder)
    }

    pub(crate) fn with(adjust: impl FnOnce(Builder) -> Builder) -> Result<Self> {
        let (mut world, clear, (warn, warnings)) = (World::new(), Color::TRANSPARENT, channel());
        world.set_environment(Environment::default().background(clear, clear))?;
        world.set_paused(true);
        let builder =
            crate::render::pictures::builder(world).on_warning(move |warning| _ = warn.send(warning.to_string()));
        Ok(Self { runtime: adjust(builder).start()?, warnings })
    }

    /// Empties the scene, and draws another. Unless that has a camera, it gets one with the origin in the middle.
    pub(crate) fn scene(&mut self, build: impl FnOnce(&mut World) -> Result<()> + Send + 'static) -> Result<Page> {
        self.change(|world| {
            for node in world.nodes().collect::<Vec<_>>() {
                _ = world.despawn(node);
            }
            build(world)?;
            if world.camera().is_none() {
                world.spawn(Camera::screen(ScreenOrigin::Center))?;
            }
            Ok(())
        })
    }

    pub(crate) fn show(&mut self, bundle: impl Bundle + Send + 'static) -> Result<Page> {
        self.scene(|world| world.spawn(bundle).map(drop))
    }

    pub(crate) fn change(&mut self, change: impl FnOnce(&mut World) -> Result<()> + Send + 'static) -> Result<Page> {
        self.runtime.edit(change)??;
        self.runtime.screenshot().map(Page)
    }
}

#[derive(PartialEq)]
pub(crate) struct Page(pub(crate) Screenshot);

impl Page {
    /// The pixel above and right of a place, from the middle with +Y up.
    pub(crate) fn at(&self, x: i32, y: i32) -> [u8; 4] {
        let Size { width, height } = self.0.size();
        let pixel = self.0.pixel((width as i32 / 2 + x) as u32, (height as i32 / 2 - 1 - y) as u32).unwrap();
        if pixel[3] == 0 { CLEAR } else { pixel }
    }

    /// How many pixels are covered.
    pub(crate) fn area(&self) -> f32 {
        self.0.rgba().chunks(4).map(|pixel| f32::from(pixel[3]) / 255.0).sum()
    }

    /// The pixels that are over half covered, from the middle with +Y up.
    pub(crate) fn inked(&self) -> impl Iterator<Item = Vec2> {
        let Size { width, height } = self.0.size();
        let places = (0..height).flat_map(move |y| (0..width).map(move |x| Vec2::new(x as f32, y as f32) + 0.5));
        let inked = places.zip(self.0.rgba().chunks(4)).filter(|(_, pixel)| pixel[3] > 127);
        inked.map(|(place, _)| (place - self.0.size().as_vec2() / 2.0) * Vec2::new(1.0, -1.0))
    }

    pub(crate) fn bounds(&self) -> fourfold::Rect {
        fourfold::Rect::enclosing(self.inked()).expect("something is drawn").grown(0.5)
    }

    #[track_caller]
    pub(crate) fn assert_has(&self, expected: &[(i32, i32, [u8; 4])]) {
        for &(x, y, wanted) in expected {
            let found = self.at(x, y);
            let is_near = found.iter().zip(wanted).all(|(found, wanted)| found.abs_diff(wanted) <= 3);
            assert!(is_near, "({x}, {y}) is {found:?}, and not {wanted:?}");
        }
    }

    #[track_caller]
    pub(crate) fn assert_area(&self, expected: f32) {
        assert!((self.area() - expected).abs() <= 0.5 + expected * 0.005, "{} is not {expected}", self.area());
    }
}

/// The share of pixels in which a premultiplied channel differs by more than `slack`.
pub(crate) fn share_unlike(a: &[u8], b: &[u8], slack: u32) -> f32 {
    assert_eq!(a.len(), b.len());
    let weigh = |pixel: &[u8]| [pixel[0], pixel[1], pixel[2], 255].map(|it| u32::from(it) * u32::from(pixel[3]) / 255);
    let differs = |(a, b): &(&[u8], &[u8])| weigh(a).into_iter().zip(weigh(b)).any(|(a, b)| a.abs_diff(b) > slack);
    a.chunks(4).zip(b.chunks(4)).filter(differs).count() as f32 / (a.len() / 4) as f32
}
