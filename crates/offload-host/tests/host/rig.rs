//! Runs Rust closures as host kernels, through a small C library that follows the kernel ABI.

use std::mem::MaybeUninit;
use std::ops::Range;
use std::process::Command;
use std::sync::{LazyLock, mpsc};
use std::time::Duration;
use std::{fs, thread};

use offload_core::abi::{HostShape, PanicRecord};
use offload_core::image::{Entry, Image, KernelInfo};
use offload_core::{Device, Kernel, Launch, Platform, Program, Queue, Result, Submission};
use offload_host::Host;

pub(crate) const SCRATCH_BYTES: usize = 5000;

/// Exports `symbol`, a kernel that passes its call on to the function that its arguments start with.
pub(crate) fn library(symbol: &str) -> Vec<u8> {
    library_with(symbol, SCRATCH_BYTES)
}

pub(crate) fn library_with(symbol: &str, scratch_bytes: usize) -> Vec<u8> {
    compile(&format!(
        "typedef unsigned Run(const void *, const void *, void *, void *, long, long);
         static unsigned run(const void *args, const void *s, void *m, void *p, long a, long b) {{
             Run *next;
             __builtin_memcpy(&next, args, sizeof next);
             return next(args, s, m, p, a, b);
         }}
         const struct {{ Run *run; long scratch; }} {symbol} = {{ run, {scratch_bytes} }};"
    ))
}

/// A shared object, from C.
pub(crate) fn compile(source: &str) -> Vec<u8> {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("k.c"), source).unwrap();
    let mut cc = Command::new("cc");
    cc.current_dir(&folder).args(["-shared", "-fPIC", "-O1", "-o", "k.so", "k.c"]);
    assert!(cc.status().expect("a C compiler").success());
    fs::read(folder.path().join("k.so")).unwrap()
}

pub(crate) fn open(host: &Host) -> Box<dyn Device> {
    host.open(&host.devices().unwrap()[0]).unwrap()
}

pub(crate) fn load(device: &dyn Device, entries: &[(&str, &[u8])]) -> Result<Box<dyn Program>> {
    let entries = entries.iter().map(|(arch, code)| Entry::new("host", arch, code)).collect();
    // SAFETY: the code is from `library`, or is not a library at all.
    unsafe { device.load(&Image::new(Default::default(), entries)) }
}

pub(crate) fn kernel(program: &dyn Program, symbol: &str) -> Result<Box<dyn Kernel>> {
    // SAFETY: all that `library` exports is a kernel.
    unsafe { program.kernel(&KernelInfo::new(symbol, symbol)) }
}

pub(crate) const BASELINE: &str = if cfg!(target_arch = "x86_64") { "x86-64" } else { "armv8-a" };

/// One call of a kernel.
pub(crate) struct Call<'a> {
    pub(crate) blocks: Range<u64>,
    pub(crate) shape: HostShape,
    pub(crate) scratch: &'a mut [u8],
    /// The site of a panic, if the kernel sets one.
    pub(crate) panic: Option<u32>,
}

type Body = Box<dyn Fn(&mut Call<'_>) + Sync>;

unsafe extern "C" fn run(
    arguments: *const [usize; 2],
    shape: &HostShape,
    scratch: &mut [u8; SCRATCH_BYTES],
    record: &mut PanicRecord,
    first: u64,
    end: u64,
) -> u32 {
    // SAFETY: `launch` put a leaked `Body` there.
    let body = unsafe { &*(arguments.read_unaligned()[1] as *const Body) };
    let mut call = Call { blocks: first..end, shape: *shape, scratch, panic: None };
    body(&mut call);
    record.site = call.panic.unwrap_or(0);
    call.panic.is_some().into()
}

/// A device, with two queues to start with.
pub(crate) struct Rig {
    pub(crate) queues: Vec<Box<dyn Queue>>,
    pub(crate) kernel: Box<dyn Kernel>,
    pub(crate) device: Box<dyn Device>,
}

impl Rig {
    pub(crate) fn new(threads: usize) -> Self {
        static CODE: LazyLock<Vec<u8>> = LazyLock::new(|| library("relay"));
        let device = open(&Host::new().unwrap().with_threads(threads).unwrap());
        let kernel = kernel(&*load(&*device, &[(BASELINE, &CODE)]).unwrap(), "relay").unwrap();
        Self { queues: (0..2).map(|_| device.queue().unwrap()).collect(), kernel, device }
    }

    /// Launches `body`, which must not panic, in blocks of (3, 2, 1) and with tag 9.
    pub(crate) fn launch(
        &self,
        queue: usize,
        grid: [u32; 3],
        body: impl Fn(&mut Call<'_>) + Sync + 'static,
    ) -> Submission {
        let body: *const Body = Box::leak(Box::new(Box::new(body) as Body));
        let words = [run as *const () as usize, body as usize].map(usize::to_ne_bytes);
        let arguments: Vec<_> = words.concat().into_iter().map(MaybeUninit::new).collect();
        let mut launch = Launch::new(grid, [3, 2, 1], &arguments);
        launch.tag = 9;
        // SAFETY: the kernel outlives the queues, and the body is leaked.
        unsafe { self.queues[queue].launch(&*self.kernel, &launch) }.unwrap()
    }

    pub(crate) fn sync(&self, queue: usize) {
        self.queues[queue].wait(self.queues[queue].submitted()).unwrap();
    }
}

/// Runs `test` on a thread with this much stack, and takes a minute without an answer for a hang.
pub(crate) fn on_thread(stack_bytes: usize, test: impl FnOnce() + Send + 'static) {
    let (running, ended) = mpsc::channel::<()>();
    let thread = thread::Builder::new().stack_size(stack_bytes).spawn(move || {
        let _running = running;
        test();
    });
    let outcome = ended.recv_timeout(Duration::from_secs(60));
    assert_eq!(outcome, Err(mpsc::RecvTimeoutError::Disconnected), "the test hangs");
    thread.unwrap().join().unwrap();
}

pub(crate) fn leak<T>(value: T) -> &'static T {
    Box::leak(Box::new(value))
}
