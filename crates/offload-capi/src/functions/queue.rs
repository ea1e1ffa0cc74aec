//! Queues.
#![allow(unsafe_code)]

use std::ffi::c_void;
use std::ptr;

use offload_bindings::Draining;

use crate::error::Result;
use crate::machine::{self, Device};
use crate::table::{Ref, Table};
use crate::types::{DeviceHandle, HostFunctionCb, QueueHandle, QueueHandleKind, QueueProperties};

pub(super) static QUEUES: Table<QueueHandleKind, Queue> = Table::new();
static DRAINING: Draining = Draining::new();

pub(crate) struct Queue {
    pub(super) device: &'static Device,
    pub(super) runtime: offload::Queue,
}

pub(crate) fn create_queue(device: DeviceHandle) -> Result<QueueHandle> {
    let device = machine::device(device)?;
    DRAINING.collect(drop);
    QUEUES.insert(Queue { device, runtime: device.runtime().queue()? })
}

pub(crate) fn destroy_queue(queue: QueueHandle) -> Result<()> {
    let queue = QUEUES.remove(queue)?;
    DRAINING.add(queue.runtime);
    DRAINING.collect(drop);
    Ok(())
}

/// Waits for the work of every queue, whether or not it has been destroyed.
pub(super) fn destroy_queues() {
    QUEUES.clear();
    DRAINING.clear();
}

#[inline]
pub(crate) fn sync_queue(queue: QueueHandle) -> Result<()> {
    Ok(QUEUES.get(queue)?.runtime.sync()?)
}

pub(crate) fn query_queue(queue: QueueHandle) -> Result<bool> {
    QUEUES.get(queue)?.empty()
}

/// # Safety
///
/// `callback` must be sound to call with `data`, later and on another thread.
pub(crate) unsafe fn launch_host_function(
    queue: QueueHandle,
    callback: HostFunctionCb,
    data: *mut c_void,
) -> Result<()> {
    let data = data.expose_provenance();
    // SAFETY: the caller's promise.
    let call = move || unsafe { callback(ptr::with_exposed_provenance_mut(data)) };
    Ok(QUEUES.get(queue)?.runtime.call(call)?)
}

pub(crate) fn queue_properties(queue: QueueHandle) -> Result<Ref<'static, impl QueueProperties>> {
    QUEUES.get(queue)
}

impl QueueProperties for Queue {
    fn device(&self) -> Result<DeviceHandle> {
        Ok(machine::handle_of(self.device))
    }

    fn empty(&self) -> Result<bool> {
        Ok(self.runtime.is_idle()?)
    }
}
