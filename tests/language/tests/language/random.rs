use std::task::{Context, Waker};

use offload::{Device, Grid};
use offload_kernel::Slot;
use offload_language_tests::random::{CASES, Case, Place, Twin};

const BLOCKS: usize = 7;

/// What a kernel that declares no block is launched with.
const SHAPES: [(usize, usize, usize); 5] =
    [(64, 1, 1), (50, 2, 1), (8, 8, 1), (3, 5, 3), (1, 1, 1)];

/// Runs the threads of each block in turn, from barrier to barrier.
fn run_twin(twin: Twin, (x, y, z): (usize, usize, usize), input: &[u32]) -> Vec<u32> {
    let mut output = vec![0; 4 * input.len()];
    let slots = Slot::from_mut_slice(&mut output);
    for block in 0..BLOCKS {
        let shared = std::array::from_fn(|_| Slot::new(0));
        let place = |t| Place::new([t % x, t / x % y, t / x / y], [x, y, z], block);
        let mut threads: Vec<_> =
            (0..x * y * z).map(|t| twin(place(t), input, slots, &shared)).collect();
        while !threads.is_empty() {
            threads.retain_mut(|thread| {
                thread.as_mut().poll(&mut Context::from_waker(Waker::noop())).is_pending()
            });
        }
    }
    output
}

fn run(device: &Device, case: &Case, shape: (usize, usize, usize), input: &[u32]) -> Vec<u32> {
    let (queue, kernel) = (device.queue().unwrap(), device.kernel(case.kernel).unwrap());
    let mut output = queue.zeroed(4 * input.len()).unwrap();
    let arguments = (&queue.upload(input).unwrap(), &mut output);
    queue.launch(&kernel, Grid::new(BLOCKS, shape), arguments).unwrap();
    queue.download(&output).unwrap()
}

/// Compares the best device with a `reference`, for each kernel that it has an answer for.
fn compare(reference: impl Fn(&Case, (usize, usize, usize), &[u32]) -> Option<Vec<u32>>) {
    let (device, mut rng) = (Device::best().unwrap(), fastrand::Rng::with_seed(3));
    for case in CASES {
        for &shape in if case.block.is_some() { case.block.as_slice() } else { &SHAPES } {
            let threads = BLOCKS * shape.0 * shape.1 * shape.2;
            let input: Vec<_> = (0..threads).map(|_| rng.u32(..) >> rng.u32(..32)).collect();
            let Some(expected) = reference(case, shape, &input) else { continue };
            let found = run(&device, case, shape, &input);
            let wrong = found.iter().zip(&expected).position(|(found, expected)| found != expected);
            assert_eq!(
                wrong,
                None,
                "an output of {} in blocks of {shape:?}",
                (case.kernel)().name()
            );
        }
    }
}

#[test]
fn random_kernels_match_their_twins() {
    compare(|case, shape, input| Some(run_twin(case.twin?, shape, input)));
}

#[test]
#[cfg(debug_assertions)]
fn random_kernels_match_the_checked_device() {
    let checked = Device::checked(Device::best().unwrap().info().lanes).unwrap();
    compare(|case, shape, input| Some(run(&checked, case, shape, input)));
}
