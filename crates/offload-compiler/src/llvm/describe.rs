//! Making source locations, for a front end that has no compiler's debug information and for a target's line tables.

use std::ptr::null_mut;

use llvm_sys::debuginfo::{LLVMDWARFEmissionKind, LLVMDWARFSourceLanguage};
use llvm_sys::prelude::{LLVMDIBuilderRef, LLVMMetadataRef};

use super::{Builder, Function, Module, UNNAMED, Value};

/// A function, or a block of one.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Scope(pub(super) LLVMMetadataRef);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Location(pub(super) LLVMMetadataRef);

/// A module's debug information. It is complete once this is dropped.
pub(crate) struct DebugInfo<'m> {
    pub(super) raw: LLVMDIBuilderRef,
    pub(crate) module: &'m Module,
    main_file: LLVMMetadataRef,
}

impl<'m> DebugInfo<'m> {
    /// Adds to what a front end has described, and so cannot [`describe`](Self::describe) a function.
    pub(crate) fn extending(module: &'m Module) -> Self {
        Self {
            raw: llvm!(debuginfo.LLVMCreateDIBuilder(module.raw)),
            module,
            main_file: null_mut(),
        }
    }

    /// Starts line tables.
    pub(crate) fn new(module: &'m Module, path: &str) -> Self {
        const FLAG: &str = "Debug Info Version";
        if !module.has_flag(FLAG) {
            module.add_flag(FLAG, llvm!(debuginfo.LLVMDebugMetadataVersion()));
        }
        let raw = llvm!(debuginfo.LLVMCreateDIBuilder(module.raw));
        let (main_file, none) = (file(raw, path), UNNAMED);
        let language = LLVMDWARFSourceLanguage::LLVMDWARFSourceLanguageC;
        let kind = LLVMDWARFEmissionKind::LLVMDWARFEmissionKindLineTablesOnly;
        llvm!(debuginfo.LLVMDIBuilderCreateCompileUnit(
            raw, language, main_file, none, 0, 0, none, 0, 0, none, 0, kind, 0, 0, 0, none, 0,
            none, 0
        ));
        Self { raw, module, main_file }
    }

    /// Gives a function its name, and its line in the main file.
    pub(crate) fn describe(&self, function: Function, name: &str, line: u32) -> Scope {
        let (raw, file, start, len) = (self.raw, self.main_file, name.as_ptr().cast(), name.len());
        let ty = llvm!(debuginfo.LLVMDIBuilderCreateSubroutineType(raw, file, null_mut(), 0, 0));
        let scope = llvm!(debuginfo.LLVMDIBuilderCreateFunction(
            raw, file, start, len, UNNAMED, 0, file, line, ty, 0, 1, line, 0, 0
        ));
        function.set_scope(Some(Scope(scope)));
        Scope(scope)
    }

    /// The part of a function that is from another file.
    pub(crate) fn in_file(&self, function: Scope, path: &str) -> Scope {
        Scope(llvm!(debuginfo.LLVMDIBuilderCreateLexicalBlockFile(
            self.raw,
            function.0,
            file(self.raw, path),
            0
        )))
    }

    pub(crate) fn location(
        &self,
        scope: Scope,
        line: u32,
        column: u32,
        inlined_at: Option<Location>,
    ) -> Location {
        let (cx, caller) = (self.module.cx.0, inlined_at.map_or(null_mut(), |it| it.0));
        Location(llvm!(
            debuginfo.LLVMDIBuilderCreateDebugLocation(cx, line, column, scope.0, caller)
        ))
    }
}

fn file(builder: LLVMDIBuilderRef, path: &str) -> LLVMMetadataRef {
    llvm!(debuginfo.LLVMDIBuilderCreateFile(builder, path.as_ptr().cast(), path.len(), UNNAMED, 0))
}

impl Drop for DebugInfo<'_> {
    fn drop(&mut self) {
        llvm!(debuginfo.LLVMDIBuilderFinalize(self.raw));
        llvm!(debuginfo.LLVMDisposeDIBuilder(self.raw));
    }
}

impl Builder<'_> {
    /// Gives what follows this source location.
    pub(crate) fn locate(&self, location: Location) {
        llvm!(core.LLVMSetCurrentDebugLocation2(self.raw, location.0));
    }
}

impl Value {
    /// Gives an instruction its source location.
    pub(crate) fn locate(self, location: Location) {
        llvm!(debuginfo.LLVMInstructionSetDebugLoc(self.0, location.0));
    }
}
