use std::ops::Range;

use offload::{Argument, Arguments, Out};
use offload_kernel::signature::RawSlice;

/// Points a kernel at memory that it must not write.
struct Forged<'a>(&'a [u32]);

impl Arguments<(Out<u32>,)> for Forged<'_> {
    fn split_all(self) -> ((RawSlice,), ()) {
        ((RawSlice::new(self.0.as_ptr() as u64, self.0.len() as u64),), ())
    }
}

impl Argument<Out<u32>> for Forged<'_> {
    fn buffer_bytes(_: usize, _: &mut Vec<Range<usize>>) {}
}

fn main() {}
