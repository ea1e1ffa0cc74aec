//! What the compiler made of a kernel for the host. Tools show it, and no result depends on it.

use serde::{Deserialize, Serialize};

/// How one kernel was vectorised for one instruction set.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Vectorisation {
    /// The instruction set, as an [entry's](super::Entry::arch).
    pub arch: String,
    /// How many threads run at once. A kernel that is not vectorised has 1.
    pub lanes: u32,
    /// Where the code is slower than plain vector code, in the order of the source.
    pub remarks: Vec<Remark>,
}

impl Vectorisation {
    /// Describes a kernel's code.
    pub fn new(arch: impl Into<String>, lanes: u32, remarks: Vec<Remark>) -> Self {
        Self { arch: arch.into(), lanes, remarks }
    }
}

/// A place where a kernel's host code is slower than plain vector code.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Remark {
    /// The source file, or nothing if the remark is about no one place.
    pub file: String,
    /// The line, counted from 1, or 0 if it is not known.
    pub line: u32,
    /// What the code does there.
    pub kind: RemarkKind,
    /// The operation or the reason, in words.
    pub detail: String,
    /// In a loop, why it is so and what to change. Otherwise it is empty.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub advice: String,
}

impl Remark {
    /// Describes a place.
    pub fn new(
        file: impl Into<String>,
        line: u32,
        kind: RemarkKind,
        detail: impl Into<String>,
    ) -> Self {
        Self { file: file.into(), line, kind, detail: detail.into(), advice: String::new() }
    }
}

/// What a [`Remark`] is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum RemarkKind {
    /// A load whose lanes' addresses are not next to each other.
    Gather,
    /// A store whose lanes' addresses are not next to each other.
    Scatter,
    /// An operation that runs in one lane after another.
    Scalar,
    /// The reason why the whole kernel runs one thread at a time.
    NotVectorised,
    /// Values that a loop keeps in memory, and not in registers.
    Spill,
    /// Something that only a later release knows.
    #[serde(other)]
    Other,
}
