//! The one ordered stream from the simulation to the renderer. Times are measured from the runtime's start.

use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use fourfold_core::{Color, Layers, Live, NodeId, SlotSet, Transform};
use fourfold_scene2d::{DrawList2d, SpaceOverride, Stencil};
use fourfold_scene3d::particle_buffer::ParticleBuffer;
use fourfold_scene3d::{
    Camera, CameraRig, Effects, Environment, Highlight, Instances, LevelsOfDetail, Light, Material, Materials, Mesh,
    MorphWeights, Section, Skin,
};
use fourfold_ui::{Theme, Widget};
use glam::{Affine3A, DQuat, DVec3, Vec3};

use crate::{Husks, Overlays};

/// What changed since the snapshot before. The buffer goes back to the simulation to be filled again.
#[derive(Debug, Default)]
pub struct PoseSnapshot {
    /// The steps that it covers. It is empty for edits made between steps, which are shown at once.
    pub steps: Range<u64>,
    /// The wall interval over which its steps are shown.
    pub interval: Range<Duration>,
    /// How long after its last step was due it was published.
    pub lateness: Duration,
    /// A new end for the newest interval before this snapshot, after a pause or a change of time scale.
    pub retime: Option<Duration>,
    pub playback: Playback,
    pub nodes: Vec<NodeChange>,
    /// The slots that have new local transforms.
    pub moved: SlotSet,
    /// Those transforms in the same order, or with `is_column` those of all slots, which a mirror can take without a copy.
    pub poses: Vec<Transform>,
    pub is_column: bool,
    /// Those of them that jumped there, and must not be shown on the way.
    pub snaps: SlotSet,
    pub spins: Vec<Spin>,
    /// Those among `moved` that are reference frames, in full precision.
    pub frames: Vec<(u32, FramePose)>,
    pub scenery: Option<SceneSettings>,
    pub husks: Husks,
}

impl PoseSnapshot {
    /// Empties it for reuse. The room that one burst needed, such as a scene's first snapshot, is given back.
    pub fn clear(&mut self) {
        fn recycle<T>(list: &mut Vec<T>) {
            let used = list.len().max(1024);
            list.clear();
            if list.capacity() > used * 8 {
                list.shrink_to(used);
            }
        }
        self.husks.trim(self.nodes.len().max(1024));
        recycle(&mut self.nodes);
        recycle(&mut self.poses);
        self.is_column = false;
        self.moved.clear();
        self.snaps.clear();
        self.spins.clear();
        self.frames.clear();
        self.scenery = None;
        self.retime = None;
    }

    /// Whether applying it would leave the picture as it is.
    pub fn is_unchanged(&self) -> bool {
        self.nodes.is_empty() && self.moved.is_empty() && self.scenery.is_none()
    }
}

/// The state of the simulation's clock.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Playback {
    pub fixed_delta: f64,
    pub time_scale: f64,
    pub paused: bool,
    /// Whether steps have ceased for now, by a pause or for any other reason.
    pub halted: bool,
    pub dropped_time: f64,
}

/// What a slot holds now, whatever it held between the two snapshots.
#[derive(Clone, Debug)]
pub struct NodeChange {
    pub slot: u32,
    pub record: Option<NodeRecord>,
}

/// All that the picture needs of a node, but for its pose.
#[derive(Clone, Debug, PartialEq)]
pub struct NodeRecord {
    pub id: NodeId,
    pub parent: Option<u32>,
    /// Of two siblings, or two roots, the one with the higher number was added later.
    pub arrival: u64,
    /// Whether the node itself is visible and enabled.
    pub shown: bool,
    pub opacity: f32,
    pub layers: Layers,
    /// A local matrix that takes the place of the pose.
    pub matrix: Option<Box<Affine3A>>,
    pub is_frame: bool,
    pub drawable: Option<Box<Drawable>>,
    pub dressing: Option<Box<Dressing>>,
}

impl NodeRecord {
    pub fn fittings(&self) -> Option<&Fittings> {
        self.dressing.as_ref()?.fittings.as_deref()
    }

    /// Whether its picture can change in a step in which nothing else does.
    pub fn is_restless(&self) -> bool {
        let grouped = self.fittings().and_then(|it| it.materials.as_ref()).map_or(&[][..], Materials::as_slice);
        let mut materials = self.drawable.iter().flat_map(|drawable| grouped.iter().chain([&drawable.material]));
        self.shown
            && (self
                .fittings()
                .and_then(|it| it.particle_buffer.as_ref())
                .is_some_and(|particle_buffer| particle_buffer.count > 0)
                || materials.any(|material| material.shader_graph().is_some_and(|graph| graph.reads_time()))
                || self.fittings().and_then(|it| it.effects.as_ref()).is_some_and(|effects| effects.is_restless()))
    }
}

/// What only some nodes have: 2D content, a mask, a widget, a space, a stacking or fittings.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Dressing {
    pub space_override: SpaceOverride,
    pub art: Option<DrawList2d>,
    pub mask: Option<Stencil>,
    pub widget: Option<Arc<Widget>>,
    /// For the widgets on and below it.
    pub disabled: bool,
    /// Whether the pointer passes through those, if it has a say.
    pub intangible: Option<bool>,
    pub fittings: Option<Box<Fittings>>,
}

/// The rarer components of 3D drawing.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Fittings {
    pub light: Option<Light>,
    pub effects: Option<Arc<Effects>>,
    pub highlight: Option<Highlight>,
    pub section: Option<Section>,
    pub materials: Option<Materials>,
    pub levels: Option<LevelsOfDetail>,
    pub instances: Option<Instances>,
    pub particle_buffer: Option<Box<ParticleBuffer>>,
    pub live: Option<Box<LiveContent>>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Drawable {
    pub mesh: Mesh,
    pub material: Material,
    pub skin: Option<Skin>,
    pub morph: Option<MorphWeights>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct FramePose {
    pub origin: DVec3,
    pub rotation: DQuat,
}

/// A turn too large for the two poses to tell which way it went.
#[derive(Clone, Copy, Debug)]
pub struct Spin {
    pub slot: u32,
    /// The axis, in the parent's space, times the angle.
    pub turn: Vec3,
}

/// What belongs to the whole picture.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct SceneSettings {
    pub viewpoint: Option<Viewpoint>,
    /// The other enabled cameras.
    pub cameras: smallvec::SmallVec<[Viewpoint; 4]>,
    pub environment: Environment,
    pub debug_lines: Arc<[DebugLine]>,
    pub overlays: Overlays,
    pub theme: Arc<Theme>,
    pub focus: Option<NodeId>,
    /// The serial of the last action on a widget that the simulation has had.
    pub acknowledged: u64,
    /// Whether a node has the pointer, or would take it on a press.
    pub pointer_held: bool,
}

/// A line that is drawn over the picture.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct DebugLine {
    pub ends: [Vec3; 2],
    /// The node whose space it is in, and which it therefore follows smoothly. `None` is world space.
    pub node: Option<NodeId>,
    pub color: Color,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Viewpoint {
    pub node: NodeId,
    /// A digest of its stable id, by which it is known again in a scene that has been opened.
    pub stable_id: Option<u64>,
    pub camera: Camera,
    pub rig: Option<CameraRig>,
    /// Changes whenever the application takes the rig back from the user.
    pub rig_version: u32,
    /// What a spring arm and a shake add, along the camera's own axes.
    pub offset: Transform,
}

/// What a renderer needs to draw a node's live geometry.
#[derive(Clone, Debug, PartialEq)]
pub struct LiveContent {
    pub mesh: Option<(Live<Mesh>, Material)>,
    /// With the rest of the node's art.
    pub points: Option<(Live<DrawList2d>, Option<DrawList2d>)>,
}
