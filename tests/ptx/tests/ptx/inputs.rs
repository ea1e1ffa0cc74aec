//! Inputs that are often at an edge: of a type's range, of a rounding, or of each other.

use fastrand::Rng;

/// Three words for each thread, of the type that a case's name starts with.
pub(crate) fn draw(case: &str, threads: usize) -> Vec<u64> {
    let mut rng = Rng::with_seed(case.bytes().map(u64::from).sum());
    let triple = |_| match case.split('_').next() {
        Some("f64") => floats(&mut rng, 11, 52),
        Some("f32") => floats(&mut rng, 8, 23),
        Some("f16") => pairs(&mut rng, 5, 10),
        Some("bf16") => pairs(&mut rng, 8, 7),
        _ => [(); 3].map(|()| integer(&mut rng)),
    };
    (0..threads).flat_map(triple).collect()
}

fn integer(rng: &mut Rng) -> u64 {
    match rng.u8(..6) {
        0 => rng.u64(..70) << 32 | rng.u64(..70),
        1 => (1u64 << rng.u32(..64)).wrapping_add(rng.u64(..3)).wrapping_sub(1),
        2 => (rng.i64(..) >> rng.u32(..64)).cast_unsigned(),
        _ => rng.u64(..),
    }
}

fn pairs(rng: &mut Rng, exponent_bits: u32, fraction_bits: u32) -> [u64; 3] {
    let [low, high] = [(); 2].map(|()| floats(rng, exponent_bits, fraction_bits));
    [0, 1, 2].map(|at| high[at] << 16 | low[at])
}

fn floats(rng: &mut Rng, exponent_bits: u32, fraction_bits: u32) -> [u64; 3] {
    let (top, sign) = ((1u64 << exponent_bits) - 1, 1 << (exponent_bits + fraction_bits));
    let mut one = || {
        let exponent = match rng.u8(..10) {
            0 => rng.u64(..3),
            1 => top - rng.u64(..3),
            2..5 => rng.u64(..=top),
            5 => (top / 2 + rng.u64(..100)).saturating_sub(30).min(top),
            _ => top / 2 - 4 + rng.u64(..10),
        };
        let fraction = match rng.u8(..8) {
            0 => 0,
            1 => u64::MAX << rng.u32(..fraction_bits),
            2 | 3 => rng.u64(..) << rng.u32(..fraction_bits),
            _ => rng.u64(..),
        };
        // A NaN is quiet: the C library treats the others apart.
        let fraction = fraction % (1 << fraction_bits);
        let quiet = u64::from(exponent == top && fraction != 0) << (fraction_bits - 1);
        (rng.u64(..2) * sign) | exponent << fraction_bits | fraction | quiet
    };
    let [a, b, c] = [one(), one(), one()];
    match (rng.u8(..8), fraction_bits) {
        (0, _) => [a, a ^ (rng.u64(..2) * sign), c],
        // A fused sum that all but cancels.
        (1, 52) => [a, b, (-f64::from_bits(a) * f64::from_bits(b)).to_bits()],
        (1, 23) => [a, b, (-f32::from_bits(a as u32) * f32::from_bits(b as u32)).to_bits().into()],
        _ => [a, b, c],
    }
}
