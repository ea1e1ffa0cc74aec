//! The types that a buffer can hold.

use bytemuck::{CheckedBitPattern, NoUninit, Pod, Zeroable};

use crate::by_value::{Plain, Structured};

/// What a buffer or a [`Slot`](crate::Slot) can hold. Kernels take buffers of any [`Pod`] type, and of `bool`.
// No trait can be implemented for just those, since `bytemuck` might make `bool` `Pod`.
#[diagnostic::on_unimplemented(
    message = "a buffer cannot hold `{Self}`",
    label = "not `bytemuck::Pod` or `bool`",
    note = "derive `bytemuck::Pod` for a `#[repr(C)]` struct that has no padding"
)]
pub trait Element: NoUninit + Zeroable + CheckedBitPattern {}

#[diagnostic::do_not_recommend]
impl<T: NoUninit + Zeroable + CheckedBitPattern> Element for T {}

/// An element that no race can tear into an invalid value, and whose valid values are the same in every build.
///
/// Only this crate can name it. `Why` is inferred, as for [`ByValue`](trait@crate::ByValue).
#[diagnostic::on_unimplemented(
    message = "a kernel cannot take a buffer of `{Self}`",
    label = "not `T` or `Slot<T>`, where `T` is `bytemuck::Pod` or `bool`",
    note = "derive `bytemuck::Pod` for a `#[repr(C)]` struct that has no padding"
)]
pub trait KernelElement<Why> {}

#[diagnostic::do_not_recommend]
impl<T: Pod> KernelElement<Plain> for T {}

#[diagnostic::do_not_recommend]
impl KernelElement<Structured> for bool {}
