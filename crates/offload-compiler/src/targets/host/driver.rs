//! The function that the runtime calls: loops over blocks, their regions and their groups of lanes.

use std::mem::offset_of;

use offload_core::abi::{MAX_ALIGN, PanicRecord};
use offload_core::image::KernelInfo;

use super::layout::{LANE_GROUP, Layout};
use super::scratch::MARGIN_BYTES;
use super::waits;
use super::widen::{FINISHED, PANICKED, PAUSED, Variant};
use crate::ir::edit;
use crate::llvm::{Block, Builder, Function, Module, Op, Place, Predicate, Value};
use crate::portable::{self, Role};

/// Defines the kernel's [`HostKernel`](offload_core::abi::HostKernel), and gives its function.
/// Its block may be [folded](super::folding).
pub(super) fn export(
    module: &Module,
    kernel: &KernelInfo,
    is_folded: bool,
    variants: &[Variant],
    shared_bytes: u64,
) -> Function {
    let (cx, word) = (module.cx, module.cx.int(64));
    let signature = cx.int(32).function(&[cx.ptr(), cx.ptr(), cx.ptr(), cx.ptr(), word, word]);
    let run = module.add_function("", signature);
    run.global().internalise();
    run.add_attributes(Place::Function, &["nounwind"]).add_text_attribute("no-builtins", "");
    run.add_attributes(Place::Param(2), &["noalias"]);
    run.add_number_attribute(Place::Param(2), "align", MAX_ALIGN as u64);
    let [arguments, shape, scratch, record, first, end] = run.params()[..] else { unreachable!() };

    let b = Builder::at_end(module, run.add_block("entry"));
    let size = |index: usize| b.resize(b.load(cx.int(32), b.field(shape, 4 * index)), word, false);
    let frames_start = shared_bytes.next_multiple_of(MAX_ALIGN as u64);
    let frames = |variant: &Variant| {
        let count =
            if variant.needs_no_state() { 1 } else { variant.layout.most_groups(kernel.block) };
        count * variant.frame_bytes
    };
    let frames_end = frames_start + variants.iter().map(frames).max().unwrap_or(0);
    let dynamic_start = (frames_end + MARGIN_BYTES).next_multiple_of(MAX_ALIGN as u64);
    let scratch_bytes = dynamic_start + MARGIN_BYTES;
    let panicked = b.new_block("panicked");
    let (arguments, failing) =
        (read_arguments(&b, kernel, arguments), Builder::at_end(module, panicked));
    portable::panic_flag::raise(&failing, kernel, &arguments);
    end_panic(&failing, record, kernel.block.filter(|_| is_folded));
    let launch = Launch {
        b: &b,
        arguments,
        grid: [0, 1, 2].map(size),
        threads: kernel
            .block
            .map_or_else(|| [3, 4, 5].map(size), |block| block.map(|n| cx.i64(n.into()))),
        frames: b.offset(scratch, cx.i64(frames_start)),
        dynamic_shared: (b.offset(scratch, cx.i64(dynamic_start)), size(6)),
        scratch,
        record,
        panicked,
    };
    let (exact, general): (Vec<_>, Vec<_>) = variants.iter().partition(|it| it.layout.is_exact);
    let run_with = |variant: &Variant| {
        let is_its_copy =
            |copy: &&&Variant| Layout { is_exact: false, ..copy.layout } == variant.layout;
        if let Some(copy) = exact.iter().find(is_its_copy) {
            launch
                .return_if(launch.is_tiled_by(copy.layout), || launch.run_blocks(copy, first, end));
        }
        launch.run_blocks(variant, first, end);
    };
    if let [wide, narrow] = general[..] {
        let is_wide = match narrow.layout.is_run {
            true => launch.rows_are_lane_groups(),
            false => {
                b.compare(Predicate::Ule, launch.cost(wide.layout), launch.cost(narrow.layout))
            }
        };
        launch.return_if(b.not(is_wide), || run_with(narrow));
    }
    run_with(general[0]);

    let exported =
        module.add_variable(&kernel.symbol, cx.const_struct(&[run.0, cx.i64(scratch_bytes)]), 0);
    exported.set_read_only(true);
    run
}

/// Returns from a panic. If the block is `folded`, the record first gets the thread's index in the flat one.
fn end_panic(b: &Builder<'_>, record: Value, folded: Option<[u32; 3]>) {
    if let Some([width, ..]) = folded {
        let [x, y] = [0, 4].map(|axis| b.field(record, offset_of!(PanicRecord, thread) + axis));
        let [column, row] = [x, y].map(|place| b.load(b.cx.int(32), place));
        b.store(b.add(b.mul(row, b.cx.i32(width)), column), x);
        b.store(b.cx.i32(0), y);
    }
    b.ret(b.cx.i32(1));
}

fn read_arguments(b: &Builder<'_>, kernel: &KernelInfo, arguments: Value) -> Vec<Value> {
    let read = |(field, role): (offload_core::image::Field, Role)| {
        let (place, size) = (b.field(arguments, field.offset), field.size as u64);
        match role {
            Role::Length => b.load(b.cx.int(64), place).aligned(1),
            Role::Input | Role::Output => b.load(b.cx.ptr(), place).aligned(1),
            Role::Value => {
                let copy = edit::variable(b, b.cx.bytes(size)).aligned(field.align as u64);
                b.copy_memory(copy, place, size, 1);
                copy
            }
        }
    };
    portable::params(kernel).into_iter().map(read).collect()
}

/// What one call of the driver knows. Sizes are `i64`.
struct Launch<'a> {
    b: &'a Builder<'a>,
    arguments: Vec<Value>,
    grid: [Value; 3],
    threads: [Value; 3],
    /// Its address and its size.
    dynamic_shared: (Value, Value),
    scratch: Value,
    frames: Value,
    record: Value,
    panicked: Block,
}

impl Launch<'_> {
    /// How many groups a block has along each axis.
    fn groups(&self, layout: Layout) -> [Value; 3] {
        let (b, steps) = (self.b, [layout.columns, layout.rows, 1].map(u64::from));
        let ([x, y, z], one) = (self.threads, b.cx.i64(1));
        let threads = if layout.is_run { [b.mul(b.mul(x, y), z), one, one] } else { self.threads };
        [0, 1, 2].map(|axis| {
            let rounded = b.add(threads[axis], b.cx.i64(steps[axis] - 1));
            b.binary(Op::UDiv, rounded, b.cx.i64(steps[axis]))
        })
    }

    /// Builds `if condition { body }`, where the body returns.
    fn return_if(&self, condition: Value, body: impl FnOnce()) {
        let (b, [yes, no]) = (self.b, [(); 2].map(|()| self.b.new_block("")));
        b.branch(condition, yes, no);
        b.move_to(yes);
        body();
        b.move_to(no);
    }

    fn is_tiled_by(&self, layout: Layout) -> Value {
        let (b, [x, y, _]) = (self.b, self.threads);
        let [x, y] = [(x, layout.columns), (y, layout.rows)]
            .map(|(size, step)| b.and(size, b.cx.i64((step - 1).into())));
        b.compare(Predicate::Eq, b.add(x, y), b.cx.i64(0))
    }

    /// Whether no lane group spans two rows.
    fn rows_are_lane_groups(&self) -> Value {
        let (b, [x, y, z]) = (self.b, self.threads);
        let left_over = b.binary(Op::URem, x, b.cx.i64(LANE_GROUP.into()));
        let is_whole = b.compare(Predicate::Eq, left_over, b.cx.i64(0));
        b.binary(Op::Or, is_whole, b.compare(Predicate::Eq, b.mul(y, z), b.cx.i64(1)))
    }

    fn cost(&self, layout: Layout) -> Value {
        let [x, y, _] = self.groups(layout);
        self.b.mul(self.b.mul(x, y), self.b.cx.i64(layout.cost()))
    }

    /// Runs blocks `first..end`, and returns.
    fn run_blocks(&self, variant: &Variant, first: Value, end: Value) {
        let (b, word) = (self.b, self.b.cx.int(64));
        let index = [(); 3].map(|()| edit::variable(b, word));
        let mut rest = first;
        for (variable, size) in index.into_iter().zip(self.grid) {
            b.store(b.binary(Op::URem, rest, size), variable);
            rest = b.binary(Op::UDiv, rest, size);
        }
        edit::repeat(b, b.binary(Op::Sub, end, first), |_| {
            let block = index.map(|variable| b.load(word, variable));
            self.run_block(variant, block);
            let mut carry = b.cx.i64(1);
            for axis in 0..3 {
                let next = b.add(block[axis], carry);
                let wraps = b.compare(Predicate::Eq, next, self.grid[axis]);
                b.store(b.select(wraps, word.zero(), next), index[axis]);
                carry = b.resize(wraps, word, false);
            }
        });
        b.ret(b.cx.i32(0));
    }

    /// Runs a region for every group that waits for it, until none waits. Those that have paused come first. Groups wait for
    /// different regions only in a faulty kernel, and then they take turns.
    fn run_block(&self, variant: &Variant, block: [Value; 3]) {
        let (b, state_type, finished) = (self.b, self.b.cx.int(32), self.b.cx.i32(FINISHED));
        if variant.needs_no_state() {
            return self.each_group(variant, |thread, _| {
                _ = self.call(variant, 0, thread, block, self.frames)
            });
        }
        // Until their ways can part, all groups are in the same region and need no state.
        let mut region = 0;
        let is_once = |&next: &usize| {
            variant.pausing.is_empty() && !variant.reachable_from(next).contains(&next)
        };
        while let Some(next) = variant.only_successors[region].filter(is_once) {
            self.each_group(variant, |thread, frame| {
                _ = self.call(variant, region, thread, block, frame)
            });
            region = next;
        }
        let (choose, done) = (b.new_block("choose"), b.new_block("done"));
        let next = edit::variable(b, state_type);
        // Only the groups in the state `wanted` run, if there is one.
        let run_region = |region: usize, wanted: Option<u32>| {
            b.store(finished, next);
            self.each_group(variant, |thread, frame| {
                let state = variant.progress.state(b, frame);
                let run = || _ = b.store(self.call(variant, region, thread, block, frame), state);
                if let Some(wanted) = wanted {
                    let waits =
                        b.compare(Predicate::Eq, b.load(state_type, state), b.cx.i32(wanted));
                    edit::expect(edit::when(b, waits, run), true);
                } else {
                    if variant.pausing.contains(&region) {
                        b.store(finished, state);
                    }
                    run();
                }
                let states = [state, next].map(|place| b.load(state_type, place));
                b.store(b.intrinsic("umax", &[state_type], &states), next);
            });
            b.jump(choose);
        };
        let pauses_so_far = edit::variable(b, state_type);
        b.store(state_type.zero(), pauses_so_far);
        run_region(region, None);
        b.move_to(choose);
        let switch = b.switch(b.load(state_type, next), done);
        let starts = variant.reachable_from(region).into_iter().map(|later| (later, later as u32));
        let pauses = variant.pausing.iter().map(|&paused| (paused, PAUSED | paused as u32));
        for (later, state) in starts.chain(pauses) {
            b.move_to(b.new_block("region"));
            switch.add_case(b.cx.i32(state), b.block());
            if state != later as u32 {
                waits::count_pause(b, pauses_so_far);
            }
            run_region(later, Some(state));
        }
        b.move_to(done);
    }

    /// Gives `body` each group's first thread and its frame.
    fn each_group(&self, variant: &Variant, body: impl FnOnce([Value; 3], Value)) {
        let (b, Layout { columns, rows, .. }) = (self.b, variant.layout);
        let [across, down, deep] = self.groups(variant.layout);
        edit::repeat(b, deep, |z| {
            edit::repeat(b, down, |y| {
                edit::repeat(b, across, |x| {
                    let group = b.add(b.mul(b.add(b.mul(z, down), y), across), x);
                    let frame = b.offset(self.frames, b.mul(group, b.cx.i64(variant.frame_bytes)));
                    body(
                        [b.mul(x, b.cx.i64(columns.into())), b.mul(y, b.cx.i64(rows.into())), z],
                        frame,
                    );
                });
            });
        });
    }

    /// Runs one region for one group, and gives the region that it then waits for.
    fn call(
        &self,
        variant: &Variant,
        region: usize,
        thread: [Value; 3],
        block: [Value; 3],
        frame: Value,
    ) -> Value {
        let b = self.b;
        let (dynamic, dynamic_bytes) = self.dynamic_shared;
        let tail = [dynamic_bytes, dynamic, self.scratch, frame, b.cx.i64(0), self.record];
        let arguments =
            [&self.arguments[..], &thread, &block, &self.threads, &self.grid, &tail].concat();
        let state = b.call(variant.regions[region], &arguments);
        let fine = b.new_block("");
        edit::expect(
            b.branch(b.compare(Predicate::Eq, state, b.cx.i32(PANICKED)), self.panicked, fine),
            false,
        );
        b.move_to(fine);
        state
    }
}
