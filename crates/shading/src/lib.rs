//! Shades the visible samples of rastile's tiles.
