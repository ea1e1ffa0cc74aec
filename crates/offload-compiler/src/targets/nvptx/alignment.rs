//! Wide accesses of slices whose types promise too little alignment for them, such as `[f32; 4]`.
//!
//! A buffer nearly always has more, but a view or a foreign pointer need not. So the kernel tests that as
//! it starts, and keeps a plain copy of itself for when it fails.

use std::collections::HashSet;

use offload_core::image::KernelInfo;

use crate::ir::graph::Graph;
use crate::ir::terms::Terms;
use crate::ir::{self, edit, transfer};
use crate::llvm::{Builder, Module, Op, Place, Predicate, Value};
use crate::portable::{self, Role, loops};

/// The bytes of the widest access.
const WIDEST: u64 = 16;

/// An access, or one side of a copy.
struct Access {
    instruction: Value,
    /// Which operand is the address.
    side: usize,
    bytes: u64,
    align: u64,
}

pub(super) fn assume_more(module: &Module, kernel: &KernelInfo) {
    let function = portable::function_of(module, kernel);
    let accesses =
        Vec::from_iter(function.instructions().into_iter().flat_map(|it| accesses_of(module, it)));
    let (mut raised, mut tests) = (Vec::new(), Vec::new());
    for ((_, role), slice) in portable::params(kernel).into_iter().zip(function.params()) {
        let is_own = |access: &&Access| {
            matches!(role, Role::Input | Role::Output) && ir::origins(access.address()) == [slice]
        };
        let own = Vec::from_iter(
            accesses.iter().filter(is_own).map(|access| (access, Terms::of(access.address()))),
        );
        let mut aligns = Vec::new();
        for (access, (terms, offset)) in &own {
            let align = alignment(access.address(), slice, &mut HashSet::new());
            let is_followed = |(next, (same, at)): &(&Access, (Terms, i64))| {
                *at == offset.wrapping_add_unsigned(access.bytes)
                    && same == terms
                    && next.instruction.block() == access.instruction.block()
            };
            if align > access.align && (access.bytes > access.align || own.iter().any(is_followed))
            {
                aligns.push((*access, align));
            }
        }
        tests.extend(aligns.iter().map(|&(_, align)| align).max().map(|align| (slice, align)));
        raised.extend(aligns);
    }
    if raised.is_empty() {
        return;
    }

    let (entry, word) = (function.entry(), module.cx.int(64));
    let first = entry
        .instructions()
        .into_iter()
        .find(|it| it.op() != Op::Alloca)
        .expect("a block ends in a branch");
    let variables = function.instructions().into_iter().filter(|it| it.op() == Op::Alloca);
    variables.for_each(|variable| Builder::before(module, first).adopt(variable));
    let (body, b) = (edit::split_before(module, first), Builder::at_end(module, entry));
    let plain = edit::copy_blocks(module, &Graph::new(body, |block| block.successors()).nodes);
    let excess =
        |(slice, align): (Value, u64)| b.and(b.reinterpret(slice, word), b.cx.i64(align - 1));
    let excess =
        tests.into_iter().map(excess).fold(word.zero(), |all, one| b.binary(Op::Or, one, all));
    loops::keep_checks_in(plain.new_blocks());
    loops::choose_copy(&b, b.compare(Predicate::Eq, excess, word.zero()), body, plain.block(body));
    for (Access { instruction, side, .. }, align) in raised {
        match instruction.op() {
            Op::Call => instruction.add_call_attribute(Place::Param(*side), "align", align),
            _ => instruction.aligned(align),
        };
    }
}

impl Access {
    fn address(&self) -> Value {
        self.instruction.operand(self.side)
    }
}

fn accesses_of(module: &Module, instruction: Value) -> Vec<Access> {
    let plain = |side, value: Value| {
        let access = Access {
            instruction,
            side,
            bytes: module.size_of(value.ty()),
            align: instruction.align(),
        };
        Vec::from_iter(instruction.is_plain_access().then_some(access))
    };
    match instruction.op() {
        Op::Load => plain(0, instruction),
        Op::Store => plain(1, instruction.operand(0)),
        Op::Call
            if transfer::is_one(instruction)
                && let Some(bytes) = instruction.operand(2).as_unsigned() =>
        {
            let align = |side| instruction.call_attribute(Place::Param(side), "align").unwrap_or(1);
            Vec::from([0, 1].map(|side| Access { instruction, side, bytes, align: align(side) }))
        }
        _ => Vec::new(),
    }
}

/// The largest power of two up to [`WIDEST`] that an address's distance from its slice's start is a multiple of.
fn alignment(address: Value, slice: Value, seen: &mut HashSet<Value>) -> u64 {
    let (terms, mut multiples) = Terms::of(address);
    for (value, factor) in terms.iter().filter(|&(value, _)| value != slice) {
        let is_cursor = value.op() == Op::Phi && value.ty() == slice.ty();
        if !is_cursor {
            multiples |= factor;
        } else if seen.insert(value) {
            value
                .operands()
                .into_iter()
                .for_each(|from| multiples |= alignment(from, slice, seen) as i64);
        }
    }
    1 << (multiples.cast_unsigned() | WIDEST).trailing_zeros()
}
