//! Reading only what is needed of a module's bitcode.

use std::ptr::null_mut;

use llvm_sys::prelude::LLVMModuleRef;

use super::{Module, UNNAMED};
use crate::error::Error;

impl Module {
    /// The symbols that some bitcode defines. No function's body is read.
    pub(crate) fn symbols_in(bitcode: &[u8]) -> Result<Vec<String>, Error> {
        let mut module = Self::only_context();
        module.raw = module.open_beside(bitcode)?;
        let defined = module.globals().into_iter().filter(|global| !global.is_declaration());
        Ok(defined.map(|global| global.0.name()).collect())
    }

    /// Links what this module declares and `bitcode` defines, and all that that reaches there.
    ///
    /// A definition that has one name in two modules comes once. It is dropped when nothing uses it.
    pub(crate) fn link_needed(&mut self, bitcode: &[u8]) -> Result<(), Error> {
        let other = self.open_beside(bitcode)?;
        self.looking_at(other, |other| {
            other.clear_assembly();
            for global in other.globals().into_iter().filter(|global| !global.is_declaration()) {
                let name = global.0.name();
                if name.starts_with("llvm.") {
                    global.erase_variable();
                } else if !global.is_internal() || name.starts_with("_R") {
                    global.link_on_demand();
                }
            }
        });
        self.absorb(other)
    }

    /// The result refers to `bitcode` until it is dropped.
    fn open_beside(&self, bitcode: &[u8]) -> Result<LLVMModuleRef, Error> {
        let start = bitcode.as_ptr().cast();
        let buffer =
            llvm!(core.LLVMCreateMemoryBufferWithMemoryRange(start, bitcode.len(), UNNAMED, 0));
        let mut module = null_mut();
        match llvm!(bit_reader.LLVMGetBitcodeModuleInContext2(self.cx.0, buffer, &raw mut module)) {
            0 => Ok(module),
            _ => Err(Error::Input(self.take_errors().unwrap_or_default())),
        }
    }
}
