//! Queues.
#![allow(unsafe_code)]

use std::collections::VecDeque;
use std::ffi::c_void;
use std::{mem, ptr};

use offload_core::sync::Mutex;

use crate::error::Result;
use crate::machine::{self, Device};
use crate::table::{Ref, Table};
use crate::types::{DeviceHandle, HostFunctionCb, QueueHandle, QueueHandleKind, QueueProperties};

pub(super) static QUEUES: Table<QueueHandleKind, Queue> = Table::new();
/// Destroyed queues that still have work, for which dropping them would wait.
static DRAINING: Mutex<VecDeque<offload::Queue>> = Mutex::new(VecDeque::new());
/// A search for those that have drained gives up after this many that have not.
const PATIENCE: usize = 4;

pub(crate) struct Queue {
    pub(super) device: &'static Device,
    pub(super) runtime: offload::Queue,
}

pub(crate) fn create_queue(device: DeviceHandle) -> Result<QueueHandle> {
    let device = machine::device(device)?;
    drop_drained();
    QUEUES.insert(Queue { device, runtime: device.runtime().queue()? })
}

pub(crate) fn destroy_queue(queue: QueueHandle) -> Result<()> {
    let queue = QUEUES.remove(queue)?;
    DRAINING.lock().push_front(queue.runtime);
    drop_drained();
    Ok(())
}

fn drop_drained() {
    let patience = PATIENCE.min(DRAINING.lock().len());
    let mut busy = 0;
    while busy < patience {
        let Some(queue) = DRAINING.lock().pop_front() else { break };
        if !queue.is_idle().unwrap_or(true) {
            DRAINING.lock().push_back(queue);
            busy += 1;
        }
    }
}

/// Waits for the work of every queue, whether or not it has been destroyed.
pub(super) fn destroy_queues() {
    QUEUES.clear();
    let draining = mem::take(&mut *DRAINING.lock());
    drop(draining);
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
