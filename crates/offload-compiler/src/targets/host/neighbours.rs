//! Finding the accesses with which one thread reads or writes neighbouring elements.
//!
//! One by one, each would be a gather or a scatter. Together they are a short vector for each lane,
//! which shuffles can turn into a vector for each element.

use std::collections::HashMap;

use crate::ir::{self, nest};
use crate::llvm::{Block, Kind, Module, Op, Type, Value};

/// The most bytes that a lane moves at once, unless the lanes' bytes lie end to end.
pub(super) const WINDOW: u64 = 32;

/// How deep an address's computation is searched.
const MAX_DEPTH: u32 = 12;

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
            && !instruction.is_call_to(super::prefetch::PREFETCH)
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
    /// The address is the sum of these values, each extended in some way and times a factor.
    terms: HashMap<(Value, Option<bool>), i64>,
}

impl Family {
    fn of(module: &Module, access: Value, window: u64) -> Option<Self> {
        let (ty, mut offset) = (type_of(access), 0);
        let mut key = Key { op: access.op(), size: module.size_of(ty), terms: HashMap::new() };
        let is_word =
            ty.kind() != Kind::Pointer && module.bits_of(ty) == 8 * key.size && key.size <= 8;
        key.add(ir::address_of(access).filter(|_| is_word)?, None, 1, &mut offset, MAX_DEPTH);
        Some(Self { key, window, members: vec![(access, offset)] })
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

impl Key {
    /// `signed` says how the value is extended to 64 bits, if it is.
    fn add(
        &mut self,
        value: Value,
        signed: Option<bool>,
        factor: i64,
        offset: &mut i64,
        depth: u32,
    ) {
        let constant = |value: Value| {
            if signed == Some(false) {
                value.as_unsigned().map(u64::cast_signed)
            } else {
                value.as_signed()
            }
        };
        if let Some(constant) = constant(value) {
            return *offset = offset.wrapping_add(constant.wrapping_mul(factor));
        }
        let is_exact = |_: &Op| {
            depth > 0
                && signed.is_none_or(|signed| value.op() == Op::Or || value.never_wraps(signed))
        };
        let mut add = |part, signed, by: i64| {
            self.add(part, signed, factor.wrapping_mul(by), offset, depth - 1)
        };
        match nest::arithmetic_of(value).filter(is_exact).map(|op| (op, nest::operands_of(value))) {
            Some((Op::Mul, [left, right])) if let Some(by) = constant(right) => {
                add(left, signed, by)
            }
            Some((op @ (Op::Add | Op::Sub), [left, right])) => {
                add(left, signed, 1);
                add(right, signed, if op == Op::Add { 1 } else { -1 });
            }
            None if depth > 0
                && signed.is_none()
                && value.is_instruction()
                && matches!(value.op(), Op::ZExt | Op::SExt) =>
            {
                add(value.operand(0), Some(value.op() == Op::SExt), 1);
            }
            _ => {
                let sum = self.terms.entry((value, signed)).or_default();
                *sum = sum.wrapping_add(factor);
            }
        }
    }
}
