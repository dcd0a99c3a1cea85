//! `fourfold inspect`.

use std::io::{self, Write};
use std::path::Path;

use fourfold::prelude::*;
use fourfold::{Instances, Result};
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

pub(crate) fn run(file: &Path, json: bool, reading: &Reading) -> Result<()> {
    if !stored::is_recording(file) && !stored::is_snapshot(file) {
        return print(&reading.load(file)?, json);
    }
    let stored = Stored::load(file, reading)?;
    let steps = if let Stored::Recording(reader) = &stored { Some(reader.recording().steps()) } else { None };
    printing::print(|out| write(&Contents { steps, ..contents(stored.world()) }, json, out))
}

fn print(content: &Content, json: bool) -> Result<()> {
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
    Ok(())
}
