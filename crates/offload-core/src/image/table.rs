//! The kernel table: what an image says about its kernels.

use serde::{Deserialize, Serialize};

use super::{Piece, Vectorisation, message};
use crate::abi::openmp::Region;
use crate::abi::ranged::Ranged;

/// The kernels of one program, and the places where they can panic.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct KernelTable {
    /// The kernels, sorted by name.
    pub kernels: Vec<KernelInfo>,
    /// The variables that the host can reach, sorted by name.
    pub globals: Vec<GlobalInfo>,
    /// Indexed by [`PanicRecord::site`](crate::abi::PanicRecord::site).
    pub panic_sites: Vec<PanicSite>,
    /// The lines that kernels can print to the [`Log`](super::Log).
    pub print_sites: Vec<Vec<Piece>>,
    /// If a kernel recurses: the most stack that a GPU thread has in use when recursion starts. The
    /// code then has a [variable for the rest](crate::abi::STACK_ROOM).
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub stack_before_recursion: Option<usize>,
    /// The symbols of the variables that the code leaves as zeros, to be filled from the image's
    /// [`Data`](super::Data).
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub filled: Vec<String>,
}

impl KernelTable {
    /// The name, which no source can spell, of a kernel that must run once a program is loaded.
    /// It takes no arguments, and runs as one thread.
    pub const CONSTRUCTORS: &str = "<constructors>";

    /// The name of such a kernel that must run before a program is unloaded, after all its work.
    pub const DESTRUCTORS: &str = "<destructors>";

    /// Finds a kernel by its [name](KernelInfo::name).
    pub fn kernel(&self, name: &str) -> Option<&KernelInfo> {
        self.kernels.iter().find(|kernel| kernel.name == name)
    }

    /// Finds a variable by its [name](GlobalInfo::name).
    pub fn global(&self, name: &str) -> Option<&GlobalInfo> {
        self.globals.iter().find(|global| global.name == name)
    }
}

/// A variable of a program: one element or an array of them.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct GlobalInfo {
    /// The name in the source, such as `blur::WEIGHTS`.
    pub name: String,
    /// The name in the code. It is a C identifier.
    pub symbol: String,
    /// The type of its elements.
    pub ty: TypeInfo,
    /// How many elements it has.
    pub len: usize,
    /// Whether it is a constant, which must not be written.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_read_only: bool,
}

impl GlobalInfo {
    /// Describes a variable.
    pub fn new(
        name: impl Into<String>,
        symbol: impl Into<String>,
        ty: TypeInfo,
        len: usize,
    ) -> Self {
        Self { name: name.into(), symbol: symbol.into(), ty, len, is_read_only: false }
    }
}

/// One kernel's name, arguments and needs.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct KernelInfo {
    /// The name in the source, such as `quickstart::saxpy`.
    pub name: String,
    /// The name in the code. It is a C identifier.
    pub symbol: String,
    /// The only block shape that the kernel may be launched with, if it declares one.
    pub block: Option<[u32; 3]>,
    /// The fields of the argument struct, in order.
    pub params: Vec<Param>,
    /// Bytes of shared memory that each block uses, besides what a launch asks for. If that differs
    /// between targets, it is the most.
    pub shared_bytes: usize,
    /// The indices in [`KernelTable::globals`] of the variables that it may read or write.
    pub globals: Vec<usize>,
    /// A report for each host instruction set. An image need not have any.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub vectorisation: Vec<Vectorisation>,
    /// Whether it is an `unsafe fn` in Rust. An image need not say so.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_unsafe: bool,
    /// The most threads that it may be launched with in a block, if it declares that.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub max_block_threads: Option<u32>,
    /// Where the argument struct has the address of each buffer whose atomic operations are quicker
    /// in [the device's own memory](crate::abi::PanicSink::OWN_MEMORY).
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub updated_buffers: Vec<usize>,
    /// Where the argument struct has the slice whose first word its code sets at a panic.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub panic_flag: Option<usize>,
    /// What it is, if it is a target region of OpenMP.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub region: Option<Region>,
    /// How it covers its range, if it takes one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub range: Option<Ranged>,
}

impl KernelInfo {
    /// A kernel with no parameters, no declared block and no shared memory.
    pub fn new(name: impl Into<String>, symbol: impl Into<String>) -> Self {
        Self { name: name.into(), symbol: symbol.into(), ..Self::default() }
    }

    /// The size of the argument struct, without its tail padding.
    pub fn argument_bytes(&self) -> usize {
        let ends = self.params.iter().map(|param| param.offset.saturating_add(param.size()));
        ends.max().unwrap_or(0)
    }

    /// The pieces of the argument struct that a GPU driver sees as parameters: two for a slice,
    /// one for a value, and none for a value of size 0.
    pub fn fields(&self) -> impl Iterator<Item = Field> {
        self.params.iter().flat_map(|param| {
            let word = |offset| Field { offset, size: 8, align: 8 };
            let fields = match param.kind {
                ParamKind::Slice | ParamKind::Slots => {
                    [Some(word(param.offset)), Some(word(param.offset + 8))]
                }
                ParamKind::Value => {
                    let TypeInfo { size, align, .. } = param.ty;
                    [(size > 0).then_some(Field { offset: param.offset, size, align }), None]
                }
            };
            fields.into_iter().flatten()
        })
    }
}

/// A piece of an argument struct; see [`KernelInfo::fields`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Field {
    /// Where it starts in the struct.
    pub offset: usize,
    /// Its size in bytes.
    pub size: usize,
    /// Its alignment in bytes.
    pub align: usize,
}

/// One parameter of a kernel.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Param {
    /// The name in the source.
    pub name: String,
    /// How it is passed.
    pub kind: ParamKind,
    /// Where it starts in the argument struct.
    pub offset: usize,
    /// The value's type, or a slice's element type.
    pub ty: TypeInfo,
}

impl Param {
    /// Describes a parameter.
    pub fn new(name: impl Into<String>, kind: ParamKind, offset: usize, ty: TypeInfo) -> Self {
        Self { name: name.into(), kind, offset, ty }
    }

    /// The bytes that it takes in the argument struct.
    pub fn size(&self) -> usize {
        match self.kind {
            ParamKind::Value => self.ty.size,
            ParamKind::Slice | ParamKind::Slots => 16,
        }
    }
}

/// How a parameter is passed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ParamKind {
    /// The value's own bytes.
    Value,
    /// A 64-bit address and a 64-bit length, of elements that nothing writes during the launch.
    Slice,
    /// A 64-bit address and a 64-bit length, of elements that the kernel may write.
    Slots,
}

/// A type, described well enough to tell that two builds disagree about it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct TypeInfo {
    /// The name that the source language gives it.
    pub name: String,
    /// Its size in bytes.
    pub size: usize,
    /// Its alignment in bytes.
    pub align: usize,
    /// A digest of its fields' layout, or 0 where that is not known.
    pub fingerprint: u64,
}

impl TypeInfo {
    /// Describes a type.
    pub fn new(name: impl Into<String>, size: usize, align: usize, fingerprint: u64) -> Self {
        Self { name: name.into(), size, align, fingerprint }
    }
}

/// A place where a kernel can panic.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub struct PanicSite {
    /// The source file.
    pub file: String,
    /// The line, counted from 1.
    pub line: u32,
    /// The column, counted from 1.
    pub column: u32,
    /// The message, in pieces.
    pub message: Vec<Piece>,
    /// The calls that lead to it, from the innermost, unless it is in a kernel's own body.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub callers: Vec<Caller>,
}

/// The place of a call.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Caller {
    /// The source file.
    pub file: String,
    /// The line, counted from 1.
    pub line: u32,
    /// The column, counted from 1.
    pub column: u32,
}

impl Caller {
    /// Describes a call.
    pub fn new(file: impl Into<String>, line: u32, column: u32) -> Self {
        Self { file: file.into(), line, column }
    }
}

impl PanicSite {
    /// Describes a site.
    pub fn new(file: impl Into<String>, line: u32, column: u32, message: Vec<Piece>) -> Self {
        Self { file: file.into(), line, column, message, callers: Vec::new() }
    }

    /// The file, the line and the column of itself and of each caller.
    #[doc(hidden)]
    pub fn places_mut(&mut self) -> impl Iterator<Item = (&mut String, &mut u32, &mut u32)> {
        let callers =
            self.callers.iter_mut().map(|it| (&mut it.file, &mut it.line, &mut it.column));
        [(&mut self.file, &mut self.line, &mut self.column)].into_iter().chain(callers)
    }

    /// The message, filled in from [`PanicRecord::values`](crate::abi::PanicRecord::values).
    pub fn format(&self, values: &[u64]) -> String {
        message::format(&self.message, values)
    }
}
