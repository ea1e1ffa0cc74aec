//! What functions and global variables have in common, and the variables themselves.

use llvm_sys::{LLVMDLLStorageClass, LLVMLinkage, LLVMVisibility};

use super::{Module, Type, Value, c_string, copy_c_text};

/// A function, a variable or an alias.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Global(pub(crate) Value);

impl Global {
    pub(crate) fn is_declaration(self) -> bool {
        llvm!(core.LLVMIsDeclaration(self.0.0)) != 0
    }

    /// The type of what the global holds.
    pub(crate) fn value_type(self) -> Type {
        Type(llvm!(core.LLVMGlobalGetValueType(self.0.0)))
    }

    /// Makes a definition private to its module, free to be dropped when nothing uses it.
    pub(crate) fn internalise(self) {
        self.link_as(LLVMLinkage::LLVMInternalLinkage);
    }

    pub(crate) fn export(self) {
        self.link_as(LLVMLinkage::LLVMExternalLinkage);
    }

    pub(crate) fn is_exported(self) -> bool {
        llvm!(core.LLVMGetLinkage(self.0.0)) == LLVMLinkage::LLVMExternalLinkage
    }

    pub(crate) fn is_internal(self) -> bool {
        use LLVMLinkage::{LLVMInternalLinkage, LLVMPrivateLinkage};
        matches!(llvm!(core.LLVMGetLinkage(self.0.0)), LLVMInternalLinkage | LLVMPrivateLinkage)
    }

    /// Says that an exported definition is the one that its own module uses.
    pub(crate) fn protect(self) {
        llvm!(core.LLVMSetVisibility(self.0.0, LLVMVisibility::LLVMProtectedVisibility));
    }

    /// Lets a definition be linked only if it is used, and only once. It keeps its section.
    pub(super) fn link_on_demand(self) {
        self.set_linkage(LLVMLinkage::LLVMLinkOnceODRLinkage);
    }

    /// Exports a definition to the other objects of one library, and no further.
    pub(crate) fn hide(self) {
        self.export();
        llvm!(core.LLVMSetVisibility(self.0.0, LLVMVisibility::LLVMHiddenVisibility));
    }

    /// Has the linker keep only the first of the definitions that objects have of this.
    pub(crate) fn merge_with_namesakes(self, module: &Module) {
        let name = c_string(&self.0.name());
        let group = llvm!(comdat.LLVMGetOrInsertComdat(module.raw, name.as_ptr()));
        llvm!(comdat.LLVMSetComdat(self.0.0, group));
    }

    pub(crate) fn section(self) -> String {
        copy_c_text(llvm!(core.LLVMGetSection(self.0.0)))
    }

    fn link_as(self, linkage: LLVMLinkage) {
        self.set_linkage(linkage);
        if self.is_object() {
            llvm!(core.LLVMSetSection(self.0.0, super::UNNAMED));
        }
    }

    fn set_linkage(self, linkage: LLVMLinkage) {
        let raw = self.0.0;
        llvm!(core.LLVMSetVisibility(raw, LLVMVisibility::LLVMDefaultVisibility));
        llvm!(core.LLVMSetDLLStorageClass(raw, LLVMDLLStorageClass::LLVMDefaultStorageClass));
        llvm!(core.LLVMSetLinkage(raw, linkage));
        if self.is_object() {
            llvm!(comdat.LLVMSetComdat(raw, std::ptr::null_mut()));
        }
    }

    /// An alias has no section and no group, and LLVM would write past its end.
    fn is_object(self) -> bool {
        self.0.as_function().is_some() || self.0.as_variable().is_some()
    }

    pub(crate) fn initialiser(self) -> Option<Value> {
        Value::new(llvm!(core.LLVMGetInitializer(self.0.0)))
    }

    /// It must have the variable's type.
    pub(crate) fn set_initialiser(self, contents: Value) {
        llvm!(core.LLVMSetInitializer(self.0.0, contents.0));
    }

    pub(crate) fn is_read_only(self) -> bool {
        llvm!(core.LLVMIsGlobalConstant(self.0.0)) != 0
    }

    pub(crate) fn set_read_only(self, read_only: bool) {
        llvm!(core.LLVMSetGlobalConstant(self.0.0, read_only.into()));
    }

    pub(crate) fn is_thread_local(self) -> bool {
        llvm!(core.LLVMIsThreadLocal(self.0.0)) != 0
    }

    /// Stops LLVM from assuming that the variable starts with its initialiser.
    pub(crate) fn set_externally_initialised(self) {
        llvm!(core.LLVMSetExternallyInitialized(self.0.0, 1));
    }

    pub(crate) fn is_externally_initialised(self) -> bool {
        llvm!(core.LLVMIsExternallyInitialized(self.0.0)) != 0
    }

    /// What an alias stands for.
    pub(crate) fn aliasee(self) -> Value {
        Value(llvm!(core.LLVMAliasGetAliasee(self.0.0)))
    }

    pub(crate) fn erase_variable(self) {
        llvm!(core.LLVMDeleteGlobal(self.0.0));
    }
}
