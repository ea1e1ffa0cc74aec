//! Turns a kernel's panic record into an error, even after the kernel is gone.

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;

use offload_core::abi::PanicRecord;
use offload_core::image::KernelTable;
use offload_core::sync::Mutex;
use offload_core::{Error, KernelPanic};

/// A panic may be collected after its kernel is unloaded, so the last few are remembered.
const MAX_UNLOADED: usize = 64;
/// The name of any other.
const UNLOADED: &str = "<unloaded>";

/// The names and panic sites of a device's kernels, by tag.
#[derive(Default)]
pub(crate) struct Registry(Mutex<Tags>);

#[derive(Default)]
struct Tags {
    known: HashMap<u64, (String, Arc<KernelTable>)>,
    unloaded: VecDeque<u64>,
    next: u64,
}

impl Registry {
    /// Gives a kernel its tag.
    pub(crate) fn add(&self, name: String, table: Arc<KernelTable>) -> u64 {
        let tags = &mut *self.0.lock();
        tags.next += 1;
        tags.known.insert(tags.next, (name, table));
        tags.next
    }

    pub(crate) fn note_unloaded(&self, tag: u64) {
        let tags = &mut *self.0.lock();
        tags.unloaded.push_back(tag);
        if tags.unloaded.len() > MAX_UNLOADED
            && let Some(oldest) = tags.unloaded.pop_front()
        {
            tags.known.remove(&oldest);
        }
    }

    pub(crate) fn name(&self, tag: u64) -> String {
        self.0.lock().known.get(&tag).map_or(UNLOADED, |(name, _)| name).into()
    }

    /// The error for a panic of one of these kernels.
    #[cold]
    pub(crate) fn explain(&self, record: &PanicRecord) -> Error {
        match self.0.lock().known.get(&record.kernel) {
            Some((name, table)) => KernelPanic::new(name, table, record).into(),
            None => KernelPanic::new(UNLOADED, &KernelTable::default(), record).into(),
        }
    }
}
