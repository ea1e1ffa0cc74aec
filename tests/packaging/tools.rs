//! gdb and perf, driven as the manual says.

use std::process::Command;

use crate::sandbox::{Sandbox, assert_mentions, succeeds, target_dir};

/// A comment such as `// @last` names its line.
const MAIN: &str = r#"use offload::{Device, Grid};
use offload_kernel::prelude::*;

#[derive(Clone, Copy, Debug)]
struct Seen {
    count: u32,
    last: Option<u32>,
}

fn note(seen: Seen, value: u32) -> Seen {
    let count = seen.count + 1; // @note
    Seen { count, last: Some(value) }
}

#[derive(Clone, Copy)]
enum Size {
    Small { bits: u8, rest: u16 },
    Large(u32),
}

fn size_of(value: u32) -> Size {
    let (mut rest, mut bits) = (value, 0);
    while rest != 0 { // @while
        (rest, bits) = (rest / 2, bits + 1);
    }
    if bits < 8 { Size::Small { bits, rest: 2 } } else { Size::Large(value) }
}

fn depth(n: u32) -> u32 {
    if n == 0 { 0 } else { depth(n - 1) + 1 }
}

#[kernel]
fn fill(y: &[Slot<u32>]) {
    y[thread::global_index().x].set(1);
}

#[kernel(block = 8)]
fn mix(rounds: u32, x: &[u32], y: &[Slot<u32>]) {
    let i = thread::global_index().x; // @first
    let tile: &[Slot<u32>; 8] = block::shared();
    let unused = x[i] ^ 1;
    tile[i % 8].set(x[i]);
    block::sync();
    let mut seen = Seen { count: 0, last: None }; // @after
    let mut slots = [0; 3];
    for k in 0..3 {
        let value = tile[(i + k) % 8].get();
        slots[(i + k) % 3] = value;
        seen = note(seen, value); // @call
    }
    if i == 0 {
        kprintln!("{seen:?}");
    }
    let window = &x[i / 2..i / 2 + 2];
    let mut sum = window.iter().map(|&v| cubes::cube(v)).sum::<u32>() + slots[i % 3];
    for round in 0..rounds {
        sum = sum.wrapping_mul(sum | 3).rotate_left(round); // @hot
    }
    let size = size_of(x[i]); // @size
    let extra = match size { Size::Small { rest, .. } => rest.into(), Size::Large(value) => value };
    y[i].set(sum + seen.count + depth(extra)); // @last
}

fn main() -> offload::Result<()> {
    let device = Device::best()?;
    let queue = device.queue()?;
    let x = queue.upload(&Vec::from_iter(100..132))?;
    let mut y = queue.zeroed(32)?;
    queue.launch(&device.kernel(fill)?, Grid::new(1, 32), (&mut y,))?;
    let rounds = std::env::args().nth(1).map_or(0, |it| it.parse().unwrap());
    queue.launch(&device.kernel(mix)?, Grid::cover(32), (rounds, &x, &mut y))?;
    queue.download(&y).map(drop)
}
"#;

const CUBES: &str = "#![no_std]
pub fn cube(v: u32) -> u32 {
    let square = v * v;
    square * v
}
";

/// The other tests' packages have no debug information.
fn package(name: &str) -> Sandbox {
    let sandbox = Sandbox::new(name);
    sandbox.plain_package("cubes", "", CUBES);
    let more = "cubes.path = \"../cubes\"\n[profile.dev.package.app]\ndebug = true";
    sandbox.lone_program("app", more, MAIN);
    sandbox
}

fn line_of(sandbox: &Sandbox, name: &str) -> usize {
    let source = sandbox.read("app/src/main.rs");
    1 + source.lines().position(|line| line.ends_with(&format!("// @{name}"))).unwrap()
}

/// Builds the program, and gives what gdb prints for each command.
fn gdb(sandbox: &Sandbox, commands: &[&str]) -> Vec<String> {
    const DIVIDER: &str = "<next command>";
    succeeds(sandbox.cargo("app", "build").env("OFFLOAD_TARGETS", "checked"));
    let mut gdb = Command::new("gdb");
    gdb.current_dir(sandbox.path("app")).env("OFFLOAD_DEVICE", "checked").args(["-nx", "-batch"]);
    for command in commands {
        gdb.args(["-ex", &format!("echo {DIVIDER}"), "-ex", command]);
    }
    let printed = succeeds(gdb.arg(target_dir().join("debug/app"))).stdout;
    printed.split(DIVIDER).skip(1).map(String::from).collect()
}

#[test]
#[ignore = "needs gdb"]
fn gdb_follows_one_thread_through_its_lines_and_variables() {
    let sandbox = package("gdb");
    let [first, after, call, size, last] =
        ["first", "after", "call", "size", "last"].map(|it| line_of(&sandbox, it));
    let on_one =
        |line| format!("tbreak src/main.rs:{line} if block_index.x == 2 && thread_index.x == 5");
    let in_mix = |line| format!("app::mix (rounds=0, x=..., y=...) at src/main.rs:{line}\n");
    let script: [(&str, &[&str]); _] = [
        ("start", &[]),
        (&on_one(first), &[]),
        ("continue", &[&in_mix(first)]),
        ("next", &["let tile"]),
        ("next", &["let unused"]),
        ("next", &["tile[i % 8].set"]),
        ("info locals", &["i = 21\n", "unused = 120\n", "thread_index = Index {x: 5, y: 0, z: 0}"]),
        ("print x[i]", &["= 121\n"]),
        // It does not enter the device's own checks, or a library.
        ("step", &["block::sync"]),
        (&on_one(after), &[]),
        ("continue", &[&in_mix(after)]),
        ("print (*tile)[7]", &["value: 123"]),
        (&format!("tbreak src/main.rs:{call} if i == 21 && k == 1"), &[]),
        ("continue", &[&in_mix(call)]),
        (
            "info locals",
            &["value = 122\n", "slots = [121, 122, 0]", "{count: 1, last: ", "Some(121)}"],
        ),
        ("step", &["app::note (seen=..., value=122)", "// @note"]),
        ("next", &["Seen { count, last"]),
        ("info locals", &["count = 2\n", "block_index = Index {x: 2, y: 0, z: 0}"]),
        ("backtrace 2", &[&in_mix(call)]),
        ("tbreak cubes::cube", &[]),
        ("continue", &["cubes::cube (v=110)"]),
        ("next", &["square * v"]),
        ("print square", &["= 12100\n"]),
        (&on_one(size), &[]),
        ("continue", &[&in_mix(size)]),
        (&format!("tbreak src/main.rs:{} if bits == 3", line_of(&sandbox, "while")), &[]),
        ("continue", &["app::size_of (value=121)"]),
        ("next", &["(rest / 2, bits + 1)"]),
        ("next", &["// @while"]),
        ("print rest", &["= 7\n"]),
        (&on_one(last), &[]),
        ("continue", &[&in_mix(last)]),
        ("print size", &["Small{bits: 7, rest: 2}"]),
        ("info locals", &["sum = 2698752\n", "[110, 111]", "{count: 3, last: ", "Some(123)}"]),
        ("tbreak app::depth if n == 1", &[]),
        ("continue", &["app::depth (n=1)"]),
        ("continue", &["exited normally"]),
    ];
    let answers = gdb(&sandbox, &script.map(|(command, _)| command));
    assert_eq!(answers.len(), script.len());
    script.iter().zip(answers).for_each(|((_, phrases), answer)| assert_mentions(&answer, phrases));

    // A breakpoint that is set before the program starts stops nowhere else, even once the lines have moved.
    sandbox.edit("app/src/main.rs", "#[derive", "\n\n\n#[derive");
    for (name, function) in [("note", "app::note ("), ("last", "app::mix (")] {
        let place = format!("src/main.rs:{}", line_of(&sandbox, name));
        let answers = gdb(&sandbox, &[&format!("break {place}"), "run"]);
        assert_mentions(&answers[1], &[function, &format!("{place}\n"), &format!("// @{name}")]);
    }
}

#[test]
#[ignore = "needs perf, and leave to sample a process"]
fn perf_names_a_kernel_and_its_lines() {
    let sandbox = package("perf");
    succeeds(sandbox.cargo("app", "build").env("OFFLOAD_LINE_TABLES", "1"));
    let perf = |arguments: &str| {
        let mut perf = Command::new("perf");
        perf.current_dir(sandbox.path("app")).env("HOME", sandbox.path("app"));
        perf.env("OFFLOAD_DEVICE", "host").args(arguments.split(' '));
        perf
    };
    succeeds(
        perf("record --output perf.data --event cpu-clock:u --")
            .arg(target_dir().join("debug/app"))
            .arg("5000000"),
    );
    let hot = format!("main.rs:{}", line_of(&sandbox, "hot"));
    for (arguments, phrase) in [
        ("report --stdio --sort symbol", "app::mix"),
        ("report --stdio --symbols app::mix --sort srcline", &hot),
        ("annotate --stdio app::mix", "// @hot"),
        // Flame graphs are made from this.
        ("script --fields ip,sym", "app::mix"),
    ] {
        assert_mentions(&succeeds(&mut perf(arguments)).stdout, &[phrase]);
    }
}
