//! The workloads' inputs, and the comparison of their outputs.

#[derive(Debug, thiserror::Error)]
pub(crate) enum Failure {
    #[error("element {index} is {got}, expected {want}")]
    Wrong { index: usize, got: f64, want: f64 },
    #[error(transparent)]
    Runtime(#[from] offload::Error),
    #[error("cannot write the case: {0}")]
    Export(#[from] std::io::Error),
}

/// Element `index` of one of several streams of pseudo-random numbers.
pub(super) fn hash(index: usize, stream: u32) -> u32 {
    let mixed = (index as u32 + 1 + (stream << 28)).wrapping_mul(2_654_435_761);
    (mixed ^ (mixed >> 15)).wrapping_mul(2_246_822_519)
}

/// Multiples of 1/1024 in (0, 1], so that many sums are exact.
pub(super) fn units(len: usize, stream: u32) -> Vec<f32> {
    (0..len).map(|index| ((hash(index, stream) >> 22) + 1) as f32 / 1024.0).collect()
}

/// The product of two `n` by `n` matrices.
pub(super) fn product(n: usize, a: &[f32], b: &[f32]) -> Vec<f64> {
    let mut want = vec![0.0; n * n];
    for (want_row, a_row) in want.chunks_mut(n).zip(a.chunks(n)) {
        for (&a, b_row) in a_row.iter().zip(b.chunks(n)) {
            for (want, &b) in want_row.iter_mut().zip(b_row) {
                *want += f64::from(a) * f64::from(b);
            }
        }
    }
    want
}

/// Compares each element with the value and the tolerance that `reference` gives for its index.
pub(super) fn check<T: Copy + Into<f64>>(
    output: &[T],
    mut reference: impl FnMut(usize) -> (f64, f64),
) -> Result<(), Failure> {
    output.iter().enumerate().try_for_each(|(index, &got)| {
        let (got, (want, tolerance)) = (got.into(), reference(index));
        // A NaN fails this comparison.
        if (got - want).abs() <= tolerance {
            Ok(())
        } else {
            Err(Failure::Wrong { index, got, want })
        }
    })
}

pub(super) fn exactly(value: impl Into<f64>) -> (f64, f64) {
    (value.into(), 0.0)
}
