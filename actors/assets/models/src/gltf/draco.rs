//! Primitives that are compressed with Draco. Each gets plain accessors before anything reads it.

use std::collections::BTreeMap;

use draco_core::{DataType, DecodeLimits, DecoderBuffer, Mesh, MeshDecoder, PointAttribute, PointIndex};
use fourfold_core::Result;
use gltf::json::accessor::{ComponentType, GenericComponentType, Type};
use gltf::json::mesh::{Mode, Primitive, Semantic};
use gltf::json::validation::Checked;
use gltf::json::{self, Accessor, Index};
use serde::Deserialize;

use super::document::{Document, known};
use super::extensions::{self, DRACO};
use super::{damaged, within};

const FACE_BYTES: usize = 3 * size_of::<u32>();

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Packed {
    buffer_view: Index<json::buffer::View>,
    /// Each attribute's id in the compressed mesh.
    attributes: BTreeMap<Checked<Semantic>, u32>,
}

pub(super) fn unpack(document: &mut Document<'_>) -> Result<()> {
    let mut meshes = std::mem::take(&mut document.root.meshes);
    for (index, mesh) in meshes.iter_mut().enumerate() {
        let unpacked = mesh.primitives.iter_mut().try_for_each(|primitive| unpack_primitive(document, primitive));
        within(format_args!("mesh {index}"), unpacked)?;
    }
    document.root.meshes = meshes;
    Ok(())
}

fn unpack_primitive(document: &mut Document<'_>, primitive: &mut Primitive) -> Result<()> {
    let own = primitive.extensions.as_ref().map(|all| &all.others);
    let Some(packed) = extensions::read::<Packed>(own, DRACO)? else { return Ok(()) };
    let room = document.import.room();
    let limits = DecodeLimits::default().with_max_decoded_bytes(room).with_max_faces(room / FACE_BYTES as u64);
    let (mut source, mut mesh) =
        (DecoderBuffer::new(document.view(packed.buffer_view)?.0).with_limits(limits), Mesh::new());
    let decoded = MeshDecoder::new().decode(&mut source, &mut mesh);
    decoded.map_err(|error| damaged("its Draco data cannot be unpacked").caused_by(error))?;

    document.make_room(mesh.num_faces() * FACE_BYTES)?;
    let corners = mesh.faces().iter().flatten().flat_map(|point| point.0.to_le_bytes()).collect();
    let indices = store(document, corners, mesh.num_faces() * 3, ComponentType::U32, Checked::Valid(Type::Scalar));
    primitive.indices = Some(document.root.push(indices));
    // Strips too are unpacked as lists.
    primitive.mode = Checked::Valid(Mode::Triangles);

    for (semantic, id) in packed.attributes {
        let Some(accessor) = primitive.attributes.get_mut(&semantic).filter(|_| semantic != Checked::Invalid) else {
            continue;
        };
        let &Accessor { type_, normalized, .. } = document.get("accessor", *accessor)?;
        let lacking = || damaged(format!("its Draco data lacks attribute {id}"));
        let attribute = mesh.attribute_by_unique_id(id).ok_or_else(lacking)?;
        let (component, width) = (component_type(attribute)?, usize::from(attribute.num_components()));
        if known("type", &type_)?.multiplicity() != width {
            return Err(damaged(format!("Draco attribute {id} does not have the type of accessor {accessor}")));
        }
        let (size, count) = (component.size() * width, mesh.num_points());
        document.make_room(size.saturating_mul(count))?;
        let values = values(attribute, size, count).ok_or_else(lacking)?;
        let unpacked = Accessor { normalized, ..store(document, values, count, component, type_) };
        *accessor = document.root.push(unpacked);
    }
    Ok(())
}

fn component_type(attribute: &PointAttribute) -> Result<ComponentType> {
    Ok(match attribute.data_type() {
        DataType::Int8 => ComponentType::I8,
        DataType::Uint8 => ComponentType::U8,
        DataType::Int16 => ComponentType::I16,
        DataType::Uint16 => ComponentType::U16,
        DataType::Uint32 => ComponentType::U32,
        DataType::Float32 => ComponentType::F32,
        other => return Err(damaged(format!("its Draco data holds {other:?} numbers, which glTF does not allow"))),
    })
}

/// One value for each point. Draco stores a value once for all the points that share it.
fn values(attribute: &PointAttribute, size: usize, points: usize) -> Option<Vec<u8>> {
    let (stored, stride) = (attribute.buffer().data(), usize::try_from(attribute.byte_stride()).ok()?);
    let mut values = Vec::with_capacity(size * points);
    for point in 0..points as u32 {
        let start = stride.checked_mul(attribute.mapped_index(PointIndex(point)).0 as usize)?;
        values.extend_from_slice(stored.get(start..)?.get(..size)?);
    }
    Some(values)
}

/// Gives the document `bytes`, and describes them.
fn store(
    document: &mut Document<'_>,
    bytes: Vec<u8>,
    count: usize,
    component: ComponentType,
    type_: Checked<Type>,
) -> Accessor {
    let view = document.adopt(bytes);
    Accessor {
        buffer_view: Some(document.root.push(view)),
        byte_offset: None,
        count: count.into(),
        component_type: Checked::Valid(GenericComponentType(component)),
        type_,
        normalized: false,
        min: None,
        max: None,
        name: None,
        sparse: None,
        extensions: None,
        extras: None,
    }
}
