//! A kernel that has been built, and whether the device can run it.

use std::any::Any;
use std::ffi::CString;
use std::ptr;
use std::sync::Arc;

use offload_core::sync::Mutex;
use offload_core::{
    Address, DeviceKind, Error, ErrorKind, Kernel, KernelAttributes, Launch, Result, Submission,
};
use offload_sys::opencl as cl;

use crate::arguments::{Instance, Signature};
use crate::binary::Binary;
use crate::driver::{call, properties_on};
use crate::event::Event;
use crate::hardware::{Hardware, RESERVED_SHARED_BYTES};
use crate::stream::Stream;

/// What is known of a kernel before it is built.
pub(crate) struct Description<'a> {
    pub(crate) symbol: &'a str,
    pub(crate) signature: Signature,
    /// The threads of its declared block.
    pub(crate) block_threads: Option<u32>,
    /// The shared memory in its source, if that is known.
    pub(crate) own_shared_bytes: Option<usize>,
    /// That, and what its compiler has added.
    pub(crate) declared_shared_bytes: usize,
}

pub(crate) struct ClKernel {
    /// Those that no launch is using. There are as many as have ever launched it at once.
    idle: Mutex<Vec<Instance>>,
    symbol: CString,
    signature: Signature,
    attributes: KernelAttributes,
    binary: Arc<Binary>,
}

/// The error for a kernel that the device cannot run.
pub(crate) fn refuse<T>(reason: impl Into<String>) -> Result<T> {
    Err(Error::new(ErrorKind::Unsupported, reason))
}

pub(crate) fn blame(error: Error, kernel: &str, hardware: &Hardware) -> Error {
    error.context(format_args!("{} cannot run the kernel `{kernel}`", hardware.info.id()))
}

pub(crate) fn absent(what: &str, symbol: &str) -> Error {
    Error::new(ErrorKind::NotFound, format!("the program has no {what} `{symbol}`"))
}

impl Description<'_> {
    /// Refuses what would only fail to build or to launch.
    pub(crate) fn check(&self, hardware: &Hardware) -> Result<()> {
        let (bytes, most) = (self.signature.parameter_bytes, hardware.argument_bytes);
        if bytes > most {
            let own = self.signature.struct_bytes;
            let room = most.saturating_sub(bytes - own.next_multiple_of(8));
            return refuse(format!(
                "its arguments take {own} bytes, and this device allows {room}"
            ));
        }
        self.check_block(hardware.info.limits.block_threads)?;
        self.shared_bytes(hardware, 0).map(drop)
    }

    fn check_block(&self, most: u32) -> Result<()> {
        match self.block_threads.filter(|&threads| threads > most) {
            Some(threads) => {
                refuse(format!("its block has {threads} threads, and this device allows it {most}"))
            }
            None => Ok(()),
        }
    }

    /// How much of the device's limit it takes, if the driver has counted `built` bytes of local memory.
    fn shared_bytes(&self, hardware: &Hardware, built: usize) -> Result<usize> {
        let all =
            self.declared_shared_bytes.max(built).saturating_add(self.signature.shared_padding());
        let bytes =
            all.saturating_sub(RESERVED_SHARED_BYTES).max(self.own_shared_bytes.unwrap_or(built));
        let most = hardware.info.limits.shared_bytes;
        if bytes > most {
            return refuse(format!(
                "it needs {bytes} bytes of shared memory, and this device has {most}"
            ));
        }
        Ok(bytes)
    }
}

impl ClKernel {
    /// # Safety
    ///
    /// The signature must be that of the kernel that `binary` has under the symbol.
    pub(crate) unsafe fn new(binary: Arc<Binary>, description: Description<'_>) -> Result<Self> {
        let symbol =
            CString::new(description.symbol).map_err(|_| absent("kernel", description.symbol))?;
        let first = Instance::new(&binary, &symbol, description.signature.sources.len())?;
        let (api, hardware) = (binary.context.api(), &binary.context.hardware);
        // SAFETY: the kernel outlives these calls.
        let facts = unsafe { properties_on(api.kernel_info, first.handle, hardware.device) };
        let threads: usize = facts.get(cl::KERNEL_WORK_GROUP_SIZE)?;

        let mut attributes = KernelAttributes::default();
        attributes.max_block_threads =
            threads.min(hardware.info.limits.block_threads as usize) as u32;
        description.check_block(attributes.max_block_threads)?;
        attributes.shared_bytes =
            description.shared_bytes(hardware, facts.get(cl::KERNEL_LOCAL_MEM_SIZE)?)?;
        attributes.private_bytes = facts.get(cl::KERNEL_PRIVATE_MEM_SIZE).ok();
        attributes.argument_bytes = Some(description.signature.struct_bytes);
        let (idle, signature) = (Mutex::new(vec![first]), description.signature);
        Ok(Self { idle, symbol, signature, attributes, binary })
    }

    /// # Safety
    ///
    /// The kernel must belong to an OpenCL device.
    #[inline]
    pub(crate) unsafe fn of(kernel: &dyn Kernel) -> &Self {
        debug_assert!((kernel as &dyn Any).is::<Self>());
        // SAFETY: all of such a device's kernels have this type.
        unsafe { &*ptr::from_ref(kernel).cast() }
    }

    /// Adds a launch to a stream. `sink` is the address of the panic record, and the launch's number.
    ///
    /// # Safety
    ///
    /// As for [`Queue::launch`](offload_core::Queue::launch).
    #[inline]
    pub(crate) unsafe fn enqueue(
        &self,
        stream: &Stream,
        launch: &Launch<'_>,
        sink: (Address, Submission),
        wants_event: bool,
    ) -> Result<Option<Event>> {
        if let Some(block) = self.signature.block.filter(|&block| block != launch.block) {
            let message = format!(
                "the kernel requires a block of {block:?}, and the launch has {:?}",
                launch.block
            );
            return Err(Error::new(ErrorKind::InvalidLaunch, message));
        }
        let [x, y, z] = launch.block.map(|threads| threads as usize);
        let local = if self.signature.is_flat { [x * y * z, 1, 1] } else { [x, y, z] };
        let global = [0, 1, 2].map(|axis| launch.grid[axis] as usize * local[axis]);
        // Three axes cost Intel's CPU runtime 5% more than one.
        let axes =
            global.iter().rposition(|&threads| threads > 1).map_or(1, |last| last as u32 + 1);

        let idle = self.idle.lock().pop();
        let another = || Instance::new(&self.binary, &self.symbol, self.signature.sources.len());
        let mut instance = idle.map_or_else(another, Ok)?;
        let (api, queue, kernel) = (stream.context.api(), stream.handle, instance.handle);
        let (global, local, none) = (global.as_ptr(), local.as_ptr(), ptr::null());
        let _no_free =
            instance.will_name_allocations().then(|| stream.context.ledger.naming.read());
        // SAFETY: the caller vouches for the launch. No other thread has this instance, and the call makes an event
        // if it is given a place for one.
        let outcome = unsafe {
            let start = |event: *mut cl::Event| {
                call!(api.launch(queue, kernel, axes, none, global, local, 0, ptr::null(), event))
            };
            instance.bind(&self.signature, launch, sink).and_then(|()| match wants_event {
                true => Event::new(&stream.context, |event| start(event)).map(Some),
                false => start(ptr::null_mut()).map(|()| None),
            })
        };
        self.idle.lock().push(instance);
        outcome
    }
}

// SAFETY: the block is within the driver's limit for this kernel, and all its local memory is counted.
unsafe impl Kernel for ClKernel {
    fn attributes(&self) -> KernelAttributes {
        self.attributes
    }

    /// OpenCL does not tell. A GPU's compute unit has room for at least the largest block and all the shared memory.
    fn resident_blocks(&self, block_threads: u32, dynamic_shared_bytes: u32) -> Result<u32> {
        let info = &self.binary.context.hardware.info;
        if info.kind != DeviceKind::Gpu {
            return Ok(1);
        }
        let bytes =
            self.attributes.shared_bytes + dynamic_shared_bytes as usize + RESERVED_SHARED_BYTES;
        let by_memory = (info.limits.shared_bytes + RESERVED_SHARED_BYTES) / bytes;
        let by_threads =
            self.attributes.max_block_threads / block_threads.next_multiple_of(info.lanes);
        Ok(by_threads.min(by_memory as u32).max(1))
    }
}
