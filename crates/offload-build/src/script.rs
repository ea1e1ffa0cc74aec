//! What a build script hears from Cargo, and what it says to Cargo and to `#[kernel]`.

use std::env;
use std::ffi::OsString;
use std::fmt::Display;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};

/// A variable that Cargo sets for every build script.
pub(crate) fn variable(name: &str) -> OsString {
    env::var_os(name).unwrap_or_else(|| {
        panic!("`{name}` is not set: call `offload_build::kernels()`, or a `build` method, from a build script")
    })
}

/// As [`variable`], for one that is always text.
pub(crate) fn text(name: &str) -> String {
    variable(name).to_string_lossy().into_owned()
}

pub(crate) fn instruct(key: &str, value: impl Display) {
    println!("cargo::{key}={value}");
}

pub(crate) fn watch_variable(name: &str) {
    instruct("rerun-if-env-changed", name);
}

/// The variables that every compilation reads.
pub(crate) const COMPILER_VARIABLES: [&str; 4] =
    ["OFFLOAD_TARGETS", "OFFLOAD_LINE_TABLES", "OFFLOAD_KEEP_IR", "OFFLOAD_LLVM_LIBRARY"];

pub(crate) fn watch_compiler_variables() {
    COMPILER_VARIABLES.into_iter().for_each(watch_variable);
}

#[cfg(not(offload_nested))]
pub(crate) fn keeps_ir() -> bool {
    env::var_os("OFFLOAD_KEEP_IR").is_some_and(|value| value == "1")
}

/// Whether kernels get line tables. `usually` holds unless the variable says.
#[cfg(not(offload_nested))]
pub(crate) fn wants_line_tables(usually: bool) -> bool {
    env::var_os("OFFLOAD_LINE_TABLES")
        .filter(|value| !value.is_empty())
        .map_or(usually, |value| value != "0")
}

/// `level` is `warning` or `error`.
pub(crate) fn report(level: &str, message: &str) {
    for line in message.lines() {
        instruct(level, line);
    }
}

/// `offload-macros` documents the words, in `package.rs`.
pub(crate) fn tell_macro(words: &str) {
    instruct("rustc-env", format_args!("{MACRO_VARIABLE}={}", for_macro(words)));
}

pub(crate) const MACRO_VARIABLE: &str = "OFFLOAD_BUILD";

/// The value of that variable.
pub(crate) fn for_macro(words: &str) -> String {
    format!("{} {words}", text("CARGO_PKG_NAME"))
}

/// The values of one instruction among what a build script printed.
#[cfg(not(offload_nested))]
pub(crate) fn instructions<'a>(said: &'a str, key: &'a str) -> impl Iterator<Item = &'a str> {
    said.lines().filter_map(move |line| {
        let line = line.trim();
        let instruction = line.strip_prefix("cargo::").or_else(|| line.strip_prefix("cargo:"))?;
        instruction.strip_prefix(key)?.strip_prefix('=')
    })
}

pub(crate) fn is_device_build() -> bool {
    cfg!(offload_nested) || env::var_os("CARGO_CFG_OFFLOAD_DEVICE").is_some()
}

/// Whether this is docs.rs or Clippy. Cargo keeps what a script said under Clippy apart from what
/// it said in a build. It does not do so for `cargo check` or `cargo doc`.
pub(crate) fn generates_no_code() -> bool {
    let wrapper = PathBuf::from(env::var_os("RUSTC_WORKSPACE_WRAPPER").unwrap_or_default());
    env::var_os("DOCS_RS").is_some() || wrapper.ends_with("clippy-driver")
}

/// How the symbols of this package's kernels start, in the device build. No other package's do.
pub(crate) fn symbol_prefix() -> String {
    format!("__offload_describe_{}_", digest(resolved(variable("CARGO_MANIFEST_DIR").as_ref())))
}

/// The path without links or `..`, if it exists.
pub(crate) fn resolved(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.into())
}

/// Sixteen hexadecimal digits that stand for `value`, under one Rust toolchain.
pub(crate) fn digest(value: impl Hash) -> String {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    format!("{:016x}", hasher.finish())
}
