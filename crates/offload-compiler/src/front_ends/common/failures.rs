//! A failure with a fixed message, which becomes a panic once the maths library's own have their sites.

use offload_core::image::{KernelTable, PanicSite, Piece};

use crate::error::Result;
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
    let message = vec![Piece::Text(message.into())];
    table.panic_sites.push_mut(match call.frames().into_iter().next() {
        Some(frame) => PanicSite::new(frame.file, frame.line, frame.column, message),
        None => PanicSite::new("<unknown>", 0, 0, message),
    })
}

/// Turns the failures into panics.
pub(crate) fn raise(module: &Module) -> Result<()> {
    for call in module.calls_to(FAIL) {
        let site = call.operand(0);
        portable::panic(&edit::end_block_at(module, call), site, &[]);
    }
    module.run("function(unreachableblockelim)", None)
}
