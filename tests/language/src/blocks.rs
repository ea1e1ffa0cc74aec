//! Kernels about blocks, barriers and shared memory.

use offload_kernel::prelude::*;

fn number_in(index: offload_kernel::Dim3, size: offload_kernel::Dim3) -> usize {
    (index.z * size.y + index.y) * size.x + index.x
}

/// A thread's number in its block, and in the grid, and the size of a block.
fn numbers() -> (usize, usize, usize) {
    let size = block::size();
    let (t, threads) = (number_in(thread::index(), size), size.x * size.y * size.z);
    (t, number_in(block::index(), grid::size()) * threads + t, threads)
}

/// Writes each thread's place, and that of the thread opposite it in its block.
#[kernel]
pub fn mirror(places: &[Slot<[u32; 4]>]) {
    let (t, i, threads) = numbers();
    let tile: &[Slot<u32>; 1024] = block::shared();
    let global = thread::global_index();
    tile[t].set(i as u32);
    block::sync();
    places[i].set([global.x as u32, global.y as u32, global.z as u32, tile[threads - 1 - t].get()]);
}

/// Thread `t` adds its right neighbour's value `t % 5` times, and then returns.
#[kernel]
pub fn dwindle(sums: &[Slot<u32>]) {
    let (t, i, threads) = numbers();
    let tile: &[Slot<u32>; 1024] = block::shared();
    let mut history = [0; 4];
    tile[t].set(t as u32);
    for turn in 0.. {
        if turn == t % 5 {
            return sums[i].set(history.iter().sum());
        }
        block::sync();
        history[turn] = tile[(t + 1) % threads].get();
        block::sync();
        tile[t].set(tile[t].get() + history[turn]);
    }
}

/// Odd threads write and return, and even ones read that after a barrier.
#[kernel(block = 128)]
pub fn hand_over(received: &[Slot<u32>]) {
    let tile: &[Slot<u32>; 128] = block::shared();
    let t = thread::index().x;
    if t % 2 == 1 {
        return tile[t].set(t as u32);
    }
    block::sync();
    received[t / 2].set(tile[(t + 65) % 128].get());
}

fn swapped_with_neighbour(value: u32) -> u32 {
    let tile: &[Slot<u32>; 64] = block::shared();
    tile[thread::index().x].set(value);
    block::sync();
    tile[thread::index().x ^ 1].get()
}

/// Each call of a helper has its own shared memory, so it needs no barrier to reuse it.
#[kernel(block = 64)]
pub fn call_sites(output: &[Slot<u32>]) {
    let t = thread::index().x;
    let first = swapped_with_neighbour(t as u32);
    output[t].set(first + 100 * swapped_with_neighbour(first + 1));
}

/// Waits at different barriers, and indexes with shared memory that nothing wrote.
#[kernel(block = 64)]
pub fn faulty(output: &[Slot<u32>]) {
    let tile: &[Slot<usize>; 64] = block::shared();
    let t = thread::index().x;
    if let Some(slot) = output.get(tile[t].get()) {
        slot.set(1);
    }
    for _ in 0..t % 3 {
        block::sync();
        if t > 40 {
            block::sync();
        }
    }
}

/// Writes `[sin, exp, ln, powf, atan2, tanh]` of each input.
#[kernel]
pub fn transcendental(inputs: &[f32], outputs: &[Slot<[f32; 6]>]) {
    let i = thread::global_index().x;
    if let Some(&x) = inputs.get(i) {
        outputs[i].set(functions_of(x));
    }
}

/// What [`transcendental`] computes.
pub fn functions_of(x: f32) -> [f32; 6] {
    [x.sin(), (x % 80.0).exp(), x.ln(), x.powf(0.3), x.atan2(2.0), x.tanh()]
}

/// Reverses each block's thread numbers through dynamic shared memory, beside some that is static.
/// Writes the result, and how many words and triples of bytes there is room for.
#[kernel]
pub fn reverse_dynamically(output: &[Slot<[u32; 3]>]) {
    let (t, i, threads) = numbers();
    let (words, fixed) = (block::dynamic_shared::<u32>(), block::shared::<[Slot<u8>; 5]>());
    words[t].set(t as u32);
    fixed.get(t).inspect(|slot| slot.set(0));
    block::sync();
    let triples = block::dynamic_shared::<[u8; 3]>().len() as u32;
    output[i].set([
        words[threads - 1 - t].get() + u32::from(fixed[0].get()),
        words.len() as u32,
        triples,
    ]);
}

/// What [`count_launches`] adds to.
#[global]
pub static LAUNCHES: [Slot<u32>; 2] = [Slot::new(10), Slot::new(20)];

/// Adds 1 to each of [`LAUNCHES`], and writes them.
#[kernel(block = 2)]
pub fn count_launches(output: &[Slot<u32>]) {
    let t = thread::index().x;
    LAUNCHES[t].set(LAUNCHES[t].get() + 1);
    output[t].set(LAUNCHES[t].get());
}

/// Sorts each block's keys with a bitonic network, whose threads pair up by `^`.
#[kernel(block = (X, Y), instances(sort_in_row = <128, 1>, sort_in_rows = <16, 8>))]
pub fn sort<const X: usize, const Y: usize>(keys: &[Slot<u32>]) {
    let (tile, t): (&[Slot<u32>; 128], _) = (block::shared(), thread::rank());
    let own = &keys[block::index().x * 128 + t];
    tile[t].set(own.get());
    for run in (1..=keys.len().min(128).ilog2()).map(|power| 1 << power) {
        let mut distance = run / 2;
        while distance > 0 {
            block::sync();
            let (first, second) = (&tile[t], &tile[t ^ distance]);
            if t & distance == 0 && (first.get() > second.get()) == (t & run == 0) {
                let kept = first.get();
                first.set(second.get());
                second.set(kept);
            }
            distance /= 2;
        }
    }
    block::sync();
    own.set(tile[t].get());
}

/// A block passes its values on as many times as `turns` has for it, and once more. Every third thread returns first.
#[kernel(block = 48)]
pub fn pass_on(turns: &[Slot<u32>], values: &[Slot<u32>]) {
    let (t, i, _) = numbers();
    let tile: &[Slot<u32>; 48] = block::shared();
    tile[t].set(t as u32);
    if t % 3 == 0 {
        return;
    }
    let step = || {
        block::sync();
        let next = tile[(t + 1) % 48].get();
        block::sync();
        tile[t].set(next + 1);
    };
    for _ in 0..turns[block::index().x].get() {
        step();
    }
    step();
    values[i].set(tile[t].get());
}

/// Each thread comes to the barrier in a turn of its own, and then reads what its neighbour wrote on the way.
#[kernel(block = 40)]
pub fn meet_late(turns: u32, seen: &[Slot<u32>]) {
    let tile: &[Slot<u32>; 40] = block::shared();
    let t = thread::index().x;
    for turn in 0..turns {
        if turn == t as u32 % 4 {
            tile[t].set(100 * turn + t as u32);
            block::sync();
            seen[t].set(tile[(t + 1) % 40].get());
        }
    }
}

/// Counts in `cells` for far longer than it has room for. Its threads return at the end if `stops`, and else panic.
#[kernel(block = 32)]
pub fn run_out(stops: bool, turns: usize, cells: &[Slot<u32>]) {
    let t = thread::index().x;
    for turn in 0..turns {
        let at = turn.wrapping_mul(32).wrapping_add(t);
        if stops && at >= cells.len() {
            return;
        }
        cells[at].set(turn as u32);
        block::sync();
    }
}

/// Three threads from `first` fill tiny shared arrays, so the other lanes of their rows lie outside those. Each thread
/// keeps a value across the barrier, and writes it beside a cell of each array.
#[kernel]
pub fn fill_from_few_lanes(first: usize, output: &[Slot<[u64; 4]>]) {
    let (t, i, _) = numbers();
    let (words, bytes) = (block::dynamic_shared::<u64>(), block::shared::<[Slot<u8>; 3]>());
    let spaced = block::shared::<[Slot<u16>; 5]>();
    let (kept, place) = (output[i].get()[0], t.wrapping_sub(first));
    if place < 3 {
        words[place].set(kept);
        bytes[2 - place].set(t as u8);
        spaced[2 * place].set(t as u16);
    }
    block::sync();
    let at = t % 3;
    output[i].set([kept, words[at].get(), bytes[at].get().into(), spaced[2 * at].get().into()]);
}
