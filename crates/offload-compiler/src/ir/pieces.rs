//! Cutting a huge function into pieces that it calls.
//!
//! Many of LLVM's passes take time that grows with the square of a function's size, or worse. With pieces of a bounded size,
//! it grows with their number. Each piece has one way in, so the function keeps its shape and its barriers.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::edit;
use super::graph::Graph;
use crate::error::Result;
use crate::llvm::{Block, Builder, Function, Module, Op, Place, Value};

/// A function of this [`weight`] is cut. No workload has that much.
const HUGE: usize = 20_000;

/// The most weight of a piece, and the least that is worth a call.
const LARGEST: usize = 2_000;
const SMALLEST: usize = 200;

/// What a block and a division count for, beside an instruction. Code generators turn a division into blocks.
const BLOCK: usize = 10;
const DIVISION: usize = 50;

/// No value needs more in memory.
const MAX_ALIGN: u64 = 64;

/// Marks a variable that the entry block sets to a constant, and that carries nothing from one turn of a loop to the next
/// unless the loop's first or last block uses it. If a piece has all its other uses, it gets the variable too.
const TRANSIENT: &str = "offload.transient";

pub(crate) fn mark_transient(variable: Value) -> Value {
    variable.set_metadata(TRANSIENT, Some(""), &[]);
    variable
}

fn weight(block: Block) -> usize {
    BLOCK
        + block
            .instructions()
            .into_iter()
            .map(|it| if is_long_division(it) { DIVISION } else { 1 })
            .sum::<usize>()
}

fn is_long_division(instruction: Value) -> bool {
    instruction.op().is_division() && !instruction.operand(1).is_constant()
}

pub(crate) fn is_huge(function: Function) -> bool {
    function.blocks().into_iter().map(weight).sum::<usize>() > HUGE
}

/// Cuts each huge function of a module that has no debug information. `tidy` first does to it what needs the whole.
pub(crate) fn cut_huge(module: &Module, tidy: impl Fn(Function) -> Result<()>) -> Result<()> {
    for function in module.definitions().into_iter().filter(|&function| is_huge(function)) {
        tidy(function)?;
        module.run_on(function, "unreachableblockelim")?;
        if is_huge(function) {
            cut(module, function);
        }
    }
    Ok(())
}

fn cut(module: &Module, function: Function) {
    // A marker must be in its variable's own function.
    let is_marker =
        |call: &Value| call.intrinsic().is_some_and(|name| name.starts_with("lifetime."));
    function.instructions().into_iter().filter(is_marker).for_each(Value::erase);
    call_for_divisions(module, function);
    use_values_early(module, function);
    function.blocks().into_iter().for_each(|block| shorten(module, block));

    let frame = Builder::at_start(module, function.entry()).alloca(module.cx.bytes(0));
    let mut regions = regions(&in_order(function));
    regions.iter_mut().for_each(|region| region.enclose(module));
    join_values(module, &regions);
    let bytes =
        regions.into_iter().map(|region| take_out(module, region, frame)).max().unwrap_or(0);
    frame.replace_with(
        Builder::before(module, frame).alloca(module.cx.bytes(bytes)).aligned(MAX_ALIGN),
    );
}

fn helper_of(module: &Module, function: Function, result: Value, params: &[Value]) -> Function {
    let types = Vec::from_iter(params.iter().map(|param| param.ty()));
    let helper =
        module.add_function(&format!("{}.piece", function.name()), result.ty().function(&types));
    helper.global().internalise();
    helper
        .add_attributes(Place::Function, &["noinline", "nounwind"])
        .add_text_attribute("no-builtins", "");
    helper
}

/// Leaves one copy of each kind of division.
fn call_for_divisions(module: &Module, function: Function) {
    let mut helpers = Vec::new();
    for division in function.instructions().into_iter().filter(|&it| is_long_division(it)) {
        let (kind, operands) = ((division.op(), division.ty()), division.operands());
        let known = helpers.iter().find(|(known, _)| *known == kind).map(|&(_, helper)| helper);
        let helper = known.unwrap_or_else(|| {
            let helper = helper_of(module, function, division, &operands);
            let b = Builder::at_end(module, helper.add_block(""));
            b.ret(b.binary(kind.0, helper.params()[0], helper.params()[1]));
            helpers.push_mut((kind, helper)).1
        });
        division.replace_with(Builder::before(module, division).call(helper, &operands));
    }
}

/// LLVM sinks a chain of sums to where its result is used, which keeps all that it adds up alive until then. This moves
/// arithmetic back up to its operands, if it is the only use of one.
fn use_values_early(module: &Module, function: Function) {
    let graph = Graph::of(function);
    if graph.has_loop() && !graph.is_reducible() {
        return;
    }
    let (loops, node_of) = (graph.loops(), |value: Value| graph.number[&value.block()]);
    for (node, block) in graph.nodes.iter().enumerate() {
        for instruction in block.instructions().into_iter().filter(|&it| edit::is_arithmetic(it)) {
            let (mut moved, mut operands) = (Vec::new(), Vec::new());
            gather(instruction, 8, &mut moved, &mut operands);
            if let Some(earlier) = operands.iter().map(|&it| node_of(it)).max()
                && earlier < node
                && operands.iter().any(|it| it.has_one_use())
                && loops.innermost(earlier) == loops.innermost(node)
            {
                let b = Builder::before(module, graph.nodes[earlier].terminator());
                moved.into_iter().for_each(|instruction| b.adopt(instruction));
            }
        }
    }
}

/// Lists an instruction after the arithmetic in its block that only it uses, and the instructions that all those use.
fn gather(instruction: Value, depth: u32, own: &mut Vec<Value>, operands: &mut Vec<Value>) {
    for operand in instruction.operands().into_iter().filter(|it| it.is_instruction()) {
        if depth > 0
            && operand.block() == instruction.block()
            && operand.has_one_use()
            && edit::is_arithmetic(operand)
        {
            gather(operand, depth - 1, own, operands);
        } else {
            operands.push(operand);
        }
    }
    own.push(instruction);
}

/// Splits a block into some that each fit in a piece.
fn shorten(module: &Module, block: Block) {
    let all = block.instructions();
    let fixed = all.iter().rposition(|it| matches!(it.op(), Op::Phi | Op::Alloca));
    for run in all[fixed.map_or(0, |last| last + 1)..].chunks(LARGEST / 4).skip(1).rev() {
        let after = edit::split_before(module, run[0]);
        Builder::at_end(module, block).jump(after);
    }
}

/// The graph in an order in which a short side of a branch, such as a panic, comes straight after it.
fn in_order(function: Function) -> Graph {
    let graph = Graph::of(function);
    let earlier =
        |node: usize| graph.predecessors[node].iter().copied().filter(move |&from| from < node);
    // How many blocks must wait for each.
    let mut followers = vec![1; graph.len()];
    for node in (1..graph.len()).rev() {
        followers[earlier(node).max().expect("the entry reaches it")] += followers[node];
    }
    let mut missing = Vec::from_iter((0..graph.len()).map(|node| earlier(node).count()));
    let (mut ready, mut nodes) = (vec![0], Vec::new());
    while let Some(node) = ready.pop() {
        nodes.push(graph.nodes[node]);
        let first_new = ready.len();
        for &next in graph.successors[node].iter().filter(|&&next| next > node) {
            missing[next] -= 1;
            ready.extend((missing[next] == 0).then_some(next));
        }
        ready[first_new..].sort_by_key(|&next| std::cmp::Reverse(followers[next]));
    }
    Graph::numbered(nodes, Block::successors)
}

/// A run of blocks that is entered only at the first.
struct Region {
    blocks: Vec<Block>,
    /// The block that will call it, which starts as its first.
    outer: Block,
    /// Each block that it leaves for, and its own last block on that way.
    exits: Vec<(Block, Block)>,
    /// Whether it has the first or the last block of a loop, and not the whole of it.
    has_end_of_loop: bool,
}

fn regions(graph: &Graph) -> Vec<Region> {
    let must_stay = |it: &Value| {
        matches!(it.op(), Op::Alloca | Op::Ret)
            || it.callee().is_some_and(|callee| {
                callee.has_attribute("convergent") || callee.name().starts_with("llvm.stack")
            })
    };
    let weights = Vec::from_iter(
        graph
            .nodes
            .iter()
            .map(|&it| (!it.instructions().iter().any(must_stay)).then(|| weight(it))),
    );
    let (mut regions, mut start) = (Vec::new(), 1);
    while start < graph.len() {
        let (mut total, mut last_source, mut end) = (0, start, None);
        for node in start..graph.len() {
            let sources = if node == start { &[][..] } else { &graph.predecessors[node] };
            let Some(own) = weights[node].filter(|own| total + own <= LARGEST || node == start)
            else {
                break;
            };
            if sources.iter().any(|&from| from < start) {
                break;
            }
            (total, last_source) =
                (total + own, sources.iter().copied().fold(last_source, usize::max));
            if last_source <= node && total >= SMALLEST {
                end = Some(node + 1);
            }
        }
        regions.extend(end.map(|end| Region {
            blocks: graph.nodes[start..end].to_vec(),
            outer: graph.nodes[start],
            exits: Vec::new(),
            has_end_of_loop: graph.predecessors[start].iter().any(|&from| from >= start)
                || graph.successors[start..end].iter().flatten().any(|&to| to < start),
        }));
        start = end.unwrap_or(start + 1);
    }
    regions
}

/// Moves a region to a function that returns the number of its exit. Gives how much of `frame` its values take.
fn take_out(module: &Module, region: Region, frame: Value) -> u64 {
    let Region { blocks, outer, exits, has_end_of_loop } = region;
    let function = outer.function();
    let inside = HashSet::<_>::from_iter(blocks.iter().copied());
    if !has_end_of_loop {
        take_variables(module, &blocks, &inside);
    }
    let instructions = Vec::from_iter(blocks.iter().flat_map(|block| block.instructions()));
    let is_outside = |value: Value| value.is_instruction() && !inside.contains(&value.block());
    let (params, mut seen) = (function.params(), HashSet::new());
    let operands = instructions.iter().flat_map(|instruction| instruction.operands());
    let inputs = operands.filter(|&it| (is_outside(it) || params.contains(&it)) && seen.insert(it));
    // LLVM cannot pass every vector of bits as an argument.
    let (arguments, vectors): (Vec<_>, Vec<_>) =
        [frame].into_iter().chain(inputs).partition(|it| it.ty().is_scalar());
    let piece = helper_of(module, function, module.cx.i32(0), &arguments);
    blocks.iter().for_each(|&block| piece.adopt(block));

    let (b, start, own_frame) =
        (Builder::at_end(module, outer), Builder::at_start(module, blocks[0]), piece.params()[0]);
    let mut bytes = 0u64;
    let mut pass = |value: Value,
                    (from, written): (&Builder<'_>, Value),
                    (to, read): (&Builder<'_>, Value)| {
        let align = module.align_of(value.ty()).min(MAX_ALIGN);
        let offset = bytes.next_multiple_of(align);
        bytes = offset + module.size_of(value.ty());
        from.store(value, from.field(written, offset as usize)).aligned(align);
        to.load(value.ty(), to.field(read, offset as usize)).aligned(align)
    };
    let mut own = HashMap::<_, _>::from_iter(arguments.iter().copied().zip(piece.params()));
    own.extend(
        vectors.into_iter().map(|vector| (vector, pass(vector, (&b, frame), (&start, own_frame)))),
    );
    let exit = b.call(piece, &arguments);

    for instruction in instructions {
        for (index, operand) in instruction.operands().into_iter().enumerate() {
            own.get(&operand).inspect(|&&own| instruction.set_operand(index, own));
        }
        let users =
            Vec::from_iter(instruction.users().into_iter().filter(|&user| is_outside(user)));
        if !users.is_empty() {
            let result =
                pass(instruction, (&Builder::after(module, instruction), own_frame), (&b, frame));
            for user in users {
                let places =
                    user.operands().into_iter().enumerate().filter(|&(_, it)| it == instruction);
                places.for_each(|(index, _)| user.set_operand(index, result));
            }
        }
    }
    match exits.split_first() {
        Some((&(first, _), rest)) => {
            let switch = b.switch(exit, first);
            (1..)
                .zip(rest)
                .for_each(|(number, &(target, _))| switch.add_case(module.cx.i32(number), target));
        }
        None => b.unreachable(),
    }
    bytes
}

impl Region {
    /// Leaves only phis in the outer block, and adds a block for each exit, which returns its number.
    fn enclose(&mut self, module: &Module) {
        let first = self.outer.instructions().into_iter().find(|it| it.op() != Op::Phi);
        self.blocks[0] = edit::split_before(module, first.expect("a block has a terminator"));
        let inside = HashSet::<_>::from_iter(self.blocks.iter().copied());
        for &block in &self.blocks {
            for target in block.successors().into_iter().filter(|target| !inside.contains(target)) {
                let known = self.exits.iter().find(|exit| exit.0 == target).map(|exit| exit.1);
                let last = known.unwrap_or_else(|| {
                    let last = block.function().add_block("");
                    Builder::at_end(module, last).ret(module.cx.i32(self.exits.len() as u32));
                    self.exits.push_mut((target, last)).1
                });
                block.retarget(target, last);
            }
        }
        self.blocks.extend(self.exits.iter().map(|exit| exit.1));
    }
}

/// Gives each phi that regions lead to one value from each, as from its outer block.
fn join_values(module: &Module, regions: &[Region]) {
    let numbered = regions
        .iter()
        .enumerate()
        .flat_map(|(number, region)| region.blocks.iter().map(move |&it| (it, number)));
    let (region_of, mut seen) = (HashMap::<_, _>::from_iter(numbered), HashSet::new());
    let targets = regions.iter().flat_map(|region| &region.exits).map(|exit| exit.0);
    for target in targets.filter(|&target| seen.insert(target)) {
        for phi in target.phis() {
            let mut by_region = BTreeMap::<_, Vec<_>>::new();
            phi.incoming()
                .into_iter()
                .for_each(|edge| by_region.entry(region_of.get(&edge.1)).or_default().push(edge));
            let mut edges = by_region.remove(&None).unwrap_or_default();
            for (region, own) in
                by_region.into_iter().filter_map(|(number, own)| Some((&regions[*number?], own)))
            {
                let last = region
                    .exits
                    .iter()
                    .find(|exit| exit.0 == target)
                    .expect("the region leads there")
                    .1;
                edges.push((Builder::at_start(module, last).phi(phi.ty(), &own), region.outer));
            }
            phi.replace_with(Builder::before(module, phi).phi(phi.ty(), &edges));
        }
    }
}

/// Moves the [transient](TRANSIENT) variables that only these blocks use to the start of the first.
fn take_variables(module: &Module, blocks: &[Block], inside: &HashSet<Block>) {
    let (entry, b) = (blocks[0].function().entry(), Builder::at_start(module, blocks[0]));
    for address in
        blocks.iter().flat_map(|block| block.instructions()).filter_map(super::address_of)
    {
        if address.op() != Op::Alloca
            || address.block() != entry
            || address.metadata(TRANSIENT).is_none()
        {
            continue;
        }
        let mut others = address.users();
        others.retain(|user| !inside.contains(&user.block()));
        if let [first] = others[..]
            && first.block() == entry
        {
            b.adopt(address);
            b.adopt(first);
        }
    }
}
