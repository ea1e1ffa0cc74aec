//! Whether an OpenMP region is quicker with no lanes.
//!
//! Its time goes in the loops whose turns its threads share, and not in those of its runtime. If it cannot tell how many
//! threads it has, one thread can take all the turns, and LLVM may vectorise along them as it would on any CPU.

use super::{along, survey, width};
use crate::error::Result;
use crate::ir::graph::Graph;
use crate::ir::nest::{self, Loop, Nest};
use crate::ir::{self, latches};
use crate::llvm::{Function, Module, Op, Value};
use crate::portable::Answers;
use crate::portable::divergence::{Divergence, shape};

/// The most operations for each scattered access, in a loop that does little else.
/// With 0, `histogram` takes 1.7 times as long.
const LIGHT_LOOP: usize = 10;

/// The most instructions of a loop that only streams. Lanes do better with a long one, such as a maths function's.
const SHORT_LOOP: usize = 60;

/// If so, tells the kernel that its block has one thread, and gives the passes for its loops.
pub(super) fn leave_to_one_thread(
    module: &Module,
    function: Function,
    columns: u32,
) -> Result<Option<&'static str>> {
    latches::merge(module, function);
    module.run_on(function, nest::FORM)?;
    let passes = match Nest::of(function).and_then(|nest| judge(module, function, &nest, columns)) {
        Some(Verdict::Lanes) => None,
        Some(Verdict::OneThread(passes)) => Some(passes),
        None => along::suits(module, function, columns)?.then_some(along::AS_IN_C),
    };
    if passes.is_some() {
        let answers = Answers::of(function);
        answers.thread_id[0].replace_uses_with(module.cx.i64(0));
        answers.num_threads[0].replace_uses_with(module.cx.i64(1));
    }
    module.run_on(function, "adce").map(|()| passes)
}

enum Verdict {
    Lanes,
    OneThread(&'static str),
}

/// It is `None` if no loop gives neighbouring threads neighbouring turns.
fn judge(module: &Module, function: Function, nest: &Nest, columns: u32) -> Option<Verdict> {
    let (divergence, usual) =
        (survey::along_row(function, columns), survey::usual_blocks(function));
    let is_shared = |own: &Loop| {
        let is_turn = |&phi: &Value| {
            phi.ty().int_bits().is_some() && divergence.shape(phi).stride() == Some(1)
        };
        !own.is_collective() && own.header.phis().iter().any(is_turn)
    };
    let is_hot =
        |own: &&Loop| usual.contains(&own.header) && nest.around(own.header).any(is_shared);
    let depth = |own: &Loop| nest.around(own.header).count();
    let deepest = nest.loops().filter(is_hot).map(depth).max()?;

    let (graph, looked_up) = (Graph::of(function), survey::looked_up(function, &divergence));
    let spreads_stores = |own: &Loop| {
        own.instructions()
            .any(|it| it.op() == Op::Store && survey::is_spread(module, &divergence, it))
    };
    let is_better = |own: &Loop| match is_shared(own) {
        true => streams(&divergence, own) || mostly_scatters(&divergence, own),
        false => {
            spreads_stores(own)
                || along::runs_along(module, &divergence, own)
                || width::walks_own_list(
                    &graph,
                    &graph.loops(),
                    graph.number[&own.header],
                    &looked_up,
                )
                || ends_by_division(own)
        }
    };
    let hottest = || nest.loops().filter(is_hot).filter(|own| depth(own) == deepest);
    Some(match hottest().all(is_better) {
        false => Verdict::Lanes,
        // LLVM would take its vectors apart again for each store, which takes twice as long as having none.
        true if hottest().any(|own| is_shared(own) && spreads_stores(own)) => {
            Verdict::OneThread(along::AS_IN_C_BY_TURNS)
        }
        true => Verdict::OneThread(along::AS_IN_C),
    })
}

fn divides(instruction: Value) -> bool {
    instruction.op().is_division() && !instruction.operand(1).is_constant()
}

/// Whether a loop is short, has no branch, and steps evenly through its memory. LLVM unrolls that, and needs no masks.
fn streams(divergence: &Divergence, own: &Loop) -> bool {
    let is_even = |access: Value| {
        let shape = ir::address_of(access).map(|address| divergence.shape(address));
        shape.is_none_or(|it| it.stride().is_some())
    };
    own.blocks.len() == 1
        && along::can_reorder(own)
        && own.instructions().count() <= SHORT_LOOP
        && own
            .instructions()
            .all(|it| is_even(it) && !it.op().is_division() && !shape::is_per_lane(it))
}

/// Whether a loop does little but go to scattered places. Lanes would do that one by one, and less well.
fn mostly_scatters(divergence: &Divergence, own: &Loop) -> bool {
    let is_scattered = |&access: &Value| {
        ir::address_of(access).is_some_and(|address| divergence.shape(address).stride().is_none())
    };
    let cost = |instruction: Value| match instruction.op() {
        Op::Phi | Op::Gep | Op::Br | Op::Freeze | Op::Shl => 0,
        op if op.is_cast() => 0,
        op if op == Op::FDiv || divides(instruction) => LIGHT_LOOP,
        _ => 1,
    };
    own.instructions().map(cost).sum::<usize>()
        <= LIGHT_LOOP * own.instructions().filter(is_scattered).count()
}

/// Whether a division says when a loop ends, as in a search for factors. Most lanes would then wait for a few.
fn ends_by_division(own: &Loop) -> bool {
    let leaves = |user: &Value| {
        let is_end = own.defines(*user) && *user == user.block().terminator();
        is_end && user.block().successors().iter().any(|&next| !own.contains(next))
    };
    ir::with_users(own.instructions().filter(|&it| divides(it))).iter().any(leaves)
}
