//! The special registers.

use std::collections::HashMap;

use super::Outcome;
use super::warp::Warp;
use crate::front_ends::ptx::body::{Body, Memory};
use crate::front_ends::ptx::expr::Expr;
use crate::front_ends::ptx::program::RESERVED_SHARED;
use crate::front_ends::ptx::syntax::quote;
use crate::llvm::{Builder, Module};
use crate::portable::Query;

/// `i64 ()`: reads the clock.
const CLOCK: &str = "__offload_pinned_clock";

/// The cycles or nanoseconds from one read of the clock to the next.
const TICKS: i64 = 1000;

pub(crate) fn special_register<'a>(
    body: &Body<'a>,
    name: &str,
    selector: Option<&str>,
) -> Outcome<Expr<'a>> {
    let e = body.e;
    let ask = |query: Query| e.call_named(&query.intrinsic(), e.cx.int(32), &[]);
    let axis = selector.and_then(|selector| ["x", "y", "z"].iter().position(|&it| it == selector));
    let own_bit = || e.integer(32, 1) << Warp::of(e).lane;
    let clock = || e.call_named(CLOCK, e.cx.int(64), &[]);
    Ok(match (name, axis) {
        ("%tid", Some(axis)) => ask(Query::ThreadId(axis)),
        ("%ntid", Some(axis)) => ask(Query::NumThreads(axis)),
        ("%ctaid", Some(axis)) => ask(Query::BlockId(axis)),
        ("%nctaid", Some(axis)) => ask(Query::NumBlocks(axis)),
        _ if name.contains("cluster") => return Err("clusters are left out".into()),
        _ if selector.is_some() => return Err(undeclared(name)),
        ("%dynamic_smem_size", _) => ask(Query::DynamicSharedBytes),
        ("%laneid", _) => Warp::of(e).lane,
        ("%lanemask_eq", _) => own_bit(),
        ("%lanemask_lt", _) => own_bit() - 1,
        ("%lanemask_le", _) => (own_bit() << 1) - 1,
        ("%lanemask_ge", _) => -own_bit(),
        ("%lanemask_gt", _) => -(own_bit() << 1),
        ("%warpid", _) => {
            let add = |outer: Expr<'a>, axis| {
                outer * ask(Query::NumThreads(axis)) + ask(Query::ThreadId(axis))
            };
            [1, 0].into_iter().fold(ask(Query::ThreadId(2)), add) >> 5
        }
        ("%nwarpid", _) => e.integer(32, 32),
        // The driver's own. With 0 there, cooperative groups see that a launch is not cooperative.
        _ if name.starts_with("%envreg") => e.integer(32, 0),
        // Cooperative groups keep their scratch memory there, from `sm_80` on.
        ("%reserved_smem_offset_1", _) => {
            let start = body.address_of(Memory::Shared { number: RESERVED_SHARED, align: 16 });
            body.to_window(start).to(32)
        }
        ("%clock64" | "%globaltimer", _) => clock(),
        ("%clock" | "%globaltimer_lo", _) => clock().field(0, 32),
        ("%clock_hi" | "%globaltimer_hi", _) => clock().field(1, 32),
        _ if name.starts_with("%pm") => return Err("performance counters are left out".into()),
        _ => return Err(undeclared(name)),
    })
}

/// Gives each thread a clock that moves whenever it is read. So a wait for some time ends, on any target,
/// and results do not vary from run to run.
pub(crate) fn count_clock_reads(module: &Module) {
    let (word, mut clocks) = (module.cx.int(64), HashMap::new());
    for call in module.calls_to(CLOCK) {
        let clock = *clocks.entry(call.block().function()).or_insert_with_key(|kernel| {
            let b = Builder::at_start(module, kernel.entry());
            let clock = b.alloca(word);
            b.store(word.zero(), clock);
            clock
        });
        let b = Builder::before(module, call);
        let now = b.add(b.load(word, clock), word.constant(TICKS));
        b.store(now, clock);
        call.replace_with(now);
    }
}

fn undeclared(name: &str) -> String {
    format!("{} is not declared, and is no special register that every device has", quote(name))
}
