use offload_kernel::{amdgpu_asm, ptx_asm};

unsafe fn syntax(mut x: u32) {
    unsafe {
        ptx_asm!("mov.b32 {}, {};", out(reg) x);
        ptx_asm!("mov.b64 d, {a, b};");
        ptx_asm!("ret; }");
        ptx_asm!("bar.sync 0;", in(reg) x);
        ptx_asm!("not.b32 {0}, {0}", inout(reg) x);
        ptx_asm!("}} .entry other() {{");
        ptx_asm!("{{ bar.sync 0;");
        ptx_asm!("bar.sync 0; /* and");
        ptx_asm!("bar.sync\u{1}0\u{1};");
        ptx_asm!("not.b32 {a}, {a};", a = out(reg) x, a = in(reg) x);
        ptx_asm!("not.b32 {0}, {0};", lateout(reg) x);
        ptx_asm!("not.b32 {0}, {0};", inout(vgpr) x);
        ptx_asm!("not.b32 {0}, {0};", inout(reg) x, options(pure));
        ptx_asm!("bar.sync 0;", options(version = 7.9));
        amdgpu_asm!("s_nop 0", options(version = 7.0));
        amdgpu_asm!("v_not_b32 {0}, {0}", inout(reg) x);
        amdgpu_asm!("s_not_b32 {0}, {0}", inout(sgpr) x);
    }
}

unsafe fn types(byte: u8, words: [u32; 2], slice: *const [u8]) {
    unsafe {
        ptx_asm!("bar.sync {};", in(reg) byte);
        ptx_asm!("bar.sync {};", in(reg) words);
        amdgpu_asm!("s_setpc_b64 {}", in(sgpr) slice);
        ptx_asm!("bar.sync {};", const 1.5);
    }
}

fn main() {}
