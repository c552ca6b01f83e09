//! Files, sequences and batches, through the public API, as a program would use them.

mod archives;
mod batches;
mod collada;
mod compression;
mod convert;
mod damage;
mod faces;
mod fbx;
mod framing;
mod gltf;
mod gltf_materials;
mod images;
mod in_memory;
mod large;
mod mtl;
mod obj;
mod off_and_xyz;
mod paths;
mod pictures;
mod ply;
mod recognition;
mod rigs;
mod scene_files;
mod sequences;
mod stl;
mod stored;
mod three_mf;

use std::path::PathBuf;

use image::{Rgba, RgbaImage};
use proptest::test_runner::{Config, RngSeed};
use rastile::{
    Renderer,
    formats::{AssetCache, LoadedModel, LoadedScene, Problem, SceneFile, load_model},
    glam::{UVec2, Vec3, Vec4},
    studio::Overrides,
};
use tempfile::TempDir;

/// An empty folder for a model and its companions.
struct Folder(TempDir);

impl Folder {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, contents).unwrap();
        path
    }

    #[track_caller]
    fn load(&self, name: &str, contents: impl AsRef<[u8]>) -> LoadedModel {
        load_model(self.write(name, contents)).unwrap()
    }
}

/// A model that must load with no warning.
#[track_caller]
fn clean(name: &str, contents: impl AsRef<[u8]>) -> LoadedModel {
    let model = Folder::new().load(name, contents);
    assert_eq!(model.warnings, []);
    model
}

/// Checks that a model is refused with a message that holds its name and `expected`.
#[track_caller]
fn assert_refused(name: &str, contents: impl AsRef<[u8]>, expected: &str) {
    let message = load_model(Folder::new().write(name, contents)).unwrap_err().to_string();
    assert!(message.contains(name) && message.contains(expected) && !message.contains('\n'), "{message}");
}

fn problems(model: &LoadedModel) -> Vec<Problem> {
    model.warnings.iter().map(|warning| warning.problem).collect()
}

/// Every primitive's corners in the file's own coordinates, rounded to thousandths, in an order that ignores the mesh's.
fn primitives(model: &LoadedModel) -> Vec<Vec<[i64; 3]>> {
    let mut all = Vec::new();
    for part in &model.model.parts {
        let place = |position| (part.transform.transform_point3(position).as_dvec3() + model.origin) * 1000.0;
        let positions: Vec<_> =
            part.mesh.positions().map(|position| place(position).round().as_i64vec3().to_array()).collect();
        for corners in part.mesh.primitives() {
            let mut corners: Vec<_> = corners.iter().map(|&vertex| positions[vertex as usize]).collect();
            let least = (0..corners.len()).min_by_key(|&at| [&corners[at..], &corners[..at]].concat()).unwrap();
            corners.rotate_left(least);
            all.push(corners);
        }
    }
    all.sort();
    all
}

/// What [`primitives`] gives for the triangle from the origin to X and Y.
fn unit_triangle() -> Vec<Vec<[i64; 3]>> {
    vec![vec![[0, 0, 0], [1000, 0, 0], [0, 1000, 0]]]
}

/// The colours of every part's vertices, as sRGB levels, in order and each once.
fn vertex_colors(model: &LoadedModel) -> Vec<[u8; 3]> {
    let colors = model.model.parts.iter().filter_map(|part| part.mesh.colors()).flatten();
    Vec::from_iter(std::collections::BTreeSet::from_iter(colors.map(|color| levels(color.truncate()))))
}

/// A linear colour as sRGB levels.
fn levels(color: Vec3) -> [u8; 3] {
    color.to_array().map(|channel| (rastile_math::color::linear_to_srgb(channel) * 255.0).round() as u8)
}

/// The normals of the first part at a position.
fn normals_at(model: &LoadedModel, position: Vec3) -> Vec<Vec3> {
    let mesh = &model.model.parts[0].mesh;
    mesh.positions().zip(mesh.normals().unwrap()).filter(|&(at, _)| at == position).map(|(_, normal)| normal).collect()
}

/// A model with the default look but no ground, in a small picture with a clear background.
fn staged(model: PathBuf, overrides: Overrides) -> LoadedScene {
    let size = overrides.size.or(Some(UVec2::splat(64)));
    let overrides =
        Overrides { size, background: Some(Vec4::ZERO), ground: overrides.ground.or(Some(false)), ..overrides };
    SceneFile::open(model).unwrap().with(&overrides).load(&AssetCache::default()).unwrap()
}

fn picture(loaded: &LoadedScene) -> RgbaImage {
    let pixels = Renderer::new().render(&loaded.scene, &loaded.shot).unwrap().pixels().as_flattened().to_vec();
    RgbaImage::from_raw(loaded.shot.size.x, loaded.shot.size.y, pixels).unwrap()
}

/// Checks that two models give the same picture, and that it is not empty.
#[track_caller]
fn assert_same_picture(model: PathBuf, clean: PathBuf) {
    let [ours, theirs] = [model, clean].map(|model| picture(&staged(model, Overrides::default())));
    let differing = ours.iter().zip(theirs.iter()).filter(|(ours, theirs)| ours.abs_diff(**theirs) > 3).count();
    let covered = theirs.pixels().filter(|pixel| pixel[3] > 0).count();
    assert!(covered > 200 && differing < covered / 50, "{differing} values differ in {covered} pixels");
}

/// A PNG file of one row.
fn png(texels: &[[u8; 4]]) -> Vec<u8> {
    let mut file = std::io::Cursor::new(Vec::new());
    let image = RgbaImage::from_fn(texels.len() as u32, 1, |x, _| Rgba(texels[x as usize]));
    image.write_to(&mut file, image::ImageFormat::Png).unwrap();
    file.into_inner()
}

fn utf16(text: &str) -> Vec<u8> {
    "\u{feff}".encode_utf16().chain(text.encode_utf16()).flat_map(u16::to_le_bytes).collect()
}

/// The same cases on every run.
fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}
