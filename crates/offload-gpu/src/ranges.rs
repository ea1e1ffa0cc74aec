//! Sets of allocations, such as the pinned and managed memory of a driver. Whether a copy blocks its
//! caller, and which atomic instructions work, depends on where the memory is.

use std::collections::BTreeMap;

use offload_core::Address;
use offload_core::sync::Mutex;

/// By the start of each range.
#[derive(Default)]
pub(crate) struct Ranges(Mutex<BTreeMap<u64, Range>>);

struct Range {
    bytes: u64,
    /// Where the same memory starts for kernels.
    on_device: u64,
}

impl Ranges {
    pub(crate) fn add(&self, on_host: Address, Address(on_device): Address, bytes: usize) {
        let ranges =
            [on_host.0, on_device].map(|at| (at, Range { bytes: bytes as u64, on_device }));
        self.0.lock().extend(ranges);
    }

    pub(crate) fn remove(&self, on_host: Address) {
        let mut ranges = self.0.lock();
        if let Some(range) = ranges.remove(&on_host.0) {
            ranges.remove(&range.on_device);
        }
    }

    pub(crate) fn holds(&self, Address(address): Address) -> bool {
        let ranges = self.0.lock();
        ranges.range(..=address).next_back().is_some_and(|(start, it)| address - start < it.bytes)
    }
}
