//! Kernels that must not compile, and what their authors are told.
//!
//! `TRYBUILD=overwrite` rewrites the expected messages. The cases have no build script, so a kernel that
//! gets as far as type checking is also told to add one.

#[test]
fn bad_definitions_are_refused() {
    trybuild::TestCases::new().compile_fail("tests/definitions/*.rs");
}
