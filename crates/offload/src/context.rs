//! A started device: what its queues, buffers and kernels share.

use std::ptr;
use std::sync::Arc;

use offload_core::Platform;

use crate::heap::Heap;
use crate::programs::Programs;
use crate::{DeviceInfo, Error, ErrorKind, Result};

pub(crate) struct Context {
    pub(crate) info: DeviceInfo,
    pub(crate) backend: Arc<dyn offload_core::Device>,
    /// Fills new buffers, so that an upload does not wait for a queue's earlier work.
    pub(crate) uploads: Box<dyn offload_core::Queue>,
    pub(crate) heap: Heap,
    pub(crate) programs: Programs,
}

impl Context {
    pub(crate) fn start(platform: &dyn Platform, info: &DeviceInfo) -> Result<Self> {
        let backend: Arc<dyn offload_core::Device> = platform.open(info)?.into();
        Ok(Self {
            info: info.clone(),
            uploads: backend.queue()?,
            heap: Heap::new(backend.clone(), info.memory_bytes),
            programs: Programs::default(),
            backend,
        })
    }

    /// Checks that a `handle` made by `owner` may be used on this device.
    #[inline]
    pub(crate) fn check_owns(&self, handle: &str, owner: &Self) -> Result<()> {
        if ptr::eq(self, owner) { Ok(()) } else { Err(self.wrong_device(handle, owner)) }
    }

    #[cold]
    fn wrong_device(&self, handle: &str, owner: &Self) -> Error {
        let (theirs, ours) = (owner.info.id(), self.info.id());
        let message = format!("{handle} belongs to {theirs}, and the queue to {ours}");
        Error::new(ErrorKind::WrongDevice, message)
    }
}
