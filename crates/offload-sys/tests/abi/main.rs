//! Compares the bindings with independent descriptions of the two ABIs.

mod bindings;
mod crates;
mod headers;
mod opencl;

use std::{env, fs};

use offload_sys::Api;

#[test]
fn the_list_of_bindings_has_every_table_and_constant() {
    let listed = include_str!("bindings.rs");
    for file in fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/src")).unwrap() {
        let file = file.unwrap().path();
        // Its numbers list themselves.
        if file.ends_with("opencl") {
            continue;
        }
        let source = fs::read_to_string(file).unwrap();
        let constants =
            source.split("pub const ").skip(1).filter_map(|rest| rest.split(':').next());
        let tables = source.split("table! {").skip(1).filter_map(|rest| {
            rest.lines().map(str::trim).find(|line| line.ends_with('{'))?.split(['(', ' ']).next()
        });
        for name in constants.filter(|name| !name.starts_with("fn ")).chain(tables) {
            // That one is a fact of CUDA's programming guide, and in no header.
            assert!(
                listed.contains(name) || name == "DEFAULT_SHARED_BYTES",
                "{name} is not listed"
            );
        }
    }
}

#[test]
#[ignore = "needs the vendors' libraries"]
#[allow(unsafe_code)]
fn every_function_resolves_in_the_real_libraries() {
    for (api, variable) in
        [(Api::Cuda, "OFFLOAD_TEST_CUDA_LIBRARY"), (Api::Hip, "OFFLOAD_TEST_HIP_LIBRARY")]
    {
        // SAFETY: it is the vendor's driver, and stays loaded. Only addresses are taken.
        unsafe {
            let library = libloading::Library::new(env::var_os(variable).expect(variable));
            let library = Box::leak(Box::new(library.unwrap()));
            for function in bindings::signatures(api) {
                library.get::<*const ()>(function.name).expect(function.name);
            }
        }
    }
}
