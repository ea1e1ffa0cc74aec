//! Times the host beside PoCL and Intel's OpenCL CPU runtime.
//!
//! The sides run in turn, and each keeps its best median. A speed-up is the faster peer's time
//! over ours.

mod chart;
mod report;
mod sides;

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};

use crate::workspace::Workspace;
use report::{Report, Row};
use sides::Side;

#[derive(clap::Args)]
pub(crate) struct Options {
    /// How many times each side runs
    #[arg(long, value_name = "N", default_value_t = 3)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..))]
    rounds: u32,
    /// Write a bar chart of the speed-ups to this SVG file
    #[arg(long, value_name = "FILE")]
    chart: Option<PathBuf>,
    /// Hold every side to AVX2
    #[arg(long)]
    avx2: bool,
    /// Time our SPIR-V on Intel's runtime, and not the host
    #[arg(long)]
    opencl: bool,
    /// Give the streaming workloads N times the data
    #[arg(long, value_name = "N", default_value_t = 1)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=64))]
    scale: u32,
    /// The workloads to time [default: all]
    #[arg(value_name = "WORKLOAD")]
    workloads: Vec<String>,
}

pub(crate) fn run(workspace: &Workspace, options: &Options) -> Result<()> {
    ensure!(
        !(options.avx2 || options.opencl) || cfg!(target_arch = "x86_64"),
        "--avx2 and --opencl need an x86-64 machine"
    );
    let scratch = tempfile::tempdir()?;
    let mut ours = Side::offload(workspace, options, scratch.path())?;
    // The peers repeat the launches of this run.
    ours.run()?;
    let mut peers =
        Side::peers(workspace, options, scratch.path(), &Vec::from_iter(ours.workloads()))?;
    for round in 1..=options.rounds {
        eprintln!("round {round} of {}", options.rounds);
        for side in (round > 1).then_some(&mut ours).into_iter().chain(&mut peers) {
            side.run()?;
        }
    }

    let report = compare(&ours, &peers)?;
    print!("{report}");
    if let Some(path) = &options.chart {
        fs::write(path, chart::svg(&report.rows)).with_context(|| path.display().to_string())?;
    }
    let missed =
        report.missed_targets(if options.opencl { &report::ON_OPENCL } else { &report::ON_HOST });
    ensure!(missed.is_empty(), "below the target: {}", missed.join("; "));
    Ok(())
}

/// A runtime that ran in several ways gets one column, with its best time.
fn compare(ours: &Side, peers: &[Side]) -> Result<Report> {
    let runtimes: Vec<_> = peers.chunk_by(|a, b| a.name == b.name).collect();
    let mut rows = Vec::new();
    for workload in ours.workloads() {
        let best = |sides: &[Side]| {
            sides.iter().try_fold(f64::INFINITY, |best, side| {
                side.best_median(workload).map(|median| median.min(best))
            })
        };
        rows.push(Row {
            workload: workload.to_owned(),
            ours: ours.best_median(workload)?,
            peers: runtimes.iter().copied().map(best).collect::<Result<_>>()?,
        });
    }
    Ok(Report { peers: runtimes.iter().map(|sides| sides[0].name).collect(), rows })
}
