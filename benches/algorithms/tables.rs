//! Printing each case's times, and how they stand to the targets.

use std::ffi::OsStr;

use anyhow::Result;
use offload::Device;

use crate::cases::Case;
use crate::cub;

pub(crate) fn beside_rayon(cases: &[(&str, Case)], lengths: &[usize]) -> Result<()> {
    let queue = Device::host()?.queue()?;
    let threads = queue.device().info().compute_units as usize;
    rayon::ThreadPoolBuilder::new().num_threads(threads).build_global()?;
    println!("Nanoseconds for each element, on {threads} threads of {}", queue.device());
    let target = "a mean of 2, with none under 1";
    print(["offload", "std", "rayon"], cases, lengths, target, |(_, case), len| case(&queue, len))
}

#[allow(unsafe_code)]
pub(crate) fn beside_cub(library: &OsStr, cases: &[(&str, Case)], lengths: &[usize]) -> Result<()> {
    // SAFETY: the variable names a build of `cub.cu`.
    let (library, queue) =
        (unsafe { libloading::Library::new(library) }?, Device::best()?.queue()?);
    println!("Nanoseconds for each element, on {}", queue.device());
    print(["offload", "CUB"], cases, lengths, "0.9", |(name, _), len| {
        cub::compare(&library, &queue, name, len)
    })
}

/// The first of each case's times is Offload's.
fn print<const N: usize>(
    contestants: [&str; N],
    cases: &[(&str, Case)],
    lengths: &[usize],
    target: &str,
    time: impl Fn((&str, Case), usize) -> Result<[f64; N]>,
) -> Result<()> {
    println!(
        "{:<12}{:>11}{}  speed-up",
        "case",
        "elements",
        contestants.map(|it| format!("{it:>10}")).concat()
    );
    let mut gains = Vec::new();
    for &case @ (name, _) in cases {
        for &len in lengths {
            let times = time(case, len)?.map(|seconds| seconds * 1e9 / len as f64);
            let gain = times[1..].iter().copied().fold(f64::INFINITY, f64::min) / times[0];
            println!(
                "{name:<12}{len:>11}{}{gain:>10.2}",
                times.map(|it| format!("{it:>10.4}")).concat()
            );
            gains.push(gain);
        }
    }
    if let Some(least) = gains.iter().copied().reduce(f64::min) {
        let mean = (gains.iter().map(|gain| gain.ln()).sum::<f64>() / gains.len() as f64).exp();
        println!(
            "The speed-ups have a geometric mean of {mean:.2}, and the least is {least:.2}. The target is {target}"
        );
    }
    Ok(())
}
