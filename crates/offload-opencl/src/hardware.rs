//! What a device says that it can do, and how far that is believed.

use std::sync::Arc;

use offload_core::abi::spirv::{self, Need};
use offload_core::{DeviceInfo, DeviceKind, Error, ErrorKind, Result};
use offload_sys::opencl::{self as cl, Addressing};

use crate::NAME;
use crate::driver::{Ask, Driver, Properties, properties};

/// The local memory that is left out of a device's limit, for what a module needs beyond its kernel's own.
pub(crate) const RESERVED_SHARED_BYTES: usize = 1024;

const INTEL: u32 = 0x8086;
/// The name of PoCL's platform.
const POCL: &str = "Portable Computing Language";
/// The version of our own modules.
const OWN_SPIRV: (u32, u32) = (1, 3);

/// A device that can run our kernels.
pub(crate) struct Hardware {
    pub(crate) driver: Arc<Driver>,
    pub(crate) platform: cl::Platform,
    pub(crate) device: cl::Device,
    /// Its ordinal and its unique id are not final.
    pub(crate) info: DeviceInfo,
    pub(crate) uuid: Option<u128>,
    /// Without this, memory is SVM.
    pub(crate) usm: Option<cl::Usm>,
    pub(crate) transfers: cl::Transfers,
    /// The latest version that it takes.
    pub(crate) spirv: (u32, u32),
    pub(crate) argument_bytes: usize,
    /// The largest allocation that it takes as it comes.
    pub(crate) allocation_bytes: u64,
    /// Whether kernels can use any memory of the host.
    pub(crate) has_system_memory: bool,
    pub(crate) family: Family,
    met: Vec<Need>,
}

/// The drivers of which more is known than they say.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Family {
    IntelGpu,
    IntelCpu,
    Pocl,
    Other,
}

impl Hardware {
    /// The error says why the device cannot be used.
    ///
    /// # Safety
    ///
    /// The driver must have listed `device` as one of `platform`, which has that name.
    pub(crate) unsafe fn examine(
        driver: &Arc<Driver>,
        (platform, platform_name): (cl::Platform, &str),
        device: cl::Device,
    ) -> Result<Self> {
        // SAFETY: a device that is listed lasts as long as the process.
        let facts = unsafe { properties(driver.api.device_info, device) };
        let (kind, spirv) = check_basics(&facts)?;
        let extensions = facts.text(cl::DEVICE_EXTENSIONS)?;
        let has = |name: &str| extensions.split(' ').any(|listed| listed == name);
        let family = match (facts.get(cl::DEVICE_VENDOR_ID)?, kind) {
            _ if platform_name == POCL => Family::Pocl,
            _ if !platform_name.starts_with("Intel") => Family::Other,
            (INTEL, DeviceKind::Gpu) => Family::IntelGpu,
            (INTEL, _) => Family::IntelCpu,
            _ => Family::Other,
        };
        let mut info = describe(&facts, kind, &has)?;
        let version = facts.text(cl::DRIVER_VERSION)?;
        info.driver_version = Some(format!("{platform_name} {version}"));

        let has_usm = has("cl_intel_unified_shared_memory")
            && facts.get::<u64>(cl::DEVICE_DEVICE_MEM_CAPABILITIES_INTEL).is_ok_and(|it| it != 0);
        let symbols = driver.extensions(platform);
        // SAFETY: a platform gives each extension's function with its signature.
        let usm = has_usm.then(|| unsafe {
            cl::Usm::load(&symbols).ok().zip(cl::Transfers::load(Addressing::Usm, &symbols).ok())
        });
        let (usm, transfers) = usm.flatten().unzip();
        let has_system_memory = describe_memory(&facts, usm.is_some(), family, &mut info)?;

        let uuid = has("cl_khr_device_uuid").then(|| facts.list::<u8>(cl::DEVICE_UUID_KHR).ok());
        let uuid = uuid.flatten().and_then(|bytes| bytes.try_into().ok()).map(u128::from_be_bytes);
        Ok(Self {
            driver: driver.clone(),
            platform,
            device,
            info,
            uuid: uuid.filter(|&uuid| uuid != 0),
            usm,
            transfers: transfers.unwrap_or_else(|| driver.svm.clone()),
            spirv,
            argument_bytes: facts.get(cl::DEVICE_MAX_PARAMETER_SIZE)?,
            allocation_bytes: facts.get(cl::DEVICE_MAX_MEM_ALLOC_SIZE)?,
            has_system_memory,
            family,
            met: needs_met(&facts, kind, family, &has)?,
        })
    }

    pub(crate) fn meets(&self, need: Need) -> bool {
        self.met.contains(&need)
    }
}

fn unusable<T>(reason: impl Into<String>) -> Result<T> {
    Err(Error::new(ErrorKind::Unavailable, reason))
}

/// Checks for what every module needs. Gives the sort of device, and its latest version of SPIR-V.
fn check_basics(facts: &Properties<impl Ask>) -> Result<(DeviceKind, (u32, u32))> {
    let kind = match facts.get::<u64>(cl::DEVICE_TYPE)? {
        bits if bits & cl::DEVICE_TYPE_GPU != 0 => DeviceKind::Gpu,
        bits if bits & cl::DEVICE_TYPE_CPU != 0 => DeviceKind::Cpu,
        _ => return unusable("it is neither a GPU nor a CPU"),
    };
    if facts.get::<u32>(cl::DEVICE_AVAILABLE)? == 0 {
        return unusable("its driver says that it is not available");
    }
    // Before OpenCL 2.1 there is no such property.
    let languages = facts.text(cl::DEVICE_IL_VERSION).unwrap_or_default();
    let versions = languages.split(' ').filter_map(|name| version(name.strip_prefix("SPIR-V_")?));
    let spirv = match versions.max() {
        None => return unusable("it takes no SPIR-V"),
        Some((major, minor)) if (major, minor) < OWN_SPIRV => {
            return unusable(format!(
                "it takes SPIR-V up to {major}.{minor}, and kernels need 1.3"
            ));
        }
        Some(latest) => latest,
    };
    let opencl = facts.text(cl::DEVICE_VERSION)?;
    if opencl.split(' ').nth(1).and_then(version).is_none_or(|(major, _)| major < 3) {
        return unusable(format!("it has {opencl:?}, and kernels need OpenCL 3.0"));
    }
    if facts.get::<u32>(cl::DEVICE_ADDRESS_BITS)? != 64 {
        return unusable("its addresses do not have 64 bits");
    }
    if facts.get::<u32>(cl::DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT)? == 0 {
        return unusable("it has no generic address space");
    }
    Ok((kind, spirv))
}

fn version(text: &str) -> Option<(u32, u32)> {
    let (major, minor) = text.split_once('.')?;
    major.parse().ok().zip(minor.parse().ok())
}

fn describe(
    facts: &Properties<impl Ask>,
    kind: DeviceKind,
    has: &impl Fn(&str) -> bool,
) -> Result<DeviceInfo> {
    let mut info = DeviceInfo::new(NAME, 0, kind);
    (info.name, info.arch) = (facts.text(cl::DEVICE_NAME)?, spirv::ARCH.into());
    info.vendor = match facts.get(cl::DEVICE_VENDOR_ID)? {
        INTEL => "Intel".into(),
        0x1002 | 0x1022 => "AMD".into(),
        0x10de => "NVIDIA".into(),
        0x13b5 => "Arm".into(),
        _ => facts.text(cl::DEVICE_VENDOR)?,
    };
    if has("cl_khr_pci_bus_info")
        && let Ok(&[domain, bus, device, function]) =
            facts.list::<u32>(cl::DEVICE_PCI_BUS_INFO_KHR).as_deref()
    {
        info.pci_address = Some(format!("{domain:04x}:{bus:02x}:{device:02x}.{function:x}"));
    }
    info.has_f64 = has("cl_khr_fp64");
    info.memory_bytes = facts.get(cl::DEVICE_GLOBAL_MEM_SIZE)?;
    (info.lanes, info.clock_mhz) = (spirv::LANES, Some(facts.get(cl::DEVICE_MAX_CLOCK_FREQUENCY)?));
    info.compute_units = facts.get::<u32>(cl::DEVICE_MAX_COMPUTE_UNITS)?.max(1);
    if kind == DeviceKind::Cpu {
        info.vector_bytes = Some(4 * facts.get::<u32>(cl::DEVICE_NATIVE_VECTOR_WIDTH_INT)?);
    } else if has("cl_intel_device_attribute_query") {
        // Intel counts execution units, and a block runs on a sub-slice of several.
        let units = facts.get::<u32>(cl::DEVICE_NUM_EUS_PER_SUB_SLICE_INTEL).unwrap_or(1);
        info.compute_units = info.compute_units.div_ceil(units.max(1));
    }

    let limits = &mut info.limits;
    let at_most = |limit: u32, theirs: usize| limit.min(u32::try_from(theirs).unwrap_or(limit));
    for (limit, theirs) in limits.block.iter_mut().zip(facts.list(cl::DEVICE_MAX_WORK_ITEM_SIZES)?)
    {
        *limit = at_most(*limit, theirs);
    }
    // A flat module has all of a block along x.
    limits.block_threads = at_most(limits.block[0], facts.get(cl::DEVICE_MAX_WORK_GROUP_SIZE)?);
    // OpenCL states no limit, and drivers count work-groups in 32 bits.
    (limits.grid, limits.grid_blocks) = ([i32::MAX as u32; 3], i32::MAX as u64);
    let local_bytes = facts.get::<u64>(cl::DEVICE_LOCAL_MEM_SIZE)?.min(u32::MAX.into()) as usize;
    limits.shared_bytes = local_bytes.saturating_sub(RESERVED_SHARED_BYTES);
    (info.features.timed_events, info.features.initialised_memory) = (true, true);
    Ok(info)
}

/// The host's memory is offered only where a kernel's atomics work in it. Tells whether they do in all of it.
fn describe_memory(
    facts: &Properties<impl Ask>,
    has_usm: bool,
    family: Family,
    info: &mut DeviceInfo,
) -> Result<bool> {
    let has = |name, bits: u64| facts.get::<u64>(name).is_ok_and(|theirs| theirs & bits == bits);
    let features = &mut info.features;
    let has_system_svm = has(cl::DEVICE_SVM_CAPABILITIES, cl::DEVICE_SVM_FINE_GRAIN_SYSTEM);
    let has_system_memory = if has_usm {
        let atomic =
            cl::UNIFIED_SHARED_MEMORY_ACCESS_INTEL | cl::UNIFIED_SHARED_MEMORY_ATOMIC_ACCESS_INTEL;
        // Without this, a GPU's driver takes all managed memory from the host at every launch.
        let concurrent = match info.kind {
            DeviceKind::Gpu => cl::UNIFIED_SHARED_MEMORY_CONCURRENT_ACCESS_INTEL,
            _ => 0,
        };
        features.pinned_memory = has(cl::DEVICE_HOST_MEM_CAPABILITIES_INTEL, atomic);
        features.managed_memory =
            has(cl::DEVICE_SINGLE_DEVICE_SHARED_MEM_CAPABILITIES_INTEL, atomic | concurrent);
        // PoCL's calls for USM take all that those for SVM do.
        has(cl::DEVICE_SHARED_SYSTEM_MEM_CAPABILITIES_INTEL, atomic)
            || (family == Family::Pocl && has_system_svm)
    } else if has(cl::DEVICE_SVM_CAPABILITIES, cl::DEVICE_SVM_COARSE_GRAIN_BUFFER) {
        let is_fine = has(cl::DEVICE_SVM_CAPABILITIES, cl::DEVICE_SVM_FINE_GRAIN_BUFFER);
        (features.pinned_memory, features.managed_memory) = (is_fine, is_fine);
        has_system_svm
    } else {
        return unusable("it has neither unified shared memory nor shared virtual memory");
    };
    features.host_atomics = features.managed_memory;
    Ok(has_system_memory)
}

fn needs_met(
    facts: &Properties<impl Ask>,
    kind: DeviceKind,
    family: Family,
    has: &impl Fn(&str) -> bool,
) -> Result<Vec<Need>> {
    // Intel's compilers always fuse and divide exactly when asked, which not all their devices claim.
    let singles = match family {
        Family::IntelGpu | Family::IntelCpu => cl::FP_DENORM,
        _ => cl::FP_DENORM | cl::FP_FMA | cl::FP_CORRECTLY_ROUNDED_DIVIDE_SQRT,
    };
    let has_singles = facts.get::<u64>(cl::DEVICE_SINGLE_FP_CONFIG)? & singles == singles;
    let atomics = ["cl_khr_int64_base_atomics", "cl_khr_int64_extended_atomics"];
    let sub_groups = [
        "cl_intel_required_subgroup_size",
        "cl_khr_subgroup_ballot",
        "cl_khr_subgroup_shuffle",
        "cl_khr_subgroup_non_uniform_vote",
    ];
    // PoCL's ballots and shuffles give zeros in a divergent branch.
    let has_lanes = family != Family::Pocl
        && sub_groups.into_iter().all(has)
        && facts
            .list(cl::DEVICE_SUB_GROUP_SIZES_INTEL)
            .is_ok_and(|sizes| sizes.contains(&(spirv::LANES as usize)));
    // PoCL claims this too, and runs a block's groups in turn.
    let are_independent = kind == DeviceKind::Gpu
        && facts
            .get::<u32>(cl::DEVICE_SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS)
            .is_ok_and(|it| it != 0);
    let all = [
        (Need::Singles, has_singles),
        (Need::Doubles, has("cl_khr_fp64")),
        (Need::WideAtomics, atomics.into_iter().all(has)),
        (Need::Lanes, has_lanes),
        (Need::IndependentGroups, are_independent),
    ];
    Ok(all.into_iter().filter_map(|(need, is_met)| is_met.then_some(need)).collect())
}
