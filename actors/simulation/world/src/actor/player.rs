//! Plays a recording: it gives the world what was recorded before each step, checks the state after it, and seeks.
//!
//! Another version of fourfold may take other steps. Its recording is played to the end all the same, and each snapshot in it
//! puts the world back on the recorded course.

mod code_cache;
mod divergence;
mod edits;
mod keyframes;
mod keys;

use std::collections::BTreeSet;

use fourfold_core::content_store::ContentStore;
use fourfold_core::{Error, ErrorCode, Result, WarningCode, require};
use fourfold_graph::Time;
use fourfold_profiling::Zone;

use super::command_queue::carry_out;
use crate::world::{
    Base, Bookmark, Cause, Code, Controls, Cursor, Digests, Item, Keyframe, Loaded, Recording, Snapshot, World, archive,
};
use code_cache::CodeCache;
use keyframes::Keyframes;

/// How many bytes of the meshes and textures of earlier commands are kept, in case later ones name them too.
const CONTENT_CACHE: usize = 32 << 20;

/// What a recording is played for.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    /// With its program, and each step is checked.
    Replay,
    /// Without its program. Each snapshot in it is taken up, and nothing is checked.
    Reader,
    /// On from where a replay has diverged, to a snapshot to compare with.
    Probe,
}

pub(super) struct Player {
    pub(super) recording: Recording,
    role: Role,
    /// In words, what a reader has had to leave out.
    pub(super) omitted: BTreeSet<String>,
    cursor: Cursor,
    /// For what states refer to, and for what commands do.
    state_content: ContentStore,
    command_content: ContentStore,
    /// The snapshot that the latest state differed from, with the count of steps before it.
    base: Option<(u64, Base)>,
    /// The time of the recording's starting world, until the run starts.
    opening: Option<Time>,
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
    /// What the step under way should leave, if that is known.
    expected: Option<Digests>,
    /// Whether what followed the last step has been played.
    ended: bool,
    /// The world before the host's edits since the last step, if any has changed its state.
    unedited: Option<Keyframe>,
    has_warned_of_edit: bool,
    keyframes: Keyframes,
    code_cache: CodeCache,
    /// The viewer's own, while the world has those that were recorded.
    controls: Controls,
}

impl Player {
    /// Refuses a recording that this program cannot play.
    pub(super) fn new(recording: Recording, world: &World, role: Role) -> Result<Self> {
        let (mut omitted, code) = (BTreeSet::new(), if role == Role::Reader { Code::Omit } else { Code::Keep });
        for name in recording.commands() {
            match world.registry.commands.find(name) {
                Err(_) if role == Role::Reader => _ = omitted.insert(format!("the command {name:?}")),
                found => _ = found?,
            }
        }
        let (start, mut state_content) = (recording.snapshot_before(0).1, recording.content_store());
        let Loaded { snapshot, .. } = archive::load(&recording.state_at(start)?, &mut state_content, world, code)?;
        Ok(Self {
            role,
            omitted,
            cursor: recording.cursor(start),
            state_content,
            command_content: recording.content_store(),
            base: None,
            opening: Some(snapshot.time()),
            exact: snapshot.flaw.is_none(),
            is_foreign: recording.version() != env!("CARGO_PKG_VERSION"),
            has_parted: false,
            recording,
            same_code: false,
            position: 0,
            goal: 0,
            expected: None,
            ended: false,
            unedited: None,
            has_warned_of_edit: false,
            keyframes: Keyframes::default(),
            code_cache: CodeCache::default(),
            controls: world.controls,
        })
    }

    pub(super) fn opening_time(&self) -> Option<Time> {
        self.opening
    }

    fn load(&mut self, state: &[u8], program: &World, code: Code) -> Result<Loaded> {
        let code = if self.role == Role::Reader { Code::Omit } else { code };
        let loaded = archive::load(state, &mut self.state_content, program, code);
        self.state_content.evict(0);
        loaded.inspect(|loaded| self.omitted.extend(loaded.omitted.iter().cloned()))
    }

    fn load_snapshot(&mut self, at: Bookmark, program: &World, code: Code) -> Result<Loaded> {
        self.load(&self.recording.state_at(at)?, program, code)
    }

    /// Puts the recording's starting world in place, with the systems and listeners that the program has by now.
    pub(super) fn start(&mut self, world: &mut World) -> Result<()> {
        if self.opening.take().is_none() {
            return Ok(());
        }
        let start = self.cursor.bookmark();
        let Loaded { mut snapshot, same_code, .. } = self.load_snapshot(start, world, Code::Keep)?;
        if let Some(flaw) = snapshot.flaw.take().filter(|_| !self.is_foreign) {
            let message = format_args!("only bodies are compared with the recording: {flaw}");
            world.graph.warn(WarningCode::NotReplayable, None, message);
        }
        world.restore(&snapshot)?;
        self.same_code = same_code;
        self.code_cache.take_note(world);
        self.keyframes.insert(0, Keyframe(snapshot, world.after_step.clone()), start);
        self.play_ending(world)
    }

    pub(super) fn start_world(&self) -> Option<&World> {
        Some(self.keyframes.before(0)?.1.0.world())
    }

    pub(super) fn is_at_end(&self) -> bool {
        self.ended
    }

    pub(super) fn is_seeking(&self) -> bool {
        self.position < self.goal
    }

    pub(super) fn before_step(&mut self, world: &mut World) -> Result<()> {
        self.undo_edits(world)?;
        self.controls = world.controls;
        if let Item::Step { pace, digests, is_checked } = self.play_causes(world)? {
            pace.apply(world);
            self.expected = is_checked.then_some(digests);
            self.code_cache.take_note(world);
        }
        Ok(())
    }

    pub(super) fn after_step(&mut self, world: &mut World) -> Result<()> {
        let _zone = Zone::new("replay");
        world.controls = self.controls;
        self.position += 1;
        self.code_cache.take_note(world);
        self.expected.take().map(|digests| self.compare(world, digests, "in")).transpose()?;
        if self.is_foreign || self.role == Role::Reader {
            self.take_up_snapshot(world);
        }
        if self.keyframes.wants(self.position) {
            self.keyframes.insert(self.position, Keyframe::of(world), self.cursor.bookmark());
        }
        self.play_ending(world)
    }

    /// Puts the world as the recording has it here, if it has a snapshot here.
    fn take_up_snapshot(&mut self, world: &mut World) {
        let (steps, at) = self.recording.snapshot_before(self.position);
        if steps != self.position {
            return;
        }
        let loaded = self.load_snapshot(at, world, Code::Keep);
        match loaded.and_then(|loaded| world.restore(&Snapshot { flaw: None, ..loaded.snapshot })) {
            // The last one has what came after its step.
            Ok(()) => self.cursor = self.recording.cursor(at),
            Err(error) => {
                let message = format_args!("the recording's snapshot of step {steps} is passed over: {error:#}");
                world.graph.warn(WarningCode::NotReplayable, None, message);
            }
        }
    }

    /// What came after the last step, such as clicks during a last pause.
    fn play_ending(&mut self, world: &mut World) -> Result<()> {
        self.ended = self.position == self.recording.steps();
        if self.ended {
            let controls = world.controls;
            if let Item::End(digests) = self.play_causes(world)? {
                self.compare(world, digests, "after")?;
            }
            world.controls = controls;
        }
        Ok(())
    }

    /// Plays up to the next step or the end, and gives that.
    fn play_causes(&mut self, world: &mut World) -> Result<Item> {
        let unplayable = |error: Error| error.context("cannot play the recording");
        loop {
            match self.cursor.next().map_err(unplayable)? {
                Item::Cause(pace, cause) => {
                    pace.apply(world);
                    world.picking.ignores_transients = true;
                    let played = self.play_cause(world, *cause);
                    world.picking.ignores_transients = false;
                    played?;
                }
                Item::State { base, packed, waiting } => {
                    self.code_cache.take_note(world);
                    self.take_up_state(world, base, &packed).map_err(unplayable)?;
                    self.code_cache.restore_waiting(world, waiting);
                }
                end => return Ok(end),
            }
        }
    }

    fn play_cause(&mut self, world: &mut World, cause: Cause) -> Result<()> {
        match cause {
            Cause::Input(input) => world.take_input(&input),
            Cause::Held(held) => {
                let focus = world.input.focus.filter(|node| node.is_transient());
                world.input = held.0;
                (world.input.pointing, world.input.focus) = (held.1, world.input.focus.or(focus));
                Ok(())
            }
            Cause::Command { name, .. }
                if world.registry.commands.find(&name).is_err() && self.role == Role::Reader =>
            {
                Ok(())
            }
            Cause::Command { name, bytes } => {
                let (name, read) = world.registry.commands.find(&name)?;
                let command = self.command_content.lend(|| read(&bytes));
                self.command_content.evict(CONTENT_CACHE);
                carry_out(command.map_err(|error| error.context(format_args!("the recorded command {name}")))?, world)
            }
        }
    }

    /// Puts the world as an edit left it. Its systems and closures are those that the state names, if the program has them.
    fn take_up_state(&mut self, world: &mut World, base: u64, packed: &[u8]) -> Result<()> {
        let kept = match self.base.take().filter(|&(at, _)| at == base) {
            Some((_, kept)) => kept,
            None => Base::new(self.recording.state_at(self.recording.snapshot_before(base).1)?),
        };
        let state = self.base.insert((base, kept)).1.restore(&archive::inflate(packed)?)?;
        let bound = self.same_code.then(|| {
            self.load(&state, world, Code::Bind).ok().or_else(|| {
                let (mut program, opening) = (world.copy(), self.keyframes.before(0)?.1.0.world());
                self.code_cache.complete(&mut program);
                program.schedule.fill_from(&opening.schedule);
                opening
                    .graph
                    .events
                    .listeners
                    .closures()
                    .for_each(|(_, it)| program.graph.events.listeners.put_if_absent(it));
                self.load(&state, &program, Code::Bind).ok()
            })
        });
        let loaded = bound.flatten().map_or_else(|| self.load(&state, world, Code::Keep), Ok)?;
        world.restore(&Snapshot { flaw: None, ..loaded.snapshot })
    }

    /// A world with the code that the replay began with, and the types that it knows by now.
    fn program(&self, world: &World) -> Option<World> {
        let mut program = self.keyframes.before(0)?.1.0.world().copy();
        program.set_types(world.types());
        Some(program)
    }

    fn compare(&mut self, world: &mut World, recorded: Digests, when: &str) -> Result<()> {
        if self.role != Role::Replay {
            return Ok(());
        }
        if self.is_foreign {
            if !self.has_parted && world.checksum() != recorded.checksum {
                self.has_parted = true;
                let message = format!(
                    "the replay first parted from the recording {when} step {}, since fourfold {} made that. It goes on, and \
                     takes up each snapshot that the recording holds",
                    self.position,
                    self.recording.version()
                );
                world.graph.warn(WarningCode::NotReplayable, None, message);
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
            Some(edit) => format!(". After step {edit} an edit added code, which a recording cannot hold"),
            None if !self.same_code => ". This program's systems or listeners are not those that were recorded".into(),
            None if world.has_transients() => ". A system may have let something transient change the state".into(),
            None => String::new(),
        };
        let place = self.first_difference(world).map(|place| format!(". {place}")).unwrap_or_default();
        Err(Error::new(
            ErrorCode::ReplayDiverged,
            format!("the replay diverged {when} step {}: {what}{why}{place}", self.position),
        ))
    }

    /// Pauses, and goes to the latest snapshot on the way to a step. The steps from there are then owed.
    pub(super) fn seek(&mut self, world: &mut World, goal: u64) -> Result<()> {
        let steps = self.recording.steps();
        require!(goal <= steps, "the recording ends at step {steps}, before {goal}");
        self.undo_edits(world)?;
        (world.controls.paused, world.controls.steps_wanted, self.goal) = (true, 0, goal);
        let kept = self.keyframes.before(goal).map_or(0, |(at, ..)| at);
        let reached = if self.position <= goal { self.position.max(kept) } else { kept };
        let (at, bookmark) = self.recording.snapshot_before(goal);
        // One that names a listener which the program has yet to add is no use, and the steps before it are run.
        let is_lenient = self.is_foreign || self.role == Role::Reader;
        if at > reached
            && (self.same_code || self.role == Role::Reader)
            && (self.exact || is_lenient)
            && let Some(program) = self.program(world)
            && let Ok(Loaded { snapshot, .. }) = self.load_snapshot(bookmark, &program, Code::Bind)
            && (is_lenient || snapshot.flaw.is_none())
        {
            self.keyframes.insert(at, Keyframe(Snapshot { flaw: None, ..snapshot }, Vec::new()), bookmark);
        }
        match self.keyframes.before(goal) {
            Some((at, keyframe, bookmark)) if at > self.position || goal < self.position => {
                keyframe.restore(world)?;
                (self.position, self.cursor) = (at, self.recording.cursor(bookmark));
                self.play_ending(world)
            }
            _ => Ok(()),
        }
    }
}
