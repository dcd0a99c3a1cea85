//! The render graphs that a view has for its cameras.

use std::collections::BTreeMap;

use fourfold_core::NodeId;
use fourfold_protocol::SceneSettings;

use crate::camera_views::SharedGraph;

/// Each with its camera's stable id, once that has been seen.
#[derive(Default)]
pub(super) struct Graphs(BTreeMap<NodeId, (SharedGraph, Option<u64>)>);

impl Graphs {
    pub(super) fn set(&mut self, camera: NodeId, graph: Option<SharedGraph>) {
        self.0.remove(&camera);
        self.0.extend(graph.map(|graph| (camera, (graph, None))));
    }

    pub(super) fn get(&self, camera: NodeId) -> Option<SharedGraph> {
        self.0.get(&camera).map(|(graph, _)| graph.clone())
    }

    /// Moves each graph to the camera that now has its stable id.
    pub(super) fn follow_cameras(&mut self, scene_settings: &SceneSettings) {
        let cameras = || scene_settings.viewpoint.iter().chain(&scene_settings.cameras);
        let holder =
            |id: Option<u64>| cameras().find(|camera| id.is_some() && camera.stable_id == id).map(|it| it.node);
        let moved: Vec<_> =
            self.0.extract_if(.., |&node, (_, id)| holder(*id).is_some_and(|now| now != node)).collect();
        self.0.extend(moved.into_iter().filter_map(|(_, (graph, id))| Some((holder(id)?, (graph, id)))));
        for camera in cameras() {
            self.0.get_mut(&camera.node).into_iter().for_each(|(_, id)| *id = id.or(camera.stable_id));
        }
    }
}
