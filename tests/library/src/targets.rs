//! Kernels that ask what they are compiled for.

use offload_kernel::prelude::*;
use offload_kernel::target::Kind;

/// Writes each answer, with 0 for none.
#[kernel]
pub fn answers(out: &[Slot<u32>]) {
    out[0].set(target::kind() as u32);
    out[1].set(target::nvidia_sm().is_some_and(|sm| sm >= 70).into());
    out[2].set(target::amd_gfx().unwrap_or(0));
    out[3].set(target::vector_bytes().unwrap_or(0) as u32);
}

/// Reverses each block's values. Together its two ways have more shared memory than a GPU gives.
#[kernel(block = 64)]
pub fn reverse_two_ways(values: &[Slot<u32>]) {
    let (t, own) = (thread::index().x, &values[thread::global_index().x]);
    // No memory is there.
    thread::prefetch(std::ptr::null::<u32>().wrapping_add(t));
    if target::kind() == Kind::Host {
        let staged: &[Slot<u32>; 64 * 160] = block::shared();
        staged[160 * t].set(own.get());
        block::sync();
        own.set(staged[160 * (63 - t)].get());
    } else {
        let staged: &[Slot<u32>; 64 * 128] = block::shared();
        staged[128 * (63 - t)].set(own.get());
        block::sync();
        own.set(staged[128 * t].get());
    }
}

fn collatz_steps(n: u64) -> u64 {
    match n {
        1 => 0,
        _ => {
            3 * collatz_steps(if n.is_multiple_of(2) { n / 2 } else { n.wrapping_mul(3) + 1 })
                % 1000
                + 1
        }
    }
}

/// Recurses on every target but the host, and for ever from 0.
#[kernel]
pub fn recurse_off_the_host(start: u64, out: &[Slot<u64>]) {
    assert!(target::kind() != Kind::Host, "not on the host");
    out[0].set(collatz_steps(start));
}
