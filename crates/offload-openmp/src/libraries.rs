//! The program and the shared libraries that have device code. Each registers itself when it is loaded.
#![allow(unsafe_code)]

use std::ffi::CStr;
use std::ops::Range;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Acquire, Release};
use std::sync::{Arc, Mutex, PoisonError};

use crate::abi::{Descriptor, Entry, array};

static ALL: Mutex<Vec<Arc<Library>>> = Mutex::new(Vec::new());

/// How many have ever been registered.
static REGISTERED: AtomicU64 = AtomicU64::new(0);

pub(crate) struct Library {
    /// The address of its descriptor.
    pub(crate) id: usize,
    /// They last until it is unregistered.
    pub(crate) images: Vec<&'static [u8]>,
    /// The address that stands for each, and its name.
    pub(crate) regions: Vec<(usize, String)>,
    /// Each one's memory on the host, and its name.
    pub(crate) variables: Vec<(Range<usize>, String)>,
    requires_shared_memory: bool,
}

/// # Safety
///
/// The descriptor and all that it points to must be valid until it is [unregistered](unregister).
pub(crate) unsafe fn register(descriptor: &Descriptor) {
    let Descriptor { image_count, images, entries_start, entries_end } = *descriptor;
    // SAFETY: the caller's promise.
    let (images, entries) = unsafe {
        let images = array(images, image_count.max(0) as usize).iter();
        let images = images.map(|image| array(image.start, image.end.addr() - image.start.addr()));
        let count = (entries_end.addr() - entries_start.addr()) / size_of::<Entry>();
        (images.filter(|bytes| !bytes.is_empty()).collect(), array(entries_start, count))
    };
    let id = std::ptr::from_ref(descriptor).addr();
    let mut library = Library {
        id,
        images,
        regions: Vec::new(),
        variables: Vec::new(),
        requires_shared_memory: false,
    };
    for entry in entries.iter().filter(|entry| entry.kind == Entry::OPENMP) {
        // SAFETY: as above.
        let name = || unsafe { CStr::from_ptr(entry.name) }.to_string_lossy().into_owned();
        if entry.flags & Entry::REQUIRES != 0 {
            library.requires_shared_memory |= entry.data & Entry::UNIFIED_SHARED_MEMORY != 0;
        } else if entry.size == 0 {
            library.regions.push((entry.address, name()));
        } else {
            library.variables.push((entry.address..entry.address + entry.size, name()));
        }
    }
    ALL.lock().unwrap_or_else(PoisonError::into_inner).push(Arc::new(library));
    REGISTERED.fetch_add(1, Release);
}

pub(crate) fn unregister(id: usize) {
    ALL.lock().unwrap_or_else(PoisonError::into_inner).retain(|library| library.id != id);
}

/// A number that changes whenever there is a new one.
#[inline]
pub(crate) fn generation() -> u64 {
    REGISTERED.load(Acquire)
}

pub(crate) fn all() -> Vec<Arc<Library>> {
    ALL.lock().unwrap_or_else(PoisonError::into_inner).clone()
}

/// Whether any has `requires unified_shared_memory`.
pub(crate) fn require_shared_memory() -> bool {
    all().iter().any(|library| library.requires_shared_memory)
}
