//! The same kernels on other devices, and through other tools.

use std::collections::BTreeSet;
use std::path::Path;
use std::process::Command;
use std::{env, fs};

use offload::{Device, FindingKind, Grid, Program};
use offload_core::image::{AMDGPU_TRIPLE, Image, NVPTX_TRIPLE};
use offload_foreign::Package;
use offload_stand_in::Driver;

use crate::{FILES, IMAGES_VARIABLE, image, line_of, source};

/// Is set where a stand-in driver must be told of each image.
pub(crate) const STAND_IN_VARIABLE: &str = "OFFLOAD_TEST_C_STAND_IN";

fn output_of(command: &mut Command) -> String {
    let output = command.output().unwrap_or_else(|why| panic!("{command:?}: {why}"));
    let printed = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    assert!(output.status.success(), "{command:?}: {}\n{printed}", output.status);
    printed
}

/// Runs the tests under `runs` in another process of this program.
fn run_again(command: &mut Command) {
    let images = tempfile::tempdir().unwrap();
    FILES.iter().for_each(|file| fs::write(images.path().join(file), image(file)).unwrap());
    let printed =
        output_of(command.env(IMAGES_VARIABLE, images.path()).args(["--ignored", "runs::"]));
    assert!(!printed.contains(" 0 passed"), "{printed}");
}

fn run_again_on(device: &str, variable: &str, value: &str) {
    let mut command = Command::new(env::current_exe().unwrap());
    run_again(command.env("OFFLOAD_DEVICE", device).env(variable, value));
}

#[test]
#[ignore = "needs clang"]
#[cfg(target_arch = "x86_64")]
fn with_lesser_instruction_sets() {
    let has_v3 = is_x86_feature_detected!("avx2") && is_x86_feature_detected!("fma");
    for isa in ["x86-64"].into_iter().chain(has_v3.then_some("x86-64-v3")) {
        run_again_on("host", "OFFLOAD_HOST_ISA", isa);
    }
}

#[test]
#[ignore = "needs clang"]
fn on_the_checked_device() {
    for lanes in ["32", "64"] {
        run_again_on("checked", "OFFLOAD_CHECKED_LANES", lanes);
    }
}

#[test]
#[ignore = "needs clang"]
fn on_the_stand_in_drivers() {
    for driver in [Driver::CUDA_13, Driver::CUDA_CHECKED, Driver::HIP_7] {
        let installed = driver.install();
        run_again(installed.command().env(STAND_IN_VARIABLE, "1"));
    }
}

#[test]
#[ignore = "needs clang"]
fn the_checked_device_finds_a_race_at_its_lines() {
    let device = Device::checked(32).unwrap();
    let program = unsafe { Program::load(&device, image("blocks.c")) }.unwrap();
    let (racy, queue) = (unsafe { program.bind::<(*mut u32,)>("racy") }, device.queue().unwrap());
    let mut out = queue.zeroed::<u32>(1).unwrap();
    queue.launch(&racy.unwrap(), Grid::new(1, 64), (&mut out,)).unwrap();

    let error = queue.sync().unwrap_err();
    let race = error.finding().unwrap();
    assert_eq!(
        (race.kind, race.variable.as_deref(), race.element),
        (FindingKind::DataRace, Some("tile"), Some(4))
    );
    let mut places =
        [&race.thread, race.other.as_ref().unwrap()].map(|at| (&*at.file, at.line, at.index[0]));
    places.sort();
    let line = |comment| line_of("blocks.c", comment);
    assert_eq!(
        places,
        [("kernels/blocks.c", line("writes"), 4), ("kernels/blocks.c", line("reads"), 5)]
    );
    assert!(race.report.contains("*out = tile[4];"), "{race}");
}

/// The driver places each parameter by what the code says, and must find C's struct.
fn assert_parameters_match(code: &[u8], image: &Image<'_>) {
    let package = Package::open(code).unwrap();
    let module = package.modules().unwrap().pop().unwrap();
    let described = module.check().unwrap().kernels;
    assert_eq!(described.len(), image.table().kernels.len());
    for kernel in &image.table().kernels {
        let places = described[&kernel.symbol].as_ref().unwrap();
        let sizes = kernel.fields().map(|field| field.size).chain([8; 4]);
        assert_eq!(Vec::from_iter(places.iter().map(|it| it.len())), Vec::from_iter(sizes));
        let mut fields = kernel.fields().zip(places);
        assert!(fields.all(|(field, place)| field.offset == place.start), "{kernel:?}: {places:?}");
    }
}

#[test]
#[ignore = "needs clang and ptxas"]
fn gpu_code_assembles_and_matches_the_table() {
    let directory = tempfile::tempdir().unwrap();
    let (ptx, cubin) = (directory.path().join("in.ptx"), directory.path().join("out.cubin"));
    for file in FILES {
        let image = Image::parse(image(file)).unwrap();
        let of = |triple| image.entries().iter().filter(move |entry| entry.triple == triple);
        assert_eq!([of(NVPTX_TRIPLE).count(), of(AMDGPU_TRIPLE).count()], [1, 2]);
        for entry in of(NVPTX_TRIPLE).chain(of(AMDGPU_TRIPLE)) {
            assert_parameters_match(entry.code, &image);
        }
        fs::write(&ptx, of(NVPTX_TRIPLE).next().unwrap().code).unwrap();
        output_of(
            Command::new("ptxas").args(["--gpu-name=sm_90", "-O0", "-o"]).args([&cubin, &ptx]),
        );
    }
}

fn clang_22() -> Command {
    Command::new(env::var_os("OFFLOAD_CLANG").unwrap_or("clang-22".into()))
}

#[test]
#[ignore = "needs clang 22"]
fn our_header_has_every_name_of_that_of_clang() {
    let mut command = clang_22();
    command.args(["--target=nvptx64-nvidia-cuda", "-nostdlibinc", "-include", "gpuintrin.h"]);
    let theirs = output_of(command.args(["-E", "-dD", "-xc", "/dev/null"]));
    let words = theirs.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
    let is_name = |word: &&str| word.to_lowercase().starts_with("__gpu_") && !word.ends_with('_');
    let names = BTreeSet::from_iter(words.filter(is_name));
    assert!(names.len() > 50, "{names:?}");

    let uses = names.iter().map(|it| format!("#ifndef {it}\n(void)sizeof(&{it});\n#endif\n"));
    let text = format!(
        "#include <gpuintrin.h>\n__gpu_kernel void k(void) {{\n{}}}",
        String::from_iter(uses)
    );
    let file = tempfile::Builder::new().suffix(".c").tempfile().unwrap();
    fs::write(&file, text).unwrap();
    crate::builder(&file).targets("checked").compile().unwrap();
}

#[test]
#[ignore = "needs clang 22"]
fn the_kernels_compile_with_the_header_of_clang() {
    // Ours come last, for what a GPU's C library would bring.
    let ours = Path::new("../../crates/offload-compiler/src/front_ends/c/include");
    let directory = tempfile::tempdir().unwrap();
    fs::write(directory.path().join("cmath"), "#include <math.h>\n").unwrap();
    for (target, convention) in [
        ("--target=nvptx64-nvidia-cuda -march=sm_70 --cuda-feature=+ptx63", "ptx_kernel"),
        ("--target=amdgcn-amd-amdhsa -mcpu=gfx942", "amdgpu_kernel"),
    ] {
        for file in FILES {
            let mut command = clang_22();
            command.args(target.split(' ')).args([
                "-nogpulib",
                "-nostdlibinc",
                "-fno-rtti",
                "-D__OFFLOAD__",
            ]);
            command.arg("-idirafter").arg(ours).arg("-idirafter").arg(directory.path());
            let ir = output_of(command.args(["-S", "-emit-llvm", "-o", "-"]).arg(source(file)));
            assert!(ir.contains(convention), "{file} has no kernel of clang's own");
        }
    }
}
