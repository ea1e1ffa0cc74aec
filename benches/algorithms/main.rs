//! `cargo bench --bench algorithms -- [CASE...] [LENGTH...]`: the algorithms beside other libraries, on the same cores.

mod cases;
mod race;

use anyhow::{Result, bail, ensure};
use offload::Device;

use cases::CASES;

offload::kernels!();

const LENGTHS: [usize; 5] = [10_000, 100_000, 1_000_000, 10_000_000, 100_000_000];

fn main() -> Result<()> {
    let (mut names, mut lengths) = (Vec::new(), Vec::new());
    for word in std::env::args().skip(1).filter(|word| word != "--bench") {
        match word.parse::<f64>() {
            Ok(len) if (1.0..=u32::MAX.into()).contains(&len) => lengths.push(len as usize),
            _ if CASES.iter().any(|(name, _)| *name == word) => names.push(word),
            _ => bail!("{word:?} is neither a length nor one of {:?}", CASES.map(|(name, _)| name)),
        }
    }
    let lengths = if lengths.is_empty() { &LENGTHS[..] } else { &lengths };
    let queue = Device::host()?.queue()?;
    let threads = queue.device().info().compute_units as usize;
    rayon::ThreadPoolBuilder::new().num_threads(threads).build_global()?;

    println!("Nanoseconds for each element, on {threads} threads of {}", queue.device().info());
    println!(
        "{:<12}{:>11}{:>9}{:>9}{:>9}{:>10}",
        "case", "elements", "offload", "std", "rayon", "speed-up"
    );
    let mut gains = Vec::new();
    for (name, case) in
        CASES.iter().filter(|(name, _)| names.is_empty() || names.iter().any(|it| it == name))
    {
        for &len in lengths {
            let [ours, std, rayon] = case(&queue, len)?.map(|time| time * 1e9 / len as f64);
            let gain = std.min(rayon) / ours;
            println!("{name:<12}{len:>11}{ours:>9.3}{std:>9.3}{rayon:>9.3}{gain:>10.2}");
            gains.push(gain);
        }
    }
    let mean = (gains.iter().map(|gain| gain.ln()).sum::<f64>() / gains.len() as f64).exp();
    let least = gains.iter().copied().fold(f64::INFINITY, f64::min);
    println!(
        "The speed-up over the better of the two is {mean:.2} as a geometric mean, and at least {least:.2}"
    );
    ensure!(!names.is_empty() || mean >= 2.0 && least >= 1.0, "the targets are 2 and 1");
    Ok(())
}
