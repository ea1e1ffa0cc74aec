//! A kernel that has been looked up, whatever its signature.

use std::mem::MaybeUninit;
use std::sync::Arc;

use offload_core::abi::MAX_ALIGN;
use offload_core::image::{KernelInfo, KernelTable};
use offload_core::{Error, ErrorKind, KernelAttributes, Launch, Result, Submission};

use crate::code::log::Log;
use crate::device::context::Context;
use crate::grid::{BlockRules, Shape};
use crate::memory::allocation::{Allocation, Held};
use crate::ordering::panics::Registry;
use crate::support::guard::Guarded;

/// The largest argument struct that every GPU driver takes.
const MAX_FOREIGN_ARGUMENT_BYTES: usize = 4096;

pub(crate) struct LoadedKernel {
    pub(crate) context: &'static Context,
    code: Arc<Guarded<Code>>,
    pub(crate) info: KernelInfo,
    pub(crate) attributes: KernelAttributes,
    pub(crate) rules: BlockRules,
    /// What every launch uses besides its arguments: variables, and the code if that can be unloaded.
    pub(crate) implicit: Vec<Held>,
    /// Where it prints, if it does. That is among the variables.
    pub(crate) log: Option<Log>,
}

struct Code {
    backend: Box<dyn offload_core::Kernel>,
    /// Identifies the kernel in a panic record.
    tag: u64,
    registry: &'static Registry,
}

impl LoadedKernel {
    pub(crate) fn new(
        context: &'static Context,
        backend: Box<dyn offload_core::Kernel>,
        info: KernelInfo,
        table: Arc<KernelTable>,
        globals: Vec<Held>,
    ) -> Self {
        let (mut attributes, registry) = (backend.attributes(), context.kernels);
        let declared = info.max_block_threads.unwrap_or(u32::MAX).max(1);
        attributes.max_block_threads = attributes.max_block_threads.min(declared);
        let tag = registry.add(info.name.clone(), table);
        let code = Arc::new(Guarded::disposed_by(&context.pool, Code { backend, tag, registry }));
        let KernelAttributes { max_block_threads: max_threads, shared_bytes, .. } = attributes;
        let rules = BlockRules { declared: info.block, max_threads, shared_bytes };
        Self { context, code, info, attributes, rules, implicit: globals, log: None }
    }

    /// Makes each launch keep the code loaded, and its `program` whole, until it is complete.
    pub(crate) fn track_launches(&mut self, program: impl Send + Sync + 'static) {
        let kept = Box::new((self.code.clone(), program));
        self.implicit.push(Allocation::keeping(self.context, kept));
    }

    #[inline]
    pub(crate) fn name(&self) -> &str {
        &self.info.name
    }

    #[inline]
    pub(crate) fn backend(&self) -> &dyn offload_core::Kernel {
        &*self.code.backend
    }

    #[inline]
    pub(crate) fn launch<'a>(&self, shape: Shape, arguments: &'a [MaybeUninit<u8>]) -> Launch<'a> {
        let mut launch = Launch::new(shape.grid, shape.block, arguments);
        (launch.dynamic_shared_bytes, launch.tag) = (shape.dynamic_shared_bytes, self.code.tag);
        launch
    }

    /// Submits a launch, and then the printing of what the kernel prints, if anything.
    ///
    /// # Safety
    ///
    /// As for the backend's launch. The result must be recorded for the implicit uses.
    #[inline]
    #[allow(unsafe_code)]
    pub(crate) unsafe fn submit(
        &self,
        queue: &dyn offload_core::Queue,
        shape: Shape,
        arguments: &[MaybeUninit<u8>],
    ) -> Result<Submission> {
        // SAFETY: the caller's promise.
        unsafe {
            let launched = queue.launch(self.backend(), &self.launch(shape, arguments))?;
            self.log.as_ref().map_or(Ok(launched), |log| log.drain(queue))
        }
    }

    /// Checks the size of an argument struct, which may have its tail padding.
    pub(crate) fn check_argument_bytes(&self, size: usize) -> Result<()> {
        let expected = match self.attributes.argument_bytes {
            Some(bytes) => {
                // A driver does not tell the alignment, which is at most the size.
                let unknown = bytes.next_power_of_two().min(MAX_ALIGN);
                let align = self.info.fields().map(|field| field.align).max().unwrap_or(unknown);
                bytes..=bytes.next_multiple_of(align.max(1))
            }
            None => 0..=MAX_FOREIGN_ARGUMENT_BYTES,
        };
        let is_taken = self.backend().takes_argument_bytes(size);
        if is_taken.map_err(|error| error.context(format_args!("`{}`", self.name())))?
            || expected.contains(&size)
        {
            return Ok(());
        }
        let takes = self
            .attributes
            .argument_bytes
            .map_or(format!("at most {}", expected.end()), |n| n.to_string());
        let message = format!("`{}` takes {takes} bytes of arguments, not {size}", self.name());
        Err(Error::new(ErrorKind::SignatureMismatch, message))
    }

    #[cold]
    pub(crate) fn explain(&self, error: Error) -> Error {
        error.context(format_args!("launching `{}`", self.name()))
    }
}

impl Drop for Code {
    fn drop(&mut self) {
        self.registry.note_unloaded(self.tag);
    }
}
