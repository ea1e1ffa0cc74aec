//! Kernels that print.

use offload_kernel::prelude::*;

/// Each thread with an odd number prints its value.
#[kernel]
pub fn odd_ones(values: &[f32]) {
    let i = thread::global_index().x;
    if let Some(value) = values.get(i).filter(|_| i % 2 == 1) {
        kprintln!("> {i:>3} has {value:.1} {}", if *value < 0.0 { "below" } else { "above" });
    }
}

/// Prints around a barrier, and then panics.
#[kernel(block = 1)]
pub fn last_words(code: i32) {
    kprintln!("> {{braces}} and ünicode");
    block::sync();
    kprintln!("> code {code}");
    assert!(code >= 0);
}

/// Prints a line for each thread.
#[kernel]
pub fn flood() {
    kprintln!("> {}", thread::global_index().x);
}

/// Has a variant of each shape, and a niche.
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(missing_docs)]
pub enum Shape {
    Point,
    Circle(f32),
    Box { size: (u8, i64), solid: bool },
}

/// More fields than `derive` passes one by one.
#[derive(Debug, PartialEq)]
pub struct Wide<'a> {
    shape: Option<Shape>,
    order: core::cmp::Ordering,
    name: &'static str,
    rest: &'a [u32],
    grid: [[u16; 2]; 2],
    nothing: ((), Unit, [u8; 0]),
}

#[derive(Debug, PartialEq)]
struct Unit;

#[derive(Debug)]
#[expect(dead_code, reason = "it is only shown")]
struct Six(u8, i8, char, f64, u128, (u32,));

/// Is shown by code of its own.
struct Metres(f32, Option<u32>);

impl core::fmt::Debug for Metres {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        write!(f, "{:.2} m, {:x?} ", self.0, self.1)?;
        f.debug_struct("More").field("half", &(self.0 / 2.0)).finish_non_exhaustive()
    }
}

/// A value that depends on all of `words`, which are three or more.
pub fn wide(words: &[u32]) -> Wide<'_> {
    let n = words[0];
    let shapes = [
        Shape::Point,
        Shape::Circle(n as f32 / 4.0),
        Shape::Box { size: (n as u8, -7), solid: n > 4 },
    ];
    Wide {
        shape: shapes.get(n as usize % 4).copied(),
        order: n.cmp(&words[1]),
        name: if n.is_multiple_of(2) { "even \"é\"" } else { "odd" },
        rest: &words[2..],
        grid: [[1, n as u16], [3, 4]],
        nothing: ((), Unit, []),
    }
}

/// Prints values of many types with `$print`, so that the host can show the same.
#[macro_export]
macro_rules! show_all {
    ($print:ident, $words:expr) => {{
        let (words, n) = ($words, $words[0]);
        $print!("> {:?}", $crate::prints::wide(words));
        $print!("> {:#?} {:04x?}", $crate::prints::wide(words), (n, Some(words)));
        $print!("> {:?} {:5.1?}", $crate::prints::others(n), (n as f32, [Ok(0.25), Err(n)]));
    }};
}

/// Values whose code is another crate's, or is written by hand.
pub fn others(n: u32) -> impl core::fmt::Debug {
    let x = n as f32;
    let six = Six(1, -(n as i8), 'é', f64::from(n) / 3.0, u128::from(n) << 90, (n,));
    (six, Metres(x, Some(n * 100)), glam::Vec3::new(x, 1.0, -2.5), 2..n, u8::try_from(n * 100).ok())
}

/// Prints what [`show_all`] does.
#[kernel(block = 1)]
pub fn show(words: &[u32]) {
    show_all!(kprintln, words);
}

fn compare(words: &[u32]) {
    assert_eq!(wide(words).shape.zip(Some(&words[2..])), None, "at {:?}", thread::index());
}

/// Fails two calls deep, unless its value has no shape.
#[kernel(block = 1)]
pub fn unequal(words: &[u32]) {
    let twice = || compare(words);
    twice();
}
