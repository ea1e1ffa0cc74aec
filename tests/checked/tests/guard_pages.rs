//! Racy kernels on the ordinary host device, with an inaccessible region on each side of every
//! buffer and of the scratch memory. The allocator is global, so this has its own binary.
#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};
use std::os::unix::process::ExitStatusExt;
use std::process::{Command, Output};
use std::{env, ptr};

use offload::{Device, ErrorKind, Grid, Result};
use offload_checked_tests::racy::*;

/// A multiple of every page size, and the size of each buffer, so that both its ends are guarded.
const PAGE: usize = 64 << 10;
const GUARD: usize = 16 * PAGE;
const LEN: usize = PAGE / 4;
const OFFSET: &str = "OFFLOAD_TEST_OFFSET";

/// Puts each allocation that may be a buffer or scratch memory just before a guard.
struct Guarding;

fn pages(layout: Layout) -> Option<(usize, usize)> {
    let bytes = layout.pad_to_align().size();
    (bytes >= 512 && layout.align() <= 4096).then_some((bytes, bytes.next_multiple_of(PAGE)))
}

// SAFETY: each allocation is the system's, or an aligned part of a mapping of its own.
unsafe impl GlobalAlloc for Guarding {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promise. The protected range is within the new mapping.
        unsafe {
            let Some((bytes, open)) = pages(layout) else { return System.alloc(layout) };
            let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS;
            let all = libc::mmap(ptr::null_mut(), open + 2 * GUARD, libc::PROT_NONE, flags, -1, 0);
            let access = libc::PROT_READ | libc::PROT_WRITE;
            if all == libc::MAP_FAILED || libc::mprotect(all.add(GUARD), open, access) != 0 {
                return ptr::null_mut();
            }
            all.add(GUARD + open - bytes).cast()
        }
    }

    unsafe fn dealloc(&self, memory: *mut u8, layout: Layout) {
        // SAFETY: the caller's promise. The same layout gives the same mapping.
        unsafe {
            let Some((bytes, open)) = pages(layout) else { return System.dealloc(memory, layout) };
            libc::munmap(memory.sub(GUARD + open - bytes).cast(), open + 2 * GUARD);
        }
    }
}

#[global_allocator]
static ALLOCATOR: Guarding = Guarding;

fn child(test: &str, setting: (&str, &str)) -> Output {
    let mut command = Command::new(env::current_exe().unwrap());
    command.args(["--exact", test]).envs([("OFFLOAD_HOST_THREADS", "4"), setting]);
    command.output().unwrap()
}

#[test]
fn racy_kernels_stay_in_bounds() -> Result<()> {
    // OpenCL's buffers have no guards, but half of the wild indices are far away.
    let device = offload_test_support::host_or_opencl();
    let queue = device.queue()?;
    let x = queue.upload(&(1..=LEN as u32).collect::<Vec<_>>())?;
    for descriptor in [
        chase,
        racing_base,
        racing_range,
        unwritten_and_divergent,
        racing_private_index,
        index_from_an_absent_lane,
        racing_bounds_check,
    ] {
        let (kernel, name) = (device.kernel(descriptor)?, descriptor().name());
        for threads in [1, 37, 256] {
            let mut y = queue.zeroed(LEN)?;
            queue.launch(&kernel, Grid::new(8192 / threads, threads), (50, &x, &mut y))?;
            let outcome = queue.download(&y);
            if name.ends_with("racing_bounds_check") {
                assert_eq!(outcome.unwrap_err().kind(), ErrorKind::KernelPanic);
            } else {
                assert!(outcome?.iter().any(|&value| value != 0), "{name} wrote nothing");
            }
        }
    }
    Ok(())
}

#[test]
#[cfg(target_arch = "x86_64")]
#[cfg_attr(few_targets, ignore = "needs OFFLOAD_TEST_MORE_TARGETS=1, which CI sets")]
fn they_do_with_lesser_instruction_sets() {
    let has_v3 = is_x86_feature_detected!("avx2") && is_x86_feature_detected!("fma");
    for isa in ["x86-64"].into_iter().chain(has_v3.then_some("x86-64-v3")) {
        let output = child("racy_kernels_stay_in_bounds", ("OFFLOAD_HOST_ISA", isa));
        assert!(output.status.success(), "{isa}: {output:?}");
    }
}

#[test]
fn one_element_too_far_is_fatal() -> Result<()> {
    if let Ok(offset) = env::var(OFFSET) {
        // SAFETY: it only turns off this process's core dump.
        unsafe { libc::prctl(libc::PR_SET_DUMPABLE, 0) };
        let device = Device::host()?;
        let (queue, offset) = (device.queue()?, offset.parse::<isize>().unwrap());
        queue.launch(
            &device.kernel(overrun)?,
            Grid::new(1, 1),
            (offset, &mut queue.zeroed(LEN)?),
        )?;
        return queue.sync();
    }
    let signal = |offset: isize| {
        child("one_element_too_far_is_fatal", (OFFSET, &offset.to_string())).status.signal()
    };
    let fault = Some(libc::SIGSEGV);
    assert_eq!([-1, 0, LEN as isize - 1, LEN as isize].map(signal), [fault, None, None, fault]);
    Ok(())
}
