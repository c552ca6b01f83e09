//! What an OBJ file is parsed into: tables of attributes, and elements whose corners index them.

use glam::{DVec3, Vec2, Vec3, Vec4};
use rastile_scene::Topology;

use super::plain::Corner;
use crate::{model::geometry, origin, parallel};

/// Faces, line segments or points that follow each other in one run, which is what follows one `usemtl`.
#[derive(Default)]
pub(super) struct Elements {
    /// The line of their `usemtl`, or 0 before the first.
    pub(super) run: usize,
    pub(super) topology: Topology,
    pub(super) count: usize,
    /// Each corner's position, counting from 0.
    pub(super) positions: Vec<u32>,
    /// Each corner's texture coordinate and normal, counting from 1, or 0 for none. Empty if the file has neither.
    pub(super) others: Vec<[u32; 2]>,
    /// How many corners each has. Empty if none is a polygon of more than three.
    pub(super) lengths: Vec<u32>,
}

impl Elements {
    #[inline(always)]
    pub(super) fn add_corner(&mut self, [position, uv, normal]: Corner, has_others: bool) {
        self.positions.push(position - 1);
        if has_others {
            self.others.push([uv, normal]);
        }
    }

    /// Makes a face of the last `length` corners.
    #[inline]
    pub(super) fn end_face(&mut self, length: usize) {
        if length > 3 || !self.lengths.is_empty() {
            self.lengths.resize(self.count, 3);
            self.lengths.push(length as u32);
        }
        self.count += 1;
    }
}

/// One piece of the text, parsed.
#[derive(Default)]
pub(super) struct Piece {
    /// Survey coordinates need every digit until the model is recentred.
    pub(super) positions: Vec<DVec3>,
    /// The colours of the positions up to the last that has one. A NaN stands for white, whose value is not yet known.
    pub(super) colors: Vec<Vec3>,
    pub(super) uvs: Vec<Vec2>,
    pub(super) normals: Vec<Vec3>,
    /// The points, the lines and the faces of each run.
    pub(super) elements: [Vec<Elements>; 3],
    pub(super) face_count: usize,
    /// For each `s`, how many faces come before it, and its group. Group 0 is `off`.
    pub(super) smoothing: Vec<(usize, u32)>,
}

/// A file's attributes. Those that it lacks are empty.
pub(super) struct Tables {
    /// Numbers that are not finite have had their warning, and only these still hold them.
    pub(super) positions: Vec<Vec3>,
    pub(super) colors: Vec<Vec4>,
    pub(super) uvs: Vec<Vec2>,
    pub(super) normals: Vec<Vec3>,
}

/// A whole file, parsed.
pub(super) struct Contents {
    pub(super) tables: Tables,
    /// What was taken from the positions.
    pub(super) origin: DVec3,
    /// The faces, the lines and the points in turn, each in the file's order.
    pub(super) elements: Vec<Elements>,
    /// See [`Piece::smoothing`].
    pub(super) smoothing: Vec<(usize, u32)>,
}

impl Contents {
    pub(super) fn of(mut pieces: Vec<Piece>) -> Self {
        let origin = origin_of_used(&pieces);
        let tables = Tables {
            positions: parallel::concat(&pieces, |piece| &piece.positions, |_, position| (position - origin).as_vec3()),
            uvs: parallel::concat(&pieces, |piece| &piece.uvs, |_, uv| uv),
            normals: parallel::concat(&pieces, |piece| &piece.normals, |_, normal| normal),
            colors: linear_colors(&mut pieces),
        };
        let (mut elements, mut smoothing) = (Vec::new(), Vec::new());
        let mut faces_before = 0;
        for piece in pieces {
            elements.extend(piece.elements.into_iter().flatten());
            smoothing.extend(piece.smoothing.iter().map(|&(faces, group)| (faces_before + faces, group)));
            faces_before += piece.face_count;
        }
        elements.sort_by_key(|elements: &Elements| std::cmp::Reverse(elements.topology.corners()));
        Self { tables, origin, elements, smoothing }
    }
}

/// A position that nothing uses, such as a placeholder at zero, has no say in the origin.
fn origin_of_used(pieces: &[Piece]) -> DVec3 {
    let lengths = || pieces.iter().map(|piece| piece.positions.len());
    let mut is_used = vec![false; lengths().sum()];
    for elements in pieces.iter().flat_map(|piece| piece.elements.iter().flatten()) {
        elements.positions.iter().for_each(|&position| is_used[position as usize] = true);
    }
    let outline = |(piece, is_used): (&Piece, &mut [bool])| {
        let used = piece.positions.iter().zip(is_used).filter_map(|(&position, is_used)| is_used.then_some(position));
        origin::outline(&Vec::from_iter(used), |position| position)
    };
    origin::of(parallel::map(pieces.iter().zip(parallel::stretches(&mut is_used, lengths())), outline).flatten())
}

fn linear_colors(pieces: &mut [Piece]) -> Vec<Vec4> {
    if pieces.iter().all(|piece| piece.colors.is_empty()) {
        return Vec::new();
    }
    pieces.iter_mut().for_each(|piece| piece.colors.resize(piece.positions.len(), Vec3::NAN));
    // Nothing says whether colours run to 1 or to 255, except their values.
    let is_in_bytes = pieces.iter().flat_map(|piece| &piece.colors).any(|color| color.max_element() >= 2.0);
    let white = if is_in_bytes { f32::from(u8::MAX) } else { 1.0 };
    let opaque = |_, color: Vec3| if color.is_nan() { Vec4::ONE } else { (color / white).extend(1.0) };
    let mut colors = parallel::concat(pieces, |piece| &piece.colors, opaque);
    geometry::decode_colors(&mut colors);
    colors
}
