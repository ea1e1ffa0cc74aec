//! `mma` and `wmma.mma`. Each is a loop of four turns, since kernels have hundreds of them in a row.

use super::element::Element;
use super::fragment::{Fragment, Matrix, Shape, read_registers, write_registers};
use super::{take_is_row_major, take_sync};
use crate::front_ends::ptx::body::Body;
use crate::front_ends::ptx::expr::Expr;
use crate::front_ends::ptx::instructions::bits::combine;
use crate::front_ends::ptx::instructions::warp::Warp;
use crate::front_ends::ptx::instructions::{Form, Outcome};
use crate::portable::loops::Hint;

pub(crate) fn mma<'a>(body: &Body<'a>, form: &mut Form<'a>) -> Outcome {
    take_sync(form)?;
    let (shape, are_row_major) =
        (Shape::take(form)?, [take_is_row_major(form)?, take_is_row_major(form)?]);
    let [d, a, b, c] = take_types(form)?;
    shape.check(&[a, b], &[c, d])?;
    if shape.is_fourfold(a) {
        return if c == d {
            four_products(body, form, d, are_row_major)
        } else {
            Err("an `.m8n8k4` whose C and D differ in type is left out".into())
        };
    } else if form.opcode == "mma" && are_row_major != [true, false] {
        return Err("this shape takes only `.row.col`".into());
    }
    let arithmetic = Arithmetic::take(form, a)?;
    let [d, a, b, c] = [(Matrix::Sum, d), (Matrix::A, a), (Matrix::B, b), (Matrix::Sum, c)]
        .map(|(matrix, element)| Fragment { shape, matrix, element });
    let [to, from_a, from_b, from_c] = form.operands()?;
    let (own_a, own_b) = (a.read(body, from_a)?, b.read(body, from_b)?);
    let addends = unpack_all(c.element, &c.read(body, from_c)?);

    let warp = Warp::of(body.e);
    let (own_quad, first_column) = (warp.lane & !3, (warp.lane & 3) * 2);
    let sums = arithmetic.sum(&addends, |turn, sums| {
        let rows = quarter_of_lines(warp, a, &own_a, own_quad + turn);
        let columns =
            [0, 1].map(|at| quarter_of_lines(warp, b, &own_b, (first_column + at) * 4 + turn));
        let places = d.tiles().into_iter().flat_map(|tile| [(tile, 0), (tile, 1)]);
        for (sum, ((row, column), at)) in sums.iter_mut().zip(places) {
            let pairs = rows[row as usize / 8].iter().zip(&columns[at][column as usize / 8]);
            *sum = pairs.fold(*sum, |sum, (&a, &b)| arithmetic.add_product(sum, a, b));
        }
    });
    d.write(body, to, &pack_all(d.element, &sums))
}

/// Takes the types of D, A, B and C. A `wmma` of `.f16` names only the first and the last.
fn take_types<'a>(form: &mut Form<'a>) -> Outcome<[Element<'a>; 4]> {
    let (first, second) = (Element::take(form)?, Element::take(form)?);
    match Element::take(form) {
        Err(_) if form.opcode == "wmma" => Ok([first, Element::F16, Element::F16, second]),
        third => Ok([first, second, third?, Element::take(form)?]),
    }
}

fn unpack_all<'a>(element: Element<'_>, registers: &[Expr<'a>]) -> Vec<Expr<'a>> {
    registers.iter().flat_map(|&register| element.unpack(register)).collect()
}

fn pack_all<'a>(element: Element<'_>, sums: &[Expr<'a>]) -> Vec<Expr<'a>> {
    sums.chunks(element.per_register() as usize).map(|sums| element.pack(sums)).collect()
}

/// The elements that lane `source` has of A or B, for each of its lines.
fn quarter_of_lines<'a>(
    warp: Warp<'a>,
    fragment: Fragment<'a>,
    own: &[Expr<'a>],
    source: Expr<'a>,
) -> Vec<Vec<Expr<'a>>> {
    let mut lines = vec![Vec::new(); fragment.size().0 as usize / 8];
    for ((line, _), &register) in fragment.tiles().into_iter().zip(own) {
        lines[line as usize / 8].extend(fragment.element.unpack(warp.read_from(source, register)));
    }
    lines
}

/// `mma.m8n8k4` of `.f16`. Each of the first four quads makes a product of its own, with the quad that is 16 lanes on.
fn four_products<'a>(
    body: &Body<'a>,
    form: &Form<'a>,
    sum: Element<'_>,
    [is_a_row_major, is_b_row_major]: [bool; 2],
) -> Outcome {
    let (warp @ Warp { lane, .. }, [to, a, b, c]) = (Warp::of(body.e), form.operands()?);
    let [a, b] = [a, b].map(|it| read_registers(body, it, 2, Element::F16));
    let (a, b) = (Expr::pack(&a?), Expr::pack(&b?));
    let addends = unpack_all(sum, &read_registers(body, c, 8 / sum.per_register() as usize, sum)?);

    // A lane has either all four elements of a line, or one element each of four lines.
    let element = |own: Expr<'a>, has_line: bool, line: Expr<'a>, k: Expr<'a>| {
        let (in_quad, field) = if has_line { (line & 3, k) } else { (k, line & 3) };
        let held = warp.read_from((lane & 12) + (line & 4) * 4 + in_quad, own);
        Element::F16.decode((held >> (field * 16).to(64)).to(16))
    };
    let upper = (lane & 16) >> 2;
    let (rows, columns, places) = if sum == Element::F16 {
        let columns = Vec::from_iter((0..8).map(|at| lane.like(at)));
        (vec![upper + (lane & 3)], columns, std::array::from_fn(|at| (0, at)))
    } else {
        let rows = Vec::from([0, 2].map(|row| upper + (lane & 1) + row));
        let columns = Vec::from([0, 1, 4, 5].map(|column| (lane & 2) + column));
        (rows, columns, [(0, 0), (0, 1), (1, 0), (1, 1), (0, 2), (0, 3), (1, 2), (1, 3)])
    };
    let sums = Arithmetic::Singles.sum(&addends, |k, sums| {
        let rows = Vec::from_iter(rows.iter().map(|&row| element(a, is_a_row_major, row, k)));
        let columns = Vec::from_iter(columns.iter().map(|&it| element(b, !is_b_row_major, it, k)));
        for (sum, (row, column)) in sums.iter_mut().zip(places) {
            *sum = Arithmetic::Singles.add_product(*sum, rows[row], columns[column]);
        }
    });
    write_registers(body, to, &pack_all(sum, &sums))
}

#[derive(Clone, Copy)]
enum Arithmetic<'a> {
    /// Sums in `f32`, of floats so narrow that their products need no rounding.
    Singles,
    Doubles,
    Integers {
        saturates: bool,
    },
    /// The count of the bits that are set after `and` or `xor`.
    Bits(&'a str),
}

impl<'a> Arithmetic<'a> {
    fn take(form: &mut Form<'a>, factor: Element<'_>) -> Outcome<Self> {
        Ok(match factor.name {
            "f64" => match form.word("rn rz rm rp") {
                None | Some("rn") => Self::Doubles,
                Some(_) => {
                    return Err("matrix products that do not round to nearest are left out".into());
                }
            },
            "b1" => Self::Bits(form.needed_word("popc").and(form.needed_word("and xor"))?),
            _ if factor.ty.is_float() => Self::Singles,
            _ => Self::Integers { saturates: form.has("satfinite") },
        })
    }

    fn add_product(self, sum: Expr<'a>, a: Expr<'a>, b: Expr<'a>) -> Expr<'a> {
        match self {
            Self::Singles | Self::Integers { .. } => sum + a * b,
            Self::Doubles => a.apply("fma", &[b, sum]),
            Self::Bits(name) => sum + combine(name, a, b).apply("ctpop", &[]),
        }
    }

    /// Builds the loop. `add_quarter` adds the products of one turn, from 0 to 3, to each sum.
    fn sum(
        self,
        addends: &[Expr<'a>],
        add_quarter: impl FnOnce(Expr<'a>, &mut [Expr<'a>]),
    ) -> Vec<Expr<'a>> {
        // The products of integers cannot overflow until C is added.
        let saturates = matches!(self, Self::Integers { saturates: true });
        let zero = addends[0].e.integer(32, 0);
        let starts = addends.iter().map(|&addend| if saturates { zero } else { addend });
        let mut latch = zero.e.block();
        let mut sums = zero.e.iterate_all(&Vec::from_iter(starts.chain([zero])), |mut state| {
            let turn = state.pop().expect("the counter is last");
            add_quarter(turn, &mut state);
            state.push(turn + 1);
            latch = zero.e.block();
            (state, turn.below(3))
        });
        Hint::By(1).give(latch);
        sums.pop();
        if saturates {
            sums.iter_mut().zip(addends).for_each(|(sum, &it)| *sum = sum.apply("sadd.sat", &[it]));
        }
        sums
    }
}
