//! The views that colour what the renderer reports: each pixel's depth, normal and primitive, and each primitive's fate.

use glam::{DMat3, DVec2, DVec3, UVec2, Vec2, Vec3};
use rastile_math::{View, grid::Samples};
use rastile_renderer::{Error, Fate, FrameCensus, Geometry, Image, Renderer};
use rastile_scene::{
    Camera, Cull, Edges, Framing, LightKind, Material, Object, Part, Projection, Scene, Shot, Topology, UvSet,
    prepared::{Meshlet, Meshlets, PackedVertex, PrimitiveId},
};
use rayon::prelude::*;

use super::DebugPicture;
use crate::{
    overlay::{
        Canvas, Key, Legend,
        color::{self, ACCENT, BACKDROP, Color, OPAQUE},
    },
    text::grouped,
};

/// For a surface of which a view has nothing to say.
const NEUTRAL: Color = 0x7b8190;

/// What a shot sees.
struct Seen {
    geometry: Geometry,
    primitives: Vec<Option<PrimitiveId>>,
    view: View,
}

impl Seen {
    fn find(renderer: &mut Renderer, scene: &Scene, shot: &Shot) -> Result<Self, Error> {
        let (geometry, primitives) = renderer.primitives(scene, shot)?;
        Ok(Self { geometry, primitives, view: shot.camera.view(shot.size, scene.bounds())? })
    }

    /// A picture with a colour for each pixel that shows a primitive.
    fn painted(&self, renderer: &Renderer, color_of: &(dyn Fn(usize, PrimitiveId) -> Color + Sync)) -> Image {
        const PIXELS_PER_TASK: usize = 1 << 12;
        let mut image = Image::new(self.geometry.size);
        let pixels = image.pixels_mut().par_iter_mut().zip(&self.primitives).enumerate().with_min_len(PIXELS_PER_TASK);
        renderer.install(|| {
            pixels.for_each(|(index, (pixel, primitive))| {
                *pixel = color::rgba(primitive.map_or(BACKDROP, |own| color_of(index, own)));
            });
        });
        image
    }

    /// The same, darker where a surface turns away from the eye, so that shapes show.
    fn shaded(&self, renderer: &Renderer, color_of: &(dyn Fn(usize, PrimitiveId) -> Color + Sync)) -> Image {
        const MOST_DARKENING: f32 = 130.0;
        self.painted(renderer, &|index, primitive| {
            let normal = self.geometry.normals[index];
            let facing = if normal == Vec3::ZERO { 1.0 } else { (self.view.rotation * normal).z.abs() };
            color::mix(color_of(index, primitive), OPAQUE, (MOST_DARKENING * (1.0 - facing)) as u8)
        })
    }
}

fn picture(image: Image, title: &str, key: Key, notes: &'static str) -> DebugPicture {
    DebugPicture { image, legend: Legend { title: title.to_owned(), key, notes } }
}

fn part_of(scene: &Scene, primitive: PrimitiveId) -> (&Object, &Part) {
    let object = &scene.objects[primitive.part.object as usize];
    (object, &object.model.parts[primitive.part.part()])
}

/// The scene without the lines of a wireframe, so that every primitive is one of its meshes' own.
fn solid(scene: &Scene) -> Scene {
    Scene { edges: Edges::Hidden, ..scene.clone() }
}

pub(super) fn depth(renderer: &mut Renderer, scene: &Scene, shot: &Shot) -> Result<DebugPicture, Error> {
    const FARTHEST_GREY: f32 = 0.2;
    let grey = |share: f32| color::pack(Vec3::splat(1.0 - (1.0 - FARTHEST_GREY) * share));
    let seen = Seen::find(renderer, scene, shot)?;
    let depths = &seen.geometry.depth;
    let covered = depths.iter().zip(&seen.primitives).filter_map(|(&depth, primitive)| primitive.and(Some([depth; 2])));
    let [near, far] = covered.reduce(|[near, far], [depth, _]| [near.min(depth), far.max(depth)]).unwrap_or_default();
    let image = seen.painted(renderer, &|index, _| grey((depths[index] - near) / (far - near).max(f32::MIN_POSITIVE)));
    Ok(picture(image, "Depth along the view's axis", Key::Ramp(grey, [near, far].map(crate::text::rounded)), ""))
}

pub(super) fn normals(renderer: &mut Renderer, scene: &Scene, shot: &Shot) -> Result<DebugPicture, Error> {
    let color_of = |normal: Vec3| color::pack(normal * 0.5 + 0.5);
    let seen = Seen::find(renderer, scene, shot)?;
    let image = seen.painted(renderer, &|index, _| color_of(seen.geometry.normals[index]));
    Ok(picture(
        image,
        "Normals in the world",
        Key::labelled(Vec3::AXES.map(color_of).into_iter().zip(["+X", "+Y", "+Z"])),
        "",
    ))
}

pub(super) fn meshlets(renderer: &mut Renderer, scene: &Scene, shot: &Shot) -> Result<DebugPicture, Error> {
    let scene = &solid(scene);
    let image = Seen::find(renderer, scene, shot)?.shaded(renderer, &|_, primitive| {
        let meshlet = Meshlet::holding(&Meshlets::of(&part_of(scene, primitive).1.mesh).list, primitive.index);
        color::hue(meshlet + primitive.part.hash())
    });
    let notes = "Each patch of colour has up to 128 triangles,\nwhich are culled and transformed together";
    Ok(picture(image, "Meshlets", Key::Swatches(Vec::new()), notes))
}

/// A colour and a label for some fates.
type FateClass = (Color, &'static str, &'static [Fate]);

fn by_fate(seen: &Seen, renderer: &Renderer, census: &FrameCensus, classes: &[FateClass]) -> (Image, Key) {
    let colors =
        Fate::ALL.map(|fate| classes.iter().find(|class| class.2.contains(&fate)).map_or(NEUTRAL, |class| class.0));
    let swatch = |&(color, label, fates): &FateClass| {
        (color, label.to_owned(), grouped(fates.iter().map(|&fate| census.camera[fate]).sum()))
    };
    let image = seen.shaded(renderer, &|_, primitive| colors[census.fate(primitive) as usize]);
    (image, Key::Swatches(classes.iter().map(swatch).collect()))
}

pub(super) fn triangle_size(renderer: &mut Renderer, scene: &Scene, shot: &Shot) -> Result<DebugPicture, Error> {
    const CLASSES: [FateClass; 4] = [
        (0xffc857, "micro: binned as samples", &[Fate::Micro]),
        (0x4fd6b0, "small: binned as 4×4 blocks", &[Fate::Small]),
        (0x58a6ff, "large: binned to tiles", &[Fate::Large]),
        (0xf778ba, "clipped, then large", &[Fate::Clipped]),
    ];
    // The classes are those of the samples that the picture below has, so that each triangle in it has one.
    let (scene, shot) = (&solid(scene), &Shot { samples: Samples::One, ..*shot });
    let census = renderer.census(scene, shot)?;
    let (image, key) = by_fate(&Seen::find(renderer, scene, shot)?, renderer, &census, &CLASSES);
    Ok(picture(image, "Triangles by their size on the screen", key, ""))
}

pub(super) fn culling(
    renderer: &mut Renderer,
    scene: &Scene,
    frozen: &Shot,
    shot: &Shot,
) -> Result<DebugPicture, Error> {
    const CLASSES: [FateClass; 5] = [
        (0x4fd6b0, "reached the bins", &[Fate::Clipped, Fate::Micro, Fate::Small, Fate::Large]),
        (0xf0605a, "faced away", &[Fate::FacingAway]),
        (0xffc857, "lay between the samples", &[Fate::WithoutSamples]),
        (0x6f8cff, "hidden behind others", &[Fate::Hidden]),
        (NEUTRAL, "outside the view", &[Fate::OutsideView]),
    ];
    let scene = &solid(scene);
    let census = renderer.census(scene, frozen)?;
    let mut both_sides =
        super::terms::dressed(scene, |material| Material { cull: Some(Cull::None), ..material.clone() });
    both_sides.lights.clear();
    let seen = Seen::find(renderer, &both_sides, shot)?;
    let (mut image, key) = by_fate(&seen, renderer, &census, &CLASSES);

    let view = frozen.camera.view(frozen.size, scene.bounds())?;
    let reach = frozen.camera.eye.distance(frozen.camera.target);
    let corners = [Vec2::ZERO, Vec2::X, Vec2::ONE, Vec2::Y].map(|corner| corner * frozen.size.as_vec2());
    let canvas = &mut Canvas::on_image(&mut image);
    for (index, &corner) in corners.iter().enumerate() {
        let [near, far] = [0.0, reach].map(|distance| view.world_point(corner, distance));
        for end in [near, view.world_point(corners[(index + 1) % corners.len()], reach)] {
            canvas.line_in_view(&seen.view, [far, end], 1.0, ACCENT);
        }
    }
    Ok(picture(image, "What the frozen camera did with each triangle", key, "The lines are the edges of its view"))
}

pub(super) fn mip_level(renderer: &mut Renderer, scene: &Scene, shot: &Shot) -> Result<DebugPicture, Error> {
    const COLORS: [Color; 7] = [0x6f8cff, 0x4fd6b0, 0xa5e05a, 0xffe066, 0xffa657, 0xf0605a, 0xc86bdc];
    let scene = &solid(scene);
    let seen = Seen::find(renderer, scene, shot)?;
    let image = seen.shaded(renderer, &|index, primitive| {
        let pixel = UVec2::new(index as u32 % shot.size.x, index as u32 / shot.size.x).as_dvec2() + 0.5;
        let level = texels_per_pixel(scene, primitive, &seen.view, pixel).map(libm::log2);
        level.map_or(NEUTRAL, |level| COLORS[((level + 1.0).max(0.0) as usize).min(COLORS.len() - 1)])
    });
    let labels = ["0, magnified", "0 to 1", "1 to 2", "2 to 3", "3 to 4", "4 to 5", "5 or more"];
    let key = Key::labelled(COLORS.into_iter().zip(labels).chain([(NEUTRAL, "no colour map")]));
    Ok(picture(image, "Mip level of the colour map", key, "Each level has half the width of the last"))
}

/// The longer of the two steps across the colour map that a step of one pixel makes, as trilinear filtering finds it.
fn texels_per_pixel(scene: &Scene, primitive: PrimitiveId, view: &View, pixel: DVec2) -> Option<f64> {
    let (object, part) = part_of(scene, primitive);
    let map = part.material.diffuse_map.as_ref().filter(|_| part.mesh.topology() == Topology::Triangles)?;
    let (corners, vertices) = PackedVertex::of(&part.mesh);
    let corners = corners[primitive.index as usize].map(|vertex| vertex as usize);
    let second_set = part.mesh.extras().filter(|_| map.uv_set == UvSet::Second);
    let texels = corners.map(|vertex| {
        let uv = second_set.map_or(vertices[vertex].uv(), |extras| extras[vertex].truncate().truncate());
        (map.transform.transform_point2(uv) * map.texture.size().as_vec2()).as_dvec2()
    });
    // A pixel's weights are those that mix the corners, as homogeneous pixels, into it (Olano and Greer 1997).
    let view_from_mesh = view.view_from_model(&(object.transform * part.transform));
    let [a, b, c] = corners.map(|vertex| {
        let point = view_from_mesh.transform_point3(vertices[vertex].position()).as_dvec3();
        let w = if view.lens.perspective { point.z } else { 1.0 };
        (point.truncate() * view.lens.focal.as_dvec2() + view.lens.center.as_dvec2() * w).extend(w)
    });
    let weights_from_pixel = DMat3::from_cols(b.cross(c), c.cross(a), a.cross(b)).transpose();
    let texel_at = |pixel: DVec2| {
        let weights: DVec3 = weights_from_pixel * pixel.extend(1.0);
        (texels[0] * weights.x + texels[1] * weights.y + texels[2] * weights.z) / weights.element_sum()
    };
    let here = texel_at(pixel);
    Some(texel_at(pixel + DVec2::X).distance(here).max(texel_at(pixel + DVec2::Y).distance(here)))
}

/// The light looks at the whole scene. The maps that shadows are drawn with cover only what the camera needs of this.
pub(super) fn shadow_map(renderer: &mut Renderer, scene: &Scene, shot: &Shot) -> Result<DebugPicture, Error> {
    const POINT_LIGHT_FOV: f32 = 90.0;
    let Some(light) = scene.lights.iter().find(|light| light.shadow.is_some()) else {
        let empty = depth(renderer, &Scene::default(), shot)?;
        return Ok(picture(empty.image, "Shadow map", Key::Swatches(Vec::new()), "No light throws a shadow"));
    };
    let looking = |way: Vec3| Framing::looking_from(-way.normalize_or(Vec3::NEG_Y), shot.camera.up);
    let from = |eye: Vec3, way: Vec3, fov: f32| {
        let (framing, distance) = (looking(way), eye.distance(scene.bounds().center_or_zero()).max(1.0));
        framing.camera_at(eye - framing.to_eye() * distance, distance, Projection::Perspective { fov })
    };
    let camera: Camera = match light.kind {
        LightKind::Directional { direction } => Framing { fov: None, ..looking(direction) }.camera(scene, shot.size),
        LightKind::Point { position, .. } => {
            from(position, scene.bounds().center_or_zero() - position, POINT_LIGHT_FOV)
        }
        LightKind::Spot { position, direction, cone: [_, outer], .. } => {
            from(position, direction, (2.0 * outer).clamp(1.0, 170.0))
        }
    };
    let casters =
        super::terms::dressed(&solid(scene), |material| Material { cull: Some(Cull::None), ..material.clone() });
    let DebugPicture { image, legend } = depth(renderer, &casters, &Shot { camera, ..*shot })?;
    Ok(picture(
        image,
        "Shadow map: the depth that the light sees",
        legend.key,
        "Whatever lies behind this is in shadow",
    ))
}
