//! Sharing memory and queues with code that the runtime cannot see.

use std::panic::{self, AssertUnwindSafe};
use std::sync::Arc;

use offload::{Access, Buffer, Device, ErrorKind, Grid, Queue, Result};
use offload_runtime_tests::step;

const LEN: usize = 500_000;

#[test]
fn foreign_work_comes_between_the_work_before_and_after_it() -> Result<()> {
    let device = Device::host()?;
    let (queue, other, step) = (device.queue()?, device.queue()?, device.kernel(step)?);
    let (mut a, mut b) = (queue.upload(&vec![1; LEN])?, queue.zeroed(LEN)?);
    other.launch(&step, Grid::cover(LEN), (0, &a, &mut b))?;
    let (to, from) = (a.as_ptr(), b.as_ptr());
    let refusal = queue.with_raw([Access::write(&mut a), Access::read(&b)], |stream| {
        assert_eq!(stream, None);
        // SAFETY: both have that many elements, and no work uses them now.
        unsafe { to.copy_from(from, LEN) };
        queue.sync().unwrap_err()
    })?;
    assert_eq!(refusal.kind(), ErrorKind::Forbidden);
    other.launch(&step, Grid::cover(LEN), (0, &a, &mut b))?;
    assert!(queue.download(&b)? == vec![9; LEN]);

    assert!(panic::catch_unwind(AssertUnwindSafe(|| queue.with_raw([], |_| panic!()))).is_err());
    queue.sync()
}

#[test]
fn foreign_memory_keeps_its_owner_until_its_work_is_over() -> Result<()> {
    let (device, queue) = crate::start();
    let (owner, mut to) = (Arc::new(queue.upload(&[2u32; 100])?), queue.zeroed(100)?);
    let (step, release) = (device.kernel(step)?, crate::hold(&queue));
    // SAFETY: the owner keeps the elements, and nothing writes them.
    let foreign = unsafe { Buffer::from_raw(&device, owner.as_ptr(), 100, owner.clone()) }?;
    queue.launch(&step, Grid::cover(100), (1, &foreign, &mut to))?;
    drop(foreign);
    assert_eq!(Arc::strong_count(&owner), 2);
    drop(release);
    assert_eq!(queue.download(&to)?, [7; 100]);
    while Arc::strong_count(&owner) > 1 {
        queue.sync()?;
    }
    // SAFETY: it is refused.
    let error = unsafe { Buffer::from_raw(&device, owner.as_ptr().wrapping_byte_add(1), 1, ()) };
    assert_eq!(error.unwrap_err().kind(), ErrorKind::InvalidArgument);
    Ok(())
}

#[test]
fn raw_copies_and_a_borrowed_stream_keep_the_queues_order() -> Result<()> {
    let (device, queue) = crate::start();
    let (mut buffer, from, mut to) = (queue.zeroed(3)?, [1u8, 2, 3], [0; 3]);
    // SAFETY: the arrays outlive the wait, and the stream outlives the queue that borrows it.
    unsafe {
        let same =
            queue.raw().map_or_else(|| Ok(queue.clone()), |raw| Queue::from_raw(&device, raw))?;
        queue.upload_raw(&mut buffer, from.as_ptr())?;
        queue.download_raw(to.as_mut_ptr(), &buffer)?;
        same.sync()?;
    }
    assert_eq!(to, from);
    Ok(())
}
