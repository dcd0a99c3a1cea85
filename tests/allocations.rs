//! A steady step, publish or frame allocates nothing in our own code. wgpu, Rapier and rayon do allocate, so this
//! process's allocator notes who asked.

#![cfg(target_os = "linux")]

#[path = "no_op.rs"]
mod no_op;

use std::alloc::{GlobalAlloc, Layout, System};
use std::backtrace::Backtrace;
use std::cell::Cell;
use std::collections::BTreeMap;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

use fourfold::prelude::*;
use fourfold::{
    Agent, BlendTree, Character, Ik, Parameter, ReferenceFrame, Result, SpringArm, State, StateMachine, Texture,
};
use serde::{Deserialize, Serialize};

const WARM_UP: u64 = 200;
const WATCHED: u64 = 6;

static IS_WATCHING: AtomicBool = AtomicBool::new(false);
static SEEN: Mutex<Vec<Backtrace>> = Mutex::new(Vec::new());
thread_local!(static IS_NOTING: Cell<bool> = const { Cell::new(false) });

struct TracingAllocator;

#[allow(unsafe_code)]
// SAFETY: every request goes to the system's allocator unchanged. The default `realloc` comes through `alloc`.
unsafe impl GlobalAlloc for TracingAllocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        if IS_WATCHING.load(Ordering::Relaxed) && !IS_NOTING.replace(true) {
            SEEN.lock().iter_mut().for_each(|seen| seen.push(Backtrace::force_capture()));
            IS_NOTING.set(false);
        }
        // SAFETY: the caller's promises are those that it needs.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: it came from the system's allocator, with this layout.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static HEAP: TracingAllocator = TracingAllocator;

/// The line of ours that asked, if only containers stand between it and the allocator.
fn our_line(trace: &Backtrace) -> Option<String> {
    const CONTAINERS: [&str; 5] = ["/rustc/", "/rustlib/", "/hashbrown-", "/smallvec-", "tests/allocations.rs"];
    let text = trace.to_string();
    let mut lines = text.lines().map(str::trim).peekable();
    while let Some(function) = lines.next() {
        let Some(place) = lines.next_if(|line| line.starts_with("at ")) else {
            // Dependencies are built without line tables.
            let name = function.split_once(": ")?.1.trim_start_matches('<');
            if ["alloc::", "core::", "std::", "hashbrown::", "smallvec::", "__rust"]
                .iter()
                .any(|it| name.starts_with(it))
            {
                continue;
            }
            return None;
        };
        if !CONTAINERS.iter().any(|container| place.contains(container)) {
            return Some(place.to_owned()).filter(|place| !place.contains("/registry/"));
        }
    }
    None
}

/// How many times each line of ours allocated, over a few steps and their frames once the run has settled.
fn allocations(mut world: World, mode: Mode) -> Result<BTreeMap<String, usize>> {
    let watch = |world: &mut World| {
        IS_WATCHING.store((WARM_UP..WARM_UP + WATCHED).contains(&world.time().step()), Ordering::Relaxed);
        Ok(())
    };
    world.add_system("watch", Priority::INPUT, watch);
    // A few more steps follow, so that the end of the run is not watched.
    let builder = Runtime::builder(world).mode(mode).pacing(Pacing::Lockstep).step_limit(WARM_UP + WATCHED + 4);
    let mut runtime = builder.target(no_op::no_op_target()).size(Size::new(320, 180)).start()?;
    runtime.wait()?;
    assert!(runtime.finish()?.stats.frames >= WARM_UP + WATCHED);
    let (seen, mut lines) = (std::mem::take(&mut *SEEN.lock().unwrap()), BTreeMap::new());
    seen.iter().filter_map(our_line).for_each(|line| *lines.entry(line).or_default() += 1);
    Ok(lines)
}

#[derive(Clone, Serialize, Deserialize)]
struct Turns;

impl Component for Turns {
    const NAME: &'static str = "Turns";
}

#[derive(Clone, Serialize, Deserialize)]
struct Drifts;

impl Component for Drifts {
    const NAME: &'static str = "Drifts";
}

/// Things that move in each of the ways that there are, under a sun with shadows.
fn busy() -> Result<World> {
    let (mut world, cube) = (World::new(), Mesh::cuboid(1.0, 1.0, 1.0));
    world.spawn((Camera::perspective(), Orbit::around(Vec3::ZERO).distance(30.0)))?;
    world.spawn(Light::sun())?;
    world.spawn((Transform::at(0.0, -1.0, 0.0), Collider::cuboid(50.0, 1.0, 50.0)))?;
    world.spawn((Transform::at(0.0, 3.0, 0.0), Emitter::new(100.0).lifetime(1.0..1.0)))?;
    world.spawn(Field::drag(0.1, 0.0))?;
    world.spawn(fourfold::ui::Button::new("Still"))?;
    let sprite = Sprite::new(Texture::from_rgba(Size::new(1, 1), vec![255; 4])?);
    let track = Track::position(0, Interpolation::Linear, &[0.0, 9.0], &[Vec3::ZERO, Vec3::Y])?;
    let clip = Clip::new("rise", [track]);
    for index in 0..8 {
        let at = |z: f32| Transform::at(index as f32 * 2.0 - 8.0, 0.0, z);
        let arm = world.spawn((at(-6.0), cube.clone(), Turns))?;
        world.spawn((
            Parent(arm),
            Transform::at(0.0, 2.0, 0.0),
            cube.clone(),
            Material::new(Color::WHITE.alpha(0.5)),
        ))?;
        world.spawn((at(-4.0), cube.clone(), Motion::turning(Vec3::Y)))?;
        world.spawn((at(-2.0), cube.clone(), Body::dynamic().can_sleep(false), Collider::cuboid(1.0, 1.0, 1.0)))?;
        world.spawn((at(0.0), Body::kinematic_position(), Collider::sphere(0.3), Turns))?;
        world.spawn((at(2.0), sprite.clone(), Turns))?;
        world.spawn((at(4.0), Text::new("A", 1.0), Turns))?;
        let rig = world.spawn(cube.clone())?;
        world.insert(rig, Animator::new([rig], [clip.clone()]))?;
        world.animator_mut(rig)?.play("rise")?;
        let tweened = world.spawn((at(6.0), cube.clone(), Material::new(Color::WHITE)))?;
        world.spawn(
            Timeline::from(Tween::to(tweened, Property::POSITION, Vec3::Y, 9.0))
                .at(0.0, Tween::to(tweened, Property::COLOR, Color::BLACK, 9.0)),
        )?;
    }
    add_movers(&mut world)?;
    // So many that threads share them.
    (0..17_000).try_for_each(|_| world.spawn(Drifts).map(drop))?;
    world.add_system("drift", Priority::UPDATE, |world| {
        world.par_move_each(|_, _: &mut Drifts, transform| transform.position.x += 0.01)?;
        world.resolve_transforms();
        Ok(())
    });
    world.add_system("turn", Priority::UPDATE, |world| {
        world.move_each(|_, _: &mut Turns, transform| transform.rotation *= Quat::from_rotation_z(0.01))
    });
    Ok(world)
}

fn add_movers(world: &mut World) -> Result<()> {
    let wheel = world.spawn((Transform::at(0.0, 5.0, 9.0), Body::dynamic(), Collider::sphere(1.0)))?;
    world.spawn(Joint::hinge(None, wheel, Vec3::new(0.0, 5.0, 9.0), Vec3::Z).motor(1.0, 100.0))?;
    let walker = world.spawn((Transform::at(-9.0, 1.0, 12.0), Character::new(), Collider::capsule(0.3, 1.0)))?;
    world.modify(walker, |character: &mut Character| character.walk = Vec3::X)?;
    world.spawn((Camera::perspective(), Follow::new(walker), LookAt::new(wheel), SpringArm::new(4.0)))?;
    world.spawn((ReferenceFrame::at(Default::default()).spin(fourfold::glam::DVec3::Y), Light::point(10.0)))?;
    for index in 0..4 {
        world.spawn((Transform::at(index as f32, 9.0, 0.0), Agent::new(1.0, 1.0).flocking(3.0)))?;
    }
    let ring = Trajectory::closed_spline(&[Vec3::X, Vec3::Y, Vec3::Z], 1.0)?;
    let kite = world.spawn(FollowPath::new(ring).speed(1.0).looping())?;

    let hips = world.spawn(())?;
    let knee = world.spawn((Parent(hips), Transform::at(1.0, 0.0, 0.0)))?;
    world.spawn((Parent(knee), Transform::at(1.0, 0.0, 0.0), Ik::two_bone(kite)))?;
    let clip = |name, to| {
        Track::position(0, Interpolation::Linear, &[0.0, 1.0], &[Vec3::ZERO, to]).map(|it| Clip::new(name, [it]))
    };
    world.insert(hips, Animator::new([hips], [clip("walk", Vec3::X)?, clip("run", Vec3::Z)?]))?;
    let gaits = BlendTree::line(Parameter::new("speed"), [(-1.0, "walk"), (1.0, "run")]);
    world.animator_mut(hips)?.run(&StateMachine::new([State::new("go", gaits)], [])?, 0.0).map(drop)
}

#[test]
fn a_steady_step_publish_and_frame_allocate_nothing_in_our_code() -> Result<()> {
    let mut wasteful = World::new();
    wasteful.add_system("grow", Priority::UPDATE, |world| world.spawn(Name::new("new")).map(drop));
    assert!(!allocations(wasteful, Mode::Actors)?.is_empty(), "an allocation of ours is seen as ours");

    for &mode in Mode::ALL {
        // A pool may still grow once, if watching holds a thread up as it never was before.
        let mut lines = allocations(busy()?, mode)?;
        for _ in 0..2 {
            lines = if lines.is_empty() { break } else { allocations(busy()?, mode)? };
        }
        assert!(lines.is_empty(), "in {mode}, {WATCHED} steps allocated {lines:#?}");
    }
    Ok(())
}
