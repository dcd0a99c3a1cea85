//! Render features: the trait that draws a type of component, and its erased form.

mod device;
mod draw;
mod instances;
mod mesh_shader;
mod prepare;
mod reflect;

use std::any::{Any, TypeId};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use fourfold_core::{NodeId, Result, panic_message};
use fourfold_protocol::{ColumnInfo, DrawnBy};
use fourfold_render::{AddInstanced, FeatureInfo, MeshPart, MeshVariant, Phase};
use fourfold_scene3d::{Material, Mesh};
use glam::{Affine3A, Vec4};

pub use device::{Pipeline, PipelineDescriptor, ViewDevice};
pub use draw::{DrawContext, InstanceBuffers, MeshDraw, MeshPass};
pub(crate) use instances::{Factory, FeatureInstances};
pub use mesh_shader::MeshShader;
pub(crate) use mesh_shader::hooks_wgsl;
pub use prepare::{DrawnCamera, DrawnNode, PrepareContext};

/// Gives the plane that a component mirrors the scene in, if it has one. It is given the matrix from its node's space to the picture's.
/// The plane is in the picture's space: its dot product with a point and a one is zero for a point on it.
pub type ReflectionPlane<C> = fn(&C, &Affine3A) -> Option<Vec4>;

/// Draws a type of component, with its own WGSL, pipelines and compute passes, on each view's device.
///
/// Name it in the component's `DRAWN_BY`, through [`drawn_by`]. A view makes one when it first shows such a component, and a new
/// one after it loses its device. All that the picture depends on must therefore be in the components.
///
/// A feature can draw geometry of its own in [`PHASES`](Self::PHASES), and can change how meshes are drawn with a
/// [`MESH_SHADER`](Self::MESH_SHADER). An error or a panic in it ends the run.
pub trait RenderFeature: Sized + Send + 'static {
    /// The component that it draws.
    type Component: Send + 'static;

    /// Names it in errors, statistics and profiles. Within a phase, features draw in the order of their names.
    const NAME: &'static str;
    /// The phases in which [`draw`](Self::draw) is called, while any of its nodes is shown.
    const PHASES: &'static [Phase];
    /// The WGSL that it adds to the meshes' shader, if it changes how they are drawn.
    const MESH_SHADER: Option<MeshShader> = None;
    /// Has the scene drawn once more for each camera, mirrored in a plane, for `reflection_at` to read. That picture has half the
    /// width and height, and no shadows or effects. Of several nodes that have planes, the one nearest the camera counts. A feature
    /// cannot have both this and an offscreen phase.
    const REFLECTION: Option<ReflectionPlane<Self::Component>> = None;

    /// Makes its pipelines and buffers.
    fn new(device: &ViewDevice) -> Result<Self>;

    /// Uploads and computes, before each picture. A frame has a picture for each camera that it shows, so go by
    /// [`PrepareContext::time`] and not by the count of calls. It is still called when no node is left.
    fn prepare(&mut self, _context: &mut PrepareContext<'_, Self>) -> Result<()> {
        Ok(())
    }

    /// Draws in one of its phases.
    fn draw(&self, _context: &mut DrawContext<'_, Self>) {}

    /// The GPU memory that it holds, for the statistics.
    fn buffer_bytes(&self) -> u64 {
        0
    }

    /// Fills the vectors that its mesh shader reads with `feature_data`. It is called when the component changes or its node moves.
    /// `matrix` takes the node's space to the picture's.
    fn mesh_data(_component: &Self::Component, _matrix: &Affine3A, _data: &mut [Vec4]) {}

    /// For [`MeshShader::subtree`], says how a mesh on or below a component's node is drawn. With `None` it is left as it is.
    fn mesh_variant(_component: &Self::Component, _part: MeshPart<'_>) -> Option<MeshVariant> {
        Some(MeshVariant::default())
    }

    /// Draws more, straight after meshes that it applies to have been shaded. Weighted transparency shades blended
    /// meshes in no order, so it is not called for those.
    fn after_meshes(&self, _context: &mut DrawContext<'_, Self>, _meshes: &MeshDraw) {}

    /// For [`MeshShader::instanced`], calls `add` with each mesh to draw for a component, its material and the number of its
    /// variant. It is given the node's own mesh and material, and the default is to add those.
    fn instanced_meshes(
        _component: &Self::Component,
        mesh: Option<&Mesh>,
        material: Option<&Material>,
        add: AddInstanced<'_>,
    ) {
        mesh.into_iter().for_each(|mesh| add(mesh, material.unwrap_or(&Material::DEFAULT), 0));
    }

    /// For [`MeshShader::instanced`], how many times each of those is drawn.
    fn instance_count(_component: &Self::Component) -> u32 {
        0
    }

    /// For [`MeshShader::instanced`], the buffers of a node's instances. With `None` they are not drawn.
    fn instances(&self, _node: NodeId) -> Option<InstanceBuffers<'_>> {
        None
    }
}

/// Names a feature in its component's `DRAWN_BY`.
pub const fn drawn_by<F: RenderFeature>() -> DrawnBy<F::Component> {
    DrawnBy(ColumnInfo {
        sharing: None,
        interpolates: |_, _| true,
        is_animated: |_| true,
        feature: Some(info_of::<F>()),
    })
}

/// Runs a feature's own code. A panic in it goes on with the feature's name.
fn named<F: RenderFeature, T>(run: impl FnOnce() -> T) -> T {
    catch_unwind(AssertUnwindSafe(run)).unwrap_or_else(|panic| {
        resume_unwind(Box::new(format!("in the render feature `{}`: {}", F::NAME, panic_message(&*panic))))
    })
}

fn component<F: RenderFeature>(erased: &dyn Any) -> &F::Component {
    erased.downcast_ref().expect("a feature is given values from its own column")
}

pub(crate) const fn info_of<F: RenderFeature>() -> &'static FeatureInfo {
    &const {
        FeatureInfo {
            name: F::NAME,
            column: TypeId::of::<F::Component>(),
            phases: F::PHASES,
            scope: if let Some(shader) = F::MESH_SHADER { Some(shader.scope()) } else { None },
            follows_node: if let Some(shader) = F::MESH_SHADER { shader.follows_node } else { true },
            data_len: if let Some(shader) = F::MESH_SHADER { shader.data_len } else { 0 },
            write_data: |it, matrix, data| named::<F, _>(|| F::mesh_data(component::<F>(it), matrix, data)),
            variant: |it, part| named::<F, _>(|| F::mesh_variant(component::<F>(it), part)),
            instanced_meshes: |it, mesh, material, add| {
                named::<F, _>(|| F::instanced_meshes(component::<F>(it), mesh, material, add))
            },
            instance_count: |it| named::<F, _>(|| F::instance_count(component::<F>(it))),
            reflection: match F::REFLECTION {
                Some(_) => Some(|it, matrix| named::<F, _>(|| F::REFLECTION?(component::<F>(it), matrix))),
                None => None,
            },
            backend: &const { Factory::of::<F>() },
        }
    }
}
