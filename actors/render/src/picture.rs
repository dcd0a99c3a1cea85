//! What the actor hands a back end for each frame, and what it asks of one.

use std::ops::Range;
use std::time::Duration;

use fourfold_messages::{Environment, Result, Size, SlotSet, View};
use glam::{Affine3A, Vec3};

use crate::batches::Batches;
use crate::{Appearance, BatchKey, Capabilities, Courier, MorphTerm, Shadow};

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
    fn draw(&mut self, picture: &Picture<'_>) -> Result<()>;
    /// Draws, waits, and returns rows of sRGB and alpha bytes.
    fn capture(&mut self, picture: &Picture<'_>) -> Result<Vec<u8>>;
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
    pub palette: bool,
    pub morphs: bool,
    pub instances: bool,
    /// Whether a batch was made or has gone.
    pub batches: bool,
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

impl Stale {
    #[inline]
    pub(crate) fn mark_placement(&mut self, slot: u32) {
        self.placements.insert(slot / GROUP);
    }

    pub(crate) fn mark_appearance(&mut self, slot: u32) {
        self.appearances.insert(slot / GROUP);
    }

    /// Visits runs of slots that cover the placements that changed. A run may be empty, or pass the last slot.
    pub fn placements(&self, visit: impl FnMut(Range<usize>)) {
        runs(&self.placements, visit);
    }

    /// As [`Self::placements`], for appearances.
    pub fn appearances(&self, visit: impl FnMut(Range<usize>)) {
        runs(&self.appearances, visit);
    }

    pub(crate) fn mark_all(&mut self, slots: u32) {
        for slot in (0..slots).step_by(GROUP as usize) {
            self.mark_placement(slot);
            self.mark_appearance(slot);
        }
        (self.palette, self.morphs, self.instances, self.batches) = (true, true, true, true);
    }

    pub(crate) fn clear(&mut self) {
        self.placements.clear();
        self.appearances.clear();
        (self.palette, self.morphs, self.instances, self.batches) = (false, false, false, false);
    }
}

/// All that one frame shows.
pub struct Picture<'a> {
    pub size: Size,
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
    /// Slots, in runs that the draws refer to.
    pub instances: &'a [u32],
    pub opaque: &'a [Draw],
    /// From far to near.
    pub blended: &'a [Draw],
    pub shadow_casters: &'a [Draw],
    /// The place and the colour of each end of the lines that are drawn over it.
    pub guides: &'a [[Vec3; 2]],
    pub stale: &'a Stale,
    pub(crate) batches: &'a Batches,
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

    /// The draws of every pass.
    pub fn draws(&self) -> impl Iterator<Item = &'a Draw> {
        self.opaque.iter().chain(self.blended).chain(self.shadow_casters)
    }
}
