//! `fourfold inspect`.

use std::io::{self, Write};

use fourfold::{Error, ErrorCode, Result};
use serde::Serialize;

use crate::Content;

#[derive(Default, Serialize)]
struct Contents<'a> {
    nodes: usize,
    triangles: usize,
    joints_per_skin: Vec<usize>,
    animations: Vec<Animation<'a>>,
}

#[derive(Serialize)]
struct Animation<'a> {
    name: &'a str,
    duration: f32,
}

pub(crate) fn print(content: &Content, json: bool) -> Result<()> {
    let contents = match content {
        Content::Model(model) => Contents {
            nodes: model.node_count(),
            triangles: model.triangle_count(),
            joints_per_skin: model.joints_per_skin().collect(),
            animations: model
                .clips()
                .iter()
                .map(|clip| Animation { name: clip.name(), duration: clip.duration() })
                .collect(),
        },
        Content::Drawing(drawing) => Contents { nodes: drawing.node_count(), ..Contents::default() },
    };
    write(&contents, json, io::stdout().lock())
        .map_err(|error| Error::new(ErrorCode::Io, "cannot print").caused_by(error))
}

fn write(contents: &Contents<'_>, json: bool, mut out: impl Write) -> io::Result<()> {
    if json {
        serde_json::to_writer(&mut out, contents)?;
        return writeln!(out);
    }
    writeln!(out, "nodes      {}\ntriangles  {}", contents.nodes, contents.triangles)?;
    for joints in &contents.joints_per_skin {
        writeln!(out, "skin       {joints} joints")?;
    }
    for Animation { name, duration } in &contents.animations {
        writeln!(out, "animation  {name:?}, {duration:.2} s")?;
    }
    Ok(())
}
