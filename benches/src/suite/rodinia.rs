//! Data mining, images, graphs and particles.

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
