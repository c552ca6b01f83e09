//! Reads scene files and models, and writes pictures, for rastile.
