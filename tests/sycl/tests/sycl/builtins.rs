//! The front end's builtins, beside those of an OpenCL driver that is given the same module.
#![allow(unsafe_code)]

use std::process::Command;
use std::{env, fs};

use offload::{Device, Grid, Program};
use offload_stand_in::Driver;
use offload_test_support::commands::succeeds;

use crate::Folder;

const KERNELS: [&str; 11] = [
    "places",
    "narrow_integers",
    "wide_integers",
    "conversions",
    "vectors",
    "exact_floats",
    "rough_floats",
    "work_groups",
    "row_sub_groups_8",
    "row_sub_groups_32",
    "atomics",
];

/// For each work-item, as in `builtins.cl`.
const INPUTS: usize = 16;
const OUTPUTS: usize = 128;
const WORK_ITEMS: usize = 4 * 72;

fn results(program: &Program, kernel: &str) -> Vec<u32> {
    let (queue, mut random) = (program.device().queue().unwrap(), fastrand::Rng::with_seed(1));
    let input =
        queue.upload(&Vec::from_iter((0..INPUTS * WORK_ITEMS).map(|_| random.u32(..)))).unwrap();
    let mut output = queue.zeroed::<u32>(OUTPUTS * WORK_ITEMS).unwrap();
    // The driver ends a sub-group at the end of a row. Neither block is a whole number of lane groups.
    let grid =
        if kernel.starts_with("row") { Grid::new(4, 72) } else { Grid::new((2, 1, 2), (12, 3, 2)) };
    // SAFETY: each kernel takes these, and stays within them.
    let bound = unsafe { program.bind::<(*const u32, *mut u32)>(kernel) }.unwrap();
    queue.launch(&bound, grid, (&input, &mut output)).unwrap();
    queue.download(&output).unwrap_or_else(|error| panic!("{error}"))
}

fn agree(kernel: &str, ours: u32, theirs: u32) -> bool {
    let [x, y] = [ours, theirs].map(f32::from_bits);
    ours == theirs || kernel.starts_with("rough") && (x - y).abs() <= 2e-6 * y.abs().max(0.5)
}

#[test]
#[ignore = "needs clang, a translator and an OpenCL driver"]
fn builtins_give_what_a_driver_does() {
    let driver = Driver::CUDA_13;
    if env::var_os(driver.variable()).is_none() {
        let (stand_in, mut again) = (driver.install(), Command::new(env::current_exe().unwrap()));
        again
            .args(["--ignored", "builtins_give"])
            .env(driver.variable(), stand_in.folder().join("libcuda.so"));
        return assert!(succeeds(&mut again).contains("1 passed"));
    }
    let folder = Folder::new();
    let module = folder.module("builtins.cl", &[]);
    // Nothing here can run the code for AMD.
    let image = folder.image(&module, "x86-64-v3,checked,sm_80,gfx942");
    let load = |device, code: &[u8]| {
        // SAFETY: the code is ours.
        unsafe { Program::load(&Device::by_id(device).unwrap(), code) }.unwrap()
    };
    let reference = load("opencl", &fs::read(folder.path(&module)).unwrap());
    let expected = KERNELS.map(|kernel| results(&reference, kernel));

    let mut faults = Vec::new();
    for device in ["host", "checked:0", "checked:1", "cuda"] {
        let program = load(device, &image);
        for (kernel, theirs) in KERNELS.into_iter().zip(&expected) {
            let ours = results(&program, kernel);
            for word in 0..OUTPUTS {
                let wrong = (word..ours.len())
                    .step_by(OUTPUTS)
                    .find(|&at| !agree(kernel, ours[at], theirs[at]));
                faults.extend(wrong.map(|at| {
                    format!(
                        "{device} {kernel}: word {word} of {} is {:#x}, not {:#x}",
                        at / OUTPUTS,
                        ours[at],
                        theirs[at]
                    )
                }));
            }
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}
