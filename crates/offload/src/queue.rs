//! Submits work and waits for it. Each method checks, orders, submits and records, in that order.
#![allow(unsafe_code)]

use std::mem::MaybeUninit;
use std::sync::Arc;
use std::{fmt, slice};

use bytemuck::Pod;
use offload_core::{Launch, Submission};
use offload_kernel::signature::{Fields, Signature};

use crate::arguments::{Access, Use};
use crate::context::Context;
use crate::grid::BlockRules;
use crate::programs::LoadedKernel;
use crate::timeline::Timeline;
use crate::{Arguments, Buffer, Device, Error, ErrorKind, Grid, Kernel, Result};

/// Work for one device, which runs in order and without being waited for.
///
/// Any number of threads may share a queue. Queues run independently, except that work waits for
/// earlier work on another queue that it shares a buffer with, if either writes that buffer.
///
/// Dropping a queue waits for its work, and reports no errors: call [`sync`](Self::sync) for those.
#[doc(alias = "stream")]
pub struct Queue {
    timeline: Arc<Timeline>,
    context: Arc<Context>,
    device: Device,
}

impl Queue {
    pub(crate) fn new(device: Device, context: Arc<Context>) -> Result<Self> {
        let explain = |error: Error| error.context(format!("creating a queue on {device}"));
        let timeline = Timeline::new(context.backend.queue().map_err(explain)?);
        Ok(Self { timeline, context, device })
    }

    /// The device that runs the work.
    pub fn device(&self) -> &Device {
        &self.device
    }

    /// Copies `data` into a new buffer. The copy is done when this returns.
    ///
    /// ```
    /// let queue = offload::Device::best()?.queue()?;
    /// let buffer = queue.upload(&[1u32, 2, 3])?;
    /// assert_eq!(queue.download(&buffer)?, [1, 2, 3]);
    /// # Ok::<(), offload::Error>(())
    /// ```
    pub fn upload<T: Pod>(&self, data: &[T]) -> Result<Buffer<T>> {
        let buffer = Buffer::uninitialised(&self.context, data.len())?;
        let (uploads, to) = (&self.context.uploads, &buffer.memory.allocation);
        // SAFETY: the buffer is new and as large as `data`, and the copy is waited for.
        unsafe { uploads.upload(to.address(), data.as_ptr().cast(), to.bytes()) }
            .and_then(|copy| uploads.wait(copy))
            .map_err(|error| error.context(format!("uploading {} bytes", to.bytes())))?;
        Ok(buffer)
    }

    /// Creates a buffer of `len` elements whose bytes are all zero.
    pub fn zeroed<T: Pod>(&self, len: usize) -> Result<Buffer<T>> {
        let mut buffer = Buffer::uninitialised(&self.context, len)?;
        let to = &mut buffer.memory.allocation;
        // SAFETY: the buffer is new, and the write is recorded.
        let clearing = unsafe { self.timeline.backend.zero(to.address(), to.bytes()) }
            .map_err(|error| error.context(format!("clearing {} bytes", to.bytes())))?;
        to.history.after_write(&self.timeline, clearing);
        Ok(buffer)
    }

    /// Waits for the queue's work and for the last write of `buffer`, and returns its contents.
    ///
    /// A panic in that work is an error, as for [`sync`](Self::sync).
    pub fn download<T: Pod>(&self, buffer: &Buffer<T>) -> Result<Vec<T>> {
        let from = &buffer.memory.allocation;
        let explain = |error: Error| error.context(format!("downloading {} bytes", from.bytes()));
        self.context.check_owns("the buffer", &buffer.memory.context).map_err(explain)?;
        let mut data = Vec::<T>::new();
        data.try_reserve_exact(buffer.len()).map_err(|_| {
            explain(Error::new(ErrorKind::OutOfMemory, "the host is out of memory"))
        })?;

        // SAFETY: the buffer is this device's, and the copy follows its last write. `data` has room
        // for it, and both stay borrowed until the copy has been waited for.
        let copy = unsafe {
            from.history.before_read(&self.timeline).and_then(|()| {
                self.timeline.backend.download(
                    data.as_mut_ptr().cast(),
                    from.address(),
                    from.bytes(),
                )
            })
        };
        self.wait(copy.map_err(explain)?)?;
        // SAFETY: the copy filled every element, and any bytes are a valid `T`.
        unsafe { data.set_len(buffer.len()) };
        Ok(data)
    }

    /// Submits a kernel, and returns without waiting for it.
    ///
    /// `arguments` is a tuple with one [`Argument`](crate::Argument) for each parameter.
    ///
    /// This fails, and submits nothing, if the grid breaks a [limit](crate::Limits) of the device
    /// or the kernel's declared block, or if the kernel or a buffer belongs to another device. A
    /// panic in the kernel is reported by the next call that waits for it.
    #[inline]
    pub fn launch<S: Signature>(
        &self,
        kernel: &Kernel<S>,
        grid: Grid,
        mut arguments: impl Arguments<S>,
    ) -> Result<()> {
        let packed = arguments.fields().pack();
        let start = (&raw const packed).cast::<MaybeUninit<u8>>();
        // SAFETY: these are the bytes of `packed`, and `MaybeUninit` allows for its padding.
        let bytes = unsafe { slice::from_raw_parts(start, size_of_val(&packed)) };
        let mut accesses = arguments.accesses();
        self.context
            .check_owns("the kernel", &kernel.context)
            // SAFETY: the kernel is this device's and takes the argument struct of `S`.
            .and_then(|()| unsafe { self.submit(&kernel.loaded, grid, bytes, accesses.as_mut()) })
            .map_err(|error| error.context(format_args!("launching `{}`", kernel.name())))
    }

    /// # Safety
    ///
    /// `kernel` must be this device's, and `arguments` valid for it. `accesses` must hold the
    /// memory that they name.
    unsafe fn submit(
        &self,
        kernel: &LoadedKernel,
        grid: Grid,
        arguments: &[MaybeUninit<u8>],
        accesses: &mut [Access<'_>],
    ) -> Result<()> {
        let Self { timeline, context, .. } = self;
        let rules = BlockRules {
            declared: kernel.info.block,
            max_threads: kernel.max_block_threads,
            shared_bytes: kernel.info.shared_bytes,
        };
        let shape = grid.resolve(rules, &context.info.limits)?;
        for Access(access) in &mut *accesses {
            match access {
                Use::None => {}
                Use::Read(memory) => {
                    context.check_owns("a buffer", &memory.context)?;
                    // SAFETY: the buffer is this device's.
                    unsafe { memory.allocation.history.before_read(timeline) }?;
                }
                Use::Write(memory) => {
                    context.check_owns("a buffer", &memory.context)?;
                    // SAFETY: the buffer is this device's.
                    unsafe { memory.allocation.history.before_write(timeline) }?;
                }
            }
        }
        if shape.grid.contains(&0) {
            return Ok(());
        }

        let mut launch = Launch::new(shape.grid, shape.block, arguments);
        launch.tag = kernel.tag;
        // SAFETY: the context keeps the kernel loaded, and the shape is checked. The launch follows
        // all work that conflicts with it, and is recorded below for all that comes later.
        let submission = unsafe { timeline.backend.launch(&*kernel.backend, &launch) }?;
        for Access(access) in accesses {
            match access {
                Use::None => {}
                Use::Read(memory) => memory.allocation.history.after_read(timeline, submission),
                Use::Write(memory) => memory.allocation.history.after_write(timeline, submission),
            }
        }
        Ok(())
    }

    /// Waits for all work submitted so far.
    ///
    /// If a kernel panicked in that work, or in work of another queue that it waited for, the error
    /// has the [details](Error::kernel_panic) of the first panic. A panic is reported once. The
    /// kernel's outputs are then unspecified, and the queue and the device stay usable.
    pub fn sync(&self) -> Result<()> {
        self.wait(self.timeline.backend.submitted())
    }

    fn wait(&self, submission: Submission) -> Result<()> {
        let explain = |error: Error| error.context(format!("waiting for {}", self.device));
        self.timeline.backend.wait(submission).map_err(explain)?;
        self.context.heap.collect();
        match self.timeline.take_panic(submission).map_err(explain)? {
            Some(record) => Err(self.context.programs.explain(&record)),
            None => Ok(()),
        }
    }
}

impl Drop for Queue {
    fn drop(&mut self) {
        self.timeline.close();
        self.context.heap.collect();
    }
}

impl fmt::Debug for Queue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Queue").field("device", &self.context.info.id()).finish()
    }
}
