//! A Gaussian blur in two passes, and Sobel's edge filter.
//!
//! Each kernel has a thread for each pixel along one axis of the grid, so a picture may have any
//! shape. Beyond its border, the nearest pixel is repeated.

use std::array;

use offload_kernel::prelude::*;

/// Red, green, blue and alpha, as they are in a file.
pub type Pixel = [u16; 4];
/// The same from 0 to 1, with colours multiplied by alpha so that hidden ones do not spread.
pub type Light = [f32; 4];

/// The level of white.
pub const FULL: f32 = u16::MAX as f32;

/// Blurs along each row.
#[kernel]
pub fn blur_rows(width: usize, weights: &[f32], from: &[Pixel], to: &[Slot<Light>]) {
    let i = thread::global_index().x;
    if i < to.len() {
        let x = i % width;
        to[i].set(blur(weights, x, width, |near| to_light(from[i - x + near])));
    }
}

/// Blurs along each column.
#[kernel]
pub fn blur_columns(width: usize, weights: &[f32], from: &[Light], to: &[Slot<Pixel>]) {
    let i = thread::global_index().x;
    if i < to.len() {
        let (x, y, height) = (i % width, i / width, to.len() / width);
        to[i].set(to_pixel(blur(weights, y, height, |near| from[near * width + x])));
    }
}

/// Measures how fast the picture changes at each pixel.
#[kernel]
pub fn find_edges(width: usize, from: &[Pixel], to: &[Slot<u8>]) {
    let i = thread::global_index().x;
    if i < to.len() {
        to[i].set(edge(width, from, i));
    }
}

/// The weighted sum around `centre`, in a line of `len` pixels.
fn blur(weights: &[f32], centre: usize, len: usize, line: impl Fn(usize) -> Light) -> Light {
    weights.iter().enumerate().fold([0.0; 4], |sum, (tap, weight)| {
        let light = line((centre + tap).saturating_sub(weights.len() / 2).min(len - 1));
        array::from_fn(|channel| weight.mul_add(light[channel], sum[channel]))
    })
}

/// The steeper of the slopes of brightness and of alpha at pixel `i`.
pub fn edge(width: usize, pixels: &[Pixel], i: usize) -> u8 {
    let (x, y, height) = (i % width, i / width, pixels.len() / width);
    let around = |at: usize, len: usize| [at.saturating_sub(1), at, (at + 1).min(len - 1)];
    let near = around(y, height).map(|y| around(x, width).map(|x| to_light(pixels[y * width + x])));
    let slope = |level: fn(Light) -> f32| {
        let [[a, b, c], [d, _, f], [g, h, k]] = near.map(|row| row.map(level));
        let (across, down) = ((c - a) + 2.0 * (f - d) + (k - g), (g - a) + 2.0 * (h - b) + (k - c));
        (across * across + down * down).sqrt()
    };
    let brightness = slope(|[red, green, blue, _]| 0.2126 * red + 0.7152 * green + 0.0722 * blue);
    (512.0 * brightness.max(slope(|light| light[3]))) as u8
}

/// Multiplies the colours by alpha.
pub fn to_light(pixel: Pixel) -> Light {
    let [red, green, blue, alpha] = pixel.map(|level| f32::from(level) * (1.0 / FULL));
    [red * alpha, green * alpha, blue * alpha, alpha]
}

fn to_pixel([red, green, blue, alpha]: Light) -> Pixel {
    let scale = if alpha > 0.0 { FULL / alpha } else { 0.0 };
    [red * scale, green * scale, blue * scale, alpha * FULL].map(|level| (level + 0.5) as u16)
}
