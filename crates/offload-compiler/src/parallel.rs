//! Running jobs on every core.

use std::num::NonZero;
use std::sync::Mutex;
use std::thread;

use crate::error::{Error, Result};

/// LLVM's passes recurse over large functions.
const STACK_BYTES: usize = 64 << 20;

/// Maps `jobs`, and gives the results in order. The error is the first, or all that kernels are refused for.
pub(crate) fn map<J: Sync, T: Send>(
    jobs: &[J],
    run: impl Fn(&J) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    let mut results: Vec<_> = jobs.iter().map(|_| None).collect();
    let waiting = Mutex::new(jobs.iter().zip(&mut results));
    let work = || {
        while let Some((job, result)) = waiting.lock().ok().and_then(|mut jobs| jobs.next()) {
            *result = Some(run(job));
        }
    };
    let cores = thread::available_parallelism().map_or(1, NonZero::get);
    thread::scope(|scope| {
        let spawn = |_| thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work);
        let workers: Vec<_> = (0..cores.min(jobs.len())).flat_map(spawn).collect();
        // A worker that panicked has said why, and leaves its job with no result.
        workers.into_iter().for_each(|worker| drop(worker.join()));
    });

    let (mut done, mut refusals) = (Vec::new(), Vec::new());
    for result in results {
        match result.unwrap_or(Err(Error::Internal("a compiler thread stopped early".into()))) {
            Ok(value) => done.push(value),
            Err(Error::Unsupported(why)) if refusals.contains(&why) => {}
            Err(Error::Unsupported(why)) => refusals.push(why),
            Err(error) if refusals.is_empty() => return Err(error),
            Err(_) => {}
        }
    }
    if refusals.is_empty() { Ok(done) } else { Err(Error::Unsupported(refusals.join("\n\n"))) }
}

/// Runs one job on a stack that is deep enough for LLVM.
pub(crate) fn on_deep_stack<T: Send>(run: impl Fn() -> Result<T> + Sync) -> Result<T> {
    Ok(map(&[()], |()| run())?.remove(0))
}
