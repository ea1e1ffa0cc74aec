//! OpenMP's devices, by number, and the code that each has loaded.
#![allow(unsafe_code)]

use std::collections::BTreeMap;
use std::env;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Acquire, Release};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError, RwLock};

use anyhow::{Context, Result, anyhow, bail, ensure};
use offload::unmanaged::Program;
use offload_bindings::Device;
use offload_core::abi::openmp::REFERENCE;
use offload_core::image::{Image, KernelTable};

use crate::libraries::{self, Library};
use crate::mapping::Mappings;
use crate::region::{Region, Scratch};
use crate::{ending, failure, libomp};

/// The number that a construct with no `device` clause passes. To a routine it means the host.
const DEFAULT: i64 = -1;

static TARGETS: OnceLock<Result<Vec<Target>, String>> = OnceLock::new();

pub(crate) struct Target {
    pub(crate) number: usize,
    pub(crate) device: &'static Device,
    mappings: Mutex<Mappings>,
    /// By the library's id.
    loaded: Mutex<BTreeMap<usize, Loaded>>,
    /// The [`libraries::generation`] that has been loaded.
    generation: AtomicU64,
    /// Those that have been launched, by their addresses on the host.
    regions: RwLock<BTreeMap<usize, Arc<Region>>>,
    /// What no launch is using.
    pub(crate) scratch: Mutex<Vec<Scratch>>,
}

struct Loaded {
    library: Arc<Library>,
    program: Program,
    table: KernelTable,
}

/// A panic ends the program, so nothing that it left is used for long.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The devices. The host's own number is their count.
#[inline]
pub(crate) fn all() -> Result<&'static [Target]> {
    let all = TARGETS.get_or_init(|| survey().map_err(|error| format!("{error:#}")));
    all.as_deref().map_err(|why| anyhow!("{why}"))
}

/// The devices if they have been listed.
pub(crate) fn started() -> &'static [Target] {
    TARGETS.get().and_then(|all| all.as_deref().ok()).unwrap_or_default()
}

fn survey() -> Result<Vec<Target>> {
    let policy = env::var_os("OMP_TARGET_OFFLOAD").unwrap_or_default();
    match policy.to_string_lossy().trim().to_lowercase().as_str() {
        "disabled" => return Ok(Vec::new()),
        // The host's processor is always a device, so these two are the same.
        "" | "default" | "mandatory" => {}
        _ => bail!(
            "OMP_TARGET_OFFLOAD is {policy:?}, and must be `default`, `mandatory` or `disabled`"
        ),
    }
    let (devices, shares_memory) =
        (offload_bindings::survey()?, libraries::require_shared_memory());
    let is_fit = |device: &&Device| !shares_memory || device.is_host();
    if let Some(chosen) = devices.first().filter(|_| offload_bindings::is_first_chosen()) {
        ensure!(
            is_fit(&chosen),
            "the program requires unified shared memory, which OFFLOAD_DEVICE's {chosen:?} lacks"
        );
    }
    let target = |(number, device)| Target {
        number,
        device,
        mappings: Mutex::new(Mappings::new(device, shares_memory)),
        loaded: Mutex::default(),
        generation: AtomicU64::new(0),
        regions: RwLock::default(),
        scratch: Mutex::default(),
    };
    Ok(devices.iter().filter(is_fit).enumerate().map(target).collect())
}

/// The device with a routine's number, or `None` for the host.
pub(crate) fn numbered(number: i64) -> Result<Option<&'static Target>> {
    let all = all()?;
    let is_host = number == DEFAULT || number == all.len() as i64;
    match usize::try_from(number).ok().and_then(|number| all.get(number)) {
        None if !is_host => bail!(
            "there is no device {number}; the devices are {:?}, from 0, and the host itself is {}",
            Vec::from_iter(all.iter().map(|target| target.device)),
            all.len()
        ),
        target => Ok(target),
    }
}

/// The device of a construct, with all the code loaded, or `None` if the host must run it.
#[inline]
pub(crate) fn for_construct(number: i64) -> Result<Option<&'static Target>> {
    if all()?.is_empty() {
        return Ok(None);
    }
    with_code(if number == DEFAULT { libomp::default_device().into() } else { number })
}

/// The same for a routine that needs to know of the variables on a device.
#[inline]
pub(crate) fn with_code(number: i64) -> Result<Option<&'static Target>> {
    let Some(target) = numbered(number)? else { return Ok(None) };
    if target.generation.load(Acquire) != libraries::generation() {
        target.load_new_libraries()?;
    }
    Ok(Some(target))
}

impl Target {
    pub(crate) fn mappings(&self) -> MutexGuard<'_, Mappings> {
        lock(&self.mappings)
    }

    #[cold]
    fn load_new_libraries(&self) -> Result<()> {
        let (mut loaded, generation) = (lock(&self.loaded), libraries::generation());
        for library in libraries::all() {
            if !loaded.contains_key(&library.id) && !library.images.is_empty() {
                loaded.insert(library.id, self.load(library)?);
                ending::come_before_driver(self);
            }
        }
        self.generation.store(generation, Release);
        Ok(())
    }

    fn load(&self, library: Arc<Library>) -> Result<Loaded> {
        let [bytes] = library.images[..] else {
            bail!("the program has device code that was not linked by offload-cc")
        };
        let image = Image::parse(bytes)
            .context("the program's device code is not as offload-cc links it")?;
        // Its constructors may print.
        failure::flush_c_streams();
        // SAFETY: it is the program's own code. `unload` drops its kernels first, and each launch is waited for.
        let program = unsafe { Program::load(self.device.runtime(), bytes) }?;
        let mut mappings = self.mappings();
        for (range, name) in &library.variables {
            // A device has no variable that is `device_type(host)`.
            if !image.table().globals.iter().any(|it| it.name == *name || it.symbol == *name) {
                continue;
            }
            // SAFETY: only its address and its size are used.
            let variable = unsafe { program.global::<u8>(name) }?;
            ensure!(
                variable.len() >= range.len(),
                "`{name}` has {} bytes on the host, and {} on a device",
                range.len(),
                variable.len()
            );
            let address = variable.as_ptr().expose_provenance();
            mappings.add_variable(
                range.clone(),
                address,
                program.is_read_only(name),
                name.ends_with(REFERENCE),
            )?;
        }
        Ok(Loaded { table: image.table().clone(), library, program })
    }

    /// Unloads each library that has any, latest first.
    pub(crate) fn run_destructors(&self) -> Result<()> {
        let has_any = |it: &Loaded| it.table.kernel(KernelTable::DESTRUCTORS).is_some();
        let mut all = libraries::all();
        all.retain(|library| lock(&self.loaded).get(&library.id).is_some_and(has_any));
        all.iter().rev().try_for_each(|library| self.unload(library.id))
    }

    /// Runs a library's destructors, and forgets its code and its variables.
    pub(crate) fn unload(&self, id: usize) -> Result<()> {
        let Some(Loaded { library, program, table }) = lock(&self.loaded).remove(&id) else {
            return Ok(());
        };
        let mut regions = self.regions.write().unwrap_or_else(PoisonError::into_inner);
        library.regions.iter().for_each(|(address, _)| _ = regions.remove(address));
        drop(regions);
        library
            .variables
            .iter()
            .for_each(|(range, _)| self.mappings().remove_variable(range.start));
        if table.kernel(KernelTable::DESTRUCTORS).is_none() {
            return Ok(());
        }
        failure::flush_c_streams();
        drop(program);
        self.device.note_use();
        Ok(self.device.trim()?)
    }

    #[inline]
    pub(crate) fn region(&self, address: usize) -> Result<Arc<Region>> {
        let known =
            self.regions.read().unwrap_or_else(PoisonError::into_inner).get(&address).cloned();
        known.map_or_else(|| self.find_region(address), Ok)
    }

    #[cold]
    fn find_region(&self, address: usize) -> Result<Arc<Region>> {
        let loaded = lock(&self.loaded);
        let found = loaded.values().find_map(|loaded| {
            let (_, entry) = loaded.library.regions.iter().find(|it| it.0 == address)?;
            let mut kernels = loaded.table.kernels.iter();
            Some((
                loaded,
                kernels.find(|it| it.region.as_ref().is_some_and(|it| it.entry == *entry))?,
            ))
        });
        let (Loaded { program, table, .. }, info) = found
            .context("the region has no device code; compile and link its file with offload-cc")?;
        let region = Arc::new(Region::new(program.kernel(&info.name)?, info, table));
        self.regions
            .write()
            .unwrap_or_else(PoisonError::into_inner)
            .insert(address, region.clone());
        Ok(region)
    }
}
