//! Another compiler's SPIR-V. The whole module is built when it is loaded.

use std::collections::BTreeMap;
use std::sync::Arc;

use offload_core::image::KernelInfo;
use offload_core::{Error, ErrorKind, Kernel, Program, Result};
use offload_foreign::{Checked, Format, Package, Spirv, SpirvKernel, SpirvParameter};

use crate::arguments::{Signature, Source};
use crate::binary::Binary;
use crate::context::Context;
use crate::hardware::Hardware;
use crate::kernel::{self, ClKernel, Description};

pub(crate) struct ForeignProgram {
    binary: Arc<Binary>,
    kernels: BTreeMap<String, SpirvKernel>,
}

/// Gives `load` the first module that the device can run, once its structure is checked.
pub(crate) fn choose<T>(
    code: &[u8],
    hardware: &Hardware,
    load: impl FnOnce(&[u8], Spirv) -> Result<T>,
) -> Result<T> {
    let package = Package::open(code)?;
    let (modules, mut refusal) = (package.modules()?, None);
    for module in modules.iter().filter(|module| module.format() == Format::Spirv) {
        let Checked { image, spirv: Some(spirv), .. } = module.check()? else { continue };
        match check_needs(&spirv, hardware) {
            Ok(()) => return load(image, spirv),
            Err(error) => refusal.get_or_insert(error),
        };
    }
    let none_fits = || offload_foreign::none_fits(&modules, &hardware.info, "SPIR-V for OpenCL");
    Err(refusal.unwrap_or_else(none_fits))
}

fn check_needs(module: &Spirv, hardware: &Hardware) -> Result<()> {
    let ((major, minor), (our_major, our_minor), id) =
        (module.version, hardware.spirv, hardware.info.id());
    let message = if module.version > hardware.spirv {
        format!("the code is SPIR-V {major}.{minor}, and {id} takes up to {our_major}.{our_minor}")
    } else if module.has_doubles && !hardware.info.has_f64 {
        format!("the code uses `f64`, which {id} lacks")
    } else {
        return Ok(());
    };
    Err(Error::new(ErrorKind::IncompatibleImage, message))
}

impl ForeignProgram {
    /// # Safety
    ///
    /// The code's instructions must be valid.
    pub(crate) unsafe fn load(context: &Arc<Context>, code: &[u8]) -> Result<Self> {
        choose(code, &context.hardware, |code, Spirv { kernels, .. }| {
            // SAFETY: the structure is checked, and the caller vouches for the rest.
            Ok(Self { binary: Arc::new(unsafe { Binary::build(context, code) }?), kernels })
        })
    }

    fn prepare(&self, symbol: &str, found: &SpirvKernel) -> Result<ClKernel> {
        let parameters = found.parameters.as_deref().or_else(kernel::refuse)?;
        let block_threads = found.block.map(|block| block.into_iter().fold(1, u32::saturating_mul));
        let signature = signature(parameters, found.block);
        let description = Description {
            symbol,
            signature,
            block_threads,
            own_shared_bytes: None,
            declared_shared_bytes: 0,
        };
        description.check(&self.binary.context.hardware)?;
        // SAFETY: the signature has been read from the module.
        unsafe { ClKernel::new(self.binary.clone(), description) }
    }
}

/// The pointers to local memory divide the launch's dynamic shared memory.
fn signature(parameters: &[SpirvParameter], block: Option<[u32; 3]>) -> Signature {
    let start_of = |parameter: &SpirvParameter| match parameter {
        SpirvParameter::SharedAt(place) => Some(place.start),
        _ => None,
    };
    let source = |(index, parameter): (usize, &SpirvParameter)| match parameter {
        SpirvParameter::Address(place) => Source::Address { offset: place.start },
        SpirvParameter::Value(place) => Source::Bytes { offset: place.start, size: place.len() },
        _ => Source::SharedPart {
            start: start_of(parameter),
            end: parameters[index + 1..].iter().find_map(start_of),
        },
    };
    let sources = Vec::from_iter(parameters.iter().enumerate().map(source));
    let shared =
        sources.iter().filter(|source| matches!(source, Source::SharedPart { .. })).count();
    let struct_bytes =
        parameters.iter().rev().find_map(SpirvParameter::place).map_or(0, |it| it.end);
    let parameter_bytes = struct_bytes.next_multiple_of(8) + 8 * shared;
    Signature { sources, is_flat: false, block, struct_bytes, parameter_bytes, data: None }
}

// SAFETY: the driver finds kernels by their symbols.
unsafe impl Program for ForeignProgram {
    unsafe fn kernel(&self, info: &KernelInfo) -> Result<Box<dyn Kernel>> {
        let found =
            self.kernels.get(&info.symbol).ok_or_else(|| kernel::absent("kernel", &info.symbol))?;
        let blame = |error| kernel::blame(error, &info.name, &self.binary.context.hardware);
        Ok(Box::new(self.prepare(&info.symbol, found).map_err(blame)?))
    }
}
