//! A failure with a fixed message, which becomes a panic once the maths library's own have their sites.

use offload_core::image::{Caller, KernelTable, PanicSite, Piece};

use crate::error::{Frame, Result, without_directives};
use crate::ir::edit;
use crate::llvm::{Builder, Module, Place};
use crate::portable;

/// `void (i32 site)`
const FAIL: &str = "__offload_fail";

/// Ends a block with a failure at the builder's place in the source, and gives its site.
pub(crate) fn fail<'t>(
    b: &Builder<'_>,
    table: &'t mut KernelTable,
    message: &str,
) -> &'t mut PanicSite {
    let fail = b.module.declare(FAIL, b.cx.void().function(&[b.cx.int(32)]));
    fail.add_attributes(Place::Function, &["noreturn", "cold", "nounwind"]);
    let call = b.call(fail, &[b.cx.i32(table.panic_sites.len() as u32)]);
    b.unreachable();
    let site = table.panic_sites.push_mut(site_at(&call.frames()));
    site.message = vec![Piece::Text(message.into())];
    site
}

/// The user's innermost line among some frames and the calls that lead there, with no message yet.
pub(crate) fn site_at(frames: &[Frame]) -> PanicSite {
    let mut own = without_directives(frames);
    own.retain(|frame| !frame.is_library() && !frame.is_entry() && frame.line != 0);
    let Some(first) = own.first().or(frames.first()) else {
        return PanicSite::new("<unknown>", 0, 0, Vec::new());
    };
    let mut site = PanicSite::new(first.path(), first.line, first.column, Vec::new());
    site.callers = own
        .iter()
        .skip(1)
        .map(|frame| Caller::new(frame.path(), frame.line, frame.column))
        .collect();
    site
}

/// Turns the failures into panics.
pub(crate) fn raise(module: &Module) -> Result<()> {
    for call in module.calls_to(FAIL) {
        let site = call.operand(0);
        portable::panic(&edit::end_block_at(module, call), site, &[]);
    }
    module.run("function(unreachableblockelim)", None)
}
