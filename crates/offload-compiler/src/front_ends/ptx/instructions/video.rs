//! The video instructions: arithmetic on a word's bytes or halves, one at a time or side by side.

use super::compare::OF_INTEGERS;
use super::{Form, Outcome, is_among, unknown};
use crate::front_ends::ptx::body::Body;
use crate::front_ends::ptx::expr::Expr;
use crate::front_ends::ptx::syntax::{Operand, Ty};
use crate::llvm::Predicate;

const WRONG_SELECTOR: &str = "a selector does not suit it";

/// What is done to each pair of fields, as numbers of 64 bits.
#[derive(Clone, Copy)]
struct Step<'a> {
    name: &'a str,
    comparison: Option<Predicate>,
    wraps: bool,
    /// Whether the result has a sign, and the two inputs.
    signs: [bool; 3],
    saturates: bool,
}

pub(super) fn arithmetic<'a>(body: &Body<'a>, form: &mut Form<'a>) -> Outcome {
    let name = form.opcode.trim_end_matches(['2', '4']);
    let count = form.opcode[name.len()..].parse().unwrap_or(1);
    let own = if count == 1 { "vshl vshr" } else { "vavrg" };
    if count > 4 || !is_among("vadd vsub vabsdiff vmin vmax vset", name) && !is_among(own, name) {
        return unknown();
    }
    let mut is_signed = || form.ty(&["u32 s32"]).map(Ty::is_signed);
    let signs = [name != "vset" && is_signed()?, is_signed()?, is_signed()?];
    let comparison = (name == "vset")
        .then(|| form.meaning(&OF_INTEGERS).ok_or("it lacks a comparison"))
        .transpose()?;
    let wraps = is_among("vshl vshr", name) && form.needed_word("wrap clamp")? == "wrap";
    let step = Step {
        name,
        comparison: comparison.map(|it| it[1]),
        wraps,
        signs,
        saturates: form.has("sat"),
    };

    let third = if form.operands.len() == 4 { form.operands.split_off_last() } else { None };
    let c = third.map_or(Ok(body.e.integer(32, 0)), |c| body.bits(c, Ty::U32))?;
    let [(to, mask), (a, of_a), (b, of_b)] =
        form.operands::<3>()?.each_ref().map(|operand| match *operand {
            Operand::Part(name, selector) => (Operand::Name(name, 0), Some(selector)),
            _ => (operand.clone(), None),
        });
    let (inputs, selectors) = (body.all_bits([&a, &b], Ty::U32)?, [mask, of_a, of_b]);
    let result = match count {
        1 => step.alone(inputs, c, selectors, form.word("add min max"))?,
        _ => step.side_by_side(inputs, c, selectors, 32 / count, form.has("add"))?,
    };
    body.write(&to, result)
}

/// The size of the fields that a selector such as `b3210` names, and their numbers from the last on.
fn fields(selector: &str, word_bits: u32) -> Outcome<(u32, Vec<u32>)> {
    let bits = match selector.as_bytes() {
        [b'b', _, ..] => 8,
        [b'h', _, ..] => 16,
        _ => return Err(WRONG_SELECTOR.into()),
    };
    let numbers = selector[1..].chars().rev().map(|digit| digit.to_digit(word_bits / bits));
    Ok((bits, numbers.collect::<Option<_>>().ok_or(WRONG_SELECTOR)?))
}

/// `whole`, with one of its fields replaced.
fn merge<'a>(whole: Expr<'a>, index: u32, field: Expr<'a>) -> Expr<'a> {
    let place = |field: Expr<'a>| field.to(32) << (index * field.width());
    (whole & !place(field.like(-1))) | place(field)
}

impl<'a> Step<'a> {
    /// The result is to fit `bits`.
    fn apply(self, [a, b]: [Expr<'a>; 2], bits: u32) -> Expr<'a> {
        let (a, b) = (a.resize(64, self.signs[1]), b.resize(64, self.signs[2]));
        let by = || if self.wraps { b & 31 } else { b.min(32, false) };
        let result = match (self.name, self.comparison) {
            (_, Some(comparison)) => a.compare(comparison, b).to(64),
            ("vadd", _) => a + b,
            ("vsub", _) => a - b,
            ("vabsdiff", _) => (a - b).abs(),
            ("vmin", _) => a.min(b, true),
            ("vmax", _) => a.max(b, true),
            ("vavrg", _) => (a + b + (!(a + b).less(0)).to(64)).shift_right(1, true),
            ("vshl", _) => a << by(),
            _ => a.shift_right(by(), true),
        };
        if self.saturates { result.saturate(bits, self.signs[0]) } else { result }
    }

    fn alone(
        self,
        inputs: [Expr<'a>; 2],
        c: Expr<'a>,
        selectors: [Option<&str>; 3],
        second: Option<&str>,
    ) -> Outcome<Expr<'a>> {
        let one = |selector: Option<&str>| match selector.map(|it| fields(it, 32)).transpose()? {
            None => Ok((32, 0)),
            Some((bits, numbers)) if numbers.len() == 1 => Ok((bits, numbers[0])),
            _ => Err(String::from(WRONG_SELECTOR)),
        };
        let [(bits, index), of_a, of_b] =
            [one(selectors[0])?, one(selectors[1])?, one(selectors[2])?];
        let result =
            self.apply([inputs[0].field(of_a.1, of_a.0), inputs[1].field(of_b.1, of_b.0)], bits);
        let other = c.resize(64, self.signs[0]);
        let result = match second {
            Some("add") => result + other,
            Some("min") => result.min(other, true),
            Some(_) => result.max(other, true),
            None => result,
        };
        Ok(merge(c, index, result.to(bits)))
    }

    fn side_by_side(
        self,
        inputs: [Expr<'a>; 2],
        c: Expr<'a>,
        selectors: [Option<&str>; 3],
        bits: u32,
        accumulates: bool,
    ) -> Outcome<Expr<'a>> {
        let count = 32 / bits;
        let chosen = |at: usize, first: u32| match selectors[at]
            .map(|it| fields(it, if at == 0 { 32 } else { 64 }))
        {
            None => Ok(Vec::from_iter(first..first + count)),
            Some(Ok((own, numbers)))
                if own == bits && (at == 0 || numbers.len() == count as usize) =>
            {
                Ok(numbers)
            }
            _ => Err(WRONG_SELECTOR),
        };
        let (mask, sources) = (chosen(0, 0)?, [chosen(1, 0)?, chosen(2, count)?]);
        let field = |number: u32| inputs[(number / count) as usize].field(number % count, bits);
        Ok((0..count).filter(|index| mask.contains(index)).fold(c, |whole, index| {
            let result = self.apply(sources.each_ref().map(|it| field(it[index as usize])), bits);
            if accumulates { whole + result.to(32) } else { merge(whole, index, result.to(bits)) }
        }))
    }
}
