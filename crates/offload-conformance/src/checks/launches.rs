//! Programs, kernels and graphs.

use std::mem::MaybeUninit;
use std::thread;

use offload_core::image::KernelInfo;
use offload_core::{ErrorKind, Launch, MemoryKind, Program, Result, Step};

use super::a_lent_queue_keeps_its_order;
use crate::rig::{IMAGE, Span};
use crate::{Rig, kernels};

const ONE: [u32; 3] = [1; 3];

fn counter(program: &dyn Program) -> Result<Span> {
    let global = IMAGE.table().global(kernels::COUNTER.name()).expect("a variable of the suite");
    program.global(&global.symbol).map(|(address, bytes)| Span { address, bytes })
}

pub fn a_kernel_sees_its_grid(rig: &Rig<'_>) -> Result<()> {
    let shape = rig.kernel(kernels::shape)?;
    let most = shape.code.attributes().max_block_threads.min(rig.info.limits.block[0]);
    assert!(shape.code.resident_blocks(most, 0)? > 0);
    for (grid, block) in
        [(ONE, ONE), ([2, 3, 4], [5, 3, 2]), ([70_000, 1, 1], ONE), (ONE, [most, 1, 1])]
    {
        let found = rig.holding(&[0u32; 7])?;
        rig.launch(0, &shape, &Launch::new(grid, block, &shape.pack(&[&found.words()])))?;
        let threads = grid.iter().chain(&block).product();
        assert_eq!(rig.download::<u32>(0, found)?, [&grid[..], &block, &[threads]].concat());
    }
    // SAFETY: it names nothing.
    let absent = unsafe { rig.program()?.kernel(&KernelInfo::new("absent", "absent")) };
    assert_eq!(absent.err().map(|error| error.kind()), Some(ErrorKind::NotFound));
    Ok(())
}

pub fn arguments_of_any_alignment_arrive_and_are_copied(rig: &Rig<'_>) -> Result<()> {
    let (echo, wide) = (rig.kernel(kernels::echo)?, (2u128 << 96 | 3).to_ne_bytes());
    for tail_padding in [0, 6] {
        let seen = rig.holding(&[0u32; 5])?;
        let packed = echo.pack(&[&[1], &wide, &[0, 0, 4], &seen.words(), &5u16.to_ne_bytes()]);
        let junk = [MaybeUninit::new(0xff); 8];
        let mut unaligned = [&junk[..1], &packed, &junk[..tail_padding]].concat();
        let hold = rig.hold(0)?;
        rig.launch(0, &echo, &Launch::new(ONE, ONE, &unaligned[1..]))?;
        unaligned.fill(junk[0]);
        drop(hold);
        assert_eq!(rig.download::<u32>(0, seen)?, [1, 2, 3, 4, 5]);
    }
    Ok(())
}

pub fn shared_memory_reaches_the_devices_limit(rig: &Rig<'_>) -> Result<()> {
    let mirror = rig.kernel(kernels::mirror)?;
    for bytes in [256, rig.info.limits.shared_bytes - mirror.code.attributes().shared_bytes] {
        let found = rig.holding(&[0u32; 64])?;
        let arguments = mirror.pack(&[&found.words()]);
        let mut launch = Launch::new(ONE, [64, 1, 1], &arguments);
        launch.dynamic_shared_bytes = bytes as u32;
        rig.launch(0, &mirror, &launch)?;
        assert_eq!(rig.download::<u32>(0, found)?, Vec::from_iter((0..64).rev().map(|t| 2 * t)));
    }
    Ok(())
}

pub fn each_program_has_its_own_variables(rig: &Rig<'_>) -> Result<()> {
    let (count, other, ours) = (rig.kernel(kernels::count)?, rig.load()?, counter(rig.program()?)?);
    for (set, expected) in [(None, 41), (Some(7u32), 8)] {
        set.map(|value| rig.upload(0, ours, &[value])).transpose()?;
        rig.launch(0, &count, &Launch::new(ONE, ONE, &[]))?;
        assert_eq!(rig.download::<u32>(0, ours)?, [expected]);
    }
    assert_eq!(rig.download::<u32>(0, counter(&*other)?)?, [40]);
    assert_eq!(other.global("absent").err().map(|error| error.kind()), Some(ErrorKind::NotFound));
    Ok(())
}

pub fn the_first_panic_is_taken_once(rig: &Rig<'_>) -> Result<()> {
    let (queue, kernel) = (&rig.queues[0], rig.kernel(kernels::panic_at)?);
    let panic_at = |place: u32, tag| {
        let arguments = kernel.pack(&[&place.to_ne_bytes()]);
        let mut launch = Launch::new([3, 1, 1], [64, 1, 1], &arguments);
        launch.tag = tag;
        rig.launch(0, &kernel, &launch)
    };
    for tag in [7, 1 << 40] {
        let (before, first, last) = (panic_at(1000, 1)?, panic_at(133, tag)?, panic_at(0, 2)?);
        queue.wait(last)?;
        assert_eq!(queue.take_panic(before)?, None);
        assert_eq!(rig.queues[1].take_panic(rig.queues[1].submitted())?, None);
        let record = queue.take_panic(last)?.expect("the panic was lost");
        assert_eq!((record.submission, record.kernel), (first.0, tag));
        assert_eq!((record.block, record.thread), ([2, 0, 0], [5, 0, 0]));
        assert_eq!(queue.take_panic(last)?, None);
    }
    Ok(())
}

pub fn a_graph_replays_and_updates_or_is_declined(rig: &Rig<'_>) -> Result<()> {
    let (queue, step) = (&rig.queues[0], rig.kernel(kernels::step)?);
    let (values, scratch) = (rig.holding(&[1u32; 4])?, rig.holding(&[9u32; 4])?);
    let arguments = [1u32, 2].map(|add| step.pack(&[&add.to_ne_bytes(), &scratch.words()]));
    let [first, second] = [0, 1].map(|at| Launch::new(ONE, [4, 1, 1], &arguments[at]));
    let steps = [
        Step::Copy { to: scratch.address, from: values.address, bytes: 16 },
        Step::Launch(&*step.code, first),
        Step::Zero { to: scratch.address, bytes: 4 },
        Step::Copy { to: values.address, from: scratch.address, bytes: 16 },
    ];
    // SAFETY: the rig keeps all that the steps use, and the replays are waited for.
    unsafe {
        let graph = queue.record(&steps)?;
        assert_eq!(graph.is_some(), rig.info.features.driver_graphs);
        let Some(graph) = graph else { return Ok(()) };
        let replay = || queue.replay(&*graph);
        let replayed =
            replay().and_then(|_| graph.update(1, &*step.code, &second)).and_then(|()| replay());
        queue.wait(queue.submitted()).and(replayed)?;
    }
    assert_eq!(rig.download::<u32>(0, values)?, [0, 14, 14, 14]);
    Ok(())
}

pub fn threads_share_a_queue(rig: &Rig<'_>) -> Result<()> {
    let (step, values) = (rig.kernel(kernels::step)?, rig.holding(&[0u32; 8])?);
    thread::scope(|scope| {
        let submit = |own| (0..50).try_for_each(|add| rig.step(0, &step, add, own).map(drop));
        let threads =
            [0, 1, 2, 3, 4, 5, 6, 7].map(|at| scope.spawn(move || submit(values.part(4 * at, 4))));
        threads.into_iter().try_for_each(|thread| thread.join().unwrap())
    })?;
    let expected = (0..50).fold(0u32, |value, add| value.wrapping_mul(3).wrapping_add(add));
    assert_eq!(rig.download::<u32>(0, values)?, [expected; 8]);
    Ok(())
}

pub fn handles_are_dropped_in_any_order_on_any_thread(rig: &Rig<'_>) -> Result<()> {
    let device = rig.platform.open(&rig.info)?;
    let info = IMAGE.table().kernel(kernels::count().name()).expect("a kernel of the suite");
    // SAFETY: the build made the image, and the kernel outlives its launch.
    unsafe {
        let (queue, program) = (device.queue()?, device.load(&IMAGE)?);
        let (count, counter, mut value) = (program.kernel(info)?, counter(&*program)?, 0u32);
        thread::spawn(move || drop((device, program))).join().unwrap();
        queue.launch(&*count, &Launch::new(ONE, ONE, &[]))?;
        queue.wait(queue.download((&raw mut value).cast(), counter.address, 4)?)?;
        thread::spawn(move || drop((queue, count))).join().unwrap();
        assert_eq!(value, 41);
    }
    Ok(())
}

/// It uses every method that can fail, and passes on each error.
pub fn everything_works_together(rig: &Rig<'_>) -> Result<()> {
    let (step, [first, second]) = (rig.kernel(kernels::step)?, [&rig.queues[0], &rig.queues[1]]);
    let values = rig.allocate(MemoryKind::Device, 24)?;
    rig.fill(0, values, bytemuck::cast_slice(&[1u32, 2, 3]))?;
    first.is_complete(rig.step(0, &step, 1, values)?)?;
    first.call(Box::new(|| {}))?;
    rig.follow(1, &**first)?;
    for kind in rig.kinds() {
        let scratch = rig.allocate(kind, values.bytes)?;
        rig.copy(1, scratch, values)?;
        rig.step(1, &step, 0, scratch)?;
        rig.copy(1, values, scratch)?;
    }
    second.is_complete(second.mark()?)?;
    let factor = 3u32.pow(rig.kinds().len() as u32);
    assert_eq!(rig.download::<u32>(1, values)?, [4, 7, 10, 4, 7, 10].map(|value| value * factor));

    if let Some(peer) = rig.peer()? {
        let theirs = peer.allocate(MemoryKind::Device, 4)?;
        peer.device.connect(&*rig.device)?;
        peer.follow(0, &**second)?;
        peer.copy(0, theirs, values.part(0, 4))?;
        assert_eq!(peer.download::<u32>(0, theirs)?, [4 * factor]);
    }
    if rig.info.features.timed_events {
        let (number, time) = first.timestamp()?;
        first.wait(number).and_then(|()| time.since(&*time))?;
    }
    step.code.resident_blocks(64, 0)?;
    rig.download::<u32>(0, counter(rig.program()?)?)?;
    a_lent_queue_keeps_its_order(rig)?;
    shared_memory_reaches_the_devices_limit(rig)?;
    a_graph_replays_and_updates_or_is_declined(rig)
}
