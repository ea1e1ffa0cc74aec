//! Mistakes are errors, and the queue goes on.

use offload::{ErrorKind, Result};
use offload_algorithms::prelude::*;

use crate::{SAME, compose, long, queue};

#[track_caller]
fn fails<T>(result: Result<T>, why: &str) {
    let error = result.map(drop).unwrap_err().to_string();
    assert!(error.contains(why), "{error}");
}

#[test]
fn lengths_must_agree() -> Result<()> {
    let queue = queue();
    let (mut three, mut four) = (queue.zeroed::<i32>(3)?, queue.zeroed::<usize>(4)?);
    let error = queue.iter(&three).zip(&four).count().unwrap_err();
    assert_eq!(error.kind(), ErrorKind::InvalidArgument);
    assert_eq!(error.to_string(), "cannot zip 3 items with 4 elements");
    fails(queue.range(0..3).write(&mut four), "cannot write 3 items to 4 elements");
    fails(queue.sort_pairs(&mut three, &mut four), "3 keys and 4 values");
    let (mut to, indices) = (queue.zeroed::<f64>(3)?, queue.zeroed::<u32>(3)?);
    fails(queue.scatter(&mut to, &queue.zeroed(4)?, &indices), "4 values by 3 indices");
    fails(queue.range(0..10).filter(|it| it % 2 == 0).write(&mut four), "more items than the 4");
    Ok(())
}

#[test]
fn indices_must_be_in_range() -> Result<()> {
    let queue = queue();
    let (indices, maps) = (queue.upload(&[0u32, 3, 2])?, queue.upload(&[SAME; 3])?);
    fails(
        queue.gather(&queue.zeroed::<f64>(3)?, &indices).and(queue.sync()),
        "the len is 3 but the index is 3",
    );
    fails(
        queue.iter(&indices).histogram(3).and(queue.sync()),
        "an item is 3, and the histogram has 3 bins",
    );
    fails(
        queue.reduce_segments(&maps, &indices, SAME, compose).and(queue.sync()),
        "the segment 3..2",
    );
    Ok(())
}

/// Later tiles would wait for the one that fails.
#[test]
fn a_panic_in_any_tile_ends_the_work() -> Result<()> {
    let queue = queue();
    let len = long(&queue);
    for bad in [0, len / 3, len - 1] {
        let checked = move |at: usize| {
            assert!(at != bad, "item {at} is bad");
            at as u8
        };
        let why = format!("item {bad} is bad");
        fails(queue.range(0..len).map(checked).scan(u8::wrapping_add).and(queue.sync()), &why);
        fails(queue.range(0..len).map(checked).filter(|it| *it > 9).collect(), &why);
        let mut numbers = queue.upload(&Vec::from_iter(0..len))?;
        fails(queue.sort_by_key(&mut numbers, move |at| checked(*at)).and(queue.sync()), &why);
    }
    // This one is in the join of two tiles.
    let add = |a: u32, b: u32| a.checked_add(b).expect("the sum overflows");
    let each = u32::MAX / len as u32 * 3 / 2;
    fails(queue.range(0..len).map(move |_| each).scan(add).and(queue.sync()), "the sum overflows");
    queue.sync()
}
