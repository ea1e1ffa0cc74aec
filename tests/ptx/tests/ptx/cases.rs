//! The files of cases under `kernels/`, as each compiler makes PTX of them. `cases.h` has the scheme.

use std::env;
use std::process::Command;

use libloading::Library;
use offload::{Grid, Program};
use offload_core::image::Image;
use offload_test_support::refuses_recursion;

use crate::{compile, devices, inputs, nvcc, output_of, source, tool};

const THREADS: usize = 128;

/// Blocks on the host. The checked device runs a few of them.
const BLOCKS: usize = 128;
const CHECKED_BLOCKS: usize = 4;

/// A file's functions for the host.
struct Expected(Library);

impl Expected {
    fn of(file: &str) -> Self {
        let library = tempfile::NamedTempFile::new().unwrap();
        let headers =
            tool("OFFLOAD_TEST_NVCC_12").with_file_name("../targets/x86_64-linux/include");
        let mut compiler = Command::new("g++");
        compiler.args([
            "-shared",
            "-fPIC",
            "-std=c++17",
            "-frounding-math",
            "-ffp-contract=off",
            "-I",
        ]);
        output_of(
            compiler
                .arg(headers)
                .args(["-x", "c++"])
                .arg(source(file))
                .arg("-o")
                .arg(library.path()),
        );
        Self(unsafe { Library::new(library.path()) }.unwrap())
    }

    /// A case's results, and how far from them a kernel's may be.
    fn results(&self, case: &str, input: &[u64]) -> (Vec<u64>, u64) {
        let block =
            unsafe { self.0.get::<unsafe extern "C" fn(*const u64, *mut u64) -> u64>(case) }
                .unwrap();
        let mut results = vec![0; input.len() / 3];
        let blocks = input.chunks(3 * THREADS).zip(results.chunks_mut(THREADS));
        let allowed = blocks
            .map(|(input, output)| unsafe { block(input.as_ptr(), output.as_mut_ptr()) })
            .max();
        (results, allowed.unwrap())
    }
}

fn run(program: &Program, case: &str, input: &[u64]) -> offload::Result<Vec<u64>> {
    let (queue, kernel) =
        (program.device().queue()?, unsafe { program.bind::<(*const u64, *mut u64)>(case) }?);
    let (blocks, mut output) = (input.len() / 3 / THREADS, queue.zeroed(input.len() / 3)?);
    queue.launch(&kernel, Grid::new(blocks, THREADS), (&queue.upload(input)?, &mut output))?;
    queue.download(&output)
}

/// Runs each case of `file` from each of these modules, which are built for `targets`.
fn check(file: &str, targets: &str, modules: &[(&str, Vec<u8>)]) {
    let (expected, mut faults, mut count) = (Expected::of(file), Vec::new(), 0);
    for (compiler, ptx) in modules {
        let compiled = compile(ptx, |kernels| kernels.targets(targets));
        let image = compiled.unwrap_or_else(|error| panic!("{compiler}: {error}")).image;
        let programs = devices().map(|device| unsafe { Program::load(&device, &image) }.unwrap());
        for kernel in &Image::parse(&image).unwrap().table().kernels {
            let (case, input) = (&*kernel.name, inputs::draw(&kernel.name, BLOCKS * THREADS));
            let (results, allowed) = expected.results(case, &input);
            for (program, blocks) in programs.iter().zip([BLOCKS, CHECKED_BLOCKS, CHECKED_BLOCKS]) {
                let fault = match run(program, case, &input[..3 * blocks * THREADS]) {
                    Err(error) if refuses_recursion(program.device(), &error) => None,
                    Err(error) => Some(error.to_string()),
                    Ok(found) => (0..found.len())
                        .find(|&at| {
                            found[at].cast_signed().abs_diff(results[at].cast_signed()) > allowed
                        })
                        .map(|at| {
                            format!(
                                "{:x?} gives {:x}, not {:x}",
                                &input[3 * at..][..3],
                                found[at],
                                results[at]
                            )
                        }),
                };
                faults.extend(fault.map(|fault| {
                    format!("{compiler}, {case}, {}: {fault}", program.device().info().id())
                }));
            }
            count += 1;
        }
    }
    assert!(faults.is_empty() && count >= 5 * modules.len(), "of {count}:\n{}", faults.join("\n"));
}

/// The first device's code, or the instruction set that `OFFLOAD_HOST_ISA` names, and then `more`.
pub(crate) fn host_and(more: &str) -> String {
    let stated = env::var("OFFLOAD_HOST_ISA");
    format!("{},{more}", stated.unwrap_or_else(|_| devices()[0].info().arch.clone()))
}

fn check_from_nvcc(file: &str) {
    check(file, &host_and("checked,gfx942"), &[("nvcc 12", nvcc(12, file, &[]))]);
    check(file, &host_and("checked"), &[("nvcc 13", nvcc(13, file, &["-lineinfo"]))]);
}

#[test]
#[ignore = "needs nvcc"]
fn cudas_maths_functions_keep_their_stated_errors() {
    check_from_nvcc("maths.cu");
}

#[test]
#[ignore = "needs nvcc"]
fn floats_of_every_width_round_as_their_modes_say() {
    check_from_nvcc("floats.cu");
}

#[test]
#[ignore = "needs nvcc"]
fn integers_and_bits_match_their_models() {
    check_from_nvcc("integers.cu");
}

#[test]
#[ignore = "needs nvcc"]
fn cub_cooperative_groups_and_atomics_match_their_models() {
    check_from_nvcc("groups.cu");
}

#[test]
#[ignore = "needs nvcc"]
fn the_habits_of_cuda_code_work_with_and_without_optimisation() {
    let (file, mut modules) = ("habits.cu", Vec::new());
    for (name, major, flags) in
        [("nvcc 12", 12, &["-arch=sm_80"][..]), ("nvcc 13", 13, &[]), ("nvcc 13 -G", 13, &["-G"])]
    {
        modules.push((name, nvcc(major, file, flags)));
    }
    check(file, &host_and("checked,gfx942"), &modules);
}

#[test]
#[ignore = "needs nvcc and clang"]
fn calls_and_variables_work_from_each_compiler_with_and_without_optimisation() {
    let file = "language.cu";
    let clang = |level| {
        let mut clang = Command::new("clang-22");
        clang.args([
            "--cuda-device-only",
            "--cuda-gpu-arch=sm_80",
            "-nocudainc",
            "-nocudalib",
            "-S",
            "-o-",
        ]);
        output_of(
            clang
                .args(["-Xclang", "-target-feature", "-Xclang", "+ptx78", level])
                .arg(source(file)),
        )
    };
    let modules = [
        ("nvcc 12", nvcc(12, file, &[])),
        ("nvcc 12 -G", nvcc(12, file, &["-G"])),
        ("nvcc 13", nvcc(13, file, &[])),
        ("clang -O0", clang("-O0")),
        ("clang -O2", clang("-O2")),
    ];
    check(file, &host_and("checked,gfx942,gfx1100,cuda"), &modules);
}
