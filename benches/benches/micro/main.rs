//! Criterion benchmarks of each stage, of loading, and of the library's calls. All run on one thread.

mod library;
mod loading;
mod stages;

use criterion::Criterion;

fn main() -> anyhow::Result<()> {
    rastile::rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global()?;
    let mut criterion = Criterion::default().sample_size(20).configure_from_args();
    stages::run(&mut criterion)?;
    loading::run(&mut criterion)?;
    library::run(&mut criterion)?;
    criterion.final_summary();
    Ok(())
}
