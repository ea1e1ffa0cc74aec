//! Atomic operations on a [`Slot`].
//!
//! They are atomic among all threads of the device, and relaxed unless [`Slot::ordered`] asks for
//! more. The rules are those of [`core::sync::atomic`].
//!
//! ```
//! use offload_kernel::prelude::*;
//!
//! let (count, ready) = (Slot::new(4u32), Slot::new(0u32));
//! assert_eq!(count.fetch_add(1), 4);
//! ready.ordered(Ordering::Release).store(1);
//! ```
//!
//! A compare-exchange loop always makes progress. A thread that waits for another, as for a lock,
//! may wait for ever on a GPU if both are in one lane group, or if the other's block has not started.

#![allow(unsafe_code)]

pub use core::sync::atomic::Ordering;
use core::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release, SeqCst};
use core::sync::atomic::{AtomicI32, AtomicI64, AtomicIsize, AtomicU32, AtomicU64, AtomicUsize};

use crate::{Slot, intrinsics};

/// The types that have atomic operations: integers and floats of 32 and 64 bits.
#[diagnostic::on_unimplemented(
    message = "a `Slot<{Self}>` has no atomic operations",
    label = "not an integer or a float of 32 or 64 bits"
)]
pub trait Atomic: sealed::Number {}

/// The [`Atomic`] types that have bitwise operations too.
pub trait AtomicInteger: Atomic + sealed::Integer {}

mod sealed {
    use super::{Ordering, Slot};

    pub trait Number: bytemuck::Pod {
        fn load(slot: &Slot<Self>, order: Ordering) -> Self;
        fn store(slot: &Slot<Self>, value: Self, order: Ordering);
        fn swap(slot: &Slot<Self>, value: Self, order: Ordering) -> Self;
        fn exchange(slot: &Slot<Self>, old: Self, new: Self, order: Ordering)
        -> Result<Self, Self>;
        fn fetch_add(slot: &Slot<Self>, value: Self, order: Ordering) -> Self;
        fn fetch_sub(slot: &Slot<Self>, value: Self, order: Ordering) -> Self;
        fn fetch_min(slot: &Slot<Self>, value: Self, order: Ordering) -> Self;
        fn fetch_max(slot: &Slot<Self>, value: Self, order: Ordering) -> Self;
    }

    pub trait Integer: Sized {
        fn fetch_and(slot: &Slot<Self>, value: Self, order: Ordering) -> Self;
        fn fetch_or(slot: &Slot<Self>, value: Self, order: Ordering) -> Self;
        fn fetch_xor(slot: &Slot<Self>, value: Self, order: Ordering) -> Self;
    }
}

/// The part of an ordering that concerns a read.
#[inline]
fn reading(order: Ordering) -> Ordering {
    match order {
        Relaxed | Release => Relaxed,
        Acquire | AcqRel => Acquire,
        _ => SeqCst,
    }
}

/// The part of an ordering that concerns a write.
#[inline]
fn writing(order: Ordering) -> Ordering {
    match order {
        Relaxed | Acquire => Relaxed,
        Release | AcqRel => Release,
        _ => SeqCst,
    }
}

/// Views a slot as another cell of its size.
#[inline]
fn view<T, A>(slot: &Slot<T>) -> &A {
    const { assert!(size_of::<T>() == size_of::<A>() && align_of::<T>() >= align_of::<A>()) };
    // SAFETY: this module asks only for atomics and slots of numbers, which are cells that any
    // bytes are valid for. The view does not leave the thread.
    unsafe { core::mem::transmute::<&Slot<T>, &A>(slot) }
}

macro_rules! integers {
    (@forward $atomic:ty: $($name:ident)*) => {$(
        #[inline]
        fn $name(slot: &Slot<Self>, value: Self, order: Ordering) -> Self {
            view::<_, $atomic>(slot).$name(value, order)
        }
    )*};
    ($($ty:ty: $atomic:ty),*) => {$(
        impl Atomic for $ty {}
        impl AtomicInteger for $ty {}

        impl sealed::Number for $ty {
            #[inline]
            fn load(slot: &Slot<Self>, order: Ordering) -> Self {
                view::<_, $atomic>(slot).load(reading(order))
            }
            #[inline]
            fn store(slot: &Slot<Self>, value: Self, order: Ordering) {
                view::<_, $atomic>(slot).store(value, writing(order));
            }
            #[inline]
            fn exchange(slot: &Slot<Self>, old: Self, new: Self, order: Ordering) -> Result<Self, Self> {
                view::<_, $atomic>(slot).compare_exchange(old, new, order, reading(order))
            }
            integers!(@forward $atomic: swap fetch_add fetch_sub fetch_min fetch_max);
        }

        impl sealed::Integer for $ty {
            integers!(@forward $atomic: fetch_and fetch_or fetch_xor);
        }
    )*};
}

integers!(u32: AtomicU32, i32: AtomicI32, u64: AtomicU64, i64: AtomicI64);
integers!(usize: AtomicUsize, isize: AtomicIsize);

macro_rules! floats {
    ($($ty:ty: $bits:ty, $add:ident);*) => {$(
        impl Atomic for $ty {}

        impl sealed::Number for $ty {
            #[inline]
            fn load(slot: &Slot<Self>, order: Ordering) -> Self {
                Self::from_bits(<$bits>::load(view(slot), order))
            }
            #[inline]
            fn store(slot: &Slot<Self>, value: Self, order: Ordering) {
                <$bits>::store(view(slot), value.to_bits(), order);
            }
            #[inline]
            fn swap(slot: &Slot<Self>, value: Self, order: Ordering) -> Self {
                Self::from_bits(<$bits>::swap(view(slot), value.to_bits(), order))
            }
            #[inline]
            fn exchange(slot: &Slot<Self>, old: Self, new: Self, order: Ordering) -> Result<Self, Self> {
                let found = <$bits>::exchange(view(slot), old.to_bits(), new.to_bits(), order);
                found.map(Self::from_bits).map_err(Self::from_bits)
            }
            #[inline]
            fn fetch_add(slot: &Slot<Self>, value: Self, order: Ordering) -> Self {
                if !matches!(writing(order), Relaxed) {
                    core::sync::atomic::fence(writing(order));
                }
                let old = intrinsics::$add(slot, value);
                if !matches!(reading(order), Relaxed) {
                    core::sync::atomic::fence(reading(order));
                }
                old
            }
            #[inline]
            fn fetch_sub(slot: &Slot<Self>, value: Self, order: Ordering) -> Self {
                Self::fetch_add(slot, -value, order)
            }
            #[inline]
            fn fetch_min(slot: &Slot<Self>, value: Self, order: Ordering) -> Self {
                replace_if(slot, value, order, |old| old.is_nan() | (value < old))
            }
            #[inline]
            fn fetch_max(slot: &Slot<Self>, value: Self, order: Ordering) -> Self {
                replace_if(slot, value, order, |old| old.is_nan() | (value > old))
            }
        }
    )*};
}

floats!(f32: u32, atomic_add_f32; f64: u64, atomic_add_f64);

/// A relaxed operation need not write back what is there. One that releases must.
#[inline]
fn replace_if<T: Atomic>(slot: &Slot<T>, value: T, order: Ordering, test: impl Fn(T) -> bool) -> T {
    let must_write = !matches!(writing(order), Relaxed);
    let change = |old| if test(old) { Some(value) } else { must_write.then_some(old) };
    let (Ok(old) | Err(old)) = slot.ordered(order).fetch_update(change);
    old
}

/// A slot's atomic operations with a chosen ordering, from [`Slot::ordered`].
///
/// A load takes only the acquiring part of the ordering, and a store only the releasing part.
#[derive(Clone, Copy)]
#[must_use]
pub struct Ordered<'a, T> {
    slot: &'a Slot<T>,
    order: Ordering,
}

impl<T: Atomic> Slot<T> {
    /// The atomic operations with an ordering other than `Relaxed`.
    #[inline]
    pub fn ordered(&self, order: Ordering) -> Ordered<'_, T> {
        Ordered { slot: self, order }
    }
}

/// Writes each operation for [`Ordered`], and relaxed for [`Slot`].
macro_rules! operations {
    ($bound:ident, $slot:ident, $order:ident: $(
        $(#[$meta:meta])* fn $name:ident($($param:ident: $ty:ty),*) $(-> $result:ty)? $body:block
    )*) => {
        impl<T: $bound> Ordered<'_, T> {$(
            $(#[$meta])*
            #[inline]
            pub fn $name(self, $($param: $ty),*) $(-> $result)? {
                let Self { slot: $slot, order: $order } = self;
                $body
            }
        )*}

        impl<T: $bound> Slot<T> {$(
            $(#[$meta])*
            #[inline]
            pub fn $name(&self, $($param: $ty),*) $(-> $result)? {
                self.ordered(Relaxed).$name($($param),*)
            }
        )*}
    };
}

operations! { Atomic, slot, order:
    /// Reads the value atomically.
    fn load() -> T { T::load(slot, order) }

    /// Writes the value atomically.
    fn store(value: T) { T::store(slot, value, order) }

    /// Writes the value atomically, and returns the old one.
    #[doc(alias = "atomicExch")]
    fn swap(value: T) -> T { T::swap(slot, value, order) }

    /// Writes `new` if the slot has the bits of `current`. Returns the old value, as `Ok` if it did.
    #[doc(alias = "atomicCAS")]
    fn compare_exchange(current: T, new: T) -> Result<T, T> { T::exchange(slot, current, new, order) }

    /// Applies `change` atomically, which may take several calls of it. Returns the old value, as
    /// `Err` if `change` gave `None`.
    fn fetch_update(change: impl Fn(T) -> Option<T>) -> Result<T, T> {
        let mut old = T::load(slot, order);
        while let Some(new) = change(old) {
            match T::exchange(slot, old, new, order) {
                Ok(old) => return Ok(old),
                Err(found) => old = found,
            }
        }
        Err(old)
    }

    /// Adds atomically, and returns the old value. Integers wrap. A GPU may flush subnormal `f32`s
    /// to zero.
    #[doc(alias = "atomicAdd")]
    fn fetch_add(value: T) -> T { T::fetch_add(slot, value, order) }

    /// Subtracts atomically, and returns the old value.
    #[doc(alias = "atomicSub")]
    fn fetch_sub(value: T) -> T { T::fetch_sub(slot, value, order) }

    /// Keeps the lesser value atomically, and returns the old one. A NaN loses to any number.
    #[doc(alias = "atomicMin")]
    fn fetch_min(value: T) -> T { T::fetch_min(slot, value, order) }

    /// Keeps the greater value atomically, and returns the old one. A NaN loses to any number.
    #[doc(alias = "atomicMax")]
    fn fetch_max(value: T) -> T { T::fetch_max(slot, value, order) }
}

operations! { AtomicInteger, slot, order:
    /// Applies `&` atomically, and returns the old value.
    #[doc(alias = "atomicAnd")]
    fn fetch_and(value: T) -> T { T::fetch_and(slot, value, order) }

    /// Applies `|` atomically, and returns the old value.
    #[doc(alias = "atomicOr")]
    fn fetch_or(value: T) -> T { T::fetch_or(slot, value, order) }

    /// Applies `^` atomically, and returns the old value.
    #[doc(alias = "atomicXor")]
    fn fetch_xor(value: T) -> T { T::fetch_xor(slot, value, order) }
}
