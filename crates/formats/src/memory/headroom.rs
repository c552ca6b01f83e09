//! How much more memory the process may take, as Linux tells it. Other systems have none of these files, and so no limit.

use std::{fs::read_to_string, path::Path};

const KIBIBYTE: usize = 1 << 10;

/// The least that any limit leaves. `own_limit` is for the process's resident memory.
pub(super) fn measure(own_limit: Option<usize>) -> usize {
    let [status, limits, machine, groups] = ["self/status", "self/limits", "meminfo", "self/cgroup"]
        .map(|name| read_to_string(Path::new("/proc").join(name)).unwrap_or_default());
    let left = |limit: Option<usize>, used| Some(limit?.saturating_sub(number(&status, used).unwrap_or(0) * KIBIBYTE));
    let free = |available| (available + number(&machine, "SwapFree:").unwrap_or(0)) * KIBIBYTE;
    let rooms = [
        left(own_limit, "VmRSS:"),
        left(number(&limits, "Max address space"), "VmSize:"),
        left(number(&limits, "Max data size"), "VmData:"),
        number(&machine, "MemAvailable:").map(free),
        left_in_control_groups(&groups, Path::new("/sys/fs/cgroup")),
    ];
    rooms.into_iter().flatten().min().unwrap_or(usize::MAX)
}

/// The least that the process's control group, or one above it, has left. Cached files count as free.
fn left_in_control_groups(memberships: &str, root: &Path) -> Option<usize> {
    /// The files of the limit and of the usage, and the prefix of the statistics, in each version of control groups.
    const FIRST: [&str; 3] = ["memory.limit_in_bytes", "memory.usage_in_bytes", "total_"];
    const SECOND: [&str; 3] = ["memory.max", "memory.current", ""];
    let left_in = |folder: &Path, [limit, usage, prefix]: [&str; 3]| {
        let text = |name| read_to_string(folder.join(name)).ok();
        let limit = number(&text(limit)?, "")?;
        let statistics = text("memory.stat").unwrap_or_default();
        let cached = ["active_file ", "inactive_file "].map(|key| number(&statistics, &format!("{prefix}{key}")));
        Some(limit.saturating_add(cached.into_iter().flatten().sum()).saturating_sub(number(&text(usage)?, "")?))
    };
    let left_on_line = |line: &str| {
        let (controllers, group) = line.split_once(':')?.1.split_once(':')?;
        let files = if controllers.is_empty() { SECOND } else { controllers.contains("memory").then_some(FIRST)? };
        let groups = Path::new(group.trim_start_matches('/')).ancestors();
        groups.filter_map(|group| left_in(&root.join(controllers).join(group), files)).min()
    };
    memberships.lines().filter_map(left_on_line).min()
}

/// The number that follows `key` at the start of a line. Words such as `max` and `unlimited` give none.
fn number(text: &str, key: &str) -> Option<usize> {
    text.lines().find_map(|line| line.strip_prefix(key))?.split_whitespace().next()?.parse().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_tightest_control_group_counts_in_either_version() {
        let root = tempfile::tempdir().unwrap();
        for (name, text) in [
            ("job/step/memory.max", "max\n"),
            ("job/step/memory.current", "10\n"),
            ("job/memory.max", "1000\n"),
            ("job/memory.current", "900\n"),
            ("job/memory.stat", "file 700\ninactive_file 300\nactive_file 200\n"),
            ("memory/memory.limit_in_bytes", "500\n"),
            ("memory/memory.usage_in_bytes", "400\n"),
            ("memory/memory.stat", "inactive_file 1\ntotal_inactive_file 50\n"),
        ] {
            std::fs::create_dir_all(root.path().join(name).parent().unwrap()).unwrap();
            std::fs::write(root.path().join(name), text).unwrap();
        }
        assert_eq!(left_in_control_groups("0::/job/step\n", root.path()), Some(600));
        assert_eq!(left_in_control_groups("5:cpu:/job\n4:memory:/docker/1f\n0::/\n", root.path()), Some(150));
        assert_eq!(left_in_control_groups("0::/other\n", root.path()), None);
    }
}
