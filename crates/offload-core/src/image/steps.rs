//! The value of a type with its own `Debug` or `Display`. A kernel runs that code, and records what it asks of its formatter.
//!
//! The record is bytes, in little-endian words. Each [`DebugStep`] is its place in the message's list, counted from 1, and then
//! any bytes of its own. The record ends at a 0, or at [`DebugStep::CUT`] if there was no room for the rest.

use serde::{Deserialize, Serialize};

use super::{Format, ValueType};

/// One thing that a formatter was asked to do.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum DebugStep {
    /// Fixed text.
    Text(String),
    /// A value, which follows in this many bytes.
    Value(ValueType, usize, Format),
    /// A string, which follows up to [`END_OF_STRING`](Self::END_OF_STRING).
    Str(Format),
    /// The start of something with fields: its name, its opening bracket, and whether each field has a line.
    Open(String, char, bool),
    /// The start of a field, whose name may be empty.
    Field(String),
    /// The end of what was opened last, and whether it has fields that it does not show.
    Close(bool),
}

impl DebugStep {
    /// Stands where the record ran out of room, even within a string. No step has this number or a greater one.
    pub const CUT: u8 = 0xfe;
    /// No string has this byte.
    pub const END_OF_STRING: u8 = 0xff;
}

struct Opened<'a> {
    name: &'a str,
    bracket: char,
    is_pretty: bool,
    fields: usize,
}

#[derive(Default)]
struct Writer<'a> {
    text: String,
    opened: Vec<Opened<'a>>,
}

/// What did not fit is shown as `…`.
pub(super) fn format(steps: &[DebugStep], words: &[u64]) -> String {
    let (bytes, mut writer) =
        (Vec::from_iter(words.iter().flat_map(|word| word.to_le_bytes())), Writer::default());
    let mut rest = &bytes[..];
    while let Some(&number @ 1..) = rest.split_off_first() {
        if steps
            .get(usize::from(number) - 1)
            .and_then(|step| writer.step(step, &mut rest))
            .is_none()
        {
            return writer.text + "…";
        }
    }
    writer.text
}

impl<'a> Writer<'a> {
    fn write(&mut self, text: &str) {
        for line in text.split_inclusive('\n') {
            if self.text.ends_with('\n') {
                self.text += &"    "
                    .repeat(self.opened.iter().filter(|it| it.is_pretty && it.fields > 0).count());
            }
            self.text += line;
        }
    }

    fn step(&mut self, step: &'a DebugStep, rest: &mut &[u8]) -> Option<()> {
        match step {
            DebugStep::Text(text) => self.write(text),
            DebugStep::Value(ty, size, format) => {
                let bits = rest
                    .split_off(..*size)?
                    .iter()
                    .rfold(0, |bits, &byte| bits << 8 | u128::from(byte));
                self.write(
                    &format.value(ty, &[bits as u64, (bits >> 64) as u64]).unwrap_or("_".into()),
                );
            }
            DebugStep::Str(format) => {
                let text =
                    rest.split_off(..rest.iter().position(|&byte| byte >= DebugStep::CUT)?)?;
                self.write(&format.string(&String::from_utf8_lossy(text)));
                rest.split_off_first().filter(|&&end| end == DebugStep::END_OF_STRING)?;
            }
            &DebugStep::Open(ref name, bracket, is_pretty) => {
                self.write(name);
                self.opened.push(Opened { name, bracket, is_pretty, fields: 0 });
            }
            DebugStep::Field(name) => {
                self.start_field()?;
                self.write(&if name.is_empty() { String::new() } else { format!("{name}: ") });
            }
            DebugStep::Close(hides_more) => self.close(*hides_more)?,
        }
        Some(())
    }

    fn start_field(&mut self) -> Option<()> {
        let own = self.opened.last()?;
        let is_struct = own.bracket == '{' && !own.name.is_empty();
        let before = match own.fields {
            0 if is_struct => " {".into(),
            0 => own.bracket.to_string(),
            _ => ",".into(),
        };
        let space = if own.fields > 0 || is_struct { " " } else { "" };
        let text = before + if own.is_pretty { "\n" } else { space };
        self.write(&text);
        self.opened.last_mut()?.fields += 1;
        Some(())
    }

    fn close(&mut self, hides_more: bool) -> Option<()> {
        if hides_more {
            let own = self.opened.last_mut()?;
            own.is_pretty &= own.fields > 0;
            self.start_field()?;
            self.write("..");
        }
        let Opened { name, bracket, is_pretty, fields } = self.opened.pop()?;
        let end = match bracket {
            '(' => ')',
            '[' => ']',
            _ => '}',
        };
        self.write(&match (fields, bracket) {
            (0, _) if bracket == '(' || !name.is_empty() => String::new(),
            (0, _) => format!("{bracket}{end}"),
            _ if is_pretty && hides_more => format!("\n{end}"),
            _ if is_pretty => format!(",\n{end}"),
            (1, '(') if name.is_empty() && !hides_more => ",)".into(),
            (_, '{') if !name.is_empty() => " }".into(),
            _ => end.into(),
        });
        Some(())
    }
}
