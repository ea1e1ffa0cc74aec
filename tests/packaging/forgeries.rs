//! Safe code that takes a second crate to try, and must not build.

use crate::sandbox::{Sandbox, assert_mentions, fails};

#[test]
#[ignore = "slow; run by `cargo xtask install-checks`"]
fn a_safe_namesake_does_not_get_an_unsafe_kernels_code() {
    let sandbox = Sandbox::new("namesake");
    let library = "use offload_kernel::kernel;
        #[cfg(offload_device)] #[kernel] pub unsafe fn poke(at: *mut u32) { unsafe { *at = 1 } }
        #[cfg(not(offload_device))] #[kernel] pub fn poke(_at: *mut u32) {}";
    sandbox.program("namesake", "", library, "fn main() {}");
    let stderr = fails(&mut sandbox.cargo("namesake", "build")).stderr;
    assert_mentions(&stderr, &["does not have this item", "src/lib.rs:3"]);
}

#[test]
#[ignore = "slow; run by `cargo xtask install-checks`"]
fn a_field_that_is_added_after_the_derive_is_noticed() {
    let sandbox = Sandbox::new("rewritten");
    let rewriter = "use proc_macro::TokenStream;
        #[proc_macro_attribute]
        pub fn rewrite(_: TokenStream, _: TokenStream) -> TokenStream {
            \"#[derive(Clone, Copy)] pub struct Step(pub u32, pub &'static u32);\".parse().unwrap()
        }";
    sandbox.plain_package("rewriter", "[lib]\nproc-macro = true", rewriter);
    let library =
        "#[derive(offload_kernel::ByValue)] #[rewriter::rewrite] pub struct Step(pub u32);";
    sandbox.program("rewritten", "rewriter = { path = \"../rewriter\" }", library, "fn main() {}");
    let stderr = fails(&mut sandbox.cargo("rewritten", "build")).stderr;
    assert_mentions(&stderr, &["missing field `1`"]);
}
