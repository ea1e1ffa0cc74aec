//! The host code that runs in place of a module's.

use std::mem::MaybeUninit;
use std::ops::Range;
use std::sync::atomic::{AtomicU32, Ordering::SeqCst};
use std::sync::{LazyLock, Mutex};
use std::{fs, slice};

use offload_core::abi::{PanicRecord, PanicSink};
use offload_core::image::{Image, KernelInfo, KernelTable};
use offload_core::{Device, Kernel, Launch, Platform, Program, Queue};
use offload_host::Host;

use super::violation;

static FOREIGN: Mutex<Option<Vec<u8>>> = Mutex::new(None);

/// The images that the program does not embed, and has told of.
static GIVEN: Mutex<Vec<&Image<'static>>> = Mutex::new(Vec::new());

static HOST: LazyLock<Box<dyn Device>> = LazyLock::new(|| {
    let open = || Host::new().and_then(|host| host.open(&host.devices()?[0]));
    open().expect("the host starts")
});

/// The images that are embedded in the running program.
static IMAGES: LazyLock<Vec<Image<'static>>> = LazyLock::new(|| {
    const START: &[u8] = b"\x10\xFF\x10\xAD\x01\0\0\0";
    const COUNT: &[u8] = b"offload.entries\0";
    let mut rest: &[u8] = fs::read("/proc/self/exe").expect("the program's file").leak();
    let mut images = Vec::new();
    while let Some(found) = from_first(rest, START) {
        let size_at = |at: usize| Some(usize::from_le_bytes(*found.get(at + 8..)?.first_chunk()?));
        let image = || {
            let count = &from_first(found.get(..size_at(0)?)?, COUNT)?[COUNT.len()..];
            let count =
                str::from_utf8(count.split(|&byte| byte == 0).next()?).ok()?.parse().ok()?;
            let end = (0..count).try_fold(0usize, |at, _: u32| at.checked_add(size_at(at)?))?;
            Some((Image::parse(found.get(..end)?).ok()?, end))
        };
        rest = &found[image().map_or(1, |(image, end)| (images.push(image), end).1)..];
    }
    images
});

/// The rest of `bytes` from where `wanted` first occurs. The C library is fast in any profile.
pub(super) fn from_first<'a>(bytes: &'a [u8], wanted: &[u8]) -> Option<&'a [u8]> {
    let start = bytes.as_ptr();
    // SAFETY: both are slices.
    let found =
        unsafe { libc::memmem(start.cast(), bytes.len(), wanted.as_ptr().cast(), wanted.len()) };
    (!found.is_null()).then(|| &bytes[found.addr() - start.addr()..])
}

pub(super) fn set(code: &[u8]) {
    if Image::parse(code).is_ok() {
        let image = Image::parse(code.to_vec().leak()).expect("it is the same");
        GIVEN.lock().expect("no panic").push(Box::leak(Box::new(image)));
    } else {
        *FOREIGN.lock().expect("no panic") = Some(code.into());
    }
}

pub(super) struct Twin {
    pub(super) program: Box<dyn Program>,
    table: Option<&'static KernelTable>,
}

impl Twin {
    /// A new copy of the host code that has these kernels, with variables of its own.
    pub(super) fn load<'a>(kernels: impl Iterator<Item = &'a String> + Clone) -> Option<Self> {
        let has_them = |image: &&Image<'_>| {
            let has = |name| image.table().kernels.iter().any(|kernel| &kernel.symbol == name);
            image.table().kernels.len() == kernels.clone().count() && kernels.clone().all(has)
        };
        let image = GIVEN.lock().expect("no panic").iter().rev().copied().find(has_them);
        let image = image.or_else(|| IMAGES.iter().find(has_them));
        // SAFETY: it is code that the program was built with, or that a test vouches for.
        let program = unsafe {
            match image {
                Some(image) => HOST.load(image),
                None => HOST.load_foreign(FOREIGN.lock().expect("no panic").as_ref()?),
            }
        };
        let program = program.unwrap_or_else(|error| violation!("the twin does not load: {error}"));
        Some(Self { program, table: image.map(Image::table) })
    }

    pub(super) fn stack_before_recursion(&self) -> Option<usize> {
        self.table?.stack_before_recursion
    }

    pub(super) fn info(&self, symbol: &str) -> Option<&'static KernelInfo> {
        self.table?.kernels.iter().find(|kernel| kernel.symbol == symbol)
    }

    pub(super) fn kernel(&self, symbol: &str) -> Box<dyn Kernel> {
        let info = self.info(symbol).cloned().unwrap_or_else(|| KernelInfo::new(symbol, symbol));
        // SAFETY: the twin has the module's kernels.
        let kernel = unsafe { self.program.kernel(&info) };
        kernel.unwrap_or_else(|error| violation!("`{symbol}` has no twin: {error}"))
    }
}

/// Moves each parameter from its place on the GPU to its place on the host, and takes off the sink.
pub(super) fn rearrange(
    info: &KernelInfo,
    layout: &[Range<usize>],
    packed: &[u8],
) -> (Vec<u8>, PanicSink) {
    let sizes = || layout.iter().map(Range::len);
    if !sizes().eq(info.fields().map(|field| field.size).chain([8; 4])) {
        violation!("`{}` has parameters of {:?} bytes", info.name, Vec::from_iter(sizes()));
    }
    let (mut arguments, mut places) = (vec![0; info.argument_bytes()], layout.iter().cloned());
    for (field, place) in info.fields().zip(&mut places) {
        arguments[field.offset..][..field.size].copy_from_slice(&packed[place]);
    }
    let mut word = || word_at(packed, places.next().expect("four are left").start) as u64;
    let sink = PanicSink {
        record: word(),
        submission: word(),
        kernel: word(),
        dynamic_shared_bytes: word(),
    };
    (arguments, sink)
}

pub(super) fn word_at(bytes: &[u8], at: usize) -> usize {
    usize::from_le_bytes(*bytes[at..].first_chunk().expect("a whole word"))
}

/// Runs a twin to its end, and reports a panic as GPU code would.
pub(super) unsafe fn run(
    kernel: &dyn Kernel,
    [grid, block]: [[u32; 3]; 2],
    dynamic_shared_bytes: u32,
    arguments: &[u8],
    sink: Option<PanicSink>,
) {
    static QUEUE: LazyLock<Mutex<Box<dyn Queue>>> =
        LazyLock::new(|| Mutex::new(HOST.queue().expect("a host queue")));

    let arguments =
        slice::from_raw_parts(arguments.as_ptr().cast::<MaybeUninit<u8>>(), arguments.len());
    let (mut launch, queue) =
        (Launch::new(grid, block, arguments), QUEUE.lock().expect("no panic"));
    launch.dynamic_shared_bytes = dynamic_shared_bytes;
    let panic = queue.launch(kernel, &launch).and_then(|number| {
        queue.wait(number)?;
        queue.take_panic(number)
    });
    if let (Some(panic), Some(sink)) = (panic.expect("the host does not fail"), sink) {
        let record = sink.record as *mut PanicRecord;
        let state = AtomicU32::from_ptr(&raw mut (*record).state);
        if state.compare_exchange(PanicRecord::FREE, PanicRecord::CLAIMED, SeqCst, SeqCst).is_ok() {
            ((*record).site, (*record).values) = (panic.site, panic.values);
            ((*record).block, (*record).thread) = (panic.block, panic.thread);
            ((*record).submission, (*record).kernel) = (sink.submission, sink.kernel);
            state.store(PanicRecord::READY, SeqCst);
        }
    }
}
