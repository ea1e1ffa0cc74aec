//! Finding the accesses with which one thread reads or writes neighbouring elements.
//!
//! One by one, each would be a gather or a scatter. Together they are a short vector for each lane,
//! which shuffles can turn into a vector for each element.

use offload_core::image::KernelInfo;

use crate::ir;
use crate::ir::nest::Nest;
use crate::ir::terms::Terms;
use crate::llvm::{Block, Builder, Function, Kind, Module, Op, Type, Value};
use crate::portable;

/// The most bytes that a lane moves at once, unless the lanes' bytes lie end to end.
pub(super) const WINDOW: u64 = 32;

/// Loads or stores of one size, close together.
pub(super) struct Neighbours {
    /// The one in whose place all can be made: the first load, or the last store.
    pub(super) leader: Value,
    /// Each with its distance in bytes from the lowest.
    pub(super) members: Vec<(Value, u64)>,
    pub(super) size: u64,
    /// From the start of the lowest to the end of the highest. Stores leave no gap in that.
    pub(super) span: u64,
}

impl Neighbours {
    /// `window` gives the most bytes that are worth moving with an access, and `is_constant` whether
    /// nothing writes the memory that it reads.
    pub(super) fn in_block(
        module: &Module,
        block: Block,
        window: impl Fn(Value) -> Option<u64>,
        is_constant: impl Fn(Value) -> bool,
    ) -> Vec<Self> {
        let (mut open, mut closed): (Vec<Family>, Vec<Family>) = Default::default();
        for access in block.instructions() {
            let is_load = access.op() == Op::Load && access.is_plain_access();
            let is_store = access.op() == Op::Store && access.is_plain_access();
            if !is_load && !is_store && !has_effects(access) {
                continue;
            }
            let own = (is_load || is_store)
                .then(|| Family::of(module, access, window(access)?))
                .flatten();
            let is_kin = |family: &Family| own.as_ref().is_some_and(|own| own.key == family.key);
            // Loads move up, and stores down.
            let is_in_the_way = |family: &mut Family| match family.key.op {
                Op::Load => !is_load && !is_constant(family.members[0].0),
                _ => !(is_load && is_constant(access) || is_kin(family)),
            };
            closed.extend(open.extract_if(.., is_in_the_way));
            match (open.iter().position(is_kin), own) {
                (Some(index), Some(own)) => open[index].members.extend(own.members),
                (_, own) => open.extend(own),
            }
        }
        closed.into_iter().chain(open).flat_map(Family::split).collect()
    }

    pub(super) fn offset_of(&self, member: Value) -> u64 {
        self.members.iter().find(|(access, _)| *access == member).expect("it is one of them").1
    }
}

fn has_effects(instruction: Value) -> bool {
    ir::address_of(instruction).is_some()
        || instruction.op() == Op::Fence
        || instruction.op() == Op::Call
            && instruction.intrinsic().is_none()
            && !instruction.is_call_to(portable::PREFETCH)
}

pub(super) fn type_of(access: Value) -> Type {
    if access.op() == Op::Load { access.ty() } else { access.operand(0).ty() }
}

/// Accesses whose addresses differ by constants, in order, with those constants.
struct Family {
    key: Key,
    window: u64,
    members: Vec<(Value, i64)>,
}

#[derive(PartialEq)]
struct Key {
    op: Op,
    size: u64,
    terms: Terms,
}

impl Family {
    fn of(module: &Module, access: Value, window: u64) -> Option<Self> {
        let (ty, (terms, offset)) = (type_of(access), Terms::of(ir::address_of(access)?));
        let key = Key { op: access.op(), size: module.size_of(ty), terms };
        let is_word =
            ty.kind() != Kind::Pointer && module.bits_of(ty) == 8 * key.size && key.size <= 8;
        is_word.then(|| Self { key, window, members: vec![(access, offset)] })
    }

    fn split(self) -> Vec<Neighbours> {
        let (size, window, is_store) = (self.key.size, self.window, self.key.op == Op::Store);
        let mut sorted = Vec::from_iter(self.members.iter().copied().enumerate());
        sorted.sort_by_key(|&(_, (_, offset))| offset);
        // Stores that overlap must keep their order.
        if is_store && sorted.windows(2).any(|pair| pair[1].1.1.abs_diff(pair[0].1.1) < size) {
            return Vec::new();
        }
        let (mut all, mut rest) = (Vec::new(), &sorted[..]);
        while let [(_, (_, start)), ..] = *rest {
            let fits = |&(index, &(_, (_, offset))): &(usize, &(usize, (Value, i64)))| {
                let distance = offset.abs_diff(start);
                distance < window
                    && distance + size <= window
                    && distance % size == 0
                    && (!is_store || distance == index as u64 * size)
            };
            let (taken, later) =
                rest.split_at(rest.iter().enumerate().take_while(fits).count().max(1));
            let places = taken.iter().map(|&(place, _)| place);
            let leader =
                self.members[if is_store { places.max() } else { places.min() }.unwrap_or(0)].0;
            let members = Vec::from_iter(
                taken.iter().map(|&(_, (access, offset))| (access, offset.abs_diff(start))),
            );
            let span = members[members.len() - 1].1 + size;
            all.extend((span > size).then_some(Neighbours { leader, members, size, span }));
            rest = later;
        }
        all
    }
}

/// Reads each part of an element where its first part is read. LLVM moves a part down to the branch that uses
/// it, where it would be a gather of its own.
pub(super) fn reunite(module: &Module, kernel: &KernelInfo, function: Function) {
    let Some(nest) = Nest::of(function) else { return };
    let inputs = portable::inputs(kernel, function);
    let mut firsts: Vec<(Value, Terms, i64)> = Vec::new();
    let in_loops = nest.graph.nodes.iter().filter(|&&block| nest.innermost(block).is_some());
    for load in in_loops
        .flat_map(|block| block.instructions())
        .filter(|it| it.op() == Op::Load && it.is_plain_access())
    {
        let (terms, offset) = Terms::of(load.operand(0));
        let Some(input) =
            inputs.iter().find(|input| terms.iter().any(|term| term == (input.start, 1)))
        else {
            continue;
        };
        let size = input.element_bytes.cast_signed();
        let is_part = |size: i64| {
            terms.iter().all(|(value, factor)| value == input.start || factor % size == 0)
                && offset.rem_euclid(size) + module.size_of(load.ty()).cast_signed() <= size
        };
        if !(8..=WINDOW.cast_signed()).contains(&size) || !is_part(size) {
            continue;
        }
        let is_first = |(first, same, at): &&(Value, Terms, i64)| {
            *same == terms
                && at.div_euclid(size) == offset.div_euclid(size)
                && nest.dominators(load.block()).any(|it| it == first.block())
        };
        if let Some(&(first, _, at)) = firsts.iter().find(is_first) {
            if first.block() != load.block() {
                let b = Builder::after(module, first);
                load.set_operand(
                    0,
                    b.offset(first.operand(0), b.cx.i64((offset - at).cast_unsigned())),
                );
                b.adopt(load);
            }
        } else {
            firsts.push((load, terms, offset));
        }
    }
}
