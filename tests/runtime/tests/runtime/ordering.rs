//! Work takes effect in the order of its submission, across queues and threads.

use std::thread;

use offload::{Grid, Result};
use offload_runtime_tests::{step, take_turn};

const LEN: usize = 50_000;

fn stepped(value: u32, add: u32) -> u32 {
    value.wrapping_mul(3).wrapping_add(add)
}

#[test]
fn a_buffer_may_be_dropped_while_another_queue_reads_it() -> Result<()> {
    let (device, queue) = crate::start();
    let (reader, step) = (device.queue()?, device.kernel(step)?);
    let mut outputs = Vec::new();
    for value in 0..100 {
        let (input, mut output) = (queue.upload(&[value; LEN])?, queue.zeroed(LEN)?);
        reader.launch(&step, Grid::cover(LEN), (1, &input, &mut output))?;
        outputs.push((output, stepped(value, 1)));
    }
    drop((step, device));
    for (output, expected) in outputs {
        assert!(queue.download(&output)? == [expected; LEN]);
    }
    Ok(())
}

#[test]
fn eight_threads_share_a_queue_and_each_keeps_its_order() -> Result<()> {
    let (device, queue) = crate::start();
    let (queue, take_turn) = (&queue, &device.kernel(take_turn)?);
    let run = |who| {
        let mut turns = queue.zeroed(8)?;
        for turn in 0..5000 {
            queue.launch(take_turn, Grid::cover(1), (who, turn, &mut turns))?;
        }
        queue.download(&turns).map(|turns| turns[who])
    };
    thread::scope(|scope| {
        for thread in Vec::from_iter((0..8).map(|who| scope.spawn(move || run(who)))) {
            assert_eq!(thread.join().unwrap()?, 5000);
        }
        Ok(())
    })
}

#[test]
fn threads_read_one_buffer_on_queues_of_their_own() -> Result<()> {
    let (device, queue) = crate::start();
    let (step, mut shared) = (device.kernel(step)?, queue.zeroed(LEN)?);
    for round in 0..20 {
        let seed = queue.upload(&[round; LEN])?;
        queue.launch(&step, Grid::cover(LEN), (0, &seed, &mut shared))?;
        let read = |add| {
            let (queue, mut own) = (device.queue()?, queue.zeroed(LEN)?);
            queue.launch(&step, Grid::cover(LEN), (add, &shared, &mut own))?;
            queue.download(&own)
        };
        thread::scope(|scope| {
            for add in 0..4 {
                scope.spawn(move || assert!(read(add).unwrap() == [9 * round + add; LEN]));
            }
        });
    }
    Ok(())
}

#[test]
fn work_finishes_with_nobody_waiting() -> Result<()> {
    let (device, queue) = crate::start();
    let (from, mut to) = (queue.upload(&[1; LEN])?, queue.zeroed(LEN)?);
    let (finish, finished) = std::sync::mpsc::channel();
    queue.launch(&device.kernel(step)?, Grid::cover(LEN), (1, &from, &mut to))?;
    queue.call(move || finish.send(()).unwrap())?;
    finished.recv().unwrap();
    assert!(device.queue()?.download(&to)? == [4; LEN]);
    Ok(())
}

#[test]
fn disjoint_views_do_not_wait_for_each_other() -> Result<()> {
    let (device, held) = crate::start();
    let (free, step) = (device.queue()?, device.kernel(step)?);
    let (from, mut to) = (free.upload(&[1, 2, 3, 4, 5])?, free.upload(&[0; 5])?);
    let (low, mut high) = to.split_at_mut(3)?;
    let release = crate::hold(&held);
    held.launch(&step, Grid::cover(3), (0, from.slice(..3)?, low))?;
    free.launch(&step, Grid::cover(2), (100, from.slice(3..)?, &mut high))?;
    assert_eq!(free.download(&high)?, [112, 115]);
    drop(release);
    assert_eq!(free.download(&to)?, [3, 6, 9, 112, 115]);
    Ok(())
}

#[test]
fn memory_is_not_reused_while_another_queue_has_yet_to_read_it() -> Result<()> {
    let (device, queue) = crate::start();
    let (reader, step) = (device.queue()?, device.kernel(step)?);
    let (input, mut output) = (queue.upload(&[1; LEN])?, queue.zeroed(LEN)?);
    let release = crate::hold(&reader);
    reader.launch(&step, Grid::cover(LEN), (0, &input, &mut output))?;
    let address = input.as_ptr();
    drop(input);
    let others = [queue.upload(&[9u32; LEN])?, queue.zeroed(LEN)?];
    assert!(others.iter().all(|other| other.as_ptr() != address));
    drop(release);
    assert!(queue.download(&output)? == [3; LEN]);
    Ok(())
}
