//! A scene's assets, and the files that a save writes.

use fourfold::{ContentHash, ErrorCode, Font, Texture};

use super::*;
use crate::assets::gltf::triangle;
use crate::support::*;

fn png(color: [u8; 4]) -> Vec<u8> {
    let mut bytes = std::io::Cursor::new(Vec::new());
    image::RgbaImage::from_pixel(2, 2, color.into()).write_to(&mut bytes, image::ImageFormat::Png).unwrap();
    bytes.into_inner()
}

/// A scene with a picture, a drawing, and a model whose own picture is in another folder.
fn write_assets(folder: &Path) -> std::path::PathBuf {
    let mut model = triangle();
    (model["images"], model["textures"]) =
        (json!([{ "uri": "../mes%20images/%C3%A9corce.png" }]), json!([{ "source": 0 }]));
    model["materials"][0]["emissiveTexture"] = json!({ "index": 0 });
    let mut file = file_of(json!([
        { "id": "crate", "components": { "Sprite": { "atlas": { "texture": "wood" } } } },
        { "id": "statue", "instance": "statue", "play": "drift" },
        { "instance": "plan" },
    ]));
    file["assets"] =
        json!({ "wood": "mes images/chêne 1.png", "statue": { "path": "models/model.gltf" }, "plan": "plan.svg" });
    for inner in ["mes images", "models"] {
        fs::create_dir_all(folder.join(inner)).unwrap();
    }
    crate::assets::gltf::write(&folder.join("models"), model.to_string());
    let plan =
        r#"<svg xmlns="http://www.w3.org/2000/svg" width="4" height="4"><rect id="hall" width="2" height="2"/></svg>"#;
    let files = [
        ("mes images/chêne 1.png", png([200, 90, 30, 255])),
        ("mes images/écorce.png", png([9; 4])),
        ("plan.svg", plan.into()),
    ];
    for (name, bytes) in files.into_iter().chain([("ma scène.four.json", file.to_string().into())]) {
        fs::write(folder.join(name), bytes).unwrap();
    }
    folder.join("ma scène.four.json")
}

fn opened(file: impl AsRef<Path>) -> Result<World> {
    let mut world = World::new();
    assert_warned(&world.open_scene(&Scene::load(file)?)?, &[]);
    Ok(world)
}

#[test]
fn assets_go_with_a_scene_into_a_package_or_another_folder_and_stay_put_in_its_own() -> Result<()> {
    let [home, away, further] = [(); 3].map(|()| tempfile::tempdir().unwrap());
    let file = write_assets(home.path());
    let (scene, world, before) = (Scene::load(&file)?, opened(&file)?, listing(home.path()));
    assert_eq!(world.get::<Animator>(world.find_by_id("statue").unwrap())?.playing(), Some(0));
    assert!(world.find_by_name("hall").next().is_some());
    scene.save(&file)?;
    let listed = fs::read_to_string(&file).unwrap().parse::<Value>().unwrap()["assets"]["wood"].take();
    let hash = ContentHash::of(&png([200, 90, 30, 255])).to_string();
    assert_eq!(listed, json!({ "type": "Texture", "path": "mes images/chêne 1.png", "sha256": hash }));
    assert_eq!(listing(home.path()), before);

    scene.save(away.path().join("a.four"))?;
    drop(home);
    assert_eq!(listing(away.path()), ["a.four"]);
    Scene::load(away.path().join("a.four"))?.save(further.path().join("b.four.json"))?;
    assert!(listing(further.path()).iter().all(|path| path.starts_with("assets/") || path == "b.four.json"));
    assert_eq!(opened(further.path().join("b.four.json"))?.state_hash(), world.state_hash());
    let again = saved(&Scene::load(further.path().join("b.four.json"))?, "c.four");
    assert!(again == fs::read(away.path().join("a.four")).unwrap());
    Ok(())
}

#[test]
fn a_world_keeps_the_key_and_the_file_of_an_asset_that_it_opened() -> Result<()> {
    let home = tempfile::tempdir().unwrap();
    let file = write_assets(home.path());
    opened(&file)?.to_scene()?.save(&file)?;
    let assets = fs::read_to_string(&file).unwrap().parse::<Value>().unwrap()["assets"].take();
    assert_eq!((&assets["wood"]["path"], assets.get("statue")), (&json!("mes images/chêne 1.png"), None));
    assert_eq!(opened(&file)?.iter::<Mesh>().count(), 1);

    fs::write(home.path().join("mes images/chêne 1.png"), png([1, 2, 3, 255])).unwrap();
    let mut world = World::new();
    assert_warned(&world.open_scene(&Scene::load(&file)?)?, &["assets.wood: its file has changed"]);
    fs::remove_file(home.path().join("mes images/chêne 1.png")).unwrap();
    assert_refused(
        Scene::load(&file),
        ErrorCode::AssetLoadFailed,
        "assets.wood: mes images/chêne 1.png: the file cannot be read",
    );
    Ok(())
}

#[test]
fn content_is_stored_once_and_a_picture_or_a_font_as_the_file_that_it_came_from() -> Result<()> {
    let (folder, mut jpeg, mut world) = (tempfile::tempdir().unwrap(), std::io::Cursor::new(Vec::new()), World::new());
    image::RgbImage::from_pixel(8, 8, [9, 90, 200].into()).write_to(&mut jpeg, image::ImageFormat::Jpeg).unwrap();
    let font = Font::from_bytes(fourfold_graphics::BUILT_IN_FONTS[1])?;
    for _ in 0..3 {
        let paint = Material::default().color_map(Texture::decode(jpeg.get_ref())?);
        world.spawn((Mesh::polyline(vec![Vec3::ZERO, Vec3::X])?, paint, Text::new("a", 1.0).font(font.clone())))?;
    }
    world.to_scene_with_state()?.save(folder.path().join("a.four.json"))?;
    let files = listing(folder.path());
    let read =
        |ending| fs::read(folder.path().join(files.iter().find(|name| name.ends_with(ending)).unwrap())).unwrap();
    assert!(
        files.len() == 4 && read(".jpg") == *jpeg.get_ref() && read(".ttf") == fourfold_graphics::BUILT_IN_FONTS[1]
    );
    assert!(read(".json").len() < 20_000);
    assert_eq!(opened(folder.path().join("a.four.json"))?.state_hash(), world.state_hash());
    Ok(())
}

#[test]
fn a_save_that_fails_leaves_the_old_scene_whole() -> Result<()> {
    let (folder, mut world) = (tempfile::tempdir().unwrap(), World::new());
    let file = folder.path().join("a.four.json");
    world.to_scene()?.save(&file)?;
    let before = fs::read(&file).unwrap();
    fs::write(folder.path().join("assets"), "not a folder").unwrap();
    world.spawn(Mesh::polyline(vec![Vec3::ZERO, Vec3::X])?)?;
    assert_refused(world.to_scene()?.save(&file), ErrorCode::Io, "cannot make");
    assert_refused(
        world.to_scene()?.save(folder.path().join("a.txt")),
        ErrorCode::InvalidValue,
        "must end in .four or .four.json",
    );
    assert_refused(world.to_scene()?.save(folder.path().join("no/a.four")), ErrorCode::Io, "cannot write");
    assert!(fs::read(&file).unwrap() == before && listing(folder.path()) == ["a.four.json", "assets"]);
    Ok(())
}

#[cfg(unix)]
#[test]
fn an_asset_is_never_written_through_a_link() -> Result<()> {
    let ([folder, elsewhere], mut world) = ([(); 2].map(|()| tempfile::tempdir().unwrap()), World::new());
    std::os::unix::fs::symlink(elsewhere.path(), folder.path().join("assets")).unwrap();
    world.spawn(Mesh::polyline(vec![Vec3::ZERO, Vec3::X])?)?;
    assert_refused(world.to_scene()?.save(folder.path().join("a.four.json")), ErrorCode::Io, "through the link");
    assert!(listing(elsewhere.path()).is_empty());
    Ok(())
}

#[test]
fn state_does_not_outlive_a_change_to_an_asset_by_being_saved_again() -> Result<()> {
    let home = tempfile::tempdir().unwrap();
    let file = write_assets(home.path());
    opened(&file)?.to_scene_with_state()?.save(&file)?;
    fs::write(home.path().join("mes images/chêne 1.png"), png([1, 2, 3, 255])).unwrap();
    assert_warned(
        &World::new().open_scene(&Scene::load(&file)?)?,
        &["its file has changed", "running state is left out"],
    );
    assert!(!through(&Scene::load(&file)?, "a.four")?.has_state());
    Ok(())
}
