//! A thin layer over LLVM's C API, which is loaded at run time.
//!
//! [`Module`] owns a context, and everything else is a copyable handle into one. The handles
//! carry no lifetime, so this layer is private, and the crate keeps LLVM's own rules: no handle
//! outlives its module or its erasure, none crosses to another module or thread, and a method is
//! called only on the kind of value that it names.

#![allow(unsafe_code)]

/// Calls an LLVM function, with the signature that `llvm-sys` declares and the address that the
/// loaded library gives.
macro_rules! llvm {
    ($($module:ident)::+ . $function:ident($($argument:expr),* $(,)?)) => {{
        static SYMBOL: $crate::llvm::library::Symbol =
            $crate::llvm::library::Symbol::new(stringify!($function));
        // The declaration lends its type and is never linked.
        let declared = if false {
            let function: unsafe extern "C" fn($(llvm!(@any $argument)),*) -> _ =
                llvm_sys::$($module::)+$function;
            Some(function)
        } else {
            None
        };
        // SAFETY: the signature is LLVM's own, and callers keep the rules in this module's doc.
        #[allow(unused_unsafe, clippy::macro_metavars_in_unsafe)]
        unsafe {
            SYMBOL.typed_as(declared)($($argument),*)
        }
    }};
    (@any $argument:expr) => { _ };
}

mod atomic;
mod builder;
mod debug;
mod debug_types;
mod describe;
mod disassembler;
mod function;
mod global;
mod instruction;
mod lazy;
mod library;
mod machine;
mod metadata;
mod module;
mod records;
mod scopes;
mod types;
mod value;

pub(crate) use atomic::{ONE_THREAD, Order, Update};
pub(crate) use builder::Builder;
pub(crate) use debug::{File, Spot};
pub(crate) use debug_types::{Form, SourceType};
pub(crate) use describe::{DebugInfo, Location, Scope};
pub(crate) use disassembler::Disassembler;
pub(crate) use function::{Block, Function, Place};
pub(crate) use global::Global;
pub(crate) use instruction::{Op, Predicate};
pub(crate) use library::load;
pub(crate) use llvm_sys::LLVMRealPredicate as FloatPredicate;
pub(crate) use machine::{FileKind, Machine};
pub(crate) use module::Module;
pub(crate) use records::{Content, Record, Step};
pub(crate) use scopes::Variable;
pub(crate) use types::{Context, Kind, Type};
pub(crate) use value::Value;

use std::ffi::{CStr, CString, c_char};

/// The name of a value that has none.
const UNNAMED: *const c_char = c"".as_ptr();

/// The loaded library's major version.
pub(crate) fn major_version() -> u32 {
    let (mut major, mut minor, mut patch) = (0, 0, 0);
    llvm!(core.LLVMGetVersion(&raw mut major, &raw mut minor, &raw mut patch));
    major
}

fn c_string(text: &str) -> CString {
    CString::new(text.replace('\0', "")).expect("every NUL was removed")
}

/// Copies bytes that LLVM owns.
fn copy_bytes(start: *const c_char, len: usize) -> Vec<u8> {
    if start.is_null() {
        return Vec::new();
    }
    // SAFETY: LLVM has just returned this address with this length.
    unsafe { std::slice::from_raw_parts(start.cast(), len) }.to_vec()
}

fn copy_text(start: *const c_char, len: usize) -> String {
    String::from_utf8_lossy(&copy_bytes(start, len)).into_owned()
}

fn copy_c_text(text: *const c_char) -> String {
    if text.is_null() {
        return String::new();
    }
    // SAFETY: LLVM has just returned this NUL-terminated text.
    unsafe { CStr::from_ptr(text) }.to_string_lossy().into_owned()
}

/// Copies and frees a message that LLVM allocated for its caller.
fn take_message(message: *mut c_char) -> String {
    let text = copy_c_text(message);
    llvm!(core.LLVMDisposeMessage(message));
    text
}

/// Copies and frees a memory buffer.
fn take_buffer(buffer: llvm_sys::prelude::LLVMMemoryBufferRef) -> Vec<u8> {
    let start = llvm!(core.LLVMGetBufferStart(buffer));
    let bytes = copy_bytes(start, llvm!(core.LLVMGetBufferSize(buffer)));
    llvm!(core.LLVMDisposeMemoryBuffer(buffer));
    bytes
}

/// Collects one of LLVM's linked lists, so that the caller may change it while walking.
fn linked_list<T>(first: *mut T, next: impl Fn(*mut T) -> *mut T) -> impl Iterator<Item = *mut T> {
    let (mut items, mut item) = (Vec::new(), first);
    while !item.is_null() {
        items.push(item);
        item = next(item);
    }
    items.into_iter()
}
