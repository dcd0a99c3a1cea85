//! One owner for each transform.

use fourfold::prelude::*;
use fourfold::{Result, WarningCode};

use crate::rig::Rig;
use crate::support::*;

const ALL: [Authority; 7] = [
    Authority::Manual,
    Authority::Animation,
    Authority::Kinematic,
    Authority::Physics,
    Authority::Blended,
    Authority::Constraint,
    Authority::Network,
];

fn conflicts(rig: &mut Rig) -> usize {
    rig.warnings().iter().inspect(|warning| assert_eq!(warning.code, WarningCode::AuthorityConflict)).count()
}

#[test]
fn each_authority_admits_only_itself_and_warns_each_other_once() {
    let mut rig = Rig::new(World::new());
    for (owner, writer) in ALL.into_iter().flat_map(|owner| ALL.map(|writer| (owner, writer))) {
        let node = rig.edit(|world| world.spawn(owner));
        for _ in 0..3 {
            assert_eq!(rig.edit(|world| world.drive(node, writer, Transform::from(Vec3::X))), owner == writer);
        }
        assert_eq!(position(rig.world(), node) == Vec3::X, owner == writer);
        assert_eq!(conflicts(&mut rig), usize::from(owner != writer), "{writer:?} writing to {owner:?}");
    }
}

#[test]
fn the_first_mover_claims_the_node_and_its_claim_ends_with_it() -> Result<()> {
    let mut world = World::new();
    let node = world.spawn((Motion::moving(Vec3::X), Body::dynamic(), Collider::sphere(0.5)))?;
    let mut rig = Rig::new(world);
    rig.steps(60);
    assert_near(position(rig.world(), node), Vec3::X, 1e-4);
    assert_eq!((rig.world().authority(node)?, conflicts(&mut rig)), (Authority::Kinematic, 1));

    rig.edit(|world| world.remove::<Motion>(node));
    rig.steps(60);
    assert!(position(rig.world(), node).y < -4.0);
    assert_eq!((rig.world().authority(node)?, conflicts(&mut rig)), (Authority::Physics, 0));
    Ok(())
}

#[test]
fn a_node_set_to_manual_stays_manual_until_it_is_handed_back() -> Result<()> {
    let mut world = World::new();
    let node = world.spawn((Motion::moving(Vec3::Y), Authority::Manual))?;
    world.insert(node, Animator::new([node], [slide()]))?;
    let mut rig = Rig::new(world);
    rig.steps(30);
    assert_eq!((position(rig.world(), node), conflicts(&mut rig)), (Vec3::ZERO, 2));
    rig.edit(|world| world.set_authority(node, Authority::Kinematic));
    rig.steps(60);
    assert_near(position(rig.world(), node), Vec3::Y, 1e-4);
    Ok(())
}

#[test]
fn a_direct_write_lands_with_one_warning_and_the_owner_carries_on_from_it() -> Result<()> {
    let mut world = World::new();
    let node = world.spawn(Motion::moving(Vec3::X))?;
    let mut rig = Rig::new(world);
    rig.edit(|world| world.teleport(node, Transform::at(5.0, 0.0, 0.0)));
    assert_eq!(conflicts(&mut rig), 0);
    for _ in 0..2 {
        rig.edit(|world| world.set_transform(node, Transform::at(999.0, 0.0, 0.0)));
        rig.steps(1);
    }
    assert_eq!((position(rig.world(), node).x, conflicts(&mut rig)), (999.0 + DT, 1));
    Ok(())
}

#[test]
fn two_animators_may_share_a_node_but_not_a_property() -> Result<()> {
    let mut world = World::new();
    let node = world.spawn(())?;
    let hold = |track: Result<Track>| Ok::<_, fourfold::Error>(Animator::new([node], [Clip::new("hold", [track?])]));
    world.spawn(Animator::new([node], [slide()]))?;
    world.spawn(hold(Track::scale(0, Interpolation::Step, &[0.0], &[Vec3::splat(3.0)]))?)?;
    world.spawn(hold(Track::position(0, Interpolation::Step, &[0.0], &[Vec3::Y]))?)?;
    let mut rig = Rig::new(world);
    rig.steps(30);
    assert_eq!(rig.world().transform(node)?, Transform::at(0.5, 0.0, 0.0).scale(Vec3::splat(3.0)));
    assert_eq!(conflicts(&mut rig), 1);
    Ok(())
}
