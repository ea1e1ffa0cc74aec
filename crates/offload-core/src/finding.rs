//! What the checked device reports.

use std::fmt;

/// A bug that the checked device has found in a kernel. Its `Display` is the whole report.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Finding {
    /// What sort of bug it is.
    pub kind: FindingKind,
    /// The kernel's path, such as `quickstart::saxpy`.
    pub kernel: String,
    /// The thread that met the bug.
    pub thread: ThreadAt,
    /// The thread that it races with or waits for, if there is one and it has not returned.
    pub other: Option<ThreadAt>,
    /// The name of the parameter, global or shared variable, if the bug is in one that has a name.
    pub variable: Option<String>,
    /// The index in it, with nested arrays laid end to end. It may be out of bounds.
    pub element: Option<i64>,
    /// The text for people, in the manner of rustc's diagnostics.
    pub report: String,
}

impl Finding {
    /// A finding with one thread, no variable and an empty report.
    pub fn new(kind: FindingKind, kernel: impl Into<String>, thread: ThreadAt) -> Self {
        let (kernel, report) = (kernel.into(), String::new());
        Self { kind, kernel, thread, other: None, variable: None, element: None, report }
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.report)
    }
}

/// The class of a [`Finding`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum FindingKind {
    /// Two threads use the same memory in no order, one writes, and not both are atomic.
    DataRace,
    /// A thread reads shared memory that its block has not written.
    UnwrittenRead,
    /// Threads of one block wait at different barriers, or not all call a block-wide operation.
    DivergentBarrier,
    /// A lane operation waits for a lane that waits somewhere else.
    DivergentLanes,
    /// A shuffle reads a lane that is not taking part.
    AbsentLane,
    /// An access leaves the memory that its pointer came from, or is of no memory of the device.
    OutOfBounds,
    /// An access is not aligned for its type.
    Misaligned,
    /// A thread writes to a `&[T]` or to a constant.
    ReadOnlyWrite,
    /// A block repeats the same steps for ever.
    Livelock,
    /// A thread reaches code that it promised not to.
    Unreachable,
}

/// A thread, and where it is in the source.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct ThreadAt {
    /// The source file.
    pub file: String,
    /// The line, counted from 1.
    pub line: u32,
    /// The column, counted from 1.
    pub column: u32,
    /// The block's index in the grid, as x, y and z.
    pub block: [usize; 3],
    /// The thread's index in its block, as x, y and z.
    pub index: [usize; 3],
}
