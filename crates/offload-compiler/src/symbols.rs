//! What the source calls a symbol, in Rust, C or C++.

use cpp_demangle::{DemangleOptions, Symbol};
use offload_core::image::KernelTable;

use crate::llvm::Function;

/// Starts the symbol of a C variable that only kernels see, before its name in the source.
pub(crate) const C_PRIVATE: &str = "c.private.";

/// Starts the symbol of a device function of PTX, so that none can be taken for an intrinsic.
pub(crate) const PTX_FUNCTION: &str = "ptx:";

/// A function's path in the source, or its C name.
pub(crate) fn path_of(function: Function) -> String {
    let symbol = function.name();
    let of_ptx = || symbol.strip_prefix(PTX_FUNCTION).map(String::from);
    rust_path(&symbol).or_else(|| cpp_path(&symbol)).or_else(of_ptx).unwrap_or(symbol)
}

/// A variable's name, unless it is one that a compiler made.
pub(crate) fn variable_name(table: &KernelTable, symbol: &str) -> Option<String> {
    let global = table.globals.iter().find(|global| global.symbol == symbol);
    let private = || Some(symbol.strip_prefix(C_PRIVATE)?.split('.').next()?.into());
    global.map(|global| global.name.clone()).or_else(|| rust_path(symbol)).or_else(private)
}

/// A C++ symbol's name, such as `blur::row<float>`, with no parameters.
pub(crate) fn cpp_path(symbol: &str) -> Option<String> {
    let symbol = Symbol::new(symbol).ok().filter(|_| symbol.starts_with("_Z"))?;
    let path =
        symbol.demangle_with_options(&DemangleOptions::new().no_params().no_return_type()).ok()?;
    // A SYCL kernel has the symbol of its type's name.
    Some(path.trim_start_matches("typeinfo name for ").into())
}

/// A Rust symbol's path, without the digests that tell crates of one name apart.
pub(crate) fn rust_path(symbol: &str) -> Option<String> {
    rustc_demangle::try_demangle(symbol).ok().map(|path| format!("{path:#}"))
}
