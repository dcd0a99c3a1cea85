//! A mesh in a scene file, a snapshot or a recording.

use bytemuck::{Pod, cast_slice, pod_collect_to_vec};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_bytes::ByteBuf;

use super::parts::Parts;
use super::{Mesh, Primitive, Topology};
use crate::lexicon::{self, TextOr};
use crate::shelf;

/// The arrays are as the GPU reads them, little-endian.
#[derive(Serialize, Deserialize)]
struct Stored {
    topology: Topology,
    vertices: ByteBuf,
    details: ByteBuf,
    influences: ByteBuf,
    indices: ByteBuf,
    shifts: ByteBuf,
    groups: Vec<u32>,
    primitive: Option<Primitive>,
}

pub(crate) fn bytes(values: &[impl Pod]) -> ByteBuf {
    ByteBuf::from(cast_slice::<_, u8>(values))
}

/// Writes a reference, the digest of the content. A snapshot or a recording holds the content itself once.
impl Serialize for Mesh {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let primitive = self.0.primitive.get().copied();
        if let Some(primitive) = primitive.filter(|_| lexicon::writes(&serializer)) {
            return primitive.serialize(serializer);
        }
        let content = || Stored {
            topology: self.topology(),
            vertices: bytes(self.vertices()),
            details: bytes(self.details()),
            influences: bytes(self.influences()),
            indices: bytes(self.indices()),
            shifts: bytes(self.shifts()),
            groups: self.0.frame.parts.groups.clone(),
            primitive,
        };
        let size = || {
            let attributes = size_of_val(self.details()) + size_of_val(self.influences()) + size_of_val(self.shifts());
            size_of_val(self.vertices()) + size_of_val(self.indices()) + attributes
        };
        shelf::shelve(self, self.id(), size, content, serializer)
    }
}

impl<'de> Deserialize<'de> for Mesh {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        if lexicon::reads(&deserializer) {
            return match TextOr::deserialize(deserializer)? {
                TextOr::Text(key) => lexicon::asset(&key),
                TextOr::Or(primitive) => lexicon::look_up(|meaning| meaning.primitive(primitive)),
            };
        }
        shelf::fetch(deserializer, |stored: Stored| {
            let parts = Parts {
                topology: stored.topology,
                vertices: pod_collect_to_vec(&stored.vertices),
                details: pod_collect_to_vec(&stored.details),
                influences: pod_collect_to_vec(&stored.influences),
                indices: pod_collect_to_vec(&stored.indices),
                shifts: pod_collect_to_vec(&stored.shifts),
                groups: stored.groups,
            };
            parts.checked().map(|mesh| stored.primitive.into_iter().fold(mesh, Self::made_as))
        })
    }
}
