//! The same launch through cudarc.

use cudarc::driver::{CudaContext, LaunchConfig, PushKernelArg};
use cudarc::nvrtc::Ptx;
use offload_benches::BLOCK;
use offload_core::image::NVPTX_TRIPLE;

use super::{Batch, Result, raw};
use crate::BATCH;

/// By default cudarc orders each buffer's uses across streams, as Offload does. Without that
/// tracking, which is `unsafe` to turn off, it only passes the arguments on.
pub(super) fn batch(ordinal: usize, is_tracked: bool) -> Result<Batch<'static>> {
    let context = CudaContext::new(ordinal)?;
    if !is_tracked {
        // SAFETY: the buffers stay on one stream.
        unsafe { context.disable_event_tracking() };
    }
    let (stream, (symbol, codes)) = (context.new_stream()?, raw::code(NVPTX_TRIPLE)?);
    let ptx = Ptx::from_src(str::from_utf8(codes.first().ok_or("the image has no PTX")?)?);
    let saxpy = context.load_module(ptx)?.load_function(&symbol)?;
    let (x, mut y) = (stream.alloc_zeros::<f32>(BLOCK)?, stream.alloc_zeros::<f32>(BLOCK)?);
    let shape =
        LaunchConfig { grid_dim: (1, 1, 1), block_dim: (BLOCK as u32, 1, 1), shared_mem_bytes: 0 };
    Ok(Box::new(move || {
        for _ in 0..BATCH {
            let mut launch = stream.launch_builder(&saxpy);
            launch.arg(&2f32).arg(&x).arg(&BLOCK).arg(&mut y).arg(&BLOCK);
            // The kernel cannot panic, so it needs no record to report in.
            launch.arg(&0u64).arg(&0u64).arg(&0u64).arg(&0u64);
            // SAFETY: the parameters are the kernel's.
            unsafe { launch.launch(shape) }?;
        }
        Ok(stream.synchronize()?)
    }))
}
