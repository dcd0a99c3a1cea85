//! Charts: what they keep, and where their lines are drawn.

use fourfold::glam::DVec2;

use super::*;
use crate::render::page_2d::{GREEN, Page, Page2d, RED, color};

fn xs(chart: &Chart) -> Vec<f64> {
    chart.series[0].points().iter().map(|point| point.x).collect()
}

#[test]
fn a_scrolling_chart_keeps_what_is_in_view_and_one_point_more() {
    let mut chart = Chart::new("Level").x(Axis::new("s").latest(2.5));
    (0..10).for_each(|second| chart.push(second.into(), [1.0, 2.0]));
    assert_eq!((xs(&chart), chart.series.len()), (vec![6.0, 7.0, 8.0, 9.0], 2));

    let mut chart = Chart::new("Level");
    (0..100_005).for_each(|second| chart.push(second.into(), [0.0]));
    assert_eq!((xs(&chart).len(), xs(&chart)[0]), (100_000, 5.0));
}

#[test]
fn a_chart_that_cannot_be_drawn_is_refused() -> Result<()> {
    let (mut world, code) = (World::new(), ErrorCode::InvalidValue);
    let chart = world.spawn(Chart::new("Level"))?;
    assert_refused(
        world.modify(chart, |it: &mut Chart| it.push(0.0, [1.0, f32::NAN])),
        code,
        "of series 1 is not finite",
    );
    assert_refused(world.modify(chart, |it: &mut Chart| it.push(0.0, [0.0; 17])), code, "over 16 series");
    assert_refused(world.set(chart, Chart::new("").y(Axis::new("bar").fixed(1.0..=1.0))), code, "\"bar\" is empty");
    assert_refused(world.set(chart, Chart::new("").x(Axis::new("s").latest(f64::NAN))), code, "\"s\" is empty");
    assert_eq!(world.get::<Chart>(chart)?, &Chart::new("Level"));
    Ok(())
}

/// The box round the pixels of a line's colour.
fn extent(page: &Page, ink: [u8; 4]) -> Rect {
    let is_inked = |place: &Vec2| {
        let found = page.at(place.x.floor() as i32, place.y.floor() as i32);
        found.iter().zip(ink).all(|(found, ink)| found.abs_diff(ink) < 90)
    };
    Rect::enclosing(page.inked().filter(is_inked)).expect("the line is drawn")
}

#[test]
fn lines_lie_where_the_axes_say_keep_their_spikes_and_stop_at_the_edges() -> Result<()> {
    // The first runs far out of the plot each way, and so marks its edges.
    let cross = [(-99.0, 0.0), (99.0, 0.0), (99.0, 1e9), (-0.9, 1e9), (-0.9, -1e9)];
    let dense = (0..50_000).map(|at| DVec2::new(f64::from(at) / 1e5, if at == 31_234 { 0.5 } else { -0.5 }));
    let chart = Chart::new("").x(Axis::new("").fixed(-1.0..=1.0)).y(Axis::new("").fixed(-1.0..=1.0));
    let chart = chart.series(Series::new("").color(color(GREEN)).through(cross));
    let chart = chart.series(Series::new("").color(color(RED)).through(dense));
    let mut page_2d = Page2d::with(|builder| builder.size(Size::new(300, 240)))?;
    let page = page_2d.show((chart, Layout::column().at(20.0, 20.0).size(260.0, 200.0)))?;

    let (plot, line) = (extent(&page, GREEN), extent(&page, RED));
    assert!(plot.min.cmpgt(Vec2::new(-110.0, -95.0)).all() && plot.max.cmplt(Vec2::new(133.0, 85.0)).all(), "{plot:?}");
    for (found, expected) in [(line.min, Vec2::new(0.5, 0.25)), (line.max, Vec2::splat(0.75))] {
        assert!(((found - plot.min) / plot.size()).abs_diff_eq(expected, 0.015), "{line:?} in {plot:?}");
    }
    Ok(())
}

#[test]
fn a_history_of_edits_to_a_long_chart_holds_the_new_points_and_not_copies_of_the_old() -> Result<()> {
    let mut world = World::new();
    let old = (0..20_000).map(|second| (f64::from(second), 0.0));
    let chart =
        world.spawn(Chart::new("Level").x(Axis::new("s").latest(20_000.0)).series(Series::new("").through(old)))?;
    world.set_history(fourfold::History::new(1_000))?;
    world.set_paused(true);
    let (mut runtime, mut hashes) = (Runtime::builder(world).start()?, Vec::new());
    for second in 20_000..20_600 {
        runtime.try_edit(move |world| world.modify(chart, |it: &mut Chart| it.push(second.into(), [1.0])))?;
        hashes.extend((second == 20_333).then(|| runtime.query(World::state_hash)).transpose()?);
        runtime.step(1)?;
    }
    // Each copy would be 320 kB, and all of them 192 MB.
    let bytes = runtime.query(World::history_memory)?;
    assert!((600 * 16..3_000_000).contains(&bytes), "{bytes}");
    runtime.seek(333)?;
    let found = runtime.try_query(move |world| Ok((xs(world.get(chart)?).pop(), world.state_hash())))?;
    assert_eq!(found, (Some(20_333.0), hashes[0]));
    Ok(())
}

#[test]
fn a_history_counts_the_points_that_have_scrolled_out_of_the_present() -> Result<()> {
    let mut world = World::new();
    let chart = world.spawn(Chart::new("Level").x(Axis::new("s").latest(30_000.0)))?;
    world.add_system("feed", Priority::UPDATE, move |world| {
        let first = world.time().step() as f64 * 500.0;
        world.modify(chart, |it: &mut Chart| (0..500).for_each(|at| it.push(first + f64::from(at), [0.0])))
    });
    world.set_history(fourfold::History::new(1_000))?;
    let mut stepper = fourfold::Stepper::new(world);
    stepper.step(661)?;
    // Ten snapshots before the latest have 30,000 points each, and share none.
    let bytes = stepper.world().history_memory();
    assert!((4_500_000..6_000_000).contains(&bytes), "{bytes}");
    Ok(())
}
