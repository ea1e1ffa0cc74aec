//! Random operations from several threads on shared queues, against a sequential model.
//!
//! Each thread has buffers of its own, whose contents depend only on its order of calls. All of them
//! also read one buffer, and race to replay one graph that counts.

use std::thread;

use fastrand::Rng;
use futures_lite::future::block_on;
use offload::{Buffer, Graph, Grid, In, Kernel, MemoryKind, Out, Queue, Result};
use offload_runtime_tests::step;

const LEN: usize = 2000;
const THREADS: u64 = 4;
const TURNS: usize = 2500;

struct Common {
    queues: [Queue; 3],
    step: Kernel<(u32, In<u32>, Out<u32>)>,
    constant: Buffer<u32>,
    counting: Graph,
}

/// A buffer and what it should hold.
type Modelled = (Buffer<u32>, Vec<u32>);

fn stepped(value: u32, add: u32) -> u32 {
    value.wrapping_mul(3).wrapping_add(add)
}

/// Returns how often it replayed the common graph.
fn run(common: &Common, seed: u64) -> Result<usize> {
    let (mut rng, step) = (Rng::with_seed(seed), &common.step);
    let mut own = common.queues[0].device().queue()?;
    let mut buffers: [Modelled; 4] = [(); 4].map(|()| (own.zeroed(LEN).unwrap(), vec![0; LEN]));
    let mut replays = 0;
    for turn in 0..TURNS {
        let queue = common.queues.get(rng.usize(..4)).unwrap_or(&own).clone();
        let (first, value) = (rng.usize(..4), rng.u32(..));
        let pair = buffers.get_disjoint_mut([first, (first + rng.usize(1..4)) % 4]).unwrap();
        let [(from, from_model), (to, to_model)] = pair;
        let is_pinned = to.kind() == MemoryKind::Pinned;
        let len = if rng.bool() { LEN } else { rng.usize(..LEN) };
        let [source, target] = [(); 2].map(|()| rng.usize(..=LEN - len)).map(|at| at..at + len);
        let (input, output) = (from.slice(source.clone())?, to.slice_mut(target.clone())?);
        let (expected, model) = (&from_model[source], &mut to_model[target]);
        let check = |found: &[u32]| assert!(found == expected, "seed {seed}, turn {turn}");
        let mut apply_step =
            || model.iter_mut().zip(expected).for_each(|(m, &e)| *m = stepped(e, value));
        match rng.usize(..24) {
            0 => check(&queue.download(input)?),
            1 => check(&block_on(queue.download_async(input)?)?),
            2 => {
                queue.fill(output, value)?;
                model.fill(value);
            }
            3 | 4 => {
                queue.copy(output, input)?;
                model.copy_from_slice(expected);
            }
            5 => {
                drop(queue.upload_async(output, vec![value; len])?);
                model.fill(value);
            }
            6 => {
                queue.copy(output, common.constant.slice(..len)?)?;
                model.fill(7);
            }
            7 => {
                let mut recorder = queue.record();
                recorder.launch(step, Grid::cover(len), (value, input, output))?;
                recorder.finish()?.replay()?;
                apply_step();
            }
            8 => {
                common.counting.replay()?;
                replays += 1;
            }
            9 => (*to, *to_model) = (queue.zeroed(LEN)?, vec![0; LEN]),
            10 => (*to, *to_model) = (queue.upload_vec(vec![value; LEN])?, vec![value; LEN]),
            11 => {
                (*to, *to_model) =
                    (queue.upload_in(MemoryKind::Pinned, &[value; LEN])?, vec![value; LEN])
            }
            12 if is_pinned => {
                let mut mapped = to.map_mut()?;
                assert!(*mapped == **to_model, "seed {seed}, turn {turn}");
                (mapped[0], to_model[0]) = (value, value);
            }
            13 => queue.call(thread::yield_now)?,
            14 => own.wait_for(&queue.event()?)?,
            15 if rng.usize(..8) == 0 => own = queue.device().queue()?,
            16 if rng.usize(..8) == 0 => queue.device().trim()?,
            _ => {
                queue.launch(step, Grid::cover(len), (value, input, output))?;
                apply_step();
            }
        }
    }
    for (buffer, model) in buffers {
        assert!(own.download_vec(buffer)? == model, "seed {seed}");
    }
    Ok(replays)
}

#[test]
fn random_work_on_many_threads_and_queues_matches_a_sequential_model() -> Result<()> {
    let (device, queue) = crate::start();
    let (step, mut count, mut next) = (device.kernel(step)?, queue.zeroed(1)?, queue.zeroed(1)?);
    let mut recorder = queue.record();
    recorder.launch(&step, Grid::cover(1), (1, &count, &mut next))?;
    recorder.copy(&mut count, &next)?;
    let (constant, counting) = (queue.upload(&[7; LEN])?, recorder.finish()?);
    let common =
        &Common { queues: [queue, device.queue()?, device.queue()?], step, constant, counting };

    let replays = thread::scope(|scope| {
        let threads =
            Vec::from_iter((0..THREADS).map(|seed| scope.spawn(move || run(common, seed))));
        threads.into_iter().map(|thread| thread.join().unwrap()).sum::<Result<usize>>()
    })?;
    assert_eq!(common.queues[1].download(&count)?, [(0..replays).fold(0, |n, _| stepped(n, 1))]);
    Ok(())
}
