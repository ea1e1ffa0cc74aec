//! Contexts and types.

use llvm_sys::prelude::{LLVMContextRef, LLVMTypeRef};

use super::Value;
use super::library::Symbol;

/// Makes types and constants.
#[derive(Clone, Copy)]
pub(crate) struct Context(pub(super) LLVMContextRef);

impl Context {
    pub(crate) fn void(self) -> Type {
        Type(llvm!(core.LLVMVoidTypeInContext(self.0)))
    }

    pub(crate) fn int(self, bits: u32) -> Type {
        Type(llvm!(core.LLVMIntTypeInContext(self.0, bits)))
    }

    pub(crate) fn half(self) -> Type {
        Type(llvm!(core.LLVMHalfTypeInContext(self.0)))
    }

    pub(crate) fn float(self) -> Type {
        Type(llvm!(core.LLVMFloatTypeInContext(self.0)))
    }

    pub(crate) fn double(self) -> Type {
        Type(llvm!(core.LLVMDoubleTypeInContext(self.0)))
    }

    pub(crate) fn ptr(self) -> Type {
        self.ptr_in(0)
    }

    pub(crate) fn ptr_in(self, address_space: u32) -> Type {
        Type(llvm!(core.LLVMPointerTypeInContext(self.0, address_space)))
    }

    pub(crate) fn bytes(self, count: u64) -> Type {
        self.int(8).array(count)
    }

    pub(crate) fn structure(self, fields: &[Type]) -> Type {
        Type(llvm!(core.LLVMStructTypeInContext(self.0, raw(fields), fields.len() as u32, 0)))
    }

    pub(crate) fn bool(self, value: bool) -> Value {
        self.int(1).constant(value.into())
    }

    pub(crate) fn i32(self, value: u32) -> Value {
        self.int(32).constant(value.into())
    }

    pub(crate) fn i64(self, value: u64) -> Value {
        self.int(64).constant(value as i64)
    }

    pub(crate) fn const_bytes(self, bytes: &[u8]) -> Value {
        Value(llvm!(core.LLVMConstStringInContext2(self.0, bytes.as_ptr().cast(), bytes.len(), 1)))
    }

    pub(crate) fn const_struct(self, fields: &[Value]) -> Value {
        let (start, count) = (Value::raw(fields), fields.len() as u32);
        Value(llvm!(core.LLVMConstStructInContext(self.0, start, count, 0)))
    }

    /// A struct with no padding.
    pub(crate) fn const_packed(self, fields: &[Value]) -> Value {
        let (start, count) = (Value::raw(fields), fields.len() as u32);
        Value(llvm!(core.LLVMConstStructInContext(self.0, start, count, 1)))
    }

    pub(super) fn metadata_kind(self, name: &str) -> u32 {
        llvm!(core.LLVMGetMDKindIDInContext(self.0, name.as_ptr().cast(), name.len() as u32))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Void,
    Int,
    Float,
    Pointer,
    Struct,
    Array,
    Vector,
    Other,
}

#[repr(transparent)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Type(pub(super) LLVMTypeRef);

pub(super) fn raw(types: &[Type]) -> *mut LLVMTypeRef {
    types.as_ptr().cast_mut().cast()
}

impl Type {
    pub(crate) fn context(self) -> Context {
        Context(llvm!(core.LLVMGetTypeContext(self.0)))
    }

    pub(crate) fn kind(self) -> Kind {
        static GET_KIND: Symbol = Symbol::new("LLVMGetTypeKind");
        match GET_KIND.call_for_enum(self.0) {
            0 => Kind::Void,
            1..=3 | 5 | 18 => Kind::Float,
            8 => Kind::Int,
            10 => Kind::Struct,
            11 => Kind::Array,
            12 => Kind::Pointer,
            13 => Kind::Vector,
            _ => Kind::Other,
        }
    }

    /// Whether this is an integer, a float or a pointer.
    pub(crate) fn is_scalar(self) -> bool {
        matches!(self.kind(), Kind::Int | Kind::Float | Kind::Pointer)
    }

    /// The width of an integer type.
    pub(crate) fn int_bits(self) -> Option<u32> {
        (self.kind() == Kind::Int).then(|| llvm!(core.LLVMGetIntTypeWidth(self.0)))
    }

    /// The address space of a pointer type.
    pub(crate) fn address_space(self) -> u32 {
        llvm!(core.LLVMGetPointerAddressSpace(self.0))
    }

    /// The name of a struct type, if it has one.
    pub(crate) fn struct_name(self) -> Option<String> {
        let is_named = llvm!(core.LLVMIsLiteralStruct(self.0)) == 0;
        is_named.then(|| super::copy_c_text(llvm!(core.LLVMGetStructName(self.0))))
    }

    pub(crate) fn array(self, count: u64) -> Type {
        Type(llvm!(core.LLVMArrayType2(self.0, count)))
    }

    pub(crate) fn vector(self, lanes: u32) -> Type {
        Type(llvm!(core.LLVMVectorType(self.0, lanes)))
    }

    /// The element of an array or a vector.
    pub(crate) fn element(self) -> Type {
        Type(llvm!(core.LLVMGetElementType(self.0)))
    }

    /// The length of a vector.
    pub(crate) fn lanes(self) -> u32 {
        llvm!(core.LLVMGetVectorSize(self.0))
    }

    /// The members of a struct or an array. Other types have none.
    pub(crate) fn members(self) -> Vec<Type> {
        match self.kind() {
            Kind::Struct => (0..llvm!(core.LLVMCountStructElementTypes(self.0)))
                .map(|index| Type(llvm!(core.LLVMStructGetTypeAtIndex(self.0, index))))
                .collect(),
            Kind::Array => vec![self.element(); llvm!(core.LLVMGetArrayLength2(self.0)) as usize],
            _ => Vec::new(),
        }
    }

    /// The type of a function that returns this type.
    pub(crate) fn function(self, params: &[Type]) -> Type {
        Type(llvm!(core.LLVMFunctionType(self.0, raw(params), params.len() as u32, 0)))
    }

    /// Inline assembly, to be called with this signature.
    pub(crate) fn assembly(self, text: &str, constraints: &str, has_effects: bool) -> Value {
        Value(llvm!(core.LLVMGetInlineAsm(
            self.0,
            text.as_ptr().cast(),
            text.len(),
            constraints.as_ptr().cast(),
            constraints.len(),
            has_effects.into(),
            0,
            llvm_sys::LLVMInlineAsmDialect::LLVMInlineAsmDialectATT,
            0,
        )))
    }

    /// The signature of a function that returns this, and takes any arguments.
    pub(crate) fn variadic_function(self) -> Type {
        Type(llvm!(core.LLVMFunctionType(self.0, std::ptr::null_mut(), 0, 1)))
    }

    pub(crate) fn is_variadic(self) -> bool {
        llvm!(core.LLVMIsFunctionVarArg(self.0)) != 0
    }

    /// What a function of this type returns.
    pub(crate) fn returned(self) -> Type {
        Type(llvm!(core.LLVMGetReturnType(self.0)))
    }

    /// An integer of this type, cut or sign-extended to fit, or a vector filled with one.
    pub(crate) fn constant(self, value: i64) -> Value {
        if self.kind() == Kind::Vector {
            return Value::vector(&vec![self.element().constant(value); self.lanes() as usize]);
        }
        self.wide_constant(value.into())
    }

    /// An integer of this type, cut to fit.
    pub(crate) fn wide_constant(self, value: i128) -> Value {
        let sign = (value >> 127) as u64;
        let words = [value as u64, (value >> 64) as u64, sign, sign];
        Value(llvm!(core.LLVMConstIntOfArbitraryPrecision(self.0, 4, words.as_ptr())))
    }

    pub(crate) fn float(self, value: f64) -> Value {
        Value(llvm!(core.LLVMConstReal(self.0, value)))
    }

    pub(crate) fn zero(self) -> Value {
        Value(llvm!(core.LLVMConstNull(self.0)))
    }

    pub(crate) fn poison(self) -> Value {
        Value(llvm!(core.LLVMGetPoison(self.0)))
    }

    pub(crate) fn undef(self) -> Value {
        Value(llvm!(core.LLVMGetUndef(self.0)))
    }
}

impl std::fmt::Display for Type {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&super::take_message(llvm!(core.LLVMPrintTypeToString(self.0))))
    }
}
