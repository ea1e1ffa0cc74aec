//! Renders a scene on the best device, checks some pixels against the host's, and writes a PNG.

use std::fs;
use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use clap::{Parser, value_parser};
use glam::{Vec3, vec3};
use indicatif::{ProgressBar, ProgressStyle};
use offload::{Device, Grid};
use path_tracer::{Camera, Sphere, develop, sample, to_pixel, trace};

/// Short launches keep the progress bar moving, and a desktop's GPU responsive.
const SAMPLES_PER_LAUNCH: u32 = 8;

/// Renders spheres of paint, metal and glass.
#[derive(Parser)]
struct Options {
    /// The PNG to write
    #[arg(default_value = "path-tracer.png")]
    output: PathBuf,
    /// In pixels
    #[arg(long, default_value_t = 780, value_parser = value_parser!(u16).range(1..))]
    width: u16,
    /// In pixels
    #[arg(long, default_value_t = 290, value_parser = value_parser!(u16).range(1..))]
    height: u16,
    /// Paths for each pixel
    #[arg(long, default_value_t = 256, value_parser = value_parser!(u32).range(1..=1 << 20))]
    samples: u32,
}

fn main() -> Result<()> {
    run(Options::parse())
}

fn run(Options { output, width, height, samples }: Options) -> Result<()> {
    let camera = Camera {
        eye: vec3(0.0, 2.1, 10.0),
        target: vec3(0.0, 0.7, 0.0),
        aperture: 0.1,
        span: 9.0,
        width: width.into(),
        height: height.into(),
    };
    let (device, scene) = (Device::best()?, scene());
    let start = Instant::now();
    let pixels = render(&device, camera, &scene, samples)?;
    let time = start.elapsed();
    let rate = pixels.len() as f64 * f64::from(samples) / time.as_secs_f64() / 1e6;
    println!("{device}: {time:.2?}, or {rate:.1} million paths a second");

    // Every device has IEEE arithmetic, so the host's own result is the same to the last bit.
    for i in (0..pixels.len()).step_by(pixels.len() / 200 + 1) {
        let (x, y) = (i % camera.width, i / camera.width);
        let sum: Vec3 = (0..samples).map(|n| sample(&camera, &scene, x, y, n)).sum();
        let (found, expected) = (pixels[i], to_pixel(sum / samples as f32));
        ensure!(found == expected, "pixel ({x}, {y}) is {found:?}, and not {expected:?}");
    }

    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, width.into(), height.into());
    encoder.set_color(png::ColorType::Rgb);
    encoder.set_compression(png::Compression::High);
    encoder.write_header()?.write_image_data(pixels.as_flattened())?;
    fs::write(&output, file).with_context(|| format!("cannot write {}", output.display()))?;
    println!("wrote {}, whose pixels match the host's where they were checked", output.display());
    Ok(())
}

fn render(device: &Device, camera: Camera, scene: &[Sphere], samples: u32) -> Result<Vec<[u8; 3]>> {
    let (queue, trace, develop) = (device.queue()?, device.kernel(trace)?, device.kernel(develop)?);
    let (grid, len) = (Grid::cover((camera.width, camera.height)), camera.width * camera.height);
    let scene = queue.upload(scene)?;
    let (mut sums, mut pixels) = (queue.zeroed(len)?, queue.zeroed(len)?);

    let style = ProgressStyle::with_template("{wide_bar} {pos}/{len} samples, {eta} left")?;
    let bar = ProgressBar::new(samples.into()).with_style(style);
    for first in (0..samples).step_by(SAMPLES_PER_LAUNCH as usize) {
        let end = samples.min(first + SAMPLES_PER_LAUNCH);
        queue.launch(&trace, grid, (camera, &scene, first, end, &mut sums))?;
        // The queue calls this when it gets here, so this loop never waits for the device.
        let bar = bar.clone();
        queue.call(move || bar.set_position(end.into()))?;
    }
    queue.launch(&develop, Grid::cover(len), (&sums, samples, &mut pixels))?;
    let pixels = queue.download(&pixels)?;
    bar.finish_and_clear();
    Ok(pixels)
}

fn scene() -> Vec<Sphere> {
    let ball = |x, z, radius, material, colour| Sphere {
        centre: vec3(x, radius, z),
        radius,
        colour,
        material,
    };
    vec![
        ball(-2.3, -0.6, 1.0, Sphere::PAINT, vec3(0.75, 0.07, 0.03)),
        ball(0.0, 0.2, 1.0, Sphere::GLASS, vec3(0.97, 0.99, 0.99)),
        ball(2.3, -0.6, 1.0, Sphere::METAL, vec3(0.95, 0.68, 0.3)),
        ball(-3.2, 1.2, 0.4, Sphere::METAL, vec3(0.85, 0.87, 0.9)),
        ball(-1.3, 1.7, 0.3, Sphere::PAINT, vec3(0.02, 0.4, 0.38)),
        ball(1.35, 1.8, 0.3, Sphere::PAINT, vec3(0.03, 0.12, 0.6)),
        ball(3.0, 1.4, 0.38, Sphere::GLASS, vec3(0.55, 0.92, 0.65)),
        ball(-6.7, -8.5, 0.6, Sphere::PAINT, vec3(0.85, 0.55, 0.04)),
        ball(6.8, -8.5, 0.6, Sphere::PAINT, vec3(0.3, 0.06, 0.45)),
    ]
}

#[cfg(test)]
mod tests {
    use std::io::Cursor;

    use super::*;

    offload_test_support::again_on_other_devices!();

    #[test]
    fn a_small_picture_has_the_red_ball_on_the_left() -> Result<()> {
        let folder = tempfile::tempdir()?;
        let output = folder.path().join("small.png");
        run(Options { output: output.clone(), width: 21, height: 9, samples: 12 })?;

        let mut pixels = [[0; 3]; 21 * 9];
        let mut reader = png::Decoder::new(Cursor::new(fs::read(output)?)).read_info()?;
        reader.next_frame(pixels.as_flattened_mut())?;
        let ([red, green, blue], sky) = (pixels[3 * 21 + 4], pixels[10]);
        assert!(red > green.max(blue) + 20, "{:?}", [red, green, blue]);
        assert!(sky.iter().all(|&level| level > 150), "{sky:?}");
        Ok(())
    }
}
