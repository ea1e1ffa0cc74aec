//! Programs and their symbols.
#![allow(unsafe_code)]

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::ffi::{CStr, c_void};
use std::slice;

use offload::{Buffer, Kernel, Untyped, unmanaged};
use offload_core::sync::{Mutex, rank};

use super::memory::ADDRESSES;
use crate::error::{Error, Result, refuse_if};
use crate::machine::{self, Device};
use crate::table::{Ref, Table};
use crate::types::{
    DeviceHandle, Errc, ProgramHandle, ProgramHandleKind, SymbolHandle, SymbolHandleKind,
    SymbolKind, SymbolProperties,
};

static PROGRAMS: Table<ProgramHandleKind, Program> = Table::new();
pub(super) static SYMBOLS: Table<SymbolHandleKind, Symbol> = Table::new();

struct Program {
    device: &'static Device,
    runtime: unmanaged::Program,
    symbols: Mutex<HashMap<Identity, SymbolHandle>, { rank::SYMBOLS }>,
}

/// A Rust item has two names, which give one symbol.
#[derive(PartialEq, Eq, Hash)]
enum Identity {
    Kernel(String),
    Variable(usize),
}

pub(crate) struct Symbol {
    pub(super) device: &'static Device,
    item: Item,
}

enum Item {
    Kernel(Kernel<Untyped>),
    Variable(Buffer<u8>),
}

/// # Safety
///
/// The code must be readable, have valid instructions, and have constructors that are sound to run.
pub(crate) unsafe fn create_program(
    device: DeviceHandle,
    code: *const c_void,
    size: usize,
) -> Result<ProgramHandle> {
    let device = machine::device(device)?;
    // SAFETY: the caller's promise. The program's symbols are destroyed before its code is.
    let runtime = unsafe { unmanaged::Program::load(device.runtime(), bytes(code, size)?) };
    let runtime = runtime.map_err(|error| match error.kind() {
        // The device takes no foreign code, and this is not an image.
        offload::ErrorKind::Unsupported => Error::new(Errc::InvalidBinary, error),
        _ => error.into(),
    })?;
    device.note_use();
    PROGRAMS.insert(Program { device, runtime, symbols: Mutex::default() })
}

/// # Safety
///
/// The code must be readable.
pub(crate) unsafe fn is_valid_binary(
    device: DeviceHandle,
    code: *const c_void,
    size: usize,
) -> Result<bool> {
    let device = machine::device(device)?;
    // SAFETY: the caller's promise.
    Ok(unmanaged::Program::suits(device.runtime(), unsafe { bytes(code, size) }?)?)
}

/// # Safety
///
/// `start` must be readable for `size` bytes, if an object can be that large.
unsafe fn bytes<'a>(start: *const c_void, size: usize) -> Result<&'a [u8]> {
    refuse_if(size > isize::MAX as usize, Errc::InvalidSize, "ProgDataSize is a negative number")?;
    // SAFETY: the caller's promise.
    Ok(unsafe { slice::from_raw_parts(start.cast(), size) })
}

pub(crate) fn destroy_program(program: ProgramHandle) -> Result<()> {
    PROGRAMS.remove(program).map(drop)
}

pub(super) fn destroy_programs() {
    PROGRAMS.clear();
}

impl Drop for Program {
    /// Once its symbols are gone no launch can be on its way, so the code outlasts them all.
    fn drop(&mut self) {
        for (identity, symbol) in self.symbols.get_mut().drain() {
            if let Identity::Variable(start) = identity {
                ADDRESSES.remove_variable(start);
            }
            drop(SYMBOLS.remove(symbol));
        }
    }
}

pub(crate) fn get_symbol(
    program: ProgramHandle,
    name: &CStr,
    kind: SymbolKind,
) -> Result<SymbolHandle> {
    let Program { device, runtime, symbols } = &*PROGRAMS.get(program)?;
    let name = name.to_string_lossy();
    let (identity, item) = match kind {
        SymbolKind::Kernel => {
            let kernel = runtime.kernel(&name)?;
            (Identity::Kernel(kernel.name().into()), Item::Kernel(kernel))
        }
        SymbolKind::GlobalVariable => {
            // SAFETY: only its address and its size are used.
            let variable = unsafe { runtime.global::<u8>(&name) }?;
            (Identity::Variable(variable.as_ptr().addr()), Item::Variable(variable))
        }
    };
    match symbols.lock().entry(identity) {
        Entry::Occupied(known) => Ok(*known.get()),
        Entry::Vacant(new) => {
            let range = match &item {
                Item::Variable(it) if !it.is_empty() => Some((it.as_ptr().addr(), it.len())),
                _ => None,
            };
            let handle = *new.insert(SYMBOLS.insert(Symbol { device, item })?);
            if let Some((start, size)) = range {
                ADDRESSES.add_variable(device, start..start + size, runtime.is_read_only(&name));
            }
            Ok(handle)
        }
    }
}

pub(crate) fn symbol_properties(
    symbol: SymbolHandle,
) -> Result<Ref<'static, impl SymbolProperties>> {
    SYMBOLS.get(symbol)
}

impl Symbol {
    #[inline]
    pub(super) fn kernel(&self) -> Result<&Kernel<Untyped>> {
        match &self.item {
            Item::Kernel(kernel) => Ok(kernel),
            Item::Variable(_) => {
                Err(Error::new(Errc::SymbolKind, "the symbol is a variable, not a kernel"))
            }
        }
    }

    fn variable(&self) -> Result<&Buffer<u8>> {
        match &self.item {
            Item::Variable(variable) => Ok(variable),
            Item::Kernel(kernel) => {
                let name = kernel.name();
                Err(Error::new(
                    Errc::SymbolKind,
                    format_args!("`{name}` is a kernel, not a variable"),
                ))
            }
        }
    }
}

impl SymbolProperties for Symbol {
    fn kind(&self) -> Result<SymbolKind> {
        Ok(match self.item {
            Item::Kernel(_) => SymbolKind::Kernel,
            Item::Variable(_) => SymbolKind::GlobalVariable,
        })
    }

    fn global_variable_address(&self) -> Result<*mut c_void> {
        Ok(self.variable()?.as_ptr().cast())
    }

    fn global_variable_size(&self) -> Result<usize> {
        Ok(self.variable()?.len())
    }
}
