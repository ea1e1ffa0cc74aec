//! What Offload kernels are written with.
//!
//! A kernel is a function marked [`#[kernel]`](kernel) in a package whose `build.rs` calls
//! `offload_build::kernels()`. A launch runs it once for each [thread] of each [block] of a [grid].
//!
//! ```ignore
//! use offload_kernel::prelude::*;
//!
//! #[kernel]
//! pub fn saxpy(a: f32, x: &[f32], y: &[Slot<f32>]) {
//!     let i = thread::global_index().x;
//!     if i < y.len() {
//!         y[i].set(a.mul_add(x[i], y[i].get()));
//!     }
//! }
//! ```
//!
//! The functions that a kernel calls are ordinary Rust, and stay callable on the host. There they
//! see one thread in one block:
//!
//! ```
//! use offload_kernel::prelude::*;
//!
//! fn double_own_element(values: &[Slot<u32>]) {
//!     let own = &values[thread::global_index().x];
//!     own.set(2 * own.get());
//! }
//!
//! let mut values = [21, 5];
//! double_own_element(Slot::from_mut_slice(&mut values));
//! assert_eq!(values, [42, 5]);
//! ```

#![no_std]

pub mod atomic;
pub mod block;
pub mod fast;
pub mod grid;
pub mod lane;
pub mod signature;
pub mod target;
pub mod thread;
pub mod tile;
pub mod unroll;

mod assembly;
mod by_value;
mod collective;
mod descriptor;
mod dim;
mod element;
mod expansion;
mod global;
mod instance;
mod print;
mod slices;
mod slot;
mod words;

#[cfg(offload_device)]
mod device;
#[cfg(not(offload_device))]
mod host;
#[cfg(offload_device)]
use device::intrinsics;
#[cfg(not(offload_device))]
use host as intrinsics;

pub use by_value::ByValue;
pub use descriptor::KernelDescriptor;
pub use dim::Dim3;
pub use element::Element;
pub use global::Global;
#[doc(inline)]
pub use offload_math as math;
pub use slices::{Plane, Slice2, Slice3};
pub use slot::Slot;

/// Makes a function a kernel.
///
/// # Parameters
///
/// | In the kernel | At the launch |
/// |---|---|
/// | `&[T]`, where `T` is [`Pod`](bytemuck::Pod) or `bool` | `&Buffer<T>` |
/// | `&[Slot<T>]` | `&mut Buffer<T>` |
/// | An `Option` of one of those | `Some` of that, or `None` |
/// | A [`Slice2`] or a [`Slice3`], of `T` or of `Slot<T>` | `&Shaped` or `&mut Shaped` |
/// | A struct that derives [`Parameter`] | A reference to its `...Arguments` |
/// | Any [`ByValue`](trait@ByValue) type | The value |
///
/// There may be up to 32 of them, taking up to 4064 bytes (16 for a slice), each aligned to at
/// most 256 bytes. A kernel returns nothing.
///
/// # Block shape
///
/// `#[kernel(block = 256)]`, `block = (16, 16)` or `block = (8, 4, 2)` declares the only shape that
/// the kernel may be launched with. Each size is a constant `usize`, and a block has from 1 to 1024
/// threads.
///
/// # Maths
///
/// By default each float operation is rounded by itself, as Rust specifies. A kernel can trade that for
/// speed, in its own code and in all that it calls:
///
/// - `#[kernel(math = "fused")]` turns a product that is then added or subtracted into one `mul_add`. Every
///   device still gives the same bits.
/// - `#[kernel(math = "fast")]` does that too. For `f32` it also takes `/`, `sqrt`, `exp`, `exp2`, `ln`,
///   `log2`, `sin`, `cos`, `tanh` and `powf` from [`fast`], so results differ between devices.
///
/// What is called by name from [`math`] stays exact.
///
/// # Generic kernels
///
/// A kernel can be generic over types, constants and closures, and the block may use its constants. An instance is
/// compiled by the crate that uses it, which needs a kernel of its own or [`kernels!`].
///
/// ```ignore
/// #[kernel]
/// pub fn map<F: Fn(f32) -> f32 + Copy>(f: F, values: &[Slot<f32>]) {
///     grid::stride(values.len()).for_each(|i| values[i].update(f));
/// }
///
/// queue.launch(&device.kernel(map)?, grid, (move |x: f32| k * x, &mut values))?;
/// ```
///
/// A by-value parameter of a generic type need only be `Copy`. The build refuses an instance in which it holds a reference
/// or a function pointer.
///
/// With `instances(...)`, each instance is a kernel under its own name, and the function itself stays an ordinary one:
///
/// ```ignore
/// #[kernel(block = N, instances(fill_f32 = <f32, 256>, fill_bytes = <u8, 1024>))]
/// pub fn fill<T: Pod, const N: usize>(value: T, output: &[Slot<T>]) {
///     grid::stride(output.len()).for_each(|i| output[i].set(value));
/// }
/// ```
///
/// # On the host
///
/// The function's name stands for a function that returns its [`KernelDescriptor`], which is what
/// `Device::kernel` takes. For an `unsafe fn` kernel, that function is unsafe too:
/// `device.kernel(|| unsafe { name() })` promises that every launch of the result meets the
/// kernel's conditions.
///
/// # Placement
///
/// A kernel can be in any crate of its package: the library, a program, a test, an example or a benchmark.
pub use offload_macros::kernel;

/// Has this crate compile the instances of generic kernels that it uses. Write it once, at the crate's root.
///
/// A crate that has a [`#[kernel]`](kernel) does so anyway. Either way its `build.rs` must call `offload_build::kernels()`.
#[macro_export]
macro_rules! kernels {
    () => {
        $crate::__private::kernels_of_crate!($crate::__private);
    };
}

/// Makes a static of [`Slot`]s a variable that kernels and the host can both read and write.
///
/// ```ignore
/// #[global]
/// pub static WEIGHTS: [Slot<f32>; 9] = [const { Slot::new(1.0) }; 9];
/// ```
///
/// It becomes a [`Global`], which is what `Device::global` takes. Kernels and instances
/// share it if its own crate compiles them. The plain kernels of another library get a copy that the host cannot reach,
/// and any other use is a build error.
/// A table that never changes needs none of this: use a plain `const` or `static`.
#[doc(alias = "__device__", alias = "__constant__")]
pub use offload_macros::global;

/// Lets a `Copy` struct or enum be a kernel's parameter, even if it has padding, `bool`s or raw pointers.
///
/// Every field must be [`ByValue`](trait@ByValue). A [`Pod`](bytemuck::Pod) struct already is, and
/// must not derive this too. A generic type is `ByValue` whenever its fields are.
///
/// ```
/// use offload_kernel::prelude::*;
///
/// #[derive(Clone, Copy, ByValue)]
/// pub struct Step {
///     pub dt: f64,
///     pub edge: Edge<f32>,
/// }
///
/// #[derive(Clone, Copy, ByValue)]
/// pub enum Edge<T> {
///     Wrap,
///     Constant(T),
/// }
/// ```
pub use offload_macros::ByValue;

/// Lets a struct of slices and values be one parameter of a kernel.
///
/// The struct has named fields, up to 32, and one lifetime. A field that names that lifetime is any
/// parameter that borrows buffers, such as a slice or another such struct. Any other field is
/// [`ByValue`](trait@ByValue). A kernel must show the lifetime, as in `matrix: Csr<'_>`.
///
/// The derive also defines what a launch passes: a struct whose name ends in `Arguments`, with the same
/// fields, and a type parameter for each that borrows or is generic. It may own its buffers or borrow them.
/// A launch takes it by `&`, or by `&mut` if the kernel writes any of them.
///
/// ```
/// use offload_kernel::prelude::*;
///
/// #[derive(Clone, Copy, Parameter)]
/// pub struct Csr<'a> {
///     pub starts: &'a [u32],
///     pub columns: &'a [u32],
///     pub values: &'a [f32],
///     pub width: u32,
/// }
///
/// # let (starts, columns, values) = ((), (), ());
/// let matrix = CsrArguments { starts, columns, values, width: 100 }; // pass `&matrix`
/// ```
pub use offload_macros::Parameter;

/// Inline PTX, for code that only an NVIDIA GPU [reaches](target::kind).
///
/// ```
/// use offload_kernel::{ptx_asm, target};
///
/// /// Adds the products of four pairs of bytes to `sum`.
/// fn add_dot(mut sum: u32, a: [u8; 4], b: [u8; 4]) -> u32 {
///     if target::kind() != target::Kind::Nvidia {
///         return (0..4).fold(sum, |sum, i| sum.wrapping_add(u32::from(a[i]) * u32::from(b[i])));
///     }
///     let (a, b) = (u32::from_le_bytes(a), u32::from_le_bytes(b));
///     // SAFETY: the instruction changes only its output.
///     unsafe { ptx_asm!("dp4a.u32.u32 {0}, {1}, {2}, {0};", inout(reg) sum, in(reg) a, in(reg) b, options(pure, nomem)) };
///     sum
/// }
/// # assert_eq!(add_dot(1, [1, 2, 3, 4], [5, 6, 7, 8]), 71);
/// ```
///
/// The syntax is part of [`asm!`](core::arch::asm)'s: string literals, which are lines, and then operands and options.
/// The text names an operand as `{}`, `{0}` or `{name}`, and doubles a brace of its own. Each statement is a scope for its
/// labels and registers.
///
/// | Part | Meaning |
/// |---|---|
/// | `in(reg) value`, `out(reg) place`, `inout(reg) place` | A number of 16 to 64 bits, or a pointer as a generic address |
/// | `const value` | An integer that is written into the text |
/// | `options(nomem)` | It reads and writes no memory |
/// | `options(pure, nomem)` | Its outputs depend only on its own thread's inputs, so it may be moved, merged or dropped |
/// | `options(version = 7.8)` | It needs that version of PTX |
///
/// A statement that any other target can reach is a build error. Outside a launch it panics.
///
/// # Safety
///
/// The text must write every output, and no input. It must leave by its end, keep its options' promises, and access only
/// memory that unsafe Rust could access in its place.
pub use offload_macros::ptx_asm;

/// Inline assembly, for code that only an AMD GPU [reaches](target::kind).
///
/// ```
/// use offload_kernel::{amdgpu_asm, target};
///
/// fn median(a: u32, b: u32, c: u32) -> u32 {
///     if target::kind() != target::Kind::Amd {
///         return c.clamp(a.min(b), a.max(b));
///     }
///     let middle;
///     // SAFETY: the instruction changes only its output.
///     unsafe { amdgpu_asm!("v_med3_u32 {}, {}, {}, {}", out(vgpr) middle, in(vgpr) a, in(vgpr) b, in(vgpr) c) };
///     middle
/// }
/// # assert_eq!(median(5, 1, 3), 3);
/// ```
///
/// It is like [`ptx_asm!`], but a register is a `vgpr`, an `sgpr` or an `agpr`. That holds a number of 32 or 64 bits, a raw
/// pointer, as a flat address, or an array of 2, 3, 4, 8, 16 or 32 numbers of 32 bits. An `sgpr` cannot be `inout`. A
/// statement may be copied, so its labels must be numbers. [`target::amd_gfx`] tells chips apart.
///
/// # Safety
///
/// As for [`ptx_asm!`]. The text may change `vcc` and `scc`, and must restore any other register that is no output. It must
/// wait for its own accesses of memory, and keep the chip's wait states itself. All lanes must agree on an `sgpr`.
pub use offload_macros::amdgpu_asm;

/// Everything that a kernel needs: `use offload_kernel::prelude::*;`.
pub mod prelude {
    pub use crate::atomic::Ordering;
    pub use crate::{ByValue, Parameter, Slice2, Slice3, Slot};
    pub use crate::{block, global, grid, kernel, kprintln, lane, target, thread};
}

/// What the macros expand to. Not a public interface.
#[doc(hidden)]
pub mod __private {
    pub use crate::__offload_value_of_static as value_of_static;
    pub use crate::by_value::{Fingerprint, Structured};
    #[cfg(offload_device)]
    pub use crate::device::entry::{
        Compiler, Entry, describe_fast_math, describe_fused_math, describe_global, describe_kernel,
        describe_unsafe,
    };
    pub use crate::expansion::{block_shape, block_size, check_limits, is_one_of};
    pub use crate::instance::{Crate, Identity, Instances, Unproven, Value, identity, register};
    pub use crate::print::print_line;
    pub use crate::signature::borrowed::{Borrowed, Describer, Lend, Returns, Struct, read_value};
    pub use bytemuck::Pod;
    pub use offload_macros::kernels_of_crate;

    pub mod assembly {
        pub use crate::assembly::{Agpr, Reg, Register, Sgpr, Statement, Vgpr};
    }
}
