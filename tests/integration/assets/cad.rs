//! STL, PLY and COLLADA, and what makes a part look like one.

use std::path::PathBuf;

use fourfold::prelude::*;
use fourfold::{ErrorCode, Result, Texture};

use crate::support::*;

fn load(name: &str, contents: impl AsRef<[u8]>) -> Result<Model> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join(name), contents).unwrap();
    Model::load(folder.path().join(name))
}

fn meshes(model: &Model) -> impl Iterator<Item = &Mesh> {
    model.nodes().iter().flat_map(|node| &node.parts).map(|(mesh, _)| mesh)
}

fn corners(mesh: &Mesh) -> Vec<[Vec3; 3]> {
    let positions: Vec<_> = mesh.positions().collect();
    mesh.triangles().iter().map(|triangle| triangle.map(|corner| positions[corner as usize])).collect()
}

pub(super) fn area(model: &Model) -> f32 {
    meshes(model).flat_map(corners).map(|[a, b, c]| (b - a).cross(c - a).length() / 2.0).sum()
}

fn binary_stl(mesh: &Mesh) -> Vec<u8> {
    let facet = |[a, b, c]: [Vec3; 3]| {
        [Vec3::ZERO, a, b, c].into_iter().flat_map(|it| it.to_array()).flat_map(f32::to_le_bytes).chain([0; 2])
    };
    let header = [format!("{:80}", "solid part").as_bytes(), &(mesh.triangles().len() as u32).to_le_bytes()].concat();
    header.into_iter().chain(corners(mesh).into_iter().flat_map(facet)).collect()
}

#[test]
fn an_stl_reads_alike_as_text_and_as_binary_and_one_that_is_cut_off_is_refused() -> Result<()> {
    let block = Mesh::cuboid(1.0, 2.0, 3.0);
    let facet = |it: [Vec3; 3]| it.map(|it| format!("VERTEX {:e} {} {}\r\n", it.x, it.y, it.z)).concat();
    let facets: String = corners(&block)
        .into_iter()
        .map(|it| format!("facet normal 0 0 0\r\nouter loop\r\n{}endloop\r\nendfacet\r\n", facet(it)))
        .collect();
    let (text, binary) = (format!("\u{feff}solid vertex block\r\n{facets}endsolid vertex block"), binary_stl(&block));
    for model in [load("a.stl", &text)?, load("a.STL", &binary)?, load("download", &text)?] {
        assert_eq!((area(&model), meshes(&model).next().unwrap().positions().len()), (22.0, 8));
    }
    assert_refused(load("a.stl", &binary[..binary.len() - 60]), ErrorCode::AssetLoadFailed, "10 of its 12 facets");
    assert_refused(load("a.stl", &text[..text.rfind("endloop").unwrap()]), ErrorCode::AssetLoadFailed, "cut off");
    assert_refused(
        load("a.step", "ISO-10303-21;"),
        ErrorCode::AssetLoadFailed,
        ".gltf, .glb, .obj, .stl, .ply, .dae and .urdf",
    );
    Ok(())
}

#[test]
fn a_crease_angle_rounds_a_cylinders_side_and_finds_its_two_rims() -> Result<()> {
    let part = load("a.stl", binary_stl(&Mesh::cylinder(1.0, 2.0)))?;
    let (part, crease) = (meshes(&part).next().unwrap(), 30_f32.to_radians());
    let smooth = part.smoothed(crease);
    for (position, normal) in smooth.positions().zip(smooth.normals()) {
        assert_near(normal, if normal.y.abs() > 0.5 { Vec3::Y * position.y } else { position.with_y(0.0) }, 1e-3);
    }
    let edges = part.feature_edges(crease).unwrap();
    let ends: Vec<_> = edges.positions().collect();
    let length: f32 = edges.indices().chunks(2).map(|it| ends[it[0] as usize].distance(ends[it[1] as usize])).sum();
    assert!((length / (4.0 * std::f32::consts::PI) - 1.0).abs() < 0.01, "{length}");
    assert!(Mesh::sphere(1.0).feature_edges(crease).is_none());
    Ok(())
}

#[test]
fn a_ply_gives_its_faces_or_its_points_with_their_colours_in_each_encoding() -> Result<()> {
    let header = |format: &str, faces: usize| {
        let vertex = "property double x\nproperty float y\nproperty float z\nproperty uchar red\nproperty uchar green\nproperty uchar blue";
        format!(
            "ply\nformat {format} 1.0\nelement vertex 4\n{vertex}\nelement face {faces}\nproperty list uchar int vertex_indices\nend_header\n"
        )
    };
    let places = [(0.0, 0.0), (2.0, 0.0), (2.0, 3.0), (0.0_f64, 3.0_f32)];
    let rows: String = places.map(|(x, y)| format!("{x} {y} 0 255 0 0\n")).concat();
    let binary = |format: &str| {
        let ordered =
            |bytes: &[u8]| if format.contains("big") { bytes.iter().rev().copied().collect() } else { bytes.to_vec() };
        let rows = places
            .map(|(x, y)| [ordered(&x.to_le_bytes()), ordered(&y.to_le_bytes()), vec![0, 0, 0, 0, 255, 0, 0]].concat());
        [
            header(format, 1).into_bytes(),
            rows.concat(),
            vec![4],
            [0, 1, 2, 3_i32].map(|it| ordered(&it.to_le_bytes())).concat(),
        ]
        .concat()
    };
    let text = format!("{}{rows}4 0 1 2 3\n", header("ascii", 1)).replace('\n', "\r\n");
    let cloud = format!("{}{rows}", header("ascii", 0));
    for (file, expected) in [
        (text.into(), 6.0),
        (binary("binary_little_endian"), 6.0),
        (binary("binary_big_endian"), 6.0),
        (cloud.into(), 0.0),
    ] {
        let model = load("scan.ply", &file)?;
        assert_eq!((area(&model), model.bounds()), (expected, Some((Vec3::ZERO, Vec3::new(2.0, 3.0, 0.0)))));
        assert!(meshes(&model).next().unwrap().colors().eq([Color::linear(1.0, 0.0, 0.0); 4]));
        assert_refused(load("scan.ply", &file[..file.len() - 7]), ErrorCode::AssetLoadFailed, "scan.ply");
    }
    assert!(load("scan.ply", header("ascii", 0).replace("vertex 4", "vertex 4000000000")).is_err());
    Ok(())
}

#[test]
fn a_collada_mesh_is_in_metres_with_y_up() -> Result<()> {
    let file = r##"<COLLADA xmlns="http://www.collada.org/2005/11/COLLADASchema" version="1.4.1">
        <asset><unit meter="0.001"/><up_axis>Z_UP</up_axis></asset>
        <library_geometries><geometry id="g"><mesh>
          <source id="p"><float_array id="a" count="12">0 0 0 1000 0 0 1000 0 2000 0 0 2000</float_array>
            <technique_common><accessor source="#a" count="4" stride="3"/></technique_common></source>
          <vertices id="v"><input semantic="POSITION" source="#p"/></vertices>
          <polylist count="1"><input semantic="VERTEX" source="#v" offset="0"/><vcount>4</vcount><p>0 1 2 3</p></polylist>
        </mesh></geometry></library_geometries>
        <library_visual_scenes><visual_scene id="s"><node name="link"><translate>0 3000 0</translate><instance_geometry url="#g"/></node>
        </visual_scene></library_visual_scenes><scene><instance_visual_scene url="#s"/></scene></COLLADA>"##;
    let (least, most) = load("link.dae", file)?.bounds().unwrap();
    assert_near(least, Vec3::new(0.0, 0.0, -3.0), 1e-5);
    assert_near(most, Vec3::new(1.0, 2.0, -3.0), 1e-5);
    assert_refused(load("link.dae", file.replace("0 1 2 3", "0 1 2 9")), ErrorCode::AssetLoadFailed, "link.dae");
    Ok(())
}

#[test]
fn an_exr_holds_linear_light() -> Result<()> {
    let mut file = std::io::Cursor::new(Vec::new());
    image::Rgb32FImage::from_pixel(2, 1, [0.214, 1.0, 0.0].into())
        .write_to(&mut file, image::ImageFormat::OpenExr)
        .unwrap();
    assert_eq!(
        Texture::decode(file.get_ref())?.rgba()[..4].iter().map(|it| it / 2).collect::<Vec<_>>(),
        [63, 127, 0, 127]
    );
    Ok(())
}

fn files_below(folder: PathBuf) -> Vec<PathBuf> {
    folder.read_dir().map_or(vec![folder], |inside| inside.flat_map(|it| files_below(it.unwrap().path())).collect())
}

#[test]
#[ignore = "needs FOURFOLD_CORPUS"]
fn every_public_mesh_opens() -> Result<()> {
    let is_mesh = |file: &PathBuf| {
        ["obj", "stl", "ply", "dae"].iter().any(|it| file.to_string_lossy().to_lowercase().ends_with(it))
    };
    let files: Vec<_> =
        ["meshes", "urdf"].into_iter().flat_map(|it| files_below(corpus_file(it))).filter(is_mesh).collect();
    assert!(files.len() > 50);
    for file in files {
        assert!(Model::load(&file)?.bounds().is_some(), "{}", file.display());
    }
    let [text, binary] = ["ascii", "binary"]
        .map(|it| area(&Model::load(corpus_file(format!("meshes/stl/cube_meshlab_{it}.stl"))).unwrap()));
    assert!((text / binary - 1.0).abs() < 1e-4);
    Ok(())
}

#[test]
fn a_survey_in_map_coordinates_keeps_its_centimetres_and_its_dark_colours() -> Result<()> {
    let rows = ["500000 5400000 30 1 1 1", "500000.01 5400000 30 255 0 0", "500000 5400000.02 30 0 0 0"];
    let properties = ["x", "y", "z", "red", "green", "blue"].map(|it| format!("property double {it}\n")).concat();
    let faces = "element face 2\nproperty list uchar int vertex_indices";
    let ply = format!(
        "ply\nelement vertex 4\n{properties}{faces}\nend_header\n{}\nnan nan nan 0 0 0\n3 0 1 2\n3 0 1 3",
        rows.join("\n")
    );
    for model in [load("a.ply", ply)?, load("a.obj", format!("v {}\nf 1 2 3", rows.join("\nv ")))?] {
        assert!(
            (area(&model) - 1e-4).abs() < 1e-9 && meshes(&model).next().unwrap().colors().next().unwrap().r < 0.001
        );
        assert_eq!(model.nodes()[0].transform.position, Vec3::new(500_000.0, 5_400_000.0, 30.0));
    }
    Ok(())
}

#[test]
fn each_face_of_a_scan_has_its_own_texture_and_is_not_coloured_twice() -> Result<()> {
    let folder = tempfile::tempdir().unwrap();
    for (name, side) in [("a.png", 1), ("b.png", 2)] {
        image::RgbImage::new(side, side).save(folder.path().join(name)).unwrap();
    }
    let properties = ["x", "y", "z", "red", "green", "blue"].map(|it| format!("property uchar {it}\n")).concat();
    let faces = "element face 2\nproperty list uchar int vertex_indices\nproperty list uchar float texcoord\nproperty int texnumber";
    let rows = "0 0 0 9 9 9\n1 0 0 9 9 9\n0 1 0 9 9 9\n3 0 1 2 6 0 0 1 0 0 1 1\n3 2 1 0 6 0 0 1 0 0 1 0";
    let file = format!(
        "ply\ncomment TextureFile a.png\ncomment TextureFile b.png\nelement vertex 3\n{properties}{faces}\nend_header\n{rows}"
    );
    std::fs::write(folder.path().join("scan.ply"), file).unwrap();
    let model = Model::load(folder.path().join("scan.ply"))?;
    let look = |(mesh, material): &(Mesh, Material)| {
        (
            mesh.positions().next().unwrap(),
            mesh.colors().next().unwrap(),
            material.map(fourfold::MapKind::Color).unwrap().texture.size().width,
        )
    };
    assert_eq!(
        Vec::from_iter(model.nodes()[0].parts.iter().map(look)),
        [(Vec3::Y, Color::WHITE, 1), (Vec3::ZERO, Color::WHITE, 2)]
    );
    Ok(())
}
