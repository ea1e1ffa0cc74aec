//! LLVM's Offload C API on the `offload` runtime, as `liboffload_c.so` and `liboffload_c.a`.
//!
//! It has no Rust API. The header is `generated/include/OffloadAPI.h`, and the manual is
//! `docs/c-api.md`.

// A call enters at `generated/entry_points.rs`, which checks its arguments within `call::run`, and
// goes on to the function of the same name in `functions`.
mod answer;
mod call;
mod enumeration;
mod error;
mod functions;
#[rustfmt::skip]
mod generated {
    pub(crate) mod entry_points;
    pub(crate) mod types;
}
mod handle;
mod machine;
mod store;
mod table;
#[cfg(test)]
mod tests;
mod trace;

use generated::types;
