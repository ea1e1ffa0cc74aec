//! Kernels, which hold their arguments between launches.
#![allow(unsafe_code)]

use std::mem::MaybeUninit;
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use offload::Untyped;
use offload_core::abi::ranged::{Range, Ranged};
use offload_foreign::SpirvParameter;

use crate::abi::numbers::error::INVALID_KERNEL_NAME;
use crate::abi::numbers::{group_info, kernel_info, sub_group_info};
use crate::abi::{Handle, In, Object, Out, Shared, Unused};
use crate::answer::Answer;
use crate::buffer::Buffer;
use crate::error::{Error, Result};
use crate::program::{Code, Program};

pub(crate) struct Kernel {
    program: Shared<Program>,
    pub(crate) name: String,
    pub(crate) parameters: Vec<SpirvParameter>,
    /// The work-group and the sub-group that it requires.
    pub(crate) block: Option<[u32; 3]>,
    sub_group: Option<u32>,
    pub(crate) usual: Form,
    with_range: OnceLock<Form>,
    arguments: Mutex<Arguments>,
}

/// A kernel in one of its program's codes.
pub(crate) struct Form {
    pub(crate) runtime: offload::Kernel<Untyped>,
    pub(crate) range: Option<Ranged>,
}

pub(crate) struct Arguments {
    /// The argument struct, with room at its end for a [`Range`].
    pub(crate) bytes: Vec<MaybeUninit<u8>>,
    /// For each parameter that has been set, the local memory that it needs.
    pub(crate) local_bytes: Vec<Option<usize>>,
}

impl Form {
    fn find(code: &Code, name: &str) -> Result<Self> {
        Ok(Self { runtime: code.loaded.kernel(name)?, range: code.ranges.get(name).copied() })
    }
}

impl Kernel {
    /// A form that takes a [`Range`], which on an OpenCL device may have to be built first.
    pub(crate) fn with_range(&self) -> Result<&Form> {
        if let Some(form) = self.usual.range.map(|_| &self.usual).or(self.with_range.get()) {
            return Ok(form);
        }
        let form = Form::find(self.program.compiled()?, &self.name)?;
        Ok(self.with_range.get_or_init(|| form))
    }

    /// It is held while a launch waits for room in its queue.
    pub(crate) fn arguments(&self) -> MutexGuard<'_, Arguments> {
        self.arguments.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn refuse(&self, index: u32, what: &str) -> Error {
        Error::new(format_args!(
            "kernel `{}` has no parameter {index} that takes {what}",
            self.name
        ))
    }

    fn set(&self, index: u32, value: &[MaybeUninit<u8>]) -> Result {
        match self.parameters.get(index as usize) {
            Some(SpirvParameter::Value(place) | SpirvParameter::Address(place))
                if place.len() == value.len() =>
            {
                let mut arguments = self.arguments();
                arguments.bytes[place.clone()].copy_from_slice(value);
                arguments.local_bytes[index as usize] = Some(0);
                Ok(())
            }
            _ => Err(self.refuse(index, &format!("{} bytes", value.len()))),
        }
    }
}

pub(crate) fn create(program: Handle<Program>, name: In<u8>, to: Out<Handle<Kernel>>) -> Result {
    // SAFETY: the name is a string.
    let (program, name) = (program.share()?, unsafe { name.text() }?);
    let found = program.kernel(&name).ok_or(INVALID_KERNEL_NAME)?;
    let parameters = found
        .parameters
        .map_err(|why| Error::new(format_args!("kernel `{name}` cannot be launched: {why}")))?;
    let own_bytes =
        parameters.iter().rev().find_map(SpirvParameter::place).map_or(0, |place| place.end);
    let bytes = vec![
        MaybeUninit::new(0);
        own_bytes.next_multiple_of(align_of::<Range>()) + size_of::<Range>()
    ];
    let kernel = Kernel {
        usual: Form::find(program.code()?, &name)?,
        with_range: OnceLock::new(),
        arguments: Mutex::new(Arguments { bytes, local_bytes: vec![None; parameters.len()] }),
        block: found.block,
        sub_group: found.sub_group,
        program,
        name,
        parameters,
    };
    to.put_with(|| Ok(Handle::give(Object::new(kernel))))
}

pub(crate) fn set_value(
    kernel: Handle<Kernel>,
    index: u32,
    bytes: usize,
    _hints: Unused,
    value: In<MaybeUninit<u8>>,
) -> Result {
    // SAFETY: the size came with the value.
    kernel.get()?.set(index, unsafe { value.slice(bytes) }?)
}

pub(crate) fn set_pointer(
    kernel: Handle<Kernel>,
    index: u32,
    _hints: Unused,
    address: usize,
) -> Result {
    kernel.get()?.set(index, &address.to_ne_bytes().map(MaybeUninit::new))
}

pub(crate) fn set_buffer(
    kernel: Handle<Kernel>,
    index: u32,
    hints: Unused,
    buffer: Handle<Buffer>,
) -> Result {
    set_pointer(kernel, index, hints, if buffer.is_null() { 0 } else { buffer.get()?.start })
}

pub(crate) fn set_local(
    kernel: Handle<Kernel>,
    index: u32,
    bytes: usize,
    _hints: Unused,
) -> Result {
    let kernel = kernel.get()?;
    let Some(SpirvParameter::Shared | SpirvParameter::SharedAt(_)) =
        kernel.parameters.get(index as usize)
    else {
        return Err(kernel.refuse(index, "local memory"));
    };
    kernel.arguments().local_bytes[index as usize] = Some(bytes);
    Ok(())
}

pub(crate) fn info(handle: Handle<Kernel>, name: u32) -> Result<Answer> {
    let kernel = handle.get()?;
    match name {
        kernel_info::FUNCTION_NAME => Answer::text(&kernel.name),
        kernel_info::NUM_ARGS => Answer::of(kernel.parameters.len() as u32),
        kernel_info::REFERENCE_COUNT => Answer::of(handle.references()?),
        kernel_info::CONTEXT => Answer::of(kernel.program.context.address()),
        kernel_info::PROGRAM => Answer::of(kernel.program.address()),
        kernel_info::ATTRIBUTES => Answer::text(""),
        _ => Answer::unsupported(),
    }
}

pub(crate) fn group_info(kernel: Handle<Kernel>, _device: Unused, name: u32) -> Result<Answer> {
    let kernel = kernel.get()?;
    let attributes = kernel.usual.runtime.attributes();
    match name {
        group_info::WORK_GROUP_SIZE => Answer::of(attributes.max_block_threads as usize),
        group_info::COMPILE_WORK_GROUP_SIZE => {
            Answer::of(kernel.block.unwrap_or_default().map(|size| size as usize))
        }
        group_info::LOCAL_MEM_SIZE => Answer::of(attributes.shared_bytes),
        group_info::PREFERRED_WORK_GROUP_SIZE_MULTIPLE => {
            Answer::of(kernel.usual.runtime.device().info().lanes as usize)
        }
        group_info::PRIVATE_MEM_SIZE => Answer::of(attributes.private_bytes.unwrap_or(0)),
        _ => Answer::unsupported(),
    }
}

pub(crate) fn sub_group_info(kernel: Handle<Kernel>, _device: Unused, name: u32) -> Result<Answer> {
    let kernel = kernel.get()?;
    // What an OpenCL driver has chosen is not known.
    let size = kernel
        .sub_group
        .or(kernel.usual.range.map(|range| range.sub_group))
        .filter(|&size| size > 0);
    match (name, size) {
        (sub_group_info::MAX_SUB_GROUP_SIZE, Some(size)) => Answer::of(size),
        (sub_group_info::MAX_NUM_SUB_GROUPS, Some(size)) => {
            Answer::of(kernel.usual.runtime.attributes().max_block_threads.div_ceil(size))
        }
        (sub_group_info::COMPILE_NUM_SUB_GROUPS, _) => Answer::of(0u32),
        (sub_group_info::SUB_GROUP_SIZE_INTEL, _) => Answer::of(kernel.sub_group.unwrap_or(0)),
        _ => Answer::unsupported(),
    }
}
