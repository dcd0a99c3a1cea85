//! The character controller.

use super::*;
use crate::support::*;

/// It is 1.8 high, and its feet are at `y`.
fn walker(world: &mut World, x: f32, y: f32, character: Character) -> Result<NodeId> {
    world.spawn((Transform::at(x, y + 0.92, 0.0), character, Collider::capsule(0.3, 1.2)))
}

#[test]
fn a_character_climbs_low_steps_and_gentle_slopes_and_is_stopped_by_the_others() -> Result<()> {
    in_each(|mut world| {
        floor(&mut world)?;
        let mut cases = Vec::new();
        let ramp = |angle: f32| {
            (Vec3::new(2.0 + 5.0 * angle.cos(), 5.0 * angle.sin() - 0.05, 0.0), angle, Vec2::new(10.0, 0.1))
        };
        let step = |height: f32| (Vec3::new(7.0, height / 2.0, 0.0), 0.0, Vec2::new(10.0, height));
        for ((place, angle, size), passes) in
            [(step(0.25), true), (step(0.6), false), (ramp(0.5), true), (ramp(1.0), false)]
        {
            let x = cases.len() as f32 * 20.0 - 40.0;
            let place = Transform::from(place + Vec3::X * x).rotation(Quat::from_rotation_z(angle));
            world.spawn((place, Collider::cuboid(size.x, size.y, 4.0)))?;
            cases.push((walker(&mut world, x, 0.0, Character::new().walk(Vec3::X * 2.0).step_height(0.3))?, x, passes));
        }
        let mut rig = Rig::new(world);
        rig.steps(180);
        for (node, x, passes) in cases {
            let (reached, character) = (position(rig.world(), node) - Vec3::X * x, rig.world().get::<Character>(node)?);
            assert!(
                if passes { reached.x > 4.5 && reached.y > 1.1 } else { reached.x < 2.0 && reached.y < 1.1 },
                "{reached} from {x}"
            );
            assert!(character.is_grounded(), "{character:?}");
        }
        assert_eq!(rig.warnings(), []);
        Ok(())
    })
}

#[test]
fn a_character_jumps_to_its_height_rides_a_platform_pushes_a_crate_and_sets_off_a_sensor() -> Result<()> {
    in_each(|mut world| {
        floor(&mut world)?;
        let jumper = walker(&mut world, 0.0, 0.0, Character::new())?;
        let platform = (Body::kinematic_velocity().velocity(Vec3::X * 0.5), Collider::cuboid(4.0, 0.2, 4.0));
        world.spawn((Transform::at(10.0, 2.9, 0.0), platform))?;
        let rider = walker(&mut world, 10.0, 3.0, Character::new())?;
        walker(&mut world, 20.0, 0.0, Character::new().walk(Vec3::X * 2.0).mass(80.0))?;
        let pushed = block(&mut world, 21.5, 0.5)?;
        let ceiling = world.spawn((Transform::at(0.0, 2.7, 0.0), Collider::cuboid(1.0, 0.2, 1.0).sensor()))?;
        world.on(ceiling, |world, event: &SensorEntered| log(world, event.other))?;
        let mut rig = Rig::new(world);
        rig.steps(30);
        let standing = position(rig.world(), jumper).y;
        rig.edit(|world| world.modify(jumper, |character: &mut Character| character.jump(5.0)));
        let heights = (0..90).map(|_| (rig.steps(1), position(rig.world(), jumper).y - standing).1);
        assert_within(heights.fold(0.0, f32::max), 25.0 / (2.0 * G), 0.01);
        assert!(
            rig.world().get::<Character>(jumper)?.is_grounded()
                && (position(rig.world(), jumper).y - standing).abs() < 0.01
        );
        assert_near(position(rig.world(), rider), Vec3::new(11.0, 3.92, 0.0), 0.06);
        assert!(position(rig.world(), pushed).x > 23.0, "{}", position(rig.world(), pushed));
        assert_eq!(logged(rig.world()), [jumper.to_string()]);
        Ok(())
    })
}
