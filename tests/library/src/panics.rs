//! A kernel that panics in each of the ways that Rust has.

use offload_kernel::prelude::*;

/// Thread (5, 2) of block 3 runs [`fail`] on `way`, and every other thread goes on to a barrier.
#[kernel(block = (8, 4))]
pub fn one_fails(way: u32, table: &[u32], output: &[Slot<u32>]) {
    let t = thread::index();
    let is_chosen = (t.x, t.y, block::index().x) == (5, 2, 3);
    let value = fail(if is_chosen { way } else { 0 }, table);
    block::sync();
    output[block::index().x * 32 + thread::rank()].set(value);
}

/// How many ways [`fail`] knows.
pub const WAYS: u32 = 26;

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
        9 if target::kind() != target::Kind::Spirv => deep(table[2], table),
        10 => {
            assert_eq!(zero, 1);
            zero
        }
        11 => table[2..zero as usize].len() as u32,
        12 => 10u32.ilog(zero),
        13 => panic!("got {zero} at {way}"),
        14 => table[5 + zero as usize..].len() as u32,
        15 => table[..4 + zero as usize].len() as u32,
        16 => table.get(9).copied().expect(if zero == 0 { "one of two" } else { "the other" }),
        17 => {
            assert_ne!(zero as f32, 0.0, "at {way:#06x}");
            zero
        }
        18 => panic!(
            "{:+8.2}|{:e}|{:?}|{:08.1}",
            way as f32 / 7.0,
            1500.0 + f64::from(zero),
            1e21f64,
            -1.25f32
        ),
        19 => panic!(
            "{:*^9}|{:<5}|{:#b}|{:X}|{:02x?}",
            way as i8 - 100,
            way,
            zero + 5,
            -(way as i16),
            [way as u8; 2]
        ),
        20 => panic!("{} {:?} {:>6} {:.2}", zero == 0, char::from(way as u8 - 10), "right", "cut"),
        21 => panic!("{} {}", u128::from(way) << 100, i128::from(way) - (1 << 90)),
        22 => panic!("{1} {0} {1:?}", &&way, &table[1]),
        23 => panic!("{}", if zero == 0 { "only" } else { "a value" }),
        24 => unreachable!("way {way}"),
        25 => {
            assert_eq!([zero, way], [1, 2]);
            zero
        }
        26 => way.pow(table[2]) % zero,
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
        table[block::size().z + 7]
    } else {
        deep(depth - 1, table) * 3 + deep(depth / 2, table)
    }
}

/// Panics with what the host cannot format in full.
#[kernel]
pub fn unusual(way: u32, table: &[u32]) {
    #[derive(Debug)]
    struct Own;
    let cell = core::cell::RefCell::new(way);
    let _borrowed = cell.try_borrow_mut().ok().filter(|_| way == 2);
    match way {
        0 => panic!("{Own:?} at {:?}", thread::index()),
        1 => _ = "héllo"[..table[2] as usize].len(),
        2 => _ = cell.borrow_mut(),
        3 => _ = u8::try_from(way + 300).unwrap(),
        _ => panic!("{:?} {:?}", [way; 16], [table[1]; 12]),
    }
}

/// Recurses `depth` deep, with 8 KiB of variables in each call.
#[kernel]
pub fn heavy(depth: usize, output: &[Slot<usize>]) {
    fn down(depth: usize, above: &[usize]) -> usize {
        let own = [depth; 1024];
        if depth == 0 { 0 } else { down(depth - 1, &own) * 3 % 1024 + above[depth % 1024] }
    }
    output[0].set(down(depth, &[0; 1024]));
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
