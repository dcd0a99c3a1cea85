//! What the actor hands a back end for each frame, and what it asks of one.

use std::ops::Range;
use std::time::Duration;

use fourfold_core::poses::{Block, LocalPose};
use fourfold_core::{Affine3x4, Cluster, Error, ErrorCode, Extent, NodeId, Result, Size};
use fourfold_protocol::{ColumnRef, Overlays, View};
use fourfold_scene2d::Word;

use fourfold_scene3d::{Effects, Environment};
use fourfold_texture::Texture;
use glam::{Affine3A, Vec3};

use crate::batches::Batches;
use crate::batches_2d::Batches2d;
use crate::{
    Appearance, BatchKey, Capabilities, DebugLines, DrawInstance, FrameViews, GpuPrimitive, HostDispatcher, Images,
    Instancer, Lighting, Mirror, MorphTerm, PlacingJob, RenderGraph, ShownNode, Stale, ViewFeature,
};

/// Something that draws a view's pictures, on the thread that draws. After an error whose code is `DeviceLost`, another is
/// opened in its place.
pub trait Backend: Send {
    /// Its name, and what it can do.
    fn capabilities(&self) -> Capabilities;

    /// Draws to the target that was acquired, and presents it. A back end that is never late with a pipeline ignores `missing`, and
    /// returns [`Drawn::Whole`].
    fn draw(&mut self, frame_views: &mut FrameViews<'_>, missing: MissingPipelines) -> Result<Drawn>;

    /// Draws, waits, and returns rows of red, green, blue and straight alpha bytes in sRGB, from the top down.
    fn capture(&mut self, frame_views: &mut FrameViews<'_>) -> Result<Vec<u8>>;

    /// Refuses a size that is too large to draw.
    fn check_size(&self, _size: Size) -> Result<()> {
        Ok(())
    }

    /// Gets a target ready, which may wait for the display, and returns its size if there is one. That differs from the size
    /// that was asked for while a window is being resized.
    fn acquire(&mut self, size: Size) -> Result<Option<Size>> {
        Ok(Some(size))
    }

    /// Is given its way to the host's thread, and to ask for a frame.
    fn set_dispatcher(&mut self, _dispatcher: HostDispatcher) {}

    /// Destroys its device, as a driver's reset would.
    fn break_device(&mut self) {}

    /// The memory that it holds.
    fn usage(&self) -> Usage {
        Usage::default()
    }

    /// Those of a recent frame.
    fn pass_times(&self) -> &[PassTime] {
        &[]
    }

    /// Draws the view's meshes, waits, and returns for each pixel one more than the slot of the node that it shows, or zero.
    fn capture_slots(&mut self, _frame_views: &mut FrameViews<'_>) -> Result<Vec<u32>> {
        let message = format!("{} draws no buffer of ids", self.capabilities().adapter);
        Err(Error::new(ErrorCode::UnsupportedGpuFeature, message))
    }

    /// A number that the back ends of other views have too if they share its buffers of the scene.
    #[doc(hidden)]
    fn scene_id(&self) -> Option<usize> {
        None
    }

    /// Whether it can do without the placements of the clusters that have placing jobs.
    #[doc(hidden)]
    fn places_nodes(&self) -> bool {
        false
    }
}

/// What a frame does about pipelines that are not built yet. A frame is asked for when one of them is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum MissingPipelines {
    /// It waits for them.
    #[default]
    Wait,
    /// It is not presented, so the frame before stays.
    Hold,
    /// It is presented without the meshes and the 2D content that need them.
    Skip,
}

/// What became of a frame.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Drawn {
    #[default]
    Whole,
    /// It was presented, and lacked a pipeline.
    Partial,
    Held,
}

/// How long a part of a frame took on the GPU.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PassTime {
    /// What it did, such as `shadows`, `scene` or `bloom`. It is for people to read, and may change.
    pub name: &'static str,
    /// How long it took.
    pub time: Duration,
}

impl PassTime {
    #[doc(hidden)]
    pub const fn new(name: &'static str, time: Duration) -> Self {
        Self { name, time }
    }
}

/// What a back end holds and spends.
#[derive(Clone, Copy, Debug, Default)]
pub struct Usage {
    /// In textures.
    pub texture_bytes: u64,
    /// In buffers.
    pub buffer_bytes: u64,
    /// That of a recent frame.
    pub gpu_time: Option<Duration>,
    /// Which copy of the scene it draws from. Other views may share that, so these two are apart from its own.
    pub scene_id: usize,
    pub scene_texture_bytes: u64,
    pub scene_buffer_bytes: u64,
}

/// One instanced draw call.
#[derive(Clone, Debug, PartialEq)]
pub struct Draw {
    pub batch: u32,
    /// A run of [`Picture::instances`].
    pub instances: Range<u32>,
    /// Whether front faces wind clockwise.
    pub mirrored: bool,
    /// Its place among [`Picture::culling_jobs`], if its instances include some that are not seen.
    pub culling_job: Option<u32>,
    /// Whether it is drawn after the camera's effects.
    pub is_late: bool,
}

/// What a run of primitives needs of its pipeline.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct PrimitiveStyle {
    /// Whether what is nearer hides them.
    pub tested: bool,
    pub strand: bool,
    /// Whether they hide what is drawn later and is farther.
    pub solid: bool,
    /// Whether any is under a mask that is more than a rectangle which is level on the screen.
    pub masked: bool,
    /// Whether any is more than a quad with an image, or is under a mask.
    pub shaped: bool,
    pub outlined: bool,
    pub graded: bool,
    pub textured: bool,
    /// Whether any reads only a part of its image.
    pub framed: bool,
    /// Whether they are sprites with normal maps.
    pub lit: bool,
    /// The number of the graph that paints them.
    pub graph: Option<u32>,
}

impl PrimitiveStyle {
    /// One that serves both, if any does.
    #[inline]
    pub(crate) fn joined(self, other: Self) -> Option<Self> {
        let both = Self {
            masked: self.masked || other.masked,
            shaped: self.shaped || other.shaped,
            outlined: self.outlined || other.outlined,
            graded: self.graded || other.graded,
            textured: self.textured || other.textured,
            framed: self.framed || other.framed,
            ..self
        };
        let kind = |it: Self| (it.tested, it.strand, it.solid, it.lit, it.graph);
        (kind(self) == kind(other)).then_some(both)
    }

    /// The style of those of its primitives that have a plain colour and no outline.
    pub(crate) fn plain(self) -> Self {
        Self { outlined: false, graded: false, textured: false, framed: false, ..self }
    }

    /// Whether each is only a quad with an image.
    pub fn is_sprites(self) -> bool {
        self.textured && !(self.shaped || self.graded || self.strand)
    }
}

/// One draw call of primitives.
#[derive(Clone, Debug, PartialEq)]
pub struct PrimitiveDraw {
    /// A run of [`Picture::instances`].
    pub instances: Range<u32>,
    pub vertices: u32,
    pub style: PrimitiveStyle,
    pub images: Images,
    /// A rectangle of clip space that their masks let nothing through outside, but for smooth edges. It may be inside out.
    pub scissor: Option<fourfold_core::Rect>,
    /// Whether it is drawn after the camera's effects.
    pub is_late: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Layered {
    Meshes(Draw),
    Primitives(PrimitiveDraw),
}

impl Layered {
    pub fn is_late(&self) -> bool {
        match self {
            Self::Meshes(draw) => draw.is_late,
            Self::Primitives(draw) => draw.is_late,
        }
    }
}

/// The draws that share a depth buffer.
#[derive(Debug, Default)]
pub struct TierDraws {
    pub opaque: Vec<Draw>,
    /// From the bottom to the top.
    pub layered: Vec<Layered>,
    /// Whether its +Y is down, which reverses the winding of every face.
    pub turned_over: bool,
    /// Whether the depth of `opaque` is drawn before any of it is shaded.
    pub has_depth_prepass: bool,
}

impl TierDraws {
    /// Those of `layered` that are of meshes.
    pub fn blended(&self) -> impl Iterator<Item = &Draw> {
        self.layered.iter().filter_map(|draw| if let Layered::Meshes(draw) = draw { Some(draw) } else { None })
    }
}

/// What a frame's draws come to.
#[derive(Clone, Copy, Debug, Default)]
pub struct Counts {
    pub draw_calls: usize,
    pub instances: usize,
    pub triangles: u64,
}

/// All that one camera shows in a frame.
pub struct Picture<'a> {
    /// Its size and its scale factor.
    pub extent: Extent,
    /// `None` if the scene has no camera, which leaves the background.
    pub view: Option<View>,
    /// Its background, and how it blends.
    pub environment: Environment,
    #[doc(hidden)]
    pub effects: Option<&'a Effects>,
    #[doc(hidden)]
    pub graph: Option<&'a RenderGraph>,
    #[doc(hidden)]
    pub overlays: Overlays,
    /// The simulated seconds that it shows.
    pub time: f64,
    /// Where the world's origin is in its space.
    #[doc(hidden)]
    pub origin: Vec3,
    #[doc(hidden)]
    pub lighting: &'a Lighting,
    /// For motion blur, by slot, from where a point is to where it was some seconds before, and those seconds.
    #[doc(hidden)]
    pub drifts: (&'a [Affine3A], f32),
    #[doc(hidden)]
    pub extras: &'a [[u32; 4]],
    /// By slot, for whole clusters. Those of the clusters that the GPU places mean nothing.
    #[doc(hidden)]
    pub placements: &'a [Affine3x4],
    /// The clusters that the GPU must place again, in order, and the two columns of poses that it does that from.
    #[doc(hidden)]
    pub placing_jobs: &'a [PlacingJob],
    #[doc(hidden)]
    pub poses: [&'a [LocalPose]; 2],
    #[doc(hidden)]
    pub appearances: &'a [Appearance],
    #[doc(hidden)]
    pub palette: &'a [Affine3x4],
    /// The morph targets that are shown, in runs that the appearances refer to.
    #[doc(hidden)]
    pub morphs: &'a [MorphTerm],
    #[doc(hidden)]
    pub primitives: &'a [GpuPrimitive],
    /// The outlines, gradients and points that primitives refer to.
    #[doc(hidden)]
    pub words: &'a [Word],
    /// In runs that the draws refer to.
    #[doc(hidden)]
    pub instances: &'a [DrawInstance],
    /// The runs of those that the GPU is to cull.
    #[doc(hidden)]
    pub culling_jobs: &'a [crate::CullingJob],
    /// In the order of `Tier::ALL`.
    #[doc(hidden)]
    pub tiers: &'a [TierDraws; 4],
    /// For each of the lighting's tiles.
    #[doc(hidden)]
    pub shadow_casters: &'a [Vec<Draw>],
    #[doc(hidden)]
    pub debug_lines: &'a DebugLines,
    #[doc(hidden)]
    pub stale: &'a Stale,
    #[doc(hidden)]
    pub features: &'a [ViewFeature],
    pub(crate) batches: &'a Batches,
    pub(crate) batches_2d: &'a Batches2d,
    pub(crate) mirror: &'a Mirror,
}

impl<'a> Picture<'a> {
    /// What a draw draws.
    #[doc(hidden)]
    pub fn key(&self, draw: &Draw) -> &'a BatchKey {
        &self.batches.list[draw.batch as usize].as_ref().expect("draws are made of batches that exist").key
    }

    /// Whether anything that lets light through is in view.
    #[doc(hidden)]
    pub fn shows_transmission(&self) -> bool {
        let mut draws = self.tiers.iter().flat_map(|tier| tier.opaque.iter().chain(tier.blended()));
        draws.any(|draw| self.key(draw).pipeline_state.lobes.transmits())
    }

    /// The slots whose placements must be uploaded again.
    #[doc(hidden)]
    pub fn stale_placements(&self) -> impl Iterator<Item = Cluster> {
        self.stale.placements.clusters().filter(|cluster| !self.mirror.is_placed_by_gpu(cluster.index))
    }

    /// Visits runs of slots that cover those. A run may be empty, or pass the last slot.
    #[doc(hidden)]
    pub fn stale_placement_runs(&self, visit: impl FnMut(Range<usize>)) {
        crate::stale::runs(self.stale_placements().map(|cluster| cluster.index as u32), visit);
    }

    /// The scale of each slot of a cluster.
    #[doc(hidden)]
    pub fn scales(&self, cluster: usize) -> Block<Vec3> {
        self.mirror.scales(cluster)
    }

    /// The shown nodes that have a feature's component.
    #[doc(hidden)]
    pub fn feature_nodes(&self, feature: usize) -> impl Iterator<Item = ShownNode> + use<'a> {
        let mirror = self.mirror;
        let is_elsewhere = mirror.other_views_test();
        self.features[feature]
            .nodes
            .clusters()
            .flatten()
            .filter(move |&slot| !is_elsewhere(slot))
            .filter_map(|slot| mirror.shown(slot))
    }

    #[doc(hidden)]
    pub fn column<T: 'static>(&self) -> ColumnRef<'a, T> {
        self.mirror.column()
    }

    /// How far it is from the columns' previous values to their current.
    #[doc(hidden)]
    pub fn alpha(&self) -> f32 {
        self.mirror.alpha()
    }

    /// Where a node is in its space.
    #[doc(hidden)]
    pub fn placement(&self, node: NodeId) -> Option<Affine3A> {
        self.mirror.placement(node)
    }

    #[doc(hidden)]
    pub fn node(&self, slot: u32) -> Option<NodeId> {
        self.mirror.node(slot)
    }

    /// How many times each node of a batch is drawn, unless that is simply once.
    #[doc(hidden)]
    pub fn copy_count(&self, key: &BatchKey) -> Option<u32> {
        let Some(Instancer { feature, slot, .. }) = key.instancer else {
            return key.copies.as_ref().map(|copies| copies.len() as u32);
        };
        self.instance_count(feature, slot)
    }

    /// How many instances a feature draws for a slot's component.
    #[doc(hidden)]
    pub fn instance_count(&self, feature: usize, slot: u32) -> Option<u32> {
        let info = self.features[feature].info;
        self.mirror.columns().any(info.column)?.get(slot).map(info.instance_count)
    }

    /// Every batch of the scene, in view or not.
    #[doc(hidden)]
    pub fn keys(&self) -> impl Iterator<Item = &'a BatchKey> {
        self.batches.keys()
    }

    /// The same by the numbers that draws know them by.
    #[doc(hidden)]
    pub fn numbered_keys(&self) -> impl Iterator<Item = Option<&'a BatchKey>> {
        self.batches.list.iter().map(|batch| batch.as_ref().map(|batch| &batch.key))
    }

    /// The image that primitives know by a number, if any has it.
    #[doc(hidden)]
    pub fn image(&self, number: u32) -> Option<&'a Texture> {
        self.batches_2d.image(number)
    }

    /// Every image of the scene's primitives.
    #[doc(hidden)]
    pub fn images(&self) -> impl Iterator<Item = &'a Texture> {
        self.batches_2d.images()
    }

    /// Those that have been copied into an atlas, which is what [`images`](Self::images) has.
    #[doc(hidden)]
    pub fn packed_images(&self) -> impl Iterator<Item = u64> {
        self.batches_2d.packed_images()
    }

    /// The atlases that the debug overlay shows, each as the images of a draw.
    #[doc(hidden)]
    pub fn shown_atlases(&self) -> impl Iterator<Item = Images> + use<'a> {
        self.batches_2d.atlases().take(if self.overlays.atlases { 8 } else { 0 })
    }

    /// The graph that primitives know by a number.
    #[doc(hidden)]
    pub fn paint_graph(&self, number: u32) -> Option<&'a fourfold_scene3d::shader::ShaderGraph> {
        self.batches_2d.graph(number)
    }

    /// The draws of sprites that have normal maps.
    #[doc(hidden)]
    pub fn lit_sprites(&self) -> impl Iterator<Item = &'a PrimitiveDraw> {
        let draws = self.tiers.iter().flat_map(|tier| &tier.layered);
        draws.filter_map(
            |draw| if let Layered::Primitives(draw) = draw { Some(draw).filter(|it| it.style.lit) } else { None },
        )
    }

    pub(crate) fn count(&self, counts: &mut Counts) {
        let meshes = |draw: &Draw| {
            let (key, nodes) = (self.key(draw), draw.instances.len());
            let (draw_calls, instances) =
                self.copy_count(key).map_or((1, nodes), |count| (nodes, nodes * count as usize));
            Counts { draw_calls, instances, triangles: key.triangles() * instances as u64 }
        };
        let solid = self
            .tiers
            .iter()
            .chain(self.tiers.iter().filter(|tier| tier.has_depth_prepass))
            .flat_map(|tier| &tier.opaque)
            .chain(self.shadow_casters.iter().flatten())
            .map(meshes);
        let layered = self.tiers.iter().flat_map(|tier| &tier.layered).map(|draw| match draw {
            Layered::Meshes(draw) => meshes(draw),
            Layered::Primitives(PrimitiveDraw { instances, vertices, .. }) => {
                let instances = instances.len();
                Counts { draw_calls: 1, instances, triangles: u64::from(vertices / 3) * instances as u64 }
            }
        });
        for each in solid.chain(layered) {
            counts.draw_calls += each.draw_calls;
            counts.instances += each.instances;
            counts.triangles += each.triangles;
        }
    }
}
