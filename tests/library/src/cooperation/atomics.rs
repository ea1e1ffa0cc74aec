//! Atomic operations and fences.

use offload_kernel::atomic::{Atomic, AtomicInteger};
use offload_kernel::prelude::*;

/// Applies add, subtract, minimum and maximum to one slot each.
pub fn arithmetic<T: Atomic>(slots: &[Slot<T>; 4], value: T) {
    slots[0].fetch_add(value);
    slots[1].ordered(Ordering::AcqRel).fetch_sub(value);
    slots[2].fetch_min(value);
    slots[3].ordered(Ordering::SeqCst).fetch_max(value);
}

/// Applies [`arithmetic`] with each value, to the `rows` rows of four slots in turn.
#[kernel(instances(
    totals_u32 = <u32>, totals_i32 = <i32>, totals_u64 = <u64>, totals_i64 = <i64>,
    totals_f32 = <f32>, totals_f64 = <f64>,
))]
pub fn totals<T: Atomic>(values: &[T], slots: &[Slot<T>]) {
    let rows = slots.as_chunks().0;
    for i in grid::stride(values.len()) {
        arithmetic(&rows[0], values[i]);
        arithmetic(&rows[1 + i % (rows.len() - 1)], values[i]);
    }
}

/// Applies and, or and exclusive or in shared memory, and then to `slots`.
#[kernel(block = 96, instances(bitwise_u32 = <u32>, bitwise_i64 = <i64>))]
pub fn bitwise<T: AtomicInteger>(start: [T; 3], values: &[T], slots: &[Slot<T>]) {
    let own: &[Slot<T>; 3] = block::shared();
    let apply = |slots: &[Slot<T>], [and, or, xor]: [T; 3]| {
        slots[0].fetch_and(and);
        slots[1].fetch_or(or);
        slots[2].fetch_xor(xor);
    };
    if let Some(slot) = own.get(thread::rank()) {
        slot.set(start[thread::rank()]);
    }
    block::sync();
    grid::stride(values.len()).for_each(|i| apply(own, [values[i]; 3]));
    block::sync();
    if thread::rank() == 0 {
        apply(slots, own.each_ref().map(Slot::get));
    }
}

/// Gives each thread what it found in three slots: by adding, by swapping, and by a loop.
#[kernel]
pub fn tickets(slots: &[Slot<u64>], found: &[Slot<[u64; 3]>]) {
    let i = thread::global_index().x;
    if i < found.len() {
        let mut old = slots[2].load();
        while let Err(now) = slots[2].compare_exchange(old, old + 1) {
            old = now;
        }
        found[i].set([slots[0].fetch_add(1), slots[1].swap(i as u64 + 1), old]);
    }
}

/// Uses atomics on a variable of its own.
#[kernel]
pub fn private(results: &[Slot<f32>]) {
    let slots = [1.0, 2.0, 3.0].map(Slot::new);
    slots[thread::rank() % 3].fetch_add(10.0);
    results[thread::rank()].set(slots[0].load() + 100.0 * slots[1].swap(0.0));
}

/// Even threads count in a variable of their own, and odd ones in `count`.
#[kernel]
pub fn private_or_not(count: &[Slot<u64>], results: &[Slot<u64>]) {
    let own = Slot::new(100);
    let slot = if thread::rank().is_multiple_of(2) { &own } else { &count[0] };
    slot.fetch_add(1);
    _ = slot.compare_exchange(101, slot.load() + 6);
    results[thread::rank()].set(own.get());
}

/// Each block publishes its sum, and the last to finish adds them up in `sums[0]`.
#[kernel(block = 64)]
pub fn last_block_sums(values: &[u32], done: &[Slot<u32>], sums: &[Slot<u32>]) {
    let own = grid::stride(values.len()).map(|i| values[i]).sum();
    let sum = block::reduce(own, |a, b| a + b);
    if thread::rank() == 0 {
        sums[1 + block::index().x].set(sum);
        grid::fence();
        if done[0].fetch_add(1) as usize == grid::size().x - 1 {
            grid::fence();
            sums[0].set(sums[1..].iter().map(Slot::get).sum());
        }
    }
}

/// Every thread takes a lock to count itself. AMD's waves would wait for ever.
#[kernel]
pub fn locked(lock: &[Slot<u32>], count: &[Slot<u32>]) {
    let lock = lock[0].ordered(Ordering::AcqRel);
    while lock.compare_exchange(0, 1).is_err() {}
    count[0].set(count[0].get() + 1);
    lock.store(0);
}

/// Every thread takes two of four locks, the lower first, to count itself at both.
#[kernel]
pub fn locked_twice(locks: &[Slot<u32>], counts: &[Slot<u32>]) {
    let lower = thread::rank() % 3;
    let [first, second] = [lower, lower + 1].map(|at| locks[at].ordered(Ordering::AcqRel));
    while first.swap(1) == 1 {}
    while second.swap(1) == 1 {}
    counts[lower..][..2].iter().for_each(|count| count.set(count.get() + 1));
    second.store(0);
    first.store(0);
}

/// The first thread of each block waits for the last, at a place that depends on the block.
#[kernel]
pub fn wait_for_last(flags: &[Slot<u32>]) {
    let (rank, at) = (thread::rank(), 2 * block::index().x);
    if rank == block::size().x - 1 {
        flags[at + 1].store(7);
    } else if rank == 0 {
        while flags[at + 1].load() == 0 {}
        flags[at].store(flags[at + 1].load() + 1);
    }
}

/// The lane groups of a block of 256 take turns from the last to the first, three times. Each hands the
/// number of the turn to the next, and adds up its own. They wait at `turns`, or else in shared memory.
#[kernel]
pub fn in_turn(turns: &[Slot<u32>], totals: &[Slot<u32>]) {
    let (own, notes): (&[Slot<u32>; 1], &[Slot<u32>; 256]) = (block::shared(), block::shared());
    let (place, rank, width) = (block::index().x, thread::rank(), lane::count());
    notes[rank].set(0);
    if rank == 0 {
        own[0].set(0);
    }
    block::sync();
    let turn = turns.get(place).unwrap_or(&own[0]).ordered(Ordering::AcqRel);
    let (after, mut total) = (256 - (rank / width + 1) * width, 0);
    for round in 0..3 {
        while (turn.load() as usize) < round * 256 + after {}
        let number = notes[(rank + width) % 256].get();
        notes[rank].set(number + 1);
        turn.fetch_add(1);
        total += number;
    }
    block::sync();
    totals[place * 256 + rank].set(total + turn.load());
}
