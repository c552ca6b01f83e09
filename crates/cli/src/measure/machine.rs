//! The CPU, its threads, and the memory in use.

use anyhow::{Context, Result, ensure};
use rastile::{Renderer, SimdLevel};
use serde::Serialize;
use sysinfo::{CpuRefreshKind, ProcessRefreshKind, ProcessesToUpdate, RefreshKind, System};

use super::text::counted;
use crate::options::available_threads;

/// What the figures were measured on.
#[derive(Clone, Serialize)]
pub(crate) struct Machine {
    pub(crate) cpu: String,
    /// Physical cores in the whole machine, where the system says.
    cores: Option<usize>,
    /// Hardware threads that this process may use.
    pub(crate) threads: usize,
    #[serde(serialize_with = "as_text")]
    pub(crate) simd: SimdLevel,
    pub(crate) pinned: bool,
    os: &'static str,
    rastile: &'static str,
}

fn as_text<S: serde::Serializer>(simd: &SimdLevel, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(simd)
}

impl Machine {
    pub(crate) fn this(simd: SimdLevel, pinned: bool) -> Self {
        let system = System::new_with_specifics(RefreshKind::nothing().with_cpu(CpuRefreshKind::nothing()));
        let brand = system.cpus().first().map(|cpu| cpu.brand().trim()).filter(|brand| !brand.is_empty());
        Self {
            cpu: brand.unwrap_or(std::env::consts::ARCH).to_owned(),
            cores: System::physical_core_count(),
            threads: available_threads(),
            simd,
            pinned,
            os: std::env::consts::OS,
            rastile: env!("CARGO_PKG_VERSION"),
        }
    }

    /// 1, 2, 4 and so on, with the counts of the cores and of the hardware threads.
    pub(crate) fn thread_steps(&self) -> Vec<usize> {
        let powers = (0..=self.threads.ilog2()).map(|power| 1 << power);
        let all = powers.chain(self.cores).chain([self.threads]);
        let steps: std::collections::BTreeSet<_> = all.filter(|count| (1..=self.threads).contains(count)).collect();
        steps.into_iter().collect()
    }

    /// Whether some of so many threads must run on the same core's SMT siblings.
    pub(crate) fn needs_siblings(&self, threads: usize) -> bool {
        self.cores.is_some_and(|cores| threads.min(self.threads) > cores)
    }

    /// Runs `work` inside a new pool, so that no frame pays for entering it.
    pub(crate) fn on_threads<T: Send>(
        &self,
        threads: usize,
        work: impl FnOnce(&mut Renderer) -> Result<T> + Send,
    ) -> Result<T> {
        let pool = rastile::thread_pool(threads)?;
        if self.pinned {
            let cpus = core_affinity::get_core_ids().filter(|cpus| !cpus.is_empty());
            let cpus = cpus.context("--pin: the system does not list its CPUs")?;
            let bound = pool.broadcast(|thread| core_affinity::set_for_current(cpus[thread.index() % cpus.len()]));
            ensure!(!bound.contains(&false), "--pin: the system would not bind a thread to a CPU");
        }
        pool.install(|| {
            let mut renderer = Renderer::new();
            renderer.set_simd(self.simd);
            work(&mut renderer)
        })
    }
}

impl std::fmt::Display for Machine {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        let cores = self.cores.map_or(String::new(), |cores| counted(cores, "core") + ", ");
        let threads = counted(self.threads, "thread");
        let pinned = if self.pinned { ", pinned" } else { "" };
        write!(formatter, "{} ({cores}{threads}), {}{pinned}", self.cpu, self.simd)
    }
}

/// The bytes of this process that are in physical memory.
pub(crate) fn resident_bytes() -> Option<u64> {
    let mut system = System::new();
    let process = sysinfo::get_current_pid().ok()?;
    let memory = ProcessRefreshKind::nothing().without_tasks().with_memory();
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[process]), false, memory);
    Some(system.process(process)?.memory())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn steps_and_marks_follow_the_cores() {
        let machine = Machine { cores: Some(6), threads: 12, ..Machine::this(SimdLevel::default(), false) };
        assert_eq!(machine.thread_steps(), [1, 2, 4, 6, 8, 12]);
        assert_eq!([6, 7, 13].map(|threads| machine.needs_siblings(threads)), [false, true, true]);
        let container = Machine { threads: 3, ..machine };
        assert_eq!(container.thread_steps(), [1, 2, 3]);
        assert!(!container.needs_siblings(8));
    }
}
