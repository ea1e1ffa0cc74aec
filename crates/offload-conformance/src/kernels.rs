//! The suite's kernels.

use offload_kernel::prelude::*;

/// `values = 3 * values + add`, wrapping, so that the order of launches shows.
#[kernel]
pub fn step(add: u32, values: &[Slot<u32>]) {
    if let Some(value) = values.get(thread::global_index().x) {
        value.set(value.get().wrapping_mul(3).wrapping_add(add));
    }
}

/// Writes the grid's size and the block's, and then counts the threads.
#[kernel]
pub fn shape(found: &[Slot<u32>]) {
    let (grid, block) = (grid::size(), block::size());
    if found[6].fetch_add(1) == 0 {
        for (slot, size) in found.iter().zip([grid.x, grid.y, grid.z, block.x, block.y, block.z]) {
            slot.set(size as u32);
        }
    }
}

/// Writes out each of its arguments.
#[kernel(block = 1)]
pub fn echo(first: u8, wide: u128, odd: [u8; 3], seen: &[Slot<u32>], last: u16) {
    let values = [first.into(), (wide >> 96) as u32, wide as u32, odd[2].into(), last.into()];
    seen.iter().zip(values).for_each(|(slot, value)| slot.set(value));
}

/// Passes each thread's index to the opposite thread, through both kinds of shared memory.
#[kernel(block = 64)]
pub fn mirror(found: &[Slot<u32>]) {
    let (fixed, words) = (block::shared::<[Slot<u32>; 64]>(), block::dynamic_shared::<u32>());
    let (t, last) = (thread::index().x, words.len() - 1);
    fixed[t].set(t as u32);
    words[last - t].set(t as u32);
    block::sync();
    found[t].set(fixed[63 - t].get() + words[last - 63 + t].get());
}

/// What [`count`] counts in.
#[global]
pub static COUNTER: Slot<u32> = Slot::new(40);

/// Adds 1 to [`COUNTER`].
#[kernel(block = 1)]
pub fn count() {
    COUNTER.set(COUNTER.get() + 1);
}

/// Panics in one thread.
#[kernel]
pub fn panic_at(place: u32) {
    assert!(thread::global_index().x != place as usize);
}
