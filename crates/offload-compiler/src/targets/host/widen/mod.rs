//! Widening: from a function of one thread to a function of one group of lanes.
//!
//! The [`analysis`] gives each value a [`shape`]. What is the same in all lanes stays scalar, and
//! so does what only steps from lane to lane, such as an index: that is what makes accesses
//! contiguous and bounds checks scalar. The rest becomes vectors. Where lanes disagree at a
//! branch, [`control`] runs both sides under masks, in the order of the
//! [`Flow`](crate::portable::divergence::Flow).
//!
//! An idle lane holds any value, poison included, and must never trap or touch memory.

mod analysis;
mod atomic;
mod compute;
mod control;
mod exchange;
mod frame;
mod lanes;
mod linear;
mod memory;
mod panic;
mod partial;
mod serial;
mod threads;
mod transpose;
mod wide;

use std::cell::RefCell;
use std::collections::HashMap;

use offload_core::image::{KernelInfo, Remark};

use analysis::Analysis;
use frame::Frame;
pub(super) use frame::Progress;
use lanes::Lanes;
use wide::Wide;

use super::layout::Layout;
use super::regions::Regions;
use super::scratch::Tail;
use super::waits;
use crate::ir::graph::Graph;
use crate::llvm::{Builder, Function, Kind, Module, Op, Place, Type, Value};
use crate::portable::divergence::{Divergence, Shape, shape};
use crate::portable::loops::MAY_SKIP_CHECKS;
use crate::portable::{self, LaneOp, PREFETCH};
use crate::targets::common::cpu::Isa;

/// What a region returns when no lane waits for another region.
pub(super) const FINISHED: u32 = 0;

/// What a region returns once it has filled in the panic record.
pub(super) const PANICKED: u32 = u32::MAX;

/// Is added to its own number by a region that [waits], and must be called again before any other.
pub(super) const PAUSED: u32 = 1 << 30;

/// The most instructions of a region that is inlined into the driver's loops. A larger one gains
/// nothing by it, and takes far longer to compile. With 0, `reduce` takes 2.4 times as long.
/// No workload has a region above it.
const MAX_INLINED: usize = 250;

/// A kernel's regions, widened for one layout.
pub(super) struct Variant {
    pub(super) layout: Layout,
    /// Each takes the placed kernel's parameters for the group's first thread, and the panic
    /// record. It returns the number of the region that the group waits for next.
    pub(super) regions: Vec<Function>,
    /// For each region, the one that every group goes on to, if that is certain.
    pub(super) only_successors: Vec<Option<usize>>,
    /// For each region, those that a group may go on to.
    successors: Vec<Vec<usize>>,
    pub(super) frame_bytes: u64,
    pub(super) progress: Progress,
    /// The regions that can return [`PAUSED`].
    pub(super) pausing: Vec<usize>,
    pub(super) remarks: Vec<Remark>,
}

impl Variant {
    /// Whether each group runs to its end before the next starts, so that all can use one frame.
    pub(super) fn needs_no_state(&self) -> bool {
        self.regions.len() == 1 && self.pausing.is_empty()
    }

    /// The regions that can run after this one.
    pub(super) fn reachable_from(&self, region: usize) -> Vec<usize> {
        let edges = |from: Option<usize>| {
            self.successors[from.unwrap_or(region)].iter().copied().map(Some).collect()
        };
        Graph::new(None, edges).nodes.into_iter().flatten().collect()
    }
}

/// What an instruction does that lanes cannot, if anything.
pub(super) fn obstacle(instruction: Value) -> Option<&'static str> {
    fn has_vector(ty: Type) -> bool {
        ty.kind() == Kind::Vector || ty.members().into_iter().any(has_vector)
    }
    let mut types = shape::inputs(instruction).into_iter().chain([instruction]).map(Value::ty);
    if types.any(has_vector) {
        return Some("uses SIMD types of its own");
    }
    let accessed = match instruction.op() {
        Op::Load => instruction.ty(),
        Op::Store => instruction.operand(0).ty(),
        Op::ExtractElement | Op::InsertElement | Op::Other => {
            return Some("uses an instruction that has no vector form");
        }
        _ => return None,
    };
    (!accessed.is_scalar()).then_some("loads or stores a whole aggregate")
}

pub(super) fn regions(
    module: &Module,
    kernel: &KernelInfo,
    regions: &Regions,
    layout: Layout,
    isa: Isa,
    private_bytes: u64,
) -> Variant {
    let analysis = Analysis::new(regions, layout);
    let frame = Frame::new(module, layout, private_bytes, regions, &analysis);
    let (remarks, mut pausing, mut end) = (RefCell::default(), Vec::new(), frame.end);
    let widen = |index: usize| {
        let region = &regions.regions[index];
        let mut params = region.function.params();
        let restored = params.split_off(params.len() - region.restored.len());
        let function = declare(module, kernel, layout, &params);
        let mut new_params = function.params();
        let record = new_params.pop().expect("the panic record is last");
        let b = Builder::at_end(module, function.add_block("entry"));
        let mut widener = Widener {
            b: &b,
            lanes: Lanes::new(&b, layout),
            isa,
            analysis: &analysis,
            divergence: &analysis.regions[index],
            remarks: &remarks,
            inputs: portable::inputs(kernel, region.function).iter().map(|it| it.start).collect(),
            shared: [Tail::of(&params).scratch, Tail::of(&params).dynamic_shared],
            tail: Tail::of(&new_params),
            values: params
                .iter()
                .zip(&new_params)
                .map(|(&old, &new)| (old, Wide::uniform(new)))
                .collect(),
            mask: b.cx.int(1).vector(layout.lanes()).constant(-1),
            is_rare: false,
        };
        widener.spread_indices(Tail::of(&params));
        for (param, &slot) in restored.into_iter().zip(&region.restored) {
            let value = frame.slot(&b, widener.tail.frame, slot).read(&widener.lanes);
            widener.values.insert(param, value);
        }
        if analysis.is_partial[index] {
            widener.mask = frame.read_mask(&b, widener.tail.frame);
        } else if !layout.fills(kernel.block) {
            widener.mask = widener.lanes_in_block();
        }
        let room = (widener.tail.frame, frame.end);
        control::widen(widener, regions, index, &frame, record);
        if let Some(kept) = waits::pause(module, function, index, room, frame.progress()) {
            pausing.push(index);
            end = end.max(kept);
        }
        let is_small = region.function.instructions().len() <= MAX_INLINED;
        function
            .add_attributes(Place::Function, &[if is_small { "alwaysinline" } else { "noinline" }]);
        function
    };
    Variant {
        layout,
        regions: (0..regions.regions.len()).map(widen).collect(),
        successors: (0..regions.regions.len()).map(|index| regions.successors(index)).collect(),
        only_successors: (0..regions.regions.len())
            .map(|index| regions.only_successor(index))
            .collect(),
        frame_bytes: frame.bytes(end),
        progress: frame.progress(),
        pausing,
        remarks: remarks.into_inner(),
    }
}

fn declare(module: &Module, kernel: &KernelInfo, layout: Layout, params: &[Value]) -> Function {
    let types: Vec<_> = params.iter().map(|param| param.ty()).chain([module.cx.ptr()]).collect();
    let function = module.add_function("group", module.cx.int(32).function(&types));
    function.global().internalise();
    function.add_attributes(Place::Function, &["nounwind"]);
    function.add_text_attribute("no-builtins", "");
    // The number of a run's first thread may exceed the declared width.
    let mut kernel = kernel.clone();
    kernel.block = kernel.block.filter(|_| !layout.is_run);
    portable::describe_params(function, &kernel);
    // Scratch is used for what lies before the frames.
    let [scratch, frame] = [3, 2].map(|back| Place::Param(params.len() - back));
    function.add_attributes(scratch, &["noalias"]).add_attributes(frame, &["noalias"])
}

/// Builds the wide form of one region's instructions.
struct Widener<'a> {
    b: &'a Builder<'a>,
    lanes: Lanes<'a>,
    isa: Isa,
    analysis: &'a Analysis,
    /// That of this region.
    divergence: &'a Divergence,
    remarks: &'a RefCell<Vec<Remark>>,
    /// The region's parameters that point to buffers which nothing writes.
    inputs: Vec<Value>,
    /// Those that point to shared memory.
    shared: [Value; 2],
    /// The parameters of the wide function.
    tail: Tail,
    values: HashMap<Value, Wide>,
    /// The lanes that run the current block. There is at least one.
    mask: Value,
    /// Whether the current block seldom runs, so that its size matters more than its speed.
    is_rare: bool,
}

impl Widener<'_> {
    fn wide(&self, value: Value) -> Wide {
        self.values.get(&value).cloned().unwrap_or_else(|| Wide::uniform(value))
    }

    fn vector(&self, value: Value) -> Value {
        self.wide(value).vector(&self.lanes)
    }

    /// Widens an instruction that is not a phi, a terminator or a barrier.
    fn instruction(&mut self, instruction: Value) {
        let shapes = self.divergence.input_shapes(instruction);
        let is_per_lane = shape::is_per_lane(instruction) && self.lanes.layout != Layout::SCALAR;
        let wide = match instruction.op() {
            Op::Call if instruction.is_call_to(PREFETCH) => {
                return self.prefetch(instruction.operand(0));
            }
            Op::Call if instruction.is_call_to(waits::TURN) => {
                self.b.copy(instruction, |operand| operand);
                None
            }
            Op::Call if instruction.is_call_to(MAY_SKIP_CHECKS) => {
                Some(Wide::uniform(self.in_all_lanes(instruction.operand(0))))
            }
            Op::Call if let Some(op) = LaneOp::of(instruction) => self.exchange(instruction, op),
            _ if is_per_lane => {
                let combined = self.combined_update(instruction);
                combined.or_else(|| self.always_per_lane(instruction)).map(Wide::Varying)
            }
            _ if shapes.iter().all(|&shape| shape == Shape::UNIFORM) => {
                Some(Wide::uniform(self.b.copy(instruction, |operand| self.wide(operand).base(0))))
            }
            Op::Load => Some(self.load(instruction)),
            Op::Store => return self.store(instruction),
            _ if self.divergence.shape(instruction) == Shape::Varying => {
                Some(Wide::Varying(self.in_vectors(instruction)))
            }
            _ => Some(self.linear(instruction, &shapes)),
        };
        self.values.extend(wide.map(|wide| (instruction, wide)));
    }
}
