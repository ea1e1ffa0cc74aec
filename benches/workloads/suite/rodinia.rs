//! The launches of [`kernels`].

use offload::Queue;
use offload_benches::suite::rodinia as kernels;

use super::case::{Input, Value, case};
use super::{below, in_fours, spread, starts_of, units};
use crate::workloads::Prepared;

pub(crate) fn kmeans(queue: &Queue, n: usize) -> Prepared {
    const FEATURES: usize = 34;
    // Small whole numbers have exact distances, so every side finds the same centre.
    let rows = |count, stream| {
        Vec::from_iter(below(64, count * FEATURES, stream).into_iter().map(|x| x as f32))
    };
    case!(queue, kmeans, (n.div_ceil(256), 1), (256, 1);
        features = Value(FEATURES), points = Input(rows(n, 0)), centres = Input(rows(16, 1)) => vec![0; n])
}

pub(crate) fn srad(queue: &Queue, n: usize) -> Prepared {
    case!(queue, srad, (n.div_ceil(16), n.div_ceil(16)), (16, 16);
        side = Value(n as i32), speckle = Value(0.05f32), image = Input(spread(1.0, 1.0, n * n, 0)) => vec![0.0; n * n])
}

pub(crate) fn pathfinder(queue: &Queue, strips: usize) -> Prepared {
    let (height, width) = (100, 256 * strips);
    let cells = Vec::from_iter(below(10, height * width, 0).into_iter().map(u32::cast_signed));
    case!(queue, pathfinder, (strips, 1), (256, 1);
        rows = Value(height as i32), columns = Value(width as i32), wall = Input(cells) => vec![0; width])
}

pub(crate) fn cell_list(queue: &Queue, n: usize) -> Prepared {
    let count = 12 * n * n * n;
    let mut all = in_fours(spread(0.0, n as f32 - 0.01, 4 * count, 0));
    let cell_of = |&[x, y, z, _]: &[f32; 4]| (z as usize * n + y as usize) * n + x as usize;
    all.sort_by_key(cell_of);
    let mut lengths = vec![0; n * n * n];
    all.iter().for_each(|particle| lengths[cell_of(particle)] += 1);
    case!(queue, cell_list, (count.div_ceil(128), 1), (128, 1);
        side = Value(n as i32), starts = Input(starts_of(lengths)), particles = Input(all) => vec![[0.0; 4]; count])
}

pub(crate) fn bfs(queue: &Queue, n: usize) -> Prepared {
    let firsts = starts_of(below(12, n, 0).into_iter().map(|degree| degree + 2));
    let targets = below(n, firsts[n] as usize, 1);
    case!(queue, bfs, (n.div_ceil(256), 1), (256, 1);
        level = Value(1u32), starts = Input(firsts), edges = Input(targets), levels = Input(below(16, n, 2)) => vec![0; n])
}

pub(crate) fn hotspot(queue: &Queue, n: usize) -> Prepared {
    const STEPS: usize = 2;
    let tiles = n.div_ceil(16 - 2 * STEPS);
    case!(queue, hotspot, (tiles, tiles), (16, 16);
        side = Value(n as i32), steps = Value(STEPS as i32), power = Input(units(n * n, 0)),
        before = Input(spread(60.0, 40.0, n * n, 1)) => vec![0.0; n * n])
}

pub(crate) fn needleman(queue: &Queue, pairs: usize) -> Prepared {
    let gains = Vec::from_iter(below(16, 24 * 24, 0).into_iter().map(|gain| gain as i32 - 6));
    let residues =
        |stream| Vec::from_iter(below(24, 32 * pairs, stream).into_iter().map(|x| x as u8));
    case!(queue, needleman, (pairs, 1), (32, 1);
        gap = Value(10i32), similarity = Input(gains),
        first = Input(residues(1)), second = Input(residues(2)) => vec![0; 32 * 32 * pairs])
}

pub(crate) fn backprop(queue: &Queue, n: usize) -> Prepared {
    let groups = n.div_ceil(16);
    case!(queue, backprop, (1, groups), (16, 16);
        count = Value(n as u32), input = Input(units(n, 0)),
        weights = Input(spread(-1.0, 2.0, 16 * n, 1)) => vec![0.0; 16 * groups])
}

pub(crate) fn lu(queue: &Queue, count: usize) -> Prepared {
    // A heavy diagonal needs no pivoting.
    let mut all = units(1024 * count, 0);
    all.chunks_mut(1024).flat_map(|matrix| matrix.iter_mut().step_by(33)).for_each(|x| *x += 32.0);
    case!(queue, lu, (count, 1), (32, 1); matrices = Input(all) => vec![0.0; 1024 * count])
}

pub(crate) fn lbm(queue: &Queue, n: usize) -> Prepared {
    let solid = Vec::from_iter(below(16, n * n, 0).into_iter().map(|draw| u8::from(draw == 0)));
    case!(queue, lbm, ((n * n).div_ceil(128), 1), (128, 1);
        side = Value(n as i32), omega = Value(1.7f32), walls = Input(solid),
        before = Input(spread(0.1, 0.02, 9 * n * n, 1)) => vec![0.0; 9 * n * n])
}
