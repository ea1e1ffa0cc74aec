//! How every benchmark samples, and the line that it prints.

use std::time::{Duration, Instant};

const BUDGET: Duration = Duration::from_millis(700);
const MIN_SAMPLES: usize = 3;
const MAX_SAMPLES: usize = 20_001;

/// The names on the command line. Cargo adds `--bench`.
pub(crate) fn requested() -> Vec<String> {
    let arguments = std::env::args_os().skip(1).filter(|argument| argument != "--bench");
    arguments.map(|argument| argument.to_string_lossy().into_owned()).collect()
}

/// The cases with these names, or all of them if there are no names.
pub(crate) fn select<'a, T>(
    cases: &'a [T],
    name_of: impl Fn(&T) -> &str,
    names: &[String],
) -> Result<Vec<&'a T>, String> {
    if names.is_empty() {
        return Ok(cases.iter().collect());
    }
    let find = |name: &String| {
        cases.iter().find(|case| name_of(case) == name).ok_or_else(|| {
            let known: Vec<_> = cases.iter().map(&name_of).collect();
            format!("unknown workload {name:?}; the workloads are {}", known.join(", "))
        })
    };
    names.iter().map(find).collect()
}

/// Times `run`, which does `batch` operations, and prints `name median_ns min_ns` for one of them.
pub(crate) fn measure(
    name: &str,
    batch: usize,
    mut run: impl FnMut() -> offload::Result<()>,
) -> offload::Result<()> {
    let mut samples = Vec::with_capacity(MAX_SAMPLES);
    let deadline = Instant::now() + BUDGET;
    while samples.len() < MIN_SAMPLES || (samples.len() < MAX_SAMPLES && Instant::now() < deadline)
    {
        let start = Instant::now();
        run()?;
        samples.push(start.elapsed().as_nanos() as f64 / batch as f64);
    }
    samples.sort_by(f64::total_cmp);
    let median = f64::midpoint(samples[(samples.len() - 1) / 2], samples[samples.len() / 2]);
    println!("{name} {median:.0} {:.0}", samples[0]);
    Ok(())
}
