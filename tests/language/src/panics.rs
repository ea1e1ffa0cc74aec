//! A kernel that panics in each of the ways that Rust has.

use offload_kernel::prelude::*;

/// Thread (5, 2) of block 3 runs [`fail`] on `way`, and every other thread goes on to a barrier.
#[kernel(block = (8, 4))]
pub fn one_fails(way: u32, table: &[u32], output: &[Slot<u32>]) {
    let t = thread::index();
    let is_chosen = (t.x, t.y, block::index().x) == (5, 2, 3);
    let value = fail(if is_chosen { way } else { 0 }, table);
    block::sync();
    output[t.y * 8 + t.x].set(value);
}

/// How many ways [`fail`] knows.
pub const WAYS: u32 = 13;

/// Panics for each `way` from 1 to [`WAYS`], if `table` is `[0, 1, 2]`.
pub fn fail(way: u32, table: &[u32]) -> u32 {
    let zero = table[0];
    match way {
        1 => table[7 + zero as usize],
        2 => way / zero,
        3 => table.get(9).copied().unwrap(),
        4 => table.get(9).copied().expect("a tenth entry"),
        5 => panic!("plain \"text\", with a ünicode letter"),
        6 => unreachable!(),
        7 => {
            assert!(zero > 0, "it is zero");
            zero
        }
        8 => checked(zero),
        9 => deep(table[2], table),
        10 => {
            assert_eq!(zero, 1);
            zero
        }
        11 => table[2..zero as usize].len() as u32,
        12 => u32::from(u8::try_from(zero + 300).unwrap()),
        13 => panic!("got {zero} at {way}"),
        _ => way,
    }
}

#[track_caller]
fn checked(value: u32) -> u32 {
    assert!(value != 0);
    value
}

fn deep(depth: u32, table: &[u32]) -> u32 {
    if depth == 0 {
        table[thread::index().x + 3]
    } else {
        deep(depth - 1, table) * 3 + deep(depth / 2, table)
    }
}

/// Recurses without end.
#[kernel]
pub fn bottomless(output: &[Slot<u32>]) {
    fn down(output: &[Slot<u32>]) -> u32 {
        if output[0].get() == 0 {
            down(output).rotate_left(output[1].get()) ^ down(output)
        } else {
            1
        }
    }
    output[1].set(down(output));
}
