//! What crosses between the actors: snapshots of poses, input, and views.

mod columns;
mod input;
mod overlays;
mod snapshot;
mod view;

pub use columns::{AnyColumn, ColumnChanges, ColumnInfo, ColumnRef, Columns, DrawnBy, OpaqueFeature};
pub use input::{
    AccessibilityAction, EditCommand, GamepadAxis, GamepadButton, GamepadChange, InputEvent, Key, Modifiers, Overlay,
    PlatformOutput, PointerButton, PointerKind, PointerTarget, ResolvedInput, ShownFrame, Tilt, Touch, TouchPhase,
};
pub use overlays::{DebugTint, Overlays};
pub use snapshot::{
    DebugLine, FramePose, MaterialRef, NodeChange, NodeRecord, Playback, PointerTransparent, PoseSnapshot,
    SceneSettings, SoftMesh, Spin, Viewpoint, Zoom,
};
pub use view::{PickRay, View, clip_from_tier};
