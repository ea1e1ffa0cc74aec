//! Laying out the lanes' copies of a private array word by word, so that an access at one index is
//! contiguous across lanes.
//!
//! Pointers still count from the start as if there were one copy, and each access scales its own.

use std::collections::HashSet;

use super::neighbours::type_of;
use super::remarks::inherit_line;
use crate::ir;
use crate::llvm::{Builder, Kind, Module, Op, Value};

pub(super) struct Interleaving {
    accesses: Vec<Value>,
    /// The size of a word. Each access is of whole words, or lies within one.
    unit: u64,
}

impl Interleaving {
    /// `makes_pointers` says whether the function or one that it calls turns any integer into a pointer.
    pub(super) fn of(module: &Module, variable: Value, makes_pointers: bool) -> Option<Self> {
        let accesses = accesses_of(variable, makes_pointers)?;
        let sizes = || {
            accesses.iter().map(|&access| (module.stored_size_of(type_of(access)), access.align()))
        };
        let unit = if sizes().all(|(size, align)| (size | align) % 8 == 0) {
            8
        } else {
            sizes().map(|(size, _)| size.next_power_of_two().min(4)).max()?
        };
        let fits = |(size, align): (u64, u64)| {
            if size < unit { size <= align } else { (size | align) % unit == 0 }
        };
        (variable.align() >= unit && sizes().all(fits)).then_some(Self { accesses, unit })
    }

    /// Redirects the accesses, for a variable that is about to become `start`.
    pub(super) fn apply(&self, module: &Module, start: Value, lane: Value, lanes: u32) {
        let (cx, unit, lanes) = (module.cx, self.unit, u64::from(lanes));
        for &access in &self.accesses {
            let (b, size) =
                (Builder::before(module, access), module.stored_size_of(type_of(access)));
            let pointer = ir::address_of(access).expect("it is a load or a store");
            let number = |pointer| b.cast(Op::PtrToInt, pointer, cx.int(64));
            let offset = b.binary(Op::Sub, number(pointer), number(start));
            let scaled = if size < unit {
                let word = b.mul(b.and(offset, cx.i64(!(unit - 1))), cx.i64(lanes));
                b.add(word, b.and(offset, cx.i64(unit - 1)))
            } else {
                b.mul(offset, cx.i64(lanes))
            };
            let first = b.offset(start, b.add(scaled, b.mul(lane, cx.i64(unit))));
            if size <= unit {
                access
                    .aligned(size.next_power_of_two())
                    .set_operand(usize::from(access.op() == Op::Store), first);
            } else {
                self.split(&b, access, |at| b.offset(first, cx.i64(at * lanes)));
            }
        }
    }

    /// Replaces an access with one for each word, whose address `word_at` gives from its offset.
    fn split(&self, b: &Builder<'_>, access: Value, word_at: impl Fn(u64) -> Value) {
        let (ty, unit) = (type_of(access), self.unit);
        let size = b.module.stored_size_of(ty);
        let (whole, word) = (b.cx.int(8 * size as u32), b.cx.int(8 * unit as u32));
        let words =
            (0..size).step_by(unit as usize).map(|at| (word_at(at), whole.constant(8 * at as i64)));
        if access.op() == Op::Load {
            let joined = words.fold(whole.zero(), |joined, (address, shift)| {
                let loaded = inherit_line(b.load(word, address).aligned(unit), access);
                let loaded = b.resize(loaded, whole, false);
                b.binary(Op::Or, b.binary(Op::Shl, loaded, shift), joined)
            });
            access.replace_with(b.reinterpret(joined, ty));
        } else {
            let bits = b.reinterpret(access.operand(0), whole);
            for (address, shift) in words {
                let part = b.resize(b.binary(Op::LShr, bits, shift), word, false);
                inherit_line(b.store(part, address).aligned(unit), access);
            }
            access.erase();
        }
    }
}

/// The loads and stores of a variable, if they can be told from all others and nothing else sees
/// its address.
fn accesses_of(variable: Value, makes_pointers: bool) -> Option<Vec<Value>> {
    let (mut pointers, mut accesses) = (HashSet::from([variable]), Vec::new());
    let mut waiting = vec![variable];
    while let Some(pointer) = waiting.pop() {
        for user in pointer.users() {
            match user.op() {
                Op::Gep | Op::Phi | Op::Select | Op::Freeze => {
                    waiting.extend(pointers.insert(user).then_some(user));
                }
                Op::Store if user.operand(0) == pointer => return None,
                Op::Load | Op::Store if user.is_plain_access() => accesses.push(user),
                Op::ICmp => {}
                Op::PtrToInt | Op::PtrToAddr if !makes_pointers => {}
                _ => return None,
            }
        }
    }
    let is_own = |source: Value| {
        source.ty().kind() != Kind::Pointer
            || pointers.contains(&source)
            || source.is_constant() && ir::globals_in(source).is_empty()
    };
    pointers.iter().all(|pointer| pointer.operands().into_iter().all(is_own)).then_some(accesses)
}
