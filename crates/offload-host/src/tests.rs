//! How blocks are dealt out.

use std::ops::Range;

use crate::ranges::Ranges;

/// Lets the seats take turns, and returns the chunks that each one got.
fn deal(seats: usize, count: u32) -> Vec<Vec<Range<u32>>> {
    let ranges = Ranges::new(seats);
    let largest = ranges.start(count);
    let mut hands = vec![Vec::new(); seats];
    for seat in (0..seats).cycle() {
        let Some(chunk) = ranges.next(seat, largest, || seats) else { break };
        hands[seat].push(chunk);
    }
    hands
}

#[test]
fn chunks_tile_the_range() {
    for seats in [1, 2, 3, 64] {
        for count in [1, 2, 31, 64, 1000, 65536, u32::MAX] {
            let mut chunks = deal(seats, count).concat();
            chunks.sort_by_key(|chunk| chunk.start);
            let end = chunks.iter().try_fold(0, |at, c| (c.start == at).then_some(c.end));
            assert_eq!(end, Some(count), "{count} blocks on {seats} seats");
        }
    }
}

#[test]
fn equally_fast_threads_get_equal_shares() {
    for (seats, count) in [(2, 32), (8, 8), (16, 4096)] {
        let fair = count as usize / seats;
        for hand in deal(seats, count) {
            let share: usize = hand.iter().map(Range::len).sum();
            assert!(share.abs_diff(fair) <= fair / 8, "{share} of {count} on {seats} seats");
        }
    }
}
