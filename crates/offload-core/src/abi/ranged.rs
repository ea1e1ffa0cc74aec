//! A kernel from SPIR-V that is launched over a range of work-items, as SYCL's are.
//!
//! It has a [`Ranged`], and its last parameter is a [`Range`].

use serde::{Deserialize, Serialize};

/// The sizes of sub-groups that a kernel from SPIR-V may require, on every device.
pub const SUB_GROUPS: [u32; 6] = [1, 2, 4, 8, 16, 32];

/// The size where it requires none.
pub const USUAL_SUB_GROUP: u32 = 32;

/// The shared memory that it takes if it has an operation of a whole work-group.
pub const GROUP_SCRATCH_BYTES: usize = 256;

/// What the host must know to launch it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Ranged {
    /// If it cannot tell what its work-groups are, any block will do. Its threads beyond the range then end at once, along
    /// this many axes. Along the others, the blocks must divide the range.
    pub free_axes: usize,
    /// The size of its sub-groups.
    pub sub_group: u32,
}

/// The work-items of a launch, along x, y and z.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
#[non_exhaustive]
pub struct Range {
    /// The index of the first.
    pub offset: [u64; 3],
    /// How many there are.
    pub size: [u64; 3],
    /// How many of the axes the program gave.
    pub dimensions: u64,
}

impl Range {
    /// The range with these fields.
    pub fn new(offset: [u64; 3], size: [u64; 3], dimensions: u64) -> Self {
        Self { offset, size, dimensions }
    }
}
