//! The rastile command: renders, views, benchmarks and profiles 3D scenes on the CPU.
