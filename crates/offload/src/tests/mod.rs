//! What this crate asks of a backend, and when. The mock never races, so each order is exact.
#![allow(unsafe_code)]

mod mock;
mod scale;

use std::sync::LazyLock;

use offload_core::image::{self, Entry, Image, KernelInfo, KernelTable, ParamKind, TypeInfo};
use offload_kernel::__private::Borrowed;
use offload_kernel::signature::Param;
use offload_kernel::{KernelDescriptor, Slot};

use crate::{Buffer, Device, ErrorKind, Grid, In, Kernel, MemoryKind, Out, Queue};
use mock::{Mock, PANICKING_BLOCKS};

type Copier = (In<u8>, Out<u8>);
type Change = fn(&mut KernelInfo);

const ROOM: usize = 100 << 10;
const NOTHING: [&str; 0] = [];

/// An image with the kernels `copy` and `other`, after `change`.
fn image_with(change: Change) -> &'static [u8] {
    let mut table = KernelTable::default();
    for name in ["copy", "other"] {
        let (mut info, byte) = (KernelInfo::new(name, name), TypeInfo::new("u8", 1, 1, 0));
        info.params.push(image::Param::new("from", ParamKind::Slice, 0, byte.clone()));
        info.params.push(image::Param::new("to", ParamKind::Slots, 16, byte));
        change(&mut info);
        table.kernels.push(info);
    }
    Image::new(table, vec![Entry::new("mock", "mock", b"")]).to_bytes().leak()
}

fn descriptor(name: &'static str, image: &'static [u8]) -> KernelDescriptor<Copier> {
    const PARAMS: &[Param] =
        &Param::in_order([<&[u8]>::PARAM.named("from"), <&[Slot<u8>]>::PARAM.named("to")]);
    // SAFETY: the parameters are those of `Copier`, and the mock runs no code.
    unsafe { KernelDescriptor::new(name, None, PARAMS, image) }
}

/// A device with the queues q1 to q3.
struct Rig {
    mock: Mock,
    device: Device,
    queues: [Queue; 3],
    copy: Kernel<Copier>,
}

impl Rig {
    fn new(free_bytes: usize) -> Self {
        let (mock, device) = Mock::device(free_bytes);
        let queues = [(); 3].map(|()| device.queue().unwrap());
        let rig = Self { copy: Self::kernel(&device, "copy"), mock, device, queues };
        assert_eq!(rig.mock.log(), ["load"]);
        rig
    }

    fn kernel(device: &Device, name: &'static str) -> Kernel<Copier> {
        static IMAGE: LazyLock<&[u8]> = LazyLock::new(|| image_with(|_| {}));
        device.kernel(|| descriptor(name, &IMAGE)).unwrap()
    }

    fn q(&self, number: usize) -> &Queue {
        &self.queues[number - 1]
    }

    /// Buffers of 1, 2, 3... bytes that no work has used.
    fn buffers<const N: usize>(&self) -> [Buffer<u8>; N] {
        std::array::from_fn(|at| self.q(1).upload(&vec![0; at + 1]).unwrap())
    }

    fn copy(&self, queue: usize, from: &Buffer<u8>, to: &mut Buffer<u8>) {
        self.q(queue).launch(&self.copy, Grid::cover(1), (from, to)).unwrap();
    }
}

#[test]
fn work_on_one_queue_and_shared_reads_follow_nothing() {
    let rig = Rig::new(ROOM);
    let [a, mut b, mut c, mut d] = rig.buffers();
    rig.copy(1, &a, &mut b);
    rig.copy(1, &b, &mut c);
    rig.copy(1, &c, &mut b);
    rig.copy(2, &a, &mut d);
    assert_eq!(rig.mock.log(), NOTHING);
}

#[test]
fn a_read_follows_the_last_write_once() {
    let rig = Rig::new(ROOM);
    let [a, mut b, mut c] = rig.buffers();
    rig.copy(1, &a, &mut b);
    rig.copy(1, &a, &mut b);
    rig.copy(2, &b, &mut c);
    rig.copy(2, &b, &mut c);
    assert_eq!(rig.mock.log(), ["q2 follows q1#2"]);
    rig.q(3).download(&b).unwrap();
    assert_eq!(rig.mock.log(), ["q3 follows q1#2"]);

    let cleared = rig.q(1).zeroed::<u8>(1).unwrap();
    rig.q(2).download(&cleared).unwrap();
    assert_eq!(rig.mock.log(), ["q2 follows q1#3"]);
}

#[test]
fn a_write_follows_the_last_write_and_every_read() {
    let rig = Rig::new(ROOM);
    let [mut a, mut b, mut c, d] = rig.buffers();
    rig.copy(1, &a, &mut b);
    rig.copy(2, &a, &mut c);
    rig.copy(2, &a, &mut c);
    rig.copy(3, &d, &mut a);
    assert_eq!(rig.mock.log(), ["q3 follows q1#1", "q3 follows q2#2"]);
    rig.copy(1, &d, &mut a);
    assert_eq!(rig.mock.log(), ["q1 follows q3#3"]);
}

#[test]
fn disjoint_views_follow_only_what_they_overlap() {
    let rig = Rig::new(ROOM);
    let mut buffer = rig.q(1).upload(&[0u8; 100]).unwrap();
    let (mut low, mut high) = buffer.split_at_mut(50).unwrap();
    for _ in 0..3 {
        rig.q(1).fill(&mut low, 1).unwrap();
        rig.q(2).fill(&mut high, 2).unwrap();
    }
    assert_eq!(rig.mock.log(), NOTHING);
    rig.q(3).download(buffer.slice(50..).unwrap()).unwrap();
    assert_eq!(rig.mock.log(), ["q3 follows q2#3"]);
    rig.q(2).fill(buffer.slice_mut(49..50).unwrap(), 3).unwrap();
    assert_eq!(rig.mock.log(), ["q2 follows q1#3"]);
}

#[test]
fn the_records_of_many_views_merge_and_lose_no_work() {
    let rig = Rig::new(ROOM);
    let mut buffer = rig.q(1).upload(&[0u8; 1000]).unwrap();
    (0..1000).for_each(|at| rig.q(1).fill(buffer.slice_mut(at..=at).unwrap(), 1).unwrap());
    rig.q(2).download(buffer.slice(500..501).unwrap()).unwrap();
    let [follow] = &rig.mock.log()[..] else { panic!("one wait covers the element") };
    assert!(follow.strip_prefix("q2 follows q1#").unwrap().parse::<u32>().unwrap() > 500);
}

#[test]
fn a_dropped_buffer_is_reused_after_every_other_queue_has_used_it() {
    let rig = Rig::new(ROOM);
    let hits = || rig.device.pool_stats().unwrap().hits;
    let [a, mut b, mut c] = rig.buffers();
    rig.copy(1, &a, &mut b);
    rig.copy(2, &a, &mut c);
    drop(a);
    let _new = rig.q(1).zeroed::<u8>(1).unwrap();
    assert_eq!(hits(), 0);
    rig.q(2).sync().unwrap();
    let _uploaded = rig.q(1).upload(&[0u8]).unwrap();
    assert_eq!(hits(), 0, "an upload is not in the queue's order");
    let _reused = rig.q(1).zeroed::<u8>(1).unwrap();
    assert_eq!((hits(), rig.mock.log().len()), (1, 0));
}

#[test]
fn a_full_device_frees_its_cache_before_it_fails() {
    let rig = Rig::new(ROOM);
    drop(rig.q(1).zeroed::<u8>(60 << 10).unwrap());
    let _held = rig.q(2).zeroed::<u8>(72 << 10).unwrap();
    assert_eq!(rig.mock.log(), ["free 61440"]);
    let error = rig.q(2).zeroed::<u16>(20_000).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::OutOfMemory);
    assert_eq!(error.to_string(), "allocating 20000 of `u16` on mock:0: full");
}

#[test]
fn a_backend_is_not_asked_for_more_than_can_be_addressed() {
    let error = Rig::new(ROOM).q(1).zeroed_in::<u8>(MemoryKind::Pinned, 1 << 60).unwrap_err();
    assert!(error.to_string().ends_with("bytes cannot be addressed"), "{error}");
}

#[test]
fn a_full_device_frees_any_memory_whose_work_ends_and_not_only_the_oldest() {
    let rig = Rig::new(ROOM);
    rig.mock.set_stuck(1, true);
    drop(rig.q(1).zeroed::<u8>(1).unwrap());
    drop(rig.q(2).zeroed::<u8>(60 << 10).unwrap());
    std::thread::scope(|scope| {
        let allocation = scope.spawn(|| rig.q(3).zeroed::<u8>(72 << 10));
        rig.q(2).sync().unwrap();
        allocation.join().unwrap().unwrap();
    });
    assert_eq!(rig.mock.log(), ["free 61440"]);
    rig.mock.set_stuck(1, false);
}

#[test]
fn a_loop_that_never_waits_holds_little_memory() {
    let rig = Rig::new(1 << 40);
    rig.device.set_cache_limit(250 << 20).unwrap();
    (0..100).for_each(|turn| drop(rig.q(1).zeroed::<u8>((100 << 20) + (turn << 21)).unwrap()));
    assert!(rig.device.pool_stats().unwrap().cached_bytes < 600 << 20);
}

#[test]
fn trimming_frees_all_that_was_dropped_and_the_statistics_follow() {
    let rig = Rig::new(ROOM);
    let (_kept, dropped) =
        (rig.q(1).zeroed::<u8>(1).unwrap(), rig.q(1).zeroed::<u8>(5000).unwrap());
    drop(dropped);
    let stats = rig.device.pool_stats().unwrap();
    assert_eq!((stats.used_bytes, stats.cached_bytes, stats.peak_used_bytes), (256, 5120, 5376));
    assert!(!rig.q(1).is_idle().unwrap());
    rig.device.trim().unwrap();
    assert!(rig.q(1).is_idle().unwrap());
    assert_eq!(rig.mock.log(), ["free 5120"]);
    assert_eq!(rig.device.pool_stats().unwrap().cached_bytes, 0);
}

#[test]
fn a_panic_reaches_work_that_depends_on_it_and_no_other() {
    let rig = Rig::new(ROOM);
    let other = Rig::kernel(&rig.device, "other");
    assert_eq!(rig.mock.log(), NOTHING, "a package's kernels share one program");
    let [a, mut b, mut c] = rig.buffers();
    rig.q(1).launch(&other, Grid::new(PANICKING_BLOCKS, 1), (&a, &mut b)).unwrap();
    rig.q(1).upload(&[0u8]).unwrap();
    rig.q(3).download(&a).unwrap();

    rig.copy(2, &b, &mut c);
    let error = rig.q(3).download(&c).unwrap_err();
    assert_eq!(error.kernel_panic().unwrap().kernel(), "other");
    rig.queues.iter().for_each(|queue| queue.sync().unwrap());
}

#[test]
fn a_panic_outlives_its_queue() {
    let rig = Rig::new(ROOM);
    let [a, mut b] = rig.buffers();
    let queue = rig.device.queue().unwrap();
    queue.launch(&rig.copy, Grid::new(PANICKING_BLOCKS, 1), (&a, &mut b)).unwrap();
    drop(queue);
    assert_eq!(rig.q(1).download(&b).unwrap_err().kind(), ErrorKind::KernelPanic);
}

#[test]
fn handles_of_another_device_are_refused() {
    let (here, there) = (Rig::new(ROOM), Rig::new(ROOM));
    let ([a, mut b], [mut foreign]) = (here.buffers(), there.buffers());
    let (queue, grid) = (here.q(1), Grid::cover(1));
    for result in [
        queue.launch(&there.copy, grid, (&a, &mut b)),
        queue.launch(&here.copy, grid, (&foreign, &mut b)),
        queue.launch(&here.copy, grid, (&a, &mut foreign)),
        queue.download(&foreign).map(drop),
    ] {
        assert_eq!(result.unwrap_err().kind(), ErrorKind::WrongDevice);
    }
}

#[test]
fn a_kernel_that_the_two_builds_disagree_about_is_refused() {
    let device = Mock::device(0).1;
    let changes: [(Change, &str); 8] = [
        (|k| k.block = Some([4, 1, 1]), "the block is undeclared on the host and (4, 1, 1) on"),
        (|k| k.params.truncate(1), "the number of parameters is 2 on the host and 1 on"),
        (|k| k.params[0].kind = ParamKind::Slots, "and `&[Slot<u8>]` (offset 0,"),
        (|k| k.params[1].offset = 32, "parameter `to` is `&[Slot<u8>]` (offset 16,"),
        (|k| k.params[0].ty.size = 4, "size 4, alignment 1) on the device"),
        (|k| k.params[0].ty.align = 2, "size 1, alignment 2) on the device"),
        (|k| k.params[0].ty.name = "i8".into(), "and `&[i8]`"),
        (|k| k.params[0].ty.fingerprint = 0xab, "fields ab) on the device"),
    ];
    for (change, text) in changes {
        let error = device.kernel(|| descriptor("copy", image_with(change))).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::SignatureMismatch);
        assert!(error.to_string().contains(text), "{error}");
    }
}

#[test]
fn a_missing_kernel_or_a_damaged_image_is_refused() {
    let (mock, device) = Mock::device(0);
    let kind = |name, image| device.kernel(|| descriptor(name, image)).unwrap_err().kind();
    let image = image_with(|_| {});
    assert_eq!(kind("copy", &image[..image.len() - 9]), ErrorKind::InvalidImage);
    assert_eq!(kind("copy", &[]), ErrorKind::InvalidImage);
    assert_eq!(mock.log(), NOTHING);
    assert_eq!(kind("absent", image), ErrorKind::NotFound);
}

#[test]
fn a_backend_that_cannot_check_an_image_does_not_call_it_unsuitable() {
    let (_mock, device) = Mock::device(ROOM);
    let suits = |code| crate::unmanaged::Program::suits(&device, code).map_err(|it| it.kind());
    let image = image_with(|_| {});
    assert_eq!(suits(image), Err(ErrorKind::Unsupported));
    assert_eq!(suits(&image[..image.len() / 2]), Ok(false));
    assert_eq!(suits(b"foreign"), Ok(false));
}
