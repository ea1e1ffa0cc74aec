//! A build compiles only the kernels that have changed, and gives what a build from nothing would.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::sandbox::{Sandbox, files_under, remove, succeeds};

/// Each kernel has something that is said with a line: a panic, a remark, a warning or a print.
const LIBRARY: &str = "use offload_kernel::prelude::*;

#[global]
pub static TOTAL: Slot<u32> = Slot::new(0);

#[kernel]
pub fn gather(at: &[u32], out: &[Slot<u32>]) {
    let tile: &[Slot<u32>; 64] = block::shared();
    out[thread::index().x].set(helper::pick(at, thread::index().x) + tile[0].get() + 1);
    TOTAL.fetch_add(1);
}

fn depth(n: u32) -> u32 { if n < 2 { n } else { depth(n - 1) ^ depth(n / 2) } }

#[kernel]
pub fn recurse(out: &[Slot<u32>]) {
    kprintln!(\"{}\", depth(out[0].get()));
    assert!(TOTAL.get() < 5);
}
";

const HELPER: &str = "pub fn pick(at: &[u32], i: usize) -> u32 { at[at[i] as usize] }";

const TARGETS: &str = "checked,host,sm_70,gfx942";
const ENTRIES: usize = if cfg!(target_arch = "x86_64") { 6 } else { 4 };

struct Package {
    sandbox: Sandbox,
    work_dir: PathBuf,
    warnings: String,
}

impl Package {
    fn new(name: &str, library: &str) -> Self {
        let sandbox = Sandbox::new(name);
        sandbox.plain_package("helper", "", HELPER);
        sandbox.program("cached", "helper = { path = \"../helper\" }", library, "fn main() {}");
        let mut this = Self { sandbox, work_dir: PathBuf::new(), warnings: String::new() };
        this.build();
        this.build_from_nothing();
        this
    }

    /// Gives the image, and how many files the cache has gained.
    fn build(&mut self) -> (Vec<u8>, usize) {
        let files = |dir: &Path| {
            BTreeSet::from_iter(if dir.exists() { files_under(dir) } else { Vec::new() })
        };
        let before = files(&self.work_dir.join("cache"));
        let mut cargo = self.sandbox.cargo("cached", "build --lib --message-format=json");
        let output = succeeds(cargo.env("OFFLOAD_TARGETS", TARGETS));
        let mut messages =
            output.stdout.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
        let script = messages.find(|it| it["env"].to_string().contains("OFFLOAD_BUILD")).unwrap();
        self.work_dir = Path::new(script["out_dir"].as_str().unwrap()).join("offload");
        self.warnings = output.stderr.lines().filter(|line| line.starts_with("warning")).collect();
        let gained = files(&self.work_dir.join("cache")).difference(&before).count();
        (fs::read(self.work_dir.join("image.bin")).unwrap(), gained)
    }

    fn build_from_nothing(&mut self) -> (Vec<u8>, usize) {
        remove(&self.work_dir.join("cache"));
        self.edit("cached/src/lib.rs", "use ", "use ")
    }

    fn edit(&mut self, path: &str, old: &str, new: &str) -> (Vec<u8>, usize) {
        self.sandbox.edit(path, old, new);
        self.build()
    }
}

#[test]
#[ignore = "slow; run by `cargo xtask install-checks`"]
fn lines_move_with_no_kernel_compiled() {
    let mut package = Package::new("moved lines", LIBRARY);
    assert_eq!(package.edit("cached/src/lib.rs", "use ", "// A comment.\n\nuse ").1, 0);
    assert_eq!(package.edit("cached/src/lib.rs", "    TOTAL.fetch", "\n    TOTAL.fetch").1, 0);
    assert_eq!(
        package.edit("cached/src/lib.rs", "fn depth", "pub fn unused() -> u8 { 1 }\nfn depth").1,
        0
    );
    let (image, gained) =
        package.edit("helper/src/lib.rs", "pub", "#[cfg(test)]\nmod tests {}\npub");
    let warnings = package.warnings.clone();
    assert!(gained == 0 && warnings.contains("src/lib.rs:21:"), "{gained} {warnings}");
    assert!(package.build_from_nothing().0 == image);
    assert_eq!(package.warnings, warnings);
}

#[test]
#[ignore = "slow; run by `cargo xtask install-checks`"]
fn an_edit_compiles_its_own_kernel_whatever_it_is_in() {
    let mut package = Package::new("one kernel", LIBRARY);
    let (mut last, all) = package.build_from_nothing();
    // A unit has its table, and its code for each entry. Each entry but the checked device's is kept when linked.
    assert_eq!(all, 2 * (1 + ENTRIES) + ENTRIES + ENTRIES - 1);
    for (path, old, new) in
        [("cached/src/lib.rs", "+ 1)", "+ 2)"), ("helper/src/lib.rs", "at[i]", "!at[i]")]
    {
        let (image, gained) = package.edit(path, old, new);
        assert!(
            image != last && gained == 1 + ENTRIES + ENTRIES - 1,
            "{gained} after an edit of {path}"
        );
        last = image;
    }
    assert!(package.build_from_nothing().0 == last);
}

#[test]
#[ignore = "slow; run by `cargo xtask install-checks`"]
fn a_kernel_that_reads_a_lines_number_follows_it() {
    let library = LIBRARY.replace("< 5", "< core::panic::Location::caller().line()");
    let mut package = Package::new("read line", &library);
    let (image, gained) = package.edit("cached/src/lib.rs", "use ", "\nuse ");
    assert!(gained > 0 && package.build_from_nothing().0 == image);
}

#[test]
#[ignore = "slow; run by `cargo xtask install-checks`"]
fn a_cache_that_a_build_left_damaged_is_made_again() {
    let mut package = Package::new("damaged", LIBRARY);
    let (image, _) = package.build();
    let cache = package.work_dir.join("cache");
    for (index, file) in files_under(&cache).into_iter().enumerate() {
        let whole = fs::read(cache.join(&file)).unwrap();
        fs::write(cache.join(file), &whole[..whole.len() * (index % 3) / 2]).unwrap();
    }
    assert!(package.edit("cached/src/lib.rs", "use ", "use ").0 == image);
}

#[test]
#[ignore = "slow; run by `cargo xtask install-checks`"]
fn an_edit_of_inline_assembly_reaches_the_image() {
    let statement = "if target::kind() == target::Kind::Nvidia {
        unsafe { offload_kernel::ptx_asm!(\"nanosleep.u32 1234; // {}\", const 5, options()) }
    }";
    let library = LIBRARY.replace("TOTAL.fetch_add(1);", statement);
    let mut package = Package::new("assembly edits", &library);
    assert_eq!(package.edit("cached/src/lib.rs", "use ", "\nuse ").1, 0);
    for (old, new, shown) in [
        ("1234", "4321", "nanosleep.u32 4321; // 5"),
        ("const 5", "const 6", "nanosleep.u32 4321; // 6"),
        ("options()", "options(version = 7.5)", ".version 7.5"),
    ] {
        let (image, _) = package.edit("cached/src/lib.rs", old, new);
        assert!(String::from_utf8_lossy(&image).contains(shown), "{shown}");
    }
}
