//! Reading the values that a message shows. Their types come from the names of the functions that
//! would format them, which Rust's `v0` symbols spell out in full.

use offload_core::image::{Format, ValueType};

use super::Part;
use crate::llvm::{Builder, Function, Op, Value};
use crate::symbols::path_of;

/// The longest array that is read here. Any other takes a [recorder](super::recorders).
const MAX_ELEMENTS: usize = 16;

const STYLES: [(&str, Option<char>); 9] = [
    ("Display", None),
    ("Debug", Some('?')),
    ("LowerHex", Some('x')),
    ("UpperHex", Some('X')),
    ("Octal", Some('o')),
    ("Binary", Some('b')),
    ("LowerExp", Some('e')),
    ("UpperExp", Some('E')),
    ("Pointer", Some('p')),
];

/// The type that a function formats, and the letter of its trait.
pub(crate) fn formatted_by(function: Function) -> Option<(String, Option<char>)> {
    let path = path_of(function);
    let (ty, name) =
        path.strip_prefix('<')?.strip_suffix(">::fmt")?.rsplit_once(" as core::fmt::")?;
    Some((ty.into(), STYLES.iter().find(|style| style.0 == name)?.1))
}

/// Reads the value of type `ty` at `address`, to be shown with the trait of `style`, if it is of a simple type.
pub(super) fn read(
    b: &Builder<'_>,
    address: Value,
    ty: &str,
    style: Option<char>,
    format: &Format,
) -> Option<Vec<Part>> {
    let mut parts = Vec::new();
    Reader { b, style, format, parts: &mut parts }.value(address, ty).map(|()| parts)
}

/// The bits of a number that was read as words, and their size in bytes.
pub(super) fn join(b: &Builder<'_>, words: &[Value], ty: &ValueType) -> (Value, usize) {
    let bits = match *ty {
        ValueType::Unsigned(bits) | ValueType::Signed(bits) => bits,
        ValueType::Bool => 8,
        ValueType::F64 => 64,
        _ => 32,
    };
    let whole = b.cx.int(bits);
    let shifted = |(&word, at): (&Value, i64)| {
        b.binary(Op::Shl, b.resize(word, whole, false), whole.constant(64 * at))
    };
    (
        words
            .iter()
            .zip(0..)
            .map(shifted)
            .fold(whole.zero(), |all, part| b.binary(Op::Or, all, part)),
        bits as usize / 8,
    )
}

struct Reader<'a> {
    b: &'a Builder<'a>,
    style: Option<char>,
    format: &'a Format,
    parts: &'a mut Vec<Part>,
}

impl Reader<'_> {
    fn value(&mut self, address: Value, ty: &str) -> Option<()> {
        let b = self.b;
        let word = |ty, index: usize| b.load(ty, b.field(address, 8 * index)).aligned(8);
        let mut format = self.format.clone();
        format.style = self.style;
        if self.style == Some('p') || ty.starts_with('*') {
            (format.style, format.alternate) = (Some('x'), true);
            self.parts.push(Part::Number(
                vec![word(b.cx.int(64), 0)],
                ValueType::Unsigned(64),
                format,
            ));
        } else if let Some(target) = ty.strip_prefix("&mut ").or(ty.strip_prefix('&')) {
            match target {
                "str" => {
                    self.parts.push(Part::Str([word(b.cx.ptr(), 0), word(b.cx.int(64), 1)], format))
                }
                _ => self.value(word(b.cx.ptr(), 0), target)?,
            }
        } else if let Some((element, len)) =
            ty.strip_prefix('[').and_then(|ty| ty.strip_suffix(']')?.rsplit_once("; "))
        {
            let (size, len) = (
                size_of(element).filter(|_| !self.format.alternate)?,
                len.parse().ok().filter(|&len| len <= MAX_ELEMENTS)?,
            );
            self.parts.push(Part::text("["));
            for index in 0..len {
                self.parts.extend((index > 0).then(|| Part::text(", ")));
                self.value(b.field(address, index * size), element)?;
            }
            self.parts.push(Part::text("]"));
        } else {
            let (ty, bytes) = scalar(ty)?;
            if matches!(ty, ValueType::Signed(_) | ValueType::Unsigned(_))
                && self.style == Some('?')
            {
                format.style = self.format.style;
            }
            let bits = b.load(b.cx.int(8 * bytes as u32), address).aligned(bytes as u64);
            let part = |index| b.binary(Op::LShr, bits, bits.ty().constant(64 * index as i64));
            let words = (0..ty.words()).map(|index| b.resize(part(index), b.cx.int(64), false));
            self.parts.push(Part::Number(words.collect(), ty, format));
        }
        Some(())
    }
}

/// A primitive type, with its size.
fn scalar(name: &str) -> Option<(ValueType, usize)> {
    let bits = |digits: &str| if digits == "size" { Some(64) } else { digits.parse::<u32>().ok() };
    Some(match (name, name.split_at_checked(1)?) {
        ("f32", _) => (ValueType::F32, 4),
        ("f64", _) => (ValueType::F64, 8),
        ("bool", _) => (ValueType::Bool, 1),
        ("char", _) => (ValueType::Char, 4),
        (_, ("u", digits)) => (ValueType::Unsigned(bits(digits)?), bits(digits)? as usize / 8),
        (_, ("i", digits)) => (ValueType::Signed(bits(digits)?), bits(digits)? as usize / 8),
        _ => return None,
    })
}

fn size_of(name: &str) -> Option<usize> {
    Some(scalar(name)?.1)
}
