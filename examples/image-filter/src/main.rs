//! Blurs a picture and finds its edges on the best device, checks both, and writes them as PNGs.

mod files;
#[cfg(test)]
mod tests;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::{Parser, value_parser};
use image::{DynamicImage, GrayImage, ImageBuffer};
use image_filter::{FULL, Pixel, blur_columns, blur_rows, edge, find_edges, to_light};
use offload::{Device, Grid};

const SAMPLE: &[u8] = include_bytes!("../../../docs/path-tracer.png");
/// The most memory that a pixel takes, in all its copies.
const BYTES_PER_PIXEL: u64 = 64;

/// Writes NAME-blurred.png, and its edges as NAME-edges.png.
#[derive(Parser)]
struct Options {
    /// A PNG or a JPEG [default: a sample]
    picture: Option<PathBuf>,
    /// The folder to write in
    #[arg(long, default_value = ".")]
    folder: PathBuf,
    /// How far the blur reaches, in pixels
    #[arg(long, default_value_t = 4, value_parser = value_parser!(u16).range(..=500))]
    radius: u16,
}

fn main() -> Result<()> {
    run(Options::parse())
}

fn run(Options { picture, folder, radius }: Options) -> Result<()> {
    let device = Device::best()?;
    let memory = device.info().memory_bytes.min(Device::host()?.info().memory_bytes);
    let path = picture.as_deref().unwrap_or(Path::new("sample"));
    let read = || {
        let file = picture.as_ref().map_or(Ok(SAMPLE.into()), fs::read)?;
        files::decode(&file, memory / BYTES_PER_PIXEL)
    };
    let picture = read().with_context(|| format!("cannot read {}", path.display()))?;
    let (width, height, colour) = (picture.width(), picture.height(), picture.color());

    let (levels, weights) = (picture.into_rgba16().into_raw(), gaussian(radius.into()));
    let pixels: &[Pixel] = bytemuck::cast_slice(&levels);
    let (blurred, edges) = filter(&device, width as usize, pixels, &weights)?;
    check(width as usize, pixels, &weights, &blurred, &edges)?;
    println!(
        "{device}: {width} by {height} pixels, which match the host's where they were checked"
    );

    let blurred = ImageBuffer::from_raw(width, height, blurred.into_flattened());
    let blurred = DynamicImage::ImageRgba16(blurred.expect("the size has not changed"));
    let edges = GrayImage::from_raw(width, height, edges).expect("the size has not changed");
    for (ending, picture) in
        [("-blurred.png", files::convert(blurred, colour)), ("-edges.png", edges.into())]
    {
        let mut name = path.file_stem().unwrap_or_default().to_owned();
        name.push(ending);
        let path = folder.join(name);
        files::save(&picture, &path).with_context(|| format!("cannot write {}", path.display()))?;
        println!("wrote {}", path.display());
    }
    Ok(())
}

/// Gives the blurred picture, and its edges.
fn filter(
    device: &Device,
    width: usize,
    pixels: &[Pixel],
    weights: &[f32],
) -> offload::Result<(Vec<Pixel>, Vec<u8>)> {
    let (queue, grid) = (device.queue()?, Grid::cover(pixels.len()));
    let (weights, mut picture) = (queue.upload(weights)?, queue.upload(pixels)?);
    let (mut half_done, mut edges) = (queue.zeroed(pixels.len())?, queue.zeroed(pixels.len())?);
    let (rows, columns) = (device.kernel(blur_rows)?, device.kernel(blur_columns)?);
    queue.launch(&rows, grid, (width, &weights, &picture, &mut half_done))?;
    queue.launch(&columns, grid, (width, &weights, &half_done, &mut picture))?;
    queue.launch(&device.kernel(find_edges)?, grid, (width, &picture, &mut edges))?;
    Ok((queue.download(&picture)?, queue.download(&edges)?))
}

/// A bell curve out to about three standard deviations, whose weights add up to 1.
fn gaussian(radius: i32) -> Vec<f32> {
    let deviation = (radius as f32 + 0.5) / 3.0;
    let bell = (-radius..=radius).map(|at| (-0.5 * (at as f32 / deviation).powi(2)).exp());
    let total: f32 = bell.clone().sum();
    bell.map(|weight| weight / total).collect()
}

/// Compares some pixels with a blur that is done the slow way, over a square in one pass.
fn check(width: usize, from: &[Pixel], weights: &[f32], to: &[Pixel], edges: &[u8]) -> Result<()> {
    let near = |centre: usize, len: usize| {
        let place = move |tap: usize| (centre + tap).saturating_sub(weights.len() / 2).min(len - 1);
        (0..).map(place).zip(weights)
    };
    for i in (0..from.len()).step_by(from.len() / 100 + 1).chain([from.len() - 1]) {
        let (x, y) = (i % width, i / width);
        let mut errors = to_light(to[i]).map(f64::from);
        for (row, down) in near(y, from.len() / width) {
            for (column, across) in near(x, width) {
                for (error, level) in errors.iter_mut().zip(to_light(from[row * width + column])) {
                    *error -= f64::from(down * across * level);
                }
            }
        }
        let is_close = errors.iter().all(|error| error.abs() < 2.0 / f64::from(FULL));
        ensure!(is_close, "the blur at ({x}, {y}) is out by {errors:?}");
        ensure!(edges[i] == edge(width, to, i), "the edge at ({x}, {y}) is wrong");
    }
    Ok(())
}
