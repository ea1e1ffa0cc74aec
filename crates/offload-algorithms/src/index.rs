//! The integers that can name an element.

use offload::Pod;

/// An integer that names an element, a bin or an offset. A negative one is out of range.
pub trait Index: Pod + sealed::Sealed {}

pub(crate) mod sealed {
    pub trait Sealed: std::fmt::Display {
        fn to_usize(self) -> usize;
    }
}

macro_rules! indices {
    ($($T:ty)*) => {$(
        impl Index for $T {}

        impl sealed::Sealed for $T {
            #[inline]
            fn to_usize(self) -> usize {
                self as usize
            }
        }
    )*};
}

indices!(u8 u16 u32 u64 usize i32 i64 isize);
