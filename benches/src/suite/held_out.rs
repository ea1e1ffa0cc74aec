//! Kernels written with no knowledge of the compiler: three each in the manner of Rodinia, PolyBench, SHOC and a
//! language model's inference.

use offload_kernel::prelude::*;

/// A gas's density, momentum and energy, and what follows from them.
struct Gas {
    conserved: [f32; 5],
    pressure: f32,
    wave_speed: f32,
}

impl Gas {
    fn new(conserved: [f32; 5]) -> Self {
        let [density, mx, my, mz, energy] = conserved;
        let speed_squared = (mx * mx + my * my + mz * mz) / (density * density);
        let pressure = 0.4 * (energy - 0.5 * density * speed_squared);
        let wave_speed = speed_squared.sqrt() + (1.4 * pressure / density).sqrt();
        Self { conserved, pressure, wave_speed }
    }

    fn flux(&self, [nx, ny, nz]: [f32; 3]) -> [f32; 5] {
        let ([density, mx, my, mz, energy], p) = (self.conserved, self.pressure);
        let u = (mx * nx + my * ny + mz * nz) / density;
        [density * u, mx * u + p * nx, my * u + p * ny, mz * u + p * nz, (energy + p) * u]
    }
}

/// Euler's fluxes through the four faces of each cell of an unstructured mesh. A negative neighbour is a wall.
#[kernel(block = 192, math = "fused")]
pub fn cfd(n: i32, neighbours: &[i32], normals: &[f32], state: &[f32], fluxes: &[Slot<f32>]) {
    let i = thread::global_index().x as i32;
    if i >= n {
        return;
    }
    let gas_in = |cell| Gas::new(core::array::from_fn(|v| state[(v as i32 * n + cell) as usize]));
    let (own, mut sums) = (gas_in(i), [0.0f32; 5]);
    for face in 0..4 {
        let neighbour = neighbours[(face * n + i) as usize];
        let normal = [0, 1, 2].map(|axis| normals[((axis * 4 + face) * n + i) as usize]);
        if neighbour >= 0 {
            let (other, [nx, ny, nz]) = (gas_in(neighbour), normal);
            let area = (nx * nx + ny * ny + nz * nz).sqrt();
            let viscosity = 0.1 * area * (own.wave_speed + other.wave_speed);
            let (inner, outer) = (own.flux(normal), other.flux(normal));
            for v in 0..5 {
                let jump = other.conserved[v] - own.conserved[v];
                sums[v] += 0.5 * (inner[v] + outer[v]) + viscosity * jump;
            }
        } else {
            for axis in 0..3 {
                sums[1 + axis] += normal[axis] * own.pressure;
            }
        }
    }
    for v in 0..5 {
        fluxes[(v * n + i) as usize].set(sums[v as usize]);
    }
}

/// Looks keys up in a B+ tree, with a block to each query and a thread to each of a node's 256 links.
#[kernel(block = 256)]
pub fn btree(
    root: i32,
    height: i32,
    keys: &[i32],
    links: &[i32],
    queries: &[i32],
    records: &[Slot<i32>],
) {
    let child: &[Slot<i32>; 1] = block::shared();
    let (t, query) = (thread::index().x as i32, block::index().x);
    let (key, mut node) = (queries[query], root);
    for _ in 0..height {
        let at = node * 257 + t;
        if keys[at as usize] <= key && key < keys[(at + 1) as usize] {
            child[0].set(links[(node * 256 + t) as usize]);
        }
        block::sync();
        node = child[0].get();
        block::sync();
    }
    if keys[(node * 257 + t) as usize] == key {
        records[query].set(links[(node * 256 + t) as usize]);
    }
}

/// Detects cells by how steady the radial gradient is on 7 circles round each pixel. The image has a margin of 16.
#[kernel(math = "fused")]
pub fn leukocyte(
    n: i32,
    offsets: &[[i32; 2]],
    directions: &[[f32; 2]],
    gradient_x: &[f32],
    gradient_y: &[f32],
    scores: &[Slot<f32>],
) {
    const POINTS: i32 = 150;
    let (x, y) = (thread::global_index().x as i32, thread::global_index().y as i32);
    if x >= n || y >= n {
        return;
    }
    let mut best = 0.0f32;
    for circle in 0..7 {
        let (mut mean, mut squares) = (0.0, 0.0);
        for point in 0..POINTS {
            let [dx, dy] = offsets[(circle * POINTS + point) as usize];
            let [cos, sin] = directions[point as usize];
            let at = ((y + 16 + dy) * (n + 32) + x + 16 + dx) as usize;
            let radial = gradient_x[at] * cos + gradient_y[at] * sin;
            let delta = radial - mean;
            mean += delta / (point + 1) as f32;
            squares += delta * (radial - mean);
        }
        best = best.max(mean * mean / (squares / (POINTS - 1) as f32));
    }
    scores[(y * n + x) as usize].set(best);
}

/// The magnetic half of a step of Yee's scheme in two dimensions, in place.
#[kernel(math = "fused")]
pub fn fdtd(rows: i32, columns: i32, ex: &[f32], ey: &[f32], hz: &[Slot<f32>]) {
    let (j, i) = (thread::global_index().x as i32, thread::global_index().y as i32);
    if i < rows - 1 && j < columns - 1 {
        let at = i * columns + j;
        let across = ex[(at + 1) as usize] - ex[at as usize];
        let down = ey[(at + columns) as usize] - ey[at as usize];
        hz[at as usize].set(hz[at as usize].get() - 0.7 * (across + down));
    }
}

/// Step `k` of modified Gram-Schmidt: takes `q` out of each later column. An extra row of `a` gets R's row.
#[kernel(math = "fused")]
pub fn gram_schmidt(rows: usize, columns: usize, k: usize, q: &[f64], a: &[Slot<f64>]) {
    let j = thread::global_index().x;
    if j > k && j < columns {
        let mut r = 0.0;
        for i in 0..rows {
            r += q[i] * a[i * columns + j].get();
        }
        for i in 0..rows {
            a[i * columns + j].set(a[i * columns + j].get() - q[i] * r);
        }
        a[rows * columns + j].set(r);
    }
}

/// The last phase of a round of blocked Floyd-Warshall: relaxes each tile off the `pivot` tile's row and column.
#[kernel(block = (32, 32))]
pub fn floyd_warshall(n: u32, pivot: u32, paths: &[Slot<i32>]) {
    let to_pivot: &[[Slot<i32>; 32]; 32] = block::shared();
    let from_pivot: &[[Slot<i32>; 32]; 32] = block::shared();
    let (bx, by) = (block::index().x as u32, block::index().y as u32);
    if bx == pivot || by == pivot {
        return;
    }
    let (tx, ty) = (thread::index().x as u32, thread::index().y as u32);
    let (j, i) = (bx * 32 + tx, by * 32 + ty);
    to_pivot[ty as usize][tx as usize].set(paths[(i * n + pivot * 32 + tx) as usize].get());
    from_pivot[ty as usize][tx as usize].set(paths[((pivot * 32 + ty) * n + j) as usize].get());
    block::sync();
    let mut shortest = paths[(i * n + j) as usize].get();
    for k in 0..32 {
        shortest = shortest.min(to_pivot[ty as usize][k].get() + from_pivot[k][tx as usize].get());
    }
    paths[(i * n + j) as usize].set(shortest);
}

/// The net rate of each reversible reaction among 22 species in each cell of a flame, by Arrhenius's law.
#[kernel(block = 128, math = "fused")]
pub fn s3d(
    species: &[u32],
    arrhenius: &[f64],
    fits: &[f64],
    temperatures: &[f64],
    concentrations: &[f64],
    rates: &[Slot<f64>],
) {
    let (cell, n) = (thread::global_index().x as u32, temperatures.len() as u32);
    if cell >= n {
        return;
    }
    let t = temperatures[cell as usize];
    let (log_t, inverse_t) = (t.ln(), 1.0 / t);
    let mut gibbs = [0.0f64; 22];
    for s in 0..22 {
        let fit = &fits[s * 5..][..5];
        gibbs[s] = (fit[0] + fit[1] * inverse_t + fit[2] * log_t + (fit[3] + fit[4] * t) * t).exp();
    }
    let amount = |s: u32| concentrations[(s * n + cell) as usize];
    for reaction in 0..species.len() as u32 / 4 {
        let [a, b, c, d] = [0, 1, 2, 3].map(|k| species[(reaction * 4 + k) as usize]);
        let law = &arrhenius[(reaction * 3) as usize..][..3];
        let forward = (law[0] + law[1] * log_t - law[2] * inverse_t).exp();
        let ratio = gibbs[a as usize] * gibbs[b as usize] / (gibbs[c as usize] * gibbs[d as usize]);
        let net = amount(a) * amount(b) - ratio * amount(c) * amount(d);
        rates[(reaction * n + cell) as usize].set(forward * net);
    }
}

/// Quality-threshold clustering of at most 1024 points. A block grows one seed's cluster up to `diameter`.
#[kernel(block = 64, math = "fused")]
pub fn qt_cluster(n: i32, diameter: f32, distances: &[f32], sizes: &[Slot<i32>]) {
    let reaches: &[Slot<f32>; 1024] = block::shared();
    let least: &[Slot<f32>; 64] = block::shared();
    let nearest: &[Slot<i32>; 64] = block::shared();
    let (t, seed) = (thread::index().x as i32, block::index().x as i32);
    for point in (t..n).step_by(64) {
        reaches[point as usize].set(0.0);
    }
    let (mut latest, mut size) = (seed, 0);
    while latest >= 0 {
        size += 1;
        let (mut best, mut best_point) = (diameter, -1);
        for point in (t..n).step_by(64) {
            let apart = distances[(latest * n + point) as usize];
            let so_far = reaches[point as usize].get();
            let reach = if point == latest { f32::INFINITY } else { so_far.max(apart) };
            reaches[point as usize].set(reach);
            if reach < best {
                (best, best_point) = (reach, point);
            }
        }
        least[t as usize].set(best);
        nearest[t as usize].set(best_point);
        block::sync();
        let mut stride = 32;
        while stride > 0 {
            if t < stride && least[(t + stride) as usize].get() < least[t as usize].get() {
                least[t as usize].set(least[(t + stride) as usize].get());
                nearest[t as usize].set(nearest[(t + stride) as usize].get());
            }
            block::sync();
            stride >>= 1;
        }
        latest = nearest[0].get();
        block::sync();
    }
    if t == 0 {
        sizes[seed as usize].set(size);
    }
}

/// Four steps of MD5, in a round that has the given function and shifts.
#[inline(always)]
fn md5_steps(
    [mut a, mut b, mut c, mut d]: [u32; 4],
    (mix, shifts): (impl Fn(u32, u32, u32) -> u32, [u32; 4]),
    words: [u32; 4],
    sines: [u32; 4],
) -> [u32; 4] {
    for k in 0..4 {
        let sum = a.wrapping_add(mix(b, c, d)).wrapping_add(words[k]).wrapping_add(sines[k]);
        (a, b, c, d) = (d, b.wrapping_add(sum.rotate_left(shifts[k])), b, c);
    }
    [a, b, c, d]
}

/// The first word of the MD5 digest of seven bytes, which `low` and `high` hold with their padding.
#[inline(always)]
fn md5_word(low: u32, high: u32) -> u32 {
    let f = (|b: u32, c: u32, d: u32| (b & c) | (!b & d), [7, 12, 17, 22]);
    let g = (|b: u32, c: u32, d: u32| (b & d) | (c & !d), [5, 9, 14, 20]);
    let h = (|b: u32, c: u32, d: u32| b ^ c ^ d, [4, 11, 16, 23]);
    let i = (|b: u32, c: u32, d: u32| c ^ (b | !d), [6, 10, 15, 21]);
    let mut v = [0x67452301, 0xefcdab89, 0x98badcfe, 0x10325476];
    v = md5_steps(v, f, [low, high, 0, 0], [0xd76aa478, 0xe8c7b756, 0x242070db, 0xc1bdceee]);
    v = md5_steps(v, f, [0, 0, 0, 0], [0xf57c0faf, 0x4787c62a, 0xa8304613, 0xfd469501]);
    v = md5_steps(v, f, [0, 0, 0, 0], [0x698098d8, 0x8b44f7af, 0xffff5bb1, 0x895cd7be]);
    v = md5_steps(v, f, [0, 0, 56, 0], [0x6b901122, 0xfd987193, 0xa679438e, 0x49b40821]);
    v = md5_steps(v, g, [high, 0, 0, low], [0xf61e2562, 0xc040b340, 0x265e5a51, 0xe9b6c7aa]);
    v = md5_steps(v, g, [0, 0, 0, 0], [0xd62f105d, 0x02441453, 0xd8a1e681, 0xe7d3fbc8]);
    v = md5_steps(v, g, [0, 56, 0, 0], [0x21e1cde6, 0xc33707d6, 0xf4d50d87, 0x455a14ed]);
    v = md5_steps(v, g, [0, 0, 0, 0], [0xa9e3e905, 0xfcefa3f8, 0x676f02d9, 0x8d2a4c8a]);
    v = md5_steps(v, h, [0, 0, 0, 56], [0xfffa3942, 0x8771f681, 0x6d9d6122, 0xfde5380c]);
    v = md5_steps(v, h, [high, 0, 0, 0], [0xa4beea44, 0x4bdecfa9, 0xf6bb4b60, 0xbebfbc70]);
    v = md5_steps(v, h, [0, low, 0, 0], [0x289b7ec6, 0xeaa127fa, 0xd4ef3085, 0x04881d05]);
    v = md5_steps(v, h, [0, 0, 0, 0], [0xd9d4d039, 0xe6db99e5, 0x1fa27cf8, 0xc4ac5665]);
    v = md5_steps(v, i, [low, 0, 56, 0], [0xf4292244, 0x432aff97, 0xab9423a7, 0xfc93a039]);
    v = md5_steps(v, i, [0, 0, 0, high], [0x655b59c3, 0x8f0ccc92, 0xffeff47d, 0x85845dd1]);
    v = md5_steps(v, i, [0, 0, 0, 0], [0x6fa87e4f, 0xfe2ce6e0, 0xa3014314, 0x4e0811a1]);
    v = md5_steps(v, i, [0, 0, 0, 0], [0xf7537e82, 0xbd3af235, 0x2ad7d2bb, 0xeb86d391]);
    v[0].wrapping_add(0x67452301)
}

/// Searches keys of seven digits for a digest that is `target` under `mask`. A thread tries each first digit.
#[kernel]
pub fn md5_search(base: u32, mask: u32, target: u32, found: &[Slot<u32>]) {
    let i = thread::global_index().x as u32;
    if i >= found.len() as u32 {
        return;
    }
    let (mut key, mut rest) = ([0, 0x8000_0000], i);
    for place in 1..7 {
        key[place / 4] |= (rest % base) << (place % 4 * 8);
        rest /= base;
    }
    for digit in 0..base {
        if md5_word(key[0] | digit, key[1]) & mask == target {
            found[i as usize].set(i * base + digit);
        }
    }
}

/// The gated half of a feed-forward layer for one token, with bfloat16 weights. 32 threads share a row.
#[kernel(block = (32, 4), math = "fused")]
pub fn swiglu(width: u32, gate: &[u16], up: &[u16], x: &[f32], y: &[Slot<f32>]) {
    let gates: &[[Slot<f32>; 32]; 4] = block::shared();
    let ups: &[[Slot<f32>; 32]; 4] = block::shared();
    let (t, row) = (thread::index().x as u32, thread::global_index().y as u32);
    let (gates, ups) = (&gates[thread::index().y], &ups[thread::index().y]);
    let widen = |bits: u16| f32::from_bits(u32::from(bits) << 16);
    let (is_row, mut g, mut u) = (row < y.len() as u32, 0.0f32, 0.0f32);
    if is_row {
        for i in (t..width).step_by(32) {
            g += widen(gate[(row * width + i) as usize]) * x[i as usize];
            u += widen(up[(row * width + i) as usize]) * x[i as usize];
        }
    }
    gates[t as usize].set(g);
    ups[t as usize].set(u);
    let mut stride = 16;
    while stride > 0 {
        block::sync();
        if t < stride {
            g += gates[(t + stride) as usize].get();
            u += ups[(t + stride) as usize].get();
            gates[t as usize].set(g);
            ups[t as usize].set(u);
        }
        stride >>= 1;
    }
    if is_row && t == 0 {
        y[row as usize].set(g / (1.0 + (-g).exp()) * u);
    }
}

/// Combines the values of a block of 128 threads as a tree, and gives each thread the result.
fn combine(scratch: &[Slot<f32>; 128], value: f32, operation: impl Fn(f32, f32) -> f32) -> f32 {
    let t = thread::index().x;
    scratch[t].set(value);
    block::sync();
    let mut stride = 64;
    while stride > 0 {
        if t < stride {
            scratch[t].set(operation(scratch[t].get(), scratch[t + stride].get()));
        }
        block::sync();
        stride >>= 1;
    }
    let result = scratch[0].get();
    block::sync();
    result
}

/// Decodes one token from a cache in pages of 16, with a block to each head of a sequence. 16 heads share 4.
#[kernel(block = 128, math = "fused")]
pub fn paged_attention(
    max_pages: i32,
    lengths: &[i32],
    pages: &[i32],
    q: &[f32],
    k: &[f32],
    v: &[f32],
    output: &[Slot<f32>],
) {
    let query: &[Slot<f32>; 128] = block::shared();
    let scores: &[Slot<f32>; 1024] = block::shared();
    let scratch: &[Slot<f32>; 128] = block::shared();
    let t = thread::index().x as i32;
    let (head, sequence) = (block::index().x as i32, block::index().y as i32);
    let (tokens, own) = (lengths[sequence as usize], (sequence * 16 + head) * 128 + t);
    let start_of = |token: i32| {
        let page = pages[(sequence * max_pages + token / 16) as usize];
        ((page * 4 + head / 4) * 16 + token % 16) * 128
    };
    query[t as usize].set(q[own as usize] * 0.088_388_35);
    block::sync();
    let mut peak = f32::NEG_INFINITY;
    for token in (t..tokens).step_by(128) {
        let (start, mut score) = (start_of(token), 0.0);
        for d in 0..128 {
            score += query[d as usize].get() * k[(start + d) as usize];
        }
        scores[token as usize].set(score);
        peak = peak.max(score);
    }
    let (peak, mut total) = (combine(scratch, peak, f32::max), 0.0);
    for token in (t..tokens).step_by(128) {
        let weight = (scores[token as usize].get() - peak).exp();
        scores[token as usize].set(weight);
        total += weight;
    }
    let (total, mut sum) = (combine(scratch, total, |a, b| a + b), 0.0);
    for token in 0..tokens {
        sum += scores[token as usize].get() * v[(start_of(token) + t) as usize];
    }
    output[own as usize].set(sum / total);
}

/// Quantises to microscaled 8-bit integers. A thread turns 32 numbers into a shared exponent and 32 bytes.
#[kernel(math = "fused")]
pub fn mx_quantise(input: &[f32], output: &[Slot<u8>]) {
    let group = thread::global_index().x;
    if group < input.len() / 32 {
        let (numbers, bytes) = (&input[group * 32..][..32], &output[group * 33..][..33]);
        let peak = numbers.iter().fold(0.0f32, |peak, x| peak.max(x.abs()));
        let exponent = (peak.to_bits() >> 23).max(6);
        let scale = f32::from_bits((260 - exponent) << 23);
        bytes[0].set(exponent as u8);
        for k in 0..32 {
            bytes[1 + k].set((numbers[k] * scale).round().clamp(-127.0, 127.0) as i8 as u8);
        }
    }
}
