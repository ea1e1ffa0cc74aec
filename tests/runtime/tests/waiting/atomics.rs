//! A card whose atomics do not reach the host's memory.

use offload::{Grid, MemoryKind};
use offload_runtime_tests::panic_at;
use offload_stand_in::{Driver, controls};

use crate::{hold, on_each};

#[test]
fn each_panic_is_reported_once() {
    on_each(&[Driver::HIP_6], |device| {
        let panic_at = device.kernel(panic_at)?;
        // The second queue has the record of the first, which is left full.
        for _ in 0..2 {
            let (queue, grid) = (device.queue()?, Grid::new(1, 8));
            let thread = |error: offload::Error| error.kernel_panic().unwrap().thread()[0];
            queue.launch(&panic_at, grid, ([9, 0, 0],))?;
            queue.sync()?;

            queue.launch(&panic_at, grid, ([1, 0, 0],))?;
            let (event, release) = (queue.event()?, hold(&queue));
            queue.launch(&panic_at, grid, ([2, 0, 0],))?;
            assert_eq!(event.wait().map_err(thread), Err(1));
            drop(release);
            assert_eq!([(); 2].map(|()| queue.sync().map_err(thread)), [Err(2), Ok(())]);

            let mut recorder = queue.record();
            recorder.launch(&panic_at, grid, ([3, 0, 0],))?;
            let graph = recorder.finish()?;
            for _ in 0..2 {
                graph.replay()?;
                while !queue.is_idle()? {}
                assert_eq!([(); 2].map(|()| queue.sync().map_err(thread)), [Err(3), Ok(())]);
            }
            graph.replay()?;
        }
        Ok(())
    });
}

#[test]
fn atomics_work_in_a_pinned_buffer_and_the_features_tell_of_other_memory() {
    on_each(&Driver::ALL, |device| {
        let drops_atomics = |kind| {
            let buffer = device.queue()?.zeroed_in::<u32>(kind, 1)?;
            offload::Result::<_>::Ok((controls().drops_atomics)(buffer.as_ptr().addr()))
        };
        assert!(!drops_atomics(MemoryKind::Pinned)?);
        assert_eq!(device.info().features.host_atomics, !drops_atomics(MemoryKind::Managed)?);
        Ok(())
    });
}
