//! The one ordered stream from the simulation to the renderer. Times are measured from the runtime's start.

use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use fourfold_core::poses::{LocalPose, Scaling};
use fourfold_core::{Color, Layers, NodeId, SlotSet, Transform, ViewId};
use fourfold_scene3d::{Camera, CameraRig, Environment, Material, Mesh};
use fourfold_ui::Theme;
use glam::{Affine3A, DQuat, DVec3, Vec3};

use crate::{ColumnChanges, Overlays};

/// A snapshot with more records than this brings a whole scene. Its room is given back at once, for the renderer to use.
const BURST: usize = 1 << 16;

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
    pub columns: ColumnChanges,
    /// By handle and in order, the shared materials that have come into use or gone out of it.
    pub materials: Vec<(u32, Option<Material>)>,
    /// Whether the picture changes with time alone.
    pub is_animated: bool,
    /// The slots that have new local transforms.
    pub moved: SlotSet,
    /// Their poses in the same order, or with `is_column` those of all slots, which a mirror can take without a copy.
    pub poses: Vec<LocalPose>,
    pub is_column: bool,
    /// Those of them whose scale and pivot may be new, and in order each that is not the identity.
    pub rescaled: SlotSet,
    pub scalings: Vec<(u32, Scaling)>,
    /// Those of them that jumped there, and must not be shown on the way.
    pub snaps: SlotSet,
    pub spins: Vec<Spin>,
    /// Those among `moved` that are reference frames, in full precision.
    pub frames: Vec<(u32, FramePose)>,
    /// Those of every view, if any has changed or a view has come or gone.
    pub scene_settings: Vec<(ViewId, SceneSettings)>,
}

/// Empties a list for reuse. The room that one burst needed, such as a scene's first snapshot, is given back.
pub(crate) fn recycle<T>(list: &mut Vec<T>) {
    let used = list.len().max(1024);
    list.clear();
    if list.capacity() > used * 8 {
        list.shrink_to(used);
    }
}

impl PoseSnapshot {
    /// Empties it for reuse.
    pub fn clear(&mut self) {
        if self.nodes.len() > BURST {
            (self.nodes, self.columns, self.scalings) = Default::default();
        }
        recycle(&mut self.nodes);
        recycle(&mut self.materials);
        recycle(&mut self.poses);
        recycle(&mut self.scalings);
        self.columns.clear();
        self.rescaled.clear();
        self.is_column = false;
        self.moved.clear();
        self.snaps.clear();
        self.spins.clear();
        self.frames.clear();
        self.scene_settings.clear();
        self.retime = None;
    }

    /// Whether applying it would leave the picture as it is.
    pub fn is_unchanged(&self) -> bool {
        self.nodes.is_empty() && self.columns.is_empty() && self.moved.is_empty() && self.scene_settings.is_empty()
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

/// What every node has, apart from its pose. Its components are in the columns.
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
}

/// A node's material: its own colour, and the handle of the rest, which nodes share.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MaterialRef {
    pub color: Color,
    pub handle: u32,
    /// Whether its graph reads the time.
    pub is_animated: bool,
}

/// A soft body's surface, which is drawn from both sides in place of its node's mesh.
pub struct SoftMesh(pub Mesh);

/// Whether the pointer passes through the widgets on and below a node.
pub struct PointerTransparent(pub bool);

/// A reference frame's pose in its parent.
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

/// What belongs to the whole of one view's picture.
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
    pub selection: Arc<[NodeId]>,
    pub zoom: Option<Zoom>,
}

/// The latest request for the views to steer their cameras until a sphere of the world fills the picture.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Zoom {
    pub serial: u64,
    pub center: Vec3,
    pub radius: f32,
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
