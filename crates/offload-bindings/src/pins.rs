//! The caller's own memory, pinned. A driver pins a range once for all its devices.

use std::collections::BTreeMap;
use std::mem;
use std::ops::Range;

use offload::unmanaged::PinnedRange;
use offload_core::sync::{Condvar, Mutex, rank};

use crate::device::Device;
use crate::ranges::Ranges;

/// Counts the uses of each pinned range, so that it is pinned for the first and unpinned after the last.
#[derive(Default)]
pub struct Pins {
    /// By [`Device::memory_owner`]. It is held while a range is pinned, and not while one is unpinned,
    /// which waits for work.
    all: Mutex<BTreeMap<usize, Ranges<Pin>>, { rank::SETUP }>,
    unpinned: Condvar,
}

struct Pin {
    /// The number of the device of each use. With none, the range is being unpinned.
    users: Vec<usize>,
    on_device: usize,
    pinned: Option<PinnedRange>,
}

impl Pins {
    /// A set with nothing pinned.
    pub const fn new() -> Self {
        Self { all: Mutex::new(BTreeMap::new()), unpinned: Condvar::new() }
    }

    /// Adds a use of a range that is not empty, and gives its address on the device.
    ///
    /// `pin` is called if no earlier range overlaps it, and gives `None` for memory that needs no
    /// pinning. `refuse` is given an earlier range that holds only part of it.
    pub fn add<E>(
        &self,
        device: &Device,
        range: Range<usize>,
        pin: impl FnOnce() -> Result<Option<PinnedRange>, E>,
        refuse: impl FnOnce(Range<usize>) -> E,
    ) -> Result<usize, E> {
        let mut all = self.all.lock();
        while let Some((_, known)) =
            all.entry(device.memory_owner()).or_default().overlapping(&range)
            && known.users.is_empty()
        {
            all = self.unpinned.wait(all);
        }
        let ranges = all.entry(device.memory_owner()).or_default();
        match ranges.overlapping(&range) {
            Some((old, known)) if old.start <= range.start && range.end <= old.end => {
                known.users.push(device.number());
                Ok(known.on_device + (range.start - old.start))
            }
            Some((old, _)) => Err(refuse(old)),
            None => {
                let pinned = pin()?;
                let on_device = pinned.as_ref().map_or(range.start, |it| it.as_ptr().addr());
                ranges.insert(range, Pin { users: vec![device.number()], on_device, pinned });
                Ok(on_device)
            }
        }
    }

    /// Takes away one of a device's uses, by an address on either side. Says whether it had one.
    pub fn remove(&self, device: &Device, address: usize) -> bool {
        let mut all = self.all.lock();
        let ranges = all.entry(device.memory_owner()).or_default();
        let found = ranges.holding(address).or_else(|| {
            ranges.iter().find(|(range, it)| address.wrapping_sub(it.on_device) < range.len())
        });
        let Some((range, _)) = found else { return false };
        let Some((_, Pin { users, pinned, .. })) = ranges.overlapping(&range) else { return false };
        let Some(user) = users.iter().position(|&user| user == device.number()) else {
            return false;
        };
        users.swap_remove(user);
        if users.is_empty() {
            let pinned = pinned.take();
            drop(all);
            drop(pinned);
            self.all.lock().entry(device.memory_owner()).or_default().remove(range.start);
            self.unpinned.notify_all();
        }
        true
    }

    /// Whether any device has an address of the host pinned.
    pub fn holds(&self, address: usize) -> bool {
        self.all.lock().values().any(|ranges| ranges.holding(address).is_some())
    }

    /// Unpins everything.
    pub fn clear(&self) {
        let all = mem::take(&mut *self.all.lock());
        drop(all);
    }
}
