//! Files from programs that know more, or knew less.

use fourfold::{ErrorCode, Migration};
use serde::{Deserialize, Serialize};

use super::every_component::{every_component, program};
use super::*;
use crate::rig::Rig;
use crate::support::*;

#[test]
fn unknown_components_and_keys_survive_a_load_and_a_save_wherever_they_are() -> Result<()> {
    let file = json!({
        "$schema": "scene.schema.json", "format": "four-scene", "version": "1.1", "editor": { "zoom": 2.5 },
        "versions": { "components": { "Loot": 4 } },
        "scene": {
            "type": "Scene", "id": "cellar", "music": "drip", "handlers": ["Echo"], "resources": { "Clock": [1, 2] },
            "children": [{
                "id": "chest", "locked": true, "handlers": ["Creak"],
                "components": {
                    "Loot": { "gold": 12345678901234567890_u64, "for": "chest" }, "Unknown": 1, "Disabled": { "why": "rust" },
                    "Body": { "buoyant": [true] },
                },
            }],
        },
    });
    let (mut world, warnings) = open(&file)?;
    assert_eq!((warnings.len(), json_of(&world)), (10, file.clone()), "{warnings:#?}");
    assert_eq!(text_of(&load(file.to_string())?).parse::<Value>().unwrap(), file);

    let (chest, snapshot) = (world.find_by_id("chest").unwrap(), world.snapshot()?.to_bytes()?);
    world.remove::<Body>(chest)?;
    assert_eq!(json_of(&world)["scene"]["children"][0]["components"].get("Body"), None);
    world.restore(&world.load_snapshot(&snapshot)?)?;
    assert_eq!(json_of(&world), file);

    let hidden = json!({ "shape": { "Sphere": { "radius": 1 } }, "material": { "squeak": 3 } });
    let (world, _) = open(file_of(json!([{ "components": { "Collider": hidden } }])))?;
    assert_eq!(json_of(&world)["scene"]["children"][0]["components"]["Collider"]["material"]["squeak"], 3);
    assert_eq!(json_of(&open(json_of(&world))?.0), json_of(&world));
    Ok(())
}

#[test]
fn a_scene_that_passes_through_a_program_without_its_types_comes_back_whole() -> Result<()> {
    let (scene, mut stranger, mut home) = (every_component()?.to_scene()?, World::new(), program()?);
    let warnings = stranger.open_scene(&through(&scene, "attic.four")?)?;
    assert_warned(
        &warnings,
        &["Health", "Oddities", "Score", "scene.handlers", "\"ball\": handlers", "Timeline: it has no effect"],
    );
    assert_warned(&home.open_scene(&through(&stranger.to_scene()?, "attic.four.json")?)?, &[]);
    assert_same_text(&text_of(&home.to_scene()?), &text_of(&scene));
    Ok(())
}

/// In version 1 it was a number of feet, and in version 2 it had metres and a colour.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Fence {
    millimetres: u32,
}

const FENCES: &[Migration] = &[
    |old, _| {
        let feet = old.as_f64().ok_or_else(|| fourfold::Error::new(ErrorCode::Application, "it has no length"))?;
        *old = json!({ "metres": feet * 0.3048 });
        Ok(())
    },
    |old, losses| {
        old.get("colour").into_iter().for_each(|colour| losses.note(format!("its colour {colour} is lost")));
        *old = json!({ "millimetres": (old["metres"].as_f64().unwrap() * 1e3).round() });
        Ok(())
    },
];

impl Component for Fence {
    const NAME: &'static str = "Fence";
    const MIGRATIONS: &'static [Migration] = FENCES;
}

impl Resource for Fence {
    const NAME: &'static str = "Fence";
    const MIGRATIONS: &'static [Migration] = FENCES;
}

fn with_fence(version: u32, fence: Value) -> Result<(World, Vec<Warning>)> {
    let (mut file, mut world) = (file_of(json!([{ "components": { "Fence": fence } }])), World::new());
    (file["versions"]["components"]["Fence"], file["scene"]["resources"]["Fence"]) = (version.into(), 1.into());
    world.register_component::<Fence>().and(world.register_resource::<Fence>())?;
    world.open_scene(&load(file.to_string())?).map(|warnings| (world, warnings))
}

#[test]
fn migrations_compose_from_any_version_and_warn_of_what_they_lose() -> Result<()> {
    for (version, fence, lost) in [
        (1, json!(10), &[][..]),
        (
            2,
            json!({ "metres": 3.048, "colour": "red" }),
            &["components.Fence: in migrating it, its colour \"red\" is lost"],
        ),
        (3, json!({ "millimetres": 3048 }), &[]),
    ] {
        let (world, warnings) = with_fence(version, fence)?;
        assert_warned(&warnings, lost);
        assert_eq!(
            (world.iter::<Fence>().next().unwrap().1.millimetres, world.resource::<Fence>()?.millimetres),
            (3048, 305)
        );
        assert_eq!(json_of(&world)["versions"], json!({ "components": { "Fence": 3 }, "resources": { "Fence": 3 } }));
    }
    assert_refused(
        with_fence(4, json!({})),
        ErrorCode::UnsupportedVersion,
        "it is in version 4, and this program reads 1 to 3",
    );
    assert_refused(
        with_fence(1, json!("long")),
        ErrorCode::Application,
        "cannot be migrated from version 1: it has no length",
    );
    Ok(())
}

#[test]
fn a_scene_whose_state_cannot_be_used_opens_at_rest_with_a_warning() -> Result<()> {
    #[derive(Clone, Serialize, Deserialize)]
    struct OldFence(f32);

    impl Component for OldFence {
        const NAME: &'static str = "Fence";
    }
    let (mut rig, _) = Rig::with(OldFence(10.0));
    rig.steps(3);
    let (scene, mut world) = (rig.world().to_scene_with_state()?, World::new());
    assert_warned(
        &world.open_scene(&scene)?,
        &["no such type", "running state is left out: this world knows no component named Fence"],
    );
    world.register_component::<Fence>()?;
    assert_warned(&world.open_scene(&scene)?, &["running state is left out: it is from before a migration"]);
    assert_eq!((world.iter::<Fence>().next().unwrap().1.millimetres, world.time().step()), (3048, 0));
    Ok(())
}

#[test]
fn a_node_that_something_unknown_refers_to_may_be_despawned() -> Result<()> {
    let (mut stranger, mut home) = (World::new(), program()?);
    stranger.open_scene(&every_component()?.to_scene()?)?;
    stranger.despawn(stranger.find_by_id("hips").unwrap())?;
    home.open_scene(&through(&stranger.to_scene()?, "attic.four")?)?;
    let friend = *home.iter::<super::every_component::UnusualValues>().next().unwrap().1.friends.keys().next().unwrap();
    assert!(!home.contains(friend));
    Ok(())
}

#[test]
fn running_state_warns_of_the_code_that_it_went_with() -> Result<()> {
    let mut world = World::new();
    let node = world.spawn(())?;
    world.on(node, |_, _: &Click| Ok(()))?;
    world.add_system("governor", Priority::UPDATE, |_| Ok(()));
    let warnings = World::new().open_scene(&world.to_scene_with_state()?)?;
    let [system, closures] = &warnings[..] else { panic!("{warnings:?}") };
    assert!(system.message.contains("\"governor\"") && closures.message.contains("`Handler`"), "{warnings:?}");
    Ok(())
}
