//! OBJ, as exporters write it.

use std::fs;

use fourfold::prelude::*;
use fourfold::{AlphaMode, ErrorCode, Folder, Importer, MapKind, Obj, Result, UvSet};

use crate::support::*;

const SQUARE: &str = "mtllib looks/paint.mtl\no tile\nv 0 0 0\nv 2 0 0\nv 2 1 0\nv 0 1 0\nvt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\n\
    vn 0 0 1\nusemtl glass\nf 1/1/1 2/2/1 3/3/1 4/4/1\no shard\nusemtl wood\nf -4/-4 -3/-3 -2/-2\n";
const PAINT: &str = "newmtl glass\nKd 0.1 0.2 0.3\nNs 250\nd 0.5\nnewmtl wood\nmap_Kd -s 1 1 1 maps\\oak grain.png\n";

fn import(obj: &[u8], mtl: Option<&str>) -> Result<Model> {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir_all(folder.path().join("looks/maps")).unwrap();
    image::RgbImage::new(3, 3).save(folder.path().join("looks/maps/oak grain.png")).unwrap();
    mtl.into_iter().for_each(|mtl| fs::write(folder.path().join("looks/paint.mtl"), mtl).unwrap());
    fs::write(folder.path().join("tile.OBJ"), obj).unwrap();
    Importer::new(Folder::new(folder.path())).format(Obj).load("tile.OBJ")
}

fn spawned(model: &Model) -> World {
    let mut world = World::new();
    world.spawn_model(model, ()).unwrap();
    world
}

#[test]
fn objects_become_nodes_with_their_materials_and_pictures() -> Result<()> {
    let model = import(SQUARE.as_bytes(), Some(PAINT))?;
    assert_eq!(
        (model.triangle_count(), model.bounds(), model.omissions()),
        (3, Some((Vec3::ZERO, Vec3::new(2.0, 1.0, 0.0))), &[][..])
    );
    let world = spawned(&model);
    let [tile, shard] = ["tile", "shard"].map(|name| world.find_by_name(name).next().unwrap());
    let glass = world.get::<Material>(tile)?;
    assert_eq!(
        (glass.color, glass.roughness, glass.alpha_mode),
        (Color::linear(0.1, 0.2, 0.3).alpha(0.5), 0.5, AlphaMode::Blend)
    );
    assert_eq!(world.get::<Mesh>(tile)?.uv(0, UvSet::First), Vec2::Y);
    assert!(format!("{:?}", world.get::<Material>(shard)?).contains("Texture(3x3)"));

    let windows = [b"\xef\xbb\xbf", SQUARE.replace('\n', "\r\n").as_bytes(), b"# caf\xe9"].concat();
    assert_eq!(spawned(&import(&windows, Some(&PAINT.replace('\n', "\r\n")))?).state_hash(), world.state_hash());
    Ok(())
}

#[test]
fn a_missing_library_is_an_omission_and_bad_geometry_is_refused() -> Result<()> {
    let plain = import(SQUARE.as_bytes(), None)?;
    assert!(plain.triangle_count() == 3 && plain.omissions()[0].contains("looks/paint.mtl"));
    for (text, words) in [
        ("", "no faces"),
        ("v 0 0 0\nf 1 2 3", "line 2: 2 is not an index within the 1 so far"),
        ("v 0 0 nan\nv 1 0 0\nv 0 1 0\nf 1 2 3", "finite"),
    ] {
        assert_refused(import(text.as_bytes(), None), ErrorCode::AssetLoadFailed, words);
    }
    Ok(())
}

#[test]
fn the_odd_but_legal_forms_of_cad_tools_are_read() -> Result<()> {
    let text = "mtllib other one.mtl looks/paint.mtl\rv 0 0 0 # a\rv 1 0 0 1 0 0\rv 0 1 0\rvt 0\rg plate\rusemtl grey\r\
        f 1/1 \\\r 2/1 3/1 # b\rg wire\rusemtl\rl 1 2 3 1\rp 1\rcurv 0 1 1 2";
    let model = import(text.as_bytes(), Some("newmtl grey\nKa spectral a.rfl\nKd 0.5\nNs 10,5\nTr 0.25\nillum 2.0"))?;
    assert_eq!((model.node_count(), model.triangle_count(), spawned(&model).iter::<Mesh>().count()), (2, 1, 3));
    assert_eq!(spawned(&model).iter::<Material>().next().unwrap().1.color, Color::linear(0.5, 0.5, 0.5).alpha(0.75));
    let words = ["other one.mtl", "paint.mtl: line 4: Ns is left out: 10,5 is not", "free-form"];
    assert!(
        model.omissions().len() == 3 && model.omissions().iter().zip(words).all(|(said, words)| said.contains(words))
    );
    Ok(())
}

const QUAD: &str = "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\n";

fn first(model: &Model) -> &(Mesh, Material) {
    model.nodes().iter().find_map(|node| node.parts.first()).unwrap()
}

#[test]
fn a_concave_face_keeps_its_notch_and_smoothing_groups_round_what_they_join() -> Result<()> {
    let notched = "v 0 0 0\nv 3 0 0\nv 3 3 0\nv 2 3 0\nv 2 1 0\nv 1 1 0\nv 1 3 0\nv 0 3 0\nf 1 2 3 4 5 6 7 8";
    assert_eq!(super::cad::area(&import(notched.as_bytes(), None)?), 7.0);
    let roof = |groups: [&str; 2]| {
        let text = format!("v 0 1 0\nv 0 1 1\nv 1 0 0\nv -1 0 0\ns {}\nf 1 2 3\ns {}\nf 2 1 4", groups[0], groups[1]);
        Ok::<_, fourfold::Error>(
            first(&import(text.as_bytes(), None)?).0.normals().filter(|it| it.abs_diff_eq(Vec3::Y, 1e-5)).count(),
        )
    };
    assert_eq!([roof(["1", "1"])?, roof(["1", "2"])?, roof(["off", "off"])?], [2, 0, 0]);
    Ok(())
}

#[test]
fn careless_files_give_their_shapes_and_names() -> Result<()> {
    let wide: Vec<u8> = format!("\u{feff}{QUAD}f 1 2 3 4").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let [absent, nan, short] = ["f 1/1 2/2 3/3 4/4", "vn nan nan nan\nf 1//1 2//1 3//1 4//1", "f 1 2\nf 1 2 3 4"]
        .map(|it| format!("{QUAD}{it}"));
    for text in [&wide[..], absent.as_bytes(), nan.as_bytes(), short.as_bytes()] {
        assert_eq!(super::cad::area(&import(text, None)?), 1.0);
    }
    assert!(import(short.as_bytes(), None)?.omissions().concat().contains("corners"));
    let cloud = import(b"v 0 0 0 1 0 0\nv 1 0 0 0 1 0", None)?;
    assert_eq!(
        first(&cloud).0.colors().collect::<Vec<_>>(),
        [Color::linear(1.0, 0.0, 0.0), Color::linear(0.0, 1.0, 0.0)]
    );
    let maya =
        import(format!("g default\n{QUAD}g pCube1\nf 1 2 3\ng default\n{QUAD}g pSphere1\nf 5 6 7").as_bytes(), None)?;
    assert_eq!(maya.nodes().iter().map(|it| it.name.as_deref().unwrap()).collect::<Vec<_>>(), ["pCube1", "pSphere1"]);
    let text = format!("mtllib looks/paint.mtl\n{QUAD}usemtl Material #1\nf 1 2 3");
    let numbered = import(text.as_bytes(), Some("newmtl Material #1\nKd 1 0 0\nnewmtl Material #2\nKd 0 0 1"))?;
    assert_eq!(first(&numbered).1.color, Color::linear(1.0, 0.0, 0.0));
    Ok(())
}

#[test]
fn maps_are_found_as_exporters_name_them_and_keep_their_options() -> Result<()> {
    let folder = tempfile::tempdir().unwrap();
    let halves = image::RgbImage::from_fn(2, 1, |x, _| [[255; 3], [0; 3]][x as usize].into());
    for name in ["02 wood.png", "a.bmp", "a.tga", "a.gif"] {
        image::DynamicImage::from(halves.clone()).into_rgba8().save(folder.path().join(name)).unwrap();
    }
    fs::create_dir(folder.path().join("inner")).unwrap();
    let load = |place: &str, uvs: &str, mtl: &str| {
        fs::write(folder.path().join(place).join("a.mtl"), format!("newmtl m\nKd 0 1 0\n{mtl}")).unwrap();
        fs::write(
            folder.path().join(place).join("a.obj"),
            format!("mtllib a.mtl\n{QUAD}vt 0 0\nusemtl m\nf 1{uvs} 2{uvs} 3{uvs}"),
        )
        .unwrap();
        Model::load(folder.path().join(place).join("a.obj"))
    };
    for name in [
        "02 wood.png",
        "A.BMP",
        "a.tga",
        "a.gif",
        r"C:\Users\art\a.bmp",
        "-clamp on -bm 2 a.bmp",
        "-s 4 1 1 02 wood.png",
    ] {
        let model = load("", "/1", &format!("map_Kd {name}"))?;
        let map = first(&model).1.map(MapKind::Color).unwrap_or_else(|| panic!("{name}: {:?}", model.omissions()));
        assert_eq!(map.texture.rgba(), [255, 255, 255, 255, 0, 0, 0, 255], "{name}");
        assert_eq!(map.transform.matrix2.x_axis.x, if name.starts_with("-s") { 4.0 } else { 1.0 });
    }
    let cut = first(&load("", "/1", "map_d a.bmp\nnorm a.tga")?).1.clone();
    assert_eq!(
        cut.map(MapKind::Color).unwrap().texture.rgba().iter().skip(3).step_by(4).collect::<Vec<_>>(),
        [&255, &0]
    );
    assert!(cut.alpha_mode != AlphaMode::Opaque && cut.map(MapKind::Normal).is_some());
    let unmapped = first(&load("", "", "map_Kd a.bmp")?).1.clone();
    assert_eq!((unmapped.color, unmapped.map(MapKind::Color)), (Color::linear(0.0, 1.0, 0.0), None));
    assert!(load("inner", "/1", "map_Kd ../a.bmp")?.omissions().concat().contains("../a.bmp"));
    Ok(())
}
