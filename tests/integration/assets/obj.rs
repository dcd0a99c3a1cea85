//! OBJ, as an added format.

use std::fs;

use fourfold::prelude::*;
use fourfold::{AlphaMode, ErrorCode, Folder, Importer, Obj, Result, UvSet};

use crate::support::*;

const SQUARE: &str = "mtllib looks/paint.mtl\no tile\nv 0 0 0\nv 2 0 0\nv 2 1 0\nv 0 1 0\nvt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\n\
    vn 0 0 1\nusemtl glass\nf 1/1/1 2/2/1 3/3/1 4/4/1\no shard\nusemtl wood\nf -4 -3 -2\n";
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
        ("v 0 0 0\nf 1 1", "line 2: it has only 2 corners"),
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
