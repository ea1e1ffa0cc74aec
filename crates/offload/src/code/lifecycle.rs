//! The constructors and destructors of an image, which are kernels with reserved names.
#![allow(unsafe_code)]

use std::ops::Deref;
use std::sync::Arc;

use offload_core::image::KernelTable;
use offload_core::{Kernel, KernelPanic, Launch, Program, Result};

use crate::code::log::Log;
use crate::device::context::Context;
use crate::support::guard::Guarded;

/// A program whose destructors run when it is dropped, which its kernels and their work put off.
pub(crate) struct Constructed {
    context: &'static Context,
    /// Unloading it may be put off. The destructors are not, so that the program's owner may release
    /// what they use.
    code: Guarded<Code>,
}

struct Code {
    destructors: Option<Reserved>,
    program: Box<dyn Program>,
}

impl Constructed {
    /// Runs a new program's constructors, and arranges for its destructors.
    ///
    /// # Safety
    ///
    /// `program` must be the device's, have this table if any, and be sound to construct and destroy.
    pub(crate) unsafe fn new(
        context: &'static Context,
        program: Box<dyn Program>,
        table: Option<&Arc<KernelTable>>,
    ) -> Result<Self> {
        // SAFETY: the caller's promise.
        let find = |name| unsafe { Reserved::find(context, &*program, table, name) };
        let destructors = find(KernelTable::DESTRUCTORS)?;
        if let Some(constructors) = find(KernelTable::CONSTRUCTORS)? {
            // SAFETY: the caller's promise.
            unsafe { constructors.run(context) }?;
        }
        let code = Guarded::disposed_by(&context.pool, Code { destructors, program });
        Ok(Self { context, code })
    }
}

impl Deref for Constructed {
    type Target = dyn Program;

    fn deref(&self) -> &Self::Target {
        &*self.code.program
    }
}

impl Drop for Constructed {
    fn drop(&mut self) {
        // SAFETY: `new`'s caller promised so, and whatever used the program has kept it until now.
        let outcome = unsafe {
            match &self.code.destructors {
                Some(destructors) => destructors.run(self.context),
                None => self.code.program.run_destructors(),
            }
        };
        if let Err(error) = outcome {
            tracing::warn!(%error, "a program's destructors failed");
        }
    }
}

/// A kernel with a reserved name.
struct Reserved {
    name: &'static str,
    kernel: Box<dyn Kernel>,
    log: Option<Log>,
    table: Arc<KernelTable>,
}

impl Reserved {
    /// # Safety
    ///
    /// `table` must be the program's.
    unsafe fn find(
        context: &Context,
        program: &dyn Program,
        table: Option<&Arc<KernelTable>>,
        name: &'static str,
    ) -> Result<Option<Self>> {
        let Some((table, info)) = table.and_then(|it| Some((it.clone(), it.kernel(name)?))) else {
            return Ok(None);
        };
        let log = Log::of(context, &table, info, |symbol| program.global(symbol))?;
        // SAFETY: the caller's promise.
        Ok(Some(Self { name, kernel: unsafe { program.kernel(info) }?, log, table }))
    }

    /// Runs it as one thread, and waits.
    ///
    /// # Safety
    ///
    /// It must be the device's, and be sound to run now.
    unsafe fn run(&self, context: &Context) -> Result<()> {
        let queue = context.backend.queue()?;
        // SAFETY: it takes no arguments and one thread, and outlives the queue, which waits for it.
        let launched = unsafe { queue.launch(&*self.kernel, &Launch::new([1; 3], [1; 3], &[])) }?;
        // SAFETY: no other kernel of the program runs meanwhile.
        let printed = self.log.as_ref().map(|log| unsafe { log.drain(&*queue) }).transpose()?;
        queue.wait(printed.unwrap_or(launched))?;
        match queue.take_panic(launched)? {
            Some(record) => Err(KernelPanic::new(self.name, &self.table, &record).into()),
            None => queue.take_error(launched).map_or(Ok(()), Err),
        }
    }
}
