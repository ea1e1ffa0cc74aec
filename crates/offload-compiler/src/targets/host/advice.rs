//! Telling a kernel's author why a loop is slower than plain vector code, and what to change.

use std::collections::HashSet;

use offload_core::image::{Remark, RemarkKind};

use super::neighbours::type_of;
use super::{remarks, survey};
use crate::ir;
use crate::ir::graph::Graph;
use crate::ir::terms::Terms;
use crate::llvm::{Block, Function, Module, Op, Value};
use crate::portable::divergence::Divergence;
use crate::portable::loops::MAX_ARRAY_BYTES;

/// The most 32-bit values that a loop can carry from turn to turn, in a host's vector registers.
const MAX_CARRIED: u64 = 32;

const LOOKED_UP: &str = "why: the index comes from memory
try: sort the data so that neighbouring threads use neighbouring elements";

const STRIDED: &str = "why: neighbouring threads are a row or a struct apart
try: let `x` choose the column, transpose the data, or give each field its own slice";

const IRREGULAR: &str = "why: the index does not step evenly from thread to thread
try: declare the block, and index with `x` plus what is the same for its whole row";

const VARIABLE_INDEX: &str =
    "why: an index is not a constant, so on a GPU too the array is in memory
try: index it only in loops of a constant length, with `unroll::fully()` if they are long";

const CARRIED: &str = "why: with one for each lane, they need more registers than the host has
try: fewer sums for each thread, if the host matters more than a GPU";

/// Gives advice to each remark about an access that a loop makes, and adds those about spills.
pub(super) struct Adviser {
    /// A remark with no advice for each such access, and that advice.
    accesses: Vec<(Remark, &'static str)>,
    spills: Vec<Remark>,
}

impl Adviser {
    pub(super) fn new(module: &Module, function: Function, columns: u32) -> Self {
        let (graph, mut this) =
            (Graph::of(function), Self { accesses: Vec::new(), spills: Vec::new() });
        if !graph.has_loop() || !graph.is_reducible() {
            return this;
        }
        let (loops, divergence) = (graph.loops(), survey::along_row(function, columns));
        let (looked_up, mut arrays) = (survey::looked_up(function, &divergence), Vec::new());
        for block in survey::usual_blocks(function) {
            let Some(header) = loops.innermost(graph.number[&block]) else { continue };
            this.spills.extend(
                (graph.nodes[header] == block)
                    .then(|| carried(module, &divergence, block))
                    .flatten(),
            );
            for access in block
                .instructions()
                .into_iter()
                .filter(|it| matches!(it.op(), Op::Load | Op::Store))
            {
                let address = ir::address_of(access).expect("it is an access");
                if let [array] = ir::origins(address)[..]
                    && array.op() == Op::Alloca
                {
                    if !arrays.contains(&array)
                        && Terms::of(address).0.iter().any(|(term, _)| term != array)
                    {
                        arrays.push(array);
                        this.spills.push(in_memory(access, module.size_of(array.allocated_type())));
                    }
                } else if survey::is_spread(module, &divergence, access) {
                    let is_strided = divergence.shape(address).stride().is_some()
                        || has_row_length(&divergence, address);
                    let advice = match (looked_up.contains(&address), is_strided) {
                        (true, _) => LOOKED_UP,
                        (_, true) => STRIDED,
                        _ => IRREGULAR,
                    };
                    this.accesses.push((
                        remarks::scattered(access, module.size_of(type_of(access))),
                        advice,
                    ));
                }
            }
        }
        this
    }

    pub(super) fn advise(self, remarks: &mut Vec<Remark>) {
        for remark in remarks.iter_mut() {
            let found = self.accesses.iter().find(|(own, _)| own == remark);
            remark.advice = found.map_or("", |(_, advice)| advice).into();
        }
        remarks.extend(self.spills);
    }
}

/// Whether an address comes from a product of what steps along the row and what is the same in it.
fn has_row_length(divergence: &Divergence, address: Value) -> bool {
    let (mut waiting, mut seen) = (vec![address], HashSet::new());
    while let Some(value) = waiting.pop() {
        if value.is_instruction()
            && divergence.shape(value).stride().is_none()
            && seen.insert(value)
        {
            if value.op() == Op::Mul
                && value.operands().iter().all(|&it| divergence.shape(it).stride().is_some())
            {
                return true;
            }
            waiting.extend(value.operands());
        }
    }
    false
}

fn in_memory(access: Value, bytes: u64) -> Remark {
    let mut remark =
        remarks::at(Some(access), RemarkKind::Spill, &format!("local array of {bytes} bytes"));
    remark.advice = match bytes {
        ..=MAX_ARRAY_BYTES => VARIABLE_INDEX.into(),
        _ => format!(
            "why: it is too large for registers, on a GPU too\ntry: at most {MAX_ARRAY_BYTES} bytes, or shared memory"
        ),
    };
    remark
}

fn carried(module: &Module, divergence: &Divergence, header: Block) -> Option<Remark> {
    let words = survey::carried_words(module, divergence, header);
    let place = header.instructions().into_iter().find(|&it| ir::address_of(it).is_some());
    let mut remark =
        remarks::at(place, RemarkKind::Spill, &format!("loop that carries {words} words"));
    remark.advice = CARRIED.into();
    (words > MAX_CARRIED).then_some(remark)
}
