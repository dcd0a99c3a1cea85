//! `fourfold inspect`.

use std::io::{self, Write};
use std::path::Path;

use fourfold::prelude::*;
use fourfold::{Error, ErrorCode, Instances, Kinematics, Result};
use serde::Serialize;

use crate::content::{Content, Form};
use crate::printing::{self, json_line};
use crate::reading::Reading;
use crate::stored::{self, Stored};

#[derive(Default, Serialize)]
struct Contents<'a> {
    nodes: usize,
    triangles: usize,
    joints_per_skin: Vec<usize>,
    animations: Vec<Animation<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    scenes: Vec<&'a str>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    variants: Vec<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    steps: Option<u64>,
    #[serde(flatten)]
    robot: Option<PosedRobot<'a>>,
}

#[derive(Serialize)]
struct PosedRobot<'a> {
    mass: f64,
    #[serde(serialize_with = "by_name")]
    links: Vec<(&'a str, [f64; 7])>,
    #[serde(serialize_with = "by_name")]
    holding_efforts: Vec<(&'a str, f64)>,
}

fn by_name<S: serde::Serializer>(pairs: &[(&str, impl Serialize)], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(pairs.iter().map(|(name, value)| (name, value)))
}

type Positions = Vec<(String, f64)>;

pub(crate) fn joint_value(text: &str) -> Result<(String, f64), String> {
    let pair = text.rsplit_once('=').and_then(|(name, value)| Some((name.trim().into(), value.trim().parse().ok()?)));
    pair.ok_or_else(|| "expected a joint's name, an equals sign and a number".into())
}

fn posed(robot: &Kinematics, positions: Positions) -> Result<PosedRobot<'_>> {
    let posed = robot.at(positions)?;
    let holding_efforts = robot.joints().map(|joint| &*joint.name).zip(posed.holding_efforts().values()).collect();
    Ok(PosedRobot { mass: robot.mass(), links: posed.link_poses().collect(), holding_efforts })
}

#[derive(Serialize)]
struct Animation<'a> {
    name: &'a str,
    duration: f32,
}

fn animations(clips: &[Clip]) -> impl Iterator<Item = Animation<'_>> {
    clips.iter().map(|clip| Animation { name: clip.name(), duration: clip.duration() })
}

/// Meshes that have the same joints count as one skin.
fn contents(world: &World) -> Contents<'_> {
    let copies = |node| world.get::<Instances>(node).map_or(1, Instances::len);
    let mut seen = std::collections::BTreeSet::new();
    let skins = world.iter::<Skin>().map(|(_, skin)| skin.joints()).filter(|&joints| seen.insert(joints));
    Contents {
        nodes: world.node_count(),
        triangles: world.iter::<Mesh>().map(|(node, mesh)| mesh.triangle_count() * copies(node)).sum(),
        joints_per_skin: skins.map(<[_]>::len).collect(),
        animations: world.iter::<Animator>().flat_map(|(_, animator)| animations(animator.clips())).collect(),
        ..Contents::default()
    }
}

pub(crate) fn run(file: &Path, json: bool, positions: Positions, reading: &Reading) -> Result<()> {
    let content =
        (!stored::is_recording(file) && !stored::is_snapshot(file)).then(|| reading.load(file)).transpose()?;
    if !positions.is_empty() && !content.as_ref().is_some_and(Content::is_robot) {
        return Err(Error::new(
            ErrorCode::InvalidValue,
            format!("--positions is for a URDF file, and {} is not one", file.display()),
        ));
    }
    if let Some(content) = content {
        return print(&content, json, positions);
    }
    let stored = Stored::load(file, reading)?;
    let steps = if let Stored::Recording(reader) = &stored { Some(reader.recording().steps()) } else { None };
    printing::print(|out| write(&Contents { steps, ..contents(stored.world()) }, json, out))
}

fn print(content: &Content, json: bool, positions: Positions) -> Result<()> {
    let world = content.world()?;
    let contents = match &content.form {
        Form::Model(model) => Contents {
            nodes: model.node_count(),
            triangles: model.triangle_count(),
            joints_per_skin: model.joints_per_skin().collect(),
            animations: animations(model.clips()).collect(),
            scenes: model.scene_names().collect(),
            variants: model.variant_names().collect(),
            steps: None,
            robot: model.kinematics().ok().map(|robot| posed(robot, positions)).transpose()?,
        },
        Form::Drawing(drawing) => Contents { nodes: drawing.node_count(), ..Contents::default() },
        Form::Scene(_) => contents(&world),
    };
    printing::print(|out| write(&contents, json, out))
}

fn write(contents: &Contents<'_>, json: bool, out: &mut dyn Write) -> io::Result<()> {
    if json {
        return json_line(out, contents);
    }
    writeln!(out, "nodes      {}\ntriangles  {}", contents.nodes, contents.triangles)?;
    contents.steps.iter().try_for_each(|steps| writeln!(out, "steps      {steps}"))?;
    for joints in &contents.joints_per_skin {
        writeln!(out, "skin       {joints} joints")?;
    }
    for Animation { name, duration } in &contents.animations {
        writeln!(out, "animation  {name:?}, {duration:.2} s")?;
    }
    for (index, name) in contents.scenes.iter().enumerate() {
        writeln!(out, "scene      {index}, {name:?}")?;
    }
    for name in &contents.variants {
        writeln!(out, "variant    {name:?}")?;
    }
    let Some(PosedRobot { mass, links, holding_efforts }) = &contents.robot else { return Ok(()) };
    writeln!(out, "mass       {mass:.4} kg")?;
    for (name, [x, y, z, ..]) in links {
        writeln!(out, "link       {name:?} at {x:.6}, {y:.6}, {z:.6}")?;
    }
    holding_efforts.iter().try_for_each(|(name, effort)| writeln!(out, "joint      {name:?} holds with {effort:.6}"))
}
