//! Launches that must not compile. `TRYBUILD=overwrite` updates the expected errors.

#[test]
fn bad_launches_do_not_compile() {
    trybuild::TestCases::new().compile_fail("tests/refused/*.rs");
}
