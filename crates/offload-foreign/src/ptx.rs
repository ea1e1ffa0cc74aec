//! PTX, as far as its declarations. The driver's compiler checks the rest.

use offload_core::{Error, Result};

use crate::bytes::{invalid, label};
use crate::{Checked, Parameters};

fn damaged(reason: &str) -> Error {
    invalid(format!("the PTX is damaged: {reason}"))
}

/// Directives, names, numbers, strings and single marks, without comments or preprocessor lines.
struct Tokens<'a>(&'a [u8]);

impl<'a> Iterator for Tokens<'a> {
    type Item = &'a [u8];

    fn next(&mut self) -> Option<&'a [u8]> {
        loop {
            let text = self.0.trim_ascii_start();
            let until = |skip: usize, end: &[u8]| {
                let found = text[skip..].windows(end.len()).position(|window| window == end);
                found.map_or(text.len(), |at| skip + at + end.len())
            };
            let word = |has_dots: bool| {
                let goes_on = |&&c: &&u8| {
                    c.is_ascii_alphanumeric() || matches!(c, b'_' | b'$') || (has_dots && c == b'.')
                };
                1 + text[1..].iter().take_while(goes_on).count()
            };
            let (len, is_token) = match text {
                [] => return None,
                [b'/', b'/', ..] | [b'#', ..] => (until(1, b"\n"), false),
                [b'/', b'*', ..] => (until(2, b"*/"), false),
                [b'"', ..] => (until(1, b"\""), true),
                [b'0'..=b'9', ..] => (word(true), true),
                [b'.' | b'_' | b'$' | b'%' | b'a'..=b'z' | b'A'..=b'Z', ..] => (word(false), true),
                _ => (1, true),
            };
            self.0 = &text[len..];
            if is_token {
                return Some(&text[..len]);
            }
        }
    }
}

/// What the `.target` directive names, unless the code does not start as PTX must.
pub(crate) fn target(code: &[u8]) -> Result<Option<String>> {
    let mut tokens = Tokens(code);
    if tokens.next() != Some(b".version") {
        return Ok(None);
    }
    let listed = (tokens.nth(1) == Some(b".target")).then(|| tokens.take(16));
    let chip = listed
        .into_iter()
        .flatten()
        .find_map(|token| token.strip_prefix(b"sm_").or_else(|| token.strip_prefix(b"compute_")));
    Ok(Some(format!("sm_{}", label(chip.ok_or_else(|| damaged("it names no target"))?))))
}

pub(crate) fn check(code: &[u8]) -> Result<Checked<'static>> {
    let code = &code[..code.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1)];
    if code.contains(&0) {
        return Err(damaged("it has a NUL inside it"));
    }
    target(code)?.ok_or_else(|| damaged("it does not start with `.version`"))?;

    let mut checked = Checked { ptx_version: Tokens(code).nth(1).map(label), ..Checked::default() };
    let (mut tokens, mut depth, mut is_declaring) = (Tokens(code).peekable(), 0usize, false);
    while let Some(token) = tokens.next() {
        match token {
            b"{" => depth += 1,
            b"}" => {
                depth = depth.checked_sub(1).ok_or_else(|| damaged("it has a stray `}`"))?;
                is_declaring = false;
            }
            _ if depth > 0 => {}
            b";" => is_declaring = false,
            b".entry" => {
                is_declaring = true;
                let name = String::from_utf8_lossy(tokens.next().unwrap_or_default()).into();
                let found = match tokens.next_if(|&token| token == b"(") {
                    Some(_) => parameters(&mut tokens.by_ref().take_while(|&token| token != b")")),
                    None => Some(Vec::new()),
                };
                checked.kernels.insert(name, found);
            }
            b".visible" | b".weak" | b".extern" | b".func" | b".global" | b".const" => {
                is_declaring = true;
            }
            _ if tokens.peek().is_some_and(|&next| next == b"=") => checked.note_variable(token),
            _ => {}
        }
    }
    if depth > 0 || is_declaring { Err(damaged("it is cut short")) } else { Ok(checked) }
}

/// Lays out a list such as `.param .u32 n, .param .align 8 .b8 pair[16]`, unless a type is opaque.
fn parameters<'a>(tokens: &mut impl Iterator<Item = &'a [u8]>) -> Option<Parameters> {
    let tokens: Vec<_> = tokens.collect();
    let mut end = 0usize;
    let place = |declaration: &[&[u8]]| {
        let (size, align) = size_and_align(declaration)?;
        let start = end.checked_next_multiple_of(align)?;
        end = start.checked_add(size)?;
        Some(start..end)
    };
    tokens.split(|&token| token == b",").filter(|list| !list.is_empty()).map(place).collect()
}

fn size_and_align(declaration: &[&[u8]]) -> Option<(usize, usize)> {
    let (mut element, mut width, mut count, mut align) = (None, 1, 1usize, None);
    let (mut tokens, mut is_pointer) = (declaration.iter().copied(), false);
    while let Some(token) = tokens.next() {
        match token {
            b".ptr" => is_pointer = true,
            // After `.ptr`, it is the alignment of what is pointed to.
            b".align" if !is_pointer => align = Some(integer(tokens.next()?)?),
            b"[" => count = count.checked_mul(integer(tokens.next()?)?)?,
            b".v2" => width = 2,
            b".v4" => width = 4,
            b".b8" | b".u8" | b".s8" => element = Some(1),
            b".b16" | b".u16" | b".s16" | b".f16" => element = Some(2),
            b".b32" | b".u32" | b".s32" | b".f32" | b".f16x2" => element = Some(4),
            b".b64" | b".u64" | b".s64" | b".f64" => element = Some(8),
            b".b128" => element = Some(16),
            _ => {}
        }
    }
    let element: usize = element? * width;
    Some((element.checked_mul(count)?, align.unwrap_or(element)))
}

fn integer(token: &[u8]) -> Option<usize> {
    let (digits, radix) = match token.strip_suffix(b"U").unwrap_or(token) {
        [b'0', b'x' | b'X', digits @ ..] => (digits, 16),
        [b'0', b'b' | b'B', digits @ ..] => (digits, 2),
        digits @ [b'0', ..] => (digits, 8),
        digits => (digits, 10),
    };
    usize::from_str_radix(str::from_utf8(digits).ok()?, radix).ok()
}
