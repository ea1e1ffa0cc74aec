//! Targets. Each makes one kind of device's code from the [portable](crate::portable) form.
//!
//! A target is a module here and a line in [`ALL`]. None imports another, or a front end. What
//! several need is in [`common`].

mod amdgpu;
mod checked;
pub(crate) mod common;
mod host;
mod list;
mod nvptx;
mod spirv;
mod tools;

use offload_core::image::{Entry, KernelTable};
use serde::{Deserialize, Serialize};

pub(crate) use list::Selected;
pub use list::Targets;

use crate::error::Result;
use crate::llvm::Module;
use crate::portable::questions::Identity;
use crate::settings::Settings;
use crate::toolchain::Toolchain;

pub(crate) const ALL: &[&dyn Target] =
    &[&checked::Checked, &host::Host, &nvptx::Nvptx, &amdgpu::Amdgpu, &spirv::Spirv];

/// One kind of device. In each method, `host` is the triple of the program that will load the image.
pub(crate) trait Target: Sync {
    /// Its name in a list of targets.
    fn name(&self) -> &'static str;

    /// The platform that runs its code.
    fn platform(&self) -> &'static str {
        self.name()
    }

    /// All the chips or instruction sets that it can build for. No two targets share a name here.
    fn archs(&self) -> Vec<&'static str>;

    /// Whether it is built for when no list is given.
    fn is_default(&self) -> bool {
        true
    }

    /// Those of its archs that a wish stands for.
    fn choose(&self, wish: Wish, host: &str) -> Result<Vec<&'static str>>;

    /// An arch that joins its usual one in an image, if some kernel asks about it and so gets other code there.
    /// Such a target must be able to [link](Self::link) the code of both.
    fn later_arch(&self) -> Option<&'static str> {
        None
    }

    /// The triple of its entries in an image.
    fn triple<'a>(&self, host: &'a str) -> &'a str;

    /// Whether an image's entry is of this kind.
    fn owns(&self, entry: &Entry<'_>) -> bool {
        entry.triple == self.triple("")
    }

    fn input(&self) -> Input {
        Input::Portable
    }

    /// What kernels that ask are told of one of its archs.
    fn identity(&self, arch: &str) -> Identity;

    /// It may add to its copy of the `table` a kernel's vectorisation.
    fn compile(
        &self,
        settings: &Settings,
        module: &Module,
        table: &mut KernelTable,
        arch: &str,
    ) -> Result<Code>;

    /// Makes an entry's code of what [`compile`](Self::compile) gave for each [part](crate::portable::parts).
    fn link(&self, settings: &Settings, parts: &[&Code]) -> Result<Vec<u8>>;

    /// Checks that a toolchain has what this target needs.
    fn check(&self, _toolchain: &Toolchain) -> Result<()> {
        Ok(())
    }

    /// How to read the machine code of one of its entries, if LLVM can.
    fn machine_code<'a>(&self, _entry: &Entry<'a>) -> Option<MachineCode<'a>> {
        None
    }
}

/// What a list of targets asks of one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Wish {
    /// By the target's name.
    Usual,
    /// By `native`, for a program that runs where it is built.
    Native,
    /// By one of its archs.
    Exactly(&'static str),
}

impl Wish {
    /// For a target whose archs have nothing to do with the host.
    fn archs_given_usual(self, usual: &[&'static str]) -> Vec<&'static str> {
        if let Self::Exactly(arch) = self { vec![arch] } else { usual.into() }
    }
}

/// What a target starts from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Input {
    Portable,
    /// The kernels as a front end gives them. Such a target may add panic sites to the table, so
    /// there can be only one.
    Inlined,
}

/// One module's code for one arch, before it is linked.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Code {
    #[serde(skip)]
    pub(crate) bytes: Vec<u8>,
    pub(crate) warnings: Vec<String>,
    /// What the checked device is told of it.
    pub(crate) description: checked::Description,
    /// What SPIR-V is linked by.
    pub(crate) links: spirv::Links,
}

impl Code {
    fn new(bytes: Vec<u8>) -> Self {
        Self { bytes, ..Self::default() }
    }
}

fn objects<'a>(parts: &[&'a Code]) -> Vec<&'a [u8]> {
    parts.iter().map(|part| &*part.bytes).collect()
}

pub(crate) struct MachineCode<'a> {
    /// LLVM's name for a processor that has all its instructions.
    processor: &'a str,
    /// The size of the shortest instruction.
    unit_bytes: usize,
}

fn owner_of(entry: &Entry<'_>) -> Option<&'static dyn Target> {
    ALL.iter().copied().find(|target| target.owns(entry))
}

/// The platform that runs an image's entry, unless it is from a later release.
pub fn platform_of(entry: &Entry<'_>) -> Option<&'static str> {
    owner_of(entry).map(Target::platform)
}
