use offload::Grid;
use offload_language_tests::cases::{Case, control, data, library, numbers};
use offload_test_support::refuses_recursion;

/// Small numbers, the edges of every type, and random ones.
fn inputs() -> Vec<u64> {
    let mut rng = fastrand::Rng::with_seed(1);
    let edges = (0..64).flat_map(|bit| [1 << bit, (1 << bit) - 1, u64::MAX << bit]);
    let floats = [f32::INFINITY, f32::NAN, -0.0, 4e9, -3e38].map(|float| float.to_bits().into());
    (0..200).chain(edges).chain(floats).chain((0..1500).map(|_| rng.u64(..))).collect()
}

fn compare(cases: &[Case]) {
    let (device, queue) = crate::start();
    let mut rng = fastrand::Rng::with_seed(2);
    let (numbers, table): (_, Vec<_>) = (inputs(), (0..256).map(|_| rng.u32(..)).collect());
    let (number_buffer, table_buffer) =
        (queue.upload(&numbers).unwrap(), queue.upload(&table).unwrap());
    for case in cases {
        let kernel = match device.kernel(case.kernel) {
            Err(error) if case.name == "recursion" && refuses_recursion(&device, &error) => {
                continue;
            }
            kernel => kernel.unwrap(),
        };
        for threads in [128, 45] {
            let mut results = queue.zeroed(numbers.len()).unwrap();
            let grid = Grid::new(numbers.len().div_ceil(threads), threads);
            queue.launch(&kernel, grid, (&number_buffer, &table_buffer, &mut results)).unwrap();
            for (&number, result) in numbers.iter().zip(queue.download(&results).unwrap()) {
                assert_eq!(result, (case.native)(number, &table), "{}({number:#x})", case.name);
            }
        }
    }
}

#[test]
fn control_flow() {
    compare(control::CASES);
}

#[test]
fn arrays_and_structs() {
    compare(data::CASES);
}

#[test]
fn integers_and_floats() {
    compare(numbers::CASES);
}

#[test]
fn statics_and_what_core_calls() {
    compare(library::CASES);
}
