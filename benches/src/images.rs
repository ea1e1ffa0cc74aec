//! Kernels with a thread to each pixel of an `n` by `n` image.

use bytemuck::{Pod, Zeroable};
use offload_kernel::prelude::*;

/// Filters with 5 by 5 `weights`. A pixel beyond the edge repeats the nearest one.
#[kernel(block = (16, 16))]
pub fn convolution(n: usize, weights: &[f32], input: &[f32], output: &[Slot<f32>]) {
    let (x, y) = (thread::global_index().x, thread::global_index().y);
    if x < n && y < n {
        let mut sum = 0.0;
        for dy in 0..5 {
            let row = (y + dy).saturating_sub(2).min(n - 1);
            for dx in 0..5 {
                let column = (x + dx).saturating_sub(2).min(n - 1);
                sum = weights[dy * 5 + dx].mul_add(input[row * n + column], sum);
            }
        }
        output[y * n + x].set(sum);
    }
}

/// One object in the scene of [`raycast`].
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Sphere {
    /// Where it is. The eye is at the origin and looks along `z`.
    pub center: [f32; 3],
    /// Its size.
    pub radius: f32,
    /// The share of light that it reflects.
    pub albedo: f32,
}

/// The unit vector towards the light.
pub const LIGHT: [f32; 3] = [0.48, 0.6, -0.64];

/// The brightness of a surface that faces away from the light.
pub const AMBIENT: f32 = 0.1;

fn dot(a: [f32; 3], b: [f32; 3]) -> f32 {
    a[2].mul_add(b[2], a[0].mul_add(b[0], a[1] * b[1]))
}

/// Shades the nearest sphere along each pixel's ray. The background is black.
#[kernel(block = (16, 16))]
pub fn raycast(n: usize, spheres: &[Sphere], image: &[Slot<f32>]) {
    let (x, y) = (thread::global_index().x, thread::global_index().y);
    if x >= n || y >= n {
        return;
    }
    let step = 1.0 / n as f32;
    let ray = [(x as f32).mul_add(step, -0.5), (y as f32).mul_add(step, -0.5), 1.0];
    let scale = 1.0 / dot(ray, ray).sqrt();
    let ray = ray.map(|axis| axis * scale);

    let (mut nearest, mut hit) = (f32::INFINITY, None);
    for (index, sphere) in spheres.iter().enumerate() {
        let along = dot(sphere.center, ray);
        let outside = (-sphere.radius).mul_add(sphere.radius, dot(sphere.center, sphere.center));
        let discriminant = along.mul_add(along, -outside);
        if discriminant > 0.0 {
            let distance = along - discriminant.sqrt();
            if distance > 0.0 && distance < nearest {
                (nearest, hit) = (distance, Some(index));
            }
        }
    }
    image[y * n + x].set(hit.map_or(0.0, |index| {
        let Sphere { center, radius, albedo } = spheres[index];
        let outward = [0, 1, 2].map(|axis| ray[axis].mul_add(nearest, -center[axis]));
        albedo.mul_add((dot(outward, LIGHT) / radius).max(0.0), AMBIENT)
    }));
}

/// Tones an RGBA8 image in fixed point, and keeps its alpha. It declares no block.
#[kernel]
pub fn sepia(n: usize, input: &[[u8; 4]], output: &[Slot<[u8; 4]>]) {
    let (x, y) = (thread::global_index().x, thread::global_index().y);
    if x < n && y < n {
        let [red, green, blue, alpha] = input[y * n + x];
        let mix = |r: u32, g: u32, b: u32| {
            let sum = r * u32::from(red) + g * u32::from(green) + b * u32::from(blue);
            (sum >> 8).min(255) as u8
        };
        output[y * n + x].set([mix(101, 197, 48), mix(89, 176, 43), mix(70, 137, 34), alpha]);
    }
}
