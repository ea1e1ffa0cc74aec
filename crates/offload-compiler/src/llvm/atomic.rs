//! Atomic operations and fences.

use llvm_sys::LLVMAtomicOrdering::{self, *};
use llvm_sys::LLVMAtomicRMWBinOp::{self, *};

use super::library::Symbol;
use super::{Builder, Op, UNNAMED, Value};

/// What an `atomicrmw` does. These are all that Rust has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Update {
    Swap,
    Nand,
    /// One of LLVM's binary instructions.
    Binary(Op),
    /// One of LLVM's intrinsics for a minimum or a maximum.
    Extreme(&'static str),
}

const UPDATES: [(Update, LLVMAtomicRMWBinOp); 12] = [
    (Update::Swap, LLVMAtomicRMWBinOpXchg),
    (Update::Nand, LLVMAtomicRMWBinOpNand),
    (Update::Binary(Op::Add), LLVMAtomicRMWBinOpAdd),
    (Update::Binary(Op::Sub), LLVMAtomicRMWBinOpSub),
    (Update::Binary(Op::And), LLVMAtomicRMWBinOpAnd),
    (Update::Binary(Op::Or), LLVMAtomicRMWBinOpOr),
    (Update::Binary(Op::Xor), LLVMAtomicRMWBinOpXor),
    (Update::Binary(Op::FAdd), LLVMAtomicRMWBinOpFAdd),
    (Update::Extreme("smin"), LLVMAtomicRMWBinOpMin),
    (Update::Extreme("smax"), LLVMAtomicRMWBinOpMax),
    (Update::Extreme("umin"), LLVMAtomicRMWBinOpUMin),
    (Update::Extreme("umax"), LLVMAtomicRMWBinOpUMax),
];

/// The others that C has, by the name of the instruction, the intrinsic or the update itself.
const RARE_UPDATES: [(&str, LLVMAtomicRMWBinOp); 7] = [
    ("fsub", LLVMAtomicRMWBinOpFSub),
    ("maxnum", LLVMAtomicRMWBinOpFMax),
    ("minnum", LLVMAtomicRMWBinOpFMin),
    ("maximum", LLVMAtomicRMWBinOpFMaximum),
    ("minimum", LLVMAtomicRMWBinOpFMinimum),
    ("uinc_wrap", LLVMAtomicRMWBinOpUIncWrap),
    ("udec_wrap", LLVMAtomicRMWBinOpUDecWrap),
];

/// The scope of one OS thread, which stands for a block in the portable form.
pub(crate) const ONE_THREAD: &str = "singlethread";

/// How an atomic operation orders other accesses.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Order {
    Relaxed,
    Acquire,
    Release,
    AcquireRelease,
    Sequential,
}

impl Order {
    const ALL: [(Self, LLVMAtomicOrdering); 5] = [
        (Self::Relaxed, LLVMAtomicOrderingMonotonic),
        (Self::Acquire, LLVMAtomicOrderingAcquire),
        (Self::Release, LLVMAtomicOrderingRelease),
        (Self::AcquireRelease, LLVMAtomicOrderingAcquireRelease),
        (Self::Sequential, LLVMAtomicOrderingSequentiallyConsistent),
    ];

    fn raw(self) -> LLVMAtomicOrdering {
        Self::ALL[self as usize].1
    }

    fn of(raw: LLVMAtomicOrdering) -> Self {
        Self::ALL.iter().find(|known| known.1 == raw).map_or(Self::Relaxed, |known| known.0)
    }

    pub(crate) fn acquires(self) -> bool {
        !matches!(self, Self::Relaxed | Self::Release)
    }

    pub(crate) fn releases(self) -> bool {
        !matches!(self, Self::Relaxed | Self::Acquire)
    }
}

impl Value {
    /// Whether an instruction is a fence or an atomic access.
    pub(crate) fn is_atomic(self) -> bool {
        llvm!(core.LLVMIsAtomic(self.0)) != 0
    }

    /// What an `atomicrmw` does.
    pub(crate) fn update(self) -> Option<Update> {
        self.update_among(&UPDATES)
    }

    /// What an `atomicrmw` does, if that is no [`Update`].
    pub(crate) fn rare_update(self) -> Option<&'static str> {
        self.update_among(&RARE_UPDATES)
    }

    fn update_among<T: Copy>(self, updates: &[(T, LLVMAtomicRMWBinOp)]) -> Option<T> {
        static GET: Symbol = Symbol::new("LLVMGetAtomicRMWBinOp");
        let raw = (self.op() == Op::AtomicRmw).then(|| GET.call_for_enum(self.0))?;
        updates.iter().find(|known| known.1 as u32 == raw).map(|known| known.0)
    }

    /// The ordering of an atomic instruction. For a `cmpxchg` it covers both outcomes.
    pub(crate) fn order(self) -> Order {
        if self.op() != Op::CmpXchg {
            return Order::of(llvm!(core.LLVMGetOrdering(self.0)));
        }
        let success = Order::of(llvm!(core.LLVMGetCmpXchgSuccessOrdering(self.0)));
        match (success, Order::of(llvm!(core.LLVMGetCmpXchgFailureOrdering(self.0)))) {
            (Order::Relaxed, failure) | (_, failure @ Order::Sequential) => failure,
            (Order::Release, Order::Acquire) => Order::AcquireRelease,
            _ => success,
        }
    }

    /// Makes an access atomic and relaxed.
    pub(crate) fn relaxed(self) -> Self {
        self.ordered(Order::Relaxed)
    }

    /// Makes an access atomic, with an ordering that it can have.
    pub(crate) fn ordered(self, order: Order) -> Self {
        if self.op() == Op::CmpXchg {
            let failure = if order.acquires() { Order::Acquire } else { Order::Relaxed };
            llvm!(core.LLVMSetCmpXchgSuccessOrdering(self.0, order.raw()));
            llvm!(core.LLVMSetCmpXchgFailureOrdering(self.0, failure.raw()));
        } else {
            llvm!(core.LLVMSetOrdering(self.0, order.raw()));
        }
        self
    }

    /// Whether an atomic instruction has the scope [`ONE_THREAD`].
    pub(crate) fn is_for_one_thread(self) -> bool {
        llvm!(core.LLVMIsAtomicSingleThread(self.0)) != 0
    }

    /// Sets the threads among which an instruction is atomic, by the target's name for them.
    pub(crate) fn scoped(self, scope: &str) -> Self {
        let cx = self.ty().context();
        let id = llvm!(core.LLVMGetSyncScopeID(cx.0, scope.as_ptr().cast(), scope.len()));
        llvm!(core.LLVMSetAtomicSyncScopeID(self.0, id));
        self
    }
}

impl Builder<'_> {
    /// A relaxed `atomicrmw`.
    pub(crate) fn atomic(&self, update: Update, address: Value, value: Value) -> Value {
        let op = UPDATES.iter().find(|known| known.0 == update).expect("it is listed").1;
        let order = Order::Relaxed.raw();
        Value(llvm!(core.LLVMBuildAtomicRMW(self.raw, op, address.0, value.0, order, 0)))
    }

    /// A relaxed `cmpxchg`.
    pub(crate) fn compare_exchange(&self, address: Value, expected: Value, new: Value) -> Value {
        let order = Order::Relaxed.raw();
        Value(llvm!(
            core.LLVMBuildAtomicCmpXchg(self.raw, address.0, expected.0, new.0, order, order, 0)
        ))
    }

    pub(crate) fn fence(&self, order: Order) -> Value {
        Value(llvm!(core.LLVMBuildFence(self.raw, order.raw(), 0, UNNAMED)))
    }

    /// What an update leaves where `old` was.
    pub(crate) fn updated(&self, update: Update, old: Value, value: Value) -> Value {
        match update {
            Update::Swap => value,
            Update::Nand => self.not(self.and(old, value)),
            Update::Binary(op) => self.binary(op, old, value),
            Update::Extreme(name) => self.intrinsic(name, &[old.ty()], &[old, value]),
        }
    }
}
