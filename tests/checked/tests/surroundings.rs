//! The host and the checked device, among the stacks, the floating-point state and the limits of a
//! process. Each test has a process of its own.
#![allow(unsafe_code)]

use std::arch::asm;
use std::hint::black_box;
use std::process::Command;
use std::{env, fs, thread};

use offload::{Device, ErrorKind, Grid, In, Out, Result};
use offload_checked_tests::right::blocks::tree_sums;
use offload_checked_tests::surroundings::*;
use offload_kernel::KernelDescriptor;

type Kernel = fn() -> KernelDescriptor<(In<u32>, Out<u32>)>;

fn alone(test: impl FnOnce() -> Result<()>) {
    const CHILD: &str = "OFFLOAD_TEST_CHILD";
    if env::var_os(CHILD).is_some() {
        return test().unwrap();
    }
    let mut child = Command::new(env::current_exe().unwrap());
    child.args([thread::current().name().unwrap(), "--exact"]).env(CHILD, "1");
    let output = child.output().unwrap();
    let printed = String::from_utf8_lossy(&output.stdout);
    assert!(printed.contains("1 passed"), "{printed}{}", String::from_utf8_lossy(&output.stderr));
}

fn devices() -> Result<[Device; 2]> {
    Ok([Device::host()?, Device::checked(32)?])
}

fn status(name: &str) -> usize {
    let status = fs::read_to_string("/proc/self/status").unwrap();
    let line = status.lines().find_map(|line| line.strip_prefix(name)).unwrap();
    line.split_whitespace().nth(1).unwrap().parse().unwrap()
}

#[test]
fn deep_kernels_run_for_a_thread_with_a_small_stack() {
    alone(|| {
        for device in devices()? {
            for (kernel, depth) in [(many_calls as Kernel, 900), (large_calls, 8)] {
                let (queue, kernel) = (device.queue()?, device.kernel(kernel)?);
                let (x, mut y) = (queue.upload(&Vec::from_iter(0..10))?, queue.zeroed(8)?);
                let run = move || {
                    queue.launch(&kernel, Grid::new(8, 1), (&x, &mut y))?;
                    queue.download(&y)
                };
                let small = thread::Builder::new().stack_size(32 << 10).spawn(run).unwrap();
                assert_eq!(small.join().unwrap()?, [(0..=depth).sum::<u32>(); 8]);
            }
        }
        Ok(())
    });
}

/// Sets MXCSR or FPCR, and gives what it was.
fn swap_controls(new: u32) -> u32 {
    let mut old = 0u64;
    // SAFETY: the test does no arithmetic of its own while the controls are unusual.
    unsafe {
        #[cfg(target_arch = "x86_64")]
        asm!("stmxcsr [{}]", "ldmxcsr [{}]", in(reg) &mut old, in(reg) &new);
        #[cfg(target_arch = "aarch64")]
        asm!("mrs {}, fpcr", "msr fpcr, {}", inout(reg) old, in(reg) u64::from(new));
    }
    old as u32
}

#[test]
fn floats_are_the_same_whatever_the_callers_controls() {
    // Subnormal numbers are zero, and results are rounded down. On x86-64 every exception traps.
    const UNUSUAL: u32 = if cfg!(target_arch = "x86_64") { 0xa040 } else { 0x180_0000 };
    alone(|| {
        let expected = black_box(delicate(black_box(1))).repeat(1000);
        let usual = swap_controls(UNUSUAL);
        for device in devices()? {
            let (queue, kernel) = (device.queue()?, device.kernel(delicate_results)?);
            let (x, mut y) = (queue.upload(&[0, 1])?, queue.zeroed(4000)?);
            queue.launch(&kernel, Grid::new(1000, 1), (&x, &mut y))?;
            assert!(queue.download(&y)? == expected);
        }
        assert_eq!(swap_controls(usual), UNUSUAL);
        Ok(())
    });
}

#[test]
fn checked_launches_that_wait_take_little_memory_and_few_threads() {
    const QUEUES: usize = 3000;
    alone(|| {
        let device = Device::checked(32)?;
        let (first, kernel) = (device.queue()?, device.kernel(tree_sums)?);
        let (gate, opened) = std::sync::mpsc::channel::<()>();
        let x = first.upload(&[1; 64])?;
        first.call(move || _ = opened.recv())?;
        let (event, mut pending) = (first.event()?, Vec::new());
        let (kibibytes, threads) = (status("VmRSS"), status("Threads"));
        for _ in 0..QUEUES {
            let queue = device.queue()?;
            queue.wait_for(&event)?;
            let mut y = queue.zeroed(1)?;
            queue.launch(&kernel, Grid::new(1, 64), (&x, &mut y))?;
            pending.push((queue, y));
        }
        let grown = status("VmRSS").saturating_sub(kibibytes);
        drop(gate);
        for (queue, y) in &pending {
            assert!(status("Threads") < 2 * threads + 10);
            assert_eq!(queue.download(y)?, [64]);
        }
        assert!(grown < 20 * QUEUES, "{grown} KiB");
        Ok(())
    });
}

/// Only the first few programs go to the dynamic loader, which has each in a memory file.
#[test]
#[cfg(target_arch = "x86_64")]
fn images_run_however_many_are_loaded() {
    const RELEASED: &[u8] = include_bytes!("../../runtime/tests/runtime/format-1.image");
    let files = || fs::read_to_string("/proc/self/maps").unwrap().matches("memfd:").count();
    alone(|| {
        // SAFETY: the compiler wrote the image.
        let load = |device: &Device| unsafe { offload::Program::load(device, RELEASED) };
        let _first = (0..20).map(|_| load(&Device::host()?)).collect::<Result<Vec<_>>>()?;
        let before = files();
        for device in devices()? {
            // SAFETY: that is the signature of this safe kernel.
            let saxpy =
                unsafe { load(&device)?.bind::<(f32, In<f32>, Out<f32>)>("quickstart::saxpy") }?;
            let queue = device.queue()?;
            let (x, mut y) = (queue.upload(&[1.0; 3])?, queue.upload(&[2.0; 3])?);
            queue.launch(&saxpy, Grid::cover(3), (3.0, &x, &mut y))?;
            assert_eq!(queue.download(&y)?, [5.0; 3]);

            let (x, mut y) = (queue.upload(&Vec::from_iter(0..10))?, queue.zeroed(1)?);
            queue.launch(&device.kernel(large_calls)?, Grid::new(1, 1), (&x, &mut y))?;
            assert_eq!((queue.download(&y)?, files()), (vec![36], before));
        }
        Ok(())
    });
}

#[test]
fn a_checked_launch_with_no_room_for_its_shadow_is_an_error() {
    const LEN: usize = 32 << 20;
    alone(|| {
        let device = Device::checked(32)?;
        let (queue, kernel) = (device.queue()?, device.kernel(fill_sparsely)?);
        let (x, mut y) = (queue.zeroed(1)?, queue.zeroed(LEN)?);
        queue.sync()?;
        let bytes = (status("VmSize") as u64 + (400 << 10)) << 10;
        let limit = libc::rlimit { rlim_cur: bytes, rlim_max: bytes };
        // SAFETY: the pointer is valid.
        assert_eq!(unsafe { libc::setrlimit(libc::RLIMIT_AS, &limit) }, 0);
        queue.launch(&kernel, Grid::cover(LEN / 128), (&x, &mut y))?;
        assert_eq!(queue.sync().unwrap_err().kind(), ErrorKind::OutOfMemory);
        Ok(())
    });
}
