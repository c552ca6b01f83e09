//! Sets `cfg(optimized)`, under which the 16-lane vocabulary is inlined into every kernel.
//!
//! With no optimiser to fold it away, that inlining makes functions that take gigabytes to compile.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-check-cfg=cfg(optimized, avx2_only)");
    if std::env::var("OPT_LEVEL").as_deref() != Ok("0") {
        println!("cargo::rustc-cfg=optimized");
    }
}
