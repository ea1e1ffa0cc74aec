//! One launch: its blocks in order, on a thread of its own.
#![allow(unsafe_code)]

use std::sync::Arc;
use std::thread;

use offload_core::abi::HostShape;
use offload_core::abi::checked::{LIBRARY_SCRATCH, Object};
use offload_core::image::{Param, ParamKind};
use offload_core::{Error, ErrorKind, Launch};
use offload_host::__private::Failure;

use crate::detect::bug::Stop;
use crate::detect::memory::{Live, Memory, Region, Space};
use crate::detect::monitor::Monitor;
use crate::detect::order::Order;
use crate::program::LoadedKernel;
use crate::report::Reporter;
use crate::run::block::Block;
use crate::run::code::{Machine, Scratch};

/// Checked code is not optimised, and may be 1024 calls deep with 120 KiB of variables in each.
const STACK_BYTES: usize = 256 << 20;

pub(crate) struct Job {
    kernel: Arc<LoadedKernel>,
    shape: HostShape,
    arguments: Scratch,
    argument_bytes: u64,
    allocations: Live,
}

impl Job {
    /// # Safety
    ///
    /// The launch must be valid for the kernel, and its memory stay so until the job has run.
    pub(crate) unsafe fn new(
        kernel: Arc<LoadedKernel>,
        launch: &Launch<'_>,
        allocations: Live,
    ) -> Result<Self, Error> {
        let Launch { grid, block, dynamic_shared_bytes, arguments, .. } = *launch;
        let shape = HostShape { grid, block, dynamic_shared_bytes };
        let argument_bytes = arguments.len() as u64;
        let arguments = Scratch::copy_of(arguments).ok_or_else(|| out_of_memory(&kernel))?;
        Ok(Self { kernel, shape, arguments, argument_bytes, allocations })
    }

    /// Runs until the first bug or panic. It does not unwind.
    pub(crate) fn run(self) -> Result<(), Failure> {
        let kernel = self.kernel.clone();
        let failed = |why: &str| {
            let message = format!("cannot check kernel `{}`: {why}", kernel.info.name);
            Failure::Error(Error::new(ErrorKind::Backend, message))
        };
        let builder = thread::Builder::new().name("offload-checked".into()).stack_size(STACK_BYTES);
        let running = builder.spawn(move || self.blocks());
        let outcome = running.map_err(|error| failed(&error.to_string()))?.join();
        outcome
            .map_err(|_| failed("the checked device has a fault of its own, please report it"))?
    }

    fn slice(&self, index: usize, param: &Param) -> Region {
        let space = match param.kind {
            ParamKind::Slice => Space::ReadOnly,
            ParamKind::Slots => Space::Global,
            _ => return Region::NONE,
        };
        // SAFETY: the arguments are valid, so a slice is an address and a length.
        let [start, len] = [0, 8].map(|at| unsafe { self.arguments.word(param.offset + at) });
        let bytes = len.saturating_mul(param.ty.size as u64);
        Region::new(Object::Slice(index as u32), space, start, bytes)
    }

    /// The named pointers of an OpenMP region, each with its value.
    fn pointers(&self) -> Vec<(&str, u64)> {
        let info = &self.kernel.info;
        let is_pointer = |param: &&Param| param.ty.name == "void *" && !param.name.starts_with('_');
        let pointers = info.params.iter().filter(is_pointer).filter(|_| info.region.is_some());
        // SAFETY: a pointer has no padding.
        pointers.map(|param| (&*param.name, unsafe { self.arguments.word(param.offset) })).collect()
    }

    fn blocks(&self) -> Result<(), Failure> {
        let LoadedKernel { program, info, layout, code, .. } = &*self.kernel;
        let no_room = || Failure::Error(out_of_memory(&self.kernel));
        let dynamic_bytes = self.shape.dynamic_shared_bytes.into();
        let scratch = Scratch::new((layout.dynamic_shared_offset + dynamic_bytes) as usize);
        let scratch = scratch.ok_or_else(no_room)?;
        let in_shared = |object, offset: u64, bytes| {
            Region::new(object, Space::Shared, scratch.address() + offset, bytes)
        };
        let shared = (0..).zip(&layout.shared);
        let shared = shared.map(|(at, it)| {
            let region = in_shared(Object::Shared(at), it.offset, it.bytes);
            match it.name.as_deref() {
                Some(LIBRARY_SCRATCH) => Region { space: Space::LibraryScratch, ..region },
                _ => region,
            }
        });
        let slices = info.params.iter().enumerate().map(|(index, param)| self.slice(index, param));
        let memory = Memory {
            slices: &slices.collect::<Vec<_>>(),
            shared: &shared.collect::<Vec<_>>(),
            dynamic_shared: in_shared(
                Object::DynamicShared,
                layout.dynamic_shared_offset,
                dynamic_bytes,
            ),
            variables: &program.variables,
            arguments: Region::unnamed(
                Space::ReadOnly,
                self.arguments.address(),
                self.argument_bytes,
            ),
            allocations: &self.allocations,
            frame: Region::NONE,
            stack_top: 0,
            recent: Region::NONE,
        };
        // SAFETY: the promise made to `new`. The kernel keeps its program loaded.
        let machine = unsafe { Machine::new(*code, layout, self.shape, &self.arguments, &scratch) };
        let machine = machine.ok_or_else(no_room)?;
        let order = Order::new(machine.threads(), program.lanes, program.has_block_fences);
        let monitor = Monitor::new(&program.table.sites, &program.padded, memory, order);
        let mut block = Block::new(machine, monitor, program.lanes, &program.collectives);

        let count = self.shape.grid.iter().map(|&blocks| u64::from(blocks)).product();
        (0..count).try_for_each(|number| block.run(number)).map_err(|stop| match stop {
            Stop::Panic => Failure::Panic(block.machine.panic().into()),
            Stop::OutOfMemory => {
                // The error needs some memory too.
                drop(block);
                no_room()
            }
            Stop::Bug(bug) => {
                let pointers = self.pointers();
                let reporter = Reporter { kernel: &self.kernel, shape: self.shape, pointers };
                Failure::Error(reporter.finding(&bug).into())
            }
            Stop::ClockExhausted => {
                let name = &info.name;
                let message =
                    format!("cannot check kernel `{name}`: a block synchronises 2^32 times");
                Failure::Error(Error::new(ErrorKind::Unsupported, message))
            }
        })
    }
}

fn out_of_memory(kernel: &LoadedKernel) -> Error {
    let message = format!("cannot check kernel `{}`: the host is out of memory", kernel.info.name);
    Error::new(ErrorKind::OutOfMemory, message)
}
