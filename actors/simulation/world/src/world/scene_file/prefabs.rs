//! The world's calls that copy a scene or a subtree.

use std::sync::Arc;

use fourfold_core::{Error, ErrorCode, FileLimits, NodeId, Result, Warning, WarningCode, require};
use fourfold_notation::Style;
use glam::Affine3A;
use rustc_hash::FxHashMap;

use super::capture::unwritable;
use super::copies::{Copies, NewCopy};
use super::reflect::is_within;
use super::template::{Destination, Template};
use super::{Instance, Overrides, Prefab, Scene};
use crate::playback::{Animator, Timeline};
use crate::world::data::written;
use crate::world::labels::StableId;
use crate::world::{Bundle, Transient, World};

impl World {
    /// Spawns a node from `bundle`, and a copy of a scene's nodes below it. It can be called at any time, in a step too.
    ///
    /// The copy has its own bodies, joints and clips, which refer to its own nodes, and shares the scene's meshes and textures. Its
    /// nodes have no stable ids, and [`find_part`](Self::find_part) finds them. Their hooks run as for any spawn. The scene's
    /// settings, resources and running state are not used.
    ///
    /// [`to_scene`](Self::to_scene) writes the copy as a reference to the scene, with whatever has changed in it.
    ///
    /// # Errors
    ///
    /// The scene has a flaw, or does not suit its place, as a cylinder does not suit a 2D physics world. No node is then left.
    pub fn spawn_scene(&mut self, scene: &Scene, bundle: impl Bundle) -> Result<NodeId> {
        self.spawn_scene_with(scene, &Overrides::new(), bundle)
    }

    /// The same, with some values of the copy's own. A node in one of them is its stable id, as in [reflection](Self::component_data).
    ///
    /// # Errors
    ///
    /// As well as those of [`spawn_scene`](Self::spawn_scene), an override names a part, a component or a field that there is not, or
    /// has a value that is refused.
    pub fn spawn_scene_with(&mut self, scene: &Scene, overrides: &Overrides, bundle: impl Bundle) -> Result<NodeId> {
        let limit = FileLimits::default().nesting;
        let is_shallow =
            |(path, value): (&String, _)| path.matches('.').count() <= limit as usize && is_within(value, limit);
        require!(
            overrides.0.values().flatten().flatten().all(is_shallow),
            "an override nests more than the limit of {limit} deep"
        );
        let spawned = scene.template(self).and_then(|template| {
            self.as_one_attempt(|world| {
                let root = world.spawn(bundle)?;
                let copy = world.copy_template(template, Some(root), overrides, |_, _| Ok(None));
                let copy = copy.inspect_err(|_| _ = world.despawn(root))?;
                world.put(root, copy.into_instance(Prefab(scene.clone())));
                Ok(root)
            })
        });
        spawned.map_err(|error| error.context(format_args!("cannot spawn {}", scene.0.name)))
    }

    /// A node of the copy of a scene that is below `instance`. Its key is its id in that scene, or else its name. A node of an
    /// instance within that scene is `"instance/key"`.
    ///
    /// # Errors
    ///
    /// The node is not the root of a copy, or the copy has no such part now.
    pub fn find_part(&self, instance: NodeId, key: &str) -> Result<NodeId> {
        let parts: Vec<_> = self.parts(instance)?.collect();
        parts.iter().find(|(known, _)| *known == key).map(|&(_, node)| node).ok_or_else(|| {
            let hint = fourfold_notation::nearest(key, parts.iter().map(|&(known, _)| known));
            Error::new(ErrorCode::NotFound, format!("{} has no part {key:?}{hint}", self.graph.describe(instance)))
        })
    }

    /// Each part of that copy which still exists, with its key, in alphabetical order.
    pub fn parts(&self, instance: NodeId) -> Result<impl Iterator<Item = (&str, NodeId)>> {
        let lacking =
            || Error::new(ErrorCode::NotFound, format!("{} is not a copy of a scene", self.graph.describe(instance)));
        let found = self.graph.stores.component::<Instance>(self.graph.nodes.slot(instance)?).ok_or_else(lacking)?;
        Ok(found.parts.iter().map(|(key, &node)| (&**key, node)).filter(|&(_, node)| self.contains(node)))
    }

    /// Spawns a copy of a node and all below it, in the same place and with the same parent, and returns the copy of that node.
    ///
    /// What referred to a node of the subtree refers to its copy, and what referred to any other still does. Bodies keep their
    /// velocities. Clips and timelines start again, from the values that they first found. Stable ids, closures that listen, and what is transient are not copied.
    pub fn duplicate(&mut self, node: NodeId) -> Result<NodeId> {
        let nodes = self.copyable_subtree(node)?;
        let (template, parent) = (Template::of(self, &nodes, Destination::SameWorld)?, self.parent(node)?);
        let instances = self.instances_among(&nodes);
        let copied = self.as_one_attempt(|world| {
            let copy = world
                .copy_template(Arc::new(template), parent, &Overrides::new(), |_, _| Ok(Some(Affine3A::IDENTITY)))?;
            world.copy_instances(instances, &nodes, &copy);
            let pairs: Vec<_> = nodes.iter().copied().zip(copy.nodes.iter().flatten().copied()).collect();
            world.animation.rewind_copies(&mut world.graph, &pairs);
            world.write_fields();
            Ok(copy.nodes[0].expect("no part was removed"))
        });
        copied.map_err(|error| error.context(format_args!("cannot duplicate {}", self.graph.describe(node))))
    }

    /// A scene of one node and all below it, to save or to [spawn](Self::spawn_scene). The node is at the scene's origin, unturned.
    ///
    /// If the node is the root of a copy, its parts become the scene's own nodes, with their keys as ids. Any other node gets an id from
    /// its name if it has no stable id. A joint whose base is outside the subtree is fixed to the physics
    /// world instead. Anything else that refers to a node outside finds it despawned.
    pub fn subtree_to_scene(&self, node: NodeId) -> Result<Scene> {
        let nodes = self.copyable_subtree(node)?;
        self.alone(&nodes).and_then(|alone| alone.to_scene()).map_err(|error| error.context(self.graph.describe(node)))
    }

    fn copyable_subtree(&self, node: NodeId) -> Result<Vec<NodeId>> {
        let slot = self.graph.nodes.slot(node)?;
        require!(!node.is_transient(), "{} is transient, so it cannot be copied or saved", self.graph.describe(node));
        Ok(self.copied_nodes(&[slot]))
    }

    /// A world that has only a copy of a subtree.
    fn alone(&self, nodes: &[NodeId]) -> Result<Self> {
        let is_animated = nodes.iter().any(|&node| self.has::<Animator>(node) || self.has::<Timeline>(node));
        let rewound = if is_animated { self.rewound()? } else { None };
        let (source, root) = (rewound.as_ref().unwrap_or(self), nodes[0].slot());
        let mut template = Template::of(source, nodes, Destination::NewScene)?;
        template.parts[0].record.retain(|key, _| !matches!(&**key, "position" | "rotation"));
        if let Some(matrix) = source.graph.nodes.matrix(root) {
            let (_, rotation, position) = matrix.to_scale_rotation_translation();
            let rest = Affine3A::from_rotation_translation(rotation.normalize(), position).inverse() * *matrix;
            let rest = if rest.is_finite() { rest } else { Affine3A { translation: Default::default(), ..*matrix } };
            template.parts[0]
                .record
                .insert("matrix".into(), written(&rest, Style::Lean).map_err(unwritable("its matrix"))?);
        }
        let mut world = Self::new();
        world.hooks.is_muted = true;
        world.set_types(self.types());
        world.set_physics(*self.physics.settings_of(&self.graph, root))?;
        let back = source.physics.placement_in_space(&source.graph, root).inverse();
        let placement = |world: &Self, root| Ok(Some(world.world_matrix(root)? * back).filter(|it| it.is_finite()));
        let copy = world.copy_template(Arc::new(template), None, &Overrides::new(), placement)?;
        world.copy_instances(self.instances_among(&nodes[1..]), nodes, &copy);
        let inner: rustc_hash::FxHashSet<_> =
            world.graph.stores.each::<Instance>().flat_map(|(_, it)| it.parts.values().copied()).collect();
        for (key, &node) in copy.parts().iter().filter(|(_, node)| !inner.contains(node)) {
            world.insert(node, StableId::new(key))?;
        }
        Ok(world)
    }

    fn instances_among(&self, nodes: &[NodeId]) -> Vec<(NodeId, Instance)> {
        nodes.iter().filter_map(|&node| Some((node, self.get::<Instance>(node).ok()?.clone()))).collect()
    }

    /// Makes the copies of some instances instances too.
    fn copy_instances(&mut self, instances: Vec<(NodeId, Instance)>, originals: &[NodeId], copy: &NewCopy) {
        let copies: FxHashMap<_, _> = originals.iter().zip(copy.nodes.iter().flatten().copied()).collect();
        for (root, instance) in instances {
            let parts =
                instance.parts.iter().filter_map(|(key, node)| Some((key.clone(), *copies.get(node)?))).collect();
            self.put(copies[&root], Instance { parts: Arc::new(parts), ..instance });
        }
    }

    /// Makes one whole copy, or none. `placement` is given the copy of the first part.
    fn copy_template(
        &mut self,
        template: Arc<Template>,
        parent: Option<NodeId>,
        overrides: &Overrides,
        placement: impl FnOnce(&Self, NodeId) -> Result<Option<Affine3A>>,
    ) -> Result<NewCopy> {
        let (mut copies, mut warnings) = (Copies::default(), template.warnings.clone());
        let made = copies.add(self, template, parent, overrides).and_then(|()| {
            let nodes: Vec<_> = copies.list[0].nodes.iter().flatten().copied().collect();
            copies.list[0].placement = nodes.first().map_or(Ok(None), |&first| placement(self, first))?;
            // One that is made on demand would use up an id of the state's.
            if parent.is_some_and(NodeId::is_transient) {
                self.graph.placeholder = Some(self.spawn(Transient)?);
            }
            let blended = self.blended_places(nodes.into_iter());
            copies.install(self, None, None).map_err(|(_, error)| error)?;
            self.keep_places(blended);
            let misnamed = copies.flaws.iter().find(|flaw| flaw.is_misnamed);
            misnamed.map_or(Ok(()), |flaw| Err(Error::new(ErrorCode::NotFound, &flaw.message)))
        });
        self.graph.placeholder.take().into_iter().for_each(|placeholder| _ = self.despawn(placeholder));
        let copy = copies.list.pop().expect("it is listed before anything can fail");
        made.inspect_err(|_| copy.nodes.iter().flatten().for_each(|&node| _ = self.despawn(node)))?;
        let lost = copies.flaws.into_iter().map(|flaw| format!("{}, so it is left out", flaw.message));
        warnings.extend(lost.map(|message| Warning::new(WarningCode::Ignored, parent, message)));
        self.graph.warnings.extend(warnings);
        Ok(copy)
    }
}
