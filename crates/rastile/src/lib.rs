//! A data-parallel tile renderer: a very fast CPU rasterizer with the same pixels everywhere.
