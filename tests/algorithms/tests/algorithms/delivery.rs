//! Results that stay on the device, are awaited, or come from a graph.

use std::sync::mpsc;

use futures_lite::future::block_on;
use offload::Result;
use offload_algorithms::prelude::*;

use crate::{assert_same, draw, long, queue};

#[test]
fn deferred_work_waits_for_nothing_and_feeds_later_work() -> Result<()> {
    let queue = queue();
    let x = queue.upload(&[1.0f32, -8.0, 4.0, 2.0])?;
    let scale = || {
        let highest = queue.deferred().iter(&x).argmax()?;
        let scaled =
            queue.iter(&x).map_with(highest.view(), |it, highest| it / highest[0]).collect()?;
        Ok::<_, offload::Error>((highest, scaled))
    };
    // A driver may wait as it loads code.
    drop(scale()?);
    let (open, gate) = mpsc::channel::<()>();
    queue.call(move || _ = gate.recv())?;
    let (highest, scaled) = scale()?;
    assert!(!queue.is_idle()?);
    drop(open);
    assert_eq!(block_on(async { highest.await })?, Some((2, 4.0)));
    assert_same(&queue, &scaled, &[0.25, -2.0, 1.0, 0.5]);
    Ok(())
}

#[test]
fn a_graph_does_it_all_again_for_new_input() -> Result<()> {
    let queue = queue();
    let mut x = queue.zeroed::<i32>(long(&queue) / 2)?;
    let mut recorder = queue.record();
    recorder.sort(&mut x)?;
    let (distinct, count) = recorder.unique(&x)?;
    let running = recorder.iter(&x).scan(i32::wrapping_add)?;
    let total = recorder.iter(&x).sum()?;
    let graph = recorder.finish()?;
    for seed in 0..2 {
        let mut input =
            draw(x.len(), &mut fastrand::Rng::with_seed(seed), |it| it.i32(-2000..2000));
        queue.upload_into(&mut x, &input)?;
        graph.replay()?;
        input.sort();
        assert_eq!(total.get()?, input.iter().sum::<i32>());
        assert_eq!(queue.download(&running)?.last(), Some(&total.get()?));
        input.dedup();
        assert_eq!(queue.download(distinct.slice(..count.get()?)?)?, input);
    }
    Ok(())
}
