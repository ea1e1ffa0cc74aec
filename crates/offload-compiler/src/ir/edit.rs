//! Changing functions and control flow.

use crate::llvm::{Block, Builder, Function, Module, Place, Predicate, Type, Value};

/// Moves `instruction` and what follows it to a new block. The old one is left with no terminator.
///
/// Like every change of an edge, this [replaces the phis](rewrite_phis) at its end.
pub(crate) fn split_before(module: &Module, instruction: Value) -> Block {
    let old = instruction.block();
    let new = old.function().add_block("");
    let b = Builder::at_end(module, new);
    for moved in old.instructions().into_iter().skip_while(|&other| other != instruction) {
        b.adopt(moved);
    }
    for successor in new.successors() {
        rewrite_phis(module, successor, |from| Some(if from == old { new } else { from }));
    }
    new
}

/// Renames, or with `None` drops, the blocks that the phis of `block` come from.
pub(crate) fn rewrite_phis(module: &Module, block: Block, map: impl Fn(Block) -> Option<Block>) {
    for phi in block.phis() {
        let incoming = phi.incoming().into_iter();
        let incoming: Vec<_> = incoming.filter_map(|(v, from)| Some((v, map(from)?))).collect();
        let new = if incoming.is_empty() {
            phi.ty().poison()
        } else {
            Builder::before(module, phi).phi(phi.ty(), &incoming)
        };
        phi.replace_with(new);
    }
}

/// Puts a block on an edge, which is the only one between its two ends.
pub(crate) fn split_edge(module: &Module, from: Block, to: Block) -> Block {
    let middle = from.function().add_block("");
    Builder::at_end(module, middle).jump(to);
    from.retarget(to, middle);
    rewrite_phis(module, to, |block| Some(if block == from { middle } else { block }));
    middle
}

/// Erases `instruction` and the rest of its block, and returns a builder to end the block with.
pub(crate) fn end_block_at(module: &Module, instruction: Value) -> Builder<'_> {
    let block = instruction.block();
    for successor in block.successors() {
        rewrite_phis(module, successor, |from| (from != block).then_some(from));
    }
    let b = Builder::at_end(module, block);
    b.locate_at(instruction);
    for dead in block.instructions().into_iter().skip_while(|&other| other != instruction) {
        dead.replace_with(dead.ty().poison());
    }
    b
}

/// Runs `build` at a builder that stands where `instruction` is, and that may add blocks. Then
/// puts what it returns in the instruction's place.
pub(crate) fn expand(
    module: &Module,
    instruction: Value,
    build: impl FnOnce(&Builder<'_>) -> Option<Value>,
) {
    let b = Builder::at_end(module, instruction.block());
    b.locate_at(instruction);
    let rest = split_before(module, instruction);
    let result = build(&b);
    b.jump(rest);
    instruction.replace_with(result.unwrap_or(instruction.ty().poison()));
}

/// Moves a function's name and body to a new one with more parameters. The caller redirects the
/// calls and erases the old one.
pub(crate) fn with_more_params(module: &Module, old: Function, more: &[Type]) -> Function {
    let mut types: Vec<_> = old.params().into_iter().map(Value::ty).collect();
    types.extend(more);
    let name = old.name();
    old.0.set_name("");
    let new = module.add_function(&name, old.signature().returned().function(&types));
    new.global().internalise();
    new.take_body(old);
    for (index, (before, after)) in old.params().into_iter().zip(new.params()).enumerate() {
        before.replace_uses_with(after);
        new.copy_attributes(old, Place::Param(index));
    }
    new
}

/// Builds a loop that runs `body` for each number below `count`, which may be 0.
pub(crate) fn repeat(b: &Builder<'_>, count: Value, body: impl FnOnce(Value)) {
    let (ty, before) = (count.ty(), b.block());
    let (top, after) = (b.new_block("loop"), b.new_block(""));
    b.branch(b.compare(Predicate::Ne, count, ty.zero()), top, after);
    b.move_to(top);
    let index = b.phi(ty, &[(ty.zero(), before)]);
    body(index);
    let next = b.add(index, ty.constant(1));
    index.add_incoming(next, b.block());
    b.branch(b.compare(Predicate::Ult, next, count), top, after);
    b.move_to(after);
}

/// Builds `if condition { body }`.
pub(crate) fn when(b: &Builder<'_>, condition: Value, body: impl FnOnce()) -> Value {
    let (then, after) = (b.new_block(""), b.new_block(""));
    let branch = b.branch(condition, then, after);
    b.move_to(then);
    body();
    b.jump(after);
    b.move_to(after);
    branch
}

/// Builds `if condition { usual } else { rare }`, whose arms give a value or nothing.
pub(crate) fn usually(
    b: &Builder<'_>,
    condition: Value,
    usual: impl FnOnce() -> Option<Value>,
    rare: impl FnOnce() -> Option<Value>,
) -> Option<Value> {
    match condition.as_unsigned() {
        Some(0) => return rare(),
        Some(_) => return usual(),
        None => {}
    }
    let (yes, no, after) = (b.new_block(""), b.new_block("rare"), b.new_block(""));
    expect(b.branch(condition, yes, no), true);
    let end = |value: Option<Value>| {
        let from = b.block();
        b.jump(after);
        value.map(|value| (value, from))
    };
    b.move_to(yes);
    let first = end(usual());
    b.move_to(no);
    let second = end(rare());
    b.move_to(after);
    Some(b.phi(first?.0.ty(), &[first?, second?]))
}

/// Says which way a branch nearly always goes.
pub(crate) fn expect(branch: Value, taken: bool) {
    let cx = branch.ty().context();
    let weights = if taken { [2000, 1] } else { [1, 2000] };
    branch.set_metadata("prof", Some("branch_weights"), &weights.map(|weight| cx.i32(weight)));
}

/// Adds a stack variable to the function that `b` is in.
pub(crate) fn variable(b: &Builder<'_>, ty: Type) -> Value {
    Builder::at_start(b.module, b.block().function().entry()).alloca(ty)
}
