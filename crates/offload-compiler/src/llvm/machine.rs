//! Code generators.

use std::ptr::null_mut;

use llvm_sys::target_machine::{
    LLVMCodeGenFileType, LLVMCodeGenOptLevel, LLVMCodeModel, LLVMRelocMode, LLVMTargetMachineRef,
};

use super::{Module, c_string, take_buffer, take_message};
use crate::error::Error;

#[derive(Clone, Copy)]
pub(crate) enum FileKind {
    Assembly,
    Object,
}

/// A code generator for one processor.
pub(crate) struct Machine(pub(super) LLVMTargetMachineRef);

impl Machine {
    pub(crate) fn new(triple: &str, cpu: &str, features: &str) -> Result<Self, Error> {
        Self::at_level(triple, cpu, features, LLVMCodeGenOptLevel::LLVMCodeGenLevelDefault)
    }

    /// One that works fast, and makes slow code.
    pub(crate) fn unoptimised(triple: &str, cpu: &str, features: &str) -> Result<Self, Error> {
        Self::at_level(triple, cpu, features, LLVMCodeGenOptLevel::LLVMCodeGenLevelNone)
    }

    fn at_level(
        triple: &str,
        cpu: &str,
        features: &str,
        level: LLVMCodeGenOptLevel,
    ) -> Result<Self, Error> {
        let (c_triple, cpu, features) = (c_string(triple), c_string(cpu), c_string(features));
        let (mut target, mut message) = (null_mut(), null_mut());
        let (found, why) = (&raw mut target, &raw mut message);
        if llvm!(target_machine.LLVMGetTargetFromTriple(c_triple.as_ptr(), found, why)) != 0 {
            return Err(Error::Toolchain(format!(
                "this LLVM library has no back end for `{triple}` ({}); leave that target out of \
                 OFFLOAD_TARGETS, or use a toolchain from rustup",
                take_message(message)
            )));
        }
        Ok(Self(llvm!(target_machine.LLVMCreateTargetMachine(
            target,
            c_triple.as_ptr(),
            cpu.as_ptr(),
            features.as_ptr(),
            level,
            LLVMRelocMode::LLVMRelocPIC,
            LLVMCodeModel::LLVMCodeModelDefault,
        ))))
    }

    /// Gives a module this machine's triple and data layout.
    pub(crate) fn adopt(&self, module: &Module) {
        let triple = llvm!(target_machine.LLVMGetTargetMachineTriple(self.0));
        llvm!(core.LLVMSetTarget(module.raw, triple.cast_const()));
        take_message(triple);
        let layout = llvm!(target_machine.LLVMCreateTargetDataLayout(self.0));
        llvm!(target.LLVMSetModuleDataLayout(module.raw, layout));
        llvm!(target.LLVMDisposeTargetData(layout));
    }

    /// Generates code. The error is what the back end reported.
    pub(crate) fn emit(&self, module: &Module, kind: FileKind) -> Result<Vec<u8>, String> {
        let kind = match kind {
            FileKind::Assembly => LLVMCodeGenFileType::LLVMAssemblyFile,
            FileKind::Object => LLVMCodeGenFileType::LLVMObjectFile,
        };
        let (mut buffer, mut message) = (null_mut(), null_mut());
        let failed = llvm!(target_machine.LLVMTargetMachineEmitToMemoryBuffer(
            self.0,
            module.raw,
            kind,
            &raw mut message,
            &raw mut buffer,
        ));
        if failed != 0 {
            return Err(take_message(message));
        }
        let code = take_buffer(buffer);
        module.take_errors().map_or(Ok(code), Err)
    }
}

impl Drop for Machine {
    fn drop(&mut self) {
        llvm!(target_machine.LLVMDisposeTargetMachine(self.0));
    }
}
