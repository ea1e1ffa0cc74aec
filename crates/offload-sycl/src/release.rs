//! Telling the supported release of DPC++ from others.
//!
//! Unified Runtime changes its tables under one version number, and to fill those of another release would corrupt it.
//! Its loader exports a function for each slot, so the names of those tell.
#![allow(unsafe_code)]

use std::collections::BTreeSet;
use std::ffi::{CStr, OsStr, c_int, c_void};
use std::fs::File;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use object::read::elf::ElfFile64;
use object::{Endianness, Object, ObjectSymbol, ReadCache};

use crate::{error, tables};

const SUPPORTED: &str = "DPC++ 2025.3";

/// How the loader's functions start that no adapter has a slot for.
const LOADERS_OWN: [&str; 4] = ["urDeviceGetSelected", "urGet", "urLoader", "urPrint"];

/// The first call says why not.
pub(crate) fn is_supported() -> bool {
    static ANSWER: LazyLock<bool> = LazyLock::new(|| {
        let explain = |why: &String| {
            error::print(format_args!("Offload runs the SYCL programs of {SUPPORTED}, and {why}"))
        };
        check().inspect_err(explain).is_ok()
    });
    *ANSWER
}

fn check() -> Result<(), String> {
    let Some(loader) = loader() else {
        // Any other program that loads the adapter answers for the ABI itself.
        let runtime = loaded("libsycl.so");
        return runtime.map_or(Ok(()), |it| {
            Err(format!("{} is of another release: it has no loader", it.display()))
        });
    };
    let theirs =
        functions(&loader).map_err(|why| format!("{} cannot be read: {why}", loader.display()))?;
    let ours = BTreeSet::from_iter(tables::slots().iter().filter_map(tables::Slot::function));
    let Some(name) = theirs.symmetric_difference(&ours).next() else { return Ok(()) };
    let verb = if ours.contains(name) { "lacks" } else { "has" };
    Err(format!("{} is of another release: it {verb} `{name}`", loader.display()))
}

fn functions(library: &Path) -> Result<BTreeSet<String>, Box<dyn std::error::Error>> {
    let file = ReadCache::new(File::open(library)?);
    let elf = ElfFile64::<Endianness, _>::parse(&file)?;
    let names = elf
        .dynamic_symbols()
        .filter(|symbol| symbol.is_definition())
        .filter_map(|symbol| symbol.name().ok());
    let is_slot = |name: &&str| {
        name.starts_with("ur") && !LOADERS_OWN.iter().any(|start| name.starts_with(start))
    };
    Ok(names.filter(is_slot).map(String::from).collect())
}

/// Unified Runtime's loader, if this process has one.
pub(crate) fn loader() -> Option<PathBuf> {
    loaded("libur_loader.so")
}

/// The path of a library of this process, by the start of its file's name.
pub(crate) fn loaded(name: &str) -> Option<PathBuf> {
    unsafe extern "C" fn note(
        library: *mut libc::dl_phdr_info,
        _size: usize,
        paths: *mut c_void,
    ) -> c_int {
        // SAFETY: the system describes a library, whose name is a string, and `paths` is the list below.
        unsafe {
            let path = OsStr::from_bytes(CStr::from_ptr((*library).dlpi_name).to_bytes());
            (*paths.cast::<Vec<PathBuf>>()).push(path.into());
        }
        0
    }
    let mut paths = Vec::<PathBuf>::new();
    // SAFETY: `note` takes that list.
    unsafe { libc::dl_iterate_phdr(Some(note), (&raw mut paths).cast()) };
    paths
        .into_iter()
        .find(|path| path.file_name().is_some_and(|it| it.as_bytes().starts_with(name.as_bytes())))
}
