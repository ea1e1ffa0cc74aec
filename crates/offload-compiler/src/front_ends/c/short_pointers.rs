//! Making room for the pointers that flang stores in 4 bytes, before they [become](super::flatten) pointers of 8.
//!
//! It hands a region the addresses of some local variables in a struct, as AMD's private pointers. LLVM has then turned
//! each member's place into a number. So such a member moves beyond the struct's end, to twice its offset.

use crate::ir::constant;
use crate::llvm::{Builder, Function, Kind, Module, Op, Type, Value};

/// AMD's address space for local variables.
const PRIVATE: u32 = 5;

fn holds_one(ty: Type) -> bool {
    ty.kind() == Kind::Pointer && ty.address_space() == PRIVATE
        || ty.members().into_iter().any(holds_one)
}

pub(super) fn widen(module: &Module) {
    let instructions =
        Vec::from_iter(module.definitions().into_iter().flat_map(Function::instructions));
    let is_holder = |it: &&Value| it.op() == Op::Alloca && holds_one(it.allocated_type());
    let holders = || instructions.iter().filter(is_holder);
    let is_short = |it: &&Value| {
        it.ty().address_space() == PRIVATE && it.allocated_type().kind() == Kind::Struct
    };
    let Some(largest) =
        holders().filter(is_short).map(|it| module.size_of(it.allocated_type())).max()
    else {
        return;
    };
    // Unoptimised code finds the other members by type, and those move too.
    let end = 2 * largest.next_multiple_of(8);

    for &access in &instructions {
        let side = match access.op() {
            Op::Load if access.ty().kind() == Kind::Pointer && holds_one(access.ty()) => 0,
            Op::Store
                if access.operand(0).ty().kind() == Kind::Pointer
                    && holds_one(access.operand(0).ty()) =>
            {
                1
            }
            _ => continue,
        };
        let (base, offset) = split(module, access.operand(side));
        access.set_operand(
            side,
            Builder::before(module, access).field(base, (end + 2 * offset) as usize),
        );
    }
    for holder in Vec::from_iter(holders().copied()) {
        let larger = Builder::before(module, holder).alloca(module.cx.bytes(2 * end));
        holder.replace_with(larger.aligned(holder.align().max(8)));
    }
}

/// An address as another, and a fixed offset from that.
fn split(module: &Module, address: Value) -> (Value, u64) {
    let step = match address.op() {
        Op::AddrSpaceCast => Some(0),
        Op::Gep => constant::offset_of(module, address).and_then(|it| u64::try_from(it).ok()),
        _ => None,
    };
    let Some(step) = step else { return (address, 0) };
    let (base, offset) = split(module, address.operand(0));
    (base, offset + step)
}
