//! A primitive's vertex attributes.

use glam::{DVec3, DVec4, Vec2};
use gltf_json::{
    self as json,
    mesh::{Primitive, Semantic},
    validation::Checked,
};

use super::{
    GltfFile,
    accessor::{Accessor, Selection},
};
use crate::{Cause, model::geometry::RawVertices};

/// Reads a primitive's attributes for the vertices that it uses.
pub(super) struct AttributeReader<'a> {
    pub(super) primitive: &'a Primitive,
    pub(super) source: &'a GltfFile<'a>,
    pub(super) used: Selection,
}

impl AttributeReader<'_> {
    pub(super) fn vertices(&self, uv_sets: &[u32]) -> Result<RawVertices, Cause> {
        let triple = |values| DVec3::from_array(values).as_vec3();
        let quad = |values| DVec4::from_array(values).as_vec4();
        // glTF's v runs down its images.
        let uv = |[u, v]: [f64; 2]| Vec2::new(u as f32, (1.0 - v) as f32);
        let second_uvs = |&set: &u32| self.read(Semantic::TexCoords(set), 2, |pair| uv(pair).extend(0.0).extend(0.0));
        let vertices = RawVertices {
            positions: self.read(Semantic::Positions, 3, triple)?.unwrap_or_default(),
            normals: self.read(Semantic::Normals, 3, triple)?,
            uvs: self.read(Semantic::TexCoords(uv_sets.first().copied().unwrap_or(0)), 2, uv)?,
            colors: self.read(Semantic::Colors(0), 3, quad)?,
            extras: uv_sets.get(1).map(second_uvs).transpose()?.flatten(),
            tangents: self.read(Semantic::Tangents, 4, quad)?,
            ..RawVertices::default()
        };
        // Tangents mean nothing without the normals that they were made for.
        Ok(RawVertices { tangents: vertices.tangents.filter(|_| vertices.normals.is_some()), ..vertices })
    }

    pub(super) fn read<T: Send, const N: usize>(
        &self,
        semantic: Semantic,
        least_width: usize,
        make: impl Fn([f64; N]) -> T + Sync,
    ) -> Result<Option<Vec<T>>, Cause> {
        self.read_accessor(self.primitive.attributes.get(&Checked::Valid(semantic)).copied(), least_width, make)
    }

    pub(super) fn read_accessor<T: Send, const N: usize>(
        &self,
        index: Option<json::Index<json::Accessor>>,
        least_width: usize,
        make: impl Fn([f64; N]) -> T + Sync,
    ) -> Result<Option<Vec<T>>, Cause> {
        let Some(index) = index else { return Ok(None) };
        let accessor = Accessor::open(index.value(), least_width, self.source)?;
        if accessor.count < self.used.end() {
            return Err(Cause::Invalid(format!("accessor {index} has fewer elements than its primitive has vertices")));
        }
        Ok(Some(accessor.select(&self.used, make)))
    }
}
