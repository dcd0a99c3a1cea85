//! `fourfold inspect --tree`.

use std::io::{self, Write};

use fourfold::{NodeId, Result, World};

use crate::printing::{json_line, print};

/// Deeper nodes give their depth as a number, so that a long chain does not print as its square.
const DEEPEST_INDENT: usize = 32;

pub(crate) fn run(world: &World, json: bool) -> Result<()> {
    print(|out| world.tree().try_for_each(|(depth, node)| write(world, node, depth, json, out)))
}

fn write(world: &World, node: NodeId, depth: usize, json: bool, out: &mut dyn Write) -> io::Result<()> {
    let mut data = world.node_data(node).map_err(io::Error::other)?;
    if json {
        data["depth"] = depth.into();
        return json_line(out, &data);
    }
    write!(out, "{:1$}", "", 2 * depth.min(DEEPEST_INDENT))?;
    if depth > DEEPEST_INDENT {
        write!(out, "({depth} deep) ")?;
    }
    match data["name"].as_str() {
        Some(name) => write!(out, "{name:?}")?,
        None => write!(out, "node {}", node.slot())?,
    }
    data["id"].as_str().iter().try_for_each(|id| write!(out, " id {id:?}"))?;
    for (field, word) in [("visible", "hidden"), ("enabled", "disabled")] {
        if data[field] == false {
            write!(out, " ({word})")?;
        }
    }
    for (index, name) in data["components"].as_object().into_iter().flat_map(|all| all.keys()).enumerate() {
        write!(out, "{}{}", if index == 0 { ": " } else { ", " }, name.escape_debug())?;
    }
    writeln!(out)
}
