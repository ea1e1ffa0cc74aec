//! Triton's kernels, which `kernels/triton_kernels.py` has.

use std::fs;
use std::process::Command;

use offload::{Grid, Program};
use tempfile::TempDir;

use crate::{devices, image_of, output_of, source, tool};

const ROWS: usize = 5;
const WIDTH: usize = 300;

/// The kernel's own, and two pointers to scratch memory that none of these uses.
type Params = (*const f32, *mut f32, u32, u64, u64);

fn expected(kernel: &str, row: &[f32]) -> Vec<f32> {
    let each = |result: &dyn Fn(usize) -> f32| (0..WIDTH).map(result).collect();
    let mut sorted = row.to_vec();
    sorted.sort_by(f32::total_cmp);
    match kernel {
        "softmax" => {
            each(&|at| 1.0 / row.iter().map(|x| f64::from(x - row[at]).exp()).sum::<f64>() as f32)
        }
        "running_sum" => each(&|at| row[..=at].iter().sum()),
        "sort" => sorted,
        _ => each(&|at| 5.0 * row[at]),
    }
}

/// Gives the folder that a script under `kernels/` has filled.
pub(crate) fn run_script(file: &str) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    let mut python = Command::new("python3");
    python.env("PYTHONPATH", tool("OFFLOAD_TEST_TRITON")).env("TRITON_HOME", folder.path());
    output_of(python.arg("-B").arg(source(file)).arg(folder.path()));
    folder
}

#[test]
#[ignore = "needs Triton"]
fn tritons_kernels_match_their_models() {
    let folder = run_script("triton_kernels.py");

    // Quarters are exact in every type, and in any order of addition.
    let mut rng = fastrand::Rng::with_seed(1);
    let input = Vec::from_iter((0..ROWS * WIDTH).map(|_| f32::from(rng.i8(-30..30)) / 4.0));
    for name in ["softmax", "running_sum", "sort", "halves"] {
        let read =
            |ending| fs::read_to_string(folder.path().join(name).with_extension(ending)).unwrap();
        let (image, grid) = (
            image_of(read("ptx")),
            Grid::new(ROWS, 128).dynamic_shared_bytes(read("shared").parse().unwrap()),
        );
        let expected = Vec::from_iter(input.chunks(WIDTH).flat_map(|row| expected(name, row)));
        for device in devices() {
            let kernel =
                unsafe { Program::load(&device, &image).unwrap().bind::<Params>(name) }.unwrap();
            let queue = device.queue().unwrap();
            let (x, mut y) = (queue.upload(&input).unwrap(), queue.zeroed(input.len()).unwrap());
            queue.launch(&kernel, grid, (&x, &mut y, WIDTH as u32, 0, 0)).unwrap();
            let found = queue.download(&y).unwrap_or_else(|error| panic!("{error}"));
            for (at, (found, expected)) in found.into_iter().zip(&expected).enumerate() {
                assert!(
                    (found - expected).abs() <= 1e-5 * expected.abs(),
                    "{name} on {device}, at {at}: {found}"
                );
            }
        }
    }
}
