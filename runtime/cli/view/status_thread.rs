//! The thread that tells the viewer's world of files and figures. It does so in commands, so a session replays.

use std::path::Path;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use fourfold::{Delivery, Error, ErrorCode, FileDropped, Handle, Loader, Loading, Result, Stats};

use super::Show;
use super::panel::{Figures, Notice, Panel, Quit};
use crate::content::Content;
use crate::reading::Reading;

/// How often it looks for news while a file loads, and otherwise.
const TICK: Duration = Duration::from_millis(50);
const IDLE_TICK: Duration = Duration::from_millis(250);
const FIGURES_INTERVAL: Duration = Duration::from_millis(500);

pub(super) struct StatusThread {
    pub(super) reading: Reading,
    pub(super) aspect: f32,
    pub(super) loading: Loading<Content>,
    /// The version of it that the world has been sent.
    pub(super) shown: u64,
    /// Why the world would not open that.
    pub(super) refusal: Option<Error>,
    /// Whether the file of the command line has yet to be shown. If it cannot be, the command fails.
    pub(super) is_first: bool,
    pub(super) failure: Arc<OnceLock<Error>>,
}

impl StatusThread {
    /// Ends with the error that the runtime has stopped.
    pub(super) fn run(mut self, handle: &Handle) -> Result<()> {
        let (mut drops, mut told) = (handle.subscribe::<FileDropped>(16)?, Notice::None);
        let (mut last, mut shows_figures) = ((Instant::now(), handle.stats()), true);
        loop {
            while let Some(Delivery::Event { event, .. }) = drops.try_recv()? {
                self.open(&event.path)?;
            }
            let notice = self.next_notice(handle)?;
            if notice != told {
                if let Notice::Failed(message) = &notice {
                    eprintln!("error: {message}");
                }
                handle.send(notice.clone())?;
                told = notice;
            }
            if last.0.elapsed() >= FIGURES_INTERVAL {
                let before = std::mem::replace(&mut last, (Instant::now(), handle.stats())).1;
                // Asking would wake a scene that is at rest, and the answer changes only with the picture.
                if shows_figures || before.frames != last.1.frames {
                    shows_figures =
                        handle.query(|world| world.resource::<Panel>().is_ok_and(|panel| panel.shows_figures))?;
                }
                if shows_figures {
                    handle.send(Figures(figures(&before, &last.1)))?;
                }
            }
            std::thread::sleep(if self.loading.is_loading() { TICK } else { IDLE_TICK });
        }
    }

    fn open(&mut self, file: &Path) -> Result<()> {
        let (importer, path) = self.reading.suited_to(file).importer(file)?;
        let loader = Loader::new(importer);
        loader.set_hot_reload(true);
        (self.loading, self.shown, self.refusal, self.is_first) = (loader.load(&path), 0, None, false);
        Ok(())
    }

    fn next_notice(&mut self, handle: &Handle) -> Result<Notice> {
        if self.loading.is_loading() {
            return Ok(Notice::Loading(self.loading.path().into(), (self.loading.progress().share * 100.0) as u8));
        }
        let version = self.loading.version();
        if let Some(content) = self.loading.get().filter(|_| version > self.shown) {
            self.shown = version;
            handle.send(Show { content, aspect: self.aspect })?;
            let refusal = handle.query(|world| world.resource::<Panel>().ok()?.refusal.clone())?;
            self.refusal = refusal.map(|message| Error::new(ErrorCode::AssetLoadFailed, message));
        }
        match self.loading.error().or(self.refusal.clone()) {
            Some(error) if self.is_first => {
                self.failure.get_or_init(|| error);
                handle.send(Quit).map(|()| Notice::None)
            }
            error => {
                self.is_first = false;
                Ok(error.map_or(Notice::None, |error| Notice::Failed(format!("{error:#}"))))
            }
        }
    }
}

fn figures(before: &Stats, now: &Stats) -> Vec<[String; 2]> {
    let seconds = (now.real_time - before.real_time).as_secs_f64();
    let rate = |before: u64, after: u64| after.saturating_sub(before) as f64 / seconds;
    let ms = |time: Duration| format!("{:.2} ms", time.as_secs_f64() * 1e3);
    let rows = [
        ("Frames a second", format!("{:.0}", rate(before.frames, now.frames))),
        ("Steps a second", format!("{:.0}", rate(before.steps, now.steps))),
        ("Step", ms(now.step_time)),
        ("Frame on the CPU", ms(now.cpu_frame_time)),
        ("Frame on the GPU", now.gpu_frame_time.map_or("unknown".into(), ms)),
        ("Nodes", now.nodes.to_string()),
        ("Bodies awake", format!("{} of {}", now.active_bodies, now.bodies)),
        ("Draw calls", now.draw_calls.to_string()),
        ("Triangles", now.triangles.to_string()),
        ("GPU memory", format!("{:.1} MiB", (now.texture_memory + now.buffer_memory) as f64 / f64::from(1 << 20))),
    ];
    rows.map(|(name, value)| [name.into(), value]).into()
}
