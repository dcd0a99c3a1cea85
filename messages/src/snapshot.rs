//! The one ordered stream from the simulation to the renderer. Times are measured from the runtime's start.

use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use glam::{Affine3A, DQuat, DVec3, Vec3};

use crate::ui::{Theme, Widget};
use crate::{
    Art, Camera, CameraRig, Color, Environment, Footing, Layers, Light, Material, Mesh, MorphWeights, NodeId, Skin,
    Stencil, Transform,
};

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
    pub poses: Vec<PoseChange>,
    pub spins: Vec<Spin>,
    /// Those among `poses` that are reference frames, in full precision.
    pub frames: Vec<(u32, FramePose)>,
    pub scenery: Option<Scenery>,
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
        recycle(&mut self.nodes);
        recycle(&mut self.poses);
        self.spins.clear();
        self.frames.clear();
        self.scenery = None;
        self.retime = None;
    }

    /// Whether applying it would leave the picture as it is.
    pub fn is_unchanged(&self) -> bool {
        self.nodes.is_empty() && self.poses.is_empty() && self.scenery.is_none()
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
    pub drawable: Option<Drawable>,
    pub dressing: Option<Box<Dressing>>,
}

/// What only some nodes have: 2D content, a mask, a widget, a space or a stacking.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Dressing {
    pub footing: Footing,
    pub art: Option<Art>,
    pub mask: Option<Stencil>,
    pub widget: Option<Arc<Widget>>,
    /// For the widgets on and below it.
    pub disabled: bool,
    /// Whether the pointer passes through those, if it has a say.
    pub intangible: Option<bool>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Drawable {
    pub mesh: Mesh,
    pub material: Material,
    pub skin: Option<Skin>,
    pub morph: Option<MorphWeights>,
}

/// A node's new local transform.
#[derive(Clone, Copy, Debug)]
pub struct PoseChange {
    pub transform: Transform,
    pub slot: u32,
    /// Whether the node jumped there, and must not be shown on the way.
    pub snap: bool,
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
pub struct Scenery {
    pub viewpoint: Option<Viewpoint>,
    /// The other enabled cameras.
    pub cameras: Vec<Viewpoint>,
    pub lights: [Option<(NodeId, Light)>; Light::LIMIT],
    pub environment: Environment,
    pub guides: Arc<[Guide]>,
    pub theme: Arc<Theme>,
    pub focus: Option<NodeId>,
    /// The serial of the last action on a widget that the simulation has had.
    pub acknowledged: u64,
    /// Whether a node has the pointer, or would take it on a press.
    pub pointer_held: bool,
}

/// A line that is drawn over the picture.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Guide {
    pub ends: [Vec3; 2],
    /// The node whose space it is in, and which it therefore follows smoothly. `None` is world space.
    pub node: Option<NodeId>,
    pub color: Color,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Viewpoint {
    pub node: NodeId,
    pub camera: Camera,
    pub rig: Option<CameraRig>,
    /// Changes whenever the application takes the rig back from the user.
    pub rig_version: u32,
    /// What a spring arm and a shake add, along the camera's own axes.
    pub offset: Transform,
}
