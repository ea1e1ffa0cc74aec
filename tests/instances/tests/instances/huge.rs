//! A kernel that is long enough for each target to cut it into pieces.

use offload::{Grid, Result};
use offload_kernel::prelude::*;

use crate::start;

const THREADS: usize = 64;

/// Repeats statements, with a constant that counts from `$first`.
macro_rules! repeated {
    ($k:ident in $first:expr, [] $body:tt) => {{
        let $k: usize = $first;
        $body
    }};
    ($k:ident in $first:expr, [$half:literal $($rest:tt)*] $body:tt) => {
        repeated!($k in $first, [$($rest)*] $body);
        repeated!($k in $first + $half, [$($rest)*] $body);
    };
}

/// `exchange` gives another thread's value, in the middle of each turn.
fn long(i: usize, n: usize, x: &[u32], mut exchange: impl FnMut(u32) -> u32) -> u32 {
    let mut value = x[i];
    for turn in 0..x[0] % 2 + 2 {
        repeated!(k in 0, [32 16 8 4 2 1] {
            let other = x[(i + k) % n];
            value = if other % 3 == turn { value.rotate_left(3) ^ x[(i * 5 + k) % n] } else { value.wrapping_add(other) };
        });
        value ^= exchange(value);
        repeated!(k in 100, [16 8 4 2 1] {
            value = value.wrapping_mul(x[(value as usize + k) % n] | 1);
        });
    }
    value
}

#[kernel(block = THREADS)]
fn long_kernel(n: usize, x: &[u32], out: &[Slot<u32>]) {
    let (tile, i): (&[Slot<u32>; THREADS], _) = (block::shared(), thread::index().x);
    out[i].set(long(i, n, x, |value| {
        block::sync();
        tile[i].set(value);
        block::sync();
        tile[i].get() >> 1
    }));
}

#[test]
fn it_computes_what_rust_does_and_panics_where_that_would() -> Result<()> {
    let (device, queue) = start();
    let x = Vec::from_iter((1..=200u32).map(|it| it.wrapping_mul(0x9e37_79b9) >> 7));
    let (kernel, buffer, mut out) =
        (device.kernel(long_kernel)?, queue.upload(&x)?, queue.zeroed(THREADS)?);
    queue.launch(&kernel, Grid::cover(THREADS), (x.len(), &buffer, &mut out))?;
    assert_eq!(
        queue.download(&out)?,
        Vec::from_iter((0..THREADS).map(|i| long(i, x.len(), &x, |value| value >> 1)))
    );

    queue.launch(&kernel, Grid::cover(THREADS), (x.len() + 1, &buffer, &mut out))?;
    let message = queue.sync().unwrap_err().to_string();
    assert!(
        message.contains("the len is 200 but the index is 200") && message.contains("huge.rs"),
        "{message}"
    );
    Ok(())
}

#[test]
fn each_targets_code_has_pieces() {
    let image = offload_core::image::Image::parse(long_kernel().image()).unwrap();
    for entry in
        image.entries().iter().filter(|entry| !["checked", "spirv64"].contains(&entry.arch))
    {
        assert!(entry.code.windows(5).any(|name| name == b"piece"), "{}", entry.arch);
    }
}
