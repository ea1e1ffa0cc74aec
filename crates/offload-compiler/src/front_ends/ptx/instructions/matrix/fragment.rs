//! Which elements of `D = A * B + C` a lane holds.
//!
//! A warp is eight *quads* of four lanes. A matrix is cut into *tiles* of eight *lines*, which are the rows of
//! A, C and D and the columns of B. Quad `g` has line `g` of each tile, and lane `t` of the quad has the `t`th
//! quarter of that line: one register of A or B, or two elements of C or D.
//!
//! The manual fixes that for `mma`. It leaves the fragments of `wmma` open, and here they are the same.

use super::element::Element;
use crate::front_ends::ptx::body::Body;
use crate::front_ends::ptx::expr::Expr;
use crate::front_ends::ptx::instructions::{Form, Outcome, is_among};
use crate::front_ends::ptx::syntax::Operand;

/// For each opcode, the types that it multiplies, the types of their sums, and their shapes.
const PRODUCTS: [(&str, &str, &str, &str); 15] = [
    ("mma", "f16", "f16 f32", "m8n8k4 m16n8k8 m16n8k16"),
    ("mma", "bf16", "f32", "m16n8k8 m16n8k16"),
    ("mma", "tf32", "f32", "m16n8k4 m16n8k8"),
    ("mma", "e4m3 e5m2", "f16 f32", "m16n8k16 m16n8k32"),
    ("mma", "f64", "f64", "m8n8k4 m16n8k4 m16n8k8 m16n8k16"),
    ("mma", "s8 u8", "s32", "m8n8k16 m16n8k16 m16n8k32"),
    ("mma", "s4 u4", "s32", "m8n8k32 m16n8k32 m16n8k64"),
    ("mma", "b1", "s32", "m8n8k128 m16n8k128 m16n8k256"),
    ("wmma", "f16", "f16 f32", "m16n16k16 m8n32k16 m32n8k16"),
    ("wmma", "bf16", "f32", "m16n16k16 m8n32k16 m32n8k16"),
    ("wmma", "tf32", "f32", "m16n16k8"),
    ("wmma", "f64", "f64", "m8n8k4"),
    ("wmma", "s8 u8", "s32", "m16n16k16 m8n32k16 m32n8k16"),
    ("wmma", "s4 u4", "s32", "m8n8k32"),
    ("wmma", "b1", "s32", "m8n8k128"),
];

/// A is `m` by `k`, and B is `k` by `n`.
#[derive(Clone, Copy)]
pub(super) struct Shape<'a> {
    opcode: &'a str,
    name: &'a str,
    pub(super) m: u32,
    pub(super) n: u32,
    pub(super) k: u32,
}

impl<'a> Shape<'a> {
    /// Takes the shape. It is sound only once it is [checked](Self::check).
    pub(super) fn take(form: &mut Form<'a>) -> Outcome<Self> {
        let opcode = form.opcode;
        let named = |name: &'a str| {
            let (m, rest) = name.strip_prefix('m')?.split_once('n')?;
            let (n, k) = rest.split_once('k')?;
            Some(Self { opcode, name, m: m.parse().ok()?, n: n.parse().ok()?, k: k.parse().ok()? })
        };
        form.take(named).ok_or_else(|| "it lacks a shape, such as `.m16n8k16`".into())
    }

    /// Checks that there is a product of this shape with all these types.
    pub(super) fn check(self, factors: &[Element<'_>], sums: &[Element<'_>]) -> Outcome {
        let has_all = |names, all: &[Element<'_>]| all.iter().all(|it| is_among(names, it.name));
        let is_known = PRODUCTS.iter().any(|&(opcode, factor_types, sum_types, shapes)| {
            opcode == self.opcode
                && is_among(shapes, self.name)
                && has_all(factor_types, factors)
                && has_all(sum_types, sums)
        });
        is_known.then_some(()).ok_or_else(|| format!("no `.{}` has these types", self.name))
    }

    /// Whether the warp makes four products, with fragments of another kind.
    pub(super) fn is_fourfold(self, factor: Element<'_>) -> bool {
        self.name == "m8n8k4" && factor == Element::F16
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Matrix {
    A,
    B,
    /// C or D.
    Sum,
}

/// What a lane holds of one matrix.
#[derive(Clone, Copy)]
pub(super) struct Fragment<'a> {
    pub(super) shape: Shape<'a>,
    pub(super) matrix: Matrix,
    pub(super) element: Element<'a>,
}

impl<'a> Fragment<'a> {
    /// The matrix's lines, and the elements of each.
    pub(super) fn size(self) -> (u32, u32) {
        let Shape { m, n, k, .. } = self.shape;
        match self.matrix {
            Matrix::A => (m, k),
            Matrix::B => (n, k),
            Matrix::Sum => (m, n),
        }
    }

    /// How many neighbours in a line a lane has of each tile.
    pub(super) fn run(self) -> u32 {
        if self.matrix == Matrix::Sum { 2 } else { self.element.per_register() }
    }

    /// The first line of each tile and where in those lines it starts, in the order of the registers.
    pub(super) fn tiles(self) -> Vec<(u32, u32)> {
        let (lines, length) = self.size();
        let (lines, starts) = ((0..lines).step_by(8), (0..length).step_by(4 * self.run() as usize));
        if self.matrix == Matrix::B {
            lines.flat_map(|line| starts.clone().map(move |start| (line, start))).collect()
        } else {
            starts.flat_map(|start| lines.clone().map(move |line| (line, start))).collect()
        }
    }

    /// The registers of an operand. Those beyond the tiles' repeat them.
    fn registers(self) -> usize {
        let (lines, length) = self.size();
        match self.matrix {
            Matrix::A | Matrix::B
                if self.shape.opcode == "wmma" && self.element == Element::F16 =>
            {
                8
            }
            _ => (lines * length / 32 / self.element.per_register()) as usize,
        }
    }

    pub(super) fn read(self, body: &Body<'a>, operand: &Operand<'a>) -> Outcome<Vec<Expr<'a>>> {
        read_registers(body, operand, self.registers(), self.element)
    }

    pub(super) fn write(
        self,
        body: &Body<'a>,
        operand: &Operand<'a>,
        registers: &[Expr<'a>],
    ) -> Outcome {
        let values = registers.iter().copied().cycle().take(self.registers());
        write_registers(body, operand, &Vec::from_iter(values))
    }
}

pub(super) fn read_registers<'a>(
    body: &Body<'a>,
    operand: &Operand<'a>,
    count: usize,
    element: Element<'_>,
) -> Outcome<Vec<Expr<'a>>> {
    body.elements(operand, count)?.iter().map(|it| body.bits(it, element.register())).collect()
}

pub(super) fn write_registers<'a>(
    body: &Body<'a>,
    operand: &Operand<'a>,
    values: &[Expr<'a>],
) -> Outcome {
    let registers = body.elements(operand, values.len())?;
    registers.iter().zip(values).try_for_each(|(to, &value)| body.write(to, value))
}
