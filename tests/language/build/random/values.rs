//! Expressions.

use super::Writer;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Type {
    Word,
    Byte,
    Long,
    Real,
    Double,
    Pair,
    Token,
}

impl Type {
    fn name(self) -> &'static str {
        ["u32", "u8", "u64", "f32", "f64", "Pair", "Token"][self as usize]
    }
}

impl Writer {
    pub(super) fn any_type(&mut self) -> Type {
        use Type::*;
        [Byte, Long, Long, Real, Real, Double, Pair, Token][self.rng.usize(..8)]
    }

    pub(super) fn variable(&mut self, ty: Type) -> String {
        self.pick(match ty {
            Type::Word => &["a", "b", "c", "d"],
            Type::Byte => &["byte_value"],
            Type::Long => &["long_value"],
            Type::Real => &["real_value"],
            Type::Double => &["double_value"],
            Type::Pair => &["pair_value"],
            Type::Token => &["token_value"],
        })
    }

    pub(super) fn condition(&mut self, depth: u32) -> String {
        let compare = self.pick(&["<", "<=", ">", ">=", "==", "!="]);
        match self.rng.u32(if depth == 0 { 0..7 } else { 0..9 }) {
            0 | 1 => format!("{} & {} == 0", self.value(depth), 1 << self.rng.u32(..5)),
            2 => format!("({}) {compare} {}", self.index(), self.index()),
            3 => format!("({}) {compare} {}", self.index(), self.rng.u32(..70)),
            4 => format!("({} as i8) {compare} {}", self.index(), self.rng.i8(..)),
            5 => format!("({}) {compare} {}", self.value(depth), self.value(0)),
            6 => format!(
                "({}) {compare} {}",
                self.typed(Type::Real, depth),
                self.typed(Type::Real, 0)
            ),
            _ => format!(
                "({} {} {})",
                self.condition(0),
                self.pick(&["&&", "||"]),
                self.condition(0)
            ),
        }
    }

    /// A small `usize`, most often one that is linear across lanes, or nearly.
    pub(super) fn index(&mut self) -> String {
        let from = self.pick(&["i", "i", "x", "y", "t", "k", "(u as usize)", "(a as usize % 97)"]);
        let number = self.rng.usize(1..70);
        match self.rng.u32(..16) {
            0 => format!("({from} + {number})"),
            1 => format!("({from} % 4096 * {})", self.rng.u32(2..6)),
            2 => format!("({from} % (u as usize + {number}))"),
            3 => format!("({from} / (u as usize + {number}))"),
            4 => format!("{from}.min({number})"),
            5 => format!("{from}.saturating_sub({number})"),
            6 => format!("(n - 1 - {from} % n)"),
            7 => format!(
                "({from} & {})",
                self.pick(&["63", "31", "0xfc0", "0x55", "(u as usize + 62)"])
            ),
            8 => format!("({from} >> {})", self.rng.u32(..7)),
            9 => format!("usize::from(({from} as u8).wrapping_add(200))"),
            10 => format!("((({from} as i8).wrapping_sub({number}) as isize + 128) as usize)"),
            11 => format!("(if {from} > {number} {{ {from} - 1 }} else {{ 0 }})"),
            13 => format!("({from} ^ {})", self.pick(&["1", "21", "64", "(u as usize * 13)"])),
            12 => "(y * (u as usize + 3) + x)".into(),
            _ => from,
        }
    }

    /// A `u32`.
    pub(super) fn value(&mut self, depth: u32) -> String {
        self.typed(Type::Word, depth)
    }

    pub(super) fn typed(&mut self, ty: Type, depth: u32) -> String {
        let Some(depth) = depth.checked_sub(1) else { return self.leaf(ty) };
        let p = self.typed(ty, depth);
        match self.rng.u32(..10) {
            0 => p,
            1 => {
                format!("(if {} {{ {p} }} else {{ {} }})", self.condition(0), self.typed(ty, depth))
            }
            2 | 3 => self.converted(ty, depth),
            _ => {
                let q = self.typed(ty, depth);
                self.combined(ty, &p, &q)
            }
        }
    }

    fn leaf(&mut self, ty: Type) -> String {
        match (ty, self.rng.u32(..10)) {
            (Type::Word, 0) => format!("{}u32", self.rng.u32(..100)),
            (Type::Word, 1) => format!("({} as u32)", self.index()),
            (Type::Word, 2) => format!("input[{} % n]", self.index()),
            (Type::Word, 3) => format!("input.get({}).copied().unwrap_or(9)", self.index()),
            (Type::Word, 4) => format!("words[{} % 8]", self.index()),
            (Type::Byte, 0..3) => format!("bytes[{} % 20]", self.index()),
            (Type::Pair, 0..3) => format!("couples[{} % 3]", self.index()),
            (Type::Token, 0..3) => format!("tokens[{} % 3]", self.index()),
            (Type::Real | Type::Double, 0) => {
                let special = self.pick(&["NAN", "INFINITY", "MIN_POSITIVE", "MAX", "EPSILON"]);
                format!("{}::{special}", ty.name())
            }
            (Type::Word | Type::Byte | Type::Long | Type::Real | Type::Pair, 5) => {
                format!("{}.get()", self.cell(ty))
            }
            (Type::Word, _) | (_, 6..) => self.variable(ty),
            _ => format!("{}::from_word({})", ty.name(), self.variable(Type::Word)),
        }
    }

    /// A value that is made from one of another type.
    fn converted(&mut self, ty: Type, depth: u32) -> String {
        let from = if ty == Type::Word { self.any_type() } else { self.any_type_or_word() };
        let (value, name) = (self.typed(from, depth), ty.name());
        let is_number = |ty| !matches!(ty, Type::Pair | Type::Token);
        if is_number(from) && is_number(ty) && self.rng.u32(..4) != 0 {
            let through =
                self.pick(&["", "", "", " as i8", " as i16", " as i32", " as i64", " as u16"]);
            format!("({value}{through} as {name})")
        } else {
            format!("{name}::from_word({value}.word())")
        }
    }

    fn any_type_or_word(&mut self) -> Type {
        if self.rng.bool() { Type::Word } else { self.any_type() }
    }

    /// An operation on two values of one type.
    pub(super) fn combined(&mut self, ty: Type, p: &str, q: &str) -> String {
        let forms: &[&str] = match ty {
            Type::Real | Type::Double => &FLOAT,
            Type::Pair => &["@.merge(#)", "(Pair { low: #.low, ..@ })"],
            Type::Token => &["@.or(#)"],
            _ if self.may_overflow && self.rng.bool() => &OVERFLOWING,
            Type::Word if self.rng.u32(..3) == 0 => &WORD,
            _ => &INTEGER,
        };
        self.pick(forms).replace("TYPE", ty.name()).replace('@', p).replace('#', q)
    }
}

/// Operations on `@` and `#`, for any unsigned `TYPE`. None overflows, though some are checked.
const INTEGER: [&str; 16] = [
    "@.wrapping_add(#)",
    "@.wrapping_sub(#)",
    "@.wrapping_mul(# | 1)",
    "(@ ^ #)",
    "(@ / 2 + # / 2)",
    "((@ & 15) * (# & 15))",
    "((@ | 64) - (# & 63))",
    "(@ >> (# % 8))",
    "@.checked_div(# % 9).unwrap_or(1)",
    "@.checked_mul(#).unwrap_or(7)",
    "@.saturating_add(#)",
    "@.abs_diff(#)",
    "@.rotate_left(# as u32)",
    "(@.cast_signed().checked_rem(#.cast_signed()).unwrap_or(2) as TYPE)",
    "(@.cast_signed().max(#.cast_signed()).wrapping_abs() as TYPE)",
    "(@.swap_bytes() ^ (#.count_ones() + 8 * @.leading_zeros()) as TYPE)",
];

/// Those for `u32` alone, with each kind of call.
const WORD: [&str; 8] = [
    "(((u64::from(@) << (u % 20)) / (u64::from(#) + 1)) as u32)",
    "((@ as f32 * 0.75 - (# as f32).sqrt()) as u32)",
    "((u128::from(@) * (u128::from(#) << 40) >> 70) as u32)",
    "STEPS[@ as usize % 3](#)",
    "through_dyn(@, #)",
    "digit_sum(@ ^ #)",
    "[@, #, 5].iter().fold(0u32, |all, it| all.rotate_left(3) ^ it)",
    "(@.cmp(&#) as u32)",
];

/// Those that overflow for a few of the threads' values.
const OVERFLOWING: [&str; 5] = [
    "(@ + #)",
    "((@ | 31) - (# & 32))",
    "(@ * (# % 3))",
    "(@ << (# % (TYPE::BITS as TYPE + 1)))",
    "((@.cast_signed() - #.cast_signed()) as TYPE)",
];

/// Nothing here shows the bits of a NaN, or which zero a minimum gives.
const FLOAT: [&str; 12] = [
    "(@ + #)",
    "(@ - #)",
    "(@ * #)",
    "(@ / #)",
    "@.mul_add(#, 0.3)",
    "(@.min(#) + 0.0)",
    "(@.max(#) + 0.0)",
    "(@.abs().sqrt() - #)",
    "(@.floor() + #.ceil())",
    "(@.round() - #.trunc())",
    "(-@ * #.round_ties_even())",
    "(@.clamp(-9.5, 1e6) * #.signum())",
];
