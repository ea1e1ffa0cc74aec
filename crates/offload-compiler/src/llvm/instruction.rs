//! Reading and changing instructions.

use llvm_sys::{LLVMAtomicOrdering, LLVMIntPredicate, LLVMOpcode};

use super::function::{attribute, attribute_kind};
use super::library::Symbol;
use super::{Block, FloatPredicate, Function, Place, Type, Value};

macro_rules! opcodes {
    ($($name:ident = $llvm:ident),* $(,)?) => {
        /// What an instruction or a constant expression does.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(crate) enum Op {
            $($name,)*
            /// Any other instruction, or a value that is none.
            Other,
        }

        impl Op {
            fn from_number(number: u32) -> Self {
                // A table, since a build script is not optimised and asks this all the time.
                static BY_NUMBER: [Op; 128] = {
                    let mut all = [Op::Other; 128];
                    $(all[LLVMOpcode::$llvm as usize] = Op::$name;)*
                    // LLVM 23 numbers its two kinds of branch apart.
                    (all[70], all[71]) = (Op::Br, Op::Br);
                    all
                };
                if number < 128 { BY_NUMBER[number as usize] } else { Self::Other }
            }

            pub(super) fn raw(self) -> LLVMOpcode {
                match self {
                    $(Self::$name => LLVMOpcode::$llvm,)*
                    Self::Other => unreachable!("only known instructions are built"),
                }
            }
        }
    };
}

opcodes! {
    Ret = LLVMRet, Br = LLVMBr, Switch = LLVMSwitch, Unreachable = LLVMUnreachable,
    FNeg = LLVMFNeg, Add = LLVMAdd, FAdd = LLVMFAdd, Sub = LLVMSub, FSub = LLVMFSub,
    Mul = LLVMMul, FMul = LLVMFMul, UDiv = LLVMUDiv, SDiv = LLVMSDiv, FDiv = LLVMFDiv,
    URem = LLVMURem, SRem = LLVMSRem, FRem = LLVMFRem, Shl = LLVMShl, LShr = LLVMLShr,
    AShr = LLVMAShr, And = LLVMAnd, Or = LLVMOr, Xor = LLVMXor,
    Alloca = LLVMAlloca, Load = LLVMLoad, Store = LLVMStore, Gep = LLVMGetElementPtr,
    Trunc = LLVMTrunc, ZExt = LLVMZExt, SExt = LLVMSExt, FpToUi = LLVMFPToUI,
    FpToSi = LLVMFPToSI, UiToFp = LLVMUIToFP, SiToFp = LLVMSIToFP, FpTrunc = LLVMFPTrunc,
    FpExt = LLVMFPExt, PtrToInt = LLVMPtrToInt, PtrToAddr = LLVMPtrToAddr,
    IntToPtr = LLVMIntToPtr, BitCast = LLVMBitCast, AddrSpaceCast = LLVMAddrSpaceCast,
    ICmp = LLVMICmp, FCmp = LLVMFCmp, Phi = LLVMPHI, Call = LLVMCall, Invoke = LLVMInvoke,
    CallBr = LLVMCallBr, Select = LLVMSelect, ExtractValue = LLVMExtractValue,
    InsertValue = LLVMInsertValue, Freeze = LLVMFreeze, Fence = LLVMFence,
    CmpXchg = LLVMAtomicCmpXchg, AtomicRmw = LLVMAtomicRMW,
    ExtractElement = LLVMExtractElement, InsertElement = LLVMInsertElement,
}

impl Op {
    pub(crate) fn is_binary(self) -> bool {
        use Op::*;
        self.is_division()
            || matches!(self, Add | Sub | Mul | Shl | LShr | AShr | And | Or | Xor)
            || matches!(self, FAdd | FSub | FMul | FDiv | FRem)
    }

    /// Whether this divides integers, and so can trap.
    pub(crate) fn is_division(self) -> bool {
        matches!(self, Op::UDiv | Op::SDiv | Op::URem | Op::SRem)
    }

    pub(crate) fn is_cast(self) -> bool {
        use Op::*;
        matches!(self, Trunc | ZExt | SExt | FpToUi | FpToSi | UiToFp | SiToFp | FpTrunc | FpExt)
            || matches!(self, PtrToInt | PtrToAddr | IntToPtr | BitCast | AddrSpaceCast)
    }
}

/// An integer comparison.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Predicate {
    Eq,
    Ne,
    Ugt,
    Uge,
    Ult,
    Ule,
    Sgt,
    Sge,
    Slt,
    Sle,
}

impl Predicate {
    const ALL: [(Self, LLVMIntPredicate); 10] = [
        (Self::Eq, LLVMIntPredicate::LLVMIntEQ),
        (Self::Ne, LLVMIntPredicate::LLVMIntNE),
        (Self::Ugt, LLVMIntPredicate::LLVMIntUGT),
        (Self::Uge, LLVMIntPredicate::LLVMIntUGE),
        (Self::Ult, LLVMIntPredicate::LLVMIntULT),
        (Self::Ule, LLVMIntPredicate::LLVMIntULE),
        (Self::Sgt, LLVMIntPredicate::LLVMIntSGT),
        (Self::Sge, LLVMIntPredicate::LLVMIntSGE),
        (Self::Slt, LLVMIntPredicate::LLVMIntSLT),
        (Self::Sle, LLVMIntPredicate::LLVMIntSLE),
    ];

    pub(super) fn raw(self) -> LLVMIntPredicate {
        Self::ALL[self as usize].1
    }

    pub(crate) fn is_signed(self) -> bool {
        matches!(self, Self::Sgt | Self::Sge | Self::Slt | Self::Sle)
    }

    /// The comparison with the opposite result.
    pub(crate) fn negated(self) -> Self {
        use Predicate::*;
        [Ne, Eq, Ule, Ult, Uge, Ugt, Sle, Slt, Sge, Sgt][self as usize]
    }

    /// The same comparison with its operands exchanged.
    pub(crate) fn swapped(self) -> Self {
        use Predicate::*;
        [Eq, Ne, Ult, Ule, Ugt, Uge, Slt, Sle, Sgt, Sge][self as usize]
    }
}

impl Value {
    pub(crate) fn op(self) -> Op {
        static OF_INSTRUCTION: Symbol = Symbol::new("LLVMGetInstructionOpcode");
        static OF_CONSTANT: Symbol = Symbol::new("LLVMGetConstOpcode");
        Op::from_number(match OF_INSTRUCTION.call_for_enum(self.0) {
            0 if !llvm!(core.LLVMIsAConstantExpr(self.0)).is_null() => {
                OF_CONSTANT.call_for_enum(self.0)
            }
            number => number,
        })
    }

    pub(crate) fn block(self) -> Block {
        Block(llvm!(core.LLVMGetInstructionParent(self.0)))
    }

    pub(crate) fn next(self) -> Option<Value> {
        Value::new(llvm!(core.LLVMGetNextInstruction(self.0)))
    }

    pub(crate) fn erase(self) {
        llvm!(core.LLVMInstructionEraseFromParent(self.0));
    }

    /// Puts `new` in this instruction's place everywhere, and erases it.
    pub(crate) fn replace_with(self, new: Value) {
        self.replace_uses_with(new);
        self.erase();
    }

    /// What a call calls: a function, a pointer or inline assembly.
    pub(crate) fn called(self) -> Option<Value> {
        matches!(self.op(), Op::Call | Op::Invoke | Op::CallBr)
            .then(|| Value(llvm!(core.LLVMGetCalledValue(self.0))))
    }

    /// The function that a direct call calls.
    pub(crate) fn callee(self) -> Option<Function> {
        self.called()?.as_function()
    }

    /// The signature that a call expects.
    pub(crate) fn called_type(self) -> Type {
        Type(llvm!(core.LLVMGetCalledFunctionType(self.0)))
    }

    pub(crate) fn is_call_to(self, name: &str) -> bool {
        self.callee().is_some_and(|callee| callee.0.is_named(name))
    }

    /// The [name](Function::intrinsic) of the LLVM intrinsic that this calls.
    pub(crate) fn intrinsic(self) -> Option<String> {
        self.callee()?.intrinsic()
    }

    pub(crate) fn arguments(self) -> Vec<Value> {
        let count = llvm!(core.LLVMGetNumArgOperands(self.0));
        (0..count as usize).map(|index| self.operand(index)).collect()
    }

    pub(crate) fn add_call_attribute(self, place: Place, name: &str, value: u64) -> Self {
        let attribute = attribute(self.ty().context(), name, value);
        llvm!(core.LLVMAddCallSiteAttribute(self.0, place.index(), attribute));
        self
    }

    /// The number in an attribute of a call, such as `align`.
    pub(crate) fn call_attribute(self, place: Place, name: &str) -> Option<u64> {
        let kind = attribute_kind(name);
        let found = llvm!(core.LLVMGetCallSiteEnumAttribute(self.0, place.index(), kind));
        (!found.is_null()).then(|| llvm!(core.LLVMGetEnumAttributeValue(found)))
    }

    pub(crate) fn remove_call_attribute(self, name: &str) {
        self.remove_call_attribute_at(Place::Function, name);
    }

    pub(crate) fn remove_call_attribute_at(self, place: Place, name: &str) {
        let (place, kind) = (place.index(), attribute_kind(name));
        llvm!(core.LLVMRemoveCallSiteEnumAttribute(self.0, place, kind));
    }

    /// The condition of a two-way branch.
    pub(crate) fn condition(self) -> Option<Value> {
        (self.op() == Op::Br && llvm!(core.LLVMGetNumSuccessors(self.0)) == 2)
            .then(|| Value(llvm!(core.LLVMGetCondition(self.0))))
    }

    pub(crate) fn set_condition(self, condition: Value) {
        llvm!(core.LLVMSetCondition(self.0, condition.0));
    }

    pub(crate) fn float_predicate(self) -> FloatPredicate {
        llvm!(core.LLVMGetFCmpPredicate(self.0))
    }

    pub(crate) fn predicate(self) -> Predicate {
        let raw = llvm!(core.LLVMGetICmpPredicate(self.0));
        Predicate::ALL.iter().find(|(_, known)| *known == raw).expect("all ten are listed").0
    }

    pub(crate) fn incoming(self) -> Vec<(Value, Block)> {
        (0..llvm!(core.LLVMCountIncoming(self.0)))
            .map(|index| {
                let value = Value(llvm!(core.LLVMGetIncomingValue(self.0, index)));
                (value, Block(llvm!(core.LLVMGetIncomingBlock(self.0, index))))
            })
            .collect()
    }

    pub(crate) fn incoming_from(self, block: Block) -> Value {
        let found = self.incoming().into_iter().find(|&(_, from)| from == block);
        found.expect("a phi has a value for each predecessor").0
    }

    pub(crate) fn set_incoming(self, from: Block, value: Value) {
        let edges = self.incoming().into_iter().enumerate().filter(|(_, edge)| edge.1 == from);
        edges.for_each(|(index, _)| self.set_operand(index, value));
    }

    pub(crate) fn add_incoming(self, mut value: Value, mut from: Block) {
        llvm!(core.LLVMAddIncoming(self.0, &raw mut value.0, &raw mut from.0, 1));
    }

    pub(crate) fn add_case(self, value: Value, target: Block) {
        llvm!(core.LLVMAddCase(self.0, value.0, target.0));
    }

    pub(crate) fn allocated_type(self) -> Type {
        Type(llvm!(core.LLVMGetAllocatedType(self.0)))
    }

    /// The type that a `getelementptr` steps over.
    pub(crate) fn indexed_type(self) -> Type {
        Type(llvm!(core.LLVMGetGEPSourceElementType(self.0)))
    }

    /// Whether a `getelementptr` promises to stay in its object.
    pub(crate) fn is_in_bounds(self) -> bool {
        llvm!(core.LLVMIsInBounds(self.0)) != 0
    }

    /// Gives a `getelementptr` the promises that another makes about wrapping.
    pub(crate) fn with_bounds_of(self, other: Value) -> Self {
        if self.is_instruction() {
            let flags = llvm!(core.LLVMGEPGetNoWrapFlags(other.0));
            llvm!(core.LLVMGEPSetNoWrapFlags(self.0, flags));
        }
        self
    }

    /// The path of an `extractvalue` or an `insertvalue`.
    pub(crate) fn indices(self) -> Vec<u32> {
        let count = llvm!(core.LLVMGetNumIndices(self.0)) as usize;
        // SAFETY: the instruction holds that many indices.
        unsafe { std::slice::from_raw_parts(llvm!(core.LLVMGetIndices(self.0)), count) }.to_vec()
    }

    /// Whether this is an operation on floats that may be done in another order.
    pub(crate) fn may_reassociate(self) -> bool {
        matches!(self.op(), Op::FAdd | Op::FSub | Op::FMul)
            && self.is_instruction()
            && llvm!(core.LLVMGetFastMathFlags(self.0)) & llvm_sys::LLVMFastMathAllowReassoc != 0
    }

    /// Lets such an operation be done in another order. Any other value is left as it is.
    pub(crate) fn allow_reassociation(self) {
        if matches!(self.op(), Op::FAdd | Op::FSub | Op::FMul) && self.is_instruction() {
            let flags =
                llvm!(core.LLVMGetFastMathFlags(self.0)) | llvm_sys::LLVMFastMathAllowReassoc;
            llvm!(core.LLVMSetFastMathFlags(self.0, flags));
        }
    }

    /// Whether an `or` has no bit set on both sides, and so adds.
    pub(crate) fn is_disjoint(self) -> bool {
        llvm!(core.LLVMGetIsDisjoint(self.0)) != 0
    }

    /// Whether an addition, a subtraction, a product or a shift promises not to overflow.
    pub(crate) fn never_wraps(self, signed: bool) -> bool {
        0 != if signed { llvm!(core.LLVMGetNSW(self.0)) } else { llvm!(core.LLVMGetNUW(self.0)) }
    }

    pub(crate) fn set_never_wraps_unsigned(self) {
        llvm!(core.LLVMSetNUW(self.0, 1));
    }

    /// Whether a load or a store is neither volatile nor atomic.
    pub(crate) fn is_plain_access(self) -> bool {
        !self.is_volatile()
            && llvm!(core.LLVMGetOrdering(self.0))
                == LLVMAtomicOrdering::LLVMAtomicOrderingNotAtomic
    }

    pub(crate) fn is_volatile(self) -> bool {
        llvm!(core.LLVMGetVolatile(self.0)) != 0
    }

    pub(crate) fn set_volatile(self, is_volatile: bool) {
        llvm!(core.LLVMSetVolatile(self.0, is_volatile.into()));
    }

    pub(crate) fn use_default_convention(self) {
        llvm!(core.LLVMSetInstructionCallConv(self.0, 0));
    }
}
