//! The intrinsics outside a launch: the caller is the only thread of the only block.

#![allow(unsafe_code)]

extern crate std;

use core::alloc::Layout;
use core::any::TypeId;
use core::cell::RefCell;
use core::panic::Location;
use core::ptr::NonNull;
use std::alloc::{alloc_zeroed, handle_alloc_error};
use std::collections::BTreeMap;

use crate::Dim3;
use crate::block::Shared;

pub(crate) fn thread_index() -> Dim3 {
    Dim3::widen(0, 0, 0)
}

pub(crate) fn block_index() -> Dim3 {
    Dim3::widen(0, 0, 0)
}

pub(crate) fn block_size() -> Dim3 {
    Dim3::widen(1, 1, 1)
}

pub(crate) fn grid_size() -> Dim3 {
    Dim3::widen(1, 1, 1)
}

pub(crate) fn sync_threads() {}

/// A call site in a generic function is a different allocation for each type.
type CallSite = (&'static Location<'static>, TypeId);

std::thread_local! {
    /// The memory is never freed, since another thread-local's destructor may still refer to it.
    static SHARED: RefCell<BTreeMap<CallSite, NonNull<u8>>> = const { RefCell::new(BTreeMap::new()) };
}

#[track_caller]
pub(crate) fn shared<T: Shared>() -> &'static T {
    let site = (Location::caller(), TypeId::of::<T>());
    let memory = SHARED
        .try_with(|sites| *sites.borrow_mut().entry(site).or_insert_with(leak_zeroed::<T>))
        .unwrap_or_else(|_| leak_zeroed::<T>());
    // SAFETY: the memory was allocated for a `T` and lives for ever. A `Shared` type is valid when
    // zeroed, and is not `Sync`, so the reference stays on the thread that owns the memory.
    unsafe { memory.cast().as_ref() }
}

fn leak_zeroed<T>() -> NonNull<u8> {
    let layout = Layout::new::<T>();
    if layout.size() == 0 {
        return NonNull::<T>::dangling().cast();
    }
    // SAFETY: the size is not zero.
    NonNull::new(unsafe { alloc_zeroed(layout) }).unwrap_or_else(|| handle_alloc_error(layout))
}
