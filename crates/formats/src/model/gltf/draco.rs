//! `KHR_draco_mesh_compression`: primitives whose corners and attributes are in one Draco stream.

use std::collections::{BTreeMap, btree_map::Entry};

use draco_core::{DataType, DecodeLimits, DecoderBuffer, Mesh, MeshDecoder};
use gltf_json::{
    self as json,
    accessor::{ComponentType, GenericComponentType, Type},
    mesh::{Mode, Primitive, Semantic},
    validation::Checked::{self, Valid},
};
use serde::Deserialize;

use super::{
    Document,
    buffers::{Buffers, size},
    item, known,
};
use crate::{Cause, limits::MAX_VERTICES, memory, parallel};

const EXTENSION: &str = "KHR_draco_mesh_compression";

/// A stream, and the number in it of each attribute.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Stream {
    buffer_view: usize,
    attributes: BTreeMap<Checked<Semantic>, u32>,
}

/// A decoded accessor: floats for an attribute, or whole numbers for the corners.
struct Column {
    /// `None` for the corners.
    semantic: Option<Checked<Semantic>>,
    element: Type,
    bytes: Vec<u8>,
}

/// Decodes every stream in parallel, and gives its primitives plain accessors in the place of those that describe it.
pub(super) fn decode_primitives(document: &mut Document, buffers: &mut Buffers) -> Result<(), Cause> {
    // Primitives that differ only in their material share a stream.
    let mut users: BTreeMap<Stream, Vec<(usize, usize)>> = BTreeMap::new();
    let mut element_count = 0_usize;
    for (mesh_number, mesh) in document.meshes.iter().enumerate() {
        for (number, primitive) in mesh.primitives.iter().enumerate() {
            let Some(written) = primitive.extensions.as_ref().and_then(|all| all.others.get(EXTENSION)) else {
                continue;
            };
            let stream = Stream::deserialize(written).map_err(|error| invalid(mesh_number, &error))?;
            let entry = users.entry(stream);
            if matches!(entry, Entry::Vacant(_)) {
                element_count = element_count.saturating_add(counted_elements(primitive, document));
            }
            entry.or_default().push((mesh_number, number));
        }
    }
    Cause::check_limit(element_count, MAX_VERTICES, "corners")?;
    /// The decoder's tables and the attributes, for one corner.
    const BYTES_PER_ELEMENT: usize = 48;
    let _claim = memory::claim(element_count.saturating_mul(BYTES_PER_ELEMENT), "its compressed meshes")?;
    let decode_for_users = |(stream, users): (Stream, Vec<(usize, usize)>)| {
        let (mesh, primitive) = users[0];
        let columns = decode(&stream, &document.meshes[mesh].primitives[primitive], document, buffers);
        Ok((columns.map_err(|cause| invalid(mesh, &cause))?, users))
    };
    for (columns, users) in parallel::map(users, decode_for_users).collect::<Result<Vec<_>, Cause>>()? {
        columns.into_iter().for_each(|column| attach(column, &users, document, buffers));
    }
    Ok(())
}

fn invalid(mesh: usize, why: &dyn std::fmt::Display) -> Cause {
    Cause::Invalid(format!("the Draco compression of mesh {mesh} is not valid: {why}"))
}

/// The corners or the vertices that a primitive's accessors count, whichever are more.
fn counted_elements(primitive: &Primitive, document: &Document) -> usize {
    let accessors = primitive.attributes.values().chain(&primitive.indices);
    accessors.filter_map(|index| Some(size(document.accessors.get(index.value())?.count))).max().unwrap_or(0)
}

fn decode(
    stream: &Stream,
    primitive: &Primitive,
    document: &Document,
    buffers: &Buffers,
) -> Result<Vec<Column>, Cause> {
    let view = item(&document.buffer_views, stream.buffer_view, "buffer view")?;
    let encoded = buffers.range(view.buffer.value(), view.byte_offset.map_or(0, size), size(view.byte_length))?;
    // Draco may split vertices, but only a stream that lies has more of them than the accessors count corners. A
    // strip has a triangle for each corner.
    let most = counted_elements(primitive, document) as u64;
    let most_bytes = most * (stream.attributes.len() as u64 + 1) * size_of::<[f32; 8]>() as u64;
    let limits = DecodeLimits::default().with_max_points(most).with_max_faces(most).with_max_decoded_bytes(most_bytes);
    let mut mesh = Mesh::new();
    MeshDecoder::new()
        .decode(&mut DecoderBuffer::new(encoded).with_limits(limits), &mut mesh)
        .map_err(Cause::invalid)?;
    Cause::check(mesh.num_points() as u64 <= most, "it has more vertices than its accessors count")?;

    let mut columns = Vec::new();
    for (semantic, &number) in &stream.attributes {
        let Some(index) = primitive.attributes.get(semantic) else { continue };
        let accessor = item(&document.accessors, index.value(), "accessor")?;
        let element = known(&accessor.type_, "type")?;
        let lacking = || Cause::Invalid(format!("it has no attribute {number}"));
        let attribute = mesh.attribute_by_unique_id(number).ok_or_else(lacking)?;
        let mut values = attribute.read_f32s(mesh.num_points(), element.multiplicity());
        if let Some(one) = whole_one(attribute.data_type()).filter(|_| accessor.normalized) {
            values.iter_mut().for_each(|value| *value = (*value / one).max(-1.0));
        }
        columns.push(Column { semantic: Some(semantic.clone()), element, bytes: bytemuck::cast_slice(&values).into() });
    }
    let corners: Vec<u32> = match mesh.faces() {
        [] if primitive.mode == Valid(Mode::Points) => (0..mesh.num_points() as u32).collect(),
        faces => faces.as_flattened().iter().map(|corner| corner.0).collect(),
    };
    columns.push(Column { semantic: None, element: Type::Scalar, bytes: bytemuck::cast_slice(&corners).into() });
    Ok(columns)
}

/// The whole number that stands for 1 in a normalised attribute.
fn whole_one(kind: DataType) -> Option<f32> {
    match kind {
        DataType::Int8 => Some(i8::MAX.into()),
        DataType::Uint8 => Some(u8::MAX.into()),
        DataType::Int16 => Some(i16::MAX.into()),
        DataType::Uint16 => Some(u16::MAX.into()),
        _ => None,
    }
}

/// Makes an accessor of a column, and gives it to the primitives that use it.
fn attach(column: Column, users: &[(usize, usize)], document: &mut Document, buffers: &mut Buffers) {
    let component = if column.semantic.is_some() { ComponentType::F32 } else { ComponentType::U32 };
    let accessor = json::Accessor {
        count: (column.bytes.len() / component.size() / column.element.multiplicity()).into(),
        buffer_view: Some(json::Index::push(&mut document.buffer_views, buffers.add(column.bytes))),
        component_type: Valid(GenericComponentType(component)),
        type_: Valid(column.element),
        normalized: false,
        byte_offset: None,
        extensions: None,
        extras: None,
        max: None,
        min: None,
        name: None,
        sparse: None,
    };
    let accessor = json::Index::push(&mut document.accessors, accessor);
    for &(mesh, primitive) in users {
        let primitive = &mut document.meshes[mesh].primitives[primitive];
        match column.semantic.clone() {
            Some(semantic) => _ = primitive.attributes.insert(semantic, accessor),
            None => primitive.indices = Some(accessor),
        }
        // Draco gives back separate triangles, whatever it was given.
        if primitive.mode == Valid(Mode::TriangleStrip) {
            primitive.mode = Valid(Mode::Triangles);
        }
    }
}
