//! What all values have in common, and constants.

use llvm_sys::prelude::LLVMValueRef;

use super::{Function, Global, Type, copy_bytes, copy_text, linked_list, take_message};

#[repr(transparent)]
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Value(pub(super) LLVMValueRef);

impl Value {
    pub(super) fn raw(values: &[Value]) -> *mut LLVMValueRef {
        values.as_ptr().cast_mut().cast()
    }

    pub(super) fn new(raw: LLVMValueRef) -> Option<Self> {
        (!raw.is_null()).then_some(Self(raw))
    }

    /// A constant vector.
    pub(crate) fn vector(elements: &[Value]) -> Value {
        Value(llvm!(core.LLVMConstVector(Value::raw(elements), elements.len() as u32)))
    }

    pub(crate) fn ty(self) -> Type {
        Type(llvm!(core.LLVMTypeOf(self.0)))
    }

    pub(crate) fn name(self) -> String {
        let mut len = 0;
        let start = llvm!(core.LLVMGetValueName2(self.0, &raw mut len));
        copy_text(start, len)
    }

    pub(crate) fn is_named(self, name: &str) -> bool {
        let mut len = 0;
        let start = llvm!(core.LLVMGetValueName2(self.0, &raw mut len));
        len == name.len() && copy_bytes(start, len) == name.as_bytes()
    }

    pub(crate) fn set_name(self, name: &str) {
        llvm!(core.LLVMSetValueName2(self.0, name.as_ptr().cast(), name.len()));
    }

    /// What uses this value, once for each use.
    pub(crate) fn users(self) -> Vec<Value> {
        linked_list(llvm!(core.LLVMGetFirstUse(self.0)), |item| llvm!(core.LLVMGetNextUse(item)))
            .map(|item| Value(llvm!(core.LLVMGetUser(item))))
            .collect()
    }

    pub(crate) fn has_one_use(self) -> bool {
        let first = llvm!(core.LLVMGetFirstUse(self.0));
        !first.is_null() && llvm!(core.LLVMGetNextUse(first)).is_null()
    }

    pub(crate) fn replace_uses_with(self, new: Value) {
        llvm!(core.LLVMReplaceAllUsesWith(self.0, new.0));
    }

    pub(crate) fn operand(self, index: usize) -> Value {
        Value(llvm!(core.LLVMGetOperand(self.0, index as u32)))
    }

    pub(crate) fn operands(self) -> Vec<Value> {
        let count = llvm!(core.LLVMGetNumOperands(self.0));
        (0..count as usize).map(|index| self.operand(index)).collect()
    }

    pub(crate) fn set_operand(self, index: usize, value: Value) {
        llvm!(core.LLVMSetOperand(self.0, index as u32, value.0));
    }

    pub(crate) fn is_instruction(self) -> bool {
        !llvm!(core.LLVMIsAInstruction(self.0)).is_null()
    }

    pub(crate) fn is_constant(self) -> bool {
        llvm!(core.LLVMIsConstant(self.0)) != 0
    }

    /// Whether this is `undef` or `poison`.
    pub(crate) fn is_undefined(self) -> bool {
        llvm!(core.LLVMIsUndef(self.0)) != 0
    }

    pub(crate) fn is_zero(self) -> bool {
        llvm!(core.LLVMIsNull(self.0)) != 0
    }

    pub(crate) fn as_function(self) -> Option<Function> {
        Value::new(llvm!(core.LLVMIsAFunction(self.0))).map(Function)
    }

    pub(crate) fn as_variable(self) -> Option<Global> {
        Value::new(llvm!(core.LLVMIsAGlobalVariable(self.0))).map(Global)
    }

    /// The text of inline assembly.
    pub(crate) fn as_assembly(self) -> Option<String> {
        Value::new(llvm!(core.LLVMIsAInlineAsm(self.0)))?;
        let mut len = 0;
        let start = llvm!(core.LLVMGetInlineAsmAsmString(self.0, &raw mut len));
        Some(copy_text(start, len))
    }

    /// A constant integer of at most 64 bits, sign-extended.
    pub(crate) fn as_signed(self) -> Option<i64> {
        self.is_small_int().then(|| llvm!(core.LLVMConstIntGetSExtValue(self.0)))
    }

    /// A constant integer of at most 64 bits, zero-extended.
    pub(crate) fn as_unsigned(self) -> Option<u64> {
        self.is_small_int().then(|| llvm!(core.LLVMConstIntGetZExtValue(self.0)))
    }

    fn is_small_int(self) -> bool {
        !llvm!(core.LLVMIsAConstantInt(self.0)).is_null()
            && self.ty().int_bits().is_some_and(|bits| bits <= 64)
    }

    /// The contents of a constant array of `i8`.
    pub(crate) fn as_bytes(self) -> Option<Vec<u8>> {
        Value::new(llvm!(core.LLVMIsAConstantDataArray(self.0)))?;
        (llvm!(core.LLVMIsConstantString(self.0)) != 0).then(|| {
            let mut len = 0;
            let start = llvm!(core.LLVMGetAsString(self.0, &raw mut len));
            copy_bytes(start, len)
        })
    }

    /// The bytes of a constant number of up to 64 bits, or of a constant array of plain numbers.
    pub(crate) fn as_data(self) -> Option<Vec<u8>> {
        if Value::new(llvm!(core.LLVMIsAConstantDataArray(self.0))).is_some() {
            let mut len = 0usize;
            // Some versions of the bindings take this pointer as a number.
            let start = llvm!(core.LLVMGetRawDataValues(self.0, &raw mut len as _));
            return Some(copy_bytes(start, len));
        }
        let (ty, cx) = (self.ty(), self.ty().context());
        let floats = [(cx.half(), 16), (cx.float(), 32), (cx.double(), 64)];
        let bits = ty.int_bits().or(floats.into_iter().find(|it| it.0 == ty).map(|it| it.1))?;
        let number = Value(llvm!(core.LLVMConstBitCast(self.0, cx.int(bits).0))).as_unsigned()?;
        Some(number.to_le_bytes().get(..bits.div_ceil(8) as usize)?.to_vec())
    }

    /// A member of a constant struct or array.
    pub(crate) fn member(self, index: usize) -> Option<Value> {
        Value::new(llvm!(core.LLVMGetAggregateElement(self.0, index as u32)))
    }

    /// A constant pointer, cast to another address space.
    pub(crate) fn const_address_cast(self, to: Type) -> Value {
        Value(llvm!(core.LLVMConstAddrSpaceCast(self.0, to.0)))
    }

    /// A constant pointer, moved on by some bytes.
    pub(crate) fn const_offset(self, bytes: i64) -> Value {
        let cx = self.ty().context();
        let index = [cx.i64(bytes.cast_unsigned())];
        Value(llvm!(core.LLVMConstGEP2(cx.int(8).0, self.0, Value::raw(&index), 1)))
    }

    /// A constant integer, as a pointer.
    pub(crate) fn as_address(self) -> Value {
        Value(llvm!(core.LLVMConstIntToPtr(self.0, self.ty().context().ptr().0)))
    }

    /// Whether this is a constant made of other constants: an expression or an aggregate.
    pub(crate) fn is_compound_constant(self) -> bool {
        self.is_constant()
            && llvm!(core.LLVMIsAGlobalValue(self.0)).is_null()
            && llvm!(core.LLVMGetNumOperands(self.0)) > 0
    }

    /// The alignment of a global, an `alloca` or a memory access.
    pub(crate) fn align(self) -> u64 {
        llvm!(core.LLVMGetAlignment(self.0)).into()
    }

    pub(crate) fn aligned(self, bytes: u64) -> Self {
        llvm!(core.LLVMSetAlignment(self.0, bytes as u32));
        self
    }
}

impl std::fmt::Debug for Value {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&take_message(llvm!(core.LLVMPrintValueToString(self.0))))
    }
}
