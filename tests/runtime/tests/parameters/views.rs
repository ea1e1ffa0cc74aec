//! Casts, chunks, new copies and recorded fills.

use std::fmt::Debug;

use offload::{Device, Element, Grid, MemoryKind, Result};
use offload_runtime_tests::step;

use crate::refusal;

#[test]
fn a_cast_keeps_the_bytes_and_their_order_of_use() -> Result<()> {
    let (device, queue) = crate::start();
    let (from, mut bytes) = (queue.upload(&[[1u32, 2], [3, 4]])?, queue.zeroed::<u8>(24)?);
    let arguments = (1, from.view().cast()?, bytes.slice_mut(4..20)?.cast()?);
    queue.launch(&device.kernel(step)?, Grid::cover(4), arguments)?;
    let (other, triples) = (device.queue()?, bytes.cast::<[u32; 3]>()?);
    assert_eq!(other.download(triples.slice(1..)?.cast::<u32>()?.slice(1..)?)?, [13, 0]);
    assert_eq!(other.download_vec(triples)?, [[0, 4, 7], [10, 13, 0]]);
    assert_eq!(queue.download_vec(queue.upload_vec(vec![1.0f32])?.cast::<u32>()?)?, [0x3f80_0000]);
    assert!(queue.upload_vec(Vec::<u8>::new())?.cast::<u64>()?.is_empty());
    Ok(())
}

#[test]
fn a_cast_that_does_not_fit_is_an_error_and_the_buffer_is_kept() -> Result<()> {
    let (_, queue) = crate::start();
    let refused = queue.upload(&[7u8; 6])?.cast::<u32>().unwrap_err();
    assert!(refused.to_string().ends_with("to `u32`: 6 bytes are no multiple of 4"), "{refused}");
    let bytes = refused.into_buffer();
    assert!(
        refusal(bytes.slice(1..5)?.cast::<u32>())
            .ends_with("the address is not aligned to 4 bytes")
    );
    assert!(refusal(bytes.view().cast::<()>()).ends_with("that has no size"));
    assert_eq!(queue.download(&bytes)?, [7; 6]);
    Ok(())
}

#[test]
fn chunks_are_those_of_a_slice() -> Result<()> {
    let (_, queue) = crate::start();
    let mut buffer = queue.zeroed::<u16>(8)?;
    for (number, chunk) in (1..).zip(buffer.slice_mut(1..)?.chunks(3)?) {
        queue.fill(chunk, number)?;
    }
    let chunks: Result<Vec<_>> = buffer.chunks(5)?.map(|chunk| queue.download(chunk)).collect();
    assert_eq!(chunks?, [&[0, 1, 1, 1, 2][..], &[2, 2, 3]]);
    assert_eq!(buffer.chunks_mut(usize::MAX)?.len(), 1);
    assert_eq!(buffer.slice(..0)?.chunks(2)?.len(), 0);
    refusal(buffer.chunks(0));
    Ok(())
}

#[test]
fn a_copy_is_a_buffer_of_its_own_on_any_device() -> Result<()> {
    let ((_, queue), host) = (crate::start(), Device::host()?.queue()?);
    let mut original = queue.upload(&[1u32, 2, 3])?;
    let (here, there) = (queue.copied(&original)?, host.copied(original.slice(1..)?)?);
    queue.fill(&mut original, 9)?;
    assert_eq!((queue.download(&here)?, host.download(&there)?), (vec![1, 2, 3], vec![2, 3]));
    assert!(queue.copied(original.slice(..0)?)?.is_empty());
    Ok(())
}

fn check_recorded_fill<T: Element + PartialEq + Debug>(value: T, other: T) -> Result<()> {
    let (device, queue) = crate::start();
    // A GPU may fill with a kernel once it has loaded one.
    device.kernel(step)?;
    for kind in [MemoryKind::Device, MemoryKind::Pinned] {
        let (mut filled, mut copy) = (queue.zeroed_in(kind, 101)?, queue.zeroed(101)?);
        let mut recorder = queue.record();
        recorder.fill(filled.slice_mut(1..100)?, value)?;
        recorder.fill(filled.slice_mut(..0)?, value)?;
        recorder.copy(&mut copy, &filled)?;
        let graph = recorder.finish()?;
        for _ in 0..2 {
            queue.fill(&mut filled, other)?;
            graph.replay()?;
            assert_eq!(queue.download(&copy)?, [&[other][..], &[value; 99], &[other]].concat());
        }
    }
    Ok(())
}

#[test]
fn a_graph_fills_with_a_value_of_any_size() -> Result<()> {
    check_recorded_fill(true, false)?;
    check_recorded_fill(0x0102u16, 9)?;
    check_recorded_fill(1.5f32, 9.0)?;
    check_recorded_fill(0.0f32, 9.0)?;
    check_recorded_fill(-1i64, 9)?;
    check_recorded_fill(1.5f64, 9.0)?;
    check_recorded_fill([1u8, 2, 3], [9; 3])?;
    check_recorded_fill(std::array::from_fn(|at| at as u32), [9; 50])
}
