//! Machine code for gfx942, as `llvm-objdump` prints it.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};

use super::listing::Instruction;
use super::{Chip, Kernel};
use crate::code_object;
use crate::tools::Tools;
use crate::workspace::{Workspace, output_of};

pub(super) const CHIP: Chip = Chip {
    name: "gfx942",
    peer: "clang",
    units: &[
        ("mandelbrot", "v_cmp_ge_f32"),
        ("hash", "v_alignbit"),
        ("sha256", "v_lshrrev_b32"),
        ("monte_carlo", "v_rsq_f64"),
    ],
    moves_rare_code: false,
    occupancy,
};

/// Waves on a compute unit, each quarter of which has 512 registers for a lane.
fn occupancy(registers: u32, block_threads: u32) -> u32 {
    let waves = 4 * (512 / registers.max(1).next_multiple_of(8)).min(8);
    waves - waves % block_threads.div_ceil(64)
}

/// The kernels of our code object, and of the twins in OpenCL C.
pub(super) fn read(
    workspace: &Workspace,
    tools: &Tools,
    object: &[u8],
    folder: &Path,
) -> Result<[BTreeMap<String, Kernel>; 2]> {
    let [ours, theirs] = ["offload.hsaco", "clang.hsaco"].map(|file| folder.join(file));
    fs::write(&ours, object)?;
    let mut clang = Command::new("clang-22");
    clang.args(["-O3", "--target=amdgcn-amd-amdhsa", &format!("-mcpu={}", CHIP.name)]);
    // HIP has that by default.
    clang.arg("-cl-fp32-correctly-rounded-divide-sqrt");
    clang.arg(format!("--rocm-device-lib-path={}", tools.amd_libraries()?.display()));
    output_of(clang.arg("-o").arg(&theirs).arg(workspace.root().join("benches/peers/kernels.cl")))?;
    Ok([kernels(&ours)?, kernels(&theirs)?])
}

fn kernels(file: &Path) -> Result<BTreeMap<String, Kernel>> {
    let text = output_of(Command::new("llvm-objdump-22").arg("--disassemble").arg(file))?;
    fs::write(file.with_extension("s"), &text)?;
    let kernel = |described: code_object::Kernel| {
        let (_, rest) = text.split_once(&format!(" <{}>:\n", described.name))?;
        let code = rest.split(">:\n").next()?.lines().filter_map(instruction).collect();
        Some((
            described.name,
            Kernel { code, registers: described.registers, stack_bytes: described.stack_bytes },
        ))
    };
    let described = code_object::kernels(&fs::read(file)?)?;
    described
        .into_iter()
        .map(kernel)
        .collect::<Option<_>>()
        .context("cannot read what llvm-objdump printed")
}

/// Reads a line such as `s_cbranch_execz 25 // 000000001A34: BF880019 <saxpy+0x9c>`.
fn instruction(line: &str) -> Option<Instruction> {
    let (text, comment) = line.split_once("//")?;
    let address = u64::from_str_radix(comment.split_once(':')?.0.trim(), 16).ok()?;
    let words = Vec::from_iter(text.split_whitespace());
    let opcode = *words.first()?;
    let is_branch = opcode == "s_branch" || opcode.starts_with("s_cbranch");
    let distance = words.get(1).filter(|_| is_branch).and_then(|words| words.parse::<u16>().ok());
    Some(Instruction {
        address,
        opcode: opcode.into(),
        target: distance
            .map(|words| address.wrapping_add_signed(4 + 4 * i64::from(words.cast_signed()))),
        goes_on: !["s_branch", "s_endpgm", "s_setpc_b64"].contains(&opcode),
        ends: opcode == "s_endpgm",
        is_rare: words.ends_with(&["sc0", "sc1"]) || opcode == "s_swappc_b64",
        is_float: ["_f32", "_f64"].iter().any(|ty| opcode.contains(ty)),
        bytes: bytes(opcode).unwrap_or(0),
    })
}

fn bytes(opcode: &str) -> Option<u32> {
    let [space, verb, width, ..] = Vec::from_iter(opcode.split('_'))[..] else { return None };
    Some(match (space, verb) {
        ("ds", "read" | "write") => width.get(1..)?.parse::<u32>().ok()? / 8,
        ("ds", "read2" | "write2" | "read2st64" | "write2st64") => {
            width.get(1..)?.parse::<u32>().ok()? / 4
        }
        ("global" | "flat" | "s", "load" | "store") => match width.strip_prefix("dword") {
            Some(count) => 4 * count.trim_start_matches('x').parse().unwrap_or(1),
            None if width.ends_with("short") => 2,
            None => 1,
        },
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn branches_and_accesses_are_read() {
        let back =
            instruction("\ts_cbranch_scc1 65534  // 000000001A34: BF85FFFE <saxpy+0x30>").unwrap();
        assert_eq!((back.target, back.goes_on), (Some(0x1a30), true));
        let opcodes = [
            "global_load_dwordx4",
            "s_load_dword",
            "ds_read2_b32",
            "global_store_byte",
            "v_add_f32",
        ];
        assert_eq!(opcodes.map(bytes), [Some(16), Some(4), Some(8), Some(1), None]);
    }
}
