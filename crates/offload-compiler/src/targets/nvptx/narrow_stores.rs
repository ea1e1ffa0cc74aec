//! Stores of the low bits of a float, as in `slot.set(x.to_bits() as u8)`.
//!
//! LLVM keeps every value in an untyped register, and stores part of one with a narrower `st`. PTX's manual says that
//! this drops the upper bits. If a float instruction wrote the register, NVIDIA's assembler converts the number to an
//! integer instead (12.9, 13.0 and the 580 driver). So such a store gets a copy, in a register that is an integer's.
//! Inline assembly's own stores are its author's affair.

use std::collections::HashSet;
use std::fmt::Write;

/// How LLVM's registers start, and their bits.
const REGISTERS: [(&str, u32); 3] = [("%rs", 16), ("%r", 32), ("%rd", 64)];

/// Gives the PTX with those copies.
pub(super) fn copy_floats(ptx: &[u8]) -> Vec<u8> {
    let (ptx, mut mended) = (String::from_utf8_lossy(ptx), String::new());
    // Each function numbers its registers afresh.
    for function in ptx.split_inclusive("\n}\n") {
        let floats = function.split([';', '\n']).flat_map(written_as_floats).collect();
        for line in function.split_inclusive('\n') {
            mended += with_copies(line, &floats).as_deref().unwrap_or(line);
        }
    }
    mended.into()
}

/// The destinations of an instruction that names a float type. Inline assembly may have braces or a predicate before it.
fn written_as_floats(statement: &str) -> impl Iterator<Item = &str> {
    let is_float = |part: &str| {
        let digits = part.strip_prefix("bf").or(part.strip_prefix('f'));
        digits.is_some_and(|digits| digits.starts_with(char::is_numeric))
    };
    let opcode = statement.split_whitespace().find(|word| word.split('.').skip(1).any(is_float));
    let (_, operands) = opcode.and_then(|opcode| statement.split_once(opcode)).unwrap_or_default();
    let end = if operands.trim_start().starts_with('{') { '}' } else { ',' };
    words(operands.split(end).next().unwrap_or_default())
}

fn with_copies(line: &str, floats: &HashSet<&str>) -> Option<String> {
    let (opcode, _) = line.trim_start().strip_prefix("st.")?.split_once(char::is_whitespace)?;
    let stored_bits: u32 = opcode.rsplit('.').next()?.strip_prefix('b')?.parse().ok()?;
    let (store, rest) = line.split_once(';')?;
    let (start, values) = store.split_once("],")?;
    let (mut copies, mut operands) = (String::new(), String::new());
    for (number, piece) in values.split_inclusive(',').enumerate() {
        let value = words(piece).next()?;
        match bits_of(value).filter(|&bits| bits > stored_bits && floats.contains(value)) {
            Some(bits) => {
                let copy = format!("%low_bits{number}");
                _ = writeln!(copies, "\t.reg .u{bits} {copy};\n\tmov.b{bits} {copy}, {value};");
                operands += &piece.replacen(value, &copy, 1);
            }
            None => operands += piece,
        }
    }
    (!copies.is_empty()).then(|| format!("\t{{\n{copies}{start}],{operands};\n\t}}{rest}"))
}

fn words(operands: &str) -> impl Iterator<Item = &str> {
    operands
        .split(|it: char| it.is_whitespace() || "{},;|".contains(it))
        .filter(|it| !it.is_empty())
}

fn bits_of(register: &str) -> Option<u32> {
    let class = register.trim_end_matches(char::is_numeric);
    REGISTERS.iter().find(|(start, _)| *start == class).map(|&(_, bits)| bits)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn mended(ptx: &str) -> String {
        String::from_utf8(copy_floats(ptx.as_bytes())).unwrap()
    }

    #[test]
    fn each_float_of_a_vector_is_copied() {
        let floats = "\t{ @p ld.v2.f32 {%r1, %r3}, [%rd1]; }\n";
        let store = "\tst.v4.b8 \t[%rd1], {%r1, %r12, 7, %r3};\n";
        let copies = "\t{\n\t.reg .u32 %low_bits0;\n\tmov.b32 %low_bits0, %r1;\n\
            \t.reg .u32 %low_bits3;\n\tmov.b32 %low_bits3, %r3;\n\
            \tst.v4.b8 \t[%rd1], {%low_bits0, %r12, 7, %low_bits3};\n\t}\n";
        assert_eq!(mended(&[floats, store].concat()), [floats, copies].concat());
    }

    #[test]
    fn later_statements_of_a_line_stay() {
        let rest = " add.f32 %r1, %r1, %r1;\n";
        assert!(
            mended(&format!("st.b8 [%rd1], %r1;{rest}"))
                .ends_with(&format!("%low_bits0;\n\t}}{rest}"))
        );
    }

    #[test]
    fn other_stores_stay() {
        let ptx = "{\n\tadd.f32 \t%r1, %r2, %r2;\n\tst.b32 \t[%rd1], %r1;\n\tst.b8 \t[%rd1], %r2;\n}\n\
            {\n\tst.b8 \t[%rd1], %r1;\n}\n";
        assert_eq!(mended(ptx), ptx);
    }
}
