//! What glTF's extensions and its rarer forms ask for, in files that the tests write.

use base64::prelude::{BASE64_STANDARD, Engine};
use fourfold::{Filter, Instances, MaterialExtensions, Mipmaps, Property, Texture};

use super::*;

/// Adds an accessor with a buffer of its own, and returns its number.
fn add(document: &mut Value, bytes: &[u8], component: u32, kind: &str, count: usize) -> usize {
    let mut push = |list: &str, item: Value| {
        let list = document[list].as_array_mut().unwrap();
        list.push(item);
        list.len() - 1
    };
    let buffer = push(
        "buffers",
        json!({ "uri": format!("data:;base64,{}", BASE64_STANDARD.encode(bytes)), "byteLength": bytes.len() }),
    );
    let view = push("bufferViews", json!({ "buffer": buffer, "byteLength": bytes.len() }));
    push("accessors", json!({ "bufferView": view, "componentType": component, "type": kind, "count": count }))
}

fn floats(document: &mut Value, width: usize, numbers: &[f32]) -> usize {
    let bytes: Vec<_> = numbers.iter().flat_map(|it| it.to_le_bytes()).collect();
    add(document, &bytes, 5126, ["SCALAR", "VEC2", "VEC3", "VEC4"][width - 1], numbers.len() / width)
}

fn material(model: &Model) -> &Material {
    &model.nodes().iter().find_map(|node| node.parts.first()).unwrap().1
}

#[test]
fn each_material_extension_is_read_even_where_it_is_required() -> Result<()> {
    let (mut document, teal) = (triangle(), Color::linear(0.0, 0.5, 0.25));
    let extensions = json!({
        "KHR_materials_ior": { "ior": 1.25 },
        "KHR_materials_specular": { "specularFactor": 0.5, "specularColorFactor": [0, 0.5, 0.25] },
        "KHR_materials_transmission": { "transmissionFactor": 0.75 },
        "KHR_materials_volume": { "thicknessFactor": 2, "attenuationColor": [0, 0.5, 0.25], "attenuationDistance": 3, "thicknessTexture": null },
        "KHR_materials_dispersion": { "dispersion": 4 },
        "KHR_materials_clearcoat": { "clearcoatFactor": 1, "clearcoatRoughnessFactor": 0.125 },
        "KHR_materials_sheen": { "sheenColorFactor": [0, 0.5, 0.25], "sheenRoughnessFactor": 0.375 },
        "KHR_materials_iridescence": { "iridescenceFactor": 0.625, "iridescenceThicknessMaximum": 700 },
        "KHR_materials_anisotropy": { "anisotropyStrength": 0.875, "anisotropyRotation": 1.5 },
    });
    document["extensionsRequired"] = extensions.as_object().unwrap().keys().cloned().collect();
    document["materials"][0]["extensions"] = extensions;
    let model = load(document.to_string())?;
    let glass =
        Material::glass().ior(1.25).specular(0.5, teal).transmission(0.75).thickness(2.0).attenuation(teal, 3.0);
    let all =
        glass.dispersion(4.0).clearcoat(1.0, 0.125).sheen(teal, 0.375).iridescence(0.625, 700.0).anisotropy(0.875, 1.5);
    assert_eq!((material(&model).extensions(), model.omissions()), (all.extensions(), &[][..]));
    assert_eq!(*material(&load(triangle().to_string())?).extensions(), MaterialExtensions::default());

    document["extensionsRequired"] = json!(["KHR_materials_pbrSpecularGlossiness"]);
    let old = json!({ "diffuseFactor": [1, 0, 0, 1], "specularFactor": [0, 0, 0], "glossinessFactor": 0.25 });
    document["materials"][0]["extensions"] = json!({ "KHR_materials_pbrSpecularGlossiness": old });
    let old = material(&load(document.to_string())?).clone();
    assert_eq!((old.color, old.roughness, old.metallic), (Color::linear(1.0, 0.0, 0.0), 0.75, 0.0));
    Ok(())
}

#[test]
fn instances_hidden_nodes_variants_and_every_scene_are_read() -> Result<()> {
    let mut document = triangle();
    let places = floats(&mut document, 3, &[0.0, 0.0, 0.0, 3.0, 0.0, 0.0, 6.0, 0.0, 0.0]);
    document["extensionsRequired"] = json!(["EXT_mesh_gpu_instancing", "KHR_node_visibility"]);
    document["nodes"][0]["extensions"] =
        json!({ "EXT_mesh_gpu_instancing": { "attributes": { "TRANSLATION": places } } });
    let hidden = json!({ "name": "spare", "mesh": 0, "extensions": { "KHR_node_visibility": { "visible": false } } });
    document["nodes"].as_array_mut().unwrap().push(hidden);
    document["scenes"] = json!([{ "name": "row", "nodes": [1] }, { "name": "store", "nodes": [2] }]);
    document["extensions"] = json!({ "KHR_materials_variants": { "variants": [{ "name": "night" }] } });
    document["materials"]
        .as_array_mut()
        .unwrap()
        .push(json!({ "pbrMetallicRoughness": { "baseColorFactor": [0, 0, 1, 1] } }));
    let mappings = json!({ "mappings": [{ "material": 1, "variants": [0] }] });
    document["meshes"][0]["primitives"][0]["extensions"] = json!({ "KHR_materials_variants": mappings });

    let (model, mut world) = (load(document.to_string())?, World::new());
    assert_eq!(
        (model.scene_names().collect::<Vec<_>>(), model.variant_names().collect()),
        (vec!["row", "store"], vec!["night"])
    );
    assert_eq!(model.bounds(), Some((Vec3::ZERO, Vec3::new(16.0, 2.0, 0.0))));
    let root = world.spawn_model(&model, ())?;
    let leaf = world.iter::<Instances>().next().unwrap().0;
    for (variant, color) in [(Some("night"), Color::linear(0.0, 0.0, 1.0)), (None, Color::linear(0.0, 1.0, 0.0))] {
        world.select_variant(root, variant)?;
        assert_eq!(world.get::<Material>(leaf)?.color, color);
    }
    world.spawn_model(&model.scene(1)?, ())?;
    assert!(!world.is_visible(world.find_by_name("spare").next().unwrap())? && world.is_visible(leaf)?);
    Ok(())
}

#[test]
fn an_animation_pointer_moves_a_materials_values_alike_in_every_mode_and_in_a_replay() -> Result<()> {
    let mut document = triangle();
    let (colors, shares) =
        (floats(&mut document, 4, &[1.0, 0.0, 0.0, 1.0, 0.0, 0.0, 1.0, 1.0]), floats(&mut document, 1, &[0.0, 1.0]));
    document["materials"][0]["extensions"] = json!({ "KHR_materials_clearcoat": {} });
    let channel = |sampler: usize, path: &str| {
        let pointer = json!({ "KHR_animation_pointer": { "pointer": format!("/materials/0/{path}") } });
        json!({ "sampler": sampler, "target": { "path": "pointer", "extensions": pointer } })
    };
    document["animations"][0]["samplers"] = json!([{ "input": 1, "output": colors }, { "input": 1, "output": shares }]);
    document["animations"][0]["channels"] = json!([
        channel(0, "pbrMetallicRoughness/baseColorFactor"),
        channel(1, "extensions/KHR_materials_clearcoat/clearcoatFactor")
    ]);
    let model = load(document.to_string())?;
    let coat =
        model.clips()[0].tracks().iter().find_map(|track| Some((track.times(), track.values(Property::CLEARCOAT)?)));
    assert_eq!(coat, Some((&[0.0, 2.0][..], vec![0.0, 1.0])));
    let world = || {
        let mut world = World::new();
        let root = world.spawn_model(&model, ())?;
        world.animator_mut(root)?.play(0)?;
        world.set_paused(true);
        Ok(world)
    };
    let drive = |runtime: &mut Runtime| {
        runtime.step(30).and_then(|()| runtime.query(|it| it.iter::<Material>().next().unwrap().1.clone()))
    };
    for found in in_each_mode_and_replayed(world, drive)? {
        assert_near(
            Vec3::new(found.color.r, found.color.b, found.extensions().clearcoat),
            Vec3::new(0.75, 0.25, 0.25),
            1e-5,
        );
    }
    Ok(())
}

#[test]
fn a_vertex_follows_eight_joints() -> Result<()> {
    let mut document = triangle();
    for set in 0..2_u8 {
        let joints = add(&mut document, &[0, 1, 2, 3].map(|it| it + 4 * set).repeat(3), 5121, "VEC4", 3);
        let weights = floats(&mut document, 4, &[0.125; 12]);
        let attributes = &mut document["meshes"][0]["primitives"][0]["attributes"];
        (attributes[format!("JOINTS_{set}")], attributes[format!("WEIGHTS_{set}")]) = (json!(joints), json!(weights));
    }
    // Only the last joint has moved, so the triangle moves an eighth as far.
    let joints = (0..8).map(|joint| json!({ "translation": [if joint == 7 { -12 } else { 0 }, 0, 0] }));
    document["nodes"] = joints.chain([json!({ "mesh": 0, "skin": 0 })]).collect();
    document["skins"] = json!([{ "joints": [0, 1, 2, 3, 4, 5, 6, 7] }]);
    document["scenes"][0]["nodes"] = (0..9).collect();
    document["materials"][0]["extensions"] = json!({ "KHR_materials_unlit": {} });
    let (model, mut world) = (load(document.to_string())?, crate::render::pictures::dark_world());
    world.spawn_model(&model, ())?;
    assert_eq!((world.iter::<Mesh>().next().unwrap().1.joints_of(0).count(), model.omissions().len()), (8, 0));
    let (picture, _) = crate::render::pictures::draw(world)?;
    assert_eq!(
        [-1.6, -1.4, 0.0, 0.5].map(|x| crate::render::pictures::seen(&picture, x, 0.1).y > 0.5),
        [false, true, true, false]
    );
    Ok(())
}

#[test]
fn primitives_that_share_an_accessor_hold_no_more_vertices_than_it_has() -> Result<()> {
    let mut document = triangle();
    let positions = floats(&mut document, 3, &(0..3 * 1200).map(|it| (it * it % 97) as f32).collect::<Vec<_>>());
    let mut primitive = |part: u16| {
        let indices = [0, 1, 2].map(|corner| (3 * part + corner).to_le_bytes()).concat();
        json!({ "attributes": { "POSITION": positions }, "indices": add(&mut document, &indices, 5123, "SCALAR", 3) })
    };
    document["meshes"][0]["primitives"] = (0..400).map(&mut primitive).collect::<Value>();
    let model = load(document.to_string())?;
    let held: usize = model.nodes().iter().flat_map(|node| &node.parts).map(|(mesh, _)| mesh.positions().len()).sum();
    assert_eq!((held, model.triangle_count()), (1200, 400));
    Ok(())
}

#[test]
fn a_samplers_filters_are_kept_and_a_missing_texture_is_only_named() -> Result<()> {
    let (folder, mut document) = (TempDir::new().unwrap(), triangle());
    image::RgbImage::new(2, 2).save(folder.path().join("map.png")).unwrap();
    document["materials"][0]["pbrMetallicRoughness"]["baseColorTexture"] = json!({ "index": 0 });
    (document["images"], document["textures"]) =
        (json!([{ "uri": "map.png" }]), json!([{ "source": 0, "sampler": 0 }]));
    for (code, least, mipmaps) in [(9728, Filter::Nearest, Mipmaps::Off), (9985, Filter::Linear, Mipmaps::Nearest)] {
        document["samplers"] = json!([{ "magFilter": 9729, "minFilter": code }]);
        let model = Model::load(write(folder.path(), document.to_string()))?;
        let found = material(&model).maps().unwrap().color.as_ref().unwrap().texture.sampling();
        assert_eq!((found.filter, found.min_filter, found.mipmaps), (Filter::Linear, least, mipmaps));
    }
    assert!(load(document.to_string())?.omissions().concat().contains("map.png"));
    document["textures"] = json!([{}]);
    assert!(load(document.to_string())?.omissions().concat().contains("texture 0"));
    Ok(())
}

#[test]
fn whole_numbers_with_points_and_flat_matrices_are_read_and_a_later_version_is_refused() -> Result<()> {
    let mut document = triangle();
    document["accessors"][0]["count"] = json!(3.0);
    document["nodes"][1] = json!({ "children": [0], "matrix": [0, 1, 0, 0, -1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1] });
    let (least, most) = load(document.to_string())?.bounds().unwrap();
    assert_near(least, Vec3::NEG_X, 1e-6);
    assert_near(most, Vec3::Y * 2.0, 1e-6);
    document["asset"]["minVersion"] = json!("2.1");
    assert_refused(load(document.to_string()), ErrorCode::AssetLoadFailed, "2.1");
    Ok(())
}

#[test]
#[ignore = "needs FOURFOLD_CORPUS"]
fn the_samples_of_the_extensions_lose_nothing_and_basis_textures_stay_compressed() -> Result<()> {
    let files = corpus_file("gltf-extensions")
        .read_dir()
        .unwrap()
        .flat_map(|it| it.unwrap().path().read_dir().into_iter().flatten());
    let files =
        files.map(|it| it.unwrap().path()).filter(|it| it.extension().is_some_and(|it| it == "glb" || it == "gltf"));
    let omissions: Vec<_> = files.map(|file| Model::load(file).unwrap().omissions().concat()).collect();
    assert_eq!(omissions, [""; 13]);
    let texture = Texture::decode(
        &std::fs::read(corpus_file("gltf-extensions/AnisotropyBarnLamp/AnisotropyBarnLamp_basecolor.ktx2")).unwrap(),
    )?;
    // With its mipmaps it has a third of the bytes of its pixels alone.
    let mut runtime = crate::render::pictures::builder(crate::render::pictures::dark_world()).start()?;
    let before = fresh_stats(&mut runtime)?.texture_memory;
    runtime.edit(move |world| world.spawn((Mesh::rectangle(1.0, 1.0), Material::default().color_map(texture))))??;
    runtime.screenshot()?;
    let held = fresh_stats(&mut runtime)?.texture_memory - before;
    assert!((4 << 20..6 << 20).contains(&held), "{held} bytes");
    Ok(())
}
