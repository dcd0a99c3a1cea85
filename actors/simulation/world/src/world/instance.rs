//! Spawning a copy of a model, and choosing among its materials.

use fourfold_core::{Error, ErrorCode, NodeId, Result};
use fourfold_models::Model;
use fourfold_scene3d::{Material, MaterialVariants, Skin};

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
    /// its extras become [`metadata`](Self::metadata). If it is a robot, that node gets a [`Robot`](crate::Robot).
    pub fn spawn_model(&mut self, model: &Model, bundle: impl Bundle) -> Result<NodeId> {
        self.as_one_edit(|world| {
            let root = world.spawn(bundle)?;
            world.build_model(model, root).or_else(|error| world.despawn(root).and(Err(error)))?;
            Ok(root)
        })
    }

    /// Gives each mesh at or below a node the material that its [`MaterialVariants`] has by a name, or with `None` its default.
    ///
    /// # Errors
    ///
    /// None of them has that name.
    pub fn select_variant<'a>(&mut self, node: NodeId, name: impl Into<Option<&'a str>>) -> Result<()> {
        let (name, slots) = (name.into(), self.graph.nodes.hierarchy.subtree(self.graph.nodes.slot(node)?));
        let with_variants =
            |slot| Some((self.graph.nodes.id(slot), self.graph.stores.component::<MaterialVariants>(slot)?));
        let found: Vec<_> = slots.filter_map(with_variants).collect();
        let names = || found.iter().flat_map(|(_, variants)| variants.names());
        if let Some(name) = name.filter(|&name| names().all(|known| known != name)) {
            let (node, hint) = (self.graph.describe(node), fourfold_notation::nearest(name, names()));
            return Err(Error::new(
                ErrorCode::NotFound,
                format!("nothing at or below {node} has the variant {name:?}{hint}"),
            ));
        }
        let chosen: Vec<_> = found.iter().map(|(node, variants)| (*node, variants.material(name).clone())).collect();
        self.as_one_edit(|world| {
            chosen.into_iter().try_for_each(|(node, material)| match world.has::<Material>(node) {
                true => world.modify(node, |old: &mut Material| *old = material),
                false => world.insert(node, material),
            })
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
        let mut children = Vec::new();
        for (source, &node) in sources.iter().zip(&nodes) {
            source.metadata.iter().try_for_each(|(key, value)| self.set_metadata(node, key, value.clone()))?;
            let skin = source.skin.map(|skin| &skins[skin]).map(|skin| {
                let joints: Vec<NodeId> = skin.joints.iter().flatten().map(|&joint| nodes[joint]).collect();
                Skin::new(joints, skin.inverse_binds.clone())
            });
            for (index, part) in source.parts.iter().enumerate() {
                let variants = source.variants.get(index).cloned().flatten();
                let bundle = (part.clone(), skin.clone(), source.instances.clone(), variants);
                match source.parts.len() {
                    1 => self.insert(node, bundle)?,
                    _ => children.push(self.spawn((Parent(node), bundle))?),
                }
            }
            if source.is_hidden {
                self.set_visible(node, false)?;
            }
        }
        model.robot().map(|parts| self.build_robot(parts, root, &nodes)).transpose()?;
        if clips.channels().iter().any(|&(target, _)| target >= nodes.len()) {
            nodes.extend(children);
        }
        self.insert(root, (!clips.clips().is_empty()).then(|| Animator::of(nodes.into(), clips.clone()).stopped()))
    }
}
