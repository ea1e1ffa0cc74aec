//! Ways of writing a loop, whose PTX a test reads. Each thread has `n` elements of `a` and of `b`.

use offload_kernel::prelude::*;
use offload_kernel::unroll;

macro_rules! forms {
    (|$n:ident, $first:ident, $a:ident, $b:ident, $sum:ident| $($(#[$doc:meta])* $name:ident $body:block)*) => {$(
        $(#[$doc])*
        #[kernel(block = 64)]
        #[allow(clippy::needless_range_loop)]
        pub fn $name($n: usize, $a: &[f32], $b: &[f32], sums: &[Slot<f32>]) {
            let i = thread::global_index().x;
            let ($first, mut $sum) = (i * $n, 0.0);
            $body
            sums[i].set($sum);
        }
    )*};
}

forms! {
    |n, first, a, b, sum|
    /// Counts in a range.
    plain {
        for k in 0..n {
            sum += a[first + k] * b[k];
        }
    }
    /// Counts in a range that has its end.
    inclusive {
        for k in 1..=n {
            sum += a[first + k - 1] * b[k - 1];
        }
    }
    /// Counts in threes.
    stepped {
        for k in (0..n).step_by(3) {
            sum += a[first + k] * b[k];
        }
    }
    /// Counts down.
    reversed {
        for k in (0..n).rev() {
            sum += a[first + k] * b[k];
        }
    }
    /// Counts as C does.
    signed {
        for k in 0..n as i32 {
            sum += a[(first as i32).wrapping_add(k) as usize] * b[k as usize];
        }
    }
    /// Has no index.
    zipped {
        for (x, y) in a[first..][..n].iter().zip(b) {
            sum += x * y;
        }
    }
    /// Asks for more than it would get.
    by_eight {
        for k in 0..n {
            unroll::by::<8>();
            sum += a[first + k] * b[k];
        }
    }
    /// Asks for less.
    by_one {
        for k in 0..n {
            unroll::by::<1>();
            sum += a[first + k] * b[k];
        }
    }
    /// Asks for a long loop to be written out.
    in_full {
        let (a, b) = (&a[first..][..200], &b[..200]);
        for k in 0..200 {
            unroll::fully();
            sum += a[k] * b[k];
        }
    }
    /// Keeps a window in an array that only constant loops index.
    windowed {
        let mut window = [0.0; 40];
        for k in 0..n {
            for place in 0..39 {
                window[place] = window[place + 1] * b[place];
            }
            window[39] = a[first + k];
            sum += window[0];
        }
    }
}

/// Indexes an array by a constant table.
#[kernel(block = 64)]
pub fn permuted(x: &[f32], y: &[Slot<f32>]) {
    const ORDER: [usize; 24] =
        [5, 0, 9, 3, 1, 7, 2, 8, 4, 6, 11, 10, 23, 22, 12, 21, 13, 20, 14, 19, 15, 18, 16, 17];
    let (first, mut own) = (24 * thread::global_index().x, [0.0; 24]);
    for k in 0..24 {
        own[ORDER[k]] = x[first + k].exp();
    }
    for k in 0..24 {
        y[first + k].set(own[k].ln() - own[ORDER[k]]);
    }
}

/// Needs one angle's sine and cosine.
#[kernel(block = 64)]
pub fn turned(angles: &[f32], sums: &[Slot<f32>]) {
    let i = thread::global_index().x;
    let (sine, cosine) = angles[i].sin_cos();
    sums[i].set(sine + cosine);
}

/// Moves whole pixels and vectors.
#[kernel(block = 64)]
pub fn wide(pixels: &[[u8; 4]], vectors: &[Slot<[f32; 4]>]) {
    let i = thread::global_index().x;
    let (pixel, vector) = (pixels[i], vectors[i].get());
    vectors[i].set(core::array::from_fn(|k| vector[k] * f32::from(pixel[k])));
}

/// Sums a column of each plane's rows, indexing by hand.
#[kernel(block = 64)]
pub fn by_hand([depth, height, width]: [usize; 3], volume: &[f32], sums: &[Slot<f32>]) {
    let (x, z) = (thread::global_index().x, block::index().y);
    if x < width && z < depth {
        let column = (0..height).map(|y| volume[(z * height + y) * width + x]);
        sums[z * width + x].set(column.sum());
    }
}

/// The same, by dimensions.
#[kernel(block = 64)]
pub fn by_dimensions(volume: Slice3<'_, f32>, sums: Slice2<'_, Slot<f32>>) {
    let (x, z) = (thread::global_index().x, block::index().y);
    if x < volume.width() && z < volume.depth() {
        sums[z][x].set((0..volume.height()).map(|y| volume[z][y][x]).sum());
    }
}
