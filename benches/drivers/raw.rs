//! The driver's own launch call, with everything prepared beforehand.

use std::ffi::{CString, c_void};
use std::ptr::null_mut;

use offload::{MemoryKind, Queue};
use offload_benches::{BLOCK, saxpy};
use offload_core::abi::PanicRecord;
use offload_core::image::{AMDGPU_TRIPLE, Image, NVPTX_TRIPLE};
use offload_sys::{self as sys, Api, Common, Status};

use super::{Batch, Result};
use crate::BATCH;

/// The symbol of `saxpy`, and each piece of its image that is for a kind of GPU.
pub(super) fn code(triple: &str) -> Result<(String, Vec<&'static [u8]>)> {
    let image = Image::parse(saxpy().image())?;
    let symbol = image.table().kernel(saxpy().name()).ok_or("saxpy is not built")?.symbol.clone();
    let entries = image.entries().iter().filter(|entry| entry.triple == triple);
    Ok((symbol, entries.map(|entry| entry.code).collect()))
}

fn check(status: Status) -> Result<()> {
    if status == Status::SUCCESS {
        Ok(())
    } else {
        Err(format!("a raw call gave {status:?}").into())
    }
}

pub(super) fn batch(queue: &Queue) -> Result<Batch<'_>> {
    let (api, library, triple) = match &*queue.device().info().platform {
        "cuda" => (Api::Cuda, sys::cuda::library()?, NVPTX_TRIPLE),
        _ => (Api::Hip, sys::hip::library()?, AMDGPU_TRIPLE),
    };
    // SAFETY: it is the library that the runtime has loaded.
    let api = unsafe { Common::load(api, &|name| library.symbol(name)) }?;
    let (symbol, codes) = code(triple)?;
    let (symbol, mut kernel) = (CString::new(symbol)?, sys::Kernel::default());
    let queue = queue.device().queue()?;
    // SAFETY: the device is current. The code is aligned, ends in a NUL and is never freed.
    queue.with_raw([], |_| unsafe {
        let mut module = sys::Module::default();
        let loads = |code: &[u8]| {
            let words = vec![0u64; code.len() / 8 + 1].leak();
            bytemuck::cast_slice_mut(words)[..code.len()].copy_from_slice(code);
            check((api.module_load.call)(
                &mut module,
                words.as_ptr().cast(),
                0,
                null_mut(),
                null_mut(),
            ))
            .is_ok()
        };
        codes.into_iter().any(loads).then_some(()).ok_or("the driver takes no entry")?;
        check((api.module_kernel.call)(&mut kernel, module, symbol.as_ptr()))
    })??;

    let [x, y] = [queue.zeroed::<f32>(BLOCK)?, queue.zeroed(BLOCK)?];
    let record = queue.zeroed_in::<u8>(MemoryKind::Pinned, size_of::<PanicRecord>())?;
    Ok(Box::new(move || {
        let (x, y, record) = (x.as_ptr().addr(), y.as_ptr().addr(), record.as_ptr().addr());
        let values = [2f32.to_bits() as usize, x, BLOCK, y, BLOCK, record, 0, 0, 0];
        let mut params =
            values.each_ref().map(|value| (&raw const *value).cast::<c_void>().cast_mut());
        // SAFETY: the parameters are the kernel's, and the buffers outlive the wait.
        queue.with_raw([], |stream| unsafe {
            let (stream, launch) = (sys::Stream(stream.ok_or("no stream")?), api.launch.call);
            for _ in 0..BATCH {
                check(launch(
                    kernel,
                    1,
                    1,
                    1,
                    BLOCK as u32,
                    1,
                    1,
                    0,
                    stream,
                    params.as_mut_ptr(),
                    null_mut(),
                ))?;
            }
            check((api.stream_synchronize.call)(stream))
        })?
    }))
}
