//! Scene files.

mod assets;
mod by_hand;
pub(crate) mod every_component;
mod formats;
mod newcomers;
mod prefab_files;
mod prefabs;
mod round_trips;
mod saving;
mod untrusted;

use std::fs;
use std::path::Path;

use fourfold::prelude::*;
use fourfold::{Result, Warning};
use serde_json::{Value, json};

/// A whole file, from its nodes.
fn file_of(nodes: Value) -> Value {
    json!({ "format": "four-scene", "version": "1.0", "scene": { "children": nodes } })
}

fn load(text: impl AsRef<[u8]>) -> Result<Scene> {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("level.four.json"), text).unwrap();
    Scene::load(folder.path().join("level.four.json"))
}

fn open(text: impl ToString) -> Result<(World, Vec<Warning>)> {
    let mut world = World::new();
    let warnings = world.open_scene(&load(text.to_string())?)?;
    Ok((world, warnings))
}

/// The bytes of a scene as a file with this name.
fn saved(scene: &Scene, name: &str) -> Vec<u8> {
    let folder = tempfile::tempdir().unwrap();
    scene.save(folder.path().join(name)).unwrap();
    fs::read(folder.path().join(name)).unwrap()
}

fn text_of(scene: &Scene) -> String {
    String::from_utf8(saved(scene, "scene.four.json")).unwrap()
}

pub(crate) fn json_of(world: &World) -> Value {
    serde_json::from_str(&text_of(&world.to_scene().unwrap())).unwrap()
}

/// A scene that has been through a file.
fn through(scene: &Scene, name: &str) -> Result<Scene> {
    let folder = tempfile::tempdir().unwrap();
    scene.save(folder.path().join(name)).and_then(|()| Scene::load(folder.path().join(name)))
}

#[track_caller]
fn assert_same_text(found: &str, expected: &str) {
    if let Some((line, pair)) = found.lines().zip(expected.lines()).enumerate().find(|(_, (a, b))| a != b) {
        panic!("line {} is\n{:.300}\nand should be\n{:.300}", line + 1, pair.0, pair.1);
    }
    assert_eq!(found.len(), expected.len());
}

#[track_caller]
fn assert_warned(warnings: &[Warning], words: &[&str]) {
    assert_eq!(warnings.len(), words.len(), "{warnings:#?}");
    for words in words {
        assert!(warnings.iter().any(|warning| warning.message.contains(words)), "{warnings:#?} do not say {words:?}");
    }
}

/// The paths of the files in a folder and below it.
fn listing(folder: &Path) -> Vec<String> {
    let within = |entry: fs::DirEntry| {
        let name = entry.file_name().into_string().unwrap();
        if entry.path().is_dir() {
            listing(&entry.path()).iter().map(|inner| format!("{name}/{inner}")).collect()
        } else {
            vec![name]
        }
    };
    let mut all: Vec<_> = fs::read_dir(folder).unwrap().flat_map(|entry| within(entry.unwrap())).collect();
    all.sort();
    all
}
