//! The suite in `suite/`, built in each way that a user might build a program.

use std::fs;
use std::path::Path;
use std::process::Command;
use std::sync::LazyLock;

use offload_build::CKernels;
use offload_stand_in::Driver;

use crate::prefix::{Prefix, SHARED, STATIC};
use crate::{LLVM, coverage, in_repository, on_each, output_of};

const STRICT: [&str; 6] = ["-std=c11", "-Wall", "-Wextra", "-Wpedantic", "-Wshadow", "-Werror"];
const OUR_HEADER: &str = "-Iinclude/offload";
const LINK: [&str; 2] = ["-Llib", "-loffload_c"];
/// These tests fill the store of errors, which is the same on every device.
const SKIP_THE_STORE: [&str; 4] = ["--skip", "million", "--skip", "past_the_cap"];

struct Kernels {
    image: Vec<u8>,
    /// What each one's name starts with.
    prefix: &'static str,
}

static IN_RUST: LazyLock<Kernels> = LazyLock::new(|| Kernels {
    image: offload_c_api_tests::nothing().image().into(),
    prefix: "offload_c_api_tests::",
});

static IN_C: LazyLock<Kernels> = LazyLock::new(|| {
    let kernels = CKernels::new(in_repository("tests/c-api/kernels/kernels.c"));
    let kernels = kernels.add_targets("checked").cache_dir(env!("CARGO_TARGET_TMPDIR"));
    Kernels { image: kernels.compile().unwrap_or_else(|it| panic!("{it}")).image, prefix: "" }
});

struct Suite(Prefix);

impl Suite {
    fn build(prefix: Prefix, kernels: &Kernels, flags: &[impl AsRef<str>]) -> Self {
        fs::write(prefix.join("image"), &kernels.image).unwrap();
        let files = fs::read_dir(in_repository("tests/c-api/suite")).unwrap();
        let mut sources = Vec::from_iter(files.map(|file| file.unwrap().path()));
        sources.retain(|path| path.extension().is_some_and(|it| it == "c"));
        sources.sort();
        let mut cc = prefix.command("cc");
        cc.args(STRICT).args(["-g", "-pthread", "-o", "suite", r#"-DIMAGE_PATH="image""#]);
        cc.arg(format!("-DKERNEL_PREFIX={:?}", kernels.prefix));
        output_of(cc.args(sources).args(flags.iter().map(AsRef::as_ref)));
        Self(prefix)
    }

    /// Links it to the shared library.
    fn shared(kernels: &Kernels, flags: &[&str]) -> Self {
        Self::build(Prefix::with(SHARED), kernels, &[flags, &LINK].concat())
    }

    /// The same, with the header in `folder`, which may be older than ours.
    fn with_header(kernels: &Kernels, folder: &Path) -> Self {
        let include = format!("-I{}", folder.display());
        let is_old = !header_in(folder).contains("olMemPrefetch");
        let flags =
            Vec::from_iter([&*include].into_iter().chain(is_old.then_some("-DONLY_LLVM_22")));
        Self::shared(kernels, &flags)
    }

    fn command(&self) -> Command {
        let mut command = self.0.command("./suite");
        // The C library then overwrites memory as it is freed.
        command.env("MALLOC_PERTURB_", "90").env("SUITE_OUTCOMES", "1");
        command
    }

    /// Runs it on the host and on the stand-ins, between which it must cover the API.
    fn run(&self, drivers: &[Driver]) {
        self.cover(&self.0.join("include/offload"), drivers);
    }

    /// The same, for the functions of the header in `folder`.
    fn cover(&self, folder: &Path, drivers: &[Driver]) {
        let on_the_host = output_of(self.command().env("OFFLOAD_DEVICE", "host"));
        let on_drivers = on_each(drivers, || {
            let mut command = self.command();
            command.args(SKIP_THE_STORE);
            command
        });
        coverage::check(&(on_the_host + &on_drivers), &header_in(folder));
    }
}

fn header_in(folder: &Path) -> String {
    fs::read_to_string(folder.join("OffloadAPI.h")).unwrap()
}

#[test]
fn passes_with_rust_kernels() {
    Suite::shared(&IN_RUST, &[OUR_HEADER]).run(&Driver::ALL);
}

#[test]
fn passes_when_compiled_against_each_released_header() {
    for release in fs::read_dir(in_repository("tests/released/include")).unwrap() {
        let suite = Suite::with_header(&IN_RUST, &release.unwrap().path());
        output_of(suite.command().env("OFFLOAD_DEVICE", "host").args(SKIP_THE_STORE));
    }
}

mod on_opencl {
    use super::*;

    #[test]
    #[ignore = "needs an OpenCL driver"]
    fn passes_on_its_device_and_beside_it() {
        let suite = Suite::shared(&IN_RUST, &[OUR_HEADER]);
        for device in ["opencl", "host"] {
            output_of(suite.command().env("OFFLOAD_DEVICE", device).args(SKIP_THE_STORE));
        }
    }
}

#[test]
#[ignore = "needs clang"]
fn passes_with_c_kernels() {
    let suite = Suite::shared(&IN_C, &[OUR_HEADER]);
    suite.run(&Driver::LATEST);
    output_of(suite.command().env("OFFLOAD_DEVICE", "checked").args(SKIP_THE_STORE));
}

#[test]
#[ignore = "needs clang, and LLVM's header from liboffload-22-dev"]
fn passes_when_compiled_against_llvms_header() {
    let folder = Path::new(LLVM).join("include/offload");
    Suite::with_header(&IN_C, &folder).cover(&folder, &Driver::LATEST);
}

#[test]
#[ignore = "needs pkg-config"]
fn passes_when_linked_statically() {
    let prefix = Prefix::with(STATIC);
    let flags = prefix.pkg_config(&["--static", "--cflags", "--libs"]);
    output_of(&mut Suite::build(prefix, &IN_RUST, &flags).command());
}

#[test]
#[ignore = "needs clang and LeakSanitizer"]
fn leaks_nothing() {
    let suite = Suite::shared(&IN_C, &[OUR_HEADER, "-fsanitize=leak"]);
    let command = || {
        let mut command = suite.command();
        // The suite asks for impossible sizes, and a checker keeps memory of its own.
        command.env("LSAN_OPTIONS", "allocator_may_return_null=1").args(["--skip", "memory_flat"]);
        command
    };
    output_of(command().env("OFFLOAD_DEVICE", "host"));
    on_each(&Driver::LATEST, command);
}

#[test]
#[ignore = "needs clang and valgrind"]
fn is_clean_under_valgrind() {
    let suite = Suite::shared(&IN_C, &[OUR_HEADER]);
    let mut valgrind = suite.0.command("valgrind");
    valgrind.args(["--quiet", "--error-exitcode=1", "--fair-sched=yes", "--leak-check=full"]);
    valgrind.args(["--errors-for-leak-kinds=definite", "--show-leak-kinds=definite"]);
    output_of(valgrind.args(["./suite", "--skip", "memory_flat"]).env("OFFLOAD_DEVICE", "host"));
}

#[test]
#[ignore = "needs clang 22"]
fn its_kernels_compile_with_clangs_own_header() {
    for target in ["--target=nvptx64-nvidia-cuda", "--target=amdgcn-amd-amdhsa"] {
        let mut clang = Command::new("clang-22");
        clang.args([target, "-nogpulib", "-ffreestanding", "-Werror", "-S", "-emit-llvm", "-o-"]);
        let ir = output_of(clang.arg(in_repository("tests/c-api/kernels/kernels.c")));
        assert!(ir.contains("_kernel void @weigh("), "{ir}");
    }
}

#[test]
#[ignore = "needs clang"]
fn a_constant_cannot_be_written() {
    let prefix = Prefix::with(SHARED);
    fs::write(prefix.join("primes.c"), "const int PRIMES[] = {2, 3, 5};").unwrap();
    let kernels = CKernels::new(prefix.join("primes.c")).targets("host");
    fs::write(prefix.join("image"), kernels.compile().unwrap().image).unwrap();
    let source = in_repository("tests/c-api/constant.c");
    output_of(prefix.command("cc").args(STRICT).arg(OUR_HEADER).arg(source).args(LINK));
    output_of(prefix.command("./a.out").env("OFFLOAD_DEVICE", "host"));
}
