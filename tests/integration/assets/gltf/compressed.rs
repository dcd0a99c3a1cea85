//! The triangle, compressed with meshopt.

use fourfold::prelude::*;
use fourfold::{ErrorCode, Result};
use optimesh::vertexfilter::ExpMode;
use optimesh::{indexcodec, vertexcodec, vertexfilter};
use serde_json::{Value, json};
use tempfile::TempDir;

use super::{triangle, write};
use crate::rig::Rig;
use crate::support::*;

const MESHOPT: &str = "EXT_meshopt_compression";

fn encoded(encode: impl FnOnce(&mut [u8]) -> usize) -> Vec<u8> {
    let mut bytes = vec![0; 1024];
    let length = encode(&mut bytes);
    bytes.truncate(length);
    bytes
}

/// Its corners, its indices and a quarter turn each come from a view of their own.
fn packed(folder: &TempDir) -> Value {
    let (mut corners, mut turns) = ([0; 9], [0; 8]);
    let places = [0.0, 0.0, 0.0, 2.5, 0.0, 0.0, 0.0, 1.0, 0.0];
    vertexfilter::encode_filter_exp(&mut corners, 12, 15, &places, ExpMode::Separate);
    let keys = [Quat::IDENTITY, Quat::from_rotation_z(std::f32::consts::FRAC_PI_2)].map(|key| key.to_array());
    vertexfilter::encode_filter_quat(&mut turns, 16, keys.as_flattened());
    let (corners, turns) = (corners.map(u32::to_le_bytes), turns.map(i16::to_le_bytes));
    let streams = [
        (encoded(|to| vertexcodec::encode_vertex_buffer(to, corners.as_flattened(), 3, 12)), 3, 12, "EXPONENTIAL"),
        (encoded(|to| vertexcodec::encode_vertex_buffer(to, turns.as_flattened(), 2, 8)), 2, 8, "QUATERNION"),
        (encoded(|to| indexcodec::encode_index_sequence(to, &[2, 0, 1])), 3, 4, "NONE"),
    ];

    let (mut document, mut data) = (triangle(), Vec::new());
    for (bytes, count, stride, filter) in streams {
        let mode = if filter == "NONE" { "INDICES" } else { "ATTRIBUTES" };
        let stream = json!({
            "buffer": 1, "byteOffset": data.len(), "byteLength": bytes.len(),
            "count": count, "byteStride": stride, "mode": mode, "filter": filter,
        });
        let view = json!({ "buffer": 2, "byteLength": count * stride, "extensions": { MESHOPT: stream } });
        document["bufferViews"].as_array_mut().unwrap().push(view);
        data.extend(bytes);
    }
    std::fs::write(folder.path().join("packed.bin"), &data).unwrap();
    document["buffers"].as_array_mut().unwrap().extend([
        json!({ "uri": "packed.bin", "byteLength": data.len() }),
        json!({ "uri": "absent.bin", "byteLength": 64, "extensions": { MESHOPT: { "fallback": true } } }),
    ]);
    document["extensionsRequired"] = json!([MESHOPT]);
    document["accessors"] = json!([
        { "bufferView": 1, "componentType": 5126, "count": 3, "type": "VEC3" },
        document["accessors"][1],
        { "bufferView": 2, "componentType": 5122, "normalized": true, "count": 2, "type": "VEC4" },
        { "bufferView": 3, "componentType": 5125, "count": 3, "type": "SCALAR" },
    ]);
    document["meshes"][0]["primitives"][0]["indices"] = json!(3);
    document["animations"][0]["channels"][0]["target"]["path"] = json!("rotation");
    document
}

#[test]
fn meshopt_views_give_back_what_was_packed_under_either_name() -> Result<()> {
    let folder = TempDir::new().unwrap();
    let text = packed(&folder).to_string();
    for text in [text.replace("EXT_", "KHR_"), text] {
        let model = Model::load(write(folder.path(), text))?;
        assert_eq!((model.triangle_count(), model.bounds()), (1, Some((Vec3::ZERO, Vec3::new(5.0, 2.0, 0.0)))));
        let mut world = World::new();
        let root = world.spawn_model(&model, ())?;
        world.animator_mut(root)?.play(0)?;
        let mut rig = Rig::new(world);
        rig.steps(60);
        let leaf = rig.world().find_by_name("leaf").next().unwrap();
        assert_near(rig.world().transform(leaf)?.rotation * Vec3::X, Vec3::new(1.0, 1.0, 0.0).normalize(), 1e-3);
    }
    Ok(())
}

#[test]
fn a_meshopt_view_that_is_wrong_or_too_large_is_refused_with_its_place() {
    let folder = TempDir::new().unwrap();
    let sound = packed(&folder);
    for (field, value, words) in [
        ("count", json!(300), "does not hold 300 elements"),
        ("count", json!(10_000_000), "past the limit"),
        ("count", json!(u64::MAX), "past the limit"),
        ("byteStride", json!(0), "mode does not allow a stride of 0"),
        ("byteStride", json!(6), "mode does not allow a stride of 6"),
        ("filter", json!("QUATERNION"), "filter does not allow a stride of 12"),
        ("mode", json!("ZIP"), "mode: unknown variant"),
        ("byteLength", json!(1_000_000), "outside its buffer"),
        ("byteOffset", json!(1), "damaged"),
    ] {
        let mut document = sound.clone();
        document["bufferViews"][1]["extensions"][MESHOPT][field] = value;
        let refusal = Model::load(write(folder.path(), document.to_string()));
        let code =
            if words == "past the limit" { ErrorCode::UntrustedInputRejected } else { ErrorCode::AssetLoadFailed };
        assert_refused(refusal.clone(), code, "buffer view 1");
        assert_refused(refusal, code, words);
    }
}
