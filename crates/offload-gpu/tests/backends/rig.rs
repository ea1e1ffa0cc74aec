//! Drives a backend through the traits, keeping their contracts.

use std::mem::MaybeUninit;

use offload_core::image::{
    AMDGPU_TRIPLE, Entry, Image, KernelInfo, NVPTX_TRIPLE, Param, ParamKind, TypeInfo,
};
use offload_core::{
    Address, Device, Kernel, Launch, MemoryKind, Platform, Program, Queue, Result, Submission,
};
use offload_sys::{Api, Symbols};

use crate::model::{self, Model};

pub(crate) const TAG: u64 = 77;

/// Runs a test on both backends, and checks that it broke no contract and left nothing behind.
pub(crate) fn on_both(test: impl Fn(Api)) {
    for api in [Api::Cuda, Api::Hip] {
        model::with(|model| *model = Model::new(api));
        test(api);
        model::with(|model| model.assert_clean());
    }
}

pub(crate) fn platform_from(api: Api, symbols: Symbols<'_>) -> Result<Box<dyn Platform>> {
    // SAFETY: the fake behaves as the drivers do.
    unsafe {
        match api {
            Api::Cuda => offload_cuda::platform_from(symbols),
            _ => offload_amdgpu::platform_from(symbols),
        }
    }
}

pub(crate) fn platform(api: Api) -> Result<Box<dyn Platform>> {
    platform_from(api, &crate::exports::symbol)
}

pub(crate) fn open(api: Api, ordinal: usize) -> Result<Box<dyn Device>> {
    let platform = platform(api)?;
    platform.open(&platform.devices()?[ordinal])
}

pub(crate) fn load(device: &dyn Device, ptx: &str) -> Result<Box<dyn Program>> {
    // At an odd address, followed by no NUL, and freed on return.
    let (ptx, object) = (format!("-{ptx}-"), String::from("-\x7fELF-"));
    let [ptx, object] = [&ptx, &object].map(|code| &code.as_bytes()[1..code.len() - 1]);
    let entries = vec![
        Entry::new(NVPTX_TRIPLE, "sm_70", ptx),
        Entry::new(AMDGPU_TRIPLE, "gfx11-generic", object),
    ];
    // SAFETY: the fake runs none of it.
    unsafe { device.load(&Image::new(Default::default(), entries)) }
}

pub(crate) fn kernel(program: &dyn Program, symbol: &str) -> Result<Box<dyn Kernel>> {
    let mut info = KernelInfo::new(symbol, symbol);
    info.params = vec![
        Param::new("amount", ParamKind::Value, 0, TypeInfo::new("u16", 2, 2, 0)),
        Param::new("nothing", ParamKind::Value, 2, TypeInfo::new("()", 0, 1, 0)),
        Param::new("values", ParamKind::Slots, 8, TypeInfo::new("u32", 4, 4, 0)),
    ];
    // SAFETY: those are the parameters of the fake's one kernel.
    unsafe { program.kernel(&info) }
}

/// A device with two queues, the kernel `add`, and four `u32`s.
pub(crate) struct Rig {
    pub(crate) queues: [Box<dyn Queue>; 2],
    pub(crate) add: Box<dyn Kernel>,
    pub(crate) values: Address,
    pub(crate) device: Box<dyn Device>,
}

impl Rig {
    pub(crate) fn new(api: Api, ordinal: usize) -> Result<Self> {
        let device = open(api, ordinal)?;
        let add = kernel(&*load(&*device, ".version 7.0")?, "add")?;
        let queues = [device.queue()?, device.queue()?];
        // SAFETY: the size is not 0.
        let values = unsafe { device.allocate(MemoryKind::Device, 16) }?;
        Ok(Self { queues, add, values, device })
    }

    pub(crate) fn upload(&self, queue: usize, values: &'static [u32; 4]) -> Result<Submission> {
        // SAFETY: both have 16 bytes, and outlive the queues' work.
        unsafe { self.queues[queue].upload(self.values, values.as_ptr().cast(), 16) }
    }

    pub(crate) fn zero(&self, queue: usize) -> Result<Submission> {
        // SAFETY: the memory has 16 bytes, and outlives the queues' work.
        unsafe { self.queues[queue].fill(self.values, &[0], 16) }
    }

    pub(crate) fn add(&self, queue: usize, amount: u16) -> Result<Submission> {
        let arguments = [amount.into(), self.values.0, 4].map(u64::to_le_bytes).concat();
        let arguments: Vec<_> = arguments.into_iter().map(MaybeUninit::new).collect();
        let mut launch = Launch::new([2, 3, 4], [5, 6, 7], &arguments);
        launch.tag = TAG;
        // SAFETY: the arguments are the kernel's, and their memory outlives the queues' work.
        unsafe { self.queues[queue].launch(&*self.add, &launch) }
    }

    pub(crate) fn follow(&self, queue: usize, work: Submission) -> Result<Submission> {
        // SAFETY: the tests pass the other queue's work.
        unsafe { self.queues[queue].follow(&*self.queues[1 - queue], work) }
    }

    pub(crate) fn download(&self, queue: usize) -> Result<[u32; 4]> {
        // Leaked, because the fake still runs its work after a wait that was made to fail.
        let (queue, to) = (&self.queues[queue], Box::into_raw(Box::new([0; 4])));
        // SAFETY: both have 16 bytes, and the copy is waited for.
        unsafe {
            queue.wait(queue.download(to.cast(), self.values, 16)?)?;
            Ok(*to)
        }
    }
}

impl Drop for Rig {
    fn drop(&mut self) {
        model::with(|model| model.failure = None);
        self.queues.iter().for_each(|queue| queue.wait(queue.submitted()).unwrap());
        // SAFETY: the work is complete.
        unsafe { self.device.free(MemoryKind::Device, self.values, 16) }.unwrap();
    }
}
