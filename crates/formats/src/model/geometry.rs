//! Vertices and primitives as a file gives them, mended and built into meshes.

use std::{mem::take, ops::Range};

use glam::{DVec3, Vec2, Vec3, Vec4};
use rastile_math::color::{LINEAR_OF_LEVEL, srgb_to_linear};
use rastile_scene::{
    Mesh, MeshBuilder, Topology,
    rig::{BindPose, Deformer, Influence, MorphTarget},
};

use super::{Reading, polygon::Triangulation};
use crate::{Cause, Problem, memory, parallel};

/// What [`MeshBuilder`] takes, except that any number may be a NaN or an infinity.
#[derive(Default)]
pub(super) struct RawMesh {
    pub(super) topology: Topology,
    pub(super) vertices: RawVertices,
    /// They must be in range. Without them, the vertices are taken in order.
    pub(super) indices: Option<Vec<u32>>,
    pub(super) polygon_edges: Option<Vec<u8>>,
    /// See [`Triangulation::large_polygons`].
    pub(super) large_polygons: Vec<Range<usize>>,
    pub(super) crease_angle: Option<f32>,
    pub(super) smoothing_groups: Option<Vec<u32>>,
    /// Whether its material culls back faces, so that its winding must be taken as it is.
    pub(super) is_one_sided: bool,
    /// Equal for meshes whose positions are in the same space.
    pub(super) place: u64,
}

/// Attributes, with one value for each position.
#[derive(Clone, Default)]
pub(super) struct RawVertices {
    pub(super) positions: Vec<Vec3>,
    pub(super) normals: Option<Vec<Vec3>>,
    pub(super) uvs: Option<Vec<Vec2>>,
    pub(super) colors: Option<Vec<Vec4>>,
    pub(super) extras: Option<Vec<Vec4>>,
    pub(super) tangents: Option<Vec<Vec4>>,
    pub(super) radii: Option<Vec<f32>>,
    /// For a skin: any number of sets, each with four influences for every position.
    pub(super) influences: Vec<Vec<[Influence; 4]>>,
    pub(super) targets: Vec<MorphTarget>,
}

impl RawVertices {
    /// A copy of each of `vertices` in turn.
    pub(super) fn picked(&self, vertices: &[u32]) -> Self {
        fn pick<T: Copy>(values: &[T], vertices: &[u32]) -> Vec<T> {
            vertices.iter().map(|&vertex| values[vertex as usize]).collect()
        }
        let [colors, extras, tangents] =
            [&self.colors, &self.extras, &self.tangents].map(|values| Some(pick(values.as_ref()?, vertices)));
        let offsets = |all: &[Vec3]| if all.is_empty() { Vec::new() } else { pick(all, vertices) };
        let target = |MorphTarget { positions, normals, tangents }: &MorphTarget| MorphTarget {
            positions: offsets(positions),
            normals: offsets(normals),
            tangents: offsets(tangents),
        };
        Self {
            positions: pick(&self.positions, vertices),
            normals: self.normals.as_ref().map(|normals| pick(normals, vertices)),
            uvs: self.uvs.as_ref().map(|uvs| pick(uvs, vertices)),
            colors,
            extras,
            tangents,
            radii: self.radii.as_ref().map(|radii| pick(radii, vertices)),
            influences: self.influences.iter().map(|set| pick(set, vertices)).collect(),
            targets: self.targets.iter().map(target).collect(),
        }
    }

    /// Takes out the influences and the morph targets, if there are any.
    fn take_deformer(&mut self) -> Result<Option<Deformer>, Cause> {
        if self.influences.is_empty() && self.targets.is_empty() {
            return Ok(None);
        }
        let bind_pose = BindPose {
            positions: self.positions.clone(),
            normals: self.normals.clone(),
            tangents: self.tangents.clone(),
        };
        Deformer::new(bind_pose, take(&mut self.influences), take(&mut self.targets)).map(Some).map_err(Cause::invalid)
    }
}

/// The vertices that `corners` use, in rising order. The corners are renumbered to count along them.
pub(super) fn renumber(corners: &mut [u32]) -> Vec<u32> {
    let mut used = corners.to_vec();
    used.sort_unstable();
    used.dedup();
    corners.iter_mut().for_each(|corner| *corner = used.partition_point(|vertex| vertex < corner) as u32);
    used
}

impl RawMesh {
    pub(super) fn new(topology: Topology, vertices: RawVertices, indices: Option<Vec<u32>>) -> Self {
        Self { topology, vertices, indices, ..Self::default() }
    }

    pub(super) fn of_polygons(vertices: RawVertices, triangles: Triangulation) -> Self {
        let Triangulation { indices, polygon_edges, large_polygons } = triangles;
        let mesh = Self::new(Topology::Triangles, vertices, Some(indices));
        Self { polygon_edges: Some(polygon_edges), large_polygons, ..mesh }
    }

    pub(super) fn corner_count(&self) -> usize {
        self.indices.as_ref().map_or(self.vertices.positions.len(), Vec::len)
    }

    /// About how much memory [`build`](Self::build) takes. Flat faces get vertices of their own.
    pub(super) fn bytes_to_build(&self) -> usize {
        let is_faceted = self.vertices.normals.is_none() && self.crease_angle == Some(0.0);
        let vertices = if is_faceted { self.corner_count() } else { self.vertices.positions.len() };
        memory::for_mesh(vertices, self.corner_count() / self.topology.corners())
    }

    #[inline]
    fn vertex_at(&self, corner: usize) -> usize {
        self.indices.as_ref().map_or(corner, |indices| indices[corner] as usize)
    }

    /// A triangle's vertices.
    #[inline]
    pub(super) fn triangle(&self, triangle: usize) -> [usize; 3] {
        [0, 1, 2].map(|corner| self.vertex_at(3 * triangle + corner))
    }

    /// A vector out of a triangle's front, twice as long as its area.
    #[inline]
    pub(super) fn area(&self, triangle: usize) -> DVec3 {
        let [a, b, c] = self.triangle(triangle).map(|vertex| self.vertices.positions[vertex].as_dvec3());
        (b - a).cross(c - a)
    }

    /// Reverses a triangle's winding.
    pub(super) fn turn_over(&mut self, triangle: usize) {
        let indices = self.indices.get_or_insert_with(|| (0..self.vertices.positions.len() as u32).collect());
        indices.swap(3 * triangle + 1, 3 * triangle + 2);
        // The first and last sides change places.
        self.polygon_edges.iter_mut().for_each(|edges| edges[triangle] = edges[triangle].reverse_bits() >> 5);
    }

    /// Some of the primitives, with only the vertices that they use.
    pub(super) fn subset(&self, is_kept: impl Fn(usize) -> bool) -> Self {
        self.picked(&Vec::from_iter((0..self.corner_count() / self.topology.corners()).filter(|&at| is_kept(at))))
    }

    /// [`subset`](Self::subset), by the primitives' numbers.
    pub(super) fn picked(&self, primitives: &[usize]) -> Self {
        let each = self.topology.corners();
        let corners = primitives.iter().flat_map(|primitive| each * primitive..each * (primitive + 1));
        let mut indices: Vec<u32> = corners.map(|corner| self.vertex_at(corner) as u32).collect();
        Self {
            vertices: self.vertices.picked(&renumber(&mut indices)),
            indices: Some(indices),
            polygon_edges: self.polygon_edges.as_ref().map(|edges| primitives.iter().map(|&at| edges[at]).collect()),
            smoothing_groups: self.smoothing_groups.as_ref().map(|all| primitives.iter().map(|&at| all[at]).collect()),
            large_polygons: Vec::new(),
            ..*self
        }
    }

    /// Gives each corner a vertex of its own, so that faces may differ in any attribute.
    pub(super) fn unshare_vertices(&mut self) {
        if let Some(indices) = self.indices.take() {
            self.vertices = self.vertices.picked(&indices);
        }
    }

    /// The mesh and what deforms it, unless nothing is left to draw. It must have been [mended](Self::mended).
    pub(super) fn build(mut self) -> Result<Option<(Mesh, Option<Deformer>)>, Cause> {
        let deformer = self.vertices.take_deformer()?;
        let builder = if deformer.is_some() { self.into_builder().deformable() } else { self.into_builder() };
        let mesh = builder.build().map_err(Cause::invalid)?;
        Ok((mesh.primitive_count() > 0).then_some((mesh, deformer)))
    }

    /// The same mesh with every number finite.
    pub(super) fn mended(mut self, reading: &Reading) -> Self {
        let RawVertices { positions, normals, uvs, colors, extras, tangents, radii, influences, targets } =
            &mut self.vertices;
        let weights = influences.iter_mut().flatten().flatten().map(|influence| &mut influence.weight);
        let offsets =
            targets.iter_mut().flat_map(|target| [&mut target.positions, &mut target.normals, &mut target.tangents]);
        let replaced = [
            ("a normal", replace_not_finite(normals.iter_mut().flatten(), Vec3::is_finite, Vec3::ZERO)),
            ("a texture coordinate", replace_not_finite(uvs.iter_mut().flatten(), Vec2::is_finite, Vec2::ZERO)),
            ("a texture coordinate", replace_not_finite(extras.iter_mut().flatten(), Vec4::is_finite, Vec4::ZERO)),
            ("a colour", replace_not_finite(colors.iter_mut().flatten(), Vec4::is_finite, Vec4::ONE)),
            ("a tangent", replace_not_finite(tangents.iter_mut().flatten(), Vec4::is_finite, Vec3::X.extend(1.0))),
            ("a size", replace_not_finite(radii.iter_mut().flatten(), f32::is_finite, 0.0)),
            ("a joint's weight", replace_not_finite(weights, f32::is_finite, 0.0)),
            ("a morph target's offset", replace_not_finite(offsets.flatten(), Vec3::is_finite, Vec3::ZERO)),
        ];
        replaced.into_iter().for_each(|(attribute, count)| reading.warn(Problem::NotFinite, count, attribute));

        // A normal cannot be generated for a line or a point, so if one lacks its normal they are all drawn unlit.
        if self.topology != Topology::Triangles {
            normals.take_if(|normals| normals.contains(&Vec3::ZERO));
        }
        let lost = positions.iter().filter(|position| !position.is_finite()).count();
        if lost == 0 {
            return self;
        }
        let each = self.topology.corners();
        let is_finite = |corner| self.vertices.positions[self.vertex_at(corner)].is_finite();
        let whole = self.subset(|primitive| (each * primitive..each * (primitive + 1)).all(is_finite));
        match (self.corner_count() - whole.corner_count()) / each {
            0 => reading.warn(Problem::NotFinite, lost, "an unused position"),
            dropped => reading.warn(Problem::DroppedElement, dropped, "a corner is not finite"),
        }
        whole
    }

    fn into_builder(self) -> MeshBuilder {
        fn with<T>(mesh: MeshBuilder, values: Option<T>, set: fn(MeshBuilder, T) -> MeshBuilder) -> MeshBuilder {
            values.into_iter().fold(mesh, set)
        }
        let RawVertices { positions, normals, uvs, colors, extras, tangents, radii, .. } = self.vertices;
        let mut mesh = match self.topology {
            Topology::Points => Mesh::points(positions),
            Topology::Lines => Mesh::lines(positions),
            Topology::Triangles => Mesh::triangles(positions),
        };
        mesh = with(mesh, self.indices, MeshBuilder::indices);
        mesh = with(mesh, normals, MeshBuilder::normals);
        mesh = with(mesh, uvs, MeshBuilder::uvs);
        mesh = with(mesh, colors, MeshBuilder::colors);
        mesh = with(mesh, extras, MeshBuilder::extras);
        mesh = with(mesh, tangents, MeshBuilder::tangents);
        mesh = with(mesh, radii, MeshBuilder::radii);
        mesh = with(mesh, self.smoothing_groups, MeshBuilder::smoothing_groups);
        mesh = with(mesh, self.crease_angle, MeshBuilder::crease_angle);
        with(mesh, self.polygon_edges, MeshBuilder::polygon_edges)
    }
}

/// Returns how many values were replaced.
fn replace_not_finite<'a, T: Copy + 'a>(
    values: impl Iterator<Item = &'a mut T>,
    is_finite: fn(T) -> bool,
    stand_in: T,
) -> usize {
    values.filter(|value| !is_finite(**value)).map(|value| *value = stand_in).count()
}

/// Turns sRGB colours, whose white is 1, into linear ones. Alpha is linear already.
pub(super) fn decode_colors(colors: &mut [Vec4]) {
    const COLORS_PER_TASK: usize = 1 << 12;
    let linear_of_level = &*LINEAR_OF_LEVEL;
    // Most colours were bytes, and a table is much quicker than a power.
    let linear = |value: f32| {
        let level = (value * 255.0 + 0.5) as u8;
        if f32::from(level) / 255.0 == value { linear_of_level[usize::from(level)] } else { srgb_to_linear(value) }
    };
    let decode = |color: &mut Vec4| *color = color.truncate().saturate().map(linear).extend(color.w);
    let decode_all = |colors: &mut [Vec4]| colors.iter_mut().filter(|color| color.is_finite()).for_each(decode);
    parallel::map(colors.chunks_mut(COLORS_PER_TASK), decode_all).for_each(drop);
}
