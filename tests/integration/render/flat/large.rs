//! Long strokes, hollow shapes and masks of many parts, which are drawn by shortcuts, against a plain scan conversion.

use std::f32::consts::TAU;

use fourfold::glam::Affine2;
use fourfold::prelude::*;
use fourfold::{Mask, Path, Result};

use crate::render::page_2d::*;

const SIDE: usize = 400;
const HALF_WHITE: [u8; 4] = [255, 255, 255, 128];

/// The share of each pixel that polygons cover by the even-odd rule, from 32 lines through each row.
fn scan(polygons: &[Vec<Vec2>], place: Transform) -> Vec<f32> {
    let mut crossings = vec![Vec::new(); SIDE * 32];
    let pixel = |point: Vec2| {
        place.matrix().transform_point3(point.extend(0.0)).truncate() * Vec2::new(1.0, -1.0) + SIDE as f32 / 2.0
    };
    for polygon in polygons {
        for (index, &corner) in polygon.iter().enumerate() {
            let (a, b) = (pixel(corner), pixel(polygon[(index + 1) % polygon.len()]));
            let [first, end] = [a.y.min(b.y), a.y.max(b.y)].map(|y| ((y * 32.0 - 0.5).ceil() as usize).min(SIDE * 32));
            (first..end).for_each(|line| {
                crossings[line].push(a.x + (b.x - a.x) * ((line as f32 + 0.5) / 32.0 - a.y) / (b.y - a.y))
            });
        }
    }
    let mut shares = vec![0.0; SIDE * SIDE];
    for (line, xs) in crossings.iter_mut().enumerate() {
        xs.sort_by(f32::total_cmp);
        for &[from, to] in xs.as_chunks().0 {
            for x in from as usize..(to.ceil() as usize).min(SIDE) {
                shares[line / 32 * SIDE + x] += (to.min(x as f32 + 1.0) - from.max(x as f32)) / 32.0;
            }
        }
    }
    shares
}

#[track_caller]
fn assert_covers(page: &Page, shares: &[f32], what: &str) {
    let errors = page.0.rgba().chunks(4).zip(shares).map(|(pixel, share)| (f32::from(pixel[3]) / 128.0 - share).abs());
    let (pixel, worst) = errors.enumerate().max_by(|a, b| a.1.total_cmp(&b.1)).unwrap();
    assert!(worst < 0.2, "{what} is {worst} off at ({}, {})", pixel % SIDE, pixel / SIDE);
    let area = shares.iter().sum::<f32>() * 128.0 / 255.0;
    assert!(area > 5.0 && (page.area() / area - 1.0).abs() < 0.01, "{what} covers {}, and not {area}", page.area());
}

/// There along one curve, and back along another.
fn ribbon(steps: usize, curve: impl Fn(f32, f32) -> Vec2) -> Vec<Vec2> {
    let along = |side| (0..=steps).map(move |step| (step as f32 / steps as f32, side));
    along(0.0).chain(along(1.0).rev()).map(|(share, side)| curve(share, side)).collect()
}

fn places() -> [Transform; 4] {
    let turned =
        |angle, x, y| Transform::at(0.3, -0.4, 0.0).rotation(Quat::from_rotation_z(angle)).scale(Vec3::new(x, y, 1.0));
    [Transform::IDENTITY, turned(0.0, -3.0, 0.4), turned(0.7, 1.3, 1.3), turned(2.0, 0.4, 0.4)]
}

#[test]
fn long_and_hollow_shapes_cover_each_pixel_as_a_scan_does_with_no_seam() -> Result<()> {
    let corner = |x: f32, y: f32| {
        [[-x, -y], [x, -y], [x, y], [0.0, y], [0.0, y - 2.5], [x - 2.5, y - 2.5], [x - 2.5, 2.5 - y], [-x, 2.5 - y]]
    };
    let shapes = [
        ("a diagonal", ribbon(1, |t, side| Vec2::new(t * 360.0 - 180.0 + side * 3.0, t * 300.0 - 150.0))),
        ("a chart", ribbon(4000, |t, side| Vec2::new(t * 380.0 - 190.0, (t * 50.0).sin() * t * 120.0 + side * 24.0))),
        ("an arc", ribbon(300, |t, side| Vec2::from_angle(t * TAU * 0.95) * (140.0 + side * 4.0))),
        ("a spiral", ribbon(3000, |t, side| Vec2::from_angle(t * TAU * 6.0) * (10.0 + t * 170.0 + side * 6.0))),
        ("level lines", corner(50.0, 150.25).map(Vec2::from).into()),
    ];
    for needs_samples in [false, true] {
        let mut page_2d = Page2d::with(|builder| builder.size(Size::new(SIDE as u32, SIDE as u32)))?;
        if needs_samples {
            page_2d.show(Sprite::new(quarters()))?;
        }
        for (what, polygon) in &shapes {
            let shape = Shape2d::filled(Path::polygon(polygon.clone())?, color(HALF_WHITE));
            for place in places() {
                assert_covers(
                    &page_2d.show((place, shape.clone()))?,
                    &scan(std::slice::from_ref(polygon), place),
                    what,
                );
            }
        }
    }
    Ok(())
}

#[test]
fn a_mask_of_many_parts_lets_each_through() -> Result<()> {
    let mut page_2d = Page2d::with(|builder| builder.size(Size::new(SIDE as u32, SIDE as u32)))?;
    let triangle = [[0.0, 0.0], [9.0, 2.0], [3.0, 8.0]].map(Vec2::from);
    let places_of_parts = (0..400).map(|index| index * 173 % 400).map(|cell| {
        Affine2::from_angle_translation(cell as f32, Vec2::new((cell % 20) as f32, (cell / 20) as f32) * 24.0 - 230.0)
    });
    let polygons =
        Vec::from_iter(places_of_parts.clone().map(|it| triangle.map(|corner| it.transform_point2(corner)).to_vec()));
    let part = Mask::shape(Shape2d::filled(Path::polygon(triangle)?, Color::WHITE));
    let mask = places_of_parts.map(|it| part.clone().transformed(it)).reduce(Mask::and).unwrap();
    for (place, mask) in places().into_iter().zip([mask.clone(), mask.clone().by_luminance(), mask.clone(), mask]) {
        let page = page_2d.scene(move |world| {
            let parent = Parent(world.spawn((place, mask))?);
            world.spawn((parent, square(2000.0, HALF_WHITE))).map(drop)
        })?;
        assert_covers(&page, &scan(&polygons, place), "the mask");
    }
    Ok(())
}
