//! What several front ends need.
//!
//! Above all that is Rust's libraries, which the kernels of any language may call: the maths is written
//! in Rust. A front end links their bitcode, and then calls [`Library::inline`] or [`inline_foreign`].

mod angles;
pub(super) mod failures;
pub(super) mod lifecycle;
mod messages;
pub(super) mod names;
pub(super) mod ordering;
pub(super) mod pinned;
pub(super) mod printf;
pub(super) mod substitutes;
pub(super) mod system;

use std::collections::BTreeSet;

use offload_core::image::KernelTable;

use messages::log;
pub(super) use substitutes::MATH;

use crate::error::{Error, Result};
use crate::ir::edit;
use crate::llvm::{Function, Machine, Module, Value};
use crate::portable;

/// Links the functions of the maths library that have these symbols. `library` gives its bitcode.
pub(super) fn link_maths(
    module: &Module,
    host: &Machine,
    library: impl FnOnce() -> Result<Vec<u8>, String>,
    needed: &BTreeSet<String>,
) -> Result<()> {
    if needed.is_empty() {
        return Ok(());
    }
    let library = Module::parse(&library().map_err(Error::Toolchain)?)?;
    // Reports then give the line that calls a function.
    library.strip_debug_info();
    host.adopt(&library);
    portable::keep_only(&library, |name| needed.contains(name))?;
    module.link(&library.to_bitcode())
}

/// The Rust code in a module, once it is fit for a device.
pub(super) struct Library {
    panics: messages::Panics,
}

impl Library {
    /// Drops the machinery of panics and the system, and supplies what rustc expects of the host.
    pub(super) fn prepare(module: &Module) -> Result<Self> {
        let panics = messages::Panics::cut_off(module);
        system::cut_off(module);
        substitutes::insert(module)?;
        Ok(Self { panics })
    }

    /// Inlines the kernels, and gives each panic and print its site in `table`.
    pub(super) fn inline(&self, module: &Module, table: &mut KernelTable) -> Result<()> {
        angles::share_reductions(module, || Self::inline_calls(module, table))?;
        portable::panic_flag::record(module, table)?;
        messages::record(module, &self.panics, table)
    }

    /// Only inlines them, which can be done more than once.
    pub(super) fn inline_calls(module: &Module, table: &KernelTable) -> Result<()> {
        portable::inline(module, table, may_call)
    }
}

/// Inlines the kernels of a language that is not Rust. The caller [raises](failures::raise) the failures that this adds.
pub(super) fn inline_foreign(module: &Module, table: &mut KernelTable) -> Result<()> {
    const MESSAGE: &str = "called through a pointer that is to none of the device's functions; \
        a function's address or a virtual object that comes from the host has no meaning here";
    module.add_flag(portable::FOREIGN, 1);
    Library::prepare(module)?.inline(module, table)?;
    for call in module.calls_to(portable::UNKNOWN_CALLEE) {
        failures::fail(&edit::end_block_at(module, call), table, MESSAGE);
    }
    Ok(())
}

/// Only formatting calls the formatters, which a panic's message merely names.
fn may_call(call: Value, target: Function) -> bool {
    let is_in_fmt = |name: &str| name.starts_with("core::fmt::") || name.ends_with("::fmt");
    messages::formatted_by(target).is_none()
        || call.frames().first().is_none_or(|frame| is_in_fmt(&frame.function))
}
