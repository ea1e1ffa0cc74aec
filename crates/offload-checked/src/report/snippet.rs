//! Laying out a report in the manner of rustc's diagnostics.

use std::fmt::Write;

use offload_core::abi::checked::{Line, Place, Table};

/// How many of the calls that lead to a place are named.
const MAX_CALLERS: usize = 4;

pub(crate) struct Diagnostic<'a> {
    table: &'a Table,
    headline: String,
    /// Places and what to say at each. The first is the main one.
    labels: Vec<(u32, String)>,
    footers: Vec<String>,
}

impl<'a> Diagnostic<'a> {
    pub(crate) fn new(table: &'a Table, headline: String) -> Self {
        Self { table, headline, labels: Vec::new(), footers: Vec::new() }
    }

    pub(crate) fn label(&mut self, place: u32, text: String) {
        self.labels.push((place, text));
    }

    pub(crate) fn note(&mut self, text: &str) {
        self.footers.push(format!("note: {text}"));
    }

    pub(crate) fn help(&mut self, text: &str) {
        self.footers.push(format!("help: {text}"));
    }

    fn place(&self, place: u32) -> (&'a Line, Place) {
        let place = self.table.places[place as usize];
        (&self.table.lines[place.line as usize], place)
    }

    /// `file:line:column`
    pub(crate) fn position(&self, place: u32) -> String {
        let (line, place) = self.place(place);
        format!("{}:{}:{}", line.file, line.number, place.column)
    }

    pub(crate) fn render(&self) -> String {
        let numbers = self.labels.iter().map(|label| self.place(label.0).0.number);
        let width = numbers.max().unwrap_or(0).to_string().len();
        let (margin, mut text) = (" ".repeat(width), self.headline.clone());
        for (index, (at, label)) in self.labels.iter().enumerate() {
            let (arrow, mark) = if index == 0 { ("-->", "^") } else { (":::", "-") };
            let (line, place) = self.place(*at);
            let _ = write!(text, "\n{margin}{arrow} {}\n{margin} |", self.position(*at));
            let mut underline = String::new();
            if let Some(source) = &line.text {
                let _ = write!(text, "\n{:width$} | {}", line.number, source.replace('\t', "    "));
                underline = mark_word(source, place.column, mark);
            }
            let _ = write!(text, "\n{margin} | {underline}{label}");
            let callers = std::iter::successors(place.caller, |&at| self.place(at).1.caller);
            for caller in callers.take(MAX_CALLERS) {
                let _ = write!(text, "\n{margin} = note: called from {}", self.position(caller));
            }
            let _ = write!(text, "\n{margin} |");
        }
        self.footers.iter().for_each(|footer| _ = write!(text, "\n{margin} = {footer}"));
        text
    }
}

/// Marks for the path or other character at a column, which counts bytes from 1, and then a space.
fn mark_word(source: &str, column: u32, mark: &str) -> String {
    let split = source.split_at_checked(column.saturating_sub(1) as usize);
    let (before, rest) = split.unwrap_or(("", source));
    let indent = before.replace('\t', "    ").chars().count();
    let word = rest.split(|c: char| !c.is_alphanumeric() && c != '_' && c != ':').next();
    let len = word.unwrap_or_default().trim_end_matches(':').chars().count();
    format!("{}{} ", " ".repeat(indent), mark.repeat(len.max(1)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn marks_line_up_after_tabs_and_accents() {
        assert_eq!(mark_word("\té.set(1)", 5, "^"), "      ^^^ ");
        assert_eq!(mark_word("*p = 1", 1, "-"), "- ");
        assert_eq!(mark_word("a", 9, "^"), "^ ");
    }

    #[test]
    fn a_line_that_could_not_be_read_keeps_its_label() {
        let table = Table {
            lines: vec![Line { file: "a.rs".into(), number: 10, text: None }],
            places: vec![Place { line: 0, column: 3, caller: None }],
            ..Table::default()
        };
        let mut diagnostic = Diagnostic::new(&table, "wrong".into());
        diagnostic.label(0, "here".into());
        diagnostic.help("mend it");
        let expected = "wrong\n  --> a.rs:10:3\n   |\n   | here\n   |\n   = help: mend it";
        assert_eq!(diagnostic.render(), expected);
    }
}
