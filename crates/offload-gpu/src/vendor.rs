//! What differs between CUDA and HIP. This module declares a contract and runs nothing unsafe.
#![allow(unsafe_code)]

use std::ffi::{c_int, c_uint, c_void};
use std::ops::Range;

use offload_core::image::{Entry, Image};
use offload_core::{DeviceInfo, Error, ErrorKind, Result, Rows};
use offload_foreign::Module;
use offload_sys::{self as sys, Attributes, DevicePointer, Graphs, Limits, Status};

use crate::Driver;

/// What a thread's calls go to: a context on CUDA, and a device on HIP.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Current(pub usize);

/// A launch in the drivers' terms. The pointers are valid during the call that is given it.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct KernelCall {
    /// The kernel.
    pub kernel: sys::Kernel,
    /// Blocks in the grid.
    pub grid: [c_uint; 3],
    /// Threads in a block.
    pub block: [c_uint; 3],
    /// Shared memory beyond the kernel's own.
    pub dynamic_shared_bytes: c_uint,
    /// A pointer to each parameter, or null.
    pub params: *mut *mut c_void,
    /// The options that pass the parameters as one buffer, or null.
    pub extra: *mut *mut c_void,
}

/// A node of a graph.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs, reason = "the fields explain themselves")]
pub enum Node<'a> {
    /// A launch.
    Kernel(&'a KernelCall),
    /// A copy between memory of any kind.
    Copy { to: DevicePointer, from: DevicePointer, bytes: usize },
    /// The clearing of memory.
    Zero { to: DevicePointer, bytes: usize },
}

/// The setting of elements of 1, 2 or 4 bytes to one value.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Set {
    /// The first, which is aligned.
    pub to: DevicePointer,
    /// The value, in its low bytes.
    pub value: c_uint,
    /// The size of each.
    pub element_bytes: c_uint,
    /// How many there are.
    pub count: usize,
}

impl Set {
    /// `bytes` that are each set to zero.
    pub fn zeros(to: DevicePointer, bytes: usize) -> Self {
        Self { to, value: 0, element_bytes: 1, count: bytes }
    }
}

/// What differs between CUDA and HIP. Each `driver` is the one that this vendor was given with.
///
/// # Safety
///
/// Calls must reach a device while the result of [`retain`](Self::retain) for it is current.
/// [`describe`](Self::describe) must raise no limit, and [`choose`](Self::choose) and
/// [`rank`](Self::rank) must accept only code in the driver's own formats. A
/// [`fill_kernel`](Self::fill_kernel) must do just what it describes.
pub unsafe trait Vendor: Send + Sync + 'static {
    /// The platform's name in device ids.
    fn name(&self) -> &'static str;

    /// The driver's numbers for device attributes.
    fn attributes(&self) -> &'static Attributes;

    /// The driver's name for a status.
    fn status_name(&self, status: Status) -> Option<String>;

    /// The class of a status that does not mean the same in both drivers.
    fn status_kind(&self, _status: Status) -> ErrorKind {
        ErrorKind::Backend
    }

    /// What a status means to a user, where its name does not say.
    fn advice(&self, _status: Status) -> Option<&'static str> {
        None
    }

    /// Fills in the maker, the instruction set, the driver's version and any limit that no attribute gives.
    fn describe(&self, driver: &Driver, device: sys::Device, info: &mut DeviceInfo) -> Result<()>;

    /// A device's UUID, as the vendor's tools write it.
    fn unique_id(&self, uuid: [u8; 16]) -> String;

    /// Whether a [`Current`] is the address of a context.
    fn has_contexts(&self) -> bool;

    /// Starts a device.
    fn retain(&self, driver: &Driver, device: sys::Device) -> Result<Current>;

    /// Undoes one [`retain`](Self::retain).
    ///
    /// # Safety
    ///
    /// What that returned must not be used again.
    unsafe fn release(&self, _device: sys::Device) {}

    /// What is current on this thread.
    fn current(&self, driver: &Driver) -> Result<Current>;

    /// Makes something current on this thread.
    ///
    /// # Safety
    ///
    /// `current` must be retained, or be what was current before.
    unsafe fn set_current(&self, driver: &Driver, current: Current) -> Result<()>;

    /// Whether `device` may stay current in place of `previous`, because no library could tell.
    fn may_stay_current(&self, _device: sys::Device, _previous: Current) -> bool {
        false
    }

    /// The flags for pinned memory that a running kernel and the host both use.
    fn mapped_memory_flags(&self) -> c_uint {
        sys::HOST_ALLOC_MAPPED
    }

    /// The flags for pinned memory in which atomics work, on a device without
    /// [`host_atomics`](offload_core::Features::host_atomics). The host may use it between kernels.
    fn cached_memory_flags(&self) -> c_uint {
        self.mapped_memory_flags()
    }

    /// Whether a call that sets the host's memory may wait for the stream, and do the work itself.
    fn fills_host_memory_in_call(&self) -> bool {
        false
    }

    /// Whether some atomic instructions work only in a device's own memory, so that kernels must be
    /// [told](offload_core::abi::PanicSink::OWN_MEMORY) when they may use those.
    fn has_local_atomics(&self) -> bool {
        false
    }

    /// Code that the driver need not keep, with a kernel `offload_fill(to, count: u64, period: u32,
    /// pattern: [u32; 32])`. That writes `count` words, of which each `period` are the pattern's first.
    /// Its blocks are whole periods, and may be too few to give each word a thread.
    fn fill_kernel(&self) -> Option<&'static [u8]> {
        None
    }

    /// Whether a thread that waits for an event keeps all others from using it.
    fn waits_lock_events(&self) -> bool {
        false
    }

    /// Queues a copy between any two places in the address space that all devices share.
    ///
    /// # Safety
    ///
    /// The stream must be live, and both ranges valid until the copy is complete.
    unsafe fn copy(
        &self,
        driver: &Driver,
        to: DevicePointer,
        from: DevicePointer,
        bytes: usize,
        stream: sys::Stream,
    ) -> Result<()>;

    /// Queues a copy of rows, whose pitches are below 2 GiB, if the driver has one call for that.
    ///
    /// # Safety
    ///
    /// As for [`copy`](Self::copy), for all from the first row to the last on each side.
    unsafe fn copy_rows(&self, _: &Driver, _: &Rows, _: sys::Stream) -> Option<Result<()>> {
        None
    }

    /// Queues a move of managed memory to a device, or with `None` to the host, if the driver has a call for that.
    ///
    /// # Safety
    ///
    /// The stream must be live, and the range must be managed memory until the move is complete.
    unsafe fn prefetch(
        &self,
        _driver: &Driver,
        _start: DevicePointer,
        _bytes: usize,
        _to: Option<sys::Device>,
        _stream: sys::Stream,
    ) -> Result<()> {
        Ok(())
    }

    /// Lets the current device reach the memory of `peer`. Returns the call's name and status.
    ///
    /// # Safety
    ///
    /// `peer` must be retained.
    unsafe fn enable_peer(&self, peer: Current) -> (&'static str, Status);

    /// The option that ends the list of a launch's `extra` options.
    fn launch_buffer_end(&self) -> usize;

    /// Lets a kernel have up to `bytes` of dynamic shared memory, if the driver must be asked.
    ///
    /// # Safety
    ///
    /// The kernel must be live.
    unsafe fn allow_dynamic_shared(
        &self,
        _driver: &Driver,
        _kernel: sys::Kernel,
        _bytes: usize,
    ) -> Result<()> {
        Ok(())
    }

    /// The bytes of the argument struct that each of a kernel's parameters takes, if the driver tells.
    ///
    /// # Safety
    ///
    /// The kernel must be live.
    unsafe fn parameters(
        &self,
        _driver: &Driver,
        _kernel: sys::Kernel,
    ) -> Result<Option<Vec<Range<usize>>>> {
        Ok(None)
    }

    /// The calls for limits, if the driver has them. Otherwise recursion has the stack it starts with.
    fn limits(&self) -> Option<&Limits> {
        None
    }

    /// The most stack that a kernel that recurses is given, whatever the limit.
    fn max_stack_bytes(&self) -> usize {
        usize::MAX
    }

    /// The calls for graphs that both drivers have, if this one has those and its own.
    fn graphs(&self) -> Option<&Graphs>;

    /// Adds a node that runs after the nodes `previous`.
    ///
    /// # Safety
    ///
    /// The driver must have [`graphs`](Self::graphs), the handles must be live and the node valid.
    unsafe fn add_node(
        &self,
        driver: &Driver,
        graph: sys::Graph,
        previous: &[sys::GraphNode],
        node: Node<'_>,
    ) -> Result<sys::GraphNode>;

    /// Adds a node that sets elements. The default is the error `Unsupported`.
    ///
    /// # Safety
    ///
    /// As for [`add_node`](Self::add_node).
    unsafe fn add_set_node(
        &self,
        _driver: &Driver,
        _graph: sys::Graph,
        _previous: &[sys::GraphNode],
        _set: Set,
    ) -> Result<sys::GraphNode> {
        Err(Error::new(ErrorKind::Unsupported, "this driver cannot record a fill"))
    }

    /// Changes a kernel node for later replays.
    ///
    /// # Safety
    ///
    /// As for [`add_node`](Self::add_node).
    unsafe fn update_node(
        &self,
        driver: &Driver,
        graph: sys::GraphExec,
        node: sys::GraphNode,
        call: &KernelCall,
    ) -> Result<()>;

    /// The entry of `image` that suits the device best.
    fn choose<'a>(
        &self,
        driver: &Driver,
        image: &Image<'a>,
        device: &DeviceInfo,
    ) -> Result<Entry<'a>>;

    /// How well a foreign module suits the device, if it can run there. Higher is better.
    fn rank(
        &self,
        driver: &Driver,
        device: sys::Device,
        info: &DeviceInfo,
        module: &Module<'_>,
    ) -> Result<Option<u32>>;

    /// Makes a copy of some code fit for this version of the driver, or refuses it.
    fn adapt(&self, _driver: &Driver, _code: &mut [u8], _is_foreign: bool) -> Result<()> {
        Ok(())
    }

    /// The module options for an error log and for its size, if the driver writes one.
    fn log_options(&self) -> Option<[c_int; 2]> {
        None
    }

    /// Adds what is known about why the driver refused `code`, which is for `target`.
    fn explain_refusal(&self, error: Error, _code: &[u8], _target: &str, _: &DeviceInfo) -> Error {
        error
    }
}
