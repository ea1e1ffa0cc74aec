//! Calling the device before each access, and in place of each fence.

use std::cell::OnceCell;
use std::mem::offset_of;

use offload_core::abi::checked::{Action, Hooks};

use super::objects::Objects;
use super::sites::Sites;
use crate::ir::{self, edit};
use crate::llvm::{Block, Builder, Function, Module, Op, Place, Predicate, Value};
use crate::portable::{self, parts};

struct Inserter<'a, 'b> {
    module: &'a Module,
    /// The module's [`Hooks`].
    hooks: Value,
    objects: &'a Objects<'a>,
    sites: &'a mut Sites<'b>,
    /// Where the function goes when a hook ends the thread.
    stop: OnceCell<Block>,
}

pub(super) fn insert(
    module: &Module,
    function: Function,
    hooks: Value,
    objects: &Objects<'_>,
    sites: &mut Sites<'_>,
) {
    let mut inserter = Inserter { module, hooks, objects, sites, stop: OnceCell::new() };
    // Going backwards, each cut of a block moves only a few instructions.
    let instructions = function.instructions();
    for (index, &instruction) in instructions.iter().enumerate().rev() {
        let follows_panic = || index > 0 && instructions[index - 1].is_call_to(portable::PANIC);
        if instruction.op() != Op::Unreachable || !follows_panic() {
            inserter.instruction(instruction);
        }
    }
}

impl Inserter<'_, '_> {
    fn instruction(&mut self, at: Value) {
        let size = |value: Value| self.module.cx.i64(self.module.stored_size_of(value.ty()));
        let either = |plain, atomic| if at.is_atomic() { atomic } else { plain };
        match at.op() {
            // It may be all padding, so it is checked with the parts before it.
            Op::Load if let Some((_, before)) = at.metadata(portable::CONTINUES_READ) => {
                let (b, before) = (Builder::before(self.module, at), before[0]);
                let start = b.offset(at.operand(0), b.binary(Op::Sub, b.cx.i64(0), before));
                self.range(at, at, Action::Read, [start, b.add(before, size(at))], 1);
            }
            Op::Load => self.access(at, at, either(Action::Read, Action::Load), size(at)),
            Op::Store => {
                self.access(at, at, either(Action::Write, Action::Store), size(at.operand(0)))
            }
            Op::AtomicRmw => self.access(at, at, Action::Update, size(at)),
            Op::CmpXchg => {
                let (bytes, next) = (size(at.operand(1)), at.next().expect("it ends no block"));
                let b = Builder::before(self.module, next);
                let written = b.select(b.extract_member(at, 1), bytes, b.cx.i64(0));
                self.access(at, next, Action::Update, written);
                self.access(at, at, Action::Load, bytes);
            }
            Op::Fence => {
                let action =
                    if at.is_for_one_thread() { Action::BlockFence } else { Action::Fence };
                let (number, site) = self.sites.add(at, action);
                (site.acquires, site.releases) = (at.order().acquires(), at.order().releases());
                self.call(at, offset_of!(Hooks, event), number, &[]);
            }
            Op::Unreachable => {
                let number = self.sites.add(at, Action::Unreachable).0;
                self.call(at, offset_of!(Hooks, event), number, &[]);
            }
            Op::Call if at.is_call_to(portable::NUM_LANES) => {
                let b = Builder::before(self.module, at);
                at.replace_with(b.load(at.ty(), b.field(self.hooks, offset_of!(Hooks, lanes))));
            }
            Op::Call => self.transfer(at),
            _ => {}
        }
    }

    fn transfer(&mut self, call: Value) {
        let sides: &[_] = match call.intrinsic().as_deref() {
            Some("memcpy" | "memmove") => &[(1, Action::Read), (0, Action::Write)],
            Some("memset") => &[(0, Action::Write)],
            _ => &[],
        };
        for &(index, action) in sides {
            let align = call.call_attribute(Place::Param(index), "align").unwrap_or(1);
            self.range(call, call, action, [call.operand(index), call.operand(2)], align);
        }
    }

    fn access(&mut self, access: Value, before: Value, action: Action, bytes: Value) {
        let address = ir::address_of(access).expect("it is an access");
        self.range(access, before, action, [address, bytes], access.align());
    }

    fn range(
        &mut self,
        access: Value,
        before: Value,
        action: Action,
        range: [Value; 2],
        align: u64,
    ) {
        let ([address, bytes], writes) = (range, !matches!(action, Action::Read | Action::Load));
        if bytes.as_unsigned().is_some_and(|n| self.objects.is_harmless(address, n, align, writes))
        {
            return;
        }
        let (objects, base) = self.objects.around(address);
        let (number, site) = self.sites.add(access, action);
        (site.align, site.objects) = (align, objects);
        if access.is_atomic() {
            (site.acquires, site.releases) = (access.order().acquires(), access.order().releases());
        }
        if action == Action::Read && self.module.has_flag(portable::FOREIGN) {
            self.sites.padded.push(number);
        }
        let (b, word) = (Builder::before(self.module, before), self.module.cx.int(64));
        let arguments =
            [address, bytes, base.unwrap_or(word.zero())].map(|it| b.reinterpret(it, word));
        self.call(before, offset_of!(Hooks, access), number, &arguments);
    }

    /// Calls the hook at `offset`, and goes on to `before` only if that allows it.
    fn call(&self, before: Value, offset: usize, site: u32, more: &[Value]) {
        let (module, cx) = (self.module, self.module.cx);
        let b = Builder::at_end(module, before.block());
        b.locate_at(before);
        let rest = edit::split_before(module, before);
        let stop = *self.stop.get_or_init(|| {
            let stop = b.new_block("stop");
            // The device knows that this is no panic, so any site will do.
            portable::panic(&Builder::at_end(module, stop), cx.i32(0), &[]);
            stop
        });
        let arguments = [&[parts::Sites::Checked.in_whole(&b, cx.i32(site))], more].concat();
        let types: Vec<_> = arguments.iter().map(|argument| argument.ty()).collect();
        let hook = b.load(cx.ptr(), b.field(self.hooks, offset));
        let verdict = b.call_pointer(cx.int(32).function(&types), hook, &arguments);
        b.branch(b.compare(Predicate::Eq, verdict, cx.i32(0)), rest, stop);
    }
}
