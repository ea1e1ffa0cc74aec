//! The constructors and destructors of an image, which are kernels with reserved names.
#![allow(unsafe_code)]

use offload_core::image::{KernelInfo, KernelTable};
use offload_core::{Address, Kernel, KernelPanic, Launch, Program, Result};

use crate::device::context::Context;

/// A program whose destructors run when it is dropped, which its kernels and their work put off.
struct Constructed {
    context: &'static Context,
    program: Box<dyn Program>,
    table: KernelTable,
}

/// Runs a new program's constructors, and arranges for its destructors.
///
/// # Safety
///
/// `program` must be the device's, have this table, and be sound to construct and destroy.
pub(crate) unsafe fn start(
    context: &'static Context,
    program: Box<dyn Program>,
    table: &KernelTable,
) -> Result<Box<dyn Program>> {
    // SAFETY: the caller's promise.
    unsafe { run(context, &*program, table, KernelTable::CONSTRUCTORS) }?;
    Ok(match table.kernel(KernelTable::DESTRUCTORS) {
        Some(_) => Box::new(Constructed { context, program, table: table.clone() }),
        None => program,
    })
}

/// Runs a kernel as one thread if the table has it, and waits.
///
/// # Safety
///
/// As for [`start`].
unsafe fn run(
    context: &Context,
    program: &dyn Program,
    table: &KernelTable,
    name: &str,
) -> Result<()> {
    let Some(info) = table.kernel(name) else { return Ok(()) };
    // SAFETY: it is from the program's own table.
    let kernel = unsafe { program.kernel(info) }?;
    let queue = context.backend.queue()?;
    // SAFETY: it takes no arguments and one thread, and outlives the queue, which waits for it.
    let launched = unsafe { queue.launch(&*kernel, &Launch::new([1; 3], [1; 3], &[])) }?;
    queue.wait(launched)?;
    match queue.take_panic(launched)? {
        Some(record) => Err(KernelPanic::new(name, table, &record).into()),
        None => queue.take_error(launched).map_or(Ok(()), Err),
    }
}

// SAFETY: both are the wrapped program's answers.
unsafe impl Program for Constructed {
    unsafe fn kernel(&self, info: &KernelInfo) -> Result<Box<dyn Kernel>> {
        // SAFETY: the caller's promise.
        unsafe { self.program.kernel(info) }
    }

    fn global(&self, symbol: &str) -> Result<(Address, usize)> {
        self.program.global(symbol)
    }
}

impl Drop for Constructed {
    fn drop(&mut self) {
        // SAFETY: `start`'s caller promised so.
        let outcome =
            unsafe { run(self.context, &*self.program, &self.table, KernelTable::DESTRUCTORS) };
        if let Err(error) = outcome {
            tracing::warn!(%error, "a program's destructors failed");
        }
    }
}
