//! Code that compiled against each release, and so must always compile. None of it runs.
//!
//! A release's module spells out what its documentation showed: each path, signature, field,
//! variant and trait implementation. It is never edited, so an error here is a break of the API.
#![allow(dead_code, deprecated, unsafe_code, unused_imports, unused_unsafe, clippy::all)]
#![allow(unreachable_patterns, clippy::undocumented_unsafe_blocks)]

#[rustfmt::skip]
mod v0_1;

/// Implements each backend trait with only the methods that it required.
enum Least {}

/// Implements each with all the methods that it had.
enum Most {}
