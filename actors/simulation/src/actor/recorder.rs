//! Writes down a run as it goes. Its driver takes the bytes to a file.

use std::collections::BTreeSet;

use fourfold_messages::{ResolvedInput, Result, WarningCode};
use fourfold_profiling::Zone;

use crate::World;
use crate::archive::{Cause, Digests, Entry, Kind, Pace, SIZE_LIMIT, Writer};
use crate::commands::AnyCommand;

/// How many steps there are from one snapshot to the next, for a player to seek by.
const SNAPSHOT_INTERVAL: u64 = 600;

pub(super) struct Recorder {
    pub(super) writer: Writer,
    steps: u64,
    pace: Option<Pace>,
    edited: bool,
    overlong: bool,
    unregistered: BTreeSet<&'static str>,
}

impl Recorder {
    pub(super) fn begin(world: &World) -> Result<Self> {
        let mut writer = Writer::new(Kind::Recording);
        writer.snapshot(world).map_err(|error| error.context("cannot record the world"))?;
        Ok(Self { writer, steps: 0, pace: None, edited: false, overlong: false, unregistered: BTreeSet::new() })
    }

    /// Comes before each cause and each step.
    pub(super) fn note_pace(&mut self, world: &World) -> Result<()> {
        let pace = Pace { paused: world.controls.paused, time_scale: world.controls.time_scale };
        if self.pace.replace(pace) == Some(pace) { Ok(()) } else { self.writer.write(&Entry::Pace(pace)) }
    }

    pub(super) fn input(&mut self, world: &World, input: ResolvedInput) -> Result<()> {
        self.note_pace(world)?;
        self.writer.write(&Entry::Cause(Cause::Input(input)))
    }

    pub(super) fn command(&mut self, world: &mut World, command: &dyn AnyCommand) -> Result<()> {
        let name = command.name();
        if world.registry.commands.find(name).is_err() && self.unregistered.insert(name) {
            let message =
                format_args!("a replay of this recording will need `register_command` for the command {name}");
            world.warn(WarningCode::NotReplayable, None, message);
        }
        self.note_pace(world)?;
        let written = self
            .writer
            .write_with(|| Ok(Entry::Cause(Cause::Command { name: name.into(), bytes: command.encode()?.into() })));
        written.map_err(|error| error.context(format_args!("cannot record the command {name}")))
    }

    pub(super) fn edit(&mut self, world: &mut World) -> Result<()> {
        if std::mem::replace(&mut self.edited, true) {
            return Ok(());
        }
        let message =
            "a recording cannot hold an edit, so if this one changes the state a replay ends here. Send a command";
        world.warn(WarningCode::NotReplayable, None, message);
        self.writer.write(&Entry::Edit)
    }

    pub(super) fn stepped(&mut self, world: &mut World) -> Result<()> {
        let _zone = Zone::new("record");
        self.steps += 1;
        self.writer.write(&Entry::Step(Digests::of(world)))?;
        // Bytes hold neither work that waits for the next step nor a history, and a player could not carry on without them.
        if self.steps.is_multiple_of(SNAPSHOT_INTERVAL) && world.after_step.is_empty() && world.history.is_none() {
            self.writer.snapshot(world).map_err(|error| error.context("cannot record the world"))?;
        }
        if self.writer.taken > SIZE_LIMIT && !std::mem::replace(&mut self.overlong, true) {
            world.warn(WarningCode::NotReplayable, None, "the recording has passed 4 GiB, and a replay ends here");
        }
        Ok(())
    }

    pub(super) fn end(&mut self, world: &World) -> Result<()> {
        self.writer.write(&Entry::End(Digests::of(world)))
    }
}
