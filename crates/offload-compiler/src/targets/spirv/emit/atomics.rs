//! Atomic accesses of integers of 32 and 64 bits, fences and barriers.

use offload_core::abi::spirv::Need;
use rspirv::dr::Operand;
use rspirv::spirv::{Capability, MemorySemantics, Op as Spirv, Scope, StorageClass};

use super::Result;
use super::body::{Body, unknown};
use super::values::GENERIC;
use super::writer::{Id, Scalar, U32};
use crate::ir;
use crate::llvm::{Op, Order, Update, Value};

/// The instruction for an update, if there is one.
pub(in crate::targets::spirv) fn instruction_for(update: Update) -> Option<Spirv> {
    Some(match update {
        Update::Swap => Spirv::AtomicExchange,
        Update::Binary(Op::Add) => Spirv::AtomicIAdd,
        Update::Binary(Op::Sub) => Spirv::AtomicISub,
        Update::Binary(Op::And) => Spirv::AtomicAnd,
        Update::Binary(Op::Or) => Spirv::AtomicOr,
        Update::Binary(Op::Xor) => Spirv::AtomicXor,
        Update::Extreme("smin") => Spirv::AtomicSMin,
        Update::Extreme("smax") => Spirv::AtomicSMax,
        Update::Extreme("umin") => Spirv::AtomicUMin,
        Update::Extreme("umax") => Spirv::AtomicUMax,
        _ => return None,
    })
}

impl Body<'_, '_> {
    pub(super) fn scope(&mut self, scope: Scope) -> Operand {
        Operand::IdScope(self.e.w.constant(U32, scope as u64).word)
    }

    fn semantics(&mut self, order: Order) -> Operand {
        let memory = MemorySemantics::WORKGROUP_MEMORY | MemorySemantics::CROSS_WORKGROUP_MEMORY;
        let semantics = match order {
            Order::Relaxed => MemorySemantics::empty(),
            Order::Acquire => memory | MemorySemantics::ACQUIRE,
            Order::Release => memory | MemorySemantics::RELEASE,
            Order::AcquireRelease => memory | MemorySemantics::ACQUIRE_RELEASE,
            Order::Sequential => memory | MemorySemantics::SEQUENTIALLY_CONSISTENT,
        };
        Operand::IdMemorySemantics(self.e.w.constant(U32, semantics.bits().into()).word)
    }

    pub(super) fn fence(&mut self, scope: Scope, order: Order) {
        let operands = [self.scope(scope), self.semantics(order)];
        self.e.w.run(Spirv::MemoryBarrier, operands);
    }

    pub(super) fn barrier(&mut self) {
        let block = self.scope(Scope::Workgroup);
        let operands = [block.clone(), block, self.semantics(Order::Sequential)];
        self.e.w.run(Spirv::ControlBarrier, operands);
    }

    pub(super) fn atomic(&mut self, atomic: Value) -> Result<Vec<Id>> {
        let Some(address) = ir::address_of(atomic) else {
            let scope = if atomic.is_for_one_thread() { Scope::Workgroup } else { Scope::Device };
            self.fence(scope, atomic.order());
            return Ok(Vec::new());
        };
        let mut values = atomic.operands();
        values.remove(usize::from(atomic.op() == Op::Store));
        let ty = match values.first().unwrap_or(&atomic).ty().int_bits() {
            Some(bits @ (32 | 64)) => Scalar::Int(bits),
            _ => return Err(unknown(atomic)),
        };
        if ty != U32 {
            self.e.w.require(Capability::Int64Atomics);
            self.e.w.needs.insert(Need::WideAtomics);
        }
        let values = values.into_iter().map(|it| self.scalar(it)).collect::<Result<Vec<_>>>()?;
        let mut address = self.scalar(address)?;
        if address.ty == Scalar::Address(StorageClass::Function) {
            address = self.e.w.op(Spirv::PtrCastToGeneric, GENERIC, &[address]);
        }
        let is_shared = address.ty == Scalar::Address(StorageClass::Workgroup);
        let scope = self.scope(if is_shared { Scope::Workgroup } else { Scope::Device });
        let mut operands = vec![self.typed(address, ty), scope, self.semantics(atomic.order())];
        if atomic.op() == Op::CmpXchg {
            operands.push(self.semantics(if atomic.order().acquires() {
                Order::Acquire
            } else {
                Order::Relaxed
            }));
        }
        operands.extend(values.iter().rev().map(|&id| id.into()));

        let w = &mut self.e.w;
        Ok(match atomic.op() {
            Op::Load => vec![w.scalar(Spirv::AtomicLoad, ty, operands)],
            Op::Store => {
                w.run(Spirv::AtomicStore, operands);
                Vec::new()
            }
            Op::CmpXchg => {
                let old = w.scalar(Spirv::AtomicCompareExchange, ty, operands);
                vec![old, w.test(Spirv::IEqual, old, values[0])]
            }
            _ => {
                let op =
                    atomic.update().and_then(instruction_for).ok_or_else(|| unknown(atomic))?;
                vec![w.scalar(op, ty, operands)]
            }
        })
    }
}
