//! Atomic operations, fences, and telling where a pointer points.

use super::builtin::Call;
use crate::front_ends::common::ordering::Ordering;
use crate::front_ends::common::pinned::{IS_PRIVATE, IS_SHARED};
use crate::llvm::{Builder, Kind, Op, Order, Predicate, Update, Value};

/// SPIR-V's numbers for scopes. The wider ones come before these.
pub(super) const WORK_GROUP: u64 = 2;
pub(super) const SUB_GROUP: u64 = 3;

/// What is not a constant is taken at its strongest.
pub(super) fn ordering(scope: Value, semantics: Value) -> Ordering {
    let order = match semantics.as_unsigned().map(|bits| bits & 0x1e) {
        Some(0) => Order::Relaxed,
        Some(0x2) => Order::Acquire,
        Some(0x4) => Order::Release,
        Some(0x6 | 0x8) => Order::AcquireRelease,
        _ => Order::Sequential,
    };
    Ordering { order, is_for_block: scope.as_unsigned().is_some_and(|scope| scope >= WORK_GROUP) }
}

pub(super) fn lower(call: &Call<'_>) -> Option<Value> {
    let b = call.b;
    match (call.name, call.arguments) {
        ("MemoryBarrier", &[scope, semantics]) => {
            ordering(scope, semantics).fence(b);
            call.nothing()
        }
        (name, &[pointer, ..]) if name.starts_with("GenericCastToPtrExplicit") => {
            let is = |question| {
                b.call(b.module.declare(question, b.cx.int(1).function(&[b.cx.ptr()])), &[pointer])
            };
            let is_there = match name.rsplit('_').next()? {
                "ToLocal" => is(IS_SHARED),
                "ToPrivate" => is(IS_PRIVATE),
                _ => b.not(b.binary(Op::Or, is(IS_SHARED), is(IS_PRIVATE))),
            };
            Some(b.select(is_there, pointer, b.cx.ptr().zero()))
        }
        (name, &[address, scope, semantics, ref operands @ ..]) => access(
            call,
            name.strip_prefix("Atomic")?,
            address,
            ordering(scope, semantics),
            operands,
        ),
        _ => None,
    }
}

fn access(
    call: &Call<'_>,
    name: &str,
    address: Value,
    ordering: Ordering,
    operands: &[Value],
) -> Option<Value> {
    let (b, ty) = (call.b, call.ty);
    let bits_of = |ty| b.cx.int(b.module.bits_of(ty) as u32);
    let as_bits = |value: Value| b.reinterpret(value, bits_of(value.ty()));
    let ordered = |access: Value, ordering: Ordering| {
        ordering.apply(b.module, access);
        access
    };
    let update = |update, value| Some(ordered(b.atomic(update, address, value), ordering));
    let store = |value| Some(ordered(b.store(as_bits(value), address), ordering.for_store()));
    if !ty.is_scalar() && ty.kind() != Kind::Void || !operands.iter().all(|it| it.ty().is_scalar())
    {
        return None;
    }
    match (name, operands) {
        ("Store", &[value]) => store(value),
        ("FlagClear", []) => store(b.cx.i32(0)),
        _ if ty.kind() == Kind::Void => None,
        ("Load", []) => {
            Some(b.reinterpret(ordered(b.load(bits_of(ty), address), ordering.for_load()), ty))
        }
        ("FlagTestAndSet", []) => {
            Some(b.compare(Predicate::Ne, update(Update::Swap, b.cx.i32(1))?, b.cx.i32(0)))
        }
        ("Exchange", &[value]) => Some(b.reinterpret(update(Update::Swap, as_bits(value))?, ty)),
        ("CompareExchange" | "CompareExchangeWeak", &[_, new, expected]) => {
            let outcome =
                ordered(b.compare_exchange(address, as_bits(expected), as_bits(new)), ordering);
            Some(b.reinterpret(b.extract_member(outcome, 0), ty))
        }
        ("IIncrement", []) => update(Update::Binary(Op::Add), ty.constant(1)),
        ("IDecrement", []) => update(Update::Binary(Op::Sub), ty.constant(1)),
        ("FMinEXT" | "FMaxEXT", &[value]) => {
            let extreme = if name == "FMinEXT" { "minnum" } else { "maxnum" };
            Some(retry(b, address, ordering, Update::Extreme(extreme), value))
        }
        (_, &[value]) => update(update_named(name)?, value),
        _ => None,
    }
}

fn update_named(name: &str) -> Option<Update> {
    Some(match name {
        "IAdd" => Update::Binary(Op::Add),
        "ISub" => Update::Binary(Op::Sub),
        "FAddEXT" => Update::Binary(Op::FAdd),
        "And" => Update::Binary(Op::And),
        "Or" => Update::Binary(Op::Or),
        "Xor" => Update::Binary(Op::Xor),
        "SMin" => Update::Extreme("smin"),
        "SMax" => Update::Extreme("smax"),
        "UMin" => Update::Extreme("umin"),
        "UMax" => Update::Extreme("umax"),
        _ => return None,
    })
}

/// An update of a float that not every device has.
fn retry(
    b: &Builder<'_>,
    address: Value,
    ordering: Ordering,
    update: Update,
    value: Value,
) -> Value {
    let bits = b.cx.int(b.module.bits_of(value.ty()) as u32);
    let first = b.load(bits, address).relaxed();
    let (before, attempt, done) = (b.block(), b.new_block("attempt"), b.new_block(""));
    b.jump(attempt);
    b.move_to(attempt);
    let expected = b.phi(bits, &[(first, before)]);
    let old = b.reinterpret(expected, value.ty());
    let outcome =
        b.compare_exchange(address, expected, b.reinterpret(b.updated(update, old, value), bits));
    ordering.apply(b.module, outcome);
    expected.add_incoming(b.extract_member(outcome, 0), attempt);
    b.branch(b.extract_member(outcome, 1), done, attempt);
    b.move_to(done);
    old
}
