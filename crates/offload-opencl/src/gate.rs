//! Runs a host function in a queue's order.
//!
//! The queue waits for a *gate*, which is a user event. The driver calls back when the work before it is
//! complete. It may run its callbacks one at a time, so the function gets a thread of ours, which then
//! opens the gate. A driver keeps commands that wait for a user event on the host, where they hold up no other queue.

use std::ffi::c_void;
use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;

use offload_core::sync::Threads;
use offload_core::{Error, ErrorKind, HostFunction, Result};
use offload_sys::opencl::{self as cl, Status};

use crate::context::Context;
use crate::driver::{call, create};
use crate::event::{Event, command_failure};
use crate::memory;

/// A function that blocks keeps its thread.
static CALLERS: Threads = Threads::new("offload-call", 256, 8 << 20);

/// It opens when it is dropped. If the device is lost by then, the work behind it fails.
pub(crate) struct Gate(Event);

struct Call {
    /// If it never runs, it is dropped before the gate opens.
    function: HostFunction,
    gate: Gate,
}

impl Gate {
    pub(crate) fn new(context: &Arc<Context>) -> Result<Self> {
        let api = context.api();
        // SAFETY: the context is live, and the call makes an event.
        let event = unsafe {
            Event::new(context, |event| {
                create!(api.user_event_create(context.handle)).map(|made| *event = made)
            })
        }?;
        context.closed_gates.fetch_add(1, SeqCst);
        Ok(Self(event))
    }

    pub(crate) fn event(&self) -> &Event {
        &self.0
    }

    /// Runs `function` once `earlier` is reached, and then opens. After an error it is open.
    pub(crate) fn open_after(self, earlier: &Event, function: HostFunction) -> Result<()> {
        let api = earlier.context.api();
        let call = Box::into_raw(Box::new(Call { function, gate: self }));
        // SAFETY: the event is live. The box is taken back once: by `start` if the driver accepts it, and else here.
        unsafe {
            call!(api.event_callback(earlier.handle, cl::SUCCESS, start, call.cast()))
                .inspect_err(|_| drop(Box::from_raw(call)))
        }
    }
}

/// # Safety
///
/// `call` must be a box from [`Gate::open_after`], which this consumes.
unsafe extern "C" fn start(_: cl::Event, status: Status, call: *mut c_void) {
    // SAFETY: the caller's promise.
    let Call { function, gate } = *unsafe { Box::from_raw(call.cast::<Call>()) };
    // If no thread starts, the gate must stay closed until the device is known to be lost.
    let gate = Arc::new(gate);
    let (context, kept) = (&gate.0.context, gate.clone());
    if status != cl::SUCCESS {
        context.lose(command_failure(status));
    }
    if context.check().is_err() {
        return drop(function);
    }
    let started = CALLERS.start(move || {
        function();
        drop(kept);
    });
    if let Err(error) = started {
        let message = format!("cannot start a thread for a host function: {error}");
        context.lose(Error::new(ErrorKind::OutOfMemory, message));
    }
}

impl Drop for Gate {
    fn drop(&mut self) {
        let Event { handle, context } = &self.0;
        let api = context.api();
        let status = if context.check().is_ok() { cl::SUCCESS } else { cl::INVALID_OPERATION };
        // SAFETY: it is a user event, whose status is set only here.
        if let Err(error) = unsafe { call!(api.user_event_set(*handle, status)) } {
            context.lose(error);
        }
        context.closed_gates.fetch_sub(1, SeqCst);
        _ = memory::release_freed(context);
    }
}
