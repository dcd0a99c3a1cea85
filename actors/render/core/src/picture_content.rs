//! What a picture shows, one thing at a time, for a back end that does not read the GPU's buffers.

use fourfold_core::{Color, NodeId, Workers};
use fourfold_protocol::clip_from_tier;
use fourfold_scene2d::{Primitive2d, Tier};
use fourfold_scene3d::Mesh;
use glam::{Affine2, Affine3A, Mat4, Vec3};

use crate::{Layered, Picture};

/// A form and its paint, at a node.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Placed2d<'a> {
    /// The form and the paint.
    pub primitive: &'a Primitive2d,
    /// From the form's coordinates to the XY plane of its node.
    pub node_from_form: Affine2,
    /// From there to clip space, where depth runs from 1 at the near plane to 0 at the far.
    pub clip_from_node: Mat4,
    /// A solid paint's colour, or what another is multiplied by. It includes the node's opacity.
    pub color: Color,
    /// The innermost mask that it is under.
    pub mask: Option<MaskId>,
}

/// Names a mask within one picture.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct MaskId(pub(crate) u32, pub(crate) Tier);

/// What lets through a part of the content under it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct PlacedMask<'a> {
    /// Their alpha is the share that it lets through.
    pub primitives: Vec<Placed2d<'a>>,
    /// Whether that is also multiplied by their brightness.
    pub by_luminance: bool,
    /// The mask that it is itself under.
    pub outer: Option<MaskId>,
}

/// Some triangles of a mesh, at a node. They are not skinned, morphed or repeated.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct PlacedMesh<'a> {
    /// The node.
    pub node: NodeId,
    /// Its mesh.
    pub mesh: &'a Mesh,
    /// A run of the mesh's indices.
    pub indices: std::ops::Range<u32>,
    /// From the node's space to clip space.
    pub clip_from_node: Mat4,
}

/// How a tier's space is seen.
#[derive(Clone, Copy)]
struct TierView {
    tier: Tier,
    to_clip: Mat4,
    y_down: bool,
}

impl<'a> Picture<'a> {
    fn tier_view(&self, tier: Tier) -> Option<TierView> {
        let y_down = tier == Tier::Overlay || self.view.is_some_and(|view| view.eye().y_down);
        clip_from_tier(tier, self.view.as_ref(), self.extent).map(|to_clip| TierView { tier, to_clip, y_down })
    }

    fn place(&self, primitive: &'a Primitive2d, slot: u32, view: TierView) -> Placed2d<'a> {
        Placed2d {
            primitive,
            node_from_form: primitive.placement(self.mirror.setting(slot).y_down.unwrap_or(view.y_down)),
            clip_from_node: view.to_clip * Affine3A::from(self.placements[slot as usize]),
            color: primitive.paint.tint(),
            mask: None,
        }
    }

    /// The shapes, sprites, glyphs and parts of widgets that are in view, from the bottom to the top.
    pub fn primitives_2d(&self) -> impl Iterator<Item = Placed2d<'a>> {
        let tiers =
            Tier::ALL.into_iter().zip(self.tiers).filter_map(|(tier, draws)| Some((self.tier_view(tier)?, draws)));
        tiers.flat_map(move |(view, draws)| {
            let runs = draws.layered.iter().flat_map(|draw| match draw {
                Layered::Primitives(draw) => {
                    &self.instances[draw.instances.start as usize..draw.instances.end as usize]
                }
                Layered::Meshes(_) => &[],
            });
            runs.filter_map(move |instance| {
                let (primitive, color, mask) = self.batches_2d.source_of(*instance)?;
                Some(Placed2d {
                    color,
                    mask: mask.map(|mask| MaskId(mask, view.tier)),
                    ..self.place(primitive, instance.slot, view)
                })
            })
        })
    }

    /// One of this picture's masks.
    pub fn mask(&self, MaskId(mask, tier): MaskId) -> PlacedMask<'a> {
        let (slot, art, by_luminance, outer) = self.batches_2d.source_of_mask(mask);
        let placed = |view| art.primitives().iter().map(|primitive| self.place(primitive, slot, view)).collect();
        let primitives = self.tier_view(tier).map(placed).unwrap_or_default();
        PlacedMask { primitives, by_luminance, outer: outer.map(|outer| MaskId(outer, tier)) }
    }

    /// The meshes that may be in view. In each tier the opaque ones are first.
    pub fn meshes(&self) -> impl Iterator<Item = PlacedMesh<'a>> {
        let tiers =
            Tier::ALL.into_iter().zip(self.tiers).filter_map(|(tier, draws)| Some((self.tier_view(tier)?, draws)));
        let draws =
            tiers.flat_map(|(view, draws)| draws.opaque.iter().chain(draws.blended()).map(move |draw| (view, draw)));
        draws.flat_map(move |(view, draw)| {
            let instances = &self.instances[draw.instances.start as usize..draw.instances.end as usize];
            instances.iter().filter_map(move |instance| {
                let (node, key) = (self.node(instance.slot)?, self.key(draw));
                let clip_from_node = view.to_clip * self.placement(node)?;
                Some(PlacedMesh { node, mesh: &key.mesh, indices: key.corners.clone(), clip_from_node })
            })
        })
    }

    /// The lines of the debug overlays, as the place and the linear colour of each end in turn. Each list comes with the
    /// matrix to clip space.
    pub fn debug_segments(&self) -> impl Iterator<Item = (&'a [[Vec3; 2]], Mat4)> {
        let (scene, screen) = self.debug_lines.ends.split_at(self.debug_lines.in_scene);
        [(scene, Tier::World), (screen, Tier::Overlay)]
            .into_iter()
            .filter_map(|(ends, tier)| Some((ends, self.tier_view(tier)?.to_clip)))
    }

    #[doc(hidden)]
    pub fn canvas(&self) -> crate::Canvas<'a> {
        crate::Canvas {
            extent: self.extent,
            blending: self.environment.blending,
            time: self.time,
            workers: self.workers(),
        }
    }

    /// The threads that a back end may share its work among.
    pub fn workers(&self) -> &'a Workers {
        &self.mirror.workers
    }
}
