use offload::Grid;
use offload_language_tests::blocks;

const SHAPES: [(usize, usize, usize); 12] = [
    (1, 1, 1),
    (1024, 1, 1),
    (1, 1024, 1),
    (1, 16, 64),
    (31, 1, 1),
    (33, 31, 1),
    (16, 16, 4),
    (8, 4, 2),
    (7, 11, 13),
    (2, 3, 1),
    (100, 10, 1),
    (32, 8, 1),
];

#[test]
fn every_block_shape_has_its_threads() {
    let (device, queue) = crate::start();
    let kernel = device.kernel(blocks::mirror).unwrap();
    for (x, y, z) in SHAPES {
        let threads = x * y * z;
        let mut places = queue.zeroed(12 * threads).unwrap();
        queue.launch(&kernel, Grid::new((2, 3, 2), (x, y, z)), (&mut places,)).unwrap();
        for (i, place) in queue.download(&places).unwrap().into_iter().enumerate() {
            let (block, t) = (i / threads, i % threads);
            let expected = [
                block % 2 * x + t % x,
                block / 2 % 3 * y + t / x % y,
                block / 6 * z + t / x / y,
                block * threads + threads - 1 - t,
            ];
            assert_eq!(
                place,
                expected.map(|n| n as u32),
                "thread {i} in blocks of {:?}",
                (x, y, z)
            );
        }
    }
}

#[test]
fn a_thread_that_returns_counts_as_arrived() {
    let (device, queue) = crate::start();
    let kernel = device.kernel(blocks::dwindle).unwrap();
    for (x, y, z) in SHAPES {
        let threads = x * y * z;
        let (mut tile, mut expected): (Vec<_>, _) =
            ((0..threads as u32).collect(), vec![0; threads]);
        for turn in 0..4 {
            let before = tile.clone();
            for t in (0..threads).filter(|t| t % 5 > turn) {
                expected[t] += before[(t + 1) % threads];
                tile[t] += before[(t + 1) % threads];
            }
        }
        let mut sums = queue.zeroed(2 * threads).unwrap();
        queue.launch(&kernel, Grid::new(2, (x, y, z)), (&mut sums,)).unwrap();
        assert_eq!(queue.download(&sums).unwrap(), expected.repeat(2), "{:?}", (x, y, z));
    }
}

#[test]
fn writes_before_a_return_are_seen_after_the_barrier() {
    let (device, queue) = crate::start();
    let mut received = queue.zeroed(64).unwrap();
    queue
        .launch(&device.kernel(blocks::hand_over).unwrap(), Grid::cover(128), (&mut received,))
        .unwrap();
    let expected: Vec<_> = (0..64).map(|half| (2 * half + 65) % 128).collect();
    assert_eq!(queue.download(&received).unwrap(), expected);
}

#[test]
fn each_call_site_has_its_own_shared_memory() {
    let (device, queue) = crate::start();
    let mut output = queue.zeroed(64).unwrap();
    queue
        .launch(&device.kernel(blocks::call_sites).unwrap(), Grid::cover(64), (&mut output,))
        .unwrap();
    let expected: Vec<_> = (0..64).map(|t| (t ^ 1) + 100 * (t + 1)).collect();
    assert_eq!(queue.download(&output).unwrap(), expected);
}

#[test]
fn a_faulty_kernel_ends_and_stays_in_bounds() {
    let device = offload_test_support::host_or_opencl();
    let queue = device.queue().unwrap();
    let mut output = queue.zeroed(10).unwrap();
    queue
        .launch(&device.kernel(blocks::faulty).unwrap(), Grid::cover(640), (&mut output,))
        .unwrap();
    assert!(queue.download(&output).unwrap().iter().all(|&value| value <= 1));
}

#[test]
fn float_functions_are_close_to_the_hosts() {
    let (device, queue) = crate::start();
    let inputs: Vec<_> = (1..400).map(|n| 0.01 * 1.08f32.powi(n)).collect();
    let mut outputs = queue.zeroed(inputs.len()).unwrap();
    let kernel = device.kernel(blocks::transcendental).unwrap();
    queue
        .launch(&kernel, Grid::cover(inputs.len()), (&queue.upload(&inputs).unwrap(), &mut outputs))
        .unwrap();
    for (&x, found) in inputs.iter().zip(queue.download(&outputs).unwrap()) {
        for (found, expected) in found.into_iter().zip(blocks::functions_of(x)) {
            assert!(
                found.to_bits().abs_diff(expected.to_bits()) <= 3,
                "{x}: {found} is not {expected}"
            );
        }
    }
}

#[test]
fn a_global_outlives_a_launch_and_the_host_has_its_own() {
    let (device, queue) = crate::start();
    let (kernel, mut output) =
        (device.kernel(blocks::count_launches).unwrap(), queue.zeroed(2).unwrap());
    blocks::LAUNCHES[0].set(99);
    for _ in 0..3 {
        queue.launch(&kernel, Grid::cover(2), (&mut output,)).unwrap();
    }
    assert_eq!(queue.download(&output).unwrap(), [13, 23]);
    assert_eq!([0, 1].map(|at| blocks::LAUNCHES[at].get()), [99, 20]);
}

#[test]
fn partners_exchange_their_keys() {
    let (device, queue) = crate::start();
    let mut rng = fastrand::Rng::with_seed(5);
    for kernel in [blocks::sort_in_row as fn() -> _, blocks::sort_in_rows] {
        let kernel = device.kernel(kernel).unwrap();
        let [x, y, _] = kernel.block().unwrap();
        let mut expected: Vec<_> = (0..3 * 128).map(|_| rng.u32(..)).collect();
        let mut keys = queue.upload(&expected).unwrap();
        queue.launch(&kernel, Grid::new(3, (x, y)), (&mut keys,)).unwrap();
        expected.chunks_mut(128).for_each(<[_]>::sort_unstable);
        assert_eq!(queue.download(&keys).unwrap(), expected);
    }
}

#[test]
fn dynamic_shared_memory_has_the_size_that_the_launch_gives() {
    let (device, queue) = crate::start();
    let (kernel, mut output) =
        (device.kernel(blocks::reverse_dynamically).unwrap(), queue.zeroed(100).unwrap());
    queue.launch(&kernel, Grid::new(2, 50).dynamic_shared_bytes(203), (&mut output,)).unwrap();
    let expected: Vec<_> = (0..100).map(|i| [49 - i % 50, 50, 67]).collect();
    assert_eq!(queue.download(&output).unwrap(), expected);
}

#[test]
fn threads_that_return_need_not_know_how_many_barriers_follow() {
    let (device, queue) = crate::start();
    let turns = [0, 3, 1];
    let expected = turns.into_iter().flat_map(|turns| {
        let mut tile = Vec::from_iter(0..48);
        for _ in 0..=turns {
            tile = Vec::from_iter(
                (0..48).map(|t| if t % 3 == 0 { tile[t] } else { tile[(t + 1) % 48] + 1 }),
            );
        }
        (0..48).map(move |t| if t % 3 == 0 { 0 } else { tile[t] })
    });
    let (mut turns, mut values) = (queue.upload(&turns).unwrap(), queue.zeroed(3 * 48).unwrap());
    queue
        .launch(
            &device.kernel(blocks::pass_on).unwrap(),
            Grid::new(3, 48),
            (&mut turns, &mut values),
        )
        .unwrap();
    assert_eq!(queue.download(&values).unwrap(), Vec::from_iter(expected));
}

#[test]
fn threads_meet_at_a_barrier_in_different_turns() {
    let (device, queue) = crate::start();
    // An AMD wave has one place in the code, so its barrier is for all its threads at once.
    let device_and_queue =
        || offload::Device::host().and_then(|host| Ok((host.queue()?, host))).unwrap();
    let (queue, device) =
        if device.info().platform == "amdgpu" { device_and_queue() } else { (queue, device) };
    let mut seen = queue.zeroed(40).unwrap();
    queue
        .launch(&device.kernel(blocks::meet_late).unwrap(), Grid::new(1, 40), (6, &mut seen))
        .unwrap();
    let expected = (0..40).map(|t| (t + 1) % 40).map(|next| 100 * (next % 4) + next);
    assert_eq!(queue.download(&seen).unwrap(), Vec::from_iter(expected));
}

#[test]
fn a_loop_with_a_barrier_ends_with_its_last_thread() {
    let (device, queue) = crate::start();
    let (kernel, mut cells) = (device.kernel(blocks::run_out).unwrap(), queue.zeroed(100).unwrap());
    queue.launch(&kernel, Grid::new(1, 32), (true, usize::MAX, &mut cells)).unwrap();
    assert_eq!(queue.download(&cells).unwrap(), Vec::from_iter((0..100).map(|at| at / 32)));
    queue.launch(&kernel, Grid::new(1, 32), (false, usize::MAX, &mut cells)).unwrap();
    let error = queue.sync().unwrap_err();
    assert!(error.kernel_panic().unwrap().message().contains("the len is 100"), "{error}");
}

#[test]
fn idle_lanes_beyond_shared_memory_change_nothing() {
    let (device, queue) = crate::start();
    let kernel = device.kernel(blocks::fill_from_few_lanes).unwrap();
    for (block, first) in
        [(64, 1), (8, 8)].into_iter().flat_map(|it| [0, 13, 29, 61].map(|at| (it, at)))
    {
        let mut output = queue.upload(&Vec::from_iter((1000..1064).map(|kept| [kept; 4]))).unwrap();
        let grid = Grid::new(1, block).dynamic_shared_bytes(24);
        queue.launch(&kernel, grid, (first as usize, &mut output)).unwrap();
        let expected =
            (0..64).map(|t| [1000 + t, 1000 + first + t % 3, first + 2 - t % 3, first + t % 3]);
        assert_eq!(
            queue.download(&output).unwrap(),
            Vec::from_iter(expected),
            "{block:?}, from {first}"
        );
    }
}
