//! Every function keeps the error that it states, and gives the standard special values.
//!
//! `OFFLOAD_TEST_SCALE=100` draws a hundred times as many arguments, and `--nocapture` shows the
//! largest errors.

mod double;
mod functions;
mod references;
mod single;
mod special;

/// Seeded pseudo-random numbers.
struct Random(u64);

impl Random {
    fn bits(&mut self) -> u64 {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (self.0 ^ self.0 >> 32).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(32)
    }

    /// From -1 to 1.
    fn unit(&mut self) -> f64 {
        self.bits() as i64 as f64 / -(i64::MIN as f64)
    }

    /// Arguments for a float whose exponents span `±exponents`, and which has this many `digits`.
    /// Each `round` of eight is of another kind.
    fn arguments(&mut self, round: usize, name: &str, exponents: f64, digits: f64) -> (f64, f64) {
        let (unit, other) = (self.unit(), self.unit());
        let x = match round % 8 {
            0 => (unit * (exponents + digits)).min(exponents - 0.01).exp2().copysign(other),
            1 => (unit * digits).exp2().copysign(other),
            2 => 1.0 + (-unit.abs() * digits).exp2().copysign(other),
            3 => unit * (exponents + digits),
            4 => (unit * 2e5).round() * std::f64::consts::FRAC_PI_2,
            5 => unit * 4.0,
            _ => unit,
        };
        let y = match (name, round / 8 % 2) {
            // The result may be of any size.
            ("powf", 0) => self.unit() * (exponents + digits) / x.abs().log2(),
            ("powf", _) => (self.unit() * 20.0).round() / 2.0,
            (_, 0) => self.unit() * x * 3.0,
            _ => (self.unit() * exponents).exp2().copysign(self.unit()),
        };
        (x, y)
    }
}

fn scaled(count: usize) -> usize {
    count * std::env::var("OFFLOAD_TEST_SCALE").map_or(1, |scale| scale.parse().unwrap())
}

/// Fails if the largest of some errors, each with its arguments, is over the bound.
fn check_worst(name: &str, bound: f64, errors: impl Iterator<Item = (f64, (f64, f64))>) {
    let (error, (x, y)) = errors.max_by(|a, b| a.0.total_cmp(&b.0)).unwrap();
    println!("{name}: {error:.3} ulp at ({x:e}, {y:e})");
    assert!(error <= bound, "{name}({x:e}, {y:e}) is off by {error} ulp, and states {bound}");
}
