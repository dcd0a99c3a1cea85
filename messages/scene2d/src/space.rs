//! The space that a node is drawn in, and its place in the order of drawing. The renderer and picking share these rules.

use glam::{Affine3A, Mat3A, Vec3, Vec3A};
use serde::{Deserialize, Serialize};

/// A component that says what space its node, and all below it, is shown in.
///
/// It changes the picture and what the pointer hits. World matrices and physics know nothing of it. Where +Y is down,
/// paths and meshes follow the axes, and text and sprites stay upright.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Space {
    /// The scene's own. A node without the component is in its parent's space, and a root in this.
    #[default]
    World,
    /// Logical pixels from the view's top left corner, with +Y down, over the whole scene, whatever its layers.
    Screen,
    /// As `Screen`, in the picture of each camera that sees its layers. For a widget it is `Screen`.
    Viewport,
    /// That of the camera that is drawing it.
    Camera,
    /// At its own place, and turned to face the camera. Its own rotation turns it from there.
    Billboard,
    /// A billboard that turns only about the world's +Y, as a tree does.
    CylindricalBillboard,
    /// A billboard whose unit is one logical pixel at any distance, as suits a label.
    PixelBillboard,
    /// Its own XY plane, with +Y up. What is below it is layered in the tree's order, as on a sheet of paper, from
    /// whichever side it is seen.
    Plane,
}

/// How a node is hidden by what is nearer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Depth {
    /// Nearer solid things hide it.
    #[default]
    Tested,
    /// It is drawn over the rest of the scene, and only others that are in front hide it.
    InFront,
    /// The rest of the scene is drawn over it.
    Behind,
    /// Nothing that was drawn before hides it, and it hides nothing that is drawn after.
    Ignored,
}

/// A component that sets when its node, and each below it that has none, is drawn.
///
/// Solid meshes come first. Blended meshes and all 2D content follow by layer, then from far to near, then by order, and
/// last as the tree has them: parents first, and siblings as they were added.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
#[must_use]
pub struct Stacking {
    /// A higher layer is drawn later, however far away it is.
    pub layer: i16,
    /// Of two at one depth, the higher is drawn later.
    pub order: i32,
    /// How it is hidden by what is nearer.
    pub depth: Depth,
}

impl Stacking {
    /// Layer 0 and order 0, tested for depth.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the layer.
    pub const fn layer(self, layer: i16) -> Self {
        Self { layer, ..self }
    }

    /// Sets the order.
    pub const fn order(self, order: i32) -> Self {
        Self { order, ..self }
    }

    /// Sets how it is hidden by what is nearer.
    pub const fn depth(self, depth: Depth) -> Self {
        Self { depth, ..self }
    }
}

/// A part of the picture with a depth buffer to itself. They are drawn in this order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Tier {
    Behind,
    #[default]
    World,
    InFront,
    Overlay,
}

impl Tier {
    pub const ALL: [Self; 4] = [Self::Behind, Self::World, Self::InFront, Self::Overlay];
}

/// What the spaces that follow a camera need of it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Eye {
    pub pose: Affine3A,
    /// The size of a logical pixel at the camera, and how much that grows with each unit of distance.
    pub pixel: [f32; 2],
    pub y_down: bool,
}

impl Eye {
    #[inline]
    pub fn depth_of(&self, point: Vec3A) -> f32 {
        (self.pose.translation - point).dot(self.pose.matrix3.z_axis)
    }

    pub fn pixel_at(&self, point: Vec3A) -> f32 {
        self.pixel[0] + self.pixel[1] * self.depth_of(point)
    }

    /// Whether its axis meets the planes that are parallel to the world's XY plane.
    #[inline]
    pub fn sees_planes(&self) -> bool {
        self.pose.matrix3.z_axis.z.abs() > 0.01
    }

    /// How far away a flat thing counts as being. Those that are parallel to the world's XY plane are taken where the
    /// camera's axis meets their planes, so that things in one plane tie from any angle.
    #[inline]
    pub fn depth_of_sheet(&self, placement: &Affine3A) -> f32 {
        let (axes, slant) = (&placement.matrix3, self.pose.matrix3.z_axis.z);
        if axes.x_axis.z == 0.0 && axes.y_axis.z == 0.0 && self.sees_planes() {
            (self.pose.translation.z - placement.translation.z) / slant
        } else {
            self.depth_of(placement.translation)
        }
    }
}

/// What a node's own components say of its space and its stacking.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct SpaceOverride {
    pub space: Option<Space>,
    pub stacking: Option<Stacking>,
    pub is_widget: bool,
}

/// A node's space and stacking, with what it inherits from its ancestors.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct ResolvedSpace {
    pub space: Option<Space>,
    /// The slot whose depth it is sorted by, if that is not its own.
    pub sheet: Option<u32>,
    pub stacking: Stacking,
    /// Whether its +Y is down, or `None` if that is as the camera has it.
    pub y_down: Option<bool>,
    /// The screen or the viewport, if it is in the pixels of either.
    pub overlay: Option<Space>,
}

impl ResolvedSpace {
    /// The space that begins at a child. Widgets are on the screen unless they are told otherwise.
    fn begun_by(&self, child: SpaceOverride) -> Option<Space> {
        match child.space {
            Some(Space::Viewport) if child.is_widget => Some(Space::Screen),
            None if child.is_widget && self.space.is_none() => Some(Space::Screen),
            space => space,
        }
    }

    /// That of a child.
    #[must_use]
    pub fn below(&self, slot: u32, child: SpaceOverride) -> Self {
        let mut below = Self { stacking: child.stacking.unwrap_or(self.stacking), ..*self };
        if let Some(space) = self.begun_by(child) {
            (below.sheet, below.y_down, below.overlay) = match space {
                Space::World => (None, None, None),
                Space::Screen | Space::Viewport => (Some(slot), Some(true), Some(space)),
                Space::Plane => (Some(slot), Some(false), self.overlay),
                _ => (Some(slot), Some(false), None),
            };
            below.space = Some(space);
        }
        if child.is_widget {
            (below.sheet, below.y_down) = (below.sheet.or(Some(slot)), Some(true));
        }
        below
    }

    /// Whether it is drawn once over the whole view, and in no other camera's picture.
    pub fn is_on_screen(&self) -> bool {
        self.overlay == Some(Space::Screen)
    }

    pub fn tier(&self) -> Tier {
        match self.stacking.depth {
            _ if self.overlay.is_some() => Tier::Overlay,
            Depth::InFront => Tier::InFront,
            Depth::Behind => Tier::Behind,
            Depth::Tested | Depth::Ignored => Tier::World,
        }
    }

    /// Where a child is shown, given where its parent and the world's origin are.
    pub fn place(&self, child: SpaceOverride, [world, parent, local]: [&Affine3A; 3], eye: &Eye) -> Affine3A {
        let turned_over = |matrix: Affine3A, wanted: bool| {
            if wanted { matrix * Affine3A::from_scale(Vec3::new(1.0, -1.0, 1.0)) } else { matrix }
        };
        let in_world = *if self.overlay.is_some() { world } else { parent } * *local;
        let facing = |axes: Mat3A, size: f32| {
            let above = if self.overlay.is_some() { 1.0 } else { parent.matrix3.y_axis.length() };
            let matrix3 = turned_over(Affine3A { matrix3: axes, ..in_world }, eye.y_down).matrix3;
            Affine3A { matrix3: matrix3 * local.matrix3 * if size > 0.0 { size } else { above }, ..in_world }
        };
        let above_is_down = self.y_down.unwrap_or(eye.y_down);
        let (placed, is_down) = match self.begun_by(child) {
            None => (*parent * *local, above_is_down),
            Some(Space::World) => (in_world, eye.y_down),
            Some(Space::Screen | Space::Viewport) => (*local, true),
            Some(Space::Camera) => (turned_over(eye.pose, eye.y_down) * *local, false),
            Some(Space::Billboard) => (facing(eye.pose.matrix3, 0.0), false),
            Some(Space::PixelBillboard) => {
                (facing(eye.pose.matrix3, eye.pixel_at(in_world.translation).max(f32::MIN_POSITIVE)), false)
            }
            Some(Space::CylindricalBillboard) => {
                let right = eye.pose.matrix3.x_axis.with_y(0.0).normalize_or(Vec3A::X);
                (facing(Mat3A::from_cols(right, Vec3A::Y, right.cross(Vec3A::Y)), 0.0), false)
            }
            Some(Space::Plane) => (turned_over(*parent * *local, above_is_down), false),
        };
        turned_over(placed, child.is_widget && !is_down)
    }
}
