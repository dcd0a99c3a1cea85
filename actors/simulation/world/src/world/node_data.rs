//! A whole node as data, and the tree as a list.

use fourfold_core::{NodeId, Result};
use fourfold_graph::mix;
use fourfold_notation::Style;
use serde::Serialize;
use serde_json::{Map, Value, json};

use super::World;
use super::data::written;
use super::unknown::Unknown;

pub(super) fn plain(value: impl Serialize) -> Value {
    written(&value, Style::Full).unwrap_or_default()
}

impl World {
    /// All that can be read of a node, as one JSON object.
    ///
    /// It has `name`, `id`, `tags`, `metadata`, `visible`, `enabled`, `opacity`, `layers`, `authority`, `transform`, and by name its
    /// `components`, those that the program does not know too. A body adds `body`, with its velocities, a joint adds `joint`, and named listeners add `handlers`.
    pub fn node_data(&self, node: NodeId) -> Result<Value> {
        let (label, mut components) = (self.graph.label(node)?, Map::new());
        for name in self.components(node)? {
            // A value that cannot be written must not hide the rest.
            components.insert(
                name.into(),
                self.component_data(node, name).unwrap_or_else(|error| format!("{error:#}").into()),
            );
        }
        let mut data = json!({
            "name": self.name(node)?,
            "id": self.stable_id(node)?,
            "tags": Vec::from_iter(self.tags(node)?),
            "metadata": label.map(|label| label.metadata.clone()).unwrap_or_default(),
            "visible": self.is_visible(node)?,
            "enabled": self.is_enabled(node)?,
            "opacity": plain(self.opacity(node)?),
            "layers": Vec::from_iter(self.layer_names(self.layers(node)?)),
            "authority": plain(self.authority(node)?),
            "transform": plain(self.transform(node)?),
            "components": components,
        });
        self.graph.nodes.matrix(node.slot()).into_iter().for_each(|matrix| data["matrix"] = plain(matrix));
        if let Ok(body) = self.body(node) {
            data["body"] = json!({
                "velocity": plain(body.velocity),
                "angular_velocity": plain(body.angular_velocity),
                "mass": plain(body.mass),
                "sleeping": body.sleeping,
            });
        }
        if let Ok(joint) = self.joint(node) {
            data["joint"] = json!({
                "position": plain(joint.position),
                "speed": plain(joint.speed),
                "force": plain(joint.force),
                "torque": plain(joint.torque),
                "motor_effort": plain(joint.motor_effort),
            });
        }
        self.add_handlers(Some(node), self.get(node).ok(), &mut data);
        let unknown = self.get::<Unknown>(node).into_iter().flat_map(|unknown| &unknown.keys);
        unknown.for_each(|(route, value)| _ = route.put(&mut data, value));
        Ok(data)
    }

    fn add_handlers(&self, node: Option<NodeId>, unknown: Option<&Unknown>, data: &mut Value) {
        let others = unknown.into_iter().flat_map(|unknown| &unknown.handlers).map(String::as_str);
        let names: Vec<_> =
            self.graph.events.listeners.handlers(node).map(|name| -> &str { name }).chain(others).collect();
        if !names.is_empty() {
            data["handlers"] = names.into();
        }
    }

    /// What belongs to no node, as one JSON object: the `environment`, `theme`, `physics`, `camera`, `layers`, `handlers`, and by name the `resources`.
    pub fn world_data(&self) -> Value {
        let resources = self.resources.written().map(|(name, data)| (name.to_owned(), data.unwrap_or_default()));
        let mut data = json!({
            "environment": self.with_asset_keys(|| plain(self.environment())),
            "theme": self.with_asset_keys(|| plain(self.theme())),
            "physics": plain(self.physics()),
            "camera": self.chosen_camera().and_then(|node| self.stable_id(node).ok()?),
            "layers": self.graph.labels.layer_names,
            "resources": self.with_asset_keys(|| Map::from_iter(resources)),
        });
        self.add_handlers(None, Some(&self.unknown_fields.settings), &mut data);
        self.unknown_fields.settings.keys.iter().for_each(|(route, value)| _ = route.put(&mut data, value));
        data
    }

    /// Each node that is not transient, with how many it is below. A parent comes before its children.
    pub fn tree(&self) -> impl Iterator<Item = (usize, NodeId)> {
        let (nodes, mut above) = (&self.graph.nodes, Vec::new());
        let mut roots: Vec<u32> =
            nodes.persistent_ids().map(NodeId::slot).filter(|&it| nodes.hierarchy.parent(it).is_none()).collect();
        roots.sort_by_key(|&slot| nodes.slots[slot as usize].arrival);
        let all = roots.into_iter().flat_map(|root| nodes.hierarchy.subtree(root)).map(|slot| nodes.id(slot));
        all.filter(|node| !node.is_transient()).map(move |node| {
            let parent = nodes.hierarchy.parent(node.slot());
            while above.pop_if(|last| Some(*last) != parent).is_some() {}
            above.push(node.slot());
            (above.len() - 1, node)
        })
    }

    /// A number that changes whenever that list, a name or a stable id does, for caching against.
    pub fn tree_version(&self) -> u64 {
        let nodes = &self.graph.nodes;
        [nodes.structure, nodes.arrivals, nodes.free.len() as u64, self.graph.labels.renames].into_iter().fold(0, mix)
    }
}
