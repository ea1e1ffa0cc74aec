//! The code that runs on the host's processor for a module.

use std::mem::MaybeUninit;
use std::ops::Range;
use std::sync::atomic::{AtomicU32, Ordering::SeqCst};
use std::sync::{LazyLock, Mutex};
use std::{env, fs, slice};

use offload_checked::Checked;
use offload_core::abi::{PanicRecord, PanicSink};
use offload_core::image::{Image, KernelInfo, KernelTable};
use offload_core::{Address, Device, Kernel, KernelPanic, Launch, Platform, Program, Queue};
use offload_host::Host;

use super::{ptx, violation};
use crate::harness::CHECKED_VARIABLE;

static FOREIGN: Mutex<Option<Vec<u8>>> = Mutex::new(None);

/// The images that the program does not embed, and has told of.
static GIVEN: Mutex<Vec<&Image<'static>>> = Mutex::new(Vec::new());

static IS_CHECKED: LazyLock<bool> = LazyLock::new(|| env::var_os(CHECKED_VARIABLE).is_some());

/// The device that runs twins, and the target that it takes code for.
static RUNNER: LazyLock<(Box<dyn Device>, String)> = LazyLock::new(|| {
    let open = |platform: &dyn Platform| {
        let info = platform.devices()?.remove(0);
        Ok((platform.open(&info)?, info.arch))
    };
    let opened = match *IS_CHECKED {
        true => Checked::new().and_then(|platform| open(&platform)),
        false => Host::new().and_then(|platform| open(&platform)),
    };
    opened.expect("the device starts")
});

/// Tells the checked device how many bytes at an address kernels may use.
pub(super) fn set_used(start: usize, bytes: usize) {
    if *IS_CHECKED {
        RUNNER.0.set_used(Address(start as u64), bytes);
    }
}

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
    program: Box<dyn Program>,
    /// That of the image that the module is from, if that is known.
    table: Option<&'static KernelTable>,
    /// That of the image that was compiled from the module, if it is PTX.
    of_ptx: Option<&'static KernelTable>,
}

/// One of a twin's kernels.
pub(super) struct TwinKernel {
    code: Box<dyn Kernel>,
    of_ptx: Option<&'static KernelTable>,
}

impl Twin {
    /// A new copy of the code that has these kernels, with variables of its own.
    pub(super) fn load<'a>(
        kernels: impl Iterator<Item = &'a String> + Clone,
        ptx: Option<&[u8]>,
    ) -> Option<Self> {
        let has_them = |image: &&Image<'_>| {
            let has = |name| image.table().kernels.iter().any(|kernel| &kernel.symbol == name);
            image.table().kernels.len() == kernels.clone().count() && kernels.clone().all(has)
        };
        let image = GIVEN.lock().expect("no panic").iter().rev().copied().find(has_them);
        let image = image.or_else(|| IMAGES.iter().find(has_them));
        let (device, target) = &*RUNNER;
        let compiled = ptx.map(|ptx| ptx::image_of(ptx, target));
        let compiled = compiled.transpose().unwrap_or_else(|error| violation!("{error}"));
        // SAFETY: it is code that the program was built with, or that a test vouches for.
        let program = unsafe {
            match compiled.or(image) {
                Some(image) => device.load(image).and_then(|program| {
                    image.fill_variables(&**device, &*program).map(|()| program)
                }),
                None => device.load_foreign(FOREIGN.lock().expect("no panic").as_ref()?),
            }
        };
        let program = program.unwrap_or_else(|error| violation!("the twin does not load: {error}"));
        Some(Self { program, table: image.map(Image::table), of_ptx: compiled.map(Image::table) })
    }

    pub(super) fn stack_before_recursion(&self) -> Option<usize> {
        self.table?.stack_before_recursion
    }

    pub(super) fn info(&self, symbol: &str) -> Option<&'static KernelInfo> {
        self.table?.kernels.iter().find(|kernel| kernel.symbol == symbol)
    }

    /// The address and the size of a variable, by its name in the module.
    pub(super) fn global(&self, name: &str) -> Option<(usize, usize)> {
        let compiled = self.of_ptx.and_then(|table| table.global(name));
        let (start, bytes) = self.program.global(compiled.map_or(name, |it| &it.symbol)).ok()?;
        Some((start.0 as usize, bytes))
    }

    pub(super) fn kernel(&self, symbol: &str) -> TwinKernel {
        let compiled = self.of_ptx.and_then(|table| table.kernel(symbol));
        let info = compiled.or(self.info(symbol)).cloned();
        // SAFETY: the twin has the module's kernels.
        let code = unsafe {
            self.program.kernel(&info.unwrap_or_else(|| KernelInfo::new(symbol, symbol)))
        };
        let code = code.unwrap_or_else(|error| violation!("`{symbol}` has no twin: {error}"));
        TwinKernel { code, of_ptx: self.of_ptx }
    }
}

impl TwinKernel {
    /// Whether it takes the module's own parameters, and so reports its own panics.
    pub(super) fn is_ptx(&self) -> bool {
        self.of_ptx.is_some()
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
    kernel: &TwinKernel,
    [grid, block]: [[u32; 3]; 2],
    dynamic_shared_bytes: u32,
    arguments: &[u8],
    sink: Option<PanicSink>,
) {
    static QUEUE: LazyLock<Mutex<Box<dyn Queue>>> =
        LazyLock::new(|| Mutex::new(RUNNER.0.queue().expect("a host queue")));

    let arguments =
        slice::from_raw_parts(arguments.as_ptr().cast::<MaybeUninit<u8>>(), arguments.len());
    let (mut launch, queue) =
        (Launch::new(grid, block, arguments), QUEUE.lock().expect("no panic"));
    launch.dynamic_shared_bytes = dynamic_shared_bytes;
    let panic = queue.launch(&*kernel.code, &launch).and_then(|number| {
        queue.wait(number)?;
        queue.take_error(number).map_or_else(|| queue.take_panic(number), Err)
    });
    let panic = panic.unwrap_or_else(|error| violation!("{error}"));
    if let Some((panic, table)) = panic.zip(kernel.of_ptx) {
        violation!("{}", KernelPanic::new("of PTX", table, &panic));
    }
    if let Some((panic, sink)) = panic.zip(sink) {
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
