//! Pictures of linear light with no upper limit, and filtering them.

use glam::{IVec2, UVec2};

use crate::simd::*;

/// Four floats a texel, inside a border of one texel, so that a bilinear footprint never needs wrapping.
#[derive(Clone, Default)]
pub struct FloatImage {
    size: UVec2,
    texels: Vec<Float4>,
}

impl FloatImage {
    /// Changes the size. The texels are stale afterwards.
    pub fn resize(&mut self, size: UVec2) {
        let count = (size + 2).element_product() as usize;
        if count != self.texels.len() {
            self.texels = vec![[0.0; 4]; count];
        }
        self.size = size;
    }

    /// Width and height, without the border.
    #[inline]
    pub fn size(&self) -> UVec2 {
        self.size
    }

    /// The distance between rows.
    #[inline]
    pub fn pitch(&self) -> usize {
        self.size.x as usize + 2
    }

    /// Row `y`, from the border's texel on. Rows −1 and `size.y` are the border's.
    #[inline]
    pub fn bordered_row(&self, y: i32) -> &[Float4] {
        &self.texels[(y + 1) as usize * self.pitch()..][..self.pitch()]
    }

    /// The rows inside the border, each [`pitch`](Self::pitch) long and starting at its first own texel.
    pub fn rows_mut(&mut self) -> &mut [Float4] {
        let pitch = self.pitch();
        &mut self.texels[pitch + 1..][..pitch * self.size.y as usize]
    }

    /// Copies to each texel of the border the one that `source` names.
    pub fn fill_border(&mut self, source: impl Fn(IVec2) -> IVec2) {
        let (size, pitch) = (self.size.as_ivec2(), self.pitch());
        let index = |at: IVec2| (at.y + 1) as usize * pitch + (at.x + 1) as usize;
        let across = (-1..=size.x).flat_map(|x| [IVec2::new(x, -1), IVec2::new(x, size.y)]);
        let down = (0..size.y).flat_map(|y| [IVec2::new(-1, y), IVec2::new(size.x, y)]);
        for at in across.chain(down) {
            self.texels[index(at)] = self.texels[index(source(at))];
        }
    }

    /// Adds `weight` times the bilinear sample at `uv`, which runs from 0 to 1 over the image.
    #[cfg_attr(optimized, inline(always))]
    fn add_bilinear<S: Simd>(&self, uv: [F32s<S>; 2], weight: F32s<S>, sums: &mut Float4Sums<S>) {
        let (size, pitch) = (self.size.as_vec2(), self.pitch());
        let (x, y) = (uv[0].within(0.0, 1.0).fma(size.x, 0.5), uv[1].within(0.0, 1.0).fma(size.y, 0.5));
        let firsts = Lanes::from(y.truncated() * pitch as i32 + x.truncated());
        let mut pairs = [[&[[0.0; 4]; 2]; LANES]; 2];
        for (lane, &first) in firsts.in_memory().iter().enumerate() {
            let rows = &self.texels[first as u32 as usize..][..pitch + 2];
            for (pairs, pair) in pairs.iter_mut().zip([rows.first_chunk(), rows.last_chunk()]) {
                pairs[lane] = pair.expect("a row has a border");
            }
        }
        let (rightwards, lower) = (x - x.floor(), weight * (y - y.floor()));
        for (pairs, of_row) in std::hint::black_box(&pairs).iter().zip([weight - lower, lower]) {
            sums.add(of_row.fma(-rightwards, of_row), |lane| &pairs[lane][0]);
            sums.add(of_row * rightwards, |lane| &pairs[lane][1]);
        }
    }

    /// The trilinear sample of some `levels` at `uv`. Only the levels that some lane's `level` lies beside are read.
    #[cfg_attr(optimized, inline(always))]
    pub fn sample<S: Simd>(levels: &[Self], uv: [F32s<S>; 2], level: F32s<S>) -> [F32s<S>; 4] {
        let level = level.within(0.0, (levels.len() - 1) as f32);
        let mut sums = Float4Sums::new(level.simd);
        for number in level.reduce_min() as usize..level.reduce_max().ceil() as usize + 1 {
            levels[number].add_bilinear(uv, (-(level - number as f32).abs() + 1.0).max(0.0), &mut sums);
        }
        sums.fields()
    }
}
