//! Agents.

use fourfold::prelude::*;
use fourfold::{Agent, Arrived, GridPlanner, Result, Steer};

use crate::rig::Rig;
use crate::support::*;

fn agent(behaviour: Steer) -> Agent {
    Agent::new(5.0, 10.0).steer(behaviour, 1.0)
}

#[test]
fn an_agent_arrives_flees_and_stays_in_its_box_within_its_limits() {
    let film = |agent: Agent| {
        let (mut rig, node) = Rig::with(agent);
        let film = rig.trace(node, 900);
        assert!(fastest(&film) < 5.001 && fastest(&rates(&film)) < 10.05);
        film
    };
    assert_near(film(agent(Steer::Arrive(Vec3::splat(4.0).into())))[200], Vec3::splat(4.0), 1e-4);
    let fled = film(agent(Steer::Flee(Vec3::X.into(), 6.0)))[900];
    assert!((-6.4..-5.0).contains(&fled.x), "{fled}");
    let roamed = film(
        agent(Steer::Wander(2.0)).steer(Steer::Contain(Vec3::splat(-6.0), Vec3::splat(6.0)), 5.0).in_plane(Vec3::Y),
    );
    assert!(roamed.iter().all(|at| at.y == 0.0 && at.abs().max_element() < 6.5));
    assert!(rates(&roamed).iter().map(|velocity| velocity.length() * DT).sum::<f32>() > 40.0);
}

#[test]
fn pursuit_leads_its_quarry_and_evasion_keeps_away() {
    let gaps = |behaviour: fn(NodeId) -> Steer, heading: Vec3| {
        let (mut rig, other) = Rig::with((Transform::at(10.0, 0.0, 0.1), Motion::moving(heading * 4.0)));
        let own = rig.edit(|world| world.spawn(agent(behaviour(other))));
        let gap = |_| rig.trace(own, 1)[1].distance(position(rig.world(), other));
        (0..600).map(gap).collect::<Vec<_>>()
    };
    let caught = |behaviour| gaps(behaviour, Vec3::Y).iter().position(|&gap| gap < 0.3).unwrap();
    // A straight intercept takes 10 / 3 s and a tail chase 50 / 9, and both lose some in starting.
    assert!(caught(Steer::Pursue) < 250 && caught(|node| Steer::Seek(node.into())) > 320);
    assert!(gaps(|node| Steer::Evade(node, 6.0), Vec3::NEG_X).iter().all(|&gap| gap > 4.0));
}

#[test]
fn a_flock_lines_up_keeps_apart_and_ignores_another() -> Result<()> {
    let (mut rig, loner) = Rig::with(Agent::new(5.0, 10.0).flocking(4.0).flock(1));
    let birds: Vec<_> = rig.edit(|world| {
        let spawn = |_| {
            let place = Transform::from(world.random().point(Vec3::splat(-3.0), Vec3::splat(3.0)));
            world.spawn((place, Agent::new(5.0, 10.0).flocking(4.0).steer(Steer::Wander(1.0), 0.3)))
        };
        (0..60).map(spawn).collect()
    });
    rig.steps(600);
    let world = rig.world();
    let heading =
        birds.iter().map(|&bird| world.get::<Agent>(bird).unwrap().velocity().normalize()).sum::<Vec3>() / 60.0;
    assert!(heading.length() > 0.9, "{heading}");
    for &bird in &birds {
        let gaps = birds
            .iter()
            .filter(|&&other| other != bird)
            .map(|&other| position(world, bird).distance(position(world, other)));
        assert!((0.5..4.0).contains(&gaps.fold(f32::MAX, f32::min)));
    }
    assert_eq!(position(world, loner), Vec3::ZERO);
    Ok(())
}

#[test]
fn an_agent_goes_round_a_collider_by_sight_or_by_a_planned_route() -> Result<()> {
    let goal = Vec3::X * 12.0;
    let (mut rig, node) = Rig::with(agent(Steer::Arrive(goal.into())).steer(Steer::Avoid(4.0), 4.0).in_plane(Vec3::Y));
    let rock = Vec3::new(6.0, 0.0, 0.2);
    rig.edit(|world| world.spawn((Transform::from(rock), Collider::sphere(1.5))));
    let film = rig.trace(node, 500);
    assert!(film.iter().all(|at| at.distance(rock) > 1.49));
    assert_near(film[500], goal, 1e-3);

    let mut grid = GridPlanner::new(Vec3::new(-2.0, 0.0, -8.0), Vec3::new(14.0, 0.0, 8.0), 0.25)?;
    let from_wall = |at: Vec3| ((at - Vec3::X * 6.0).abs() - Vec3::new(0.5, 9.0, 4.0)).max(Vec3::ZERO).length();
    grid.survey(|at| from_wall(at) < 0.6);
    let (mut rig, node) = Rig::with(Agent::new(5.0, 10.0));
    rig.edit(|world| world.on(node, |world, _: &Arrived<Agent>| log(world, "there")));
    assert!(
        !rig.edit(|world| world.navigate(node, &grid, Vec3::X * 6.0))
            && rig.edit(|world| world.navigate(node, &grid, goal))
    );
    let film = rig.trace(node, 360);
    assert!(film.iter().all(|&at| from_wall(at) > 0.2));
    assert_near(film[360], goal, 0.02);
    assert_eq!(logged(rig.world()), ["there"]);
    Ok(())
}

#[test]
fn an_agent_on_a_character_is_stopped_by_a_wall() {
    let walker =
        (Character::new(), Collider::sphere(0.5), agent(Steer::Seek((Vec3::X * 9.0).into())).in_plane(Vec3::Y));
    let (mut rig, node) = Rig::with(walker);
    rig.edit(|world| world.spawn((Transform::at(0.0, -1.0, 0.0), Collider::cuboid(40.0, 1.0, 40.0))));
    rig.edit(|world| world.spawn((Transform::at(4.0, 0.0, 0.0), Collider::cuboid(1.0, 9.0, 40.0))));
    assert_near(rig.trace(node, 120)[120], Vec3::X * 3.0, 0.05);
    rig.edit(|world| world.remove::<Agent>(node).and(world.teleport(node, Transform::IDENTITY)));
    assert_near(rig.trace(node, 30)[30], Vec3::ZERO, 0.02);
}
