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

use crate::block::Shared;
use crate::{Dim3, Slot};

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

pub(crate) fn unroll(_turns: u32) {}

pub(crate) fn target_kind() -> u32 {
    0
}

pub(crate) fn target_chip() -> u32 {
    0
}

pub(crate) fn target_vector_bytes() -> u32 {
    16
}

pub(crate) fn flag_panics(_flag: *const Slot<u32>) {}

pub(crate) use {multiply as multiply_bf16, multiply as multiply_f16};
pub(crate) use {multiply as multiply_f32, multiply as multiply_i8};

pub(crate) fn multiply(_left: &[u32; 8], _right: &[u32; 8], _sums: &mut [u32; 8]) {
    unreachable!("the host has no matrix unit");
}

#[track_caller]
pub(crate) fn begin_assembly(_kind: u32, _text: *const u8, _len: usize) -> u32 {
    panic!("a GPU's assembly cannot run on the host; put it behind `target::kind()`")
}

pub(crate) fn bind_register(_: u32, _: u32, _: u32, _: u8, _: u32, _: bool, _: *mut u8) {}

pub(crate) fn bind_constant(_: u32, _: u32, _: i64) {}

pub(crate) unsafe fn run_assembly(_: u32, _: bool, _: bool, _: u32) {}

pub(crate) fn prefetch(_address: *const u8) {}

pub(crate) fn lane_id() -> u32 {
    0
}

pub(crate) fn num_lanes() -> u32 {
    32
}

pub(crate) fn lane_mask() -> u64 {
    1
}

pub(crate) fn ballot(mask: u64, condition: bool) -> u64 {
    mask & u64::from(condition)
}

pub(crate) fn shuffle(_mask: u64, _lane: u32, value: u32) -> u32 {
    value
}

pub(crate) fn sync_lane(_mask: u64) {}

pub(crate) use {add as atomic_add_f32, add as atomic_add_f64};

pub(crate) fn add<T: bytemuck::Pod + core::ops::Add<Output = T>>(slot: &Slot<T>, value: T) -> T {
    let old = slot.get();
    slot.set(old + value);
    old
}

pub(crate) fn print_line(line: core::fmt::Arguments<'_>) {
    std::println!("{line}");
}

/// A call site in a generic function is a different allocation for each type.
type CallSite = (&'static Location<'static>, TypeId);

std::thread_local! {
    /// The memory is never freed, since another thread-local's destructor may still refer to it.
    static SHARED: RefCell<BTreeMap<CallSite, NonNull<u8>>> = const { RefCell::new(BTreeMap::new()) };
    /// This thread's copy of each global, by the address and the type of the original.
    static GLOBALS: RefCell<BTreeMap<(usize, TypeId), NonNull<u8>>> = const { RefCell::new(BTreeMap::new()) };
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

pub(crate) fn dynamic_shared<T>() -> &'static [Slot<T>] {
    &[]
}

/// The calling thread's copy of a global, whose own contents nothing on the host writes.
pub(crate) fn global<T: Shared>(initial: &T) -> &T {
    let copy = || {
        let memory = leak_zeroed::<T>();
        // SAFETY: the memory is new and fits a `T`, which is plain bytes.
        unsafe { memory.cast::<T>().copy_from_nonoverlapping(initial.into(), 1) };
        memory
    };
    let key = (core::ptr::from_ref(initial).addr(), TypeId::of::<T>());
    let memory = GLOBALS.try_with(|copies| *copies.borrow_mut().entry(key).or_insert_with(copy));
    // SAFETY: as in `shared`.
    unsafe { memory.unwrap_or_else(|_| copy()).cast().as_ref() }
}

fn leak_zeroed<T>() -> NonNull<u8> {
    let layout = Layout::new::<T>();
    if layout.size() == 0 {
        return NonNull::<T>::dangling().cast();
    }
    // SAFETY: the size is not zero.
    NonNull::new(unsafe { alloc_zeroed(layout) }).unwrap_or_else(|| handle_alloc_error(layout))
}
