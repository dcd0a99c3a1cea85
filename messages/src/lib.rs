//! All that crosses a thread: ids, poses, snapshots, input, mesh and material data, and errors.

mod art;
mod camera;
pub mod codec;
mod color;
mod error;
mod font;
mod hierarchy;
mod id;
mod input;
mod light;
mod material;
mod mesh;
mod morph;
mod paint;
mod rect;
mod rig;
pub mod shelf;
mod size;
mod skin;
mod slot_set;
mod snapshot;
mod space;
mod texture;
mod transform;
pub mod ui;
mod view;

pub use art::{Art, Form, Mark, Outline, Region, Stencil, Strand, Word};
pub use camera::{Camera, Projection, Ray, ScreenOrigin};
pub use color::Color;
pub use error::{Error, ErrorCode, Result, Warning, WarningCode, catching, require};
pub use font::Font;
pub use hierarchy::Hierarchy;
pub use id::{Layers, NodeId, ViewId};
pub use input::{
    Aim, Assist, Contact, ContactPhase, EditCommand, GamepadAxis, GamepadButton, GamepadChange, InputEvent, Key,
    Overlay, PointerButton, PointerKind, ResolvedInput, Seen, Wishes,
};
pub use light::{Blending, Environment, Light};
pub use material::{AlphaMode, Maps, Material};
pub use mesh::{Influence, Mesh, MeshBuilder, Shift, Sphere, Topology, Vertex};
pub use morph::MorphWeights;
pub use paint::{Gradient, GradientForm, ImagePaint, Paint};
pub use rect::Rect;
pub use rig::{CameraRig, FirstPerson, Fly, Orbit, Steering, Trackball};
pub use size::Size;
pub use skin::Skin;
pub use slot_set::SlotSet;
pub use snapshot::{
    Drawable, Dressing, FramePose, Guide, NodeChange, NodeRecord, Playback, PoseChange, PoseSnapshot, Scenery, Spin,
    Viewpoint,
};
pub use space::{Depth, Eye, Footing, Setting, Space, Stacking, Tier};
pub use texture::{Feed, Filter, Texture, Wrap};
pub use transform::Transform;
pub use view::{Extent, Sight, View, clip_from_tier};
