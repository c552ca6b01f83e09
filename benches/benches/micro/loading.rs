//! From files and arrays to a scene that can be drawn.

use std::io::Write;

use anyhow::Result;
use criterion::{BatchSize, Criterion, SamplingMode, Throughput};
use rastile::{
    Mesh, Texture, TextureKind, formats,
    glam::{UVec2, Vec3},
    shapes,
};

/// 65,024 triangles.
const SPHERE_SLICES: u32 = 256;
const TEXTURE_SIDE: u32 = 1024;

pub(crate) fn run(criterion: &mut Criterion) -> Result<()> {
    let (folder, sphere) = (tempfile::tempdir()?, shapes::sphere(SPHERE_SLICES));
    let positions: Vec<Vec3> = sphere.positions().collect();
    let indices: Vec<u32> = sphere.primitives().flatten().copied().collect();
    let mut group = criterion.benchmark_group("load");
    group.sampling_mode(SamplingMode::Flat).throughput(Throughput::Elements(sphere.primitive_count() as u64));

    let without_normals = || Mesh::triangles(positions.clone()).indices(indices.clone());
    group.bench_function("mesh", |bencher| {
        let with_normals = || without_normals().normals(positions.clone());
        bencher.iter_batched(with_normals, |builder| builder.build().expect("it is a sphere"), BatchSize::LargeInput);
    });
    group.bench_function("mesh-and-normals", |bencher| {
        bencher.iter_batched(
            without_normals,
            |builder| builder.build().expect("it is a sphere"),
            BatchSize::LargeInput,
        );
    });
    for (ending, bytes) in [("obj", obj(&positions, &indices)?), ("stl", stl(&positions, &indices))] {
        let path = folder.path().join("sphere").with_extension(ending);
        std::fs::write(&path, bytes)?;
        group.bench_function(ending, |bencher| {
            bencher.iter(|| formats::load_model(&path).expect("it was just written"));
        });
    }

    let texels = Texture::from_fn(TEXTURE_SIDE, TEXTURE_SIDE, TextureKind::Color, |x, y| {
        [x as u8, y as u8, (x ^ y) as u8, u8::MAX]
    });
    let (texels, path) = (texels?.to_rgba(), folder.path().join("texture.png"));
    std::fs::write(&path, formats::encode_picture(&texels, UVec2::splat(TEXTURE_SIDE), formats::PictureFormat::Png)?)?;
    group.throughput(Throughput::Elements(TEXTURE_SIDE.pow(2).into()));
    group.bench_function("mip-levels", |bencher| {
        bencher.iter(|| Texture::from_rgba(TEXTURE_SIDE, TEXTURE_SIDE, &texels, TextureKind::Color).expect("it fits"));
    });
    group.bench_function("png", |bencher| {
        bencher.iter(|| formats::load_texture(&path, TextureKind::Color).expect("it was just written"));
    });

    group.throughput(Throughput::Elements(rastile_benches::load("many-objects")?.scene.objects.len() as u64));
    group.bench_function("scene-file", |bencher| {
        bencher.iter(|| rastile_benches::load("many-objects").expect("it loaded"));
    });
    group.finish();
    Ok(())
}

/// On a unit sphere, a position is its own normal.
fn obj(positions: &[Vec3], indices: &[u32]) -> Result<Vec<u8>> {
    let mut file = Vec::new();
    for [x, y, z] in positions.iter().map(Vec3::to_array) {
        writeln!(file, "v {x:.6} {y:.6} {z:.6}\nvn {x:.6} {y:.6} {z:.6}")?;
    }
    for [a, b, c] in indices.as_chunks().0.iter().map(|corners: &[u32; 3]| corners.map(|index| index + 1)) {
        writeln!(file, "f {a}//{a} {b}//{b} {c}//{c}")?;
    }
    Ok(file)
}

/// A binary STL file: a header, a count, and for each triangle a normal, its corners and two spare bytes.
fn stl(positions: &[Vec3], indices: &[u32]) -> Vec<u8> {
    const HEADER_BYTES: usize = 80;
    let (triangles, mut file) = (indices.as_chunks::<3>().0, vec![0; HEADER_BYTES]);
    file.extend((triangles.len() as u32).to_le_bytes());
    for corners in triangles {
        let vectors = [Vec3::ZERO].into_iter().chain(corners.map(|index| positions[index as usize]));
        file.extend(vectors.flat_map(|vector| vector.to_array()).flat_map(f32::to_le_bytes).chain([0; 2]));
    }
    file
}
