//! The types and functions that random kernels are made of.
#![allow(dead_code, reason = "a few seeds do not draw everything")]

use bytemuck::{Pod, Zeroable};
use offload_kernel::Slot;

/// A value that can be made from a word, and digested into one.
pub trait Word: Copy {
    /// Some value for each word.
    fn from_word(word: u32) -> Self;
    /// A digest, which is the same for all NaNs.
    fn word(self) -> u32;
}

impl Word for u32 {
    fn from_word(word: u32) -> Self {
        word
    }

    fn word(self) -> u32 {
        self
    }
}

impl Word for u8 {
    fn from_word(word: u32) -> Self {
        word as u8
    }

    fn word(self) -> u32 {
        self.into()
    }
}

impl Word for u64 {
    fn from_word(word: u32) -> Self {
        u64::from(word) << (word % 33)
    }

    fn word(self) -> u32 {
        self as u32 ^ ((self >> 32) as u32).rotate_left(7)
    }
}

impl Word for f32 {
    fn from_word(word: u32) -> Self {
        word as i16 as f32 * 0.25
    }

    fn word(self) -> u32 {
        if self.is_nan() { 1 } else { self.to_bits() }
    }
}

impl Word for f64 {
    fn from_word(word: u32) -> Self {
        f64::from(word as i32) * 0.1
    }

    fn word(self) -> u32 {
        if self.is_nan() { 1 } else { self.to_bits().word() }
    }
}

/// A struct that fits a slot.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Pair {
    pub(super) low: u16,
    pub(super) high: i16,
    pub(super) weight: f32,
    pub(super) count: u32,
}

impl Pair {
    pub(super) fn merge(self, other: Self) -> Self {
        let heavier = if self.weight > other.weight { self } else { other };
        Self { count: self.count.wrapping_add(other.count), ..heavier }
    }
}

impl Word for Pair {
    fn from_word(word: u32) -> Self {
        let (low, high) = (word as u16, (word >> 3) as i16);
        Self { low, high, weight: f32::from_word(word), count: !word }
    }

    fn word(self) -> u32 {
        u32::from(self.low) ^ (self.high as u32) << 9 ^ self.weight.word() ^ self.count << 1
    }
}

/// An enum whose variants leave different bytes unwritten.
#[derive(Clone, Copy)]
pub(super) enum Token {
    Empty,
    Word(u32),
    Both { small: u8, long: u64 },
    Real(f32),
}

impl Token {
    pub(super) fn or(self, other: Self) -> Self {
        match (self, other) {
            (Self::Empty, other) => other,
            (Self::Word(word), Self::Real(real)) => {
                Self::Both { small: real as u8, long: word.into() }
            }
            _ => self,
        }
    }
}

impl Word for Token {
    fn from_word(word: u32) -> Self {
        match word % 5 {
            0 => Self::Empty,
            1 => Self::Both { small: word as u8, long: u64::from_word(word) },
            2 => Self::Real(f32::from_word(word)),
            _ => Self::Word(word),
        }
    }

    fn word(self) -> u32 {
        match self {
            Self::Empty => 77,
            Self::Word(word) => word,
            Self::Both { small, long } => small.word() ^ long.word(),
            Self::Real(real) => real.word(),
        }
    }
}

pub(super) fn replace_cell<T: Pod>(cell: &Slot<T>, new: T) -> T {
    let old = cell.get();
    cell.set(new);
    old
}

pub(super) fn swap_cells<T: Pod>(one: &Slot<T>, other: &Slot<T>) {
    one.set(replace_cell(other, one.get()));
}

pub(super) fn checked_steps(a: u32, b: u32) -> Result<u32, Token> {
    let less = a.checked_sub(b).ok_or(Token::Word(b))?;
    let small = u8::try_from(less).map_err(|_| Token::from_word(less))?;
    Ok(u32::from(small) * 3)
}

pub(super) const STEPS: [fn(u32) -> u32; 3] = [u32::reverse_bits, |it| it / 7, u32::trailing_zeros];

pub(super) fn through_dyn(a: u32, b: u32) -> u32 {
    let (shift, flip) = (|it: u32, by: u32| it >> (by % 32), |it: u32, by: u32| it ^ by ^ a);
    let step: &dyn Fn(u32, u32) -> u32 = if a % 3 == 1 { &shift } else { &flip };
    step(b, a)
}

pub(super) fn digit_sum(number: u32) -> u32 {
    if number < 100 { number } else { digit_sum(number / 100).rotate_left(1) ^ (number % 100) }
}

/// A call that is never inlined, and that writes through its references.
pub(super) fn descend(cell: &Slot<u32>, total: &mut u32, depth: u32) {
    if depth > 0 {
        let mut inner = replace_cell(cell, *total ^ depth);
        descend(cell, &mut inner, depth - 1);
        *total = total.rotate_left(5) ^ inner;
    }
}
