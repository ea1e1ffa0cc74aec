//! Sub-groups. Each is an aligned run of lanes, of the size that its kernel requires or else of 32, on every device.

use super::atomics::SUB_GROUP;
use super::builtin::{Call, length, scalar};
use super::places::{self, Thread};
use crate::ir::edit;
use crate::llvm::{Builder, Kind, Op, Predicate, Type, Update, Value};
use crate::portable::LaneOp;

/// SPIR-V's numbers for what a group does with its values.
pub(super) const REDUCE: u64 = 0;
pub(super) const INCLUSIVE_SCAN: u64 = 1;
pub(super) const EXCLUSIVE_SCAN: u64 = 2;
const CLUSTERED_REDUCE: u64 = 3;

/// How values are combined.
#[derive(Clone, Copy)]
pub(super) struct Combiner {
    update: Update,
    pub(super) identity: Value,
}

impl Combiner {
    /// `name` is an instruction's, after `Group` or `GroupNonUniform`.
    pub(super) fn named(name: &str, ty: Type) -> Option<Self> {
        let float = |value: f64| (ty.kind() == Kind::Float).then(|| ty.float(value));
        let int = |value: i128| ty.int_bits().map(|_| ty.wide_constant(value));
        let least = -1 << (ty.int_bits().unwrap_or(1).min(64) - 1);
        let (update, identity) = match name.trim_end_matches("KHR") {
            "IAdd" => (Update::Binary(Op::Add), int(0)),
            "FAdd" => (Update::Binary(Op::FAdd), float(0.0)),
            "IMul" => (Update::Binary(Op::Mul), int(1)),
            "FMul" => (Update::Binary(Op::FMul), float(1.0)),
            "SMin" => (Update::Extreme("smin"), int(!least)),
            "SMax" => (Update::Extreme("smax"), int(least)),
            "UMin" => (Update::Extreme("umin"), int(-1)),
            "UMax" => (Update::Extreme("umax"), int(0)),
            "FMin" => (Update::Extreme("minnum"), float(f64::INFINITY)),
            "FMax" => (Update::Extreme("maxnum"), float(f64::NEG_INFINITY)),
            "BitwiseAnd" | "LogicalAnd" | "All" => (Update::Binary(Op::And), int(-1)),
            "BitwiseOr" | "LogicalOr" | "Any" => (Update::Binary(Op::Or), int(0)),
            "BitwiseXor" | "LogicalXor" => (Update::Binary(Op::Xor), int(0)),
            _ => return None,
        };
        Some(Self { update, identity: identity? })
    }

    pub(super) fn apply(self, b: &Builder<'_>, first: Value, second: Value) -> Value {
        b.updated(self.update, first, second)
    }
}

/// A thread's run of lanes.
pub(super) struct Run<'a> {
    b: &'a Builder<'a>,
    size: u32,
    /// Its first lane.
    start: Value,
    /// This thread's place in it.
    pub(super) own: Value,
    /// The lanes that take part.
    mask: Value,
}

fn lane_op(b: &Builder<'_>, op: LaneOp, result: Type, arguments: &[Value]) -> Value {
    let types = Vec::from_iter(arguments.iter().map(|it| it.ty()));
    b.call(b.module.declare(op.intrinsic(), result.function(&types)), arguments)
}

impl<'a> Run<'a> {
    /// All its threads are here.
    pub(super) fn whole(b: &'a Builder<'a>, size: u32) -> Self {
        let lane = lane_op(b, LaneOp::Id, b.cx.int(32), &[]);
        let (start, own) = (b.and(lane, b.cx.i32(!(size - 1))), b.and(lane, b.cx.i32(size - 1)));
        let mask =
            b.binary(Op::Shl, b.cx.i64((1 << size) - 1), b.resize(start, b.cx.int(64), false));
        Self { b, size, start, own, mask }
    }

    /// Only the threads that have come here together take part.
    fn present(b: &'a Builder<'a>, size: u32) -> Self {
        let whole = Self::whole(b, size);
        Self { mask: b.and(whole.mask, lane_op(b, LaneOp::Mask, b.cx.int(64), &[])), ..whole }
    }

    pub(super) fn sync(&self) {
        lane_op(self.b, LaneOp::Sync, self.b.cx.void(), &[self.mask]);
    }

    /// An `i32` with a bit for each place whose condition holds.
    fn ballot(&self, condition: Value) -> Value {
        let (b, wide) = (self.b, self.b.cx.int(64));
        let lanes = b.and(lane_op(b, LaneOp::Ballot, wide, &[self.mask, condition]), self.mask);
        b.resize(b.binary(Op::LShr, lanes, b.resize(self.start, wide, false)), b.cx.int(32), false)
    }

    /// The scalar of the thread at a place. It is unspecified if there is none.
    fn read(&self, value: Value, place: Value) -> Value {
        let (b, word) = (self.b, self.b.cx.int(32));
        let lane = b.binary(
            Op::Or,
            self.start,
            b.and(b.resize(place, word, false), b.cx.i32(self.size - 1)),
        );
        let bits = b.reinterpret(value, b.cx.int(b.module.bits_of(value.ty()) as u32));
        let read = |part| {
            lane_op(b, LaneOp::LooseShuffle, word, &[self.mask, lane, b.resize(part, word, false)])
        };
        let mut found = b.resize(read(bits), bits.ty(), false);
        if bits.ty().int_bits() > Some(32) {
            let shift = bits.ty().constant(32);
            let high = b.resize(read(b.binary(Op::LShr, bits, shift)), bits.ty(), false);
            found = b.binary(Op::Or, found, b.binary(Op::Shl, high, shift));
        }
        b.reinterpret(found, value.ty())
    }

    /// Combines the values up to this thread's, and with it.
    pub(super) fn scan(&self, combiner: Combiner, value: Value) -> Value {
        (0..self.size.ilog2()).fold(value, |value, step| {
            let (b, distance) = (self.b, self.b.cx.i32(1 << step));
            let combined =
                combiner.apply(b, self.read(value, b.binary(Op::Sub, self.own, distance)), value);
            b.select(b.compare(Predicate::Uge, self.own, distance), combined, value)
        })
    }

    /// The value of the thread before, or the identity.
    pub(super) fn before(&self, combiner: Combiner, value: Value) -> Value {
        let b = self.b;
        let found = self.read(value, b.binary(Op::Sub, self.own, b.cx.i32(1)));
        b.select(b.compare(Predicate::Eq, self.own, b.cx.i32(0)), combiner.identity, found)
    }

    pub(super) fn last_place(&self) -> Value {
        self.b.binary(Op::Sub, places::run_length(self.b, self.size), self.b.cx.i32(1))
    }

    /// The bits of the places whose values an operation combines for this thread.
    fn included(&self, operation: u64, cluster: Option<Value>) -> Option<Value> {
        let b = self.b;
        let lowest =
            |count| b.resize(b.add(self.bit_wide(count), b.cx.i64(u64::MAX)), b.cx.int(32), false);
        Some(match (operation, cluster) {
            (REDUCE, _) => lowest(b.cx.i32(self.size)),
            (INCLUSIVE_SCAN, _) => lowest(b.add(self.own, b.cx.i32(1))),
            (EXCLUSIVE_SCAN, _) => lowest(self.own),
            (CLUSTERED_REDUCE, Some(size)) => b.binary(
                Op::Shl,
                lowest(size),
                b.and(self.own, b.binary(Op::Sub, b.cx.i32(0), size)),
            ),
            _ => return None,
        })
    }

    fn bit_wide(&self, place: Value) -> Value {
        self.b.binary(Op::Shl, self.b.cx.i64(1), self.b.resize(place, self.b.cx.int(64), false))
    }

    fn has(&self, bits: Value, place: Value) -> Value {
        let b = self.b;
        b.compare(
            Predicate::Ne,
            b.and(b.resize(bits, b.cx.int(64), false), self.bit_wide(place)),
            b.cx.i64(0),
        )
    }

    /// Combines the values of some places, one after another. Any threads may be absent.
    fn combine(&self, combiner: Combiner, value: Value, included: Value) -> Value {
        let (b, total) = (self.b, edit::variable(self.b, value.ty()));
        let wanted = b.and(included, self.ballot(b.cx.bool(true)));
        b.store(combiner.identity, total);
        edit::repeat(b, b.cx.i32(self.size), |place| {
            let (found, old) = (self.read(value, place), b.load(value.ty(), total));
            b.store(b.select(self.has(wanted, place), combiner.apply(b, old, found), old), total);
        });
        b.load(value.ty(), total)
    }
}

pub(super) fn lower(call: &Call<'_>, thread: &Thread) -> Option<Value> {
    let (b, size, name) = (call.b, thread.sub_group, call.name);
    if let Some(name) = name.strip_prefix("BuiltInSubgroup") {
        return place(call, &Run::whole(b, size), name);
    } else if let Some(name) = name.strip_prefix("Subgroup") {
        return intel(call, &Run::whole(b, size), name.strip_suffix("INTEL")?);
    }
    let (_, arguments) =
        call.arguments.split_first().filter(|(scope, _)| scope.as_unsigned() == Some(SUB_GROUP))?;
    match name.strip_prefix("GroupNonUniform") {
        Some(name) => among_present(call, &Run::present(b, size), name, arguments),
        None => among_all(call, &Run::whole(b, size), name.strip_prefix("Group")?, arguments),
    }
}

fn read_all(call: &Call<'_>, run: &Run<'_>, value: Value, place: Value) -> Option<Value> {
    scalar(value.ty())
        .is_scalar()
        .then(|| call.elements(value.ty(), |at| Some(run.read(call.element(value, at), place))))?
}

/// A ballot has four words.
fn as_ballot(call: &Call<'_>, bits: Value) -> Option<Value> {
    call.elements(call.ty, |at| Some(if at == 0 { bits } else { call.b.cx.i32(0) }))
}

fn place(call: &Call<'_>, run: &Run<'_>, name: &str) -> Option<Value> {
    let b = call.b;
    if name == "LocalInvocationId" {
        return Some(run.own);
    }
    let [all, up_to, below] =
        [REDUCE, INCLUSIVE_SCAN, EXCLUSIVE_SCAN].map(|operation| run.included(operation, None));
    let (first, second) = match name.trim_end_matches("KHR") {
        "EqMask" => (up_to, below),
        "GeMask" => (all, below),
        "GtMask" => (all, up_to),
        "LeMask" => (up_to, None),
        "LtMask" => (below, None),
        _ => return None,
    };
    as_ballot(call, b.binary(Op::Xor, first?, second.unwrap_or(b.cx.i32(0))))
}

fn intel(call: &Call<'_>, run: &Run<'_>, name: &str) -> Option<Value> {
    let b = call.b;
    // It reads from two values that stand end to end.
    let from_either = |own, other, place| {
        let is_own = b.compare(Predicate::Ult, place, b.cx.i32(run.size));
        Some(b.select(is_own, read_all(call, run, own, place)?, read_all(call, run, other, place)?))
    };
    let in_block =
        |ty, start, at| b.gep(scalar(ty), start, &[b.add(run.own, b.cx.i32(at * run.size))]);
    match (name, call.arguments) {
        ("Shuffle", &[value, place]) => read_all(call, run, value, place),
        ("ShuffleXor", &[value, bits]) => {
            read_all(call, run, value, b.binary(Op::Xor, run.own, bits))
        }
        ("ShuffleDown", &[own, next, by]) if own == next => {
            read_all(call, run, own, b.add(run.own, by))
        }
        ("ShuffleDown", &[own, next, by]) => from_either(own, next, b.add(run.own, by)),
        ("ShuffleUp", &[last, own, by]) if own == last => {
            read_all(call, run, own, b.binary(Op::Sub, run.own, by))
        }
        ("ShuffleUp", &[last, own, by]) => from_either(own, last, b.binary(Op::Sub, run.own, by)),
        ("BlockRead", &[start]) if scalar(call.ty).is_scalar() => {
            call.elements(call.ty, |at| Some(b.load(scalar(call.ty), in_block(call.ty, start, at))))
        }
        ("BlockWrite", &[start, value]) => {
            (0..length(value.ty())).for_each(|at| {
                _ = b.store(call.element(value, at), in_block(value.ty(), start, at))
            });
            call.nothing()
        }
        _ => None,
    }
}

fn vote(run: &Run<'_>, name: &str, condition: Value) -> Value {
    let b = run.b;
    match name {
        "Any" => b.compare(Predicate::Ne, run.ballot(condition), b.cx.i32(0)),
        _ => b.compare(Predicate::Eq, run.ballot(b.not(condition)), b.cx.i32(0)),
    }
}

fn among_all(call: &Call<'_>, run: &Run<'_>, name: &str, arguments: &[Value]) -> Option<Value> {
    match (name, arguments) {
        ("All" | "Any", &[condition]) => Some(vote(run, name, condition)),
        ("Broadcast", &[value, place]) => read_all(call, run, value, call.element(place, 0)),
        (_, &[operation, value]) => {
            let combiner = Combiner::named(name, scalar(value.ty()))?;
            call.elements(call.ty, |at| {
                let scanned = run.scan(combiner, call.element(value, at));
                match operation.as_unsigned()? {
                    REDUCE => Some(run.read(scanned, run.last_place())),
                    INCLUSIVE_SCAN => Some(scanned),
                    EXCLUSIVE_SCAN => Some(run.before(combiner, scanned)),
                    _ => None,
                }
            })
        }
        _ => None,
    }
}

fn among_present(call: &Call<'_>, run: &Run<'_>, name: &str, arguments: &[Value]) -> Option<Value> {
    let (b, word) = (call.b, call.b.cx.int(32));
    let zeros = |side, bits| b.intrinsic(side, &[word], &[bits, b.cx.bool(false)]);
    let first = || zeros("cttz", run.ballot(b.cx.bool(true)));
    let bits_of =
        |ballot, operation| Some(b.and(call.element(ballot, 0), run.included(operation, None)?));
    let moved = |op, value, by| {
        read_all(call, run, value, b.binary(op, run.own, b.resize(by, word, false)))
    };
    match (name, arguments) {
        ("Elect", []) => Some(b.compare(Predicate::Eq, run.own, first())),
        ("All" | "Any", &[condition]) => Some(vote(run, name, condition)),
        ("AllEqual", &[value]) => {
            let leader = read_all(call, run, value, first())?;
            let same = |at| {
                super::vectors::are_equal(b, call.element(value, at), call.element(leader, at))
            };
            Some(vote(
                run,
                "All",
                (0..length(value.ty())).map(same).reduce(|all, one| b.and(all, one))?,
            ))
        }
        ("Broadcast" | "Shuffle", &[value, place]) => read_all(call, run, value, place),
        ("BroadcastFirst", &[value]) => read_all(call, run, value, first()),
        ("ShuffleXor", &[value, bits]) => moved(Op::Xor, value, bits),
        ("ShuffleUp", &[value, by]) => moved(Op::Sub, value, by),
        ("ShuffleDown" | "RotateKHR", &[value, by]) => moved(Op::Add, value, by),
        ("Ballot", &[condition]) => as_ballot(call, run.ballot(condition)),
        ("InverseBallot", &[ballot]) => Some(run.has(call.element(ballot, 0), run.own)),
        ("BallotBitExtract", &[ballot, place]) => Some(run.has(call.element(ballot, 0), place)),
        ("BallotBitCount", &[operation, ballot]) => {
            Some(b.intrinsic("ctpop", &[word], &[bits_of(ballot, operation.as_unsigned()?)?]))
        }
        ("BallotFindLSB", &[ballot]) => Some(zeros("cttz", bits_of(ballot, REDUCE)?)),
        ("BallotFindMSB", &[ballot]) => {
            Some(b.binary(Op::Sub, b.cx.i32(31), zeros("ctlz", bits_of(ballot, REDUCE)?)))
        }
        (_, &[operation, value, ref cluster @ ..]) => {
            let combiner = Combiner::named(name, scalar(value.ty()))?;
            let included = run.included(operation.as_unsigned()?, cluster.first().copied())?;
            call.elements(call.ty, |at| {
                Some(run.combine(combiner, call.element(value, at), included))
            })
        }
        _ => None,
    }
}
