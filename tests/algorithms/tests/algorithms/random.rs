//! Random numbers.

use offload::Result;
use offload_algorithms::prelude::*;

use crate::{assert_same, queue};

/// The known answers that Random123 publishes for Philox4x32-10.
#[test]
fn it_is_philox() {
    assert_eq!(Random::new(0).words(0), [0x6627_e8d5, 0xe169_c58d, 0xbc57_ac4c, 0x9b00_dbd8]);
    let ones = Random::new(u64::MAX).stream(u64::MAX);
    assert_eq!(ones.words(usize::MAX), [0x408f_276d, 0x41c8_3b0e, 0xa20b_c7c6, 0x6d54_51fd]);
    let pi = Random::new(0x299f_31d0_a409_3822).stream(0x0370_7344_1319_8a2e);
    assert_eq!(
        pi.words(0x85a3_08d3_243f_6a88),
        [0xd16c_fe09, 0x94fd_cceb, 0x5001_e420, 0x2412_6ea1]
    );
}

#[test]
fn devices_draw_what_the_host_does() -> Result<()> {
    let (queue, random) = (queue(), Random::new(7).stream(2));
    let all = move |at| {
        [
            random.normal(at).into(),
            random.f32(at).into(),
            random.f64(at),
            random.below(at, 6).into(),
        ]
    };
    assert_same::<[f64; 4]>(
        &queue,
        &queue.range(0..500).map(all).collect()?,
        &Vec::from_iter((0..500).map(all)),
    );
    Ok(())
}

#[test]
fn distributions_have_their_moments() {
    let (random, count) = (Random::new(1), 40_000);
    let check = |draw: &dyn Fn(usize) -> f64, mean: f64, variance: f64| {
        let moment =
            |power| (0..count).map(|at| (draw(at) - mean).powi(power)).sum::<f64>() / count as f64;
        assert!(
            moment(1).abs() < 0.02 * variance.sqrt() && (moment(2) / variance - 1.0).abs() < 0.03
        );
    };
    check(&|at| random.normal(at).into(), 0.0, 1.0);
    check(&|at| random.f32(at).into(), 0.5, 1.0 / 12.0);
    check(&|at| random.f64(at), 0.5, 1.0 / 12.0);
    check(&|at| random.below(at, 6).into(), 2.5, 35.0 / 12.0);
}
