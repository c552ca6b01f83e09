//! Reading a texture one point at a time, for fragment stages.

use glam::{Vec2, Vec4};
use rastile_math::color::LINEAR_OF_LEVEL;

use super::handle::{StoredTexture, Texture, TextureKind};

/// A texture that a [`Shader`](crate::shader::Shader) can read at coordinates of its own. It repeats past its edges.
#[derive(Clone, Debug)]
pub struct Sampler(Texture);

impl Sampler {
    /// Makes the texture's mip levels, if it has none yet.
    pub fn new(texture: Texture) -> Self {
        Texture::store_together(std::iter::once(&texture));
        Self(texture)
    }

    /// The linear colour and the alpha at `uv`, filtered bilinearly. (0, 0) is the bottom-left corner.
    pub fn sample(&self, uv: Vec2) -> Vec4 {
        self.bilinear(uv, 0)
    }

    /// The same between two mip levels. Level 0 has the full size, and each is twice as blurred as the last.
    pub fn sample_level(&self, uv: Vec2, level: f32) -> Vec4 {
        let last = StoredTexture::of(&self.0).chain.last_level;
        let finer = (level as usize).min(last);
        self.bilinear(uv, finer).lerp(self.bilinear(uv, (finer + 1).min(last)), (level - finer as f32).clamp(0.0, 1.0))
    }

    fn bilinear(&self, uv: Vec2, level: usize) -> Vec4 {
        let StoredTexture { chain, color, alpha } = StoredTexture::of(&self.0);
        let place = Some(uv - uv.floor()).filter(|uv| uv.is_finite()).unwrap_or_default()
            * chain.size_of(level).as_vec2()
            - 0.5;
        let (first, fraction) = (place.floor().as_ivec2(), place - place.floor());
        let texel = |right: i32, up: i32| {
            let channel = |byte: usize| chain.channel(level, first.x + right, first.y + up, byte);
            let [red, green, blue] = color.map(channel).map(|stored| match self.0.kind() {
                TextureKind::Color => LINEAR_OF_LEVEL[usize::from(stored)],
                TextureKind::Data => f32::from(stored) / 255.0,
            });
            Vec4::new(red, green, blue, alpha.map_or(1.0, |byte| f32::from(channel(byte)) / 255.0))
        };
        texel(0, 0).lerp(texel(1, 0), fraction.x).lerp(texel(0, 1).lerp(texel(1, 1), fraction.x), fraction.y)
    }
}
