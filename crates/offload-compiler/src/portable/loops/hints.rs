//! How a loop is to be unrolled, as LLVM's metadata says it.

use super::turns::Turns;
use crate::ir::nest::{Loop, Nest};
use crate::llvm::{Block, Builder, Module, Value};

/// `void (i32)`: asks for the innermost loop around it to be unrolled by a constant, or fully for 0.
pub(crate) const UNROLL: &str = "__offload_unroll";

/// The most turns that are written out on request.
const MAX_TURNS: u64 = 1024;

const FULL: &str = "llvm.loop.unroll.full";
const ENABLE: &str = "llvm.loop.unroll.enable";
const DISABLE: &str = "llvm.loop.unroll.disable";
const NO_HOISTING: &str = "llvm.licm.disable";
const COUNT: &str = "llvm.loop.unroll.count";
const NOT_AT_RUN_TIME: &str = "llvm.loop.unroll.runtime.disable";

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Hint {
    Fully,
    /// Fully, unless that takes some 16,000 instructions.
    FullyIfItFits,
    By(u32),
    /// LLVM leaves it as it is, but a vendor's assembler need not.
    Done,
    /// It seldom runs, so it is to stay small and take few registers.
    Rare,
}

impl Hint {
    pub(crate) fn of(latch: Block) -> Option<Self> {
        latch.terminator().loop_properties().into_iter().find_map(|(name, value)| {
            match name.as_str() {
                FULL => Some(Self::Fully),
                ENABLE => Some(Self::FullyIfItFits),
                NO_HOISTING => Some(Self::Rare),
                DISABLE => Some(Self::By(1)),
                COUNT => Some(Self::By(value?.as_unsigned()? as u32)),
                NOT_AT_RUN_TIME => Some(Self::Done),
                _ => None,
            }
        })
    }

    /// Whether a loop is to be unrolled fully.
    pub(super) fn is_full(latch: Block) -> bool {
        matches!(Self::of(latch), Some(Self::Fully | Self::FullyIfItFits))
    }

    pub(crate) fn give(self, latch: Block) {
        let properties: &[_] = match self {
            Self::Fully => &[(FULL, None)],
            Self::FullyIfItFits => &[(ENABLE, None)],
            Self::By(1) => &[(DISABLE, None)],
            Self::By(turns) => &[(COUNT, Some(latch.function().context().i32(turns)))],
            Self::Done => &[(NOT_AT_RUN_TIME, None)],
            Self::Rare => &[(NO_HOISTING, None), (DISABLE, None)],
        };
        latch.terminator().set_loop_properties(properties);
    }
}

/// Gives each loop the hint that a call of [`UNROLL`] in it asks for.
pub(super) fn follow_requests(nest: &Nest, requests: &[Value]) {
    for &call in requests {
        let hint = match call.operand(0).as_unsigned() {
            Some(turns @ 1..) => Hint::By(turns as u32),
            _ => Hint::FullyIfItFits,
        };
        nest.innermost(call.block()).inspect(|own| hint.give(own.latch));
    }
}

/// Lifts the limit on size from a request whose loop is now known to be short enough.
pub(super) fn insist(module: &Module, nest: &Nest) {
    for own in nest.loops().filter(|own| Hint::of(own.latch) == Some(Hint::FullyIfItFits)) {
        let b = Builder::before(module, own.before.terminator());
        if Turns::constant(&b, nest, own).is_some_and(|turns| turns <= MAX_TURNS) {
            Hint::Fully.give(own.latch);
        }
    }
}

/// How many copies of each block there will be, once some loops are unrolled fully.
pub(super) struct Unrolled<'a>(Vec<(&'a Loop, u64)>);

impl<'a> Unrolled<'a> {
    /// A loop whose length is no constant yet counts as one turn.
    pub(super) fn new(module: &Module, nest: &Nest, loops: impl Iterator<Item = &'a Loop>) -> Self {
        let turns = |own: &Loop| {
            Turns::constant(&Builder::before(module, own.before.terminator()), nest, own)
        };
        Self(loops.map(|own| (own, turns(own).unwrap_or(1))).collect())
    }

    pub(super) fn copies(&self, block: Block) -> u64 {
        self.0
            .iter()
            .filter(|(own, _)| own.contains(block))
            .fold(1, |all, (_, turns)| all.saturating_mul(*turns))
    }

    /// The instructions that a loop will have.
    pub(super) fn size(&self, own: &Loop) -> u64 {
        let each = own
            .blocks
            .iter()
            .map(|&block| self.copies(block).saturating_mul(block.instructions().len() as u64));
        each.fold(0, u64::saturating_add)
    }
}
