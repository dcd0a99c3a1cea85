//! Typed events.

use fourfold::prelude::*;
use fourfold::{Attached, Detached, ErrorCode, Result};

use crate::rig::Rig;
use crate::support::*;

struct Ping(u32);
impl Event for Ping {}

struct Bubbling;
impl Event for Bubbling {
    const BUBBLES: bool = true;
}

#[test]
fn listeners_fire_in_order_and_only_bubbling_events_reach_ancestors() -> Result<()> {
    let mut world = World::new();
    let parent = world.spawn(())?;
    let child = world.spawn(Parent(parent))?;
    world.on_any(|world, _: &Ping| log(world, "world"));
    world.once(child, |world, _: &Ping| log(world, "once"))?;
    let always = world.on(child, |world, _: &Ping| log(world, "always"))?;
    world.on(parent, |world, _: &Ping| log(world, "wrong"))?;
    world.on(parent, |world, _: &Bubbling| log(world, "bubbled"))?;

    world.emit(child, Ping(0))?;
    world.emit(child, Ping(0))?;
    assert!(world.off(always) && !world.off(always));
    world.emit(child, Ping(0))?;
    world.emit(child, Bubbling)?;
    assert_eq!(logged(&world), ["once", "always", "world", "always", "world", "world", "bubbled"]);
    Ok(())
}

#[test]
fn an_event_never_enters_its_own_dispatch_and_new_listeners_wait_for_the_next() -> Result<()> {
    let mut world = World::new();
    world.once_any(|world, _: &Ping| {
        world.on_any(|world, ping: &Ping| log(world, format!("late {}", ping.0)));
        world.emit(None, Ping(2))?;
        log(world, "first returns")
    });
    world.on_any(|world, ping: &Ping| log(world, format!("second {}", ping.0)));
    world.emit(None, Ping(1))?;
    assert_eq!(logged(&world), ["first returns", "second 1", "second 2", "late 2"]);
    Ok(())
}

#[test]
fn handlers_that_feed_each_other_for_ever_are_an_error_and_not_a_hang() {
    let mut world = World::new();
    world.on_any(|world, _: &Ping| world.emit(None, Ping(0)));
    assert_refused(world.emit(None, Ping(0)), ErrorCode::InvalidApplicationState, "keep emitting");
}

#[test]
fn attaching_and_detaching_are_announced_and_a_despawn_detaches() {
    let mut world = World::new();
    world.on_any(|world, event: &Attached<Health>| log(world, format!("+{}", world.get::<Health>(event.node)?.0)));
    world.on_any(|world, event: &Detached<Health>| log(world, format!("-{}", event.component.0)));
    let mut rig = Rig::new(world);
    let [a, b] = [1, 2].map(|value| rig.edit(|world| world.spawn(Health(value))));
    rig.edit(|world| world.remove::<Health>(a));
    rig.edit(|world| world.despawn(b));
    assert_eq!(logged(rig.world()), ["+1", "+2", "-1", "-2"]);
}

#[test]
fn an_error_in_a_handler_says_where_the_handler_was_added() {
    let mut world = World::new();
    world.on_any(|world, _: &Ping| world.set_time_scale(-1.0));
    assert_refused(world.emit(None, Ping(0)), ErrorCode::InvalidValue, concat!("Ping from ", file!()));
}
