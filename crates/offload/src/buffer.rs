//! Typed device memory.
#![allow(unsafe_code)]

use std::any::type_name;
use std::marker::PhantomData;
use std::sync::Arc;
use std::{fmt, mem};

use offload_core::abi::MAX_ALIGN;

use crate::context::Context;
use crate::heap::Allocation;
use crate::{Error, ErrorKind, Result};

/// An array in a device's memory, made by [`Queue::upload`] or [`Queue::zeroed`].
///
/// A kernel reads it through `&Buffer<T>` and writes it through `&mut Buffer<T>`. It may be used on
/// any queue of its device, and its uses take effect in the order in which they were submitted.
///
/// Dropping a buffer does not wait. Its memory is freed after the work that uses it.
///
/// [`Queue::upload`]: crate::Queue::upload
/// [`Queue::zeroed`]: crate::Queue::zeroed
pub struct Buffer<T> {
    pub(crate) memory: Memory,
    len: usize,
    element: PhantomData<fn(T) -> T>,
}

/// An allocation, and the device whose heap it came from.
pub(crate) struct Memory {
    pub(crate) context: Arc<Context>,
    pub(crate) allocation: Allocation,
}

impl<T> Buffer<T> {
    /// A buffer that must be filled before a user is given it.
    pub(crate) fn uninitialised(context: &Arc<Context>, len: usize) -> Result<Self> {
        let allocation = byte_size::<T>(len).and_then(|bytes| context.heap.allocate(bytes));
        let allocation = allocation.map_err(|error| {
            let (element, id) = (type_name::<T>(), context.info.id());
            error.context(format!("allocating {len} of `{element}` on {id}"))
        })?;
        let memory = Memory { context: context.clone(), allocation };
        Ok(Self { memory, len, element: PhantomData })
    }

    /// The number of elements.
    #[inline]
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are no elements.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }
}

fn byte_size<T>(len: usize) -> Result<usize> {
    if align_of::<T>() > MAX_ALIGN {
        let message = format!("elements may be aligned to at most {MAX_ALIGN} bytes");
        return Err(Error::new(ErrorKind::Unsupported, message));
    }
    let overflow = || Error::new(ErrorKind::OutOfMemory, "the size in bytes overflows");
    len.checked_mul(size_of::<T>()).ok_or_else(overflow)
}

impl Drop for Memory {
    fn drop(&mut self) {
        // SAFETY: the allocation came from this context's heap.
        unsafe { self.context.heap.release(mem::take(&mut self.allocation)) };
    }
}

impl<T> fmt::Debug for Buffer<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Buffer")
            .field("device", &self.memory.context.info.id())
            .field("element", &type_name::<T>())
            .field("len", &self.len)
            .finish()
    }
}
