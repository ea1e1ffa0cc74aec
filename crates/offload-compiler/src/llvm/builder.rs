//! Making instructions.

use llvm_sys::prelude::LLVMBuilderRef;

use super::{
    Block, Context, FloatPredicate, Function, Kind, Module, Op, Predicate, Type, UNNAMED, Value,
};

/// Inserts instructions at one place, which can be moved.
pub(crate) struct Builder<'m> {
    pub(super) raw: LLVMBuilderRef,
    pub(crate) module: &'m Module,
    pub(crate) cx: Context,
}

impl<'m> Builder<'m> {
    fn new(module: &'m Module) -> Self {
        Self { raw: llvm!(core.LLVMCreateBuilderInContext(module.cx.0)), module, cx: module.cx }
    }

    pub(crate) fn at_end(module: &'m Module, block: Block) -> Self {
        let builder = Self::new(module);
        builder.move_to(block);
        builder
    }

    /// Inserts before an instruction, with its source location.
    pub(crate) fn before(module: &'m Module, instruction: Value) -> Self {
        let builder = Self::new(module);
        llvm!(core.LLVMPositionBuilderBefore(builder.raw, instruction.0));
        builder
    }

    /// Inserts after an instruction that is no terminator, and after any phis.
    pub(crate) fn after(module: &'m Module, instruction: Value) -> Self {
        let next =
            std::iter::successors(instruction.next(), |it| it.next()).find(|it| it.op() != Op::Phi);
        let builder = Self::before(module, next.expect("a terminator follows"));
        builder.locate_at(instruction);
        builder
    }

    /// Inserts before everything else in a block, debug records included.
    pub(crate) fn at_start(module: &'m Module, block: Block) -> Self {
        let builder = Self::at_end(module, block);
        if let Some(first) = block.first() {
            llvm!(core.LLVMPositionBuilderBeforeInstrAndDbgRecords(builder.raw, first.0));
        }
        builder
    }

    pub(crate) fn move_to(&self, block: Block) {
        llvm!(core.LLVMPositionBuilderAtEnd(self.raw, block.0));
    }

    pub(crate) fn block(&self) -> Block {
        Block(llvm!(core.LLVMGetInsertBlock(self.raw)))
    }

    /// Adds an empty block to the function that is being built.
    pub(crate) fn new_block(&self, name: &str) -> Block {
        self.block().function().add_block(name)
    }

    /// Gives what follows the source location of `instruction`.
    pub(crate) fn locate_at(&self, instruction: Value) {
        let location = llvm!(debuginfo.LLVMInstructionGetDebugLoc(instruction.0));
        llvm!(core.LLVMSetCurrentDebugLocation2(self.raw, location));
    }

    /// Inserts a copy of an instruction, with each operand passed through `map`.
    pub(crate) fn copy(&self, instruction: Value, mut map: impl FnMut(Value) -> Value) -> Value {
        let operands: Vec<_> = instruction.operands().into_iter().map(&mut map).collect();
        let copy = Value(llvm!(core.LLVMInstructionClone(instruction.0)));
        for (index, operand) in operands.into_iter().enumerate() {
            copy.set_operand(index, operand);
        }
        llvm!(core.LLVMInsertIntoBuilder(self.raw, copy.0));
        copy
    }

    /// Moves an instruction here.
    pub(crate) fn adopt(&self, instruction: Value) {
        llvm!(core.LLVMInstructionRemoveFromParent(instruction.0));
        llvm!(core.LLVMInsertIntoBuilder(self.raw, instruction.0));
    }

    pub(crate) fn binary(&self, op: Op, left: Value, right: Value) -> Value {
        Value(llvm!(core.LLVMBuildBinOp(self.raw, op.raw(), left.0, right.0, UNNAMED)))
    }

    pub(crate) fn add(&self, left: Value, right: Value) -> Value {
        self.binary(Op::Add, left, right)
    }

    /// A sum that wraps neither as signed nor as unsigned.
    pub(crate) fn exact_sum(&self, left: Value, right: Value) -> Value {
        let sum = self.add(left, right);
        if sum.is_instruction() {
            llvm!(core.LLVMSetNSW(sum.0, 1));
            llvm!(core.LLVMSetNUW(sum.0, 1));
        }
        sum
    }

    pub(crate) fn mul(&self, left: Value, right: Value) -> Value {
        self.binary(Op::Mul, left, right)
    }

    pub(crate) fn and(&self, left: Value, right: Value) -> Value {
        self.binary(Op::And, left, right)
    }

    pub(crate) fn not(&self, value: Value) -> Value {
        Value(llvm!(core.LLVMBuildNot(self.raw, value.0, UNNAMED)))
    }

    pub(crate) fn fneg(&self, value: Value) -> Value {
        Value(llvm!(core.LLVMBuildFNeg(self.raw, value.0, UNNAMED)))
    }

    pub(crate) fn cast(&self, op: Op, value: Value, to: Type) -> Value {
        Value(llvm!(core.LLVMBuildCast(self.raw, op.raw(), value.0, to.0, UNNAMED)))
    }

    /// A pointer into any address space, as a generic one.
    pub(crate) fn to_generic(&self, pointer: Value) -> Value {
        let generic = self.cx.ptr();
        if pointer.ty() == generic {
            pointer
        } else {
            self.cast(Op::AddrSpaceCast, pointer, generic)
        }
    }

    /// A scalar's bits as an integer, or an integer's as a scalar.
    pub(crate) fn reinterpret(&self, value: Value, to: Type) -> Value {
        match (value.ty().kind(), to.kind()) {
            (Kind::Int, Kind::Int) => self.resize(value, to, false),
            (Kind::Pointer, _) => self.cast(Op::PtrToInt, value, to),
            (_, Kind::Pointer) => self.cast(Op::IntToPtr, value, to),
            _ => self.cast(Op::BitCast, value, to),
        }
    }

    /// Cuts or extends an integer.
    pub(crate) fn resize(&self, value: Value, to: Type, signed: bool) -> Value {
        Value(llvm!(core.LLVMBuildIntCast2(self.raw, value.0, to.0, signed.into(), UNNAMED)))
    }

    pub(crate) fn compare(&self, predicate: Predicate, left: Value, right: Value) -> Value {
        Value(llvm!(core.LLVMBuildICmp(self.raw, predicate.raw(), left.0, right.0, UNNAMED)))
    }

    /// Compares floats as the `fcmp` instruction `like` does.
    pub(crate) fn compare_floats_like(&self, like: Value, left: Value, right: Value) -> Value {
        self.compare_floats(like.float_predicate(), left, right)
    }

    /// Whether `left >= right`, and neither is NaN.
    pub(crate) fn float_at_least(&self, left: Value, right: Value) -> Value {
        self.compare_floats(FloatPredicate::LLVMRealOGE, left, right)
    }

    pub(crate) fn compare_floats(
        &self,
        predicate: FloatPredicate,
        left: Value,
        right: Value,
    ) -> Value {
        Value(llvm!(core.LLVMBuildFCmp(self.raw, predicate, left.0, right.0, UNNAMED)))
    }

    pub(crate) fn select(&self, condition: Value, yes: Value, no: Value) -> Value {
        Value(llvm!(core.LLVMBuildSelect(self.raw, condition.0, yes.0, no.0, UNNAMED)))
    }

    pub(crate) fn freeze(&self, value: Value) -> Value {
        Value(llvm!(core.LLVMBuildFreeze(self.raw, value.0, UNNAMED)))
    }

    pub(crate) fn phi(&self, ty: Type, incoming: &[(Value, Block)]) -> Value {
        let phi = Value(llvm!(core.LLVMBuildPhi(self.raw, ty.0, UNNAMED)));
        for &(value, from) in incoming {
            phi.add_incoming(value, from);
        }
        phi
    }

    pub(crate) fn alloca(&self, ty: Type) -> Value {
        Value(llvm!(core.LLVMBuildAlloca(self.raw, ty.0, UNNAMED)))
    }

    pub(crate) fn load(&self, ty: Type, address: Value) -> Value {
        Value(llvm!(core.LLVMBuildLoad2(self.raw, ty.0, address.0, UNNAMED)))
    }

    pub(crate) fn store(&self, value: Value, address: Value) -> Value {
        Value(llvm!(core.LLVMBuildStore(self.raw, value.0, address.0)))
    }

    pub(crate) fn copy_memory(&self, to: Value, from: Value, bytes: u64, align: u64) {
        let (align, bytes) = (align as u32, self.cx.i64(bytes));
        llvm!(core.LLVMBuildMemCpy(self.raw, to.0, align, from.0, align, bytes.0));
    }

    /// A `getelementptr` that may wrap.
    pub(crate) fn gep(&self, element: Type, base: Value, indices: &[Value]) -> Value {
        let (start, count) = (Value::raw(indices), indices.len() as u32);
        Value(llvm!(core.LLVMBuildGEP2(self.raw, element.0, base.0, start, count, UNNAMED)))
    }

    /// The address `bytes` further on.
    pub(crate) fn offset(&self, base: Value, bytes: Value) -> Value {
        self.gep(self.cx.int(8), base, &[bytes])
    }

    pub(crate) fn field(&self, base: Value, offset: usize) -> Value {
        self.offset(base, self.cx.i64(offset as u64))
    }

    pub(crate) fn extract_member(&self, aggregate: Value, index: u32) -> Value {
        Value(llvm!(core.LLVMBuildExtractValue(self.raw, aggregate.0, index, UNNAMED)))
    }

    pub(crate) fn insert_member(&self, aggregate: Value, member: Value, index: u32) -> Value {
        Value(llvm!(core.LLVMBuildInsertValue(self.raw, aggregate.0, member.0, index, UNNAMED)))
    }

    pub(crate) fn extract_lane(&self, vector: Value, lane: Value) -> Value {
        Value(llvm!(core.LLVMBuildExtractElement(self.raw, vector.0, lane.0, UNNAMED)))
    }

    pub(crate) fn insert_lane(&self, vector: Value, element: Value, lane: Value) -> Value {
        Value(llvm!(core.LLVMBuildInsertElement(self.raw, vector.0, element.0, lane.0, UNNAMED)))
    }

    pub(crate) fn shuffle(
        &self,
        a: Value,
        b: Value,
        lanes: impl IntoIterator<Item = u32>,
    ) -> Value {
        let lanes: Vec<_> = lanes.into_iter().map(|lane| self.cx.i32(lane)).collect();
        Value(llvm!(core.LLVMBuildShuffleVector(
            self.raw,
            a.0,
            b.0,
            Value::vector(&lanes).0,
            UNNAMED
        )))
    }

    pub(crate) fn call(&self, function: Function, arguments: &[Value]) -> Value {
        self.call_pointer(function.signature(), function.0, arguments)
    }

    pub(crate) fn call_pointer(
        &self,
        signature: Type,
        callee: Value,
        arguments: &[Value],
    ) -> Value {
        let (start, count) = (Value::raw(arguments), arguments.len() as u32);
        Value(llvm!(core.LLVMBuildCall2(self.raw, signature.0, callee.0, start, count, UNNAMED)))
    }

    /// Calls `llvm.{name}`.
    pub(crate) fn intrinsic(&self, name: &str, overloads: &[Type], arguments: &[Value]) -> Value {
        self.call(self.module.intrinsic(name, overloads), arguments)
    }

    pub(crate) fn jump(&self, target: Block) {
        llvm!(core.LLVMBuildBr(self.raw, target.0));
    }

    pub(crate) fn branch(&self, condition: Value, yes: Block, no: Block) -> Value {
        Value(llvm!(core.LLVMBuildCondBr(self.raw, condition.0, yes.0, no.0)))
    }

    pub(crate) fn switch(&self, value: Value, default: Block) -> Value {
        Value(llvm!(core.LLVMBuildSwitch(self.raw, value.0, default.0, 0)))
    }

    pub(crate) fn ret(&self, value: Value) {
        llvm!(core.LLVMBuildRet(self.raw, value.0));
    }

    pub(crate) fn ret_void(&self) {
        llvm!(core.LLVMBuildRetVoid(self.raw));
    }

    pub(crate) fn unreachable(&self) {
        llvm!(core.LLVMBuildUnreachable(self.raw));
    }
}

impl Module {
    /// The bits of a constant number of any size, the lowest first.
    pub(crate) fn words_of(&self, number: Value) -> Option<Vec<u64>> {
        let ty = number.ty();
        if !matches!(ty.kind(), Kind::Int | Kind::Float) || number.op() != Op::Other {
            return None;
        }
        // A builder folds these, so it needs no place to put them.
        let (b, bits) = (Builder::new(self), self.bits_of(ty) as u32);
        let whole = b.reinterpret(number, self.cx.int(bits));
        let word = |start: u32| {
            let lowered = b.binary(Op::LShr, whole, whole.ty().constant(start.into()));
            b.resize(lowered, self.cx.int(64), false).as_unsigned()
        };
        (0..bits).step_by(64).map(word).collect()
    }
}

impl Drop for Builder<'_> {
    fn drop(&mut self) {
        llvm!(core.LLVMDisposeBuilder(self.raw));
    }
}
