//! Workloads over square images.

use offload::{Grid, Queue};
use offload_benches::{self as kernels, AMBIENT, LIGHT, Sphere};

use super::data::{check, exactly, hash, units};
use super::{Prepared, checked};

pub(super) fn convolution(queue: &Queue, n: usize) -> Prepared {
    let kernel = queue.device().kernel(kernels::convolution)?;
    let (pixels, weights) = (units(n * n, 0), units(25, 1));
    let (input, filter) = (queue.upload(&pixels)?, queue.upload(&weights)?);
    let launch = move |queue: &Queue, out: &mut _| {
        queue.launch(&kernel, Grid::cover((n, n)), (n, &filter, &input, out))
    };
    let clamped = |at: usize, tap: usize| (at + tap).clamp(2, n + 1) - 2;
    let reference = |i: usize| {
        let pixel = |tap: usize| pixels[clamped(i / n, tap / 5) * n + clamped(i % n, tap % 5)];
        let want: f64 = (0..25).map(|tap| f64::from(weights[tap] * pixel(tap))).sum();
        (want, 1e-5 * want)
    };
    checked(queue, &vec![0.0; n * n], launch, |output| check(output, reference))
}

pub(super) fn raycast(queue: &Queue, n: usize) -> Prepared {
    const SPHERES: usize = 64;
    let kernel = queue.device().kernel(kernels::raycast)?;
    let sphere = |&[x, y, z, size, albedo]: &[f32; 5]| Sphere {
        center: [6.0 * x - 3.0, 6.0 * y - 3.0, 4.0 * z + 5.0],
        radius: 0.25 * size + 0.25,
        albedo,
    };
    let spheres: Vec<_> = units(5 * SPHERES, 0).as_chunks().0.iter().map(sphere).collect();
    let scene = queue.upload(&spheres)?;
    let launch = move |queue: &Queue, image: &mut _| {
        queue.launch(&kernel, Grid::cover((n, n)), (n, &scene, image))
    };
    // Rounding decides what a grazing ray hits, so 0.1% of the pixels may differ.
    let mut spare = n * n / 1000;
    checked(queue, &vec![-1.0; n * n], launch, |image| {
        check(image, |i| {
            let [x, y] = [i % n, i / n].map(|at| at as f64 / n as f64 - 0.5);
            let (got, want) = (f64::from(image[i]), shade(&spheres, [x, y, 1.0]));
            let is_excused = (got - want).abs() > 1e-3 && got >= 0.0 && spare > 0;
            spare -= usize::from(is_excused);
            (if is_excused { got } else { want }, 1e-3)
        })
    })
}

/// The brightness seen from the origin along `ray`.
fn shade(spheres: &[Sphere], ray: [f64; 3]) -> f64 {
    let dot = |a: [f64; 3], b: [f64; 3]| a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
    let ray = ray.map(|axis| axis / dot(ray, ray).sqrt());
    let (mut nearest, mut brightness) = (f64::INFINITY, 0.0);
    for sphere in spheres {
        let (center, radius) = (sphere.center.map(f64::from), f64::from(sphere.radius));
        let along = dot(center, ray);
        // A miss gives a NaN.
        let distance = along - (along * along - dot(center, center) + radius * radius).sqrt();
        if distance > 0.0 && distance < nearest {
            let normal = [0, 1, 2].map(|axis| (ray[axis] * distance - center[axis]) / radius);
            let lit = dot(normal, LIGHT.map(f64::from)).max(0.0);
            (nearest, brightness) = (distance, f64::from(sphere.albedo) * lit + f64::from(AMBIENT));
        }
    }
    brightness
}

pub(super) fn sepia(queue: &Queue, n: usize) -> Prepared {
    const TONES: [[u32; 4]; 4] =
        [[101, 197, 48, 0], [89, 176, 43, 0], [70, 137, 34, 0], [0, 0, 0, 256]];
    let kernel = queue.device().kernel(kernels::sepia)?;
    let pixels: Vec<_> = (0..n * n).map(|i| hash(i, 0).to_le_bytes()).collect();
    let input = queue.upload(&pixels)?;
    let grid = Grid::new((n.div_ceil(10), n.div_ceil(10)), (10, 10));
    let launch = move |queue: &Queue, out: &mut _| queue.launch(&kernel, grid, (n, &input, out));
    let reference = |i: usize| {
        let terms = TONES[i % 4].iter().zip(pixels[i / 4]);
        let sum: u32 = terms.map(|(weight, channel)| weight * u32::from(channel)).sum();
        exactly((sum / 256).min(255))
    };
    checked(queue, &vec![[0; 4]; n * n], launch, |output| check(output.as_flattened(), reference))
}
