//! A launch's arguments in a trace.
#![allow(unsafe_code)]

use std::fmt;
use std::mem::MaybeUninit;

use offload_core::image::{Param, ParamKind};

use crate::code::kernel::LoadedKernel;

/// Shows numbers and buffers in full, and other values by type.
pub(crate) struct Shown<'a>(&'a [Param], &'a [MaybeUninit<u8>]);

impl<'a> Shown<'a> {
    /// # Safety
    ///
    /// `arguments` must be the kernel's argument struct.
    pub(crate) unsafe fn new(kernel: &'a LoadedKernel, arguments: &'a [MaybeUninit<u8>]) -> Self {
        Self(&kernel.info.params, arguments)
    }

    fn value(&self, param: &Param) -> String {
        let bytes = self.1.get(param.offset..param.offset + param.size()).unwrap_or_default();
        macro_rules! read {
            ($number:ty) => {
                // SAFETY: the parameter has this type, which has no padding.
                bytemuck::try_pod_read_unaligned::<$number>(unsafe { bytes.assume_init_ref() })
                    .unwrap_or_default()
            };
        }
        macro_rules! numbers {
            ($($number:ident)*) => {
                match &*param.ty.name {
                    $(stringify!($number) => format!("{:?}", read!($number)),)*
                    "bool" => (read!(u8) != 0).to_string(),
                    other => format!("<{other}>"),
                }
            };
        }
        if param.kind == ParamKind::Value {
            return numbers!(u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize f32 f64);
        }
        let [address, len] = read!([u64; 2]);
        format!("[{}; {len}] at {address:#x}", param.ty.name)
    }
}

impl fmt::Debug for Shown<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let shown = self.0.iter().map(|param| format!("{} = {}", param.name, self.value(param)));
        write!(f, "({})", shown.collect::<Vec<_>>().join(", "))
    }
}
