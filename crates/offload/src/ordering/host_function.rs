//! Makes a user's closure fit to hand to a backend, and keeps its panic for the next wait.

use std::any::Any;
use std::mem;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

use offload_core::sync::Mutex;
use offload_core::{Error, ErrorKind, HostFunction, Submission};

use crate::support::guard;

/// A queue's first host function to panic since the last was reported.
#[derive(Default)]
pub(crate) struct Failure {
    /// The submission before the function, and the error.
    first: Mutex<Option<(Submission, Error)>>,
    is_set: AtomicBool,
}

impl Failure {
    /// The submission before the function that panicked, if one did.
    #[inline]
    pub(crate) fn position(&self) -> Option<Submission> {
        if self.is_set.load(SeqCst) {
            self.first.lock().as_ref().map(|first| first.0)
        } else {
            None
        }
    }

    pub(crate) fn take(&self) -> Option<Error> {
        let mut first = self.first.lock();
        self.is_set.store(false, SeqCst);
        first.take().map(|(_, error)| error)
    }

    /// Wraps a function that is to be submitted after `previous`.
    pub(crate) fn wrap(
        self: &Arc<Self>,
        previous: Submission,
        function: HostFunction,
    ) -> HostFunction {
        let mut call = Call { function: Some(function), previous, failure: self.clone() };
        Box::new(move || call.finish(|function| function()))
    }
}

struct Call {
    function: Option<HostFunction>,
    previous: Submission,
    failure: Arc<Failure>,
}

impl Call {
    fn finish(&mut self, consume: fn(HostFunction)) {
        let Some(function) = self.function.take() else { return };
        let outcome =
            guard::call_back(|| panic::catch_unwind(AssertUnwindSafe(|| consume(function))));
        if let Err(payload) = outcome {
            let message = format!("a host function panicked: {}", describe(payload));
            let mut first = self.failure.first.lock();
            first.get_or_insert((self.previous, Error::new(ErrorKind::HostFunctionPanic, message)));
            self.failure.is_set.store(true, SeqCst);
        }
    }
}

/// A function that never runs still has its captures dropped, perhaps in a driver's callback.
impl Drop for Call {
    fn drop(&mut self) {
        self.finish(drop);
    }
}

fn describe(payload: Box<dyn Any + Send>) -> String {
    match payload.downcast::<String>().map_err(|other| other.downcast::<&str>()) {
        Ok(text) => *text,
        Err(Ok(text)) => (*text).into(),
        Err(Err(other)) => {
            // Its destructor might panic in turn.
            mem::forget(other);
            "the payload is not text".into()
        }
    }
}
