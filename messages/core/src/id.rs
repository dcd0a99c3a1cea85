//! Handles to nodes and views, and layer masks.

use std::fmt;
use std::num::NonZeroU32;
use std::ops::BitOr;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use crate::scene_names;
use crate::scene_names::TextOr;
use crate::{measure, slots, two_forms};

/// A handle to a node of one world. Once the node is despawned it gives an error, and never names another node of
/// that world. It means nothing to another world, which cannot tell it from one of its own.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct NodeId {
    slot: u32,
    generation: NonZeroU32,
}

impl NodeId {
    #[doc(hidden)]
    pub const fn from_parts(slot: u32, generation: NonZeroU32) -> Self {
        Self { slot, generation }
    }

    #[doc(hidden)]
    #[inline]
    pub const fn slot(self) -> u32 {
        self.slot
    }

    #[doc(hidden)]
    #[inline]
    pub const fn generation(self) -> NonZeroU32 {
        self.generation
    }

    /// Whether its node is transient, and so is in no save, hash, history or recording.
    #[inline]
    pub const fn is_transient(self) -> bool {
        slots::is_transient(self.slot)
    }
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "NodeId")]
struct PlainId {
    #[serde(serialize_with = "write_slot", deserialize_with = "read_slot")]
    slot: u32,
    generation: NonZeroU32,
}

/// It is set in the stored number of a transient slot.
const TRANSIENT_BIT: u32 = 1 << 31;

#[inline]
fn write_slot<S: Serializer>(&slot: &u32, serializer: S) -> Result<S::Ok, S::Error> {
    if slots::is_transient(slot) {
        measure::note_transient_node();
        return serializer.serialize_u32(slots::number(slot) | TRANSIENT_BIT);
    }
    serializer.serialize_u32(slots::number(slot))
}

fn read_slot<'de, D: Deserializer<'de>>(deserializer: D) -> Result<u32, D::Error> {
    let stored = u32::deserialize(deserializer)?;
    Ok(if stored & TRANSIENT_BIT == 0 { slots::persistent(stored) } else { slots::transient(stored ^ TRANSIENT_BIT) })
}

two_forms!(NodeId, PlainId, |&node| scene_names::name(|naming| naming.node(node)), |id: String| {
    scene_names::look_up(|meaning| meaning.node(&id))
});

impl fmt::Debug for NodeId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}v{}", if self.is_transient() { "t" } else { "" }, slots::number(self.slot), self.generation)
    }
}

impl fmt::Display for NodeId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "node {self:?}")
    }
}

/// A handle to one of a runtime's views. It is never used again once the view is removed, and means
/// nothing to another runtime.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize)]
pub struct ViewId(u64);

impl ViewId {
    #[doc(hidden)]
    pub const fn nth(index: u64) -> Self {
        Self(index)
    }
}

impl fmt::Display for ViewId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "view {}", self.0)
    }
}

/// A set of layers. A world hands out one layer for each name, and `|` joins them.
///
/// A camera draws, and a ray hits, the nodes that share a layer with it. Layers are not inherited.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Layers(u64);

impl Layers {
    /// The layer named `default`, which a node is on unless it is given others.
    pub const DEFAULT: Self = Self(1);
    /// Every layer.
    pub const ALL: Self = Self(u64::MAX);
    /// No layer.
    pub const NONE: Self = Self(0);

    #[doc(hidden)]
    pub fn nth(index: usize) -> Option<Self> {
        (index < 64).then(|| Self(1 << index))
    }

    /// The set whose layers are these bits. The lowest is [`DEFAULT`](Self::DEFAULT), and a world hands out the others
    /// in order, one for each name.
    pub const fn from_bits(bits: u64) -> Self {
        Self(bits)
    }

    /// A bit for each layer.
    pub const fn bits(self) -> u64 {
        self.0
    }

    /// Whether the two sets share a layer.
    #[inline]
    pub const fn intersects(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    /// This set less the layers of `other`.
    #[must_use]
    pub const fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Layers")]
struct PlainLayers(u64);

#[derive(Serialize, Deserialize)]
#[serde(untagged, expecting = "expected a list of layers, or {\"except\": a list of layers}")]
enum Listed {
    Only(Vec<Layer>),
    Except { except: Vec<Layer> },
}

#[derive(Serialize, Deserialize)]
#[serde(untagged)]
enum Layer {
    Named(String),
    Bit(u32),
}

impl Layers {
    fn written(&self) -> TextOr<Listed> {
        let layer = |bit| scene_names::name(|naming| naming.layer(bit)).map_or(Layer::Bit(bit), Layer::Named);
        let list = |bits: u64| (0..64).filter(|bit| bits >> bit & 1 == 1).map(layer).collect();
        match self.0.count_ones() {
            64 => TextOr::Text("All".into()),
            33.. => TextOr::Or(Listed::Except { except: list(!self.0) }),
            _ => TextOr::Or(Listed::Only(list(self.0))),
        }
    }

    fn read<E: de::Error>(written: TextOr<Listed>) -> Result<Self, E> {
        let add = |set: Self, layer| {
            let bit = match layer {
                Layer::Named(name) => scene_names::look_up(|meaning| meaning.layer(&name))?,
                Layer::Bit(bit) => bit,
            };
            Ok(set | Self::nth(bit as usize).ok_or_else(|| E::custom(format_args!("there is no layer {bit}")))?)
        };
        match written {
            TextOr::Text(text) if text == "All" => Ok(Self::ALL),
            TextOr::Text(name) => add(Self::NONE, Layer::Named(name)),
            TextOr::Or(Listed::Only(only)) => only.into_iter().try_fold(Self::NONE, add),
            TextOr::Or(Listed::Except { except }) => {
                Ok(Self::ALL.without(except.into_iter().try_fold(Self::NONE, add)?))
            }
        }
    }
}

two_forms!(Layers, PlainLayers, Layers::written, Layers::read);

impl Default for Layers {
    fn default() -> Self {
        Self::DEFAULT
    }
}

impl BitOr for Layers {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}
