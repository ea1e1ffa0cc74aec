//! Recording once and replaying many times.

use offload::{ErrorKind, Grid, MemoryKind, Result};
use offload_runtime_tests::{panic_at, step};

const LEN: usize = 20_000;

#[test]
fn buffers_are_refilled_and_read_and_scalars_changed_between_replays() -> Result<()> {
    let (device, queue) = crate::start();
    let (other, step, grid) = (device.queue()?, device.kernel(step)?, Grid::cover(LEN));
    let (mut input, mut middle) = (other.zeroed(LEN)?, queue.zeroed(LEN)?);
    let mut output = device.queue()?.upload(&[5; LEN + 1])?;
    other.launch(&step, grid, (1, &input, &mut middle))?;

    let mut recorder = queue.record();
    let mut node = recorder.launch(&step, grid, (0, &input, &mut middle))?;
    recorder.launch(&step, Grid::cover(0), (9, &input, &mut middle))?;
    recorder.zero(&mut output)?;
    recorder.copy(output.slice_mut(1..)?, &middle)?;
    let mut graph = recorder.finish()?;
    assert!(other.download(&output)? == [5; LEN + 1], "recording runs nothing");
    drop((middle, step, queue));

    for turn in 0..50 {
        other.fill(&mut input, turn)?;
        graph.update(&mut node, |(add, ..)| *add += 2)?;
        graph.replay()?;
        let _spoiler = other.upload(&[77u32; LEN])?;
        let found = other.download(&output)?;
        assert!(found[0] == 0 && found[1..] == [3 * turn + 2 * (turn + 1); LEN], "turn {turn}");
    }
    graph.queue().sync()
}

#[test]
fn replays_in_flight_keep_their_scalars_and_outlive_the_graph() -> Result<()> {
    let (device, queue) = crate::start();
    let (step, mut a, mut b) = (device.kernel(step)?, queue.zeroed(1)?, queue.zeroed(1)?);
    let mut recorder = queue.record();
    let mut node = recorder.launch(&step, Grid::cover(1), (0, &a, &mut b))?;
    recorder.copy(&mut a, &b)?;
    let (mut graph, release) = (recorder.finish()?, crate::hold(&queue));
    for digit in [1, 2, 0, 1] {
        graph.update(&mut node, |(add, ..)| *add = digit)?;
        graph.replay()?;
    }
    drop((graph, b, release));
    assert_eq!(queue.download(&a)?, [27 + 2 * 9 + 1]);
    Ok(())
}

#[test]
fn only_the_scalars_of_a_graphs_own_nodes_can_be_changed() -> Result<()> {
    let (device, queue) = crate::start();
    let (from, mut to) = (queue.upload(&[1; 2])?, queue.zeroed(1)?);
    let mut recorder = queue.record();
    let mut node = recorder.launch(&device.kernel(step)?, Grid::cover(1), (4, &from, &mut to))?;
    let (mut graph, mut empty) = (recorder.finish()?, queue.record().finish()?);
    let error = graph.update(&mut node, |(add, from, to)| (*add, *to) = (9, *from)).unwrap_err();
    assert_eq!(error.to_string(), "argument 2 is a buffer, which cannot be changed");
    assert_eq!(empty.update(&mut node, |_| {}).unwrap_err().kind(), ErrorKind::InvalidArgument);
    empty.replay()?;
    graph.replay()?;
    assert_eq!(queue.download(&to)?, [7]);
    Ok(())
}

#[test]
fn a_graph_does_not_run_under_a_guard_that_it_would_race_with() -> Result<()> {
    let (_, queue) = crate::start();
    let mut from = queue.upload_in(MemoryKind::Pinned, &[1u8])?;
    let mut to = queue.zeroed_in(MemoryKind::Pinned, 1)?;
    let mut recorder = queue.record();
    recorder.copy(&mut to, &from)?;
    let graph = recorder.finish()?;
    let refused = || graph.replay().is_err_and(|error| error.kind() == ErrorKind::Mapped);
    assert!(to.map().is_ok_and(|_guard| refused()));
    assert!(from.map_mut().is_ok_and(|_guard| refused()));
    from.map_mut()?[0] = 8;
    assert!(from.map().is_ok_and(|_guard| !refused()));
    assert_eq!(*to.map()?, [8]);
    Ok(())
}

#[test]
fn a_panic_in_a_replay_is_reported_and_the_graph_goes_on() -> Result<()> {
    let (device, queue) = crate::start();
    let mut recorder = queue.record();
    let mut node = recorder.launch(&device.kernel(panic_at)?, Grid::new(1, 8), ([5, 0, 0],))?;
    let mut graph = recorder.finish()?;
    graph.replay()?;
    assert_eq!(queue.sync().unwrap_err().kernel_panic().unwrap().thread(), [5, 0, 0]);
    graph.update(&mut node, |(place,)| place[0] = 8)?;
    graph.replay()?;
    queue.sync()
}
