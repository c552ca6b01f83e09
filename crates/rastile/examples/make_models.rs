//! Writes the project's sample models to `assets/models`: a textured knot as OBJ, and a bracket as STL.

use std::{error::Error, f32::consts::TAU, fmt::Write, fs};

use rastile::{
    Image,
    glam::{Vec2, Vec3, uvec2, vec3},
};

fn main() -> Result<(), Box<dyn Error>> {
    fs::create_dir_all("assets/models")?;
    fs::write("assets/models/knot.obj", knot()?)?;
    fs::write("assets/models/knot.mtl", "newmtl rope\nKd 1 1 1\nKs 0.35 0.35 0.35\nNs 70\nmap_Kd knot.png\n")?;
    stripes().save("assets/models/knot.png")?;
    fs::write("assets/models/bracket.stl", binary_stl(&bracket()))?;
    Ok(())
}

/// A tube of quads around a trefoil.
fn knot() -> Result<String, std::fmt::Error> {
    const ALONG: usize = 168;
    const AROUND: usize = 20;
    const RADIUS: f32 = 0.5;
    const STRIPE_REPEATS: f32 = 12.0;
    let curve = |t: f32| vec3(t.sin() + 2.0 * (2.0 * t).sin(), t.cos() - 2.0 * (2.0 * t).cos(), -(3.0 * t).sin());
    let mut text = String::from("mtllib knot.mtl\nusemtl rope\n");
    for (ring, step) in (0..=ALONG).flat_map(|ring| (0..=AROUND).map(move |step| (ring, step))) {
        let (t, angle) = (TAU * (ring % ALONG) as f32 / ALONG as f32, TAU * (step % AROUND) as f32 / AROUND as f32);
        let forward = (curve(t + 0.01) - curve(t - 0.01)).normalize();
        let side = forward.cross(Vec3::Z).normalize();
        let normal = side * angle.cos() + forward.cross(side) * angle.sin();
        let (position, u) = (curve(t) + normal * RADIUS, STRIPE_REPEATS * ring as f32 / ALONG as f32);
        writeln!(text, "v {:.3} {:.3} {:.3}", position.x, position.y, position.z)?;
        writeln!(text, "vn {:.2} {:.2} {:.2}", normal.x, normal.y, normal.z)?;
        writeln!(text, "vt {u:.3} {:.2}", step as f32 / AROUND as f32)?;
    }
    for first in (0..ALONG).flat_map(|ring| (0..AROUND).map(move |step| 1 + ring * (AROUND + 1) + step)) {
        let corners = [first, first + 1, first + AROUND + 2, first + AROUND + 1].map(|at| format!("{at}/{at}/{at}"));
        writeln!(text, "f {}", corners.join(" "))?;
    }
    Ok(text)
}

/// Diagonal stripes that wind around the tube.
fn stripes() -> Image {
    const SIDE: usize = 256;
    const COLORS: [Vec3; 4] =
        [vec3(232., 96., 36.), vec3(246., 232., 204.), vec3(24., 128., 144.), vec3(246., 232., 204.)];
    const WIDTH: usize = SIDE / COLORS.len();
    let mut image = Image::new(uvec2(SIDE as u32, SIDE as u32));
    for (index, pixel) in image.pixels_mut().iter_mut().enumerate() {
        let color_at = |offset: usize| COLORS[(index % SIDE + index / SIDE + offset) / WIDTH % COLORS.len()];
        let softened = (color_at(0) + 2.0 * color_at(1) + color_at(2)) / 4.0;
        *pixel = softened.extend(255.0).as_u8vec4().into();
    }
    image
}

/// Two square plates at a right angle, each with a round hole. Z is up.
fn bracket() -> Vec<[Vec3; 3]> {
    const THICKNESS: f32 = 6.0;
    let base = plate(9.0, THICKNESS);
    let stand_up = |point: Vec3| vec3(point.x, 20.0 - point.z, point.y + 20.0 + THICKNESS);
    let upright = plate(13.0, THICKNESS).into_iter().map(|triangle| triangle.map(stand_up));
    base.into_iter().chain(upright).collect()
}

/// A plate 40 units a side, lying on z = 0.
fn plate(hole_radius: f32, thickness: f32) -> Vec<[Vec3; 3]> {
    const STEPS: usize = 48;
    let section = |step: usize| {
        let direction = Vec2::from_angle(TAU * (step % STEPS) as f32 / STEPS as f32);
        let (inner, outer) =
            (direction * hole_radius, (20.0 * direction / direction.abs().max_element() * 1e3).round() / 1e3);
        [inner.extend(0.0), inner.extend(thickness), outer.extend(thickness), outer.extend(0.0)]
    };
    let quads =
        (0..STEPS).flat_map(|step| (0..4).map(move |side| (section(step), section(step + 1), side, (side + 1) % 4)));
    quads
        .flat_map(|(here, next, from, to)| [[here[from], here[to], next[to]], [here[from], next[to], next[from]]])
        .collect()
}

fn binary_stl(triangles: &[[Vec3; 3]]) -> Vec<u8> {
    let mut file = format!("{:80}", "A bracket, in millimetres").into_bytes();
    file.extend((triangles.len() as u32).to_le_bytes());
    for &[a, b, c] in triangles {
        let normal = (b - a).cross(c - a).normalize();
        file.extend([normal, a, b, c].iter().flat_map(Vec3::to_array).flat_map(f32::to_le_bytes));
        file.extend([0; 2]);
    }
    file
}
