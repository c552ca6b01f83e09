//! A scene as an OpenGL program would keep it: a batch for each mesh and material, and the places that it is drawn in.

use std::{collections::HashMap, ptr};

use anyhow::{Result, ensure};
use rastile::{
    AlphaMode, Bounds, Edges, Map, Material, Scene, Topology, UvSet,
    glam::{Affine3A, Mat3A},
};
use rastile_scene::prepared::{AlphaClass, Draw, Snapshot};

/// Merging pays where a call costs more than the triangles that it draws, and there are many calls.
const MERGE_LEAST_COPIES: usize = 100;
const MERGE_MOST_TRIANGLES: usize = 2000;

/// A translucent surface throws a shadow from this alpha up.
const LEAST_CASTING_ALPHA: f32 = 0.9;

pub(crate) struct Batches<'a>(pub(crate) Vec<Batch<'a>>);

pub(crate) struct Batch<'a> {
    pub(crate) draw: Draw<'a>,
    pub(crate) alpha_class: AlphaClass,
    pub(crate) is_alpha_tested: bool,
    pub(crate) casts_shadow: bool,
    pub(crate) alpha: AlphaMode,
    /// The copies of the mesh that the vertex buffer holds.
    baked: Vec<Affine3A>,
    /// Each takes the vertex buffer to the world.
    pub(crate) places: Vec<Affine3A>,
}

/// What a vertex shader may read.
#[derive(Clone, Copy)]
pub(crate) enum Attribute {
    Position,
    Normal,
    Uv,
    Color,
    Tangent,
}

impl Attribute {
    /// Each one's name in GLSL, and how many numbers it has.
    pub(crate) const ALL: [(Self, &str, usize); 5] = [
        (Self::Position, "in_position", 3),
        (Self::Normal, "in_normal", 3),
        (Self::Uv, "in_uv", 2),
        (Self::Color, "in_color", 4),
        (Self::Tangent, "in_tangent", 4),
    ];
}

/// The diffuse, specular, emissive and normal maps, in the order of their texture units.
pub(crate) fn maps(material: &Material) -> [Option<&Map>; 4] {
    [&material.diffuse_map, &material.specular_map, &material.emissive_map, &material.normal_map].map(Option::as_ref)
}

pub(crate) fn normal_matrix(transform: &Affine3A) -> Mat3A {
    transform.matrix3.inverse().transpose()
}

pub(crate) fn mirrors(transform: &Affine3A) -> bool {
    transform.matrix3.determinant() < 0.0
}

impl<'a> Batches<'a> {
    /// Fails if the scene holds something that the race's shaders cannot draw.
    pub(crate) fn of(scene: &'a Scene) -> Result<Self> {
        ensure!(scene.edges == Edges::Hidden, "the race cannot draw edges");
        let (snapshot, mut batches, mut numbers) = (Snapshot::new(scene), Vec::new(), HashMap::new());
        for (index, object) in scene.objects.iter().enumerate() {
            for (id, part) in snapshot.parts_of(index).zip(&object.model.parts) {
                let draw = Draw { mesh: &part.mesh, material: &part.material, ..snapshot.draw(id) };
                let key = (ptr::from_ref(draw.mesh), ptr::from_ref(draw.material));
                let number = *numbers.entry(key).or_insert(batches.len());
                if number == batches.len() {
                    batches.push(Batch::new(draw, &snapshot)?);
                }
                batches[number].places.push(draw.world_from_mesh);
            }
        }
        Ok(Self(batches))
    }

    pub(crate) fn can_merge(&self) -> bool {
        self.0.iter().any(Batch::can_merge)
    }

    pub(crate) fn merged(mut self) -> Self {
        for batch in self.0.iter_mut().filter(|batch| batch.can_merge()) {
            std::mem::swap(&mut batch.baked, &mut batch.places);
        }
        self
    }
}

impl<'a> Batch<'a> {
    fn new(draw: Draw<'a>, snapshot: &Snapshot) -> Result<Self> {
        ensure!(draw.mesh.topology() == Topology::Triangles, "the race cannot draw lines or points");
        let maps: Vec<&Map> = maps(draw.material).into_iter().flatten().collect();
        let share_uvs = maps.iter().all(|map| map.uv_set == UvSet::First && map.transform == maps[0].transform);
        ensure!(share_uvs, "the race cannot draw a material whose maps have different coordinates");
        let alpha_class = snapshot.alpha_class(&draw);
        Ok(Self {
            draw,
            alpha_class,
            casts_shadow: alpha_class != AlphaClass::Transparent
                || snapshot.alpha_range(&draw)[0] >= LEAST_CASTING_ALPHA,
            is_alpha_tested: snapshot.is_alpha_tested(&draw),
            alpha: snapshot.alpha_mode(draw.material),
            baked: vec![Affine3A::IDENTITY],
            places: Vec::new(),
        })
    }

    fn can_merge(&self) -> bool {
        let is_small = self.draw.mesh.primitive_count() <= MERGE_MOST_TRIANGLES;
        self.places.len() >= MERGE_LEAST_COPIES && is_small && self.alpha_class != AlphaClass::Transparent
    }

    /// The box around the vertex buffer.
    pub(crate) fn bounds(&self) -> Bounds {
        self.baked.iter().map(|copy| self.draw.mesh.bounds().transformed(copy)).collect()
    }

    /// The triangles in rastile's own order, whose clusters suit llvmpipe's vertex cache too.
    pub(crate) fn indices(&self) -> Vec<u32> {
        let (mesh, mut indices) = (self.draw.mesh, Vec::new());
        for (number, copy) in self.baked.iter().enumerate() {
            let first = (number * mesh.positions().len()) as u32;
            let corners = if mirrors(copy) { [0, 2, 1] } else { [0, 1, 2] };
            indices.extend(mesh.primitives().flat_map(|triangle| corners.map(|corner| first + triangle[corner])));
        }
        indices
    }

    /// One attribute of every vertex, padded to four numbers.
    pub(crate) fn column(&self, attribute: Attribute) -> Vec<[f32; 4]> {
        let (mesh, mut column) = (self.draw.mesh, Vec::new());
        let uv_transform = maps(self.draw.material).into_iter().flatten().next().map(|map| map.transform);
        let uv_transform = uv_transform.unwrap_or_default();
        for (copies, copy) in (1..).zip(&self.baked) {
            match attribute {
                Attribute::Position => column.extend(mesh.positions().map(|at| copy.transform_point3(at).extend(1.0))),
                Attribute::Normal => {
                    let (normals, matrix) = (mesh.normals().into_iter().flatten(), normal_matrix(copy));
                    column.extend(normals.map(|normal| (matrix * normal).extend(0.0)));
                }
                Attribute::Uv => {
                    let uvs = mesh.uvs().into_iter().flatten();
                    column.extend(uvs.map(|uv| uv_transform.transform_point2(uv).extend(0.0).extend(0.0)));
                }
                Attribute::Color => column.extend(mesh.colors().unwrap_or_default()),
                Attribute::Tangent => {
                    // A map that is flipped has its u or its v rising the other way.
                    let along = uv_transform.matrix2.x_axis.x.signum();
                    let side = (uv_transform.matrix2.determinant() * copy.matrix3.determinant()).signum();
                    let tangents = mesh.tangents().iter();
                    column.extend(tangents.map(|it| (copy.matrix3 * it.truncate() * along).extend(it.w * side)));
                }
            }
            column.resize(copies * mesh.positions().len(), Default::default());
        }
        column.into_iter().map(Into::into).collect()
    }
}
