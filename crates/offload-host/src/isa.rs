//! What this processor is, and which host entries it can run.

use std::fs::{self, File};
use std::io::{BufRead, BufReader};

/// The instruction sets that this processor runs, best first, as images name them.
#[cfg(target_arch = "x86_64")]
pub(crate) fn supported() -> &'static [&'static str] {
    use std::arch::x86_64::__cpuid;

    macro_rules! has {
        ($($feature:tt)*) => { $(is_x86_feature_detected!($feature))&&* };
    }
    const LEVELS: [&str; 3] = ["x86-64-v4", "x86-64-v3", "x86-64"];

    // The standard library has no name for LAHF and SAHF in 64-bit mode.
    let lahf = __cpuid(0x8000_0001).ecx & 1 != 0;
    let v2 = lahf && has!("cmpxchg16b" "popcnt" "sse3" "sse4.1" "sse4.2" "ssse3");
    let v3 = v2 && has!("avx" "avx2" "bmi1" "bmi2" "f16c" "fma" "lzcnt" "movbe" "xsave");
    let v4 = v3 && has!("avx512f" "avx512bw" "avx512cd" "avx512dq" "avx512vl");
    &LEVELS[usize::from(!v4) + usize::from(!v3)..]
}

/// The instruction sets that this processor runs, best first, as images name them.
#[cfg(not(target_arch = "x86_64"))]
pub(crate) fn supported() -> &'static [&'static str] {
    if cfg!(target_arch = "aarch64") { &["armv8-a"] } else { &[] }
}

/// The processor's model, where the kernel gives one.
pub(crate) fn processor_name() -> String {
    cpuinfo("model name").unwrap_or_else(|| format!("{} CPU", std::env::consts::ARCH))
}

/// The processor's maker, where the kernel gives one.
pub(crate) fn processor_vendor() -> String {
    let id = cpuinfo("vendor_id").or_else(|| cpuinfo("CPU implementer"));
    match id.as_deref().unwrap_or("unknown") {
        "GenuineIntel" => "Intel",
        "AuthenticAMD" => "AMD",
        "0x41" => "Arm",
        other => other,
    }
    .into()
}

/// The processor's highest clock, or in a virtual machine the only one that the kernel gives.
pub(crate) fn clock_mhz() -> Option<u32> {
    let highest = fs::read_to_string("/sys/devices/system/cpu/cpu0/cpufreq/cpuinfo_max_freq");
    let highest = highest.ok().and_then(|khz| khz.trim().parse::<u32>().ok());
    highest.map(|khz| khz / 1000).or_else(|| cpuinfo("cpu MHz")?.split('.').next()?.parse().ok())
}

/// The size of the vector registers that code for an instruction set uses.
pub(crate) fn vector_bytes(isa: &str) -> u32 {
    match isa {
        "x86-64-v4" => 64,
        "x86-64-v3" => 32,
        _ => 16,
    }
}

fn cpuinfo(wanted: &str) -> Option<String> {
    let lines = BufReader::new(File::open("/proc/cpuinfo").ok()?).lines();
    lines.map_while(Result::ok).find_map(|line| {
        let (key, value) = line.split_once(':')?;
        (key.trim() == wanted).then(|| value.trim().into())
    })
}
