//! A save that succeeds opens with equal values, and one that fails loses nothing.

use std::collections::{BTreeMap, HashSet};
use std::fmt::Debug;

use fourfold::{ErrorCode, LiveTexture};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::*;
use crate::rig::{Rig, VIEW};
use crate::support::*;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Held<T>(T);

impl<T: Clone + Serialize + DeserializeOwned + Send + Sync + 'static> Resource for Held<T> {
    const NAME: &'static str = "Held";
}

impl<T: Clone + Serialize + DeserializeOwned + Send + Sync + 'static> Component for Held<T> {
    const NAME: &'static str = "Held";
}

fn holding<T: Clone + Serialize + DeserializeOwned + Send + Sync + 'static>(value: T) -> Result<World> {
    let mut world = World::new();
    world.spawn(Held(value.clone()))?;
    world.insert_resource(Held(value)).map(|()| world)
}

/// Through both kinds of file, with and without state, and through a snapshot's bytes.
#[track_caller]
fn assert_kept<T: Clone + Debug + PartialEq + Serialize + DeserializeOwned + Send + Sync + 'static>(value: T) {
    let world = holding(value.clone()).unwrap();
    let mut copies = vec![world.load_snapshot(&world.snapshot().unwrap().to_bytes().unwrap()).unwrap()];
    for (scene, name) in [(world.to_scene(), "a.four.json"), (world.to_scene_with_state(), "a.four")] {
        let mut other = World::new();
        other.register_resource::<Held<T>>().and(other.register_component::<Held<T>>()).unwrap();
        other.open_scene(&through(&scene.unwrap(), name).unwrap()).unwrap();
        copies.push(other.snapshot().unwrap());
    }
    for copy in &copies {
        assert_eq!(copy.world().resource::<Held<T>>().unwrap().0, value);
        assert_eq!(copy.world().iter::<Held<T>>().next().unwrap().1.0, value);
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind")]
enum Tagged {
    Channels { gains: BTreeMap<u32, f32>, on: BTreeMap<(i8, bool), Option<Option<u8>>> },
    Limit { most: f32, tint: Color },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
enum Untagged {
    Count(i64),
    Level(f64),
    Text(String),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Flattened {
    least: f32,
    #[serde(flatten)]
    rest: BTreeMap<String, Untagged>,
}

#[test]
fn values_that_plain_json_would_change_come_back_equal() {
    assert_kept(Tagged::Channels { gains: [(1, 0.5), (20, 2.0)].into(), on: [((-1, true), Some(None))].into() });
    assert_kept(Tagged::Limit { most: f32::INFINITY, tint: Color::linear(2.0, 1.0, 0.25) });
    let mixed =
        [Untagged::Level(f64::NEG_INFINITY), Untagged::Text("inf".into()), Untagged::Level(3.0), Untagged::Count(3)];
    assert_kept(mixed.clone());
    assert_kept(Flattened {
        least: f32::NEG_INFINITY,
        rest: ["$float", "b", "c"].map(String::from).into_iter().zip(mixed).collect(),
    });
    assert_kept([None, Some(None), Some(Some(None)), Some(Some(Some(())))]);
    assert_kept(BTreeMap::from([(None, 1), (Some("null".to_owned()), 2), (Some("7".into()), 3)]));
    assert_kept((json!({ "$exact": 1.0, "$map": [null] }), Some(Value::Null)));
    assert_kept(json!({ "$exact": 2 }));
    assert_kept((0..50).collect::<HashSet<u8>>());
    assert_kept(Annotated { note: 0, choice: Some(None) });
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Annotated {
    #[serde(skip_deserializing)]
    note: u8,
    choice: Option<Option<u8>>,
}

#[test]
fn a_value_that_plain_json_keeps_is_written_plainly() -> Result<()> {
    assert_eq!(json_of(&holding(Annotated { note: 4, choice: None })?)["scene"]["resources"]["Held"]["note"], 4);
    let world = holding((Some(1.0_f32), f64::INFINITY, BTreeMap::from([(3, Untagged::Level(0.5))])))?;
    assert_eq!(json_of(&world)["scene"]["resources"]["Held"], json!([1, "inf", { "3": 0.5 }]));
    Ok(())
}

#[test]
fn metadata_keeps_a_whole_number_apart_from_an_integer() -> Result<()> {
    let (mut world, mut other, note) = (World::new(), World::new(), json!({ "gain": 1.0, "count": 1, "zero": -0.0 }));
    let node = world.spawn(())?;
    world.set_metadata(node, "note", note.clone())?;
    other.open_scene(&through(&world.to_scene()?, "a.four.json")?)?;
    assert_eq!(other.metadata(node, "note")?, Some(&note));
    Ok(())
}

/// Serde reads each number as the first of these that it fits.
#[derive(Clone, Serialize, Deserialize)]
#[serde(untagged)]
enum Register {
    Word(i16),
    Double(i32),
    Real(f32),
    LongReal(f64),
}

#[test]
fn a_hash_does_not_depend_on_the_order_of_a_hash_map_and_does_on_that_of_a_list() -> Result<()> {
    let hash = |numbers: Vec<u32>| {
        let table: std::collections::HashMap<_, HashSet<_>> =
            numbers.iter().map(|&key| (key, (0..key).collect())).collect();
        Ok::<_, fourfold::Error>((holding(table)?.state_hash(), holding(numbers)?.state_hash()))
    };
    let (up, down, fewer) = (hash((0..50).collect())?, hash((0..50).rev().collect())?, hash((1..50).collect())?);
    assert!(up.0 == down.0 && up.0 != fewer.0 && up.1 != down.1);
    Ok(())
}

#[derive(Clone, Serialize, Deserialize)]
struct Nest(Vec<Nest>);

#[test]
fn what_could_not_be_opened_is_refused_by_name_before_the_old_file_is_touched() -> Result<()> {
    /// Serde cannot read a 128-bit number inside a tagged enum.
    #[derive(Clone, Serialize, Deserialize)]
    #[serde(tag = "kind")]
    enum Serial {
        Long { number: u128 },
    }

    #[derive(Clone, Serialize, Deserialize)]
    struct Clamped(#[serde(deserialize_with = "at_most_nine")] u8);

    fn at_most_nine<'de, D: serde::Deserializer<'de>>(deserializer: D) -> std::result::Result<u8, D::Error> {
        u8::deserialize(deserializer).map(|number| number.min(9))
    }

    let folder = tempfile::tempdir().unwrap();
    let nest = |depth| (0..depth).fold(Nest(Vec::new()), |inner, _| Nest(vec![inner]));
    let mut noted = moving_world();
    let node = noted.spawn(())?;
    noted.set_metadata(node, "tree", (0..300).fold(Value::Null, |inner, _| json!([inner])))?;
    let unreadable = holding(Serial::Long { number: 7 })?;
    assert_refused(unreadable.snapshot()?.to_bytes(), ErrorCode::InvalidValue, "Held could not be read back");
    let recorded = Runtime::builder(unreadable).record(folder.path().join("run.rec")).start().and_then(Runtime::finish);
    assert_refused(recorded, ErrorCode::InvalidValue, "Held could not be read back");
    let cases = [
        (holding(Serial::Long { number: 7 })?, "Held cannot be serialised"),
        (holding(Register::Double(5))?, "read back as another value"),
        (holding(Register::LongReal(19.1))?, "read back as another value"),
        (holding(Clamped(10))?, "read back as another value"),
        (holding(nest(300))?, "components.Held"),
        (holding(nest(1500))?, "nested over 1024 deep"),
        (noted, "metadata.tree"),
    ];
    for name in ["work.four.json", "work.four"] {
        let file = folder.path().join(name);
        holding(nest(200))?.to_scene()?.save(&file)?;
        let before = (fs::read(&file).unwrap(), listing(folder.path()));
        for (world, words) in &cases {
            assert_refused(world.to_scene().and_then(|scene| scene.save(&file)), ErrorCode::InvalidValue, words);
        }
        assert!((fs::read(&file).unwrap(), listing(folder.path())) == before);
        Scene::load(file)?;
    }
    Ok(())
}

#[test]
fn a_hinge_whose_body_is_scaled_to_nothing_saves_and_opens() -> Result<()> {
    let (mut rig, door) = Rig::with((Body::dynamic(), Collider::cuboid(1.0, 1.0, 1.0)));
    let hinge = Joint::hinge(None, door, Vec3::Y, Vec3::Z).motor(1.0, 5.0);
    rig.edit(|world| world.spawn((StableId::new("hinge"), hinge)));
    rig.steps(10);
    rig.edit(|world| world.update_transform(door, |it| it.scale = Vec3::ZERO));
    rig.steps(90);
    let mut other = World::new();
    assert_warned(&other.open_scene(&through(&rig.world().to_scene()?, "a.four.json")?)?, &[]);
    let angle = |world: &World| world.joint(world.find_by_id("hinge").unwrap()).map(|joint| joint.position);
    assert_eq!(angle(&other)?, angle(rig.world())?);
    Ok(())
}

#[test]
fn a_read_only_file_is_not_replaced_and_no_asset_is_written_for_it() -> Result<()> {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("work.four.json");
    World::new().to_scene()?.save(&file)?;
    let mut permissions = fs::metadata(&file).unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(&file, permissions).unwrap();
    assert_refused(moving_world().to_scene()?.save(&file), ErrorCode::Io, "read-only");
    assert_eq!((Scene::load(file)?.node_count(), listing(folder.path()).len()), (0, 1));
    Ok(())
}

#[test]
fn the_next_save_clears_what_a_kill_left_and_not_what_another_save_is_writing() -> Result<()> {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir(folder.path().join("assets")).unwrap();
    for name in [".fourfold-dead.tmp", "assets/.fourfold-dead.tmp", ".fourfold-busy.tmp", "mine.tmp"] {
        fs::write(folder.path().join(name), "half").unwrap();
    }
    let busy = fs::File::open(folder.path().join(".fourfold-busy.tmp")).unwrap();
    busy.lock().unwrap();
    World::new().to_scene()?.save(folder.path().join("work.four.json"))?;
    assert_eq!(listing(folder.path()), [".fourfold-busy.tmp", "mine.tmp", "work.four.json"]);
    Ok(())
}

#[test]
fn a_thrown_body_that_is_saved_without_state_flies_on_along_its_parabola() -> Result<()> {
    let thrown = Body::dynamic().velocity(Vec3::new(3.0, 9.81, 0.0)).angular_velocity(Vec3::Z);
    let (mut rig, ball) = Rig::with((thrown, Collider::sphere(0.5)));
    rig.steps(60);
    rig.edit(|world| world.body_mut(ball)?.set_angular_velocity(Vec3::X * 2.0));
    let mut other = World::new();
    other.open_scene(&through(&rig.world().to_scene()?, "a.four.json")?)?;
    let mut resumed = Rig::new(other);
    resumed.steps(60);
    assert_near(position(resumed.world(), ball), Vec3::X * 6.0, 1e-3);
    assert_near(resumed.world().body(ball)?.angular_velocity, Vec3::X * 2.0, 1e-5);
    assert_eq!(rig.world().get::<Body>(ball)?, &thrown);
    Ok(())
}

#[test]
fn the_picture_of_each_live_texture_is_in_a_scene_and_in_a_snapshots_bytes() -> Result<()> {
    let mut world = World::new();
    for shade in [10, 200] {
        let live = LiveTexture::new(Size::new(2, 2))?;
        live.paint(|bytes| bytes.fill(shade));
        world.spawn((Mesh::sphere(1.0), Material::default().color_map(live.texture())))?;
    }
    let shades = |world: &World| -> Vec<u8> {
        let textures =
            world.iter::<Material>().map(|(_, material)| material.maps().unwrap().color.clone().unwrap().texture);
        textures.map(|texture| texture.still().unwrap_or(texture).rgba()[5]).collect()
    };
    let mut other = World::new();
    other.open_scene(&through(&world.to_scene()?, "a.four.json")?)?;
    assert_eq!(shades(&other), [10, 200]);
    assert_warned(&other.open_scene(&through(&world.to_scene_with_state()?, "a.four")?)?, &[]);
    assert_eq!((shades(&other), other.state_hash()), (vec![10, 200], world.state_hash()));
    assert_eq!(shades(world.load_snapshot(&world.snapshot()?.to_bytes()?)?.world()), [10, 200]);
    Ok(())
}

#[test]
fn a_view_stays_on_the_camera_with_its_id_when_a_scene_is_opened() -> Result<()> {
    let cameras = |ids: &[&str]| {
        let mut world = World::new();
        ids.iter().for_each(|id| _ = world.spawn((StableId::new(id), Camera::perspective())));
        world
    };
    let mut rig = Rig::new(cameras(&["front", "above"]));
    rig.simulation.set_view_camera(VIEW, rig.world().find_by_id("above"));
    let reordered = cameras(&["side", "front", "above"]);
    for scene in [reordered.to_scene()?, World::new().to_scene()?, reordered.to_scene_with_state()?] {
        rig.edit(|world| world.open_scene(&scene));
        rig.publish(true);
        rig.render.drain();
        assert_eq!(rig.render.mirror().scene_settings().viewpoint.map(|it| it.node), rig.world().find_by_id("above"));
    }
    Ok(())
}

#[test]
fn assets_that_no_scene_in_a_folder_uses_are_removed_and_nothing_else_is() -> Result<()> {
    let folder = tempfile::tempdir().unwrap();
    let save = |name: &str, shades: &[u8]| {
        let mut world = World::new();
        for &shade in shades {
            world.spawn(Sprite::new(Texture::from_rgba(Size::new(1, 1), vec![shade; 4])?))?;
        }
        world.to_scene()?.save(folder.path().join(name))
    };
    save("a.four.json", &[1, 2, 3])?;
    save("a.four.json", &[1, 4])?;
    save("b.four.json", &[2])?;
    save("damaged.four.json", &[5])?;
    let damaged = folder.path().join("damaged.four.json");
    fs::write(&damaged, fs::read_to_string(&damaged).unwrap().replace("scene", "\"")).unwrap();
    fs::write(folder.path().join("assets/mine.png"), "by hand").unwrap();
    let (before, unused) = (listing(folder.path()), Scene::unused_assets(folder.path())?);
    assert_eq!(Texture::load(&unused[0])?.rgba(), [3; 4]);
    assert_eq!((listing(folder.path()), Scene::remove_unused_assets(folder.path())?), (before.clone(), unused));
    assert_eq!(listing(folder.path()).len(), before.len() - 1);
    ["a.four.json", "b.four.json"].iter().try_for_each(|name| Scene::load(folder.path().join(name)).map(drop))
}

/// On Windows an open file can refuse the rename that ends a save.
#[test]
fn a_save_goes_through_while_another_thread_keeps_opening_the_file() -> Result<()> {
    let (folder, scene) = (tempfile::tempdir().unwrap(), holding(1)?.to_scene()?);
    let file = folder.path().join("work.four.json");
    scene.save(&file)?;
    std::thread::scope(|scope| {
        let saver = scope.spawn(|| (2..40).try_for_each(|number| holding(number)?.to_scene()?.save(&file)));
        while !saver.is_finished() {
            let open = fs::File::open(&file);
            std::thread::park_timeout(std::time::Duration::from_millis(5));
            drop(open);
            std::thread::park_timeout(std::time::Duration::from_millis(5));
        }
        saver.join().unwrap()
    })
}

#[test]
fn an_assets_path_may_have_backslashes() -> Result<()> {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir_all(folder.path().join("models/parts")).unwrap();
    fs::write(
        folder.path().join("models/parts/fin.obj"),
        "mtllib ../paint.mtl\nusemtl a\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3",
    )
    .unwrap();
    fs::write(folder.path().join("models/paint.mtl"), "newmtl a\nKd 1 0 0").unwrap();
    let model: Model = fourfold::Importer::new(fourfold::Folder::new(folder.path()))
        .format(fourfold::Obj)
        .load("models\\parts\\fin.obj")?;
    let mut world = World::new();
    world.spawn_model(&model, ())?;
    assert_eq!(world.iter::<Material>().next().unwrap().1.color.to_srgb_bytes(), [255, 0, 0, 255]);
    Ok(())
}
