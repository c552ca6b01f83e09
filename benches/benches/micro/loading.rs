//! From files and arrays to a scene that can be drawn.

use anyhow::Result;
use criterion::{BatchSize, Criterion, SamplingMode, Throughput};
use rastile::{
    Mesh, Texture, TextureKind, formats,
    glam::{UVec2, Vec3},
    shapes,
};
use rastile_benches::files;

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
    for (ending, bytes) in [("obj", files::obj(&sphere, true)?), ("stl", files::stl(&sphere))] {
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
