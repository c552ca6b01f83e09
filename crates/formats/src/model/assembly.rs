//! From a file's raw meshes to parts, with every face made right for both of its sides.
//!
//! Unless a material says otherwise, both sides of a face are drawn, and its normals are reversed on the back. That goes
//! wrong where [another face lies at its back](back_to_back), and where its normals point out of its back already.

use std::sync::{Arc, LazyLock};

use glam::Vec3;
use rastile_scene::{
    Material, Mesh, Part, Topology,
    rig::{Attachment, Deformer},
};

use super::{RawMesh, Reading, back_to_back};
use crate::{Cause, Step, memory, parallel};

/// All or some of a raw mesh, built.
#[derive(Clone)]
pub(super) struct BuiltMesh {
    /// Which raw mesh it came from.
    pub(super) source: usize,
    mesh: Arc<Mesh>,
    deformer: Option<Arc<Deformer>>,
    /// Whether every face has another at its back.
    is_backed: bool,
}

/// Builds all the meshes of a model, in their order. One may become two, or none if it has nothing to draw.
pub(super) fn build_all(meshes: Vec<RawMesh>, reading: &Reading) -> Result<Vec<BuiltMesh>, Cause> {
    reading.release();
    let _step = Step::Prepare.begin();
    let _claim = memory::claim(meshes.iter().map(RawMesh::bytes_to_build).sum(), "its geometry")?;
    let meshes: Vec<RawMesh> = parallel::map(meshes, |mesh| mesh.mended(reading)).collect();
    let backed = back_to_back::find(&meshes);
    let pieces = meshes.into_iter().zip(backed).enumerate().flat_map(|(source, (mesh, backed))| {
        split(mesh, &backed).into_iter().map(move |(piece, is_backed)| (source, piece, is_backed))
    });
    let build = |(source, mut piece, is_backed): (usize, RawMesh, bool)| {
        agree_with_normals(&mut piece, is_backed);
        Ok(piece.build()?.map(|(mesh, deformer)| BuiltMesh {
            source,
            mesh: mesh.into(),
            deformer: deformer.map(Arc::new),
            is_backed,
        }))
    };
    parallel::map(pieces, build).filter_map(Result::transpose).collect()
}

impl BuiltMesh {
    /// The [part](Self::into_part) with what deforms it. The reader gives each copy of it a node, and perhaps a skin.
    pub(super) fn into_attachment(mut self, material: Option<Arc<Material>>, reading: &Reading) -> Attachment {
        Attachment { deformer: self.deformer.take(), ..self.into_part(material, reading).into() }
    }

    /// A mesh that has no material is light grey, or shows its vertices' colours as they are.
    pub(super) fn into_part(self, material: Option<Arc<Material>>, reading: &Reading) -> Part {
        static GREY: LazyLock<Arc<Material>> = LazyLock::new(Arc::default);
        static WHITE: LazyLock<Arc<Material>> = LazyLock::new(|| Arc::new(Material::matt(Vec3::ONE)));
        let material =
            material.unwrap_or_else(|| Arc::clone(if self.mesh.colors().is_some() { &WHITE } else { &GREY }));
        Part::new(self.mesh, if self.is_backed { reading.one_sided(material) } else { material })
    }
}

/// The faces that are not `backed`, and those that are.
fn split(mesh: RawMesh, backed: &[bool]) -> Vec<(RawMesh, bool)> {
    if backed.contains(&true) && backed.contains(&false) {
        [false, true].map(|is_backed| (mesh.subset(|triangle| backed[triangle] == is_backed), is_backed)).into()
    } else {
        vec![(mesh, !backed.is_empty())]
    }
}

/// Mends the faces whose normals all point out of their backs, which would be lit from behind on both sides.
///
/// Such a face is turned over. If it has another at its back, its winding says which of the two it is, so its normals
/// are reversed instead.
fn agree_with_normals(mesh: &mut RawMesh, is_backed: bool) {
    const TRIANGLES_PER_TASK: usize = 1 << 14;
    /// Normals that lie nearly in a face's plane, as those of grass do, say nothing about its front.
    const GREATEST_COSINE: f64 = -0.05;
    let is_searched = mesh.topology == Topology::Triangles && !mesh.is_one_sided;
    let Some(normals) = mesh.vertices.normals.as_ref().filter(|_| is_searched) else { return };
    let is_opposed = |&triangle: &usize| {
        let area = mesh.area(triangle);
        mesh.triangle(triangle).into_iter().map(|vertex| normals[vertex].as_dvec3()).all(|normal| {
            normal.dot(area) < 0.0 && normal.dot(area) < GREATEST_COSINE * normal.length() * area.length()
        })
    };
    let count = mesh.corner_count() / 3;
    let of_task = |first: usize| Vec::from_iter((first..count.min(first + TRIANGLES_PER_TASK)).filter(is_opposed));
    let opposed: Vec<usize> = parallel::map((0..count).step_by(TRIANGLES_PER_TASK), of_task).flatten().collect();
    if !is_backed {
        opposed.into_iter().for_each(|triangle| mesh.turn_over(triangle));
    } else if !opposed.is_empty() {
        mesh.unshare_vertices();
        let normals = mesh.vertices.normals.get_or_insert_default();
        opposed
            .into_iter()
            .flat_map(|triangle| 3 * triangle..3 * triangle + 3)
            .for_each(|corner| normals[corner] *= -1.0);
    }
}
