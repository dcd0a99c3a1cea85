//! All that crosses a thread: ids, poses, snapshots, input, mesh and material data, and errors.

mod camera;
pub mod codec;
mod color;
mod error;
mod hierarchy;
mod id;
mod input;
mod light;
mod material;
mod mesh;
mod morph;
mod rig;
pub mod shelf;
mod skin;
mod slot_set;
mod snapshot;
mod texture;
mod transform;

pub use camera::{Camera, Projection, Ray, View};
pub use color::Color;
pub use error::{Error, ErrorCode, Result, Warning, WarningCode, catching, require};
pub use hierarchy::Hierarchy;
pub use id::{Layers, NodeId, ViewId};
pub use input::{Button, InputEvent, Key, Overlay, ResolvedInput, Sight, Size};
pub use light::{Environment, Light};
pub use material::{AlphaMode, Maps, Material};
pub use mesh::{Influence, Mesh, MeshBuilder, Shift, Sphere, Topology, Vertex};
pub use morph::MorphWeights;
pub use rig::{CameraRig, FirstPerson, Fly, Orbit, Steering, Trackball};
pub use skin::Skin;
pub use slot_set::SlotSet;
pub use snapshot::{
    Drawable, FramePose, Guide, NodeChange, NodeRecord, Playback, PoseChange, PoseSnapshot, Scenery, Spin, Viewpoint,
};
pub use texture::{Filter, Texture, Wrap};
pub use transform::Transform;
