//! Rasterizes rastile's binned tiles to depth and visibility.
