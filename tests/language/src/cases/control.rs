//! Control flow and abstraction.

use std::ops::{Add, Mul};

use super::mix;

cases!(
    collatz,
    labelled_loops,
    matching,
    iterators,
    generics,
    early_returns,
    dynamic_calls,
    recursion,
    state_machine
);

fn collatz(number: u64, _: &[u32]) -> u64 {
    let (mut n, mut steps) = (number % 10_000 + 1, 0);
    while n != 1 {
        n = if n % 2 == 0 { n / 2 } else { 3 * n + 1 };
        steps += 1;
    }
    steps
}

fn labelled_loops(number: u64, table: &[u32]) -> u64 {
    let mut digest = 0;
    let found = 'rows: loop {
        'columns: for (at, &entry) in table.iter().enumerate().skip(number as usize % 50) {
            for bit in 0..entry % 7 {
                digest = mix(digest, (number >> bit).wrapping_add(at as u64));
                match digest % 23 {
                    0 => break 'rows at,
                    1 => continue 'rows,
                    2 | 3 => continue 'columns,
                    4 => break,
                    _ => {}
                }
            }
        }
        break 0;
    };
    mix(digest, found as u64)
}

fn matching(number: u64, table: &[u32]) -> u64 {
    enum Shape {
        Point,
        Circle(f32),
        Box { width: u16, height: u16 },
        Line(Option<(u8, i64)>),
    }
    let shape = match number % 9 {
        0 => Shape::Point,
        n @ (1 | 5) => Shape::Circle(n as f32 + (number >> 60) as f32),
        2..=4 => Shape::Box { width: number as u16, height: (number >> 16) as u16 },
        _ => Shape::Line((number & 16 == 0).then_some((number as u8, number as i64 >> 9))),
    };
    let word = ["zero", "one", "two", "three"][number as usize % 4];
    let area = match (shape, &table[number as usize % 3..][..number as usize % 4]) {
        (Shape::Point, []) => 1,
        (Shape::Circle(radius), [first, ..]) if *first % 2 == 0 => (radius * radius) as u64,
        (Shape::Box { width, height }, [.., last]) => {
            u64::from(width) * u64::from(height) + u64::from(*last)
        }
        (Shape::Line(Some((low @ 100.., high))), _) => mix(low.into(), high as u64),
        _ => 7,
    };
    mix(area, u64::from(word == "two") + word.chars().filter(|&c| c == 'e').count() as u64)
}

fn iterators(number: u64, table: &[u32]) -> u64 {
    let part = &table[number as usize % 40..][..(number >> 8) as usize % 30];
    let weigh = |(at, &entry): (usize, &u32)| u64::from(entry) * at as u64;
    [
        part.iter().enumerate().filter(|(_, entry)| *entry % 3 != 0).map(weigh).sum(),
        part.iter().rev().zip(table).map(|(a, b)| u64::from(a ^ b)).fold(1, mix),
        part.windows(2).take_while(|pair| pair[0] % 8 != 0).count() as u64,
        part.chunks(4).flat_map(|chunk| chunk.iter().max()).map(|&most| u64::from(most)).sum(),
        part.iter().position(|&entry| entry % 5 == 0).map_or(99, |at| at as u64),
        (0..number % 17)
            .step_by(3)
            .chain(20..22)
            .scan(1, |state, n| Some(std::mem::replace(state, n)))
            .sum(),
    ]
    .into_iter()
    .fold(0, mix)
}

fn generics(number: u64, _: &[u32]) -> u64 {
    fn horner<T: Copy + Add<Output = T> + Mul<Output = T>, const N: usize>(
        terms: [T; N],
        x: T,
    ) -> T {
        terms[1..].iter().fold(terms[0], |sum, &term| sum * x + term)
    }
    fn twice(mut step: impl FnMut(u64) -> u64) -> u64 {
        let first = step(1);
        step(first)
    }
    let mut calls = 0;
    let closed = twice(|n| {
        calls += 1;
        mix(n, number)
    });
    let float = horner([0.5f64, -1.25, 3.0], (number % 100) as f64);
    mix(mix(closed, calls), float.to_bits() ^ horner([1, 2, 3, 4], number % 1000))
}

fn early_returns(number: u64, table: &[u32]) -> u64 {
    fn follow(at: usize, table: &[u32]) -> Result<u32, usize> {
        let first = *table.get(at).ok_or(at)?;
        let Some(second) = table.get(first as usize % 300) else { return Err(1) };
        second.checked_sub(first).ok_or(2)
    }
    for turn in 0..number % 6 {
        match follow((number >> turn) as usize % 280, table) {
            Ok(gap) if gap % 2 == 0 => return gap.into(),
            Err(at @ 3..) => return at as u64,
            _ => {}
        }
    }
    u64::MAX
}

fn dynamic_calls(number: u64, table: &[u32]) -> u64 {
    trait Step {
        fn step(&self, value: u64) -> u64;
    }
    impl Step for u32 {
        fn step(&self, value: u64) -> u64 {
            mix(value, (*self).into())
        }
    }
    impl Step for (u8, u64) {
        fn step(&self, value: u64) -> u64 {
            value.rotate_left(self.0.into()) ^ self.1
        }
    }
    let pair = (number as u8, number);
    let steps: [&dyn Step; 3] = [&table[1], &pair, &table[number as usize % 9]];
    let functions: [fn(u64) -> u64; 3] = [u64::swap_bytes, u64::reverse_bits, |n| n / 3];
    (0..number % 4).fold(number, |value, _| {
        functions[(value >> 3) as usize % 3](steps[value as usize % 3].step(value))
    })
}

fn recursion(number: u64, table: &[u32]) -> u64 {
    fn tree(depth: u64, at: usize, table: &[u32]) -> u64 {
        match depth {
            0 => table[at].into(),
            _ => mix(tree(depth - 1, 2 * at, table), tree(depth / 2, 2 * at + 1, table)),
        }
    }
    tree(number % 5, 1, table)
}

/// LLVM threads the jumps of this loop into one that has several entries.
fn state_machine(number: u64, _: &[u32]) -> u64 {
    let (mut state, mut bits, mut digest) = (number % 3, number >> 40, 0);
    while bits != 0 {
        state = match state {
            0 => {
                digest = mix(digest, bits);
                1 + (bits & 1)
            }
            1 => {
                bits >>= 1;
                if digest & 2 == 0 { 2 } else { 0 }
            }
            _ => {
                bits >>= 2;
                bits & 1
            }
        };
    }
    digest
}
