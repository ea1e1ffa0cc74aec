//! Turning regions into functions, and calls of those.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::regions::Region;
use super::{TRANSIENT, helper_of};
use crate::ir::{self, edit};
use crate::llvm::{Block, Builder, Function, Module, Op, Value};

/// No value needs more in memory.
const MAX_ALIGN: u64 = 64;

/// All the pieces pass values in one frame.
pub(super) fn make(module: &Module, function: Function, mut regions: Vec<Region>) {
    let frame = Builder::at_start(module, function.entry()).alloca(module.cx.bytes(0));
    regions.iter_mut().for_each(|region| region.enclose(module));
    join_values(module, &regions);
    let bytes =
        regions.into_iter().map(|region| take_out(module, region, frame)).max().unwrap_or(0);
    frame.replace_with(
        Builder::before(module, frame).alloca(module.cx.bytes(bytes)).aligned(MAX_ALIGN),
    );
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
    for address in blocks.iter().flat_map(|block| block.instructions()).filter_map(ir::address_of) {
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
