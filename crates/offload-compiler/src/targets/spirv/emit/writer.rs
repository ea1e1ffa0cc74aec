//! One SPIR-V module as it is written: its ids, types and constants, and the instructions of the current block.

use std::collections::{BTreeSet, HashMap};

use offload_core::abi::spirv::Need;
use rspirv::binary::Assemble;
use rspirv::dr::{self, Instruction, Operand};
use rspirv::spirv::{
    AddressingModel, Capability, Decoration, MemoryModel, Op, OpenclStd100Op, SourceLanguage,
    StorageClass, Word,
};

/// The type of a value that SPIR-V can hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Scalar {
    Bool,
    /// Of 8, 16, 32 or 64 bits.
    Int(u32),
    Float(u32),
    /// A pointer to bytes. One that is converted from an integer at each access is up to 19 times slower.
    Address(StorageClass),
}

pub(super) const BYTE: Scalar = Scalar::Int(8);
pub(super) const U32: Scalar = Scalar::Int(32);
pub(super) const U64: Scalar = Scalar::Int(64);

/// The widest integer that needs no more than an alignment.
pub(super) fn integer_for(align: u64) -> Scalar {
    Scalar::Int(8 * align.min(8) as u32)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Id {
    pub(super) word: Word,
    pub(super) ty: Scalar,
}

impl From<Id> for Operand {
    fn from(id: Id) -> Self {
        Self::IdRef(id.word)
    }
}

pub(super) struct Writer {
    pub(super) module: dr::Module,
    pub(super) needs: BTreeSet<Need>,
    /// Where instructions go.
    pub(super) code: Vec<Instruction>,
    last_id: Word,
    library: Word,
    scalars: HashMap<Scalar, Word>,
    constants: HashMap<(Scalar, u64), Word>,
    declared: HashMap<(Op, Option<Word>, Vec<Operand>), Word>,
    capabilities: BTreeSet<Capability>,
}

impl Writer {
    pub(super) fn new() -> Self {
        use Capability::{Addresses, GenericPointer, Int8, Int64, Kernel};
        let (mut module, library) = (dr::Module::new(), 1);
        let import = vec!["OpenCL.std".into()];
        module.ext_inst_imports.push(Instruction::new(
            Op::ExtInstImport,
            None,
            Some(library),
            import,
        ));
        let model = [AddressingModel::Physical64.into(), MemoryModel::OpenCL.into()];
        module.memory_model = Some(statement(Op::MemoryModel, model));
        // For OpenCL C alone, Intel's CPU runtime makes plain operations of atomic ones on shared memory.
        module
            .debug_string_source
            .push(statement(Op::Source, [SourceLanguage::OpenCL_C.into(), 300_000u32.into()]));
        Self {
            module,
            needs: BTreeSet::new(),
            code: Vec::new(),
            last_id: library,
            library,
            scalars: HashMap::new(),
            constants: HashMap::new(),
            declared: HashMap::new(),
            capabilities: [Addresses, GenericPointer, Int8, Int64, Kernel].into(),
        }
    }

    pub(super) fn new_id(&mut self) -> Word {
        self.last_id += 1;
        self.last_id
    }

    pub(super) fn require(&mut self, capability: Capability) {
        self.capabilities.insert(capability);
    }

    /// Adds a constant or a variable outside any function.
    pub(super) fn define(&mut self, op: Op, ty: Option<Word>, operands: Vec<Operand>) -> Word {
        let word = self.new_id();
        self.module.types_global_values.push(Instruction::new(op, ty, Some(word), operands));
        word
    }

    /// Finds or adds a type or a constant.
    pub(super) fn declare(&mut self, op: Op, ty: Option<Word>, operands: Vec<Operand>) -> Word {
        let key = (op, ty, operands);
        if let Some(&word) = self.declared.get(&key) {
            return word;
        }
        let word = self.define(op, ty, key.2.clone());
        *self.declared.entry(key).or_insert(word)
    }

    pub(super) fn ty(&mut self, scalar: Scalar) -> Word {
        if let Some(&word) = self.scalars.get(&scalar) {
            return word;
        }
        match scalar {
            Scalar::Int(16) => self.require(Capability::Int16),
            Scalar::Float(16) => self.require(Capability::Float16Buffer),
            Scalar::Float(32) => _ = self.needs.insert(Need::Singles),
            Scalar::Float(_) => {
                self.require(Capability::Float64);
                self.needs.insert(Need::Doubles);
            }
            _ => {}
        }
        let word = match scalar {
            Scalar::Bool => self.define(Op::TypeBool, None, Vec::new()),
            Scalar::Int(bits) => self.define(Op::TypeInt, None, vec![bits.into(), 0u32.into()]),
            Scalar::Float(bits) => self.define(Op::TypeFloat, None, vec![bits.into()]),
            Scalar::Address(space) => {
                let byte = self.ty(BYTE);
                self.pointer_to(byte, space)
            }
        };
        *self.scalars.entry(scalar).or_insert(word)
    }

    pub(super) fn pointer_to(&mut self, ty: Word, space: StorageClass) -> Word {
        self.declare(Op::TypePointer, None, vec![space.into(), Operand::IdRef(ty)])
    }

    pub(super) fn vector_of(&mut self, element: Scalar, count: u32) -> Word {
        let element = Operand::IdRef(self.ty(element));
        self.declare(Op::TypeVector, None, vec![element, count.into()])
    }

    /// An array of numbers that holds some bytes, and at least one.
    pub(super) fn array_for(&mut self, bytes: u64, element: Scalar) -> Word {
        let (Scalar::Int(bits) | Scalar::Float(bits)) = element else {
            unreachable!("elements are numbers")
        };
        let element = Operand::IdRef(self.ty(element));
        let len = self.constant(U64, bytes.div_ceil((bits / 8).into()).max(1));
        self.declare(Op::TypeArray, None, vec![element, len.into()])
    }

    /// A number by its bits, which are cut to fit.
    pub(super) fn constant(&mut self, ty: Scalar, value: u64) -> Id {
        if let Some(&word) = self.constants.get(&(ty, value)) {
            return Id { word, ty };
        }
        let (op, operands) = match ty {
            Scalar::Bool if value == 0 => (Op::ConstantFalse, Vec::new()),
            Scalar::Bool => (Op::ConstantTrue, Vec::new()),
            Scalar::Int(64) | Scalar::Float(64) => (Op::Constant, vec![value.into()]),
            Scalar::Int(bits) | Scalar::Float(bits) => {
                (Op::Constant, vec![(value as u32 & u32::MAX >> (32 - bits)).into()])
            }
            Scalar::Address(_) => (Op::ConstantNull, Vec::new()),
        };
        let ty_word = self.ty(ty);
        let word = self.define(op, Some(ty_word), operands);
        self.constants.insert((ty, value), word);
        Id { word, ty }
    }

    pub(super) fn undefined(&mut self, ty: Scalar) -> Id {
        let ty_word = self.ty(ty);
        Id { word: self.declare(Op::Undef, Some(ty_word), Vec::new()), ty }
    }

    pub(super) fn decorate(&mut self, word: Word, decoration: Decoration, value: Operand) {
        let operands = [Operand::IdRef(word), decoration.into(), value];
        self.module.annotations.push(statement(Op::Decorate, operands));
    }

    /// Adds an instruction with a result of any type.
    pub(super) fn compute(&mut self, op: Op, ty: Word, operands: Vec<Operand>) -> Word {
        let word = self.new_id();
        self.code.push(Instruction::new(op, Some(ty), Some(word), operands));
        word
    }

    /// Adds one with a scalar result.
    pub(super) fn scalar(&mut self, op: Op, ty: Scalar, operands: Vec<Operand>) -> Id {
        let ty_word = self.ty(ty);
        Id { word: self.compute(op, ty_word, operands), ty }
    }

    /// Adds one whose operands are scalars too.
    pub(super) fn op(&mut self, op: Op, ty: Scalar, operands: &[Id]) -> Id {
        self.scalar(op, ty, operands.iter().map(|&id| id.into()).collect())
    }

    /// Adds one with no result.
    pub(super) fn run(&mut self, op: Op, operands: impl Into<Vec<Operand>>) {
        self.code.push(statement(op, operands));
    }

    pub(super) fn binary(&mut self, op: Op, left: Id, right: Id) -> Id {
        self.op(op, left.ty, &[left, right])
    }

    pub(super) fn with_constant(&mut self, op: Op, left: Id, right: u64) -> Id {
        let right = self.constant(left.ty, right);
        self.binary(op, left, right)
    }

    pub(super) fn test(&mut self, op: Op, left: Id, right: Id) -> Id {
        self.op(op, Scalar::Bool, &[left, right])
    }

    pub(super) fn select(&mut self, condition: Id, yes: Id, no: Id) -> Id {
        self.op(Op::Select, yes.ty, &[condition, yes, no])
    }

    /// A condition that nearly always has one value. Without that, Intel's CPU runtime runs both sides under masks. It
    /// ignores a branch's weights.
    pub(super) fn expect(&mut self, condition: Id, usual: bool) -> Id {
        if self.capabilities.insert(Capability::ExpectAssumeKHR) {
            self.module.extensions.push(statement(Op::Extension, ["SPV_KHR_expect_assume".into()]));
        }
        self.with_constant(Op::ExpectKHR, condition, usual.into())
    }

    /// A value as another type, unless it has that one.
    pub(super) fn convert(&mut self, op: Op, value: Id, to: Scalar) -> Id {
        if value.ty == to { value } else { self.op(op, to, &[value]) }
    }

    pub(super) fn member(&mut self, whole: Word, index: u32, ty: Scalar) -> Id {
        self.scalar(Op::CompositeExtract, ty, vec![Operand::IdRef(whole), index.into()])
    }

    /// The operands of an `OpExtInst` that calls a function of OpenCL's library.
    pub(super) fn library_call(&self, function: OpenclStd100Op, arguments: &[Id]) -> Vec<Operand> {
        let head = [Operand::IdRef(self.library), Operand::LiteralExtInstInteger(function as u32)];
        head.into_iter().chain(arguments.iter().map(|&id| id.into())).collect()
    }

    /// Calls one whose result has the type of its first argument.
    pub(super) fn call_library(&mut self, function: OpenclStd100Op, arguments: &[Id]) -> Id {
        self.scalar(Op::ExtInst, arguments[0].ty, self.library_call(function, arguments))
    }

    pub(super) fn assemble(mut self) -> Vec<u32> {
        let mut header = dr::ModuleHeader::new(self.last_id + 1);
        header.set_version(1, if self.needs.contains(&Need::Lanes) { 3 } else { 2 });
        self.module.header = Some(header);
        let declare = |capability: Capability| statement(Op::Capability, [capability.into()]);
        self.module.capabilities = self.capabilities.into_iter().map(declare).collect();
        self.module.assemble()
    }
}

/// An instruction with no result.
pub(super) fn statement(op: Op, operands: impl Into<Vec<Operand>>) -> Instruction {
    Instruction::new(op, None, None, operands.into())
}
