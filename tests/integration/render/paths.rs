//! Paths, against plane geometry.

use std::f32::consts::{FRAC_PI_2, PI, TAU};

use fourfold::glam::Affine2;
use fourfold::prelude::*;
use fourfold::{Cap, ErrorCode, FillRule, Join, Path, PathOperation, Result, Segment, Stroke, StrokeAlign};
use proptest::prelude::*;

use crate::render::pictures::{assert_sees, dark_world, draw};
use crate::support::*;

const FINE: f32 = 1e-5;

#[track_caller]
fn assert_close(found: f32, expected: f32) {
    assert!((found - expected).abs() <= 3e-4 * expected.abs().max(1.0), "{found} is not {expected}");
}

/// The area of its triangles, where one that faces away counts against it.
fn meshed(path: &Path, tolerance: f32) -> f32 {
    path.to_mesh(tolerance).map_or(0.0, |mesh| {
        let corners: Vec<Vec3> = mesh.positions().collect();
        let triangles = mesh
            .indices()
            .as_chunks()
            .0
            .iter()
            .map(|triangle: &[u32; 3]| triangle.map(|corner| corners[corner as usize]));
        triangles.map(|[a, b, c]| f64::from((b - a).cross(c - a).z) / 2.0).sum::<f64>() as f32
    })
}

fn pentagram() -> Result<Path> {
    Path::polygon((0..5).map(|corner| Vec2::from_angle(2.0 * TAU * corner as f32 / 5.0)))
}

#[test]
fn every_shape_has_the_length_and_area_of_its_formula_and_so_has_its_mesh() -> Result<()> {
    let parabola =
        Path::builder().move_to(Vec2::new(-1.0, 1.0)).quadratic_to(Vec2::NEG_Y, Vec2::ONE).close().build()?;
    let spike = (4.0 + 1.0 - 4.0 * (PI / 5.0).cos()).sqrt();
    for (path, length, area) in [
        (Path::circle(2.0)?, 4.0 * PI, 4.0 * PI),
        (Path::ellipse(2.0, 1.0)?, 9.688_448, TAU),
        (Path::rectangle(3.0, 2.0)?, 10.0, 6.0),
        (Path::rounded_rectangle(3.0, 2.0, [0.5; 4])?, 6.0 + PI, 5.0 + PI / 4.0),
        (Path::rounded_rectangle(3.0, 2.0, [99.0; 4])?, 2.0 + TAU, 2.0 + PI),
        (Path::regular_polygon(6, 2.0)?, 12.0, 6.0 * 3_f32.sqrt()),
        (Path::star(5, 2.0, 1.0)?, 10.0 * spike, 10.0 * (PI / 5.0).sin()),
        (Path::sector(2.0, 1.0, -FRAC_PI_2)?, 4.0 + PI, PI),
        (Path::ring(2.0, 1.0)?, 3.0 * TAU, 3.0 * PI),
        (Path::arc(1.0, 0.0, PI)?, PI, FRAC_PI_2),
        (Path::line(Vec2::ZERO, Vec2::new(3.0, 4.0))?, 5.0, 0.0),
        (parabola, 2.0 + 5_f32.sqrt() + 2_f32.asinh() / 2.0, 4.0 / 3.0),
    ] {
        assert_close(path.length(), length);
        [path.area(FINE)?, meshed(&path, FINE)].into_iter().for_each(|found| assert_close(found, area));
    }
    Ok(())
}

#[test]
fn points_tangents_nearest_places_and_bounds_are_those_of_the_curve() -> Result<()> {
    let circle = Path::circle(2.0)?;
    for angle in [0.0, 0.3, 2.0, 5.5] {
        let out = Vec2::from_angle(angle);
        for found in [circle.point_at(2.0 * angle).unwrap(), circle.nearest(out * 7.0).unwrap()] {
            assert_near(found.position.extend(found.distance), (out * 2.0).extend(2.0 * angle), 2e-4);
            assert!(found.tangent.abs_diff_eq(out.perp(), 1e-4) && found.normal().abs_diff_eq(-out, 1e-4));
        }
    }
    let stalled = Path::builder().cubic_to(Vec2::ZERO, Vec2::Y, Vec2::ONE).build()?;
    assert!(stalled.point_at(-1.0).unwrap().tangent.abs_diff_eq(Vec2::Y, 1e-5));
    let (low, high) = Path::ellipse(2.0, 1.0)?.bounds_under(Affine2::from_angle(PI / 4.0)).unwrap();
    assert!(high.abs_diff_eq(Vec2::splat(2.5_f32.sqrt()), 1e-5) && low.abs_diff_eq(-high, 1e-5));
    Ok(())
}

#[test]
fn the_two_fill_rules_differ_in_the_middle_of_a_pentagram_and_a_picture_shows_it() -> Result<()> {
    let (solid, hollow) = (pentagram()?, pentagram()?.with_fill_rule(FillRule::EvenOdd));
    assert_eq!(
        [&solid, &hollow].map(|star| [0.0, 0.7, 1.1].map(|x| star.contains(Vec2::X * x))),
        [[true, true, false], [false, true, false]]
    );
    assert_close(meshed(&solid, FINE), 1.122_57);
    assert_close(meshed(&hollow, FINE), 0.775_677);

    let (mut world, glass) = (dark_world(), Material::unlit(Color::WHITE.alpha(0.5)));
    world.spawn((Transform::at(-1.0, 1.0, 0.0), solid.to_mesh(1e-3)?, glass.clone()))?;
    world.spawn((Transform::at(1.0, 1.0, 0.0), hollow.to_mesh(1e-3)?, glass.clone()))?;
    let cross = Path::polyline([(-1.0, -1.0), (1.0, -1.0), (0.0, -0.3), (0.0, -1.8)].map(Vec2::from))?;
    world.spawn((cross.stroked(&Stroke::new(0.3), 1e-3)?.to_mesh(1e-3)?, glass))?;
    let (picture, _) = draw(world)?;
    for (place, shade) in
        [([-1.0, 1.0], 0.5), ([1.0, 1.0], 0.0), ([1.5, 1.0], 0.5), ([0.0, -1.0], 0.5), ([-0.6, -1.0], 0.5)]
    {
        assert_sees(&picture, place, [shade; 3]);
    }
    Ok(())
}

#[test]
fn edits_keep_the_shape_to_their_tolerance() -> Result<()> {
    let shape = Path::rounded_rectangle(4.0, 2.0, [1.0, 0.0, 0.5, 0.0])?;
    let gap = |other: &Path| {
        let places = (0..200).filter_map(|n| shape.point_at(shape.length() * n as f32 / 200.0));
        places.map(|place| other.nearest(place.position).unwrap().position.distance(place.position)).fold(0.0, f32::max)
    };
    let (cut, flat) = (shape.subdivided(8)?, shape.flattened(1e-4)?);
    assert!(gap(&cut) < 1e-5 && gap(&shape.reversed()?) < 1e-5 && gap(&flat) < 1.1e-4);
    assert!(
        flat.segments().iter().all(|segment| matches!(segment, Segment::Move(_) | Segment::Line(_) | Segment::Close))
    );
    for dense in [cut, flat] {
        let sparse = dense.simplified(0.01)?;
        assert!(
            sparse.segments().len() * 4 < dense.segments().len() && gap(&sparse) < 0.0102,
            "{sparse:?} {}",
            gap(&sparse)
        );
    }
    let line = Path::line(Vec2::ZERO, Vec2::X)?.reversed()?.transformed(Affine2::from_scale_angle_translation(
        Vec2::splat(2.0),
        0.0,
        Vec2::Y,
    ))?;
    assert_eq!(line.segments(), [Segment::Move(Vec2::new(2.0, 1.0)), Segment::Line(Vec2::Y)]);
    assert_eq!(serde_json::from_str::<Path>(&serde_json::to_string(&shape).unwrap()).unwrap(), shape);
    Ok(())
}

#[test]
fn boolean_operations_and_offsets_have_the_areas_of_their_formulas() -> Result<()> {
    let (first, second) =
        (Path::circle(1.0)?, Path::circle(1.0)?.reversed()?.transformed(Affine2::from_translation(Vec2::X))?);
    let lens = TAU / 3.0 - 3_f32.sqrt() / 2.0;
    use PathOperation::{Intersect, Subtract, Union, Xor};
    for (operation, area) in [(Union, TAU - lens), (Intersect, lens), (Subtract, PI - lens), (Xor, TAU - 2.0 * lens)] {
        assert_close(meshed(&first.combine(operation, &second, FINE)?, FINE), area);
    }
    let square = Path::rectangle(2.0, 2.0)?;
    for (distance, join, area) in [
        (1.0, Join::Miter, 16.0),
        (1.0, Join::Round, 12.0 + PI),
        (1.0, Join::Bevel, 14.0),
        (-0.5, Join::Round, 1.0),
        (-1.5, Join::Miter, 0.0),
        (0.0, Join::Round, 4.0),
    ] {
        assert_close(square.offset(distance, join, FINE)?.area(FINE)?, area);
    }
    assert_close(Path::ring(3.0, 2.0)?.offset(0.5, Join::Round, FINE)?.area(FINE)?, PI * (3.5 * 3.5 - 1.5 * 1.5));
    Ok(())
}

#[test]
fn strokes_cover_what_their_caps_joins_sides_and_dashes_say() -> Result<()> {
    let (line, square, wide) =
        (Path::line(Vec2::ZERO, Vec2::X * 10.0)?, Path::rectangle(10.0, 10.0)?, Stroke::new(2.0));
    for (path, stroke, area) in [
        (&line, wide.clone(), 20.0),
        (&line, wide.clone().cap(Cap::Square), 24.0),
        (&line, wide.clone().cap(Cap::Round), 20.0 + PI),
        (&line, wide.clone().dashed([3.0, 1.0], 0.0), 16.0),
        (&line, wide.clone().dashed([3.0], 2.0), 8.0),
        (&line, wide.clone().dashed([0.0, 4.0], 0.0).cap(Cap::Round), 3.0 * PI),
        (&line, Stroke::new(0.0), 0.0),
        (&square, wide.clone(), 80.0),
        (&square, wide.clone().join(Join::Round), 76.0 + PI),
        (&square, wide.clone().join(Join::Bevel), 78.0),
        (&square, wide.clone().miter_limit(1.4), 78.0),
        (&square, wide.clone().align(StrokeAlign::Inside), 64.0),
        (&square.reversed()?, wide.clone().align(StrokeAlign::Outside), 96.0),
        (&Path::circle(3.0)?, wide.clone(), 12.0 * PI),
    ] {
        let found = meshed(&path.stroked(&stroke, FINE)?, FINE);
        assert!((found - area).abs() < 0.01, "{stroke:?} covers {found}, not {area}");
    }
    Ok(())
}

#[test]
fn empty_paths_give_nothing_and_bad_ones_are_refused_with_the_cause() -> Result<()> {
    let (circle, line) = (Path::circle(1.0)?, Path::line(Vec2::ZERO, Vec2::X)?);
    for nothing in [
        Path::default(),
        Path::polygon([])?,
        Path::polyline([Vec2::ONE])?,
        Path::circle(0.0)?,
        Path::rectangle(0.0, 0.0)?,
    ] {
        assert_eq!(
            (nothing.length(), nothing.point_at(0.0), nothing.nearest(Vec2::X), nothing.contains(Vec2::ZERO)),
            (0.0, None, None, false)
        );
        assert!(
            nothing.offset(1.0, Join::Round, 0.1)?.is_empty()
                && circle.combine(PathOperation::Intersect, &nothing, 0.1)?.is_empty()
        );
        assert_eq!(
            nothing.simplified(0.1)?.subdivided(2)?.reversed()?.stroked(&Stroke::new(1.0), 0.1)?.area(0.1)?,
            0.0
        );
        assert_refused(nothing.to_mesh(0.1), ErrorCode::InvalidValue, "fills nothing");
    }
    for (refused, cause) in [
        (Path::line(Vec2::ZERO, Vec2::NAN), "segment 1"),
        (Path::circle(-1.0), "negative"),
        (Path::arc(1.0, f32::INFINITY, 1.0), "not finite"),
        (Path::star(usize::MAX, 2.0, 1.0), "limit"),
        (Path::ring(1.0, 2.0), "inner radius"),
        (circle.subdivided(usize::MAX), "limit"),
        (circle.flattened(0.0), "tolerance"),
        (circle.transformed(Affine2::from_scale(Vec2::splat(1e20))), "beyond"),
        (circle.stroked(&Stroke::new(0.1).dashed([1e-9], 0.0), 0.1), "dashes is over the limit"),
        (line.stroked(&Stroke::new(0.1).align(StrokeAlign::Inside), 0.1), "open contour"),
    ] {
        assert_refused(refused, ErrorCode::InvalidValue, cause);
    }
    Ok(())
}

fn scribble() -> impl Strategy<Value = Path> {
    // A coarse grid makes for shared points, cusps and lines that lie on each other.
    let point = || (0..5_i8, 0..5_i8).prop_map(|(x, y): (i8, i8)| Vec2::new(x.into(), y.into()));
    let segment = (0..8, point(), point(), point()).prop_map(|(kind, a, b, c)| match kind {
        0 => Segment::Move(a),
        1 => Segment::Close,
        2 => Segment::Quadratic(a, b),
        3 | 4 => Segment::Cubic(a, b, c),
        _ => Segment::Line(a),
    });
    let rule = prop_oneof![Just(FillRule::NonZero), Just(FillRule::EvenOdd)];
    (proptest::collection::vec(segment, 0..10), rule)
        .prop_map(|(segments, rule)| Path::from_segments(segments).unwrap().with_fill_rule(rule))
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 300, rng_seed: proptest::test_runner::RngSeed::Fixed(6), failure_persistence: None, ..Default::default() })]

    #[test]
    fn on_tangled_paths_areas_meshes_booleans_and_hit_tests_agree(first in scribble(), second in scribble()) {
        let area = |path: &Path| path.area(1e-3).unwrap();
        let [either, both] = [PathOperation::Union, PathOperation::Intersect].map(|operation| first.combine(operation, &second, 1e-3).unwrap());
        prop_assert!((area(&either) + area(&both) - area(&first) - area(&second)).abs() < 1e-3);
        prop_assert!((meshed(&first, 1e-3) - area(&first)).abs() < 1e-3);
        let stroke = first.stroked(&Stroke::new(0.4).join(Join::Round).cap(Cap::Round), 1e-3).unwrap();
        let grown = first.offset(0.3, Join::Round, 1e-3).unwrap();
        prop_assert!((area(&first.simplified(1e-3).unwrap()) - area(&first)).abs() < 0.1);
        for point in (0..49).map(|n| Vec2::new((n % 7) as f32 * 0.613 + 0.137, (n / 7) as f32 * 0.587 + 0.211)) {
            let gap = |path: &Path| path.nearest(point).map_or(f32::MAX, |nearest| nearest.position.distance(point));
            if gap(&either).min(gap(&both)) > 0.01 && gap(&first).min(gap(&second)) > 0.01 {
                prop_assert_eq!(both.contains(point), first.contains(point) && second.contains(point), "{} {:?}", point, [first.segments(), second.segments()]);
                prop_assert!(grown.contains(point) || !first.contains(point));
            }
            prop_assert!((gap(&first) - 0.2).abs() < 0.02 || first.length() == 0.0 || stroke.contains(point) || gap(&first) > 0.2, "{point}");
        }
    }
}

#[test]
fn a_hit_test_is_right_under_a_cubic_whose_height_is_really_a_quadratic() -> Result<()> {
    let path = Path::builder().line_to(Vec2::new(2.0, 3.0)).cubic_to(Vec2::Y, Vec2::X, Vec2::X * 4.0).build()?;
    assert_eq!([1.363, 2.1].map(|x| path.contains(Vec2::new(x, 0.211))), [true, false]);
    Ok(())
}
