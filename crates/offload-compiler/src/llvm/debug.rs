//! Reading source locations from debug information.

use llvm_sys::debuginfo::LLVMMetadataKind;
use llvm_sys::prelude::LLVMMetadataRef;

use super::library::Symbol;
use super::{Context, Value, copy_text};
use crate::error::Frame;

/// The places of a scope's parent and name among its operands.
const PARENT: usize = 1;
const NAME: usize = 2;

impl Value {
    /// Where an instruction is in the source, and then each call that it was inlined through.
    pub(crate) fn frames(self) -> Vec<Frame> {
        let cx = self.ty().context();
        let mut location = llvm!(debuginfo.LLVMInstructionGetDebugLoc(self.0));
        let mut frames = Vec::new();
        while !location.is_null() {
            let scope = llvm!(debuginfo.LLVMDILocationGetScope(location));
            let (file, directory) = file_and_directory(scope);
            frames.push(Frame {
                function: function_path(cx, scope),
                file,
                directory,
                line: llvm!(debuginfo.LLVMDILocationGetLine(location)),
                column: llvm!(debuginfo.LLVMDILocationGetColumn(location)),
            });
            location = llvm!(debuginfo.LLVMDILocationGetInlinedAt(location));
        }
        frames
    }
}

fn file_and_directory(scope: LLVMMetadataRef) -> (String, String) {
    let file = llvm!(debuginfo.LLVMDIScopeGetFile(scope));
    if file.is_null() {
        return Default::default();
    }
    let (mut name_len, mut directory_len) = (0, 0);
    let name = llvm!(debuginfo.LLVMDIFileGetFilename(file, &raw mut name_len));
    let directory = llvm!(debuginfo.LLVMDIFileGetDirectory(file, &raw mut directory_len));
    (copy_text(name, name_len as usize), copy_text(directory, directory_len as usize))
}

/// The name of the function around `scope`, after those of its modules.
fn function_path(cx: Context, mut scope: LLVMMetadataRef) -> String {
    static GET_KIND: Symbol = Symbol::new("LLVMGetMetadataKind");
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
        let kind = GET_KIND.call_for_enum(scope);
        if !NAMED.contains(&kind) && !BLOCKS.contains(&kind) {
            break;
        }
        let node = llvm!(core.LLVMMetadataAsValue(cx.0, scope));
        let count = llvm!(core.LLVMGetMDNodeNumOperands(node));
        let mut operands = vec![std::ptr::null_mut(); count as usize];
        llvm!(core.LLVMGetMDNodeOperands(node, operands.as_mut_ptr()));
        let operand = |index: usize| operands.get(index).copied().and_then(Value::new);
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
