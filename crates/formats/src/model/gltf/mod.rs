//! glTF 2.0, as JSON or as one binary file.
//!
//! The gltf crate splits the container and gives the JSON its types. Its checked view of a document is not used: that
//! refuses files for faults that change no picture, and panics on some that do. Every index is checked where it is
//! followed.

mod accessor;
mod baking;
mod buffers;
mod document;
mod finish;
mod images;
mod material;
mod pose;
mod primitive;
mod staging;
mod tree;

use std::{collections::HashMap, sync::Arc};

use buffers::Buffers;
use document::{Document, item};
pub(crate) use finish::Finish;
use glam::{DAffine3, DVec3};
pub(crate) use images::FLIP_V;
use material::Recipe;
use pose::Pose;
use rastile_scene::{Material, Mesh, Part};
use rayon::prelude::*;
pub(crate) use staging::WHITE_LUX;
use tree::Tree;

use super::{LoadedModel, Reading};
use crate::{Cause, Error, Problem, files, origin};

/// One file, opened.
struct Source<'a> {
    document: &'a Document,
    buffers: Buffers<'a>,
    reading: &'a Reading<'a>,
}

pub(super) fn read(reading: &Reading) -> Result<LoadedModel, Error> {
    let bytes = files::read(reading.path)?;
    let (document, blob) = Document::parse(&bytes, reading.path)?;
    buffers::list_images(&document, reading);
    let source = Source { document: &document, buffers: Buffers::load(&document, blob, reading), reading };
    let in_file = |cause| reading.error(cause);
    let tree = Tree::of(&document).map_err(in_file)?;
    let (poses, copies) = tree.copies(&source).map_err(in_file)?;
    let recipes = material::recipes(&poses, &source).map_err(in_file)?;
    let (meshes, materials) =
        rayon::join(|| build_meshes(&poses, &tree, &recipes, &source), || baking::bake(&recipes, &source));
    let (parts, origin) = place(copies, &dress(meshes?, &materials), reading);
    let mut loaded = LoadedModel::new(parts, origin);
    staging::add_lights_and_cameras(&mut loaded, &tree, &source);
    Ok(loaded)
}

/// A primitive's mesh, and the number of its material.
type Built = (Mesh, Option<usize>);

/// For each pose, those of its primitives that draw something.
fn build_meshes(
    poses: &[Pose],
    tree: &Tree,
    recipes: &HashMap<usize, Recipe>,
    source: &Source,
) -> Result<Vec<Vec<Built>>, Error> {
    let in_file = |cause| source.reading.error(cause);
    let build_pose = |pose: &Pose| {
        let joints = pose.joints(tree, source).map_err(in_file)?;
        let build = |primitive: &gltf::json::mesh::Primitive| {
            let material = primitive.material.map(|index| index.value());
            let uv_sets = material.and_then(|number| recipes.get(&number)).map_or(&[][..], |recipe| &recipe.uv_sets);
            let geometry = primitive::read(primitive, pose, &joints, uv_sets, source).map_err(in_file)?;
            Ok(geometry
                .map(|geometry| geometry.build(source.reading))
                .transpose()?
                .flatten()
                .map(|mesh| (mesh, material)))
        };
        let primitives = &item(&source.document.meshes, pose.mesh, "mesh").map_err(in_file)?.primitives;
        let built: Vec<Result<Option<Built>, Error>> = primitives.par_iter().map(build).collect();
        built.into_iter().filter_map(Result::transpose).collect()
    };
    // Collecting straight into a `Result` would report whichever fault a thread met first.
    poses.par_iter().map(build_pose).collect::<Vec<_>>().into_iter().collect()
}

fn dress(meshes: Vec<Vec<Built>>, materials: &HashMap<usize, Arc<Material>>) -> Vec<Vec<Part>> {
    let part = |(mesh, material): Built| super::part(mesh, material.and_then(|number| materials.get(&number).cloned()));
    meshes.into_iter().map(|built| built.into_iter().map(part).collect()).collect()
}

/// The parts of every copy, and the origin that was taken from their places.
fn place(mut copies: Vec<(usize, DAffine3)>, parts_of_poses: &[Vec<Part>], reading: &Reading) -> (Vec<Part>, DVec3) {
    let corners = |&(pose, transform): &(usize, DAffine3)| {
        let corners = parts_of_poses[pose].iter().flat_map(|part| part.mesh.bounds().corners());
        corners.map(move |corner| transform.transform_point3(corner.as_dvec3()))
    };
    // A scale of zero is how a node is hidden.
    copies.retain(|(_, transform)| transform.matrix3 != glam::DMat3::ZERO);
    let count = copies.len();
    copies.retain(|copy| copy.1.as_affine3a().is_finite() && corners(copy).all(|corner| corner.as_vec3().is_finite()));
    reading.warn(Problem::DroppedElement, count - copies.len(), "a node's transform is not finite");
    let origin = origin::of(copies.iter().flat_map(corners));
    let parts = copies.iter().flat_map(|&(pose, transform)| {
        let transform = (DAffine3::from_translation(-origin) * transform).as_affine3a();
        parts_of_poses[pose].iter().map(move |part| Part { transform, ..part.clone() })
    });
    (parts.collect(), origin)
}

/// The value of a field that may hold only certain words or numbers.
fn known<T: Clone>(value: &gltf::json::validation::Checked<T>, field: &str) -> Result<T, Cause> {
    match value {
        gltf::json::validation::Checked::Valid(value) => Ok(value.clone()),
        gltf::json::validation::Checked::Invalid => {
            Err(Cause::Invalid(format!("a `{field}` has a value that glTF does not define")))
        }
    }
}
