//! A safe launch beside OpenCL's own calls, on the same module in a queue of the same context.

use std::ffi::{CString, c_void};
use std::ptr::{NonNull, null, null_mut};
use std::time::{Duration, Instant};

use offload::{Buffer, Grid, Queue};
use offload_benches::{BLOCK, saxpy};
use offload_core::abi::spirv::{self, Contents, Extra};
use offload_core::image::SPIRV_TRIPLE;
use offload_sys::opencl::{self as cl, Addressing};

use super::{BUDGET, Result, raw};
use crate::BATCH;

/// The scale, and the start and length of each slice.
const OWN_PARAMETERS: u32 = 5;

/// What a program that is written for OpenCL holds.
struct Raw {
    api: cl::Functions,
    transfers: cl::Transfers,
    queue: cl::Queue,
    kernel: cl::Kernel,
    buffers: [Buffer<f32>; 2],
}

fn check(status: cl::Status) -> Result<()> {
    if status == cl::SUCCESS { Ok(()) } else { Err(format!("a raw call gave {status:?}").into()) }
}

impl Raw {
    /// `queue` lends its device's context.
    fn new(queue: &Queue) -> Result<Self> {
        let (library, (symbol, codes)) = (cl::library()?, raw::code(SPIRV_TRIPLE)?);
        let contents = Contents::parse(codes.first().ok_or("the image has no SPIR-V")?)?;
        let found = contents.kernels.iter().find(|kernel| kernel.symbol == symbol);
        let module = found.and_then(|kernel| kernel.modules.last()).ok_or("saxpy has no module")?;
        let (code, symbol) = (contents.bytes(&module.code).to_vec(), CString::new(symbol)?);
        let context = cl::Context(queue.device().raw_context()?.ok_or("there is no context")?);
        let buffers = [queue.upload(&[0.0; BLOCK])?, queue.upload(&[0.0; BLOCK])?];
        let (mut device, mut platform) = (cl::Device::default(), cl::Platform::default());
        // SAFETY: it is the loader that the runtime has opened, and the parameters are those of the ABI. The kernel
        // cannot panic, so it needs no record to report in.
        unsafe {
            let api = cl::Functions::load(&|name| library.symbol(name))?;
            let (to, none) = ((&raw mut device).cast(), null_mut());
            check((api.context_info.call)(context, cl::CONTEXT_DEVICES, 8, to, none))?;
            check((api.device_info.call)(
                device,
                cl::DEVICE_PLATFORM,
                8,
                (&raw mut platform).cast(),
                none,
            ))?;
            let extension = |name: &str| {
                NonNull::new((api.extension_function.call)(
                    platform,
                    CString::new(name).ok()?.as_ptr(),
                ))
            };
            let transfers = cl::Transfers::load(Addressing::Usm, &extension)
                .or_else(|_| cl::Transfers::load(Addressing::Svm, &|name| library.symbol(name)))?;
            let program = (api.program_from_spirv.call)(
                context,
                code.as_ptr().cast(),
                code.len(),
                null_mut(),
            );
            let options = c"-cl-std=CL3.0 -cl-fp32-correctly-rounded-divide-sqrt".as_ptr();
            check((api.program_build.call)(program, 1, &device, options, None, null_mut()))?;
            let kernel = (api.kernel_create.call)(program, symbol.as_ptr(), null_mut());
            let extras = Extra::ALL.iter().filter(|extra| !module.omits.contains(extra));
            let shape = spirv::shape([BLOCK as u32, 1, 1], 0);
            for (index, extra) in (OWN_PARAMETERS..).zip(extras) {
                check(match extra {
                    Extra::PanicRecord | Extra::Data => {
                        (transfers.set_address.call)(kernel, index, null())
                    }
                    Extra::DynamicShared => (api.set_argument.call)(
                        kernel,
                        index,
                        module.dynamic_shared_padding,
                        null(),
                    ),
                    // It reads none of the other numbers.
                    _ => (api.set_argument.call)(kernel, index, 8, (&raw const shape).cast()),
                })?;
            }
            let queue = (api.queue_create.call)(context, device, null(), null_mut());
            Ok(Self { api, transfers, queue, kernel, buffers })
        }
    }

    /// Sets the kernel's own arguments, and enqueues it.
    fn launch(&self, is_swapped: bool) -> Result<()> {
        let Self { api, transfers, queue, kernel, buffers } = self;
        let (scale, size) = (2f32, &BLOCK);
        // SAFETY: the parameters are the kernel's, and the buffers outlive each wait.
        unsafe {
            check((api.set_argument.call)(*kernel, 0, 4, (&raw const scale).cast()))?;
            for (index, buffer) in if is_swapped { [3, 1] } else { [1, 3] }.into_iter().zip(buffers)
            {
                check((transfers.set_address.call)(
                    *kernel,
                    index,
                    buffer.as_ptr().cast::<c_void>(),
                ))?;
                check((api.set_argument.call)(*kernel, index + 1, 8, (&raw const *size).cast()))?;
            }
            check((api.launch.call)(*queue, *kernel, 1, null(), size, size, 0, null(), null_mut()))
        }
    }

    fn wait(&self) -> Result<()> {
        // SAFETY: the queue is live.
        check(unsafe { (self.api.finish.call)(self.queue) })
    }
}

const WAYS: [&str; 4] = ["enqueue", "batch", "swapped", "sync"];

/// The time of one launch in each of the [`WAYS`]: in a batch without and with its wait, in a batch whose two
/// buffers change places each time, and with a wait of its own.
fn sample(
    mut launch: impl FnMut(bool) -> Result<()>,
    wait: impl Fn() -> Result<()>,
) -> Result<[Duration; 4]> {
    let start = Instant::now();
    (0..BATCH).try_for_each(|_| launch(false))?;
    let enqueued = start.elapsed();
    wait()?;
    let batch = start.elapsed();
    (0..BATCH).try_for_each(|turn| launch(turn % 2 == 0)).and_then(|()| wait())?;
    let swapped = start.elapsed();
    (0..BATCH).try_for_each(|_| launch(false).and_then(|()| wait()))?;
    Ok([enqueued, batch, swapped - batch, start.elapsed() - swapped]
        .map(|time| time / BATCH as u32))
}

pub(super) fn compare(queue: &Queue) -> Result<()> {
    let (raw, saxpy) = (Raw::new(queue)?, queue.device().kernel(saxpy)?);
    let (mut x, mut y) = (queue.zeroed(BLOCK)?, queue.zeroed(BLOCK)?);
    let mut launch = |is_swapped| {
        let (x, y) = if is_swapped { (&y, &mut x) } else { (&x, &mut y) };
        Ok(queue.launch(&saxpy, Grid::cover(BLOCK), (2.0, x, y))?)
    };
    // They take turns, so that noise and clock speed are the same for both.
    let (mut samples, deadline) = (Vec::new(), Instant::now() + BUDGET);
    while Instant::now() < deadline {
        samples.push([
            sample(|is_swapped| raw.launch(is_swapped), || raw.wait())?,
            sample(&mut launch, || Ok(queue.sync()?))?,
        ]);
    }
    for (way, name) in WAYS.into_iter().enumerate() {
        for (side, caller) in ["raw", "offload"].into_iter().enumerate() {
            let mut own = Vec::from_iter(samples.iter().map(|both| both[side][way].as_nanos()));
            own.sort();
            println!("opencl_{name}_{caller} {} {}", own[own.len() / 2], own[0]);
        }
        // The driver's threads make whole rounds faster or slower, so each is compared within itself.
        let mut ratios =
            Vec::from_iter(samples.iter().map(|[raw, ours]| ours[way].div_duration_f64(raw[way])));
        ratios.sort_by(f64::total_cmp);
        eprintln!(
            "{name}: Offload's launch beside the raw one is a ratio of {:.2}",
            ratios[ratios.len() / 2]
        );
    }
    Ok(())
}
