//! `fourfold view` of a recording. The window's world never steps: it is given each state that a reader finds.

mod bar;
mod plot;

use std::path::Path;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use fourfold::prelude::*;
use fourfold::tools::Inspector;
use fourfold::{Accuracy, Error, ErrorCode, Handle, RecordingReader, Result, Snapshot, Transient};

use crate::stored;
use bar::Bar;
use plot::{Field, Plotter};

/// How often the selection is looked at, and the least time from one state to the next while it plays.
const IDLE_TICK: Duration = Duration::from_millis(100);
const PLAYING_TICK: Duration = Duration::from_millis(15);

/// What the user has asked for.
enum Request {
    Seek(u64),
    Move(i64),
    PlayOrPause,
    /// With the field's place in the menu.
    Plot(usize),
}

pub(super) fn run(file: &Path, mut options: Options) -> Result<()> {
    if options.record.is_some() || options.replay.is_some() {
        return Err(Error::new(ErrorCode::InvalidValue, "a recording is viewed without `--record` or `--replay`"));
    }
    let (mut reader, mut world) = (stored::read_recording(file)?, World::new());
    let (name, steps) = (file.file_name().unwrap_or_default().display(), reader.recording().steps());
    let delta = reader.world().time().fixed_step();
    let builder =
        |world, options| Runtime::builder(world).fixed_step(delta).title(format!("{name} - fourfold")).options(options);
    if options.frames.is_some() || options.video.is_some() {
        if let Some(code) = reader.omissions().next() {
            let message = format!(
                "{name} needs {code} for each step. Run its program with `--replay`, and `--frames` or `--video`"
            );
            return Err(Error::new(ErrorCode::NotFound, message));
        }
        equip(&mut world, reader.world())?;
        return builder(world, options).replay(reader.recording().clone()).run();
    }

    let is_still = options.headless || options.screenshot.is_some();
    let step = options.steps.take().unwrap_or(if is_still { steps } else { 0 });
    let accuracy = reader.seek(step)?;
    world.restore(&reader.world().snapshot()?)?;
    equip(&mut world, reader.world())?;
    if is_still {
        Some(caveat(&reader, accuracy)).filter(|it| !it.is_empty()).inspect(|caveat| eprintln!("warning: {caveat}"));
        options.steps = Some(0);
        return builder(world, options).run();
    }

    world.set_paused(true);
    let (sender, requests) = mpsc::channel();
    let bar = Bar::spawn(&mut world, steps, sender)?;
    bar.show(&mut world, step, delta, &caveat(&reader, accuracy))?;
    Inspector::new().open(true).read_only(true).install(&mut world)?;
    options.inspect = false;
    let player = Player { reader, bar, requests, step, started: None, fields: None };
    let play = |handle: Handle| {
        if let Some(error) = player.run(&handle).err().filter(|_| handle.is_alive()) {
            eprintln!("error: {error:#}");
            _ = handle.edit(World::exit);
        }
    };
    builder(world, options).needs_window(true).on_build(|handle| drop(std::thread::spawn(move || play(handle)))).run()
}

/// Gives a run that was never drawn what it takes to be seen.
fn equip(world: &mut World, recorded: &World) -> Result<()> {
    if recorded.camera().is_some() {
        return Ok(());
    }
    let places =
        recorded.tree().filter_map(|(_, node)| Some(Vec3::from(recorded.world_matrix(node).ok()?.translation)));
    let spread = places.fold((Vec3::NEG_ONE, Vec3::ONE), |(low, high), place| (low.min(place), high.max(place)));
    let orbit = Orbit::framing(recorded.bounds().unwrap_or(spread));
    world.spawn((Transient, Camera::perspective().clip(orbit.distance / 500.0, orbit.distance * 100.0), orbit))?;
    if recorded.iter::<Light>().next().is_none() {
        world.spawn((Transient, Light::sun().direction(recorded.up().rotation() * Vec3::new(-0.25, -0.8, -0.6))))?;
    }
    if recorded.bounds().is_none() {
        world.set_debug_draw(DebugDraw::PHYSICS);
    }
    Ok(())
}

/// How what is shown falls short of what happened, if it does.
fn caveat(reader: &RecordingReader, accuracy: Accuracy) -> String {
    let mut omissions = reader.omissions();
    let mut code = Vec::from_iter(omissions.by_ref().take(3)).join(", ");
    code += if omissions.next().is_some() { " and more" } else { "" };
    let lack = if code.is_empty() { "its program".into() } else { format!("its program, for {code}") };
    match accuracy {
        Accuracy::Bodies { stored } => format!(
            "The bodies are exact. The rest may lack what happened since step {stored}, because the run needs {lack}."
        ),
        Accuracy::Earlier { shown } => {
            format!("This is step {shown}, the latest that is known. To go on from there, the run needs {lack}.")
        }
        _ => String::new(),
    }
}

/// The thread that finds the states, so that a long seek holds up no frame.
struct Player {
    reader: RecordingReader,
    bar: Bar,
    requests: Receiver<Request>,
    step: u64,
    /// While it plays, when it began to and from which step.
    started: Option<(Instant, u64)>,
    /// The selected node, and what the menu offers of it.
    fields: Option<(Option<NodeId>, Vec<Field>)>,
}

impl Player {
    fn run(mut self, handle: &Handle) -> Result<()> {
        let (bar, steps, delta) = (self.bar, self.reader.recording().steps(), self.reader.world().time().fixed_step());
        let plotter = Plotter::start(self.reader.recording().clone(), bar, handle.clone());
        loop {
            let first = match self.requests.recv_timeout(if self.started.is_some() { PLAYING_TICK } else { IDLE_TICK })
            {
                Err(RecvTimeoutError::Disconnected) => return Ok(()),
                first => first.ok(),
            };
            let (was_playing, by_now) = (self.started.is_some(), |(at, from): (Instant, u64)| {
                from + (at.elapsed().as_secs_f64() / delta) as u64
            });
            let mut goal = self.started.map_or(self.step, by_now).min(steps);
            for request in first.into_iter().chain(self.requests.try_iter()) {
                match request {
                    Request::Seek(step) => (goal, self.started) = (step.min(steps), None),
                    Request::Move(by) => (goal, self.started) = (goal.saturating_add_signed(by).min(steps), None),
                    Request::PlayOrPause if self.started.is_some() => self.started = None,
                    Request::PlayOrPause => {
                        goal = if goal == steps { 0 } else { goal };
                        self.started = Some((Instant::now(), goal));
                    }
                    Request::Plot(index) => {
                        self.fields.iter().filter_map(|(_, all)| all.get(index)).for_each(|it| plotter.plot(it.clone()))
                    }
                }
            }
            self.started = self.started.filter(|_| goal < steps);
            if goal != self.step {
                self.show(goal, handle)?;
            }
            let is_playing = self.started.is_some();
            if is_playing != was_playing {
                handle.try_edit(move |world| bar.set_playing(world, is_playing))?;
            }
            self.offer_fields(handle)?;
        }
    }

    fn show(&mut self, step: u64, handle: &Handle) -> Result<()> {
        let accuracy = self.reader.seek(step)?;
        let (state, caveat, bar): (Snapshot, _, _) =
            (self.reader.world().snapshot()?, caveat(&self.reader, accuracy), self.bar);
        self.step = step;
        handle.try_edit(move |world| {
            world.restore(&state)?;
            bar.show(world, step, world.time().fixed_step(), &caveat)
        })
    }

    fn offer_fields(&mut self, handle: &Handle) -> Result<()> {
        let selected = handle.query(|world| world.selection().last())?;
        if self.fields.as_ref().is_some_and(|(node, _)| *node == selected) {
            return Ok(());
        }
        let (fields, bar) = (Field::all(self.reader.world(), selected), self.bar);
        let names: Vec<_> = fields.iter().map(|field| field.name.clone()).collect();
        self.fields = Some((selected, fields));
        handle.try_edit(move |world| bar.offer(world, names))
    }
}
