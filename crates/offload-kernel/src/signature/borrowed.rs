//! The parameters that borrow buffers, and how a kernel reads its arguments.
//!
//! The compiler knows only slices and values. Any other parameter is described to it as several of those,
//! which are its *parts*.

#![allow(unsafe_code)]

use core::mem::{offset_of, transmute};
use core::ptr;

use super::param::{Param, ParamKind};
use super::{In, Layout, Optional, Out, Parameter, RawOptional, RawSlice, RawStrided};
use super::{Signature, Strided};
use crate::{Slice2, Slice3, Slot};

/// A parameter that borrows buffers, for `'a` and no longer.
///
/// It asks little of their elements, so that a kernel with the wrong ones still has a signature, and rustc
/// has no errors to add where it is used. [`Param::holding`] checks them.
///
/// # Safety
///
/// `PARAM` and `describe` must tell of the field of `Marker`. Whatever a launch may pass for that, `read`
/// must give a valid `Self` if `Value` passes that check.
#[diagnostic::on_unimplemented(
    message = "a kernel cannot take `{Self}`",
    label = "not a slice of plain data, or made of those",
    note = "buffers go as `&[E]`, `Option<&[E]>`, `Slice2<'_, E>`, `Slice3<'_, E>` or a struct with `#[derive(Parameter)]`",
    note = "`E` is `T` or `Slot<T>`, where `T` is `bytemuck::Pod` or `bool`"
)]
pub unsafe trait Borrowed<'a>: Sized {
    /// What stands for it in a signature.
    type Marker: Parameter;
    /// The elements of its buffer. A struct has `()`, and checks each of its fields.
    type Value;

    /// Its description, which has no name or offset yet.
    const PARAM: Param;

    /// Tells the compiler the same.
    fn describe<D: Describer>(name: &'static str, offset: usize);

    /// # Safety
    ///
    /// `arguments` must be an aligned argument struct with a valid field for `Marker` at `offset`. Its
    /// buffers must last as long as `launch`.
    unsafe fn read(launch: &'a (), arguments: *const u8, offset: usize) -> Self;
}

/// What tells the compiler about the parameters of the kernel last declared. Only the device build has one.
pub trait Describer {
    /// Declares the next parameter or part, at an offset in the argument struct.
    fn value<T>(name: &'static str, offset: usize, fingerprint: u64);
    /// The same, for a slice.
    fn slice<E: SliceElement>(name: &'static str, offset: usize);
    /// All that follows, up to the matching end, is a part of `name`.
    fn parts(name: &'static str);
    /// That end.
    fn end_parts();
}

/// A struct that derives `Parameter`.
///
/// # Safety
///
/// `Field` must be a `repr(C)` struct of the fields of `Markers`, which `pack` moves into it.
pub unsafe trait Struct {
    /// What stands for each of its fields.
    type Markers: Signature;
    /// What the argument struct holds for it.
    type Field: Copy;

    /// Gives the fields their names.
    fn pack(fields: <Self::Markers as Signature>::Fields) -> Self::Field;
}

/// The struct that a launch passes for the struct `S`. It gives tuples with a copy of each value, and a
/// reference to each other field.
///
/// # Safety
///
/// Unsafe code may trust the private fields of `S`, so it must have those as private too.
#[allow(missing_docs, reason = "they are as `as_ref` and `as_mut`")]
pub unsafe trait Lend<S> {
    type Shared<'a>
    where
        Self: 'a;
    type Exclusive<'a>
    where
        Self: 'a;

    fn lend(&self) -> Self::Shared<'_>;
    fn lend_mut(&mut self) -> Self::Exclusive<'_>;
}

/// Lets one such struct have a reference to another as a field.
macro_rules! references {
    ($($reference:ty: $Exclusive:ident $lend_mut:ident;)*) => {$(
        // SAFETY: it gives what the struct does.
        unsafe impl<'r, A: Lend<S>, S> Lend<S> for $reference {
            type Shared<'a> = A::Shared<'a> where Self: 'a;
            type Exclusive<'a> = A::$Exclusive<'a> where Self: 'a;

            #[inline]
            fn lend(&self) -> Self::Shared<'_> {
                A::lend(self)
            }

            #[inline]
            fn lend_mut(&mut self) -> Self::Exclusive<'_> {
                A::$lend_mut(self)
            }
        }
    )*};
}

references! {
    &'r A: Shared lend;
    &'r mut A: Exclusive lend_mut;
}

/// The `E` of `&[E]`.
///
/// # Safety
///
/// A buffer that a launch may pass for `Marker` is a valid `[Self]`, of `Value`s, passed as `KIND`.
#[diagnostic::on_unimplemented(
    message = "a kernel cannot take a buffer of `{Self}`",
    note = "derive `bytemuck::Pod` for a `#[repr(C)]` struct that has no padding"
)]
pub unsafe trait SliceElement {
    /// The buffer's element type.
    type Value;
    /// What stands for the slice in a signature.
    type Marker: Parameter<Field = RawSlice>;
    /// How the slice is passed.
    const KIND: ParamKind;
}

// SAFETY: `In<T>` takes a buffer of `T` that nothing writes.
#[diagnostic::do_not_recommend]
unsafe impl<T: Clone> SliceElement for T {
    type Value = T;
    type Marker = In<T>;
    const KIND: ParamKind = ParamKind::Slice;
}

// SAFETY: `Out<T>` takes a writable buffer of `T`, whose layout a `Slot<T>` has.
unsafe impl<T> SliceElement for Slot<T> {
    type Value = T;
    type Marker = Out<T>;
    const KIND: ParamKind = ParamKind::Slots;
}

// SAFETY: the field is a `RawSlice` of such a buffer.
#[diagnostic::do_not_recommend]
unsafe impl<'a, E: SliceElement> Borrowed<'a> for &'a [E] {
    type Marker = E::Marker;
    type Value = E::Value;
    const PARAM: Param = Param::slice::<E::Value>(E::KIND);

    #[inline]
    fn describe<D: Describer>(name: &'static str, offset: usize) {
        D::slice::<E>(name, offset);
    }

    #[inline]
    #[allow(clippy::transmute_ptr_to_ref, reason = "`&*` adds pointer checks to debug builds")]
    unsafe fn read(_: &'a (), arguments: *const u8, offset: usize) -> Self {
        // SAFETY: the caller's promise. The address is read as a pointer, not cast from an integer,
        // so that the compiler can tell which argument each access is based on.
        unsafe {
            let raw = arguments.add(offset).cast::<RawSlice>();
            let address = (&raw const (*raw).address).cast::<*const E>().read();
            let len = (&raw const (*raw).len).cast::<usize>().read();
            transmute::<*const [E], &'a [E]>(ptr::slice_from_raw_parts(address, len))
        }
    }
}

const IS_SOME: usize = offset_of!(RawOptional, is_some);

// SAFETY: the field is a valid slice, and then a `bool`.
#[diagnostic::do_not_recommend]
unsafe impl<'a, E: SliceElement> Borrowed<'a> for Option<&'a [E]> {
    type Marker = Optional<E::Marker>;
    type Value = E::Value;
    const PARAM: Param = Param::of_parts::<Self, RawOptional>(
        const { &Param::in_order([<&[E]>::PARAM, Param::of_value::<bool>(0).named("is_some")]) },
    );

    #[inline]
    fn describe<D: Describer>(name: &'static str, offset: usize) {
        D::parts(name);
        <&[E]>::describe::<D>("", offset);
        D::value::<bool>("is_some", offset.wrapping_add(IS_SOME), 0);
        D::end_parts();
    }

    #[inline]
    unsafe fn read(launch: &'a (), arguments: *const u8, offset: usize) -> Self {
        // SAFETY: the caller's promise.
        unsafe {
            let slice = <&[E]>::read(launch, arguments, offset);
            read_value::<bool>(arguments, offset.wrapping_add(IS_SOME)).then_some(slice)
        }
    }
}

const LAYOUT: usize = size_of::<RawSlice>();

macro_rules! strided {
    ($($Slice:ident $N:literal |$strides:ident| $used:expr;)*) => {$(
        // SAFETY: the field is a valid slice, and then a layout of rows inside it.
        #[diagnostic::do_not_recommend]
        unsafe impl<'a, E: SliceElement> Borrowed<'a> for $Slice<'a, E> {
            type Marker = Strided<E::Marker, $N>;
            type Value = E::Value;
            const PARAM: Param = Param::of_parts::<Self, RawStrided<$N>>(const { &Param::in_order([
                <&[E]>::PARAM,
                Param::of_value::<Layout<$N>>(0).named("layout"),
            ]) });

            #[inline]
            fn describe<D: Describer>(name: &'static str, offset: usize) {
                D::parts(name);
                <&[E]>::describe::<D>("", offset);
                D::value::<Layout<$N>>("layout", offset.wrapping_add(LAYOUT), 0);
                D::end_parts();
            }

            #[inline]
            unsafe fn read(launch: &'a (), arguments: *const u8, offset: usize) -> Self {
                // SAFETY: the caller's promise.
                unsafe {
                    let Layout::<$N> { shape, strides: $strides } =
                        read_value(arguments, offset.wrapping_add(LAYOUT));
                    Self::strided(<&[E]>::read(launch, arguments, offset), shape, $used)
                }
            }
        }
    )*};
}

strided! {
    Slice2 2 |strides| strides[0];
    Slice3 3 |strides| [strides[0], strides[1]];
}

/// Reads a by-value argument.
///
/// # Safety
///
/// `arguments` is an aligned argument struct with a `T` at `offset`.
#[inline]
pub unsafe fn read_value<T>(arguments: *const u8, offset: usize) -> T {
    // SAFETY: the caller's promise.
    unsafe { arguments.add(offset).cast::<T>().read() }
}

/// Fills in the lifetimes that a type leaves out: `<fn(&'static ()) -> T as Returns>::Type` has `'static`
/// for each, even for one that `T` does not show.
pub trait Returns {
    /// The function's result.
    type Type;
}

impl<T> Returns for fn(&'static ()) -> T {
    type Type = T;
}
