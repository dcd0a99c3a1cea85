//! Starting, driving and ending a runtime.

use std::ffi::{c_char, c_void};
use std::sync::Arc;
use std::time::Instant;

use fourfold::{Priority, Recording, Runtime, World};

use crate::boundary::{FourfoldStatus, Output, guarded, optional_text};
use crate::events::Outbox;
use crate::handles::{FourfoldRuntime, Instance, lending, new_number};

/// How to run. A field that is 0 or null has its default.
#[repr(C)]
pub struct FourfoldOptions {
    /// "actors", which is the default, "split-simulation", "worker-rendering" or "main-thread".
    pub mode: *const c_char,
    /// The length of a step in seconds. The default is 1/60.
    pub fixed_step: f64,
    /// Whether it begins paused, so that no step runs before the scene is built.
    pub paused: bool,
    /// A file to record the run to.
    pub record: *const c_char,
    /// A recording to play, in place of a live run. Give it the `on_step` that it was recorded with. What was spawned before the
    /// first step appears with that step.
    pub replay: *const c_char,
    /// The `FOURFOLD_EVENT_*` kinds to deliver, joined with `|`.
    pub events: u32,
    /// Is called on any thread, to ask for `fourfold_advance` soon. It must only post to your event loop, and not call fourfold.
    pub on_wake: Option<unsafe extern "C" fn(user: *mut c_void)>,
    /// Is called in each step before the physics, on the simulation's thread, with the count of steps so far. It may make
    /// world calls on its own runtime, and must not throw or jump out.
    pub on_step: Option<unsafe extern "C" fn(user: *mut c_void, runtime: FourfoldRuntime, step: u64)>,
    /// What those two are given. It must last until `fourfold_destroy` returns.
    pub user: *mut c_void,
}

/// Where a run is.
#[repr(C)]
pub struct FourfoldState {
    /// How many steps have finished.
    pub step: u64,
    /// A digest of the whole state. It is equal in runs that are alike, in any mode.
    pub state_hash: u64,
    pub paused: bool,
}

/// The host's pointer for its callbacks.
#[derive(Clone, Copy)]
struct User(*mut c_void);

// SAFETY: It is only handed back, and the header says on which threads.
unsafe impl Send for User {}
unsafe impl Sync for User {}

impl User {
    fn pointer(self) -> *mut c_void {
        self.0
    }
}

/// Starts a runtime with an empty world and no view. `options` may be null. This thread becomes the host's.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fourfold_create(
    options: *const FourfoldOptions,
    runtime: *mut FourfoldRuntime,
) -> FourfoldStatus {
    guarded(|| {
        let (output, number) = (Output::of(runtime, "runtime")?, new_number());
        // SAFETY: Zero is a valid value of each field.
        let defaults = unsafe { std::mem::zeroed() };
        let options = unsafe { options.as_ref() }.unwrap_or(&defaults);
        let (mut world, outbox, user) = (World::new(), Arc::new(Outbox::default()), User(options.user));
        world.set_paused(options.paused);
        outbox.observe(&mut world, options.events);
        if let Some(on_step) = options.on_step {
            world.add_system("on_step", Priority::UPDATE, move |world| {
                let step = world.time().step();
                lending(number, world, || unsafe { on_step(user.pointer(), number, step) });
                Ok(())
            });
        }
        let (to_warn, to_wake) = (outbox.clone(), outbox.clone());
        let mut builder = Runtime::builder(world)
            .on_warning(move |warning| to_warn.warn(warning.node, warning.to_string()))
            .on_wake(move || to_wake.wake());
        if let Some(mode) = unsafe { optional_text(options.mode, "mode") }? {
            builder = builder.mode(mode.parse()?);
        }
        if options.fixed_step != 0.0 {
            builder = builder.fixed_step(options.fixed_step);
        }
        if let Some(path) = unsafe { optional_text(options.record, "record") }? {
            builder = builder.record(path);
        }
        if let Some(path) = unsafe { optional_text(options.replay, "replay") }? {
            builder = builder.replay(Recording::load(path)?);
        }
        // The first `on_step` must find the runtime by its number.
        Instance::add(number, builder.build()?, !options.replay.is_null(), outbox.clone());
        let instance = Instance::of(number)?;
        instance.on_host(|host| host.runtime.start()).inspect_err(|_| _ = instance.remove())?;
        unsafe { output.put([number]) };
        if let Some(on_wake) = options.on_wake {
            *outbox.wake.write() = Some(Box::new(move || unsafe { on_wake(user.pointer()) }));
            outbox.wake();
        }
        Ok(())
    })
}

/// Ends a run, closes its recording, and frees it with its views. It does so even if it returns the error that had ended the
/// run. No callback comes after it, so call it before your program exits. Host's thread.
#[unsafe(no_mangle)]
pub extern "C" fn fourfold_destroy(runtime: FourfoldRuntime) -> FourfoldStatus {
    guarded(|| {
        let instance = Instance::of(runtime)?;
        // The last `on_step` must have ended before the number is stale. A run that has failed has none.
        _ = instance.on_host(|host| host.runtime.stop().and_then(|()| host.runtime.query(|_| ())));
        let host = instance.remove()?;
        *instance.outbox.wake.write() = None;
        host.runtime.finish().map(drop)
    })
}

/// Does the work that the mode leaves to the host. Call it after `on_wake`, and again after `wait_ms` milliseconds unless that
/// is -1. `wait_ms` may be null. Host's thread.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fourfold_advance(runtime: FourfoldRuntime, wait_ms: *mut i32) -> FourfoldStatus {
    guarded(|| {
        let deadline = Instance::of(runtime)?.on_host(|host| host.runtime.advance())?;
        let left = deadline.map(|deadline| deadline.saturating_duration_since(Instant::now()));
        unsafe { Output::optional(wait_ms).put([left.map_or(-1, |left| (left.as_secs_f64() * 1e3).ceil() as i32)]) };
        Ok(())
    })
}

/// Pauses the world, or lets it run by the clock. It does not wait. Host's thread.
#[unsafe(no_mangle)]
pub extern "C" fn fourfold_set_paused(runtime: FourfoldRuntime, paused: bool) -> FourfoldStatus {
    guarded(|| Instance::of(runtime)?.on_host(|host| if paused { host.runtime.pause() } else { host.runtime.resume() }))
}

/// Pauses the world, runs some steps as fast as it can, and waits for them. A program with no event loop needs no other call to
/// drive it. Host's thread.
#[unsafe(no_mangle)]
pub extern "C" fn fourfold_step(runtime: FourfoldRuntime, count: u64) -> FourfoldStatus {
    guarded(|| Instance::of(runtime)?.on_host(|host| host.runtime.step(count)))
}

/// Says where the run is. World call.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fourfold_get_state(runtime: FourfoldRuntime, state: *mut FourfoldState) -> FourfoldStatus {
    guarded(|| {
        let (instance, output) = (Instance::of(runtime)?, Output::of(state, "state")?);
        let state = instance.query(|world| {
            Ok(FourfoldState { step: world.time().step(), state_hash: world.state_hash(), paused: world.is_paused() })
        })?;
        unsafe { output.put([state]) };
        Ok(())
    })
}
