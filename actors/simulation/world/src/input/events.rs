//! What the user's input is emitted as. Each event comes before the next step, and also during a pause.

use fourfold_core::NodeId;
use fourfold_graph::Event;
use fourfold_protocol::{GamepadButton, Key, Modifiers, PointerButton, PointerKind, Tilt};
use fourfold_scene3d::Ray;
use glam::{Vec2, Vec3};

use crate::picking::Pick;

macro_rules! keyboard_events {
    ($($(#[$doc:meta])* $name:ident { $($(#[$about:meta])* $field:ident: $kind:ty,)* })*) => {$(
        $(#[$doc])*
        ///
        /// It is emitted on the node that has the focus and bubbles, or else on the world.
        #[derive(Clone, Debug, PartialEq)]
        #[non_exhaustive]
        pub struct $name {
            $($(#[$about])* pub $field: $kind,)*
        }

        // A position is always finite.
        impl Eq for $name {}

        impl Event for $name {
            const BUBBLES: bool = true;
        }
    )*};
}
keyboard_events! {
    /// A key went down that no widget used.
    KeyPressed {
        /// The key.
        key: Key,
        /// The modifiers that were held.
        modifiers: Modifiers,
        /// Where the pointer was, in logical pixels from the view's top left corner, if it was over the view.
        position: Option<Vec2>,
    }
    /// Such a key came up, or the view lost the keyboard while it was down.
    KeyReleased {
        /// The key.
        key: Key,
        /// The modifiers that were held.
        modifiers: Modifiers,
        /// Where the pointer was, in logical pixels from the view's top left corner, if it was over the view.
        position: Option<Vec2>,
    }
    /// Text was typed that no widget used.
    Typed {
        /// The text.
        text: String,
    }
    /// A gamepad's button went down.
    GamepadPressed {
        /// The gamepad's number.
        gamepad: u32,
        /// The button.
        button: GamepadButton,
    }
    /// A gamepad's button came up, or the gamepad was unplugged while it was down.
    GamepadReleased {
        /// The gamepad's number.
        gamepad: u32,
        /// The button.
        button: GamepadButton,
    }
}

/// What every event of the pointer is made from.
#[derive(Clone, Copy)]
pub(super) struct PointerInfo {
    pub(super) pick: Pick,
    pub(super) ray: Ray,
    pub(super) kind: PointerKind,
    pub(super) pressure: f32,
    pub(super) tilt: Tilt,
    pub(super) position: Vec2,
    pub(super) modifiers: Modifiers,
}

macro_rules! pointer_events {
    ($($(#[$doc:meta])* $name:ident $bubbles:literal { $($(#[$about:meta])* $field:ident: $kind:ty,)* })*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq)]
        #[non_exhaustive]
        pub struct $name {
            /// The node that it was emitted on.
            pub node: NodeId,
            /// The nearest node on or above that which has a body.
            pub body: Option<NodeId>,
            /// Where the pointer is on the node: in world space, on the screen for what is there, and in its own space for
            /// a widget.
            pub point: Vec3,
            /// The same place in the space of the node's physics world, where it is precise however far out that is.
            pub local_point: Vec3,
            /// The same place in the node's own space.
            pub node_point: Vec3,
            /// The ray from the camera, with a direction of unit length.
            pub ray: Ray,
            /// What the user points with.
            pub kind: PointerKind,
            /// From 0 to 1. A mouse presses fully while a button is down.
            pub pressure: f32,
            /// How a pen leans.
            pub tilt: Tilt,
            /// Where the pointer is, in logical pixels from the view's top left corner.
            pub position: Vec2,
            /// The modifiers that were held.
            pub modifiers: Modifiers,
            $($(#[$about])* pub $field: $kind,)*
        }

        impl Event for $name {
            const BUBBLES: bool = $bubbles;
        }

        impl $name {
            pub(super) fn at(info: PointerInfo $(, $field: $kind)*) -> Self {
                let PointerInfo { pick, ray, kind, pressure, tilt, position, modifiers } = info;
                let Pick { node, body, point, local_point, node_point } = pick;
                Self { node, body, point, local_point, node_point, ray, kind, pressure, tilt, position, modifiers, $($field),* }
            }
        }
    )*
        /// Whether anything listens for any of them.
        pub(super) fn is_pointer_heard(events: &fourfold_graph::Events) -> bool {
            $(events.is_heard::<$name>())||*
        }
    };
}
pointer_events! {
    /// The pointer came over a node, or over one below it. It is emitted on each such node, and does not bubble.
    PointerEnter false {}
    /// The pointer is no longer over a node or any below it. It does not bubble.
    PointerLeave false {}
    /// The pointer moved over a node, or anywhere while the node has captured it. It bubbles.
    PointerMove true {}
    /// A button went down over a node. It bubbles.
    PointerDown true {
        /// The button.
        button: PointerButton,
    }
    /// A button came up over a node, or anywhere while the node has captured the pointer. It bubbles.
    PointerUp true {
        /// The button.
        button: PointerButton,
    }
    /// A button went down and up over a node, with no drag between. It bubbles.
    Click true {
        /// The button.
        button: PointerButton,
    }
    /// A click followed another within 0.4 seconds and 5 logical pixels. It comes after its `Click`, and bubbles.
    DoubleClick true {
        /// The button.
        button: PointerButton,
    }
    /// A press on a node has moved 5 logical pixels. Its point is where the press was. It bubbles.
    DragStart true {
        /// The button.
        button: PointerButton,
    }
    /// That press has moved on. It bubbles.
    Drag true {
        /// The button.
        button: PointerButton,
    }
    /// That press has ended. It bubbles.
    DragEnd true {
        /// The button.
        button: PointerButton,
    }
    /// The wheel turned over a node, and no widget used it. It bubbles.
    Wheel true {
        /// To the right, and away from the user.
        notches: Vec2,
    }
    /// A finger or a pen came down on a node. Up to 64 may be down at once. It bubbles.
    TouchBegan true {
        /// Tells it from the others that are down.
        id: u64,
    }
    /// It moved, over that node or anywhere else. It bubbles.
    TouchMoved true {
        /// That of its `TouchBegan`.
        id: u64,
    }
    /// It lifted, or was taken back. It bubbles.
    TouchEnded true {
        /// That of its `TouchBegan`.
        id: u64,
        /// Whether the platform took it back, or the view lost the focus.
        cancelled: bool,
    }
    /// Two fingers moved apart or together over a node. It bubbles.
    Pinch true {
        /// How many times as far apart they are as at the last event.
        scale: f32,
    }
    /// Two fingers turned over a node. It bubbles.
    Rotate true {
        /// Anticlockwise, since the last event.
        angle: f32,
    }
}

/// The user dropped a file on a view. It is emitted on the world.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct FileDropped {
    /// The file.
    pub path: std::path::PathBuf,
}

impl Event for FileDropped {}
