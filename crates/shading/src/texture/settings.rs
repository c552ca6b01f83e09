//! Which texels a material's maps read, and how.

use glam::Affine2;
use rastile_scene::{
    Filter, Map, MaterialDefaults, TextureKind, UvSet, Wrap,
    prepared::{MipChain, StoredTexture},
};

/// One mip chain, read in one way. Maps that are stored together and read alike share a sampler.
#[derive(Clone, Copy)]
pub(crate) struct Sampler<'a> {
    pub(crate) chain: &'a MipChain,
    pub(crate) uv_set: UvSet,
    pub(crate) transform: Affine2,
    pub(crate) filter: Filter,
    pub(crate) wrap: [Wrap; 2],
    /// The number of the first sampler that has the same coordinates, and whose planes this one reads.
    pub(crate) coordinates_from: usize,
}

impl Sampler<'_> {
    /// The coarsest level that it reads.
    #[inline(always)]
    pub(super) fn last_level(&self) -> usize {
        if matches!(self.filter, Filter::Nearest | Filter::Bilinear) { 0 } else { self.chain.last_level }
    }
}

/// Where a map's filtered channels are.
#[derive(Clone, Copy)]
pub(crate) struct MapChannels {
    sampler: u8,
    pub(super) color: [u8; 3],
    pub(super) alpha: Option<u8>,
    pub(crate) kind: TextureKind,
}

impl MapChannels {
    /// Finds a map's sampler among `samplers`, or adds it.
    pub(crate) fn new<'a>(map: &'a Map, defaults: &MaterialDefaults, samplers: &mut Vec<Sampler<'a>>) -> Self {
        let (StoredTexture { chain, color, alpha }, &Map { uv_set, transform, .. }) =
            (StoredTexture::of(&map.texture), map);
        let (filter, wrap) = (map.filter.unwrap_or(defaults.filter), map.wrap.unwrap_or(defaults.wrap));
        let has_coordinates = |other: &Sampler| (other.uv_set, other.transform) == (uv_set, transform);
        let is_same = |other: &Sampler| {
            has_coordinates(other)
                && std::ptr::eq(other.chain, &**chain)
                && (other.filter, other.wrap) == (filter, wrap)
        };
        let sampler = samplers.iter().position(is_same).unwrap_or_else(|| {
            let coordinates_from = samplers.iter().position(has_coordinates).unwrap_or(samplers.len());
            samplers.push(Sampler { chain, uv_set, transform, filter, wrap, coordinates_from });
            samplers.len() - 1
        });
        let (color, alpha) = (color.map(|byte| byte as u8), alpha.map(|byte| byte as u8));
        Self { sampler: sampler as u8, color, alpha, kind: map.texture.kind() }
    }

    /// The sampler's number.
    #[inline(always)]
    pub(crate) fn sampler(&self) -> usize {
        self.sampler.into()
    }
}
