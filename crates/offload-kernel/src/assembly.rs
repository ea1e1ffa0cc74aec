//! What [`ptx_asm!`](crate::ptx_asm) and [`amdgpu_asm!`](crate::amdgpu_asm) expand to.
//!
//! rustc builds kernels for the host's processor, so its own `asm!` would refuse a GPU's registers. A statement is
//! therefore a run of calls, which the kernel compiler finds and replaces.

#![allow(unsafe_code)]

use core::marker::PhantomData;
use core::mem::MaybeUninit;

use crate::intrinsics;
use crate::target::Kind;

/// A register of PTX.
pub enum Reg {}
/// A vector register of AMD's.
pub enum Vgpr {}
/// A scalar register of AMD's.
pub enum Sgpr {}
/// An accumulator of AMD's.
pub enum Agpr {}

/// A type that a register of this class can hold.
#[diagnostic::on_unimplemented(
    message = "`{Self}` does not fit this kind of register",
    note = "operands are integers and floats of 32 or 64 bits and thin raw pointers; PTX also takes `u16` and `i16`, \
            and AMD arrays of 2, 3, 4, 8, 16 or 32 numbers of 32 bits"
)]
pub trait Operand<Class>: Copy {
    /// LLVM's letter for the register.
    const CONSTRAINT: u8;
    /// Whether it is an address.
    const IS_POINTER: bool = false;
}

macro_rules! operands {
    ($class:ident $letter:literal: $($number:ty),*) => {$(
        #[diagnostic::do_not_recommend]
        impl Operand<$class> for $number {
            const CONSTRAINT: u8 = $letter;
        }
    )*};
    ($class:ident $letter:literal: $($pointer:ty),* => addresses) => {$(
        #[diagnostic::do_not_recommend]
        impl<T> Operand<$class> for $pointer {
            const CONSTRAINT: u8 = $letter;
            const IS_POINTER: bool = true;
        }
    )*};
}

macro_rules! amd_operands {
    ($($class:ident $letter:literal),*) => {$(
        operands!($class $letter: u32, i32, f32, u64, i64, f64, usize, isize);
        operands!($class $letter: *const T, *mut T => addresses);
        amd_operands!($class $letter: 2, 3, 4, 8, 16, 32);
    )*};
    ($class:ident $letter:literal: $($len:literal),*) => {$(
        operands!($class $letter: [u32; $len], [i32; $len], [f32; $len]);
    )*};
}

operands!(Reg b'h': u16, i16);
operands!(Reg b'r': u32, i32);
operands!(Reg b'l': u64, i64, usize, isize);
operands!(Reg b'l': *const T, *mut T => addresses);
operands!(Reg b'f': f32);
operands!(Reg b'd': f64);
amd_operands!(Vgpr b'v', Sgpr b's', Agpr b'a');

/// A type that a `const` operand can have.
#[diagnostic::on_unimplemented(
    message = "a `const` operand is an integer of at most 64 bits, and not `{Self}`"
)]
pub trait Constant: Copy {
    /// Its value, or the bits of one that is too large.
    fn widen(self) -> i64;
}

macro_rules! constants {
    ($($integer:ty),*) => {$(
        #[diagnostic::do_not_recommend]
        impl Constant for $integer {
            #[inline]
            fn widen(self) -> i64 {
                self as i64
            }
        }
    )*};
}
constants!(u8, i8, u16, i16, u32, i32, u64, i64, usize, isize);

/// An operand's value while its statement runs.
pub struct Register<Class, T>(MaybeUninit<T>, PhantomData<Class>);

impl<Class, T> Register<Class, T> {
    /// One that the statement reads.
    #[inline]
    pub fn holding(value: T) -> Self {
        Self(MaybeUninit::new(value), PhantomData)
    }

    /// One that the statement only writes.
    #[inline]
    pub fn empty() -> Self {
        Self(MaybeUninit::uninit(), PhantomData)
    }

    /// # Safety
    ///
    /// It is an output of a statement that has run.
    #[inline]
    pub unsafe fn take(self) -> T {
        // SAFETY: the statement has written it, and any bits are valid for an operand.
        unsafe { self.0.assume_init() }
    }
}

/// A statement that is being put together.
pub struct Statement(u32);

impl Statement {
    /// Begins one. In `text`, an operand is its number between two `\x01`.
    #[inline]
    #[cfg_attr(not(offload_device), track_caller)]
    pub fn new(kind: Kind, text: &'static str) -> Self {
        Self(intrinsics::begin_assembly(kind as u32, text.as_ptr(), text.len()))
    }

    /// Gives it an operand. `direction` has bit 0 for an input, and bit 1 for an output.
    #[inline]
    pub fn bind<Class, T: Operand<Class>>(
        &self,
        index: u32,
        direction: u32,
        register: &mut Register<Class, T>,
    ) {
        let (place, bytes) = ((&raw mut register.0).cast(), const { size_of::<T>() as u32 });
        intrinsics::bind_register(
            self.0,
            index,
            direction,
            T::CONSTRAINT,
            bytes,
            T::IS_POINTER,
            place,
        );
    }

    /// Gives it an operand that becomes part of its text.
    #[inline]
    pub fn bind_constant(&self, index: u32, value: impl Constant) {
        intrinsics::bind_constant(self.0, index, value.widen());
    }

    /// # Safety
    ///
    /// Its registers are still there, and its text keeps the rules that the macros state.
    #[inline]
    pub unsafe fn run(self, is_pure: bool, uses_memory: bool, version: u32) {
        // SAFETY: the caller vouches for it.
        unsafe { intrinsics::run_assembly(self.0, is_pure, uses_memory, version) }
    }
}
