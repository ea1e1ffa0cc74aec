//! Inline assembly that is in the wrong place or is wrong itself.

use crate::sandbox::{Sandbox, assert_mentions, fails};

/// The body is on line 4.
fn library(body: &str) -> String {
    format!(
        "use offload_kernel::{{amdgpu_asm, prelude::*, ptx_asm, target::Kind}};
        #[kernel] pub fn sharp(out: &[Slot<u32>]) {{
            let mut x = out[thread::index().x].get();
            unsafe {{ {body} }}
            out[0].set(x);
        }}"
    )
}

#[test]
#[ignore = "slow; run by `cargo xtask install-checks`"]
fn assembly_is_refused_with_its_kernel_and_its_line() {
    let on_amd = |statement| format!("if target::kind() == Kind::Amd {{ {statement} }}");
    let cases = [
        ("ptx_asm!(\"not.b32 {0}, {0};\", inout(reg) x)".into(), "has inline PTX, and never asks"),
        (
            "if target::kind() != Kind::Host { ptx_asm!(\"not.b32 {0}, {0};\", inout(reg) x) }"
                .into(),
            "can reach inline PTX when it is compiled for `gfx942`",
        ),
        (
            "if target::kind() == Kind::Nvidia || x == 1 { amdgpu_asm!(\"s_nop 0\") }".into(),
            "can reach inline AMD assembly",
        ),
        (
            on_amd("amdgpu_asm!(\"v_frob {}\", inout(vgpr) x)"),
            "wrong for `gfx942`: <inline asm>:1:2: invalid instruction",
        ),
        (
            on_amd("amdgpu_asm!(\"s_not_b32 {0}, {0}\", inout(vgpr) x, options(pure, nomem))"),
            "invalid operand",
        ),
        (on_amd("for _ in 0..2 { amdgpu_asm!(\"again: s_nop 0\") }"), "labels must be numbers"),
        (
            on_amd(
                "while x < 9 { amdgpu_asm!(\"s_lshl_b32 {}, {}, 1\", out(sgpr) x, in(sgpr) x) }",
            ),
            "all lanes agree",
        ),
    ];
    let sandbox = Sandbox::new("assembly");
    for (body, fault) in cases {
        sandbox.program("assembly", "", &library(&body), "fn main() {}");
        let stderr =
            fails(sandbox.cargo("assembly", "build --lib").env("OFFLOAD_TARGETS", "sm_70,gfx942"))
                .stderr;
        assert_mentions(&stderr, &["kernel `assembly::sharp`", fault, "--> ", "src/lib.rs:4:"]);
    }
}
