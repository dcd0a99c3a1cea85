//! Scenes as people and editors write them.

use fourfold::{ErrorCode, Light};

use super::*;
use crate::rig::Rig;
use crate::support::*;

const DROP: &str = r##"{
  "format": "four-scene",
  "version": "1.0",
  "scene": {
    "children": [
      { "name": "flöor", "components": { "Collider": { "shape": { "Cuboid": { "size": [20.0, 0.2, 20.0] } } } } },
      {
        "id": "ball",
        "position": [0.0, 4.0, 0.0],
        "rotation": { "degrees": [0, 90, 0] },
        "components": {
          "Mesh": { "Sphere": { "radius": 0.5 } },
          "Material": { "color": "tomato", "emissive": "rgb(0 0 255)" },
          "Body": {},
          "Collider": { "shape": { "Sphere": { "radius": 0.5 } }, "material": { "restitution": 0.0 } }
        }
      },
      { "parent": "ball", "components": { "Light": { "kind": "Point", "intensity": 9, "shadows": { "resolution": 256 } } } }
    ]
  }
}"##;

#[test]
fn primitives_css_colours_and_physics_need_few_words() -> Result<()> {
    let (world, warnings) = open(DROP)?;
    assert_warned(&warnings, &[]);
    let ball = world.find_by_id("ball").unwrap();
    assert_eq!(
        *world.get::<Material>(ball)?,
        Material::new(Color::hex(0xff6347)).emissive(Color::linear(0.0, 0.0, 1.0))
    );
    assert_eq!(*world.get::<Mesh>(ball)?, Mesh::sphere(0.5));
    assert_near(world.transform(ball)?.rotation * Vec3::NEG_Z, Vec3::NEG_X, 1e-6);
    assert!(world.has::<Light>(world.children(ball)?.next().unwrap()));
    let mut rig = Rig::new(world);
    rig.steps(120);
    assert_near(position(rig.world(), ball), Vec3::Y * 0.6, 0.01);
    Ok(())
}

#[test]
fn the_least_scene_is_empty() -> Result<()> {
    let text =
        r#"{"format": "four-scene", "version": "1.0", "scene": {"type": "Scene", "id": "scene-main", "children": []}}"#;
    let (world, warnings) = open(text)?;
    assert_eq!(
        (world.node_count(), warnings.len(), json_of(&world)),
        (0, 0, text.replace("1.0", "1.1").parse().unwrap())
    );
    Ok(())
}

#[test]
fn the_example_opens_without_a_warning_and_its_ball_knocks_the_wall_down() -> Result<()> {
    let mut world = World::new();
    assert_warned(
        &world.open_scene(&Scene::load(concat!(env!("CARGO_MANIFEST_DIR"), "/examples/wrecking_ball.four.json"))?)?,
        &[],
    );
    let (top, mut rig) = (world.find_by_id("top").unwrap(), Rig::new(world));
    let heights = rig.trace(top, 300);
    assert!(heights[20].y > 2.0 && heights[300].y < 1.0, "{} {}", heights[20], heights[300]);
    assert_eq!(rig.warnings(), []);
    Ok(())
}

#[test]
fn a_file_as_editors_save_it_reads_and_saves_like_the_clean_one() -> Result<()> {
    let expected = (open(DROP)?.0.state_hash(), text_of(&load(DROP)?));
    let variants = [
        format!("\u{feff}{}\r\n", DROP.replace('\n', "\r\n")),
        DROP.parse::<Value>().unwrap().to_string(),
        DROP.replace(".0,", ",").replace(".0]", "]").replace(".0 }", " }"),
        DROP.replace("256", "256.0").replace("0.5", "5e-1").replace("  ", "\t"),
        DROP.replace('ö', "\\u00f6").replace("\"id\"", "\"\\u0069d\"").replace("\"children\"", "\"childre\\u006e\""),
    ];
    for text in variants {
        assert_eq!((open(&text)?.0.state_hash(), text_of(&load(&text)?)), expected, "{text}");
    }
    Ok(())
}

#[test]
fn an_error_gives_the_file_the_place_and_the_field() {
    for (old, new, words) in [
        (
            "0.5 } },\n",
            "\"big\" } },\n",
            r#"line 12, column 43: node "ball": components.Mesh.Sphere.radius: expected a number, and found "big""#,
        ),
        (
            "tomato",
            "tomatoe",
            r#"line 13, column 34: node "ball": components.Material.color: "tomatoe" is not a colour"#,
        ),
        (
            "[0.0, 4.0, 0.0]",
            "[0.0, 4.0]",
            "line 9, column 21: node \"ball\": position: expected a list of 3, and found one of 2",
        ),
        ("\"Point\"", "\"point\"", r#"components.Light.kind: "point" is not one of Ambient, "#),
        ("\"Point\"", "\"Spot\"", r#"components.Light.kind: Spot has a value, so write {"Spot": ...}"#),
        ("\"intensity\": 9, ", "", r#"line 18, column 52: components.Light: it lacks the field "intensity""#),
        ("\"Body\": {}", "\"Body\": { \"mass\": -1 }", "line 14, column 19: node \"ball\": components.Body: "),
        ("\"Body\": {}", "\"Body\": {}, \"Body\": {}", r#"components: it has the key "Body" twice"#),
        (
            "\"Body\": {}",
            "\"LookAt\": { \"goal\": { \"Node\": \"bal\" } }",
            r#"LookAt.goal.Node: no node has the id "bal""#,
        ),
        (
            "\"color\": \"tomato\"",
            "\"maps\": { \"color\": { \"texture\": \"wood\" } }",
            r#"maps.color.texture: "assets" has no key "wood""#,
        ),
        ("\"parent\": \"ball\"", "\"parent\": \"bat\"", r#"line 18, column 19: parent: no node has the id "bat""#),
        ("\"parent\": \"ball\"", "\"id\": \"ball\"", "id: another node has this id, at line 8"),
        ("\"parent\": \"ball\"", "\"layers\": [\"ui\"]", r#"layers: the scene's "layers" has no "ui""#),
        (
            "\"children\"",
            "\"physics\": { \"iterations\": 1.5 }, \"children\"",
            "line 5, column 32: scene.physics.iterations: expected a whole number",
        ),
        ("\"Body\": {},", "\"Body\": {}", "at line 15 column 11"),
    ] {
        assert!(DROP.contains(old), "{old}");
        let refused = open(DROP.replacen(old, new, 1));
        assert!(refused.as_ref().is_err_and(|error| error.to_string().contains("level.four.json")), "{new}");
        assert_refused(refused, ErrorCode::AssetLoadFailed, words);
    }
}

#[test]
fn a_misspelt_field_gets_a_warning_that_says_what_was_meant() -> Result<()> {
    for (old, new, words) in [
        (
            "restitution",
            "restitusion",
            r#"line 15, column 96: node "ball": components.Collider.material.restitusion: there is no such field, so it has no effect. Did you mean "restitution"?"#,
        ),
        ("position", "postion", r#"postion: there is no such field, so it has no effect. Did you mean "position"?"#),
        (
            "\"Body\"",
            "\"body\"",
            r#"components.body: there is no such type here, so it has no effect. It may need a plugin. Did you mean "Body"?"#,
        ),
        ("\"id\": \"ball\",", "\"id\": \"ball\", \"Camera\": {},", "A component goes in a node's \"components\""),
        (
            "\"children\"",
            "\"childern\"",
            r#"scene.childern: there is no such field, so it has no effect. Did you mean "children"?"#,
        ),
        ("\"scene\"", "\"asets\": {}, \"scene\"", r#"Did you mean "assets"?"#),
        (
            "\"Body\": {}",
            "\"Joint\": { \"kind\": { \"Fixed\": { \"anchor\": [0, 0, 0] } }, \"body\": \"ball\" }",
            "Joint: it has no effect: a joint ties bodies",
        ),
    ] {
        assert_warned(&open(DROP.replacen(old, new, 1))?.1, &[words]);
    }
    let (_, warnings) = open(file_of(vec![json!({ "nmae": "x" }); 130].into()))?;
    assert!(warnings.len() == 101 && warnings[100].message.ends_with("and 30 more warnings"));
    Ok(())
}

#[test]
fn the_flat_example_in_the_manual_opens_and_a_tween_needs_no_length() -> Result<()> {
    let manual = include_str!("../../../../docs/scenes.md");
    let nodes = manual.split("```json").nth(2).and_then(|rest| rest.split("```").next()).unwrap();
    let (world, warnings) = open(file_of(nodes.parse().unwrap()))?;
    assert_warned(&warnings, &[]);
    let (dot, mut rig) = (world.find_by_id("dot").unwrap(), Rig::new(world));
    assert_near(rig.trace(dot, 60)[60], Vec3::X * 100.0, 1e-3);
    Ok(())
}
