//! What a C program cannot see. The C suite in `tests/c-api` has the rest.
#![allow(unsafe_code)]

mod handles;
#[cfg(target_arch = "x86_64")]
mod launch;
mod store;

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::ffi::CStr;
use std::ptr;

use crate::call;
use crate::error::Result;
use crate::types::{CodeLocation, Errc, ErrorStruct};

#[derive(Clone, Copy, Debug, PartialEq)]
struct Heap {
    allocations: usize,
    live_bytes: isize,
}

thread_local! {
    static HEAP: Cell<Heap> = const { Cell::new(Heap { allocations: 0, live_bytes: 0 }) };
}

/// Counts for each thread, so that tests can run side by side.
struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

fn count(allocations: usize, bytes: isize) {
    let old = HEAP.get();
    HEAP.set(Heap {
        allocations: old.allocations + allocations,
        live_bytes: old.live_bytes + bytes,
    });
}

// SAFETY: the system's allocator does the work.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        count(1, layout.size() as isize);
        // SAFETY: the caller's promise.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, memory: *mut u8, layout: Layout) {
        count(0, -(layout.size() as isize));
        // SAFETY: the caller's promise.
        unsafe { System.dealloc(memory, layout) }
    }
}

fn details(error: &ErrorStruct) -> &str {
    // SAFETY: every error is a store's, which keeps its text.
    unsafe { CStr::from_ptr(error.details) }.to_str().unwrap()
}

#[test]
fn a_panic_becomes_an_error_with_the_callers_place() {
    let (function_name, source_file) = (ptr::null(), c"two\nlines.c".as_ptr());
    let place = CodeLocation { function_name, source_file, line_number: 7, column_number: 3 };
    let body = || -> Result<()> { panic!("it went wrong") };
    // SAFETY: the place is valid, and the result is the store's.
    let error = unsafe { &*call::run("olTest", &place, String::new, body) };
    assert!(error.code.get().unwrap() == Errc::Unknown);
    assert_eq!(
        details(error),
        "olTest at two\u{fffd}lines.c:7:3 in ?: the library has a bug, and panicked: it went wrong"
    );
}
