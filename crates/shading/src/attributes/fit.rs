//! Sixteen visible primitives, from their meshes' vertices to attribute planes.

use fearless_simd_macros::simd;
use glam::{Affine2, Mat2, Vec4};
use rastile_math::simd::*;
use rastile_scene::{Mesh, Shading, Topology, UvSet, prepared::PackedVertex};

use super::{
    material_groups::{MaterialGroups, ViewPart},
    planes::{Attributes, BarycentricPlanes, Planes},
};
use crate::{
    lighting::{gouraud, lights::Lights, local::LocalLights},
    packet::RECORD,
    state::{LightingRate, ShadingState},
};

/// Where the data of 16 primitives lies. Spare lanes repeat the last.
pub(crate) struct SixteenPrimitives<'a> {
    groups: &'a MaterialGroups<'a>,
    /// Their positions in the list of primitives.
    members: [usize; LANES],
    vertices: [[&'a PackedVertex; 3]; LANES],
    /// The part that they all belong to, as they usually do.
    only_part: Option<&'a ViewPart<'a>>,
    /// Their records in the plane tables.
    offsets: Lanes<i32>,
    /// How many of the three corners differ. The others repeat the first.
    corners: usize,
}

impl<'a> SixteenPrimitives<'a> {
    /// `members` are from 1 to 16 positions in the list of primitives.
    #[inline(always)]
    pub(crate) fn new(groups: &'a MaterialGroups<'a>, members: &[u16], topology: Topology) -> Self {
        let first = groups.part(members[0].into());
        let is_in_first_part = |&member: &u16| std::ptr::eq(groups.part(member.into()), first);
        let mut primitives = Self {
            groups,
            members: [0; _],
            vertices: [groups.vertices[0]; _],
            only_part: (groups.parts.len() == 1 || members.iter().all(is_in_first_part)).then_some(first),
            offsets: Lanes::default(),
            corners: topology.corners(),
        };
        for lane in 0..LANES {
            let member = usize::from(members[lane.min(members.len() - 1)]);
            (primitives.members[lane], primitives.vertices[lane]) = (member, groups.vertices[member]);
            primitives.offsets[lane] = (member * RECORD) as i32;
        }
        primitives
    }

    /// One of the matrices of each lane's part.
    #[inline(always)]
    fn matrices<S: Simd>(&self, simd: S, rows_of: impl Fn(&'a ViewPart<'a>) -> &'a [Float4; 3]) -> Matrices<S> {
        let mut matrices = [[floats(simd, 0.0); 4]; 3];
        if let Some(part) = self.only_part {
            for (row, &[x, y, z, w]) in matrices.iter_mut().zip(rows_of(part)) {
                *row = [floats(simd, x), floats(simd, y), floats(simd, z), floats(simd, w)];
            }
        } else {
            let mut rows = [rows_of(self.groups.part(0)); LANES];
            for lane in 0..LANES {
                rows[lane] = rows_of(self.groups.part(self.members[lane]));
            }
            for row in 0..3 {
                matrices[row] = gather_float4s(simd, |lane| &rows[lane][row]);
            }
        }
        Matrices(matrices)
    }

    /// An attribute that is kept apart from the packed vertices, at each corner.
    #[inline(always)]
    fn attribute<S: Simd>(&self, simd: S, of_mesh: impl Fn(&'a Mesh) -> Option<&'a [Vec4]>) -> [[F32s<S>; 4]; 3] {
        let mut values: [&[Vec4]; LANES] = [&[]; _];
        for lane in 0..LANES {
            values[lane] = of_mesh(self.groups.part(self.members[lane]).mesh).unwrap_or_default();
        }
        let mut corners = [[floats(simd, 0.0); 4]; 3];
        for corner in 0..3 {
            let value = |lane: usize| values[lane].get(self.groups.indices[self.members[lane]][corner] as usize);
            corners[corner] = match corner < self.corners {
                true => gather_float4s(simd, |lane| value(lane).unwrap_or(&Vec4::ZERO).as_ref()),
                false => corners[0],
            };
        }
        corners
    }
}

/// Each lane's own 3×4 matrix.
struct Matrices<S: Simd>([[F32s<S>; 4]; 3]);

impl<S: Simd> Matrices<S> {
    #[inline(always)]
    fn vector(&self, vector: Vec3s<S>) -> Vec3s<S> {
        let [x, y, z] = self.0;
        Vec3s::new(Vec3s::xyz(x).dot(vector), Vec3s::xyz(y).dot(vector), Vec3s::xyz(z).dot(vector))
    }

    #[inline(always)]
    fn point(&self, point: Vec3s<S>) -> Vec3s<S> {
        self.vector(point) + Vec3s::new(self.0[0][3], self.0[1][3], self.0[2][3])
    }
}

/// Sixteen triangles in view space.
struct Triangles<S: Simd> {
    view_from_mesh: Matrices<S>,
    corner: Vec3s<S>,
    /// From the first corner to the others. They are taken in the mesh, where a tiny side loses nothing.
    sides: [Vec3s<S>; 2],
    barycentrics: BarycentricPlanes<S>,
    uvs: [[F32s<S>; 2]; 3],
}

impl<S: Simd> Triangles<S> {
    #[inline(always)]
    fn new(simd: S, primitives: &SixteenPrimitives, topology: Topology, perspective: bool) -> Self {
        let view_from_mesh = primitives.matrices(simd, |part| &part.position_rows);
        let (zero, one) = (floats(simd, 0.0), floats(simd, 1.0));
        let (mut positions, mut uvs) = ([Vec3s::new(zero, zero, zero); 3], [[zero; 2]; 3]);
        for corner in 0..3 {
            if corner >= primitives.corners {
                (positions[corner], uvs[corner]) = (positions[0], uvs[0]);
                continue;
            }
            let position_u = gather_float4s(simd, |lane| &primitives.vertices[lane][corner].position_u);
            positions[corner] = Vec3s::xyz(position_u);
            uvs[corner][0] = position_u[3];
        }
        let corner = view_from_mesh.point(positions[0]);
        let mut sides =
            [view_from_mesh.vector(positions[1] - positions[0]), view_from_mesh.vector(positions[2] - positions[0])];
        // A line or a point is treated as a triangle whose missing sides lie across the view. No attribute changes along them.
        match topology {
            Topology::Triangles => {}
            Topology::Lines if perspective => sides[1] = corner.cross(sides[0]),
            Topology::Lines => sides[1] = Vec3s::new(-sides[0].y, sides[0].x, zero),
            Topology::Points => sides = [Vec3s::new(one, zero, zero), Vec3s::new(zero, one, zero)],
        }
        let barycentrics = if perspective {
            BarycentricPlanes::new(corner, sides)
        } else {
            BarycentricPlanes::new(
                Vec3s { z: one, ..corner },
                [Vec3s { z: zero, ..sides[0] }, Vec3s { z: zero, ..sides[1] }],
            )
        };
        Self { view_from_mesh, corner, sides, barycentrics, uvs }
    }

    #[inline(always)]
    fn positions(&self) -> [Vec3s<S>; 3] {
        [self.corner, self.corner + self.sides[0], self.corner + self.sides[1]]
    }
}

/// Unit normals at the corners of 16 triangles, on the side that is seen.
struct Normals<S: Simd> {
    corners: [Vec3s<S>; 3],
    /// −1 where the back is seen.
    side: F32s<S>,
    /// −1 where the mesh is mirrored.
    handedness: F32s<S>,
}

/// Fits the planes that a state needs.
#[simd]
#[inline(never)]
pub(crate) fn fit_planes<S: Simd>(
    simd: S,
    primitives: &SixteenPrimitives,
    state: &ShadingState,
    lights: &Lights,
    planes: &mut Planes,
    local_lights: &mut LocalLights,
) {
    let perspective = lights.view.lens.perspective;
    let one = floats(simd, 1.0);
    let mut triangles = Triangles::new(simd, primitives, state.topology, perspective);
    let normals = normals(primitives, state, &mut triangles);
    let (offsets, barycentrics) = (&primitives.offsets, &triangles.barycentrics);
    let [a, b, c] = normals.corners;

    let positions = triangles.positions();
    let one_or_z = if perspective { [one; 3] } else { [positions[0].z, positions[1].z, positions[2].z] };
    planes.fit(
        Attributes::Normal,
        offsets,
        barycentrics,
        &[a.extend(one_or_z[0]), b.extend(one_or_z[1]), c.extend(one_or_z[2])],
    );
    scatter_float4s(a.extend(are_alike(normals.corners)), |lane, float4| {
        *planes.flat_frames.get_mut(offsets[lane] as u16, 0) = float4;
    });

    for (number, sampler) in
        state.samplers.iter().enumerate().filter(|(number, sampler)| sampler.coordinates_from == *number)
    {
        fit_uvs(simd, primitives, &triangles, Attributes::Uv(number), (sampler.uv_set, sampler.transform), planes);
    }
    if let Some(map) = state.tangent_map() {
        fit_tangents(
            simd,
            (state.samplers[map.sampler()].uv_set, state.normal_axes),
            primitives,
            &triangles,
            &normals,
            planes,
        );
    }
    if state.has_colors {
        fit_attribute(simd, primitives, barycentrics, Attributes::Color, Mesh::colors, planes);
    }
    if state.shader.is_some() {
        fit_uvs(simd, primitives, &triangles, Attributes::PlainUv, (UvSet::First, Affine2::IDENTITY), planes);
        if state.has_extras {
            fit_attribute(simd, primitives, barycentrics, Attributes::Extras, Mesh::extras, planes);
        }
    }
    if state.lighting == LightingRate::PerVertex {
        gouraud::fit(simd, (offsets, barycentrics), &[positions, normals.corners], state, lights, local_lights, planes);
    }
}

/// Fetches and transforms the normals. It also completes the texture coordinates, whose v is packed with the normal.
#[inline(always)]
fn normals<S: Simd>(primitives: &SixteenPrimitives, state: &ShadingState, triangles: &mut Triangles<S>) -> Normals<S> {
    let (simd, determinant) = (triangles.corner.x.simd, triangles.barycentrics.determinant);
    let matrices = primitives.matrices(simd, |part| &part.normal_rows);
    let (handedness, side_drawn) = (matrices.0[0][3], matrices.0[1][3]);
    let winding = determinant.simd_lt(0.0).select(floats(simd, 1.0), floats(simd, -1.0));
    let side = side_drawn.simd_eq(0.0).select(winding * handedness, side_drawn);
    let mut corners = [triangles.corner; 3];
    for corner in 0..3 {
        if corner >= primitives.corners {
            (corners[corner], triangles.uvs[corner]) = (corners[0], triangles.uvs[0]);
            continue;
        }
        let normal_v = gather_float4s(simd, |lane| &primitives.vertices[lane][corner].normal_v);
        triangles.uvs[corner][1] = normal_v[3];
        let normal = matrices.vector(Vec3s::xyz(normal_v));
        corners[corner] = normal * (normal.length_recip() * side);
    }
    if state.shading == Shading::Flat {
        corners = [triangles.sides[0].normalize().cross(triangles.sides[1].normalize()).normalize() * winding; 3];
    }
    Normals { corners, side, handedness }
}

#[simd]
#[inline(never)]
fn fit_uvs<S: Simd>(
    simd: S,
    primitives: &SixteenPrimitives,
    triangles: &Triangles<S>,
    attributes: Attributes,
    mapping: (UvSet, Affine2),
    planes: &mut Planes,
) {
    let (uv_set, Affine2 { matrix2: matrix, translation }) = mapping;
    let mut corners = match uv_set {
        UvSet::First => [[floats(simd, 0.0); 4]; 3],
        UvSet::Second => primitives.attribute(simd, Mesh::extras),
    };
    for corner in 0..3 {
        let [u, v] =
            if uv_set == UvSet::First { triangles.uvs[corner] } else { [corners[corner][0], corners[corner][1]] };
        corners[corner] = [
            u.fma(matrix.x_axis.x, v.fma(matrix.y_axis.x, translation.x)),
            u.fma(matrix.x_axis.y, v.fma(matrix.y_axis.y, translation.y)),
            floats(simd, 1.0),
            floats(simd, 0.0),
        ];
    }
    planes.fit(attributes, &primitives.offsets, &triangles.barycentrics, &corners);
}

#[simd]
#[inline(never)]
fn fit_tangents<S: Simd>(
    simd: S,
    (uv_set, axes): (UvSet, Mat2),
    primitives: &SixteenPrimitives,
    triangles: &Triangles<S>,
    normals: &Normals<S>,
    planes: &mut Planes,
) {
    let mut corners = primitives.attribute(simd, |mesh| Some(mesh.tangents_for(uv_set)));
    for corner in &mut corners {
        let tangent = triangles.view_from_mesh.vector(Vec3s::xyz(*corner));
        *corner =
            (tangent * (tangent.length_recip() * normals.side)).extend(corner[3] * normals.handedness * normals.side);
    }
    planes.fit(Attributes::Tangent, &primitives.offsets, &triangles.barycentrics, &corners);

    // On a flat triangle whose tangents agree, the map's axes are found once.
    let (normal, tangents) =
        (normals.corners[0], [Vec3s::xyz(corners[0]), Vec3s::xyz(corners[1]), Vec3s::xyz(corners[2])]);
    let is_flat = are_alike(normals.corners) * are_alike(tangents);
    let along = tangents[0].add_scaled(normal, -normal.dot(tangents[0])).normalize();
    let across = normal.cross(along) * corners[0][3];
    for (nth, axis) in [(1, axes.x_axis), (2, axes.y_axis)] {
        let direction = (along * floats(simd, axis.x)).add_scaled(across, floats(simd, axis.y));
        scatter_float4s(direction.extend(is_flat), |lane, float4| {
            *planes.flat_frames.get_mut(primitives.offsets[lane] as u16, nth) = float4;
        });
    }
}

/// 1 where a vector is the same at all three corners, and otherwise 0.
#[inline(always)]
fn are_alike<S: Simd>([a, b, c]: [Vec3s<S>; 3]) -> F32s<S> {
    ((a - b).dot(a - b) + (a - c).dot(a - c)).simd_eq(0.0).select(floats(a.x.simd, 1.0), floats(a.x.simd, 0.0))
}

#[simd]
#[inline(never)]
fn fit_attribute<S: Simd>(
    simd: S,
    primitives: &SixteenPrimitives,
    barycentrics: &BarycentricPlanes<S>,
    attributes: Attributes,
    of_mesh: fn(&Mesh) -> Option<&[Vec4]>,
    planes: &mut Planes,
) {
    planes.fit(attributes, &primitives.offsets, barycentrics, &primitives.attribute(simd, of_mesh));
}
