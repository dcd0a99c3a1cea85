//! What the actor hands a back end for each frame, and what it asks of one.

use std::ops::Range;
use std::time::Duration;

use fourfold_messages::{Environment, Extent, Result, Size, SlotSet, Texture, View, Word};
use glam::{Affine3A, Vec3};

use crate::batches::Batches;
use crate::flats::Flats;
use crate::{Appearance, BatchKey, Capabilities, Courier, Film, GpuMark, Images, MorphTerm, Shadow};

/// Slots are marked as stale in groups of this many, so that uploads are few and long.
const GROUP: u32 = 64;

/// Something that draws pictures. After an error whose code is `DeviceLost`, another can take its place.
pub trait Backend: Send {
    fn capabilities(&self) -> Capabilities;
    fn set_courier(&mut self, courier: Courier);
    /// Destroys its device, as a driver's reset would.
    fn break_device(&mut self);
    /// Refuses a size that is too large to draw.
    fn check_size(&self, size: Size) -> Result<()>;
    /// Gets a target of this size ready, which may wait for the display, and returns whether there is one.
    fn acquire(&mut self, size: Size) -> Result<bool>;
    /// Draws to the target that was acquired, and presents it.
    fn draw(&mut self, film: &mut Film<'_>) -> Result<()>;
    /// Draws, waits, and returns rows of sRGB and alpha bytes.
    fn capture(&mut self, film: &mut Film<'_>) -> Result<Vec<u8>>;
    fn usage(&self) -> Usage;
}

/// What a back end holds and spends.
#[derive(Clone, Copy, Debug, Default)]
pub struct Usage {
    pub texture_bytes: u64,
    pub buffer_bytes: u64,
    pub gpu_time: Option<Duration>,
}

/// One instanced draw call.
#[derive(Clone, Debug, PartialEq)]
pub struct Draw {
    pub batch: u32,
    /// A run of [`Picture::instances`].
    pub instances: Range<u32>,
    /// Whether front faces wind clockwise.
    pub mirrored: bool,
}

/// What a run of marks needs of its pipeline.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct MarkStyle {
    /// Whether what is nearer hides them.
    pub tested: bool,
    pub strand: bool,
    /// Whether they hide what is drawn later and is farther.
    pub solid: bool,
    /// Whether any is under a mask that is more than a rectangle which is level on the screen.
    pub masked: bool,
    pub textured: bool,
    /// Whether any has an outline or a gradient.
    pub curved: bool,
}

impl MarkStyle {
    /// One that serves both, if any does.
    #[inline]
    pub(crate) fn joined(self, other: Self) -> Option<Self> {
        let both = Self {
            masked: self.masked || other.masked,
            curved: self.curved || other.curved,
            textured: self.textured || other.textured,
            ..self
        };
        ((self.tested, self.strand, self.solid) == (other.tested, other.strand, other.solid)).then_some(both)
    }
}

/// One draw call of marks, each of which is an instance.
#[derive(Clone, Debug, PartialEq)]
pub struct MarkDraw {
    /// A run of [`Picture::instances`].
    pub instances: Range<u32>,
    pub vertices: u32,
    pub style: MarkStyle,
    pub images: Images,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Layered {
    Meshes(Draw),
    Marks(MarkDraw),
}

/// The draws that share a depth buffer.
#[derive(Debug, Default)]
pub struct TierDraws {
    pub opaque: Vec<Draw>,
    /// From the bottom to the top.
    pub layered: Vec<Layered>,
    /// Whether its +Y is down, which reverses the winding of every face.
    pub turned_over: bool,
}

/// What a frame's draws come to.
#[derive(Clone, Copy, Debug, Default)]
pub struct Counts {
    pub draw_calls: usize,
    pub instances: usize,
    pub triangles: u64,
}

/// A light as it shines in the world.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Lamp {
    pub towards_light: Vec3,
    pub illuminance: Vec3,
}

/// What has changed since the back end last drew.
#[derive(Debug, Default)]
pub struct Stale {
    placements: SlotSet,
    appearances: SlotSet,
    marks: SlotSet,
    words: SlotSet,
    pub palette: bool,
    pub morphs: bool,
    pub instances: bool,
    /// Whether a batch was made or has gone.
    pub batches: bool,
    /// Whether marks have taken up an image or let one go.
    pub images: bool,
}

fn runs(groups: &SlotSet, mut visit: impl FnMut(Range<usize>)) {
    let mut run = 0..0;
    groups.for_each(|group| {
        let start = (group * GROUP) as usize;
        if start != run.end {
            visit(std::mem::replace(&mut run, start..start));
        }
        run.end = start + GROUP as usize;
    });
    visit(run);
}

fn mark_run(groups: &mut SlotSet, run: Range<u32>) {
    (run.start / GROUP..run.end.div_ceil(GROUP)).for_each(|group| groups.insert(group));
}

impl Stale {
    #[inline]
    pub(crate) fn mark_placement(&mut self, slot: u32) {
        self.placements.insert(slot / GROUP);
    }

    pub(crate) fn mark_appearance(&mut self, slot: u32) {
        self.appearances.insert(slot / GROUP);
    }

    pub(crate) fn mark_marks(&mut self, run: Range<u32>) {
        mark_run(&mut self.marks, run);
    }

    pub(crate) fn mark_words(&mut self, run: Range<u32>) {
        mark_run(&mut self.words, run);
    }

    /// Visits runs of slots that cover the placements that changed. A run may be empty, or pass the last slot.
    pub fn placements(&self, visit: impl FnMut(Range<usize>)) {
        runs(&self.placements, visit);
    }

    /// As [`Self::placements`], for appearances.
    pub fn appearances(&self, visit: impl FnMut(Range<usize>)) {
        runs(&self.appearances, visit);
    }

    pub fn marks(&self, visit: impl FnMut(Range<usize>)) {
        runs(&self.marks, visit);
    }

    pub fn words(&self, visit: impl FnMut(Range<usize>)) {
        runs(&self.words, visit);
    }

    pub(crate) fn mark_all(&mut self, slots: u32, flats: &Flats) {
        mark_run(&mut self.placements, 0..slots);
        mark_run(&mut self.appearances, 0..slots);
        self.mark_marks(0..flats.marks().len() as u32);
        self.mark_words(0..flats.words().len() as u32);
        self.images = true;
        (self.palette, self.morphs, self.instances, self.batches) = (true, true, true, true);
    }

    pub(crate) fn clear(&mut self) {
        self.placements.clear();
        self.appearances.clear();
        self.marks.clear();
        self.words.clear();
        self.images = false;
        (self.palette, self.morphs, self.instances, self.batches) = (false, false, false, false);
    }
}

/// All that one camera shows in a frame.
pub struct Picture<'a> {
    pub extent: Extent,
    /// `None` if the scene has no camera, which leaves the background.
    pub view: Option<View>,
    pub environment: Environment,
    pub lamps: &'a [Lamp],
    pub shadow: Option<Shadow>,
    /// By slot.
    pub placements: &'a [Affine3A],
    /// By slot.
    pub appearances: &'a [Appearance],
    pub palette: &'a [Affine3A],
    /// The morph targets that are shown, in runs that the appearances refer to.
    pub morphs: &'a [MorphTerm],
    pub marks: &'a [GpuMark],
    /// The outlines, gradients and points that marks refer to.
    pub words: &'a [Word],
    /// Slots of meshes and numbers of marks, in runs that the draws refer to.
    pub instances: &'a [u32],
    /// In the order of `Tier::ALL`.
    pub tiers: &'a [TierDraws; 4],
    pub shadow_casters: &'a [Draw],
    /// The place and the colour of each end of the lines that are drawn over it.
    pub guides: &'a [[Vec3; 2]],
    pub stale: &'a Stale,
    pub(crate) batches: &'a Batches,
    pub(crate) flats: &'a Flats,
}

impl<'a> Picture<'a> {
    /// What a draw draws.
    pub fn key(&self, draw: &Draw) -> &'a BatchKey {
        &self.batches.list[draw.batch as usize].as_ref().expect("draws are made of batches that exist").key
    }

    /// Every batch of the scene, in view or not.
    pub fn keys(&self) -> impl Iterator<Item = &'a BatchKey> {
        self.batches.list.iter().flatten().map(|batch| &batch.key)
    }

    /// The image that marks know by a number, if any has it.
    pub fn image(&self, number: u32) -> Option<&'a Texture> {
        self.flats.image(number)
    }

    /// Every image of the scene's marks.
    pub fn images(&self) -> impl Iterator<Item = &'a Texture> {
        self.flats.images()
    }

    pub(crate) fn count(&self, counts: &mut Counts) {
        let meshes = |draw: &Draw| (draw.instances.len(), self.key(draw).mesh.triangle_count() as u64);
        let solid = self.tiers.iter().flat_map(|tier| &tier.opaque).chain(self.shadow_casters).map(meshes);
        let layered = self.tiers.iter().flat_map(|tier| &tier.layered).map(|draw| match draw {
            Layered::Meshes(draw) => meshes(draw),
            Layered::Marks(draw) => (draw.instances.len(), u64::from(draw.vertices / 3)),
        });
        for (instances, each) in solid.chain(layered) {
            counts.draw_calls += 1;
            counts.instances += instances;
            counts.triangles += each * instances as u64;
        }
    }
}
