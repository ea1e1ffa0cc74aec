//! Launches.
#![allow(unsafe_code)]

use std::array;
use std::mem::MaybeUninit;

use offload::Grid;
use offload_core::abi::ranged::Range;
use offload_foreign::SpirvParameter;

use crate::abi::numbers::error::{
    INVALID_NULL_POINTER, INVALID_WORK_GROUP_SIZE, UNSUPPORTED_FEATURE,
};
use crate::abi::numbers::launch_property;
use crate::abi::structs::LaunchProperty;
use crate::abi::{Handle, In};
use crate::blocks;
use crate::error::{Error, Result};
use crate::kernel::{Arguments, Form, Kernel};
use crate::queue::Queue;

/// That of the widest vector.
const MAX_LOCAL_ALIGN: usize = 128;

#[expect(clippy::too_many_arguments, reason = "they are C's")]
pub(crate) fn launch(
    queue: &Queue,
    kernel: Handle<Kernel>,
    dimensions: u32,
    offset: In<usize>,
    size: In<usize>,
    work_group: In<usize>,
    count: u32,
    properties: In<LaunchProperty>,
) -> Result {
    // SAFETY: the count came with the list.
    if unsafe { properties.slice(count as usize) }?
        .iter()
        .any(|it| it.id != launch_property::IGNORE)
    {
        return Err(UNSUPPORTED_FEATURE.into());
    } else if !(1..=3).contains(&dimensions) {
        return Err(Error::new(format_args!(
            "a range has 1 to 3 dimensions, and not {dimensions}"
        )));
    }
    let along_axes = |numbers: In<usize>, beyond| {
        // SAFETY: there is a number for each dimension.
        let numbers = unsafe { numbers.slice(dimensions as usize) }.ok()?;
        Some(array::from_fn::<_, 3, _>(|axis| numbers.get(axis).copied().unwrap_or(beyond)))
    };
    let (offset, size) = (
        along_axes(offset, 0).unwrap_or_default(),
        along_axes(size, 1).ok_or(INVALID_NULL_POINTER)?,
    );
    if size.contains(&0) {
        return Ok(());
    }
    let kernel = kernel.get()?;
    let form = if offset == [0; 3] { &kernel.usual } else { kernel.with_range()? };
    let block = choose_block(kernel, form, size, along_axes(work_group, 1))?;
    let [x, y, z] = array::from_fn(|axis| size[axis].div_ceil(block[axis]));

    let mut arguments = kernel.arguments();
    let grid = Grid::new((x, y, z), <(_, _, _)>::from(block))
        .dynamic_shared_bytes(place_local_memory(kernel, &mut arguments)?);
    let range_at = arguments.bytes.len() - size_of::<Range>();
    let range = Range::new(offset.map(|it| it as u64), size.map(|it| it as u64), dimensions.into());
    // SAFETY: the struct ends in room for that.
    unsafe { arguments.bytes[range_at..].as_mut_ptr().cast::<Range>().write_unaligned(range) };
    let own_bytes = || {
        kernel.parameters.iter().rev().find_map(SpirvParameter::place).map_or(0, |place| place.end)
    };
    let bytes = if form.range.is_some() { arguments.bytes.len() } else { own_bytes() };
    // SAFETY: the struct has those bytes. The program vouches for its kernel, and memory that is freed outlasts the launch.
    Ok(unsafe {
        queue.runtime.launch_raw(&form.runtime, grid, arguments.bytes.as_ptr().cast(), bytes, [])
    }?)
}

/// A work-group is checked even if it is not used, so that a program fails here as it would elsewhere.
fn choose_block(
    kernel: &Kernel,
    form: &Form,
    size: [usize; 3],
    work_group: Option<[usize; 3]>,
) -> Result<[usize; 3]> {
    let (device, most) =
        (form.runtime.device().info(), form.runtime.attributes().max_block_threads as usize);
    let required = kernel.block.map(|block| block.map(|size| size as usize));
    let work_group = work_group.or(required);
    if let Some(block) = work_group {
        let divides = (0..3).all(|axis| size[axis].is_multiple_of(block[axis]));
        if !divides
            || block.iter().fold(1, |all: usize, &it| all.saturating_mul(it)) > most
            || required.is_some_and(|it| it != block)
        {
            return Err(INVALID_WORK_GROUP_SIZE.into());
        }
    }
    Ok(match (form.range.map_or(0, |range| range.free_axes), work_group) {
        (0, Some(block)) => block,
        // Its reports then speak of the program's own work-groups.
        (_, Some(block)) if device.platform == "checked" => block,
        (0, None) => blocks::dividing(device, most, size),
        (axes, _) => blocks::covering(device, most, size, axes),
    })
}

/// Gives each pointer to local memory its part of the dynamic shared memory, and says how much there is.
fn place_local_memory(kernel: &Kernel, arguments: &mut Arguments) -> Result<usize> {
    let mut end = 0usize;
    for (index, (parameter, bytes)) in
        kernel.parameters.iter().zip(&arguments.local_bytes).enumerate()
    {
        let bytes = bytes.ok_or_else(|| {
            Error::new(format_args!("argument {index} of kernel `{}` is not set", kernel.name))
        })?;
        if let SpirvParameter::SharedAt(place) = parameter {
            // The size of an array is a multiple of its elements' alignment.
            let align = 1 << (bytes | MAX_LOCAL_ALIGN).trailing_zeros();
            end = end.checked_next_multiple_of(align).unwrap_or(usize::MAX);
            arguments.bytes[place.clone()]
                .copy_from_slice(&(end as u32).to_ne_bytes().map(MaybeUninit::new));
        }
        end = end.saturating_add(bytes);
    }
    Ok(end)
}
