//! Times whole jobs of `rastile render`, from a new process to its last file, on models that are made here.

use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, ensure};
use clap::Parser;
use rastile::{
    Material, Mesh, Model,
    formats::{PictureFormat, encode_picture, write_glb},
    glam::{UVec2, Vec2, Vec3},
    shapes,
};
use rastile_benches::files;

/// Each job's name and its arguments.
const JOBS: [(&str, &str); 12] = [
    ("OBJ, 6,000 triangles and a 1,024² PNG", "small/0.obj --size 512 -o out/a.png"),
    ("OBJ, 6,000 triangles and a 4,096² JPEG", "photo.obj --size 256 -o out/a.png"),
    ("OBJ with normals, 200,000 triangles", "scan.obj --size 512 -o out/a.png"),
    ("OBJ, 1 million triangles", "million.obj --size 512 -o out/a.png"),
    ("PLY, 1 million triangles", "million.ply --size 512 -o out/a.png"),
    ("GLB, 1 million triangles", "million.glb --size 512 -o out/a.png"),
    ("STL, 1 million triangles", "million.stl --size 512 -o out/a.png"),
    ("STL, 10 million triangles", "huge.stl --size 512 -o out/a.png"),
    ("100 thumbnails of the first model", "small --size 256 -o out/{model}.png"),
    ("its turntable of 30 PNG files", "small/0.obj --size 512 --turntable 30 -o out/{frame}.png"),
    ("the same as a GIF", "small/0.obj --size 512 --turntable 30 -o out/a.gif"),
    (
        "30 views with depth and normals",
        "small/0.obj --size 512 --views 30 -o out/{frame}.png --depth out/d{frame}.npy --normals out/n{frame}.npy",
    ),
];

/// Times whole jobs, and prints a table with a column for each binary.
#[derive(Parser)]
struct Arguments {
    /// The builds of `rastile` to compare
    #[arg(required = true)]
    binaries: Vec<PathBuf>,
    /// Run each job this often, and keep its best time
    #[arg(long, default_value_t = 3)]
    rounds: u32,
}

fn main() -> Result<()> {
    let Arguments { binaries, rounds } = Arguments::parse();
    let located = |binary: &PathBuf| binary.canonicalize().with_context(|| binary.display().to_string());
    let programs: Vec<PathBuf> = binaries.iter().map(located).collect::<Result<_>>()?;
    let folder = tempfile::tempdir()?;
    write_inputs(folder.path())?;
    let names: String = binaries.iter().map(|binary| format!(" {} |", binary.display())).collect();
    println!("| job |{names}\n|{}", " --- |".repeat(1 + binaries.len()));
    for (name, arguments) in JOBS {
        let mut row = format!("| {name} |");
        for program in &programs {
            // Watching the memory takes time, so it has a run of its own, which also warms the caches.
            let (_, kilobytes) = run(program, arguments, folder.path(), true)?;
            let times = (0..rounds).map(|_| Ok(run(program, arguments, folder.path(), false)?.0));
            let best = times.collect::<Result<Vec<_>>>()?.into_iter().min().unwrap_or_default();
            row += &format!(" {} ms, {} MB |", best.as_millis(), kilobytes * 1024 / 1_000_000);
        }
        println!("{row}");
    }
    Ok(())
}

/// A job's wall time and, on Linux and if it is watched, its peak memory in kilobytes.
fn run(program: &Path, arguments: &str, folder: &Path, is_watched: bool) -> Result<(Duration, u64)> {
    let start = Instant::now();
    let mut child = Command::new(program).arg("render").args(arguments.split(' ')).current_dir(folder).spawn()?;
    let mut peak = 0;
    while is_watched && child.try_wait()?.is_none() {
        let status = fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap_or_default();
        let line = status.lines().find_map(|line| line.strip_prefix("VmHWM:"));
        peak = line.and_then(|line| line.split_whitespace().next()?.parse().ok()).unwrap_or(peak);
    }
    ensure!(child.wait()?.success(), "{} render {arguments} failed", program.display());
    let time = start.elapsed();
    fs::remove_dir_all(folder.join("out"))?;
    Ok((time, peak))
}

fn write_inputs(folder: &Path) -> Result<()> {
    let write = |name: &str, bytes: &[u8]| fs::write(folder.join(name), bytes);
    let small = files::obj(&bumpy_ball(6_000)?, true)?;
    let write_textured = |stem: &str, ending: &str, image: &[u8]| {
        let name = stem.trim_start_matches("small/");
        write(&format!("{stem}.{ending}"), image)?;
        write(&format!("{stem}.mtl"), format!("newmtl skin\nKd 1 1 1\nmap_Kd {name}.{ending}\n").as_bytes())?;
        write(&format!("{stem}.obj"), &[format!("mtllib {name}.mtl\nusemtl skin\n").as_bytes(), &small].concat())
    };
    fs::create_dir(folder.join("small"))?;
    let png = marble(1024, PictureFormat::Png)?;
    (0..100).try_for_each(|number| write_textured(&format!("small/{number}"), "png", &png))?;
    write_textured("photo", "jpg", &marble(4096, PictureFormat::Jpeg)?)?;
    write("scan.obj", &files::obj(&bumpy_ball(200_000)?, true)?)?;
    write("huge.stl", &files::stl(&bumpy_ball(10_000_000)?))?;
    let million = bumpy_ball(1_000_000)?;
    write("million.obj", &files::obj(&million, false)?)?;
    write("million.ply", &files::ply(&million))?;
    write("million.stl", &files::stl(&million))?;
    Ok(write_glb(folder.join("million.glb"), &Model::new(million, Material::default()).into())?)
}

/// A ball of about so many triangles, with bumps that hide each other.
fn bumpy_ball(triangles: u32) -> Result<Mesh> {
    let ball = shapes::sphere(triangles.isqrt().next_multiple_of(2));
    let bumped = |point: Vec3| point + 0.08 * (9.0 * Vec3::new(point.y, point.z, point.x)).map(f32::sin);
    let positions = Vec::from_iter(ball.positions().map(bumped));
    let indices = Vec::from_iter(ball.primitives().flatten().copied());
    Ok(Mesh::triangles(positions).indices(indices).uvs(Vec::from_iter(ball.uvs().into_iter().flatten())).build()?)
}

/// An image with smooth veins and a fine grain, which compresses about as a photograph does.
fn marble(side: u32, format: PictureFormat) -> Result<Vec<u8>> {
    let texel = |number: u32| {
        let place = 40.0 / side as f32 * Vec2::new((number % side) as f32, (number / side) as f32);
        let vein = 80.0 * (place.x + 2.0 * place.y.sin()).sin();
        let grain = (number.wrapping_mul(number).wrapping_mul(0x9e37_79b9) >> 29) as f32;
        [160.0 + vein + grain, 130.0 + vein + grain, 100.0 + grain, 255.0].map(|level| level as u8)
    };
    Ok(encode_picture(&Vec::from_iter((0..side * side).flat_map(texel)), UVec2::splat(side), format)?)
}
