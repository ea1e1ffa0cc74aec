//! What a device says about itself.

use std::fmt;

use crate::abi::MAX_BLOCK_THREADS;

/// A device's description.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct DeviceInfo {
    /// The platform's name, such as `host`, `cuda`, `amdgpu` or `opencl`.
    pub platform: String,
    /// The device's position among those of its platform.
    pub ordinal: usize,
    /// What sort of processor it is.
    pub kind: DeviceKind,
    /// The name that its maker gives it.
    pub name: String,
    /// Its maker, such as `NVIDIA`.
    pub vendor: String,
    /// Tells it from the machine's other devices. On a GPU it is the UUID, which is the same in
    /// every process whatever the order of the devices.
    pub unique_id: String,
    /// Where it is on the PCI bus, such as `0000:03:00.0`, if its driver tells.
    pub pci_address: Option<String>,
    /// Its instruction set, such as `x86-64-v4`, `sm_90`, `gfx942` or `spirv64`.
    pub arch: String,
    /// The version of its driver, if it has one.
    pub driver_version: Option<String>,
    /// The size of its memory.
    pub memory_bytes: u64,
    /// Its multiprocessors, or on the host the threads that run a launch.
    pub compute_units: u32,
    /// The threads in a lane group, which NVIDIA calls a warp and AMD a wavefront.
    pub lanes: u32,
    /// The clock of its compute units, where that is known.
    pub clock_mhz: Option<u32>,
    /// The clock of its memory, where that is known.
    pub memory_clock_mhz: Option<u32>,
    /// The size of a CPU's vector registers. A GPU's threads have none.
    pub vector_bytes: Option<u32>,
    /// Whether its kernels can use `f64`. Some of Intel's GPUs cannot.
    pub has_f64: bool,
    /// The largest launch that it takes.
    pub limits: Limits,
    /// What it can do beyond what every device can.
    pub features: Features,
}

impl DeviceInfo {
    /// A description for a backend to fill in: one compute unit, 32 lanes, `f64`, no memory, no
    /// [`Features`] and the default [`Limits`].
    pub fn new(platform: impl Into<String>, ordinal: usize, kind: DeviceKind) -> Self {
        let platform = platform.into();
        Self {
            unique_id: format!("{platform}:{ordinal}"),
            platform,
            ordinal,
            kind,
            name: String::new(),
            vendor: String::new(),
            pci_address: None,
            arch: String::new(),
            driver_version: None,
            memory_bytes: 0,
            compute_units: 1,
            lanes: 32,
            clock_mhz: None,
            memory_clock_mhz: None,
            vector_bytes: None,
            has_f64: true,
            limits: Limits::default(),
            features: Features::default(),
        }
    }

    /// The text that selects this device, such as `cuda:1`.
    pub fn id(&self) -> String {
        format!("{}:{}", self.platform, self.ordinal)
    }
}

impl fmt::Display for DeviceInfo {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ({}, {})", self.id(), self.name, self.arch)
    }
}

/// A sort of processor.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum DeviceKind {
    /// The processor that runs this program.
    Cpu,
    /// A graphics processor.
    Gpu,
}

/// What a device can do beyond what every device can. The default is nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Features {
    /// It has [pinned](crate::MemoryKind::Pinned) memory.
    pub pinned_memory: bool,
    /// It has [managed](crate::MemoryKind::Managed) memory, which the host may use while kernels
    /// work on other memory.
    pub managed_memory: bool,
    /// Its memory is the host's: any pointer is an address on the device.
    pub host_memory: bool,
    /// It copies to and from its platform's other devices without the caller waiting.
    pub peer_copies: bool,
    /// Its driver replays a graph as one submission. Graphs work without this too.
    pub driver_graphs: bool,
    /// Its events can be timed.
    pub timed_events: bool,
    /// Its kernels' atomics work in managed memory, and in memory that the caller has pinned. An AMD
    /// card on a bus without atomics drops them there. They always work in all other memory.
    pub host_atomics: bool,
    /// Its new memory can be read before it is written, and gives some bytes. Without this, every buffer is cleared.
    pub initialised_memory: bool,
}

/// The largest launch that a device takes. Arrays are in the order x, y, z.
///
/// The default is all that the [kernel ABI](crate::abi) can express, with no shared memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Limits {
    /// Threads in a block, in all.
    pub block_threads: u32,
    /// Threads in a block, along each axis.
    pub block: [u32; 3],
    /// Blocks in a grid, in all.
    pub grid_blocks: u64,
    /// Blocks in a grid, along each axis.
    pub grid: [u32; 3],
    /// Threads in a grid, along any one axis.
    pub axis_threads: u64,
    /// Bytes of shared memory in a block, static and dynamic together.
    pub shared_bytes: usize,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            block_threads: MAX_BLOCK_THREADS,
            block: [MAX_BLOCK_THREADS; 3],
            grid_blocks: i64::MAX as u64,
            grid: [u32::MAX; 3],
            axis_threads: u64::MAX,
            shared_bytes: 0,
        }
    }
}
