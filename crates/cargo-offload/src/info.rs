//! `cargo offload info`.

use std::io::Write;

use anyhow::Result;
use offload::{Device, DeviceInfo, DeviceKind, ErrorKind, Features, Platform};
use offload_build::CKernels;
use serde_json::{Value, json};

use crate::rust::Rustc;
use crate::text::{self, columns, join, size};

#[derive(clap::Args)]
pub(crate) struct Options {
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

/// What was found out. Each part has its own error, so that one fault hides nothing else.
struct Machine {
    platforms: Vec<(&'static str, offload::Result<Vec<Device>>)>,
    /// For each platform, the devices of its driver that cannot be used.
    left_out: Vec<Vec<String>>,
    best: offload::Result<Device>,
    rustc: Option<Rustc>,
    /// Why the toolchain cannot build kernels.
    problem: Option<String>,
    /// Why it cannot build those in C.
    c_problem: Option<String>,
}

pub(crate) fn run(options: &Options) -> Result<String> {
    let survey = |it: &Platform| ((it.name(), it.devices()), it.left_out());
    let (platforms, left_out) = Platform::list()?.iter().map(survey).unzip();
    let (problem, rustc) = match Rustc::find() {
        Ok(rustc) => (rustc.toolchain().and_then(|it| Ok(it.check()?)).err(), Some(rustc)),
        Err(error) => (Some(error), None),
    };
    let problem = problem.map(|error| format!("{error:#}"));
    let c_problem = problem.clone().or_else(|| check_c().err().map(|error| format!("{error:#}")));
    let machine = Machine { platforms, left_out, best: Device::best(), rustc, problem, c_problem };
    Ok(if options.json { text::json(&machine.to_json()) } else { machine.to_text() })
}

fn check_c() -> Result<()> {
    let mut file = tempfile::Builder::new().suffix(".c").tempfile()?;
    file.write_all(b"#include <gpuintrin.h>\n__gpu_kernel void nothing(void) {}\n")?;
    CKernels::new(file.path()).targets("cuda").compile()?;
    Ok(())
}

impl Machine {
    fn to_text(&self) -> String {
        let mut sections = Vec::new();
        for device in self.platforms.iter().flat_map(|(_, devices)| devices.iter().flatten()) {
            sections.push(describe(device));
        }
        for ((name, devices), left_out) in self.platforms.iter().zip(&self.left_out) {
            if !left_out.is_empty() {
                sections.push(format!("{name} leaves out\n  {}\n", left_out.join("\n  ")));
            }
            if let Some((why, advice)) = absence(name, devices) {
                let rows = [["why".into(), why], ["what to do".into(), advice.into()]];
                sections.push(format!("{name} is absent\n{}", columns(2, &rows)));
            }
        }
        let best = match &self.best {
            Ok(device) => format!("Programs here run on {}.\n", device.info().id()),
            Err(error) => format!("Programs here find no device: {error}\n"),
        };
        let toolchain = self.rustc.as_ref().map_or("This machine".into(), |rustc| {
            format!("Rust {} ({}, LLVM {})", rustc.release, rustc.host, rustc.llvm)
        });
        sections.push(match (&self.problem, &self.c_problem) {
            (None, None) => format!("{best}{toolchain} can build kernels in Rust and in C.\n"),
            (None, Some(why)) => {
                format!("{best}{toolchain} can build kernels in Rust, but not in C: {why}\n")
            }
            (Some(problem), _) => format!("{best}{toolchain} cannot build kernels: {problem}\n"),
        });
        sections.join("\n")
    }

    fn to_json(&self) -> Value {
        let platforms =
            self.platforms.iter().zip(&self.left_out).map(|((name, devices), left_out)| {
                let absent = absence(name, devices)
                    .map(|(why, advice)| json!({ "why": why, "advice": advice }));
                let devices = devices.iter().flatten();
                let devices = Value::from_iter(devices.map(device_json));
                json!({ "name": name, "devices": devices, "left_out": left_out, "absent": absent })
            });
        let rustc = self.rustc.as_ref();
        json!({
            "platforms": Value::from_iter(platforms),
            "best": self.best.as_ref().ok().map(|device| device.info().id()),
            "toolchain": {
                "rust": rustc.map(|rustc| &rustc.release),
                "host": rustc.map(|rustc| &rustc.host),
                "llvm": rustc.map(|rustc| &rustc.llvm),
                "builds_kernels": self.problem.is_none(),
                "problem": self.problem,
                "builds_c_kernels": self.c_problem.is_none(),
                "c_problem": self.c_problem,
            },
        })
    }
}

/// Why a platform has no devices, and what to do about it.
fn absence(name: &str, devices: &offload::Result<Vec<Device>>) -> Option<(String, &'static str)> {
    let error = match devices {
        Ok(devices) if !devices.is_empty() => return None,
        devices => devices.as_ref().err(),
    };
    let has_driver = error.is_none_or(|error| error.driver().is_some());
    let advice = match name {
        _ if error.is_some_and(|error| error.kind() == ErrorKind::InvalidSetting) => {
            "correct or unset that variable"
        }
        "cuda" if has_driver => {
            "check that `nvidia-smi` lists a GPU, and that CUDA_VISIBLE_DEVICES does not hide it"
        }
        "cuda" => {
            "for an NVIDIA GPU, install a current driver, or set OFFLOAD_CUDA_LIBRARY to its libcuda.so.1; no toolkit is needed"
        }
        "amdgpu" if has_driver => {
            "check that this user may open /dev/kfd, and that HIP_VISIBLE_DEVICES does not hide the GPU"
        }
        "amdgpu" => {
            "for an AMD GPU, install the HIP runtime of ROCm 6 or 7, or set OFFLOAD_HIP_LIBRARY to its libamdhip64.so"
        }
        "opencl" if has_driver => {
            "install an OpenCL 3.0 driver that takes SPIR-V, such as intel-opencl-icd, and check that `clinfo` lists its device"
        }
        "opencl" => {
            "for an Intel GPU, install its OpenCL driver and a loader, or set OFFLOAD_OPENCL_LIBRARY to a libOpenCL.so.1"
        }
        _ => "run with OFFLOAD_TRACE=1 to see the call that fails",
    };
    Some((error.map_or("the driver has no devices".into(), ToString::to_string), advice))
}

fn describe(device: &Device) -> String {
    let (info, limits) = (device.info(), &device.info().limits);
    let features = features(info.features).map(|name| name.replace('_', " "));
    let rows = [
        ("kind", format!("{}, {}", kind(info).to_uppercase(), info.arch)),
        ("vendor", info.vendor.clone()),
        ("unique id", info.unique_id.clone()),
        ("same card as", device.same_as().map(|first| first.info().id()).unwrap_or_default()),
        ("PCI address", info.pci_address.clone().unwrap_or_default()),
        ("driver", info.driver_version.clone().unwrap_or_default()),
        ("memory", size(info.memory_bytes)),
        ("compute units", info.compute_units.to_string()),
        ("clock", info.clock_mhz.map(|mhz| format!("{mhz} MHz")).unwrap_or_default()),
        ("memory clock", info.memory_clock_mhz.map(|mhz| format!("{mhz} MHz")).unwrap_or_default()),
        ("vectors", info.vector_bytes.map(|bytes| format!("{bytes} bytes")).unwrap_or_default()),
        ("lane group", format!("{} threads", info.lanes)),
        (
            "largest block",
            format!("{} threads, within {}", limits.block_threads, join(limits.block, " x ")),
        ),
        ("largest grid", format!("{} blocks", join(limits.grid, " x "))),
        ("shared memory", format!("{} a block", size(limits.shared_bytes as u64))),
        ("features", join(features, ", ")),
        ("lacks", if info.has_f64 { "" } else { "f64" }.into()),
    ];
    let rows = rows.into_iter().filter(|(_, value)| !value.is_empty() && *value != info.id());
    let rows: Vec<_> = rows.map(|(name, value)| [name.into(), value]).collect();
    format!("{}  {}\n{}", info.id(), info.name, columns(2, &rows))
}

fn device_json(device: &Device) -> Value {
    let (info, limits) = (device.info(), &device.info().limits);
    json!({
        "id": info.id(),
        "name": info.name,
        "kind": kind(info),
        "vendor": info.vendor,
        "unique_id": info.unique_id,
        "same_as": device.same_as().map(|first| first.info().id()),
        "pci_address": info.pci_address,
        "arch": info.arch,
        "driver_version": info.driver_version,
        "memory_bytes": info.memory_bytes,
        "compute_units": info.compute_units,
        "lanes": info.lanes,
        "clock_mhz": info.clock_mhz,
        "memory_clock_mhz": info.memory_clock_mhz,
        "vector_bytes": info.vector_bytes,
        "has_f64": info.has_f64,
        "limits": {
            "block_threads": limits.block_threads,
            "block": limits.block,
            "grid_blocks": limits.grid_blocks,
            "grid": limits.grid,
            "axis_threads": limits.axis_threads,
            "shared_bytes": limits.shared_bytes,
        },
        "features": Value::from_iter(features(info.features)),
    })
}

fn kind(info: &DeviceInfo) -> &'static str {
    match info.kind {
        DeviceKind::Cpu => "cpu",
        DeviceKind::Gpu => "gpu",
        _ => "other",
    }
}

fn features(features: Features) -> impl Iterator<Item = &'static str> {
    let all = [
        ("pinned_memory", features.pinned_memory),
        ("managed_memory", features.managed_memory),
        ("host_memory", features.host_memory),
        ("peer_copies", features.peer_copies),
        ("initialised_memory", features.initialised_memory),
        ("driver_graphs", features.driver_graphs),
        ("timed_events", features.timed_events),
        ("host_atomics", features.host_atomics),
    ];
    all.into_iter().filter_map(|(name, is_present)| is_present.then_some(name))
}
