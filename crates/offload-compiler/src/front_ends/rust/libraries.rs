//! Linking, from the archives that rustc wrote, only the bitcode that kernels reach.
//!
//! rustc's own link-time optimisation would read all of every crate, and all of `std`, at each build.

use std::cell::OnceCell;
use std::collections::{BTreeSet, HashMap, HashSet};
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use object::read::ReadCache;
use object::read::archive::{ArchiveFile, ArchiveOffset};
use object::{Object, ObjectSection};

use crate::error::{Error, Result};
use crate::front_ends::common::{substitutes, system};
use crate::llvm::Module;
use crate::symbols::rust_path;
use crate::toolchain::Toolchain;

const BITCODE_MAGIC: &[u8] = b"BC\xc0\xde";

/// The crate that defines the maths, and all other functions whose symbols start with `__offload_`.
const KERNEL_CRATE: &str = "offload_kernel";

/// A crate's own bitcode, and all that it may call.
pub(crate) struct Libraries {
    own: Vec<u8>,
    own_symbols: HashSet<String>,
    /// Each should come before those that it uses.
    crates: Vec<Archive>,
    standard: Vec<Archive>,
}

struct Archive {
    path: PathBuf,
    crate_name: String,
    /// Where the member that defines each symbol is.
    members: OnceCell<HashMap<Vec<u8>, u64>>,
}

impl Libraries {
    pub(crate) fn new(toolchain: &Toolchain, own: Vec<u8>, archives: &[PathBuf]) -> Result<Self> {
        let standard = fs::read_dir(toolchain.libraries()).into_iter().flatten().flatten();
        let mut standard = Vec::from_iter(standard.filter_map(|entry| Archive::at(entry.path())));
        // The builtins are machine code, which targets link.
        standard
            .retain(|it| !["compiler_builtins", "profiler_builtins"].contains(&&*it.crate_name));
        standard
            .sort_by_key(|it| (it.crate_name == "core", it.crate_name == "alloc", it.path.clone()));
        let crates = archives.iter().cloned().filter_map(Archive::at).collect();
        Ok(Self {
            own_symbols: Module::symbols_in(&own)?.into_iter().collect(),
            own,
            crates,
            standard,
        })
    }

    pub(super) fn own_symbols_from(&self, prefix: &str) -> Vec<String> {
        let symbols =
            BTreeSet::from_iter(self.own_symbols.iter().filter(|it| it.starts_with(prefix)));
        symbols.into_iter().cloned().collect()
    }

    /// Changes whenever the maths does, since Cargo then builds its crate again.
    pub(super) fn maths_stamp(&self) -> Vec<Option<SystemTime>> {
        let archives = self.crates.iter().filter(|it| it.crate_name == KERNEL_CRATE);
        BTreeSet::from_iter(archives.map(|it| it.path.metadata().ok()?.modified().ok()))
            .into_iter()
            .collect()
    }

    /// Defines what a module declares, as far as the crate and its dependencies do.
    pub(super) fn link_crates(&self, module: &mut Module) -> Result<()> {
        self.link(module, &[], |_| Vec::new())
    }

    /// The same, with the standard library and the maths too.
    pub(super) fn link_all(&self, module: &mut Module) -> Result<()> {
        self.link(module, &self.standard, substitutes::wanted_maths)
    }

    fn link(
        &self,
        module: &mut Module,
        standard: &[Archive],
        more: fn(&Module) -> Vec<String>,
    ) -> Result<()> {
        let mut sought = HashSet::new();
        loop {
            let declared = module.globals().into_iter().filter(|global| global.is_declaration());
            let mut missing = Vec::from_iter(declared.map(|global| global.0.name()));
            missing.extend(
                more(module).into_iter().filter(|symbol| module.function(symbol).is_none()),
            );
            missing.retain(|symbol| !sought.contains(symbol) && is_in_a_library(symbol));

            let own = Vec::from_iter(missing.iter().filter(|&it| self.own_symbols.contains(it)));
            if !own.is_empty() {
                declare_and_link(module, &own, &self.own)?;
                sought.extend(own.into_iter().cloned());
                continue;
            }
            let is_host_only =
                |symbol: &String| rust_path(symbol).is_some_and(|it| system::owns(&it));
            missing.retain(|symbol| standard.is_empty() || !is_host_only(symbol));
            let mut archives = self.crates.iter().chain(standard);
            let Some(found) = archives.find_map(|archive| archive.find(&missing).transpose())
            else {
                return Ok(());
            };
            let (symbols, bitcode) = found?;
            declare_and_link(module, &symbols, &bitcode)?;
            sought.extend(symbols.into_iter().cloned());
        }
    }
}

fn is_in_a_library(symbol: &str) -> bool {
    !symbol.starts_with("llvm.")
        && !symbol.starts_with("__gpu_")
        && symbol != "rust_eh_personality"
        && !substitutes::C_ROUTINES.contains(&symbol)
}

fn declare_and_link(module: &mut Module, symbols: &[&String], bitcode: &[u8]) -> Result<()> {
    for symbol in
        symbols.iter().filter(|it| module.function(it).is_none() && module.variable(it).is_none())
    {
        module.declare_variable(symbol, module.cx.bytes(0));
    }
    module.link_needed(bitcode)
}

impl Archive {
    fn at(path: PathBuf) -> Option<Self> {
        let name = path.file_name()?.to_str()?.strip_prefix("lib")?.strip_suffix(".rlib")?;
        let crate_name = name.split('-').next()?.into();
        Some(Self { path, crate_name, members: OnceCell::new() })
    }

    /// Most archives need never be opened, since a Rust symbol names the crate that has its code.
    fn may_define(&self, symbol: &str) -> bool {
        match symbol.starts_with("__offload_") {
            true => self.crate_name == KERNEL_CRATE,
            false => {
                !symbol.starts_with("_R") && !symbol.starts_with("_ZN")
                    || symbol.contains(&self.crate_name)
            }
        }
    }

    /// The bitcode of a member that defines some of `symbols`, and which those are.
    fn find<'a>(&self, symbols: &'a [String]) -> Result<Option<(Vec<&'a String>, Vec<u8>)>> {
        if !symbols.iter().any(|symbol| self.may_define(symbol)) {
            return Ok(None);
        }
        let file = ReadCache::new(File::open(&self.path).map_err(Error::io(&self.path))?);
        let archive = ArchiveFile::parse(&file).map_err(unreadable(&self.path))?;
        let members = self.members.get_or_init(|| {
            let all = archive.symbols().ok().flatten().into_iter().flatten().flatten();
            all.map(|symbol| (symbol.name().into(), symbol.offset().0)).collect()
        });
        let member_of = |symbol: &String| members.get(symbol.as_bytes()).copied();
        let Some(offset) = symbols.iter().find_map(member_of) else { return Ok(None) };
        let member = archive.member(ArchiveOffset(offset)).and_then(|member| member.data(&file));
        let defined = symbols.iter().filter(|symbol| member_of(symbol) == Some(offset)).collect();
        Ok(of_object(member.map_err(unreadable(&self.path))?)
            .map(|bitcode| (defined, bitcode.into())))
    }
}

/// The bitcode in a file of it, or in the archive of a crate that has one unit of code.
pub(crate) fn bitcode_in(path: &Path) -> Result<Vec<u8>> {
    let file = fs::read(path).map_err(Error::io(path))?;
    if file.starts_with(BITCODE_MAGIC) {
        return Ok(file);
    }
    let archive = ArchiveFile::parse(&*file).map_err(unreadable(path))?;
    let mut members =
        archive.members().flatten().filter(|member| member.name().ends_with(b".rcgu.o"));
    let bitcode = members.find_map(|member| of_object(member.data(&*file).ok()?));
    bitcode.map(Vec::from).ok_or_else(|| Error::Input(format!("{} has no bitcode", path.display())))
}

/// An object is bitcode, or machine code with a section of it. What only a build script uses has none.
fn of_object(object: &[u8]) -> Option<&[u8]> {
    if object.starts_with(BITCODE_MAGIC) {
        return Some(object);
    }
    object::File::parse(object).ok()?.section_by_name(".llvmbc")?.data().ok()
}

fn unreadable(path: &Path) -> impl FnOnce(object::Error) -> Error {
    move |cause| Error::Input(format!("{}: {cause}", path.display()))
}
