//! The meshes that a few numbers describe.

use serde::{Deserialize, Serialize};

use super::Mesh;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum Primitive {
    Cuboid { size: [f32; 3] },
    Sphere { radius: f32 },
    Capsule { radius: f32, length: f32 },
    Cylinder { radius: f32, height: f32 },
    Cone { radius: f32, height: f32 },
    Torus { radius: f32, tube: f32 },
    Plane { size: [f32; 2] },
    Rectangle { size: [f32; 2] },
    Circle { radius: f32 },
}

impl Primitive {
    pub fn mesh(self) -> Mesh {
        match self {
            Self::Cuboid { size: [width, height, depth] } => Mesh::cuboid(width, height, depth),
            Self::Sphere { radius } => Mesh::sphere(radius),
            Self::Capsule { radius, length } => Mesh::capsule(radius, length),
            Self::Cylinder { radius, height } => Mesh::cylinder(radius, height),
            Self::Cone { radius, height } => Mesh::cone(radius, height),
            Self::Torus { radius, tube } => Mesh::torus(radius, tube),
            Self::Plane { size: [width, depth] } => Mesh::plane(width, depth),
            Self::Rectangle { size: [width, height] } => Mesh::rectangle(width, height),
            Self::Circle { radius } => Mesh::circle(radius),
        }
    }
}

impl Mesh {
    pub(super) fn made_as(self, primitive: Primitive) -> Self {
        self.0.primitive.get_or_init(|| primitive);
        self
    }
}
