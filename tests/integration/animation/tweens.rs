//! Easings, tweens and timelines.

use fourfold::prelude::*;
use fourfold::{
    ErrorCode, InputEvent, MorphWeights, ReducedMotion, Result, TimelineFinished, TimelinePosition, WarningCode,
};

use crate::rig::Rig;
use crate::support::*;

#[test]
fn all_easings_have_penners_values_and_exact_ends() {
    // Each family's `In` at a quarter and `InOut` at 0.4, from the published equations.
    let known = [
        (0.0625, 0.32),
        (0.015625, 0.256),
        (0.00390625, 0.2048),
        (0.000976563, 0.16384),
        (0.0761205, 0.345492),
        (0.00552427, 0.125),
        (0.0317542, 0.2),
        (-0.0641366, 0.0899258),
        (0.0273438, 0.34875),
        (-0.00552427, -0.117462),
    ];
    assert_eq!(Easing::ALL.len(), 34);
    for (family, (early, nearly_half)) in Easing::ALL[1..].chunks(3).zip(known) {
        let found =
            [family[0].apply(0.25), 1.0 - family[1].apply(0.75), family[2].apply(0.4), 1.0 - family[2].apply(0.6)];
        let expected = [early, early, nearly_half, nearly_half];
        assert!(
            found.iter().zip(expected).all(|(found, expected)| (found - expected).abs() < 1e-6),
            "{family:?}: {found:?}"
        );
    }
    for (share, value) in [(0.1, 0.589964), (0.25, 1.321265), (0.5, 0.912743)] {
        assert!((Easing::SpringOut.apply(share) - value).abs() < 1e-6);
        assert!((Easing::SpringIn.apply(1.0 - share) - (1.0 - value)).abs() < 1e-6);
        assert!((Easing::SpringInOut.apply(0.5 + share / 2.0) - (0.5 + value / 2.0)).abs() < 1e-6);
    }
    assert!(Easing::ALL.iter().all(|easing| [easing.apply(0.0), easing.apply(1.0)] == [0.0, 1.0]));
}

fn slide_x(node: NodeId, to: f32, seconds: f32) -> Tween<f32> {
    Tween::to(node, Property::X, to, seconds)
}

/// A rig with a node, and a timeline on it whose markers and end are logged.
fn playing(timeline: impl FnOnce(NodeId) -> Timeline) -> (Rig, NodeId) {
    let (mut rig, node) = Rig::with(());
    rig.edit(|world| {
        world.on(node, |world, marker: &MarkerReached| stamp(world, &marker.name))?;
        world.on(node, |world, _: &TimelineFinished| stamp(world, "finished"))?;
        world.insert(node, timeline(node))
    });
    (rig, node)
}

#[test]
fn a_tween_animates_every_kind_of_property_then_lets_go_and_leaves_no_node() -> Result<()> {
    let (mut rig, node) =
        Rig::with((Material::new(Color::BLACK), Health(0), Light::sun().intensity(0.0), MorphWeights::new([0.0; 2])));
    rig.edit(|world| {
        let health = world.property("health", |health: &mut Health| &mut health.0);
        let intensity = world.property("intensity", |light: &mut Light| &mut light.intensity);
        let all = Timeline::from(Tween::to(node, Property::POSITION, Vec3::ONE * 8.0, 1.0).ease(Easing::CubicIn))
            .with(Tween::turn(node, Vec3::Y * 10.0, 1.0))
            .with(Tween::by(node, Property::SCALE, Vec3::X, 1.0))
            .with(Tween::to(node, Property::COLOR, Color::WHITE, 1.0))
            .with(Tween::to(node, Property::ROUGHNESS, 1.0, 1.0).from(0.0).ease(Easing::BackOut))
            .with(Tween::to(node, Property::OPACITY, 0.0, 1.0))
            .with(Tween::to(node, Property::morph_weight(1), 3.0, 1.0))
            .with(Tween::to(node, health, 100, 1.0))
            .with(Tween::to(node, intensity, 4.0, 1.0))
            .then(Tween::to(node, Property::VISIBLE, false, 0.0));
        world.animate(all)
    });
    rig.steps(30);
    let (world, transform) = (rig.world(), rig.world().transform(node)?);
    assert_eq!((transform.position, transform.scale.x, world.opacity(node)?), (Vec3::ONE, 1.5, 0.5));
    assert_near(transform.rotation * Vec3::X, Quat::from_rotation_y(5.0) * Vec3::X, 1e-5);
    let material = world.get::<Material>(node)?;
    assert_eq!(
        (material.color, material.roughness),
        (Color::linear(0.5, 0.5, 0.5), 1.0),
        "the overshoot is held in range"
    );
    assert_eq!((world.get(node)?, world.get::<Light>(node)?.intensity), (&Health(50), 2.0));
    assert_eq!((world.get::<MorphWeights>(node)?.weights(), world.is_visible(node)?), (&[0.0, 1.5][..], true));
    assert_eq!(world.authority(node)?, Authority::Animation);
    rig.steps(30);
    let world = rig.world();
    assert_eq!((position(world, node), world.is_visible(node)?), (Vec3::ONE * 8.0, false));
    assert_eq!((world.node_count(), world.authority(node)?, rig.warnings().len()), (1, Authority::Manual, 0));
    Ok(())
}

fn nested_timeline(node: NodeId) -> Timeline {
    let wobble = Timeline::from(Tween::by(node, Property::X, 1.0, 0.5))
        .marker(0.25, "wobble")
        .ping_pong(Repeat::Times(4))
        .speed(2.0);
    let rewound = Timeline::from(slide_x(node, 2.0, 1.0).from(6.0)).marker(0.5, "never forwards").speed(-1.0);
    Timeline::new()
        .then(slide_x(node, 2.0, 1.0))
        .label(TimelinePosition::End, "middle")
        .at("middle", wobble)
        .wait(0.5)
        .then(rewound)
}

#[test]
fn a_timelines_values_depend_only_on_its_time_whether_it_plays_is_scrubbed_or_runs_backwards() -> Result<()> {
    let (mut rig, node) = playing(nested_timeline);
    let film = rig.trace(node, 210);
    for (step, x) in [(30, 1.0), (60, 2.0), (75, 3.0), (81, 2.6), (105, 3.0), (140, 2.0), (165, 3.0), (210, 6.0)] {
        assert_near(film[step], Vec3::X * x, 1e-5);
    }
    assert_eq!(logged(rig.world()), ["68 wobble", "98 wobble", "210 finished"]);
    for step in (0..210).map(|n| n * 83 % 211) {
        rig.edit(|world| world.timeline_mut(node)?.seek(step as f32 * DT).map(drop));
        assert_near(position(rig.world(), node), film[step], 1e-5);
    }
    rig.edit(|world| world.timeline_mut(node)?.seek(TimelinePosition::End)?.reverse().map(drop));
    rig.trace(node, 210)
        .into_iter()
        .zip(film.into_iter().rev())
        .for_each(|(back, forth)| assert_near(back, forth, 1e-5));
    // Backwards, only what runs backwards within it goes forwards.
    assert_eq!(logged(rig.world())[3..], ["240 never forwards", "308 wobble", "338 wobble", "420 finished"]);
    Ok(())
}

#[test]
fn a_marker_fires_on_its_exact_step_once_in_each_lap_however_long_it_has_looped() {
    let (mut rig, _) =
        playing(|_| Timeline::new().marker(0.0, "start").marker(0.1, "tick").wait(0.2).repeat(Repeat::Forever));
    rig.steps(18 * 500 - 1);
    let laps = (0..500).flat_map(|lap| [format!("{} start", (18 * lap).max(1)), format!("{} tick", 18 * lap + 6)]);
    assert_eq!(logged(rig.world()), laps.collect::<Vec<_>>());

    let (mut rig, _) =
        playing(|_| Timeline::new().marker(0.004, "b").marker(0.002, "a").wait(0.001).repeat(Repeat::Times(3)));
    rig.steps(2);
    assert_eq!(logged(rig.world()), ["1 a", "1 b", "1 a", "1 b", "1 a", "1 b", "1 finished"]);
}

#[test]
fn a_seek_fires_only_insistent_markers_and_a_pause_or_a_new_speed_repeats_none() {
    let (mut rig, node) = playing(|_| {
        Timeline::new().marker(0.5, "plain").insistent_marker(0.6, "insistent").label(1.0, "late").wait(9.0)
    });
    rig.edit(|world| world.timeline_mut(node)?.seek("late")?.seek(0.25).map(drop));
    rig.steps(15);
    rig.edit(|world| world.timeline_mut(node)?.pause().map(drop));
    rig.steps(100);
    rig.edit(|world| world.timeline_mut(node)?.set_speed(2.0)?.play().map(drop));
    rig.steps(15);
    assert_eq!(logged(rig.world()), ["1 insistent", "15 plain", "118 insistent"]);
    assert_eq!(rig.world().get::<Timeline>(node).unwrap().time(), 1.0);
}

#[test]
fn the_last_tween_to_start_wins_with_a_warning_and_an_animator_gets_its_property_back() -> Result<()> {
    let (mut rig, node) = Rig::with(());
    rig.edit(|world| world.insert(node, Animator::new([node], [slide()])));
    rig.steps(30);
    rig.edit(|world| {
        world.animate(Timeline::from(Tween::to(node, Property::POSITION, Vec3::Y * 9.0, 9.0)).repeat(Repeat::Forever))
    });
    rig.edit(|world| world.animate(Tween::to(node, Property::POSITION, Vec3::new(0.5, 0.0, 2.0), 0.5)));
    assert_near(rig.trace(node, 15)[15], Vec3::new(0.5, 0.0, 1.0), 1e-6);
    assert_eq!(
        rig.warnings().iter().map(|warning| warning.code).collect::<Vec<_>>(),
        [WarningCode::AuthorityConflict; 2]
    );
    assert_near(rig.trace(node, 30)[30], Vec3::X * 0.25, 1e-6);
    assert_eq!(rig.world().node_count(), 1, "a tween with nothing left to animate goes too");

    let (mut rig, node) = playing(|node| Timeline::from(slide_x(node, 4.0, 2.0)).at(1.0, slide_x(node, 0.0, 0.5)));
    assert_eq!(
        [75, 120].map(|step| rig.trace(node, step - rig.world().time().step() as usize).pop().unwrap().x),
        [1.0, 0.0]
    );
    assert_eq!(rig.warnings().len(), 1);

    let (mut rig, body) = Rig::with(Body::dynamic().gravity_scale(0.0));
    rig.edit(|world| world.animate(slide_x(body, 1.0, 1.0)));
    assert_eq!((rig.trace(body, 30)[30], rig.warnings().len()), (Vec3::ZERO, 1));
    Ok(())
}

#[test]
fn a_loop_that_jumps_and_a_set_are_never_drawn_on_the_way() {
    let lap = |node| {
        Timeline::from(slide_x(node, 1.0, 0.2).from(0.0)).then(slide_x(node, 9.0, 0.0)).then(slide_x(node, 10.0, 0.2))
    };
    for nested in [false, true] {
        let (mut rig, node) = playing(|node| {
            Some(lap(node).repeat(Repeat::Forever))
                .map(|it| if nested { Timeline::new().then(it) } else { it })
                .unwrap()
        });
        rig.watched = Some(node);
        rig.run(1000);
        assert!(rig.xs().iter().all(|x| !(1.001..8.999).contains(x)));
        assert!(rig.xs().windows(2).filter(|pair| pair[0] != pair[1]).count() > 800, "the rest is smooth");
    }
}

#[test]
fn reduced_motion_ends_a_decorative_timeline_at_once_and_stills_an_endless_one_and_a_decorative_animator() -> Result<()>
{
    let (mut rig, node) = playing(|node| Timeline::from(slide_x(node, 5.0, 3.0)).marker(1.0, "passed").decorative());
    let [endless, animated, needed] = [(); 3].map(|()| rig.edit(|world| world.spawn(())));
    rig.edit(|world| {
        world.animate(Timeline::from(slide_x(endless, 1.0, 1.0)).repeat(Repeat::Forever).decorative())?;
        world.insert(animated, Animator::new([animated], [slide()]))?;
        world.animator_mut(animated)?.set_decorative(true)?;
        world.animate(slide_x(needed, 1.0, 1.0))
    });
    rig.send(InputEvent::PrefersReducedMotion(true));
    rig.simulate();
    rig.steps(30 - rig.world().time().step() as usize);
    assert_eq!([node, endless, animated, needed].map(|node| position(rig.world(), node).x), [5.0, 0.0, 0.0, 0.5]);
    assert_eq!(logged(rig.world()), ["1 passed", "1 finished"]);
    rig.edit(|world| {
        world.set_reduced_motion(ReducedMotion::Off);
        Ok(())
    });
    assert_eq!(rig.trace(endless, 30)[30].x, 0.5);
    Ok(())
}

#[test]
fn a_bad_timeline_is_refused_with_the_cause() -> Result<()> {
    let mut world = World::new();
    let (node, gone) = (world.spawn(())?, world.spawn(())?);
    world.despawn(gone)?;
    let endless = Timeline::from(slide_x(node, 1.0, 1.0)).repeat(Repeat::Forever);
    let deep = (0..40).fold(Timeline::new(), |inner, _| Timeline::new().then(inner.speed(2.0)));
    assert_refused(world.animate(slide_x(gone, 1.0, 1.0)), ErrorCode::StaleHandle, "cannot animate X");
    assert_refused(
        world.animate(Tween::to(node, Property::COLOR, Color::WHITE, 1.0)),
        ErrorCode::NotFound,
        "has no Material",
    );
    assert_refused(world.spawn(Animator::new([gone], [slide()])), ErrorCode::StaleHandle, "the clip \"slide\"");
    for (timeline, cause) in [
        (slide_x(node, f32::NAN, 1.0).into(), "value is not finite"),
        (slide_x(node, 1.0, -1.0).into(), "negative"),
        (Timeline::new().marker("nowhere", "x"), "no label \"nowhere\""),
        (Timeline::new().then(endless).then(slide_x(node, 1.0, 1.0)), "no end"),
        (Timeline::new().repeat(Repeat::Times(0)), "at least once"),
        (deep, "limit of 32"),
    ] {
        assert_refused(world.animate(timeline), ErrorCode::InvalidValue, cause);
    }
    assert_eq!(world.node_count(), 1);
    Ok(())
}

#[test]
fn a_marker_at_the_end_of_a_loop_waits_for_the_end_and_its_handler_can_send_the_timeline_back() {
    let lap = || Timeline::new().marker(0.5, "lap").repeat(Repeat::Forever);
    for timeline in [lap(), Timeline::new().then(lap())] {
        let (mut rig, _) = playing(|_| timeline);
        rig.steps(60);
        assert_eq!(logged(rig.world()), ["30 lap", "60 lap"]);
    }
    let (mut rig, node) = playing(|_| Timeline::new().marker(0.5, "again"));
    rig.edit(|world| world.once(node, |world, end: &MarkerReached| world.timeline_mut(end.node)?.seek(0.25).map(drop)));
    rig.steps(60);
    assert_eq!(logged(rig.world()), ["30 again", "45 again", "45 finished"]);
}

#[test]
fn an_axis_carries_on_from_a_whole_position_and_takes_it_from_another_tween_which_does_not_finish() {
    let (mut rig, node) = playing(|node| {
        Timeline::from(Tween::to(node, Property::POSITION, Vec3::ONE * 4.0, 1.0)).then(slide_x(node, 8.0, 1.0))
    });
    let film = rig.trace(node, 120);
    assert_eq!([film[30], film[90]], [Vec3::ONE * 2.0, Vec3::new(6.0, 4.0, 4.0)]);

    let first = rig.edit(|world| world.animate(Tween::to(node, Property::POSITION, Vec3::ZERO, 1.0)));
    rig.edit(|world| world.on(first, |world, _: &TimelineFinished| log(world, "interrupted")));
    rig.edit(|world| world.animate(slide_x(node, 9.0, 1.0)).and(world.set_enabled(node, false)));
    assert_eq!((rig.trace(node, 70)[70], rig.warnings().len()), (Vec3::new(9.0, 4.0, 4.0), 1));
    assert_eq!((logged(rig.world()), rig.world().node_count()), (vec!["120 finished".to_owned()], 1));
}

#[test]
fn reversing_at_the_start_stays_there_and_the_end_is_that_of_the_last_lap() {
    let (mut rig, node) = playing(|node| Timeline::from(slide_x(node, 1.0, 1.0)).repeat(Repeat::Times(3)).paused());
    rig.edit(|world| world.timeline_mut(node)?.reverse().map(drop));
    assert_eq!(fastest(&rig.trace(node, 5)), 0.0);
    rig.edit(|world| world.timeline_mut(node)?.seek(TimelinePosition::End).map(drop));
    assert_eq!(position(rig.world(), node), Vec3::X);
}
