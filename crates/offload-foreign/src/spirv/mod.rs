//! SPIR-V in OpenCL's flavour.

mod blocks;
mod constants;
mod grammar;
mod instructions;
mod parameters;
mod structure;

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

use offload_core::Result;

use crate::bytes::{check_count, check_size, invalid};
use crate::{Checked, Format};
pub use constants::SpirvConstant;
use instructions::{HEADER_WORDS, Instructions, damaged};
use parameters::Types;

pub(crate) const MAGIC: &[u8] = &0x0723_0203u32.to_le_bytes();

/// The operands of `OpMemoryModel` for `Physical64` and `OpenCL`.
const OPENCL_64: [u32; 2] = [2, 2];
const KERNEL_MODEL: u32 = 6;
const LOCAL_SIZE_MODE: u32 = 17;
const SUB_GROUP_SIZE_MODE: u32 = 35;
const FLOAT64_CAPABILITY: u32 = 10;

/// What a SPIR-V module says about itself.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Spirv {
    /// Its major and minor version.
    pub version: (u32, u32),
    /// Whether it needs `f64`.
    pub has_doubles: bool,
    /// Its kernels, by name.
    pub kernels: BTreeMap<String, SpirvKernel>,
    /// Its specialisation constants, by number.
    pub constants: BTreeMap<u32, SpirvConstant>,
}

impl Spirv {
    /// Checks the structure of a module that is in no container. It may be a library, with no kernels.
    pub fn read(code: &[u8]) -> Result<Self> {
        check_size(code.len() as u64)?;
        if !code.starts_with(MAGIC) {
            return Err(invalid("the code is not SPIR-V"));
        }
        match identify(code)? {
            (Format::Spirv, _) => read(code),
            (_, target) => Err(invalid(format!(
                "the SPIR-V module is for {target}, and not for OpenCL with 64-bit addresses"
            ))),
        }
    }
}

/// An entry point of a [`Spirv`] module.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SpirvKernel {
    /// Its parameters, or why they cannot be passed, as for an image or a sampler.
    pub parameters: Result<Vec<SpirvParameter>, String>,
    /// The only work-group that it takes, if it declares one.
    pub block: Option<[u32; 3]>,
    /// The only size of a sub-group that it takes, if it declares one.
    pub sub_group: Option<u32>,
}

/// A parameter of a [`SpirvKernel`], with the bytes of the argument struct that it takes.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum SpirvParameter {
    /// A number, a vector or a struct.
    Value(Range<usize>),
    /// A pointer to global or constant memory.
    Address(Range<usize>),
    /// The first pointer to local memory, which is the start of the dynamic shared memory. It is not in the struct.
    Shared,
    /// A later one. The struct has its offset from that start, as a `u32`.
    SharedAt(Range<usize>),
}

impl SpirvParameter {
    /// Its bytes of the argument struct, if it has any.
    pub fn place(&self) -> Option<Range<usize>> {
        match self {
            Self::Value(place) | Self::Address(place) | Self::SharedAt(place) => {
                Some(place.clone())
            }
            Self::Shared => None,
        }
    }
}

/// Reads as far as the memory model, which tells OpenCL's modules from Vulkan's.
pub(crate) fn identify(code: &[u8]) -> Result<(Format, String)> {
    let (words, mut at) = (code.as_chunks().0, HEADER_WORDS);
    let word = |at: usize| words.get(at).map(|&word| u32::from_le_bytes(word));
    while let Some(first @ 0x1_0000..) = word(at) {
        if first as u16 == grammar::MEMORY_MODEL {
            return Ok(match [word(at + 1), word(at + 2)] == OPENCL_64.map(Some) {
                true => (Format::Spirv, "OpenCL".into()),
                false => (Format::Other, "Vulkan or 32-bit OpenCL".into()),
            });
        }
        at += (first >> 16) as usize;
    }
    Err(damaged("it has no memory model"))
}

/// The code has been [identified](identify).
pub(crate) fn check(code: &[u8]) -> Result<Checked<'static>> {
    let spirv = read(code)?;
    if spirv.kernels.is_empty() {
        return Err(invalid("the SPIR-V module is of no use: it has no kernel"));
    }
    let places = |(name, kernel): (&String, &SpirvKernel)| {
        let parameters = kernel.parameters.as_ref().ok();
        (name.clone(), parameters.map(|all| all.iter().filter_map(SpirvParameter::place).collect()))
    };
    let kernels = spirv.kernels.iter().map(places).collect();
    Ok(Checked { kernels, spirv: Some(spirv), ..Checked::default() })
}

fn read(code: &[u8]) -> Result<Spirv> {
    let (words, []) = code.as_chunks() else { return Err(damaged("it ends inside a word")) };
    let words = Vec::from_iter(words.iter().map(|&word| u32::from_le_bytes(word)));
    let [0, major @ 1, minor, 0] = words[1].to_be_bytes() else {
        return Err(invalid(format!("the SPIR-V module has the unknown version {:#x}", words[1])));
    };
    let module = Instructions::read(&words)?;
    structure::check(&module)?;
    blocks::check(&module)?;

    let has_doubles =
        module.with_opcode(grammar::CAPABILITY).any(|it| it.operands == [FLOAT64_CAPABILITY]);
    let (kernels, constants) = (kernels(&module)?, constants::find(&module));
    Ok(Spirv { version: (major.into(), minor.into()), has_doubles, kernels, constants })
}

fn kernels(module: &Instructions<'_>) -> Result<BTreeMap<String, SpirvKernel>> {
    check_count(module.with_opcode(grammar::ENTRY_POINT).count() as u64)?;
    let modes = module
        .with_opcode(grammar::EXECUTION_MODE)
        .map(|it| ((it.operands[0], it.operands[1]), &it.operands[2..]));
    let (modes, types, mut kernels) =
        (HashMap::<_, _>::from_iter(modes), Types::new(module), BTreeMap::new());
    for entry in module.with_opcode(grammar::ENTRY_POINT) {
        let function =
            module.definition(entry.uses[0]).filter(|_| entry.operands[0] == KERNEL_MODEL);
        let parameters = types.parameters(function.ok_or_else(|| entry.fault("is no kernel"))?);
        let mode = |mode| modes.get(&(entry.uses[0], mode)).copied().unwrap_or_default();
        let (block, sub_group) =
            (mode(LOCAL_SIZE_MODE).try_into().ok(), mode(SUB_GROUP_SIZE_MODE).first().copied());
        let kernel = SpirvKernel { parameters, block, sub_group };
        if kernels.insert(entry.string(2), kernel).is_some() {
            return Err(entry.fault("repeats a kernel's name"));
        }
    }
    Ok(kernels)
}
