//! All that crosses a thread: ids, poses, snapshots, input, mesh and material data, and errors.

mod art;
mod camera;
pub mod codec;
mod color;
mod effects;
mod environment;
mod error;
mod font;
mod hierarchy;
mod husks;
mod id;
mod input;
pub mod lexicon;
mod light;
mod limits;
mod live;
mod material;
pub mod measure;
mod mesh;
mod morph;
mod overlays;
mod paint;
mod panorama;
mod rect;
mod rig;
mod section;
pub mod shader;
pub mod shelf;
mod size;
mod skin;
mod slot_set;
pub mod slots;
mod snapshot;
mod space;
pub mod swarm;
mod texture;
mod transform;
pub mod ui;
mod variety;
mod view;

pub use art::{Art, Form, Mark, Outline, Region, Stencil, Strand, Word};
pub use camera::{Camera, Projection, Ray, ScreenOrigin, ToneMapping};
pub use color::Color;
pub use effects::{AmbientOcclusion, Bloom, DepthOfField, Effects, Grading, Highlight, ScreenEffect};
pub use environment::{Blending, Environment, Surroundings};
pub use error::{Error, ErrorCode, Result, Warning, WarningCode, catching, require};
pub use font::Font;
pub use hierarchy::Hierarchy;
pub use husks::Husks;
pub use id::{Layers, NodeId, ViewId};
pub use input::{
    Aim, Assist, EditCommand, GamepadAxis, GamepadButton, GamepadChange, InputEvent, Key, Modifiers, Overlay,
    PointerButton, PointerKind, ResolvedInput, Seen, Touch, TouchPhase, Wishes,
};
pub use light::{Light, LightKind, Shadows};
pub use limits::FileLimits;
pub use live::{Alarm, Live, LiveContent, LiveMesh};
pub use material::{
    AlphaMode, BlendMode, Maps, Material, Shading, StencilOp, StencilState, StencilTest, TextureMap, UvSet,
};
pub use mesh::{Detail, Influence, Mesh, MeshBuilder, Primitive, Shift, Sphere, Topology, Vertex};
pub use morph::MorphWeights;
pub use overlays::{DebugTint, Overlays};
pub use paint::{Gradient, GradientForm, ImagePaint, Paint};
pub use panorama::{Panorama, Radiance};
pub use rect::Rect;
pub use rig::{CameraRig, FirstPerson, Fly, Orbit, Steering, Trackball};
pub use section::{Section, SectionCap};
pub use size::Size;
pub use skin::Skin;
pub use slot_set::{Cluster, SlotSet};
pub use snapshot::{
    Drawable, Dressing, Fittings, FramePose, Guide, NodeChange, NodeRecord, Playback, PoseSnapshot, Scenery, Spin,
    Viewpoint,
};
pub use space::{Depth, Eye, Footing, Setting, Space, Stacking, Tier};
pub use texture::{
    ColorSpace, Feed, Filter, LiveTexture, PictureFile, Sampling, StackKind, Texture, TextureStack, Wrap,
};
pub use transform::Transform;
pub use variety::{Instance, Instances, LevelsOfDetail, Materials};
pub use view::{Extent, Sight, View, clip_from_tier};
