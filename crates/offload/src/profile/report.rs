//! Takes each finished span to the trace file and to the summary.

use std::fmt;
use std::io::{self, Write};
use std::path::Path;

use super::span::Span;
use super::summary::Summary;
use super::trace_file::TraceFile;

pub(super) struct Report {
    /// There is none after an error.
    trace: Option<TraceFile>,
    summary: Summary,
}

impl Report {
    pub(super) fn new(path: &Path) -> Self {
        let trace = TraceFile::create(path).inspect_err(|error| say_unwritable(path, error));
        Self { trace: trace.ok(), summary: Summary::default() }
    }

    /// Must come before the track's first span. Each has a number and a name.
    pub(super) fn name_track(&mut self, device: (u64, &str), track: (u64, &str)) {
        if self.summary.add_device(device.0, device.1) {
            self.write(|trace| trace.name_device(device.0, device.1));
        }
        self.write(|trace| trace.name_track(device.0, track.0, track.1));
    }

    pub(super) fn add(&mut self, span: Span) {
        self.write(|trace| trace.add(&span));
        self.summary.add(&span);
    }

    /// Ends the trace and prints the summary, which ought to have had `submitted` spans.
    pub(super) fn finish(mut self, submitted: u64) {
        self.write(TraceFile::finish);
        let mut text = format!("profile, by each device's clock\n{}", self.summary);
        if let missing @ 1.. = submitted.saturating_sub(self.summary.spans()) {
            text += &format!("Left out, as unfinished or not timed: {missing}\n");
        }
        match &self.trace {
            Some(trace) => say(format_args!("{text}The trace is in {}", trace.path().display())),
            None => say(format_args!("{text}The trace could not be written")),
        }
    }

    fn write(&mut self, write: impl FnOnce(&mut TraceFile) -> io::Result<()>) {
        self.trace.take_if(|trace| {
            write(trace).inspect_err(|error| say_unwritable(trace.path(), error)).is_err()
        });
    }
}

fn say_unwritable(path: &Path, error: &io::Error) {
    say(format_args!("OFFLOAD_PROFILE: cannot write {}: {error}", path.display()));
}

/// Prints on standard error, in one piece and with no panic if that is closed.
pub(super) fn say(text: fmt::Arguments<'_>) {
    let _ = io::stderr().write_all(format!("offload: {text}\n").as_bytes());
}

#[cfg(test)]
mod tests {
    use std::fs;
    use std::time::Duration;

    use super::*;
    use crate::profile::Activity;

    #[test]
    fn names_stay_text() {
        const NAME: &str = "\"},{\\ \n\u{1b}[2J é";
        let file = tempfile::NamedTempFile::new().unwrap();
        let mut report = Report::new(file.path());
        report.name_track((1, NAME), (2, NAME));
        for length in [1, 3].map(Duration::from_millis) {
            let activity = Activity::Kernel { name: NAME.into(), grid: [1; 3], block: [1; 3] };
            report.add(Span { device: 1, track: 2, start: Duration::ZERO, length, activity });
        }
        report.write(TraceFile::finish);

        let trace: serde_json::Value = serde_json::from_slice(&fs::read(&file).unwrap()).unwrap();
        let names = [&trace[0]["args"]["name"], &trace[1]["args"]["name"], &trace[2]["name"]];
        assert_eq!(names, [NAME; 3]);
        let row = r#"         2     4.00ms     2.00ms     1.00ms     3.00ms  "},{\ \n\u{1b}[2J é"#;
        assert_eq!(report.summary.to_string().lines().nth(2), Some(row));
    }
}
