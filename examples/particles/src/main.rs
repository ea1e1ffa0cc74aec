//! Soft spheres that push each other apart, in a box with no walls. Every step is a chain or a sort, with no `#[kernel]`.

mod cells;

use std::time::Instant;

use anyhow::{Result, ensure};
use clap::{Parser, value_parser};
use glam::Vec3;
use offload::Device;
use offload_algorithms::prelude::*;

use cells::Space;

offload::kernels!();

const TIME_STEP: f32 = 0.01;
const PARTICLES_PER_CELL: usize = 3;

/// At most this many particles are checked, each against all the others.
const CHECKED: usize = 1000;

/// Simulates soft spheres.
#[derive(Parser)]
struct Options {
    /// The box's side, in diameters of a sphere
    #[arg(long, default_value_t = 32, value_parser = value_parser!(i32).range(3..=1000))]
    side: i32,
    /// How many steps to take
    #[arg(long, default_value_t = 100)]
    steps: u32,
}

fn main() -> Result<()> {
    let Options { side, steps } = Options::parse();
    let stiffness = 25.0;
    simulate(Space { side }, steps, move |distance| stiffness * (1.0 - distance))
}

/// `law` gives the repulsion of two particles at a distance below 1.
fn simulate(space: Space, steps: u32, law: impl Fn(f32) -> f32 + Copy) -> Result<()> {
    let (device, random) = (Device::best()?, Random::new(1));
    let (queue, count) = (device.queue()?, PARTICLES_PER_CELL * space.side.pow(3) as usize);
    let scattered =
        move |i| space.side as f32 * Vec3::from([0, 1, 2].map(|axis| random.f32(3 * i + axis)));
    let mut positions = queue.range(0..count).map(scattered).collect()?;
    let mut velocities = queue.zeroed::<Vec3>(count)?;

    let start = Instant::now();
    for _ in 0..steps {
        let forces = space.forces(&queue, &positions, law)?;
        queue.iter(&forces).enumerate().for_each_with(
            (&mut positions, &mut velocities),
            |(i, force), (x, v)| {
                v[i].update(|v| v + TIME_STEP * force);
                x[i].update(|x| x + TIME_STEP * v[i].get());
            },
        )?;
    }
    let energy = queue.iter(&velocities).map(|v| v.length_squared() / 2.0).sum()? / count as f32;
    println!("{steps} steps of {count} particles took {:.1?} on {device}", start.elapsed());

    let forces = queue.download(&space.forces(&queue, &positions, law)?)?;
    let positions = queue.download(&positions)?;
    for i in (0..count).step_by(count.div_ceil(CHECKED)) {
        let pairs =
            Vec::from_iter(positions.iter().map(|&other| space.force(positions[i], other, law)));
        let (expected, size) =
            (pairs.iter().sum(), pairs.iter().map(|it| it.length()).sum::<f32>());
        ensure!(
            forces[i].abs_diff_eq(expected, 1e-5 * size),
            "particle {i} feels {}, and not {expected}",
            forces[i]
        );
    }
    println!("the mean kinetic energy is {energy:.3}, and the forces match those of all pairs");
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    offload_test_support::again_on_other_devices!();

    /// This law is strong at the end of its range, where a lost neighbour would be.
    #[test]
    fn forces_match_those_of_all_pairs() -> Result<()> {
        [3, 5]
            .into_iter()
            .try_for_each(|side| simulate(Space { side }, 5, |distance| 10.0 / (0.1 + distance)))
    }
}
