//! Work takes effect in the order of its submission, across queues and threads.

use std::process::{self, Command};
use std::{env, mem, thread};

use offload::{Grid, Result};
use offload_runtime_tests::{step, take_turn};

const LEN: usize = 50_000;

fn stepped(value: u32, add: u32) -> u32 {
    value.wrapping_mul(3).wrapping_add(add)
}

#[test]
fn random_work_on_three_queues_matches_a_sequential_model() -> Result<()> {
    let (device, first) = crate::start();
    let (step, mut queues) = (device.kernel(step)?, [first, device.queue()?, device.queue()?]);
    let mut model = [0u32; 5];
    let mut buffers = Vec::from_iter(model.map(|_| queues[0].zeroed(LEN).unwrap()));

    let mut state = 0x2545_f491_4f6c_dd1d_u64;
    let mut below = |bound: usize| {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (state >> 33) as usize % bound
    };
    for turn in 0..3000 {
        let (queue, from) = (&mut queues[below(3)], below(5));
        match below(40) {
            0 => assert!(queue.download(&buffers[from])? == [model[from]; LEN], "turn {turn}"),
            1 => (buffers[from], model[from]) = (queue.upload(&[turn; LEN])?, turn),
            2 => (buffers[from], model[from]) = (queue.zeroed(LEN)?, 0),
            3 => *queue = device.queue()?,
            _ => {
                let to = (from + 1 + below(4)) % 5;
                let [input, output] = buffers.get_disjoint_mut([from, to]).unwrap();
                queue.launch(&step, Grid::cover(LEN), (turn, &*input, output))?;
                model[to] = stepped(model[from], turn);
            }
        }
    }
    for (buffer, value) in buffers.iter().zip(model) {
        assert!(queues[0].download(buffer)? == [value; LEN]);
    }
    Ok(())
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
fn a_process_exits_cleanly_with_work_in_flight() -> Result<()> {
    const CHILD: &str = "OFFLOAD_TEST_CHILD";
    if env::var_os(CHILD).is_none() {
        let name = "ordering::a_process_exits_cleanly_with_work_in_flight";
        let mut child = Command::new(env::current_exe().unwrap());
        let output = child.args(["--exact", name]).env(CHILD, "1").output().unwrap();
        assert_eq!(output.status.code(), Some(42), "{output:?}");
        return Ok(());
    }
    let (device, queue) = crate::start();
    let step = device.kernel(step)?;
    let (mut a, mut b) = (queue.zeroed(1 << 22)?, queue.zeroed(1 << 22)?);
    for _ in 0..500 {
        queue.launch(&step, Grid::cover(1 << 22), (1, &a, &mut b))?;
        mem::swap(&mut a, &mut b);
    }
    process::exit(42)
}
