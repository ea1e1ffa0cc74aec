//! A backend that runs nothing and logs what it is asked. Its work completes only when waited for.
#![allow(unsafe_code)]

use std::any::Any;
use std::sync::Arc;

use offload_core::abi::PanicRecord;
use offload_core::image::{Image, KernelInfo};
use offload_core::sync::Mutex;
use offload_core::{
    Address, HostFunction, Kernel, KernelAttributes, Launch, MemoryKind, Platform, Program, Queue,
    Submission,
};

use crate::{Device, DeviceInfo, DeviceKind, Error, ErrorKind, Result};

/// A launch with this many blocks along x panics.
pub(super) const PANICKING_BLOCKS: usize = 13;

#[derive(Clone, Default)]
pub(super) struct Mock(Arc<Mutex<State>>);

#[derive(Default)]
struct State {
    log: Vec<String>,
    queues: Vec<QueueState>,
    free_bytes: usize,
    /// How often a queue has been asked about its work.
    questions: usize,
}

#[derive(Default)]
struct QueueState {
    submitted: u64,
    completed: u64,
    /// A submission of this queue, and the queue and submission that it follows.
    follows: Vec<(u64, usize, u64)>,
    panic: Option<PanicRecord>,
    /// A wait for it blocks while this is set.
    is_stuck: bool,
}

impl Mock {
    /// A started device. Its queue 0 is the one for uploads.
    pub(super) fn device(free_bytes: usize) -> (Self, Device) {
        let mock = Self(Arc::new(Mutex::new(State { free_bytes, ..State::default() })));
        (mock.clone(), Device::all_of(Box::new(mock)).unwrap().remove(0))
    }

    /// What has been loaded, followed and freed since the last call.
    pub(super) fn log(&self) -> Vec<String> {
        std::mem::take(&mut self.0.lock().log)
    }

    /// How often the queues have been asked about their work since the last call.
    pub(super) fn questions(&self) -> usize {
        std::mem::take(&mut self.0.lock().questions)
    }

    pub(super) fn set_stuck(&self, queue: usize, is_stuck: bool) {
        self.0.lock().queues[queue].is_stuck = is_stuck;
    }
}

impl State {
    fn complete(&mut self, queue: usize, through: u64) {
        let mut reached = vec![(0, queue, through)];
        while let Some((_, queue, through)) = reached.pop() {
            let state = &mut self.queues[queue];
            state.completed = state.completed.max(through);
            reached.extend(state.follows.extract_if(.., |(at, ..)| *at <= through));
        }
    }
}

// SAFETY: the mock touches no memory, and the tests read none that it should have written.
unsafe impl Platform for Mock {
    fn devices(&self) -> Result<Vec<DeviceInfo>> {
        let mut info = DeviceInfo::new("mock", 0, DeviceKind::Gpu);
        info.memory_bytes = 1 << 40;
        info.features.pinned_memory = true;
        Ok(vec![info])
    }

    fn open(&self, _: &DeviceInfo) -> Result<Box<dyn offload_core::Device>> {
        Ok(Box::new(self.clone()))
    }
}

// SAFETY: as above.
unsafe impl offload_core::Device for Mock {
    unsafe fn allocate(&self, _: MemoryKind, bytes: usize) -> Result<Address> {
        let mut state = self.0.lock();
        let full = || Error::new(ErrorKind::OutOfMemory, "full");
        state.free_bytes = state.free_bytes.checked_sub(bytes).ok_or_else(full)?;
        Ok(Address(0x1000))
    }

    unsafe fn free(&self, _: MemoryKind, _: Address, bytes: usize) -> Result<()> {
        let mut state = self.0.lock();
        state.free_bytes += bytes;
        state.log.push(format!("free {bytes}"));
        Ok(())
    }

    fn queue(&self) -> Result<Box<dyn Queue>> {
        let queues = &mut self.0.lock().queues;
        queues.push(QueueState::default());
        Ok(Box::new(MockQueue(self.clone(), queues.len() - 1)))
    }

    unsafe fn load(&self, _: &Image<'_>) -> Result<Box<dyn Program>> {
        self.0.lock().log.push("load".into());
        Ok(Box::new(self.clone()))
    }
}

// SAFETY: as above.
unsafe impl Program for Mock {
    unsafe fn kernel(&self, _: &KernelInfo) -> Result<Box<dyn Kernel>> {
        Ok(Box::new(self.clone()))
    }
}

// SAFETY: as above.
unsafe impl Kernel for Mock {
    fn attributes(&self) -> KernelAttributes {
        KernelAttributes::default()
    }
}

struct MockQueue(Mock, usize);

impl MockQueue {
    fn with<T>(&self, change: impl FnOnce(&mut QueueState) -> T) -> T {
        change(&mut self.0.0.lock().queues[self.1])
    }

    fn submit(&self, note: impl FnOnce(&mut QueueState, u64)) -> Result<Submission> {
        self.with(|queue| {
            queue.submitted += 1;
            note(queue, queue.submitted);
            Ok(Submission(queue.submitted))
        })
    }
}

// SAFETY: as above.
unsafe impl Queue for MockQueue {
    unsafe fn launch(&self, _: &dyn Kernel, launch: &Launch<'_>) -> Result<Submission> {
        self.submit(|queue, submission| {
            if launch.grid[0] as usize == PANICKING_BLOCKS {
                let record = PanicRecord { submission, kernel: launch.tag, ..Default::default() };
                queue.panic.get_or_insert(record);
            }
        })
    }

    unsafe fn upload(&self, _: Address, _: *const u8, _: usize) -> Result<Submission> {
        self.submit(|_, _| {})
    }

    unsafe fn download(&self, to: *mut u8, _: Address, bytes: usize) -> Result<Submission> {
        // SAFETY: the caller's promise.
        unsafe { to.write_bytes(0, bytes) };
        self.submit(|_, _| {})
    }

    unsafe fn copy(&self, _: Address, _: Address, _: usize) -> Result<Submission> {
        self.submit(|_, _| {})
    }

    fn call(&self, _: HostFunction) -> Result<Submission> {
        self.submit(|_, _| {})
    }

    unsafe fn fill(&self, _: Address, _: &[u8], _: usize) -> Result<Submission> {
        self.submit(|_, _| {})
    }

    unsafe fn follow(&self, other: &dyn Queue, theirs: Submission) -> Result<Submission> {
        let other = (other as &dyn Any).downcast_ref::<Self>().unwrap().1;
        self.0.0.lock().log.push(format!("q{} follows q{other}#{}", self.1, theirs.0));
        self.submit(|queue, ours| queue.follows.push((ours, other, theirs.0)))
    }

    fn submitted(&self) -> Submission {
        self.0.0.lock().questions += 1;
        self.with(|queue| Submission(queue.submitted))
    }

    fn is_complete(&self, submission: Submission) -> Result<bool> {
        self.0.0.lock().questions += 1;
        Ok(self.with(|queue| queue.completed >= submission.0))
    }

    fn wait(&self, submission: Submission) -> Result<()> {
        while self.with(|queue| queue.is_stuck) {
            std::thread::sleep(std::time::Duration::from_millis(1));
        }
        self.0.0.lock().complete(self.1, submission.0);
        Ok(())
    }

    fn take_panic(&self, through: Submission) -> Result<Option<PanicRecord>> {
        Ok(self.with(|queue| queue.panic.take_if(|record| record.submission <= through.0)))
    }
}
