//! A meshlet's triangle in one word.
//!
//! ```text
//! bits   27..21   20..14     13..7      6..0
//!        number   corner c   corner b   corner a
//! ```
//!
//! The corners index the meshlet's positions, and the number is the triangle's own in the meshlet. A spare lane is
//! zero, which is a triangle with no area.

/// The width of each field.
pub const BITS: u32 = 7;
/// The most triangles, and the most positions, in a meshlet.
pub const MESHLET_SIZE: usize = 1 << BITS;

/// Packs a triangle.
#[inline(always)]
pub const fn pack([a, b, c]: [usize; 3], number: usize) -> i32 {
    (a | b << BITS | c << (2 * BITS) | number << (3 * BITS)) as i32
}

/// A packed triangle's corners and number.
#[inline(always)]
pub fn unpack(triangle: i32) -> ([usize; 3], usize) {
    let field = |index: u32| (triangle as usize >> (index * BITS)) % MESHLET_SIZE;
    ([field(0), field(1), field(2)], field(3))
}
