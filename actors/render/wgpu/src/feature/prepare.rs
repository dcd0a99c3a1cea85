//! What a feature is given before each picture: its nodes, and the frame's encoder.

use std::any::TypeId;
use std::marker::PhantomData;

use bytemuck::NoUninit;
use fourfold_core::{Layers, NodeId, Result, Size, Warning, WarningCode};
use fourfold_render::{Picture, ShownNode};
use fourfold_scene2d::Tier;
use fourfold_scene3d::Camera;
use glam::{Affine3A, Mat4, Vec3, Vec4};

use super::RenderFeature;
use crate::GrowingBuffer;
use crate::buffers::Upload;
use crate::timer::Timer;

/// A shown node that has a feature's component.
#[derive(Debug)]
#[non_exhaustive]
pub struct DrawnNode<'a, C> {
    /// The node.
    pub id: NodeId,
    /// What WGSL knows it by, in `node_matrix` and `output_prepass`.
    pub index: u32,
    /// Its component, as of the step being shown.
    pub component: &'a C,
    /// Its component before that step, while the picture is on the way from it. [`PrepareContext::alpha`] says how far.
    pub previous: Option<&'a C>,
    /// A number that changes whenever the component may have, so that an unchanged one need not be uploaded again.
    pub version: u32,
    /// From its space to the picture's, interpolated.
    pub matrix: Affine3A,
    /// Its opacity, times its ancestors'. A feature's own pipelines must apply it themselves.
    pub opacity: f32,
    /// Whether it is in the screen's space, and not the world's.
    pub is_on_screen: bool,
    /// The layers that it is on.
    pub layers: Layers,
}

/// The camera of a picture, as it was posed for this frame.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct DrawnCamera {
    /// Its node.
    pub id: NodeId,
    /// Its component.
    pub camera: Camera,
    /// From its space to the picture's.
    pub matrix: Affine3A,
    /// From the picture's space to clip space, where depth is 1 at the near plane and 0 at the far.
    pub clip_matrix: Mat4,
    /// The picture's size.
    pub size: Size,
    /// The width of a physical pixel at the camera, and how much that grows with each unit of distance.
    pub pixel: [f32; 2],
    /// If the picture is a [reflection](RenderFeature::REFLECTION), the plane that the camera has been mirrored in.
    pub mirror: Option<Vec4>,
}

/// A feature's nodes that pass a test, in the order of their slots.
pub(super) fn drawn_nodes<'a, C: 'static, K: Fn(&ShownNode) -> bool>(
    picture: &'a Picture<'a>,
    feature: usize,
    is_kept: K,
) -> impl Iterator<Item = DrawnNode<'a, C>> + use<'a, C, K> {
    let column = picture.column::<C>();
    picture.feature_nodes(feature).filter(is_kept).filter_map(
        move |ShownNode { id, opacity, setting, layers, .. }| {
            let index = id.slot();
            let (component, previous, version) = (column.get(index)?, column.previous(index), column.version(index));
            let is_on_screen = setting.tier() == Tier::Overlay;
            Some(DrawnNode {
                id,
                index,
                component,
                previous,
                version,
                matrix: picture.placement(id)?,
                opacity,
                is_on_screen,
                layers,
            })
        },
    )
}

/// The parts of a [`PrepareContext`] that do not depend on the feature's type.
pub(crate) struct Preparation<'a> {
    pub(super) upload: Upload<'a>,
    pub(super) picture: &'a Picture<'a>,
    pub(super) timer: Option<&'a mut Timer>,
    pub(super) warnings: &'a mut Vec<Warning>,
    pub(super) feature: usize,
}

/// What [`RenderFeature::prepare`] works with. Its writes and passes run in the order of the calls, before the picture is drawn.
pub struct PrepareContext<'a, F>(pub(super) Preparation<'a>, pub(super) PhantomData<F>);

impl<'a, F: RenderFeature> PrepareContext<'a, F> {
    /// Each node that has the feature's component and is not hidden, whether or not this camera sees it.
    pub fn nodes(&self) -> impl Iterator<Item = DrawnNode<'a, F::Component>> + use<'a, F> {
        drawn_nodes(self.0.picture, self.0.feature, |_| true)
    }

    /// The same for a component that another feature draws, such as a wind that bends this one's trees.
    pub fn nodes_with<C: 'static>(&self) -> impl Iterator<Item = DrawnNode<'a, C>> + use<'a, F, C> {
        let picture = self.0.picture;
        let feature = picture.features.iter().position(|it| it.info.column == TypeId::of::<C>());
        feature.into_iter().flat_map(move |feature| drawn_nodes(picture, feature, |_| true))
    }

    /// The picture's camera, unless the scene has none.
    pub fn camera(&self) -> Option<DrawnCamera> {
        self.0.picture.view.map(|view| DrawnCamera {
            id: view.node,
            camera: view.camera,
            matrix: view.pose,
            clip_matrix: view.clip_from_world(),
            size: view.extent.size,
            pixel: view.eye().pixel.map(|logical| logical / view.extent.scale_factor),
            mirror: view.mirror,
        })
    }

    /// For each of the picture's shadow maps, the matrix from the picture's space to its clip space.
    pub fn shadow_maps(&self) -> impl Iterator<Item = Mat4> + use<'a, F> {
        self.0.picture.lighting.tiles.iter().map(|tile| tile.clip_from_world)
    }

    /// The simulated seconds that the picture shows. It goes back after a seek or a restore.
    pub fn time(&self) -> f64 {
        self.0.picture.time
    }

    /// How far the picture is from the previous components to the present ones, from 0 to 1.
    pub fn alpha(&self) -> f32 {
        self.0.picture.alpha()
    }

    /// From any node's space to the picture's, if the view knows of the node.
    pub fn matrix(&self, node: NodeId) -> Option<Affine3A> {
        self.0.picture.placement(node)
    }

    /// Where the world's origin is in the picture's space. It is zero unless the scene has reference frames.
    pub fn origin(&self) -> Vec3 {
        self.0.picture.origin
    }

    /// Makes room for so many bytes. Returns whether that took a new buffer, which is all zeros and needs new bind groups.
    ///
    /// # Errors
    ///
    /// The size is beyond the GPU's limit.
    pub fn reserve(&mut self, buffer: &mut GrowingBuffer, bytes: usize) -> Result<bool> {
        self.0.upload.reserve(buffer, bytes)
    }

    /// Makes room for values, as [`reserve`](Self::reserve) does, and writes them at the start.
    pub fn upload<T: NoUninit>(&mut self, buffer: &mut GrowingBuffer, values: &[T]) -> Result<bool> {
        let is_new = self.reserve(buffer, size_of_val(values))?;
        let (words, rest) = bytemuck::cast_slice::<T, u8>(values).as_chunks::<4>();
        self.write(buffer.buffer(), 0, words);
        if !rest.is_empty() {
            self.write(buffer.buffer(), size_of_val(words), &[0, 1, 2, 3].map(|at| rest.get(at).copied().unwrap_or(0)));
        }
        Ok(is_new)
    }

    /// Writes values at an offset in bytes. The offset and their size must be multiples of four.
    pub fn write<T: NoUninit>(&mut self, buffer: &wgpu::Buffer, offset: usize, values: &[T]) {
        self.0.upload.put(buffer, offset, values);
    }

    /// Begins a compute pass, which is timed under the feature's name.
    pub fn compute_pass(&mut self) -> wgpu::ComputePass<'_> {
        let timestamp_writes =
            self.0.timer.as_mut().and_then(|timer| timer.pass(F::NAME)).map(|(query_set, [first, last])| {
                wgpu::ComputePassTimestampWrites {
                    query_set,
                    beginning_of_pass_write_index: first,
                    end_of_pass_write_index: last,
                }
            });
        self.0
            .upload
            .encoder
            .begin_compute_pass(&wgpu::ComputePassDescriptor { label: Some(F::NAME), timestamp_writes })
    }

    /// The frame's encoder, for copies and for passes to textures of the feature's own.
    pub fn encoder(&mut self) -> &mut wgpu::CommandEncoder {
        self.0.upload.encoder
    }

    /// Tells the host of something that is not drawn as it should be.
    pub fn warn(&mut self, message: impl Into<String>) {
        self.0.warnings.push(Warning::new(WarningCode::Degraded, None, message));
    }
}
