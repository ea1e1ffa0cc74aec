//! Spreads heat over a plate that is cut into bands of rows, with one band and one device to an MPI rank.
//!
//! A band has a *halo* above and below: a copy of its neighbour's nearest row. Each step computes the band's two
//! outer rows on one queue and its interior on another. The ranks swap the outer rows while the interior is at work.

use std::ops::Range;
use std::time::Instant;

use anyhow::{Result, ensure};
use clap::{Parser, value_parser};
use mpi::point_to_point::send_receive_into;
use mpi::topology::SimpleCommunicator as World;
use mpi::traits::Communicator;
use mpi_stencil::{next, spread};
use offload::{Device, Grid, MemoryKind::Pinned};

/// Spreads heat over a plate. Start it with `mpirun`.
#[derive(Parser)]
struct Options {
    /// The plate's columns
    #[arg(long, default_value_t = 1024, value_parser = value_parser!(u16).range(1..))]
    width: u16,
    /// Its rows, which the ranks share
    #[arg(long, default_value_t = 1024)]
    height: u16,
    /// How many steps to take
    #[arg(long, default_value_t = 200)]
    steps: u32,
}

fn main() {
    let Options { width, height, steps } = Options::parse();
    let universe = mpi::initialize().expect("nothing else starts MPI");
    let world = universe.world();
    if let Err(error) = run(&world, width.into(), height.into(), steps) {
        eprintln!("error on rank {}: {error:#}", world.rank());
        // The other ranks would wait for this one for ever.
        world.abort(1);
    }
}

fn run(world: &World, width: usize, height: usize, steps: u32) -> Result<()> {
    let (rank, ranks) = (world.rank() as usize, world.size() as usize);
    ensure!(height >= 2 * ranks, "{ranks} ranks need two rows each, and there are {height}");
    let (first, end) = (rank * height / ranks, (rank + 1) * height / ranks);
    let with_halos = (first..end + 2).flat_map(|y| initial_row(width, (y + height - 1) % height));

    let (device, start) = (device_of(world)?, Instant::now());
    let band = simulate(world, &device, width, &Vec::from_iter(with_halos), steps)?;
    let time = start.elapsed();

    let plate = sequential(width, height, steps);
    ensure!(band == plate[first..end].concat(), "the band differs from the sequential result");
    println!(
        "rank {rank}: rows {first}..{end} took {time:.1?} on {device}, and match the sequential result"
    );
    Ok(())
}

/// Deals a machine's devices of the best kind to the ranks on that machine.
fn device_of(world: &World) -> Result<Device> {
    let (place, best) = (world.split_shared(0).rank() as usize, Device::best()?);
    let mut alike = Device::list()?;
    alike.retain(|device| device.info().platform == best.info().platform);
    Ok(alike.into_iter().cycle().nth(place).unwrap_or(best))
}

/// Takes a band with its halos, and gives it without them.
fn simulate(
    world: &World,
    device: &Device,
    width: usize,
    band: &[f32],
    steps: u32,
) -> Result<Vec<f32>> {
    let (edges, interior, spread) = (device.queue()?, device.queue()?, device.kernel(spread)?);
    let (mut old, mut new) = (edges.upload(band)?, edges.zeroed(band.len())?);
    let (mut outbox, mut inbox) =
        (edges.zeroed_in(Pinned, 2 * width)?, edges.zeroed_in(Pinned, 2 * width)?);
    let [above, below] =
        [world.size() - 1, 1].map(|on| world.process_at_rank((world.rank() + on) % world.size()));
    let last = band.len() / width - 2;
    let rows = |rows: Range<usize>| rows.start * width..rows.end * width;

    for _ in 0..steps {
        // These write different rows, so neither queue waits for the other's launch of this step.
        for (queue, part) in [(&edges, 1..2), (&edges, last..last + 1), (&interior, 2..last)] {
            let (grid, from) =
                (Grid::cover((width, part.len())), old.slice(rows(part.start - 1..part.end + 1))?);
            queue.launch(&spread, grid, (width, from, new.slice_mut(rows(part))?))?;
        }
        edges.copy(outbox.slice_mut(..width)?, new.slice(rows(1..2))?)?;
        edges.copy(outbox.slice_mut(width..)?, new.slice(rows(last..last + 1))?)?;
        {
            // Mapping waits for those copies, and not for the interior.
            let (sent, mut received) = (outbox.map()?, inbox.map_mut()?);
            send_receive_into(&sent[..width], &above, &mut received[width..], &below);
            send_receive_into(&sent[width..], &below, &mut received[..width], &above);
        }
        edges.copy(new.slice_mut(rows(0..1))?, inbox.slice(..width)?)?;
        edges.copy(new.slice_mut(rows(last + 1..last + 2))?, inbox.slice(width..)?)?;
        (old, new) = (new, old);
    }
    Ok(edges.download(old.slice(rows(1..last + 1))?)?)
}

fn initial_row(width: usize, y: usize) -> impl Iterator<Item = f32> {
    (0..width).map(move |x| ((x * x + 3 * y * y + x * y) % 101) as f32)
}

/// The whole plate, on one core.
fn sequential(width: usize, height: usize, steps: u32) -> Vec<Vec<f32>> {
    let initial = Vec::from_iter((0..height).map(|y| Vec::from_iter(initial_row(width, y))));
    (0..steps).fold(initial, |plate, _| {
        let around = |y: usize| [y + height - 1, y, y + 1].map(|y| &*plate[y % height]);
        (0..height).map(around).map(|rows| (0..width).map(|x| next(rows, x)).collect()).collect()
    })
}
