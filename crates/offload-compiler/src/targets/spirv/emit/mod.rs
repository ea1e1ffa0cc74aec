//! Writing an entry point and what it calls as a SPIR-V module, in OpenCL's flavour.
//!
//! A value of any type becomes a list of [`Scalar`]s, so vectors, structs and odd [`integers`] need no pass of their own.

mod arithmetic;
mod atomics;
mod body;
mod calls;
mod integers;
mod memory;
mod spaces;
mod values;
mod writer;

use std::collections::HashMap;

use offload_core::abi::spirv::{self, LANES, Need};
use offload_core::image::KernelInfo;
use rspirv::dr::Operand;
use rspirv::spirv::{BuiltIn, Decoration, ExecutionMode, ExecutionModel, Op, StorageClass, Word};

pub(super) use atomics::instruction_for;
use body::Body;
use writer::{Id, Scalar, U64, Writer, integer_for, statement};

use crate::ir;
use crate::llvm::{Function, Global, Module};
use crate::portable;

/// Why a kernel has no module, as in [`spirv::Kernel::refusal`].
pub(super) struct Refusal(pub(super) String);

type Result<T> = std::result::Result<T, Refusal>;

/// A module, before the variables have their places.
pub(super) struct Emitted {
    pub(super) words: Vec<u32>,
    /// All but where its code is.
    pub(super) description: spirv::Module,
    /// Each variable that it uses, with the index of the two words that must hold the variable's offset in the data.
    pub(super) variables: Vec<(Global, usize)>,
}

/// What the functions of one module share.
struct Emitter<'m> {
    module: &'m Module,
    w: Writer,
    functions: HashMap<Function, Word>,
    /// The constant for the offset of each variable in the data.
    offsets: Vec<(Global, Id)>,
    shared_variables: HashMap<Global, Word>,
    builtins: Vec<(BuiltIn, Word)>,
    description: spirv::Module,
}

/// `need` is one that no instruction shows.
pub(super) fn module(
    module: &Module,
    kernel: &KernelInfo,
    is_flat: bool,
    need: Option<Need>,
) -> Result<Emitted> {
    let entry = portable::function_of(module, kernel);
    let functions = ir::reachable(&[entry]);
    if functions.iter().any(|&function| ir::is_recursive(function)) {
        return Err(Refusal("it recurses, which OpenCL does not allow".into()));
    }
    let mut emitter = Emitter {
        module,
        w: Writer::new(),
        functions: HashMap::new(),
        offsets: Vec::new(),
        shared_variables: HashMap::new(),
        builtins: Vec::new(),
        description: spirv::Module::default(),
    };
    emitter.w.needs.extend(need);
    emitter.description.is_flat = is_flat;
    emitter.description.dynamic_shared_padding = 1;
    for function in functions {
        let word = Body::write(&mut emitter, function, function == entry)?;
        emitter.functions.insert(function, word);
    }
    emitter.add_entry_point(kernel, entry);

    let Emitter { w, offsets, mut description, .. } = emitter;
    description.needs = w.needs.iter().copied().collect();
    let words = w.assemble();
    let places = places_of_constants(&words);
    let variables = offsets.iter().map(|(variable, id)| (*variable, places[&id.word])).collect();
    Ok(Emitted { words, description, variables })
}

/// The index of the first word of each constant's value.
fn places_of_constants(words: &[u32]) -> HashMap<Word, usize> {
    const HEADER: usize = 5;
    let starts = std::iter::successors(Some(HEADER), |&at| Some(at + (words[at] >> 16) as usize));
    let is = |at: usize, op: Op| words[at] & 0xffff == op as u32;
    let constants =
        starts.take_while(|&at| !is(at, Op::Function)).filter(|&at| is(at, Op::Constant));
    constants.map(|at| (words[at + 2], at + 3)).collect()
}

impl Emitter<'_> {
    fn add_entry_point(&mut self, kernel: &KernelInfo, entry: Function) {
        let entry = Operand::IdRef(self.functions[&entry]);
        let mut operands =
            vec![ExecutionModel::Kernel.into(), entry.clone(), kernel.symbol.as_str().into()];
        operands.extend(self.builtins.iter().map(|&(_, word)| Operand::IdRef(word)));
        self.w.module.entry_points.push(statement(Op::EntryPoint, operands));

        // A decoration cannot stop Intel's compiler from fusing a product with a sum, and this does.
        let mut modes = vec![(ExecutionMode::ContractionOff, Vec::new())];
        if let Some([x, y, z]) = kernel.block {
            let sizes = if self.description.is_flat { [x * y * z, 1, 1] } else { [x, y, z] };
            modes.push((ExecutionMode::LocalSize, sizes.into()));
        }
        if self.w.needs.contains(&Need::Lanes) {
            modes.push((ExecutionMode::SubgroupSize, vec![LANES]));
        }
        for (mode, numbers) in modes {
            let operands =
                [entry.clone(), mode.into()].into_iter().chain(numbers.into_iter().map(Into::into));
            self.w
                .module
                .execution_modes
                .push(statement(Op::ExecutionMode, Vec::from_iter(operands)));
        }
    }

    fn offset_of(&mut self, variable: Global) -> Id {
        if let Some(&(_, id)) = self.offsets.iter().find(|(known, _)| *known == variable) {
            return id;
        }
        let ty = self.w.ty(U64);
        let id = Id { word: self.w.define(Op::Constant, Some(ty), vec![0u64.into()]), ty: U64 };
        self.offsets.push((variable, id));
        id
    }

    fn shared_variable(&mut self, variable: Global) -> Id {
        let space = StorageClass::Workgroup;
        let word = self.shared_variables.get(&variable).copied().unwrap_or_else(|| {
            let (bytes, align) =
                (self.module.size_of(variable.value_type()), variable.0.align().max(1));
            let array = self.w.array_for(bytes, integer_for(align));
            let ty = self.w.pointer_to(array, space);
            let word = self.w.define(Op::Variable, Some(ty), vec![space.into()]);
            self.w.decorate(word, Decoration::Alignment, (align as u32).into());
            let all = &mut self.description.shared_bytes;
            *all = (all.next_multiple_of(align as usize) + bytes as usize)
                .next_multiple_of(align as usize);
            *self.shared_variables.entry(variable).or_insert(word)
        });
        self.w.scalar(Op::Bitcast, Scalar::Address(space), vec![Operand::IdRef(word)])
    }

    /// Reads one axis of a built-in variable.
    fn builtin(&mut self, builtin: BuiltIn, axis: u32) -> Id {
        let axes = self.w.vector_of(U64, 3);
        let known =
            self.builtins.iter().find(|(known, _)| *known == builtin).map(|&(_, word)| word);
        let variable = known.unwrap_or_else(|| {
            let ty = self.w.pointer_to(axes, StorageClass::Input);
            let word = self.w.define(Op::Variable, Some(ty), vec![StorageClass::Input.into()]);
            self.w.decorate(word, Decoration::BuiltIn, builtin.into());
            self.builtins.push((builtin, word));
            word
        });
        let all = self.w.compute(Op::Load, axes, vec![Operand::IdRef(variable)]);
        self.w.member(all, axis, U64)
    }
}
