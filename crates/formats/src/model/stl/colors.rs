//! Colours in the two spare bytes of a binary STL's records: five bits for each channel, and a flag.
//!
//! | convention | told by | lowest bits | the flag is set for |
//! | --- | --- | --- | --- |
//! | VisCAM's and SolidView's | | blue | a face that has a colour |
//! | Materialise Magics' | `COLOR=` and the part's RGBA in the header | red | a face that has the part's colour |
//! | MeshLab's version of that | a header that begins as [`MESHLAB_HEADER`] | red | a face that has a colour |

use std::sync::Arc;

use glam::{U8Vec3, Vec3};
use rastile_math::color::srgb_to_linear;
use rastile_scene::Material;

use crate::model::RawMesh;

const FLAG: u16 = 1 << 15;

const MESHLAB_HEADER: &[u8] = b"COLOR=\x7f\x7f\x7f MATERIAL=";

/// What a file's spare words mean.
struct Palette {
    /// The colour of a face that has none of its own.
    part: Vec3,
    has_red_first: bool,
    flag_means_own: bool,
}

impl Palette {
    fn of(header: &[u8]) -> Self {
        let color_tag = memchr::memmem::find(header, b"COLOR=").and_then(|at| header[at + 6..].first_chunk().copied());
        let magics_color = color_tag.filter(|_| !header.starts_with(MESHLAB_HEADER));
        let decode = |levels: [u8; 3]| (U8Vec3::from(levels).as_vec3() / 255.0).map(srgb_to_linear);
        Self {
            part: magics_color.map_or(Material::default().diffuse, decode),
            has_red_first: color_tag.is_some(),
            flag_means_own: magics_color.is_none(),
        }
    }

    fn color(&self, word: u16) -> Vec3 {
        if (word & FLAG != 0) != self.flag_means_own {
            return self.part;
        }
        let shifts = if self.has_red_first { [0, 5, 10] } else { [10, 5, 0] };
        shifts.map(|shift| srgb_to_linear(f32::from(word >> shift & 31) / 31.0)).into()
    }
}

/// Gives a mesh the colours in `words`, one for each triangle. If all are the same, one is enough, and they make a material instead.
pub(super) fn apply(mesh: &mut RawMesh, header: &[u8], words: &[u16]) -> Option<Arc<Material>> {
    let palette = Palette::of(header);
    let &first = words.first()?;
    if words.iter().all(|&word| word == first) {
        // Exporters that know nothing of colours fill the words with zeros or with ones.
        let color = if matches!(first, 0 | FLAG | u16::MAX) { palette.part } else { palette.color(first) };
        return (color != Material::default().diffuse).then(|| Arc::new(Material::matt(color)));
    }
    if palette.flag_means_own && words.iter().all(|word| word & FLAG == 0) {
        return None;
    }
    // Each vertex keeps the colour of its first face. It is copied for another, and the latest copy is tried first.
    let positions = &mut mesh.vertices.positions;
    let mut words_of_vertices = vec![None; positions.len()];
    let mut latest_copies: Vec<u32> = (0..positions.len() as u32).collect();
    for (corner, vertex) in mesh.indices.iter_mut().flatten().enumerate() {
        let word = words[corner / 3];
        let latest = &mut latest_copies[*vertex as usize];
        if *words_of_vertices[*latest as usize].get_or_insert(word) != word {
            *latest = positions.len() as u32;
            positions.push(positions[*vertex as usize]);
            words_of_vertices.push(Some(word));
        }
        *vertex = *latest;
    }
    let color = |word: Option<u16>| word.map_or(palette.part, |word| palette.color(word)).extend(1.0);
    mesh.vertices.colors = Some(words_of_vertices.into_iter().map(color).collect());
    None
}
