//! Programs: SPIR-V modules, and the code that a device has of them.
#![allow(unsafe_code)]

use std::collections::HashMap;
use std::sync::OnceLock;

use offload::unmanaged;
use offload_core::abi::ranged::Ranged;
use offload_core::image::Image;
use offload_core::sync::RwLock;
use offload_foreign::{Spirv, SpirvKernel};

use crate::abi::numbers::error::{INVALID_BINARY, PROGRAM_BUILD_FAILURE, PROGRAM_LINK_FAILURE};
use crate::abi::numbers::{build_info, program_info};
use crate::abi::structs::{Binary, Constant};
use crate::abi::{Handle, In, Object, Out, Shared, Unused};
use crate::answer::Answer;
use crate::compiler;
use crate::device::Context;
use crate::error::{Error, Result};

pub(crate) struct Program {
    pub(crate) context: Shared<Context>,
    modules: RwLock<Vec<Module>>,
    log: RwLock<String>,
    /// The modules as they are, which only an OpenCL driver takes.
    passed_on: OnceLock<Code>,
    compiled: OnceLock<Code>,
}

#[derive(Clone)]
struct Module {
    code: Vec<u8>,
    /// A fault is reported by the build, in its log.
    facts: std::result::Result<Spirv, String>,
}

/// What is loaded on the device.
pub(crate) struct Code {
    pub(crate) loaded: unmanaged::Program,
    /// By a kernel's name in its module. There are none if the driver has built it.
    pub(crate) ranges: HashMap<String, Ranged>,
}

impl Program {
    fn new(context: Shared<Context>, modules: Vec<Module>) -> Shared<Self> {
        let (log, passed_on, compiled) = Default::default();
        Object::new(Self { context, modules: RwLock::new(modules), log, passed_on, compiled })
    }

    pub(crate) fn kernel(&self, name: &str) -> Option<SpirvKernel> {
        self.modules
            .read()
            .iter()
            .find_map(|module| module.facts.as_ref().ok()?.kernels.get(name).cloned())
    }

    pub(crate) fn code(&self) -> Result<&Code> {
        self.passed_on
            .get()
            .or(self.compiled.get())
            .ok_or_else(|| Error::new("the program has not been built"))
    }

    /// Offload's own compiler also builds for a driver that has refused the modules, or for a launch that it cannot make.
    pub(crate) fn compiled(&self) -> Result<&Code> {
        if let Some(code) = self.compiled.get() {
            return Ok(code);
        }
        let (modules, device) = (self.modules.read().clone(), self.context.device.own);
        let modules = Vec::from_iter(modules.iter().map(|module| &*module.code));
        let (image, warnings) = compiler::build(device.info(), &modules).map_err(Error::Message)?;
        *self.log.write() += &warnings;
        let parsed = Image::parse(&image).map_err(Error::new)?;
        let names = parsed
            .table()
            .kernels
            .iter()
            .flat_map(|it| [(&it.name, it.range), (&it.symbol, it.range)]);
        let ranges = names.filter_map(|(name, range)| Some((name.clone(), range?))).collect();
        // SAFETY: the compiler has made it, and its kernels keep the program. SYCL orders the uses of variables.
        let loaded = unsafe { unmanaged::Program::load(device.runtime(), &image) }?;
        Ok(self.compiled.get_or_init(|| Code { loaded, ranges }))
    }

    fn build(&self) -> Result {
        let (modules, device) = (self.modules.read().clone(), self.context.device.own);
        modules
            .iter()
            .try_for_each(|module| module.facts.as_ref().map(drop).map_err(Error::new))?;
        if let ([module], "opencl") = (&modules[..], &*device.info().platform) {
            // SAFETY: the program vouches for its code, and the rest is as for an image.
            match unsafe { unmanaged::Program::load(device.runtime(), &module.code) } {
                Ok(loaded) => {
                    _ = self.passed_on.set(Code { loaded, ranges: HashMap::new() });
                    return Ok(());
                }
                Err(refusal) => {
                    *self.log.write() +=
                        &format!("{refusal}\nOffload's compiler builds the module instead.\n")
                }
            }
        }
        self.compiled().map(drop)
    }

    /// With this code, the runtime fetches the log for its exception.
    fn build_or(&self, code: u32) -> Result {
        self.build().map_err(|error| {
            *self.log.write() += &error.to_string();
            code.into()
        })
    }
}

/// A program may have code for several targets.
pub(crate) fn select(_device: Unused, binaries: In<Binary>, count: u32, to: Out<u32>) -> Result {
    // SAFETY: the count came with the list.
    let binaries = unsafe { binaries.slice(count as usize) }?;
    // SAFETY: a target is a string.
    let is_spirv =
        |binary: &Binary| unsafe { binary.target.text() }.is_ok_and(|target| target == "spir64");
    to.put(binaries.iter().position(is_spirv).ok_or(INVALID_BINARY)? as u32)
}

pub(crate) fn create(
    context: Handle<Context>,
    code: In<u8>,
    bytes: usize,
    _hints: Unused,
    to: Out<Handle<Program>>,
) -> Result {
    // SAFETY: the length came with the code.
    let code = unsafe { code.slice(bytes) }?;
    let module =
        Module { facts: Spirv::read(code).map_err(|error| error.to_string()), code: code.into() };
    to.put_with(|| Ok(Handle::give(Program::new(context.share()?, vec![module]))))
}

pub(crate) fn specialise(program: Handle<Program>, count: u32, constants: In<Constant>) -> Result {
    // SAFETY: the count came with the list.
    for constant in unsafe { constants.slice(count as usize) }? {
        // SAFETY: the size came with the value.
        let bytes = unsafe { constant.value.slice(constant.size) }?;
        let value = bytes.iter().rev().fold(0, |value, &byte| value << 8 | u64::from(byte));
        for Module { code, facts } in &mut *program.get()?.modules.write() {
            facts
                .iter()
                .filter_map(|facts| facts.constants.get(&constant.id))
                .for_each(|it| it.set(code, value));
        }
    }
    Ok(())
}

pub(crate) fn build(_context: Unused, program: Handle<Program>, _options: Unused) -> Result {
    program.get()?.build_or(PROGRAM_BUILD_FAILURE)
}

/// All the work is left to the link.
pub(crate) fn compile(_context: Unused, program: Handle<Program>, _options: Unused) -> Result {
    program.get().map(drop)
}

/// A link that fails still gives a program, for its log.
pub(crate) fn link(
    context: Handle<Context>,
    count: u32,
    programs: In<Handle<Program>>,
    _options: Unused,
    to: Out<Handle<Program>>,
) -> Result {
    let mut modules = Vec::new();
    // SAFETY: the count came with the list.
    for program in unsafe { programs.slice(count as usize) }? {
        modules.extend_from_slice(&program.get()?.modules.read());
    }
    let linked = Program::new(context.share()?, modules);
    to.put_with(|| Ok(Handle::give(linked.clone())))?;
    linked.build_or(PROGRAM_LINK_FAILURE)
}

pub(crate) fn info(handle: Handle<Program>, name: u32) -> Result<Answer> {
    let program = handle.get()?;
    let kernels = || {
        let modules = program.modules.read();
        Vec::from_iter(
            modules
                .iter()
                .flat_map(|module| &module.facts)
                .flat_map(|facts| facts.kernels.keys().cloned()),
        )
    };
    match name {
        program_info::REFERENCE_COUNT => Answer::of(handle.references()?),
        program_info::CONTEXT => Answer::of(program.context.address()),
        program_info::NUM_DEVICES => Answer::of(1u32),
        program_info::DEVICES => Answer::of(program.context.device.address()),
        program_info::NUM_KERNELS => Answer::of(kernels().len()),
        program_info::KERNEL_NAMES => Answer::text(&kernels().join(";")),
        _ => Answer::unsupported(),
    }
}

pub(crate) fn build_info(program: Handle<Program>, _device: Unused, name: u32) -> Result<Answer> {
    match name {
        build_info::OPTIONS => Answer::text(""),
        build_info::LOG => Answer::text(&program.get()?.log.read()),
        _ => Answer::unsupported(),
    }
}
