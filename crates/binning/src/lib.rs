//! Culls, transforms, clips and sets up triangles, and bins them into rastile's tiles.
