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
