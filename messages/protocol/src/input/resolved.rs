//! What passes between the input actor and the simulation, the renderer and the host.

use std::sync::Arc;
use std::time::Duration;

use fourfold_core::{NodeId, Rect, Up, ViewId};
use fourfold_scene3d::Steering;
use fourfold_ui::{Action, Control, Feedback, WidgetMap};
use glam::{Affine3A, Vec2, Vec3};
use serde::{Deserialize, Serialize};

use super::{EditCommand, GamepadChange, Key, Modifiers, PointerButton, PointerKind, Tilt, TouchPhase};
use crate::{PickRay, View, Zoom};

/// Where the pointer points.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct PointerTarget {
    pub sight: PickRay,
    /// The widget under it, and the place in that widget's space.
    pub widget: Option<(NodeId, Vec2)>,
    /// Whether that widget shows the scene.
    pub sees_through: bool,
    pub kind: PointerKind,
    pub pressure: f32,
    #[serde(default, skip_serializing_if = "Tilt::is_upright")]
    pub tilt: Tilt,
    /// Whether a press is under way.
    pub is_pressed: bool,
    #[serde(default, skip_serializing_if = "Modifiers::is_empty")]
    pub modifiers: Modifiers,
}

/// Input as the simulation sees it: it names nodes and rays, so that a replay needs no window.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum ResolvedInput {
    Key {
        key: Key,
        down: bool,
        #[serde(default, skip_serializing_if = "Modifiers::is_empty")]
        modifiers: Modifiers,
    },
    Button {
        button: PointerButton,
        down: bool,
        aim: Option<PointerTarget>,
    },
    /// Where the pointer has moved to, if it is over the view.
    Pointer(Option<PointerTarget>),
    /// The press has wandered too far to be a click.
    DragBegan,
    /// A press and release with no drag between them.
    Click {
        button: PointerButton,
        aim: PointerTarget,
        double: bool,
    },
    Wheel {
        notches: Vec2,
        aim: PointerTarget,
    },
    Gesture {
        scale: f32,
        angle: f32,
        aim: PointerTarget,
    },
    Text(String),
    Gamepad(u32, GamepadChange),
    ReleaseAll,
    /// Where the user has turned a first-person camera.
    Look {
        camera: NodeId,
        yaw: f32,
        pitch: f32,
    },
    PrefersReducedMotion(bool),
    PrefersHighContrast(bool),
    /// One of any number of fingers and pens that are down.
    Touch {
        id: u64,
        phase: TouchPhase,
        aim: PointerTarget,
    },
    FileDropped(#[serde(serialize_with = "super::as_text")] std::path::PathBuf),
    /// Serials rise, and the latest goes back to the views in a snapshot.
    Widget {
        action: Action,
        #[serde(skip)]
        serial: u64,
    },
    /// A shortcut that no widget took. Only input systems hear it, so it is never recorded.
    Edit(EditCommand),
}

/// What the input actor tells the renderer directly. Only the latest matters.
#[derive(Clone, Debug, PartialEq)]
pub struct Overlay {
    /// For each camera that has a rig.
    pub steering: Vec<Steering>,
    pub feedback: Arc<Feedback>,
    /// The arrival of the input that it reflects.
    pub stamp: Duration,
}

/// What a frame showed, which is what the user aims at.
#[derive(Clone, Debug, Default)]
pub struct ShownFrame {
    pub id: Option<ViewId>,
    pub view: Option<View>,
    /// In the picture's space: the world's own origin, and the parent of the camera's node.
    pub world_origin: Vec3,
    pub camera_parent: Affine3A,
    pub up: Up,
    pub zoom: Option<Zoom>,
    /// The pictures of other cameras.
    pub insets: Vec<View>,
    pub widgets: Arc<WidgetMap>,
    /// Whether a node has the pointer, or would take it on a press, so that a drag must not steer the camera.
    pub pointer_held: bool,
}

impl ShownFrame {
    /// If a widget shows a camera's picture: its view, where in that a pixel is, and how many of its pixels one is.
    pub fn inset(&self, widget: NodeId, pixel: Vec2) -> Option<(&View, Vec2, f32)> {
        let spot = self.widgets.find(widget).filter(|spot| !spot.disabled)?;
        let Some(Control::Viewport(viewport)) = &spot.widget.control else { return None };
        let misfit = |view: &&View| view.extent.logical().distance(spot.size);
        let views = self.insets.iter().filter(|view| view.node == viewport.camera);
        let view = views.min_by(|a, b| misfit(a).total_cmp(&misfit(b)))?;
        let size = view.extent.size.as_vec2();
        Some((
            view,
            (spot.locate(pixel)? / spot.size + 0.5) * size,
            size.y / spot.pixels(spot.rect()).size().y.max(1.0),
        ))
    }

    /// That of a mouse at a pixel, over a widget or none. There is none before the first frame.
    pub fn aim(&self, pixel: Vec2, widget: Option<NodeId>) -> Option<PointerTarget> {
        let place = Some(pixel / self.widgets.scale_factor).filter(|place| place.is_finite())?;
        let inset = widget.and_then(|widget| self.inset(widget, pixel));
        let widget = widget.and_then(|node| Some((node, self.widgets.find(node)?.locate(pixel)?)));
        let sight = match inset {
            Some((view, pixel, _)) => PickRay { on_screen: Some(place), ..view.sight(pixel) },
            None => PickRay { within: widget, ..self.view.map_or(PickRay::at(place), |view| view.sight(pixel)) },
        };
        Some(PointerTarget {
            sight: PickRay { view: self.id, ..sight },
            widget,
            sees_through: inset.is_some(),
            kind: PointerKind::Mouse,
            pressure: 1.0,
            tilt: Tilt::default(),
            is_pressed: false,
            modifiers: Modifiers::default(),
        })
    }
}

/// What a view wants of the window that it is in.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct PlatformOutput {
    /// Where the caret is, in physical pixels, while a text input has the keyboard. The host should allow an input
    /// method then, and put its window there.
    pub caret: Option<Rect>,
    /// How many times a text input has committed what an input method had under way, as it does when it loses the keyboard.
    /// When this changes, the host should reset the input method.
    pub compositions_ended: u32,
    /// Whether the pointer is over text that can be edited.
    pub over_text: bool,
    /// Whether the pointer should be hidden and held in place, and `MouseMoved` sent.
    pub lock_pointer: bool,
}
