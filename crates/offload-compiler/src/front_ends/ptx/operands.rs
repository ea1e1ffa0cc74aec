//! Reading and writing an instruction's operands.
//!
//! An address is an integer. In `.shared` it is an offset in a *window*, so that it fits 32 bits. In every
//! other state space it is the generic address, which is the device's own.

use offload_core::abi::MAX_ALIGN;

use super::body::{Body, Memory, Register, Symbol};
use super::expr::Expr;
use super::instructions::{self, Outcome};
use super::pointers;
use super::program::DYNAMIC_SHARED;
use super::syntax::{Operand, Space, Ty, quote};
use crate::front_ends::common::pinned;
use crate::llvm::{Op, Value};

/// The offset in the window of the launch's dynamic shared memory. A kernel's variables may be on
/// either side of that.
const WINDOW_MIDDLE: i32 = 1 << 30;

const SELECTORS: [[&str; 4]; 2] = [["x", "y", "z", "w"], ["r", "g", "b", "a"]];

impl<'a> Body<'a> {
    /// An operand's lowest bits, as many as `ty` has.
    pub(super) fn bits(&self, operand: &Operand<'a>, ty: Ty) -> Outcome<Expr<'a>> {
        let value = match *operand {
            Operand::Number(number) => return Ok(self.e.integer(ty.width(), number.bits_as(ty)?)),
            Operand::Not(name) if ty == Ty::PRED => !self.bits(&Operand::Name(name, 0), ty)?,
            Operand::Name(name, offset) => match self.named(name)? {
                value if offset == 0 => value,
                value => value + offset,
            },
            Operand::Part(name, selector) => match self.register(operand)? {
                Some(register) => self.read(register),
                None => instructions::special_register(self, name, Some(selector))?,
            },
            _ => return Err("an operand is of the wrong kind".into()),
        };
        check_width(value.width(), ty.width())?;
        Ok(value.to(ty.width()))
    }

    pub(super) fn all_bits<const N: usize>(
        &self,
        operands: [&Operand<'a>; N],
        ty: Ty,
    ) -> Outcome<[Expr<'a>; N]> {
        let all = operands.into_iter().map(|it| self.bits(it, ty)).collect::<Outcome<Vec<_>>>()?;
        Ok(std::array::from_fn(|index| all[index]))
    }

    /// Sets a register. One that is wider gets zeros above the value.
    pub(super) fn write(&self, operand: &Operand<'a>, value: Expr<'a>) -> Outcome {
        self.write_extended(operand, value, false)
    }

    pub(super) fn write_extended(
        &self,
        operand: &Operand<'a>,
        value: Expr<'a>,
        is_signed: bool,
    ) -> Outcome {
        if *operand == Operand::Sink {
            return Ok(());
        }
        let Register { slot, ty, .. } =
            self.register(operand)?.ok_or("a result must go to a declared register")?;
        let width = self.e.module.bits_of(ty) as u32;
        check_width(width, value.width())?;
        self.e.store(value.bits().resize(width, is_signed).cast(Op::BitCast, ty).value, slot);
        Ok(())
    }

    /// The scalar register that an operand names, if it names one.
    fn register(&self, operand: &Operand<'a>) -> Outcome<Option<Register>> {
        let (Operand::Name(name, 0) | Operand::Part(name, _)) = *operand else { return Ok(None) };
        let Some(Symbol::Register(whole)) = self.find(name)? else { return Ok(None) };
        let lane = match *operand {
            Operand::Part(_, selector) if whole.lanes > 1 => SELECTORS
                .iter()
                .find_map(|all| all[..whole.lanes as usize].iter().position(|&it| it == selector)),
            Operand::Name(..) if whole.lanes == 1 => return Ok(Some(whole)),
            _ => None,
        };
        let lane =
            lane.ok_or_else(|| format!("{} has the wrong number of elements", quote(name)))?;
        let slot = self.e.gep(whole.ty, whole.slot, &[self.e.cx.i64(lane as u64)]);
        Ok(Some(Register { slot, ty: whole.ty, lanes: 1 }))
    }

    fn read(&self, register: Register) -> Expr<'a> {
        self.e.expr(self.e.load(register.ty, register.slot)).bits()
    }

    /// A register's value, or the address of a variable or a function.
    fn named(&self, name: &'a str) -> Outcome<Expr<'a>> {
        if let Some(register) = self.register(&Operand::Name(name, 0))? {
            return Ok(self.read(register));
        }
        match (self.find(name)?, self.program.file.function(name)) {
            (Some(Symbol::Memory(memory @ Memory::Shared { .. }, _)), _) => {
                Ok(self.to_window(self.address_of(memory)))
            }
            (Some(Symbol::Memory(memory, _)), _) => Ok(self.address_of(memory)),
            (Some(_), _) => Err(format!("{} is a label", quote(name))),
            (None, Some(index)) => {
                let function = instructions::callee(self.program, index)?;
                Ok(self.e.expr(function.0).cast(Op::PtrToInt, self.e.cx.int(64)))
            }
            (None, None) => instructions::special_register(self, name, None),
        }
    }

    /// The scalars of an operand that has this many.
    pub(super) fn elements(
        &self,
        operand: &Operand<'a>,
        lanes: usize,
    ) -> Outcome<Vec<Operand<'a>>> {
        match *operand {
            Operand::List(ref items) if items.len() == lanes => Ok(items.clone()),
            _ if lanes == 1 => Ok(vec![operand.clone()]),
            Operand::Name(name, 0) if lanes <= 4 => Ok(SELECTORS[0][..lanes]
                .iter()
                .map(|selector| Operand::Part(name, selector))
                .collect()),
            _ => Err(format!("an operand must have {lanes} elements")),
        }
    }

    /// The pointer that an operand in brackets stands for. With no `space`, its address is generic.
    pub(super) fn pointer(&self, operand: &Operand<'a>, space: Option<Space>) -> Outcome<Value> {
        let (e, &Operand::Address(name, offset)) = (self.e, operand) else {
            return Err("an address must stand in brackets".into());
        };
        let base =
            match name.map(|name| self.find(name).map(|symbol| (name, symbol))).transpose()? {
                Some((_, Some(Symbol::Memory(memory, _)))) => self.start_of(memory),
                Some((name, _)) => {
                    self.generic(self.named(name)?, space)?.cast(Op::IntToPtr, e.cx.ptr()).value
                }
                None if matches!(space, None | Some(Space::Global)) => e.cx.ptr().zero(),
                None => return Err("nothing has a fixed address in this state space".into()),
            };
        Ok(if offset == 0 { base } else { e.offset(base, e.cx.i64(offset.cast_unsigned())) })
    }

    /// The generic address for one in `space`.
    pub(super) fn generic(&self, address: Expr<'a>, space: Option<Space>) -> Outcome<Expr<'a>> {
        let first = |all: &[(Value, u64)]| all.first().map(|&(start, _)| self.number_of(start));
        // Triton cuts an address of these to 32 bits. It is then the nearest one to a variable there.
        let near = match (space, address.width()) {
            (Some(Space::Shared), 32 | 64) => {
                let distance = (address.to(32) - WINDOW_MIDDLE).resize(64, true);
                return Ok(pointers::same_place(address, self.window_anchor() + distance));
            }
            (_, 64) => return Ok(address),
            (Some(Space::Local), 32) => first(&self.locals.borrow()),
            (Some(Space::Const), 32) => first(&self.program.constants.borrow()),
            _ => None,
        };
        let near = near.ok_or("this address must have 64 bits")?;
        Ok(pointers::same_place(address, near + (address - near.to(32)).resize(64, true)))
    }

    /// The address in `.shared` for a generic one.
    pub(super) fn to_window(&self, generic: Expr<'a>) -> Expr<'a> {
        pointers::same_place(generic, generic - self.window_anchor() + WINDOW_MIDDLE)
    }

    /// The generic address of the window's middle. It is rounded, so that an offset is as aligned as its address.
    fn window_anchor(&self) -> Expr<'a> {
        let start = self.start_of(Memory::Shared { number: DYNAMIC_SHARED, align: 1 });
        self.number_of(start) & -(MAX_ALIGN as i64)
    }

    pub(super) fn number_of(&self, pointer: Value) -> Expr<'a> {
        self.e.expr(pointer).cast(Op::PtrToInt, self.e.cx.int(64))
    }

    pub(super) fn start_of(&self, memory: Memory) -> Value {
        match memory {
            Memory::At(_, start) => start,
            Memory::Shared { number, .. } => *self
                .shared
                .borrow_mut()
                .entry(number)
                .or_insert_with(|| pinned::ask_for_shared(self.entry, number)),
        }
    }

    /// A variable's generic address.
    pub(super) fn address_of(&self, memory: Memory) -> Expr<'a> {
        let align = match memory {
            Memory::Shared { align, .. } => align,
            Memory::At(Space::Param, _) => 1,
            Memory::At(_, start) => start.align(),
        };
        pointers::address_of(self.e, self.start_of(memory), align)
    }
}

fn check_width(held: u32, wanted: u32) -> Outcome {
    match (held, wanted) {
        (1, 1) => Ok(()),
        (1, _) | (_, 1) => Err("a predicate is mixed up with another type".into()),
        _ if held < wanted => Err(format!("a register of {held} bits cannot hold {wanted}")),
        _ => Ok(()),
    }
}
