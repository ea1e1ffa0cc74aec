//! Data races, and reads of shared memory that nothing wrote.

use offload_kernel::prelude::*;

#[kernel]
pub fn missing_barrier(x: &[u32], y: &[Slot<u32>]) {
    let tile: &[Slot<u32>; 64] = block::shared();
    let t = thread::index().x;
    tile[t].set(x[t]); // here
    y[t].set(tile[63 - t].get()); // other
}

#[kernel]
pub fn missing_second_barrier(x: &[u32], y: &[Slot<u32>]) {
    let tile: &[Slot<u32>; 64] = block::shared();
    let (t, mut sum) = (thread::index().x, 0);
    for round in x.chunks(64) {
        tile[t].set(round[t]); // other
        block::sync();
        sum += tile[(t + 63) % 64].get(); // here
    }
    y[t].set(sum);
}

#[kernel]
pub fn unsynchronised_last_steps(x: &[u32], y: &[Slot<u32>]) {
    let tile: &[Slot<u32>; 64] = block::shared();
    let t = thread::index().x;
    tile[t].set(x[t]);
    block::sync();
    for step in [32, 16, 8, 4, 2, 1] {
        if t < step {
            let upper = tile[t + step].get(); // other
            tile[t].set(tile[t].get() + upper); // here
        }
    }
    y[t].set(tile[t].get());
}

#[kernel]
pub fn shift_without_barrier(x: &[u32], y: &[Slot<u32>]) {
    let tile: &[[Slot<u32>; 8]; 4] = block::shared();
    let t = thread::index();
    tile[t.y][t.x].set(x[t.x]); // here
    y[thread::rank()].set(tile[(t.y + 1) % 4][(t.x + 2) % 8].get()); // other
}

#[kernel]
pub fn plain_counter(_x: &[u32], y: &[Slot<u32>]) {
    let old = y[7].get(); // here
    y[7].set(old + 1); // other
}

#[kernel]
pub fn index_without_block(x: &[u32], y: &[Slot<u32>]) {
    let t = thread::index().x;
    y[t].set(x[t]); // here, other
}

#[kernel]
pub fn barrier_between_blocks(x: &[u32], y: &[Slot<u32>]) {
    let i = thread::global_index().x;
    y[i].set(x[i]); // other
    block::sync();
    y[128 + i].set(y[i.saturating_sub(1)].get()); // here
}

#[kernel]
pub fn write_after_many_reads(_x: &[u32], y: &[Slot<u32>]) {
    let i = thread::global_index().x;
    y[1 + i].set(y[0].get()); // other
    block::sync();
    if i == 127 {
        y[0].set(1); // here
    }
}

#[kernel]
pub fn bins_cleared_too_late(x: &[u32], y: &[Slot<u32>]) {
    let t = thread::index().x;
    y[t].set(0); // here
    y[x[t] as usize + 1].fetch_add(1); // other
}

#[kernel]
pub fn plain_read_of_a_counter(_x: &[u32], y: &[Slot<u32>]) {
    y[0].fetch_add(1); // other
    if thread::index().x == 63 {
        y[1].set(y[0].get()); // here
    }
}

#[kernel]
pub fn relaxed_flag(_x: &[u32], y: &[Slot<u32>]) {
    if block::index().x == 0 {
        y[1].set(42); // other
        y[0].store(1);
    } else if y[0].ordered(Ordering::Acquire).load() == 1 {
        y[2].set(y[1].get()); // here
    }
}

#[kernel]
pub fn fence_on_one_side(_x: &[u32], y: &[Slot<u32>]) {
    if block::index().x == 0 {
        y[1].set(42); // other
        grid::fence();
        y[0].store(1);
    } else if y[0].load() == 1 {
        y[2].set(y[1].get()); // here
    }
}

#[kernel]
pub fn block_fence_between_blocks(_x: &[u32], y: &[Slot<u32>]) {
    if block::index().x == 0 {
        y[1].set(42); // other
        block::fence();
        y[0].store(1);
    } else if y[0].load() == 1 {
        block::fence();
        y[2].set(y[1].get()); // here
    }
}

#[kernel]
pub fn write_after_release(_x: &[u32], y: &[Slot<u32>]) {
    if block::index().x == 0 {
        y[0].ordered(Ordering::Release).store(1);
        y[1].set(42); // other
    } else if y[0].ordered(Ordering::Acquire).load() == 1 {
        y[2].set(y[1].get()); // here
    }
}

#[kernel]
pub fn broken_release_sequence(_x: &[u32], y: &[Slot<u32>]) {
    let b = block::index().x;
    if b == 0 {
        y[1].set(42); // other
        y[0].ordered(Ordering::Release).store(1);
    } else if b == 1 {
        y[0].store(2);
    } else if y[0].ordered(Ordering::Acquire).load() == 2 {
        y[2].set(y[1].get()); // here
    }
}

#[kernel]
pub fn last_block_without_barrier(_x: &[u32], y: &[Slot<u32>]) {
    let i = thread::global_index().x;
    y[1 + i].set(1); // other
    if thread::index().x == 0 && y[0].ordered(Ordering::AcqRel).fetch_add(1) == 1 {
        y[200].set(y[2].get()); // here
    }
}

#[kernel]
pub fn plain_spin(_x: &[u32], y: &[Slot<u32>]) {
    if thread::index().x == 0 {
        while y[0].get() == 0 {} // other
    } else {
        y[0].set(1); // here
    }
}

#[global]
pub static TOTALS: [Slot<u32>; 4] = [const { Slot::new(0) }; 4];

#[kernel]
pub fn race_on_a_global(x: &[u32], _y: &[Slot<u32>]) {
    TOTALS[2].set(x[thread::index().x]); // here, other
}

#[kernel]
pub fn race_on_one_byte(_x: &[u32], _y: &[Slot<u32>]) {
    let bytes: &[Slot<u8>; 64] = block::shared();
    bytes[thread::index().x.min(5)].set(1); // here, other
}

#[kernel]
pub fn race_in_dynamic_memory(x: &[u32], y: &[Slot<u32>]) {
    let (words, t) = (block::dynamic_shared::<u32>(), thread::index().x);
    words[t].set(x[t]); // here
    y[t].set(words[t ^ 1].get()); // other
}

#[kernel]
pub fn race_on_a_large_element(_x: &[u32], y: &[Slot<u32>]) {
    let rows: &[Slot<[u32; 40]>; 2] = block::shared();
    let t = thread::index().x;
    if t == 0 {
        rows[1].set([7; 40]); // other
    } else {
        y[t].set(rows[1].get()[t % 40]); // here
    }
}

fn mark_tree(node: usize, y: &[Slot<u32>]) {
    if node < 16 {
        mark_tree(2 * node, y);
        mark_tree(2 * node + 1, y);
        y[node].set(1); // here, other
    }
}

#[kernel]
pub fn race_in_recursion(_x: &[u32], y: &[Slot<u32>]) {
    mark_tree(1 + thread::index().x, y);
}

#[kernel]
pub fn half_filled_tile(x: &[u32], y: &[Slot<u32>]) {
    let tile: &[Slot<u32>; 64] = block::shared();
    let t = thread::index().x;
    if t < 40 {
        tile[t].set(x[t]);
    }
    block::sync();
    y[t].set(tile[t].get()); // here
}

#[kernel]
pub fn counter_never_cleared(_x: &[u32], _y: &[Slot<u32>]) {
    let count: &Slot<u32> = block::shared();
    count.fetch_add(1); // here
}

#[kernel]
pub fn left_by_another_block(_x: &[u32], y: &[Slot<u32>]) {
    let kept: &Slot<u32> = block::shared();
    if thread::global_index().x == 0 {
        kept.set(5);
    }
    block::sync();
    y[thread::global_index().x].set(kept.get()); // here
}

#[kernel]
pub fn unwritten_divisor(x: &[u32], y: &[Slot<u32>]) {
    let divisor: &Slot<u32> = block::shared();
    let by = divisor.get(); // here
    y[0].set(x[1] / by);
}
