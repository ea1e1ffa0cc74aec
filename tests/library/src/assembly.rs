//! Kernels with each vendor's assembly, and with Rust that does the same elsewhere.
#![allow(unsafe_code, clippy::undocumented_unsafe_blocks)]

use offload_kernel::prelude::*;
use offload_kernel::target::Kind;
use offload_kernel::{amdgpu_asm, ptx_asm};

/// The text has what LLVM's own templates give a meaning: `$`, braces and `|`. Its labels are copied by each call.
pub fn triangle<const STEP: i32>(n: u32) -> u32 {
    let (mut sum, mut left) = (0, n);
    match target::kind() {
        Kind::Nvidia => unsafe {
            ptx_asm!(
                ".reg .pred more, done; // ${{0}} $0 $$ $( a $| b $) \"",
                "$again: setp.ne.u32 more|done, {n}, 0;",
                "{{ @more mad.lo.s32 {sum}, {n}, {step}, {sum}; }}",
                "@more sub.u32 {n}, {n}, 1; @!done bra $again;",
                sum = inout(reg) sum,
                n = inout(reg) left,
                step = const STEP,
                options(pure, nomem),
            );
        },
        Kind::Amd => {
            while left > 0 {
                unsafe {
                    amdgpu_asm!("v_mad_i32_i24 {0}, {1}, {2}, {0} ; $0", inout(vgpr) sum, in(vgpr) left, const STEP)
                };
                left -= 1;
            }
        }
        _ => (sum, left) = ((n * (n + 1) / 2).wrapping_mul(STEP.cast_unsigned()), 0),
    }
    sum + left
}

/// An output is written before the last input is read, so they must not share a register.
pub fn exchange(pair: &mut [u32; 2], x: f32) -> f32 {
    let (mut first, doubled);
    match target::kind() {
        Kind::Nvidia => unsafe {
            ptx_asm!(
                "mov.b32 {0}, {1}; mov.b32 {1}, {2}; mov.b32 {2}, {0}; add.f32 {3}, {4}, {4};",
                out(reg) first, inout(reg) pair[0], inout(reg) pair[1], out(reg) doubled, in(reg) x,
            );
        },
        Kind::Amd => unsafe {
            amdgpu_asm!(
                "v_mov_b32 {0}, {1}", "v_mov_b32 {1}, {2}", "v_mov_b32 {2}, {0}", "v_add_f32 {3}, {4}, {4}",
                out(vgpr) first, inout(vgpr) pair[0], inout(vgpr) pair[1], out(vgpr) doubled, in(vgpr) x,
            );
        },
        _ => {
            (first, doubled) = (pair[0], x + x);
            pair.swap(0, 1);
        }
    }
    first &= 0xff;
    doubled + first as f32
}

/// The fragment must stay whole inside the product.
macro_rules! doubled_input {
    ($sum:ident, $x:ident, $short:ident, $long:expr) => {
        ptx_asm!(
            ".reg .u64 wide; cvt.u64.u16 wide, {2}; add.u64 wide, wide, {3}; cvt.rn.f64.u64 {0}, wide; add.f64 {0}, {0}, {1};",
            out(reg) $sum, in(reg) $x, in(reg) $short, in(reg) $long * 2, options(version = 7.1)
        )
    };
}

/// Gives `x + short + 2 * (long + 1)`.
pub fn widths(x: f64, short: u16, long: u64) -> f64 {
    let sum: f64;
    let rest = ((long + 1) * 2 + u64::from(short)) as f64;
    match target::kind() {
        Kind::Nvidia => unsafe { doubled_input!(sum, x, short, long + 1) },
        Kind::Amd => unsafe {
            amdgpu_asm!("v_add_f64 {}, {}, {}", out(vgpr) sum, in(vgpr) x, in(vgpr) rest)
        },
        _ => sum = x + rest,
    }
    sum
}

/// Gives each thread the results of those three functions.
#[kernel]
pub fn registers(out: &[Slot<[u32; 5]>]) {
    let t = thread::global_index().x as u32;
    out[t as usize].set(of_registers(t));
}

/// What [`registers`] gives thread `t`.
pub fn of_registers(t: u32) -> [u32; 5] {
    let mut pair = [t, 1000 + t];
    let float = exchange(&mut pair, t as f32) as u32;
    let triangles = triangle::<3>(t % 7) ^ triangle::<-2>(t % 5) ^ triangle::<3>(t % 4);
    [
        triangles,
        pair[0],
        pair[1],
        float,
        (widths(0.5, t as u16, u64::from(t) << 33) % 1e9 * 2.0) as u32,
    ]
}

/// Copies four words of a buffer.
unsafe fn copy(to: *mut [u32; 4], from: *const [u32; 4]) {
    let words: [u32; 4];
    match (target::kind(), target::amd_gfx()) {
        (Kind::Nvidia, _) => unsafe {
            ptx_asm!(
                ".reg .b32 w<4>; ld.b32 w0, [{1}]; ld.b32 w1, [{1} + 4]; ld.b32 w2, [{1} + 8]; ld.b32 w3, [{1} + 12];",
                "st.b32 [{0}], w0; st.b32 [{0} + 4], w1; st.b32 [{0} + 8], w2; st.b32 [{0} + 12], w3;",
                in(reg) to, in(reg) from,
            );
        },
        (_, Some(..0x1100)) => unsafe {
            amdgpu_asm!("global_load_dwordx4 {}, {}, off", "s_waitcnt 0", out(vgpr) words, in(vgpr) from);
            to.write(words);
        },
        (_, Some(0x1100..0x1200)) => unsafe {
            amdgpu_asm!("flat_load_b128 {}, {}", "s_waitcnt 0", out(vgpr) words, in(vgpr) from);
            to.write(words);
        },
        _ => unsafe { to.write(from.read()) },
    }
}

/// Copies each thread's words in assembly, between a store and a load in Rust. The first gets 7 more.
#[kernel]
pub fn through_memory(from: &[Slot<[u32; 4]>], to: &[Slot<[u32; 4]>]) {
    let (from, to) = (&from[thread::global_index().x], &to[thread::global_index().x]);
    let [first, b, c, d] = from.get();
    from.set([first + 3, b, c, d]);
    to.set([0; 4]);
    unsafe { copy(core::ptr::from_ref(to).cast_mut().cast(), core::ptr::from_ref(from).cast()) };
    from.set([0; 4]);
    let [first, b, c, d] = to.get();
    to.set([first + 4, b, c, d]);
}

/// The value of a lane group's first lane. All its lanes must call it together.
fn of_first_lane(value: u32) -> u32 {
    let first;
    match target::kind() {
        Kind::Nvidia => unsafe {
            ptx_asm!("shfl.sync.idx.b32 {}, {}, 0, 31, -1;", out(reg) first, in(reg) value, options(nomem));
        },
        Kind::Amd => unsafe {
            amdgpu_asm!("s_nop 4", "v_readfirstlane_b32 {}, {}", "s_nop 4", out(sgpr) first, in(vgpr) value, options(nomem));
        },
        _ => first = lane::all().shuffle(value, 0),
    }
    first
}

/// Sums the row of each lane group's first thread, in a loop whose checks the compiler takes out.
#[kernel(block = 64)]
pub fn first_rows(width: usize, rows: &[u32], out: &[Slot<[u32; 2]>]) {
    let (t, mut sum) = (thread::index().x, 0u32);
    for column in 0..width {
        sum = sum.wrapping_add(of_first_lane(rows[t * width + column]));
    }
    out[t].set([sum, lane::count() as u32]);
}
