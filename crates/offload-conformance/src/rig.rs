//! A device under test, with what it takes to use the traits soundly.
#![allow(unsafe_code)]

use std::mem::MaybeUninit;
use std::sync::mpsc::{self, Sender};
use std::sync::{Arc, LazyLock, Mutex, OnceLock, PoisonError};
use std::thread;

use bytemuck::Pod;
use offload_core::image::{Image, KernelInfo};
use offload_core::{
    Address, Connect, Device, DeviceInfo, Kernel, Launch, MemoryKind, Platform, Program, Queue,
    Result, Submission,
};
use offload_kernel::KernelDescriptor;

use crate::kernels;

pub(crate) static IMAGE: LazyLock<Image<'static>> = LazyLock::new(|| {
    Image::parse(kernels::step().image()).expect("the suite's kernels were built")
});

/// Runs a check on each device. Checks take turns, since one may hold up a whole device.
pub fn run(connect: Connect, check: fn(&Rig<'_>) -> Result<()>) {
    static TURN: Mutex<()> = Mutex::new(());
    let _turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
    let platform = connect().expect("connecting to the platform");
    let devices = platform.devices().expect("listing the devices");
    assert!(!devices.is_empty(), "the platform has no device");
    for info in devices {
        println!("on {info}");
        Rig::new(&*platform, info).and_then(|rig| check(&rig)).expect("a call failed");
    }
}

/// Memory, kernels and host buffers last until the rig is dropped, which is after its queues are.
pub struct Rig<'a> {
    pub(crate) queues: Vec<Box<dyn Queue>>,
    allocations: Mutex<Vec<(MemoryKind, Address, usize)>>,
    uploads: Mutex<Vec<Vec<u8>>>,
    kernels: Mutex<Vec<Arc<dyn Kernel>>>,
    program: OnceLock<Box<dyn Program>>,
    pub(crate) device: Box<dyn Device>,
    pub(crate) info: DeviceInfo,
    pub(crate) platform: &'a dyn Platform,
}

/// Some memory of a rig.
#[derive(Clone, Copy)]
pub(crate) struct Span {
    pub(crate) address: Address,
    pub(crate) bytes: usize,
}

impl Span {
    pub(crate) fn part(self, start: usize, bytes: usize) -> Self {
        assert!(start + bytes <= self.bytes);
        Self { address: Address(self.address.0 + start as u64), bytes }
    }

    /// As the argument for a slice of `u32`.
    pub(crate) fn words(self) -> [u8; 16] {
        bytemuck::cast([self.address.0, self.bytes as u64 / 4])
    }
}

/// A kernel of the suite. Its launches stay within the slices that they are given.
pub(crate) struct Loaded {
    pub(crate) code: Arc<dyn Kernel>,
    info: &'static KernelInfo,
}

impl Loaded {
    /// The argument struct with these values.
    pub(crate) fn pack(&self, values: &[&[u8]]) -> Vec<MaybeUninit<u8>> {
        let mut packed = vec![MaybeUninit::new(0); self.info.argument_bytes()];
        assert_eq!(values.len(), self.info.params.len());
        for (param, value) in self.info.params.iter().zip(values) {
            packed[param.offset..][..param.size()].write_copy_of_slice(value);
        }
        packed
    }
}

impl<'a> Rig<'a> {
    /// Starts a device, with two queues.
    pub fn new(platform: &'a dyn Platform, info: DeviceInfo) -> Result<Self> {
        let device = platform.open(&info)?;
        let queues = vec![device.queue()?, device.queue()?];
        let (allocations, uploads, kernels, program) = Default::default();
        Ok(Self { queues, allocations, uploads, kernels, program, device, info, platform })
    }

    /// Another device that this one can copy with, if there is one.
    pub(crate) fn peer(&self) -> Result<Option<Self>> {
        let is_peer = |other: &DeviceInfo| {
            other.ordinal != self.info.ordinal
                && other.features.peer_copies
                && self.info.features.peer_copies
        };
        let found = self.platform.devices()?.into_iter().find(is_peer);
        found.map(|info| Self::new(self.platform, info)).transpose()
    }

    pub(crate) fn allocate(&self, kind: MemoryKind, bytes: usize) -> Result<Span> {
        assert!(bytes > 0 && self.kinds().contains(&kind));
        // SAFETY: that is all that it asks.
        let address = unsafe { self.device.allocate(kind, bytes) }?;
        self.allocations.lock().unwrap().push((kind, address, bytes));
        Ok(Span { address, bytes })
    }

    pub(crate) fn kinds(&self) -> Vec<MemoryKind> {
        let pinned = self.info.features.pinned_memory.then_some(MemoryKind::Pinned);
        let managed = self.info.features.managed_memory.then_some(MemoryKind::Managed);
        [Some(MemoryKind::Device), pinned, managed].into_iter().flatten().collect()
    }

    /// New device memory that holds `data`.
    pub(crate) fn holding<T: Pod>(&self, data: &[T]) -> Result<Span> {
        let span = self.allocate(MemoryKind::Device, size_of_val(data))?;
        self.queues[0].wait(self.upload(0, span, data)?).map(|()| span)
    }

    pub(crate) fn upload<T: Pod>(&self, queue: usize, to: Span, data: &[T]) -> Result<Submission> {
        let data = bytemuck::cast_slice::<T, u8>(data).to_vec();
        assert_eq!(data.len(), to.bytes);
        // SAFETY: both sides last as long as the rig. Each check orders its own queues.
        let number = unsafe { self.queues[queue].upload(to.address, data.as_ptr(), to.bytes) };
        self.uploads.lock().unwrap().push(data);
        number
    }

    pub(crate) fn download<T: Pod>(&self, queue: usize, from: Span) -> Result<Vec<T>> {
        let (queue, mut data) =
            (&self.queues[queue], vec![T::zeroed(); from.bytes / size_of::<T>()]);
        // SAFETY: there is room, and the copy is waited for.
        let copy = unsafe { queue.download(data.as_mut_ptr().cast(), from.address, from.bytes) }?;
        queue.wait(copy).map(|()| data)
    }

    pub(crate) fn copy(&self, queue: usize, to: Span, from: Span) -> Result<Submission> {
        assert_eq!(to.bytes, from.bytes);
        // SAFETY: as for `upload`.
        unsafe { self.queues[queue].copy(to.address, from.address, to.bytes) }
    }

    pub(crate) fn fill(&self, queue: usize, to: Span, pattern: &[u8]) -> Result<Submission> {
        assert!(to.bytes.is_multiple_of(pattern.len()));
        // SAFETY: as for `upload`.
        unsafe { self.queues[queue].fill(to.address, pattern, to.bytes) }
    }

    /// Puts a queue after all that `other` has been given.
    pub(crate) fn follow(&self, queue: usize, other: &dyn Queue) -> Result<Submission> {
        // SAFETY: each check passes another queue of this device or of a peer.
        unsafe { self.queues[queue].follow(other, other.submitted()) }
    }

    /// Holds back a queue's later work until the result is dropped. It is `None` if the backend does
    /// its work as it is submitted.
    pub(crate) fn hold(&self, queue: usize) -> Result<Option<Sender<()>>> {
        let ((release, released), caller) = (mpsc::channel(), thread::current().id());
        let is_submitted = Arc::new(OnceLock::new());
        let (seen, (ran, ran_at_once)) = (is_submitted.clone(), mpsc::channel());
        self.queues[queue].call(Box::new(move || {
            if seen.get().is_none() && thread::current().id() == caller {
                _ = ran.send(());
            } else {
                _ = released.recv();
            }
        }))?;
        _ = is_submitted.set(());
        Ok(ran_at_once.try_recv().is_err().then_some(release))
    }

    pub(crate) fn load(&self) -> Result<Box<dyn Program>> {
        // SAFETY: the build made the image.
        unsafe { self.device.load(&IMAGE) }
    }

    pub(crate) fn program(&self) -> Result<&dyn Program> {
        if self.program.get().is_none() {
            _ = self.program.set(self.load()?);
        }
        Ok(&**self.program.get().expect("it is set"))
    }

    pub(crate) fn kernel<S>(&self, kernel: fn() -> KernelDescriptor<S>) -> Result<Loaded> {
        let info = IMAGE.table().kernel(kernel().name()).expect("a kernel of the suite");
        // SAFETY: the description is the image's own.
        let code = Arc::<dyn Kernel>::from(unsafe { self.program()?.kernel(info) }?);
        self.kernels.lock().unwrap().push(code.clone());
        Ok(Loaded { code, info })
    }

    pub(crate) fn launch(
        &self,
        queue: usize,
        kernel: &Loaded,
        launch: &Launch<'_>,
    ) -> Result<Submission> {
        // SAFETY: the rig keeps the kernel and the memory. Each check keeps to the limits.
        unsafe { self.queues[queue].launch(&*kernel.code, launch) }
    }

    /// Launches [`kernels::step`] over some memory.
    pub(crate) fn step(
        &self,
        queue: usize,
        step: &Loaded,
        add: u32,
        values: Span,
    ) -> Result<Submission> {
        let (arguments, blocks) =
            (step.pack(&[&add.to_ne_bytes(), &values.words()]), values.bytes.div_ceil(4 * 64));
        self.launch(queue, step, &Launch::new([blocks as u32, 1, 1], [64, 1, 1], &arguments))
    }
}

impl Drop for Rig<'_> {
    fn drop(&mut self) {
        self.queues.clear();
        let allocations = self.allocations.get_mut().unwrap_or_else(PoisonError::into_inner);
        for &(kind, address, bytes) in &*allocations {
            // SAFETY: dropping the queues waited for their work.
            _ = unsafe { self.device.free(kind, address, bytes) };
        }
    }
}
