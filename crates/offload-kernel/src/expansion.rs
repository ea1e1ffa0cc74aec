//! What `#[kernel]` and `#[global]` expand to, at compile time.

use crate::signature::{MAX_ALIGN, MAX_ARGUMENT_BYTES, MAX_BLOCK_THREADS, Param};

/// The expression that a `static` item starts as. Only rustc's own parser can take it from the
/// item and keep the meaning of the `macro_rules!` fragments in it.
#[doc(hidden)]
#[macro_export]
macro_rules! __offload_value_of_static {
    ($(#[$attribute:meta])* $visibility:vis static $name:ident: $ty:ty = $value:expr;) => {
        $value
    };
}

/// Checks a declared block.
#[track_caller]
pub const fn block_shape(x: usize, y: usize, z: usize) -> [u32; 3] {
    let threads = x.saturating_mul(y).saturating_mul(z);
    assert!(threads >= 1 && threads <= MAX_BLOCK_THREADS, "a block has from 1 to 1024 threads");
    [x as u32, y as u32, z as u32]
}

/// One size of a block, or 0 if none is declared.
pub const fn block_size(block: Option<[u32; 3]>, axis: usize) -> u32 {
    if let Some(sizes) = block { sizes[axis] } else { 0 }
}

/// Checks that every device can take the parameters.
#[track_caller]
pub const fn check_limits(mut params: &[Param]) {
    let (mut end, mut most_aligned) = (0, 1);
    while let [param, rest @ ..] = params {
        assert!(
            param.align() <= MAX_ALIGN,
            "a kernel's parameters and their elements are aligned to at most 256 bytes"
        );
        check_limits(param.parts());
        let (size, align) = param.field();
        if align > most_aligned {
            most_aligned = align;
        }
        (params, end) = (rest, param.offset() + size);
    }
    assert!(
        usize::next_multiple_of(end, most_aligned) <= MAX_ARGUMENT_BYTES,
        "a kernel's parameters take at most 4064 bytes: pass large data in a buffer"
    );
}

/// Whether `text` is in `list`.
pub const fn is_one_of(text: &str, mut list: &[&str]) -> bool {
    while let [first, rest @ ..] = list {
        if same_bytes(text.as_bytes(), first.as_bytes()) {
            return true;
        }
        list = rest;
    }
    false
}

const fn same_bytes(mut left: &[u8], mut right: &[u8]) -> bool {
    while let ([l, left_rest @ ..], [r, right_rest @ ..]) = (left, right) {
        if *l != *r {
            return false;
        }
        (left, right) = (left_rest, right_rest);
    }
    left.is_empty() && right.is_empty()
}
