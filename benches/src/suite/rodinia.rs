//! Data mining, images, graphs, particles, sequences and heat.

use offload_kernel::prelude::*;

/// Finds the nearest centre to each point. Both are rows of `features` numbers.
#[kernel(block = 256, math = "fused")]
pub fn kmeans(features: usize, points: &[f32], centres: &[f32], nearest: &[Slot<u32>]) {
    let i = thread::global_index().x;
    if i < nearest.len() {
        let point = &points[i * features..(i + 1) * features];
        let (mut best, mut least) = (0, f32::INFINITY);
        for (index, centre) in centres.chunks_exact(features).enumerate() {
            let distance: f32 = point.iter().zip(centre).map(|(p, c)| (p - c) * (p - c)).sum();
            if distance < least {
                (best, least) = (index as u32, distance);
            }
        }
        nearest[i].set(best);
    }
}

/// The diffusion coefficient of each pixel, for the removal of speckle.
#[kernel(block = (16, 16), math = "fused")]
pub fn srad(n: i32, speckle: f32, image: &[f32], coefficients: &[Slot<f32>]) {
    let (x, y) = (thread::global_index().x as i32, thread::global_index().y as i32);
    if x < n && y < n {
        let at = |row: i32, column: i32| image[(row * n + column) as usize];
        let own = at(y, x);
        let (north, south) = (at((y - 1).max(0), x) - own, at((y + 1).min(n - 1), x) - own);
        let (west, east) = (at(y, (x - 1).max(0)) - own, at(y, (x + 1).min(n - 1)) - own);
        let gradient = (north * north + south * south + west * west + east * east) / (own * own);
        let laplacian = (north + south + west + east) / own;
        let scale = 1.0 + 0.25 * laplacian;
        let variation = (0.5 * gradient - 0.0625 * laplacian * laplacian) / (scale * scale);
        let excess = (variation - speckle) / (speckle * (1.0 + speckle));
        coefficients[(y * n + x) as usize].set((1.0 / (1.0 + excess)).clamp(0.0, 1.0));
    }
}

/// The cheapest path down to each cell of the last row, within each strip of 256 columns.
#[kernel(block = 256)]
pub fn pathfinder(rows: i32, columns: i32, wall: &[i32], costs: &[Slot<i32>]) {
    let above: &[Slot<i32>; 256] = block::shared();
    let (t, x) = (thread::index().x as i32, thread::global_index().x as i32);
    let (left, right) = ((t - 1).max(0), (t + 1).min(255));
    let mut cost = wall[x as usize];
    for row in 1..rows {
        above[t as usize].set(cost);
        block::sync();
        let least = above[left as usize].get().min(cost).min(above[right as usize].get());
        cost = least + wall[(row * columns + x) as usize];
        block::sync();
    }
    costs[x as usize].set(cost);
}

/// A soft repulsion between particles less than 1 apart. They are sorted into `side`³ cells of size 1.
#[kernel(block = 128, math = "fused")]
pub fn cell_list(side: i32, starts: &[u32], particles: &[[f32; 4]], forces: &[Slot<[f32; 4]>]) {
    let i = thread::global_index().x;
    if i >= particles.len() {
        return;
    }
    let [x, y, z, _] = particles[i];
    let mut force = [0.0f32; 4];
    for cz in (z as i32 - 1).max(0)..=(z as i32 + 1).min(side - 1) {
        for cy in (y as i32 - 1).max(0)..=(y as i32 + 1).min(side - 1) {
            for cx in (x as i32 - 1).max(0)..=(x as i32 + 1).min(side - 1) {
                let cell = ((cz * side + cy) * side + cx) as usize;
                for j in starts[cell]..starts[cell + 1] {
                    let other = particles[j as usize];
                    let (dx, dy, dz) = (x - other[0], y - other[1], z - other[2]);
                    let squared = dx * dx + dy * dy + dz * dz;
                    if squared < 1.0 {
                        let push = other[3] * (1.0 - squared) * (1.0 - squared);
                        force[0] += push * dx;
                        force[1] += push * dy;
                        force[2] += push * dz;
                    }
                }
            }
        }
    }
    forces[i].set(force);
}

/// One level of a breadth-first search, in which each node that is not reached yet looks for a parent.
#[kernel(block = 256)]
pub fn bfs(level: u32, starts: &[u32], edges: &[u32], levels: &[u32], next: &[Slot<u32>]) {
    let node = thread::global_index().x;
    if node < next.len() {
        let mut own = levels[node];
        if own > level {
            for edge in starts[node]..starts[node + 1] {
                if levels[edges[edge as usize] as usize] == level {
                    own = level + 1;
                    break;
                }
            }
        }
        next[node].set(own);
    }
}

/// Some `steps` of a chip's temperature. Tiles overlap, and each step spoils one more ring of a tile.
#[kernel(block = (16, 16), math = "fused")]
pub fn hotspot(n: i32, steps: i32, power: &[f32], before: &[f32], after: &[Slot<f32>]) {
    let tile: &[[Slot<f32>; 16]; 16] = block::shared();
    let at = |row: i32, column: i32| &tile[row as usize][column as usize];
    let (tx, ty) = (thread::index().x as i32, thread::index().y as i32);
    let x = block::index().x as i32 * (16 - 2 * steps) - steps + tx;
    let y = block::index().y as i32 * (16 - 2 * steps) - steps + ty;
    let is_on_chip = x >= 0 && x < n && y >= 0 && y < n;
    let ring = tx.min(15 - tx).min(ty.min(15 - ty));
    let (west, east) = (if x > 0 { tx - 1 } else { tx }, if x < n - 1 { tx + 1 } else { tx });
    let (north, south) = (if y > 0 { ty - 1 } else { ty }, if y < n - 1 { ty + 1 } else { ty });
    let (mut own, mut watts) = (0.0, 0.0);
    if is_on_chip {
        (own, watts) = (before[(y * n + x) as usize], power[(y * n + x) as usize]);
    }
    for step in 0..steps {
        at(ty, tx).set(own);
        block::sync();
        if is_on_chip && ring > step {
            let across = at(ty, west).get() + at(ty, east).get() - 2.0 * own;
            let down = at(north, tx).get() + at(south, tx).get() - 2.0 * own;
            own += 0.5 * (watts + 0.2 * across + 0.25 * down + 0.01 * (80.0 - own));
        }
        block::sync();
    }
    if is_on_chip && ring >= steps {
        after[(y * n + x) as usize].set(own);
    }
}

/// Needleman and Wunsch's table for two sequences of 32 residues, which a block fills by antidiagonals.
#[kernel(block = 32)]
pub fn needleman(gap: i32, similarity: &[i32], first: &[u8], second: &[u8], scores: &[Slot<i32>]) {
    let table: &[[Slot<i32>; 33]; 33] = block::shared();
    let gains: &[[Slot<i32>; 32]; 32] = block::shared();
    let at = |row: i32, column: i32| &table[row as usize][column as usize];
    let (t, start) = (thread::index().x as i32, block::index().x as i32 * 32);
    let residue = i32::from(second[(start + t) as usize]);
    for row in 0..32 {
        let other = i32::from(first[(start + row) as usize]);
        gains[row as usize][t as usize].set(similarity[(other * 24 + residue) as usize]);
    }
    if t == 0 {
        at(0, 0).set(0);
    }
    at(0, t + 1).set(-gap * (t + 1));
    at(t + 1, 0).set(-gap * (t + 1));
    block::sync();
    for diagonal in 0..63 {
        let row = diagonal - t;
        if (0..32).contains(&row) {
            let matched = at(row, t).get() + gains[row as usize][t as usize].get();
            let skipped = at(row, t + 1).get().max(at(row + 1, t).get()) - gap;
            at(row + 1, t + 1).set(matched.max(skipped));
        }
        block::sync();
    }
    for row in 0..32 {
        scores[((start + row) * 32 + t) as usize].set(at(row + 1, t + 1).get());
    }
}

/// The forward pass into a layer of 16 units. A block sums what 16 inputs give to each, as a tree.
#[kernel(block = (16, 16), math = "fused")]
pub fn backprop(n: u32, input: &[f32], weights: &[f32], partial: &[Slot<f32>]) {
    let nodes: &[Slot<f32>; 16] = block::shared();
    let products: &[[Slot<f32>; 16]; 16] = block::shared();
    let (tx, ty) = (thread::index().x as u32, thread::index().y as u32);
    let group = block::index().y as u32;
    let row = group * 16 + ty;
    if tx == 0 {
        nodes[ty as usize].set(if row < n { input[row as usize] } else { 0.0 });
    }
    block::sync();
    let weight = if row < n { weights[(row * 16 + tx) as usize] } else { 0.0 };
    let own = &products[ty as usize][tx as usize];
    own.set(weight * nodes[ty as usize].get());
    for level in 0..4 {
        let stride = 1u32 << level;
        block::sync();
        if ty.is_multiple_of(2 * stride) {
            own.set(own.get() + products[(ty + stride) as usize][tx as usize].get());
        }
    }
    if ty == 0 {
        partial[(group * 16 + tx) as usize].set(own.get());
    }
}

/// Factors each 32 by 32 matrix into L and U without pivoting, with a block to a matrix and a thread to a row.
#[kernel(block = 32, math = "fused")]
pub fn lu(matrices: &[f32], factors: &[Slot<f32>]) {
    let tile: &[[Slot<f32>; 33]; 32] = block::shared();
    let at = |row: i32, column: i32| &tile[row as usize][column as usize];
    let (t, start) = (thread::index().x as i32, block::index().x as i32 * 1024);
    for row in 0..32 {
        at(row, t).set(matrices[(start + row * 32 + t) as usize]);
    }
    block::sync();
    for k in 0..31 {
        if t > k {
            let factor = at(t, k).get() / at(k, k).get();
            at(t, k).set(factor);
            for j in k + 1..32 {
                at(t, j).set(at(t, j).get() - factor * at(k, j).get());
            }
        }
        block::sync();
    }
    for row in 0..32 {
        factors[(start + row * 32 + t) as usize].set(at(row, t).get());
    }
}

/// One step of a lattice Boltzmann fluid on a torus, with a plane for each of nine directions. Walls reflect.
#[kernel(block = 128, math = "fused")]
pub fn lbm(n: i32, omega: f32, walls: &[u8], before: &[f32], after: &[Slot<f32>]) {
    const DX: [i32; 9] = [0, 1, 0, -1, 0, 1, -1, -1, 1];
    const DY: [i32; 9] = [0, 0, 1, 0, -1, 1, 1, -1, -1];
    const OPPOSITE: [usize; 9] = [0, 3, 4, 1, 2, 7, 8, 5, 6];
    const SHARES: [f32; 9] = [16.0, 4.0, 4.0, 4.0, 4.0, 1.0, 1.0, 1.0, 1.0];
    let cell = thread::global_index().x as i32;
    if cell >= n * n {
        return;
    }
    let (x, y) = (cell % n, cell / n);
    let (mut f, mut density, mut ux, mut uy) = ([0.0f32; 9], 0.0, 0.0, 0.0);
    for d in 0..9 {
        let (row, column) = ((y - DY[d] + n) % n, (x - DX[d] + n) % n);
        f[d] = before[((d as i32 * n + row) * n + column) as usize];
        density += f[d];
        ux += DX[d] as f32 * f[d];
        uy += DY[d] as f32 * f[d];
    }
    (ux, uy) = (ux / density, uy / density);
    let (is_wall, rest) = (walls[cell as usize] != 0, 1.0 - 1.5 * (ux * ux + uy * uy));
    for d in 0..9 {
        let along = DX[d] as f32 * ux + DY[d] as f32 * uy;
        let balance = SHARES[d] / 36.0 * density * (rest + along * (3.0 + 4.5 * along));
        let next = if is_wall { f[OPPOSITE[d]] } else { f[d] + omega * (balance - f[d]) };
        after[(d as i32 * n * n + cell) as usize].set(next);
    }
}
