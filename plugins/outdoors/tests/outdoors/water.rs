//! Floating on the sea, on a lake and on the river.

use fourfold::Stepper;
use fourfold_outdoors::{Conditions, Outdoors, Water, Weather};

use super::*;

fn raft(at: Vec3) -> impl fourfold::Bundle {
    (Transform::from(at), Body::dynamic(), Collider::cuboid(1.0, 0.4, 1.0).density(500.0))
}

#[test]
fn a_raft_floats_at_its_draught_and_rises_with_the_tide_and_a_stone_sinks_and_sleeps() -> Result<()> {
    let mut world = World::new();
    let terrain = world.spawn((plain(200.0, 0.0).water(Water::lake(3.0).waves(0.0)), Transform::at(0.0, 10.0, 0.0)))?;
    let (raft, beyond) = (world.spawn(raft(Vec3::Y * 14.0))?, world.spawn(raft(Vec3::new(150.0, 14.0, 0.0)))?);
    let stone = world.spawn((
        Transform::at(5.0, 14.0, 0.0),
        Body::dynamic(),
        Collider::cuboid(0.4, 0.4, 0.4).density(2600.0),
    ))?;
    let mut stepper = Stepper::new(world);
    for tide in [0.0, 1.5] {
        stepper.edit(|world| {
            world.modify(terrain, |it: &mut Terrain| it.water.iter_mut().for_each(|water| water.tide = tide))
        })?;
        stepper.step(900)?;
        assert!((stepper.world().transform(raft)?.position.y - 13.0 - tide).abs() < 2e-3);
    }
    let world = stepper.world();
    assert!((world.transform(stone)?.position.y - 10.2).abs() < 2e-3 && world.body(stone)?.sleeping);
    assert!(world.transform(beyond)?.position.y < 0.0);
    Ok(())
}

#[test]
fn a_raft_rides_the_waves_that_the_wind_raises_and_another_is_carried_down_the_river() -> Result<()> {
    let (mut world, spring) = (World::new(), region().land()?.river()[12]);
    world.spawn(region())?;
    world.spawn(Weather::new(Conditions::FAIR.wind(Vec3::NEG_Z * 12.0, 0.0)))?;
    let (at_sea, on_river) = (world.spawn(raft(Vec3::new(480.0, 0.0, 3500.0)))?, world.spawn(raft(spring.position))?);
    let (mut stepper, mut heights) = (Stepper::new(world), Vec::new());
    stepper.step(180)?;
    for _ in 0..60 {
        stepper.step(10)?;
        for raft in [at_sea, on_river] {
            let place = stepper.world().transform(raft)?.position;
            let surface = stepper.world().water_at(place).unwrap().position;
            assert!((place.y - surface.y).abs() < 0.06, "{place} is not on {surface}");
            heights.extend((raft == at_sea).then_some(surface.y));
        }
    }
    assert!(heights.iter().any(|&height| height > 0.1) && heights.iter().any(|&height| height < -0.1), "{heights:?}");
    let gone = stepper.world().transform(on_river)?.position - spring.position;
    assert!(gone.dot(spring.velocity.normalize()) > 10.0 && gone.y < -0.5, "{gone}");
    Ok(())
}
