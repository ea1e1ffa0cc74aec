//! A loaded entry, and its kernels.
#![allow(unsafe_code)]

use std::sync::Arc;
use std::{mem, ptr, slice};

use offload_core::abi::checked::{self, Action, Hooks, Object, Resume, Table};
use offload_core::image::KernelInfo;
use offload_core::{Address, Error, ErrorKind, Kernel, KernelAttributes, Program, Result};

use crate::detect::memory::{Region, Space};
use crate::run::code;

/// The most that one thread may keep between pauses.
const MAX_FRAME_BYTES: u64 = 4 << 20;

pub(crate) struct CheckedProgram(Arc<LoadedProgram>);

pub(crate) struct LoadedProgram {
    code: Box<dyn Program>,
    pub(crate) table: Table,
    /// One for each of the table's.
    pub(crate) variables: Vec<Region>,
    pub(crate) lanes: usize,
    pub(crate) has_block_fences: bool,
    /// See [`checked::COLLECTIVES`].
    pub(crate) collectives: Vec<u32>,
    /// See [`checked::PADDED`].
    pub(crate) padded: Vec<u32>,
}

fn pointer<T>(address: Address) -> *mut T {
    ptr::with_exposed_provenance_mut(address.0 as usize)
}

impl CheckedProgram {
    /// # Safety
    ///
    /// `code` must be a [checked entry](checked) that has just been loaded on the host.
    pub(crate) unsafe fn new(code: Box<dyn Program>, lanes: u32) -> Result<Self> {
        let (json, bytes) = code.global(checked::TABLE)?;
        // SAFETY: the symbol is that many bytes, which nothing writes.
        let table = Table::parse(unsafe { slice::from_raw_parts(pointer(json), bytes) })?;
        let (hooks, addresses) =
            (code.global(checked::HOOKS)?.0, code.global(checked::VARIABLES)?.0);
        // SAFETY: the ABI says what both symbols hold, and no kernel runs yet.
        let addresses = unsafe {
            pointer::<Hooks>(hooks).write(code::hooks(lanes));
            slice::from_raw_parts(pointer::<u64>(addresses), table.variables.len())
        };
        let variables = (0..).zip(&table.variables).zip(addresses).map(|((index, it), &start)| {
            let space = if it.is_writable { Space::Global } else { Space::ReadOnly };
            Region::new(Object::Variable(index), space, start, it.bytes)
        });
        let (variables, lanes) = (variables.collect(), lanes as usize);
        let has_block_fences = table.sites.iter().any(|site| site.action == Action::BlockFence);
        let [collectives, padded] = [checked::COLLECTIVES, checked::PADDED].map(|symbol| {
            code.global(symbol).map_or(Vec::new(), |(sites, bytes)| {
                // SAFETY: the symbol is that many bytes of aligned numbers, which nothing writes.
                unsafe { slice::from_raw_parts(pointer(sites), bytes / size_of::<u32>()) }.into()
            })
        });
        let program =
            LoadedProgram { code, table, variables, lanes, has_block_fences, collectives, padded };
        Ok(Self(Arc::new(program)))
    }
}

// SAFETY: a kernel or a variable is what the entry exports under the symbol.
unsafe impl Program for CheckedProgram {
    unsafe fn kernel(&self, info: &KernelInfo) -> Result<Box<dyn Kernel>> {
        let layout = self.0.table.kernels.iter().find(|kernel| kernel.symbol == info.symbol);
        let layout = layout.cloned().ok_or_else(|| {
            Error::new(ErrorKind::NotFound, format!("the program has no kernel {:?}", info.symbol))
        })?;
        if layout.frame_bytes > MAX_FRAME_BYTES {
            let message = format!(
                "a thread needs {} bytes for its variables, and the checked device allows \
                 {MAX_FRAME_BYTES}",
                layout.frame_bytes
            );
            return Err(Error::new(ErrorKind::Unsupported, message));
        }
        let address = pointer::<()>(self.global(&info.symbol)?.0);
        // SAFETY: the table says that the symbol is a kernel's.
        let code = unsafe { mem::transmute::<*mut (), Resume>(address) };
        let kernel = LoadedKernel { program: self.0.clone(), info: info.clone(), layout, code };
        Ok(Box::new(CheckedKernel(Arc::new(kernel))))
    }

    fn global(&self, symbol: &str) -> Result<(Address, usize)> {
        self.0.code.global(symbol)
    }
}

pub(crate) struct CheckedKernel(pub(crate) Arc<LoadedKernel>);

pub(crate) struct LoadedKernel {
    pub(crate) program: Arc<LoadedProgram>,
    pub(crate) info: KernelInfo,
    pub(crate) layout: checked::Kernel,
    pub(crate) code: Resume,
}

// SAFETY: checked code takes every block that the kernel ABI allows.
unsafe impl Kernel for CheckedKernel {
    fn attributes(&self) -> KernelAttributes {
        let mut attributes = KernelAttributes::default();
        // The table has the most of any target.
        attributes.shared_bytes =
            self.0.info.shared_bytes.min(self.0.layout.dynamic_shared_offset as usize);
        attributes.argument_bytes = Some(self.0.info.argument_bytes());
        attributes
    }
}
