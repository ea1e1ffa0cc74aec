//! The entry that OpenCL devices run.
//!
//! It has the triple [`SPIRV_TRIPLE`](crate::image::SPIRV_TRIPLE) and the arch [`ARCH`]. Its code is the length of some
//! JSON as a little-endian `u64`, that JSON, and the bytes that the JSON refers to. [`Contents`] reads and writes it.
//!
//! Each kernel has SPIR-V [`Module`]s of its own, so a driver builds only the kernels that a program uses, and one that
//! it cannot build harms no other. So modules have no variables in common. A backend keeps all of a program's in one
//! allocation, the [`Data`], and gives each launch its address.
//!
//! A module's one entry point is named by its kernel's symbol. It takes each of the kernel's
//! [fields](crate::image::KernelInfo::fields): as an address in global memory if [`is_address`] says so, and otherwise as its
//! bytes. Then it takes each [`Extra`] that it does not [omit](Module::omits).
//!
//! A kernel may follow addresses that it finds in memory or in a value. A work-group is a block, unless the module
//! [is flat](Module::is_flat). Build each module with `-cl-std=CL3.0 -cl-fp32-correctly-rounded-divide-sqrt`.

use std::borrow::Cow;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::image::{Field, ImageError, KernelInfo, ParamKind};

/// The entry's [arch](crate::image::Entry::arch).
pub const ARCH: &str = "spirv64";

/// The threads in a lane group.
pub const LANES: u32 = 32;

/// The most bytes of the parameters that follow a kernel's own.
pub const EXTRA_PARAMETER_BYTES: usize = 8 * Extra::ALL.len();

/// A parameter that follows a kernel's own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Extra {
    /// [`PanicSink::record`](super::PanicSink::record), as an address in global memory.
    PanicRecord,
    /// [`PanicSink::submission`](super::PanicSink::submission), as a `u64`.
    Submission,
    /// [`PanicSink::kernel`](super::PanicSink::kernel), as a `u64`.
    Tag,
    /// The launch's [`shape`], as a `u64`.
    Shape,
    /// The [`Data`], as an address in global memory. It is null if that has no bytes.
    Data,
    /// Local memory: the launch's dynamic shared memory, and [`Module::dynamic_shared_padding`].
    DynamicShared,
}

impl Extra {
    /// In the order that an entry point takes them.
    pub const ALL: &[Self] = &[
        Self::PanicRecord,
        Self::Submission,
        Self::Tag,
        Self::Shape,
        Self::Data,
        Self::DynamicShared,
    ];
}

/// Whether a field of a kernel is passed as an address: the start of a slice, or a pointer of C. The start of an empty
/// slice may be passed as any other address that is aligned and not null. OpenMP's pointers are passed as numbers, since
/// one may lie outside what it leads to.
pub fn is_address(kernel: &KernelInfo, field: Field) -> bool {
    kernel.params.iter().filter(|param| param.offset == field.offset).any(|param| {
        match param.kind {
            ParamKind::Value if kernel.region.is_some() => false,
            ParamKind::Value => param.ty.name == "void *" && param.size() == 8,
            ParamKind::Slice | ParamKind::Slots => true,
        }
    })
}

/// The size of a launch's dynamic shared memory in the low 32 bits, and above them 10 bits for each axis of its block,
/// less one.
#[inline]
pub fn shape(block: [u32; 3], dynamic_shared_bytes: u32) -> u64 {
    let [x, y, z] = block.map(|threads| u64::from(threads - 1));
    u64::from(dynamic_shared_bytes) | x << 32 | y << 42 | z << 52
}

/// What an entry holds.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Contents<'a> {
    /// Every kernel of the image's table.
    pub kernels: Vec<Kernel>,
    /// The program's variables and constants.
    pub data: Data,
    #[serde(skip)]
    bytes: Cow<'a, [u8]>,
}

/// One kernel's code.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Kernel {
    /// Its [symbol](KernelInfo::symbol).
    pub symbol: String,
    /// Its forms, the fastest first. A device takes the first whose needs it meets.
    pub modules: Vec<Module>,
    /// Why it has none, as words that follow "because", such as "it recurses".
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub refusal: Option<String>,
}

/// A SPIR-V module, of version 1.3 at most.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Module {
    /// Where its words are among the [bytes](Contents::bytes).
    pub code: Range<usize>,
    /// What a device must have, besides generic addresses and 64-bit integers.
    pub needs: Vec<Need>,
    /// The parameters that it has no use for and leaves out, since each costs a launch some time.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub omits: Vec<Extra>,
    /// Whether a work-group is one row of all the threads of a block. The grid has the same work-groups either way.
    pub is_flat: bool,
    /// The local memory that it declares, which may be more than the [kernel's own](KernelInfo::shared_bytes).
    pub shared_bytes: usize,
    /// What it needs beyond a launch's dynamic shared memory. It is never 0.
    pub dynamic_shared_padding: usize,
}

/// Something that not every OpenCL device has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Need {
    /// Subnormal numbers and a fused multiply-add in `f32`.
    Singles,
    /// `cl_khr_fp64`.
    Doubles,
    /// `cl_khr_int64_base_atomics` and `cl_khr_int64_extended_atomics`.
    WideAtomics,
    /// Sub-groups of [`LANES`], whose ballots and shuffles are right in a divergent branch: `cl_khr_subgroup_ballot`,
    /// `cl_khr_subgroup_shuffle` and `cl_khr_subgroup_non_uniform_vote`.
    Lanes,
    /// A GPU whose sub-groups go on while another of their work-group waits: `CL_DEVICE_SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS`.
    IndependentGroups,
    /// What a later release has added.
    #[serde(other)]
    Unknown,
}

/// An allocation in global memory, aligned to [`MAX_ALIGN`](super::MAX_ALIGN). What no variable gives is zeros.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Data {
    /// Its size.
    pub bytes: usize,
    /// What it holds.
    pub variables: Vec<Variable>,
}

/// A variable or a constant.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Variable {
    /// Its symbol, if it is exported.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub symbol: Option<String>,
    /// Where it is in the [`Data`].
    pub place: Range<usize>,
    /// Where its first bytes are among the [bytes](Contents::bytes).
    pub start: Range<usize>,
    /// The offsets in those of each `u64` to which the address of the [`Data`] must be added.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub addresses: Vec<usize>,
}

impl<'a> Contents<'a> {
    /// Reads an entry's code, and checks that each range is within what it refers to.
    pub fn parse(code: &'a [u8]) -> Result<Self, ImageError> {
        let damaged = |why: &str| ImageError::Damaged(format!("its SPIR-V entry {why}"));
        let (json, bytes) = code
            .split_first_chunk()
            .and_then(|(length, rest)| rest.split_at_checked(u64::from_le_bytes(*length) as usize))
            .ok_or_else(|| damaged("is cut short"))?;
        let contents: Self = serde_json::from_slice(json)
            .map_err(|error| damaged(&format!("is unreadable: {error}")))?;

        let modules = || contents.kernels.iter().flat_map(|kernel| &kernel.modules);
        let fits = |Variable { place, start, addresses, .. }: &Variable| {
            bytes.get(start.clone()).is_some()
                && (place.start..=contents.data.bytes).contains(&place.end)
                && start.len() <= place.len()
                && addresses.iter().all(|at| at.saturating_add(8) <= start.len())
        };
        if !modules().all(|module| bytes.get(module.code.clone()).is_some())
            || !contents.data.variables.iter().all(fits)
        {
            return Err(damaged("refers to bytes that it lacks"));
        }
        Ok(Self { bytes: bytes.into(), ..contents })
    }

    /// Writes an entry's code. Each module starts at a multiple of 8 bytes.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut json = serde_json::to_vec(self).expect("the contents are plain data");
        json.resize(json.len().next_multiple_of(8), b' ');
        [&(json.len() as u64).to_le_bytes(), &*json, &self.bytes].concat()
    }

    /// A copy that outlives the entry.
    pub fn into_owned(self) -> Contents<'static> {
        Contents { bytes: self.bytes.into_owned().into(), kernels: self.kernels, data: self.data }
    }

    /// Keeps some bytes, and gives the range that refers to them.
    pub fn add_bytes(&mut self, bytes: &[u8]) -> Range<usize> {
        let all = self.bytes.to_mut();
        let start = all.len().next_multiple_of(8);
        all.resize(start, 0);
        all.extend(bytes);
        start..all.len()
    }

    /// The bytes that a module or a variable of these contents refers to.
    pub fn bytes(&self, range: &Range<usize>) -> &[u8] {
        &self.bytes[range.clone()]
    }

    /// What the [`Data`] starts with, if it is at `address`.
    pub fn data_at(&self, address: u64) -> Vec<u8> {
        let mut data = vec![0; self.data.bytes];
        for Variable { place, start, addresses, .. } in &self.data.variables {
            let own = &mut data[place.start..][..start.len()];
            own.copy_from_slice(self.bytes(start));
            for &at in addresses {
                let word = own[at..].first_chunk_mut().expect("addresses are within a variable");
                *word = u64::from_le_bytes(*word).wrapping_add(address).to_le_bytes();
            }
        }
        data
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn contents_are_read_back_and_damage_is_an_error() {
        let mut contents = Contents::default();
        let start = contents.add_bytes(&3u64.to_le_bytes());
        contents.data.bytes = 24;
        contents.data.variables.push(Variable {
            symbol: None,
            place: 8..24,
            start,
            addresses: vec![0],
        });
        let code = contents.to_bytes();
        let words = [0, 0x103, 0].map(u64::to_le_bytes).concat();
        assert_eq!(Contents::parse(&code).unwrap().data_at(0x100), words);
        assert!((0..code.len()).all(|len| Contents::parse(&code[..len]).is_err()));

        contents.data.variables[0].addresses = vec![1];
        assert!(Contents::parse(&contents.to_bytes()).is_err());
    }
}
