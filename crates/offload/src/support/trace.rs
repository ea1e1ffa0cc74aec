//! What surrounds each public operation: a `tracing` span, the [guard](crate::support::guard), and a line on
//! standard error if `OFFLOAD_TRACE` asks for one.

use std::env;
use std::fmt::{Debug, Write as _};
use std::io::{self, Write as _};
use std::sync::LazyLock;
use std::time::Instant;

use offload_core::{Error, Result};

static PRINTING: LazyLock<bool> = LazyLock::new(|| {
    let setting = env::var_os("OFFLOAD_TRACE").unwrap_or_default();
    !["", "0", "false", "no", "off"].contains(&&*setting.to_string_lossy().trim().to_lowercase())
});

/// `operation!("name", [field = value], body)` runs a closure that returns a `Result`. The values are
/// evaluated only if they are wanted. All its arguments read as expressions, so rustfmt formats them.
macro_rules! operation {
    ($name:literal, [$($field:ident = $value:expr),* $(,)?], $body:expr $(,)?) => {
        match $crate::support::guard::check() {
            Err(error) => Err(error),
            Ok(()) => {
                let span = tracing::debug_span!(target: "offload", $name $(, $field = ?$value)*);
                let _entered = span.enter();
                let start = $crate::support::trace::start();
                let result: offload_core::Result<_> = $crate::support::trace::run($body);
                if let Some(start) = start {
                    let error = result.as_ref().err();
                    $crate::support::trace::print($name, &[$((stringify!($field), &$value)),*], error, start);
                }
                result
            }
        }
    };
}

pub(crate) use operation;

#[inline]
pub(crate) fn is_printing() -> bool {
    *PRINTING
}

#[inline]
pub(crate) fn start() -> Option<Instant> {
    PRINTING.then(Instant::now)
}

#[inline(always)]
pub(crate) fn run<T>(body: impl FnOnce() -> Result<T>) -> Result<T> {
    body()
}

#[cold]
pub(crate) fn print(
    name: &str,
    fields: &[(&str, &dyn Debug)],
    error: Option<&Error>,
    start: Instant,
) {
    let elapsed = start.elapsed();
    let fields: Vec<_> =
        fields.iter().map(|(field, value)| format!("{field}: {value:?}")).collect();
    let mut line = format!("offload: {name}({}) -> ", fields.join(", "));
    let _ = match error {
        None => writeln!(line, "ok in {elapsed:.1?}"),
        Some(error) => writeln!(line, "{:?} {:?}", error.kind(), error.to_string()),
    };
    let _ = io::stderr().write_all(line.as_bytes());
}
