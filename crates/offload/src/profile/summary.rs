//! The totals for each kernel, and each other sort of work, on each device.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fmt;
use std::time::Duration;

use super::span::Span;

#[derive(Default)]
pub(super) struct Summary {
    /// Each device's name and rows, by its number.
    devices: BTreeMap<u64, (String, Rows)>,
}

/// By category and name.
type Rows = BTreeMap<(&'static str, String), Row>;

struct Row {
    calls: u64,
    total: Duration,
    least: Duration,
    most: Duration,
}

impl Summary {
    /// Says whether the device is new.
    pub(super) fn add_device(&mut self, number: u64, name: &str) -> bool {
        let is_new = !self.devices.contains_key(&number);
        self.devices.entry(number).or_insert_with(|| (name.into(), Rows::new()));
        is_new
    }

    pub(super) fn add(&mut self, span: &Span) {
        let ((category, name), length) = (span.activity.label(), span.length);
        let (_, rows) = self.devices.entry(span.device).or_default();
        let first = Row { calls: 0, total: Duration::ZERO, least: length, most: length };
        let row = rows.entry((category, name.into())).or_insert(first);
        (row.calls, row.total) = (row.calls + 1, row.total + length);
        (row.least, row.most) = (row.least.min(length), row.most.max(length));
    }

    pub(super) fn spans(&self) -> u64 {
        self.devices.values().flat_map(|(_, rows)| rows.values()).map(|row| row.calls).sum()
    }
}

/// A table for each device, with the largest total first.
impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (device, rows) in self.devices.values() {
            writeln!(f, "{}", one_line(device))?;
            writeln!(f, "     calls      total       mean      least       most")?;
            let mut rows = Vec::from_iter(rows);
            rows.sort_by_key(|(_, row)| Reverse(row.total));
            for ((category, name), &Row { calls, total, least, most }) in rows {
                let mean = total.div_f64(calls as f64);
                write!(f, "{calls:>10} {total:>10.2?} {mean:>10.2?} {least:>10.2?} {most:>10.2?}")?;
                match *category {
                    "kernel" => writeln!(f, "  {}", one_line(name))?,
                    _ => writeln!(f, "  [{name}]")?,
                }
            }
        }
        Ok(())
    }
}

/// Escapes what a terminal would act on.
fn one_line(name: &str) -> String {
    let show = |c: char| if c.is_control() { c.escape_debug().to_string() } else { c.into() };
    name.chars().map(show).collect()
}
