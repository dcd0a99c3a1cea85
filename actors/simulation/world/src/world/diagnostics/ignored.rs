//! Components and calls that do nothing where they are. A node's components may come in any order, so these are looked for
//! once its edit or its step is over.

use fourfold_core::NodeId;
use fourfold_graphics::{LivePoints, Mask, PointCloud, Polyline, Shape2d, Sprite, Text};
use fourfold_scene3d::{
    Camera, Effects, Highlight, Instances, LevelsOfDetail, LiveMesh, Material, Materials, Mesh, Section, Skin,
};
use fourfold_solver::{Shape, SoftBody};

use super::Finding;
use crate::particles::Emitter;
use crate::physics::OBSTACLE_LIMIT;
use crate::world::World;

impl World {
    fn has_any<T: 'static>(&self, slot: u32) -> bool {
        self.graph.stores.component::<T>(slot).is_some()
    }

    fn shows_mesh(&self, slot: u32) -> bool {
        self.has_any::<Mesh>(slot)
            || self.has_any::<LiveMesh>(slot)
            || self.has_any::<SoftBody>(slot)
            || self.has_any::<Emitter>(slot)
    }

    fn shows_2d(&self, slot: u32) -> bool {
        macro_rules! any {
            ($($kind:ident)*) => { $(self.has_any::<$kind>(slot))||* };
        }
        self.graph.nodes.slots[slot as usize].has_2d && any!(Sprite Shape2d Text Polyline PointCloud LivePoints)
    }

    /// The nodes that have a `T` and have not been looked at.
    fn unchecked<T: 'static>(&self) -> impl Iterator<Item = u32> {
        let (store, unchecked) = (self.graph.stores.get::<T>(), &self.diagnostics.unchecked);
        store
            .into_iter()
            .flat_map(move |store| unchecked.clusters().flatten().filter(move |&slot| store.get(slot).is_some()))
    }

    fn find_misplaced(&self, found: &mut Vec<Finding>) {
        let mut add = |slots: &mut dyn Iterator<Item = u32>, kind: &'static str| {
            let finding = |slot| Finding { kind, node: Some(self.graph.nodes.id(slot)), message: kind.into() };
            found.extend(slots.take(super::WARNINGS_OF_A_KIND).map(finding));
        };
        let below = |slot: u32| self.graph.nodes.hierarchy.subtree(slot);
        let is_only_2d =
            |&slot: &u32| below(slot).any(|it| self.shows_2d(it)) && !below(slot).any(|it| self.shows_mesh(it));
        let is_emitter = |&slot: &u32| self.has_any::<Emitter>(slot);
        add(
            &mut self.unchecked::<Material>().filter(|&slot| self.shows_2d(slot) && !self.shows_mesh(slot)),
            "a Material does nothing to a sprite, a shape or text. Set its tint or its paint",
        );
        add(
            &mut self.unchecked::<Effects>().filter(|&slot| !self.has_any::<Camera>(slot)),
            "Effects do nothing without a Camera on their node",
        );
        add(&mut self.unchecked::<Highlight>().filter(is_only_2d), "a Highlight outlines meshes, and not 2D content");
        add(
            &mut self.unchecked::<Section>().filter(is_only_2d),
            "a Section cuts meshes, and not 2D content. Use a Mask",
        );
        add(
            &mut self.unchecked::<Mask>().filter(|&slot| below(slot).any(|it| self.shows_mesh(it))),
            "a Mask cuts 2D content, and not meshes. Use a Section",
        );
        add(
            &mut self.unchecked::<Instances>().filter(|&slot| self.has_any::<Skin>(slot)),
            "Instances do nothing to a skinned mesh",
        );
        let is_above_meshes = |&slot: &u32| !self.shows_mesh(slot) && below(slot).any(|it| self.shows_mesh(it));
        let of_a_mesh = self
            .unchecked::<LevelsOfDetail>()
            .chain(self.unchecked::<Instances>())
            .chain(self.unchecked::<Materials>());
        add(
            &mut of_a_mesh.filter(is_above_meshes),
            "LevelsOfDetail, Instances and Materials need a Mesh on their own node, and do nothing to those below it",
        );
        add(&mut self.unchecked::<Instances>().filter(is_emitter), "Instances do nothing to an Emitter");
        add(
            &mut self.unchecked::<Materials>().filter(is_emitter),
            "Materials do nothing to an Emitter. Give it one Material",
        );
        add(&mut self.unchecked::<LevelsOfDetail>().filter(is_emitter), "LevelsOfDetail do nothing to an Emitter");
    }

    fn find_unknown_to_gpu(&self, node: NodeId, emitter: &Emitter, found: &mut Vec<Finding>) {
        let (graph, physics) = (&self.graph, &self.physics);
        let mut add = |kind, message| found.push(Finding { kind, node: Some(node), message });
        if let Some(name) = physics.fields_on(graph, node).iter().find_map(|field| field.missing_wgsl(physics)) {
            add("field", format!("the custom field {name} has no WGSL, so it does not act on particles on the GPU"));
        }
        let met = || emitter.collisions.iter().flat_map(|it| physics.colliders_met(graph, node.slot(), it.mask));
        if let Some((other, _)) = met().find(|(_, it)| !matches!(it.shape, Shape::Cuboid { .. } | Shape::Sphere { .. }))
        {
            add(
                "shape",
                format!(
                    "particles on the GPU meet only boxes and spheres, so they pass through {}",
                    graph.describe(other)
                ),
            );
        }
        if met().count() > OBSTACLE_LIMIT {
            add("count", format!("particles on the GPU meet only the nearest {OBSTACLE_LIMIT} colliders"));
        }
    }

    /// With `is_thorough`, it also looks at what depends on the rest of the scene.
    pub(super) fn find_ignored(&mut self, is_thorough: bool, found: &mut Vec<Finding>) {
        for node in self.physics.ignored_pushes.drain(..).filter(|&node| self.graph.contains(node)) {
            let kind = "an impulse or a velocity does nothing to a body that is driven by its position. Move its node";
            found.push(Finding { kind, node: Some(node), message: kind.into() });
        }
        for (node, emitter) in self.graph.stores.each::<Emitter>().filter(|(_, emitter)| emitter.on_gpu) {
            if is_thorough || self.diagnostics.unchecked.contains(node.slot()) {
                self.find_unknown_to_gpu(node, emitter, found);
            }
        }
        if !self.diagnostics.unchecked.is_empty() {
            self.find_misplaced(found);
            self.diagnostics.unchecked.clear();
        }
    }
}
