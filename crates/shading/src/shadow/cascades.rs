//! Shadow maps that are sharp wherever the camera looks: cascades fitted to the receivers (Lauritzen, Salvi and Lefohn 2011).
//!
//! One map over the whole scene serves the pixels that are far enough away for its texels to look small. What the camera
//! sees nearer than that is cut into *slices*, each twice as far as the one before. A slice gets a *cascade*: the light's
//! view, zoomed in by a power of two and cropped to the slice. Zooms and crops are coarsely rounded, so that texels hold
//! still while the camera moves.

use glam::{UVec2, Vec2, Vec3};
use rastile_math::{
    Bounds, Lens, View,
    grid::{MAX_SIDE, TILE_SIZE},
};
use rastile_raster::{SHADOW_NEAR_OVER_FAR, ShadowDepth, VisibleTile};

/// A texel is at most this many pixels wide on its slice's nearest receiver. Finer ones cost more, and harden the shadow.
const WIDEST_TEXEL_PIXELS: f32 = 2.5;
/// The whole scene's map may be zoomed this much before cropped cascades take its place.
const MOST_WHOLE_ZOOM: f32 = 2.0;
/// A cascade's side is at most this many times the whole scene's map's.
const MOST_CASCADE_SIDES: f32 = 4.0;
/// A cascade reaches this many texels past its slice, for the normal offset and the filter.
const MARGIN_TEXELS: f32 = 16.0;

/// The side of the whole scene's map: about one texel for each pixel of the picture.
pub fn automatic_size(picture: UVec2) -> u32 {
    picture.max_element().clamp(256, 2048)
}

/// The part of the camera's frustum that holds the receivers between two distances.
pub struct Slice {
    /// Pixels at distances from the first up to the second belong to the slice. They are in the camera's view units.
    distances: [f32; 2],
    /// Its corners in the world.
    corners: [Vec3; 8],
    /// The width of a pixel at its nearest receiver, in world units.
    pixel_size: f32,
}

impl Slice {
    /// The slices that hold any of the `tiles`' samples, from near to far. An orthographic camera has just one.
    pub fn all(camera: &View, tiles: &[VisibleTile]) -> Vec<Self> {
        // A float's exponent numbers the slices. Each box has the pixels in x and y, and the distances in z.
        const MANTISSA_BITS: u32 = f32::MANTISSA_DIGITS - 1;
        let number =
            |distance: f32| if camera.lens.perspective { (distance.to_bits() >> MANTISSA_BITS) as u8 } else { 0 };
        let limits = |number: u8| match camera.lens.perspective {
            true => [0, 1].map(|next| f32::from_bits((u32::from(number) + next) << MANTISSA_BITS)),
            false => [f32::NEG_INFINITY, f32::INFINITY],
        };
        let mut boxes = [Bounds::EMPTY; 1 << u8::BITS];
        let across = camera.tiles().x;
        for (index, tile) in (0..).zip(tiles).filter(|(_, tile)| !tile.is_empty()) {
            let corner = UVec2::new(index % across, index / across) * TILE_SIZE as u32;
            let (first, last) = (corner.as_vec2(), (corner + TILE_SIZE as u32).min(camera.size).as_vec2());
            for range in [Some(tile.ranges.back), tile.ranges.front].into_iter().flatten() {
                let [farthest, nearest] = range.depths.map(|depth| camera.distance_at(depth));
                for number in number(nearest)..=number(farthest) {
                    let [start, end] = limits(number);
                    let part = Bounds { min: first.extend(nearest.max(start)), max: last.extend(farthest.min(end)) };
                    boxes[usize::from(number)] = boxes[usize::from(number)].union(part);
                }
            }
        }
        let slice = |(number, bounds): (u8, Bounds)| Self {
            distances: limits(number),
            corners: bounds.corners().map(|corner| camera.world_point(corner.truncate(), corner.z * camera.unit)),
            pixel_size: camera.pixel_size_at(bounds.min.z) * camera.unit,
        };
        (0..=u8::MAX).zip(boxes).filter(|(_, bounds)| !bounds.is_empty()).map(slice).collect()
    }

    /// The least power of two by which a light's view must be zoomed for this slice.
    fn zoom_needed(&self, light: &View) -> f32 {
        let farthest = self.corners.iter().map(|&corner| light.view_point(corner).length()).fold(0.0, f32::max);
        let texel_size = light.pixel_size_at(farthest) * light.unit;
        ((texel_size / (WIDEST_TEXEL_PIXELS * self.pixel_size)).ceil().clamp(1.0, (1u32 << 30) as f32) as u32)
            .next_power_of_two() as f32
    }

    /// The box around the slice in a light's view: x and y in its texels, and z along its axis in its view units.
    fn seen_from(&self, light: &View) -> Option<Bounds> {
        let points = self.corners.map(|corner| light.view_point(corner));
        let (lens, size) = (&light.lens, light.size.as_vec2());
        if !lens.perspective {
            return Some(Bounds::around(
                points.map(|point| (point.truncate() * lens.focal + lens.center).extend(point.z)),
            ));
        }
        let clip = points.map(|point| (point.truncate() * lens.focal + lens.center * point.z).extend(point.z));
        let is_outside =
            |axis: usize| clip.iter().all(|at| at[axis] < 0.0) || clip.iter().all(|at| at[axis] > size[axis] * at.z);
        let mut bounds = Bounds::around(clip.map(|at| (at.truncate() / at.z).extend(at.z)));
        // A slice that reaches behind the light may fall anywhere in its view.
        let [first, last] =
            if bounds.min.z > 0.0 { [bounds.min, bounds.max].map(Vec3::truncate) } else { [Vec2::ZERO, size] };
        bounds.min = first.max(Vec2::ZERO).extend(bounds.min.z.max(0.0));
        bounds.max = last.min(size).extend(bounds.max.z);
        (bounds.max.z > 0.0 && !is_outside(0) && !is_outside(1)).then_some(bounds)
    }
}

/// One shadow map's view, and the pixels that it serves.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Cascade {
    /// The light's view.
    pub view: View,
    /// How its depths are stored.
    pub encoding: ShadowDepth,
}

impl Cascade {
    /// The map over the whole scene that `view` gives.
    pub(super) fn whole(view: View) -> Self {
        let encoding =
            if view.lens.perspective { ShadowDepth::Logarithmic { octave_bits: 4 } } else { ShadowDepth::default() };
        Self { view, encoding }
    }

    /// The cascades of one of a light's views over the whole scene, each with the camera's distances that it serves.
    pub(super) fn fit(light: &View, slices: &[Slice]) -> Vec<(Self, [f32; 2])> {
        let seen: Vec<_> = slices
            .iter()
            .filter_map(|slice| Some((slice, slice.seen_from(light)?, slice.zoom_needed(light))))
            .collect();
        let (cropped, whole) =
            seen.split_at(seen.iter().rposition(|&(.., zoom)| zoom > MOST_WHOLE_ZOOM).map_or(0, |last| last + 1));
        let mut cascades: Vec<_> = cropped
            .iter()
            .map(|&(slice, bounds, zoom)| (Self::cropped(light, bounds, zoom), slice.distances))
            .collect();
        if let Some((first, ..)) = whole.first() {
            let zoom = whole.iter().map(|&(.., zoom)| zoom).fold(1.0, f32::max);
            let lens = Lens { focal: light.lens.focal * zoom, center: light.lens.center * zoom, ..light.lens };
            let start = if cropped.is_empty() { f32::NEG_INFINITY } else { first.distances[0] };
            cascades
                .push((Self::whole(View { lens, size: light.size * zoom as u32, ..*light }), [start, f32::INFINITY]));
        }
        cascades
    }

    /// A light's view, zoomed in and cropped to `bounds`, which are as [`Slice::seen_from`] gives them.
    fn cropped(light: &View, bounds: Bounds, zoom: f32) -> Self {
        // The crop's corner and side are multiples of `step` texels. Rounding the corner takes up to one step more.
        let step = (light.size.x / 4).next_multiple_of(TILE_SIZE as u32) as f32;
        let extent = 2.0 * bounds.half_size().truncate().max_element();
        let side_at = |zoom: f32| (((extent * zoom + 2.0 * MARGIN_TEXELS) / step).ceil() + 1.0) * step;
        let longest_side = (MOST_CASCADE_SIDES * light.size.x as f32 + 2.0 * step).min(MAX_SIDE as f32);
        let mut zoom = zoom;
        while side_at(zoom) > longest_side {
            zoom /= 2.0;
        }
        let side = side_at(zoom);
        let corner = ((bounds.min.truncate() * zoom - MARGIN_TEXELS) / step).floor() * step;
        let Lens { perspective, focal, center, near, .. } = light.lens;
        let (focal, center, size) = (focal * zoom, center * zoom - corner, UVec2::splat(side as u32));
        if perspective {
            // The margin covers the normal offset, which grows with the distance.
            let far = power_of_two_over(bounds.max.z * 1.25);
            let octaves = libm::log2f(far / (bounds.min.z * 0.75)).ceil().clamp(1.0, 16.0) as u32;
            let lens = Lens { perspective, focal, center, near: far * SHADOW_NEAR_OVER_FAR, far };
            let encoding = ShadowDepth::Logarithmic { octave_bits: octaves.next_power_of_two().ilog2() };
            return Self { view: View { lens, size, ..*light }, encoding };
        }
        // The eye moves to the crop's middle, on its far plane, so that the receivers' coordinates are small and exact.
        let depth_step = power_of_two_over(2.0 * bounds.half_size().z + step / focal.min_element());
        let far = ((bounds.max.z + MARGIN_TEXELS / focal.min_element()) / depth_step).ceil() * depth_step;
        let middle = ((side / 2.0 - center) / focal).extend(far);
        let eye = light.eye + light.rotation.transpose() * middle * light.unit;
        let receivers = 2.0 * depth_step;
        let lens =
            Lens { perspective, focal, center: Vec2::splat(side / 2.0), near: (near - far).min(-receivers), far: 0.0 };
        Self {
            view: View { eye, lens, size, ..*light },
            encoding: ShadowDepth::Linear { scale: -lens.near / receivers },
        }
    }
}

fn power_of_two_over(value: f32) -> f32 {
    const EXPONENT_BITS: u32 = 0xff << (f32::MANTISSA_DIGITS - 1);
    2.0 * f32::from_bits(value.to_bits() & EXPONENT_BITS)
}
