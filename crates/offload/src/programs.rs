//! The embedded images that a device has loaded. They stay loaded, and so do their kernels, which
//! is why a launch need not keep its kernel alive.
#![allow(unsafe_code)]

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::{Arc, Mutex};

use offload_core::abi::PanicRecord;
use offload_core::image::{Image, KernelInfo, KernelTable};
use offload_kernel::KernelDescriptor;

use crate::{Error, ErrorKind, KernelPanic, Result, layout, lock};

#[derive(Default)]
pub(crate) struct Programs {
    /// By the address of the image.
    programs: Mutex<HashMap<usize, Program>>,
    /// By tag. This lock is not held while a driver compiles.
    kernels: Mutex<Vec<Arc<LoadedKernel>>>,
}

struct Program {
    backend: Box<dyn offload_core::Program>,
    table: Arc<KernelTable>,
    kernels: HashMap<&'static str, Arc<LoadedKernel>>,
}

pub(crate) struct LoadedKernel {
    pub(crate) backend: Box<dyn offload_core::Kernel>,
    pub(crate) info: KernelInfo,
    pub(crate) max_block_threads: u32,
    /// Identifies the kernel in a panic record.
    pub(crate) tag: u64,
    table: Arc<KernelTable>,
}

impl Programs {
    /// Finds a kernel whose code takes the parameters that `descriptor` has.
    pub(crate) fn kernel<S>(
        &self,
        device: &dyn offload_core::Device,
        descriptor: &KernelDescriptor<S>,
    ) -> Result<Arc<LoadedKernel>> {
        let mut programs = lock(&self.programs);
        let program = match programs.entry(descriptor.image().as_ptr().addr()) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => new.insert(Program::load(device, descriptor)?),
        };
        let info = program.table.kernel(descriptor.name()).ok_or_else(|| {
            Error::new(ErrorKind::NotFound, "the package's image has no such kernel")
        })?;
        layout::check(descriptor.params(), descriptor.block(), info)?;
        if let Some(kernel) = program.kernels.get(descriptor.name()) {
            return Ok(kernel.clone());
        }

        // SAFETY: `info` is from the program's own table.
        let backend = unsafe { program.backend.kernel(info) }?;
        let mut kernels = lock(&self.kernels);
        let kernel = Arc::new(LoadedKernel {
            max_block_threads: backend.max_block_threads(),
            backend,
            info: info.clone(),
            tag: kernels.len() as u64,
            table: program.table.clone(),
        });
        kernels.push(kernel.clone());
        program.kernels.insert(descriptor.name(), kernel.clone());
        Ok(kernel)
    }

    /// The error for a panic of one of these kernels.
    #[cold]
    pub(crate) fn explain(&self, record: &PanicRecord) -> Error {
        match lock(&self.kernels).get(record.kernel as usize) {
            Some(kernel) => KernelPanic::new(&kernel.info.name, &kernel.table, record).into(),
            None => KernelPanic::new("<unknown>", &KernelTable::default(), record).into(),
        }
    }
}

impl Program {
    fn load<S>(device: &dyn offload_core::Device, of: &KernelDescriptor<S>) -> Result<Self> {
        if of.image().is_empty() {
            let message = "the package's build skipped its kernels, so it has no image";
            return Err(Error::new(ErrorKind::InvalidImage, message));
        }
        let image = Image::parse(of.image())?;
        // SAFETY: a descriptor's image was built by `offload-build`.
        let backend = unsafe { device.load(&image) }?;
        Ok(Self { backend, table: Arc::new(image.table().clone()), kernels: HashMap::new() })
    }
}
