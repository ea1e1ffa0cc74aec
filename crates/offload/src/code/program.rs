//! Code that a device has loaded, and the kernels and variables that have been looked up in it.
#![allow(unsafe_code)]

use std::collections::{BTreeMap, HashMap};
use std::ptr;
use std::sync::Arc;

use offload_core::image::{self, Image, ImageError, KernelInfo, KernelTable};
use offload_core::sync::{Mutex, rank};
use offload_core::{Error, ErrorKind, Result};

use crate::code::kernel::LoadedKernel;
use crate::code::lifecycle::Constructed;
use crate::code::log::Log;
use crate::device::Device;
use crate::device::context::Context;
use crate::memory::allocation::{Allocation, Held};
use crate::ordering::history::Span;
use crate::support::guard::Guarded;
use crate::support::trace::operation;

/// The embedded images that have been loaded, by the addresses of the context and of the image. They
/// stay loaded.
static EMBEDDED: Mutex<BTreeMap<(usize, usize), Arc<Embedded>>> = Mutex::new(BTreeMap::new());

/// It is locked while it loads.
type Embedded = Mutex<Option<Arc<LoadedProgram>>, { rank::SETUP }>;

pub(crate) struct LoadedProgram {
    pub(crate) context: &'static Context,
    backend: Arc<Guarded<Constructed>>,
    /// Foreign code has none.
    table: Option<Arc<KernelTable>>,
    origin: Origin,
    /// By symbol.
    kernels: Mutex<HashMap<String, Arc<LoadedKernel>>>,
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

impl LoadedProgram {
    /// # Safety
    ///
    /// The code must be valid and sound to construct, and the caller must do what `origin` leaves to it.
    pub(crate) unsafe fn load(device: &Device, code: &[u8], origin: Origin) -> Result<Arc<Self>> {
        operation!("load", [device = device, bytes = code.len()], || {
            let context = device.context()?;
            context.pool.collect();
            // SAFETY: the caller's promise.
            unsafe { Self::new(context, code, origin) }.map_err(|error| {
                error.context(format_args!("loading a program on {}", context.info.id()))
            })
        })
    }

    /// # Safety
    ///
    /// As for [`load`](Self::load).
    unsafe fn new(context: &'static Context, code: &[u8], origin: Origin) -> Result<Arc<Self>> {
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
                    let program = context.backend.load(&image)?;
                    image.fill_variables(&*context.backend, &*program)?;
                    (program, Some(Arc::new(image.table().clone())))
                }
            }
        };
        // SAFETY: the caller's promise.
        let backend = unsafe { Constructed::new(context, backend, table.as_ref()) }?;
        let backend = Arc::new(Guarded::new(backend));
        let (kernels, globals) = Default::default();
        Ok(Arc::new(Self { context, backend, table, origin, kernels, globals }))
    }

    /// A package's program, which each device loads once.
    ///
    /// # Safety
    ///
    /// `image` must be empty, or have been built by `offload-build`.
    pub(crate) unsafe fn embedded(
        context: &'static Context,
        image: &'static [u8],
    ) -> Result<Arc<Self>> {
        let key = (ptr::from_ref(context).addr(), image.as_ptr().addr());
        let embedded = EMBEDDED.lock().entry(key).or_default().clone();
        match &mut *embedded.lock() {
            Some(known) => Ok(known.clone()),
            none => {
                // SAFETY: the caller's promise.
                let loaded = unsafe { Self::new(context, image, Origin::Embedded) }?;
                Ok(none.insert(loaded).clone())
            }
        }
    }

    pub(crate) fn table(&self) -> Option<&KernelTable> {
        self.table.as_deref()
    }

    fn kernel_info(&self, name: &str) -> Option<&KernelInfo> {
        let table = self.table()?;
        table.kernel(name).or_else(|| table.kernels.iter().find(|kernel| kernel.symbol == name))
    }

    pub(crate) fn global_info(&self, name: &str) -> Option<&image::GlobalInfo> {
        self.table()?.globals.iter().find(|global| global.name == name || global.symbol == name)
    }

    pub(crate) fn find_kernel(&self, name: &str) -> Result<Arc<LoadedKernel>> {
        let Self { context, backend, table, origin, kernels, .. } = self;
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
            let allocation = self.find_symbol(&global.symbol)?;
            Ok(Held { span: Span { start: 0, end: allocation.bytes, writes: true }, allocation })
        });
        let written = written.collect::<Result<_>>()?;
        let mut loaded =
            LoadedKernel::new(context, code, info, table.clone().unwrap_or_default(), written);
        if let Some(table) = table {
            let find = |symbol: &str| self.find_symbol(symbol).map(|it| (it.address, it.bytes));
            loaded.log = Log::of(context, table, &loaded.info, find)?;
        }
        if *origin == Origin::Loaded {
            loaded.track_launches(backend.clone());
        }
        let loaded = Arc::new(loaded);
        Ok(keep_first(kernels, &loaded.info.symbol, &loaded))
    }

    pub(crate) fn find_global(&self, name: &str) -> Result<Arc<Allocation>> {
        match (self.global_info(name), self.table()) {
            (Some(global), _) => self.find_symbol(&global.symbol),
            (None, None) => self.find_symbol(name),
            (None, Some(table)) => {
                let known = table.globals.iter().map(|global| &*global.name);
                Err(not_found(name, "variable", self.kernel_info(name).map(|_| "kernel"), known))
            }
        }
    }

    fn find_symbol(&self, symbol: &str) -> Result<Arc<Allocation>> {
        let Self { context, backend, globals, .. } = self;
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

/// Lists some of the `known` names. Those that hold `name` are first, as its path or template would,
/// and those that a compiler may have made are last.
fn not_found<'a>(
    name: &str,
    wanted: &str,
    instead: Option<&str>,
    known: impl Iterator<Item = &'a str>,
) -> Error {
    const MOST_LISTED: usize = 12;
    let own = [KernelTable::CONSTRUCTORS, KernelTable::DESTRUCTORS, image::Log::NAME];
    let mut known = Vec::from_iter(known.filter(|known| !own.contains(known)));
    let stem = name.split('<').next().unwrap_or(name);
    known.sort_by_key(|known| (!known.contains(stem), known.starts_with('_')));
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
