//! Values as 32-bit words, which are what lanes exchange.

#![allow(unsafe_code)]

use bytemuck::Pod;

/// Calls `each` with the offset and the size of every word of a `T`. The last may be short.
#[inline]
fn for_each<T>(mut each: impl FnMut(usize, usize)) {
    let size = const { size_of::<T>() };
    // With no loop, small values stay in registers.
    if const { size_of::<T>() <= 4 } {
        each(0, size);
    } else if const { size_of::<T>() == 8 } {
        each(0, 4);
        each(4, 4);
    } else {
        let mut offset = 0;
        while offset + 4 <= size {
            each(offset, 4);
            offset += 4;
        }
        if const { !size_of::<T>().is_multiple_of(4) } {
            each(offset, size % 4);
        }
    }
}

/// # Safety
///
/// The bytes lie within the value, and there are at most 4.
#[inline]
unsafe fn read<T: Pod>(value: &T, offset: usize, size: usize) -> u32 {
    let mut word = 0u32;
    let from = core::ptr::from_ref(value).cast::<u8>();
    // SAFETY: the caller's promise, and a `Pod` type has no padding.
    unsafe { from.add(offset).copy_to_nonoverlapping((&raw mut word).cast(), size) };
    word
}

/// Replaces each word of a value.
#[inline]
pub(crate) fn map<T: Pod>(mut value: T, change: impl Fn(u32) -> u32) -> T {
    // SAFETY: `for_each` stays within the value, and any bytes are a valid `T`.
    for_each::<T>(|offset, size| unsafe {
        let word = change(read(&value, offset, size));
        let to = (&raw mut value).cast::<u8>().add(offset);
        to.copy_from_nonoverlapping((&raw const word).cast(), size);
    });
    value
}

/// Whether two values have the same bytes.
#[inline]
pub(crate) fn same<T: Pod>(left: T, right: T) -> bool {
    let mut differences = 0;
    // SAFETY: `for_each` stays within the values.
    for_each::<T>(|offset, size| unsafe {
        differences |= read(&left, offset, size) ^ read(&right, offset, size);
    });
    differences == 0
}
