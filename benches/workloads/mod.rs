//! Each workload's size, inputs, launch and scalar reference.

mod arrays;
mod data;
mod images;
pub(crate) mod scale;
mod suite;

use offload::{Grid, Queue};
use offload_benches::{self as kernels, BLOCK};

pub(crate) use data::Failure;
use data::{check, exactly, hash, product, units};
use suite::{held_out, llm, polybench, rodinia, shoc};

/// Queues one more launch, on the same buffers.
pub(crate) type Launch = Box<dyn FnMut(&Queue) -> offload::Result<()>>;

type Prepared = Result<Launch, Failure>;

pub(crate) struct Workload {
    pub(crate) name: &'static str,
    /// Uploads inputs of the given size, launches once and checks the whole output.
    pub(crate) prepare: fn(&Queue, usize) -> Prepared,
    pub(crate) size: usize,
    /// A size that a debug build checks quickly, if possible not in whole blocks.
    pub(crate) small: usize,
    /// Launches per wait.
    pub(crate) batch: usize,
}

pub(crate) const WORKLOADS: &[Workload] = &[
    workload("launch_sync", empty, 1, 1),
    Workload { batch: 1000, ..workload("launch_batch", empty, 1, 1) },
    workload("saxpy", saxpy, 1 << 24, 768),
    workload("saxpy_small", saxpy, 1 << 14, 768),
    workload("reduce", reduce, 1 << 24, 768),
    workload("matmul", matmul, 1024, 96),
    workload("transpose", transpose, 4096, 96),
    workload("stencil", stencil, 4096, 96),
    workload("histogram", histogram, 1 << 24, 768),
    workload("mandelbrot", mandelbrot, 1024, 256),
    workload("nbody", nbody, 8192, 768),
    workload("black_scholes", black_scholes, 1 << 22, 768),
    workload("scan", scan, 1 << 22, 768),
    workload("spmv", arrays::spmv, 1 << 18, 700),
    workload("softmax", arrays::softmax, 4096, 5),
    workload("convolution", images::convolution, 2048, 75),
    workload("bitonic", arrays::bitonic, 1 << 23, 768),
    workload("hash", arrays::hash, 1 << 21, 700),
    workload("raycast", images::raycast, 1024, 75),
    workload("matmul_naive", arrays::matmul_naive, 512, 75),
    workload("sepia", images::sepia, 2048, 75),
    workload("gemm", polybench::gemm, 1024, 64),
    workload("gesummv", polybench::gesummv, 2800, 75),
    workload("bicg", polybench::bicg, 4000, 75),
    workload("syrk", polybench::syrk, 600, 37),
    workload("heat", polybench::heat, 180, 19),
    workload("median", polybench::median, 2048, 37),
    workload("covariance", polybench::covariance, 500, 37),
    workload("adi", polybench::adi, 1000, 37),
    workload("kmeans", rodinia::kmeans, 100_000, 300),
    workload("srad", rodinia::srad, 2048, 37),
    workload("pathfinder", rodinia::pathfinder, 400, 2),
    workload("cell_list", rodinia::cell_list, 16, 3),
    workload("bfs", rodinia::bfs, 1 << 19, 700),
    workload("hotspot", rodinia::hotspot, 1024, 29),
    workload("needleman", rodinia::needleman, 2048, 3),
    workload("backprop", rodinia::backprop, 1 << 18, 75),
    workload("lu", rodinia::lu, 2048, 3),
    workload("lbm", rodinia::lbm, 1000, 37),
    workload("md", shoc::md, 1 << 15, 150),
    workload("sha256", shoc::sha256, 1 << 16, 150),
    workload("monte_carlo", shoc::monte_carlo, 1 << 15, 300),
    workload("fft", shoc::fft, 1024, 3),
    workload("radix_sort", shoc::radix_sort, 2048, 3),
    workload("binomial", shoc::binomial, 512, 37),
    workload("merge_path", shoc::merge_path, 1_000_000, 701),
    workload("rms_norm", llm::rms_norm, 1024, 3),
    workload("gelu", llm::gelu, 1 << 22, 1500),
    workload("q4_matvec", llm::q4_matvec, 8192, 8),
    workload("attention", llm::attention, 1024, 21),
    workload("rope", llm::rope, 2048, 3),
    workload("top_k", llm::top_k, 32_000, 700),
    workload("q8_linear", llm::q8_linear, 1024, 21),
    workload("selective_scan", llm::selective_scan, 2048, 75),
    workload("cfd", held_out::cfd, 200_000, 500),
    workload("btree", held_out::btree, 16_000, 21),
    workload("leukocyte", held_out::leukocyte, 128, 11),
    workload("fdtd", held_out::fdtd, 2048, 37),
    workload("gram_schmidt", held_out::gram_schmidt, 1500, 37),
    workload("floyd_warshall", held_out::floyd_warshall, 1536, 96),
    workload("s3d", held_out::s3d, 13_824, 150),
    workload("qt_cluster", held_out::qt_cluster, 1024, 37),
    workload("md5_search", held_out::md5_search, 100_000, 300),
    workload("swiglu", held_out::swiglu, 5632, 21),
    workload("paged_attention", held_out::paged_attention, 1024, 37),
    workload("mx_quantise", held_out::mx_quantise, 1 << 18, 150),
];

const fn workload(
    name: &'static str,
    prepare: fn(&Queue, usize) -> Prepared,
    size: usize,
    small: usize,
) -> Workload {
    Workload { name, prepare, size, small, batch: 1 }
}

fn empty(queue: &Queue, blocks: usize) -> Prepared {
    let kernel = queue.device().kernel(kernels::empty)?;
    let launch = move |queue: &Queue| queue.launch(&kernel, Grid::new(blocks, 1), ());
    launch(queue)?;
    queue.sync()?;
    Ok(Box::new(launch))
}

fn saxpy(queue: &Queue, n: usize) -> Prepared {
    let kernel = queue.device().kernel(kernels::saxpy)?;
    let (x, y) = (units(n, 0), units(n, 1));
    let input = queue.upload(&x)?;
    let launch =
        move |queue: &Queue, y: &mut _| queue.launch(&kernel, Grid::cover(n), (2.0, &input, y));
    checked(queue, &y, launch, |output| check(output, |i| exactly(2.0 * x[i] + y[i])))
}

fn reduce(queue: &Queue, n: usize) -> Prepared {
    let kernel = queue.device().kernel(kernels::reduce)?;
    let x = units(n, 0);
    let input = queue.upload(&x)?;
    let launch =
        move |queue: &Queue, sums: &mut _| queue.launch(&kernel, Grid::cover(n), (&input, sums));
    let sum = |block: usize| x[block * BLOCK..][..BLOCK].iter().map(|&x| f64::from(x)).sum::<f64>();
    checked(queue, &vec![0.0; n / BLOCK], launch, |sums| check(sums, |block| exactly(sum(block))))
}

fn matmul(queue: &Queue, n: usize) -> Prepared {
    let kernel = queue.device().kernel(kernels::matmul)?;
    let (a, b) = (units(n * n, 0), units(n * n, 1));
    let want = product(n, &a, &b);
    let (a, b) = (queue.upload(&a)?, queue.upload(&b)?);
    let launch =
        move |queue: &Queue, c: &mut _| queue.launch(&kernel, Grid::cover((n, n)), (n, &a, &b, c));
    checked(queue, &vec![0.0; n * n], launch, |c| check(c, |i| (want[i], 2e-5 * want[i])))
}

fn transpose(queue: &Queue, n: usize) -> Prepared {
    let kernel = queue.device().kernel(kernels::transpose)?;
    let matrix = units(n * n, 0);
    let input = queue.upload(&matrix)?;
    let grid = Grid::new((n / 32, n / 32), (32, 8));
    let launch = move |queue: &Queue, out: &mut _| queue.launch(&kernel, grid, (n, &input, out));
    let reference = |i| exactly(matrix[i % n * n + i / n]);
    checked(queue, &vec![0.0; n * n], launch, |output| check(output, reference))
}

fn stencil(queue: &Queue, n: usize) -> Prepared {
    let kernel = queue.device().kernel(kernels::stencil)?;
    let cells = units(n * n, 0);
    let input = queue.upload(&cells)?;
    let grid = Grid::cover((n, n));
    let launch = move |queue: &Queue, out: &mut _| queue.launch(&kernel, grid, (n, &input, out));
    let reference = |i: usize| {
        let is_interior = [i % n, i / n].iter().all(|axis| (1..n - 1).contains(axis));
        let mean = || 0.2 * (cells[i] + cells[i - 1] + cells[i + 1] + cells[i - n] + cells[i + n]);
        (if is_interior { mean().into() } else { 0.0 }, 1e-6)
    };
    checked(queue, &vec![0.0; n * n], launch, |output| check(output, reference))
}

fn histogram(queue: &Queue, n: usize) -> Prepared {
    let kernel = queue.device().kernel(kernels::histogram)?;
    let data: Vec<_> = (0..n).map(|i| (hash(i, 0) >> 24) as u8).collect();
    let mut want = [0u32; 256];
    data.iter().for_each(|&byte| want[usize::from(byte)] += 1);
    let (input, grid) = (queue.upload(&data)?, Grid::new(256, BLOCK));
    let launch = move |queue: &Queue, bins: &mut _| queue.launch(&kernel, grid, (&input, bins));
    checked(queue, &[0; 256], launch, |bins| check(bins, |bin| exactly(want[bin])))
}

fn mandelbrot(queue: &Queue, n: usize) -> Prepared {
    const MAX_COUNT: u32 = 256;
    let kernel = queue.device().kernel(kernels::mandelbrot)?;
    let grid = Grid::cover((n, n));
    let launch = move |queue: &Queue, out: &mut _| queue.launch(&kernel, grid, (n, MAX_COUNT, out));

    let step = 3.0 / n as f32;
    let escape_count = |i: usize| {
        let (cr, ci) = (-2.0 + (i % n) as f32 * step, -1.5 + (i / n) as f32 * step);
        let (mut zr, mut zi, mut count) = (0.0f32, 0.0f32, 0);
        while count < MAX_COUNT && zr * zr + zi * zi <= 4.0 {
            (zr, zi, count) = (zr * zr - zi * zi + cr, 2.0 * zr * zi + ci, count + 1);
        }
        count
    };
    // Orbits near the set's edge are chaotic, so fusing may change 0.2% of the pixels.
    let mut spare = n * n / 500;
    checked(queue, &vec![0; n * n], launch, |counts| {
        check(counts, |i| {
            let want = escape_count(i);
            let is_excused = counts[i] != want && (1..=MAX_COUNT).contains(&counts[i]) && spare > 0;
            spare -= usize::from(is_excused);
            exactly(if is_excused { counts[i] } else { want })
        })
    })
}

fn nbody(queue: &Queue, n: usize) -> Prepared {
    const SOFTENING_SQUARED: f32 = 0.01;
    let kernel = queue.device().kernel(kernels::nbody)?;
    let numbers = units(4 * n, 0);
    let (bodies, _) = numbers.as_chunks::<4>();
    let input = queue.upload(bodies)?;
    let launch = move |queue: &Queue, out: &mut _| {
        queue.launch(&kernel, Grid::cover(n), (SOFTENING_SQUARED, &input, out))
    };

    // The terms cancel, so the tolerance follows their size and not the sum's.
    let reference = |body: &[f32; 4]| {
        let (mut sum, mut magnitude) = ([0.0; 4], 0.0);
        for other in bodies {
            let delta = [0, 1, 2].map(|axis| f64::from(other[axis] - body[axis]));
            let squared = delta.iter().map(|d| d * d).sum::<f64>() + f64::from(SOFTENING_SQUARED);
            let pull = f64::from(other[3]) / (squared * squared.sqrt());
            for (sum, delta) in sum.iter_mut().zip(delta) {
                *sum += delta * pull;
                magnitude += delta.abs() * pull;
            }
        }
        sum.map(|want| (want, 2e-5 * magnitude))
    };
    let want: Vec<_> = bodies.iter().flat_map(reference).collect();
    checked(queue, &vec![[0.0; 4]; n], launch, |output| check(output.as_flattened(), |i| want[i]))
}

fn black_scholes(queue: &Queue, n: usize) -> Prepared {
    const RATE: f64 = 0.02;
    const VOLATILITY: f64 = 0.3;
    let kernel = queue.device().kernel(kernels::black_scholes)?;
    let inputs = [(0, 10.0, 40.0), (1, 10.0, 40.0), (2, 0.5, 4.0)].map(|(stream, least, span)| {
        units(n, stream).into_iter().map(|unit| least + span * unit).collect::<Vec<f32>>()
    });
    let [spots, strikes, years] = inputs.each_ref().map(|input| queue.upload(input));
    let (spots, strikes, years) = (spots?, strikes?, years?);
    let launch = move |queue: &Queue, calls: &mut _, puts: &mut _| {
        let arguments = (RATE as f32, VOLATILITY as f32, &spots, &strikes, &years, calls, puts);
        queue.launch(&kernel, Grid::cover(n), arguments)
    };

    let normal_cdf = |d: f64| {
        let k = 1.0 / (1.0 + 0.231_641_9 * d.abs());
        let terms = [1.330_274_429, -1.821_255_978, 1.781_477_937, -0.356_563_782, 0.319_381_53];
        let series = terms.iter().fold(0.0, |sum, term| (sum + term) * k);
        let tail = (-0.5 * d * d).exp() / std::f64::consts::TAU.sqrt() * series;
        if d > 0.0 { 1.0 - tail } else { tail }
    };
    let prices = |i: usize| {
        let [spot, strike, time] = inputs.each_ref().map(|input| f64::from(input[i]));
        let (spread, present) = (VOLATILITY * time.sqrt(), strike * (-RATE * time).exp());
        let d1 = ((spot / strike).ln() + (RATE + 0.5 * VOLATILITY * VOLATILITY) * time) / spread;
        let call = spot * normal_cdf(d1) - present * normal_cdf(d1 - spread);
        // The put follows by parity.
        (call, call - spot + present)
    };
    let want: Vec<_> = (0..n).map(prices).collect();
    let (mut calls, mut puts) = (queue.upload(&vec![0.0; n])?, queue.upload(&vec![0.0; n])?);
    launch(queue, &mut calls, &mut puts)?;
    check(&queue.download(&calls)?, |i| (want[i].0, 1e-4))?;
    check(&queue.download(&puts)?, |i| (want[i].1, 1e-4))?;
    Ok(Box::new(move |queue| launch(queue, &mut calls, &mut puts)))
}

fn scan(queue: &Queue, n: usize) -> Prepared {
    let kernel = queue.device().kernel(kernels::scan)?;
    let values: Vec<u32> = (0..n).map(|i| (hash(i, 0) >> 24) + 1).collect();
    let input = queue.upload(&values)?;
    let launch =
        move |queue: &Queue, out: &mut _| queue.launch(&kernel, Grid::cover(n), (&input, out));
    let mut sum = 0;
    let reference = |i: usize| {
        sum = if i.is_multiple_of(BLOCK) { values[i] } else { sum + values[i] };
        exactly(sum)
    };
    checked(queue, &vec![0; n], launch, |output| check(output, reference))
}

/// Launches once on an output buffer that starts as `initial`, and has `verify` look at the result.
fn checked<T: bytemuck::Pod>(
    queue: &Queue,
    initial: &[T],
    launch: impl Fn(&Queue, &mut offload::Buffer<T>) -> offload::Result<()> + 'static,
    verify: impl FnOnce(&[T]) -> Result<(), Failure>,
) -> Prepared {
    let mut output = queue.upload(initial)?;
    launch(queue, &mut output)?;
    verify(&queue.download(&output)?)?;
    Ok(Box::new(move |queue| launch(queue, &mut output)))
}
