//! Public glTF samples. These tests read the folder that `FOURFOLD_CORPUS` names.

use fourfold::prelude::*;
use fourfold::{ErrorCode, MorphWeights, Result, Target};
use serde_json::{Value, json};

use crate::rig::Rig;
use crate::support::*;

#[test]
#[ignore = "needs FOURFOLD_CORPUS"]
fn every_sample_imports_with_its_known_counts() {
    let facts: Value = serde_json::from_slice(&std::fs::read(corpus_file("gltf/facts.json")).unwrap()).unwrap();
    let mut imported = 0;
    for (name, facts) in facts["files"].as_object().unwrap() {
        let model = Model::load(corpus_file("gltf").join(name)).unwrap();
        assert_eq!(json!(model.triangle_count()), facts["triangles_in_default_scene"], "{name}");
        assert_eq!(json!(model.joints_per_skin().collect::<Vec<_>>()), facts["joints_per_skin"], "{name}");
        let animations = facts["animations"].as_array().unwrap();
        assert_eq!(model.clips().len(), animations.len(), "{name}");
        for (clip, known) in model.clips().iter().zip(animations) {
            assert_eq!(clip.name(), known["name"].as_str().unwrap_or_default());
            assert!((f64::from(clip.duration()) - known["duration"].as_f64().unwrap()).abs() < 1e-5, "{name}");
        }
        let mut world = World::new();
        world.spawn_model(&model, ()).unwrap();
        assert_eq!(json!(world.iter::<Camera>().count()), facts["cameras"], "{name}");
        imported += 1;
    }
    assert!(imported >= 20);
}

#[test]
#[ignore = "needs FOURFOLD_CORPUS"]
fn the_compressed_boxes_have_the_faces_of_the_plain_one() -> Result<()> {
    for name in ["BoxDraco/Box.gltf", "BoxMeshopt/BoxMeshopt.gltf"] {
        let mut world = World::new();
        world.spawn_model(&Model::load(corpus_file("gltf").join(name))?, ())?;
        let (node, mesh) = world.iter::<Mesh>().next().unwrap();
        let (matrix, mut area) = (world.world_matrix(node)?, 0.0);
        for corners in mesh.indices().chunks(3) {
            let corners = [0, 1, 2].map(|which| mesh.vertices()[corners[which] as usize]);
            let [a, b, c] = corners.map(|corner| matrix.transform_point3(corner.position));
            let facing = (b - a).cross(c - a);
            area += facing.length() / 2.0;
            for corner in corners {
                let place = matrix.transform_point3(corner.position);
                assert_near(place.abs(), Vec3::splat(0.5), 1e-3);
                assert_near(matrix.transform_vector3(corner.normal).normalize(), facing, 0.02);
                assert!(place.dot(facing) > 0.0, "{name}");
            }
        }
        assert!((area - 6.0_f32).abs() < 0.01, "{name}: {area}");
    }
    Ok(())
}

#[test]
#[ignore = "needs FOURFOLD_CORPUS"]
fn compressed_data_with_any_bit_changed_loads_or_is_refused() {
    for (sample, file, buffer) in
        [("BoxDraco", "Box.gltf", "0.bin"), ("BoxMeshopt", "BoxMeshopt.gltf", "BoxMeshopt.bin")]
    {
        let (source, folder) = (corpus_file("gltf").join(sample), tempfile::tempdir().unwrap());
        std::fs::copy(source.join(file), folder.path().join(file)).unwrap();
        let (whole, mut refused) = (std::fs::read(source.join(buffer)).unwrap(), 0);
        for bit in 0..whole.len() * 8 {
            let mut changed = whole.clone();
            changed[bit / 8] ^= 1 << (bit % 8);
            std::fs::write(folder.path().join(buffer), changed).unwrap();
            if let Err(error) = Model::load(folder.path().join(file)) {
                assert_eq!(error.code(), ErrorCode::AssetLoadFailed, "{error:#}");
                refused += 1;
            }
        }
        assert!(refused > 50, "{sample}: {refused}");
    }
}

#[test]
#[ignore = "needs FOURFOLD_CORPUS"]
fn the_interpolation_samples_nine_clips_give_the_poses_of_gltfs_formulas() -> Result<()> {
    let model = Model::load(corpus_file("gltf/InterpolationTest/InterpolationTest.glb"))?;
    // A quarter of the way through the first interval, which lasts half a second.
    let (t, span) = (0.25_f32, 0.5);
    let basis = [
        2.0 * t.powi(3) - 3.0 * t * t + 1.0,
        t.powi(3) - 2.0 * t * t + t,
        3.0 * t * t - 2.0 * t.powi(3),
        t.powi(3) - t * t,
    ];
    // The file's cubic scales and positions have flat tangents, and its rotations have (0, 0, 0, 1).
    let (start, end) = (Quat::IDENTITY, Quat::from_rotation_z(-std::f32::consts::FRAC_PI_4));
    let cubic = (start * (basis[0] + span * (basis[1] + basis[3])) + end * basis[2]).normalize();
    for (curve, share, rotation) in [
        ("Step", 0.0, start),
        ("Linear", t, Quat::from_rotation_z(-t * std::f32::consts::FRAC_PI_4)),
        ("CubicSpline", basis[2], cubic),
    ] {
        let pose = |property: &str| {
            let mut rig = Rig::new(World::new());
            let root = rig.edit(|world| world.spawn_model(&model, ()));
            rig.edit(|world| {
                world
                    .animator_mut(root)?
                    .play(&*format!("{curve} {property}"))?
                    .set_speed(0.0)?
                    .seek(t * span)
                    .map(drop)
            });
            rig.steps(1);
            rig.world().transform(rig.world().select("[authority=animation]")?[0])
        };
        assert_near(pose("Scale")?.scale, Vec3::splat(1.0 - share), 1e-5);
        assert!((pose("Translation")?.position.y - (6.8 + 4.0 * share)).abs() < 1e-5, "{curve}");
        assert_near(pose("Rotation")?.rotation * Vec3::X, rotation * Vec3::X, 1e-5);
    }
    Ok(())
}

#[test]
#[ignore = "needs FOURFOLD_CORPUS"]
fn the_morph_samples_bring_their_weights_and_animate_them() -> Result<()> {
    let weights =
        |world: &World| world.iter::<MorphWeights>().map(|(_, morph)| morph.weights().to_vec()).collect::<Vec<_>>();
    let mut rig = Rig::new(World::new());
    let [still, cube] = ["MorphPrimitivesTest/MorphPrimitivesTest.gltf", "AnimatedMorphCube/AnimatedMorphCube.gltf"]
        .map(|name| Model::load(corpus_file("gltf").join(name)).unwrap());
    assert_eq!([still.omissions(), cube.omissions()].concat(), [""; 0]);
    let root = rig.edit(|world| world.spawn_model(&still, ()).and_then(|_| world.spawn_model(&cube, ())));
    assert_eq!(weights(rig.world()), [vec![0.5], vec![0.0, 0.0]]);
    rig.edit(|world| world.animator_mut(root)?.play(0).map(drop));
    let mut highest = Vec2::ZERO;
    for _ in 0..250 {
        rig.steps(1);
        highest = highest.max(Vec2::from_slice(&weights(rig.world())[1]));
    }
    assert!(highest.min_element() > 0.99, "{highest}");
    Ok(())
}

#[test]
#[ignore = "needs FOURFOLD_CORPUS"]
fn the_fox_is_textured_and_runs_alike_in_every_mode() -> Result<()> {
    let model = Model::load(corpus_file("gltf/Fox/Fox.glb"))?;
    let mut films = Vec::new();
    for &mode in Mode::ALL {
        let mut world = World::new();
        world.spawn((Camera::orthographic(200.0), Orbit::around(Vec3::Y * 40.0).distance(300.0).angles(1.57, 0.0)))?;
        world.spawn(Light::sun().direction(Vec3::NEG_X))?;
        let fox = world.spawn_model(&model, ())?;
        world.animator_mut(fox)?.play("Run")?;
        world.set_paused(true);
        let mut runtime =
            Runtime::builder(world).mode(mode).target(Target::offscreen()).size(Size::new(128, 128)).start()?;
        let mut shoot = || runtime.step(15).and_then(|()| runtime.screenshot());
        films.push([shoot()?, shoot()?]);
    }
    let [first, second] =
        [0, 1].map(|shot| films[0][shot].rgba().chunks(4).map(|p| p[0] > 150 && p[2] < 100).collect::<Vec<_>>());
    assert!(first.iter().filter(|&&orange| orange).count() > 500);
    assert!(first.iter().zip(&second).filter(|(before, after)| before != after).count() > 100);
    assert!(films.iter().all(|film| *film == films[0]));
    Ok(())
}
