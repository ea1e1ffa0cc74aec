//! The cases beside their twins in `cub.cu`, on an NVIDIA GPU. Each is timed by the device's clock.
#![allow(unsafe_code)]

use std::cell::RefCell;
use std::ffi::{c_int, c_void};
use std::ptr;
use std::time::Duration;

use anyhow::{Result, ensure};
use libloading::Library;
use offload::{Access, Buffer, Pod, Queue, View};
use offload_algorithms::prelude::*;

use crate::cases::{BINS, bin, by_first_descending};
use crate::race::race;

#[repr(C)]
struct Arguments {
    temporary: *mut u8,
    temporary_bytes: usize,
    buffers: [*mut u32; 4],
    len: c_int,
    stream: *mut c_void,
}

/// Reads a result as words, once the timing is over.
type Outcome = Box<dyn FnOnce(&Queue) -> offload::Result<Vec<u32>>>;

fn words<T: Pod>(result: Buffer<T>) -> Outcome {
    Box::new(move |queue| queue.download(result.view().cast()?))
}

/// Offload's side, which leaves nothing to read if it sorts `x` and `y`.
fn ours(
    name: &str,
    queue: &Queue,
    [x, y]: [&mut Buffer<u32>; 2],
) -> offload::Result<Option<Outcome>> {
    let later = queue.deferred();
    let [left, right]: [View<'_, f32>; 2] = [x.view().cast()?, y.view().cast()?];
    Ok(Some(match name {
        "dot" => {
            let sum = later.iter(left).zip(right).map(|(a, b)| a * b).sum()?;
            Box::new(move |_| Ok(vec![sum.get()?.to_bits()]))
        }
        "max" => {
            let most = later.iter(left).max()?;
            Box::new(move |queue| queue.download(most.view().cast()?))
        }
        "filter" => {
            let (kept, count) = later.iter(left).filter(|v| *v > 0.0).collect()?;
            Box::new(move |queue| queue.download(kept.slice(..count.get()?)?.cast()?))
        }
        "scan" => words(queue.iter(&*x).scan(u32::wrapping_add)?),
        "histogram" => {
            let counts = queue.iter(left).map(bin).histogram(BINS)?;
            Box::new(move |queue| {
                Ok(queue.download(&counts)?.into_iter().map(|it| it as u32).collect())
            })
        }
        "sort_u32" => return queue.sort(x).map(|()| None),
        "sort_f32" => return queue.sort(x.view_mut().cast::<f32>()?).map(|()| None),
        "sort_u64" => return queue.sort(x.view_mut().cast::<u64>()?).map(|()| None),
        "sort_pairs" => return queue.sort_pairs(x, y).map(|()| None),
        _ => return queue.sort_by(x.view_mut().cast()?, by_first_descending).map(|()| None),
    }))
}

fn input(name: &str, len: usize, seed: u64) -> Vec<u32> {
    let mut rng = fastrand::Rng::with_seed(seed);
    let word = |_| match name {
        // Their sum is exact in any order.
        "dot" => f32::from(rng.usize(..len) < 1 << 22).to_bits(),
        "histogram" => (f32::from(rng.u16(..)) / 65_536.0).to_bits(),
        // None is a zero, whose signs CUB takes as equal.
        "max" | "filter" | "sort_f32" => (rng.i32(-1 << 22..1 << 22) as f32 + 0.5).to_bits(),
        _ => rng.u32(..),
    };
    (0..if matches!(name, "sort_u64" | "sort_by") { 2 * len } else { len }).map(word).collect()
}

/// Gives the seconds of Offload and of CUB, once their results agree.
pub(crate) fn compare(
    library: &Library,
    queue: &Queue,
    name: &str,
    len: usize,
) -> Result<[f64; 2]> {
    // SAFETY: `cub.cu` defines each twin so.
    let twin = unsafe {
        library.get::<unsafe extern "C" fn(*mut Arguments) -> c_int>(format!("twin_{name}"))
    }?;
    let (inputs, len) =
        ([1, 2].map(|seed| queue.upload(&input(name, len, seed))), c_int::try_from(len)?);
    let [x, y] = inputs;
    let (x, y) = (x?, y?);
    let room = || queue.zeroed::<u32>(x.len().max(BINS));
    let buffers = RefCell::new([queue.copied(&x)?, queue.copied(&y)?, room()?, room()?]);

    let call = |temporary: &mut Buffer<u8>| {
        let mut buffers = buffers.borrow_mut();
        let mut arguments = Arguments {
            temporary: if temporary.is_empty() { ptr::null_mut() } else { temporary.as_ptr() },
            temporary_bytes: temporary.len(),
            buffers: buffers.each_ref().map(Buffer::as_ptr),
            len,
            stream: ptr::null_mut(),
        };
        let uses =
            Vec::from_iter(buffers.iter_mut().map(Access::write).chain([Access::write(temporary)]));
        let status = queue.with_raw(uses, |stream| {
            arguments.stream = stream.unwrap_or(ptr::null_mut());
            // SAFETY: each buffer has room for `len` of the twin's elements, and is among the uses.
            unsafe { twin(&raw mut arguments) }
        })?;
        ensure!(status == 0, "CUB gave error {status}");
        Ok(arguments.temporary_bytes)
    };
    let mut temporary = queue.zeroed(call(&mut queue.zeroed(0)?)?.max(1))?;
    let run_ours = || {
        let [x, y, ..] = &mut *buffers.borrow_mut();
        ours(name, queue, [x, y])
    };
    // The copies also keep the device busy while the work is submitted.
    let timed = |work: &mut dyn FnMut() -> Result<()>| -> Result<Duration> {
        buffers
            .borrow_mut()
            .iter_mut()
            .zip([&x, &y])
            .try_for_each(|(to, from)| queue.copy(to, from))?;
        let start = queue.timed_event()?;
        work()?;
        Ok(queue.timed_event()?.elapsed_since(&start)?)
    };

    let read = |at: usize| queue.download(&buffers.borrow()[at]);
    let result = run_ours()?.map(|outcome| outcome(queue)).transpose()?.unwrap_or_default();
    let sorted = [read(0)?, read(1)?];
    timed(&mut || call(&mut temporary).map(drop))?;
    ensure!(
        sorted == [read(0)?, read(1)?] && read(2)?.starts_with(&result),
        "{name} differs from CUB's"
    );
    race([&mut |_| timed(&mut || Ok(run_ours().map(drop)?)), &mut |_| {
        timed(&mut || call(&mut temporary).map(drop))
    }])
}
