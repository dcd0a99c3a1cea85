//! Writes down a run as it goes. Its driver takes the bytes to a file.
//!
//! Input and commands are written as themselves. What a replay could not do again is written as the state that it left: an
//! edit, a call that met something transient, a command that its bytes would not give back, and a stay in the past, whose steps
//! are left out.

use std::collections::BTreeSet;

use fourfold_core::content_store::Fidelity;
use fourfold_core::{Result, WarningCode, codec};
use fourfold_profiling::Zone;
use fourfold_protocol::{ResolvedInput, TouchPhase};
use fourfold_ui::Action;

use crate::world::{AnyCommand, Base, Cause, Changes, Digests, Entry, Kind, Pace, StepTiming, World, Writer, pack};

/// How many states bring a snapshot before it is due.
const STATES_FOR_A_SNAPSHOT: u32 = 30;
/// A state of fewer bytes is always written whole.
const LARGE_STATE: usize = 1 << 18;
/// Causes are packed together until their step, or until they come to about this many bytes.
const BATCH_BYTES: usize = 1 << 18;

/// Something that is done to the world between two steps.
pub(super) enum Call<'a> {
    Input(&'a ResolvedInput),
    Command { name: &'static str, bytes: Vec<u8> },
    Edit,
}

pub(super) struct Recorder {
    pub(super) writer: Writer,
    steps: u64,
    /// How many steps there are from one snapshot to the next, and how many there were before the latest.
    snapshot_interval: u64,
    snapshot_at: u64,
    pace: Option<Pace>,
    /// The frames drawn and the seconds dropped by the latest step, and the timing that was last written.
    totals: (u64, f64),
    timing: StepTiming,
    causes: Vec<(Pace, Cause)>,
    cause_bytes: usize,
    /// The latest snapshot, and how many states have been written since.
    base: Base,
    states: u32,
    /// The latest that was written whole, unless that is `base`.
    whole: Option<Base>,
    /// Whether the world has a state that the recording does not lead to yet.
    is_behind: bool,
    /// Whether the step under way is one in the past.
    is_skipping: bool,
    has_lost_code: bool,
    command_types: BTreeSet<&'static str>,
    /// The components, resources and handlers that the world knew before the latest call.
    known_types: Vec<&'static str>,
    /// The types of command whose latest met something transient.
    transient_types: BTreeSet<&'static str>,
    /// The types of command of which one could not be read back.
    lossy_types: BTreeSet<&'static str>,
    /// Whether it has warned of a component or a resource that would be read back as another value.
    has_lossy_state: bool,
}

impl Recorder {
    pub(super) fn begin(world: &mut World, snapshot_interval: u64) -> Result<Self> {
        let mut writer = Writer::new(Kind::Recording, world);
        let base = Base::new(writer.checked_snapshot(world).map_err(unrecordable)?);
        let mut recorder = Self {
            writer,
            steps: 0,
            snapshot_interval,
            snapshot_at: 0,
            pace: None,
            totals: (0, 0.0),
            timing: StepTiming::default(),
            causes: Vec::new(),
            cause_bytes: 0,
            base,
            states: 0,
            whole: None,
            is_behind: false,
            is_skipping: false,
            has_lost_code: false,
            command_types: BTreeSet::new(),
            known_types: Vec::new(),
            transient_types: BTreeSet::new(),
            lossy_types: BTreeSet::new(),
            has_lossy_state: false,
        };
        recorder.check_state(world);
        Ok(recorder)
    }

    pub(super) fn command(&mut self, world: &mut World, command: &dyn AnyCommand) -> Result<Call<'static>> {
        let name = command.name();
        if self.is_absorbed(world, self.transient_types.contains(name) || self.lossy_types.contains(name)) {
            return Ok(Call::Edit);
        }
        if let Err(error) = command.check_stored(!self.command_types.contains(name)) {
            if self.lossy_types.insert(name) {
                let message = format_args!("the command {error:#}, so it is recorded as the state that it leaves");
                world.graph.warn(WarningCode::Degraded, None, message);
            }
            return Ok(Call::Edit);
        }
        self.catch_up(world)?;
        let bytes = self.writer.content_store.lend(|| command.encode());
        Ok(Call::Command {
            name,
            bytes: bytes.map_err(|error| error.context(format_args!("cannot record the command {name}")))?,
        })
    }

    /// Whether a call is left to the state that is due in any case. One that comes in floods would cost a state each time.
    fn is_absorbed(&self, world: &World, is_flood: bool) -> bool {
        world.is_in_past() || (self.is_behind && is_flood)
    }

    /// Makes a call, and writes it down or notes what it left.
    pub(super) fn around<R>(
        &mut self,
        mut call: Call<'_>,
        world: &mut World,
        make: impl FnOnce(&mut World) -> Result<R>,
    ) -> Result<R> {
        if let Call::Input(input) = call {
            if self.is_absorbed(
                world,
                matches!(
                    input,
                    ResolvedInput::Pointer(_)
                        | ResolvedInput::Touch { phase: TouchPhase::Moved, .. }
                        | ResolvedInput::Widget { action: Action::Carry(..), .. }
                ),
            ) {
                call = Call::Edit;
            } else {
                self.catch_up(world)?;
            }
        }
        world.log_changes();
        if self.known_types.len() != world.registry.type_count() {
            self.known_types = world.registry.type_names().collect();
        }
        let (pace, before) = (Pace::of(world), world.revision());
        let Changes { departures, code_added, .. } = world.changes;
        let was_on_transient = matches!(call, Call::Input(_)) && world.input.pointing.is_on_transient();
        world.graph.nodes.transient.take_use();
        let outcome = make(world);
        let has_met_transient = world.graph.nodes.transient.take_use() || was_on_transient;
        let has_left = world.changes.departures != departures;
        if let Call::Command { name, .. } = call {
            _ = if has_met_transient { self.transient_types.insert(name) } else { self.transient_types.remove(name) };
        }
        match call {
            Call::Input(input) if !has_met_transient && !has_left => {
                self.add_cause(pace, Cause::Input(input.clone()), 128)
            }
            Call::Command { name, bytes } if !has_met_transient && !has_left => {
                self.add_command(world, pace, name, bytes)
            }
            _ => {
                self.writer.content_store.discard_fresh();
                let after = world.revision();
                self.is_behind |= has_left || after.differs_beyond_input(before);
                if after.differs_beyond_input(before) {
                    self.warn_of_new_types(world);
                }
                if after != before && !self.is_behind {
                    let input = world.input.persistent();
                    self.add_cause(pace, Cause::Held(Box::new((input.clone(), input.pointing))), 256)?;
                }
                if world.changes.code_added != code_added && !world.is_in_past() {
                    self.note_lost_code(world)
                } else {
                    Ok(())
                }
            }
        }?;
        outcome
    }

    fn add_command(&mut self, world: &mut World, pace: Pace, name: &'static str, bytes: Vec<u8>) -> Result<()> {
        if self.command_types.insert(name) {
            self.writer.write(&Entry::CommandType(name.into()))?;
            if world.registry.commands.find(name).is_err() {
                let message =
                    format_args!("a replay of this recording will need `register_command` for the command {name}");
                world.graph.warn(WarningCode::NotReplayable, None, message);
            }
        }
        self.writer.write_content()?;
        let size = bytes.len();
        self.add_cause(pace, Cause::Command { name: name.into(), bytes: bytes.into() }, size)
    }

    fn add_cause(&mut self, pace: Pace, cause: Cause, bytes: usize) -> Result<()> {
        self.causes.push((pace, cause));
        self.cause_bytes += size_of::<(Pace, Cause)>() + bytes;
        if self.cause_bytes > BATCH_BYTES { self.write_causes() } else { Ok(()) }
    }

    pub(super) fn write_causes(&mut self) -> Result<()> {
        if !self.causes.is_empty() {
            self.writer.write(&Entry::Causes(pack(&codec::encode(&self.causes)?)?))?;
            self.causes.clear();
            self.cause_bytes = 0;
        }
        Ok(())
    }

    /// A type becomes known when it is first used, and a replay does not make the call that used it.
    fn warn_of_new_types(&self, world: &mut World) {
        if self.known_types.len() != world.registry.type_count() {
            let new: Vec<_> = world.registry.type_names().filter(|name| !self.known_types.contains(name)).collect();
            let message = format_args!(
                "a replay of this recording will need {} to be registered before it starts",
                new.join(", ")
            );
            world.graph.warn(WarningCode::NotReplayable, None, message);
        }
    }

    fn note_lost_code(&mut self, world: &mut World) -> Result<()> {
        if std::mem::replace(&mut self.has_lost_code, true) {
            return Ok(());
        }
        let message = "a recording holds no code, so its replay will lack the system or the closure that was just added. Add \
                       it before the run starts or in a command, or use a `Handler`";
        world.graph.warn(WarningCode::NotReplayable, None, message);
        self.writer.write(&Entry::Edit)
    }

    fn check_state(&mut self, world: &mut World) {
        if !self.has_lossy_state
            && let Err(error) = world.check_stored(Fidelity::Equal)
        {
            self.has_lossy_state = true;
            world.graph.warn(
                WarningCode::NotReplayable,
                None,
                format_args!("a replay of this recording may diverge: {error:#}"),
            );
        }
    }

    /// Writes the state, if the recording does not lead to it.
    fn catch_up(&mut self, world: &mut World) -> Result<()> {
        if !std::mem::take(&mut self.is_behind) {
            return Ok(());
        }
        let _zone = Zone::new("record");
        self.write_causes()?;
        let state = self.writer.encode_state(world).map_err(unrecordable)?;
        self.states += 1;
        self.check_state(world);
        let packed = pack(&self.base.difference(&state)?)?;
        self.writer.write(&Entry::State { packed, waiting: world.after_step.len() })
    }

    pub(super) fn note_timing(&mut self, frames: u64, dropped: f64) -> Result<()> {
        let before = std::mem::replace(&mut self.totals, (frames, dropped));
        let timing = StepTiming { frames: frames.saturating_sub(before.0) as u32, dropped_time: dropped - before.1 };
        if std::mem::replace(&mut self.timing, timing) == timing {
            Ok(())
        } else {
            self.writer.write(&Entry::Timing(timing))
        }
    }

    pub(super) fn before_step(&mut self, world: &mut World) -> Result<()> {
        self.is_skipping = world.is_in_past();
        if self.is_skipping {
            self.is_behind = true;
            return Ok(());
        }
        self.catch_up(world).and_then(|()| self.write_causes())?;
        let pace = Pace::of(world);
        if self.pace.replace(pace) == Some(pace) { Ok(()) } else { self.writer.write(&Entry::Pace(pace)) }
    }

    /// `has_left` says whether the world went into its past as the step ended.
    pub(super) fn stepped(&mut self, world: &World, has_left: bool) -> Result<()> {
        if self.is_skipping {
            return Ok(());
        }
        let _zone = Zone::new("record");
        (self.steps, self.is_behind) = (self.steps + 1, has_left);
        self.writer.write(&if has_left { Entry::UncheckedStep } else { Entry::Step }(Digests::of(world)))?;
        // Bytes hold no work that waits for the next step, and a player could not carry on without that.
        let is_due = self.steps.is_multiple_of(self.snapshot_interval) || self.states >= STATES_FOR_A_SNAPSHOT;
        if is_due && world.after_step.is_empty() && !has_left {
            self.write_snapshot(world).map_err(unrecordable)?;
        }
        Ok(())
    }

    /// Much of a large state may stand still, such as the colliders of a terrain. It is then written as a difference.
    fn write_snapshot(&mut self, world: &World) -> Result<()> {
        let state = self.writer.encode_state(world)?;
        let mut whole = self.whole.take().unwrap_or_else(|| std::mem::take(&mut self.base));
        let difference = (whole.len() >= LARGE_STATE).then(|| whole.difference(&state)).transpose()?;
        match difference.filter(|difference| difference.len() < state.len() / 4) {
            Some(difference) => {
                self.whole = Some(whole);
                self.writer.write(&Entry::SnapshotDifference(pack(&difference)?))?;
            }
            None => self.writer.write(&Entry::Snapshot(pack(&state)?))?,
        }
        (self.base, self.states, self.snapshot_at) = (Base::new(state), 0, self.steps);
        Ok(())
    }

    pub(super) fn end(&mut self, world: &mut World) -> Result<()> {
        self.catch_up(world).and_then(|()| self.write_causes())?;
        // With it, a run that is shorter than the interval can be seen and compared without its program.
        if self.snapshot_at < self.steps && world.after_step.is_empty() && !world.graph.events.has_waiting() {
            self.write_snapshot(world).map_err(unrecordable)?;
        }
        self.writer.write(&Entry::End(Digests::of(world)))
    }
}

fn unrecordable(error: fourfold_core::Error) -> fourfold_core::Error {
    error.context("cannot record the world")
}
