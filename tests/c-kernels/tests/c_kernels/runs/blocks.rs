use offload::Grid;

use super::{launch, load};

#[test]
#[ignore = "needs clang"]
fn helpers_share_a_variable_and_wait_at_barriers() {
    let (program, queue) = load("blocks.c");
    let values = Vec::from_iter(0..64 * 20);
    let (input, mut out) = (queue.upload(&values).unwrap(), queue.zeroed::<u32>(20).unwrap());
    launch!(program queue "block_sums" (*const u32, *mut u32), Grid::cover(20 * 64), &input, &mut out);
    assert_eq!(program.kernel("block_sums").unwrap().block(), Some([64, 1, 1]));
    let expected = values.chunks(64).map(|block| block.iter().sum::<u32>() + block[63]);
    assert_eq!(queue.download(&out).unwrap(), Vec::from_iter(expected));
}

#[test]
#[ignore = "needs clang"]
fn static_and_dynamic_shared_memory_lie_apart() {
    let (program, queue) = load("blocks.c");
    let mut out = queue.zeroed::<u32>(64).unwrap();
    launch!(program queue "three_memories" (*mut u32), Grid::new(1, 64).dynamic_shared_bytes(256), &mut out);
    let expected = (0..64).map(|t| (63 - t) | (t % 8 * 8 + t / 8) << 8 | (t ^ 1) << 16);
    assert_eq!(queue.download(&out).unwrap(), Vec::from_iter(expected));
}

#[test]
#[ignore = "needs clang"]
fn a_pointer_tells_its_memory() {
    let (program, queue) = load("blocks.c");
    let mut out = queue.zeroed::<u32>(5).unwrap();
    launch!(program queue "places" (*mut u32), Grid::new(1, 5).dynamic_shared_bytes(8), &mut out);
    assert_eq!(queue.download(&out).unwrap(), [0, 1, 1, 2, 2]);
}

#[test]
#[ignore = "needs clang"]
fn atomics_lose_no_update() {
    let (program, queue) = load("blocks.c");
    let mut totals = queue.zeroed::<u64>(6).unwrap();
    launch!(program queue "atomics" (*mut u64), Grid::new(6, 50), &mut totals);
    let totals = queue.download(&totals).unwrap();
    assert_eq!(totals[..2], [(299 * 300 / 2) << 32, (-150f64).to_bits()]);
    let (sum, most, narrow) = (300f32.to_bits(), 299f32.to_bits(), 900 | (300 % 256) << 16);
    let expected = [300, 0xfffff, 1500, -299i32 as u32, sum, most, 600, narrow];
    assert_eq!(bytemuck::cast_slice::<_, u32>(&totals[2..]), expected);
}

/// What `lanes` writes for thread `t`, of whose group `members` take part.
fn row(t: u64, members: &[u64], width: u64) -> [u64; 16] {
    let mask_of = |wanted: &dyn Fn(u64) -> bool| {
        members
            .iter()
            .filter(|&&other| wanted(other))
            .map(|other| 1 << (other % width))
            .sum::<u64>()
    };
    let big = |t: u64| t << 32 | 1;
    let from = |t: u64, value: u64| if members.contains(&t) { value } else { 0 };
    let (first, all, sixth) = (members[0], mask_of(&|_| true), t / width * width + 6);
    let so_far = || members.iter().copied().filter(|&other| other <= t);
    [
        width << 32 | (t % width),
        all,
        (first % width) << 1 | u64::from(t == first),
        first + big(first),
        2 * first + 1,
        from(t / 8 * 8 + 3, t / 8 * 8 + 3),
        from(t ^ 6, big(t ^ 6)),
        from(sixth, 2 * sixth),
        members.iter().sum(),
        members.iter().copied().map(big).sum(),
        2 * members.len() as u64,
        so_far().map(|t| t + big(t)).sum(),
        2 * so_far().count() as u64,
        mask_of(&|other| other % 5 == t % 5),
        mask_of(&|other| other / 4 == t / 4),
        all,
    ]
}

#[test]
#[ignore = "needs clang"]
fn lanes_exchange_in_whole_groups_and_in_parts() {
    let (program, queue) = load("blocks.c");
    for every in [1, 3] {
        let mut out = queue.zeroed::<[u64; 16]>(80).unwrap();
        launch!(program queue "lanes" (*mut [u64; 16], u32), Grid::new(1, 80), &mut out, every as u32);
        let rows = queue.download(&out).unwrap();
        let width = rows[0][0] >> 32;
        assert!([32, 64].contains(&width));
        for t in (0..80).step_by(every) {
            let members = (0..80).step_by(every).filter(|other| other / width == t / width);
            assert_eq!(rows[t as usize], row(t, &Vec::from_iter(members), width), "thread {t}");
        }
    }
    let mut out = queue.zeroed::<u32>(20).unwrap();
    launch!(program queue "count_lanes" (*mut u32), Grid::new(1, 20), &mut out);
    assert_eq!(queue.download(&out).unwrap(), [20; 20]);
}
