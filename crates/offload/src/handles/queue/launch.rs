//! Launches.

use std::ffi::c_void;
use std::mem::MaybeUninit;
use std::slice;

use offload_core::Result;
use offload_kernel::signature::{Fields, Signature};

use super::Queue;
use crate::code::kernel::LoadedKernel;
use crate::code::shown::Shown;
use crate::grid::{Grid, Shape};
use crate::handles::arguments::{Arguments, Passed, Uses, bytes_of};
use crate::handles::buffer::Access;
use crate::handles::kernel::Kernel;
use crate::memory::allocation::{Held, Use, check_aliases};
use crate::support::trace::operation;

impl Queue {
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
        arguments: impl Arguments<S>,
    ) -> Result<()> {
        let (fields, passed) = arguments.split_all();
        let packed = fields.pack();
        let uses = passed.all().iter().filter_map(Passed::used);
        let (kernel, bytes) = (&*kernel.loaded, bytes_of::<S::Fields>(&packed));
        // SAFETY: a `Kernel<S>` takes the argument struct of `S`.
        let shown = || unsafe { Shown::new(kernel, bytes) };
        operation!(
            "launch",
            [queue = self, kernel = kernel.name(), grid = grid, arguments = shown()],
            // SAFETY: as above. The arguments borrow their buffers until this returns.
            || unsafe { self.launch_bytes(kernel, grid, bytes, uses) }
        )
    }

    /// Submits a kernel whose arguments are one C struct of `size` bytes, with or without its tail
    /// padding. The struct is copied before this returns.
    ///
    /// `buffers` are ordered and kept alive as a typed launch's are. The size is checked if the
    /// image or the driver gives the kernel's.
    ///
    /// # Safety
    ///
    /// `arguments` must be readable for `size` bytes, and the kernel must be sound to run with them
    /// in this grid. Memory that it uses and that is not in `buffers` must stay allocated, and free
    /// of conflicting work, until the launch is complete.
    pub unsafe fn launch_raw<'a, S>(
        &self,
        kernel: &Kernel<S>,
        grid: Grid,
        arguments: *const c_void,
        size: usize,
        mut buffers: impl AsMut<[Access<'a>]>,
    ) -> Result<()> {
        let (kernel, buffers) = (&*kernel.loaded, &*buffers.as_mut());
        operation!(
            "launch_raw",
            [queue = self, kernel = kernel.name(), grid = grid, size = size, buffers = buffers],
            || {
                kernel.check_argument_bytes(size)?;
                // SAFETY: the caller's promise. `buffers` is borrowed until this returns.
                unsafe {
                    let bytes =
                        if size == 0 { &[] } else { slice::from_raw_parts(arguments.cast(), size) };
                    self.launch_bytes(kernel, grid, bytes, buffers.iter().map(|access| access.0))
                }
            }
        )
    }

    /// # Safety
    ///
    /// `arguments` must be valid for the kernel, and `uses` must be borrows of the memory they name.
    #[inline]
    unsafe fn launch_bytes<'a>(
        &self,
        kernel: &'a LoadedKernel,
        grid: Grid,
        arguments: &[MaybeUninit<u8>],
        uses: impl Iterator<Item = Use<'a>> + Clone,
    ) -> Result<()> {
        // SAFETY: the caller's promise. `chain` does not inline, so it is used only where it must be.
        unsafe {
            if kernel.implicit.is_empty() {
                self.launch_using(kernel, grid, arguments, uses)
            } else {
                let uses = uses.chain(kernel.implicit.iter().map(Held::borrow));
                self.launch_using(kernel, grid, arguments, uses)
            }
        }
    }

    /// # Safety
    ///
    /// As for [`launch_bytes`](Self::launch_bytes), and `uses` must include the kernel's own.
    #[inline]
    unsafe fn launch_using<'a>(
        &self,
        kernel: &LoadedKernel,
        grid: Grid,
        arguments: &[MaybeUninit<u8>],
        uses: impl Iterator<Item = Use<'a>> + Clone,
    ) -> Result<()> {
        let shape = self.check_launch(kernel, grid, uses.clone()).map_err(|e| kernel.explain(e))?;
        if !shape.is_empty() {
            // SAFETY: the kernel, the shape and the devices are checked. The kernel is never
            // unloaded, or is among the uses, which are borrowed or shared.
            unsafe { self.submit(uses, |queue| kernel.submit(queue, shape, arguments)) }
                .map_err(|error| kernel.explain(error))?;
        }
        Ok(())
    }

    #[inline(always)]
    pub(crate) fn check_launch<'a>(
        &self,
        kernel: &LoadedKernel,
        grid: Grid,
        uses: impl Iterator<Item = Use<'a>> + Clone,
    ) -> Result<Shape> {
        self.context.check_owns("the kernel", kernel.context)?;
        self.check_buffers(uses)?;
        grid.resolve(kernel.rules, &self.context.info.limits)
    }

    /// Checks that one piece of work on this device may have all these uses.
    #[inline]
    pub(crate) fn check_buffers<'a>(
        &self,
        uses: impl Iterator<Item = Use<'a>> + Clone,
    ) -> Result<()> {
        let mut has_globals = false;
        for Use { allocation, .. } in uses.clone() {
            self.context.check_owns("a buffer", allocation.context)?;
            has_globals |= allocation.is_global;
        }
        if has_globals { check_aliases(uses) } else { Ok(()) }
    }
}
