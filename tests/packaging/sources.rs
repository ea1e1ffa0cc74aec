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

/// A library with a generic kernel, and generic code that launches it.
pub(crate) const PARTICLES: &str = "use offload::{Grid, Queue};
use offload_kernel::prelude::*;

pub trait Law: Copy {
    fn force(self, distance: f32) -> f32;
}

impl<F: Fn(f32) -> f32 + Copy> Law for F {
    fn force(self, distance: f32) -> f32 { self(distance) }
}

#[kernel]
pub fn pull<L: Law>(law: L, out: &[Slot<f32>]) {
    out[0].set(law.force(10.0));
}

/// The force at a distance of 10, or the error.
pub fn force<L: Law>(law: L) -> String {
    let launch = |queue: Queue| {
        let mut out = queue.zeroed(1)?;
        queue.launch(&queue.device().kernel(pull::<L>)?, Grid::new(1, 1), (law, &mut out))?;
        queue.download(&out)
    };
    match offload::Device::best().and_then(|device| launch(device.queue()?)) {
        Ok(out) => out[0].to_string(),
        Err(error) => error.to_string(),
    }
}
";
