//! The kernel of an OpenMP target region.
//!
//! It has a [`Region`]. Its first parameter is a [`Launch`], and each
//! other has 8 bytes. Its grid and block have only the x axis.
//!
//! Where the host's code has [one lane](crate::image::Vectorisation::lanes), and the region neither
//! [waits](Region::waits) nor [wants threads](Region::wanted_threads), a block must have one thread.

use serde::{Deserialize, Serialize};

/// What the host must know to launch a region.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Region {
    /// The name by which the host's code asks for it.
    pub entry: String,
    /// How its teams become blocks.
    pub form: Form,
    /// If it can tell how many threads it has: the most that it asks for, or 1. Any number gives another the same results.
    pub wanted_threads: Option<u32>,
    /// The most threads of a team, if a constant limits them.
    pub most_threads: Option<u32>,
    /// Whether a thread may wait in a loop for another. Only then is [`Launch::spacing`] read.
    pub waits: bool,
    /// Whether it has a reduction across teams, and so needs [`Launch::tickets`].
    pub reduces_teams: bool,
    /// The dynamic shared memory that each thread needs.
    pub shared_per_thread: u32,
    /// What each block needs of [`Launch::memory`] for itself. It is a multiple of 256.
    pub memory_per_block: u64,
    /// What it needs after that for each of its threads.
    pub memory_per_thread: u64,
}

/// How a region's teams become blocks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Form {
    /// A team has one thread, and is a block.
    #[default]
    Alone,
    /// A team has one thread, and a block has many teams.
    Packed,
    /// A team is a block, and takes whole turns of any `distribute` loop.
    Teams,
    /// A team is a block, and the threads of all teams share one loop.
    OneLoop,
}

/// A region's first parameter.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
#[non_exhaustive]
pub struct Launch {
    /// The address of the blocks' memory on the device, aligned to 256.
    pub memory: u64,
    /// The address of a `u32` for each block. They are zero before a launch, and after one that succeeds.
    pub tickets: u64,
    /// The distance between two blocks' memory, a multiple of 256.
    pub block_stride: u64,
    /// [`Region::memory_per_block`]
    pub thread_records: u64,
    /// The number of teams.
    pub teams: u32,
    /// What `omp_get_thread_limit` gives.
    pub thread_limit: u32,
    /// One in this many of a block's threads is used, so that none waits for a lane that runs in step with it.
    pub spacing: u32,
    /// What `omp_get_device_num` gives.
    pub device: i32,
    /// What `omp_get_num_devices` gives.
    pub devices: i32,
    padding: u32,
}

/// How the name ends of the pointer that stands for a variable which is not on the device itself.
pub const REFERENCE: &str = "_decl_tgt_ref_ptr";
