//! Decoding the template of a `core::fmt::Arguments`.

use offload_core::image::Format;

use crate::ir::constant::{self, Constant};
use crate::llvm::{Module, Op, Value};

#[derive(Debug, PartialEq)]
pub(super) enum Item {
    Text(String),
    /// The index of an argument, and its options. Any `style` is for integers under `Debug`.
    Placeholder(usize, Format),
}

/// The items of the `Arguments` that is passed as these two values, if they are constant.
pub(super) fn read(module: &Module, template: Value, arguments: Value) -> Option<Vec<Item>> {
    // With nothing to format, the arguments' pointer holds the text's length above a set bit.
    if arguments.op() == Op::IntToPtr {
        let len = arguments.operand(0).as_unsigned()? >> 1;
        return Some(vec![Item::Text(constant::text(module, template, len)?)]);
    }
    decode(&Constant::at(module, template)?.bytes()?)
}

fn decode(mut template: &[u8]) -> Option<Vec<Item>> {
    let (mut items, mut next) = (Vec::new(), 0);
    loop {
        let len = match *template.split_off_first()? {
            0 => return Some(items),
            len @ 1..0x80 => len.into(),
            0x80 => number(&mut template, 2)? as usize,
            // The low bits say which fields follow, and whether the two sizes are arguments.
            head @ 0xc0.. => {
                let mut field = |bit: u8, size| match head >> bit & 1 {
                    0 => Some(None),
                    _ => number(&mut template, size).map(Some),
                };
                let (flags, width, precision) = (field(0, 4)?, field(1, 2)?, field(2, 2)?);
                let index = field(3, 2)?.map_or(next, |index| index as usize);
                let mut format = flags.map(options).unwrap_or_default();
                format.width = width.filter(|_| head & 0x10 == 0).unwrap_or(0) as u16;
                if head & 0x20 != 0 {
                    format.precision = None;
                } else if let Some(digits) = precision {
                    format.precision = Some(digits as u16);
                }
                items.push(Item::Placeholder(index, format));
                next = index + 1;
                continue;
            }
            _ => return None,
        };
        items.push(Item::Text(str::from_utf8(template.split_off(..len)?).ok()?.into()));
    }
}

fn number(bytes: &mut &[u8], size: usize) -> Option<u32> {
    constant::little_endian(bytes.split_off(..size)?).try_into().ok()
}

fn options(flags: u32) -> Format {
    let has = |bit: u32| flags >> bit & 1 != 0;
    let mut format = Format::default();
    format.fill = char::from_u32(flags & 0x1f_ffff).filter(|&fill| fill != ' ');
    format.align = ['<', '>', '^'].get((flags >> 29 & 3) as usize).copied();
    (format.plus, format.alternate, format.zeros) = (has(21), has(23), has(24));
    format.style = has(25).then_some('x').or(has(26).then_some('X'));
    format.precision = has(28).then_some(0);
    format
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_template_gives_its_text_and_placeholders() {
        let mut wide = Format::default();
        wide.width = 8;
        let expected = [
            Item::Text("bad ".into()),
            Item::Placeholder(0, Format::default()),
            Item::Placeholder(3, wide),
        ];
        assert_eq!(decode(b"\x04bad \xc0\xca\x08\0\x03\0\0").unwrap(), expected);
        assert_eq!(decode(b"\x09cut"), None);
    }
}
