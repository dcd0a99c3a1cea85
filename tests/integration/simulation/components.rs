//! An application's own components with their checks and hooks, reflection, and passes over several components.

use fourfold::prelude::*;
use fourfold::serde_json::{Value, json};
use fourfold::{Error, ErrorCode, Highlight, Hook, Result, reflect};
use serde::{Deserialize, Serialize};

/// A tank keeps the plant's total right, however it comes and goes, and drains into another.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Tank {
    litres: f32,
    drain: Option<NodeId>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
struct Total(f32);

impl Resource for Total {
    const NAME: &str = "Total";
}

impl Component for Tank {
    const NAME: &str = "Tank";
    const ON_ATTACH: Option<Hook<Self>> = Some(|world, _, new| add(world, new.litres));
    const ON_REPLACE: Option<Hook<Self>> =
        Some(|world, node, old| add(world, world.get::<Self>(node)?.litres - old.litres));
    const ON_DETACH: Option<Hook<Self>> = Some(|world, _, old| add(world, -old.litres));

    fn check(&self, world: &World, _: Option<NodeId>) -> Result<()> {
        if self.litres < 0.0 {
            return Err(Error::new(ErrorCode::InvalidValue, "a tank cannot hold less than nothing"));
        }
        self.drain.map_or(Ok(()), |drain| world.get::<Self>(drain).map(drop))
    }
}

fn add(world: &mut World, litres: f32) -> Result<()> {
    world.resource_mut::<Total>().map(|total| total.0 += litres)
}

fn tank(litres: f32) -> Tank {
    Tank { litres, drain: None }
}

fn plant() -> Result<World> {
    let mut world = World::new();
    world.insert_resource(Total::default())?;
    world.register_component::<Tank>()?;
    Ok(world)
}

fn total(world: &World) -> f32 {
    world.resource::<Total>().unwrap().0
}

#[test]
fn hooks_follow_every_way_that_a_component_comes_and_goes() -> Result<()> {
    let mut world = plant()?;
    let site = world.spawn(tank(1.0))?;
    let [a, b] = [world.spawn((tank(10.0), Parent(site)))?, world.spawn(Parent(site))?];
    world.insert(b, tank(100.0))?;
    assert_eq!(total(&world), 111.0);
    world.modify(a, |tank: &mut Tank| tank.litres = 20.0)?;
    world.set_component_data(b, "Tank", &json!({ "litres": 200 }))?;
    assert_eq!(total(&world), 221.0);
    world.remove_component(a, "Tank")?;
    assert_eq!(total(&world), 201.0);
    world.despawn(site)?;
    assert_eq!(total(&world), 0.0);
    Ok(())
}

#[test]
fn a_refused_value_changes_nothing_and_is_not_saved() -> Result<()> {
    let mut world = plant()?;
    let (node, bare) = (world.spawn(tank(5.0))?, world.spawn(())?);
    let before = world.state_hash();
    assert!(world.spawn((Name::new("leak"), tank(-1.0))).unwrap_err().to_string().contains("less than nothing"));
    assert!(world.modify(node, |tank: &mut Tank| tank.litres = -1.0).is_err());
    assert_eq!(world.insert(node, Tank { drain: Some(bare), ..tank(1.0) }).unwrap_err().code(), ErrorCode::NotFound);
    assert_eq!(world.state_hash(), before);

    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("plant.four.json");
    world.get_mut::<Tank>(node)?.litres = -1.0;
    assert!(format!("{:#}", world.to_scene()?.save(&path).unwrap_err()).contains("less than nothing"));
    assert!(!path.exists());
    Ok(())
}

#[test]
fn opening_and_restoring_bring_back_what_hooks_did_and_do_not_run_them_again() -> Result<()> {
    let mut world = plant()?;
    let first = world.spawn(tank(3.0))?;
    let sump = world.spawn(tank(4.0))?;
    world.modify(first, |tank: &mut Tank| tank.drain = Some(sump))?;
    let (scene, bytes) = (world.to_scene()?, world.snapshot()?.to_bytes()?);

    let mut other = plant()?;
    other.spawn(tank(50.0))?;
    assert!(other.open_scene(&scene)?.is_empty());
    assert_eq!((total(&other), other.iter::<Tank>().count()), (7.0, 2));
    other.restore(&other.load_snapshot(&bytes)?)?;
    assert_eq!(other.state_hash(), world.state_hash());
    other.despawn(first)?;
    assert_eq!(total(&other), 4.0);
    Ok(())
}

#[test]
fn hooks_give_the_same_state_in_every_mode_and_after_a_seek() -> Result<()> {
    for &mode in Mode::ALL {
        let mut world = plant()?;
        world.set_history(fourfold::History::new(600))?;
        world.add_system("fill", Priority::UPDATE, |world| world.spawn(tank(1.0)).map(drop));
        world.set_paused(true);
        let mut runtime = Runtime::builder(world).mode(mode).start()?;
        runtime.step(10)?;
        runtime.try_edit(|world| world.spawn(tank(100.0)))?;
        runtime.step(10)?;
        assert_eq!(runtime.query(total)?, 120.0);
        runtime.seek(15)?;
        assert_eq!(runtime.query(|world| (world.time().step(), total(world)))?, (15, 115.0));
    }
    Ok(())
}

#[test]
fn an_error_in_a_hook_ends_the_run_and_names_the_component() -> Result<()> {
    let mut world = World::new();
    world.add_system("fill", Priority::UPDATE, |world| world.spawn(tank(1.0)).map(drop));
    world.set_paused(true);
    let error = format!("{:#}", Runtime::builder(world).start()?.step(1).unwrap_err());
    assert!(error.contains("a hook of the Tank") && error.contains("no Total resource"), "{error}");
    Ok(())
}

#[test]
fn components_are_listed_read_set_added_and_removed_by_name() -> Result<()> {
    let mut world = plant()?;
    let ball =
        world.spawn((Transform::at(0.0, 5.0, 0.0), Mesh::sphere(0.5), Body::dynamic(), Collider::sphere(0.5)))?;
    assert_eq!(world.components(ball)?, ["Body", "Collider", "Mesh"]);

    let mut data = world.component_data(ball, "Collider")?;
    data["shape"]["Sphere"]["radius"] = json!(2);
    world.set_component_data(ball, "Collider", &data)?;
    let hit = world.cast_ray(Ray::new(Vec3::ZERO, Vec3::Y), QueryOptions::new())?.unwrap();
    assert!((hit.distance - 3.0).abs() < 1e-5, "the solver hears of it at once");

    world.set_component_data(ball, "Material", &json!({ "color": "#ff0000" }))?;
    assert_eq!(world.get::<Material>(ball)?.color, Color::hex(0xff0000));
    world.remove_component(ball, "Body")?;
    assert!(world.body(ball).is_err() && world.components(ball)? == ["Collider", "Material", "Mesh"]);

    let before = world.state_hash();
    for (name, data, cause) in [
        ("Colider", json!({}), "Collider"),
        ("Material", json!({ "roughnes": 1 }), "roughness"),
        ("Material", json!({ "roughness": "high" }), "roughness"),
        ("Collider", json!({ "shape": { "Sphere": { "radius": -1 } } }), "-1"),
        ("Tank", json!({ "litres": 1, "drain": "sump" }), "sump"),
        ("Inertia", json!({}), "no type"),
    ] {
        let error = format!("{:#}", world.set_component_data(ball, name, &data).unwrap_err());
        assert!(error.contains(cause), "{error}");
    }
    assert_eq!(world.state_hash(), before);
    Ok(())
}

#[test]
fn the_data_of_every_component_can_be_put_back_after_it_is_removed() -> Result<()> {
    let mut world = crate::simulation::scene_files::every_component::every_component()?;
    let mut tried = std::collections::BTreeSet::new();
    for node in world.nodes().collect::<Vec<_>>() {
        for name in world.components(node)? {
            let (data, before) = (world.component_data(node, name)?, world.snapshot()?);
            let other = world.spawn(())?;
            // The spare node keeps the assets in the scene, if it can take the component.
            _ = world.set_component_data(other, name, &data);
            if world.remove_component(node, name).is_ok() && world.set_component_data(node, name, &data).is_ok() {
                assert_eq!(world.component_data(node, name)?, data, "{name}");
                tried.insert(name);
            }
            world.restore(&before)?;
        }
    }
    let missing: Vec<_> = world.component_types().filter(|name| !tried.contains(name)).collect();
    assert!(missing.is_empty(), "{missing:?}");
    Ok(())
}

#[test]
fn each_schema_is_whole_and_describes_its_own_fields() -> Result<()> {
    fn references(schema: &Value) -> Vec<&str> {
        let parts =
            schema.as_object().into_iter().flat_map(|all| all.values()).chain(schema.as_array().into_iter().flatten());
        parts.flat_map(references).chain(schema["$ref"].as_str()).collect()
    }
    let world = plant()?;
    for name in world.component_types() {
        let schema = reflect::schema(&world, name)?;
        assert!(references(&schema).iter().all(|it| schema.pointer(&it[1..]).is_some()), "{name}");
        assert!(["type", "anyOf", "enum"].iter().any(|key| schema.get(key).is_some()), "{name}");
    }
    let tank = reflect::schema(&world, "Tank")?;
    assert_eq!(
        (&tank["required"], &tank["properties"]["drain"]["anyOf"][0]["type"]),
        (&json!(["litres"]), &json!("string"))
    );
    assert_eq!(reflect::schema(&world, "Body")?["properties"]["gravity_scale"]["default"], 1);
    Ok(())
}

#[test]
fn a_pass_over_several_components_takes_the_enabled_nodes_that_have_them_all() -> Result<()> {
    let mut world = plant()?;
    let glow = Highlight::new(Color::WHITE);
    let both = world.spawn((tank(1.0), Collider::sphere(1.0), Transform::at(0.0, 7.0, 0.0)))?;
    let all = world.spawn((tank(2.0), Collider::sphere(1.0), glow))?;
    let off = world.spawn((tank(3.0), Collider::sphere(1.0)))?;
    world.set_enabled(off, false)?;
    world.spawn(tank(4.0))?;
    world.spawn(Collider::sphere(1.0))?;

    let found =
        world.iter_with::<Tank, (Collider, Option<Highlight>)>().map(|(node, _, (_, glow))| (node, glow.is_some()));
    assert!(found.eq([(both, false), (all, true)]));
    for (_, tank, (_, transform)) in world.iter_mut_with::<Tank, (Collider, Transform)>()? {
        tank.litres += transform.position.y;
    }
    assert!(world.iter::<Tank>().map(|(_, tank)| tank.litres).eq([8.0, 2.0, 4.0]));
    assert!(world.iter_mut_with::<Tank, Option<Tank>>().is_err());
    Ok(())
}

macro_rules! noisy {
    ($($kind:ident)*) => {$(
        /// It spawns a node of its own name as it goes.
        #[derive(Clone, Serialize, Deserialize)]
        struct $kind;

        impl Component for $kind {
            const NAME: &str = stringify!($kind);
            const ON_DETACH: Option<Hook<Self>> = Some(|world, _, _| world.spawn(Name::new(Self::NAME)).map(drop));
        }
    )*};
}

noisy!(Pump Valve);

#[test]
fn the_order_of_hooks_does_not_depend_on_which_type_was_met_first() -> Result<()> {
    let [mut first, mut second] = [World::new(), World::new()];
    first.register_component::<Valve>()?;
    for world in [&mut first, &mut second] {
        let node = world.spawn((Pump, Valve))?;
        world.despawn(node)?;
        assert_eq!(world.node_count(), 2);
    }
    assert_eq!(first.state_hash(), second.state_hash());
    Ok(())
}

#[test]
fn a_scene_that_is_saved_during_a_tween_has_what_hooks_made_of_the_first_value() -> Result<()> {
    let mut world = plant()?;
    let node = world.spawn(tank(10.0))?;
    let litres = world.property("litres", |tank: &mut Tank| &mut tank.litres);
    world.animate(Tween::to(node, litres, 70.0, 1.0))?;
    world.set_paused(true);
    let mut runtime = Runtime::builder(world).start()?;
    runtime.step(30)?;
    assert!((runtime.query(total)? - 40.0).abs() < 1e-3);

    let mut other = plant()?;
    other.property("litres", |tank: &mut Tank| &mut tank.litres);
    other.open_scene(&runtime.try_query(World::to_scene)?)?;
    assert!((total(&other) - 10.0).abs() < 1e-3);
    Ok(())
}

#[test]
fn data_shares_assets_between_nodes_and_keeps_a_live_texture_live() -> Result<()> {
    let (mut world, live) = (World::new(), fourfold::LiveTexture::new(Size::new(2, 2))?);
    let material = Material::default().color_map(live.texture());
    let [first, second] = [world.spawn(material.clone())?, world.spawn(())?];
    world.set_component_data(second, "Material", &world.component_data(first, "Material")?)?;
    assert_eq!(*world.get::<Material>(second)?, material);
    assert!(world.set_component_data(second, "Follow", &json!({ "target": "#9.1" })).is_err());
    Ok(())
}
