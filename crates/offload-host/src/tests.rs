//! How blocks are dealt out.

use std::ops::Range;

use crate::ranges::Ranges;

/// Lets the slots take turns, and returns the chunks that each one got.
fn deal(slots: usize, count: u32) -> Vec<Vec<Range<u32>>> {
    let ranges = Ranges::new(slots);
    let largest = ranges.start(count);
    let mut hands = vec![Vec::new(); slots];
    for slot in (0..slots).cycle() {
        let Some(chunk) = ranges.next(slot, largest, || slots) else { break };
        hands[slot].push(chunk);
    }
    hands
}

#[test]
fn chunks_tile_the_range() {
    for slots in [1, 2, 3, 64] {
        for count in [1, 2, 31, 64, 1000, 65536, u32::MAX] {
            let mut chunks = deal(slots, count).concat();
            chunks.sort_by_key(|chunk| chunk.start);
            let end = chunks.iter().try_fold(0, |at, c| (c.start == at).then_some(c.end));
            assert_eq!(end, Some(count), "{count} blocks on {slots} slots");
        }
    }
}

#[test]
fn equally_fast_threads_get_equal_shares() {
    for (slots, count) in [(2, 32), (8, 8), (16, 4096)] {
        let fair = count as usize / slots;
        for hand in deal(slots, count) {
            let share: usize = hand.iter().map(Range::len).sum();
            assert!(share.abs_diff(fair) <= fair / 8, "{share} of {count} on {slots} slots");
        }
    }
}
