//! Writes Chrome's Trace Event Format as the spans come, so that memory does not grow with them.
//!
//! This is the format's array form, whose closing bracket is optional. The file only ever gets
//! whole events, so a process that is killed still leaves a trace.

use std::fs::{File, TryLockError};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::process;
use std::time::Duration;

use serde::Serialize;
use serde_json::json;

use super::span::{Activity, Span};

pub(super) struct TraceFile {
    path: PathBuf,
    file: BufWriter<File>,
    /// The latest event's text, after its separator.
    event: Vec<u8>,
}

#[derive(Serialize)]
struct CompleteEvent<'a> {
    name: &'a str,
    cat: &'a str,
    ph: &'a str,
    pid: u64,
    tid: u64,
    ts: f64,
    dur: f64,
    args: &'a Activity,
}

impl TraceFile {
    /// If another process is writing to `path`, as a parent may be, this one adds its id to the name.
    pub(super) fn create(path: &Path) -> io::Result<Self> {
        let mut file = File::options().write(true).create(true).truncate(false).open(path)?;
        if file.metadata()?.is_file() {
            if let Err(TryLockError::WouldBlock) = file.try_lock() {
                return Self::create(&path.with_added_extension(process::id().to_string()));
            }
            file.set_len(0)?;
        }
        file.write_all(b"[")?;
        Ok(Self { path: path.into(), file: BufWriter::new(file), event: Vec::new() })
    }

    pub(super) fn path(&self) -> &Path {
        &self.path
    }

    pub(super) fn name_device(&mut self, pid: u64, name: &str) -> io::Result<()> {
        self.write(&json!({"name": "process_name", "ph": "M", "pid": pid, "args": {"name": name}}))
    }

    pub(super) fn name_track(&mut self, pid: u64, tid: u64, name: &str) -> io::Result<()> {
        let args = json!({"name": name});
        self.write(&json!({"name": "thread_name", "ph": "M", "pid": pid, "tid": tid, "args": args}))
    }

    pub(super) fn add(&mut self, span: &Span) -> io::Result<()> {
        let microseconds = |time: Duration| time.as_nanos() as f64 / 1e3;
        let (ts, dur) = (microseconds(span.start), microseconds(span.length));
        let ((cat, name), pid, tid) = (span.activity.label(), span.device, span.track);
        self.write(&CompleteEvent { name, cat, ph: "X", pid, tid, ts, dur, args: &span.activity })
    }

    pub(super) fn finish(&mut self) -> io::Result<()> {
        self.file.write_all(b"\n]\n")?;
        self.file.flush()
    }

    fn write(&mut self, event: &impl Serialize) -> io::Result<()> {
        let separator: &[u8] = if self.event.is_empty() { b"\n" } else { b",\n" };
        separator.clone_into(&mut self.event);
        serde_json::to_writer(&mut self.event, event)?;
        self.file.write_all(&self.event)
    }
}
