//! Where a work-item is, from the portable queries and its kernel's [`Range`].

use std::mem::offset_of;

use offload_core::abi::ranged::{Range, Ranged};

use super::builtin::{self, Call};
use crate::error::Result;
use crate::front_ends::common::pinned;
use crate::ir::{self, edit};
use crate::llvm::{Builder, Function, Module, Op, Predicate, Value};
use crate::portable::Query;

/// The builtins whose answers do not depend on how a range is cut into work-groups.
const OF_THE_RANGE: [&str; 5] =
    ["GlobalInvocationId", "GlobalSize", "GlobalOffset", "GlobalLinearId", "WorkDim"];

/// What the threads of one kernel can find out.
pub(super) struct Thread {
    kernel: Function,
    /// The most lanes of a sub-group.
    pub(super) sub_group: u32,
    /// The address of the [`Range`], if the kernel takes one.
    range: Option<Value>,
}

/// Each answer is an `i64`.
fn ask(b: &Builder<'_>, query: Query) -> Value {
    b.call(b.module.declare(&query.intrinsic(), b.cx.int(64).function(&[])).set_pure(), &[])
}

/// Counts along x first.
fn flatten(
    b: &Builder<'_>,
    index: impl Fn(usize) -> Value,
    size: impl Fn(usize) -> Value,
) -> Value {
    [1, 0].into_iter().fold(index(2), |outer, axis| b.add(b.mul(outer, size(axis)), index(axis)))
}

/// A thread's number in its block, as an `i32`.
pub(super) fn number(b: &Builder<'_>) -> Value {
    number_of(b, |axis| ask(b, Query::ThreadId(axis)))
}

/// That of the thread at an index.
pub(super) fn number_of(b: &Builder<'_>, index: impl Fn(usize) -> Value) -> Value {
    b.resize(flatten(b, index, |axis| ask(b, Query::NumThreads(axis))), b.cx.int(32), false)
}

/// The threads of a block, as an `i32`.
pub(super) fn count(b: &Builder<'_>) -> Value {
    let [x, y, z] = [0, 1, 2].map(|axis| ask(b, Query::NumThreads(axis)));
    b.resize(b.mul(b.mul(x, y), z), b.cx.int(32), false)
}

/// How many runs of `size` threads a block has. The last may be short.
pub(super) fn runs(b: &Builder<'_>, size: u32) -> Value {
    b.binary(Op::UDiv, b.add(count(b), b.cx.i32(size - 1)), b.cx.i32(size))
}

/// How many threads this thread's run has.
pub(super) fn run_length(b: &Builder<'_>, size: u32) -> Value {
    let start = b.and(number(b), b.cx.i32(!(size - 1)));
    b.intrinsic("umin", &[b.cx.int(32)], &[b.binary(Op::Sub, count(b), start), b.cx.i32(size)])
}

fn in_grid(b: &Builder<'_>, axis: usize) -> Value {
    let start = b.mul(ask(b, Query::BlockId(axis)), ask(b, Query::NumThreads(axis)));
    b.add(start, ask(b, Query::ThreadId(axis)))
}

impl Thread {
    pub(super) fn new(kernel: Function, sub_group: u32, is_ranged: bool) -> Self {
        let own = kernel.params().into_iter().rev().nth(Query::COUNT);
        Self { kernel, sub_group, range: own.filter(|_| is_ranged) }
    }

    fn read(&self, b: &Builder<'_>, field: usize, axis: usize) -> Option<Value> {
        Some(b.load(b.cx.int(64), b.field(self.range?, field + 8 * axis)))
    }

    fn offset(&self, b: &Builder<'_>, axis: usize) -> Value {
        self.read(b, offset_of!(Range, offset), axis).unwrap_or(b.cx.i64(0))
    }

    fn size(&self, b: &Builder<'_>, axis: usize) -> Value {
        let of_grid = || b.mul(ask(b, Query::NumBlocks(axis)), ask(b, Query::NumThreads(axis)));
        self.read(b, offset_of!(Range, size), axis).unwrap_or_else(of_grid)
    }

    /// With no range, it is as many as the grid needs.
    fn dimensions(&self, b: &Builder<'_>) -> Value {
        let more = |fewer, axis| {
            let is_used = b.compare(Predicate::Ugt, self.size(b, axis), b.cx.i64(1));
            b.select(is_used, b.cx.i64(axis as u64 + 1), fewer)
        };
        self.read(b, offset_of!(Range, dimensions), 0)
            .unwrap_or_else(|| [1, 2].into_iter().fold(b.cx.i64(1), more))
    }

    /// Lets a kernel that cannot tell what its work-groups are run in any blocks, which need not divide its range.
    pub(super) fn end_beyond_range(&self, module: &Module, declares_block: bool) -> Result<Ranged> {
        let mut ranged = Ranged::default();
        ranged.sub_group = self.sub_group;
        let mut axes = Some(1).filter(|_| !declares_block);
        let instructions = self.kernel.instructions().into_iter();
        let named = |it| {
            Some((it, builtin::name_of(it).or_else(|| pinned::is_shared(it).then(String::new))?))
        };
        for (call, name) in Vec::from_iter(instructions.filter_map(named)) {
            let needed = match name.strip_prefix("BuiltIn") {
                Some(name) if !OF_THE_RANGE.contains(&name) && drop_if_only_assumed(call) => {
                    Some(0)
                }
                Some("GlobalInvocationId") => {
                    Some(call.operand(0).as_unsigned().map_or(3, |axis| axis.min(2) + 1))
                }
                Some("GlobalLinearId") => Some(3),
                Some(name) => OF_THE_RANGE.contains(&name).then_some(0),
                None if pinned::is_shared(call) => None,
                None => (!name.contains("roup") && name != "ControlBarrier").then_some(0),
            };
            axes = axes.zip(needed).map(|(most, needed)| most.max(needed));
        }
        module.run_on(self.kernel, "adce")?;
        ranged.free_axes = axes.unwrap_or(0) as usize;

        for axis in 0..ranged.free_axes {
            let (entry, body) = (self.kernel.entry(), edit::clear_entry(module, self.kernel));
            entry.terminator().erase();
            let (b, beyond) = (Builder::at_end(module, entry), self.kernel.add_block("beyond"));
            b.branch(
                b.compare(Predicate::Ult, in_grid(&b, axis), self.size(&b, axis)),
                body,
                beyond,
            );
            Builder::at_end(module, beyond).ret_void();
        }
        Ok(ranged)
    }
}

/// DPC++ has the optimiser assume that each index fits an `int`, even one that is never used.
fn drop_if_only_assumed(call: Value) -> bool {
    let is_assumption = |it: &Value| it.intrinsic().is_some_and(|name| name == "assume");
    let users = ir::with_users(call.users());
    let is_unused =
        users.iter().all(|it| it.op() == Op::ICmp || it.op().is_cast() || is_assumption(it));
    if is_unused {
        users.into_iter().filter(is_assumption).for_each(Value::erase);
    }
    is_unused
}

pub(super) fn lower(call: &Call<'_>, thread: &Thread) -> Option<Value> {
    let (b, name, size) = (call.b, call.name.strip_prefix("BuiltIn")?, thread.sub_group);
    let along = |axis| {
        Some(match name {
            "GlobalInvocationId" => b.add(in_grid(b, axis), thread.offset(b, axis)),
            "GlobalSize" => thread.size(b, axis),
            "GlobalOffset" => thread.offset(b, axis),
            "LocalInvocationId" => ask(b, Query::ThreadId(axis)),
            "WorkgroupId" => ask(b, Query::BlockId(axis)),
            "WorkgroupSize" | "EnqueuedWorkgroupSize" => ask(b, Query::NumThreads(axis)),
            "NumWorkgroups" => ask(b, Query::NumBlocks(axis)),
            _ => return None,
        })
    };
    let answer = match (name, call.arguments) {
        (_, &[axis]) if matches!(axis.as_unsigned(), Some(0..3)) => {
            along(axis.as_unsigned()? as usize)?
        }
        (_, &[axis]) => (0..3).try_fold(
            b.cx.i64((!name.ends_with("Id") && name != "GlobalOffset").into()),
            |other, it| {
                Some(b.select(
                    b.compare(Predicate::Eq, axis, axis.ty().constant(it as i64)),
                    along(it)?,
                    other,
                ))
            },
        )?,
        ("GlobalLinearId", _) => flatten(b, |axis| in_grid(b, axis), |axis| thread.size(b, axis)),
        ("LocalInvocationIndex", _) => number(b),
        ("WorkDim", _) => thread.dimensions(b),
        ("SubgroupMaxSize", _) => b.cx.i32(size),
        ("SubgroupSize", _) => run_length(b, size),
        ("NumSubgroups" | "NumEnqueuedSubgroups", _) => runs(b, size),
        ("SubgroupId", _) => b.binary(Op::UDiv, number(b), b.cx.i32(size)),
        _ => return None,
    };
    call.ty.int_bits().map(|_| b.resize(answer, call.ty, false))
}
