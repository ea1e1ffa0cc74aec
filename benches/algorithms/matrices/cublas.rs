//! `matmul` on an NVIDIA GPU, beside the machine's own cuBLAS. Both add in `f32`, and neither uses TF32.
#![allow(unsafe_code)]

use std::ffi::c_int;

use anyhow::{Result, ensure};
use cudarc::cublas::sys::{
    cublasComputeType_t, cublasGemmAlgo_t, cublasHandle_t, cublasOperation_t, cudaDataType,
};
use cudarc::cublas::{result as cublas, sys};
use half::f16;
use offload::{Access, Buffer, Device, Queue, Shaped};
use offload_algorithms::matmul::Factor;

use super::{Product, Shape, conclude, matrix};
use crate::race::race;

const SHAPES: [Shape; 4] = [
    Shape([1024, 1024, 1024], [false, false]),
    Shape([4096, 4096, 4096], [false, false]),
    Shape([4096, 4096, 4096], [false, true]),
    Shape([4096, 1536, 384], [false, true]),
];

/// Products for each wait, so that the wait is a small part of a sample.
const BATCH: u32 = 10;

pub(crate) fn beside_cublas() -> Result<()> {
    let queue = Device::best()?.queue()?;
    // SAFETY: it only tries to load the library.
    if queue.device().info().platform != "cuda" || !unsafe { sys::is_culib_present() } {
        println!(
            "`matmul` is not timed: it needs an NVIDIA GPU, and cuBLAS among the system's libraries"
        );
        return Ok(());
    }
    let handle = queue.with_raw([], |stream| {
        let handle = cublas::create_handle()?;
        // SAFETY: both are live, and the queue outlives the handle.
        unsafe { cublas::set_stream(handle, stream.expect("a GPU has streams").cast()) }
            .map(|()| handle)
    })??;
    println!("Billions of operations in a second, on {}", queue.device().info());
    println!("{:<31}{:>9}{:>9}{:>7}", "matmul", "offload", "cuBLAS", "ratio");
    let mut ratios = Vec::new();
    for shape in SHAPES {
        ratios.push(compare(
            &queue,
            handle,
            Product::new(&queue, shape, f32::from)?,
            cudaDataType::CUDA_R_32F,
        )?);
        ratios.push(compare(
            &queue,
            handle,
            Product::new(&queue, shape, f16::from)?,
            cudaDataType::CUDA_R_16F,
        )?);
    }
    // SAFETY: its work is complete, and nothing uses it again.
    queue.with_raw([], |_| unsafe { cublas::destroy_handle(handle) })??;
    conclude(&ratios, 0.8);
    Ok(())
}

fn compare<T: Factor<Sum = f32>>(
    queue: &Queue,
    handle: cublasHandle_t,
    mut ours: Product<T>,
    ty: cudaDataType,
) -> Result<f64> {
    let (shape, mut sums) = (ours.shape, matrix::<f32>(queue, ours.sums.shape())?);
    let time = |submit: &mut dyn FnMut() -> Result<()>| {
        let start = std::time::Instant::now();
        (0..BATCH).try_for_each(|_| submit())?;
        queue.sync()?;
        Ok(start.elapsed() / BATCH)
    };
    let [own] = race([&mut |_| time(&mut || Ok(ours.submit(queue)?))])?;
    let [other] = race([&mut |_| time(&mut || submit(queue, handle, &ours, ty, &mut sums))])?;
    ensure!(
        queue.download_shaped(&sums)? == queue.download_shaped(&ours.sums)?,
        "cuBLAS gives other sums"
    );
    let (bits, ratio) = (8 * size_of::<T>(), other / own);
    println!(
        "f{bits}  {:<26}{:>9.0}{:>9.0}{ratio:>7.2}",
        shape.name(),
        shape.rate(own),
        shape.rate(other)
    );
    Ok(ratio)
}

/// cuBLAS takes columns for rows, so it is given the factors in the other order.
fn submit<T: Factor>(
    queue: &Queue,
    handle: cublasHandle_t,
    Product { shape, factors: [a, b], .. }: &Product<T>,
    ty: cudaDataType,
    c: &mut Shaped<Buffer<f32>, 2>,
) -> Result<()> {
    use cublasOperation_t::{CUBLAS_OP_N, CUBLAS_OP_T};
    let [m, n, k] = shape.0.map(|size| size as c_int);
    let [of_a, of_b] = shape.1.map(|it| if it { CUBLAS_OP_T } else { CUBLAS_OP_N });
    let [a_width, b_width] = shape.stored().map(|[_, width]| width as c_int);
    let (at_a, at_b, at_c) =
        (a.flat().as_ptr().cast(), b.flat().as_ptr().cast(), c.flat_mut().as_ptr().cast());
    let [one, zero] = [&1f32, &0f32].map(|scale| std::ptr::from_ref(scale).cast());
    let (sums, how) =
        (cublasComputeType_t::CUBLAS_COMPUTE_32F, cublasGemmAlgo_t::CUBLAS_GEMM_DEFAULT);
    let of_c = cudaDataType::CUDA_R_32F;
    // SAFETY: the buffers have that shape and those types, and the handle has this queue's stream.
    let gemm = |_| unsafe {
        cublas::gemm_ex(
            handle, of_b, of_a, n, m, k, one, at_b, ty, b_width, at_a, ty, a_width, zero, at_c,
            of_c, n, sums, how,
        )
    };
    Ok(queue.with_raw(
        [Access::read(a.flat()), Access::read(b.flat()), Access::write(c.flat_mut())],
        gemm,
    )??)
}
