//! Fills memory with a pattern of any length, from calls that set one, two or four bytes, or with a kernel.
#![allow(unsafe_code)]

use std::ptr;

use offload_core::{Address, Result};
use offload_sys::{self as sys, DevicePointer};

use crate::session::Session;
use crate::{Driver, KernelCall, Set, call, program};

/// A longer pattern is uploaded, which a driver may do only once the queue's earlier work is done.
const MAX_SPELLED_BYTES: usize = 128;

/// The threads of a block that fills, the words that each writes, and the most such blocks.
const THREADS: u32 = 256;
const WORDS_EACH: u64 = 16;
const MAX_BLOCKS: u64 = 1 << 20;

/// A vendor's [kernel](crate::Vendor::fill_kernel), which writes a pattern of whole words in one pass.
#[derive(Clone, Copy)]
pub(crate) struct Filler {
    pub(crate) module: sys::Module,
    kernel: sys::Kernel,
}

impl Filler {
    /// Loads it, if the vendor has one and the session has not.
    pub(crate) fn provide(session: &Session) -> Result<()> {
        let code = session.driver().vendor.fill_kernel().filter(|_| session.filler.get().is_none());
        let Some(code) = code else { return Ok(()) };
        // SAFETY: the vendor vouches for the code, and the pointers are valid.
        let load = |driver: &Driver| unsafe {
            let module = program::load_module(driver, &program::aligned_and_terminated(code))?;
            let (api, mut kernel) = (&driver.api, sys::Kernel::default());
            let found =
                call!(driver, api.module_kernel(&mut kernel, module, c"offload_fill".as_ptr()));
            // Another thread may have been quicker.
            if found.is_err() || session.filler.set(Self { module, kernel }).is_err() {
                _ = (api.module_unload.call)(module);
            }
            found
        };
        session.device_wide(|| session.enter(load))
    }

    /// The session's, if it suits a fill that one call cannot make.
    pub(crate) fn of(session: &Session, to: DevicePointer, pattern: &[u8]) -> Option<Self> {
        let is_words = to.0.is_multiple_of(4) && pattern.len().is_multiple_of(4);
        let suits = is_words && pattern.len() <= MAX_SPELLED_BYTES && copies(to, pattern);
        // Another device's memory may be out of a kernel's reach.
        session.filler.get().copied().filter(|_| suits && session.own_memory.holds(Address(to.0)))
    }

    /// Gives `call` the launch for a fill that it suits, which writes only that range.
    pub(crate) fn with<T>(
        self,
        to: DevicePointer,
        pattern: &[u8],
        bytes: usize,
        call: impl FnOnce(&KernelCall) -> T,
    ) -> T {
        let (count, period, mut words) =
            (bytes as u64 / 4, pattern.len() as u32 / 4, [0; MAX_SPELLED_BYTES]);
        words[..pattern.len()].copy_from_slice(pattern);
        let threads = THREADS - THREADS % period;
        let blocks = count.div_ceil(u64::from(threads) * WORDS_EACH).min(MAX_BLOCKS) as u32;
        let params = [
            (&raw const to).cast(),
            (&raw const count).cast(),
            (&raw const period).cast(),
            words.as_ptr(),
        ];
        call(&KernelCall {
            kernel: self.kernel,
            grid: [blocks, 1, 1],
            block: [threads, 1, 1],
            dynamic_shared_bytes: 0,
            params: params.as_ptr().cast_mut().cast(),
            extra: ptr::null_mut(),
        })
    }
}

/// The fill as the setting of elements, if it can be.
pub(crate) fn as_set(to: DevicePointer, pattern: &[u8], bytes: usize) -> Option<Set> {
    let (period, mut value) = (short_period(to, pattern)?, [0; 4]);
    value[..period].copy_from_slice(&pattern[..period]);
    Some(Set {
        to,
        value: u32::from_le_bytes(value),
        element_bytes: period as u32,
        count: bytes / period,
    })
}

/// Whether the fill reads `pattern` later, and not only in the call.
pub(crate) fn uploads(to: DevicePointer, pattern: &[u8]) -> bool {
    pattern.len() > MAX_SPELLED_BYTES && copies(to, pattern)
}

/// Whether the fill doubles what it has written, with copies.
pub(crate) fn copies(to: DevicePointer, pattern: &[u8]) -> bool {
    short_period(to, pattern).is_none()
}

/// Whether one call sets `pattern` at `to`, and with how many of its bytes.
fn short_period(to: DevicePointer, pattern: &[u8]) -> Option<usize> {
    [1, 2, 4].into_iter().find(|&period| {
        to.0.is_multiple_of(period as u64)
            && pattern.len().is_multiple_of(period)
            && pattern.chunks(period).all(|chunk| chunk == &pattern[..period])
    })
}

/// # Safety
///
/// The promises of [`Queue::fill`](offload_core::Queue::fill) must hold, and `bytes` must not be 0.
/// A pattern that it [`uploads`] must stay readable until the work is complete.
pub(crate) unsafe fn enqueue(
    driver: &Driver,
    stream: sys::Stream,
    to: DevicePointer,
    pattern: &[u8],
    bytes: usize,
) -> Result<()> {
    let api = &driver.api;
    let at = |offset: usize| DevicePointer(to.0 + offset as u64);
    // SAFETY: every call stays within the range. A value is set only at its own alignment, and each
    // copy reads what lies before the bytes that it writes.
    unsafe {
        let set = |to, value: &[u8], bytes: usize| match *value {
            [a, b, c, d] => {
                let word = u32::from_le_bytes([a, b, c, d]);
                call!(driver, api.set_words(to, word, bytes / 4, stream))
            }
            [a, b] => {
                call!(driver, api.set_pairs(to, u16::from_le_bytes([a, b]), bytes / 2, stream))
            }
            _ => call!(driver, api.set_bytes(to, value[0], bytes, stream)),
        };
        if let Some(period) = short_period(to, pattern) {
            return set(to, &pattern[..period], bytes);
        }

        let mut done = 0;
        if uploads(to, pattern) {
            call!(driver, api.upload(to, pattern.as_ptr().cast(), pattern.len(), stream))?;
            done = pattern.len();
        }
        // Any other pattern is spelled out a word at a time. Then what has been written is doubled.
        while done < bytes {
            let (next, rest) = (at(done), &pattern[done.min(pattern.len())..]);
            let (run, outcome) = if rest.is_empty() {
                let run = done.min(bytes - done);
                (run, driver.vendor.copy(driver, next, to, run, stream))
            } else {
                let run = if rest.len() >= 4 && next.0.is_multiple_of(4) { 4 } else { 1 };
                (run, set(next, &rest[..run], run))
            };
            // A failure must leave nothing in flight.
            outcome.inspect_err(|_| _ = (api.stream_synchronize.call)(stream))?;
            done += run;
        }
        Ok(())
    }
}
