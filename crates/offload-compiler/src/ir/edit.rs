//! Changing functions and control flow.

use std::collections::HashMap;

use super::graph::Graph;
use crate::llvm::{
    Block, Builder, DebugInfo, Function, Kind, Module, Op, Place, Predicate, Type, Value,
};

/// Moves `instruction` and what follows it to a new block. The old one is left with no terminator.
pub(crate) fn split_before(module: &Module, instruction: Value) -> Block {
    let old = instruction.block();
    let new = old.function().add_block("");
    old.successors().into_iter().for_each(|target| rename_in_phis(module, target, old, new));
    let b = Builder::at_end(module, new);
    for moved in std::iter::successors(Some(instruction), |it| it.next()) {
        b.adopt(moved);
    }
    new
}

/// Moves an instruction and the rest of its block to a new block, which the old one jumps to.
pub(crate) fn cut_before(module: &Module, instruction: Value) -> Block {
    let old = instruction.block();
    let new = split_before(module, instruction);
    Builder::at_end(module, old).jump(new);
    new
}

/// Drops the debug records, which would stay behind when their instructions move. Each block that has any is replaced.
pub(crate) fn drop_records(module: &Module, function: Function) {
    for block in function.blocks() {
        if block.instructions().into_iter().any(Value::has_records) {
            block.without_records(module);
        }
    }
}

/// Ends a block after an instruction, so that it can be [expanded](expand) and no debug record is left behind.
///
/// The block is replaced, unless it has no records.
pub(crate) fn detach_records(module: &Module, instruction: Value) {
    let instructions = instruction.block().instructions();
    let later = instructions.iter().skip_while(|&&it| it != instruction).skip(1);
    if !later.clone().any(|it| it.has_records()) {
        return;
    }
    let records = Vec::from_iter(instructions.iter().map(|it| it.records(|_| true)));
    instruction.block().without_records(module);
    cut_before(module, instruction.next().expect("one with records follows"));
    let debug = DebugInfo::extending(module);
    for (&before, records) in instructions.iter().zip(records) {
        records.iter().for_each(|record| debug.insert(record, before));
    }
}

/// Lays blocks out in the order that they run, since a debugger puts a breakpoint at the lowest address of its line.
/// A loop comes whole, or a jump to its rest would look like a new call of the inlined function that it is in.
pub(crate) fn sort_blocks(function: Function) {
    let (graph, mut unreached) = (Graph::of(function), function.blocks());
    unreached.retain(|block| !graph.number.contains_key(block));
    let (loops, mut order) = (graph.loops(), Vec::from_iter(0..graph.len()));
    order.sort_by_cached_key(|&node| loops.key(node));
    order
        .into_iter()
        .map(|node| graph.nodes[node])
        .chain(unreached)
        .for_each(|block| function.adopt(block));
}

/// Leaves only variables in a function's first block, and gives the block that follows.
pub(crate) fn clear_entry(module: &Module, function: Function) -> Block {
    let entry = function.entry();
    let start = cut_before(module, entry.first().expect("a block has a terminator"));
    let variables = start.instructions().into_iter().filter(|it| it.op() == Op::Alloca);
    variables.for_each(|variable| Builder::before(module, entry.terminator()).adopt(variable));
    start
}

/// Makes the phis of `target` come from `new`, which is empty and unused, instead of from `old`.
///
/// The C API does that only for the successors of a block that it replaces. So for a moment the
/// phis stand in a block that `old` jumps to, and `old` is replaced by `new` and back.
fn rename_in_phis(module: &Module, target: Block, old: Block, new: Block) {
    let phis = target.phis();
    let holder = old.function().add_block("");
    phis.iter().for_each(|&phi| Builder::at_end(module, holder).adopt(phi));
    Builder::at_end(module, old).jump(holder);
    old.as_value().replace_uses_with(new.as_value());
    new.as_value().replace_uses_with(old.as_value());
    old.terminator().erase();
    phis.iter().rev().for_each(|&phi| Builder::at_start(module, target).adopt(phi));
    holder.erase();
}

/// Puts a block on an edge, which is the only one between its two ends.
pub(crate) fn split_edge(module: &Module, from: Block, to: Block) -> Block {
    let middle = from.function().add_block("");
    rename_in_phis(module, to, from, middle);
    from.retarget(to, middle);
    Builder::at_end(module, middle).jump(to);
    middle
}

/// Erases a call, cuts off the rest of its block, and returns a builder to end the block with.
pub(crate) fn end_block_at(module: &Module, call: Value) -> Builder<'_> {
    let b = Builder::at_end(module, call.block());
    b.locate_at(call);
    split_before(module, call);
    call.replace_with(call.ty().poison());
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

/// `value + amount`, for an integer or a pointer.
pub(crate) fn advance(b: &Builder<'_>, value: Value, amount: Value) -> Value {
    let element = if value.ty().kind() == Kind::Vector { value.ty().element() } else { value.ty() };
    if element.kind() == Kind::Pointer {
        b.offset(value, amount)
    } else {
        b.add(value, b.resize(amount, value.ty(), true))
    }
}

/// Computes with instructions a constant that mentions one of the keys of `places`.
pub(crate) fn rebuild_constant(
    b: &Builder<'_>,
    value: Value,
    places: &mut HashMap<Value, Value>,
) -> Value {
    if let Some(&place) = places.get(&value) {
        return place;
    }
    if !value.is_compound_constant() {
        return value;
    }
    let parts: Vec<_> =
        value.operands().into_iter().map(|part| rebuild_constant(b, part, places)).collect();
    if parts == value.operands() {
        return value;
    }
    let rebuilt = match value.op() {
        Op::Gep => b.gep(value.indexed_type(), parts[0], &parts[1..]),
        op if op.is_cast() => b.cast(op, parts[0], value.ty()),
        op if op.is_binary() => b.binary(op, parts[0], parts[1]),
        _ => (0..).zip(parts).fold(value.ty().poison(), |whole, (index, part)| {
            match whole.ty().kind() {
                Kind::Vector => b.insert_lane(whole, part, b.cx.i32(index)),
                _ => b.insert_member(whole, part, index),
            }
        }),
    };
    places.insert(value, rebuilt);
    rebuilt
}

/// Puts a declaration in a function's place.
pub(crate) fn drop_body(module: &Module, function: Function) -> Function {
    let name = function.name();
    function.0.set_name("");
    let declaration = module.add_function(&name, function.signature());
    function.calls().into_iter().for_each(|call| call.use_default_convention());
    function.0.replace_uses_with(declaration.0);
    function.erase();
    declaration.add_attributes(Place::Function, &["nounwind"])
}

/// Whether an instruction is cheap, and safe with any operands.
pub(crate) fn is_arithmetic(value: Value) -> bool {
    let op = value.op();
    let is_clamp = || {
        value.intrinsic().is_some_and(|name| {
            ["umin", "umax", "smin", "smax", "usub.sat"].contains(&name.as_str())
        })
    };
    value.is_instruction()
        && (op.is_binary() && !op.is_division()
            || op.is_cast()
            || matches!(op, Op::Gep | Op::Select | Op::ICmp | Op::Freeze)
            || is_clamp())
}

/// Does what `like` does with other operands, and makes none of its promises about overflow or bounds.
pub(crate) fn without_promises(b: &Builder<'_>, like: Value, operands: &[Value]) -> Value {
    match like.op() {
        Op::Gep => b.gep(like.indexed_type(), operands[0], &operands[1..]),
        Op::Or if like.is_disjoint() => b.add(operands[0], operands[1]),
        Op::ICmp => b.compare(like.predicate(), operands[0], operands[1]),
        Op::Call => b.call_pointer(
            like.called_type(),
            like.called().expect("it is a call"),
            &operands[..like.arguments().len()],
        ),
        op if op.is_binary() => b.binary(op, operands[0], operands[1]),
        op if op.is_cast() => b.cast(op, operands[0], like.ty()),
        _ => {
            let mut operands = operands.iter();
            b.copy(like, |old| *operands.next().unwrap_or(&old))
        }
    }
}

/// The copies of some blocks and their instructions. Anything else stands for itself.
pub(crate) struct Copies {
    values: HashMap<Value, Value>,
    blocks: HashMap<Block, Block>,
}

impl Copies {
    pub(crate) fn value(&self, old: Value) -> Value {
        *self.values.get(&old).unwrap_or(&old)
    }

    pub(crate) fn new_blocks(&self) -> impl Iterator<Item = Block> {
        self.blocks.values().copied()
    }

    pub(crate) fn block(&self, old: Block) -> Block {
        *self.blocks.get(&old).unwrap_or(&old)
    }
}

/// Copies blocks, each of which comes after those that dominate it. A phi keeps only the edges between them.
pub(crate) fn copy_blocks(module: &Module, blocks: &[Block]) -> Copies {
    let new: HashMap<_, _> =
        blocks.iter().map(|&block| (block, block.function().add_block(""))).collect();
    let values = new.iter().map(|(old, new)| (old.as_value(), new.as_value())).collect();
    let mut copies = Copies { values, blocks: new };
    for &block in blocks {
        let b = Builder::at_end(module, copies.block(block));
        for instruction in block.instructions() {
            let copy = match instruction.op() {
                Op::Phi => b.phi(instruction.ty(), &[]),
                _ => b.copy(instruction, |operand| copies.value(operand)),
            };
            copies.values.insert(instruction, copy);
        }
    }
    for phi in blocks.iter().flat_map(|block| block.phis()) {
        for (value, from) in
            phi.incoming().into_iter().filter(|(_, from)| copies.blocks.contains_key(from))
        {
            copies.value(phi).add_incoming(copies.value(value), copies.block(from));
        }
    }
    copies
}

/// A function with the same body, and no name or attributes.
pub(crate) fn copy_function(module: &Module, original: Function) -> Function {
    let (copy, blocks) = (module.add_function("", original.signature()), Graph::of(original).nodes);
    let copies = copy_blocks(module, &blocks);
    blocks.iter().for_each(|&block| copy.adopt(copies.block(block)));
    let params = HashMap::<_, _>::from_iter(original.params().into_iter().zip(copy.params()));
    for instruction in copy.instructions() {
        for (index, operand) in instruction.operands().into_iter().enumerate() {
            params.get(&operand).inspect(|&&own| instruction.set_operand(index, own));
        }
    }
    copy
}
