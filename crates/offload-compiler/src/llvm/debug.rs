//! Reading source locations from debug information.

use llvm_sys::debuginfo::LLVMMetadataKind;
use llvm_sys::prelude::LLVMMetadataRef;

use super::library::Symbol;
use super::{Context, Function, Location, Value, copy_text};
use crate::error::Frame;

/// The places of a scope's parent and name among its operands.
pub(super) const PARENT: u32 = 1;
pub(super) const NAME: u32 = 2;

/// A source file, as one module's debug information has it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct File(LLVMMetadataRef);

impl File {
    pub(super) fn of(scope: LLVMMetadataRef) -> Self {
        Self(llvm!(debuginfo.LLVMDIScopeGetFile(scope)))
    }

    /// Its name, and what that starts from if it is relative.
    pub(crate) fn name_and_directory(self) -> (String, String) {
        if self.0.is_null() {
            return Default::default();
        }
        let (mut name_len, mut directory_len) = (0, 0);
        let name = llvm!(debuginfo.LLVMDIFileGetFilename(self.0, &raw mut name_len));
        let directory = llvm!(debuginfo.LLVMDIFileGetDirectory(self.0, &raw mut directory_len));
        (copy_text(name, name_len as usize), copy_text(directory, directory_len as usize))
    }
}

/// A line and a column in a file.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Spot {
    pub(crate) file: File,
    pub(crate) line: u32,
    pub(crate) column: u32,
}

impl Function {
    /// The file that defines it, if that is known.
    pub(crate) fn file(self) -> Option<File> {
        self.scope().map(|scope| File::of(scope.0))
    }
}

pub(super) fn kind_of(node: LLVMMetadataRef) -> u32 {
    static GET_KIND: Symbol = Symbol::new("LLVMGetMetadataKind");
    GET_KIND.call_for_enum(node)
}

impl Value {
    /// The places of its [frames](Self::frames), which are much quicker to read.
    pub(crate) fn spots(self) -> impl Iterator<Item = Spot> {
        self.location().into_iter().flat_map(Location::chain).map(|it| Spot {
            file: File::of(it.scope().0),
            line: it.line(),
            column: it.column(),
        })
    }

    /// Where an instruction is in the source, and then each call that it was inlined through.
    pub(crate) fn frames(self) -> Vec<Frame> {
        let (cx, chain) =
            (self.ty().context(), self.location().into_iter().flat_map(Location::chain));
        chain
            .map(|it| Frame { line: it.line(), column: it.column(), ..it.scope().frame(cx) })
            .collect()
    }
}

/// The name of the function around `scope`, after those of its modules.
pub(super) fn function_path(cx: Context, mut scope: LLVMMetadataRef) -> String {
    const NAMED: [u32; 3] = [
        LLVMMetadataKind::LLVMDISubprogramMetadataKind as u32,
        LLVMMetadataKind::LLVMDINamespaceMetadataKind as u32,
        LLVMMetadataKind::LLVMDICompositeTypeMetadataKind as u32,
    ];
    const BLOCKS: [u32; 2] = [
        LLVMMetadataKind::LLVMDILexicalBlockMetadataKind as u32,
        LLVMMetadataKind::LLVMDILexicalBlockFileMetadataKind as u32,
    ];

    let mut names = Vec::new();
    loop {
        let kind = kind_of(scope);
        if !NAMED.contains(&kind) && !BLOCKS.contains(&kind) {
            break;
        }
        let node = llvm!(core.LLVMMetadataAsValue(cx.0, scope));
        let count = llvm!(core.LLVMGetMDNodeNumOperands(node));
        let mut operands = vec![std::ptr::null_mut(); count as usize];
        llvm!(core.LLVMGetMDNodeOperands(node, operands.as_mut_ptr()));
        let operand = |index: u32| operands.get(index as usize).copied().and_then(Value::new);
        if let Some(name) = operand(NAME).filter(|_| NAMED.contains(&kind)) {
            let mut len = 0;
            let start = llvm!(core.LLVMGetMDString(name.0, &raw mut len));
            names.push(copy_text(start, len as usize));
        }
        let Some(parent) = operand(PARENT) else { break };
        scope = llvm!(core.LLVMValueAsMetadata(parent.0));
    }
    names.retain(|name| !name.starts_with("{impl"));
    names.reverse();
    names.join("::")
}
