//! The last phase of a frame's labels: from what each tile shows at one sample a pixel, to arrays.

use bytemuck::Pod;
use glam::{UVec2, Vec2, Vec3};
use rastile_binning::Pass;
use rastile_math::{View, grid::TILE_SIZE, simd::LANES};
use rastile_raster::{Layer, VisibleTile};
use rastile_scene::prepared::{PrimitiveId, Snapshot, primitive_sources};
use rastile_shading::{Lights, SurfacePoints, TileShader, place_of};

use super::{
    scheduler::Scheduler,
    shading::{spans, tiles_of},
    split::{Rectangle, split_rows},
    surfaces::{Surface, mixed, part_of},
};
use crate::{
    output::{ObjectLabel, Output, Target},
    profile::{PhaseKind, Stage},
};

/// What labels need beside the camera's pass.
#[derive(Clone, Copy)]
pub(crate) struct LabelSources<'a> {
    pub(crate) objects: &'a [ObjectLabel],
    pub(crate) next: Option<(&'a Snapshot<'a>, &'a View)>,
}

/// Fills the targets, none of which is a picture or the albedo.
pub(super) fn draw(
    scheduler: &mut Scheduler,
    camera: &Pass,
    sources: LabelSources,
    visible: &[VisibleTile],
    targets: &mut [Target],
) {
    let spans = spans(camera, scheduler.planned_threads());
    let needs = Needs::of(&Vec::from_iter(targets.iter().map(|(output, _)| *output)));
    let mut tasks = Vec::from_iter(spans.iter().map(|span| (span, Vec::new())));
    for (output, bytes) in targets {
        let scale = UVec2::new(output.pixel_bytes() as u32, 1);
        let in_bytes = spans.iter().map(|span| Rectangle { origin: span.origin * scale, size: span.size * scale });
        let rows = split_rows(bytes, (camera.view.size * scale).x as usize, &Vec::from_iter(in_bytes));
        tasks.iter_mut().zip(rows).for_each(|((_, of_span), rows)| of_span.push((*output, rows)));
    }
    let no_lights = Lights::none(camera);
    scheduler.run(PhaseKind::Shading, tasks, |worker, (span, mut targets)| {
        let mut shader = TileShader::new(*camera, &no_lights, &mut worker.shading);
        let mut labels = TileLabels::new(camera, sources, needs);
        targets.iter_mut().flat_map(|(_, rows)| rows).for_each(|row| row.fill(0));
        for (column, tile, visible) in tiles_of(span, camera, visible) {
            if visible.opaque.primitives.is_empty() {
                continue;
            }
            if needs.points {
                shader.describe_tile(tile, visible, &mut labels.points);
            }
            labels.load(tile, &visible.opaque, needs);
            worker.stopwatch.lap_tile(Stage::Shading, tile);
            for (output, rows) in &mut targets {
                labels.write(*output, &visible.opaque.primitives, TileRows { rows, column });
            }
            worker.stopwatch.lap(Stage::Output);
        }
        worker.stopwatch.counts.shading += shader.counts();
    });
}

/// The column and row in its tile of each pixel of a layer, with the position of its primitive.
#[inline]
pub(super) fn pixels_of(layer: &Layer) -> impl Iterator<Item = ([usize; 2], usize)> {
    let of_blocks = layer
        .blocks()
        .iter()
        .flat_map(|full| (0..LANES).map(|lane| (usize::from(full.block) * LANES + lane, usize::from(full.primitive))));
    let of_fragments = layer.fragments.iter().map(|fragment| (fragment.pixel(), fragment.primitive()));
    of_blocks.chain(of_fragments).map(|(pixel, primitive)| (place_of(pixel), primitive))
}

/// Which of a tile's lists the outputs read.
#[derive(Clone, Copy)]
struct Needs {
    points: bool,
    normals: bool,
    primitives: bool,
    surfaces: bool,
}

impl Needs {
    fn of(outputs: &[Output]) -> Self {
        let any = |among: &[Output]| outputs.iter().any(|output| among.contains(output));
        let surfaces = any(&[Output::Barycentrics, Output::ObjectCoordinates, Output::Flow]);
        let normals = any(&[Output::Normals, Output::CameraNormals]);
        Self {
            points: surfaces || normals || any(&[Output::Depth]),
            normals,
            primitives: surfaces || any(&[Output::Ids, Output::Classes, Output::Parts, Output::Triangles]),
            surfaces,
        }
    }
}

/// All that is known of one tile's pixels.
struct TileLabels<'a> {
    camera: &'a Pass<'a>,
    sources: LabelSources<'a>,
    corner: Vec2,
    points: SurfacePoints,
    /// Each pixel's position in the layer's primitives, or [`Self::NOTHING`].
    primitives: [[u16; TILE_SIZE]; TILE_SIZE],
    surfaces: Vec<Surface>,
}

impl<'a> TileLabels<'a> {
    const NOTHING: u16 = u16::MAX;

    fn new(camera: &'a Pass<'a>, sources: LabelSources<'a>, needs: Needs) -> Self {
        let (corner, depths, primitives, surfaces) = Default::default();
        let points = SurfacePoints { depths, normals: needs.normals.then(Box::default) };
        Self { camera, sources, corner, points, primitives, surfaces }
    }

    fn load(&mut self, tile: UVec2, layer: &Layer, needs: Needs) {
        self.corner = (tile * TILE_SIZE as u32).as_vec2();
        if needs.primitives {
            self.primitives.as_flattened_mut().fill(Self::NOTHING);
            pixels_of(layer).for_each(|([x, y], primitive)| self.primitives[y][x] = primitive as u16);
        }
        if needs.surfaces {
            let next = self.sources.next.map(|(snapshot, _)| snapshot);
            self.surfaces.clear();
            self.surfaces.extend(layer.primitives.iter().map(|&id| Surface::new(id, self.camera.snapshot, next)));
        }
    }

    fn write(&self, output: Output, ids: &[PrimitiveId], rows: TileRows) {
        let Pass { snapshot, view, .. } = *self.camera;
        let label_of =
            |id: &PrimitiveId| self.sources.objects.get(id.part.object as usize).copied().unwrap_or_default();
        let normal = |x: usize, y: usize| self.points.normals.as_ref().map_or(Vec3::ZERO, |normals| normals[y][x]);
        match output {
            Output::Depth => rows.copy(&self.points.depths),
            Output::Normals => rows.fill(normal),
            Output::CameraNormals => rows.fill(|x, y| view.rotation * normal(x, y)),
            Output::Ids => self.by_primitive(rows, ids, |id| id.part.object + 1),
            Output::Classes => self.by_primitive(rows, ids, |id| label_of(id).class),
            Output::Parts => self.by_primitive(rows, ids, |id| part_of(id.part, snapshot).node.saturating_add(1)),
            Output::Triangles => self.by_primitive(rows, ids, |id| {
                if id.part.is_edges() {
                    0
                } else {
                    primitive_sources(snapshot.draw(id.part).mesh)[id.index as usize] + 1
                }
            }),
            Output::Barycentrics => self.by_point(rows, ids, |_, surface, point| surface.barycentrics(point)),
            Output::ObjectCoordinates => self.by_point(rows, ids, |id, surface, point| {
                mixed(surface.in_model, surface.barycentrics(point)) + label_of(id).origin
            }),
            Output::Flow => self.by_point(rows, ids, |_, surface, point| {
                self.sources.next.and_then(|(_, next)| surface.flow(point, view, next)).unwrap_or(Vec2::NAN)
            }),
            Output::Rgb | Output::Rgba | Output::Albedo => {}
        }
    }

    fn by_primitive(&self, rows: TileRows, ids: &[PrimitiveId], value: impl Fn(&PrimitiveId) -> u32) {
        let values = Vec::from_iter(ids.iter().map(value));
        rows.fill(|x, y| values.get(usize::from(self.primitives[y][x])).copied().unwrap_or(0));
    }

    /// `value` gets each pixel's primitive, and its point in the world.
    fn by_point<T: Pod>(&self, rows: TileRows, ids: &[PrimitiveId], value: impl Fn(&PrimitiveId, &Surface, Vec3) -> T) {
        rows.fill(|x, y| {
            let primitive = usize::from(self.primitives[y][x]);
            let Some(surface) = self.surfaces.get(primitive) else { return T::zeroed() };
            let center = self.corner + Vec2::new(x as f32, y as f32) + 0.5;
            value(&ids[primitive], surface, self.camera.view.world_point(center, self.points.depths[y][x]))
        });
    }
}

/// One output's rows in a span, and the column there at which a tile begins.
struct TileRows<'a, 'b> {
    rows: &'a mut [&'b mut [u8]],
    column: usize,
}

impl TileRows<'_, '_> {
    fn copy(self, values: &[[f32; TILE_SIZE]; TILE_SIZE]) {
        for (row, values) in self.rows.iter_mut().zip(values) {
            let (row, values) = (&mut row[self.column * size_of::<f32>()..], bytemuck::bytes_of(values));
            let length = row.len().min(values.len());
            row[..length].copy_from_slice(&values[..length]);
        }
    }

    #[inline]
    fn fill<T: Pod>(self, value: impl Fn(usize, usize) -> T) {
        for (y, row) in (0..TILE_SIZE).zip(self.rows) {
            for (x, pixel) in (0..TILE_SIZE).zip(row[self.column * size_of::<T>()..].chunks_exact_mut(size_of::<T>())) {
                pixel.copy_from_slice(bytemuck::bytes_of(&value(x, y)));
            }
        }
    }
}
