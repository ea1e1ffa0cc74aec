//! What a debugger sees of a function: its scopes, the calls that it was inlined through, and its variables.

use std::ptr::null_mut;

use llvm_sys::debuginfo::{LLVMDIFlagArtificial, LLVMMetadataKind};
use llvm_sys::prelude::LLVMMetadataRef;

use super::debug::{File, NAME, PARENT, function_path, kind_of};
use super::debug_types::as_type;
use super::metadata::parts_of;
use super::{Context, DebugInfo, Function, Location, Scope, SourceType, UNNAMED, Value};
use crate::error::Frame;

/// The place of a function's symbol among its operands.
const SYMBOL: u32 = 3;

/// DWARF's number for that kind of type.
const UNSIGNED: u32 = 7;

fn known(node: LLVMMetadataRef) -> Option<LLVMMetadataRef> {
    (!node.is_null()).then_some(node)
}

fn as_value(cx: Context, node: LLVMMetadataRef) -> Value {
    Value(llvm!(core.LLVMMetadataAsValue(cx.0, node)))
}

/// A local variable or a parameter, as the source declares it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Variable(Value);

impl Variable {
    pub(super) fn new(cx: Context, node: LLVMMetadataRef) -> Self {
        Self(as_value(cx, node))
    }

    pub(super) fn raw(self) -> LLVMMetadataRef {
        llvm!(core.LLVMValueAsMetadata(self.0.0))
    }

    pub(crate) fn scope(self) -> Scope {
        Scope(llvm!(debuginfo.LLVMDIVariableGetScope(self.raw())))
    }

    pub(crate) fn ty(self) -> Option<SourceType> {
        parts_of(self.0).into_iter().find_map(as_type)
    }

    pub(crate) fn bytes(self) -> u64 {
        self.ty().map_or(0, |ty| ty.bits() / 8)
    }
}

impl Scope {
    /// The function that it is or is in.
    pub(crate) fn function(mut self, cx: Context) -> Self {
        while kind_of(self.0) != LLVMMetadataKind::LLVMDISubprogramMetadataKind as u32 {
            let parent = as_value(cx, self.0).operand(PARENT as usize);
            self = Self(llvm!(core.LLVMValueAsMetadata(parent.0)));
        }
        self
    }

    /// Its function and its file, with no line.
    pub(crate) fn frame(self, cx: Context) -> Frame {
        let (file, directory) = File::of(self.0).name_and_directory();
        Frame { function: function_path(cx, self.0), file, directory, line: 0, column: 0 }
    }
}

impl Location {
    pub(crate) fn scope(self) -> Scope {
        Scope(llvm!(debuginfo.LLVMDILocationGetScope(self.0)))
    }

    pub(crate) fn line(self) -> u32 {
        llvm!(debuginfo.LLVMDILocationGetLine(self.0))
    }

    pub(crate) fn column(self) -> u32 {
        llvm!(debuginfo.LLVMDILocationGetColumn(self.0))
    }

    /// The call that it was inlined through.
    pub(crate) fn caller(self) -> Option<Self> {
        known(llvm!(debuginfo.LLVMDILocationGetInlinedAt(self.0))).map(Self)
    }

    /// Itself, and then each call that it was inlined through.
    pub(crate) fn chain(self) -> impl Iterator<Item = Self> {
        std::iter::successors(Some(self), |it| it.caller())
    }
}

impl Value {
    pub(crate) fn location(self) -> Option<Location> {
        known(llvm!(debuginfo.LLVMInstructionGetDebugLoc(self.0))).map(Location)
    }
}

impl Function {
    pub(crate) fn scope(self) -> Option<Scope> {
        known(llvm!(debuginfo.LLVMGetSubprogram(self.0.0))).map(Scope)
    }

    /// With none, it has no debug information. Its instructions keep their locations, and may move to any other such function.
    pub(crate) fn set_scope(self, scope: Option<Scope>) {
        llvm!(debuginfo.LLVMSetSubprogram(self.0.0, scope.map_or(null_mut(), |it| it.0)));
    }
}

impl DebugInfo<'_> {
    /// Calls a function `name`, in these modules.
    pub(crate) fn rename(&self, function: Scope, modules: &[&str], name: &str) {
        let inside = |parent, module: &&str| {
            let (start, len) = (module.as_ptr().cast(), module.len());
            llvm!(debuginfo.LLVMDIBuilderCreateNameSpace(self.raw, parent, start, len, 0))
        };
        let (cx, parent) = (self.module.cx, modules.iter().fold(null_mut(), inside));
        let name = llvm!(core.LLVMMDStringInContext2(cx.0, name.as_ptr().cast(), name.len()));
        for (place, operand) in [(PARENT, parent), (NAME, name), (SYMBOL, null_mut())] {
            llvm!(core.LLVMReplaceMDNodeOperandWith(as_value(cx, function.0).0, place, operand));
        }
    }

    /// Declares a variable that the source does not have, with the fields `x`, `y` and `z`.
    pub(crate) fn index_variable(&self, function: Scope, name: &str) -> Variable {
        let (raw, none) = (self.raw, null_mut());
        let number =
            llvm!(debuginfo.LLVMDIBuilderCreateBasicType(raw, c"u32".as_ptr(), 3, 32, UNSIGNED, 0));
        let mut fields = [(c"x", 0), (c"y", 32), (c"z", 64)].map(|(name, bit)| {
            llvm!(debuginfo.LLVMDIBuilderCreateMemberType(
                raw,
                none,
                name.as_ptr(),
                1,
                none,
                0,
                32,
                32,
                bit,
                0,
                number
            ))
        });
        let (fields, ty_name) = (fields.as_mut_ptr(), c"Index".as_ptr());
        let ty = llvm!(debuginfo.LLVMDIBuilderCreateStructType(
            raw, none, ty_name, 5, none, 0, 96, 32, 0, none, fields, 3, 0, none, UNNAMED, 0
        ));
        let (start, len, flags) = (name.as_ptr().cast(), name.len(), LLVMDIFlagArtificial);
        let variable = llvm!(debuginfo.LLVMDIBuilderCreateAutoVariable(
            raw, function.0, start, len, none, 0, ty, 0, flags, 0
        ));
        Variable::new(self.module.cx, variable)
    }
}
