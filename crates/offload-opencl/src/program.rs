//! An image's entry: its variables, and the modules that are built when their kernels are looked up.

use std::sync::Arc;

use offload_core::abi::spirv::{self, Contents, Module, Need};
use offload_core::image::{Entry, Image, KernelInfo, SPIRV_TRIPLE};
use offload_core::{Address, DeviceInfo, Error, Kernel, MemoryKind, Program, Result};

use crate::arguments::Signature;
use crate::binary::Binary;
use crate::context::Context;
use crate::fma;
use crate::hardware::{Family, Hardware};
use crate::kernel::{self, ClKernel, Description};
use crate::memory::{Allocation, pointer};
use crate::stream::Stream;

pub(crate) struct OwnProgram {
    contents: Contents<'static>,
    /// There is none if it would have no bytes. Each kernel keeps it too.
    data: Option<Arc<Allocation>>,
    context: Arc<Context>,
}

pub(crate) fn choose<'a>(image: &Image<'a>, device: &DeviceInfo) -> Result<Entry<'a>> {
    let fits = |entry: &&Entry<'_>| entry.triple == SPIRV_TRIPLE && entry.arch == spirv::ARCH;
    image
        .entries()
        .iter()
        .find(fits)
        .copied()
        .ok_or_else(|| Error::incompatible_image(image, device))
}

impl OwnProgram {
    /// # Safety
    ///
    /// The image's entries must be well-formed code.
    pub(crate) unsafe fn load(context: &Arc<Context>, image: &Image<'_>) -> Result<Self> {
        context.check()?;
        let contents = Contents::parse(choose(image, &context.hardware.info)?.code)?.into_owned();
        let data = (contents.data.bytes > 0).then(|| place_data(context, &contents)).transpose()?;
        Ok(Self { contents, data: data.map(Arc::new), context: context.clone() })
    }

    /// # Safety
    ///
    /// `module` must be one of this program's, for the kernel that `info` describes.
    unsafe fn build(&self, info: &KernelInfo, module: &Module) -> Result<ClKernel> {
        let description = Description {
            symbol: &info.symbol,
            signature: Signature::own(info, module, self.data.clone()),
            block_threads: info.block.map(|block| block.iter().product()),
            own_shared_bytes: Some(info.shared_bytes),
            declared_shared_bytes: module.shared_bytes,
        };
        description.check(&self.context.hardware)?;
        let code = self.contents.bytes(&module.code);
        let adapted = (self.context.hardware.family == Family::IntelCpu)
            .then(|| fma::as_llvm_intrinsic(code))
            .flatten();
        // SAFETY: whoever loaded the image vouched for its code, whose parameters are as the ABI has them.
        unsafe {
            let binary = Binary::build(&self.context, adapted.as_deref().unwrap_or(code))?;
            ClKernel::new(Arc::new(binary), description)
        }
    }
}

fn place_data(context: &Arc<Context>, contents: &Contents<'_>) -> Result<Allocation> {
    let data = Allocation::new(context, MemoryKind::Device, contents.data.bytes)?;
    let (stream, bytes) = (Stream::new(context)?, contents.data_at(data.address.0));
    // SAFETY: both sides have that size, and the copy is waited for.
    unsafe { stream.copy(pointer(data.address), bytes.as_ptr().cast(), bytes.len()) }?;
    stream.finish().map(|()| data)
}

fn check_needs(module: &Module, hardware: &Hardware) -> Result<()> {
    let Some(lacking) = module.needs.iter().find(|&&need| !hardware.meets(need)) else {
        return Ok(());
    };
    kernel::refuse(match lacking {
        Need::Singles => "it uses `f32`, which this device cannot compute exactly",
        Need::Doubles => "it uses `f64`, which this device lacks",
        Need::WideAtomics => "it uses atomics of 64 bits, which this device lacks",
        Need::Lanes => "it uses lane operations, which this driver lacks or gets wrong",
        Need::IndependentGroups => {
            "its lane groups wait for each other, which on this device would hang"
        }
        _ => "it needs something that only a later release of Offload can check for",
    })
}

// SAFETY: a kernel is built from the module that the entry has for its symbol, and a variable is where the
// entry places it in the program's data.
unsafe impl Program for OwnProgram {
    unsafe fn kernel(&self, info: &KernelInfo) -> Result<Box<dyn Kernel>> {
        let hardware = &self.context.hardware;
        let found = self.contents.kernels.iter().find(|kernel| kernel.symbol == info.symbol);
        let found = found.ok_or_else(|| kernel::absent("kernel", &info.symbol))?;
        let mut outcome = kernel::refuse(found.refusal.as_deref().unwrap_or("it has no code"));
        // A later form may fit where an earlier one does not. The last asks the least, so its reason counts.
        for module in &found.modules {
            if let Err(error) = &outcome
                && error.driver().is_some()
            {
                tracing::warn!(target: "offload", kernel = info.name, %error, "trying a slower form of a kernel");
            }
            // SAFETY: the caller vouches for `info`.
            outcome =
                check_needs(module, hardware).and_then(|()| unsafe { self.build(info, module) });
            if outcome.is_ok() {
                break;
            }
        }
        Ok(Box::new(outcome.map_err(|error| kernel::blame(error, &info.name, hardware))?))
    }

    fn global(&self, symbol: &str) -> Result<(Address, usize)> {
        let mut variables = self.contents.data.variables.iter();
        let found = variables.find(|variable| variable.symbol.as_deref() == Some(symbol));
        let place = &found.ok_or_else(|| kernel::absent("variable", symbol))?.place;
        let start = self.data.as_ref().map_or(0, |data| data.address.0);
        Ok((Address(start + place.start as u64), place.len()))
    }
}
