//! Spawning a copy of a model.

use fourfold_core::{NodeId, Result};
use fourfold_models::Model;
use fourfold_scene3d::Skin;

use super::World;
use super::bundle::Bundle;
use super::labels::Name;
use super::tree::Parent;
use crate::playback::Animator;

impl World {
    /// Spawns a node from `bundle`, and a copy of the model below it.
    ///
    /// If the model has clips, that node gets an [`Animator`] with all of them, which is stopped until
    /// [`animator_mut`](Self::animator_mut) plays one. Its cameras are [spare](fourfold_scene3d::Camera::spare), and
    /// its extras become [`metadata`](Self::metadata).
    pub fn spawn_model(&mut self, model: &Model, bundle: impl Bundle) -> Result<NodeId> {
        self.as_one_edit(|world| {
            let root = world.spawn(bundle)?;
            world.build_model(model, root).or_else(|error| world.despawn(root).and(Err(error)))?;
            Ok(root)
        })
    }

    pub(crate) fn build_model(&mut self, model: &Model, root: NodeId) -> Result<()> {
        let (sources, skins, clips) = model.parts();
        let mut nodes = Vec::with_capacity(sources.len());
        for source in sources {
            let parent = Parent(source.parent.map_or(root, |parent| nodes[parent]));
            nodes.push(self.spawn((
                parent,
                source.transform,
                source.name.as_ref().map(Name::new),
                source.morph.clone(),
                source.light,
                source.camera,
            ))?);
        }
        model.metadata().try_for_each(|(key, value)| self.set_metadata(root, key, value.clone()))?;
        for (source, &node) in sources.iter().zip(&nodes) {
            source.metadata.iter().try_for_each(|(key, value)| self.set_metadata(node, key, value.clone()))?;
            let skin = source.skin.map(|skin| &skins[skin]).map(|skin| {
                let joints: Vec<NodeId> = skin.joints.iter().flatten().map(|&joint| nodes[joint]).collect();
                Skin::new(joints, skin.inverse_binds.clone())
            });
            match source.parts.as_slice() {
                [only] => self.insert(node, (only.clone(), skin))?,
                parts => {
                    for part in parts {
                        self.spawn((Parent(node), part.clone(), skin.clone()))?;
                    }
                }
            }
        }
        self.insert(root, (!clips.clips().is_empty()).then(|| Animator::of(nodes.into(), clips.clone()).stopped()))
    }
}
