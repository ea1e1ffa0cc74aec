//! Compares each kernel with its function run natively, bit for bit.

use std::fmt::Debug;

use bytemuck::{Pod, bytes_of};
use half::{bf16, f16};
use offload::Grid;
use offload_core::image::{Image, NVPTX_TRIPLE};
use offload_kernel::KernelDescriptor;
use offload_kernel::signature::{In, Out};
use offload_library_tests::ecosystem::*;
use offload_test_support::start;

#[allow(clippy::type_complexity)]
fn check<A: Pod + Debug, B: Pod + Debug>(
    kernel: fn() -> KernelDescriptor<(In<A>, Out<B>)>,
    native: fn(A) -> B,
    input: impl Iterator<Item = A>,
) {
    let (device, queue) = start();
    let input: Vec<_> = input.collect();
    let mut output = queue.zeroed(input.len()).unwrap();
    let arguments = (&queue.upload(&input).unwrap(), &mut output);
    queue.launch(&device.kernel(kernel).unwrap(), Grid::new(5, 96), arguments).unwrap();
    for (input, found) in input.into_iter().zip(queue.download(&output).unwrap()) {
        let expected = native(input);
        assert!(bytes_of(&found) == bytes_of(&expected), "{input:?}: {found:?}, not {expected:?}");
    }
}

/// Arrays of numbers from -2 to 2.
fn floats<const N: usize>() -> impl Iterator<Item = [f32; N]> {
    let mut rng = fastrand::Rng::with_seed(1);
    (0..1000).map(move |_| std::array::from_fn(|_| 4.0 * rng.f32() - 2.0))
}

#[test]
fn glam_works() {
    check(with_glam, project, floats::<4>().map(Into::into));
}

#[test]
fn libm_works() {
    check(with_libm, special, floats());
}

#[test]
fn complex_numbers_work() {
    check(with_complex, iterate, floats().map(|[re, im]| num_complex::Complex::new(re, im)));
}

#[test]
fn every_half_converts() {
    let is_number = |&bits: &u16| !f16::from_bits(bits).is_nan();
    check(with_half, widen, (0..=u16::MAX).filter(is_number));
    let singles = (0..=u32::MAX).step_by(0x8000 + 0x1000).map(f32::from_bits);
    check(to_half, narrow, singles.filter(|number| !number.is_nan()));
}

#[test]
fn halves_are_elements_and_arguments() {
    let (device, queue) = start();
    let mut values = queue.upload(&[f16::from_f32(1.5); 100]).unwrap();
    let arguments = (bf16::from_f32(-4.0), &mut values);
    queue.launch(&device.kernel(scale_halves).unwrap(), Grid::cover(100), arguments).unwrap();
    assert_eq!(queue.download(&values).unwrap(), [f16::from_f32(-6.0); 100]);
}

#[test]
fn generators_work() {
    check(with_rand, draw, 0..1000);
}

#[test]
fn a_constant_table_works() {
    assert_eq!(checksum(*b"hello, world"), 0xffab_723a);
    check(with_table, checksum, floats::<3>().map(bytemuck::cast));
}

#[test]
fn an_aligned_element_moves_in_one_instruction() {
    check(with_aligned, reverse, floats().map(Aligned));

    let image = Image::parse(with_aligned().image()).unwrap();
    let entry = image.entries().iter().find(|entry| entry.triple == NVPTX_TRIPLE);
    let ptx = str::from_utf8(entry.expect("the default targets have PTX").code).unwrap();
    let kernel = ptx.split(".entry ").find(|text| text.contains("with_aligned(")).unwrap();
    let accesses = kernel.lines().filter(|line| line.contains(".v4.") || line.contains(".v2.b64"));
    let wide: Vec<_> = accesses.filter_map(|line| line.trim().split(".global").next()).collect();
    assert!(wide.contains(&"ld") && wide.contains(&"st"), "{kernel}");
}

#[test]
#[allow(unsafe_code)]
fn unchecked_accesses_work() {
    let (device, queue) = start();
    // SAFETY: the one launch below has a thread for each index, and they are within the table.
    let kernel = device.kernel(|| unsafe { gather_unchecked() }).unwrap();
    let (indices, table) =
        (queue.upload(&[2, 0, 1, 2]).unwrap(), queue.upload(&[5, 6, 7]).unwrap());
    let mut output = queue.zeroed(4).unwrap();
    queue.launch(&kernel, Grid::new(1, 4), (&indices, &table, &mut output)).unwrap();
    assert_eq!(queue.download(&output).unwrap(), [7, 5, 6, 7]);
}
