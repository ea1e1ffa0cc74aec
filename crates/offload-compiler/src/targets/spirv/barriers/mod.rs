//! Making every thread reach every barrier.
//!
//! In the portable form, a thread that has returned or panicked counts as arrived. OpenCL leaves that undefined, and its
//! drivers then give wrong results with no error. There are two ways to keep such a thread going:
//!
//! - [`guards`] are for a kernel whose live threads all go from one barrier to the same next one. A thread that has ended
//!   follows them along the [`skeleton`], and skips all else.
//! - [`turns`] are for any kernel, and are also how lanes exchange values with no sub-groups. A thread that has ended idles
//!   in the one loop that holds the whole kernel.

mod decoy;
mod ends;
mod exchange;
mod guards;
pub(super) mod polls;
mod skeleton;
mod turns;
mod votes;

pub(super) use decoy::add as add_decoy;
pub(super) use guards::add as add_guards;
pub(super) use skeleton::Skeleton;
pub(super) use turns::take as take_turns;

use crate::error::Result;
use crate::ir::{edit, latches, reducible};
use crate::llvm::{Builder, Function, Module, Place, Value};
use crate::portable;

/// Leaves two ways out of a block at most, and one way into a loop and back to its start.
pub(super) fn prepare(module: &Module, entry: Function) -> Result<()> {
    module.run_on(entry, "lower-switch,unreachableblockelim")?;
    reducible::make(module, entry)?;
    latches::merge(module, entry);
    Ok(())
}

/// Gives each call a block of its own. They are in the order of their function.
fn isolate(module: &Module, calls: &[Value]) {
    for &call in calls.iter().rev() {
        edit::cut_before(module, call.next().expect("a terminator follows"));
        edit::cut_before(module, call);
    }
}

/// Adds a variable that is set as a function starts.
fn variable(module: &Module, function: Function, start: Value) -> Value {
    let b = Builder::before(module, function.entry().terminator());
    let variable = edit::variable(&b, start.ty());
    b.store(start, variable);
    variable
}

fn barrier(b: &Builder<'_>) {
    let function = b.module.declare(portable::SYNC, b.cx.void().function(&[]));
    b.call(function.add_attributes(Place::Function, &["convergent"]), &[]);
}
