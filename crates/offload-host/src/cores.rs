//! How many threads the process can keep busy.
//!
//! The standard library rounds a cgroup's quota down, which leaves a third of 1.5 cores unused.
#![allow(unsafe_code)]

use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::{fs, mem, thread};

/// The cores that the process may run on, or its quota rounded up if that is less.
pub(crate) fn available() -> usize {
    let read = |file| fs::read_to_string(file).unwrap_or_default();
    match quota(&read("/proc/self/cgroup"), &read("/proc/self/mountinfo")).zip(affinity()) {
        Some((quota, affinity)) => quota.min(affinity).max(1),
        None => thread::available_parallelism().map_or(1, NonZero::get),
    }
}

fn affinity() -> Option<usize> {
    // SAFETY: the set is made of integers, and is valid for writes of its size.
    unsafe {
        let mut set = mem::zeroed();
        let is_read = libc::sched_getaffinity(0, size_of_val(&set), &mut set) == 0;
        is_read.then(|| libc::CPU_COUNT(&set) as usize)
    }
}

/// The least quota of the process's groups and of those above them.
fn quota(groups: &str, mounts: &str) -> Option<usize> {
    let quota_under = |mount| {
        let (top, own) = folders(groups, mount)?;
        own.ancestors().take_while(|folder| folder.starts_with(top)).filter_map(quota_in).min()
    };
    mounts.lines().filter_map(quota_under).min()
}

/// Where a line of `mountinfo` mounts groups that may have a quota, and the process's among those.
fn folders<'a>(groups: &str, mount: &'a str) -> Option<(&'a Path, PathBuf)> {
    let (place, system) = mount.split_once(" - ")?;
    let (mut place, mut system) = (place.split(' ').skip(3), system.split(' '));
    let (root, top) = (place.next()?, Path::new(place.next()?));
    let controller = match (system.next()?, system.nth(1)?) {
        ("cgroup2", _) => "",
        ("cgroup", options) if lists(options, "cpu") => "cpu",
        _ => return None,
    };
    let mut groups = groups.lines().filter_map(|line| line.split_once(':')?.1.split_once(':'));
    let (_, group) = groups.find(|(controllers, _)| lists(controllers, controller))?;
    Some((top, top.join(Path::new(group).strip_prefix(root).ok()?)))
}

fn lists(list: &str, wanted: &str) -> bool {
    list.split(',').any(|item| item == wanted)
}

/// A group with no quota has `max` or `-1` in its place.
fn quota_in(folder: &Path) -> Option<usize> {
    let read = |name| fs::read_to_string(folder.join(name)).ok();
    let of_version_1 = || Some(read("cpu.cfs_quota_us")? + " " + &read("cpu.cfs_period_us")?);
    let text = read("cpu.max").or_else(of_version_1)?;
    let mut words = text.split_whitespace();
    let (time, period): (usize, NonZero<usize>) =
        (words.next()?.parse().ok()?, words.next()?.parse().ok()?);
    Some(time.div_ceil(period.get()))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The quota of `/pod/app`, with these files in a mount whose root is the group `root`.
    fn quota_with(system: &str, root: &str, files: &[(&str, &str)]) -> Option<usize> {
        let top = tempfile::tempdir().unwrap();
        for (name, text) in files {
            let file = top.path().join(name);
            fs::create_dir_all(file.parent().unwrap()).unwrap();
            fs::write(file, text).unwrap();
        }
        let mounts = format!("37 36 0:33 {root} {} rw shared:9 - {system}", top.path().display());
        quota("3:cpuset:/other\n2:cpu,cpuacct:/pod/app\n0::/pod/app\n", &mounts)
    }

    #[test]
    fn the_least_quota_is_rounded_up() {
        for (above, own, expected) in [
            ("max 100000", "150000 100000", Some(2)),
            ("max 100000", "200000 100000", Some(2)),
            ("max 100000", "10000 100000", Some(1)),
            ("125000 50000", "max 100000", Some(3)),
            ("150000 100000", "800000 100000", Some(2)),
            ("max 100000", "max 100000", None),
            ("", "5 0", None),
        ] {
            let files = [("pod/cpu.max", above), ("pod/app/cpu.max", own)];
            assert_eq!(quota_with("cgroup2 cgroup2 rw", "/", &files), expected, "{files:?}");
        }
    }

    #[test]
    fn version_1_is_read_where_a_container_mounts_it() {
        let files = |time| [("cpu.cfs_quota_us", time), ("cpu.cfs_period_us", "100000\n")];
        let cpu = "cgroup cgroup rw,cpu,cpuacct";
        assert_eq!(quota_with(cpu, "/pod/app", &files("150000\n")), Some(2));
        assert_eq!(quota_with(cpu, "/pod/app", &files("-1\n")), None);
        assert_eq!(quota_with(cpu, "/elsewhere", &files("150000\n")), None);
        assert_eq!(quota_with("cgroup cgroup rw,cpuset", "/pod/app", &files("150000\n")), None);
    }
}
