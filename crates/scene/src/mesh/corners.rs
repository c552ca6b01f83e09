//! A cluster's triangle in one word.
//!
//! From the lowest bit, four equal fields hold its corners in the cluster's positions, and its own number in the
//! cluster. A spare lane is zero: a triangle with no area.

/// The width of each field.
pub const BITS: u32 = 7;
/// The most triangles, and the most positions, in a cluster.
pub const LIMIT: usize = 1 << BITS;

/// Packs a triangle.
#[inline(always)]
pub const fn pack([a, b, c]: [usize; 3], number: usize) -> i32 {
    (a | b << BITS | c << (2 * BITS) | number << (3 * BITS)) as i32
}

/// A packed triangle's corners and number.
#[inline(always)]
pub fn unpack(triangle: i32) -> ([usize; 3], usize) {
    let field = |index: u32| (triangle as usize >> (index * BITS)) % LIMIT;
    ([field(0), field(1), field(2)], field(3))
}
