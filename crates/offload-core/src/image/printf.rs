//! The formats of C's `printf`. A kernel records the arguments, and the host's C library formats them.
#![allow(unsafe_code)]

use std::ffi::{CString, c_int};

/// The greatest width and precision. More is cut down to this.
const MAX_WIDTH: c_int = 4096;

/// One of a format's conversions, such as `%-8.3f`. It takes a word for each `*`, and then its value.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Conversion {
    /// What it shows.
    pub kind: ConversionKind,
    /// How many `int` arguments come before the value.
    pub stars: usize,
    /// The precision, if the format gives it in digits.
    pub precision: Option<usize>,
    /// Whether the last of those arguments is the precision.
    pub has_starred_precision: bool,
    flags: String,
    width: Option<usize>,
    /// The size and the letter, such as `lld`.
    ending: String,
}

/// The type of an argument of `printf`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ConversionKind {
    /// An `int`, or a narrower type as one.
    Int,
    /// An integer of 64 bits, or a pointer.
    Long,
    /// A `double`.
    Double,
    /// A string, of which [`Conversion::TEXT_WORDS`] are recorded.
    Text,
}

enum Item<'a> {
    Text(&'a str),
    Conversion(Conversion),
}

/// An error is the text from a `%` that starts no conversion.
fn items(mut format: &str) -> Result<Vec<Item<'_>>, &str> {
    let mut items = Vec::new();
    while let Some(at) = format.find('%') {
        let (text, from_percent) = format.split_at(at);
        format = &from_percent[1..];
        items.push(Item::Text(text));
        items.push(match take(&mut format, "%", 1) {
            "" => Item::Conversion(Conversion::take(&mut format).ok_or(from_percent)?),
            percent => Item::Text(percent),
        });
    }
    items.push(Item::Text(format));
    Ok(items)
}

/// Cuts up to `most` of these characters off the start of `text`.
fn take<'a>(text: &mut &'a str, characters: &str, most: usize) -> &'a str {
    let len = text.len() - text.trim_start_matches(|it| characters.contains(it)).len();
    let taken;
    (taken, *text) = text.split_at(len.min(most));
    taken
}

impl Conversion {
    /// The words that hold a string. It ends at a NUL, or else with them.
    pub const TEXT_WORDS: usize = 32;

    /// Those of a format. An error is the text from a `%` that starts none.
    pub fn all_in(format: &str) -> Result<Vec<Self>, &str> {
        let conversion = |item| if let Item::Conversion(it) = item { Some(it) } else { None };
        Ok(items(format)?.into_iter().filter_map(conversion).collect())
    }

    fn take(text: &mut &str) -> Option<Self> {
        // It is `None` for a star.
        let count = |text: &mut &str| match take(text, "*", 1) {
            "" => Some(match take(text, "0123456789", usize::MAX) {
                "" => 0,
                digits => digits.parse().unwrap_or(usize::MAX),
            }),
            _ => None,
        };
        let (flags, width) = (take(text, "-+ #0", usize::MAX).into(), count(text));
        let precision = (take(text, ".", 1) == ".").then(|| count(text));
        let (size, letter) = (take(text, "hljzt", 2), take(text, "diouxXcpsaAeEfFgG", 1));
        let (kind, size) = match (letter, size) {
            ("d" | "i" | "o" | "u" | "x" | "X", "" | "h" | "hh") | ("c", "") => {
                (ConversionKind::Int, size)
            }
            ("d" | "i" | "o" | "u" | "x" | "X", "l" | "ll" | "j" | "z" | "t") => {
                (ConversionKind::Long, "ll")
            }
            ("p", "") => (ConversionKind::Long, ""),
            ("s", "") => (ConversionKind::Text, ""),
            ("a" | "A" | "e" | "E" | "f" | "F" | "g" | "G", "" | "l") => {
                (ConversionKind::Double, "")
            }
            _ => return None,
        };
        let has_starred_precision = precision == Some(None);
        let stars = usize::from(width.is_none()) + usize::from(has_starred_precision);
        let (precision, ending) = (precision.flatten(), [size, letter].concat());
        Some(Self { kind, stars, precision, has_starred_precision, flags, width, ending })
    }

    pub(super) fn words(&self) -> usize {
        self.stars + if self.kind == ConversionKind::Text { Self::TEXT_WORDS } else { 1 }
    }

    fn format(&self, mut words: &[u64]) -> Option<String> {
        let mut count = |stated: Option<usize>| match stated {
            Some(stated) => Some(stated.min(MAX_WIDTH as usize) as c_int),
            None => {
                words.split_off_first().map(|&word| (word as c_int).clamp(-MAX_WIDTH, MAX_WIDTH))
            }
        };
        let width = count(self.width)?;
        let has_precision = self.precision.is_some() || self.has_starred_precision;
        let precision = if has_precision { count(self.precision)? } else { -1 };
        let spec = CString::new(format!("%{}*.*{}", self.flags, self.ending)).ok()?;
        let text = Vec::from_iter(words.iter().flat_map(|word| word.to_le_bytes()).chain([0]));
        // A `double` has up to 309 digits before its point.
        let (word, mut shown) = (*words.first()?, [0u8; MAX_WIDTH as usize + 512]);
        let (to, room, spec) = (shown.as_mut_ptr().cast(), shown.len(), spec.as_ptr());
        // SAFETY: `spec` has two stars and one conversion of this kind, and `text` ends in a NUL.
        let len = unsafe {
            match self.kind {
                ConversionKind::Int => {
                    libc::snprintf(to, room, spec, width, precision, word as c_int)
                }
                ConversionKind::Long => libc::snprintf(to, room, spec, width, precision, word),
                ConversionKind::Double => {
                    libc::snprintf(to, room, spec, width, precision, f64::from_bits(word))
                }
                ConversionKind::Text => {
                    libc::snprintf(to, room, spec, width, precision, text.as_ptr())
                }
            }
        };
        Some(String::from_utf8_lossy(shown.get(..len.try_into().ok()?)?).into())
    }
}

/// A value that is missing is shown as `_`.
pub(super) fn format(format: &str, words: &mut &[u64]) -> String {
    let text = |item| match item {
        Item::Text(text) => text.into(),
        Item::Conversion(it) => {
            words.split_off(..it.words()).and_then(|own| it.format(own)).unwrap_or("_".into())
        }
    };
    items(format).map_or_else(|_| format.into(), |items| items.into_iter().map(text).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_format_makes_the_c_library_write_to_memory_or_read_an_argument_that_is_not_there() {
        for wrong in ["%n", "%1$d", "%Lf", "%ls", "%llld", "%"] {
            assert_eq!(Conversion::all_in(wrong), Err(wrong));
            assert_eq!(format(wrong, &mut &[1][..]), wrong);
        }
        assert_eq!(format("%d%% %*d %s", &mut &[7, 3][..]), "7% _ _");
    }

    #[test]
    fn a_width_and_a_string_are_bounded() {
        assert_eq!(format("%99999999999999999999d", &mut &[7][..]).len(), MAX_WIDTH as usize);
        assert_eq!(
            format("%.*f", &mut &[1 << 30, f64::MAX.to_bits()][..]).len(),
            310 + MAX_WIDTH as usize
        );
        let unended = [u64::from_le_bytes([b'a'; 8]); Conversion::TEXT_WORDS];
        assert_eq!(format("%s", &mut &unended[..]), "a".repeat(256));
    }
}
