//! The special registers.

use super::Outcome;
use super::warp::Warp;
use crate::front_ends::ptx::body::Body;
use crate::front_ends::ptx::expr::Expr;
use crate::front_ends::ptx::syntax::quote;
use crate::portable::Query;

pub(crate) fn special_register<'a>(
    body: &Body<'a>,
    name: &str,
    selector: Option<&str>,
) -> Outcome<Expr<'a>> {
    let e = body.e;
    let ask = |query: Query| e.call_named(&query.intrinsic(), e.cx.int(32), &[]);
    let axis = selector.and_then(|selector| ["x", "y", "z"].iter().position(|&it| it == selector));
    let own_bit = || e.integer(32, 1) << Warp::of(e).lane;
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
        _ if ["%clock", "%globaltimer", "%pm"].iter().any(|start| name.starts_with(start)) => {
            return Err("clocks and counters are left out".into());
        }
        _ => return Err(undeclared(name)),
    })
}

fn undeclared(name: &str) -> String {
    format!("{} is not declared, and is no special register that every device has", quote(name))
}
