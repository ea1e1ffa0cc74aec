//! `cargo xtask machine-code`: the workloads' GPU code beside that of the vendors' compilers.
//!
//! It compares one turn of each kernel's [hot loop](Listing::hot_loop), for each byte that the turn
//! loads or stores. So unrolling and wide accesses count only by the instructions that they save.

mod amd;
mod listing;
mod nvidia;

use std::collections::BTreeMap;
use std::fs;

use anyhow::{Context, Result, ensure};
use offload_core::image::{Image, KernelInfo};

use crate::cuda_c::PACKAGE;
use crate::groups::{self, Group};
use crate::tools::Tools;
use crate::workspace::Workspace;
use listing::{Instruction, Listing, Way};

/// The most instructions that hot loops may take beside nvcc's, as a geometric mean.
const TARGET: f64 = 1.15;

/// The block of a kernel that declares none.
const USUAL_THREADS: u32 = 256;

struct Chip {
    name: &'static str,
    peer: &'static str,
    /// The kernels whose loops are not measured by their bytes, each with the start of an opcode that counts
    /// instead. Those touch no memory, reload what one side keeps in registers, or have another loop that
    /// would be taken for the hot one on one side.
    units: &'static [(&'static str, &'static str)],
    /// Whether unlikely code is laid out after the end of its loop.
    moves_rare_code: bool,
    /// From a thread's registers and a block's threads. Shared memory is the same on both sides.
    occupancy: fn(u32, u32) -> u32,
}

struct Kernel {
    code: Vec<Instruction>,
    registers: u32,
    stack_bytes: u32,
}

pub(crate) fn run(workspace: &Workspace) -> Result<()> {
    let (tools, folder) = (Tools::new(workspace)?, workspace.target_dir().join("machine-code"));
    fs::create_dir_all(&folder)?;
    let mut cargo = workspace.cargo(&["build", "--release", "--lib", "--package", PACKAGE]);
    // The PTX is what the default targets have, which the driver compiles for later chips.
    cargo.env("OFFLOAD_TARGETS", format!("cuda,{}", amd::CHIP.name));
    let (_, path) = workspace.build_with(cargo)?.images.pop().context("no kernels were built")?;
    let bytes = fs::read(path)?;
    let image = Image::parse(&bytes)?;
    let code = |arch: &str| {
        let entry = image.entries().iter().find(|entry| entry.arch.starts_with(arch));
        entry.map(|entry| entry.code).with_context(|| format!("the image has no code for {arch}"))
    };
    let kernels = &image.table().kernels;
    let missed =
        compare(&nvidia::CHIP, kernels, &nvidia::read(workspace, &tools, code("sm_")?, &folder)?)?;
    compare(&amd::CHIP, kernels, &amd::read(workspace, &tools, code("gfx")?, &folder)?)?;
    eprintln!("the listings are in {}", folder.display());
    ensure!(missed.is_empty(), "beside nvcc: {}", missed.join("; "));
    Ok(())
}

/// Prints a table, and gives the targets that are missed.
fn compare(
    chip: &Chip,
    kernels: &[KernelInfo],
    [ours, theirs]: &[BTreeMap<String, Kernel>; 2],
) -> Result<Vec<String>> {
    println!("\nOn {}, Offload : {}\n", chip.name, chip.peer);
    println!("| Kernel | Instructions | Work | Ratio | Registers | Stack (bytes) | Occupancy |");
    println!("|---|---:|---:|---:|---:|---:|---:|");
    let (mut in_loops, mut in_straight, mut missed) = (Vec::new(), Vec::new(), Vec::new());
    for info in kernels {
        let name = info.name.rsplit("::").next().unwrap_or_default();
        let twin = theirs.get(name).with_context(|| format!("`{name}` has no twin"))?;
        let sides = [&ours[&info.symbol], twin];
        let unit = chip.units.iter().find(|(kernel, _)| *kernel == name);
        let work = |it: &Instruction| {
            unit.map_or(it.bytes, |(_, unit)| it.opcode.starts_with(unit).into())
        };
        let listings = sides.map(|side| Listing::new(&side.code, work, chip.moves_rare_code));
        let (ways, ratios, note) = match listings.each_ref().map(Listing::hot_loop) {
            [Some(ours), Some(theirs)] => ([Some(ours), Some(theirs)], &mut in_loops, ""),
            [None, None] => {
                (listings.each_ref().map(Listing::straight), &mut in_straight, " (no loop)")
            }
            _ => ([None; 2], &mut in_straight, " (a loop on one side)"),
        };
        // With no loop, both sides do the work of one thread.
        let cost = |way: Way| {
            f64::from(way.instructions) / if note.is_empty() { way.work.into() } else { 1.0 }
        };
        let ratio = ways[0].zip(ways[1]).map(|(ours, theirs)| cost(ours) / cost(theirs));
        ratios.extend(ratio.map(|ratio| (name, ratio)));

        let threads = info.block.map_or(USUAL_THREADS, |block| block.iter().product());
        let (stack, occupancy) = (
            sides.map(|it| it.stack_bytes),
            sides.map(|it| (chip.occupancy)(it.registers, threads)),
        );
        missed
            .extend((stack[0] > 0 && stack[1] == 0).then(|| format!("`{name}` has a stack frame")));
        missed
            .extend((occupancy[0] < occupancy[1]).then(|| format!("`{name}` has lower occupancy")));
        let pair = |[ours, theirs]: [u32; 2]| format!("{ours} : {theirs}");
        let ways = ways.map(Option::unwrap_or_default);
        let [instructions, work] =
            [ways.map(|way| way.instructions), ways.map(|way| way.work)].map(pair);
        let ratio = ratio.map_or(String::new(), |ratio| format!("{ratio:.2}"));
        let [registers, stack, occupancy] =
            [sides.map(|it| it.registers), stack, occupancy].map(pair);
        println!(
            "| `{name}`{note} | {instructions} | {work} | {ratio} | {registers} | {stack} | {occupancy} |"
        );
    }
    for group in Group::ALL {
        let Some((count, mean)) = group.mean(&in_loops) else { continue };
        println!("| Hot loops of {group} ({count}) | | | **{mean:.2}** | | | |");
        missed.extend(
            (mean > TARGET).then(|| format!("{group} take {mean:.2} times the instructions")),
        );
    }
    if let Some((count, mean)) = groups::mean(in_straight.iter().map(|&(_, ratio)| ratio)) {
        println!("| Kernels with no loop ({count}) | | | **{mean:.2}** | | | |");
    }
    Ok(missed)
}
