//! What the dynamic loader knows of a symbol beyond its address.
#![allow(unsafe_code)]

use std::ffi::{CStr, c_void};
use std::{mem, ptr};

/// Asks `dladdr1` for the ELF symbol.
const RTLD_DL_SYMENT: i32 = 1;

/// The size of the exported symbol that starts at `address`, if it is in the library at `path`.
/// A lookup by name also finds the symbols of that library's dependencies.
pub(crate) fn size_in(path: &str, address: *const c_void) -> Option<usize> {
    // SAFETY: the struct is made of pointers, which may be null.
    let mut info: libc::Dl_info = unsafe { mem::zeroed() };
    let mut symbol = ptr::null_mut();
    // SAFETY: both pointers are valid for writes, and any address may be asked about.
    let found = unsafe { libc::dladdr1(address, &mut info, &mut symbol, RTLD_DL_SYMENT) } != 0;
    if !found || symbol.is_null() || info.dli_fname.is_null() {
        return None;
    }
    // SAFETY: the loader gave a C string and a symbol of a library that is still loaded.
    let (file, symbol) =
        unsafe { (CStr::from_ptr(info.dli_fname), &*symbol.cast::<libc::Elf64_Sym>()) };
    (file.to_bytes() == path.as_bytes()).then_some(symbol.st_size as usize)
}
