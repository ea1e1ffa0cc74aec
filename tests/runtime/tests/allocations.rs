//! A launch makes no heap allocation on any thread. The count is global, so this has its own binary.
#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use offload::{Device, Grid, Result};
use offload_runtime_tests::{nothing, step};

struct Counting(AtomicUsize);

// SAFETY: the system's allocator does the work.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        self.0.fetch_add(1, SeqCst);
        // SAFETY: the caller's promise.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, memory: *mut u8, layout: Layout) {
        // SAFETY: the caller's promise.
        unsafe { System.dealloc(memory, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting(AtomicUsize::new(0));

#[test]
fn steady_launches_allocate_nothing() -> Result<()> {
    // The checked device makes shadow memory for each launch, and promises no such thing.
    let best = Device::best()?;
    let device = if best.info().platform == "checked" { Device::host()? } else { best };
    let (first, second) = (device.queue()?, device.queue()?);
    let (nothing, step) = (device.kernel(nothing)?, device.kernel(step)?);
    let (mut a, mut b) = (first.zeroed(1000)?, first.zeroed(1000)?);
    let mut round = || {
        let before = ALLOCATOR.0.load(SeqCst);
        for _ in 0..20_000 {
            first.launch(&nothing, Grid::new(1, 1), ())?;
        }
        for _ in 0..1000 {
            first.launch(&step, Grid::cover(1000), (1, &a, &mut b))?;
            second.launch(&step, Grid::cover(1000), (1, &b, &mut a))?;
            second.sync()?;
        }
        Result::<_>::Ok(ALLOCATOR.0.load(SeqCst) - before)
    };
    // Each worker allocates the first time that it takes part, which may be in any round.
    let mut counts = Vec::new();
    while counts.last() != Some(&0) && counts.len() < 20 + 4 * device.info().compute_units as usize
    {
        counts.push(round()?);
    }
    assert_eq!(counts.last(), Some(&0), "{counts:?}");
    Ok(())
}
