//! Names, numbers and marks, without the comments between them.

use std::fmt;

use super::{Fault, quote};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Token<'s> {
    Name(&'s str),
    /// A directive or a modifier, without its dot.
    Dotted(&'s str),
    Number(&'s str),
    /// What stands between two quotes.
    Text(&'s str),
    Mark(char),
    End,
}

/// A place in the text. A copy reads on from the same place.
#[derive(Clone, Debug)]
pub(super) struct Tokens<'s> {
    /// The token that is to be read next.
    pub(super) next: Token<'s>,
    /// The line of that token.
    pub(super) line: u32,
    rest: &'s str,
}

fn is_in_name(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'$'
}

impl<'s> Tokens<'s> {
    pub(super) fn new(text: &'s str) -> Self {
        let mut tokens = Self { next: Token::End, line: 1, rest: text };
        tokens.take();
        tokens
    }

    pub(super) fn take(&mut self) -> Token<'s> {
        self.skip_blanks();
        let (token, len) = first_token(self.rest);
        self.rest = &self.rest[len..];
        std::mem::replace(&mut self.next, token)
    }

    fn skip_blanks(&mut self) {
        loop {
            let len = match self.rest.as_bytes() {
                [b' ' | b'\t' | b'\r' | b'\x0c', ..] => 1,
                [b'\n', ..] => {
                    self.line += 1;
                    1
                }
                [b'/', b'/', ..] => self.rest.find('\n').unwrap_or(self.rest.len()),
                [b'/', b'*', ..] => {
                    // A comment that never ends is left to be met as two marks.
                    let Some(end) = self.rest[2..].find("*/") else {
                        return self.rest = &self.rest[..2];
                    };
                    self.line += self.rest[..2 + end].matches('\n').count() as u32;
                    end + 4
                }
                _ => return,
            };
            self.rest = &self.rest[len..];
        }
    }

    /// Takes the next token if it is this one.
    pub(super) fn skip(&mut self, token: Token<'_>) -> bool {
        let is_next = self.next == token;
        if is_next {
            self.take();
        }
        is_next
    }

    pub(super) fn skip_mark(&mut self, mark: char) -> bool {
        self.skip(Token::Mark(mark))
    }

    pub(super) fn expect(&mut self, mark: char) -> Result<(), Fault> {
        if self.skip_mark(mark) { Ok(()) } else { Err(self.wanted(&format!("`{mark}`"))) }
    }

    pub(super) fn name(&mut self) -> Result<&'s str, Fault> {
        let Token::Name(name) = self.next else { return Err(self.wanted("a name")) };
        self.take();
        Ok(name)
    }

    pub(super) fn dotted(&mut self) -> Option<&'s str> {
        let Token::Dotted(word) = self.next else { return None };
        self.take();
        Some(word)
    }

    /// Reads one item or more, with commas between them.
    pub(super) fn list<T>(
        &mut self,
        mut item: impl FnMut(&mut Self) -> Result<T, Fault>,
    ) -> Result<Vec<T>, Fault> {
        const MAX_ITEMS: usize = 1 << 16;
        let mut items = vec![item(self)?];
        while self.skip_mark(',') {
            if items.len() == MAX_ITEMS {
                return Err(self.fault(format!("a list has more than {MAX_ITEMS} items")));
            }
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// Passes all up to the `;` that ends a statement, and that too.
    pub(super) fn skip_statement(&mut self) -> Result<(), Fault> {
        while !matches!(self.next, Token::Mark(';') | Token::End) {
            self.take();
        }
        self.expect(';')
    }

    /// Passes a pair of braces, and shows `see` each token on the way.
    pub(super) fn skip_braces(&mut self, mut see: impl FnMut(Token<'s>)) -> Result<(), Fault> {
        let (line, mut depth) = (self.line, 1usize);
        self.expect('{')?;
        while depth > 0 {
            see(self.next);
            match self.take() {
                Token::Mark('{') => depth += 1,
                Token::Mark('}') => depth -= 1,
                Token::End => {
                    return Err(Fault {
                        line,
                        reason: "the file ends before this `{` does".into(),
                    });
                }
                _ => {}
            }
        }
        Ok(())
    }

    pub(super) fn fault(&self, reason: impl Into<String>) -> Fault {
        Fault { line: self.line, reason: reason.into() }
    }

    pub(super) fn wanted(&self, what: &str) -> Fault {
        self.fault(format!("expected {what}, and found {}", self.next))
    }
}

/// The token that `text` starts with, and its length.
fn first_token(text: &str) -> (Token<'_>, usize) {
    let bytes = text.as_bytes();
    let end_of_name = |mut at: usize| {
        while at < bytes.len() && is_in_name(bytes[at]) {
            at += 1;
        }
        at
    };
    match *bytes {
        [] => (Token::End, 0),
        [b'0'..=b'9', ..] => {
            let mut end = end_of_name(1);
            if bytes.get(end) == Some(&b'.') {
                end = end_of_name(end + 1);
            }
            let is_decimal = || bytes[..end - 1].iter().all(|&it| matches!(it, b'0'..=b'9' | b'.'));
            if matches!(bytes[end - 1..], [b'e' | b'E', b'+' | b'-', ..]) && is_decimal() {
                end = end_of_name(end + 1);
            }
            (Token::Number(&text[..end]), end)
        }
        [b'.', second, ..] if is_in_name(second) => {
            let mut end = end_of_name(1);
            while bytes[end..].starts_with(b"::") {
                end = end_of_name(end + 2);
            }
            (Token::Dotted(&text[1..end]), end)
        }
        [b'"', ..] => {
            let mut end = 1;
            while end < bytes.len() && !matches!(bytes[end], b'"' | b'\n') {
                end += if matches!(bytes[end..], [b'\\', b'"' | b'\\', ..]) { 2 } else { 1 };
            }
            match bytes.get(end) {
                Some(b'"') => (Token::Text(&text[1..end]), end + 1),
                _ => (Token::Mark('"'), end),
            }
        }
        [first, ..] if is_in_name(first) || first == b'%' => {
            let end = end_of_name(1);
            (Token::Name(&text[..end]), end)
        }
        _ => text.chars().next().map_or((Token::End, 0), |it| (Token::Mark(it), it.len_utf8())),
    }
}

impl fmt::Display for Token<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&match *self {
            Self::Name(text) | Self::Number(text) => quote(text),
            Self::Dotted(word) => quote(&format!(".{word}")),
            Self::Text(_) => "a string".into(),
            Self::Mark(mark) => format!("`{}`", mark.escape_debug()),
            Self::End => "the end of the file".into(),
        })
    }
}
