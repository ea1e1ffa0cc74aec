//! Kernels whose types are not what their spelling suggests.
#![allow(non_camel_case_types)]

use offload_kernel::kernel;

/// A `Slot` that holds more than it says.
pub mod alias {
    type Slot<T> = offload_kernel::Slot<[T; 4]>;

    /// Fills its first element.
    #[super::kernel]
    pub fn fill(y: &[Slot<u32>]) {
        y[0].set([7; 4]);
    }
}

/// A `Slot` that is plain data.
pub mod own {
    /// Four values.
    #[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
    #[repr(transparent)]
    pub struct Slot<T>(pub [T; 4]);

    /// Reads them.
    #[super::kernel]
    pub fn read(_: &[Slot<u32>]) {}
}

/// A number that is a slot.
pub mod number {
    type f32 = offload_kernel::Slot<u64>;

    /// Writes it.
    #[super::kernel]
    pub fn write(y: &[f32]) {
        y[0].set(1);
    }
}

/// The names that the macros use, with other meanings.
#[allow(dead_code, unused_macros)]
pub mod paths {
    mod core {}
    mod offload_kernel {}
    type u8 = u64;
    type u32 = u64;
    type str = u64;
    struct Option;
    struct Some;

    macro_rules! concat {
        () => {};
    }
    macro_rules! module_path {
        () => {};
    }

    /// What [`add`] adds to.
    #[::offload_kernel::global]
    pub static TOTAL: ::offload_kernel::Slot<u8> = ::offload_kernel::Slot::new(1 << 40);

    /// Holds a `u64`.
    #[derive(Clone, Copy, ::offload_kernel::ByValue)]
    pub struct Amount(pub u32);

    /// Adds to [`TOTAL`].
    #[super::kernel(block = 1)]
    pub fn add(amount: Amount) {
        TOTAL.set(TOTAL.get() + amount.0);
    }
}
