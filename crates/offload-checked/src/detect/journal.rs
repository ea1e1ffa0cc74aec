//! Learns whether some writes have left memory as it was.
#![allow(unsafe_code)]

use std::collections::HashMap;

use crate::detect::memory::Region;

/// The most bytes to journal. A block that writes more is taken to be getting somewhere.
const MAX_JOURNAL: usize = 64 << 10;

/// What each byte held before it was first written.
#[derive(Default)]
pub(crate) struct Journal {
    old: HashMap<u64, u8>,
    has_overflowed: bool,
}

/// # Safety
///
/// The address must be in a [`Region`] of the running launch.
unsafe fn peek(address: u64) -> u8 {
    // SAFETY: the launch's memory stays allocated until it is complete.
    unsafe { std::ptr::with_exposed_provenance::<u8>(address as usize).read_volatile() }
}

impl Journal {
    /// Comes before a write.
    pub(crate) fn keep(&mut self, region: &Region, address: u64, bytes: u64) {
        self.has_overflowed |= self.old.len() + bytes as usize > MAX_JOURNAL;
        if !self.has_overflowed {
            for address in address.max(region.start)..region.end.min(address + bytes) {
                // SAFETY: the address is in the region.
                self.old.entry(address).or_insert_with(|| unsafe { peek(address) });
            }
        }
    }

    pub(crate) fn is_unchanged(&self) -> bool {
        // SAFETY: each address was in a region when it was kept.
        !self.has_overflowed && self.old.iter().all(|(&at, &old)| unsafe { peek(at) } == old)
    }
}
