//! One function: its parameters, its blocks and the branches between them.

use std::collections::{HashMap, HashSet};
use std::mem;

use offload_core::abi::spirv::Extra;
use rspirv::dr::{self, Instruction, Operand};
use rspirv::spirv::{
    Decoration, FunctionControl, FunctionParameterAttribute, Op as Spirv, StorageClass, Word,
};

use super::spaces::Spaces;
use super::writer::{Id, Scalar, integer_for, statement};
use super::{Emitter, Refusal, Result};
use crate::ir::graph::Graph;
use crate::ir::odds;
use crate::llvm::{Block, Function, Op, Place, Value};

pub(super) struct Body<'a, 'm> {
    pub(super) e: &'a mut Emitter<'m>,
    pub(super) spaces: Spaces,
    pub(super) values: HashMap<Value, Vec<Id>>,
    /// The address of the program's data, which each function takes after its own parameters.
    pub(super) data: Id,
    /// The entry point's last parameter.
    pub(super) dynamic_shared: Option<Id>,
    /// The local variables, which must come first.
    pub(super) variables: Vec<Instruction>,
    /// What follows them: the constants that take instructions.
    pub(super) prologue: Vec<Instruction>,
    labels: HashMap<Block, Word>,
    /// The operands of each phi, by its result.
    incoming: HashMap<Word, Vec<Operand>>,
    /// What reaches a `freeze`. SPIR-V has none, so nothing undefined may go into these.
    frozen: HashSet<Value>,
}

/// The most parameters of a function, among SPIR-V's universal limits.
const MAX_PARAMETERS: usize = 255;

impl<'a, 'm> Body<'a, 'm> {
    /// Adds a function to the module, which has all that it calls, and gives its id.
    pub(super) fn write(
        e: &'a mut Emitter<'m>,
        function: Function,
        is_entry: bool,
    ) -> Result<Word> {
        let blocks = Graph::of(function).nodes;
        let instructions = Vec::from_iter(blocks.iter().flat_map(|block| block.instructions()));
        let mut address = |space| Id { word: e.w.new_id(), ty: Scalar::Address(space) };
        let data = address(StorageClass::CrossWorkgroup);
        let dynamic_shared = is_entry.then(|| address(StorageClass::Workgroup));
        let mut body = Self {
            spaces: Spaces::of(function, is_entry, &instructions),
            values: HashMap::new(),
            data,
            dynamic_shared,
            variables: Vec::new(),
            prologue: Vec::new(),
            labels: blocks.iter().map(|&block| (block, e.w.new_id())).collect(),
            incoming: HashMap::new(),
            frozen: sources_of_freezes(&instructions),
            e,
        };
        let (mut params, mut written) = (body.parameters(function, is_entry)?, dr::Function::new());
        for &phi in instructions.iter().filter(|it| it.op() == Op::Phi) {
            let parts = body.new_parts(phi)?;
            body.values.insert(phi, parts);
        }
        for &block in &blocks {
            block.instructions().into_iter().try_for_each(|it| body.instruction(it))?;
            let label = Instruction::new(Spirv::Label, None, Some(body.labels[&block]), Vec::new());
            written.blocks.push(dr::Block {
                label: Some(label),
                instructions: mem::take(&mut body.e.w.code),
            });
        }
        for (&block, written) in blocks.iter().zip(&mut written.blocks) {
            written.instructions.splice(..0, body.phis(block));
        }
        let first = [mem::take(&mut body.variables), mem::take(&mut body.prologue)].concat();
        written.blocks[0].instructions.splice(..0, first);
        if is_entry {
            body.e.description.omits = omit_unused(&mut params, &written);
        }
        let word = body.add_head(function, params, &mut written)?;
        body.e.w.module.functions.push(written);
        Ok(word)
    }

    fn new_parts(&mut self, value: Value) -> Result<Vec<Id>> {
        let scalars = self.scalars_of(value)?;
        Ok(scalars.into_iter().map(|ty| Id { word: self.e.w.new_id(), ty }).collect())
    }

    /// The id and the type of each.
    fn parameters(&mut self, function: Function, is_entry: bool) -> Result<Vec<(Word, Word)>> {
        let mut params = Vec::new();
        for (index, param) in function.params().into_iter().enumerate() {
            let (parts, place) = (self.new_parts(param)?, Place::Param(index));
            if let Some(bytes) = function.type_attribute(place, "byval").filter(|_| is_entry) {
                let align = function.number_attribute(place, "align").unwrap_or(1);
                params.push(self.by_value(parts[0], self.e.module.size_of(bytes), align));
            } else {
                params.extend(parts.iter().map(|id| (id.word, self.e.w.ty(id.ty))));
                if is_entry && function.has_attribute_at(place, "noalias") {
                    let promise = FunctionParameterAttribute::NoAlias.into();
                    self.e.w.decorate(parts[0].word, Decoration::FuncParamAttr, promise);
                }
            }
            self.values.insert(param, parts);
        }
        let w = &mut self.e.w;
        params.extend(
            [self.data].into_iter().chain(self.dynamic_shared).map(|id| (id.word, w.ty(id.ty))),
        );
        if params.len() > MAX_PARAMETERS {
            let count = params.len();
            return Err(Refusal(format!(
                "it needs {count} parameters, two for each slice, and SPIR-V allows {MAX_PARAMETERS}"
            )));
        }
        Ok(params)
    }

    /// Gives the function's id.
    fn add_head(
        &mut self,
        function: Function,
        params: Vec<(Word, Word)>,
        written: &mut dr::Function,
    ) -> Result<Word> {
        let returned = self.returned_type(function)?;
        let w = &mut self.e.w;
        let types = [returned].into_iter().chain(params.iter().map(|&(_, ty)| ty));
        let signature = w.declare(Spirv::TypeFunction, None, types.map(Operand::IdRef).collect());
        let operands = vec![FunctionControl::NONE.into(), Operand::IdRef(signature)];
        let declare = |(word, ty)| {
            Instruction::new(Spirv::FunctionParameter, Some(ty), Some(word), Vec::new())
        };
        let word = w.new_id();
        written.def = Some(Instruction::new(Spirv::Function, Some(returned), Some(word), operands));
        written.parameters = params.into_iter().map(declare).collect();
        written.end = Some(statement(Spirv::FunctionEnd, []));
        Ok(word)
    }

    /// Gives the id and the type of a parameter that is passed as bytes, and makes `address` theirs. A bare struct would
    /// abort Intel's CPU runtime.
    fn by_value(&mut self, address: Id, bytes: u64, align: u64) -> (Word, Word) {
        let w = &mut self.e.w;
        // In C a size need not be a multiple of the alignment.
        let element = integer_for(1 << (bytes | align).trailing_zeros());
        let array = Operand::IdRef(w.array_for(bytes, element));
        let whole = w.declare(Spirv::TypeStruct, None, vec![array]);
        let (word, ty) = (w.new_id(), w.pointer_to(whole, StorageClass::Function));
        w.decorate(word, Decoration::FuncParamAttr, FunctionParameterAttribute::ByVal.into());
        let (bytes, operands) = (Some(w.ty(address.ty)), vec![Operand::IdRef(word)]);
        self.prologue.push(Instruction::new(Spirv::Bitcast, bytes, Some(address.word), operands));
        (word, ty)
    }

    /// Nothing, a scalar, or a struct of several.
    pub(super) fn returned_type(&mut self, function: Function) -> Result<Word> {
        let scalars = self.scalars(function.signature().returned())?;
        let w = &mut self.e.w;
        let types = Vec::from_iter(scalars.into_iter().map(|scalar| w.ty(scalar)));
        Ok(match types[..] {
            [] => w.declare(Spirv::TypeVoid, None, Vec::new()),
            [only] => only,
            _ => {
                w.declare(Spirv::TypeStruct, None, types.into_iter().map(Operand::IdRef).collect())
            }
        })
    }

    fn phis(&mut self, block: Block) -> Vec<Instruction> {
        let parts = block.phis().into_iter().flat_map(|phi| &self.values[&phi]);
        let phi = |id: &Id| {
            let operands = self.incoming.remove(&id.word).unwrap_or_default();
            Instruction::new(Spirv::Phi, Some(self.e.w.ty(id.ty)), Some(id.word), operands)
        };
        parts.map(phi).collect()
    }

    fn instruction(&mut self, instruction: Value) -> Result<()> {
        let parts = match instruction.op() {
            Op::Phi => return Ok(()),
            Op::Br => return self.branch(instruction),
            Op::Ret => return self.ret(instruction),
            Op::Unreachable => {
                self.e.w.run(Spirv::Unreachable, []);
                return Ok(());
            }
            Op::Call => self.call(instruction)?,
            Op::Alloca => vec![self.local_variable(instruction)],
            _ if instruction.is_atomic() => self.atomic(instruction)?,
            Op::Load => self.load(instruction)?,
            Op::Store => self.store(instruction).map(|()| Vec::new())?,
            _ => self.compute(instruction)?,
        };
        self.values.insert(instruction, parts);
        Ok(())
    }

    fn branch(&mut self, branch: Value) -> Result<()> {
        let (from, mut targets) = (branch.block(), branch.block().successors());
        targets.dedup();
        for phi in targets.iter().flat_map(|target| target.phis()) {
            let (results, value) = (self.values[&phi].clone(), phi.incoming_from(from));
            let parts = if value.is_undefined() && !self.frozen.contains(&phi) {
                results.iter().map(|id| self.e.w.undefined(id.ty)).collect()
            } else {
                self.parts_as(value, results.iter().map(|id| id.ty))?
            };
            for (result, part) in results.into_iter().zip(parts) {
                let edge = [part.into(), Operand::IdRef(self.labels[&from])];
                self.incoming.entry(result.word).or_default().extend(edge);
            }
        }
        let labels =
            Vec::from_iter(targets.iter().map(|target| Operand::IdRef(self.labels[target])));
        match branch.condition().filter(|_| labels.len() > 1) {
            Some(condition) => {
                let mut condition = self.scalar(condition)?;
                if let Some(usual) = odds::expected(branch) {
                    condition = self.e.w.expect(condition, usual);
                }
                let condition = condition.into();
                self.e.w.run(Spirv::BranchConditional, [vec![condition], labels].concat());
            }
            None => self.e.w.run(Spirv::Branch, labels),
        }
        Ok(())
    }

    fn ret(&mut self, ret: Value) -> Result<()> {
        let parts =
            ret.operands().pop().map_or(Ok(Vec::new()), |value| self.generic_parts(value))?;
        let word = match parts[..] {
            [] => {
                self.e.w.run(Spirv::Return, []);
                return Ok(());
            }
            [only] => only.word,
            _ => {
                let ty = self.returned_type(ret.block().function())?;
                self.e.w.compute(
                    Spirv::CompositeConstruct,
                    ty,
                    parts.into_iter().map(Into::into).collect(),
                )
            }
        };
        self.e.w.run(Spirv::ReturnValue, [Operand::IdRef(word)]);
        Ok(())
    }
}

/// Takes the extras that an entry point does not use from its parameters, and gives them.
fn omit_unused(params: &mut Vec<(Word, Word)>, entry: &dr::Function) -> Vec<Extra> {
    let operands = entry.all_inst_iter().flat_map(|instruction| &instruction.operands);
    let used = HashSet::<Word>::from_iter(operands.filter_map(Operand::id_ref_any));
    let extras = params.split_off(params.len() - Extra::ALL.len()).into_iter().zip(Extra::ALL);
    let (kept, unused): (Vec<_>, Vec<_>) = extras.partition(|((word, _), _)| used.contains(word));
    params.extend(kept.into_iter().map(|(param, _)| param));
    unused.into_iter().map(|(_, &extra)| extra).collect()
}

fn sources_of_freezes(instructions: &[Value]) -> HashSet<Value> {
    let mut waiting =
        Vec::from_iter(instructions.iter().copied().filter(|it| it.op() == Op::Freeze));
    let mut found = HashSet::new();
    while let Some(value) = waiting.pop() {
        if value.is_instruction() && value.op() != Op::Load && found.insert(value) {
            waiting.extend(value.operands());
        }
    }
    found
}

pub(super) fn unknown(what: Value) -> Refusal {
    Refusal(format!("it needs `{}`, which has no form in SPIR-V", format!("{what:?}").trim()))
}
