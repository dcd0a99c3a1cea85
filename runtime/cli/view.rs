//! `fourfold view`.

mod clips;
mod panel;
mod recording;
mod robot;
mod status_thread;

use std::path::Path;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use fourfold::prelude::*;
use fourfold::tools::Inspector;
use fourfold::{Loader, MaterialVariants, Result};
use serde::{Deserialize, Serialize};

use crate::content::{Content, Form};
use crate::reading::Reading;
use crate::{stage, stored};
use panel::Panel;
use status_thread::StatusThread;

pub(crate) const CONTROLS: &str = "Drag to orbit, drag with the right button to pan, and scroll to zoom. A drawing only pans and zooms.\n\
    Space pauses, the full stop takes one step, N plays the next clip, C looks through the next camera, I shows statistics,\n\
    V shows the next material variant, O shows the next debug overlay, H hides the panel, F12 opens the inspector, and Escape quits.\n\
    Drop a file on the window to open it. In a recording, Space plays, and the comma and the full stop go a step back and on.";

/// A file that loads in this time has no need of a progress bar, and one that is refused no need of a window.
const GRACE: Duration = Duration::from_millis(500);

/// Puts a file in the window.
#[derive(Serialize, Deserialize)]
struct Show {
    content: Content,
    aspect: f32,
}

impl Command for Show {
    const NAME: &'static str = "viewer.Show";

    fn apply(self, world: &mut World) -> Result<()> {
        let Self { content, aspect } = self;
        let before = world.resource::<Panel>()?.clone();
        let kept = before.camera.filter(|_| before.file == content.name && matches!(content.form, Form::Model(_)));
        if let Err(error) = content.install(world, kept) {
            return Panel { refusal: Some(format!("{error:#}")), ..before }.build(world);
        }
        // The old widgets have gone, and running state may have given their ids to others.
        let framed = present(world, &content, aspect, kept);
        let (camera, refusal) = (framed.clone().unwrap_or(None), framed.err().map(|error| format!("{error:#}")));
        Panel { file: content.name, camera, refusal, widgets: None, ..before }.build(world)
    }
}

/// Frames and lights what has been installed, and gives a robot its floor. Returns the camera, if it adds one.
fn present(world: &mut World, content: &Content, aspect: f32, kept: Option<NodeId>) -> Result<Option<NodeId>> {
    let camera = stage::frame(world, aspect, kept)?;
    if content.is_robot() {
        robot::add_floor(world)?;
    }
    Ok(camera)
}

pub(crate) fn run(file: &Path, options: Options, reading: Reading) -> Result<()> {
    if stored::is_recording(file) {
        return recording::run(file, options);
    }
    let (mut world, aspect) =
        (World::new(), options.size.map_or(16.0 / 9.0, |size| size.width as f32 / size.height as f32));
    world.register_command::<Show>()?;
    panel::install(&mut world)?;
    Inspector::new().install(&mut world)?;
    world.on_any(|world, pressed: &KeyPressed| press(world, pressed.key));
    let builder = |world: World| {
        let (name, delta) = (file.file_name().unwrap_or_default().display(), world.time().fixed_step());
        Runtime::builder(world).fixed_step(delta).title(format!("{name} - fourfold")).options(options.clone())
    };
    // What is measured or pictured must not depend on how long the file takes, nor show the panel.
    if options.headless || options.screenshot.is_some() || options.steps.is_some() || options.replay.is_some() {
        let content = reading.load(file)?;
        content.install(&mut world, None)?;
        present(&mut world, &content, aspect, None)?;
        return builder(world).run();
    }

    let (importer, path) = reading.importer(file)?;
    let (loader, began, mut panel) = (Loader::new(importer), Instant::now(), Panel::default());
    loader.set_hot_reload(true);
    let loading = loader.load::<Content>(&path);
    while loading.is_loading() && began.elapsed() < GRACE {
        std::thread::sleep(Duration::from_millis(2));
    }
    let is_ready = !loading.is_loading();
    let shown = if is_ready { loading.version() } else { 0 };
    if is_ready {
        let content = loading.wait()?;
        content.install(&mut world, None)?;
        (panel.camera, panel.file) = (present(&mut world, &content, aspect, None)?, content.name);
    }
    panel.build(&mut world)?;
    let failure = Arc::new(OnceLock::new());
    let status_thread =
        StatusThread { reading, aspect, loading, shown, refusal: None, is_first: shown == 0, failure: failure.clone() };
    builder(world).on_build(|handle| drop(std::thread::spawn(move || status_thread.run(&handle)))).run()?;
    failure.get().cloned().map_or(Ok(()), Err)
}

fn press(world: &mut World, key: Key) -> Result<()> {
    match key {
        Key::Space => world.set_paused(!world.is_paused()),
        Key::Period => world.request_steps(1),
        Key::Escape => world.exit(),
        Key::N => return clips::play_next(world),
        Key::V => return next_variant(world),
        Key::C => return next_camera(world),
        _ => return panel::press(world, key),
    }
    Ok(())
}

/// The default comes after the last. One that changes nothing is passed over.
fn next_variant(world: &mut World) -> Result<()> {
    let all: Vec<_> = world.iter::<MaterialVariants>().collect();
    let mut seen = std::collections::BTreeSet::new();
    let names = all.iter().flat_map(|(_, it)| it.names()).filter(|&name| seen.insert(name));
    let names: Vec<_> = [None].into_iter().chain(names.map(Some)).collect();
    let is_shown = |name: &Option<&str>| {
        all.iter().all(|(node, it)| world.get::<Material>(*node).is_ok_and(|now| now == it.material(*name)))
    };
    let shown = names.iter().position(is_shown).unwrap_or(0);
    let Some(next) = names[shown..].iter().chain(&names[..shown]).find(|name| !is_shown(name)) else { return Ok(()) };
    let (next, nodes) = (next.map(String::from), Vec::from_iter(all.iter().map(|(node, _)| *node)));
    nodes.into_iter().try_for_each(|node| world.select_variant(node, next.as_deref()))
}

fn next_camera(world: &mut World) -> Result<()> {
    let current = world.camera();
    let cameras = || world.iter::<Camera>().map(|(node, _)| node);
    let next = cameras().filter(|&node| Some(node) > current).min().or_else(|| cameras().min());
    next.map_or(Ok(()), |next| world.set_camera(next))
}
