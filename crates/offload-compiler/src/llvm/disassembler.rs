//! Machine code to text.

use std::ffi::{CStr, c_char, c_void};
use std::ptr::{null, null_mut};

use llvm_sys::disassembler::LLVMDisasmContextRef;

use super::c_string;

/// A disassembler for one processor.
pub(crate) struct Disassembler(LLVMDisasmContextRef);

impl Disassembler {
    /// LLVM must know `cpu`: for an unknown AMD chip, it ends the process.
    pub(crate) fn new(triple: &str, cpu: &str) -> Option<Self> {
        let (triple, cpu) = (c_string(triple), c_string(cpu));
        let raw = llvm!(disassembler.LLVMCreateDisasmCPU(
            triple.as_ptr(),
            cpu.as_ptr(),
            null_mut(),
            0,
            None,
            Some(no_symbol as extern "C" fn(_, _, _, _, _) -> _),
        ));
        (!raw.is_null()).then(|| Self(raw))
    }

    /// The size and the text of the instruction that `code` starts with, if it is one.
    pub(crate) fn instruction(&self, code: &[u8], address: u64) -> Option<(usize, String)> {
        let mut text = [0u8; 256];
        let size = llvm!(disassembler.LLVMDisasmInstruction(
            self.0,
            code.as_ptr().cast_mut(),
            code.len() as u64,
            address,
            text.as_mut_ptr().cast(),
            text.len(),
        ));
        let text = CStr::from_bytes_until_nul(&text).ok()?.to_string_lossy();
        (size > 0).then(|| (size, text.trim().replace('\t', " ")))
    }
}

/// With this to ask, LLVM prints a jump's target as an address, and not as a distance.
extern "C" fn no_symbol(
    _: *mut c_void,
    _: u64,
    reference_type: *mut u64,
    _: u64,
    _: *mut *const c_char,
) -> *const c_char {
    // SAFETY: LLVM passes a variable of its own, in which 0 means that nothing was found.
    unsafe { reference_type.write(0) };
    null()
}

impl Drop for Disassembler {
    fn drop(&mut self) {
        llvm!(disassembler.LLVMDisasmDispose(self.0));
    }
}
