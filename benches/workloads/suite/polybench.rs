//! The launches of [`kernels`].

use offload::Queue;
use offload_benches::suite::polybench as kernels;

use super::case::{Input, Value, case};
use super::{doubles, units};
use crate::workloads::Prepared;

pub(crate) fn gemm(queue: &Queue, n: usize) -> Prepared {
    case!(queue, gemm, (n / 64, n / 64), (256, 1);
        side = Value(n), a = Input(units(n * n, 0)), b = Input(units(n * n, 1)) => vec![0.0; n * n])
}

pub(crate) fn gesummv(queue: &Queue, n: usize) -> Prepared {
    case!(queue, gesummv, (n.div_ceil(256), 1), (256, 1);
        side = Value(n as i32), alpha = Value(1.5f32), beta = Value(1.25f32),
        a = Input(units(n * n, 0)), b = Input(units(n * n, 1)), x = Input(units(n, 2)) => vec![0.0; n])
}

pub(crate) fn bicg(queue: &Queue, n: usize) -> Prepared {
    case!(queue, bicg, (n.div_ceil(256), 1), (256, 1);
        rows = Value(n as i32), columns = Value(n as i32),
        a = Input(units(n * n, 0)), r = Input(units(n, 1)) => vec![0.0; n])
}

pub(crate) fn syrk(queue: &Queue, n: usize) -> Prepared {
    case!(queue, syrk, (n.div_ceil(32), n.div_ceil(8)), (32, 8);
        rows = Value(n as u32), columns = Value(n as u32), alpha = Value(1.5f32),
        a = Input(units(n * n, 0)) => vec![0.0; n * n])
}

pub(crate) fn heat(queue: &Queue, n: usize) -> Prepared {
    let cells = Vec::from_iter(units(n * n * n, 0).into_iter().map(f64::from));
    case!(queue, heat, (n.div_ceil(32), n.div_ceil(8)), (32, 8);
        side = Value(n), input = Input(cells) => vec![0.0; n * n * n])
}

pub(crate) fn median(queue: &Queue, n: usize) -> Prepared {
    case!(queue, median, (n.div_ceil(16), n.div_ceil(16)), (16, 16);
        side = Value(n as i32), input = Input(units(n * n, 0)) => vec![0.0; n * n])
}

pub(crate) fn covariance(queue: &Queue, n: usize) -> Prepared {
    let samples = doubles(units(n * n, 0));
    let mean = |column| samples.iter().skip(column).step_by(n).sum::<f64>() / n as f64;
    case!(queue, covariance, (n.div_ceil(32), n.div_ceil(8)), (32, 8);
        rows = Value(n as i32), columns = Value(n as i32), means = Input(Vec::from_iter((0..n).map(mean))),
        data = Input(samples) => vec![0.0; n * n])
}

pub(crate) fn adi(queue: &Queue, n: usize) -> Prepared {
    case!(queue, adi, (n.div_ceil(256), 1), (256, 1);
        side = Value(n as i32), rate = Value(0.4f64), u = Input(doubles(units(n * n, 0))) => vec![0.0; 2 * n * n])
}
