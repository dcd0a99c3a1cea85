//! Reading glTF files that the tests write, sound and damaged.

mod compressed;
mod extensions;

use std::path::{Path, PathBuf};

use fourfold::prelude::*;
use fourfold::{ErrorCode, Projection, Result};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::rig::Rig;
use crate::support::*;

const BUFFER: &str = "tri angle é.bin";

fn bytes() -> Vec<u8> {
    let (corners, times, places) =
        ([0.0, 0.0, 0.0, 2.0, 0.0, 0.0, 0.0, 1.0, 0.0], [0.0, 2.0], [0.0, 0.0, 0.0, 0.0, 0.0, 8.0_f32]);
    corners.iter().chain(&times).chain(&places).flat_map(|number| number.to_le_bytes()).collect()
}

/// A green triangle under a scaled node, with a clip that moves it.
pub(crate) fn triangle() -> Value {
    json!({
        "asset": { "version": "2.0" },
        "scenes": [{ "nodes": [1] }],
        "nodes": [{ "name": "leaf", "mesh": 0 }, { "children": [0], "scale": [2, 2, 2] }],
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 }, "material": 0 }] }],
        "materials": [{ "pbrMetallicRoughness": { "baseColorFactor": [0, 1, 0, 1], "metallicFactor": 0 } }],
        "animations": [{
            "name": "drift",
            "samplers": [{ "input": 1, "output": 2 }],
            "channels": [{ "sampler": 0, "target": { "node": 0, "path": "translation" } }],
        }],
        "accessors": [
            { "bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3" },
            { "bufferView": 0, "byteOffset": 36, "componentType": 5126, "count": 2, "type": "SCALAR" },
            { "bufferView": 0, "byteOffset": 44, "componentType": 5126, "count": 2, "type": "VEC3" },
        ],
        "bufferViews": [{ "buffer": 0, "byteLength": 68 }],
        "buffers": [{ "uri": "tri%20angle%20%C3%A9.bin", "byteLength": 68 }],
    })
}

pub(crate) fn write(folder: &Path, contents: impl AsRef<[u8]>) -> PathBuf {
    std::fs::write(folder.join(BUFFER), bytes()).unwrap();
    std::fs::write(folder.join("model.gltf"), contents).unwrap();
    folder.join("model.gltf")
}

pub(crate) fn load(contents: impl AsRef<[u8]>) -> Result<Model> {
    Model::load(write(TempDir::new().unwrap().path(), contents))
}

fn glb() -> Vec<u8> {
    let mut document = triangle();
    document["buffers"] = json!([{ "byteLength": 68 }]);
    let mut text = document.to_string().into_bytes();
    text.resize(text.len().next_multiple_of(4), b' ');
    let word = |value: usize| (value as u32).to_le_bytes();
    let header = [*b"glTF", word(2), word(28 + text.len() + 68), word(text.len()), *b"JSON"].concat();
    [header, text, [word(68), *b"BIN\0"].concat(), bytes()].concat()
}

#[test]
fn a_model_reads_the_same_however_it_was_saved_and_its_copies_play_apart() -> Result<()> {
    let from_notepad = format!("\u{feff}{:#}", triangle()).replace('\n', "\r\n");
    let mut with_blanks = triangle();
    with_blanks["scenes"].as_array_mut().unwrap().push(json!({ "name": "empty" }));
    let channels = with_blanks["animations"][0]["channels"].as_array_mut().unwrap();
    channels.push(json!({ "sampler": 0, "target": { "path": "pointer" } }));
    for model in [load(triangle().to_string())?, load(with_blanks.to_string())?, load(from_notepad)?, load(glb())?] {
        assert_eq!((model.triangle_count(), model.bounds()), (1, Some((Vec3::ZERO, Vec3::new(4.0, 2.0, 0.0)))));
        let mut world = World::new();
        let playing = world.spawn_model(&model, Transform::at(1.0, 0.0, 0.0))?;
        world.spawn_model(&model, ())?;
        world.animator_mut(playing)?.play("drift")?;
        let mut rig = Rig::new(world);
        rig.steps(30);
        let leaves: Vec<Vec3> = rig.world().find_by_name("leaf").map(|leaf| position(rig.world(), leaf)).collect();
        assert_eq!(leaves, [Vec3::new(1.0, 0.0, 4.0), Vec3::ZERO]);
    }
    Ok(())
}

#[test]
fn damage_is_refused_with_the_file_the_place_and_the_cause() {
    let huge = json!({ "componentType": 5126, "count": 4_000_000_000_u64, "type": "VEC3" });
    for (pointer, value, words) in [
        ("/asset/version", json!("1.0"), "only version 2"),
        ("/nodes/1/scale", json!("big"), "nodes[1].scale"),
        ("/nodes/1/children", json!([1]), "node 1 is its own ancestor"),
        ("/nodes/1/children", json!([9]), "node 9 does not exist"),
        ("/nodes/1/scale", json!([1e39, 1, 1]), "node 1: the scale"),
        ("/meshes/0/primitives/0/attributes/POSITION", json!(7), "mesh 0: accessor 7 does not exist"),
        ("/accessors/0/count", json!(6), "do not fit"),
        ("/accessors/0/count", json!(2), "whole number of triangles"),
        ("/accessors/0/type", json!("VEC2"), "2 components where 3"),
        ("/accessors/0", huge, "far more than the file has data for"),
        ("/accessors/1/byteOffset", json!(12), "animation 0: channel 0: key 1's time"),
        ("/bufferViews/0/byteLength", json!(69), "outside its buffer"),
        ("/buffers/0/byteLength", json!(100), "68 of its 100 bytes"),
        ("/buffers/0/uri", json!("gone.bin"), "buffer 0: gone.bin: the file cannot be read"),
        ("/buffers/0/uri", json!("."), "not a regular file"),
        ("/buffers/0/uri", json!("/absolute.bin"), "not a path relative to the file"),
        ("/buffers/0/uri", json!("data:;base64,!"), "data URI is damaged"),
    ] {
        let mut document = triangle();
        *document.pointer_mut(pointer).unwrap() = value;
        let refusal = load(document.to_string());
        let code = if words.starts_with("not a path") {
            ErrorCode::UntrustedInputRejected
        } else {
            ErrorCode::AssetLoadFailed
        };
        assert_refused(refusal.clone(), code, words);
        assert_refused(refusal, code, "model.gltf");
    }
    let mut document = triangle();
    document["extensionsRequired"] = json!(["ACME_holograms"]);
    assert_refused(load(document.to_string()), ErrorCode::AssetLoadFailed, "ACME_holograms");
    assert_refused(load(""), ErrorCode::AssetLoadFailed, "empty");
    assert_refused(load("[".repeat(100_000)), ErrorCode::AssetLoadFailed, "not valid glTF");
    assert_refused(Model::load("no such.glb"), ErrorCode::AssetLoadFailed, "no such.glb");
}

#[test]
fn a_binary_file_cut_anywhere_is_refused_and_one_with_any_byte_changed_never_panics() {
    let whole = glb();
    for length in 0..whole.len() {
        assert_refused(load(&whole[..length]), ErrorCode::AssetLoadFailed, "cannot load");
    }
    for (place, byte) in (0..whole.len()).flat_map(|place| [0, b'9', 0xff].map(|byte| (place, byte))) {
        let mut changed = whole.clone();
        changed[place] = byte;
        match load(changed) {
            Ok(model) => assert!(World::new().spawn_model(&model, ()).is_ok()),
            Err(error) => assert_eq!(error.code(), ErrorCode::AssetLoadFailed, "{error:#}"),
        }
    }
}

#[test]
fn lights_unlit_materials_and_emissive_strength_are_read_and_faults_in_them_are_named() -> Result<()> {
    let mut document = triangle();
    let spot =
        json!({ "type": "spot", "intensity": 40, "range": 9, "color": [1, 0, 0], "spot": { "outerConeAngle": 0.5 } });
    document["extensionsRequired"] = json!(["KHR_lights_punctual", "KHR_materials_unlit"]);
    document["extensions"] = json!({ "KHR_lights_punctual": { "lights": [spot] } });
    document["nodes"][1]["extensions"] = json!({ "KHR_lights_punctual": { "light": 0 } });
    document["materials"][0]["emissiveFactor"] = json!([0.5, 0, 0]);
    let spawned = |document: &Value, extensions: Value| -> Result<(Light, Material)> {
        let (mut document, mut world) = (document.clone(), World::new());
        document["materials"][0]["extensions"] = extensions;
        world.spawn_model(&load(document.to_string())?, ())?;
        Ok((*world.iter().next().unwrap().1, world.iter::<Material>().next().unwrap().1.clone()))
    };
    let (light, glowing) = spawned(&document, json!({ "KHR_materials_emissive_strength": { "emissiveStrength": 6 } }))?;
    assert_eq!(light, Light::spot(40.0, 0.0, 0.5).range(9.0).color(Color::linear(1.0, 0.0, 0.0)));
    assert_eq!(glowing.emissive.r, 3.0);
    assert_eq!(spawned(&document, json!({ "KHR_materials_unlit": {} }))?.1.shading, fourfold::Shading::Unlit);
    document["extensions"]["KHR_lights_punctual"]["lights"][0]["intensity"] = json!(-1);
    assert_refused(spawned(&document, json!({})), ErrorCode::AssetLoadFailed, "light 0");
    document["nodes"][1]["extensions"]["KHR_lights_punctual"]["light"] = json!(4);
    assert_refused(spawned(&document, json!({})), ErrorCode::AssetLoadFailed, "light 4 does not exist");
    Ok(())
}

#[test]
fn a_models_cameras_wait_to_be_chosen_and_one_that_sees_nothing_is_named() -> Result<()> {
    let mut document = triangle();
    document["cameras"] = json!([
        { "type": "perspective", "perspective": { "yfov": 0.5, "znear": 0.25 } },
        { "type": "orthographic", "orthographic": { "xmag": 3, "ymag": 2, "znear": 0, "zfar": 9 } },
    ]);
    (document["nodes"][0]["camera"], document["nodes"][1]["camera"]) = (json!(1), json!(0));
    let mut world = World::new();
    world.spawn_model(&load(document.to_string())?, ())?;
    let (first, leaf) = (world.camera().unwrap(), world.find_by_name("leaf").next().unwrap());
    assert_eq!(*world.get::<Camera>(first)?, Camera::perspective().fov(0.5).clip(0.25, 250_000.0).spare(true));
    let &Camera { projection, near, far, .. } = world.get(leaf)?;
    assert_eq!((projection, near, far), (Projection::Fit { width: 6.0, height: 4.0 }, 0.0, 9.0));
    let own = world.spawn(Camera::perspective())?;
    assert_eq!(world.camera(), Some(own));
    world.set_camera(leaf)?;
    assert_eq!(world.camera(), Some(leaf));

    document["cameras"][0]["perspective"]["yfov"] = json!(0);
    assert!(load(document.to_string())?.omissions()[0].starts_with("camera 0 is left out: the camera's angle"));
    document["nodes"][0]["camera"] = json!(2);
    assert_refused(load(document.to_string()), ErrorCode::AssetLoadFailed, "camera 2 does not exist");
    Ok(())
}

#[test]
fn extras_of_any_shape_become_metadata() -> Result<()> {
    let mut document = triangle();
    document["scenes"][0]["extras"] = json!({ "site": "north" });
    document["meshes"][0]["extras"] = json!({ "part": 1, "alloy": ["Cu", "Zn"] });
    document["nodes"][0]["extras"] = json!({ "part": 7 });
    document["nodes"][1]["extras"] = json!("a note");
    document["materials"][0]["extras"] = json!(3);
    let mut world = World::new();
    let root = world.spawn_model(&load(document.to_string())?, ())?;
    let leaf = world.find_by_name("leaf").next().unwrap();
    assert_eq!(world.metadata(root, "site")?, Some(&json!("north")));
    assert_eq!(world.metadata(leaf, "alloy")?, Some(&json!(["Cu", "Zn"])));
    assert_eq!(world.select("[part=7]")?, [leaf]);
    assert_eq!(world.metadata(world.select("[extras]")?[0], "extras")?, Some(&json!("a note")));
    Ok(())
}

#[test]
fn a_webp_map_is_read_in_place_of_the_ordinary_one() -> Result<()> {
    let (folder, mut document) = (TempDir::new().unwrap(), triangle());
    let picture = image::RgbaImage::from_fn(3, 2, |x, y| [x as u8 * 90, y as u8 * 200, 7, 255].into());
    picture.save(folder.path().join("map.webp")).unwrap();
    document["extensionsRequired"] = json!(["EXT_texture_webp"]);
    document["images"] = json!([{ "uri": "absent.png" }, { "uri": "map.webp" }]);
    document["materials"][0]["pbrMetallicRoughness"]["baseColorTexture"] = json!({ "index": 0 });
    for mut texture in [json!({}), json!({ "source": 0 })] {
        texture["extensions"] = json!({ "EXT_texture_webp": { "source": 1 } });
        document["textures"] = json!([texture]);
        let mut world = World::new();
        world.spawn_model(&Model::load(write(folder.path(), document.to_string()))?, ())?;
        let material = world.iter::<Material>().next().unwrap().1;
        assert_eq!(material.maps().unwrap().color.as_ref().unwrap().texture.rgba(), picture.as_raw());
    }
    Ok(())
}

#[test]
fn a_deserialised_model_with_an_index_out_of_range_is_refused() -> Result<()> {
    let mut model = Model::new();
    model.add_node(None, None, Transform::IDENTITY, [])?;
    let sound = serde_json::to_value(&model).unwrap();
    assert_eq!(serde_json::from_value::<Model>(sound.clone()).unwrap().node_count(), 1);
    for field in ["parent", "skin"] {
        let mut damaged = sound.clone();
        damaged["nodes"][0][field] = json!(0);
        let error = serde_json::from_value::<Model>(damaged).unwrap_err().to_string();
        assert!(error.contains(&format!("the {field} of node 0")), "{error}");
    }
    Ok(())
}
