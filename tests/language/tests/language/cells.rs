use std::fmt::Debug;

use bytemuck::Pod;
use offload::Grid;
use offload_kernel::KernelDescriptor;
use offload_kernel::signature::{In, Out};
use offload_language_tests::cells::*;

const THREADS: usize = 256;

/// Thread `i` has the cell `place(i)`, and takes it unless `i` is a multiple of 3.
fn check<T: Pod + From<u8> + PartialEq + Debug>(
    kernel: impl Fn() -> KernelDescriptor<(In<u32>, Out<T>, Out<T>)>,
    place: fn(usize) -> usize,
) {
    let (device, queue) = crate::start();
    let takes = |i: usize| !i.is_multiple_of(3);
    let picks = Vec::from_iter((0..THREADS).map(|i| 2 * place(i) as u32 + u32::from(takes(i))));
    let mut cells = queue.upload(&[T::from(5); THREADS]).unwrap();
    let mut results = queue.upload(&[T::from(7); THREADS]).unwrap();
    let arguments = (&queue.upload(&picks).unwrap(), &mut cells, &mut results);
    queue.launch(&device.kernel(kernel).unwrap(), Grid::new(2, THREADS / 2), arguments).unwrap();

    let (cells, results) = (queue.download(&cells).unwrap(), queue.download(&results).unwrap());
    for i in 0..THREADS {
        let expected = if takes(i) { [0, 5] } else { [5, 7] }.map(T::from);
        assert_eq!([cells[place(i)], results[i]], expected, "thread {i}");
    }
}

#[test]
fn a_read_under_a_branch_comes_before_the_write() {
    check(take_u8, |i| i);
    check(take_u32, |i| i);
    check(take_f64, |i| i);
}

#[test]
fn so_does_one_of_a_scattered_cell() {
    check(take_scattered_u32, |i| i * 77 % THREADS);
    check(take_scattered_f64, |i| i * 77 % THREADS);
}

#[test]
fn records_move_only_in_the_lanes_that_pick_them() {
    let (device, queue) = crate::start();
    let kernel = device.kernel(turn_records).unwrap();
    // Runs of each length, so that whole registers are picked, and none, and parts.
    let picks = Vec::from_iter((0..1001).map(u32::isqrt));
    let records = Vec::from_iter((0..1001).map(|i| [i, 2000 + i, 4000 + i]));
    let turned =
        |(pick, &[a, b, c]): (&u32, &[u32; 3])| if pick % 2 == 1 { [b, c, a, 7] } else { [7; 4] };
    let expected = Vec::from_iter(picks.iter().zip(&records).flat_map(turned));
    let (picks, records) = (queue.upload(&picks).unwrap(), queue.upload(&records).unwrap());
    for grid in [Grid::new(4, 256), Grid::new((4, 3), (10, 10)), Grid::new((4, 4), (8, 8))] {
        let mut results = queue.upload(&[7; 4004]).unwrap();
        queue.launch(&kernel, grid, (&picks, &records, &mut results)).unwrap();
        assert_eq!(queue.download(&results).unwrap(), expected, "{grid:?}");
    }
}
