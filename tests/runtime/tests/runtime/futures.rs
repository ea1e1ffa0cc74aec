//! Waits that are awaited.

use std::mem;

use futures_lite::future::{block_on, poll_once, zip};
use offload::{Device, ErrorKind, Grid, MemoryKind, Result};
use offload_runtime_tests::{panic_at, step};

const LEN: usize = 200_000;

#[test]
fn a_whole_job_is_awaited() -> Result<()> {
    let (device, queue) = crate::start();
    let step = device.kernel(step)?;
    let (mut from, mut to) = (queue.zeroed(LEN)?, queue.zeroed_in(MemoryKind::Pinned, LEN)?);
    let job = async {
        let mut data = vec![0; LEN];
        for value in 0..30 {
            data.fill(value);
            data = queue.upload_async(&mut from, data)?.await?;
            queue.launch(&step, Grid::cover(LEN), (1, &from, &mut to))?;
            assert!(queue.download_async(&to)?.await? == [3 * value + 1; LEN]);
            queue.fill(&mut to, value)?;
            if value % 2 == 0 {
                queue.event()?.await?
            } else {
                to.idle()?.await?
            }
            assert!(to.idle()?.is_complete()? && to.map()?[LEN - 1] == value);
        }
        Ok(())
    };
    std::thread::scope(|scope| scope.spawn(|| block_on(job)).join().unwrap())
}

#[test]
fn earlier_work_wakes_its_task_while_later_work_is_awaited() -> Result<()> {
    let (_, queue) = crate::start();
    let (first_release, first) = (crate::hold(&queue), queue.event()?);
    let (second_release, second) = (crate::hold(&queue), queue.event()?);
    let earlier = async {
        let (done, ()) = zip(first.into_future(), async { drop(first_release) }).await;
        drop(second_release);
        done
    };
    let (later, earlier) = block_on(zip(second.into_future(), earlier));
    later.and(earlier)
}

#[test]
fn a_future_may_be_dropped_or_forgotten_with_a_copy_in_flight() -> Result<()> {
    // A GPU's driver may block in a copy of pageable memory until the queue gets to it.
    let queue = Device::host()?.queue()?;
    let [mut dropped, mut forgotten] = [queue.zeroed(LEN)?, queue.zeroed(LEN)?];
    let release = crate::hold(&queue);
    let mut upload = queue.upload_async(&mut dropped, vec![1u32; LEN])?;
    assert!(block_on(poll_once(&mut upload)).is_none());
    drop((upload, queue.download_async(&dropped)?));
    mem::forget(queue.upload_async(&mut forgotten, vec![2u32; LEN])?);
    let bystanders = [(); 4].map(|()| vec![9u32; LEN]);
    drop(release);
    assert!(queue.download(&dropped)? == [1; LEN] && queue.download(&forgotten)? == [2; LEN]);
    assert!(bystanders.iter().all(|data| *data == [9; LEN]));
    Ok(())
}

#[test]
fn a_task_wakes_with_a_kernels_panic() -> Result<()> {
    let (device, queue) = crate::start();
    let (panic_at, release) = (device.kernel(panic_at)?, crate::hold(&queue));
    queue.launch(&panic_at, Grid::cover(1), ([0; 3],))?;
    let (outcome, ()) = block_on(zip(queue.event()?.into_future(), async { drop(release) }));
    assert_eq!(outcome.unwrap_err().kind(), ErrorKind::KernelPanic);
    queue.sync()
}
