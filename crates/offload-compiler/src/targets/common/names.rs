//! Giving each function of a kernel the kernel's own name, which a profiler then shows.
//!
//! LLVM wants names that differ, and would take a kernel `floor` for the C library's function. So until the code is linked,
//! each name goes on after a mark.

use object::{Object, ObjectSection};

use crate::llvm::Function;

/// No name has it, and in UTF-8 it is part of no other character.
const MARK: u8 = 0x1f;

pub(crate) fn give(function: Function, name: &str) {
    function.0.set_name(&format!("{name}{}", char::from(MARK)));
}

/// What a symbol will be.
pub(crate) fn shown(symbol: &str) -> &str {
    symbol.split(char::from(MARK)).next().unwrap_or(symbol)
}

/// Ends each symbol of a shared object at its mark.
pub(crate) fn reveal(mut code: Vec<u8>) -> Vec<u8> {
    let file = object::File::parse(&*code).ok();
    let names = file.and_then(|file| file.section_by_name(".strtab")?.file_range());
    let (start, len) = names.unwrap_or_default();
    let names = &mut code[start as usize..][..len as usize];
    names.iter_mut().filter(|byte| **byte == MARK).for_each(|byte| *byte = 0);
    code
}
