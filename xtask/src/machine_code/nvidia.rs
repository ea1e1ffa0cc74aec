//! Machine code for sm_90, as `cuobjdump` prints it.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};

use super::listing::Instruction;
use super::{Chip, Kernel};
use crate::cuda_c;
use crate::tools::Tools;
use crate::workspace::{Workspace, output_of};

pub(super) const CHIP: Chip = Chip {
    name: "sm_90",
    peer: "nvcc",
    units: &[
        ("mandelbrot", "FSETP"),
        ("hash", "SHF.R.U32"),
        ("sha256", "SHF.R.U32.HI"),
        ("monte_carlo", "MUFU.RSQ64H"),
        ("adi", "MUFU.RCP64H"),
        ("fft", "STS"),
        ("rope", "STG"),
    ],
    moves_rare_code: true,
    occupancy,
};

/// Warps on a multiprocessor, each quarter of which has 16,384 registers. It holds 32 blocks.
fn occupancy(registers: u32, block_threads: u32) -> u32 {
    let warps = 4 * (16_384 / (32 * registers.next_multiple_of(8))).min(16);
    let each = block_threads.div_ceil(32);
    (warps / each).min(32) * each
}

/// The kernels of our PTX, and of the twins.
pub(super) fn read(
    workspace: &Workspace,
    tools: &Tools,
    ptx: &[u8],
    folder: &Path,
) -> Result<[BTreeMap<String, Kernel>; 2]> {
    let [source, ours, theirs] =
        ["offload.ptx", "offload.cubin", "nvcc.fatbin"].map(|file| folder.join(file));
    fs::write(&source, ptx)?;
    let mut ptxas = Command::new(tools.cuda_bin()?.join("ptxas"));
    output_of(ptxas.args(["--gpu-name", CHIP.name, "--output-file"]).args([&ours, &source]))?;
    cuda_c::compile(workspace, tools, &[90], &theirs)?;
    let disassemblers = tools.disassemblers()?;
    Ok([kernels(&disassemblers, &ours)?, kernels(&disassemblers, &theirs)?])
}

fn kernels(disassemblers: &Path, file: &Path) -> Result<BTreeMap<String, Kernel>> {
    let dump = |what| {
        let mut cuobjdump = Command::new(disassemblers.join("cuobjdump"));
        output_of(cuobjdump.env("PATH", disassemblers).arg(what).arg(file))
    };
    let (code, usage) = (dump("-sass")?, dump("-res-usage")?);
    fs::write(file.with_extension("sass"), &code)?;
    let kernel = |text: &str| {
        let name = text.split_whitespace().next()?;
        let (_, usage) = usage.split_once(&format!("Function {name}:"))?;
        let number =
            |key| usage.split_whitespace().find_map(|word| word.strip_prefix(key))?.parse().ok();
        let code = text.lines().filter_map(instruction).collect();
        Some((
            name.to_owned(),
            Kernel { code, registers: number("REG:")?, stack_bytes: number("STACK:")? },
        ))
    };
    code.split("Function : ")
        .skip(1)
        .map(kernel)
        .collect::<Option<_>>()
        .context("cannot read what cuobjdump printed")
}

/// Reads a line such as `/*00c0*/ @!P0 BRA 0xba0 ; /* 0x0000000800b48947 */`.
fn instruction(line: &str) -> Option<Instruction> {
    let (address, rest) = line.trim().strip_prefix("/*")?.split_once("*/")?;
    let words = Vec::from_iter(rest.split_once(';')?.0.split_whitespace());
    let is_guarded = words.first()?.starts_with('@');
    let (&opcode, operands) = words[usize::from(is_guarded)..].split_first()?;
    let parts = Vec::from_iter(opcode.split('.'));
    let width = |part: &&str| part.trim_start_matches(['U', 'S']).parse::<u32>().ok();
    let is_access = ["LD", "LDG", "LDS", "ST", "STG", "STS"].contains(&parts[0]);
    let target = operands.last().filter(|_| parts[0] == "BRA");
    let leaves = ["BRA", "EXIT", "RET"].contains(&parts[0]) && operands.len() <= 1;
    Some(Instruction {
        address: u64::from_str_radix(address, 16).ok()?,
        opcode: opcode.into(),
        target: target.and_then(|target| u64::from_str_radix(target.strip_prefix("0x")?, 16).ok()),
        goes_on: is_guarded || !leaves,
        ends: parts[0] == "EXIT" && !is_guarded,
        is_rare: parts.contains(&"SYS") || parts[0] == "CALL",
        is_float: ["FADD", "FMUL", "FFMA", "DADD", "DMUL", "DFMA"].contains(&parts[0]),
        bytes: if is_access { parts.iter().find_map(width).unwrap_or(32) / 8 } else { 0 },
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn branches_and_accesses_are_read() {
        let read = |text| instruction(&format!("  /*00c0*/  {text} ;  /* 0x47 */")).unwrap();
        assert_eq!(
            (read("@!P0 BRA 0xba0").target, read("@!P0 BRA 0xba0").goes_on),
            (Some(0xba0), true)
        );
        assert!(!read("BRA 0x10").goes_on);
        let loads = [
            "LDG.E.128.CONSTANT R4, [R2]",
            "LDG.E.U8 R4, [R2]",
            "LDS R4, [R2]",
            "LDC R1, c[0x0][0x28]",
        ];
        assert_eq!(loads.map(|load| read(load).bytes), [16, 1, 4, 0]);
    }

    #[test]
    fn registers_limit_occupancy() {
        assert_eq!([32, 33, 64, 128].map(|registers| occupancy(registers, 256)), [64, 48, 32, 16]);
    }
}
