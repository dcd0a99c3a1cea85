//! What needs a feature that is off says which, and loses nothing.
#![cfg(test)]

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use fourfold::prelude::*;
use fourfold::serde_json::Value;
use fourfold::{Drawing, Error, ErrorCode, Result};

fn stored(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(name)
}

fn assert_names(error: Error, feature: &str) {
    assert!(format!("{error:#}").contains(&format!("`{feature}` feature")), "{error:#}");
}

#[test]
fn a_component_or_a_file_that_needs_a_feature_is_refused_by_its_name() -> Result<()> {
    let mut world = World::new();
    assert_eq!(world.spawn(Collider::sphere(1.0)).unwrap_err().code(), ErrorCode::MissingFeature);
    assert_names(world.spawn(Body::dynamic()).unwrap_err(), "physics-3d");
    assert_names(world.spawn(fourfold::ui::Button::new("Go")).unwrap_err(), "ui");
    assert_names(world.spawn(Text::new("Go", 1.0)).unwrap_err(), "text");
    world.set_physics(PhysicsWorld::new_2d())?;
    assert_names(world.spawn(Character::new()).unwrap_err(), "physics-2d");
    assert_eq!(world.node_count(), 0);

    let folder = tempfile::tempdir().unwrap();
    let [model, drawing] = ["a.gltf", "a.svg"].map(|name| folder.path().join(name));
    std::fs::write(&model, r#"{"asset": {"version": "2.0"}}"#).unwrap();
    std::fs::write(&drawing, r#"<svg xmlns="http://www.w3.org/2000/svg"/>"#).unwrap();
    assert_names(Model::load(&model).unwrap_err(), "gltf");
    assert_names(Drawing::load(&drawing).unwrap_err(), "svg");
    Ok(())
}

/// The components of every node of a file, in the file's order.
fn components(file: &Path) -> Vec<BTreeMap<String, Value>> {
    fn below(node: &Value) -> Vec<BTreeMap<String, Value>> {
        let own = node["components"].as_object().into_iter().flatten().map(|(name, it)| (name.clone(), it.clone()));
        std::iter::once(own.collect())
            .chain(node["children"].as_array().into_iter().flatten().flat_map(below))
            .collect()
    }
    below(&std::fs::read_to_string(file).unwrap().parse::<Value>().unwrap()["scene"])
}

#[test]
fn a_scene_with_physics_opens_runs_and_is_saved_with_all_of_it() -> Result<()> {
    let (original, mut world) = (stored("../examples/wrecking_ball.four.json"), World::new());
    let warnings = world.open_scene(&Scene::load(&original)?)?;
    assert!(warnings.iter().any(|warning| warning.message.contains("`physics-3d` feature")), "{warnings:?}");

    world.set_paused(true);
    let mut runtime = Runtime::builder(world).start()?;
    runtime.step(10)?;
    let folder = tempfile::tempdir().unwrap();
    let saved = folder.path().join("saved.four.json");
    runtime.try_query(World::to_scene)?.save(&saved)?;

    let (before, after) = (components(&original), components(&saved));
    assert_eq!(before.len(), after.len());
    for name in ["Body", "Collider", "Joint"] {
        assert!(before.iter().any(|node| node.contains_key(name)));
        assert!(before.iter().map(|node| node.get(name)).eq(after.iter().map(|node| node.get(name))), "{name}");
    }
    Ok(())
}
