//! Tracing slow vector code back to the source, for the image's report.
//!
//! Debug information is usually stripped before a kernel is cut and widened. So each instruction that may
//! earn a remark is first given its line as plain metadata, which its copies keep.

use std::path::Path;

use offload_core::image::{Remark, RemarkKind};

use crate::error::users_frame;
use crate::ir;
use crate::llvm::{Function, Op, Value};

const LINE: &str = "offload.line";

/// Marks a kernel's accesses, calls and divisions. Files under `root` are named from there.
pub(super) fn mark_lines(kernel: Function, root: Option<&Path>) {
    for instruction in kernel.instructions() {
        let op = instruction.op();
        if ir::address_of(instruction).is_none() && op != Op::Call && !op.is_division() {
            continue;
        }
        if let Some(frame) = users_frame(&instruction.frames()) {
            let path = Path::new(&frame.directory).join(&frame.file);
            let short = root.and_then(|root| path.strip_prefix(root).ok()?.to_str());
            // Each of Rust's packages has its own `src/lib.rs`.
            let whole = path.to_str().filter(|_| root.is_some_and(Path::is_absolute));
            let line = instruction.ty().context().i32(frame.line);
            instruction.set_metadata(LINE, Some(short.or(whole).unwrap_or(&frame.file)), &[line]);
        }
    }
}

/// Gives a new instruction the line of the one that it stands for.
pub(super) fn inherit_line(new: Value, old: Value) -> Value {
    if let Some((file, line)) = old.metadata(LINE) {
        new.set_metadata(LINE, Some(&file), &line);
    }
    new
}

/// A remark at the line of `place`.
pub(super) fn at(place: Option<Value>, kind: RemarkKind, detail: &str) -> Remark {
    let (file, line) = place.and_then(|place| place.metadata(LINE)).unwrap_or_default();
    let line = line.first().and_then(|line| line.as_unsigned()).unwrap_or(0);
    Remark::new(file, line as u32, kind, detail)
}

/// The remark for a load or a store of `bytes` at scattered addresses.
pub(super) fn scattered(access: Value, bytes: u64) -> Remark {
    let (kind, name) = match access.op() {
        Op::Load => (RemarkKind::Gather, "load"),
        _ => (RemarkKind::Scatter, "store"),
    };
    at(Some(access), kind, &format!("{bytes}-byte {name}"))
}

/// The remark for an instruction that runs in one lane after another, unless it seldom runs.
pub(super) fn scalar(instruction: Value) -> Option<Remark> {
    let detail = match instruction.callee() {
        Some(callee) if callee.has_attribute("cold") => return None,
        Some(callee) if callee.has_body() => {
            format!("call of `{}`", crate::symbols::path_of(callee))
        }
        _ if instruction.is_atomic() => "atomic operation".into(),
        _ if ir::address_of(instruction).is_some() => "access that has no vector form".into(),
        _ => "arithmetic that has no vector form".into(),
    };
    Some(at(Some(instruction), RemarkKind::Scalar, &detail))
}
