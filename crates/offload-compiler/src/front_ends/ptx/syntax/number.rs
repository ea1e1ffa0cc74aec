//! Literals, and the arithmetic that may stand in their place.

use super::tokens::{Token, Tokens};
use super::types::{Class, Ty};
use super::{Fault, MAX_DEPTH, quote};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Number {
    Integer(i64),
    /// The bits of an `f32`, which keep a signalling NaN.
    Single(u32),
    Double(f64),
}

/// Each binary operator by its first mark, from the one that binds least.
const OPERATORS: [&str; 6] = ["|", "^", "&", "<>", "+-", "*/"];

impl Number {
    /// Its bits as a `ty`. Those of an integer are extended by their sign.
    pub(crate) fn bits_as(self, ty: Ty) -> Result<i64, String> {
        let is_float = ty.class == Class::Float && ty.parts == 1;
        Ok(match (self, ty.width()) {
            (Self::Integer(number), 1) => (number != 0).into(),
            (Self::Integer(number), 32) if is_float => (number as f32).to_bits().into(),
            (Self::Integer(number), 64) if is_float => (number as f64).to_bits().cast_signed(),
            (Self::Integer(number), _) => number,
            (Self::Single(bits), 32) => bits.into(),
            (Self::Single(bits), 64) => f64::from(f32::from_bits(bits)).to_bits().cast_signed(),
            (Self::Double(number), 32) => (number as f32).to_bits().into(),
            (Self::Double(number), 64) => number.to_bits().cast_signed(),
            (_, width) => return Err(format!("a float stands where {width} bits should")),
        })
    }

    fn parse(text: &str) -> Option<Self> {
        let integer = |digits: &str, radix| {
            let digits = digits.strip_suffix('U').unwrap_or(digits);
            u64::from_str_radix(digits, radix).ok().map(|it| Self::Integer(it.cast_signed()))
        };
        match text.as_bytes() {
            [b'0', b'f' | b'F', digits @ ..] if digits.len() == 8 => {
                u32::from_str_radix(&text[2..], 16).ok().map(Self::Single)
            }
            [b'0', b'd' | b'D', digits @ ..] if digits.len() == 16 => {
                u64::from_str_radix(&text[2..], 16).ok().map(f64::from_bits).map(Self::Double)
            }
            [b'0', b'x' | b'X', ..] => integer(&text[2..], 16),
            [b'0', b'b' | b'B', ..] => integer(&text[2..], 2),
            _ if text.contains(['.', 'e', 'E']) => text.parse().ok().map(Self::Double),
            [b'0', ..] => integer(text, 8),
            _ => integer(text, 10),
        }
    }

    /// It is `None` where the result would depend on whether an operand has a sign.
    fn combine(self, operator: char, right: Self) -> Option<Self> {
        let (left, right) = match (self, right) {
            (Self::Integer(left), Self::Integer(right)) => (left, right),
            (Self::Double(left), Self::Double(right)) => {
                let results = [left + right, left - right, left * right, left / right];
                return Some(Self::Double(results["+-*/".find(operator)?]));
            }
            _ => return None,
        };
        Some(Self::Integer(match operator {
            '|' => left | right,
            '^' => left ^ right,
            '&' => left & right,
            '+' => left.wrapping_add(right),
            '-' => left.wrapping_sub(right),
            '*' => left.wrapping_mul(right),
            '<' => left.checked_shl(right.try_into().ok()?)?,
            _ if left < 0 || right < 0 => return None,
            '>' => left.checked_shr(right.try_into().ok()?)?,
            _ => left.checked_div(right)?,
        }))
    }
}

impl Tokens<'_> {
    pub(super) fn number(&mut self) -> Result<Number, Fault> {
        self.binary(0, 0)
    }

    pub(super) fn integer(&mut self) -> Result<i64, Fault> {
        match self.number()? {
            Number::Integer(number) => Ok(number),
            _ => Err(self.fault("expected an integer, and found a float")),
        }
    }

    /// One literal that is not negative.
    pub(super) fn count<T: TryFrom<i64>>(&mut self) -> Result<T, Fault> {
        if let Token::Number(text) = self.next
            && let Some(Number::Integer(number @ 0..)) = Number::parse(text)
            && let Ok(count) = number.try_into()
        {
            self.take();
            return Ok(count);
        }
        Err(self.wanted("a count that is in range"))
    }

    /// What follows a name, as in `table+8`, or else 0.
    pub(super) fn offset(&mut self) -> Result<i64, Fault> {
        if matches!(self.next, Token::Mark('+' | '-')) { self.integer() } else { Ok(0) }
    }

    /// An expression with no operator outside parentheses that binds less than those at `level`.
    fn binary(&mut self, level: usize, depth: usize) -> Result<Number, Fault> {
        let mut left = self.unary(depth)?;
        while let Token::Mark(operator) = self.next
            && let Some(own) = OPERATORS.iter().position(|marks| marks.contains(operator))
            && own >= level
        {
            self.take();
            if matches!(operator, '<' | '>') {
                self.expect(operator)?;
            }
            let right = self.binary(own + 1, depth + 1)?;
            let unknown = || self.fault(format!("this use of `{operator}` cannot be worked out"));
            left = left.combine(operator, right).ok_or_else(unknown)?;
        }
        Ok(left)
    }

    fn unary(&mut self, depth: usize) -> Result<Number, Fault> {
        if depth > MAX_DEPTH {
            return Err(self.fault(format!("an expression is more than {MAX_DEPTH} levels deep")));
        }
        let mark = match self.next {
            Token::Mark(mark @ ('(' | '+' | '-' | '~' | '!')) => mark,
            Token::Number(text) => {
                let wrong = || self.fault(format!("{} is not a number of 64 bits", quote(text)));
                return Number::parse(text).ok_or_else(wrong).inspect(|_| _ = self.take());
            }
            Token::Name("WARP_SZ") => return self.name().map(|_| Number::Integer(32)),
            _ => return Err(self.wanted("a number")),
        };
        self.take();
        if mark == '(' {
            let inner = self.binary(0, depth + 1)?;
            return self.expect(')').map(|()| inner);
        }
        Ok(match (mark, self.unary(depth + 1)?) {
            ('+', number) => number,
            ('-', Number::Integer(number)) => Number::Integer(number.wrapping_neg()),
            ('-', Number::Single(bits)) => Number::Single(bits ^ 1 << 31),
            ('-', Number::Double(number)) => Number::Double(-number),
            ('~', Number::Integer(number)) => Number::Integer(!number),
            (_, Number::Integer(number)) => Number::Integer((number == 0).into()),
            _ => return Err(self.fault(format!("`{mark}` stands before a float"))),
        })
    }
}
