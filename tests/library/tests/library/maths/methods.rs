//! The standard methods give the bits that the library gives natively.

use offload::{Device, Grid};
use offload_library_tests::maths::*;

use super::{random, signed_unit};

macro_rules! same_bits {
    ($test:ident, $kernel:ident, $cases:ident, $float:ident) => {
        #[test]
        #[allow(clippy::unnecessary_cast)]
        fn $test() {
            let (least, normal) = ($float::from_bits(1), $float::MIN_POSITIVE);
            let edges = [0.0, least, normal, 0.5, 1.0, 2.0, 3.0, $float::MAX, $float::INFINITY];
            let edges: Vec<_> = edges.iter().flat_map(|&x| [x, -x]).chain([$float::NAN]).collect();
            let mut pairs: Vec<_> =
                edges.iter().flat_map(|&x| edges.iter().map(move |&y| (x, y))).collect();
            pairs.extend([(1.000_000_2, 3e9), (-0.999_999_9, 4e9)]);
            // These squares lie halfway between two `f32` or two `f64`, so a second rounding would show.
            for x in [4097.0, 4099.0, -4101.0, 94_906_267.0, 94_906_269.0, -94_906_271f64] {
                let x = x as $float;
                pairs.extend([(x, 1e-20), (x, -1e-20), (x, 0.0), (x, -x * x)]);
            }
            // Lanes of one group take the rare paths together, apart, and not at all.
            let mut next = random(1);
            for scale in [None, Some(1.0), Some(8.0), Some(120.0), Some(800.0), Some(2e5)] {
                let mut draw = || match scale {
                    Some(scale) => (signed_unit(next()) * scale) as $float,
                    None => $float::from_bits(next().swap_bytes() as _),
                };
                pairs.extend((0..2000).map(|_| (draw(), draw())));
            }

            let queue = Device::best().unwrap().queue().unwrap();
            let kernel = queue.device().kernel($kernel).unwrap();
            let (x, y): (Vec<_>, Vec<_>) = pairs.iter().copied().unzip();
            let [x, y, mut results] = [&x, &y, &x].map(|values| queue.upload(values).unwrap());
            for (case, (name, native)) in $cases.iter().enumerate() {
                let grid = Grid::cover(pairs.len());
                queue.launch(&kernel, grid, (case, &x, &y, &mut results)).unwrap();
                for (&(x, y), got) in pairs.iter().zip(queue.download(&results).unwrap()) {
                    let want = native(x, y);
                    let is_same = got.to_bits() == want.to_bits() || got.is_nan() && want.is_nan();
                    assert!(is_same, "{name}({x:e}, {y:e}) is {got:e}, and {want:e} natively");
                }
            }
        }
    };
}

same_bits!(f32_methods_match_the_native_library, singles, SINGLES, f32);
same_bits!(f64_methods_match_the_native_library, doubles, DOUBLES, f64);
same_bits!(f32_products_are_fused_on_request, fused_singles, FUSED_SINGLES, f32);
same_bits!(f64_products_are_fused_on_request, fused_doubles, FUSED_DOUBLES, f64);
