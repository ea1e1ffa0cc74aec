//! What is attached to instructions and functions.

use llvm_sys::prelude::LLVMMetadataRef;

use super::{Context, Function, Value};

const LOOP: &str = "llvm.loop";

impl Value {
    /// Drops what is attached to an instruction, except its source location.
    pub(crate) fn clear_metadata(self) {
        let mut count = 0;
        let entries =
            llvm!(core.LLVMInstructionGetAllMetadataOtherThanDebugLoc(self.0, &raw mut count));
        for index in 0..count as u32 {
            let kind = llvm!(core.LLVMValueMetadataEntriesGetKind(entries, index));
            // Despite the function's name, the location is among the entries.
            if kind != self.ty().context().metadata_kind("dbg") {
                llvm!(core.LLVMSetMetadata(self.0, kind, std::ptr::null_mut()));
            }
        }
        llvm!(core.LLVMDisposeValueMetadataEntries(entries));
    }

    pub(crate) fn remove_metadata(self, kind: &str) {
        let kind = self.ty().context().metadata_kind(kind);
        llvm!(core.LLVMSetMetadata(self.0, kind, std::ptr::null_mut()));
    }

    /// The label and the constants of a node that [`set_metadata`](Self::set_metadata) gave both.
    pub(crate) fn metadata(self, kind: &str) -> Option<(String, Vec<Value>)> {
        let kind = self.ty().context().metadata_kind(kind);
        let node = Value::new(llvm!(core.LLVMGetMetadata(self.0, kind)))?;
        let mut items = node.operands();
        let mut len = 0;
        let label = llvm!(core.LLVMGetMDString(items.remove(0).0, &raw mut len));
        Some((super::copy_text(label, len as usize), items))
    }

    /// Attaches a node of an optional label and then constants.
    pub(crate) fn set_metadata(self, kind: &str, label: Option<&str>, constants: &[Value]) {
        let cx = self.ty().context();
        let node = llvm!(core.LLVMMetadataAsValue(cx.0, node(cx, label, constants)));
        llvm!(core.LLVMSetMetadata(self.0, cx.metadata_kind(kind), node));
    }

    /// The name and the first value of each property of the loop that this branch closes.
    pub(crate) fn loop_properties(self) -> Vec<(String, Option<Value>)> {
        let kind = self.ty().context().metadata_kind(LOOP);
        let node = Value::new(llvm!(core.LLVMGetMetadata(self.0, kind)));
        let property = |item: Value| {
            let parts = parts_of(item);
            let mut len = 0;
            let name = llvm!(core.LLVMGetMDString(parts.first()?.0, &raw mut len));
            Some((super::copy_text(name, len as usize), parts.get(1).copied()))
        };
        node.map(parts_of).unwrap_or_default().into_iter().filter_map(property).collect()
    }

    /// Moves them here from another branch, if it has any.
    pub(crate) fn take_loop_properties(self, from: Value) {
        let kind = self.ty().context().metadata_kind(LOOP);
        if let Some(node) = Value::new(llvm!(core.LLVMGetMetadata(from.0, kind))) {
            llvm!(core.LLVMSetMetadata(self.0, kind, node.0));
            from.remove_metadata(LOOP);
        }
    }

    /// Leaves that loop with just these.
    pub(crate) fn set_loop_properties(self, properties: &[(&str, Option<Value>)]) {
        let cx = self.ty().context();
        // A loop's node starts with itself.
        let stand_in = llvm!(debuginfo.LLVMTemporaryMDNode(cx.0, std::ptr::null_mut(), 0));
        let nodes = properties.iter().map(|(name, value)| node(cx, Some(name), value.as_slice()));
        let mut items = Vec::from_iter([stand_in].into_iter().chain(nodes));
        let own = llvm!(core.LLVMMDNodeInContext2(cx.0, items.as_mut_ptr(), items.len()));
        llvm!(core.LLVMSetMetadata(
            self.0,
            cx.metadata_kind(LOOP),
            llvm!(core.LLVMMetadataAsValue(cx.0, own))
        ));
        llvm!(debuginfo.LLVMMetadataReplaceAllUsesWith(stand_in, own));
    }
}

impl Function {
    /// The constants of the node that is attached to it as `kind`.
    pub(crate) fn metadata(self, kind: &str) -> Option<Vec<Value>> {
        let (cx, mut count) = (self.context(), 0);
        let entries = llvm!(core.LLVMGlobalCopyAllMetadata(self.0.0, &raw mut count));
        let is_it = |&index: &u32| {
            llvm!(core.LLVMValueMetadataEntriesGetKind(entries, index)) == cx.metadata_kind(kind)
        };
        let node = (0..count as u32)
            .find(is_it)
            .map(|index| llvm!(core.LLVMValueMetadataEntriesGetMetadata(entries, index)));
        llvm!(core.LLVMDisposeValueMetadataEntries(entries));
        node.map(|node| parts_of(Value(llvm!(core.LLVMMetadataAsValue(cx.0, node)))))
    }
}

fn node(cx: Context, label: Option<&str>, constants: &[Value]) -> LLVMMetadataRef {
    let label = label
        .map(|text| llvm!(core.LLVMMDStringInContext2(cx.0, text.as_ptr().cast(), text.len())));
    let constants = constants.iter().map(|value| llvm!(core.LLVMValueAsMetadata(value.0)));
    let mut items: Vec<_> = label.into_iter().chain(constants).collect();
    llvm!(core.LLVMMDNodeInContext2(cx.0, items.as_mut_ptr(), items.len()))
}

/// What a node holds, but for empty places.
pub(super) fn parts_of(node: Value) -> Vec<Value> {
    let Some(node) = Value::new(llvm!(core.LLVMIsAMDNode(node.0))) else { return Vec::new() };
    let mut parts =
        vec![std::ptr::null_mut(); llvm!(core.LLVMGetMDNodeNumOperands(node.0)) as usize];
    llvm!(core.LLVMGetMDNodeOperands(node.0, parts.as_mut_ptr()));
    parts.into_iter().filter_map(Value::new).collect()
}
