//! What differs between the views: the camera that each looks through, and what it was last told of its picture.

use std::collections::BTreeMap;

use fourfold_core::{NodeId, ViewId};
use fourfold_protocol::SceneSettings;

use crate::world::World;

#[derive(Default)]
struct View {
    camera: Option<NodeId>,
    /// The camera's stable id, by which it is found again in a scene that has been opened.
    camera_id: Option<String>,
    published: Option<SceneSettings>,
}

impl View {
    fn find_camera(&mut self, world: &World) {
        match self.camera_id.as_deref().and_then(|id| world.find_by_id(id)) {
            Some(camera) => self.camera = Some(camera),
            None => {
                let id = self.camera.and_then(|camera| world.stable_id(camera).ok()?);
                self.camera_id = id.map(String::from).or(self.camera_id.take());
            }
        }
    }
}

#[derive(Default)]
pub(super) struct ViewSettings {
    views: BTreeMap<ViewId, View>,
    /// Whether a view has come or gone since they were last published.
    pub(super) has_other_views: bool,
}

impl ViewSettings {
    pub(super) fn is_empty(&self) -> bool {
        self.views.is_empty()
    }

    pub(super) fn open(&mut self, view: ViewId) {
        self.views.insert(view, View::default());
        self.has_other_views = true;
    }

    pub(super) fn close(&mut self, view: ViewId) {
        self.has_other_views |= self.views.remove(&view).is_some();
    }

    pub(super) fn set_camera(&mut self, view: ViewId, camera: Option<NodeId>, world: &World) {
        if let Some(view) = self.views.get_mut(&view) {
            (view.camera, view.camera_id) = (camera, None);
            view.find_camera(world);
        }
    }

    pub(super) fn find_cameras(&mut self, world: &World) {
        self.views.values_mut().for_each(|view| view.find_camera(world));
    }

    pub(super) fn has_changes(&self, world: &World) -> bool {
        self.has_other_views
            || self.views.values().any(|view| view.published != Some(world.scene_settings(view.camera)))
    }

    /// Lists the settings of every view, if anything about any has changed.
    pub(super) fn fill(&mut self, world: &World, list: &mut Vec<(ViewId, SceneSettings)>) {
        if self.has_changes(world) {
            for (&id, view) in &mut self.views {
                list.push((id, view.published.insert(world.scene_settings(view.camera)).clone()));
            }
            self.has_other_views = false;
        }
    }
}
