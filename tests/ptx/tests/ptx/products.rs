//! Whole matrix products from nvcc and from Triton. Their elements are whole numbers, so the results are exact.

use std::collections::BTreeSet;
use std::fs;

use fastrand::Rng;
use offload::{Grid, Program};
use offload_core::image::Image;

use crate::cases::host_and;
use crate::{compile, devices, fragments, nvcc, triton};

const THREADS: usize = 64;
const SIDE: usize = 32;
const DEPTH: usize = 128;

/// A, B, C and D, and Triton's two pointers to scratch memory.
type Params = (*const u32, *const u32, *const u32, *mut u32);
type TritonParams = (*const u32, *const u32, *const u32, *mut u32, u64, u64);

/// The words of A, B, C and the right D, for the kernel with this name.
fn matrices(name: &str) -> [Vec<u32>; 4] {
    let range = match name.split('_').next().unwrap() {
        "s8" => -128..=127,
        "u8" => 0..=255,
        "s4" => -8..=7,
        "u4" => 0..=15,
        "b1" => 0..=1,
        _ => -3..=3,
    };
    let mut rng = Rng::with_seed(1);
    let [a, b, c] = [SIDE * DEPTH, DEPTH * SIDE, SIDE * SIDE]
        .map(|len| Vec::from_iter((0..len).map(|_| rng.i32(range.clone()))));
    let term = |at: usize, k: usize| a[at / SIDE * DEPTH + k] * b[k * SIDE + at % SIDE];
    let d = (0..c.len()).map(|at| c[at] + (0..DEPTH).map(|k| term(at, k)).sum::<i32>()).collect();
    let half = |number: i32| fragments::encode("f16", number.into()) as u32;
    [a, b, c, d].map(|matrix| match name {
        "f16_packed" => matrix.chunks(2).map(|pair| half(pair[0]) | half(pair[1]) << 16).collect(),
        _ => matrix.into_iter().map(i32::cast_unsigned).collect(),
    })
}

/// Triton's kernels have `shared_bytes`.
fn check(name: &str, image: &[u8], kernel: &str, shared_bytes: Option<usize>) {
    let [a, b, c, expected] = matrices(name);
    for device in devices() {
        let (queue, program) =
            (device.queue().unwrap(), unsafe { Program::load(&device, image) }.unwrap());
        let [a, b, c] = [&a, &b, &c].map(|matrix| queue.upload(matrix).unwrap());
        let mut d = queue.zeroed(expected.len()).unwrap();
        if let Some(bytes) = shared_bytes {
            let (kernel, grid) =
                (unsafe { program.bind::<TritonParams>(kernel) }.unwrap(), Grid::new(1, THREADS));
            queue
                .launch(&kernel, grid.dynamic_shared_bytes(bytes), (&a, &b, &c, &mut d, 0, 0))
                .unwrap();
        } else {
            let kernel = unsafe { program.bind::<Params>(kernel) }.unwrap();
            queue.launch(&kernel, Grid::new(1, THREADS), (&a, &b, &c, &mut d)).unwrap();
        }
        let found = queue.download(&d).unwrap_or_else(|error| panic!("{name}: {error}"));
        assert_eq!(found, expected, "{name} on {device}");
    }
}

fn image_for(ptx: &[u8], more: &str) -> Vec<u8> {
    let compiled = compile(ptx, |kernels| kernels.targets(&host_and(more)));
    compiled.unwrap_or_else(|error| panic!("{error}")).image
}

#[test]
#[ignore = "needs nvcc"]
fn cudas_wmma_multiplies_in_each_type_shape_and_layout() {
    let image = image_for(&nvcc(12, "matrices.cu", &[]), "checked,gfx942");
    let kernels = Image::parse(&image).unwrap().table().kernels.clone();
    assert_eq!(kernels.len(), 18);
    kernels.iter().for_each(|kernel| check(&kernel.name, &image, &kernel.name, None));
}

#[test]
#[ignore = "needs Triton"]
fn tritons_products_are_right_in_each_type() {
    let (folder, mut opcodes) = (triton::run_script("triton_products.py"), BTreeSet::new());
    let paths = fs::read_dir(&folder).unwrap().map(|entry| entry.unwrap().path());
    for path in paths.filter(|path| path.extension().is_some_and(|it| it == "ptx")) {
        let [ptx, shared] =
            ["ptx", "shared"].map(|it| fs::read_to_string(path.with_extension(it)).unwrap());
        let (name, image) =
            (path.file_stem().unwrap().to_str().unwrap(), image_for(ptx.as_bytes(), "checked"));
        let kernel = if name.ends_with("chained") { "chained" } else { "product" };
        check(name, &image, kernel, Some(shared.parse().unwrap()));
        assert!(ptx.contains("mma.sync"), "{name} has no matrix instruction");
        opcodes.extend(
            ["ldmatrix", "stmatrix", ".trans", "cp.async"]
                .into_iter()
                .filter(|it| ptx.contains(it)),
        );
    }
    assert_eq!(opcodes.len(), 4, "{opcodes:?}");
}
