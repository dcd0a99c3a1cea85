//! A mesh in a snapshot or a recording.

use bytemuck::{Pod, cast_slice, pod_collect_to_vec};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_bytes::ByteBuf;

use super::{Influence, Mesh, Shift, Topology, Vertex};
use crate::{require, shelf};

/// The arrays are as the GPU reads them, little-endian.
#[derive(Serialize, Deserialize)]
struct Stored {
    topology: Topology,
    vertices: ByteBuf,
    influences: ByteBuf,
    indices: ByteBuf,
    shifts: ByteBuf,
}

fn bytes(values: &[impl Pod]) -> ByteBuf {
    ByteBuf::from(cast_slice::<_, u8>(values))
}

/// Writes a reference, the digest of the content. A snapshot or a recording holds the content itself once.
impl Serialize for Mesh {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let content = || Stored {
            topology: self.topology(),
            vertices: bytes(self.vertices()),
            influences: bytes(self.influences()),
            indices: bytes(self.indices()),
            shifts: bytes(self.shifts()),
        };
        shelf::shelve(self.id(), content, serializer)
    }
}

impl<'de> Deserialize<'de> for Mesh {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        shelf::fetch(deserializer, |stored: Stored| {
            let vertices: Vec<Vertex> = pod_collect_to_vec(&stored.vertices);
            let influences: Vec<Influence> = pod_collect_to_vec(&stored.influences);
            let indices: Vec<u32> = pod_collect_to_vec(&stored.indices);
            stored.topology.check(&indices, vertices.len())?;
            require!(influences.is_empty() || influences.len() == vertices.len(), "the mesh's joints are cut short");
            let shifts: Vec<Shift> = pod_collect_to_vec(&stored.shifts);
            require!(shifts.len().is_multiple_of(vertices.len()), "the mesh's morph targets are cut short");
            Ok(Self::assemble(stored.topology, vertices, influences, indices, shifts))
        })
    }
}
