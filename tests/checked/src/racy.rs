//! Safe kernels that race on the very values that they index with.
//!
//! Each index is sometimes in bounds and sometimes not, so a compiler that checked one reading and
//! used another would go out of bounds.
#![allow(unsafe_code)]

use offload_kernel::prelude::*;

/// An index that is below `len` about half of the time, and else just past it or far away.
fn wild(turn: u32, len: usize) -> u32 {
    let hash = (thread::global_index().x as u32 ^ turn << 16).wrapping_mul(0x9e37_79b9);
    let near = (hash >> 8) % len as u32;
    [near, near, len as u32 + near, hash][hash as usize >> 30]
}

#[kernel]
pub fn chase(turns: u32, x: &[u32], y: &[Slot<u32>]) {
    for turn in 0..turns {
        let cell = &y[thread::index().x % 64];
        let at = cell.get() as usize;
        cell.set(wild(turn, y.len()));
        if let (Some(from), Some(to)) = (x.get(at), y.get(at)) {
            to.set(*from ^ wild(turn, y.len()));
        }
    }
}

/// All lanes read one cell, so the index looks uniform, and a run from it looks contiguous.
#[kernel]
pub fn racing_base(turns: u32, x: &[u32], y: &[Slot<u32>]) {
    for turn in 0..turns {
        let at = y[0].get() as usize + thread::index().x;
        y[0].set(wild(turn, y.len()));
        if at < y.len() {
            block::sync();
            y[at].set(x[at]);
        }
    }
}

#[kernel]
pub fn racing_range(turns: u32, x: &[u32], y: &[Slot<u32>]) {
    for turn in 0..turns {
        let (start, len) = (y[0].get() as usize, y[1].get() as usize % 16);
        y[thread::index().x % 2].set(wild(turn, y.len()));
        if let (Some(from), Some(to)) = (x.get(start..start + len), y.get(start..start + len)) {
            to.iter().zip(from).for_each(|(to, from)| to.set(*from));
        }
    }
}

#[kernel]
pub fn unwritten_and_divergent(turns: u32, x: &[u32], y: &[Slot<u32>]) {
    let tile: &[Slot<u32>; 256] = block::shared();
    let t = thread::index().x % 256;
    for turn in 0..turns {
        let at = tile[255 - t].get() as usize;
        if at.is_multiple_of(3) {
            block::sync();
            y.get(at).inspect(|to| to.set(x[at]));
        } else if at < tile.len() {
            block::sync();
            tile[at].set(wild(turn, tile.len()));
        }
        tile[t].set(wild(turn, y.len()));
    }
    y[t].set(turns);
}

#[kernel]
pub fn racing_private_index(turns: u32, _x: &[u32], y: &[Slot<u32>]) {
    let mut own = [0u32; 24];
    for turn in 0..turns {
        let at = y[thread::index().x % 8].get() as usize;
        y[turn as usize % 8].set(wild(turn, own.len()));
        block::sync();
        if let Some(value) = own.get_mut(at) {
            *value = turn;
        }
    }
    y[8].set(own.iter().sum());
}

#[kernel]
pub fn index_from_an_absent_lane(turns: u32, x: &[u32], y: &[Slot<u32>]) {
    for turn in 0..turns {
        let own = wild(turn, y.len());
        if own.is_multiple_of(2) {
            let at = lane::active().shuffle(own, y[0].get() as usize) as usize;
            y.get(at).inspect(|to| to.set(x[at]));
            y[0].set(own);
        }
    }
}

/// It panics sooner or later.
#[kernel]
pub fn racing_bounds_check(turns: u32, x: &[u32], y: &[Slot<u32>]) {
    for turn in 0..turns {
        let at = y[0].get() as usize;
        y[at].set(x[at] % 2);
        y[0].set(if turn < turns / 2 { turn } else { wild(turn, y.len()) });
    }
}

/// Not safe, and so shows that the guard pages are there.
#[kernel(block = 1)]
pub fn overrun(offset: isize, y: &[Slot<u32>]) {
    // SAFETY: none. The test runs it in a process that is meant to die.
    unsafe { y[0].as_ptr().wrapping_offset(offset).write_volatile(1) };
}
