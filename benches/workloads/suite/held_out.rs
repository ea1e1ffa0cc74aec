//! The launches of [`kernels`].

use std::f32::consts::TAU;

use offload::Queue;
use offload_benches::suite::held_out as kernels;

use super::case::{Input, Value, case};
use super::{below, doubles, hash, spread, starts_of, units};
use crate::workloads::Prepared;

fn signed(numbers: Vec<u32>) -> Vec<i32> {
    numbers.into_iter().map(u32::cast_signed).collect()
}

/// Rows with a number from each of `ranges`, which are a least value and a span.
fn table(ranges: &[(f64, f64)], rows: usize, stream: u32) -> Vec<f64> {
    let draws = doubles(units(rows * ranges.len(), stream));
    ranges.iter().cycle().zip(draws).map(|((least, span), unit)| least + span * unit).collect()
}

pub(crate) fn cfd(queue: &Queue, n: usize) -> Prepared {
    // Neighbours are near in the numbering, and one face in 32 is a wall.
    let draws = below(1024, 4 * n, 0).into_iter().zip((0..n as u32).cycle());
    let near =
        draws.map(|(draw, own)| if draw < 32 { -1 } else { ((own + draw) % n as u32) as i32 });
    let gas =
        [spread(1.0, 0.5, n, 2), spread(-0.5, 1.0, 3 * n, 3), spread(2.5, 1.0, n, 4)].concat();
    case!(queue, cfd, (n.div_ceil(192), 1), (192, 1);
        cells = Value(n as i32), neighbours = Input(Vec::from_iter(near)),
        normals = Input(spread(-1.0, 2.0, 12 * n, 1)), state = Input(gas) => vec![0.0; 5 * n])
}

pub(crate) fn btree(queue: &Queue, n: usize) -> Prepared {
    const FILL: usize = 176;
    let stored = signed(starts_of(below(3, 64 * n, 0).into_iter().map(|gap| gap + 1)));
    let wanted = signed(below(stored[64 * n] as usize, n, 1));
    // An entry is a key and its record, or above the leaves a node's first key and that node.
    let mut entries = Vec::from_iter(stored.into_iter().zip(0..));
    let (mut all_keys, mut all_links, mut nodes, mut levels) = (Vec::new(), Vec::new(), 0, 0);
    while entries.len() > 1 {
        let mut parents = Vec::new();
        for node in entries.chunks(FILL) {
            parents.push((node[0].0, nodes as i32));
            nodes += 1;
            all_keys.extend(node.iter().map(|&(key, _)| key));
            all_keys.resize(nodes * 257, i32::MAX);
            all_links.extend(node.iter().map(|&(_, link)| link));
            all_links.resize(nodes * 256, -1);
        }
        (entries, levels) = (parents, levels + 1);
    }
    case!(queue, btree, (n, 1), (256, 1);
        root = Value(nodes as i32 - 1), height = Value(levels - 1i32), keys = Input(all_keys),
        links = Input(all_links), queries = Input(wanted) => vec![-1; n])
}

pub(crate) fn leukocyte(queue: &Queue, n: usize) -> Prepared {
    let angles = (0..150).map(|point| TAU * point as f32 / 150.0);
    let rays = Vec::from_iter(angles.map(|angle| [angle.cos(), angle.sin()]));
    let circle =
        |radius| rays.iter().map(move |ray| ray.map(|x| (x * radius as f32).round() as i32));
    let circles = Vec::from_iter((9..16).flat_map(circle));
    let gradient = |stream| Input(spread(-1.0, 2.0, (n + 32) * (n + 32), stream));
    case!(queue, leukocyte, (n.div_ceil(16), n.div_ceil(16)), (16, 16);
        side = Value(n as i32), offsets = Input(circles), directions = Input(rays),
        gradient_x = gradient(0), gradient_y = gradient(1) => vec![0.0; n * n])
}

pub(crate) fn fdtd(queue: &Queue, n: usize) -> Prepared {
    case!(queue, fdtd, (n.div_ceil(32), n.div_ceil(8)), (32, 8);
        rows = Value(n as i32), columns = Value(n as i32),
        ex = Input(units(n * n, 0)), ey = Input(units(n * n, 1)) => units(n * n, 2))
}

pub(crate) fn gram_schmidt(queue: &Queue, n: usize) -> Prepared {
    const STEP: usize = 3;
    let matrix = doubles(spread(-1.0, 2.0, (n + 1) * n, 0));
    // With a column of length 1 the step is a projection, so it can be repeated.
    let column = || (0..n).map(|i| matrix[i * n + STEP]);
    let norm = column().map(|x| x * x).sum::<f64>().sqrt();
    case!(queue, gram_schmidt, (n.div_ceil(256), 1), (256, 1);
        rows = Value(n), columns = Value(n), k = Value(STEP),
        q = Input(Vec::from_iter(column().map(|x| x / norm))) => matrix)
}

pub(crate) fn floyd_warshall(queue: &Queue, n: usize) -> Prepared {
    let mut paths = signed(below(1000, n * n, 0));
    paths.iter_mut().step_by(n + 1).for_each(|to_itself| *to_itself = 0);
    case!(queue, floyd_warshall, (n / 32, n / 32), (32, 32); side = Value(n as u32), pivot = Value(1u32) => paths)
}

pub(crate) fn s3d(queue: &Queue, n: usize) -> Prepared {
    const SPECIES: usize = 22;
    const REACTIONS: usize = 206;
    let laws = table(&[(0.0, 2.0), (0.0, 0.2), (0.0, 3000.0)], REACTIONS, 1);
    let terms = [(0.0, 0.5), (0.0, 500.0), (0.0, 0.1), (0.0, 2e-4), (0.0, 1e-7)];
    case!(queue, s3d, (n.div_ceil(128), 1), (128, 1);
        species = Input(below(SPECIES, 4 * REACTIONS, 0)), arrhenius = Input(laws),
        fits = Input(table(&terms, SPECIES, 2)), temperatures = Input(doubles(spread(800.0, 1200.0, n, 3))),
        concentrations = Input(doubles(units(SPECIES * n, 4))) => vec![0.0; REACTIONS * n])
}

pub(crate) fn qt_cluster(queue: &Queue, n: usize) -> Prepared {
    let (x, y) = (units(n, 0), units(n, 1));
    let apart =
        Vec::from_iter((0..n * n).map(|at| (x[at / n] - x[at % n]).hypot(y[at / n] - y[at % n])));
    // A cluster has some 16 points at every size.
    case!(queue, qt_cluster, (n, 1), (64, 1);
        points = Value(n as i32), diameter = Value((20.0 / n as f32).sqrt()), distances = Input(apart) => vec![0; n])
}

pub(crate) fn md5_search(queue: &Queue, n: usize) -> Prepared {
    // The mask is short, so that the output has enough finds to check.
    case!(queue, md5_search, (n.div_ceil(256), 1), (256, 1);
        base = Value(10u32), mask = Value(0x3fu32), target = Value(0x2au32) => vec![u32::MAX; n])
}

pub(crate) fn swiglu(queue: &Queue, rows: usize) -> Prepared {
    const WIDTH: usize = 2048;
    let narrow = |weight: f32| (weight.to_bits() >> 16) as u16;
    let weights =
        |stream| Vec::from_iter(spread(-0.05, 0.1, rows * WIDTH, stream).into_iter().map(narrow));
    case!(queue, swiglu, (1, rows.div_ceil(4)), (32, 4);
        width = Value(WIDTH as u32), gate = Input(weights(0)), up = Input(weights(1)),
        x = Input(spread(-1.0, 2.0, WIDTH, 2)) => vec![0.0; rows])
}

pub(crate) fn paged_attention(queue: &Queue, context: usize) -> Prepared {
    // A short context also has few sequences.
    let (sequences, each) = (context.div_ceil(64), context.div_ceil(16));
    let used =
        below(3 * context / 4, sequences, 0).into_iter().map(|spare| context as i32 - spare as i32);
    let mut shuffled = Vec::from_iter(0..(sequences * each) as i32);
    shuffled.sort_by_key(|&page| hash(page as usize, 1));
    let cache = |stream| Input(spread(-1.0, 2.0, sequences * each * 4 * 16 * 128, stream));
    case!(queue, paged_attention, (16, sequences), (128, 1);
        max_pages = Value(each as i32), lengths = Input(Vec::from_iter(used)), pages = Input(shuffled),
        q = Input(spread(-4.0, 8.0, sequences * 16 * 128, 2)), k = cache(3), v = cache(4)
        => vec![0.0; sequences * 16 * 128])
}

pub(crate) fn mx_quantise(queue: &Queue, groups: usize) -> Prepared {
    let (numbers, sizes) = (spread(-1.0, 2.0, 32 * groups, 0), spread(0.1, 8.0, groups, 1));
    let scaled = numbers.iter().enumerate().map(|(index, x)| x * sizes[index / 32]);
    case!(queue, mx_quantise, (groups.div_ceil(64), 1), (64, 1);
        input = Input(Vec::from_iter(scaled)) => vec![0; 33 * groups])
}
