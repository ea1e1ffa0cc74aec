//! Values that build their own instructions, so that a meaning can be written as its formula.
//!
//! An operator takes a number on its right, as a constant of the left one's type. `>>` brings in zeros.

use std::cell::Cell;
use std::ops::{Add, BitAnd, BitOr, BitXor, Deref, Div, Mul, Neg, Not, Shl, Shr, Sub};

use crate::ir::edit;
use crate::llvm::{Builder, FloatPredicate, Kind, Op, Predicate, Type, Value};

/// A builder that counts what it makes.
pub(super) struct Emitter<'m> {
    builder: &'m Builder<'m>,
    count: Cell<usize>,
}

impl<'m> Deref for Emitter<'m> {
    type Target = Builder<'m>;

    fn deref(&self) -> &Builder<'m> {
        self.builder
    }
}

impl<'m> Emitter<'m> {
    pub(super) fn new(builder: &'m Builder<'m>) -> Self {
        Self { builder, count: Cell::new(0) }
    }

    /// How many values it has made, which is about the number of instructions.
    pub(super) fn count(&self) -> usize {
        self.count.get()
    }

    pub(super) fn expr(&self, value: Value) -> Expr<'_> {
        self.count.update(|count| count + 1);
        Expr { e: self, value }
    }

    pub(super) fn integer(&self, bits: u32, number: i64) -> Expr<'_> {
        self.expr(self.cx.int(bits).constant(number))
    }

    /// Calls a function that is declared by its first call.
    pub(super) fn call_named(&self, name: &str, returned: Type, arguments: &[Value]) -> Expr<'_> {
        let types = Vec::from_iter(arguments.iter().map(|argument| argument.ty()));
        self.expr(self.call(self.module.declare(name, returned.function(&types)), arguments))
    }

    /// Builds `if condition { yes } else { no }`.
    pub(super) fn either<'a>(
        &'a self,
        condition: Expr<'a>,
        yes: impl FnOnce() -> Expr<'a>,
        no: impl FnOnce() -> Expr<'a>,
    ) -> Expr<'a> {
        let (yes, no) = (|| Some(yes().value), || Some(no().value));
        let result = edit::usually(self, condition.value, yes, no);
        self.expr(result.expect("both arms have a value"))
    }

    /// Builds a loop that runs once or more. `turn` gives the next state, and whether to go on.
    pub(super) fn iterate<'a, const N: usize>(
        &'a self,
        first: [Expr<'a>; N],
        turn: impl FnOnce([Expr<'a>; N]) -> ([Expr<'a>; N], Expr<'a>),
    ) -> [Expr<'a>; N] {
        let array = |all: Vec<_>| std::array::from_fn(|index| all[index]);
        array(self.iterate_all(&first, |state| {
            let (next, goes_on) = turn(array(state));
            (next.into(), goes_on)
        }))
    }

    /// The same, with a state of any length.
    pub(super) fn iterate_all<'a>(
        &'a self,
        first: &[Expr<'a>],
        turn: impl FnOnce(Vec<Expr<'a>>) -> (Vec<Expr<'a>>, Expr<'a>),
    ) -> Vec<Expr<'a>> {
        let (before, top, after) = (self.block(), self.new_block(""), self.new_block(""));
        self.jump(top);
        self.move_to(top);
        let state = Vec::from_iter(
            first.iter().map(|it| self.expr(self.phi(it.ty(), &[(it.value, before)]))),
        );
        let (next, goes_on) = turn(state.clone());
        state
            .iter()
            .zip(&next)
            .for_each(|(it, next)| it.value.add_incoming(next.value, self.block()));
        self.branch(goes_on.value, top, after);
        self.move_to(after);
        next
    }
}

/// An integer, an `f32`, an `f64` or a pointer.
#[derive(Clone, Copy)]
pub(super) struct Expr<'a> {
    pub(super) e: &'a Emitter<'a>,
    pub(super) value: Value,
}

/// What may stand beside an [`Expr`].
pub(super) trait Term: Copy {
    fn of_type(self, ty: Type) -> Value;
}

impl Term for Expr<'_> {
    fn of_type(self, _: Type) -> Value {
        self.value
    }
}

impl Term for f64 {
    fn of_type(self, ty: Type) -> Value {
        ty.float(self)
    }
}

macro_rules! integer_terms {
    ($($integer:ty),*) => {$(
        impl Term for $integer {
            fn of_type(self, ty: Type) -> Value {
                ty.constant(self.into())
            }
        }
    )*};
}
integer_terms!(i32, u32, i64);

macro_rules! operators {
    ($($trait:ident $method:ident: $integer:ident $float:ident,)*) => {$(
        impl<'a, T: Term> $trait<T> for Expr<'a> {
            type Output = Self;

            fn $method(self, right: T) -> Self {
                self.binary(if self.is_float() { Op::$float } else { Op::$integer }, right)
            }
        }
    )*};
}
operators! {
    Add add: Add FAdd,
    Sub sub: Sub FSub,
    Mul mul: Mul FMul,
    Div div: UDiv FDiv,
    BitAnd bitand: And Other,
    BitOr bitor: Or Other,
    BitXor bitxor: Xor Other,
    Shl shl: Shl Other,
    Shr shr: LShr Other,
}

impl Neg for Expr<'_> {
    type Output = Self;

    fn neg(self) -> Self {
        if self.is_float() { self.e.expr(self.e.fneg(self.value)) } else { self.like(0) - self }
    }
}

impl Not for Expr<'_> {
    type Output = Self;

    fn not(self) -> Self {
        self ^ -1
    }
}

impl Expr<'_> {
    pub(super) fn ty(self) -> Type {
        self.value.ty()
    }

    pub(super) fn is_float(self) -> bool {
        self.ty().kind() == Kind::Float
    }

    pub(super) fn width(self) -> u32 {
        self.e.module.bits_of(self.ty()) as u32
    }

    /// A term, with this one's type.
    pub(super) fn like(self, term: impl Term) -> Self {
        self.e.expr(term.of_type(self.ty()))
    }

    pub(super) fn binary(self, op: Op, right: impl Term) -> Self {
        self.e.expr(self.e.binary(op, self.value, right.of_type(self.ty())))
    }

    pub(super) fn cast(self, op: Op, to: Type) -> Self {
        self.e.expr(self.e.cast(op, self.value, to))
    }

    /// Calls an intrinsic that is overloaded on this type, with `more` arguments.
    pub(super) fn apply(self, intrinsic: &str, more: &[Self]) -> Self {
        let arguments = Vec::from_iter([self].iter().chain(more).map(|it| it.value));
        self.e.expr(self.e.intrinsic(intrinsic, &[self.ty()], &arguments))
    }

    pub(super) fn compare(self, predicate: Predicate, right: impl Term) -> Self {
        self.e.expr(self.e.compare(predicate, self.value, right.of_type(self.ty())))
    }

    pub(super) fn compare_floats(self, predicate: FloatPredicate, right: impl Term) -> Self {
        self.e.expr(self.e.compare_floats(predicate, self.value, right.of_type(self.ty())))
    }

    fn compare_either(self, integers: Predicate, floats: FloatPredicate, right: impl Term) -> Self {
        if self.is_float() {
            self.compare_floats(floats, right)
        } else {
            self.compare(integers, right)
        }
    }

    pub(super) fn equals(self, right: impl Term) -> Self {
        self.compare_either(Predicate::Eq, FloatPredicate::LLVMRealOEQ, right)
    }

    /// `<` for floats, and for integers with a sign.
    pub(super) fn less(self, right: impl Term) -> Self {
        self.compare_either(Predicate::Slt, FloatPredicate::LLVMRealOLT, right)
    }

    /// `>` for floats, and for integers with a sign.
    pub(super) fn greater(self, right: impl Term) -> Self {
        self.compare_either(Predicate::Sgt, FloatPredicate::LLVMRealOGT, right)
    }

    /// `<` for integers with no sign.
    pub(super) fn below(self, right: impl Term) -> Self {
        self.compare(Predicate::Ult, right)
    }

    pub(super) fn is_nan(self) -> Self {
        self.compare_floats(FloatPredicate::LLVMRealUNO, self)
    }

    /// This where `condition` holds, and elsewhere `other`.
    pub(super) fn when(self, condition: Self, other: impl Term) -> Self {
        self.e.expr(self.e.select(condition.value, self.value, other.of_type(self.ty())))
    }

    /// This, but `other` where `condition` holds.
    pub(super) fn unless(self, condition: Self, other: impl Term) -> Self {
        self.like(other).when(condition, self)
    }

    pub(super) fn min(self, right: impl Term, is_signed: bool) -> Self {
        self.apply(if is_signed { "smin" } else { "umin" }, &[self.like(right)])
    }

    pub(super) fn max(self, right: impl Term, is_signed: bool) -> Self {
        self.apply(if is_signed { "smax" } else { "umax" }, &[self.like(right)])
    }

    /// Holds an integer with a sign to the range of a narrower one.
    pub(super) fn saturate(self, bits: u32, is_signed: bool) -> Self {
        let least = if is_signed { -1i64 << (bits - 1) } else { 0 };
        self.max(least, true).min((u64::MAX >> (64 - bits + u32::from(is_signed))) as i64, true)
    }

    pub(super) fn abs(self) -> Self {
        if self.is_float() {
            self.apply("fabs", &[])
        } else {
            self.apply("abs", &[self.e.integer(1, 0)])
        }
    }

    pub(super) fn shift_right(self, by: impl Term, is_signed: bool) -> Self {
        self.binary(if is_signed { Op::AShr } else { Op::LShr }, by)
    }

    pub(super) fn resize(self, bits: u32, is_signed: bool) -> Self {
        self.e.expr(self.e.resize(self.value, self.e.cx.int(bits), is_signed))
    }

    /// Cut, or extended with zeros.
    pub(super) fn to(self, bits: u32) -> Self {
        self.resize(bits, false)
    }

    /// Field number `index` of those with this many bits, from the lowest.
    pub(super) fn field(self, index: u32, bits: u32) -> Self {
        if index == 0 { self } else { self >> (index * bits) }.to(bits)
    }

    /// Packs one integer or more of the same width, with the first lowest.
    pub(super) fn pack(fields: &[Self]) -> Self {
        let (bits, width) = (fields[0].width(), fields[0].width() * fields.len() as u32);
        let place =
            |whole: Self, (index, field): (u32, &Self)| whole | field.to(width) << (index * bits);
        (1..).zip(&fields[1..]).fold(fields[0].to(width), place)
    }

    /// The bits of a float, or the integer itself.
    pub(super) fn bits(self) -> Self {
        self.cast(Op::BitCast, self.e.cx.int(self.width()))
    }

    /// The `f32` or the `f64` with these bits.
    pub(super) fn float(self) -> Self {
        self.cast(
            Op::BitCast,
            if self.width() == 64 { self.e.cx.double() } else { self.e.cx.float() },
        )
    }

    /// A float as an `f64`.
    pub(super) fn double(self) -> Self {
        if self.width() == 64 { self } else { self.cast(Op::FpExt, self.e.cx.double()) }
    }
}
