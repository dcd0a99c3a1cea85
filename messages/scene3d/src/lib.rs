//! The data of 3D drawing: meshes, materials, lights, cameras, shader graphs and particles.

pub mod animated;
mod camera;
mod effects;
mod environment;
mod fog;
mod grid;
mod highlight;
mod impostor;
mod light;
mod material;
mod mesh;
mod morph;
mod multi_draw;
mod occluder;
mod panorama;
pub mod particle_buffer;
mod rig;
mod section;
pub mod shader;
mod skin;

pub use camera::{Camera, Projection, Ray, ScreenOrigin, ToneMapping};
pub use effects::{AmbientOcclusion, Bloom, DepthOfField, Distortion, Effects, Grading, ScreenEffect};
pub use environment::{Blending, Environment, EnvironmentLight};
pub use fog::Fog;
pub use grid::Grid;
pub use highlight::Highlight;
pub use impostor::Impostor;
pub use light::{Light, LightKind, Shadows};
pub use material::{
    AlphaMode, BlendMode, ExtensionMaps, Lobes, MapKind, MapSlots, Maps, Material, MaterialExtensions,
    MaterialVariants, Shading, StencilOp, StencilState, StencilTest, TextureMap, UvSet,
};
pub use mesh::{Detail, Influence, LiveMesh, Mesh, MeshBuilder, Primitive, Shift, Sphere, Topology, Vertex};
pub use morph::MorphWeights;
pub use multi_draw::{Instance, Instances, Level, LevelsOfDetail, Materials};
pub use occluder::Occluder;
pub use panorama::{Panorama, Radiance};
pub use rig::{CameraRig, FirstPerson, Fly, Orbit, Steering, Trackball};
pub use section::{Section, SectionCap};
pub use skin::Skin;
