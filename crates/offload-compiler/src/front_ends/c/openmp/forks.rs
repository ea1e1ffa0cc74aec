//! Having a team's threads start and end each parallel region together.
//!
//! If the code outside the regions has no effects, every thread simply runs it. Otherwise the kernel becomes one loop, whose
//! barriers all threads share:
//!
//! ```text
//! loop {
//!     if first thread { go on from the last join to the next fork; store its number, and the values that it needs }
//!     barrier; load the number; barrier
//!     run that region and pass a barrier, or return if there is none
//! }
//! ```
//!
//! A region may have fewer threads than the block. Its own barriers and its end are then steps of that loop too, so the
//! idle threads can take part in them.

use offload_core::abi::openmp::Form;
use offload_core::image::KernelInfo;

use super::marks::{self, BARRIER, JOIN, KEEP};
use super::parts::{Fork, Parts, after};
use super::team_memory::TeamMemory;
use crate::error::{Error, Result};
use crate::front_ends::common::pinned;
use crate::ir::graph::Graph;
use crate::ir::{edit, live, reducible, transfer};
use crate::llvm::{Block, Builder, Function, Module, Op, Place, Predicate, Value};
use crate::portable::{self, TIDY};

pub(super) fn lower(
    module: &Module,
    function: Function,
    memory: &mut TeamMemory<'_>,
    kernel: &mut KernelInfo,
) -> Result<()> {
    marks::within(function, KEEP).into_iter().for_each(Value::erase);
    let Some(parts) = Parts::of(module, function) else { return Ok(()) };
    if !parts.are_nested_well() {
        return Err(Error::Internal(format!(
            "the parallel regions of `{}` cannot be told apart",
            kernel.name
        )));
    }
    let lane = parts.start.operand(0);
    parts.forks.iter().for_each(|fork| fork.mark.replace_uses_with(lane));
    if let Some(region) =
        kernel.region.as_mut().filter(|it| it.form != Form::Packed && parts.forks.is_empty())
    {
        (region.form, kernel.block) = (Form::Alone, Some([1; 3]));
    }

    let mut serial = parts.serial.iter().flat_map(|block| block.instructions());
    if parts.forks.is_empty() || !serial.any(has_effect) && !parts.forks.iter().any(needs_steps) {
        run_in_all(module, function, &parts);
    } else {
        hoist(module, &parts);
        Machine::build(module, function, &parts, memory);
    }
    marks::within(function, BARRIER)
        .into_iter()
        .for_each(|it| barrier(&Builder::before(module, it)));
    for mark in marks::BARRIERS.into_iter().chain([marks::START]) {
        marks::within(function, mark).into_iter().for_each(Value::erase);
    }
    module.run_on(function, TIDY)?;
    reducible::make(module, function)
}

fn barrier(b: &Builder<'_>) {
    let sync = b.module.declare(portable::SYNC, b.cx.void().function(&[]));
    b.call(sync.add_attributes(Place::Function, &["convergent", "nomerge", "nounwind"]), &[]);
}

/// Whether its idle threads would miss a barrier.
fn needs_steps(fork: &Fork) -> bool {
    !fork.is_whole() && !fork.marks(BARRIER).is_empty()
}

/// Whether it would matter that every thread ran an instruction.
fn has_effect(instruction: Value) -> bool {
    match instruction.op() {
        Op::Load => !instruction.is_plain_access(),
        Op::Store | Op::AtomicRmw | Op::CmpXchg => true,
        Op::Call => {
            transfer::is_one(instruction) || instruction.callee().is_none_or(Function::has_body)
        }
        _ => false,
    }
}

/// Puts a barrier wherever a region's accesses could meet another's, or a read outside it.
fn run_in_all(module: &Module, function: Function, parts: &Parts) {
    let graph = Graph::of(function);
    let reads = |block: &&Block| block.instructions().iter().any(|it| it.op() == Op::Load);
    let reading =
        Vec::from_iter(parts.serial.iter().filter(reads).map(|block| graph.number[block]));
    let node = |mark: Value| graph.number[&mark.block()];
    let forking = parts.forks.iter().map(|fork| node(fork.mark));
    let before_accesses = graph.reaching(forking.chain(reading.iter().copied()).collect(), None);
    for fork in &parts.forks {
        let earlier = graph.reaching(vec![node(fork.mark)], None);
        let follows_read = reading.iter().any(|node| earlier.contains(node));
        let joins =
            fork.marks(JOIN).into_iter().filter(|&join| before_accesses.contains(&node(join)));
        for mark in joins.chain(follows_read.then_some(fork.mark)) {
            barrier(&Builder::before(module, mark));
        }
    }
}

/// Has every thread compute what follows from the arguments alone, so that it need not be handed over.
fn hoist(module: &Module, parts: &Parts) {
    let b = Builder::before(module, parts.start);
    let is_known =
        |it: &Value| !it.is_instruction() || !parts.is_serial(*it) && !parts.is_forked(*it);
    let blocks = parts.serial.iter().chain(parts.forks.iter().flat_map(|fork| &fork.blocks));
    for instruction in blocks.flat_map(|block| block.instructions()) {
        let is_query = || portable::Query::all().any(|it| instruction.is_call_to(&it.intrinsic()));
        let is_movable = parts.is_serial(instruction) && edit::is_arithmetic(instruction)
            || instruction.op() == Op::Call && (pinned::is_shared(instruction) || is_query());
        if is_movable && instruction.operands().iter().all(is_known) {
            b.adopt(instruction);
        }
    }
}

/// The step after which there is none. It is stored in advance, since a first thread that fails stores nothing.
const END: u32 = 0;

/// Where the first thread goes on from: nowhere, the start, or else the join with this number.
const NOWHERE: u32 = 0;
const START: u32 = 1;

/// Where the first thread's values start, after the step's number.
const VALUES: u64 = 8;

/// The loop, as it is built.
struct Machine<'m> {
    b: Builder<'m>,
    lane: Value,
    /// The shared memory by which the first thread hands a step over.
    mail: Value,
    /// Each thread's variable for where the first goes on from.
    resume: Value,
    /// The switches on that and on the step.
    resumes: Value,
    steps: Value,
    /// Where the first thread meets the others, and where a turn ends.
    meeting: Block,
    latch: Block,
    next_number: u32,
}

impl<'m> Machine<'m> {
    fn build(module: &'m Module, function: Function, parts: &Parts, memory: &mut TeamMemory<'_>) {
        let stepped =
            parts.forks.iter().filter(|fork| needs_steps(fork)).flat_map(|it| it.marks(BARRIER));
        let joins = parts.forks.iter().flat_map(|fork| fork.marks(JOIN));
        let cuts = parts.forks.iter().map(|fork| fork.mark).chain(joins).chain(stepped);
        let takes_part = parts.forks.iter().map(|fork| note_part(module, parts, fork));
        let takes_part = Vec::from_iter(takes_part);
        let kept = keep_live_values(module, function, parts, &Vec::from_iter(cuts.map(after)));
        let handed = |fork: &Fork| {
            let own = kept.iter().filter(|(_, live)| live.contains(&after(fork.mark)));
            Vec::from_iter(own.map(|&(variable, _)| variable))
        };
        let bytes = |fork| handed(fork).iter().map(|&it| slot_bytes(module, it)).sum::<u64>();
        let bytes = VALUES + parts.forks.iter().map(bytes).max().unwrap_or(0);
        let mail = memory.add(&Builder::before(module, parts.start), "", Some(bytes), 8);

        let mut this = Self::new(module, parts, mail);
        for (fork, takes_part) in parts.forks.iter().zip(takes_part) {
            let (joins, barriers) = (fork.marks(JOIN), fork.marks(BARRIER));
            this.fork(fork.mark, &handed(fork));
            joins.into_iter().for_each(|join| this.join(join, takes_part.is_some()));
            if let Some(takes_part) = takes_part {
                barriers.into_iter().for_each(|mark| this.barrier(mark, takes_part));
            }
        }
    }

    fn new(module: &'m Module, parts: &Parts, mail: Value) -> Self {
        let (cx, lane) = (module.cx, parts.start.operand(0));
        let (b, first) = (Builder::at_end(module, parts.start.block()), after(parts.start));
        let [head, serial, meeting, latch, done] =
            ["turn", "first", "meeting", "latch", "done"].map(|name| b.new_block(name));
        let resume = edit::variable(&b, cx.int(32));
        let is_first = || b.compare(Predicate::Eq, lane, cx.i32(0));
        let store_end = || edit::when(&b, is_first(), || _ = b.store(cx.i32(END), mail));
        // A thread that has no part in the kernel may share its `ret` with the first thread.
        let graph = Graph::of(first.function());
        for &end in parts.serial.iter().filter(|&&block| block != first) {
            let sources = graph.predecessors[graph.number[&end]].iter().map(|&it| graph.nodes[it]);
            let is_early = |from: &Block| {
                !parts.is_serial(from.terminator()) && !parts.is_forked(from.terminator())
            };
            sources.filter(is_early).for_each(|from| from.retarget(end, done));
        }
        b.block().terminator().erase();
        b.store(cx.i32(START), resume);
        store_end();
        b.jump(head);

        b.move_to(head);
        b.branch(is_first(), serial, meeting);
        b.move_to(serial);
        let resumes = b.switch(b.load(cx.int(32), resume), meeting);
        resumes.add_case(cx.i32(START), first);
        for end in
            parts.serial.iter().map(|block| block.terminator()).filter(|it| it.op() == Op::Ret)
        {
            Builder::before(module, end).jump(meeting);
            end.erase();
        }

        b.move_to(meeting);
        barrier(&b);
        let step = b.load(cx.int(32), mail);
        barrier(&b);
        store_end();
        b.store(cx.i32(NOWHERE), resume);
        let steps = b.switch(step, done);
        Builder::at_end(module, latch).jump(head);
        Builder::at_end(module, done).ret_void();
        Self { b, lane, mail, resume, resumes, steps, meeting, latch, next_number: START + 1 }
    }

    /// Takes away the jump after a mark, and stands there. Gives its target, and a number for the place.
    fn cut(&mut self, mark: Value) -> (Block, Value) {
        let next = after(mark);
        mark.block().terminator().erase();
        self.b.move_to(mark.block());
        self.b.locate_at(mark);
        self.next_number += 1;
        (next, self.b.cx.i32(self.next_number))
    }

    /// Stands in a new block, which all threads come to for this step.
    fn add_step(&self, number: Value) {
        self.b.move_to(self.b.new_block("step"));
        self.steps.add_case(number, self.b.block());
    }

    /// Ends a turn within a region, and stands where the next goes on.
    fn take_step(&self, number: Value) {
        let is_first = self.b.compare(Predicate::Eq, self.lane, self.b.cx.i32(0));
        edit::when(&self.b, is_first, || _ = self.b.store(number, self.mail));
        self.b.jump(self.latch);
        self.add_step(number);
    }

    fn fork(&mut self, mark: Value, variables: &[Value]) {
        let (region, number) = self.cut(mark);
        let b = &self.b;
        let each = |copy: &dyn Fn(Value, Value)| {
            variables.iter().fold(VALUES, |offset, &variable| {
                copy(variable, b.field(self.mail, offset as usize));
                offset + slot_bytes(b.module, variable)
            })
        };
        each(&|own, slot| _ = b.store(b.load(own.allocated_type(), own), slot).aligned(8));
        b.store(number, self.mail);
        b.jump(self.meeting);
        self.add_step(number);
        each(&|own, slot| _ = b.store(b.load(own.allocated_type(), slot).aligned(8), own));
        b.jump(region);
    }

    fn join(&mut self, mark: Value, is_step: bool) {
        let (serial, number) = self.cut(mark);
        if is_step {
            self.take_step(number)
        } else {
            barrier(&self.b)
        }
        self.b.store(number, self.resume);
        self.b.jump(self.latch);
        self.resumes.add_case(number, serial);
    }

    fn barrier(&mut self, mark: Value, takes_part: Value) {
        let (rest, number) = self.cut(mark);
        mark.erase();
        self.take_step(number);
        self.b.branch(self.b.load(self.b.cx.int(1), takes_part), rest, self.latch);
    }
}

/// If a region needs steps, gives it a variable that says whether a thread is one of its own.
fn note_part(module: &Module, parts: &Parts, fork: &Fork) -> Option<Value> {
    needs_steps(fork).then(|| {
        let b = Builder::at_start(module, after(fork.mark));
        let variable = edit::variable(&b, b.cx.int(1));
        b.store(b.compare(Predicate::Ult, parts.start.operand(0), fork.mark.operand(0)), variable);
        variable
    })
}

/// Puts each value that lives across a cut in a variable of each thread's. Gives those, each with its cuts.
fn keep_live_values(
    module: &Module,
    function: Function,
    parts: &Parts,
    cuts: &[Block],
) -> Vec<(Value, Vec<Block>)> {
    let mut values = live::at(function, cuts);
    values.retain(|&(value, _)| parts.is_serial(value) || parts.is_forked(value));
    let keep = |(value, live): (Value, Vec<Block>)| {
        let variable = edit::variable(&Builder::after(module, value), value.ty());
        variable.aligned(variable.align().max(8));
        live::keep_in(module, value, |_| variable);
        (variable, live)
    };
    values.into_iter().map(keep).collect()
}

fn slot_bytes(module: &Module, variable: Value) -> u64 {
    module.size_of(variable.allocated_type()).next_multiple_of(8)
}
