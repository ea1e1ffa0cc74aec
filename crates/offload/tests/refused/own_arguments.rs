use offload::{Argument, Arguments, Out};
use offload_kernel::signature::RawSlice;

/// Points a kernel at memory that it must not write.
struct Forged<'a>(&'a [u32]);

struct Nothing;

impl<T> AsRef<[T]> for Nothing {
    fn as_ref(&self) -> &[T] {
        &[]
    }
}

#[allow(refining_impl_trait)]
impl Arguments<(Out<u32>,)> for Forged<'_> {
    fn fields(&self) -> (RawSlice,) {
        (RawSlice::new(self.0.as_ptr() as u64, self.0.len() as u64),)
    }

    fn passed(&mut self) -> Nothing {
        Nothing
    }
}

impl Argument<Out<u32>> for Forged<'_> {
    fn field(&self) -> RawSlice {
        RawSlice::new(self.0.as_ptr() as u64, self.0.len() as u64)
    }
}

fn main() {}
