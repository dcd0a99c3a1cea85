//! The loader, on a source whose files and delays the test controls.

use std::collections::BTreeMap;
use std::io;
use std::sync::{Arc, Condvar, Mutex, mpsc};
use std::time::{Duration, Instant};

use fourfold::commands::{OpenScene, SetModel};
use fourfold::prelude::*;
use fourfold::{
    ContentHash, ErrorCode, Folder, Import, Importer, Loader, Obj, Recording, Result, Source, Stream, WarningCode,
};

use crate::support::*;

#[derive(Default)]
struct Files {
    /// Each with its stamp.
    files: BTreeMap<String, (String, u64)>,
    opened: Vec<String>,
    held: Option<&'static str>,
    outages: u32,
}

#[derive(Clone, Default)]
struct GatedSource(Arc<(Mutex<Files>, Condvar)>);

impl GatedSource {
    fn with(files: &[(&str, &str)]) -> (Self, Loader) {
        let source = Self::default();
        files.iter().for_each(|(path, text)| source.put(path, text));
        (source.clone(), Loader::new(Importer::new(source).format(Obj)))
    }

    fn change<R>(&self, change: impl FnOnce(&mut Files) -> R) -> R {
        let outcome = change(&mut self.0.0.lock().unwrap());
        self.0.1.notify_all();
        outcome
    }

    fn put(&self, path: &str, text: &str) {
        self.change(|files| {
            let file = files.files.entry(path.into()).or_default();
            *file = (text.into(), file.1 + 1);
        });
    }

    fn opens(&self, path: &str) -> usize {
        self.change(|files| files.opened.iter().filter(|opened| *opened == path).count())
    }
}

impl Source for GatedSource {
    fn open(&self, path: &str) -> io::Result<Stream<'_>> {
        self.change(|files| files.opened.push(path.into()));
        let mut files = self.0.1.wait_while(self.0.0.lock().unwrap(), |files| files.held == Some(path)).unwrap();
        if files.outages > 0 {
            files.outages -= 1;
            return Err(io::ErrorKind::ConnectionReset.into());
        }
        let text = files.files.get(path).ok_or(io::ErrorKind::NotFound)?.0.clone();
        Ok(Stream::new(io::Cursor::new(text.clone()), text.len() as u64))
    }

    fn stamp(&self, path: &str) -> Option<u64> {
        self.change(|files| Some(files.files.get(path)?.1))
    }
}

/// Text in which a line `<name` stands for that file's.
#[derive(Clone, Debug, PartialEq)]
struct Page(String);

impl Asset for Page {
    fn import(import: &Import<'_>) -> Result<Self> {
        let text = String::from_utf8(import.bytes()?.to_vec()).unwrap();
        import.advance(0.5)?;
        let lines = text.lines().map(|line| {
            line.strip_prefix('<').map_or(Ok(line.into()), |name| import.load(name).map(|Self(text)| text))
        });
        lines.collect::<Result<_>>().map(Self)
    }
}

#[track_caller]
fn eventually(holds: impl Fn() -> bool) {
    let began = Instant::now();
    while !holds() {
        assert!(began.elapsed() < PATIENCE, "it never happened");
        std::thread::sleep(Duration::from_millis(1));
    }
}

#[test]
fn an_asset_is_loaded_once_for_all_who_ask_and_is_freed_with_the_last() -> Result<()> {
    let (source, loader) = GatedSource::with(&[("book/index", "<one\n<../two\n<one"), ("book/one", "1"), ("two", "2")]);
    let (first, second) = (loader.load::<Page>("book/index"), loader.load::<Page>("./book//index"));
    assert_eq!((first.wait()?.0, pollster::block_on(second.wait_async())?.0), ("121".into(), "121".into()));
    assert_eq!(
        (loader.load::<Page>("book/index").get(), source.opens("book/index"), source.opens("book/one")),
        (first.get(), 1, 1)
    );
    assert_eq!(first.files().into_keys().collect::<Vec<_>>(), ["book/index", "book/one", "two"]);
    assert_eq!(first.files()["two"], ContentHash::of(b"2"));
    assert_eq!(ContentHash::of(b"abc").to_string(), "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
    drop((first, second.clone()));
    assert_eq!(loader.asset_count(), 1);
    drop(second);
    assert_eq!(loader.asset_count(), 0);
    Ok(())
}

#[test]
fn a_load_shows_its_progress_and_can_be_cancelled_or_time_out_without_holding_up_others() -> Result<()> {
    let (source, loader) = GatedSource::with(&[("index", "<slow\n<last"), ("slow", "1"), ("last", "2")]);
    source.change(|files| files.held = Some("slow"));
    let index = loader.load::<Page>("index");
    eventually(|| source.opens("slow") == 1);
    let progress = index.progress();
    assert!(
        index.is_loading()
            && index.get().is_none()
            && progress.bytes_read == 11
            && (0.1..0.9).contains(&progress.share)
    );
    index.cancel();
    assert_refused(index.wait(), ErrorCode::Cancelled, "index was cancelled");
    let abandoned = loader.load::<Page>("slow");
    eventually(|| source.opens("slow") == 2);
    drop(abandoned);
    loader.set_timeout(Duration::from_millis(1));
    assert_refused(loader.load::<Page>("slow").wait(), ErrorCode::TimedOut, "cannot load slow: it took over 1ms");
    loader.set_timeout(None);
    source.put("other", "3");
    assert_eq!(loader.load::<Page>("other").wait()?.0, "3");

    source.change(|files| files.held = None);
    assert_eq!((loader.load::<Page>("index").wait()?.0, index.progress().share), ("12".into(), 1.0));
    assert_eq!(source.opens("last"), 1);
    Ok(())
}

#[test]
fn only_an_error_that_may_pass_is_retried() -> Result<()> {
    let (source, loader) = GatedSource::with(&[("a", "1"), ("b", "2"), ("loop", "<loop")]);
    source.change(|files| files.outages = 2);
    assert_eq!((loader.load::<Page>("a").wait()?.0, source.opens("a")), ("1".into(), 3));
    assert_refused(
        loader.load::<Page>("c").wait(),
        ErrorCode::AssetLoadFailed,
        "cannot load c: the file cannot be read",
    );
    assert_refused(loader.load::<Page>("loop").wait(), ErrorCode::AssetLoadFailed, "cycle");
    assert_refused(loader.load::<Page>("../a").wait(), ErrorCode::UntrustedInputRejected, "outside the asset root");
    loader.set_retries(1);
    source.change(|files| files.outages = 9);
    assert_refused(loader.load::<Page>("b").wait(), ErrorCode::Io, "connection reset");
    assert_eq!([source.opens("b"), source.opens("c")], [2, 1]);
    Ok(())
}

#[test]
fn a_change_to_a_dependency_reloads_and_a_broken_one_keeps_the_asset_until_it_is_mended() -> Result<()> {
    let folder = tempfile::tempdir().unwrap();
    let write = |name, text| std::fs::write(folder.path().join(name), text).unwrap();
    write("index", "<part");
    write("part", "1");
    let loader = Loader::new(Importer::new(Folder::new(folder.path())));
    loader.set_hot_reload(true);
    let index = loader.load::<Page>("index");
    index.wait()?;
    index.reload();
    assert_eq!((index.wait()?.0, index.version()), ("1".into(), 1));
    write("part", "<missing");
    eventually(|| index.error().is_some());
    assert_eq!(index.get(), Some(Page("1".into())));
    write("missing", "2");
    eventually(|| index.version() == 2);
    assert_eq!(index.wait()?.0, "2");
    Ok(())
}

#[test]
fn steps_go_on_during_a_load_and_a_replay_gets_each_asset_at_its_step_with_no_file() -> Result<()> {
    let shard = |x: u8| format!("v 0 0 0\nv {x} 0 0\nv 0 1 0\nf 1 2 3");
    let level = r#"{"format": "four-scene", "version": "1.0", "assets": {"a": "a.obj"},
        "scene": {"children": [{"instance": "a", "components": {"Body": {}}}]}}"#;
    let program = || {
        let mut world = moving_world();
        world.on_any(|world, _: &fourfold::Attached<Mesh>| stamp(world, "mesh"));
        (world.spawn(()).unwrap(), world)
    };
    for &mode in Mode::ALL {
        let (source, loader) = GatedSource::with(&[("a.obj", &shard(1)), ("level.four.json", level)]);
        let (folder, (stand, world), (warn, warnings)) = (tempfile::tempdir().unwrap(), program(), mpsc::channel());
        source.change(|files| files.held = Some("a.obj"));
        loader.set_hot_reload(true);
        let model = loader.load::<Model>("a.obj");
        model.send(move |model| SetModel::new(stand, model));
        loader.load::<Model>("absent.obj").send(move |model| SetModel::new(stand, model));
        let builder = drawn(world, mode).record(folder.path().join("run"));
        let mut runtime = builder.on_warning(move |warning| _ = warn.send(warning.clone())).start()?;
        loader.connect(&runtime.handle());
        until(&mut runtime, |runtime| Some(runtime.stats()).filter(|stats| stats.steps > 3 && stats.frames > 3))?;
        until(&mut runtime, |_| {
            warnings.try_iter().find(|it| it.code == WarningCode::LoadFailed && it.message.contains("absent.obj"))
        })?;

        let arrivals = |runtime: &mut Runtime, count| {
            while runtime.query(move |world| logged(world).len() < count)? {
                runtime.wait_until(Instant::now() + Duration::from_millis(2))?;
            }
            runtime.query(|world| (world.node_count(), world.bounds().unwrap().1.x))
        };
        source.change(|files| files.held = None);
        assert_eq!(arrivals(&mut runtime, 1)?.0, 5);
        source.put("a.obj", &shard(7));
        assert_eq!(arrivals(&mut runtime, 2)?, (5, 7.0));
        loader.load("level.four.json").send(OpenScene::new);
        assert_eq!(arrivals(&mut runtime, 3)?, (2, 7.0));
        runtime.step(3)?;
        let (heard, report) = (runtime.query(logged)?, runtime.finish()?);
        eventually(|| loader.asset_count() == 1);

        let replay =
            Runtime::builder(program().1).pacing(Pacing::Unpaced).replay(Recording::load(folder.path().join("run"))?);
        let mut runtime = replay.start()?;
        until(&mut runtime, |runtime| runtime.is_finished().then_some(()))?;
        assert_eq!((runtime.query(logged)?, runtime.finish()?.state_hash), (heard, report.state_hash), "{mode}");
    }
    Ok(())
}

#[test]
fn a_file_that_is_dropped_on_a_view_is_an_event() {
    let mut world = World::new();
    world.on_any(|world, dropped: &fourfold::FileDropped| log(world, dropped.path.display()));
    let mut rig = crate::rig::Rig::new(world);
    rig.send(fourfold::InputEvent::FileDropped("a b.glb".into()));
    rig.simulate();
    assert_eq!(logged(rig.world()), ["a b.glb"]);
}

#[test]
fn a_cancelled_reload_keeps_the_asset_and_its_watch() -> Result<()> {
    let (source, loader) = GatedSource::with(&[("index", "<part"), ("part", "1")]);
    let index = loader.load::<Page>("index");
    index.wait()?;
    source.change(|files| files.held = Some("index"));
    index.reload();
    index.cancel();
    assert_eq!(loader.load::<Page>("index").wait()?.0, "1");
    source.change(|files| files.held = None);
    loader.set_hot_reload(true);
    source.put("part", "2");
    eventually(|| index.get() == Some(Page("2".into())));
    Ok(())
}

#[test]
fn what_is_to_be_sent_is_let_go_once_it_has_been_and_its_handle_is_dropped() -> Result<()> {
    let ((_, loader), witness) = (GatedSource::with(&[("a", "1")]), Arc::new(()));
    let (_cached, held) = (loader.load::<Page>("a"), witness.clone());
    let (mut world, mode) = (World::new(), Mode::Actors);
    let node = world.spawn(())?;
    loader.load::<Page>("a").send(move |_| (&held, fourfold::commands::Despawn::new(node)).1);
    let mut runtime = Runtime::builder(world).mode(mode).start()?;
    loader.connect(&runtime.handle());
    eventually(|| Arc::strong_count(&witness) == 1);
    assert_eq!(runtime.query(World::node_count)?, 0);
    Ok(())
}

#[test]
fn a_model_that_is_set_names_its_root() -> Result<()> {
    let mut world = World::new();
    let (stand, mut model) = (world.spawn(())?, Model::new());
    model.add_node(None, None, Transform::IDENTITY, [])?;
    model.add_clip(slide());
    world.on(stand, |world, set: &fourfold::ModelSet| world.animator_mut(set.root)?.play("slide").map(drop))?;
    world.set_paused(true);
    let mut runtime = Runtime::builder(world).start()?;
    runtime.handle().send(fourfold::commands::SetModel::new(stand, model))?;
    assert_eq!(
        runtime.query(|world| world.iter::<Animator>().map(|(_, it)| it.playing()).collect::<Vec<_>>())?,
        [Some(0)]
    );
    Ok(())
}

#[test]
fn a_json_file_loads_as_a_type_of_the_applications_or_names_the_place_that_is_wrong() -> Result<()> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("limits.json");
    std::fs::write(&path, "\u{feff}{\r\n\"rpm\": [0, 3000]}").unwrap();
    type Limits<T> = fourfold::Json<std::collections::BTreeMap<String, T>>;
    assert_eq!(Limits::<[u32; 2]>::load(&path)?.0["rpm"], [0, 3000]);
    crate::support::assert_refused(Limits::<bool>::load(&path), ErrorCode::AssetLoadFailed, "line 2");
    Ok(())
}
