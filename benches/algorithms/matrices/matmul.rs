//! `matmul` of `f32` on the host, beside OpenBLAS and faer. `BENCH_OPENBLAS` names the library of `scipy-openblas32`.
#![allow(unsafe_code)]

use std::ffi::c_int;
use std::time::Duration;

use anyhow::{Result, ensure};
use libloading::Library;
use offload::Device;

use super::{HOW_TO_COMPARE, Product, Shape, conclude};
use crate::race::{natively, race, timed};

const PLAIN: [bool; 2] = [false, false];

const SHAPES: [Shape; 18] = [
    Shape([32, 32, 32], PLAIN),
    Shape([64, 64, 64], PLAIN),
    Shape([128, 128, 128], PLAIN),
    Shape([256, 256, 256], PLAIN),
    Shape([512, 512, 512], PLAIN),
    Shape([1000, 1000, 1000], PLAIN),
    Shape([1024, 1024, 1024], [false, true]),
    Shape([1024, 1024, 1024], [true, false]),
    Shape([2048, 2048, 2048], PLAIN),
    Shape([128, 1536, 384], [false, true]),
    Shape([16, 1536, 384], [false, true]),
    Shape([4096, 64, 1024], PLAIN),
    Shape([64, 4096, 1024], PLAIN),
    Shape([2048, 2048, 32], PLAIN),
    Shape([64, 64, 16384], PLAIN),
    Shape([2048, 8, 2048], PLAIN),
    Shape([2048, 1, 2048], PLAIN),
    Shape([1, 2048, 2048], PLAIN),
];

/// `cblas_sgemm`.
#[rustfmt::skip]
type Sgemm = unsafe extern "C" fn(
    c_int, c_int, c_int, c_int, c_int, c_int, f32, *const f32, c_int, *const f32, c_int, f32, *mut f32, c_int,
);

pub(crate) fn beside_blas() -> Result<()> {
    let queue = Device::host()?.queue()?;
    let sgemm = open_blas(queue.device().info().compute_units)?;
    println!("Billions of operations in a second, on {}", queue.device().info());
    println!("{:<26}{:>9}{:>9}{:>9}{:>7}", "matmul", "offload", "OpenBLAS", "faer", "ratio");
    let mut ratios = Vec::new();
    for shape in SHAPES {
        let mut ours = Product::new(&queue, shape, f32::from)?;
        let [a, b] =
            shape.factors().map(|values| Vec::from_iter(values.into_iter().map(f32::from)));
        let mut results = [(); 3].map(|()| vec![0.0; ours.sums.len()]);
        let [of_blas, of_one, of_all] = &mut results;
        let [own, one, all] = race([
            &mut |_| timed(|| ours.submit(&queue).and_then(|()| queue.sync())),
            &mut |_| natively(|| with_faer(shape, [&a, &b], of_one, false)),
            &mut |_| natively(|| with_faer(shape, [&a, &b], of_all, true)),
        ])?;
        let expected = queue.download_shaped(&ours.sums)?;
        let faer = HAS_FAER.then_some(one.min(all));
        ensure!(!HAS_FAER || *of_one == expected && *of_all == expected, "faer gives other sums");

        // Its threads spin for a while after each call, so it has a race of its own.
        let mut blas = None;
        if let Some(sgemm) = sgemm {
            blas =
                Some(race([&mut |_| natively(|| with_blas(sgemm, shape, [&a, &b], of_blas))])?[0]);
            ensure!(*of_blas == expected, "OpenBLAS gives other sums");
            std::thread::sleep(Duration::from_millis(200));
        }
        let ratio = blas.zip(faer).map(|(blas, faer)| blas.min(faer) / own);
        let [own, blas, faer] = [Some(own), blas, faer]
            .map(|it| it.map_or("-".into(), |it| format!("{:.0}", shape.rate(it))));
        let shown = ratio.map_or("-".into(), |ratio| format!("{ratio:.2}"));
        println!("{:<26}{own:>9}{blas:>9}{faer:>9}{shown:>7}", shape.name());
        ratios.extend(ratio);
    }
    if ratios.is_empty() {
        println!("{HOW_TO_COMPARE}");
        return Ok(());
    }
    conclude(&ratios, 0.9);
    Ok(())
}

fn open_blas(threads: u32) -> Result<Option<Sgemm>> {
    let Some(path) = std::env::var_os("BENCH_OPENBLAS") else { return Ok(None) };
    // SAFETY: the user says that it is OpenBLAS with 32-bit integers, which has these. It stays loaded.
    unsafe {
        let library = Box::leak(Box::new(Library::new(&path)?));
        library.get::<unsafe extern "C" fn(c_int)>("scipy_openblas_set_num_threads")?(
            threads.try_into()?,
        );
        Ok(Some(*library.get::<Sgemm>("scipy_cblas_sgemm")?))
    }
}

fn with_blas(sgemm: Sgemm, shape: Shape, [a, b]: [&[f32]; 2], c: &mut [f32]) {
    const ROW_MAJOR: c_int = 101;
    const AS_IT_IS: c_int = 111;
    const TRANSPOSED: c_int = 112;
    let [m, n, k] = shape.0.map(|size| size as c_int);
    let [of_a, of_b] = shape.1.map(|it| if it { TRANSPOSED } else { AS_IT_IS });
    let [a_width, b_width] = shape.stored().map(|[_, width]| width as c_int);
    // SAFETY: the three slices have that shape.
    unsafe {
        sgemm(
            ROW_MAJOR,
            of_a,
            of_b,
            m,
            n,
            k,
            1.0,
            a.as_ptr(),
            a_width,
            b.as_ptr(),
            b_width,
            0.0,
            c.as_mut_ptr(),
            n,
        )
    }
}

const HAS_FAER: bool = cfg!(feature = "matrix-peers");

#[cfg(all(feature = "matrix-peers", not(offload_device)))]
fn with_faer(shape: Shape, factors: [&[f32]; 2], c: &mut [f32], is_parallel: bool) {
    use faer::{Accum, MatMut, MatRef, Par};
    let [a, b] = [0, 1].map(|side| {
        let [rows, columns] = shape.stored()[side];
        let stored = MatRef::from_row_major_slice(factors[side], rows, columns);
        if shape.1[side] { stored.transpose() } else { stored }
    });
    let c = MatMut::from_row_major_slice_mut(c, shape.0[0], shape.0[1]);
    faer::linalg::matmul::matmul(
        c,
        Accum::Replace,
        a,
        b,
        1.0,
        if is_parallel { Par::rayon(0) } else { Par::Seq },
    );
}

#[cfg(not(all(feature = "matrix-peers", not(offload_device))))]
fn with_faer(_: Shape, _: [&[f32]; 2], _: &mut [f32], _: bool) {}
