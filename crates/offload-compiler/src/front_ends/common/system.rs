//! Cutting off what only the host has.

use crate::ir::edit;
use crate::llvm::Module;
use crate::symbols::path_of;

/// Drops the bodies of the allocator and of the ways into the operating system, so that an error
/// names what the kernel called and not what lies below it.
pub(crate) fn cut_off(module: &Module) {
    for function in module.definitions().into_iter().filter(|&it| owns(&path_of(it))) {
        edit::drop_body(module, function);
    }
}

/// Whether the function with this path is one of those.
pub(crate) fn owns(path: &str) -> bool {
    const SYSTEM: [&str; 9] = [
        "__rustc::",
        "std::io::",
        "std::fs::",
        "std::net::",
        "std::env::",
        "std::process::",
        "std::thread::",
        "std::time::",
        "std::sys::",
    ];
    SYSTEM.iter().any(|start| path.trim_start_matches('<').starts_with(start))
}
