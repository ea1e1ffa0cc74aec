//! A race's report advises a barrier only where that can cure it.

use offload::{FindingKind, Grid};
use offload_checked_tests::bugs::{races::*, updates::*};

use crate::{Kernel, checked, run};

fn help(kernel: Kernel, blocks: usize, threads: usize) -> String {
    let error = run(&checked(), kernel, Grid::new(blocks, threads)).unwrap_err();
    assert_eq!(error.finding().unwrap().kind, FindingKind::DataRace, "{error}");
    error.to_string().split_once("= help: ").unwrap().1.into()
}

#[test]
fn where_no_barrier_helps_none_is_named() {
    let cases: [(Kernel, usize, usize); _] = [
        (increment, 1, 2),
        (increment, 2, 64),
        (increment, 2, 1),
        (plain_counter, 1, 64),
        (shared_histogram, 1, 64),
        (maximum, 1, 64),
        (sum_of_outputs, 1, 2),
        (sums_of_outputs, 1, 64),
        (scattered_sums, 1, 64),
        (update_around_a_lane_operation, 1, 64),
        (update_in_each_arm, 1, 64),
        (half_atomic_increment, 1, 64),
        (race_on_a_global, 1, 64),
        (atomic_in_another_block, 2, 64),
        (barrier_between_blocks, 2, 64),
    ];
    for (case, (kernel, blocks, threads)) in cases.into_iter().enumerate() {
        let help = help(kernel, blocks, threads);
        let names_barrier = help.contains("sync") || help.contains("barrier");
        assert!(help.contains("atomic") && !names_barrier, "case {case}: {help}");
    }
}

#[test]
fn where_a_barrier_helps_it_is_advised() {
    let kernels: [Kernel; _] = [
        missing_barrier,
        missing_second_barrier,
        unsynchronised_last_steps,
        bins_cleared_too_late,
        plain_read_of_a_counter,
        one_thread_updates_what_all_read,
        butterflies,
        strided_sum,
        race_and_then_no_end,
    ];
    for (case, kernel) in kernels.into_iter().enumerate() {
        let help = help(kernel, 1, 64);
        assert!(help.contains("`block::sync()`"), "case {case}: {help}");
    }
}
