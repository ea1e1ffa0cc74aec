//! Source text that several tests' packages have in common.

pub(crate) const BUILD_SCRIPT: &str = include_str!("../../examples/quickstart/build.rs");

/// A library whose kernel `answer` writes what its function `value` gives: `expression`.
pub(crate) fn answering(expression: &str) -> String {
    format!(
        "use offload_kernel::prelude::*;

pub fn value() -> u32 {{
    {expression}
}}

/// Writes the value.
#[kernel]
pub fn answer(out: &[Slot<u32>]) {{
    out[0].set(value());
}}
"
    )
}

/// A program that launches each library's `answer`, and prints what it writes on a line.
pub(crate) fn printing(libraries: &[&str]) -> String {
    let launch = |library| {
        format!(
            "    queue.launch(&device.kernel({library}::answer)?, Grid::new(1, 1), (&mut out,))?;
    println!(\"{{}}\", queue.download(&out)?[0]);
"
        )
    };
    let launches: String = libraries.iter().map(launch).collect();
    format!(
        "use offload::{{Device, Grid}};

fn main() -> offload::Result<()> {{
    let device = Device::best()?;
    let queue = device.queue()?;
    let mut out = queue.zeroed::<u32>(1)?;
{launches}    Ok(())
}}
"
    )
}
