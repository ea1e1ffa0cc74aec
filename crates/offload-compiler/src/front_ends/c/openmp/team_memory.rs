//! The variables that a team has once: those of its first thread that the others can reach.

use std::cmp::Reverse;

use offload_core::abi::MAX_ALIGN;
use offload_core::abi::openmp::{Form, Region};

use super::calls::RECORD_ALIGN;
use super::marks::{self, KEEP, SHARED_RECORDS};
use super::parts::Parts;
use super::runtime;
use crate::error::Result;
use crate::front_ends::common::pinned::{self, SharedVariable};
use crate::ir::{self, transfer};
use crate::llvm::{Builder, Function, Module, Op, Place, Value};
use crate::portable::TIDY;

/// The most shared memory that they take. The largest are left in the launch's memory. NVIDIA has 48 KiB in all.
const SHARED_BYTES: u64 = 32 << 10;

/// Keeps in memory each variable that may be handed to a parallel region, until it is known which thread has it.
pub(super) fn mark_variables(module: &Module) -> Result<()> {
    let keep = module.declare(KEEP, module.cx.void().function(&[module.cx.ptr()]));
    keep.add_attributes(Place::Function, &["nounwind"]);
    let enter = runtime::symbol("enter");
    for function in ir::with_callers(module.function(&enter)) {
        if !function.has_body() {
            continue;
        }
        function.remove_attributes(&["optnone"]);
        module.run_on(function, "unreachableblockelim,sroa")?;
        // A region may start in this block, so each call comes as early as it can.
        let mut next = None;
        for instruction in function.entry().instructions().into_iter().rev() {
            if instruction.op() != Op::Alloca {
                next = Some(instruction);
            // What a thread knows of the region around it must become constants first.
            } else if !instruction.users().iter().any(|user| user.is_call_to(&enter)) {
                let b = Builder::before(module, next.expect("a block has a terminator"));
                b.call(keep, &[instruction]);
            }
        }
    }
    Ok(())
}

/// That of one kernel.
pub(super) struct TeamMemory<'a> {
    module: &'a Module,
    kernel: Function,
    shared: &'a mut Vec<SharedVariable>,
}

impl<'a> TeamMemory<'a> {
    pub(super) fn new(
        module: &'a Module,
        kernel: Function,
        shared: &'a mut Vec<SharedVariable>,
    ) -> Self {
        Self { module, kernel, shared }
    }

    /// Adds a shared variable, which has no size if it is the dynamic one. The builder's place is said to declare it.
    pub(super) fn add(
        &mut self,
        b: &Builder<'_>,
        name: &str,
        bytes: Option<u64>,
        align: u64,
    ) -> Value {
        self.shared.push(SharedVariable { name: name.into(), bytes, align, lengths: Vec::new() });
        pinned::ask_for_shared(b, self.shared.len() as u32 - 1)
    }

    /// Moves the variables that need it. Only a constructor has no `region`, and it has one thread.
    pub(super) fn share_variables(&mut self, region: Option<&mut Region>) -> Result<()> {
        let Some(parts) = self.promote_the_rest()? else { return Ok(()) };
        for call in marks::within(self.kernel, SHARED_RECORDS) {
            call.replace_with(self.add(
                &Builder::before(self.module, parts.start),
                "",
                None,
                RECORD_ALIGN,
            ));
        }
        let Some(region) = region.filter(|region| region.form != Form::Packed) else {
            return Ok(());
        };
        let size = |variable: Value| {
            self.module.size_of(variable.allocated_type())
                * variable.operand(0).as_unsigned().unwrap_or(1)
        };
        let kept = Vec::from_iter(marks::within(self.kernel, KEEP).into_iter().map(|call| {
            let variable = call.operand(0);
            call.erase();
            variable
        }));
        let is_teams = |&variable: &Value| {
            let is_serial = |user: &Value| !is_lifetime(*user) && parts.is_serial(*user);
            variable.op() == Op::Alloca
                && (!parts.forks.is_empty() || size(variable) > SHARED_BYTES)
                && (kept.contains(&variable) || variable.users().iter().any(is_serial))
        };
        let variables = self.kernel.entry().instructions().into_iter().filter(is_teams);
        let mut variables = Vec::from_iter(variables.map(|variable| (variable, size(variable))));
        variables.sort_by_key(|&(_, bytes)| Reverse(bytes));
        let mut left: u64 = variables.iter().map(|(_, bytes)| bytes).sum();
        for (variable, bytes) in variables {
            variable.users().into_iter().filter(|&user| is_lifetime(user)).for_each(Value::erase);
            let b = Builder::before(self.module, parts.start);
            variable.users().last().inspect(|&&user| b.locate_at(user));
            let place = if left > SHARED_BYTES {
                let offset = region.memory_per_block as usize;
                region.memory_per_block += bytes.next_multiple_of(MAX_ALIGN as u64);
                b.field(parts.start.operand(1), offset)
            } else {
                self.add(&b, source_name(&variable.name()), Some(bytes), variable.align())
            };
            variable.replace_with(place);
            left -= bytes;
        }
        Ok(())
    }

    /// Lets each variable become a value, unless a parallel region may change it. That can free others, whose addresses it held.
    fn promote_the_rest(&self) -> Result<Option<Parts>> {
        loop {
            let parts = Parts::of(self.module, self.kernel);
            let is_needed = |call: &Value| {
                let may_change = |it: &Parts| {
                    !it.forks.is_empty() && it.is_serial(*call) && may_change(it, call.operand(0))
                };
                parts.as_ref().is_some_and(may_change)
            };
            let mut needless = marks::within(self.kernel, KEEP);
            needless.retain(|call| !is_needed(call));
            if needless.is_empty() {
                return Ok(parts);
            }
            needless.into_iter().for_each(Value::erase);
            self.module.run_on(self.kernel, TIDY)?;
        }
    }
}

fn is_lifetime(call: Value) -> bool {
    call.intrinsic().is_some_and(|name| name.starts_with("lifetime."))
}

/// Whether a parallel region may write at an address.
fn may_change(parts: &Parts, address: Value) -> bool {
    address.users().into_iter().any(|user| match user.op() {
        Op::Load | Op::ICmp => false,
        Op::Gep => may_change(parts, user),
        Op::Store => user.operand(0) == address || parts.is_forked(user),
        _ if transfer::is_one(user) => user.operand(0) == address && parts.is_forked(user),
        _ => !is_lifetime(user) && !user.is_call_to(KEEP),
    })
}

/// LLVM adds to a name after a dot.
fn source_name(name: &str) -> &str {
    name.split('.').next().unwrap_or(name)
}
