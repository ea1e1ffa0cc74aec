use offload::{Device, Grid, Queue};
use offload_library_tests::cooperation::lanes::{self, NOTHING, RESULTS, compose, map_of};

use super::{start, values};

const BLOCKS: usize = 3;

const SHAPES: [(usize, usize, usize); 8] = [
    (64, 1, 1),
    (1, 1, 1),
    (45, 1, 1),
    (32, 2, 2),
    (16, 9, 1),
    (7, 11, 13),
    (1, 70, 1),
    (1024, 1, 1),
];

fn lane_count(device: &Device, queue: &Queue) -> usize {
    let mut count = queue.zeroed(1).unwrap();
    queue.launch(&device.kernel(lanes::count).unwrap(), Grid::new(1, 1), (&mut count,)).unwrap();
    queue.download(&count).unwrap()[0]
}

/// What the kernel's survey gives lane `own`, where `group` has the values of the members.
fn survey(group: &[Option<u32>], own: usize, count: usize) -> [u64; RESULTS] {
    let members = || group.iter().enumerate().filter_map(|(lane, value)| Some((lane, (*value)?)));
    let mask = |test: &dyn Fn(u32) -> bool| members().map(|(l, v)| u64::from(test(v)) << l).sum();
    let before = || members().take_while(|&(lane, _)| lane < own).map(|(_, value)| value);
    let at = |lane: usize| group.get(lane).copied().flatten().map_or(NOTHING, u64::from);
    let (value, last) = (group[own].unwrap(), members().next_back().unwrap().1);
    [
        mask(&|_| true),
        (before().count() << 8 | members().count()) as u64,
        mask(&|v| v & 16 != 0),
        u64::from(mask(&|v| v % 61 == 0) != 0) << 1 | u64::from(mask(&|v| v % 61 == 1) == 0),
        members().next().unwrap().1.into(),
        u64::from_le_bytes([last as u8, 1, 2, 3, (last >> 8) as u8, 0, 0, 0]),
        at(own.wrapping_sub(3)),
        at(own + 16),
        at(own ^ 5),
        at(own + value as usize % 40),
        mask(&|v| v >> 28 == value >> 28),
        u64::from(mask(&|v| v >> 31 != value >> 31) == 0) << 1 | 1,
        before().chain([value]).map(map_of).reduce(compose).unwrap(),
        before().reduce(u32::wrapping_add).map_or(NOTHING, u64::from),
        members().map(|(_, value)| u64::from(value as u8)).sum(),
        (count << 8 | own) as u64,
    ]
}

#[test]
fn every_operation_is_right_in_any_part_of_a_group() {
    let (device, queue) = start();
    let (kernel, count) = (device.kernel(lanes::any_block).unwrap(), lane_count(&device, &queue));
    for shape @ (x, y, z) in SHAPES {
        let values = values(BLOCKS * x * y * z);
        let input = queue.upload(&values).unwrap();
        for (leaving, parts) in [(0, 1), (3, 1), (0, 2), (5, 7)] {
            let mut results = queue.zeroed(values.len()).unwrap();
            let arguments = (leaving, parts, &input, &mut results);
            queue.launch(&kernel, Grid::new(BLOCKS, shape), arguments).unwrap();
            let mut results = queue.download(&results).unwrap().into_iter();
            let part =
                |v: u32| (leaving == 0 || !v.is_multiple_of(leaving)).then_some(v / 7 % parts);
            for group in values.chunks(x * y * z).flat_map(|block| block.chunks(count)) {
                for (own, &value) in group.iter().enumerate() {
                    let members: Vec<_> =
                        group.iter().map(|&v| (part(v) == part(value)).then_some(v)).collect();
                    let expected =
                        part(value).map_or([0; RESULTS], |_| survey(&members, own, count));
                    assert_eq!(results.next(), Some(expected), "{shape:?} {leaving} {parts} {own}");
                }
            }
        }
    }
}

#[test]
fn declared_blocks_form_groups_in_the_order_of_their_threads() {
    let (device, queue) = start();
    let count = lane_count(&device, &queue);
    let kernels = [lanes::row as fn() -> _, lanes::square, lanes::ragged];
    for (kernel, (x, y, z)) in kernels.into_iter().zip([(70, 1, 1), (8, 8, 2), (5, 3, 7)]) {
        let values = values(BLOCKS * x * y * z);
        let mut results = queue.zeroed(values.len()).unwrap();
        let arguments = (&queue.upload(&values).unwrap(), &mut results);
        queue
            .launch(&device.kernel(kernel).unwrap(), Grid::new(BLOCKS, (x, y, z)), arguments)
            .unwrap();
        for (i, found) in queue.download(&results).unwrap().into_iter().enumerate() {
            let (block, t) =
                (values.chunks(x * y * z).nth(i / (x * y * z)).unwrap(), i % (x * y * z));
            let group = block.chunks(count).nth(t / count).unwrap();
            let sum = group.iter().copied().fold(0, u32::wrapping_add);
            assert_eq!(
                found,
                [sum as usize, t % x, t / x % y, t / x / y, t % count].map(|n| n as u32)
            );
        }
    }
}

#[test]
fn a_panic_names_its_thread_where_groups_span_rows() {
    let (device, queue) = start();
    let mut results = queue.zeroed(105).unwrap();
    let arguments = (&queue.upload(&values(104)).unwrap(), &mut results);
    queue
        .launch(&device.kernel(lanes::ragged).unwrap(), Grid::new(1, (5, 3, 7)), arguments)
        .unwrap();
    assert_eq!(queue.sync().unwrap_err().kernel_panic().unwrap().thread(), [4, 2, 6]);
}

#[test]
fn lanes_see_each_others_writes_after_a_sync() {
    let (device, queue) = start();
    let mut expected = values(256);
    let mut buffer = queue.upload(&expected).unwrap();
    let kernel = device.kernel(lanes::reverse_groups).unwrap();
    queue.launch(&kernel, Grid::cover(256), (&mut buffer,)).unwrap();
    expected.chunks_mut(lane_count(&device, &queue)).for_each(<[_]>::reverse);
    assert_eq!(queue.download(&buffer).unwrap(), expected);
}

#[test]
fn the_active_lanes_share_an_atomic() {
    let (device, queue) = start();
    let mut expected = values(5000);
    let (mut count, mut kept) = (queue.zeroed(1).unwrap(), queue.zeroed(5000).unwrap());
    let arguments = (&queue.upload(&expected).unwrap(), &mut count, &mut kept);
    queue.launch(&device.kernel(lanes::keep_odd).unwrap(), Grid::new(7, 100), arguments).unwrap();
    let mut kept = queue.download(&kept).unwrap();
    kept.truncate(queue.download(&count).unwrap()[0] as usize);
    expected.retain(|value| value % 2 == 1);
    expected.sort_unstable();
    kept.sort_unstable();
    assert_eq!(kept, expected);
}

#[test]
fn blocks_reduce_and_scan_in_order() {
    let (device, queue) = start();
    let kernel = device.kernel(lanes::block_wide).unwrap();
    for shape @ (x, y, z) in SHAPES {
        let values = values(BLOCKS * x * y * z);
        let mut results = queue.zeroed(values.len()).unwrap();
        let arguments = (&queue.upload(&values).unwrap(), &mut results);
        queue.launch(&kernel, Grid::new(BLOCKS, shape), arguments).unwrap();
        let mut results = queue.download(&results).unwrap().into_iter();
        for block in values.chunks(x * y * z) {
            let maps = || block.iter().map(|value| map_of(value ^ u32::from(x > 1)));
            let (total, mut before) = (maps().reduce(compose).unwrap(), None);
            for map in maps() {
                let own = before.map_or(map, |before| compose(before, map));
                assert_eq!(
                    results.next(),
                    Some([total, own, before.unwrap_or(NOTHING)]),
                    "{shape:?}"
                );
                before = Some(own);
            }
        }
    }
}

#[test]
fn a_lane_operation_that_is_ruled_out_leaves_the_block_its_shape() {
    let (device, queue) = start();
    let kernel = device.kernel(lanes::only_on_wide_groups).unwrap();
    let (empty, mut out) = (queue.zeroed(0).unwrap(), queue.zeroed(64).unwrap());
    queue.launch(&kernel, Grid::cover((8, 8)), (&empty, &mut out)).unwrap();
    assert_eq!(queue.download(&out).unwrap(), Vec::from_iter((0..64).map(|at| at + at % 2 * 100)));
}
