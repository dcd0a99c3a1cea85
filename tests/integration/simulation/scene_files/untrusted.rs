//! Scenes that are damaged, or ask for too much.

use fourfold::{ErrorCode, FileLimits, Folder, Importer};

use super::every_component::{every_component, program};
use super::*;
use crate::rig::Rig;
use crate::support::*;

#[test]
fn cut_off_empty_over_deep_cyclic_and_newer_files_are_refused_with_their_cause() -> Result<()> {
    let with = |key: &str, value: Value| {
        let mut file = file_of(json!([]));
        file[key] = value;
        file.to_string()
    };
    let nested = format!("{}{}", r#"[{"children":"#.repeat(100_000), "[]");
    for (text, words) in [
        (String::new(), "the file is empty"),
        (" \n".into(), "the file is empty"),
        ("[".repeat(100_000), "line 1, column 257: it nests more than the limit of 256 deep"),
        (with("a", 0.into()).replace("[]", &nested), "it nests more than"),
        (
            file_of(json!([{ "id": "a", "parent": "b" }, { "id": "b", "parent": "a" }])).to_string(),
            "its parents make a cycle",
        ),
        (file_of(json!([{ "parent": "b", "children": [{ "id": "b" }] }])).to_string(), "its parents make a cycle"),
        (with("assets", json!({ "me": "level.four.json" })), "cycle of files"),
        (with("scene", json!({ "children": [{ "id": 3 }] })), "id: expected a string"),
        (with("format", "three-scene".into()), "it is not a fourfold scene"),
        (with("version", "0.9".into()), "no version \"0.9\""),
        (with("scene", json!({ "children": [3] })), "expected a node"),
        ("4FOLDREC\u{1}\0\0\0".into(), "not a fourfold package, but a recording"),
    ] {
        let error = load(text).unwrap_err();
        assert!(format!("{error:#}").contains(words) && error.to_string().contains("level.four.json"), "{error:#}");
    }
    for version in ["1.2", "2.0"] {
        assert_refused(
            load(with("version", version.into()).replace("[]", "7")),
            ErrorCode::UnsupportedVersion,
            "newer format",
        );
    }
    let scene = every_component()?.to_scene()?;
    let (text, mut package) = (text_of(&scene), saved(&scene, "a.four"));
    for whole in [text.trim_end().as_bytes(), &package] {
        for length in (5..whole.len()).step_by(211).chain([whole.len() - 1]) {
            let error = format!("{:#}", load(&whole[..length]).unwrap_err());
            assert!(error.contains("cut off") || error.contains("UTF-8"), "{error}");
        }
    }
    package[40] ^= 1;
    assert_refused(load(&package), ErrorCode::InvalidData, "fails its check");
    package[8] = 2;
    assert_refused(load(&package), ErrorCode::UnsupportedVersion, "it is in format 2");
    Ok(())
}

#[test]
fn each_limit_refuses_by_name_and_can_be_raised() -> Result<()> {
    let (folder, mut world) = (tempfile::tempdir().unwrap(), World::new());
    let picture = fourfold::Texture::from_rgba(Size::new(40, 40), vec![0; 6400])?;
    let top = world.spawn(Sprite::new(picture))?;
    world.spawn((Parent(top), Mesh::sphere(1.0)))?;
    world.to_scene()?.save(folder.path().join("a.four"))?;
    let within = |change: fn(&mut FileLimits)| {
        World::new().open_scene(&Importer::new(Folder::new(folder.path())).limits(change).load("a.four")?)
    };
    within(|limits| (limits.pixels, limits.nodes, limits.nesting, limits.unpacked_bytes) = (1600, 2, 9, 40_000))?;
    for (change, words) in [
        ((|limits| limits.file_bytes = 100) as fn(&mut FileLimits), "over the limit of 100 bytes"),
        (|limits| limits.pixels = 1599, "40x40 is over the limit of 1599 pixels"),
        (|limits| limits.nodes = 1, "more than the limit of 1 nodes"),
        (|limits| limits.nesting = 8, "more than the limit of 8 deep"),
        (|limits| limits.unpacked_bytes = 100, "past the limit"),
        (|limits| limits.unpacked_bytes = 3000, "unpacks to more than the limit of 3000 bytes"),
        (|limits| limits.unpacked_bytes = 9000, "primitives take more than the limit"),
    ] {
        assert_refused(within(change), ErrorCode::UntrustedInputRejected, words);
    }
    Ok(())
}

#[test]
fn a_file_cannot_reach_outside_its_asset_root() -> Result<()> {
    let folder = tempfile::tempdir().unwrap();
    let (outside, root) = (folder.path().join("secret.png"), folder.path().join("root"));
    image::RgbImage::new(1, 1).save(&outside).unwrap();
    fs::create_dir(&root).unwrap();
    let naming = |path: &str| {
        let (mut file, mut model) = (file_of(json!([])), crate::assets::gltf::triangle());
        (file["assets"]["a"], model["buffers"][0]["uri"]) = (path.into(), path.into());
        fs::write(root.join("a.four.json"), file.to_string()).unwrap();
        fs::write(root.join("a.gltf"), model.to_string()).unwrap();
        [Scene::load(root.join("a.four.json")).map(drop), Model::load(root.join("a.gltf")).map(drop)]
    };
    let mut ways =
        vec![("..\\secret.png", "outside the asset root"), (outside.to_str().unwrap(), "not a path relative")];
    ways.extend([("file:secret.png", "not a path relative"), ("x/../../secret.png", "outside the asset root")]);
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink(&outside, root.join("link.png")).unwrap();
        ways.insert(0, ("link.png", "a link out of the asset root"));
    }
    for (path, words) in ways {
        naming(path).into_iter().for_each(|loaded| assert_refused(loaded, ErrorCode::UntrustedInputRejected, words));
    }
    Importer::new(Folder::new(folder.path())).load::<Scene>("root/a.four.json").map(drop)
}

fn leaves(value: &Value, pointer: String, found: &mut Vec<(String, Value)>) {
    match value {
        Value::Object(members) => {
            members.iter().for_each(|(key, inner)| leaves(inner, format!("{pointer}/{key}"), found))
        }
        Value::Array(items) => {
            found.push((pointer.clone(), json!([])));
            items
                .iter()
                .enumerate()
                .take(if items.iter().all(Value::is_number) { 4 } else { usize::MAX })
                .for_each(|(index, inner)| leaves(inner, format!("{pointer}/{index}"), found));
        }
        Value::Number(_) => {
            let extremes = [json!(0), json!(-1), json!(40), json!(u32::MAX), json!(3e38), json!("NaN")];
            found.extend(extremes.map(|extreme| (pointer.clone(), extreme)));
        }
        Value::String(_) => found.push((pointer, "#gone".into())),
        _ => {}
    }
}

/// A source of the attic's assets, and of one more scene.
struct Altered(Folder, String);

impl fourfold::Source for Altered {
    fn open(&self, path: &str) -> std::io::Result<fourfold::Stream<'_>> {
        if path == "altered.four.json" { Ok(fourfold::Stream::new(self.1.as_bytes(), None)) } else { self.0.open(path) }
    }
}

#[test]
fn a_scene_with_any_number_at_an_extreme_is_refused_or_runs() -> Result<()> {
    let folder = tempfile::tempdir().unwrap();
    let mut world = every_component()?;
    // A panorama takes long to blur.
    world.set_environment(Environment::default())?;
    world.to_scene()?.save(folder.path().join("a.four.json"))?;
    let (file, mut changes): (Value, _) =
        (serde_json::from_slice(&fs::read(folder.path().join("a.four.json")).unwrap()).unwrap(), Vec::new());
    leaves(&file["scene"], "/scene".into(), &mut changes);
    let changes: Vec<_> = changes.into_iter().step_by(5).collect();
    let (mut ran, mut failures) = (0, Vec::new());
    for (pointer, extreme) in &changes {
        let (mut altered, mut world) = (file.clone(), program()?);
        *altered.pointer_mut(pointer).unwrap() = extreme.clone();
        let scene = Importer::new(Altered(Folder::new(folder.path()), altered.to_string())).load("altered.four.json");
        let outcome = scene.and_then(|scene| world.open_scene(&scene)).and_then(|_| {
            ran += 1;
            fourfold_core::catching(|| {
                let mut rig = Rig::new(world);
                (0..2).try_for_each(|_| rig.try_step(Default::default()))?;
                rig.publish(true);
                rig.draw();
                Ok(())
            })
        });
        failures.extend(
            outcome
                .err()
                .filter(|error| error.code() == ErrorCode::Panicked)
                .map(|error| format!("{pointer} = {extreme}: {error}")),
        );
    }
    assert!(failures.is_empty(), "{failures:#?}");
    assert!(ran > 100 && ran < changes.len() - 100, "{ran} of {}", changes.len());
    Ok(())
}

#[test]
fn a_few_bytes_cannot_ask_for_too_much() -> Result<()> {
    let live = json!({ "image": { "Live": { "size": { "width": 16384, "height": 16384 } } } });
    for (component, words) in [
        (json!({ "Image": { "texture": live } }), "16384x16384 is over the limit"),
        (json!({ "Collider": { "shape": { "Capsule": { "radius": 1, "length": 3e38 } } } }), "up to 1e12"),
        (json!({ "Shape2d": { "path": "M0,0 A1e60,1e60 0 1 1 1e60,0" } }), "has an arc"),
    ] {
        let code = if words.ends_with("over the limit") {
            ErrorCode::UntrustedInputRejected
        } else {
            ErrorCode::AssetLoadFailed
        };
        assert_refused(open(file_of(json!([{ "components": component }]))), code, words);
    }
    let (folder, mut world) = (tempfile::tempdir().unwrap(), World::new());
    (0..100).try_for_each(|_| world.spawn(()).map(drop))?;
    world.to_scene_with_state()?.save(folder.path().join("a.four.json"))?;
    let importer = Importer::new(Folder::new(folder.path())).limits(|limits| limits.unpacked_bytes = 9000);
    assert_refused(importer.load::<Scene>("a.four.json"), ErrorCode::UntrustedInputRejected, "past the limit");
    Ok(())
}

#[test]
fn a_cycle_of_uses_in_an_svg_is_named_and_a_repeated_id_is_none() {
    let read =
        |body: &str| fourfold::Drawing::from_svg(&format!(r#"<svg xmlns="http://www.w3.org/2000/svg">{body}</svg>"#));
    let round = r##"<g id="a"><g><use href="#b"/></g></g><use id="b" href="#a"/>"##;
    assert!(read(round).unwrap().omissions().concat().contains("which draws \"a\""));
    assert!(read(r##"<g id="a"><g id="a"/></g><use href="#a"/><use href="#a"/>"##).unwrap().omissions().is_empty());
}
