//! A mesh in a scene file, a snapshot or a recording.

use bytemuck::{Pod, cast_slice, pod_collect_to_vec};
use fourfold_core::content_store;
use fourfold_core::scene_names;
use fourfold_core::scene_names::TextOr;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_bytes::ByteBuf;

use super::parts::Parts;
use super::{Mesh, Primitive, Topology};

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
    #[serde(default, skip_serializing_if = "<[u8]>::is_empty")]
    more_influences: ByteBuf,
}

pub(crate) fn bytes(values: &[impl Pod]) -> ByteBuf {
    ByteBuf::from(cast_slice::<_, u8>(values))
}

/// Writes a reference, the digest of the content. A snapshot or a recording holds the content itself once.
impl Serialize for Mesh {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let primitive = self.0.primitive.get().copied();
        if let Some(primitive) = primitive.filter(|_| scene_names::writes(&serializer)) {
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
            more_influences: bytes(self.more_influences()),
        };
        let size = || {
            let attributes = size_of_val(self.details()) + size_of_val(self.influences()) + size_of_val(self.shifts());
            size_of_val(self.vertices())
                + size_of_val(self.indices())
                + attributes
                + size_of_val(self.more_influences())
        };
        content_store::store_content(self, self.id(), size, content, serializer)
    }
}

impl<'de> Deserialize<'de> for Mesh {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        if scene_names::reads(&deserializer) {
            return match TextOr::deserialize(deserializer)? {
                TextOr::Text(key) => scene_names::asset(&key),
                TextOr::Or(primitive) => scene_names::look_up(|meaning| build_once(meaning, primitive)),
            };
        }
        content_store::fetch(deserializer, |stored: Stored| {
            let parts = Parts {
                topology: stored.topology,
                vertices: pod_collect_to_vec(&stored.vertices),
                details: pod_collect_to_vec(&stored.details),
                influences: pod_collect_to_vec(&stored.influences),
                more_influences: pod_collect_to_vec(&stored.more_influences),
                indices: pod_collect_to_vec(&stored.indices),
                shifts: pod_collect_to_vec(&stored.shifts),
                groups: stored.groups,
            };
            parts.checked().map(|mesh| stored.primitive.into_iter().fold(mesh, Self::made_as))
        })
    }
}

/// A scene may describe one primitive a million times.
fn build_once(meaning: &dyn scene_names::NameLookup, primitive: Primitive) -> fourfold_core::Result<Mesh> {
    let (description, mut known) = (fourfold_core::codec::encode(&primitive)?, None);
    meaning.recall(&description, &mut known);
    if let Some(known) = known {
        return Ok(known);
    }
    let mesh = primitive.mesh();
    let bytes = size_of_val(mesh.vertices()) + size_of_val(mesh.indices());
    meaning.remember(description, Box::new(mesh.clone()), bytes as u64).map(|()| mesh)
}
