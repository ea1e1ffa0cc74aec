//! The structures that clang 22 and flang 22 pass.
#![allow(unsafe_code)]

use std::ffi::{CStr, c_char, c_void};
use std::{fmt, slice};

/// A kernel, a variable or a `requires` directive.
#[repr(C)]
pub(crate) struct Entry {
    reserved: u64,
    version: u16,
    pub(crate) kind: u16,
    pub(crate) flags: u32,
    pub(crate) address: usize,
    pub(crate) name: *const c_char,
    /// It is 0 for a kernel.
    pub(crate) size: usize,
    pub(crate) data: u64,
    auxiliary: usize,
}

impl Entry {
    pub(crate) const OPENMP: u16 = 1;
    /// In `flags`. The demands are then in `data`.
    pub(crate) const REQUIRES: u32 = 0x10;
    pub(crate) const UNIFIED_SHARED_MEMORY: u64 = 8;
}

#[repr(C)]
pub(crate) struct DeviceImage {
    pub(crate) start: *const u8,
    pub(crate) end: *const u8,
    entries: [*const Entry; 2],
}

/// The device code of one program or shared library.
#[repr(C)]
pub(crate) struct Descriptor {
    pub(crate) image_count: i32,
    pub(crate) images: *const DeviceImage,
    pub(crate) entries_start: *const Entry,
    pub(crate) entries_end: *const Entry,
}

/// Where a construct is.
#[repr(C)]
pub(crate) struct Ident {
    numbers: [i32; 4],
    /// `;file;function;line;column;;`
    source: *const c_char,
}

/// A construct's list of items. Each array has one element for each, and the last two may be null.
#[derive(Clone, Copy)]
#[repr(C)]
pub(crate) struct Lists {
    pub(crate) bases: *mut usize,
    pub(crate) begins: *const usize,
    pub(crate) sizes: *const i64,
    pub(crate) types: *const u64,
    pub(crate) names: *const Name,
    pub(crate) mappers: *const Option<Mapper>,
}

/// Calls `__tgt_push_mapper_component` for each part of an item.
pub(crate) type Mapper = unsafe extern "C" fn(*mut c_void, usize, usize, i64, u64, Name);

#[repr(C)]
pub(crate) struct KernelArguments {
    pub(crate) version: u32,
    pub(crate) count: u32,
    pub(crate) lists: Lists,
    /// The turns of the region's `distribute` loop, or 0 if they are not known.
    pub(crate) trips: u64,
    flags: u64,
    /// 0 leaves the choice to the library.
    pub(crate) teams: [i32; 3],
    pub(crate) threads: [i32; 3],
    dynamic_shared_bytes: u32,
}

impl KernelArguments {
    pub(crate) const VERSION: u32 = 3;
}

/// One axis of a strided item. The last is an element's bytes.
#[derive(Clone, Copy)]
#[repr(C)]
pub(crate) struct Axis {
    /// The first index.
    pub(crate) offset: usize,
    pub(crate) count: usize,
    /// The bytes from one index of the section to the next.
    pub(crate) stride: usize,
}

/// An item's text in the source, which shows as "`x[:n]`". One is only made by reading what a compiler has passed.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub(crate) struct Name(*const c_char);

/// A construct's place, which shows as "a.c:12: in `main`: ", or as nothing.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub(crate) struct Source(*const Ident);

impl Name {
    pub(crate) const NONE: Self = Self(std::ptr::null());
}

impl Source {
    pub(crate) const NONE: Self = Self(std::ptr::null());
}

/// The fields of a text that has each after a `;`.
///
/// # Safety
///
/// `text` must be null or a C string.
unsafe fn fields(text: *const c_char) -> Vec<String> {
    // SAFETY: the caller's promise.
    let text = (!text.is_null()).then(|| unsafe { CStr::from_ptr(text) }.to_string_lossy());
    text.unwrap_or_default().split(';').skip(1).map(String::from).collect()
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // SAFETY: a compiler has made it, and it lasts as long as the call that passed it.
        let fields = unsafe { fields(self.0) };
        // clang has the name and then the file, and flang the file's whole path and then the name.
        match fields.iter().take(2).find(|field| !field.starts_with('/')) {
            Some(name) if !["", "unknown"].contains(&name.as_str()) => write!(f, "`{name}`"),
            _ => f.write_str("an item"),
        }
    }
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // SAFETY: as for a name.
        let fields = unsafe { self.0.as_ref().map(|ident| fields(ident.source)) };
        match &fields.unwrap_or_default()[..] {
            [file, ..] if file == "unknown" => Ok(()),
            // That is all that flang says of the file.
            [file, function, line, ..] if file == "FIRModule" => {
                write!(f, "line {line}: in `{function}`: ")
            }
            [file, function, line, ..] if function == "unknown" => write!(f, "{file}:{line}: "),
            [file, function, line, ..] => write!(f, "{file}:{line}: in `{function}`: "),
            _ => Ok(()),
        }
    }
}

/// An array that may be null if it is empty.
///
/// # Safety
///
/// Unless `start` is null, it must have `count` elements for `'a`.
pub(crate) unsafe fn array<'a, T>(start: *const T, count: usize) -> &'a [T] {
    // SAFETY: the caller's promise.
    if start.is_null() { &[] } else { unsafe { slice::from_raw_parts(start, count) } }
}
