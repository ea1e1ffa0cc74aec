//! The code for one target.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt;
use std::ops::Range;

use offload_core::{DeviceInfo, Error, ErrorKind, Result};

use crate::Spirv;
use crate::bytes::invalid;
use crate::compression::{self, Method};
use crate::elf::{self, Elf};
use crate::{code_object, cubin, fatbin, ptx, spirv};

/// The most modules that an error lists.
const MAX_LISTED: usize = 32;

/// A kind of code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// NVIDIA's portable assembly.
    Ptx,
    /// NVIDIA's machine code.
    Cubin,
    /// AMD's machine code.
    CodeObject,
    /// A CPU's machine code.
    SharedObject,
    /// What no driver loads, such as LLVM bitcode.
    Other,
    /// SPIR-V for OpenCL, with 64-bit addresses.
    Spirv,
}

/// The code for one target, of which only the header has been read.
#[derive(Clone)]
pub struct Module<'a> {
    pub(crate) format: Format,
    pub(crate) target: String,
    pub(crate) code: &'a [u8],
    /// How `code` is compressed, and its plain size.
    pub(crate) packing: Option<(Method, u64)>,
    /// `code`, or the fatbin around it.
    pub(crate) image: &'a [u8],
}

/// The bytes of the argument struct that each of a kernel's parameters takes.
pub type Parameters = Vec<Range<usize>>;

/// A module whose structure is sound, and what it says about itself.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Checked<'a> {
    /// What to give the driver. It is not aligned, and PTX has no final NUL.
    pub image: &'a [u8],
    /// The kernels by name, with their parameters where the code gives them.
    pub kernels: BTreeMap<String, Option<Parameters>>,
    /// On NVIDIA, the variables that point to global constructors, lowest priority number first.
    pub constructors: Vec<String>,
    /// Likewise for destructors.
    pub destructors: Vec<String>,
    /// What PTX's `.version` directive says, such as `8.0`.
    pub ptx_version: Option<String>,
    /// What else SPIR-V says.
    pub spirv: Option<Spirv>,
}

impl<'a> Module<'a> {
    pub(crate) fn new(format: Format, target: String, code: &'a [u8]) -> Self {
        Self { format, target, code, packing: None, image: code }
    }

    /// The kind of code.
    pub fn format(&self) -> Format {
        self.format
    }

    /// What it was compiled for, such as `sm_90a`, `gfx90a:xnack+` or `x86_64`.
    pub fn target(&self) -> &str {
        &self.target
    }

    /// Checks every table, offset and name that a loader follows.
    pub fn check(&self) -> Result<Checked<'a>> {
        let code: Cow<'_, [u8]> = match self.packing {
            Some((method, size)) => compression::decompress(method, self.code, size)?.into(),
            None => self.code.into(),
        };
        let mut checked = match self.format {
            Format::Ptx => ptx::check(&code)?,
            Format::Cubin => cubin::check(&Elf::parse(&code)?)?,
            Format::CodeObject => code_object::check(&Elf::parse(&code)?)?,
            Format::SharedObject => Elf::parse(&code)?.check().map(|_| Checked::default())?,
            Format::Spirv => spirv::check(&code)?,
            Format::Other => return Err(invalid(format!("no driver loads {self}"))),
        };
        for names in [&mut checked.constructors, &mut checked.destructors] {
            names.sort_by_cached_key(|name| name.rsplit('_').next()?.parse::<u64>().ok());
        }
        checked.image = self.image;
        Ok(checked)
    }
}

impl Checked<'_> {
    /// Notes a variable if it is one of those that stand for `.init_array` and `.fini_array`, which
    /// PTX cannot express. Its name ends in its priority.
    pub(crate) fn note_variable(&mut self, name: &[u8]) {
        if name.starts_with(b"__init_array_object_") {
            self.constructors.push(String::from_utf8_lossy(name).into());
        } else if name.starts_with(b"__fini_array_object_") {
            self.destructors.push(String::from_utf8_lossy(name).into());
        }
    }
}

/// The modules of code that is not in a general container, unless its format is unknown.
pub(crate) fn identify(code: &[u8]) -> Result<Option<Vec<Module<'_>>>> {
    if code.starts_with(fatbin::MAGIC) {
        return fatbin::modules(code).map(Some);
    }
    let found = if code.starts_with(elf::MAGIC) {
        Some(Elf::parse(code)?.identify()?)
    } else if code.starts_with(spirv::MAGIC) {
        Some(spirv::identify(code)?)
    } else {
        ptx::target(code)?.map(|target| (Format::Ptx, target))
    };
    Ok(found.map(|(format, target)| vec![Module::new(format, target, code)]))
}

/// The error for modules of which none is what `device` `needs`.
pub fn none_fits(modules: &[Module<'_>], device: &DeviceInfo, needs: &str) -> Error {
    let mut has = Vec::from_iter(modules.iter().take(MAX_LISTED).map(Module::to_string));
    has.extend((modules.len() > MAX_LISTED).then(|| "more".into()));
    let has = if has.is_empty() { "nothing".into() } else { has.join(", ") };
    let mut message = format!("the code has {has}, and {} needs {needs}", device.id());
    if !device.arch.starts_with("sm_") && modules.iter().any(|it| it.format == Format::Ptx) {
        message += "; `cargo offload build` makes an image of PTX for any device";
    }
    Error::new(ErrorKind::IncompatibleImage, message)
}

impl fmt::Display for Module<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let format = match self.format {
            Format::Ptx => "PTX",
            Format::Cubin => "a cubin",
            Format::CodeObject => "a code object",
            Format::SharedObject => "a shared object",
            Format::Spirv => "SPIR-V",
            Format::Other => "unfinished or unknown code",
        };
        write!(f, "{format} for {}", self.target)
    }
}

impl fmt::Debug for Module<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
