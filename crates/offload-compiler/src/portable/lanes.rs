//! The intrinsics for lane groups.

use crate::llvm::{Function, Module, Place, Value};

/// `i32 ()`: the size of a whole lane group. Any function may call it.
pub(crate) const NUM_LANES: &str = "__gpu_num_lanes";

/// What only kernels call. A `mask` names the lanes that take part, less any that have returned or
/// do not exist, and they all pass the same one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum LaneOp {
    /// `i32 ()`: the thread's number in its block, modulo the size of a group.
    Id,
    /// `i64 ()`: the lanes that are here together.
    Mask,
    /// `i64 (i64 mask, i1 condition)`
    Ballot,
    /// `i32 (i64 mask, i32 lane, i32 value)`
    Shuffle,
    /// The same, but the lane need not take part, and the result is then unspecified. Only the checked
    /// device tells the two apart.
    LooseShuffle,
    /// `void (i64 mask)`
    Sync,
}

impl LaneOp {
    pub(crate) const ALL: [Self; 6] =
        [Self::Id, Self::Mask, Self::Ballot, Self::Shuffle, Self::LooseShuffle, Self::Sync];

    pub(crate) fn intrinsic(self) -> &'static str {
        match self {
            Self::Id => "__gpu_lane_id",
            Self::Mask => "__gpu_lane_mask",
            Self::Ballot => "__gpu_ballot",
            Self::Shuffle => "__gpu_shuffle_idx_u32",
            Self::LooseShuffle => "__gpu_loose_shuffle_u32",
            Self::Sync => "__gpu_sync_lane",
        }
    }

    /// The operation that an instruction calls.
    pub(crate) fn of(call: Value) -> Option<Self> {
        let name = call.callee()?.name();
        Self::ALL.into_iter().find(|op| op.intrinsic() == name)
    }

    /// Whether a function has an operation whose result or effect depends on other lanes.
    pub(crate) fn any_exchange_in(function: Function) -> bool {
        function.instructions().into_iter().filter_map(Self::of).any(|op| op != Self::Id)
    }
}

/// Makes the size of a lane group a constant.
pub(crate) fn fix_lane_count(module: &Module, count: u32) {
    module.calls_to(NUM_LANES).into_iter().for_each(|call| call.replace_with(module.cx.i32(count)));
}

/// Leaves one kind of shuffle.
pub(super) fn merge_shuffles(module: &Module) {
    if let Some(loose) = module.function(LaneOp::LooseShuffle.intrinsic()) {
        let plain = module.declare(LaneOp::Shuffle.intrinsic(), loose.signature());
        plain.copy_attributes(loose, Place::Function);
        loose.0.replace_uses_with(plain.0);
    }
}
