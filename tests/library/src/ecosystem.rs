//! Kernels that use other people's crates, unusual element types and `unsafe`.

use bytemuck::{Pod, Zeroable};
use glam::{Mat4, Quat, Vec3, Vec4};
use half::{bf16, f16};
use num_complex::Complex;
use offload_kernel::prelude::*;
use rand_core::{RngCore, SeedableRng};

/// Defines a kernel for each function, which maps it over a buffer.
macro_rules! map {
    ($($kernel:ident = $function:ident: $from:ty => $to:ty;)*) => {$(
        #[doc = concat!("Maps [`", stringify!($function), "`] over a buffer.")]
        #[kernel]
        pub fn $kernel(input: &[$from], output: &[Slot<$to>]) {
            grid::stride(output.len()).for_each(|i| output[i].set($function(input[i])));
        }
    )*};
}

map! {
    with_glam = project: Vec4 => Vec4;
    with_libm = special: [f32; 2] => [f64; 4];
    with_complex = iterate: Complex<f32> => Complex<f32>;
    with_half = widen: u16 => [f32; 2];
    to_half = narrow: f32 => [u16; 3];
    with_rand = draw: u64 => [u64; 3];
    with_table = checksum: [u8; 12] => u32;
    with_aligned = reverse: Aligned => Aligned;
}

/// Turns a point, and projects it.
pub fn project(point: Vec4) -> Vec4 {
    let turn = Quat::from_rotation_arc(Vec3::X, point.truncate().normalize());
    let matrix = Mat4::from_scale_rotation_translation(Vec3::splat(2.0), turn, Vec3::Y);
    matrix.inverse() * point.max(Vec4::splat(-0.5))
}

/// Some functions that `std` lacks, and some that it has.
pub fn special([x, y]: [f32; 2]) -> [f64; 4] {
    let singles = [libm::erff(x), libm::sqrtf(y.abs()), libm::fmaf(x, y, 1.0)].map(f64::from);
    [singles[0], singles[1], singles[2], libm::lgamma(libm::floor(y.into()) + 2.5)]
}

/// Some steps of a rational map.
pub fn iterate(c: Complex<f32>) -> Complex<f32> {
    (0..5).fold(c, |z, _| (z.powu(2) + c) / (z.conj() + Complex::i() * 3.0))
}

/// The same bits as both kinds of half.
pub fn widen(bits: u16) -> [f32; 2] {
    [f16::from_bits(bits).to_f32(), bf16::from_bits(bits).to_f32()]
}

/// A number as both kinds of half, and its square.
pub fn narrow(number: f32) -> [u16; 3] {
    let half = f16::from_f32(number);
    [half.to_bits(), bf16::from_f32(number).to_bits(), (half * half).to_bits()]
}

/// Scales a buffer of halves in place.
#[kernel]
pub fn scale_halves(factor: bf16, values: &[Slot<f16>]) {
    for value in grid::stride(values.len()).map(|i| &values[i]) {
        value.set(f16::from_f32(value.get().to_f32() * factor.to_f32()));
    }
}

/// Draws from two generators.
pub fn draw(seed: u64) -> [u64; 3] {
    let mut bytes = [0; 8];
    let mut small = rand_pcg::Pcg32::seed_from_u64(seed);
    small.fill_bytes(&mut bytes[..7]);
    [small.next_u64(), u64::from_le_bytes(bytes), rand_pcg::Pcg64::from_rng(&mut small).next_u64()]
}

static CRC_TABLE: [u32; 256] = {
    let (mut table, mut step) = ([0; 256], 0);
    while step < 256 * 8 {
        let old = if step % 8 == 0 { step as u32 / 8 } else { table[step / 8] };
        table[step / 8] = old >> 1 ^ ((old & 1) * 0xedb8_8320);
        step += 1;
    }
    table
};

/// A CRC-32, from a constant table.
pub fn checksum(bytes: [u8; 12]) -> u32 {
    !bytes.iter().fold(!0, |crc: u32, &byte| CRC_TABLE[usize::from(crc as u8 ^ byte)] ^ crc >> 8)
}

/// What a GPU loads and stores in one instruction.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C, align(16))]
pub struct Aligned(pub [f32; 4]);

/// Reverses and doubles the elements.
pub fn reverse(Aligned([a, b, c, d]): Aligned) -> Aligned {
    Aligned([d, c, b, a].map(|number| 2.0 * number))
}

/// Gathers with no bounds checks.
///
/// # Safety
///
/// There is one thread for each of `indices` and of `output`, and each index is within `table`.
#[allow(unsafe_code)]
#[kernel]
pub unsafe fn gather_unchecked(indices: &[u32], table: &[u64], output: &[Slot<u64>]) {
    let i = thread::global_index().x;
    // SAFETY: the caller's promise.
    unsafe {
        let value = table.as_ptr().add(*indices.get_unchecked(i) as usize).read();
        output.get_unchecked(i).as_ptr().write(value);
    }
}
