//! The messages that kernels panic with or print. A kernel records values, and the host formats them.

use std::fmt::{Debug, Display, LowerExp, UpperExp};

use serde::{Deserialize, Serialize};

use super::printf::{self, Conversion};
use super::steps::{self, DebugStep};

/// Part of a message.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Piece {
    /// Fixed text.
    Text(String),
    /// A value, which takes the next [`words`](ValueType::words) that were recorded.
    Value(ValueType, Format),
    /// A format of C's `printf`. Each argument takes a word, but a string 32. No line feed is added to it.
    Printf(String),
    /// A value of any other type, as a record of this many words, which refers to these steps.
    Recorded(Vec<DebugStep>, usize),
}

/// How to read a recorded value.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ValueType {
    /// An integer of this many bits. One of more than 64 has its low word first.
    Unsigned(u32),
    /// The same, in two's complement.
    Signed(u32),
    /// The bits of an `f32`.
    F32,
    /// The bits of an `f64`.
    F64,
    /// 0 or 1.
    Bool,
    /// A Unicode scalar value.
    Char,
    /// An index among these strings, and then a length in bytes.
    OneOf(Vec<String>),
}

impl ValueType {
    /// How many 64-bit words a value takes.
    pub fn words(&self) -> usize {
        match self {
            Self::Unsigned(65..) | Self::Signed(65..) | Self::OneOf(_) => 2,
            _ => 1,
        }
    }
}

/// What stands after the colon in one of Rust's placeholders.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Format {
    /// The letter that picks the trait: one of `?xXobeE`, or none for `Display`.
    pub style: Option<char>,
    /// What pads to the width, if not a space.
    pub fill: Option<char>,
    /// One of `<^>`, or none for the type's own.
    pub align: Option<char>,
    /// The `+` flag.
    pub plus: bool,
    /// The `#` flag.
    pub alternate: bool,
    /// The `0` flag.
    pub zeros: bool,
    /// The least number of characters.
    pub width: u16,
    /// Digits after the point, or the most characters of a string.
    pub precision: Option<u16>,
}

/// How many words a message takes.
pub(super) fn words_of(message: &[Piece]) -> usize {
    let words = |piece: &Piece| match piece {
        Piece::Text(_) => 0,
        Piece::Value(ty, _) => ty.words(),
        Piece::Recorded(_, words) => *words,
        Piece::Printf(format) => {
            Conversion::all_in(format).iter().flatten().map(Conversion::words).sum()
        }
    };
    message.iter().map(words).sum()
}

/// A value that is missing or makes no sense is shown as `_`.
pub(super) fn format(message: &[Piece], mut words: &[u64]) -> String {
    let text = |piece: &Piece| match piece {
        Piece::Text(text) => text.clone(),
        Piece::Printf(format) => printf::format(format, &mut words),
        Piece::Recorded(own, count) => {
            words.split_off(..*count).map_or("_".into(), |it| steps::format(own, it))
        }
        Piece::Value(ty, format) => {
            let own = words.split_off(..ty.words());
            own.and_then(|own| format.value(ty, own)).unwrap_or("_".into())
        }
    };
    message.iter().map(text).collect()
}

/// A value's text before it is padded.
struct Unpadded {
    /// The sign and the radix of a number, which padding with zeros follows.
    start: Option<String>,
    rest: String,
}

impl Format {
    /// A string, in this format.
    #[doc(hidden)]
    pub fn string(&self, text: &str) -> String {
        self.pad(self.text(text))
    }

    pub(super) fn value(&self, ty: &ValueType, words: &[u64]) -> Option<String> {
        let raw = words.iter().rfold(0, |number, &word| number << 64 | u128::from(word));
        let spare = |bits: u32| 128 - bits.clamp(1, 128);
        Some(self.pad(match *ty {
            ValueType::Unsigned(bits) => self.integer(raw << spare(bits) >> spare(bits), raw, bits),
            ValueType::Signed(bits) => {
                self.integer((raw << spare(bits)).cast_signed() >> spare(bits), raw, bits)
            }
            ValueType::F32 => self.float(f32::from_bits(raw as u32)),
            ValueType::F64 => self.float(f64::from_bits(raw as u64)),
            ValueType::Bool => self.text(raw & 1 != 0),
            ValueType::Char => self.text(char::from_u32(raw as u32)?),
            ValueType::OneOf(ref texts) => {
                self.text(texts.get(words[0] as usize)?.get(..words[1] as usize)?)
            }
        }))
    }

    fn integer(&self, value: impl Display + LowerExp + UpperExp, raw: u128, bits: u32) -> Unpadded {
        let raw = raw & u128::MAX >> (128 - bits.clamp(1, 128));
        let (radix, digits) = match self.style {
            Some('x') => ("0x", format!("{raw:x}")),
            Some('X') => ("0x", format!("{raw:X}")),
            Some('o') => ("0o", format!("{raw:o}")),
            Some('b') => ("0b", format!("{raw:b}")),
            _ => ("", self.scientific(&value).unwrap_or_else(|| value.to_string())),
        };
        self.number(if self.alternate { radix } else { "" }, &digits)
    }

    fn float(&self, value: impl Display + Debug + LowerExp + UpperExp) -> Unpadded {
        let plain = || match (self.precision, self.style) {
            (Some(digits), _) => format!("{value:.*}", digits.into()),
            (None, None) => value.to_string(),
            (None, Some(_)) => format!("{value:?}"),
        };
        self.number("", &self.scientific(&value).unwrap_or_else(plain))
    }

    fn scientific(&self, value: &(impl LowerExp + UpperExp)) -> Option<String> {
        // The standard library panics if one more digit would not fit in 16 bits.
        Some(
            match (self.style?, self.precision.map(|digits| usize::from(digits.min(u16::MAX - 1))))
            {
                ('e', None) => format!("{value:e}"),
                ('E', None) => format!("{value:E}"),
                ('e', Some(digits)) => format!("{value:.digits$e}"),
                ('E', Some(digits)) => format!("{value:.digits$E}"),
                _ => return None,
            },
        )
    }

    fn number(&self, radix: &str, digits: &str) -> Unpadded {
        let (sign, rest) = match digits.strip_prefix('-') {
            Some(rest) => ("-", rest),
            None => (if self.plus && digits != "NaN" { "+" } else { "" }, digits),
        };
        Unpadded { start: Some([sign, radix].concat()), rest: rest.into() }
    }

    fn text(&self, value: impl Display + Debug) -> Unpadded {
        let rest = match (self.style, self.precision) {
            (Some(_), _) => format!("{value:?}"),
            (None, Some(most)) => format!("{value:.*}", most.into()),
            (None, None) => value.to_string(),
        };
        Unpadded { start: None, rest }
    }

    fn pad(&self, Unpadded { start, rest }: Unpadded) -> String {
        let (is_number, start) = (start.is_some(), start.unwrap_or_default());
        let spare = usize::from(self.width).saturating_sub(start.len() + rest.chars().count());
        if is_number && self.zeros {
            return [start, "0".repeat(spare), rest].concat();
        }
        let before = match self.align.unwrap_or(if is_number { '>' } else { '<' }) {
            '>' => spare,
            '^' => spare / 2,
            _ => 0,
        };
        let fill = |count| self.fill.unwrap_or(' ').to_string().repeat(count);
        [fill(before), start, rest, fill(spare - before)].concat()
    }
}
