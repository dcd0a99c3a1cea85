//! Plays a recording: it gives the world what was recorded before each step, checks the state after it, and seeks.
//!
//! Another version of fourfold may take other steps. Its recording is played to the end all the same, and each snapshot in it
//! puts the world back on the recorded course.

use std::collections::BTreeMap;
use std::ops::Range;

use fourfold_messages::shelf::Shelf;
use fourfold_messages::{Error, ErrorCode, Key, Result, WarningCode, require};
use fourfold_profiling::Zone;

use super::orders::carry_out;
use crate::archive::{Cause, Code, Digests, Loaded, Pace, unpack};
use crate::snapshot::Keyframe;
use crate::time::Controls;
use crate::{DebugDraw, Recording, Snapshot, World};

/// A step back replays at most this many steps, once that part has been played.
const KEYFRAME_INTERVAL: u64 = 60;
const KEYFRAME_LIMIT: usize = 32;

pub(super) struct Player {
    recording: Recording,
    shelf: Shelf,
    /// The recording's starting world, until the run starts.
    opening: Option<Snapshot>,
    /// Whether the starting world has the hash that was recorded. If not, only checksums can be compared.
    exact: bool,
    /// Whether another version of fourfold made the recording, and whether the replay has been seen to part from it.
    is_foreign: bool,
    has_parted: bool,
    /// Whether the recording's later snapshots suit this program.
    same_code: bool,
    /// The steps played, and the count that a seek is heading for.
    pub(super) position: u64,
    goal: u64,
    /// Whether what followed the last step has been played.
    ended: bool,
    keyframes: BTreeMap<u64, Keyframe>,
    /// The viewer's own, while the world has those that were recorded.
    controls: Controls,
}

impl Player {
    /// Refuses a recording that this program cannot play.
    pub(super) fn new(recording: Recording, world: &World) -> Result<Self> {
        recording.0.commands.iter().try_for_each(|name| world.registry.commands.find(name).map(drop))?;
        let mut shelf = recording.0.shelf.clone();
        let Loaded { snapshot, .. } = unpack(&recording.0.snapshots[&0], &mut shelf, world, Code::Keep)?;
        let (exact, opening, keyframes, controls) =
            (snapshot.flaw.is_none(), Some(snapshot), BTreeMap::new(), world.controls);
        Ok(Self {
            is_foreign: recording.version() != env!("CARGO_PKG_VERSION"),
            has_parted: false,
            recording,
            shelf,
            opening,
            exact,
            same_code: false,
            position: 0,
            goal: 0,
            ended: false,
            keyframes,
            controls,
        })
    }

    pub(super) fn opening_time(&self) -> Option<crate::Time> {
        self.opening.as_ref().map(Snapshot::time)
    }

    /// Puts the recording's starting world in place, with the systems and listeners that the program has by now.
    pub(super) fn start(&mut self, world: &mut World) -> Result<()> {
        if self.opening.take().is_none() {
            return Ok(());
        }
        let Loaded { mut snapshot, same_code } =
            unpack(&self.recording.0.snapshots[&0], &mut self.shelf, world, Code::Keep)?;
        if let Some(flaw) = snapshot.flaw.take().filter(|_| !self.is_foreign) {
            world.warn(
                WarningCode::NotReplayable,
                None,
                format_args!("only bodies are compared with the recording: {flaw}"),
            );
        }
        world.restore(&snapshot)?;
        self.same_code = same_code;
        self.keyframes.insert(0, Keyframe(snapshot, world.after_step.clone()));
        self.play_ending(world)
    }

    pub(super) fn is_at_end(&self) -> bool {
        self.ended
    }

    pub(super) fn is_seeking(&self) -> bool {
        self.position < self.goal
    }

    pub(super) fn before_step(&mut self, world: &mut World) -> Result<()> {
        let recording = self.recording.clone();
        let step = &recording.0.steps[self.position as usize];
        self.controls = world.controls;
        self.play_causes(world, step.causes.clone())?;
        set_pace(world, step.pace);
        Ok(())
    }

    pub(super) fn after_step(&mut self, world: &mut World) -> Result<()> {
        let _zone = Zone::new("replay");
        world.controls = self.controls;
        self.position += 1;
        self.compare(world, self.recording.0.steps[self.position as usize - 1].digests, "in")?;
        if self.is_foreign {
            self.take_up_snapshot(world);
        }
        if self.position.is_multiple_of(KEYFRAME_INTERVAL) && !self.keyframes.contains_key(&self.position) {
            self.keyframes.insert(self.position, Keyframe::of(world));
            let farthest = self.keyframes.keys().skip(1).copied().max_by_key(|at| at.abs_diff(self.position));
            farthest.filter(|_| self.keyframes.len() > KEYFRAME_LIMIT).map(|at| self.keyframes.remove(&at));
        }
        self.play_ending(world)
    }

    /// Puts the world as the recording has it here, if it has a snapshot here.
    fn take_up_snapshot(&mut self, world: &mut World) {
        let Some(packed) = self.recording.0.snapshots.get(&self.position) else { return };
        let loaded = unpack(packed, &mut self.shelf, world, Code::Keep);
        if let Err(error) = loaded.and_then(|loaded| world.restore(&Snapshot { flaw: None, ..loaded.snapshot })) {
            let message = format_args!("the recording's snapshot of step {} is passed over: {error:#}", self.position);
            world.warn(WarningCode::NotReplayable, None, message);
        }
    }

    /// What came after the last step, such as clicks during a last pause.
    fn play_ending(&mut self, world: &mut World) -> Result<()> {
        let content = self.recording.clone().0;
        self.ended = self.position == self.recording.steps();
        if let Some(digests) = content.end.filter(|_| self.ended) {
            let controls = world.controls;
            self.play_causes(world, content.steps.last().map_or(0, |step| step.causes.end)..content.causes.len())?;
            world.controls = controls;
            self.compare(world, digests, "after")?;
        }
        Ok(())
    }

    fn play_causes(&mut self, world: &mut World, causes: Range<usize>) -> Result<()> {
        for (pace, cause) in &self.recording.0.causes[causes] {
            set_pace(world, *pace);
            match cause {
                Cause::Input(input) => world.take_input(input)?,
                Cause::Command { name, bytes } => {
                    let (name, read) = world.registry.commands.find(name)?;
                    let command = self.shelf.lend(|| read(bytes));
                    carry_out(
                        command.map_err(|error| error.context(format_args!("the recorded command {name}")))?,
                        world,
                    )?;
                }
            }
        }
        Ok(())
    }

    fn compare(&mut self, world: &mut World, recorded: Digests, when: &str) -> Result<()> {
        if self.is_foreign {
            if !self.has_parted && world.checksum() != recorded.checksum {
                self.has_parted = true;
                let message = format!(
                    "the replay first parted from the recording {when} step {}, since fourfold {} made that. It goes on, and \
                     takes up each snapshot that the recording holds",
                    self.position,
                    self.recording.version()
                );
                world.warn(WarningCode::NotReplayable, None, message);
            }
            return Ok(());
        }
        if if self.exact { world.state_hash() == recorded.hash } else { world.checksum() == recorded.checksum } {
            return Ok(());
        }
        let what = if world.checksum() == recorded.checksum {
            "something other than the bodies differs"
        } else {
            "the bodies differ"
        };
        let why = match self.recording.first_edit().filter(|&edit| edit <= self.position) {
            Some(edit) => format!(". The run was changed after step {edit} by an edit, which a recording cannot hold"),
            None if !self.same_code => ". This program's systems or listeners are not those that were recorded".into(),
            None => String::new(),
        };
        Err(Error::new(
            ErrorCode::ReplayDiverged,
            format!("the replay diverged {when} step {}: {what}{why}", self.position),
        ))
    }

    /// Pauses, and goes to the latest snapshot on the way to a step. The steps from there are then owed.
    pub(super) fn seek(&mut self, world: &mut World, goal: u64) -> Result<()> {
        require!(
            goal <= self.recording.steps(),
            "the recording ends at step {}, before {goal}",
            self.recording.steps()
        );
        (world.controls.paused, world.controls.steps_wanted, self.goal) = (true, 0, goal);
        let kept = self.keyframes.range(..=goal).next_back().map_or(0, |(&at, _)| at);
        let reached = if self.position <= goal { self.position.max(kept) } else { kept };
        let stored = self.recording.0.snapshots.range(..=goal).next_back().filter(|&(&at, _)| at > reached);
        // One that names a listener which the program has yet to add is no use, and the steps before it are run.
        let loaded = stored.filter(|_| self.same_code && (self.exact || self.is_foreign)).and_then(|(&at, packed)| {
            let mut program = World::new();
            program.restore(&self.keyframes.get(&0)?.0).ok()?;
            program.registry = world.registry.clone();
            let snapshot = unpack(packed, &mut self.shelf, &program, Code::Bind).ok()?.snapshot;
            (self.is_foreign || snapshot.flaw.is_none()).then_some((at, Snapshot { flaw: None, ..snapshot }))
        });
        self.keyframes.extend(loaded.map(|(at, snapshot)| (at, Keyframe(snapshot, Vec::new()))));
        match self.keyframes.range(..=goal).next_back() {
            Some((&at, keyframe)) if at > self.position || goal < self.position => {
                keyframe.restore(world)?;
                self.position = at;
                self.play_ending(world)
            }
            _ => Ok(()),
        }
    }

    /// The viewer's keys.
    pub(super) fn press(&mut self, world: &mut World, key: Key) -> Result<()> {
        let (here, scale) = (self.goal.max(self.position), world.time_scale());
        let goal = match key {
            Key::ArrowLeft => here.saturating_sub(1),
            Key::ArrowRight => here + 1,
            Key::PageUp => here.saturating_sub(KEYFRAME_INTERVAL),
            Key::PageDown => here + KEYFRAME_INTERVAL,
            Key::Home => 0,
            Key::End => u64::MAX,
            Key::ArrowDown => return world.set_time_scale((scale / 2.0).max(1.0 / 64.0)),
            Key::ArrowUp => return world.set_time_scale((scale * 2.0).clamp(1.0 / 64.0, 16.0)),
            Key::Space => {
                world.set_paused(!world.is_paused());
                return Ok(());
            }
            Key::D => {
                world.set_debug_draw(if world.debug_draw() == DebugDraw::NONE {
                    DebugDraw::PHYSICS
                } else {
                    DebugDraw::NONE
                });
                return Ok(());
            }
            _ => return Ok(()),
        };
        self.seek(world, goal.min(self.recording.steps()))
    }
}

fn set_pace(world: &mut World, pace: Pace) {
    (world.controls.paused, world.controls.time_scale) = (pace.paused, pace.time_scale);
}
