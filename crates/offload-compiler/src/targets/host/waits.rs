//! Loops in which a thread waits for another.
//!
//! A block's groups run in turn on one OS thread. So a group that waits must now and then return to the
//! driver, which runs the others and then calls it again.

use super::widen::{PAUSED, Progress};
use crate::ir::edit;
use crate::llvm::{Builder, Function, Module, Op, Predicate, Value};
use crate::portable::Poll;
use crate::targets::common::cpu::pauses::{Frame, Pause, make_resumable};

/// `void ()`: starts each turn of a loop that may be waiting.
pub(super) const TURN: &str = "offload.turn";

/// The turns after which a group pauses. It is not tuned: a loop that only retries should seldom reach it.
const TURNS: u32 = 64;

pub(super) fn mark_turns(module: &Module, kernel: Function) {
    for Poll { header, .. } in Poll::all_in(kernel) {
        let first = header.instructions()[header.phis().len()];
        if !first.is_call_to(TURN) {
            Builder::before(module, first)
                .call(module.declare(TURN, module.cx.void().function(&[])), &[]);
        }
    }
}

/// Makes a region's wide function pause at its marks. Its live values go to `frame`, from `bytes` on.
/// Gives where they end, unless it has no mark.
pub(super) fn pause(
    module: &Module,
    function: Function,
    region: usize,
    (frame, bytes): (Value, u64),
    progress: Progress,
) -> Option<u64> {
    let turns =
        Vec::from_iter(function.instructions().into_iter().filter(|it| it.is_call_to(TURN)));
    turns.first()?;
    module.run_on(function, "mem2reg").expect("LLVM has that pass");
    let (cx, word, variables) = (module.cx, module.cx.int(32), function.entry().instructions());
    let b = Builder::at_end(module, function.entry());
    let start = edit::split_before(module, variables[0]);
    variables.into_iter().filter(|it| it.op() == Op::Alloca).for_each(|it| b.adopt(it));
    let left = b.alloca(word);
    b.store(cx.i32(TURNS), left);
    let (site, paused) = (progress.site(&b, frame), cx.i32(PAUSED | region as u32));
    let resumes = b.compare(Predicate::Eq, b.load(word, progress.state(&b, frame)), paused);
    b.switch(b.select(resumes, b.load(word, site), word.zero()), start);

    let cut = |(turn, site): (Value, u32)| {
        b.move_to(turn.block());
        let rest = edit::split_before(module, turn);
        turn.erase();
        let (from, to) = (b.new_block("pause"), b.new_block("resume"));
        let fewer = b.add(b.load(word, left), word.constant(-1));
        b.store(fewer, left);
        edit::expect(b.branch(b.compare(Predicate::Eq, fewer, word.zero()), from, rest), false);
        Builder::at_end(module, from).jump(to);
        Builder::at_end(module, to).jump(rest);
        Pause { site, from, to }
    };
    let pauses = turns.into_iter().zip(1..).map(cut).collect();
    let mut kept = Frame { start: frame, bytes, align: 1 };
    make_resumable(module, function, pauses, &mut kept, |b, number| {
        b.store(number, site);
        b.ret(paused);
    });
    Some(kept.bytes)
}
