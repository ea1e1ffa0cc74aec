//! The source means the same in a kernel as on the host, whatever the flags and the profile.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::sandbox::{Sandbox, succeeds, target_dir};
use crate::sources::{answering, printing};

/// Runs `flagged::answer` from the image that its argument names.
const RUNNER: &str = "fn main() -> offload::Result<()> {
    let image = std::fs::read(std::env::args_os().nth(1).unwrap()).unwrap();
    let device = offload::Device::best()?;
    let program = unsafe { offload::Program::load(&device, &image) }?;
    let answer = unsafe { program.bind::<(offload::Out<u32>,)>(\"flagged::answer\") }?;
    let queue = device.queue()?;
    let mut out = queue.zeroed::<u32>(1)?;
    queue.launch(&answer, offload::Grid::new(1, 1), (&mut out,))?;
    print!(\"{}\", queue.download(&out)?[0]);
    Ok(())
}";

/// A library that is built with flags, and a program that runs its image. The runtime is only in
/// the program, so that it is not built again for each set of flags.
struct Flagged(Sandbox);

struct Built {
    image: PathBuf,
    stderr: String,
}

impl Flagged {
    fn new(name: &str, dependencies: &str, library: &str) -> Self {
        let sandbox = Sandbox::new(name);
        sandbox.program("runner", "", "", RUNNER);
        fs::remove_file(sandbox.path("runner/build.rs")).unwrap();
        sandbox.package("flagged", dependencies, library);
        sandbox.edit("flagged/Cargo.toml", "\noffload = ", "\n# offload = ");
        sandbox.lock("flagged");
        Self(sandbox)
    }

    /// With `--target`, the flags do not reach the build script's dependencies.
    fn build(&self, flags: &str, targets: &str) -> Built {
        let mut cargo = self.0.cargo("flagged", "build --target host-tuple --message-format=json");
        let encoded =
            if flags.starts_with('@') { flags.into() } else { flags.replace(' ', "\x1f") };
        let output =
            succeeds(cargo.env("CARGO_ENCODED_RUSTFLAGS", encoded).env("OFFLOAD_TARGETS", targets));
        let messages = output.stdout.lines().map(|line| serde_json::from_str(line).unwrap());
        let mut scripts = messages.filter(|it: &Value| it["reason"] == "build-script-executed");
        let script = scripts.find(|it| it["env"].to_string().contains("OFFLOAD_BUILD")).unwrap();
        let image = Path::new(script["out_dir"].as_str().unwrap()).join("offload/image.bin");
        Built { image, stderr: output.stderr }
    }

    fn answer(&self, built: &Built) -> String {
        succeeds(self.0.cargo("runner", "run").arg(&built.image)).stdout
    }
}

/// Writes flags to a file, and gives the flag that stands for them.
fn in_file(name: &str, flags: &str) -> String {
    let file = target_dir().with_file_name(format!("{name}.flags"));
    fs::write(&file, flags.replace(' ', "\n")).unwrap();
    format!("@{}", file.display())
}

#[cfg(target_arch = "x86_64")]
mod x86 {
    use super::*;
    use crate::sandbox::assert_mentions;

    /// More than the processor that runs the tests need have.
    const FLAGS: &str = "-C target-cpu=x86-64-v4 -Ctarget-feature=+aes";

    #[test]
    #[ignore = "slow; run by `cargo xtask install-checks`"]
    fn target_features_are_the_hosts() {
        let value = "cfg!(target_feature = \"aes\") as u32 + 10 * demanding::IS_WIDE as u32";
        let dependency = "demanding = { path = \"../demanding\" }";
        let flagged = Flagged::new("features", dependency, &answering(value));
        let demanding = "#[cfg(not(target_feature = \"aes\"))] compile_error!(\"needs AES\");
            pub const IS_WIDE: bool = cfg!(target_feature = \"avx512f\");
            pub fn clear() { unsafe { std::arch::asm!(\"/* {} */\", out(zmm_reg) _) } }";
        flagged.0.plain_package("demanding", "", demanding);
        assert_eq!(flagged.answer(&flagged.build(FLAGS, "x86-64")), "11");
    }

    #[test]
    #[ignore = "slow; run by `cargo xtask install-checks`"]
    fn each_targets_code_is_the_same_whatever_the_hosts_processor() {
        let library = "use offload_kernel::prelude::*;
            fn halve(x: f32, times: u32) -> f32 { if times == 0 { x } else { halve(x, times - 1) / 2.0 } }
            #[kernel]
            pub fn answer(x: &[f32], sums: &[Slot<f32>]) {
                let x = x[thread::global_index().x];
                let own = halve(x.mul_add(x, 1.0).floor().exp(), x.to_bits().count_ones());
                kprintln!(\"{}\", sums[0].fetch_add(block::reduce(own, f32::max)));
            }";
        let flagged = Flagged::new("processor", "", library);
        let image = |flags| {
            // An image has a digest of its directory, which other `RUSTFLAGS` would change.
            let file = in_file("processor", flags);
            flagged.0.write("flagged/src/lib.rs", library);
            fs::read(flagged.build(&file, "x86-64,checked,cuda,gfx942").image).unwrap()
        };
        assert!(image(FLAGS) == image(""));
    }

    #[test]
    #[ignore = "slow; run by `cargo xtask install-checks`"]
    fn a_kernel_that_the_features_lead_to_intrinsics_takes_its_portable_code() {
        let value = "#[cfg(target_feature = \"aes\")]
            return unsafe {
                use std::arch::x86_64::*;
                let block = _mm_set1_epi32(thread::index().x as i32);
                _mm_cvtsi128_si32(_mm_aesenc_si128(block, block)) as u32
            };
            #[cfg(not(target_feature = \"aes\"))]
            7";
        let flagged = Flagged::new("portable", "", &answering(value));
        let built = flagged.build(FLAGS, "x86-64");
        assert_eq!(flagged.answer(&built), "7");
        assert_mentions(&built.stderr, &["`cfg(target_feature)`", "llvm.x86.aesni"]);
    }
}

#[test]
#[ignore = "slow; run by `cargo xtask install-checks`"]
fn flags_that_override_the_profile_are_followed_from_a_file_too() {
    let value = "cfg!(debug_assertions) as u32 + 10 * cfg!(from_file) as u32";
    let flagged = Flagged::new("assertions", "", &answering(value));
    let flags = in_file("assertions", "--cfg from_file -Copt-level=1");
    assert_eq!(flagged.answer(&flagged.build(&flags, "host")), "10");
}

#[test]
#[ignore = "slow; run by `cargo xtask install-checks`"]
fn scripts_and_macros_see_the_hosts_profile_and_variables() {
    let sandbox = Sandbox::new("profile");
    let library = "pub const SEEN: &str = env!(\"SEEN\");
        pub const LEAKED: bool = option_env!(\"TARGET\").is_some();
        pub const DEBUG: &str = env!(\"DEBUG\");";
    sandbox.plain_package("helper", "", library);
    let script = "fn main() {
        let seen = [\"PROFILE\", \"OPT_LEVEL\", \"DEBUG\", \"CARGO_CFG_DEBUG_ASSERTIONS\"];
        println!(\"cargo::rustc-env=SEEN={:?}\", seen.map(std::env::var));
    }";
    sandbox.write("helper/build.rs", script);
    let value = "const { digest(helper::SEEN) ^ digest(helper::DEBUG) ^ helper::LEAKED as u32 }";
    let digest = "const fn digest(text: &str) -> u32 {
        let (mut bytes, mut digest) = (text.as_bytes(), 0u32);
        while let [byte, rest @ ..] = bytes {
            (bytes, digest) = (rest, digest.wrapping_mul(31).wrapping_add(*byte as u32));
        }
        digest
    }";
    let more = "helper = { path = \"../helper\" }
        [profile.dev.package]
        helper.opt-level = 1
        profile.opt-level = 1";
    let both = "println!(\"{}\", profile::value()); Ok(())";
    let main = printing(&["profile"]).replace("Ok(())", both);
    sandbox.program("profile", more, &(answering(value) + digest), &main);
    let printed = succeeds(sandbox.cargo("profile", "run").env("DEBUG", "mine")).stdout;
    let (kernel, host) = printed.split_once('\n').unwrap();
    assert_eq!(kernel, host.trim_end());
}
