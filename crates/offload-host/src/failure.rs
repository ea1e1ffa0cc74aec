//! Why a launch stopped.

use offload_core::Error;
use offload_core::abi::PanicRecord;

/// Why a launch stopped. A queue keeps the first until it is taken.
#[derive(Debug)]
#[non_exhaustive]
pub enum Failure {
    /// A thread panicked. The queue fills in the record's `state`, `submission` and `kernel`.
    Panic(Box<PanicRecord>),
    /// The device could not go on.
    Error(Error),
}

/// A launch's failure, as its stream keeps it.
pub(crate) struct Failed {
    pub(crate) submission: u64,
    pub(crate) tag: u64,
    pub(crate) failure: Failure,
}

impl Failed {
    pub(crate) fn is_panic(&self) -> bool {
        matches!(self.failure, Failure::Panic(_))
    }

    pub(crate) fn into_panic(self) -> Option<PanicRecord> {
        let Self { submission, tag: kernel, failure: Failure::Panic(record) } = self else {
            return None;
        };
        Some(PanicRecord { state: PanicRecord::READY, submission, kernel, ..*record })
    }

    pub(crate) fn into_error(self) -> Option<Error> {
        let Failure::Error(error) = self.failure else { return None };
        Some(error)
    }
}
