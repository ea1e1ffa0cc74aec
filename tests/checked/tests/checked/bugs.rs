//! Each planted bug is reported at its marked lines, with its threads and its element.

use offload::FindingKind::{self, *};
use offload::{Device, ErrorKind, Finding, Grid};
use offload_checked_tests::bugs::{collectives::*, lanes::*, pointers::*, races::*, waiting::*};

use crate::{Kernel, checked, run};

const SOURCES: [(&str, &str); 5] = [
    ("tests/checked/src/bugs/collectives.rs", include_str!("../../src/bugs/collectives.rs")),
    ("tests/checked/src/bugs/lanes.rs", include_str!("../../src/bugs/lanes.rs")),
    ("tests/checked/src/bugs/pointers.rs", include_str!("../../src/bugs/pointers.rs")),
    ("tests/checked/src/bugs/races.rs", include_str!("../../src/bugs/races.rs")),
    ("tests/checked/src/bugs/waiting.rs", include_str!("../../src/bugs/waiting.rs")),
];

/// The file and line that have a mark, in the function with this name.
pub(crate) fn marked(function: &str, mark: &str) -> Option<(&'static str, u32)> {
    SOURCES.into_iter().find_map(|(file, source)| {
        let body =
            source.lines().zip(1..).skip_while(|it| !it.0.contains(&format!("fn {function}(")));
        let is_marked = |line: &str| line.split_once("// ").is_some_and(|it| it.1.contains(mark));
        Some((file, body.take_while(|it| it.0 != "}").find(|it| is_marked(it.0))?.1))
    })
}

fn find(device: &Device, kernel: Kernel, grid: Grid) -> Finding {
    let error = run(device, kernel, grid).expect_err("the bug is found");
    assert_eq!(error.kind(), ErrorKind::Finding, "{error}");
    error.finding().unwrap().clone()
}

/// Such as `tile[3], 0.5, 1.2`: the element, and then the block and thread of each side.
fn summary(finding: &Finding) -> String {
    let element = finding.element.map(|element| format!("[{element}]")).unwrap_or_default();
    let variable = finding.variable.iter().map(|name| format!("{name}{element}"));
    let threads = [&finding.thread].into_iter().chain(&finding.other);
    let threads = threads.map(|thread| format!("{}.{}", thread.block[0], thread.index[0]));
    variable.chain(threads).collect::<Vec<_>>().join(", ")
}

fn expect(finding: &Finding, function: &str, kind: FindingKind, expected: &str) {
    let lines = [Some(&finding.thread), finding.other.as_ref()];
    let lines = lines.map(|thread| thread.map(|thread| (thread.file.as_str(), thread.line)));
    assert_eq!(finding.kind, kind, "{finding}");
    assert_eq!(lines, ["here", "other"].map(|mark| marked(function, mark)), "{finding}");
    assert_eq!(summary(finding), expected, "{finding}");
    println!("{finding}");
}

macro_rules! planted {
    ($($kernel:ident $(in $function:ident)?, $blocks:tt x $threads:expr, $kind:ident, $summary:literal;)*) => {
        mod planted {$(
            #[test]
            fn $kernel() {
                use super::*;
                let finding = find(&checked(), super::$kernel, Grid::new($blocks, $threads));
                assert!(finding.kernel.ends_with(concat!("::", stringify!($kernel))));
                let function = [$(stringify!($function),)? stringify!($kernel)][0];
                expect(&finding, function, $kind, $summary);
            }
        )*}
    };
}

planted! {
    missing_barrier, 1 x 64, DataRace, "tile[32], 0.32, 0.31";
    missing_second_barrier, 1 x 64, DataRace, "tile[0], 0.1, 0.0";
    unsynchronised_last_steps, 1 x 64, DataRace, "tile[1], 0.1, 0.0";
    shift_without_barrier, 1 x (8, 4), DataRace, "tile[8], 0.0, 0.6";
    plain_counter, 1 x 64, DataRace, "y[7], 0.1, 0.0";
    index_without_block, 2 x 64, DataRace, "y[0], 1.0, 0.0";
    barrier_between_blocks, 2 x 64, DataRace, "y[63], 1.0, 0.63";
    write_after_many_reads, 2 x 64, DataRace, "y[0], 1.63, 0.0";
    bins_cleared_too_late, 1 x 64, DataRace, "y[1], 0.1, 0.0";
    plain_read_of_a_counter, 1 x 64, DataRace, "y[0], 0.63, 0.0";
    relaxed_flag, 2 x 1, DataRace, "y[1], 1.0, 0.0";
    fence_on_one_side, 2 x 1, DataRace, "y[1], 1.0, 0.0";
    block_fence_between_blocks, 2 x 1, DataRace, "y[1], 1.0, 0.0";
    write_after_release, 2 x 1, DataRace, "y[1], 1.0, 0.0";
    broken_release_sequence, 3 x 1, DataRace, "y[1], 2.0, 0.0";
    last_block_without_barrier, 2 x 64, DataRace, "y[2], 1.0, 0.1";
    plain_spin, 1 x 2, DataRace, "y[0], 0.1, 0.0";
    race_on_a_global, 1 x 64, DataRace, "offload_checked_tests::bugs::races::TOTALS[2], 0.1, 0.0";
    race_on_one_byte, 1 x 64, DataRace, "bytes[5], 0.6, 0.5";
    race_in_dynamic_memory, 1 x 64, DataRace, "0.1, 0.0";
    race_on_a_large_element, 1 x 64, DataRace, "rows[1], 0.1, 0.0";
    race_in_recursion in mark_tree, 1 x 2, DataRace, "y[8], 0.1, 0.0";
    shuffle_is_no_barrier, 1 x 64, DataRace, "tile[1], 0.0, 0.1";
    sync_of_the_wrong_lanes, 1 x 64, DataRace, "tile[1], 0.0, 0.1";
    assumes_64_lanes, 1 x 64, DataRace, "tile[32], 0.0, 0.32";

    half_filled_tile, 1 x 64, UnwrittenRead, "tile[40], 0.40";
    counter_never_cleared, 1 x 64, UnwrittenRead, "count[0], 0.0";
    left_by_another_block, 2 x 64, UnwrittenRead, "kept[0], 1.0";
    unwritten_divisor, 1 x 1, UnwrittenRead, "divisor[0], 0.0";

    barrier_in_each_arm, 1 x 64, DivergentBarrier, "0.10, 0.0";
    barrier_in_uneven_loop, 1 x 64, DivergentBarrier, "0.32, 0.0";
    helper_in_each_arm in publish, 1 x 64, DivergentBarrier, "0.1, 0.0";
    reduce_after_an_early_return, 1 x 64, DivergentBarrier, "0.0";
    reduce_in_one_lane_group, 1 x 64, DivergentBarrier, "0.0";
    scan_in_odd_threads, 1 x 64, DivergentBarrier, "0.1";
    scan_in_an_uneven_loop, 1 x 64, DivergentBarrier, "0.0";
    reduce_before_a_barrier, 1 x 64, DivergentBarrier, "0.8, 0.0";
    reduce_in_each_arm, 1 x 64, DivergentBarrier, "0.0, 0.40";
    waits_for_a_later_block, 2 x 64, Livelock, "0.0";
    lock_never_released, 1 x 64, Livelock, "0.1";
    flag_set_after_the_barrier, 1 x 64, Livelock, "0.5";

    shuffle_from_a_returned_lane, 1 x 64, AbsentLane, "0.0";
    shuffle_in_a_partial_group, 1 x 40, AbsentLane, "0.32";
    shuffle_across_a_partition, 1 x 64, AbsentLane, "0.1";
    reduce_in_a_branch, 1 x 64, DivergentLanes, "0.0, 0.8";
    ballot_in_each_arm, 1 x 64, DivergentLanes, "0.0, 0.1";

    read_past_the_end, 2 x 64, OutOfBounds, "x[128], 1.63";
    write_before_the_start, 1 x 64, OutOfBounds, "y[-1], 0.0";
    overrun_of_a_shared_variable, 1 x 64, OutOfBounds, "first[64], 0.63";
    overrun_of_dynamic_memory, 1 x 64, OutOfBounds, "0.32";
    overrun_of_a_local_array, 1 x 64, OutOfBounds, "0.8";
    overrun_of_a_constant, 1 x 64, OutOfBounds, "offload_checked_tests::bugs::pointers::PRIMES, 0.5";
    copy_that_is_too_long, 1 x 1, OutOfBounds, "y[256], 0.0";
    misaligned_read, 1 x 64, Misaligned, "x[1], 0.1";
    write_to_an_input, 1 x 1, ReadOnlyWrite, "x[3], 0.0";
    broken_promise, 1 x 64, Unreachable, "0.9";
}

#[test]
fn each_size_of_group_exposes_an_assumption_of_the_other() {
    let (narrow, wide, grid) = (checked(), Device::checked(64).unwrap(), Grid::new(1, 64));
    assert_eq!(run(&wide, assumes_64_lanes, grid).unwrap()[0], 32);
    assert_eq!(run(&narrow, assumes_32_lanes, grid).unwrap()[0], (0..64).sum::<u32>());
    expect(&find(&wide, assumes_32_lanes, grid), "assumes_32_lanes", UnwrittenRead, "sums[1], 0.0");
}

#[test]
fn a_report_reads_like_a_diagnostic() {
    let report = find(&checked(), shift_without_barrier, Grid::new(1, (8, 4))).to_string();
    assert_eq!(report, include_str!("race.txt").trim_end());
    let report = find(&checked(), helper_in_each_arm, Grid::new(1, 64)).to_string();
    assert_eq!(report, include_str!("barriers.txt").trim_end());
}
