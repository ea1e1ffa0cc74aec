use std::fmt::Debug;

use offload::Grid;
use offload_kernel::atomic::{Atomic, AtomicInteger};
use offload_kernel::signature::{In, Out};
use offload_kernel::{KernelDescriptor, Slot};
use offload_library_tests::cooperation::atomics;

use super::{start, values};

/// Each operation as the type's own arithmetic has it.
type Model<T> = [fn(T, T) -> T; 4];

#[allow(clippy::type_complexity)]
fn check_totals<T: Atomic + PartialEq + Debug>(
    kernel: fn() -> KernelDescriptor<(In<T>, Out<T>)>,
    convert: fn(u32) -> T,
    model: Model<T>,
) {
    let (device, queue) = start();
    let values: Vec<_> = values(3001).into_iter().map(convert).collect();
    let mut expected = [convert(0x5555_5555); 24];
    let mut slots = queue.upload(&expected).unwrap();
    let arguments = (&queue.upload(&values).unwrap(), &mut slots);
    queue.launch(&device.kernel(kernel).unwrap(), Grid::new(9, 50), arguments).unwrap();
    for (i, &value) in values.iter().enumerate() {
        for (row, column) in [0, 1 + i % 5].into_iter().flat_map(|r| (0..4).map(move |c| (r, c))) {
            expected[4 * row + column] = model[column](expected[4 * row + column], value);
        }
    }
    assert_eq!(queue.download(&slots).unwrap(), expected);
}

#[test]
fn arithmetic_loses_no_update() {
    macro_rules! integers {
        ($($kernel:ident: $ty:ty),*) => {$(
            let model: Model<$ty> = [<$ty>::wrapping_add, <$ty>::wrapping_sub, Ord::min, Ord::max];
            check_totals(atomics::$kernel, |n| (n as $ty).rotate_right(9), model);
        )*};
    }
    integers!(totals_u32: u32, totals_i32: i32, totals_u64: u64, totals_i64: i64);
    // Sums of small integers are exact in any order.
    let model: Model<f32> = [|a, b| a + b, |a, b| a - b, f32::min, f32::max];
    check_totals(atomics::totals_f32, |n| (n as i8).into(), model);
    let model: Model<f64> = [|a, b| a + b, |a, b| a - b, f64::min, f64::max];
    check_totals(atomics::totals_f64, |n| (n as i32).into(), model);
}

#[test]
fn a_nan_loses_to_any_number() {
    let slots = [f32::NAN, 1.0, f32::NAN, 1.0].map(Slot::new);
    slots[0].fetch_min(2.0);
    slots[1].fetch_min(f32::NAN);
    slots[2].fetch_max(-2.0);
    slots[3].fetch_max(f32::NAN);
    assert_eq!(slots.each_ref().map(Slot::get), [2.0, 1.0, -2.0, 1.0]);
}

#[allow(clippy::type_complexity)]
fn check_bitwise<T: AtomicInteger + Into<i64>>(
    kernel: fn() -> KernelDescriptor<([T; 3], In<T>, Out<T>)>,
    convert: fn(u32) -> T,
) {
    let (device, queue) = start();
    let values: Vec<_> = values(1000).iter().map(|n| convert(n & 0xff0f_ffff | 0x3030)).collect();
    let start = [u32::MAX, 0, 0].map(convert);
    let mut slots = queue.upload(&start).unwrap();
    let arguments = (start, &queue.upload(&values).unwrap(), &mut slots);
    queue.launch(&device.kernel(kernel).unwrap(), Grid::new(3, 96), arguments).unwrap();
    let fold = |apply: fn(i64, i64) -> i64| values.iter().map(|&n| n.into()).reduce(apply).unwrap();
    let found: Vec<i64> = queue.download(&slots).unwrap().into_iter().map(Into::into).collect();
    assert_eq!(found, [fold(|a, b| a & b), fold(|a, b| a | b), fold(|a, b| a ^ b)]);
}

#[test]
fn bitwise_operations_work_in_shared_memory_and_in_buffers() {
    check_bitwise(atomics::bitwise_u32, |n| n);
    check_bitwise(atomics::bitwise_i64, |n| i64::from(n as i32) << 20);
}

#[test]
fn each_thread_finds_a_value_of_its_own() {
    const THREADS: usize = 2005;
    let (device, queue) = start();
    let (mut slots, mut found) = (queue.zeroed(3).unwrap(), queue.zeroed(THREADS).unwrap());
    let kernel = device.kernel(atomics::tickets).unwrap();
    queue.launch(&kernel, Grid::cover(THREADS), (&mut slots, &mut found)).unwrap();
    let (last, found) = (queue.download(&slots).unwrap(), queue.download(&found).unwrap());
    for way in 0..3 {
        let mut all: Vec<_> = found.iter().map(|found| found[way]).chain([last[way]]).collect();
        all.sort_unstable();
        assert!(all.into_iter().eq(0..=THREADS as u64), "way {way}");
    }
}

#[test]
fn a_private_slot_has_atomics() {
    let (device, queue) = start();
    let mut results = queue.zeroed(3).unwrap();
    queue
        .launch(&device.kernel(atomics::private).unwrap(), Grid::new(1, 3), (&mut results,))
        .unwrap();
    assert_eq!(queue.download(&results).unwrap(), [211.0, 1201.0, 201.0]);
}

#[test]
fn one_atomic_operation_serves_a_private_slot_and_a_buffer() {
    let (device, queue) = start();
    let (mut count, mut results) = (queue.zeroed(1).unwrap(), queue.zeroed(4).unwrap());
    let kernel = device.kernel(atomics::private_or_not).unwrap();
    queue.launch(&kernel, Grid::new(1, 4), (&mut count, &mut results)).unwrap();
    assert_eq!(queue.download(&count).unwrap(), [2]);
    assert_eq!(queue.download(&results).unwrap(), [107, 100, 107, 100]);
}

#[test]
fn fences_publish_to_the_last_block() {
    let (device, queue) = start();
    let values: Vec<_> = values(50_000).iter().map(|value| value >> 20).collect();
    let (mut done, mut sums) = (queue.zeroed(1).unwrap(), queue.zeroed(201).unwrap());
    let arguments = (&queue.upload(&values).unwrap(), &mut done, &mut sums);
    let kernel = device.kernel(atomics::last_block_sums).unwrap();
    queue.launch(&kernel, Grid::new(200, 64), arguments).unwrap();
    assert_eq!(queue.download(&sums).unwrap()[0], values.iter().sum::<u32>());
}

#[test]
fn a_lock_makes_progress_on_the_host_and_on_opencl() {
    let device = offload_test_support::host_or_opencl();
    let queue = device.queue().unwrap();
    let (mut lock, mut count) = (queue.zeroed(1).unwrap(), queue.zeroed(1).unwrap());
    let kernel = device.kernel(atomics::locked).unwrap();
    queue.launch(&kernel, Grid::new(40, 50), (&mut lock, &mut count)).unwrap();
    assert_eq!(queue.download(&count).unwrap(), [2000]);

    let (mut locks, mut counts) = (queue.zeroed(4).unwrap(), queue.zeroed(4).unwrap());
    let kernel = device.kernel(atomics::locked_twice).unwrap();
    queue.launch(&kernel, Grid::new(5, 60), (&mut locks, &mut counts)).unwrap();
    assert_eq!(queue.download(&counts).unwrap(), [100, 200, 200, 100]);
}

#[test]
fn a_thread_can_wait_at_a_computed_place() {
    let (device, queue) = start();
    let (kernel, mut flags) =
        (device.kernel(atomics::wait_for_last).unwrap(), queue.zeroed(4).unwrap());
    queue.launch(&kernel, Grid::new(2, 128), (&mut flags,)).unwrap();
    assert_eq!(queue.download(&flags).unwrap(), [8, 7, 8, 7]);
}

#[test]
fn a_lane_group_can_wait_for_a_later_one() {
    let (device, queue) = start();
    let (kernel, width) = (device.kernel(atomics::in_turn).unwrap(), device.info().lanes);
    let groups = 256 / width;
    let total = |rank: u32| 3 * (groups - 1 - rank % 256 / width) + 3 * groups + 3 * 256;
    for (block, places) in [((256, 1), 0), ((256, 1), 3), ((8, 32), 0), ((64, 4), 3)] {
        let (mut turns, mut totals) = (queue.zeroed(places).unwrap(), queue.zeroed(768).unwrap());
        queue.launch(&kernel, Grid::new(3, block), (&mut turns, &mut totals)).unwrap();
        assert_eq!(queue.download(&totals).unwrap(), Vec::from_iter((0..768).map(total)));
    }
}
