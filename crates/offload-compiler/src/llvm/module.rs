//! Modules: reading, writing, searching and running passes.

use std::cell::RefCell;
use std::ffi::c_void;
use std::ptr::null_mut;
use std::rc::Rc;

use llvm_sys::analysis::LLVMVerifierFailureAction;
use llvm_sys::prelude::{LLVMDiagnosticInfoRef, LLVMModuleRef};
use llvm_sys::target::LLVMTargetDataRef;
use llvm_sys::{LLVMDiagnosticSeverity, LLVMModuleFlagBehavior};

use super::{
    Context, Function, Global, Machine, Type, UNNAMED, Value, c_string, copy_c_text, linked_list,
    take_buffer, take_message, types,
};
use crate::error::Error;

type Errors = RefCell<Vec<String>>;

/// A module and the context that it lives in.
pub(crate) struct Module {
    pub(super) raw: LLVMModuleRef,
    pub(crate) cx: Context,
    errors: Rc<Errors>,
}

/// Keeps LLVM's errors, on which its default handler would end the process.
extern "C" fn keep_error(diagnostic: LLVMDiagnosticInfoRef, errors: *mut c_void) {
    if llvm!(core.LLVMGetDiagInfoSeverity(diagnostic)) == LLVMDiagnosticSeverity::LLVMDSError {
        let text = take_message(llvm!(core.LLVMGetDiagInfoDescription(diagnostic)));
        // SAFETY: the pointer is to the module's list, which outlives its context.
        unsafe { &*errors.cast::<Errors>() }.borrow_mut().push(text);
    }
}

impl Module {
    /// Reads bitcode or textual IR.
    pub(crate) fn parse(ir: &[u8]) -> Result<Self, Error> {
        let mut module = Self::only_context();
        module.raw = module.parse_beside(ir).map_err(Error::Input)?;
        Ok(module)
    }

    pub(super) fn only_context() -> Self {
        let cx = Context(llvm!(core.LLVMContextCreate()));
        let errors = Rc::<Errors>::default();
        let list = Rc::as_ptr(&errors).cast_mut().cast::<c_void>();
        let handler: llvm_sys::LLVMDiagnosticHandler = Some(keep_error);
        llvm!(core.LLVMContextSetDiagnosticHandler(cx.0, handler, list));
        Self { raw: null_mut(), cx, errors }
    }

    fn parse_beside(&self, ir: &[u8]) -> Result<LLVMModuleRef, String> {
        let start = ir.as_ptr().cast();
        let buffer =
            llvm!(core.LLVMCreateMemoryBufferWithMemoryRangeCopy(start, ir.len(), UNNAMED));
        let (mut module, mut message) = (null_mut(), null_mut());
        let (parsed, why) = (&raw mut module, &raw mut message);
        let failed = llvm!(ir_reader.LLVMParseIRInContext2(self.cx.0, buffer, parsed, why));
        llvm!(core.LLVMDisposeMemoryBuffer(buffer));
        if failed != 0 { Err(take_message(message)) } else { Ok(module) }
    }

    /// Adds the functions of some textual IR. Those that are `linkonce_odr` come only if used.
    pub(crate) fn link_text(&self, ir: &str) -> Result<(), Error> {
        self.link(ir.as_bytes())
    }

    /// The same, for text or bitcode.
    pub(crate) fn link(&self, ir: &[u8]) -> Result<(), Error> {
        let other = self.parse_beside(ir).map_err(Error::Internal)?;
        llvm!(target.LLVMSetModuleDataLayout(other, self.layout()));
        self.absorb(other)
    }

    pub(super) fn absorb(&self, other: LLVMModuleRef) -> Result<(), Error> {
        if llvm!(linker.LLVMLinkModules2(self.raw, other)) != 0 {
            return Err(Error::Internal(self.take_errors().unwrap_or_default()));
        }
        Ok(())
    }

    pub(super) fn take_errors(&self) -> Option<String> {
        let errors = self.errors.take();
        (!errors.is_empty()).then(|| errors.join("\n"))
    }

    pub(crate) fn to_bitcode(&self) -> Vec<u8> {
        take_buffer(llvm!(bit_writer.LLVMWriteBitcodeToMemoryBuffer(self.raw)))
    }

    pub(crate) fn to_text(&self) -> String {
        take_message(llvm!(core.LLVMPrintModuleToString(self.raw)))
    }

    /// Gives `read` a copy, which it may change.
    pub(crate) fn with_copy<T>(&mut self, read: impl FnOnce(&Self) -> T) -> T {
        let copy = llvm!(core.LLVMCloneModule(self.raw));
        let result = self.looking_at(copy, read);
        llvm!(core.LLVMDisposeModule(copy));
        result
    }

    /// Has `self` stand for another module of its context while `read` runs.
    pub(super) fn looking_at<T>(
        &mut self,
        other: LLVMModuleRef,
        read: impl FnOnce(&Self) -> T,
    ) -> T {
        let own = std::mem::replace(&mut self.raw, other);
        let result = read(self);
        self.raw = own;
        result
    }

    /// Runs LLVM's verifier. `stage` says what last changed the module.
    pub(crate) fn verify(&self, stage: &str) -> Result<(), Error> {
        let (action, mut message) = (LLVMVerifierFailureAction::LLVMReturnStatusAction, null_mut());
        let broken = llvm!(analysis.LLVMVerifyModule(self.raw, action, &raw mut message));
        let message = take_message(message);
        if broken != 0 {
            let start = String::from_iter(message.split_inclusive('\n').take(20));
            Err(Error::Internal(format!("bad IR after {stage}: {start}")))
        } else {
            Ok(())
        }
    }

    /// Runs a pipeline, written as for `opt -passes`.
    pub(crate) fn run(&self, passes: &str, machine: Option<&Machine>) -> Result<(), Error> {
        self.run_pipeline(None, passes, machine)
    }

    /// Runs a pipeline of function passes on one function.
    pub(crate) fn run_on(&self, function: Function, passes: &str) -> Result<(), Error> {
        self.run_pipeline(Some(function), passes, None)
    }

    /// The same, with what a machine's instructions cost.
    pub(crate) fn run_for(
        &self,
        function: Function,
        passes: &str,
        machine: &Machine,
    ) -> Result<(), Error> {
        self.run_pipeline(Some(function), passes, Some(machine))
    }

    fn run_pipeline(
        &self,
        only: Option<Function>,
        passes: &str,
        machine: Option<&Machine>,
    ) -> Result<(), Error> {
        let passes = c_string(passes);
        let (passes, machine) = (passes.as_ptr(), machine.map_or(null_mut(), |machine| machine.0));
        let options = llvm!(transforms::pass_builder.LLVMCreatePassBuilderOptions());
        let error = match only {
            Some(Function(Value(f))) => {
                llvm!(transforms::pass_builder.LLVMRunPassesOnFunction(f, passes, machine, options))
            }
            None => {
                llvm!(transforms::pass_builder.LLVMRunPasses(self.raw, passes, machine, options))
            }
        };
        llvm!(transforms::pass_builder.LLVMDisposePassBuilderOptions(options));
        if error.is_null() {
            return Ok(());
        }
        let message = llvm!(error.LLVMGetErrorMessage(error));
        let text = copy_c_text(message);
        llvm!(error.LLVMDisposeErrorMessage(message));
        Err(Error::Internal(text))
    }

    pub(crate) fn strip_debug_info(&self) {
        llvm!(debuginfo.LLVMStripModuleDebugInfo(self.raw));
    }

    pub(crate) fn source_name(&self) -> String {
        let mut len = 0;
        let start = llvm!(core.LLVMGetSourceFileName(self.raw, &raw mut len));
        super::copy_text(start, len)
    }

    pub(crate) fn set_source_name(&self, name: &str) {
        llvm!(core.LLVMSetSourceFileName(self.raw, name.as_ptr().cast(), name.len()));
    }

    /// The assembly that stands outside any function.
    pub(crate) fn assembly(&self) -> String {
        let mut len = 0;
        let start = llvm!(core.LLVMGetModuleInlineAsm(self.raw, &raw mut len));
        super::copy_text(start, len)
    }

    /// Drops what `global_asm!` left.
    pub(crate) fn clear_assembly(&self) {
        llvm!(core.LLVMSetModuleInlineAsm2(self.raw, UNNAMED, 0));
    }

    pub(crate) fn has_flag(&self, key: &str) -> bool {
        !llvm!(core.LLVMGetModuleFlag(self.raw, key.as_ptr().cast(), key.len())).is_null()
    }

    pub(crate) fn add_flag(&self, key: &str, value: u32) {
        let behaviour = LLVMModuleFlagBehavior::LLVMModuleFlagBehaviorWarning;
        let value = llvm!(core.LLVMValueAsMetadata(self.cx.i32(value).0));
        llvm!(core.LLVMAddModuleFlag(self.raw, behaviour, key.as_ptr().cast(), key.len(), value));
    }

    pub(crate) fn functions(&self) -> Vec<Function> {
        let first = llvm!(core.LLVMGetFirstFunction(self.raw));
        linked_list(first, |item| llvm!(core.LLVMGetNextFunction(item)))
            .map(|item| Function(Value(item)))
            .collect()
    }

    /// The functions that have a body.
    pub(crate) fn definitions(&self) -> Vec<Function> {
        self.functions().into_iter().filter(|function| function.has_body()).collect()
    }

    pub(crate) fn variables(&self) -> Vec<Global> {
        let first = llvm!(core.LLVMGetFirstGlobal(self.raw));
        linked_list(first, |item| llvm!(core.LLVMGetNextGlobal(item)))
            .map(|item| Global(Value(item)))
            .collect()
    }

    /// Its functions, variables and aliases.
    pub(crate) fn globals(&self) -> Vec<Global> {
        let functions = self.functions().into_iter().map(Function::global);
        functions.chain(self.variables()).chain(self.aliases()).collect()
    }

    pub(crate) fn aliases(&self) -> Vec<Global> {
        let first = llvm!(core.LLVMGetFirstGlobalAlias(self.raw));
        linked_list(first, |item| llvm!(core.LLVMGetNextGlobalAlias(item)))
            .map(|item| Global(Value(item)))
            .collect()
    }

    pub(crate) fn function(&self, name: &str) -> Option<Function> {
        let (start, len) = (name.as_ptr().cast(), name.len());
        Value::new(llvm!(core.LLVMGetNamedFunctionWithLength(self.raw, start, len))).map(Function)
    }

    pub(crate) fn variable(&self, name: &str) -> Option<Global> {
        let (start, len) = (name.as_ptr().cast(), name.len());
        Value::new(llvm!(core.LLVMGetNamedGlobalWithLength(self.raw, start, len))).map(Global)
    }

    /// The direct calls of the function with this name, if there is one.
    pub(crate) fn calls_to(&self, name: &str) -> Vec<Value> {
        self.function(name).map(Function::calls).unwrap_or_default()
    }

    /// Adds a function. LLVM changes the name if it is taken.
    pub(crate) fn add_function(&self, name: &str, signature: Type) -> Function {
        Function(Value(llvm!(core.LLVMAddFunction(self.raw, c_string(name).as_ptr(), signature.0))))
    }

    /// Finds or adds a function.
    pub(crate) fn declare(&self, name: &str, signature: Type) -> Function {
        self.function(name).unwrap_or_else(|| self.add_function(name, signature))
    }

    /// Declares `llvm.{name}` for the types that it is overloaded on.
    pub(crate) fn intrinsic(&self, name: &str, overloads: &[Type]) -> Function {
        let name = format!("llvm.{name}");
        let id = llvm!(core.LLVMLookupIntrinsicID(name.as_ptr().cast(), name.len()));
        assert_ne!(id, 0, "this LLVM has no `{name}`");
        let (start, count) = (types::raw(overloads), overloads.len());
        Function(Value(llvm!(core.LLVMGetIntrinsicDeclaration(self.raw, id, start, count))))
    }

    pub(crate) fn add_variable(&self, name: &str, initial: Value, address_space: u32) -> Global {
        let variable = self.declare_variable_in(name, initial.ty(), address_space);
        llvm!(core.LLVMSetInitializer(variable.0.0, initial.0));
        variable
    }

    /// Adds a variable that is defined elsewhere.
    pub(crate) fn declare_variable(&self, name: &str, ty: Type) -> Global {
        self.declare_variable_in(name, ty, 0)
    }

    pub(crate) fn declare_variable_in(&self, name: &str, ty: Type, address_space: u32) -> Global {
        let name = c_string(name);
        Global(Value(llvm!(core.LLVMAddGlobalInAddressSpace(
            self.raw,
            ty.0,
            name.as_ptr(),
            address_space
        ))))
    }

    pub(crate) fn set_layout(&self, layout: &str) {
        llvm!(core.LLVMSetDataLayout(self.raw, c_string(layout).as_ptr()));
    }

    fn layout(&self) -> LLVMTargetDataRef {
        llvm!(target.LLVMGetModuleDataLayout(self.raw))
    }

    /// The distance between neighbours in an array of this type.
    pub(crate) fn size_of(&self, ty: Type) -> u64 {
        llvm!(target.LLVMABISizeOfType(self.layout(), ty.0))
    }

    /// The bytes that a load or a store of this type touches.
    pub(crate) fn stored_size_of(&self, ty: Type) -> u64 {
        llvm!(target.LLVMStoreSizeOfType(self.layout(), ty.0))
    }

    pub(crate) fn align_of(&self, ty: Type) -> u64 {
        llvm!(target.LLVMABIAlignmentOfType(self.layout(), ty.0)).into()
    }

    pub(crate) fn bits_of(&self, ty: Type) -> u64 {
        llvm!(target.LLVMSizeOfTypeInBits(self.layout(), ty.0))
    }

    pub(crate) fn offset_of(&self, structure: Type, field: usize) -> u64 {
        llvm!(target.LLVMOffsetOfElement(self.layout(), structure.0, field as u32))
    }
}

impl Drop for Module {
    fn drop(&mut self) {
        // The context takes its modules with it.
        llvm!(core.LLVMContextDispose(self.cx.0));
    }
}
