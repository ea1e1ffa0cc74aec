//! SPIR-V in OpenCL's flavour.

mod blocks;
mod grammar;
mod instructions;
mod parameters;
mod structure;

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

use offload_core::Result;

use crate::bytes::{check_count, invalid};
use crate::{Checked, Format};
use instructions::{HEADER_WORDS, Instructions, damaged};
use parameters::Types;

pub(crate) const MAGIC: &[u8] = &0x0723_0203u32.to_le_bytes();

/// The operands of `OpMemoryModel` for `Physical64` and `OpenCL`.
const OPENCL_64: [u32; 2] = [2, 2];
const KERNEL_MODEL: u32 = 6;
const LOCAL_SIZE_MODE: u32 = 17;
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
}

/// An entry point of a [`Spirv`] module.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SpirvKernel {
    /// Its parameters, or why they cannot be passed, as for an image or a sampler.
    pub parameters: Result<Vec<SpirvParameter>, String>,
    /// The only work-group that it takes, if it declares one.
    pub block: Option<[u32; 3]>,
}

/// A parameter of a [`SpirvKernel`], with the bytes of the argument struct that it takes.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum SpirvParameter {
    /// A number, a vector or a struct.
    Value(Range<usize>),
    /// A pointer to global or constant memory.
    Address(Range<usize>),
    /// A pointer to local memory, which is not in the struct.
    Shared,
}

impl SpirvParameter {
    /// Its bytes of the argument struct, if it has any.
    pub fn place(&self) -> Option<Range<usize>> {
        match self {
            Self::Value(place) | Self::Address(place) => Some(place.clone()),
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
    let spirv =
        Spirv { version: (major.into(), minor.into()), has_doubles, kernels: kernels(&module)? };
    let places = |(name, kernel): (&String, &SpirvKernel)| {
        let parameters = kernel.parameters.as_ref().ok();
        (name.clone(), parameters.map(|all| all.iter().filter_map(SpirvParameter::place).collect()))
    };
    let kernels = spirv.kernels.iter().map(places).collect();
    Ok(Checked { kernels, spirv: Some(spirv), ..Checked::default() })
}

fn kernels(module: &Instructions<'_>) -> Result<BTreeMap<String, SpirvKernel>> {
    check_count(module.with_opcode(grammar::ENTRY_POINT).count() as u64)?;
    let blocks =
        module.with_opcode(grammar::EXECUTION_MODE).filter_map(|mode| match *mode.operands {
            [function, LOCAL_SIZE_MODE, x, y, z] => Some((function, [x, y, z])),
            _ => None,
        });
    let (blocks, types, mut kernels) =
        (HashMap::<_, _>::from_iter(blocks), Types::new(module), BTreeMap::new());
    for entry in module.with_opcode(grammar::ENTRY_POINT) {
        let function =
            module.definition(entry.uses[0]).filter(|_| entry.operands[0] == KERNEL_MODEL);
        let parameters = types.parameters(function.ok_or_else(|| entry.fault("is no kernel"))?);
        let kernel = SpirvKernel { parameters, block: blocks.get(&entry.uses[0]).copied() };
        if kernels.insert(entry.string(2), kernel).is_some() {
            return Err(entry.fault("repeats a kernel's name"));
        }
    }
    if kernels.is_empty() {
        Err(invalid("the SPIR-V module is of no use: it has no kernel"))
    } else {
        Ok(kernels)
    }
}
