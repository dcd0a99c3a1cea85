//! The components that are drawn, and the settings of the picture as a whole.

use std::sync::Arc;

use fourfold_messages::ui::{Theme, Viewport};
use fourfold_messages::{
    Camera, Drawable, Effects, Environment, Fittings, Highlight, Husks, Instances, LevelsOfDetail, Light, Material,
    Materials, Mesh, MorphWeights, NodeId, NodeRecord, Result, Scenery, Section, Skin, Viewpoint, require,
};
use fourfold_motion::ReferenceFrame;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::graphics::dressing;
use super::{Behaviour, Site};
use crate::{AnyComponent, ReducedMotion, World};

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Presentation {
    camera: Option<NodeId>,
    environment: Environment,
    pub(crate) reduced_motion: ReducedMotion,
    pub(crate) theme: Arc<Theme>,
    /// The serial of the last action on a widget that has arrived.
    #[serde(skip)]
    pub(crate) acknowledged: u64,
    #[serde(skip)]
    pub(crate) rig_versions: FxHashMap<u32, u32>,
}

impl Presentation {
    /// The user's steering outlasts a restore.
    pub(crate) fn assume(&mut self, other: &Self) {
        (self.camera, self.reduced_motion) = (other.camera, other.reduced_motion);
        (self.environment, self.theme) = (other.environment.clone(), other.theme.clone());
    }
}

macro_rules! drawn {
    ($($kind:ident)*) => {$(
        impl AnyComponent for $kind {}

        impl Behaviour for $kind {
            const TYPE_NAME: &'static str = stringify!($kind);

            fn validate(&self, _: &World, _: Site) -> Result<()> {
                self.check()
            }

            fn changed(world: &mut World, node: NodeId, _: Option<&Self>) {
                world.nodes.reshape(node.slot());
            }
        }
    )*};
}
drawn!(Mesh Material Camera);

dressing! {
    Light => |light, _, _| light.check();
    Materials => |materials, _, _| materials.check();
    LevelsOfDetail => |levels, _, _| levels.check();
    Effects => |effects, _, _| effects.check();
    Highlight => |highlight, _, _| highlight.check();
    Section => |section, _, _| section.check();
    Instances => |_, _, _| Ok(());
}

impl AnyComponent for MorphWeights {}

impl Behaviour for MorphWeights {
    const TYPE_NAME: &'static str = "MorphWeights";

    fn validate(&self, _: &World, _: Site) -> Result<()> {
        self.check()
    }

    fn changed(world: &mut World, node: NodeId, _: Option<&Self>) {
        world.nodes.restyle_family(node.slot());
    }

    fn patched(world: &mut World, node: NodeId) {
        world.nodes.restyle_family(node.slot());
    }
}

impl AnyComponent for Skin {}

impl Behaviour for Skin {
    const TYPE_NAME: &'static str = "Skin";

    fn validate(&self, world: &World, _: Site) -> Result<()> {
        self.check()?;
        self.joints().iter().try_for_each(|&joint| world.nodes.slot(joint).map(drop))
    }

    fn changed(world: &mut World, node: NodeId, _: Option<&Self>) {
        world.nodes.reshape(node.slot());
    }
}

impl World {
    /// Chooses the camera that the scene is drawn from, in each view that has none of its own.
    pub fn set_camera(&mut self, node: NodeId) -> Result<()> {
        self.get::<Camera>(node)?;
        require!(
            !node.is_transient(),
            "the world's camera is saved, so it cannot be transient. Give this one to a view"
        );
        self.presentation.camera = Some(node);
        Ok(())
    }

    /// The camera that the scene is drawn from: the chosen one while it is enabled, or else of the enabled ones that
    /// no [`Viewport`] shows, that with the lowest id. [Spare](Camera::spare) and transient ones come last.
    pub fn camera(&self) -> Option<NodeId> {
        let chosen = self.presentation.camera.filter(|&node| self.can_see(node));
        chosen.or_else(|| {
            let free = self.iter::<Camera>().filter(|&(node, _)| self.is_free_camera(node));
            free.min_by_key(|&(node, camera)| (node.is_transient(), camera.spare, node)).map(|(node, _)| node)
        })
    }

    pub(crate) fn is_free_camera(&self, node: NodeId) -> bool {
        self.can_see(node) && self.stores.each::<Viewport>().all(|(_, viewport)| viewport.camera != node)
    }

    pub(crate) fn chosen_camera(&self) -> Option<NodeId> {
        self.presentation.camera.filter(|&node| self.has::<Camera>(node))
    }

    pub(crate) fn forget_camera(&mut self) {
        self.presentation.camera = None;
    }

    fn can_see(&self, node: NodeId) -> bool {
        self.has::<Camera>(node) && self.nodes.is_active(node.slot())
    }

    /// Sets the background and the light from the surroundings.
    pub fn set_environment(&mut self, environment: Environment) -> Result<()> {
        environment.check()?;
        self.presentation.environment = environment;
        Ok(())
    }

    /// The background and the light from the surroundings.
    pub fn environment(&self) -> Environment {
        self.presentation.environment.clone()
    }

    pub(crate) fn scenery(&self, camera: Option<NodeId>) -> Scenery {
        let main = camera.filter(|&node| self.can_see(node)).or_else(|| self.camera());
        let viewpoint = |node: NodeId| {
            let slot = node.slot();
            Some(Viewpoint {
                node,
                stable_id: self.stable_id(node).ok()?.map(|id| xxhash_rust::xxh3::xxh3_64(id.as_bytes())),
                camera: *self.stores.component(slot)?,
                rig: self.camera_rig(slot),
                rig_version: self.presentation.rig_versions.get(&slot).copied().unwrap_or(0),
                offset: self.camera_offset(slot),
            })
        };
        let others = self.iter::<Camera>().map(|(node, _)| node).filter(|&node| Some(node) != main);
        Scenery {
            viewpoint: main.and_then(viewpoint),
            cameras: others.filter_map(viewpoint).collect(),
            environment: self.environment(),
            guides: self.guides.lines.clone(),
            overlays: self.guides.wanted.overlays(),
            theme: self.presentation.theme.clone(),
            focus: self.focus(),
            acknowledged: self.presentation.acknowledged,
            pointer_held: self.is_pointer_held(),
        }
    }

    pub(crate) fn record(&self, slot: u32, husks: &mut Husks) -> Option<NodeRecord> {
        let id = self.nodes.occupant(slot)?;
        let node = &self.nodes.slots[slot as usize];
        let drawable = node.dressed.then(|| self.particle_drawable(slot)).flatten().or_else(|| self.drawable(id));
        Some(NodeRecord {
            id,
            parent: self.nodes.hierarchy.parent(slot),
            arrival: node.arrival,
            shown: node.visible && node.enabled,
            opacity: node.opacity,
            layers: node.layers,
            matrix: self.nodes.matrix(slot).copied().map(Box::new),
            is_frame: self.has::<ReferenceFrame>(id),
            drawable: drawable.map(|drawable| husks.drawables.fill(drawable)),
            dressing: self.dressing(slot, husks),
        })
    }

    fn drawable(&self, node: NodeId) -> Option<Drawable> {
        let (slot, soft) = (node.slot(), self.soft_mesh(node));
        let mut material: Material = self.stores.component(slot).cloned().unwrap_or_default();
        material.double_sided |= soft.is_some();
        let mesh: Mesh = soft.or_else(|| self.stores.component(slot).cloned())?;
        let morph = self.morph_weights(slot, &mesh).cloned();
        Some(Drawable { mesh, material, skin: self.stores.component(slot).cloned(), morph })
    }

    pub(super) fn fittings(&self, slot: u32, husks: &mut Husks) -> Option<Box<Fittings>> {
        let fittings = Fittings {
            light: self.stores.component(slot).copied(),
            effects: self.stores.component(slot).cloned().map(Arc::new),
            highlight: self.stores.component(slot).copied(),
            section: self.stores.component(slot).cloned(),
            materials: self.stores.component(slot).cloned(),
            levels: self.stores.component(slot).cloned(),
            instances: self.stores.component(slot).cloned(),
            swarm: self.swarm(slot).map(|swarm| husks.swarms.fill(swarm)),
            live: self.live_content(slot),
        };
        (fittings != Fittings::default()).then(|| husks.fittings.fill(fittings))
    }

    /// Those of a mesh's node, or of its parent.
    pub(crate) fn morph_weights(&self, slot: u32, mesh: &Mesh) -> Option<&MorphWeights> {
        let mut family = self.nodes.hierarchy.lineage(slot).take(if mesh.morph_target_count() > 0 { 2 } else { 0 });
        family.find_map(|slot| self.stores.component(slot))
    }
}
