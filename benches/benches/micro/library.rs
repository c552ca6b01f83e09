//! The calls that a program makes for each picture.

use anyhow::Result;
use criterion::{Criterion, SamplingMode};
use rastile::{
    Image, Mesh, Renderer, Scene, Shot, Vertices,
    formats::{self, LoadedScene, PictureFormat},
    shapes,
};

const DRAWS: &str = "the suite can be drawn";

pub(crate) fn run(criterion: &mut Criterion) -> Result<()> {
    let LoadedScene { scene, shot, .. } = &rastile_benches::load("thumbnail")?;
    let (mut renderer, mut group) = (Renderer::new(), criterion.benchmark_group("call"));
    let mut image = renderer.render(scene, shot)?;
    group.sampling_mode(SamplingMode::Flat);
    group.bench_function("render-with-a-new-renderer", |bencher| {
        bencher.iter(|| Renderer::new().render(scene, shot).expect(DRAWS));
    });
    group.bench_function("render", |bencher| bencher.iter(|| renderer.render(scene, shot).expect(DRAWS)));
    for (name, profiling) in [("render-into-profiled", true), ("render-into", false)] {
        renderer.set_profiling(profiling);
        group.bench_function(name, |bencher| {
            bencher.iter(|| renderer.render_into(scene, shot, image.pixels_mut()).expect(DRAWS));
        });
    }
    let empty = Scene::default();
    group.bench_function("render-nothing", |bencher| bencher.iter(|| renderer.render(&empty, shot).expect(DRAWS)));
    group.bench_function("geometry", |bencher| bencher.iter(|| renderer.geometry(scene, shot).expect(DRAWS)));
    group.bench_function("framing", |bencher| bencher.iter(|| Shot::framing(scene, shot.size.x, shot.size.y)));
    group.bench_function("encode-png", |bencher| {
        bencher.iter(|| {
            formats::encode_picture(image.pixels().as_flattened(), shot.size, PictureFormat::Png).expect("it fits")
        });
    });
    let ball = shapes::sphere(446);
    let (positions, indices) = (Vec::from_iter(ball.positions()), Vec::from_iter(ball.primitives().flatten().copied()));
    let mut mesh = Mesh::triangles(&positions[..]).indices(indices).deformable().build()?;
    group.bench_function("with-100000-vertices", |bencher| {
        bencher.iter(|| mesh = mesh.with_vertices(&Vertices::new(&positions)).expect("they are the mesh's own"));
    });
    group.finish();

    let mut group = criterion.benchmark_group("frame");
    group.sampling_mode(SamplingMode::Flat);
    for name in rastile_benches::suite()? {
        let LoadedScene { scene, shot, .. } = &rastile_benches::load(&name)?;
        let mut image = Image::new(shot.size);
        group.bench_function(name.display().to_string(), |bencher| {
            bencher.iter(|| renderer.render_into(scene, shot, image.pixels_mut()).expect(DRAWS));
        });
    }
    group.finish();
    Ok(())
}
