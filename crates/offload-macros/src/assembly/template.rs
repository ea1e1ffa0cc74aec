//! The text of a statement, and what can be checked of it with no assembler.

use syn::{Error, LitStr};

use super::Language;
use super::statement::{Operand, Statement};

/// Stands on each side of an operand's number, in the text that the kernel compiler gets.
const MARK: char = '\x01';

/// Joins the lines, and puts a number in the place of each `{}`.
pub(super) fn resolve(statement: &Statement, language: Language) -> syn::Result<String> {
    let Statement { lines, operands, .. } = statement;
    let mut uses = Uses { operands, next: 0, are_used: vec![false; operands.len()] };
    let resolved =
        lines.iter().map(|line| uses.resolve(line).map_err(|why| Error::new(line.span(), why)));
    let text = resolved.collect::<syn::Result<Vec<_>>>()?.join("\n");
    if let Some(unused) = uses.are_used.iter().position(|is_used| !is_used) {
        return Err(Error::new_spanned(
            &operands[unused].value,
            "the text never uses this operand",
        ));
    }
    check_ends(&text, language).map_err(|why| Error::new(lines[lines.len() - 1].span(), why))?;
    Ok(text)
}

struct Uses<'a> {
    operands: &'a [Operand],
    /// The operand of the next `{}`.
    next: usize,
    are_used: Vec<bool>,
}

impl Uses<'_> {
    fn resolve(&mut self, line: &LitStr) -> Result<String, String> {
        const BRACES: &str = "for a brace of the assembly's own, write two";
        let (line, mut text) = (line.value(), String::new());
        if let Some(odd) = line.chars().find(|it| !it.is_ascii_graphic() && !" \t\n".contains(*it))
        {
            return Err(format!("assembly is plain ASCII, and this has {odd:?}"));
        }
        let mut rest = &*line;
        while let Some(at) = rest.find(['{', '}']) {
            let (before, brace, after) = (&rest[..at], &rest[at..=at], &rest[at + 1..]);
            if let Some(after) = after.strip_prefix(brace) {
                text.extend([before, brace]);
                rest = after;
                continue;
            }
            let placeholder = after.split_once('}').filter(|_| brace == "{");
            let (name, after) =
                placeholder.ok_or(format!("this has a lone `{brace}`; {BRACES}"))?;
            let index =
                self.find(name).ok_or(format!("there is no operand for `{{{name}}}`; {BRACES}"))?;
            text += &format!("{before}{MARK}{index}{MARK}");
            rest = after;
        }
        Ok(text + rest)
    }

    fn find(&mut self, name: &str) -> Option<usize> {
        let is_named = |operand: &Operand| operand.name.as_ref().is_some_and(|it| it == name);
        let index = if name.is_empty() {
            self.next += 1;
            self.next - 1
        } else {
            name.parse().ok().or_else(|| self.operands.iter().position(is_named))?
        };
        *self.are_used.get_mut(index)? = true;
        Some(index)
    }
}

/// Checks that PTX leaves nothing open, which would take in the code after it. AMD's text meets an assembler in the build.
fn check_ends(mut text: &str, language: Language) -> Result<(), &'static str> {
    let (mut depth, mut last) = (0usize, ';');
    while let (Language::Ptx, Some(first)) = (language, text.chars().next()) {
        text = if text.starts_with("//") {
            text.split_once('\n').map_or("", |(_, after)| after)
        } else if let Some(comment) = text.strip_prefix("/*") {
            comment.split_once("*/").ok_or("a comment has no end")?.1
        } else if let Some(string) = text.strip_prefix('"') {
            last = first;
            string.split_once('"').ok_or("a string has no end")?.1
        } else {
            depth += usize::from(first == '{');
            depth = depth.checked_sub((first == '}').into()).ok_or("a `}}` closes nothing")?;
            last = if first.is_whitespace() { last } else { first };
            &text[1..]
        };
    }
    match (depth, last) {
        (0, ';' | '}' | ':') => Ok(()),
        (0, _) => Err("an instruction of PTX ends in `;`"),
        _ => Err("a `{{` is never closed"),
    }
}
