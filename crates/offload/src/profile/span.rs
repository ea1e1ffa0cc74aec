//! One piece of work, and when its device did it.

use std::time::Duration;

use serde::Serialize;

/// What a span's work was. Its fields are the span's arguments in the trace.
#[derive(Serialize)]
#[serde(untagged)]
pub(crate) enum Activity {
    Kernel {
        #[serde(skip)]
        name: String,
        grid: [u32; 3],
        block: [u32; 3],
    },
    Upload {
        bytes: usize,
    },
    Download {
        bytes: usize,
    },
    Copy {
        bytes: usize,
    },
    Fill {
        bytes: usize,
    },
    Replay {
        graph: u64,
        steps: usize,
    },
    HostFunction {},
    WithRaw {},
}

impl Activity {
    /// Its category and its name.
    pub(super) fn label(&self) -> (&'static str, &str) {
        match self {
            Self::Kernel { name, .. } => ("kernel", name),
            Self::Upload { .. } => ("copy", "upload"),
            Self::Download { .. } => ("copy", "download"),
            Self::Copy { .. } => ("copy", "copy"),
            Self::Fill { .. } => ("fill", "fill"),
            Self::Replay { .. } => ("graph", "graph replay"),
            Self::HostFunction {} => ("host", "host function"),
            Self::WithRaw {} => ("raw", "with_raw"),
        }
    }

    pub(super) fn encloses_others(&self) -> bool {
        matches!(self, Self::Replay { .. })
    }
}

pub(super) struct Span {
    pub(super) device: u64,
    pub(super) track: u64,
    pub(super) start: Duration,
    pub(super) length: Duration,
    pub(super) activity: Activity,
}
