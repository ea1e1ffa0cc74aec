//! Taking bounds checks out of loops.
//!
//! A test before the loop covers every turn. Where it passes, the loop runs without those checks. Where
//! it fails, a copy that has them all runs instead, so a panic comes at the same turn with the same message.

use std::collections::HashSet;

use super::hints::{Hint, Unrolled};
use super::ranges::{Proof, Prover};
use offload_core::image::KernelInfo;

use crate::ir::edit;
use crate::ir::nest::{Loop, Nest};
use crate::llvm::{Builder, Module, Op, Predicate, Value};
use crate::portable::checks::{Check, IN_BOUNDS};
use crate::portable::{self, Answers};

/// The most instructions that are copied for each check that goes. Beyond it, a check is under a
/// twentieth of a turn.
const MAX_FOR_EACH: u64 = 60;

/// The most instructions of a loop that is copied. It bounds the time to compile.
const MAX_COPIED: u64 = 2000;

/// A loop to copy.
struct Plan<'a> {
    own: &'a Loop,
    proved: Vec<(Check, Proof)>,
}

/// `kernel` is the function's description, if it is one.
pub(super) fn split(module: &Module, nest: &Nest, kernel: Option<&KernelInfo>) {
    let answers = kernel.map(|kernel| Answers::of(portable::function_of(module, kernel)));
    let unrolled = Unrolled::new(module, nest, nest.loops().filter(|own| Hint::is_full(own.latch)));
    let planner = Planner { module, nest, answers, unrolled };
    planner.inside(None).into_iter().for_each(|plan| apply(module, nest, plan, kernel));
}

struct Planner<'a> {
    module: &'a Module,
    nest: &'a Nest,
    answers: Option<Answers>,
    unrolled: Unrolled<'a>,
}

impl<'a> Planner<'a> {
    fn inside(&self, parent: Option<&Loop>) -> Vec<Plan<'a>> {
        self.nest.children(parent).into_iter().flat_map(|own| self.plan(own)).collect()
    }

    /// One test before a whole nest is best, if it takes out all that tests further in would.
    fn plan(&self, own: &'a Loop) -> Vec<Plan<'a>> {
        let (inner, size) = (self.inside(Some(own)), self.unrolled.size(own));
        if size > MAX_COPIED {
            return inner;
        }
        let b = Builder::before(self.module, own.before.terminator());
        let answers = self.answers.filter(|_| own.is_collective());
        let prove = |check: Check| {
            let prover = Prover::new(&b, self.nest, own, answers, check.branch.block());
            Some((check, prover.prove(check.branch.condition()?, check.passes)?))
        };
        let proved = Vec::from_iter(checks(self.nest, own).filter_map(prove));
        let branches: HashSet<_> = proved.iter().map(|(check, _)| check.branch).collect();
        let has_all = inner
            .iter()
            .flat_map(|plan| &plan.proved)
            .all(|(check, _)| branches.contains(&check.branch));
        let saved = proved.iter().map(|(check, proof)| {
            // The unrolled copies of a check merge, unless their indices may wrap.
            let copies = self.unrolled.copies(check.branch.block());
            if copies > 1 && proof.extensions.is_empty() { 0 } else { copies }
        });
        let saved: u64 = saved.sum();
        if has_all && size <= MAX_FOR_EACH * saved { vec![Plan { own, proved }] } else { inner }
    }
}

fn checks(nest: &Nest, own: &Loop) -> impl Iterator<Item = Check> {
    own.blocks.iter().filter_map(|&block| Check::of(block, &nest.dead_ends))
}

fn apply(
    module: &Module,
    nest: &Nest,
    Plan { own, proved }: Plan<'_>,
    kernel: Option<&KernelInfo>,
) {
    let checked = own.copy(module);
    for phi in own.header.phis() {
        checked.value(phi).add_incoming(phi.incoming_from(own.before), own.before);
    }
    for inner in nest.loops().filter(|inner| own.contains(inner.header)) {
        let has_check = proved.iter().any(|(check, _)| inner.contains(check.branch.block()));
        if has_check && !Hint::is_full(inner.latch) {
            Hint::Rare.give(checked.block(inner.latch));
        }
    }

    own.instructions()
        .filter(|it| it.op() == Op::Load)
        .for_each(|load| keep_apart(module, checked.value(load)));

    let (b, is_collective) =
        (Builder::before(module, own.before.terminator()), own.is_collective());
    let (mut conditions, mut widened) = (Vec::new(), HashSet::new());
    for (check, proof) in proved {
        let loads = kernel
            .filter(|_| !proof.is_local)
            .and_then(|kernel| loads_behind(module, nest, kernel, check));
        loads.into_iter().flatten().for_each(|load| load.set_metadata(IN_BOUNDS, Some(""), &[]));
        check.remove();
        conditions.extend(proof.conditions);
        for extension in proof.extensions.into_iter().filter(|&it| widened.insert(it)) {
            widen(module, nest, extension);
        }
    }
    conditions.extend(
        checks(nest, own).filter(|_| !is_collective).filter_map(|check| narrow(&b, own, check)),
    );
    let passes = conditions.into_iter().fold(b.cx.bool(true), |all, one| b.and(all, one));
    own.before.terminator().erase();
    b.move_to(own.before);
    match kernel {
        Some(_) => super::choose_copy(&b, passes, own.header, checked.block(own.header)),
        None => edit::expect(b.branch(passes, own.header, checked.block(own.header)), true),
    }
}

/// Where the copies meet, LLVM would make one load of theirs, from an address of which nothing is known.
fn keep_apart(module: &Module, load: Value) {
    if load.users().iter().any(|user| matches!(user.op(), Op::Store | Op::Phi)) {
        load.remove_metadata("noundef");
        let frozen = Builder::after(module, load).freeze(load);
        load.replace_uses_with(frozen);
        frozen.set_operand(0, load);
    }
}

/// The loads of the element whose index a check compares with the length of a slice that nothing writes.
fn loads_behind(
    module: &Module,
    nest: &Nest,
    kernel: &KernelInfo,
    check: Check,
) -> Option<Vec<Value>> {
    let (place, [index, len]) = (check.branch.block(), check.index_and_len()?);
    let input =
        portable::inputs(kernel, place.function()).into_iter().find(|input| input.len == len)?;
    let size = input.element_bytes;
    let is_element = |it: &Value| {
        it.op() == Op::Gep
            && it.operands() == [input.start, index]
            && module.size_of(it.indexed_type()) == size
    };
    let is_behind = |load: &Value| {
        load.op() == Op::Load
            && load.is_plain_access()
            && module.size_of(load.ty()) <= size
            && nest.dominators(load.block()).skip(1).any(|block| block == place)
    };
    Some(
        index
            .users()
            .into_iter()
            .filter(is_element)
            .flat_map(Value::users)
            .filter(is_behind)
            .collect(),
    )
}

/// Computes an extended index in its wider type. LLVM then sees that its address steps evenly.
fn widen(module: &Module, nest: &Nest, extension: Value) {
    let Some(own) = nest.innermost(extension.block()) else { return };
    let (b, ty) = (Builder::before(module, own.before.terminator()), extension.ty());
    let Some((first, step)) = own.progression(&b, extension.operand(0), &mut Some) else { return };
    let (first, step) = (b.cast(extension.op(), first, ty), b.resize(step, ty, true));
    let index = Builder::at_start(module, own.header).phi(ty, &[(first, own.before)]);
    index.add_incoming(Builder::before(module, own.latch.terminator()).add(index, step), own.latch);
    extension.replace_uses_with(index);
}

/// Makes a check of a 32-bit index a 32-bit comparison, and gives the condition for that.
fn narrow(b: &Builder<'_>, own: &Loop, Check { branch, .. }: Check) -> Option<Value> {
    let comparison =
        branch.condition().filter(|it| it.op() == Op::ICmp && !it.predicate().is_signed())?;
    let side = (0..2).find(|&side| own.defines(comparison.operand(side)))?;
    let (index, len) = (comparison.operand(side), comparison.operand(1 - side));
    let most = match index.op() {
        _ if own.defines(len) || len.is_constant() || len.ty() != b.cx.int(64) => return None,
        Op::ZExt => u32::MAX.into(),
        Op::SExt => i32::MAX as u64,
        _ => return None,
    };
    let (index, len) =
        (Some(index.operand(0)).filter(|it| it.ty() == b.cx.int(32))?, b.freeze(len));
    let predicate =
        if side == 0 { comparison.predicate() } else { comparison.predicate().swapped() };
    let short_len = b.resize(len, index.ty(), false);
    branch.set_operand(0, Builder::before(b.module, branch).compare(predicate, index, short_len));
    Some(b.compare(Predicate::Ule, len, b.cx.i64(most)))
}
