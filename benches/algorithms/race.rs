//! Timing several ways to do one thing, side by side.

use std::time::{Duration, Instant};

use anyhow::Result;

const ROUNDS: usize = 5;
const TURN: Duration = Duration::from_millis(30);

/// Once a contestant has had this long, and two rounds, it sits out the rest.
const ENOUGH: Duration = Duration::from_secs(2);

/// Does the work for the sample with a number, and gives the time of the part that counts.
pub(crate) type Contestant<'a> = &'a mut dyn FnMut(usize) -> Result<Duration>;

pub(crate) fn timed<T>(work: impl FnOnce() -> offload::Result<T>) -> Result<Duration> {
    let start = Instant::now();
    std::hint::black_box(work()?);
    Ok(start.elapsed())
}

/// The same, for work that cannot fail.
pub(crate) fn natively<T>(work: impl FnOnce() -> T) -> Result<Duration> {
    timed(|| Ok(work()))
}

/// Has them take turns, and gives the seconds of each: the best of its turns' medians.
pub(crate) fn race<const N: usize>(mut contestants: [Contestant<'_>; N]) -> Result<[f64; N]> {
    let (mut best, mut spent) = ([f64::INFINITY; N], [Duration::ZERO; N]);
    for round in 0..ROUNDS {
        for (at, contestant) in contestants.iter_mut().enumerate() {
            if round >= 2 && spent[at] > ENOUGH {
                continue;
            }
            let (start, mut samples) = (Instant::now(), Vec::new());
            while samples.is_empty() || start.elapsed() < TURN {
                samples.push(contestant(samples.len())?);
            }
            samples.sort();
            best[at] = best[at].min(samples[samples.len() / 2].as_secs_f64());
            spent[at] += start.elapsed();
        }
    }
    Ok(best)
}
