//! The types of a matrix's elements.

use crate::front_ends::ptx::expr::Expr;
use crate::front_ends::ptx::formats;
use crate::front_ends::ptx::instructions::{Form, Outcome};
use crate::front_ends::ptx::rounding::Rounding;
use crate::front_ends::ptx::syntax::{Class, Ty};

/// The bits of an `f32` that a `tf32` has. A card ignores the rest.
const TF32_BITS: i32 = -1 << 13;

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Element<'a> {
    pub(super) name: &'a str,
    pub(super) ty: Ty,
}

impl<'a> Element<'a> {
    pub(super) const F16: Self = Self { name: "f16", ty: Ty::new(Class::Float, 16) };

    fn named(name: &'a str) -> Option<Self> {
        let ty = match name {
            "s4" => Ty::new(Class::Signed, 4),
            "u4" => Ty::new(Class::Unsigned, 4),
            "b1" => Ty::new(Class::Bits, 1),
            _ => Ty::named(name).filter(|ty| ty.parts == 1)?,
        };
        Some(Self { name, ty })
    }

    /// Takes the first type.
    pub(super) fn take(form: &mut Form<'a>) -> Outcome<Self> {
        form.take(Self::named).ok_or_else(|| "it lacks a type that is known".into())
    }

    /// The type of the registers that hold such elements.
    pub(super) fn register(self) -> Ty {
        if self.ty.is_native_float() { self.ty } else { Ty::new(Class::Bits, 32) }
    }

    pub(super) fn per_register(self) -> u32 {
        self.register().bits / self.ty.bits
    }

    /// The `f32`, `f64` or `i32` that an element's bits stand for.
    pub(super) fn decode<'e>(self, bits: Expr<'e>) -> Expr<'e> {
        match self.name {
            "tf32" => (bits & TF32_BITS).float(),
            _ if self.ty.is_float() => formats::decode(bits, self.ty),
            _ => bits.resize(32, self.ty.is_signed()),
        }
    }

    /// The elements of a register, from the lowest. Single bits stay together, as they are counted by the word.
    pub(super) fn unpack<'e>(self, register: Expr<'e>) -> Vec<Expr<'e>> {
        if self.ty.bits == 1 {
            return vec![register];
        }
        (0..self.per_register()).map(|at| self.decode(register.field(at, self.ty.bits))).collect()
    }

    /// The register that holds some sums.
    pub(super) fn pack<'e>(self, sums: &[Expr<'e>]) -> Expr<'e> {
        let encode = |&sum| formats::encode(sum, self.ty, Rounding::Nearest);
        Expr::pack(&Vec::from_iter(sums.iter().map(encode)))
    }
}
