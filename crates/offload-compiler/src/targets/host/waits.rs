//! Loops in which a thread waits for another.
//!
//! A block's groups run in turn on one OS thread. So a group that waits must now and then return to the
//! driver, which runs the others and then calls it again. A block that goes on waiting gives up its core, since
//! the thread that it waits for may need that.

use super::widen::{PAUSED, Progress};
use crate::error::Result;
use crate::ir::edit;
use crate::llvm::{Builder, Function, Module, Op, Predicate, Value};
use crate::portable::Poll;
use crate::targets::common::cpu::Isa;
use crate::targets::common::cpu::pauses::{Frame, Pause, make_resumable};

/// `void ()`: starts each turn of a loop that may be waiting.
pub(super) const TURN: &str = "offload.turn";

/// The turns after which a group pauses. It is not tuned: a loop that only retries should seldom reach it.
const TURNS: u32 = 64;

/// `void ()`: `sched_yield`.
const YIELD: &str = "__offload_yield";

/// The pauses after which a block yields. They take several times as long as that call.
const PAUSES: u32 = 64;

/// Adds one to a block's `count` of pauses, and now and then yields.
pub(super) fn count_pause(b: &Builder<'_>, count: Value) {
    let pauses = b.add(b.load(b.cx.int(32), count), b.cx.i32(1));
    b.store(pauses, count);
    let is_due = b.compare(Predicate::Eq, b.and(pauses, b.cx.i32(PAUSES - 1)), b.cx.i32(0));
    let give_way = b.module.declare(YIELD, b.cx.void().function(&[]));
    edit::expect(edit::when(b, is_due, || _ = b.call(give_way, &[])), false);
}

/// Kernels import nothing, so they make the system call themselves.
pub(super) fn define_yield(module: &Module, isa: Isa) -> Result<()> {
    if module.function(YIELD).is_none() {
        return Ok(());
    }
    let call = match isa {
        Isa::Neon => r#""svc #0", "={x0},{x8},~{memory}"(i64 124)"#,
        _ => r#""syscall", "={rax},0,~{rcx},~{r11},~{flags},~{memory}"(i64 24)"#,
    };
    let body = format!("call i64 asm sideeffect {call}\nret void");
    module.link_text(&format!(
        "define linkonce_odr void @{YIELD}() alwaysinline nounwind {{\n{body}\n}}"
    ))
}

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
