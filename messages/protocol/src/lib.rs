//! What crosses between the actors: snapshots of poses, input, and views.

mod husks;
mod input;
mod overlays;
mod snapshot;
mod view;

pub use husks::Husks;
pub use input::{
    AccessibilityAction, EditCommand, GamepadAxis, GamepadButton, GamepadChange, InputEvent, Key, Modifiers, Overlay,
    PlatformOutput, PointerButton, PointerKind, PointerTarget, ResolvedInput, ShownFrame, Touch, TouchPhase,
};
pub use overlays::{DebugTint, Overlays};
pub use snapshot::{
    DebugLine, Drawable, Dressing, Fittings, FramePose, LiveContent, NodeChange, NodeRecord, Playback, PoseSnapshot,
    SceneSettings, Spin, Viewpoint,
};
pub use view::{PickRay, View, clip_from_tier};
