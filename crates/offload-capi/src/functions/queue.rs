//! Queues.
#![allow(unsafe_code)]

use std::ffi::c_void;
use std::sync::Mutex;
use std::{mem, ptr};

use crate::error::Result;
use crate::lock;
use crate::machine::{self, Device};
use crate::table::{Ref, Table};
use crate::types::{DeviceHandle, HostFunctionCb, QueueHandle, QueueHandleKind, QueueProperties};

pub(super) static QUEUES: Table<QueueHandleKind, Queue> = Table::new();
/// Destroyed queues that still have work, for which dropping them would wait.
static DRAINING: Mutex<Vec<offload::Queue>> = Mutex::new(Vec::new());

pub(crate) struct Queue {
    pub(super) device: &'static Device,
    pub(super) runtime: offload::Queue,
}

pub(crate) fn create_queue(device: DeviceHandle) -> Result<QueueHandle> {
    let device = machine::device(device)?;
    drop_drained();
    QUEUES.insert(Queue { device, runtime: device.runtime.queue()? })
}

pub(crate) fn destroy_queue(queue: QueueHandle) -> Result<()> {
    let queue = QUEUES.remove(queue)?;
    lock(&DRAINING).push(queue.runtime);
    drop_drained();
    Ok(())
}

fn drop_drained() {
    let is_drained = |queue: &mut offload::Queue| queue.is_idle().unwrap_or(true);
    let drained = Vec::from_iter(lock(&DRAINING).extract_if(.., is_drained));
    drop(drained);
}

/// Waits for the work of every queue, whether or not it has been destroyed.
pub(super) fn destroy_queues() {
    QUEUES.clear();
    let draining = mem::take(&mut *lock(&DRAINING));
    drop(draining);
}

#[inline]
pub(crate) fn sync_queue(queue: QueueHandle) -> Result<()> {
    Ok(QUEUES.get(queue)?.runtime.sync()?)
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
        Ok(self.device.handle)
    }

    fn empty(&self) -> Result<bool> {
        Ok(self.runtime.is_idle()?)
    }
}
