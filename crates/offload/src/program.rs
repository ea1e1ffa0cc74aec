//! Code that a device has loaded, and the kernels and variables that have been looked up in it.
#![allow(unsafe_code)]

use std::any::type_name;
use std::collections::HashMap;
use std::fmt;
use std::sync::Arc;

use bytemuck::Pod;
use offload_core::image::{self, Image, ImageError, KernelInfo, KernelTable};
use offload_core::sync::Mutex;
use offload_kernel::signature::Signature;

use crate::allocation::{Allocation, Held};
use crate::arguments::unpadded_bytes;
use crate::context::Context;
use crate::guard::Guarded;
use crate::history::Span;
use crate::kernel::Loaded;
use crate::log::Log;
use crate::trace::operation;
use crate::{Buffer, Device, Error, ErrorKind, Kernel, Result, Untyped, lifecycle};

/// Code that was loaded at run time. The kernels of a Rust package need none: see
/// [`Device::kernel`].
///
/// It is unloaded once it, its kernels and its variables are dropped, and their work is complete.
#[doc(alias = "module")]
#[derive(Clone)]
pub struct Program(Arc<Shared>);

struct Shared {
    context: &'static Context,
    backend: Arc<Guarded<Box<dyn offload_core::Program>>>,
    /// Foreign code has none.
    table: Option<Arc<KernelTable>>,
    origin: Origin,
    /// By symbol.
    kernels: Mutex<HashMap<String, Arc<Loaded>>>,
    globals: Mutex<HashMap<String, Arc<Allocation>>>,
}

/// Who keeps a program loaded while its kernels run, and orders their uses of its variables.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Origin {
    /// It stays loaded, and launches order the variables.
    Embedded,
    /// Launches do both.
    Loaded,
    /// Its owner does both.
    Unmanaged,
}

impl Program {
    /// Loads an Offload image, or another compiler's code: PTX, a cubin or a fatbin on CUDA, a code
    /// object on AMD, and on the host a shared object with the [kernel ABI](offload_core::abi).
    /// Any of those may be in a clang offload bundle or an LLVM `OffloadBinary`.
    ///
    /// The best match for the device is chosen, its structure is checked, and its global
    /// constructors run. The bytes are copied. Foreign code may have up to 2 GiB.
    ///
    /// # Safety
    ///
    /// The code's instructions must be valid, and its constructors and destructors sound to run.
    pub unsafe fn load(device: &Device, code: &[u8]) -> Result<Self> {
        // SAFETY: the caller's promise.
        unsafe { Self::load_as(device, code, Origin::Loaded) }
    }

    /// # Safety
    ///
    /// As for [`load`](Self::load), and the caller must do what `origin` leaves to it.
    pub(crate) unsafe fn load_as(device: &Device, code: &[u8], origin: Origin) -> Result<Self> {
        operation!("load", device = device, bytes = code.len(); || {
            let context = device.context()?;
            context.pool.collect();
            // SAFETY: the caller's promise.
            unsafe { Self::new(context, code, origin) }
                .map_err(|error| error.context(format_args!("loading a program on {}", context.info.id())))
        })
    }

    /// # Safety
    ///
    /// As for [`load`](Self::load).
    unsafe fn new(context: &'static Context, code: &[u8], origin: Origin) -> Result<Self> {
        let is_embedded = origin == Origin::Embedded;
        if code.is_empty() {
            let skipped = "the package's build skipped its kernels, so it has no image";
            let message = if is_embedded { skipped } else { "the code is empty" };
            return Err(Error::new(ErrorKind::InvalidImage, message));
        }
        // SAFETY: the caller's promise.
        let (backend, table) = unsafe {
            match Image::parse(code) {
                Err(ImageError::NotAnImage) if !is_embedded => {
                    (context.backend.load_foreign(code)?, None)
                }
                Err(error) => return Err(error.into()),
                Ok(image) => {
                    let (loaded, table) = (context.backend.load(&image)?, image.table());
                    (lifecycle::start(context, loaded, table)?, Some(Arc::new(table.clone())))
                }
            }
        };
        let backend = Arc::new(Guarded::disposed_by(&context.pool, backend));
        let (kernels, globals) = Default::default();
        Ok(Self(Arc::new(Shared { context, backend, table, origin, kernels, globals })))
    }

    /// A package's program, which each device loads once.
    ///
    /// # Safety
    ///
    /// `image` must be empty, or have been built by `offload-build`.
    pub(crate) unsafe fn embedded(context: &'static Context, image: &'static [u8]) -> Result<Self> {
        let embedded = context.programs.lock().entry(image.as_ptr().addr()).or_default().clone();
        match &mut *embedded.lock() {
            Some(known) => Ok(known.clone()),
            // SAFETY: the caller's promise.
            none => {
                Ok(none.insert(unsafe { Self::new(context, image, Origin::Embedded) }?).clone())
            }
        }
    }

    /// The device that has loaded it.
    pub fn device(&self) -> &Device {
        &self.0.context.device
    }

    /// Looks up a kernel by its path or its symbol, for [`Queue::launch_raw`](crate::Queue::launch_raw).
    pub fn kernel(&self, name: &str) -> Result<Kernel<Untyped>> {
        operation!("kernel", name = name; || self.find_kernel(name).map(Kernel::new))
    }

    /// Looks up a kernel and gives it the signature `S`, after which its launches need no `unsafe`.
    ///
    /// A C pointer is `*const T` or `*mut T`, and takes a buffer. The size of the arguments is
    /// checked if the image or the driver gives the kernel's.
    ///
    /// ```no_run
    /// # use offload::{Device, Grid, Program};
    /// # let (device, ptx) = (Device::best()?, b"");
    /// # let queue = device.queue()?;
    /// # let mut y = queue.zeroed::<f32>(1000)?;
    /// // extern "C" __global__ void scale(float a, float *y, unsigned n)
    /// let scale = unsafe { Program::load(&device, ptx)?.bind::<(f32, *mut f32, u32)>("scale")? };
    /// queue.launch(&scale, Grid::cover(1000), (2.0, &mut y, 1000))?;
    /// # Ok::<(), offload::Error>(())
    /// ```
    ///
    /// # Safety
    ///
    /// The kernel must take these parameters. Each launch that is made of it must stay within its
    /// buffers, and write none that it is given only to read.
    pub unsafe fn bind<S: Signature>(&self, name: &str) -> Result<Kernel<S>> {
        operation!("bind", name = name, signature = type_name::<S>(); || {
            let loaded = self.find_kernel(name)?;
            loaded.check_argument_bytes(unpadded_bytes::<S::Fields>())?;
            Ok(Kernel::new(loaded))
        })
    }

    /// Looks up a variable by its path or its symbol, as a buffer that keeps the program loaded.
    ///
    /// # Safety
    ///
    /// The variable must be writable if the buffer is written, and valid with what is written.
    /// Foreign code does not say which kernels use a variable, so the buffer's uses on one queue
    /// must be ordered against those kernels on another.
    pub unsafe fn global<T: Pod>(&self, name: &str) -> Result<Buffer<T>> {
        operation!("global", name = name; || {
            let symbol = match (self.global_info(name), self.table()) {
                (Some(global), _) => &global.symbol,
                (None, None) => name,
                (None, Some(table)) => {
                    let known = table.globals.iter().map(|global| &*global.name);
                    return Err(not_found(name, "variable", self.kernel_info(name).map(|_| "kernel"), known));
                }
            };
            let allocation = self.find_global(symbol)?;
            let (bytes, size) = (allocation.bytes, size_of::<T>());
            if size == 0 || !bytes.is_multiple_of(size) || !allocation.address.0.is_multiple_of(align_of::<T>() as u64) {
                let message = format!("the {bytes} bytes of `{name}` are not an array of `{}`", type_name::<T>());
                return Err(Error::new(ErrorKind::SignatureMismatch, message));
            }
            // SAFETY: the size and the alignment are checked, and a loader initialises variables.
            Ok(unsafe { Buffer::new(allocation, bytes / size) })
        })
    }

    pub(crate) fn table(&self) -> Option<&KernelTable> {
        self.0.table.as_deref()
    }

    fn kernel_info(&self, name: &str) -> Option<&KernelInfo> {
        let table = self.table()?;
        table.kernel(name).or_else(|| table.kernels.iter().find(|kernel| kernel.symbol == name))
    }

    pub(crate) fn global_info(&self, name: &str) -> Option<&image::GlobalInfo> {
        self.table()?.globals.iter().find(|global| global.name == name || global.symbol == name)
    }

    pub(crate) fn find_kernel(&self, name: &str) -> Result<Arc<Loaded>> {
        let Shared { context, backend, table, origin, kernels, .. } = &*self.0;
        let globals = table.as_ref().map_or(&[][..], |table| &table.globals);
        let info = match self.kernel_info(name) {
            Some(info) => info.clone(),
            None if table.is_none() => KernelInfo::new(name, name),
            None => {
                let known = table.iter().flat_map(|table| &table.kernels).map(|it| &*it.name);
                let instead = self.global_info(name).map(|_| "variable");
                return Err(not_found(name, "kernel", instead, known));
            }
        };
        if let Some(known) = kernels.lock().get(&info.symbol) {
            return Ok(known.clone());
        }

        // SAFETY: `info` is from the program's own table, or has only the names of foreign code.
        let code = unsafe { backend.kernel(&info) }.map_err(|error| match error.kind() {
            ErrorKind::NotFound => {
                let instead = backend.global(&info.symbol).ok().map(|_| "variable");
                not_found(name, "kernel", instead, [].into_iter())
            }
            _ => error,
        })?;
        let named = info.globals.iter().filter_map(|&index| globals.get(index));
        let ordered =
            named.filter(|it| *origin != Origin::Unmanaged || it.name == image::Log::NAME);
        let written = ordered.map(|global| {
            let allocation = self.find_global(&global.symbol)?;
            Ok(Held { span: Span { start: 0, end: allocation.bytes, writes: true }, allocation })
        });
        let written = written.collect::<Result<_>>()?;
        let mut loaded =
            Loaded::new(context, code, info, table.clone().unwrap_or_default(), written);
        let mut used = loaded.info.globals.iter().filter_map(|&index| globals.get(index));
        if let (Some(log), Some(table)) =
            (used.find(|global| global.name == image::Log::NAME), table)
        {
            let Allocation { address, bytes, .. } = *self.find_global(&log.symbol)?;
            let is_on_host = context.info.features.host_memory;
            loaded.log = Some(Log { address, bytes, table: table.clone(), is_on_host });
        }
        if *origin == Origin::Loaded {
            loaded.track_launches(backend.clone());
        }
        let loaded = Arc::new(loaded);
        Ok(keep_first(kernels, &loaded.info.symbol, &loaded))
    }

    fn find_global(&self, symbol: &str) -> Result<Arc<Allocation>> {
        let Shared { context, backend, globals, .. } = &*self.0;
        if let Some(known) = globals.lock().get(symbol) {
            return Ok(known.clone());
        }
        let explain = |error: Error| error.context(format_args!("looking up `{symbol}`"));
        let (address, bytes) = backend.global(symbol).map_err(explain)?;
        let global = Allocation::global(context, address, bytes, Box::new(backend.clone()));
        Ok(keep_first(globals, symbol, &Arc::new(global)))
    }
}

/// A driver may block in a lookup, so that holds no lock, and two threads may make the same one.
fn keep_first<T>(known: &Mutex<HashMap<String, Arc<T>>>, symbol: &str, new: &Arc<T>) -> Arc<T> {
    known.lock().entry(symbol.into()).or_insert_with(|| new.clone()).clone()
}

/// Lists some of the `known` names. Those that hold `name` are first, as its path or template would.
fn not_found<'a>(
    name: &str,
    wanted: &str,
    instead: Option<&str>,
    known: impl Iterator<Item = &'a str>,
) -> Error {
    const MOST_LISTED: usize = 12;
    let own = [KernelTable::CONSTRUCTORS, KernelTable::DESTRUCTORS, image::Log::NAME];
    let mut known = Vec::from_iter(known.filter(|known| !own.contains(known)));
    known.sort_by_key(|known| !known.contains(name));
    let listed = known[..known.len().min(MOST_LISTED)].join("`, `");
    let absent = format!("the program has no {wanted} `{name}`");
    let message = match (instead, known.len().saturating_sub(MOST_LISTED)) {
        (Some(instead), _) => format!("`{name}` is a {instead}, not a {wanted}"),
        _ if known.is_empty() => absent,
        (_, 0) => format!("{absent}; it has `{listed}`"),
        (_, more) => format!("{absent}; it has `{listed}` and {more} more"),
    };
    Error::new(ErrorKind::NotFound, message)
}

impl fmt::Debug for Program {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Program").field("device", &self.0.context.info.id()).finish_non_exhaustive()
    }
}
